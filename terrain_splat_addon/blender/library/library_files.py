"""Layer libraries in other .blend files."""

from collections.abc import Callable
from pathlib import Path

import bpy

from ...errors import TerrainError
from ...terrain.model.schema import suggestion
from ..data import storage
from . import references


def load_library(path: Path, name: str | None, *, link: bool) -> bpy.types.Object:
    """Link or append the library of this name, or the file's only one."""
    if bpy.data.filepath and path == Path(bpy.data.filepath).resolve():
        raise TerrainError(f"{path}: is the open file; its libraries are here already")
    names = _names_in(path, references.is_library)
    if not names:
        raise TerrainError(f"{path}: holds no layer library")
    if name is None and len(names) > 1:
        raise TerrainError(f"{path}: holds several layer libraries; choose one of {', '.join(names)}")
    if name is not None and name not in names:
        raise TerrainError(f"{path}: has no layer library {name!r}; {suggestion(name, names)}")
    with bpy.data.libraries.load(str(path), link=link, relative=bool(bpy.data.filepath)) as (_, wanted):
        wanted.objects = [name or names[0]]
    return wanted.objects[0]


def _names_in(path: Path, is_wanted: Callable[[bpy.types.Object], bool]) -> list[str]:
    """Only an object's contents tell what it is, so all are read, and apart from the open file."""
    try:
        with bpy.data.temp_data() as apart:
            with apart.libraries.load(str(path), link=True) as (present, wanted):
                wanted.objects = list(present.objects)
            return [obj.name for obj in wanted.objects if is_wanted(obj)]
    except OSError:
        raise TerrainError(f"{path}: is missing, or is no .blend that this Blender can read") from None


def save_library(library: bpy.types.Object, path: Path) -> None:
    """A .blend of the library alone, as an asset, with its pictures' paths relative to it."""
    references.check_settings_editable(library)
    if path.suffix != ".blend":
        raise TerrainError(f"{path}: the name must end in .blend")
    if bpy.data.filepath and path == Path(bpy.data.filepath).resolve():
        raise TerrainError(f"{path}: is the open file, which the library alone would replace")
    if path.exists() and (terrains := _names_in(path, storage.is_terrain)):
        raise TerrainError(f"{path}: holds the terrain {terrains[0]!r}, which would be lost; choose another name")
    was_asset = library.asset_data is not None
    library.asset_mark()
    try:
        bpy.data.libraries.write(str(path), {library}, path_remap="RELATIVE_ALL", fake_user=True, compress=True)
    except (OSError, RuntimeError) as error:
        raise TerrainError(f"{path}: cannot be saved: {error}") from None
    finally:
        if not was_asset:
            library.asset_clear()
            library.use_fake_user = True
