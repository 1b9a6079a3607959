"""Paint, in named channels, as compressed blocks in a custom property of the object.

Bytes in a custom property follow undo, autosave, duplication and appending, and survive a save without the add-on.
Images do none of that reliably. The object holds them rather than its mesh, so that a linked duplicate gets paint of
its own and replacing the mesh loses none.
"""

import hashlib
from dataclasses import dataclass, field
from typing import Any

import bpy

from ...errors import TerrainError, naming
from ...terrain.model.spec import Rect
from ...terrain.weights.block_bytes import block_from_bytes, block_to_bytes
from ...terrain.weights.channels import CHANNELS, LAYERS
from ...terrain.weights.grid import BlockKey, Shape, WeightGrid

KEY = "terrain_splat_data"
# Covers the settings in `Object.terrain_splat` too.
FORMAT = 2
# A terrain is stamped with the oldest format that holds it, so that older add-ons refuse only what they would damage.
_FIRST_FORMAT, _CHANNELS_FORMAT = 1, 2


@dataclass(frozen=True)
class StoredPaint:
    """What a channel held at `revision`, so that only blocks that differ are decoded or encoded again."""

    grid: WeightGrid
    revision: str = ""
    encoded: dict[BlockKey, bytes] = field(default_factory=dict)


def is_terrain(obj: bpy.types.Object | None) -> bool:
    return isinstance(obj, bpy.types.Object) and obj.type == "MESH" and KEY in obj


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
    if obj.library or obj.override_library:
        raise TerrainError(
            f"terrain {obj.name!r} is linked from another file, where edits would be lost; edit it there"
        )


def create(obj: bpy.types.Object, rect: Rect, shape: Shape) -> None:
    obj[KEY] = {"format": _FIRST_FORMAT, "rect": list(map(float, rect)), **_unpainted(shape)}


def require_format(obj: bpy.types.Object, version: int) -> None:
    obj[KEY]["format"] = max(obj[KEY]["format"], version)


def _unpainted(shape: Shape) -> dict[str, Any]:
    return {"shape": list(shape), "revision": "", "tiles": {}}


def _group(obj: bpy.types.Object, channel: str) -> Any:
    """The layers' paint lies at the top, and each other channel in a group of its name, once it has been stored."""
    return obj[KEY] if channel == LAYERS else obj[KEY].get(channel)


def rect_of(obj: bpy.types.Object) -> Rect:
    return Rect(*obj[KEY]["rect"])


def shape_of(obj: bpy.types.Object, channel: str = LAYERS) -> Shape:
    if (data := _group(obj, channel)) is None:
        size = CHANNELS[channel].default_size
        return (size, size) if size else shape_of(obj)
    rows, columns = data["shape"]
    return rows, columns


def holds_paint(obj: bpy.types.Object, channel: str) -> bool:
    """It decodes nothing, so drawing may call it."""
    data = _group(obj, channel)
    return data is not None and any(len(row) for row in data["tiles"].values())


def notes_of(obj: bpy.types.Object) -> tuple[str, ...]:
    """What importing the terrain changed or assumed."""
    return tuple(obj[KEY].get("notes", "").splitlines())


def load(obj: bpy.types.Object, channel: str, known: StoredPaint | None) -> StoredPaint:
    data = _group(obj, channel) or _unpainted(shape_of(obj, channel))
    grid, encoded = WeightGrid(tuple(data["shape"])), {}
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


def save(obj: bpy.types.Object, channel: str, paint: WeightGrid, known: StoredPaint, rect: Rect | None) -> StoredPaint:
    """Store `paint` in place of `known`, which is what the object holds now."""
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
    if channel != LAYERS and paint.blocks:
        require_format(obj, _CHANNELS_FORMAT)
    data = _group(obj, channel)
    for row, column in removed:
        del data["tiles"][str(row)][str(column)]
    for (row, column), block in changed.items():
        # A group a row, because Blender searches a group's members one by one.
        if str(row) not in data["tiles"]:
            data["tiles"][str(row)] = {}
        # Bytes that are assigned over earlier ones are cut off at their first zero.
        data["tiles"][str(row)].pop(str(column), None)
        data["tiles"][str(row)][str(column)] = block
        digest.update(block)
    data["shape"], data["revision"] = list(paint.shape), digest.hexdigest()[:32]
    if rect is not None:
        obj[KEY]["rect"] = list(map(float, rect))
    # Without a tag, undo can take the object for unchanged and keep it as it is.
    obj.update_tag(refresh={"OBJECT"})
    encoded = {key: changed.get(key) or known.encoded[key] for key in paint.blocks}
    return StoredPaint(paint.copy(), data["revision"], encoded)
