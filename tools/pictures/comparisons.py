"""Pictures of one setting after another, each exported and drawn by Godot."""

import shutil
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from terrain_splat_addon import api
from test_scenes.level.daylight import sun_settings
from test_scenes.level.godot_project import write_project
from test_scenes.level.landscape import river_y

from . import patches
from .godot import Shot, shoot
from .sheets import sheet

_HALF = 640, 420


def _compared(
    terrain: api.Terrain, shot: Shot, change: Callable[..., None], choices: Mapping[str, dict], columns: int = 2
) -> Image.Image:
    """`change` gets each choice as its keywords. Every panel has the last one's sun and sky."""
    with tempfile.TemporaryDirectory() as folder:
        project = Path(folder)
        write_project(project)
        shots = {}
        for number, (label, choice) in enumerate(choices.items()):
            change(**choice)
            terrain.export(export := project / f"panel{number}", engine="godot", targets=["raw"])
            shots[label] = shot._replace(scene=f"res://{export.name}/demo.tscn")
        for light in set(project.glob("*/light.tscn")) - {export / "light.tscn"}:
            shutil.copy(export / "light.tscn", light)
        return sheet(shoot(project, shots), columns)


def anti_tiling(blend: Path, _scratch: Path) -> Image.Image:
    field = patches.flat(100, 257, blend.parent / "textures", "moss")
    choices = {"Anti-Tiling off": {"anti_tiling": False}, "Anti-Tiling on": {"anti_tiling": True}}
    return _compared(field, Shot((0, -40, 8), (0, -31, 0), _HALF), field.set_shading, choices)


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
    """From beyond the reach of Godot's real-time shadows."""
    terrain = patches.mountains(blend.parent / "textures", "grass", "granite", "snow")
    terrain.set_rule("granite", slope={"min": 40, "fade": 4})
    terrain.set_rule("snow", height={"min": 62}, slope={"max": 60})
    sun = sun_settings() | {"direction": 150, "elevation": 24, "sky_color": (0.55, 0.62, 0.75)}
    choices = {
        "Nothing baked": {"occlusion": False, "sun": None},
        "Ambient occlusion": {"occlusion": True},
        "With the sun's shadow": {"sun": sun},
    }
    return _compared(terrain, Shot((20, -110, 110), (92, 50, 35), (426, 400), 38), terrain.set_light, choices, 3)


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
