"""Make the level through the API, in the order that an artist would."""

from functools import partial
from pathlib import Path

import bpy
import numpy as np
from PIL import Image

from terrain_splat_addon import api

from ..fields import Field
from . import plants
from .bridge import bridge, fence
from .daylight import add_daylight, sun_settings
from .grounds import GROUNDS, STRAW
from .landscape import CAVE_FLOOR, CAVE_X, METRES, SPRING_X, cliff_y, heights, river_y, road_y
from .meshes import dig_cave, half
from .roads import add_roads
from .village import village
from .water import water

_BLADES = "384e1e 587430 7c9840 b4bc68"
# The last two hide the ends of the valley.
_GROVES = (
    [(-12, 16), (10, 14), (30, 4)],
    [(-44, -44), (-20, -38), (16, -40)],
    [(-108, -58), (-134, -66), (-130, -32), (-142, -50)],
    [(128, -36), (124, -84)],
)


def build_level(textures: Path, side: int = 513, layer_size: int = 512) -> api.Level:
    """`textures` has a folder for each ground. `side` is the vertices, and the texels, across the whole level."""
    ground, middle = heights(side), side // 2
    meshes = half("west", ground[:, : middle + 1], -METRES / 4), half("east", ground[:, middle:], METRES / 4)
    dig_cave(meshes[0])
    bpy.context.view_layer.update()
    west, east = (api.make_terrain(obj, side, first_layer="grass") for obj in meshes)
    level = api.join([west, east], "Canyon")
    for terrain in level.terrains:
        # With these blocks the viewer's export and Godot's have the same textures.
        terrain.set_export(triangles=100_000, effort="fastest", layer_size=layer_size, normal_block="8x8")
    # From here on, whatever is done to one terrain reaches both.
    _add_layers(west, textures)
    _add_rules(west)
    lane = add_roads(west, ground)
    _paint(west)
    west.set_shading(height_blend=True, transition=8, anti_tiling=True, cliffs="baked")
    west.set_shading(macro_variation=True, macro_strength=0.55, macro_size=22)
    _add_props(west, ground, lane, textures)
    add_daylight()
    west.set_light(sun=sun_settings())
    _scatter(west)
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
    rule, along = terrain.add_rule, np.linspace(-METRES / 2, METRES / 2, 101)
    river = np.column_stack([along, river_y(along)]).tolist()
    foot = np.column_stack([along, cliff_y(along)])[:62].tolist()
    mesa = {"points": [*[(x, y - 9) for x, y in foot], (-10, 160), (-160, 160), (-160, -30)], "fill": True}
    south = [(-160, -92), (-112, -74), (-78, -70), (-48, -54), (10, -46), (70, -62), (160, -92), (160, -160)]
    woods = {"points": [*south, (-160, -160)], "fill": True}
    slopes = {"points": [(6, 46), (40, 26), (80, 6), (118, -14), (150, -22)], "distance": 21, "fade": 2}
    copses = {"points": [(-140, 40), (-96, 62), (-50, 66), (-16, 80)], "distance": 20, "fade": 2}

    rule("meadow", height={"max": 13, "fade": 2}, noise=_noise(1, 10, 1), curvature={"min": 0, "fade": 0.03})
    rule("dry grass", near=mesa, height={"min": 10, "fade": 2}, noise=_noise(0.5, 22, 2))
    rule("dry grass", near={"points": foot, "distance": 7, "fade": 3}, noise=_noise(1, 14, 21))
    rule("dry grass", height={"min": 36, "fade": 3}, noise=_noise(1, 22, 2))
    rule("moss", near=woods | {"distance": 5, "fade": 2}, height={"max": 33}, noise=_noise(1, 18, 3))
    for grove in _GROVES:
        rule("leaf litter", near={"points": grove, "distance": 6, "fade": 2}, noise=_noise(1, 12, 4))
    rule("needles", near=woods, height={"max": 31, "fade": 2}, noise=_noise(1, 25, 6))
    rule("needles", near=slopes, height={"max": 36, "fade": 2}, noise=_noise(1, 20, 7))
    rule("needles", near=copses, curvature={"min": -1, "max": 0, "radius": 12, "fade": 0.02}, noise=_noise(1, 20, 7))
    for end in [(-146, -84), (-146, -30)], [(142, -30), (142, -96)]:
        rule("needles", near={"points": end, "distance": 8})
    rule("pebbles", near={"points": river, "distance": 5.8, "fade": 1.5}, noise=_noise(0.5, 8, 8))
    rule("scree", near={"points": foot, "distance": 3, "fade": 2}, height={"max": 10}, noise=_noise(0.8, 7, 9))
    rule("scree", height={"min": 42, "fade": 3}, slope={"min": 30, "fade": 4}, noise=_noise(0.5, 18, 10))
    rule("granite", height={"min": 12}, slope={"min": 49, "fade": 4}, noise=_noise(0.25, 12, 11))
    rule("sandstone", near=mesa, slope={"min": 41, "fade": 4}, noise=_noise(0.25, 12, 11))
    # The lips and the feet of the faces, or the grass there would smear over them.
    for bend in {"min": 0.12}, {"min": -1, "max": -0.15}:
        rule("sandstone", near=mesa, height={"min": 9.5, "fade": 1}, curvature=bend | {"fade": 0.06, "radius": 1.2})
    rule("snow", height={"min": 68, "fade": 8}, slope={"max": 61, "fade": 4}, noise=_noise(1, 16, 12))
    gullies = {"min": -1, "max": -0.07, "fade": 0.04, "radius": 4}
    rule("snow", height={"min": 52, "fade": 10}, curvature=gullies, noise=_noise(0.4, 16, 13))


