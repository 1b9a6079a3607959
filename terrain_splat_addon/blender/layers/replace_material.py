"""Give a layer the pictures of another material."""

from pathlib import Path

import bpy

from ...errors import TerrainError
from . import edit
from .texture_layers import materials_in


def replace_from_files(obj: bpy.types.Object, position: int, paths: list[Path]) -> None:
    """A picture that the new material lacks is cleared."""
    found = materials_in(paths).materials
    if len(found) > 1:
        names = ", ".join(material.name for material in found)
        raise TerrainError(f"{paths[0]}: found {len(found)} materials ({names}); choose the folder or the files of one")
    pictures = {key: value for key, value in vars(found[0]).items() if key != "name"}
    edit.set_layer(obj, position, pictures)
