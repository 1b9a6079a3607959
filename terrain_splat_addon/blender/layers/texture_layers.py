"""Layers from texture files and Blender images, recognised by their names."""

import warnings
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import bpy

from ...base.limits import MAX_LAYERS
from ...errors import TerrainError, naming
from ...export.layers.material_search import FoundMaterials, materials_in
from ...export.layers.naming import recognise_maps
from ...pictures.images.read import SUFFIXES
from ...terrain.model.layer import Layer
from ..data import changes, storage
from ..data.contents import layers_of
from ..library.linking import has_only_placeholder
from . import edit


def add_from_files(
    obj: bpy.types.Object,
    paths: Iterable[Path],
    warn: Callable[[str], None] = warnings.warn,
    inform: Callable[[str], None] = print,
) -> list[str]:
    """Add a layer for each material in these files, folders and zips, and return their names."""
    found = materials_in(paths)
    names = _add(obj, [vars(material) for material in found.materials])
    report_unused(found, warn, inform)
    return names


def report_unused(found: FoundMaterials, warn: Callable[[str], None], inform: Callable[[str], None]) -> None:
    if found.spare:
        inform(f"A layer has no use for {', '.join(path.name for path in found.spare)}")
    if found.strays:
        warn(
            f"no layer was made of {', '.join(path.name for path in found.strays)}, as no material that can be read "
            "is named like that; to use a picture, add it on its own"
        )


def add_from_image(obj: bpy.types.Object, image: bpy.types.Image) -> list[str]:
    by_path = {_as_path(other): other for other in (*usable_images(), image)}
    for material in (*recognise_maps(by_path), *recognise_maps([_as_path(image)])):
        values = {key: by_path.get(value, value) for key, value in vars(material).items()}
        if image in values.values():
            return _add(obj, [values])
    return _add(obj, [{"name": _as_path(image).stem, "albedo": image}])


def usable_images() -> list[bpy.types.Image]:
    """Blender hides data whose name starts with a dot, as the preview's own images do."""
    return [image for image in bpy.data.images if image.source in ("FILE", "GENERATED") and image.name[0] != "."]


def _as_path(image: bpy.types.Image) -> Path:
    name = image.name.replace("/", "_").replace("\\", "_")
    return Path(name if Path(name).suffix.lower() in SUFFIXES else f"{name}.png")


def _add(obj: bpy.types.Object, materials: list[Mapping[str, Any]]) -> list[str]:
    """Add all of them or none. The first takes the place of a new terrain's plain grey layer."""
    storage.check_editable(obj)
    layers = layers_of(obj)
    placeholder = has_only_placeholder(obj)
    added = materials[1:] if placeholder else materials
    with naming(f"terrain {obj.name!r}"):
        if (count := len(layers) + len(added)) > MAX_LAYERS:
            raise TerrainError(f"that would make {count} layers; a terrain has at most {MAX_LAYERS}")
        for values in materials:
            edit.checked(Layer(0), values)
    tile_size = layers[-1].settings.tile_size
    with changes.as_one(obj):
        if placeholder:
            edit.set_layer(obj, 0, materials[0])
        for values in added:
            edit.add_layer(obj, {**values, "tile_size": tile_size})
    return [layer.name for layer in layers_of(obj)[-len(materials) :]]
