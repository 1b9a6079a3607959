"""Give a layer the pictures of another material."""

import warnings
from collections.abc import Callable
from pathlib import Path

import bpy

from ...errors import TerrainError
from ...export.layers.material_search import materials_in
from . import edit
from .texture_layers import report_unused


def replace_from_files(
    obj: bpy.types.Object,
    position: int,
    paths: list[Path],
    warn: Callable[[str], None] = warnings.warn,
    inform: Callable[[str], None] = print,
) -> None:
    """A picture that the new material lacks is cleared."""
    searched = materials_in(paths)
    found = searched.materials
    if len(found) > 1:
        names = ", ".join(material.name for material in found)
        raise TerrainError(f"{paths[0]}: found {len(found)} materials ({names}); choose the folder or the files of one")
    pictures = {key: value for key, value in vars(found[0]).items() if key != "name"}
    edit.set_layer(obj, position, pictures)
    report_unused(searched, warn, inform)
