"""The Python API. Keyword arguments are the keys of a recipe, and a picture is a path or a Blender image."""

import os
import warnings
from collections.abc import Sequence
from pathlib import Path

import bpy

from ..blender import create
from ..blender.data.images import full_path
from ..blender.layers import edit
from ..blender.levels import join as joining
from ..blender.levels import tiled_set
from ..blender.library import library_files
from ..blender.library import linking as libraries
from ..errors import TerrainError
from ..pictures.images.raw import RawLayout
from ..terrain.model.tables import as_numbers, as_scalar
from ..terrain.recipe.tiled import TiledImport
from .maps import Picture as Picture
from .maps import checked_size
from .terrain import Level, Library, Terrain, object_of

__all__ = [
    "Level",
    "Library",
    "Terrain",
    "TerrainError",
    "import_heightmap",
    "import_level",
    "import_recipe",
    "join",
    "load_library",
    "make_library",
    "make_terrain",
]


def import_recipe(path: str | os.PathLike[str]) -> Terrain:
    """Create the recipe's terrain as a new object, centred on the origin."""
    return Terrain(create.import_recipe(Path(bpy.path.abspath(os.fspath(path)))))


def import_heightmap(
    path: str | os.PathLike[str],
    size: float,
    height: float = 100.0,
    control_size: int = 1025,
    *,
    raw_size: tuple[int, int] | None = None,
    raw_byte_order: str = "auto",
) -> Terrain:
    """Create a terrain with one layer. `size` and `control_size` are along its longer side; white is `height` up."""
    size, height = as_scalar("size", size, float), as_scalar("height", height, float)
    if not (0.001 <= size < 1e7 and 0 <= height < 1e7):
        raise TerrainError(f"size and height must be positive numbers of metres, not {size:g} and {height:g}")
    source = edit.picture_source("the heightmap", path)
    layout = _raw_layout(raw_size, raw_byte_order)
    return Terrain(create.import_heightmap(source, size, height, as_scalar("control_size", control_size, int), layout))


def import_level(
    paths: str | os.PathLike[str] | Sequence[str | os.PathLike[str]],
    size: float,
    height: float = 100.0,
    control_size: int | None = None,
    *,
    heights: str = "",
    maps: Sequence[str] | None = None,
    layers: Sequence[str] | None = None,
    library: str | os.PathLike[str] | None = None,
    y_axis: str = "auto",
    overlap: int | None = None,
    raw_size: tuple[int, int] | None = None,
    raw_byte_order: str = "auto",
    name: str = "",
    pattern: str = "",
    colors: str = "",
) -> Level:
    """Create a level from a tiled set's folder or files. `size` is its longer side. Warns of what was assumed."""
    request = TiledImport(
        tuple(map(full_path, [paths] if isinstance(paths, str | os.PathLike) else paths)),
        as_scalar("size", size, float),
        as_scalar("height", height, float),
        as_scalar("heights", heights, str),
        _names("maps", maps),
        _names("layers", layers),
        None if library is None else full_path(library),
        as_scalar("y_axis", y_axis, str).lower(),
        None if overlap is None else as_scalar("overlap", overlap, int),
        None if control_size is None else as_scalar("control_size", control_size, int),
        _raw_layout(raw_size, raw_byte_order),
        as_scalar("name", name, str),
        as_scalar("pattern", pattern, str),
        as_scalar("colors", colors, str),
    )
    terrains, notes = tiled_set.import_level(request)
    warnings.warn("; ".join(notes), stacklevel=2)
    return Level(terrains[0])


def _raw_layout(size: tuple[int, int] | None, byte_order: str) -> RawLayout:
    return RawLayout(None if size is None else as_numbers("raw_size", size, int, 2), byte_order)


def _names(key: str, names: Sequence[str] | None) -> tuple[str, ...] | None:
    listed = names if isinstance(names, list | tuple) else [names]
    return None if names is None else tuple(as_scalar(key, name, str) for name in listed)


def make_terrain(
    obj: bpy.types.Object, control_size: int | tuple[int, int] = 1025, first_layer: str = create.FIRST_LAYER
) -> Terrain:
    """Turn a mesh object into a terrain with one layer. `control_size` is the longer side, or (width, height)."""
    create.terrain_from_mesh(obj, checked_size(control_size), as_scalar("first_layer", first_layer, str))
    return Terrain(obj)


def make_library(
    terrains: Terrain | Sequence[Terrain],
    name: str = libraries.DEFAULT_NAME,
    *,
    adopt: bool = False,
    take_shading: bool = False,
) -> Library:
    """Make a library of the terrains' layers, which they all link. With `adopt`, the first one's settings win."""
    options = libraries.Options(adopt=adopt, take_shading=take_shading)
    library, notes = libraries.make_library(_objects_of(terrains), as_scalar("name", name, str), options)
    for note in notes:
        warnings.warn(note, stacklevel=2)
    return Library(library)


def load_library(path: str | os.PathLike[str], name: str | None = None, *, link: bool = True) -> Library:
    """Link a library from another .blend, or append a copy. `name` is needed if the file holds several."""
    return Library(library_files.load_library(full_path(path), name, link=link))


def join(
    terrains: Sequence[Terrain], name: str | None = None, *, adopt: bool = False, take_shading: bool = False
) -> Level:
    """Make adjoining terrains one level with one library, or add to a level. The rest is as for `make_library`."""
    objects = _objects_of(terrains)
    options = libraries.Options(adopt=adopt, take_shading=take_shading)
    for note in joining.join(objects, None if name is None else as_scalar("name", name, str), options):
        warnings.warn(note, stacklevel=2)
    return Level(objects[0])


def _objects_of(terrains: Terrain | Sequence[Terrain]) -> list[bpy.types.Object]:
    return [object_of(item) for item in (terrains if isinstance(terrains, list | tuple) else [terrains])]
