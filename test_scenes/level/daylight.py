"""A sun, a sky and a camera on the road."""

import bpy
import numpy as np
from mathutils import Vector

SUN = 0.55, -0.54, 0.637
# Linear colours.
SUNLIGHT, HORIZON, ZENITH = (1.65, 1.42, 1.05), (0.62, 0.72, 0.82), (0.16, 0.33, 0.68)
AMBIENT = 0.39, 0.46, 0.58
# On the lane, above the bridge.
EYE, TARGET = (-89.0, -58.0, 10.3), (-55.0, -21.0, 10.6)
LENS = 22.0


def sun_settings() -> dict:
    """The same sun, for the baked light."""
    x, y, z = SUN
    return {
        "direction": np.degrees(np.arctan2(x, y)) % 360,
        "elevation": np.degrees(np.arctan2(z, np.hypot(x, y))),
        "color": [channel / max(SUNLIGHT) for channel in SUNLIGHT],
        "strength": max(SUNLIGHT),
        "sky_color": AMBIENT,
    }


def add_daylight() -> None:
    scene = bpy.context.scene
    sun = bpy.data.objects.new("Sun", bpy.data.lights.new("Sun", "SUN"))
    sun.data.energy, sun.data.color = np.pi * max(SUNLIGHT), np.divide(SUNLIGHT, max(SUNLIGHT))
    sun.data.angle, sun.data.specular_factor = 0, 0.4
    sun.rotation_euler = Vector(SUN).to_track_quat("Z", "Y").to_euler()
    camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    camera.location, camera.data.lens = EYE, LENS
    camera.rotation_euler = (Vector(TARGET) - Vector(EYE)).to_track_quat("-Z", "Y").to_euler()
    for obj in sun, camera:
        scene.collection.objects.link(obj)
    scene.camera, scene.world, scene.view_settings.view_transform = camera, _sky(), "Standard"


def _sky() -> bpy.types.World:
    world = bpy.data.worlds.new("Sky")
    if bpy.app.version < (5, 0):
        world.use_nodes = True
    nodes, links = world.node_tree.nodes, world.node_tree.links
    way, gradient = nodes.new("ShaderNodeSeparateXYZ"), nodes.new("ShaderNodeValToRGB")
    low, high = gradient.color_ramp.elements
    low.color, high.color, high.position = (*HORIZON, 1), (*ZENITH, 1), 0.5
    links.new(nodes.new("ShaderNodeTexCoord").outputs["Generated"], way.inputs[0])
    links.new(way.outputs["Z"], gradient.inputs[0])
    links.new(gradient.outputs["Color"], nodes["Background"].inputs["Color"])
    # The sky lights the ground less than it would, so that the sun shows the relief.
    strength = nodes.new("ShaderNodeMapRange")
    strength.inputs["To Min"].default_value = 0.6
    links.new(nodes.new("ShaderNodeLightPath").outputs["Is Camera Ray"], strength.inputs["Value"])
    links.new(strength.outputs["Result"], nodes["Background"].inputs["Strength"])
    return world
