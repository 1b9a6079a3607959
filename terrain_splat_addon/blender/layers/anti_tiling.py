"""The anti-tiling that a stored layer gets, for the sidebar."""

import bpy

from ...errors import TerrainError
from ...export.layers.anti_tiling import anti_tiling_of
from ...terrain.model.layer import Layer
from ..data.images import source_of

REASONS = {
    "turn": "Auto turns patches, as it found no pattern",
    "shift": "Auto only shifts patches, as the texture has a direction",
    "off": "Auto leaves it straight, as it is a regular pattern",
}


def choice_of(layer: bpy.types.PropertyGroup) -> str:
    """Read only the settings that the choice depends on, since this runs at every redraw."""
    if layer.anti_tiling != "auto":
        return layer.anti_tiling
    try:
        albedo, normal, height = (image and source_of(image) for image in (layer.albedo, layer.normal, layer.height))
    except TerrainError:
        # The preview reports the picture.
        return "turn"
    return anti_tiling_of(Layer(0, albedo=albedo, normal=normal, height=height, height_channel=layer.height_channel))
