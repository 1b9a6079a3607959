"""Layer libraries in other .blend files."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import bpy

from ...errors import TerrainError
from ...terrain.model.rule import Rule
from ...terrain.model.schema import suggestion
from ..data import changes, storage
from ..data.contents import layers_of
from ..data.group_values import assign_items, values_of
from ..data.properties import pointed_at
from ..data.safe_save import save_blend
from ..data.stored_values import write
from . import references

# A library's file holds none of these, even after it was opened and saved in Blender.
_OTHER_WORK = "meshes", "curves", "materials", "node_groups", "collections", "actions", "texts", "armatures", "sounds"


def load_library(path: Path, name: str | None, *, link: bool) -> bpy.types.Object:
    """Link or append the library of this name, or the file's only one."""
    if bpy.data.filepath and path == Path(bpy.data.filepath).resolve():
        raise TerrainError(f"{path}: is the open file; its libraries are here already")
    with _opened(path) as (objects, _):
        names = [obj.name for obj in objects if references.is_library(obj)]
    if not names:
        raise TerrainError(f"{path}: holds no layer library")
    if name is None and len(names) > 1:
        raise TerrainError(f"{path}: holds several layer libraries; choose one of {', '.join(names)}")
    if name is not None and name not in names:
        raise TerrainError(f"{path}: has no layer library {name!r}; {suggestion(name, names)}")
    with bpy.data.libraries.load(str(path), link=link, relative=bool(bpy.data.filepath)) as (_, wanted):
        wanted.objects = [name or names[0]]
    storage.upgrade(wanted.objects[0])
    return wanted.objects[0]


@contextmanager
def _opened(path: Path) -> Iterator[tuple[list[bpy.types.Object], list[str]]]:
    """Read a file's objects apart from the open file, with the names of the other work that it holds."""
    try:
        with bpy.data.temp_data() as scratch:
            with scratch.libraries.load(str(path), link=True) as (present, wanted):
                wanted.objects = list(present.objects)
                others = [name for kind in _OTHER_WORK for name in getattr(present, kind)]
            yield wanted.objects, others
    except OSError:
        raise TerrainError(f"{path}: is missing, or is no .blend that this Blender can read") from None


def save_library(library: bpy.types.Object, path: Path) -> None:
    """Write a .blend of the library alone, as an asset, with its pictures' paths relative to that file."""
    references.check_settings_editable(library)
    if path.suffix != ".blend":
        raise TerrainError(f"{path}: the name must end in .blend")
    if bpy.data.filepath and path == Path(bpy.data.filepath).resolve():
        raise TerrainError(f"{path}: is the open file, which the library alone would replace")
    if path.exists():
        _check_replaceable(library, path)
    with changes.as_one(library), ExitStack() as undo:
        _leave_out_roads(library, undo)
        _make_paths_relative(path.parent, undo)
        if not library.asset_data:
            library.asset_mark()
            undo.callback(setattr, library, "use_fake_user", True)
            undo.callback(library.asset_clear)
        save_blend(path, lambda staged: bpy.data.libraries.write(staged, {library}, fake_user=True, compress=True))


def _check_replaceable(library: bpy.types.Object, path: Path) -> None:
    identity = storage.header_of(library)["identity"]

    def is_earlier_save(obj: bpy.types.Object) -> bool:
        return references.is_library(obj) and (
            obj.name == library.name or storage.header_of(obj)["identity"] == identity
        )

    with _opened(path) as (objects, others):
        lost = [f"the terrain {obj.name!r}" for obj in objects if storage.is_terrain(obj)]
        lost += [repr(name) for name in (*(obj.name for obj in objects if not is_earlier_save(obj)), *others)]
        if lost or not objects:
            raise TerrainError(f"{path}: holds {(lost or ['other work'])[0]}, which would be lost; choose another name")


def _leave_out_roads(library: bpy.types.Object, undo: ExitStack) -> None:
    """A rule that follows an object would take it along, with the terrain that is its parent."""
    undo.callback(assign_items, library.terrain_splat.layers, [values_of(item.settings) for item in layers_of(library)])
    for layer in layers_of(library):
        for position, rule in reversed(list(enumerate(layer.rules))):
            if not any(pointed_at(rule)):
                continue
            if not rule.near.enabled:
                write(rule.near, Rule().near)
            elif position:
                layer.settings.more_rules.remove(position - 1)
            else:
                write(rule, Rule())


def _make_paths_relative(folder: Path, undo: ExitStack) -> None:
    """Blender's own remapping takes a path that is relative already to start from the new file."""
    holders: list[tuple[Any, str]] = [(image, "filepath_raw") for image in bpy.data.images if not image.library]
    for holder, key in (*holders, *((file, "filepath") for file in bpy.data.libraries)):
        if path := getattr(holder, key):
            undo.callback(setattr, holder, key, path)
            path = bpy.path.abspath(path)
            # There is no relative path to another drive.
            with suppress(ValueError):
                path = bpy.path.relpath(path, start=str(folder))
            setattr(holder, key, path)