def _paint(terrain: api.Terrain) -> None:
    def river(start: float, end: float, aside: float) -> np.ndarray:
        x = np.linspace(start, end, 8)
        return np.column_stack([x, river_y(x) + aside])

    ragged = {"shape": "blot", "random_rotation": 360, "scatter": 0.5, "spacing": 0.2}
    for x in -112, -50:
        terrain.paint("sand", river(x, x + 18, 5), radius=2.4, **ragged)
    terrain.paint("cracked mud", river(SPRING_X + 10, SPRING_X + 40, 0), radius=4, **ragged)
    terrain.paint("mud", river(SPRING_X - 2, SPRING_X + 12, 0), radius=3.5, **ragged)
    terrain.paint_wetness(0.3, river(SPRING_X - 2, SPRING_X + 10, 0), radius=4)
    terrain.paint("meadow", [(-98, -52), (-76, -45)], radius=5, **ragged)
    terrain.paint("meadow", [(-84, -61), (-62, -52)], radius=5, **ragged)
    mouth = CAVE_X, float(cliff_y(CAVE_X))
    terrain.paint("dirt", [(-53, road_y(-53)), (-50, 4), (-47, 9), (CAVE_X, 14), mouth], radius=1.8, **ragged)
    inside = [(CAVE_X + x, mouth[1] + y, CAVE_FLOOR + 0.3) for x, y in ((-3, 1), (-2.5, 7), (0, 10), (2.5, 7), (3, 1))]
    terrain.paint("sandstone", inside, radius=4.5, falloff="hard")
    terrain.paint("gravel", inside, radius=3.5, falloff="hard", slope={"max": 22})
    terrain.paint_tint(
        "#fff0b8", [(-110, -20), (-60, -14), (-25, -8), (10, -12)], radius=6, strength=0.2, shape="cloud"
    )


def _add_props(terrain: api.Terrain, ground: Field, lane: Field, textures: Path) -> None:
    props = bpy.data.collections.new("Props")
    bpy.context.scene.collection.children.link(props)
    paving = np.asarray(Image.open(textures / "cobbles" / "cobbles_Color.png"))
    solid, river = [*village(ground), bridge(paving), *fence(lane)], water()
    for obj in *solid, river:
        props.objects.link(obj)
    for obj in solid:
        terrain.set_shipping(obj, collider=True)
    terrain.set_shipping(river, shadow="off")
    terrain.set_props(props)


def _scatter(terrain: api.Terrain) -> None:
    grow = partial(terrain.scatter, whole_level=True)
    tree = {"size": (0.7, 1.25), "tilt": 3, "max_slope": 47, "clearance": 2, "sway": 0.015}
    grow("needles", plants.pines(), 0.04, spacing=3, clumping=0.3, clump_size=18, **tree)
    birches = grow("leaf litter", plants.birches(), 0.03, spacing=3.4, **tree)
    shrub = {"size": (0.6, 1.6), "lean": 0.4, "max_slope": 35, "clearance": 1, "sway": 0.03}
    bushes = grow("dry grass", plants.bush(), 0.02, spacing=1.6, clumping=0.8, **shrub)
    low = {"lean": 0.7, "tilt": 10, "max_slope": 35, "clump_size": 4, "sway": 0.12, "clearance": 0, "draw_distance": 50}
    low |= {"size": (0.5, 1.1), "ground_color": 0.25}
    grow("grass", plants.tuft("grass", _BLADES), 3, clumping=0.5, **low)
    grow("meadow", plants.tuft("flowers", _BLADES, "f4f0dc e8c83c 9c7cd0"), 3.5, clumping=0.5, **low)
    grow("dry grass", plants.tuft("straw", STRAW), 0.5, clumping=0.8, **low)
    ferns = low | {"size": (0.9, 1.7), "ground_color": 0.1}
    grow("needles", plants.tuft("woodland grass", "2c4820 48702c 74983c"), 0.25, clumping=0.8, **ferns)
    stone = {"size": (0.4, 1.6), "lean": 1, "tilt": 15, "max_slope": 40, "foot_blend": 0.2, "collider": True}
    rocks = grow("scree", plants.rocks(), 0.05, spacing=1.5, clumping=0.7, **stone)
    x = np.linspace(-140, 100, 30)
    terrain.add_plants(rocks, np.column_stack([x, river_y(x)]), radius=8.5, falloff="hard", spacing=0.4)
    terrain.add_plants(birches, [(-104, 8), (-96, 12)], radius=5, falloff="hard")
    terrain.add_plants(birches, [(-62, -58), (-50, -52)], radius=6, falloff="hard")
    terrain.add_plants(bushes, [(-56, -40), (-30, -32), (20, -34)], radius=6, falloff="hard")
