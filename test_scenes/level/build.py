"""Make the level through the API, in the order that an artist would."""

from functools import partial
from pathlib import Path

import bpy
import numpy as np

from terrain_splat_addon import api

from . import plants
from .daylight import add_daylight, sun_settings
from .grounds import GROUNDS, STRAW
from .landscape import CAVE_FLOOR, CAVE_X, METRES, cliff_y, floor_z, heights, river_y, road_y
from .meshes import dig_cave, half
from .village import add_village

# Grass shades itself, so it is lighter than the ground that it should match.
_BLADES = "566c2c 708a3c 94a850 bcc070"


def build_level(textures: Path, side: int = 513) -> api.Level:
    """`textures` has a folder for each ground. `side` is the vertices, and the texels, across the whole level."""
    ground, middle = heights(side), side // 2
    meshes = half("west", ground[:, : middle + 1], -METRES / 4), half("east", ground[:, middle:], METRES / 4)
    dig_cave(meshes[0])
    bpy.context.view_layer.update()
    west, east = (api.make_terrain(obj, side, first_layer="grass") for obj in meshes)
    level = api.join([west, east], "Canyon")
    # From here on, whatever is done to one terrain reaches both.
    _add_layers(west, textures)
    _add_rules(west)
    _add_road(west)
    _paint(west)
    west.set_shading(height_blend=True, transition=8, anti_tiling=True, cliffs="baked")
    west.set_shading(macro_variation=True, macro_strength=0.45, macro_size=22)
    west.add_stage("vertex_tint")
    for terrain in level.terrains:
        terrain.set_export(triangles=100_000, effort="fastest")
    west.set_props(add_village(ground))
    _scatter(west)
    add_daylight()
    west.set_light(sun=sun_settings())
    return level


def _add_layers(terrain: api.Terrain, textures: Path) -> None:
    """A later layer's rule lies over an earlier one's."""
    for name, ground in GROUNDS.items():
        if name not in terrain.layers:
            terrain.add_layer(name)
        terrain.replace_material(name, textures / name)
        terrain.set_layer(name, tile_size=ground.metres, roughness_scale=1.1)
    terrain.set_layer("sandstone", cliff=True, anti_tiling="shift")
    for stone in "granite", "scree":
        terrain.set_layer(stone, cliff=True)
    terrain.set_layer("sand", anti_tiling="shift")
    for paving in "cobbles", "flagstones":
        terrain.set_layer(paving, anti_tiling="off")


def _noise(amount: float, size: float, seed: int) -> dict:
    return {"amount": amount, "size": size, "seed": seed}


def _add_rules(terrain: api.Terrain) -> None:
    """Narrow fades keep most ground to one layer, which leaves anti-tiling its idle slots."""
    rule, along = terrain.set_rule, np.linspace(-METRES / 2, METRES / 2, 101)
    river = np.column_stack([along, river_y(along)]).tolist()
    foot = np.column_stack([along, cliff_y(along)])[:66].tolist()
    mesa = {"points": [*[(x, y - 9) for x, y in foot], (0, 160), (-160, 160), (-160, 0)], "fill": True}
    woods = {"points": [(-150, -48), (-70, -44), (10, -52), (70, -85), (90, -150), (-150, -150)], "fill": True}
    grove = {"points": [(-4, 12), (14, 18), (30, 8)], "distance": 8, "fade": 2}
    slopes = {"points": [(22, 48), (50, 25), (75, 5), (110, -12)], "distance": 19, "fade": 2}

    rule("meadow", near={"points": [(-110, -2), (-10, 0)], "distance": 17, "fade": 3}, noise=_noise(1, 9, 1))
    rule("dry grass", height={"min": 19, "fade": 3}, noise=_noise(1, 22, 2))
    for y in 7, -36:
        verge = {"points": [(-150, y), (-20, y), (150, y - 30)], "distance": 3, "fade": 3}
        terrain.add_rule(
            "dry grass", near=verge, noise=_noise(1, 14, 20), curvature={"min": 0, "radius": 6, "fade": 0.03}
        )
    rule("moss", near=woods | {"distance": 9, "fade": 2}, height={"max": 27}, noise=_noise(1, 18, 3))
    rule("leaf litter", near=grove, noise=_noise(1, 12, 4))
    terrain.add_rule(
        "leaf litter", near={"points": [(-54, -12), (-40, -10), (-22, -10)], "distance": 2.5}, noise=_noise(1, 8, 5)
    )
    terrain.add_rule("leaf litter", near={"points": [(-90, -42), (-20, -40)], "distance": 7}, noise=_noise(1, 14, 5))
    rule("needles", near=woods, height={"max": 22, "fade": 2}, noise=_noise(1, 25, 6))
    terrain.add_rule("needles", near=slopes, height={"max": 38, "fade": 2}, noise=_noise(1, 20, 7))
    rule("pebbles", near={"points": river, "distance": 6.5, "fade": 1.5}, noise=_noise(0.6, 8, 8))
    rule("scree", near={"points": foot, "distance": 3.5, "fade": 2}, height={"max": 12}, noise=_noise(0.8, 7, 9))
    terrain.add_rule("scree", height={"min": 40, "fade": 3}, slope={"min": 30, "fade": 4}, noise=_noise(0.5, 18, 10))
    rule("granite", slope={"min": 45, "fade": 4}, noise=_noise(0.25, 12, 11))
    rule("sandstone", near=mesa, slope={"min": 41, "fade": 4}, noise=_noise(0.25, 12, 11))
    # The lips and the feet of the faces, or the grass there would smear over them.
    for bend in {"min": 0.12}, {"min": -1, "max": -0.15}:
        edges = bend | {"fade": 0.06, "radius": 1.2}
        terrain.add_rule("sandstone", near=mesa, height={"min": 9.5, "fade": 1}, curvature=edges)
    rule("snow", height={"min": 48, "fade": 4}, slope={"max": 58, "fade": 4}, noise=_noise(0.5, 20, 12))


