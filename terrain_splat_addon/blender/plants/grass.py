"""The tuft of grass that is scattered when no plant was chosen."""

import bpy
import numpy as np

from ...terrain.plants.pattern import uniform
from ..compat import node_material
from ..ground.space import metres_per_unit

_NAME = "Grass Tuft"
_MARK = "terrain_splat_grass"
_BLADES = 30
# These say how far along a blade each of its five corners lies, and how many metres to its side.
_ALONG = np.array([0, 0, 0.6, 0.6, 1])
_ASIDE = np.array([-0.011, 0.011, -0.009, 0.009, 0])
_TRIANGLES = np.array([[0, 1, 3], [0, 3, 2], [2, 3, 4]])
# These are linear colours.
_ROOT = np.array([0.05, 0.11, 0.02])
_TIP = np.array([0.2, 0.36, 0.06])
_DRY = np.array([0.42, 0.42, 0.12])


def grass_tuft() -> bpy.types.Object:
    """Return the file's tuft, after making it if there is none. It is in no scene."""
    return next((obj for obj in bpy.data.objects if _MARK in obj), None) or _new_tuft()


def _new_tuft() -> bpy.types.Object:
    blades = np.arange(_BLADES)[:, None]
    start, tall, bend, swerve, dry = (uniform(trait, blades) for trait in range(5))
    around = np.exp(2.4j * blades)
    outward = around * np.exp(2j * (swerve - 0.5))
    plan = around * 0.22 * start + outward * ((0.08 + 0.2 * bend) * _ALONG**1.7 - 1j * _ASIDE)
    heights = (0.22 + 0.25 * tall) * (_ALONG - 0.3 * bend * _ALONG**3) - 0.03
    points = np.dstack([plan.real, plan.imag, heights]).reshape(-1, 3) / metres_per_unit()
    tips = _TIP + (_DRY - _TIP) * dry[..., None] ** 3
    colors = np.pad(_ROOT + (tips - _ROOT) * _ALONG[:, None], ((0, 0), (0, 0), (0, 1)), constant_values=1)

    mesh = bpy.data.meshes.new(_NAME)
    mesh.from_pydata(points.tolist(), [], (_TRIANGLES + len(_ALONG) * blades[..., None]).reshape(-1, 3).tolist())
    mesh.shade_smooth()
    mesh.color_attributes.new("Color", "FLOAT_COLOR", "POINT").data.foreach_set("color", colors.ravel())
    mesh.color_attributes.render_color_index = mesh.color_attributes.active_color_index = 0
    mesh.materials.append(_material())
    tuft = bpy.data.objects.new(_NAME, mesh)
    tuft[_MARK] = True
    return tuft


def _material() -> bpy.types.Material:
    material = node_material(_NAME)
    material.diffuse_color = *_TIP, 1
    tree = material.node_tree
    surface = next(node for node in tree.nodes if node.type == "BSDF_PRINCIPLED")
    surface.inputs["Roughness"].default_value = 1
    color = tree.nodes.new("ShaderNodeVertexColor")
    color.layer_name = "Color"
    color.location = -300, 300
    tree.links.new(color.outputs["Color"], surface.inputs["Base Color"])
    return material
