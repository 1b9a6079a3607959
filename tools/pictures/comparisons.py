"""Pictures of one setting after another, each exported and drawn by Godot."""

import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from terrain_splat_addon import api
from test_scenes.level.daylight import sun_settings
from test_scenes.level.godot_project import write_project
from test_scenes.level.landscape import river_y
from test_scenes.level.plants import pines

from . import patches
from .godot import Shot, shoot
from .sheets import sheet

_HALF = 640, 420


def _compared(
    terrain: api.Terrain, shot: Shot, change: Callable[..., None], choices: Mapping[str, dict], columns: int = 2
) -> Image.Image:
    """`change` gets each choice as its keywords. All have the last one's sun and sky, and no real-time shadows."""
    with tempfile.TemporaryDirectory() as folder:
        project = Path(folder)
        write_project(project)
        shots = {}
        for number, (label, choice) in enumerate(choices.items()):
            change(**choice)
            terrain.export(export := project / f"panel{number}", engine="godot", targets=["raw"])
            shots[label] = shot._replace(scene=f"res://{export.name}/demo.tscn")
        light = (export / "light.tscn").read_text().replace("shadow_enabled = true", "")
        for file in project.glob("*/light.tscn"):
            file.write_text(light)
        return sheet(shoot(project, shots), columns)


def anti_tiling(blend: Path, _scratch: Path) -> Image.Image:
    field = patches.flat(100, 257, blend.parent / "textures", "granite")
    field.set_layer("granite", tile_size=4)
    field.set_shading(distant_detail=0)
    choices = {"Anti-Tiling off": {"anti_tiling": False}, "Anti-Tiling on": {"anti_tiling": True}}
    return _compared(field, Shot((0, -42, 11), (0, -30, 0), _HALF), field.set_shading, choices)


def transitions(blend: Path, _scratch: Path) -> Image.Image:
    field = patches.flat(24, 65, blend.parent / "textures", "grass", "dirt", "flagstones", "sand")
    field.paint("dirt", [(-12, 1), (12, 1)], radius=3.2, accumulate=False)
    field.paint("flagstones", [(-12, 2.2), (12, 2.2)], radius=2.6, accumulate=False)
    field.paint("sand", [(2.4, -3), (2.4, 6)], radius=2.6, accumulate=False)
    choices = {"Edge Sharpness 0": {"transition": 0}, "Edge Sharpness 8": {"transition": 8}}
    return _compared(field, Shot((-1, -3.6, 3.2), (0.2, 0.2, 0), _HALF), field.set_shading, choices)


def cliffs(blend: Path, _scratch: Path) -> Image.Image:
    terrain = patches.cliffs(blend.parent / "textures")
    choices = {"Cliffs off": {"cliffs": "off"}, "Cliffs baked": {"cliffs": "baked"}}
    return _compared(terrain, Shot((-76, 10, 8), (-84, 36, 11), _HALF), terrain.set_shading, choices)


def light(blend: Path, _scratch: Path) -> Image.Image:
    terrain = patches.cliffs(blend.parent / "textures")
    terrain.scatter("grass", pines(), 0.02, spacing=4, clumping=0.8, clump_size=14, max_slope=20, size=(0.6, 1))
    terrain.set_export(color_map=0)
    sun = sun_settings() | {"direction": 255, "elevation": 26, "sky_color": (0.62, 0.68, 0.8)}
    choices = {
        "Nothing baked": {"occlusion": False, "sun": None},
        "Ambient occlusion": {"occlusion": True},
        "With the sun's shadow": {"sun": sun},
    }
    return _compared(terrain, Shot((-68, -14, 34), (-76, 26, 6), (426, 400), 42), terrain.set_light, choices, 3)


def rules(blend: Path, scratch: Path) -> Image.Image:
    """Sand over grass, by each part of a rule alone."""
    terrain = patches.mountains(blend.parent / "textures", "grass", "sand")
    terrain.set_shading(anti_tiling=False, cliffs="off")
    terrain.set_export(layer_size=64, color_map=0)
    mask = Image.new("L", (256, 512))
    ImageDraw.Draw(mask).text((128, 285), "A", 255, ImageFont.load_default(190), "mm", stroke_width=6)
    mask.save(scratch / "mask.png")
    along = np.linspace(0, 150, 30)
    choices: dict[str, dict] = {
        "Height": {"height": {"min": 28}},
        "Slope": {"slope": {"min": 36, "fade": 4}},
        "Curvature": {"curvature": {"min": 0.06, "fade": 0.04, "radius": 5}},
        "Facing": {"facing": {"direction": 180, "spread": 90, "fade": 15}},
        "Noise": {"noise": {"size": 22}},
        "Mask": {"mask_image": scratch / "mask.png"},
        "Near": {"near": {"points": np.column_stack([along, river_y(along)]).tolist(), "distance": 6}},
        "Height with Noise": {"height": {"min": 28}, "noise": {"amount": 1, "size": 14}},
    }

    def set_alone(**rule: object) -> None:
        terrain.set_rule("sand", **dict.fromkeys(part for each in choices.values() for part in each))
        terrain.set_rule("sand", **rule)

    return _compared(terrain, Shot((60, -150, 185), (78, 12, 25), (316, 290), 40), set_alone, choices, 4)