def _add_road(terrain: api.Terrain) -> None:
    curve = bpy.data.curves.new("Road", "CURVE")
    curve.dimensions, points = "3D", curve.splines.new("BEZIER").bezier_points
    points.add(20)
    for point, x in zip(points, np.linspace(-METRES / 2 - 2, METRES / 2 + 2, 21), strict=True):
        point.co = x, road_y(x), floor_z(x)
        point.handle_left_type = point.handle_right_type = "AUTO"
    road = bpy.data.objects.new("Road", curve)
    bpy.context.scene.collection.objects.link(road)
    terrain.add_road("dirt", object=road, distance=3, fade=1.6)
    terrain.set_rule("dirt", noise=_noise(0.6, 4, 13))
    terrain.add_road("cobbles", object=road, distance=1.8, fade=1.2, level=True)
    terrain.set_rule("cobbles", noise=_noise(0.3, 3, 14))


def _paint(terrain: api.Terrain) -> None:
    def river(start: float, end: float, aside: float) -> np.ndarray:
        x = np.linspace(start, end, 12)
        return np.column_stack([x, river_y(x) + aside])

    ragged = {"shape": "blot", "random_rotation": 360, "scatter": 0.5, "spacing": 0.2}
    for x in -125, -62, 5, 60:
        terrain.paint("sand", river(x, x + 24, 3), radius=3.2, **ragged)
        terrain.paint("cracked mud", river(x + 26, x + 42, 0), radius=4, **ragged)
        terrain.paint("mud", river(x + 32, x + 37, -0.5), radius=2.5, strength=0.5, **ragged)
        terrain.paint_wetness(0.3, river(x + 31, x + 38, -0.5), radius=3)
    mouth = CAVE_X, float(cliff_y(CAVE_X))
    trail = [(-54, road_y(-54)), (-51, 4), (-47, 9), (CAVE_X, 14), mouth]
    terrain.paint("gravel", trail, radius=1.5, **ragged)
    inside = [(CAVE_X + x, mouth[1] + y, CAVE_FLOOR + 0.3) for x, y in ((-3, 1), (-2.5, 7), (0, 10), (2.5, 7), (3, 1))]
    terrain.paint("gravel", inside, radius=3.5, falloff="hard", slope={"max": 30})
    terrain.paint("flagstones", [(CAVE_X, mouth[1] - 3.5)], radius=3.8, falloff="hard")

    along = np.linspace(-140, -10, 30)
    terrain.paint_tint("#f4dcc4", np.column_stack([along, cliff_y(along) + 3]), radius=7, strength=0.2, shape="cloud")
    terrain.paint_tint("#fff0b8", [(-90, 8), (-60, 9), (-25, 6), (10, 4)], radius=5, strength=0.2, shape="cloud")


def _scatter(terrain: api.Terrain) -> None:
    grow = partial(terrain.scatter, whole_level=True)
    tree = {"size": (0.75, 1.25), "tilt": 3, "max_slope": 42, "clearance": 2, "sway": 0.015}
    grow("needles", plants.pines(), 0.028, spacing=3.2, clumping=0.4, clump_size=18, **tree)
    birches = grow("leaf litter", plants.birches(), 0.035, spacing=3, **tree)
    grow("dry grass", plants.bush(), 0.012, spacing=1.6, clumping=0.8, lean=0.4, max_slope=35, clearance=1, sway=0.03)
    low = {"lean": 0.7, "tilt": 10, "max_slope": 35, "clump_size": 4, "sway": 0.12}
    grow("grass", plants.tuft("grass", _BLADES), 0.8, clumping=0.8, **low)
    grow("meadow", plants.tuft("flowers", _BLADES, "f4f0dc e8c83c 9c7cd0"), 2, clumping=0.6, **low)
    grow("dry grass", plants.tuft("straw", STRAW), 0.35, clumping=0.8, **low)
    stone = {"size": (0.4, 1.5), "lean": 1, "tilt": 15, "max_slope": 40, "foot_blend": 0.2}
    rocks = grow("scree", plants.rocks(), 0.05, spacing=1.5, clumping=0.7, **stone)
    along = np.linspace(-140, 0, 30)
    terrain.add_plants(rocks, np.column_stack([along, river_y(along)]), radius=7, strength=0.6, accumulate=False)
    terrain.add_plants(birches, [(-76, 6), (-70, 9)], radius=5)
