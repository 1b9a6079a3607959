"""Small terrains with the level's ground and materials, each of which shows one thing."""

from pathlib import Path

import bpy
import numpy as np

from terrain_splat_addon import api
from test_scenes.level.daylight import add_daylight, sun_settings
from test_scenes.level.grounds import GROUNDS
from test_scenes.level.landscape import METRES, heights
from test_scenes.level.meshes import ground_mesh


def terrain_of(mesh: bpy.types.Object, texels: int, textures: Path, *layers: str) -> api.Terrain:
    bpy.context.view_layer.update()
    terrain = api.make_terrain(mesh, texels, layers[0])
    for name in layers:
        if name not in terrain.layers:
            terrain.add_layer(name)
        terrain.replace_material(name, textures / name)
        terrain.set_layer(name, tile_size=GROUNDS[name].metres)
    add_daylight()
    terrain.set_light(sun=sun_settings())
    return terrain


def flat(metres: float, texels: int, textures: Path, *layers: str) -> api.Terrain:
    mesh = ground_mesh("Ground", np.zeros((9, 9)), (0, 0), (metres, metres))
    return terrain_of(mesh, texels, textures, *layers)


def cliffs(textures: Path, *more_layers: str) -> api.Terrain:
    """The cliffs to the west of the cave."""
    mesh = ground_mesh("Cliffs", heights(513)[128:257, 64:193], (-METRES / 4, METRES / 8), (METRES / 4, METRES / 4))
    terrain = terrain_of(mesh, 257, textures, "grass", "dry grass", "sandstone", *more_layers)
    terrain.set_rule("dry grass", height={"min": 11})
    terrain.set_rule("sandstone", slope={"min": 40, "fade": 4})
    terrain.set_layer("sandstone", cliff=True, anti_tiling="shift")
    return terrain


def mountains(textures: Path, *layers: str) -> api.Terrain:
    """The level's eastern half."""
    mesh = ground_mesh("Mountains", heights(257)[:, 128:], (METRES / 4, 0), (METRES / 2, METRES))
    return terrain_of(mesh, 257, textures, *layers)
