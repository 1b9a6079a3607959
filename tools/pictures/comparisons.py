"""Pictures of one setting after another, each exported and drawn with the shader that it ships."""

from pathlib import Path

import bpy
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from terrain_splat_addon import api
from test_scenes.level.landscape import METRES, floor_z, heights, river_y, road_y
from test_scenes.level.meshes import half

from .rendered import open_west
from .sheets import sheet
from .shipped import draw

_HALF = 740, 480


def _shot(terrain: api.Terrain, scratch: Path, eye: tuple, target: tuple, size: tuple = _HALF) -> Image.Image:
    terrain.export(scratch / "export", targets=["raw"], triangles=0)
    return draw(scratch / "export", eye, target, size)


def _off_and_on(terrain: api.Terrain, scratch: Path, camera: tuple, choices: dict[str, dict]) -> Image.Image:
    panels = {}
    for label, shading in choices.items():
        terrain.set_shading(**shading)
        panels[label] = _shot(terrain, scratch, *camera)
    return sheet(panels, 2)


def anti_tiling(blend: Path, scratch: Path) -> Image.Image:
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.mesh.primitive_plane_add(size=100)
    field = api.make_terrain(bpy.context.object, 257, "moss")
    field.replace_material("moss", blend.parent / "textures" / "moss")
    field.set_layer("moss", tile_size=2.6)
    field.set_shading(height_blend=True, transition=8)
    choices = {"Anti-Tiling off": {"anti_tiling": False}, "Anti-Tiling on": {"anti_tiling": True}}
    return _off_and_on(field, scratch, ((0, -40, 8), (0, -29, 0)), choices)


def transitions(blend: Path, scratch: Path) -> Image.Image:
    x = -62.0
    y, z = road_y(x), floor_z(x)
    choices = {"Transition 0": {"transition": 0}, "Transition 8": {"transition": 8}}
    west = open_west(blend)
    west.paint("sand", [(x + 1.5, river_y(x)), (x + 1.5, y)], radius=2)
    return _off_and_on(west, scratch, ((x - 2.6, y - 2.6, z + 2.6), (x, y - 2.2, z)), choices)


def cliffs(blend: Path, scratch: Path) -> Image.Image:
    west, panels = open_west(blend), {}
    for label, choice in ("Cliff off", "off"), ("Cliff on, Baked", "baked"):
        west.set_shading(cliffs=choice)
        panels[label] = _shot(west, scratch, (-58, -8, 11), (-40, 19, 11))
    return sheet(panels, 2)


def rules(blend: Path, scratch: Path) -> Image.Image:
    """Sand over grass on the eastern terrain, by each part of a rule alone."""
    bpy.ops.wm.read_homefile(use_empty=True)
    east = api.make_terrain(half("east", heights(257)[:, 128:], METRES / 4), 257, "grass")
    east.set_layer("grass", albedo=blend.parent / "textures" / "grass" / "grass_Color.png")
    east.add_layer("sand", color="#d0bc94")
    east.set_export(layer_size=64, normals=False)
    mask = Image.new("L", (256, 512))
    ImageDraw.Draw(mask).text((128, 285), "A", 255, ImageFont.load_default(190), "mm", stroke_width=6)
    mask.save(scratch / "mask.png")
    along = np.linspace(0, 150, 30)
    choices = {
        "Height": {"height": {"min": 28}},
        "Slope": {"slope": {"min": 36, "fade": 4}},
        "Curvature": {"curvature": {"min": 0.1, "fade": 0.05, "radius": 5}},
        "Facing": {"facing": {"direction": 180, "spread": 90, "fade": 15}},
        "Noise": {"noise": {"size": 22}},
        "Mask": {"mask_image": scratch / "mask.png"},
        "Near": {"near": {"points": np.column_stack([along, river_y(along)]).tolist(), "distance": 6}},
        "Height with Noise": {"height": {"min": 28}, "noise": {"amount": 1, "size": 14}},
    }
    nothing, panels = dict.fromkeys(part for rule in choices.values() for part in rule), {}
    for label, rule in choices.items():
        east.set_rule("sand", **nothing)
        east.set_rule("sand", **rule)
        panels[label] = _shot(east, scratch, (55, -150, 175), (78, 8, 22), (370, 340))
    return sheet(panels, 4)
