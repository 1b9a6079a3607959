"""Open and write whole .blend files. Each of these replaces the open file, so they run in a worker."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import bpy

from ...base.inputs import note_input
from ...base.progress import Progress
from ...errors import TerrainError, naming
from ...export.level.listing import LevelListing
from ...export.level.run import Stored
from ...terrain.recipe.tiled import TiledImport
from ...terrain.snapshot import TerrainSnapshot
from .. import create, register
from ..data import storage
from ..levels.layout import layout_of, level_members_of
from ..levels.tiled_set import import_level
from .export_all import listing_of
from .reading import LevelReader, snapshot_to_export


def terrain_names(path: Path) -> dict[str, LevelListing | None]:
    """The file's own terrains that are in a scene, each with its level. A linked one is exported from its own file."""
    _open(path)
    own = [obj for obj in bpy.data.objects if storage.is_terrain(obj) and obj.users_scene and not obj.library]
    return {obj.name: listing_of(layout) if (layout := layout_of(obj)) else None for obj in own}


def snapshot_blend(path: Path, name: str, overrides: Mapping[str, Any]) -> TerrainSnapshot:
    with _evaluated(path, name) as obj, naming(path):
        return snapshot_to_export(obj, overrides)


def store_members(
    path: Path, names: Sequence[str], overrides: Mapping[str, Any], folder: Path, progress: Progress
) -> dict[str, Stored | TerrainError]:
    """Of one level. A terrain that cannot be read has its error, and stops no other."""
    found: dict[str, Stored | TerrainError] = {}
    with _evaluated(path, names[0]) as first, naming(path):
        layout = layout_of(first)
        if not layout or not {member.name for member in layout.members.values()}.issuperset(names):
            raise TerrainError(f"the level of terrain {names[0]!r} has changed meanwhile")
        reader = LevelReader(layout, overrides)
        for member in (member for member in reader.one_at_a_time() if member.name in names):
            progress.step(len(found) / len(names), 1, f"Reading {member.name}")
            try:
                found[member.name] = Stored.of(reader.snapshot_of(member), overrides, folder / str(len(found)))
            except TerrainError as error:
                found[member.name] = TerrainError(f"{path}: {error}")
    return found


@contextmanager
def _evaluated(path: Path, name: str) -> Iterator[bpy.types.Object]:
    _open(path)
    if not (obj := bpy.data.objects.get((name, None))):
        raise TerrainError(f"{path}: no longer has the terrain {name!r}")
    scene = bpy.context.scene if bpy.context.scene in obj.users_scene else obj.users_scene[0]
    # Blender applies no modifier or parent to an object that is disabled, excluded or in another scene.
    with bpy.context.temp_override(scene=scene):
        needed = level_members_of(obj)
    for each in needed:
        each.hide_viewport = False
        if each not in scene.collection.objects.values():
            scene.collection.objects.link(each)
    with bpy.context.temp_override(scene=scene, view_layer=scene.view_layers[0]):
        bpy.context.evaluated_depsgraph_get()
        yield obj


def write_blend(source: Path | TiledImport, path: Path, textures: str) -> list[str]:
    """Save a recipe's terrain, or a tiled set's level, as a new file, and return what reading it changed or assumed."""
    register()
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    if isinstance(source, TiledImport):
        terrains, notes = import_level(source)
        _frame_in_viewports(terrains[0], source.size)
    else:
        obj = create.import_recipe(source)
        notes = list(storage.notes_of(obj))
        _frame_in_viewports(obj)
    try:
        if textures == "packed":
            bpy.ops.file.pack_all()
        for image in bpy.data.images if textures == "relative" else ():
            if image.filepath_raw and not image.packed_file:
                image.filepath_raw = bpy.path.relpath(image.filepath_raw, start=str(path.parent))
        path.parent.mkdir(parents=True, exist_ok=True)
        _save_whole(path)
    except (OSError, RuntimeError, ValueError) as error:
        raise TerrainError(f"{path}: cannot be saved: {_cause(error)}") from None
    return notes


def _save_whole(path: Path) -> None:
    """Blender's compressed save reports no failure to write, so the file is read back before it replaces another."""
    if path.exists() and not (path.is_file() and os.access(path, os.W_OK)):
        raise OSError("it is read-only, or not a file")
    with TemporaryDirectory(prefix=".terrain-splat-", dir=path.parent) as staging:
        new = Path(staging) / path.name
        bpy.ops.wm.save_as_mainfile(filepath=str(new), compress=True, relative_remap=False, copy=True)
        with new.open("rb+") as file:
            os.fsync(file.fileno())
        try:
            # This reads the file's table of types, which is written last.
            with bpy.data.libraries.load(str(new)):
                pass
        except OSError:
            raise OSError("it was cut short; the disk may be full") from None
        if path.exists():
            path.replace(f"{path}1")
        new.replace(path)


def _open(path: Path) -> None:
    register()
    try:
        bpy.ops.wm.open_mainfile(filepath=str(path), load_ui=False, use_scripts=False)
    except RuntimeError as error:
        raise TerrainError(f"{path}: Blender {bpy.app.version_string} cannot open it: {_cause(error)}") from None
    # Blender reads libraries, and the pictures of modifiers, by itself.
    for file in map(Path, [path, *bpy.utils.blend_paths(absolute=True)]):
        if file.is_file():
            note_input(file)


def _cause(error: Exception) -> str:
    return str(error).strip().partition("\n")[0].removeprefix("Error: ")


def _frame_in_viewports(obj: bpy.types.Object, extent: float = 0) -> None:
    """By default a viewport shows 20 m of grey and clips at 1 km."""
    bpy.context.view_layer.update()
    size, heights = max(*obj.dimensions, extent), [corner[2] for corner in obj.bound_box]
    for screen in bpy.data.screens:
        for space in (area.spaces.active for area in screen.areas if area.type == "VIEW_3D"):
            space.clip_start, space.clip_end = max(size / 5000, 0.01), max(size * 10, 1000)
            space.region_3d.view_location = 0, 0, (min(heights) + max(heights)) / 2
            space.region_3d.view_distance = size * 1.5
            if screen.name == "Layout":
                space.shading.type = "MATERIAL"
