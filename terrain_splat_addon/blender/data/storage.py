"""Paint, in named channels, as compressed blocks in a custom property of the object.

Bytes in a custom property follow undo, autosave, duplication and appending, and survive a save without the add-on.
Images do none of that reliably. The object holds them rather than its mesh, so that a linked duplicate gets paint of
its own and replacing the mesh loses none.
"""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import bpy

from ...errors import TerrainError, naming
from ...terrain.caves.paint import CavePaint
from ...terrain.model.spec import Rect
from ...terrain.weights.block_bytes import block_from_bytes, block_to_bytes
from ...terrain.weights.channels import CHANNELS, LAYERS, PLANT_PAINT, channel_named
from ...terrain.weights.grid import BlockKey, Shape, WeightGrid

KEY = "terrain_splat_data"
_CAVES = "caves"
LIBRARY_KEY = "terrain_splat_library"
# Terrains and libraries share this format. It covers the settings in `Object.terrain_splat` too.
FORMAT = 3
# `migrations` puts itself here, since it imports what it upgrades.
upgraders: list[Callable[[bpy.types.Object], None]] = []


@dataclass(frozen=True)
class StoredPaint:
    """This is what a channel held at `revision`. With it, only blocks that differ are decoded or encoded again."""

    grid: WeightGrid
    revision: str = ""
    encoded: dict[BlockKey, bytes] = field(default_factory=dict)


# The keys are a session id and then a channel.
_loaded: dict[int, dict[str, StoredPaint]] = {}


def header_of(obj: bpy.types.Object) -> Any:
    """Return the custom property that holds a terrain's or a library's format, or None for any other object."""
    return obj.get(KEY) or obj.get(LIBRARY_KEY)


def upgrade(obj: bpy.types.Object) -> None:
    """Blender gives no notice of data that a script appends, links or reloads, so its first reader has it upgraded."""
    if (header := header_of(obj)) and header["format"] < FORMAT:
        for upgrader in upgraders:
            upgrader(obj)


def is_terrain(obj: bpy.types.Object | None) -> bool:
    return isinstance(obj, bpy.types.Object) and obj.type == "MESH" and KEY in obj


def is_read_only(obj: bpy.types.Object) -> bool:
    """Tell whether the object comes from another file, so that an edit of it would be lost."""
    return bool(obj.library or obj.override_library)


def check_terrain(obj: bpy.types.Object) -> None:
    """Refuse an object that is no terrain, or one that this version must not touch."""
    if not is_terrain(obj):
        raise TerrainError(f"object {getattr(obj, 'name', obj)!r} is not a terrain")
    if (version := obj[KEY]["format"]) > FORMAT:
        raise TerrainError(
            f"terrain {obj.name!r} was saved by a newer Terrain Splat (format {version}; this one reads up to "
            f"{FORMAT}). Update the add-on; the terrain is left as it is"
        )


def check_editable(obj: bpy.types.Object) -> None:
    check_terrain(obj)
    if is_read_only(obj):
        raise TerrainError(
            f"terrain {obj.name!r} is linked from another file, where edits would be lost; edit it there"
        )


def create(obj: bpy.types.Object, rect: Rect, shape: Shape) -> None:
    obj[KEY] = {"format": FORMAT, "rect": list(map(float, rect)), **_unpainted(shape)}


def _unpainted(shape: Shape) -> dict[str, Any]:
    return {"shape": list(shape), "revision": "", "tiles": {}}


def _group(obj: bpy.types.Object, channel: str) -> Any:
    """The layers' paint lies at the top, and each other channel in a group of its name, once it has been stored."""
    return obj[KEY] if channel == LAYERS else obj[KEY].get(channel)


def rect_of(obj: bpy.types.Object) -> Rect:
    return Rect(*obj[KEY]["rect"])


def shape_of(obj: bpy.types.Object, channel: str = LAYERS) -> Shape:
    if (data := _group(obj, channel)) is None:
        size = channel_named(channel).default_size
        return (size, size) if size else shape_of(obj)
    rows, columns = data["shape"]
    return rows, columns


def heightmap_shape_of(obj: bpy.types.Object) -> Shape:
    """Return the shape of the heights that ship, which is that of the control maps unless it was set."""
    width, height = obj.terrain_splat.heightmap_size
    return (height, width) if min(width, height) >= 2 else shape_of(obj)


def channels_of(obj: bpy.types.Object) -> list[str]:
    """Return the names of its channels beside the layers, with one for each kind of plant that was brushed."""
    return [*CHANNELS, *(name for name, _ in obj[KEY].items() if name.startswith(f"{PLANT_PAINT.name} "))]


