"""Everything that differs between Blender 4.2 and 5.2."""

import bpy

# These are the Bump node's inputs for a plain slope over a whole pixel.
BUMP_BY_ONE_PIXEL = {"Distance": 1.0} | ({"Filter Width": 1.0} if bpy.app.version >= (4, 4) else {})

# From 4.5 on, a path property warns of "//" unless it says that it takes it.
RELATIVE_PATH = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5) else set()

BRUSH_ICON = "brush.generic" if bpy.app.version >= (4, 3) else "brush.paint_texture.draw"


def has_nodes(material: bpy.types.Material) -> bool:
    return bool(material.node_tree) and (bpy.app.version >= (5, 0) or material.use_nodes)


def node_material(name: str) -> bpy.types.Material:
    """Return a new material with the default Principled BSDF."""
    material = bpy.data.materials.new(name)
    if bpy.app.version < (5, 0):
        material.use_nodes = True
    return material
