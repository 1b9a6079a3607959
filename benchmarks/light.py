"""Compare the demo's baked light with a Cycles bake, and time the bake. Run `python -m benchmarks.light`."""

import time

import bpy
import numpy as np
from mathutils import Vector

import terrain_splat_addon
from terrain_splat_addon import api
from terrain_splat_addon.blender import compat
from terrain_splat_addon.blender.data.arrays import array_of
from terrain_splat_addon.blender.ground.surfaces import own_surface_of
from terrain_splat_addon.terrain.light.bake import bake
from terrain_splat_addon.terrain.light.heights import LevelHeights
from terrain_splat_addon.terrain.light.scene import LightScene
from terrain_splat_addon.terrain.model.light import Light, Sun
from terrain_splat_addon.terrain.model.spec import Rect
from test_scenes.level.landscape import METRES, heights
from test_scenes.level.meshes import dig_cave, half

SUNS = (270, 45), (200, 12)
SKY_SAMPLES = 64


def demo_ground(side: int = 513) -> list[api.Terrain]:
    """Return the demo's two terrains, without their layers, road and plants."""
    ground = heights(side)
    meshes = half("west", ground[:, : side // 2 + 1], -METRES / 4), half("east", ground[:, side // 2 :], METRES / 4)
    dig_cave(meshes[0])
    bpy.context.view_layer.update()
    return api.join([api.make_terrain(obj, side) for obj in meshes]).terrains


def cycles_light(terrain: api.Terrain, samples: int) -> np.ndarray:
    """Bake the direct light on white ground to the vertices."""
    obj = terrain.object
    material = compat.node_material("white")
    nodes = material.node_tree.nodes
    white = nodes.new("ShaderNodeBsdfDiffuse")
    material.node_tree.links.new(white.outputs[0], nodes["Material Output"].inputs["Surface"])
    obj.data.materials.clear()
    obj.data.materials.append(material)
    obj.material_slots[0].link = "DATA"
    colors = obj.data.color_attributes
    colors.active_color = colors.get("baked") or colors.new("baked", "FLOAT_COLOR", "POINT")
    bpy.ops.object.select_all(action="DESELECT")
    obj.select_set(True)
    bpy.context.view_layer.objects.active = obj
    bpy.context.scene.render.engine = "CYCLES"
    bpy.context.scene.cycles.samples = samples
    bpy.ops.object.bake(type="DIFFUSE", pass_filter={"DIRECT"}, target="VERTEX_COLORS")
    return array_of(colors["baked"].data, "color", np.float32, 4)[:, 0]


def errors(terrain: api.Terrain, theirs: np.ndarray, channel: int, counted: np.ndarray | bool = True) -> np.ndarray:
    """Compare at the vertices that lie on texels and are seen from above."""
    surface = own_surface_of(terrain.object)
    x, y, z = array_of(terrain.object.data.vertices, "co", np.float32, 3).T
    places = np.array(surface.texel_at(x, y))
    rows, columns = np.rint(places).astype(int)
    on_top = (np.abs(places - (rows, columns)).max(axis=0) < 1e-3) & (z > surface.heights[rows, columns] - 0.01)
    return np.abs(terrain.light()[rows, columns, channel] - theirs)[on_top & counted]


def report(name: str, found: list[np.ndarray]) -> None:
    all_errors = np.concatenate(found)
    print(f"{name}: mean error {all_errors.mean():.3f}, 95th percentile {np.percentile(all_errors, 95):.3f}")


def compare() -> None:
    terrains = demo_ground()
    scene = bpy.context.scene
    scene.world = bpy.data.worlds.new("white")
    if bpy.app.version < (5, 0):
        scene.world.use_nodes = True
    sky = scene.world.node_tree.nodes["Background"].inputs["Color"]
    sky.default_value = 1, 1, 1, 1
    # Each vertex is baked once for each of its four faces.
    report("Sky", [errors(terrain, cycles_light(terrain, SKY_SAMPLES // 4), 0) for terrain in terrains])

    sky.default_value = 0, 0, 0, 1
    lamp = bpy.data.objects.new("Sun", bpy.data.lights.new("Sun", "SUN"))
    lamp.data.energy = np.pi
    scene.collection.objects.link(lamp)
    for direction, elevation in SUNS:
        terrains[0].set_light(sun={"direction": direction, "elevation": elevation})
        toward = Sun(True, direction, elevation).vector
        lamp.rotation_euler = Vector(toward).to_track_quat("Z", "Y").to_euler()
        found = []
        for terrain in terrains:
            # The share leaves out the angle at which the light arrives. Ground that faces away gets none.
            cosines = array_of(terrain.object.data.vertex_normals, "vector", np.float32, 3) @ toward
            shares = np.clip(cycles_light(terrain, 2) / np.maximum(cosines, 1e-4), 0, 1)
            found.append(errors(terrain, shares, 1))
        report(f"Sun at {direction} degrees, {elevation} high", found)


def time_bake(side: int = 1025) -> None:
    ground = heights(side).astype(np.float32)
    started = time.perf_counter()
    level = LevelHeights.alone(Rect(0, 0, METRES, METRES), ground)
    bake(LightScene.of(level, Light(sun=Sun(True, *SUNS[1])), np.eye(4)), None)
    print(f"Sky and sun on {side} x {side} texels: {time.perf_counter() - started:.2f} s")


if __name__ == "__main__":
    time_bake()
    terrain_splat_addon.register()
    bpy.ops.wm.read_homefile(use_empty=True)
    compare()
