"""The river's water: one clear, rippled strip."""

import bpy
import numpy as np

from terrain_splat_addon.blender import compat

from ..fields import noise, ramp
from .landscape import METRES, SPRING_X, WATER_DEPTH, floor_z, river_y
from .models import UP, Model, packed
from .swatch import shades

_HALF_WIDTH, _SIZE = 5.8, 256


def water() -> bpy.types.Object:
    x = np.linspace(-METRES / 2, SPRING_X + 10, 80)
    shores = [np.column_stack([x, river_y(x) + side * _HALF_WIDTH, floor_z(x) - WATER_DEPTH]) for side in (1, -1)]
    uvs = np.dstack(np.meshgrid([0, 1], x / (2 * _HALF_WIDTH))).reshape(-1, 2)
    triangles = np.array([0, 1, 3, 0, 3, 2]) + 2 * np.arange(len(x) - 1)[:, None]
    model = Model()
    model.add(np.stack(shores, axis=1).reshape(-1, 3), triangles.reshape(-1, 3), uvs, UP)
    return model.finish("Water", _material())


def _material() -> bpy.types.Material:
    """Its pictures span the river, which is deep in the middle and clear at the shores."""
    ripples = noise(_SIZE, 15, 8, 50, 1.1)
    depth = ramp(np.abs(np.linspace(-1, 1, _SIZE)) + 0.04 * noise(_SIZE, 16, 2, 10), 0.95, 0.3)
    color = shades(0.85 * depth - 0.07 * ripples, "607858 38685c 28525c 1e4054")
    down, across = ((np.roll(ripples, -1, axis) - np.roll(ripples, 1, axis)) * 0.06 for axis in (0, 1))
    normal = np.dstack([-across, down, np.ones_like(down)])

    material = compat.node_material("water")
    nodes, links = material.node_tree.nodes, material.node_tree.links
    inputs = nodes["Principled BSDF"].inputs
    inputs["Roughness"].default_value = 0.12
    picture, bumps, mapping = (nodes.new(f"ShaderNode{kind}") for kind in ("TexImage", "TexImage", "NormalMap"))
    picture.image = packed("water", np.dstack([color, 255 * (0.3 + 0.62 * np.sqrt(depth))]))
    bumps.image = packed("ripples", 127.5 + 127.5 * normal / np.linalg.norm(normal, axis=-1, keepdims=True))
    bumps.image.colorspace_settings.name = "Non-Color"
    links.new(picture.outputs["Color"], inputs["Base Color"])
    links.new(picture.outputs["Alpha"], inputs["Alpha"])
    links.new(bumps.outputs["Color"], mapping.inputs["Color"])
    links.new(mapping.outputs["Normal"], inputs["Normal"])
    return material
