"""Open and write whole .blend files. Each of these replaces the open file, so they run in a worker."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import bpy

from ...base.inputs import note_input
from ...base.progress import Progress
from ...errors import TerrainError, naming
from ...export.level.listing import LevelListing
from ...pipeline.sources import LevelReading, Stored
from ...terrain.recipe.tiled import TiledImport
from ...terrain.snapshot import TerrainSnapshot
from .. import create, register
from ..data import storage
from ..data.safe_save import cause_of, save_blend
from ..levels.layout import layout_of, level_members_of, scene_of
from ..levels.tiled_set import import_level
from .changed_members import store_members
from .reading import snapshot_to_export
from .scene_export import listing_of


def terrain_names(path: Path) -> dict[str, LevelListing | None]:
    """Return each terrain that the file exports, with its level."""
    _open(path)
    return {name: listing_of(layout) if (layout := layout_of(obj)) else None for name, obj in _terrains(path).items()}


def snapshot_blend(path: Path, name: str, overrides: Mapping[str, Any]) -> TerrainSnapshot:
    with _evaluated(path, name) as obj, naming(path):
        return snapshot_to_export(obj, overrides)


def read_level(path: Path, reading: LevelReading, progress: Progress) -> dict[str, Stored | TerrainError]:
    names = list(reading.folders)
    found: dict[str, Stored | TerrainError] = {}
    with _evaluated(path, names[0]) as first, naming(path):
        layout = layout_of(first)
        if not layout or not {member.name for member in layout.members.values()}.issuperset(names):
            raise TerrainError(f"the level of terrain {names[0]!r} has changed meanwhile")
        for name, stored in store_members(layout, reading):
            found[name] = TerrainError(f"{path}: {stored}") if isinstance(stored, TerrainError) else stored
            progress(len(found) / len(names))
    return found


def _terrains(path: Path) -> dict[str, bpy.types.Object]:
    """Find the file's own terrains in any scene. A linked one counts only as a member of a level with one of those."""
    found: dict[str, bpy.types.Object] = {}
    for obj in bpy.data.objects:
        if not (storage.is_terrain(obj) and obj.users_scene) or all(each.library for each in level_members_of(obj)):
            continue
        if (other := found.setdefault(obj.name, obj)) != obj:
            linked = (obj.library or other.library).filepath
            raise TerrainError(f"{path}: two terrains are named {obj.name!r}, one linked from {linked}; rename one")
    return found


@contextmanager
def _evaluated(path: Path, name: str) -> Iterator[bpy.types.Object]:
    _open(path)
    if not (obj := _terrains(path).get(name)):
        raise TerrainError(f"{path}: no longer has the terrain {name!r}")
    scene = scene_of(obj)
    assert scene
    # Blender applies no modifier or parent to an object that is disabled, excluded or in another scene.
    for each in level_members_of(obj):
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
    except (OSError, RuntimeError, ValueError) as error:
        raise TerrainError(f"{path}: cannot be saved: {cause_of(error)}") from None
    options = {"compress": True, "relative_remap": False, "copy": True}
    save_blend(path, lambda staged: bpy.ops.wm.save_as_mainfile(filepath=staged, **options))
    return notes


def _open(path: Path) -> None:
    register()
    try:
        bpy.ops.wm.open_mainfile(filepath=str(path), load_ui=False, use_scripts=False)
    except RuntimeError as error:
        raise TerrainError(f"{path}: Blender {bpy.app.version_string} cannot open it: {cause_of(error)}") from None
    # Blender reads libraries, and the pictures of modifiers, by itself.
    for file in map(Path, [path, *bpy.utils.blend_paths(absolute=True)]):
        if file.is_file():
            note_input(file)


def _frame_in_viewports(obj: bpy.types.Object, extent: float = 0) -> None:
    """By default a viewport shows 20 m of grey and clips at 1 km."""
    bpy.context.view_layer.update()
    size = max(*obj.dimensions, extent)
    heights = [corner[2] for corner in obj.bound_box]
    for screen in bpy.data.screens:
        for space in (area.spaces.active for area in screen.areas if area.type == "VIEW_3D"):
            space.clip_start, space.clip_end = max(size / 5000, 0.01), max(size * 10, 1000)
            space.region_3d.view_location = 0, 0, (min(heights) + max(heights)) / 2
            space.region_3d.view_distance = size * 1.5
            if screen.name == "Layout":
                space.shading.type = "MATERIAL"
