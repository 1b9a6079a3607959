"""Settings that the first release would pass over, and so ship other ground. They raise the stored format."""

import bpy

from ...terrain.model.shading import Shading
from . import storage

_FORMAT = 2


def mark_later_settings(obj: bpy.types.Object) -> None:
    if not storage.is_terrain(obj):
        return
    shading = obj.terrain_splat.shading
    looks = shading.transition or shading.anti_tiling or shading.macro_variation or shading.cliffs != Shading.cliffs
    if looks or any(map(_has_later_settings, obj.terrain_splat.layers)):
        storage.require_format(obj, _FORMAT)


def _has_later_settings(layer: bpy.types.PropertyGroup) -> bool:
    rules = layer.more_rules or layer.rule.near.enabled or layer.rule.over_paint or layer.rule.mask_channel != "grey"
    return bool(rules or layer.angle or any(layer.offset)) or {layer.brightness, layer.saturation, layer.contrast} != {
        1
    }