def remove_channel(obj: bpy.types.Object, channel: str) -> None:
    obj[KEY].pop(channel, None)
    obj.update_tag(refresh={"OBJECT"})


def holds_paint(obj: bpy.types.Object, channel: str) -> bool:
    """It decodes nothing, so drawing may call it."""
    data = _group(obj, channel)
    return data is not None and any(len(row) for row in data["tiles"].values())


def notes_of(obj: bpy.types.Object) -> tuple[str, ...]:
    """Return what importing the terrain changed or assumed."""
    return tuple(obj[KEY].get("notes", "").splitlines())


def load(obj: bpy.types.Object, channel: str) -> StoredPaint:
    """Return the channel as it is stored. The caller must not change the grid."""
    known = _loaded.setdefault(obj.session_uid, {})
    known[channel] = _decoded(obj, channel, known.get(channel))
    return known[channel]


def load_caves(obj: bpy.types.Object) -> CavePaint:
    if (stored := obj[KEY].get(_CAVES)) is None:
        return CavePaint()
    with naming(f"terrain {obj.name!r}"):
        return CavePaint.from_bytes(bytes(stored))


def save_caves(obj: bpy.types.Object, paint: CavePaint) -> None:
    """`save` says why the old bytes go first, and why the object is tagged."""
    stored = paint.to_bytes()
    obj[KEY].pop(_CAVES, None)
    if len(paint.ids):
        obj[KEY][_CAVES] = stored
    obj.update_tag(refresh={"OBJECT"})


def release(obj: bpy.types.Object | None = None) -> None:
    """Free the decoded paint of one terrain, or of all."""
    if obj is None:
        _loaded.clear()
    else:
        _loaded.pop(obj.session_uid, None)


def _decoded(obj: bpy.types.Object, channel: str, known: StoredPaint | None) -> StoredPaint:
    data = _group(obj, channel) or _unpainted(shape_of(obj, channel))
    grid = WeightGrid(tuple(data["shape"]))
    encoded = {}
    if known is None or known.grid.shape != grid.shape:
        known = StoredPaint(WeightGrid(grid.shape))
    if known.revision == data["revision"]:
        return known
    with naming(f"terrain {obj.name!r}"):
        for row, blocks in data["tiles"].items():
            for column, block in blocks.items():
                key = int(row), int(column)
                encoded[key] = bytes(block)
                if known.encoded.get(key) == encoded[key]:
                    grid.blocks[key] = known.grid.blocks[key]
                else:
                    grid.blocks[key] = block_from_bytes(encoded[key], grid.block_window(key).shape)
    return StoredPaint(grid, data["revision"], encoded)


def save(obj: bpy.types.Object, channel: str, paint: WeightGrid, rect: Rect | None = None) -> None:
    """Replace the channel. Only the blocks that differ are encoded."""
    known = load(obj, channel)
    resized = paint.shape != known.grid.shape
    # Everything is encoded before anything is written, so a failure leaves the old paint whole.
    changed = {
        key: block_to_bytes(block)
        for key, block in paint.blocks.items()
        if resized or known.grid.blocks.get(key) is not block
    }
    removed = sorted(known.encoded.keys() - paint.blocks.keys())
    digest = hashlib.sha256(repr((known.revision, paint.shape, list(changed), removed)).encode())
    if _group(obj, channel) is None:
        obj[KEY][channel] = _unpainted(paint.shape)
    data = _group(obj, channel)
    for row, column in removed:
        del data["tiles"][str(row)][str(column)]
    for (row, column), block in changed.items():
        # Each row has a group, because Blender searches a group's members one by one.
        if str(row) not in data["tiles"]:
            data["tiles"][str(row)] = {}
        # Bytes that are assigned over earlier ones are cut off at their first zero.
        data["tiles"][str(row)].pop(str(column), None)
        data["tiles"][str(row)][str(column)] = block
        digest.update(block)
    data["shape"] = list(paint.shape)
    data["revision"] = digest.hexdigest()[:32]
    if rect is not None:
        obj[KEY]["rect"] = list(map(float, rect))
    # Without a tag, undo can take the object for unchanged and keep it as it is.
    obj.update_tag(refresh={"OBJECT"})
    encoded = {key: changed.get(key) or known.encoded[key] for key in paint.blocks}
    _loaded[obj.session_uid][channel] = StoredPaint(paint.copy(), data["revision"], encoded)
