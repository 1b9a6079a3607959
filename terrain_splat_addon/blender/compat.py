"""Everything that differs between Blender 4.2 and 5.2."""

import bpy

EEVEE = "BLENDER_EEVEE" if bpy.app.version >= (5, 0) else "BLENDER_EEVEE_NEXT"


def node_material(name: str) -> bpy.types.Material:
    """A new material with the default Principled BSDF."""
    material = bpy.data.materials.new(name)
    if bpy.app.version < (5, 0):
        material.use_nodes = True
    return material


def mip_sharpening() -> float:
    """By what factor EEVEE shrinks a footprint that is a line, before it picks an image's mip."""
    samples = bpy.context.preferences.system.anisotropic_filter.removeprefix("FILTER_")
    return max(int(samples), 1)
