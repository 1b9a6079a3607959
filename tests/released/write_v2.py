"""Wrote `v2/`, run with commit f33b495 on Blender 4.2. Those files stand for what users have, so they never change.

python write_v2.py FOLDER
"""

import dataclasses  # noqa: I001
import json
import os
import sys
import warnings
from pathlib import Path

import bpy
import numpy as np
from PIL import Image

import terrain_splat_addon
from terrain_splat_addon import api, cli
from terrain_splat_addon.blender import create, preview, state
from terrain_splat_addon.blender.mesh import grid_mesh, read_mesh
from terrain_splat_addon.terrain.model.spec import Rect
from terrain_splat_addon.terrain.recipe.load import snapshot_recipe
from terrain_splat_addon.terrain.recipe.parse import parse_recipe

LAYERS = """[[layer]]
name = "grass"
albedo = "color.png"
height = "color.png"
tile_size = 3
angle = 20
offset = [0.25, 0.5]
saturation = 0.8

[[layer]]
name = "rock"
color = "#77706a"
normal = "normal.png"
cliff = true
anti_tiling = "shift"

[[layer.rule]]
slope = { min = 35, fade = 12 }

[[layer.rule]]
height = { min = 11, fade = 2 }

[shading]
transition = 6
anti_tiling = true
cliffs = "baked"
"""

RECIPE = """format = 1
name = "fell"
size = [48, 48]
heightmap = "height.png"
height_range = [-2, 14]
control_size = 33
library = "layers.toml"
holes = "holes.png"
tint_map = "color.png"

[[layer]]
name = "track"
id = 7
color = "#9c8464"
anti_tiling = "off"
rule.over_paint = true
rule.near = { points = [[-24, -10], [0, 4], [24, -6]], distance = 2 }

[export]
layer_size = 8
targets = ["raw"]
effort = "fastest"
"""
SMALL = {"layer_size": 8, "targets": "raw", "effort": "fastest"}


def write_inputs():
    y, x = np.mgrid[0:1:17j, 0:1:17j]
    Image.fromarray(np.uint16((np.sin(7 * x) * np.cos(5 * y) + 1) * 32767)).save("height.png")
    Image.fromarray(np.uint8(np.hypot(x - 0.8, y - 0.2) < 0.1) * 255).save("holes.png")
    speckles = np.random.default_rng(2).integers(60, 200, (8, 8, 3), np.uint8)
    Image.fromarray(speckles).save("color.png")
    Image.fromarray(speckles // 4 + np.uint8([96, 96, 200])).save("normal.png")
    Path("layers.toml").write_text(LAYERS)
    Path("recipe.toml").write_text(RECIPE)


def ground(name, x, y, heights):
    across, up = np.meshgrid(np.linspace(-16, 16, 17), np.linspace(16, -16, 17))
    mesh = grid_mesh(name, Rect(-16, -16, 16, 16), np.float32(heights(across + x, up + y)))
    obj = bpy.data.objects.new(name, mesh)
    obj.location = x, y, 0
    bpy.context.scene.collection.objects.link(obj)
    return obj


def terrain_of(obj, first_layer="grass"):
    terrain = api.make_terrain(obj, 33, first_layer)
    terrain.set_export(**SMALL)
    terrain.set_tint_size(16)
    return terrain


def hills(x, y):
    return 5 * np.sin(x / 6) * np.cos(y / 9)


def write_library():
    terrain = terrain_of(ground("maker", 0, 0, hills), "moss")
    terrain.set_layer("moss", albedo="color.png", tile_size=2)
    terrain.add_layer("gone")
    terrain.add_layer("scree", color="#807060", normal="normal.png", rule={"slope": {"min": 25}})
    terrain.add_layer("snow", color="#f0f0ff")
    terrain.remove_layer("gone")
    terrain.add_stage("macro", texture="color.png")
    library = api.make_library([terrain], "Alpine")
    with_short_paths()
    library.object.asset_mark()
    # As `Library.save` writes it, but with paths that are relative already.
    bpy.data.libraries.write(str(Path("alpine.blend").absolute()), {library.object}, fake_user=True, compress=True)


def level():
    west, east = (terrain_of(ground(name, x, 0, hills)) for name, x in (("west", 0), ("east", 32)))
    west.set_layer("grass", albedo="color.png", tile_size=3)
    west.add_layer("gone")
    west.add_layer("rock", color="#77706a", normal="normal.png", cliff=True, rule={"slope": {"min": 30}})
    east.add_layer("sand", color="#e0c080", angle=30, brightness=1.2)
    east.paint("sand", [(36, 6)], radius=7, strength=0.8)
    west.remove_layer("gone")
    west.set_shading(transition=8, anti_tiling=True, cliffs="baked", macro_variation=True)
    vale = api.join([west, east], "Vale")
    west.paint("rock", [(6, -9), (26, -11)], radius=4, strength=0.7)
    west.add_road("road", level=True, points=[(-16, 2), (10, 6), (30, -2), (48, 3)], distance=2)
    west.cut_holes([(16, 12)], radius=2.5)
    east.paint_tint("#c08040", [(20, -4)], radius=8)
    east.paint_wetness(0.7, [(40, -8)], radius=6)
    bpy.ops.mesh.primitive_cone_add(vertices=5, location=(0, 40, 0))
    bpy.context.object.name = "pine"
    west.scatter("grass", bpy.context.object, density=0.05)
    return vale


def cave():
    obj = ground("cave", 0, -60, hills)
    points = np.array([vertex.co for vertex in obj.data.vertices])
    profile = {-16: (-16, 0), -4: (8, 0), -2: (8, 4), 2: (0, 4), 4: (0, 6), 16: (16, 6)}
    points[:, 1:] = np.column_stack(
        [np.interp(points[:, 1], list(profile), axis) for axis in zip(*profile.values(), strict=True)]
    )
    obj.data.vertices.foreach_set("co", np.float32(points).ravel())
    obj.data.update()
    terrain = terrain_of(obj)
    terrain.add_layer("rock", color="#808080", cliff=True, rule={"slope": {"min": 45}})
    terrain.add_layer("mud", color="#403020")
    terrain.separate_floors().paint("mud", [(0, -55)], radius=5)


def linked():
    terrain = terrain_of(ground("north", 0, 80, hills), "moss")
    terrain.link_library(api.load_library("alpine.blend"))
    terrain.add_layer("peat", color="#302010")
    terrain.paint("peat", [(-6, 84)], radius=6)
    terrain.paint("snow", [(7, 75)], radius=6, strength=0.6)
    terrain.set_layer("snow", locked=True)


def with_short_paths():
    """Blender keeps what a longer path left in the buffer."""
    for image in bpy.data.images:
        if image.filepath_raw and not image.library and not image.packed_file:
            path, image.filepath_raw = Path(image.filepath_raw), "_" * 1000
            image.filepath_raw = f"//{path.name}"
    for library in bpy.data.libraries:
        path, library.filepath = Path(library.filepath), "_" * 1000
        library.filepath = f"//{path.name}"
    for area in (area for screen in bpy.data.screens for area in screen.areas):
        for space in area.spaces:
            if space.type == "FILE_BROWSER" and space.params:
                space.params.directory = b"_" * 1000


def described(spec):
    return json.loads(json.dumps(dataclasses.asdict(spec), default=lambda value: getattr(value, "name", None)))


def in_steps(values):
    return np.rint(values * 65535).astype(np.uint16)


def plant_places():
    instances = bpy.context.evaluated_depsgraph_get().object_instances
    return np.float32([each.matrix_world.translation[:] for each in instances if each.is_instance])


def main():
    os.chdir(sys.argv[1])
    warnings.simplefilter("ignore")
    write_inputs()
    for engine in "generic", "godot", "unity", "three":
        assert not cli.main(["export", "recipe.toml", "--out", engine, "--engine", engine, "--no-cache", "--quiet"])
    plain = "--no-anti-tiling", "--cliffs", "blended"
    assert not cli.main(["export", "recipe.toml", "--out", "layings", *plain, "--no-cache", "--quiet"])
    terrain_splat_addon.register()
    bpy.ops.wm.read_homefile(use_empty=True)
    write_library()
    bpy.ops.wm.read_homefile(use_empty=True)
    vale = level()
    cave()
    linked()
    create.import_recipe(Path("recipe.toml").absolute()).location = -80, 0, 0
    for engine in "generic", "godot", "unity":
        vale.export(f"level-{engine}", cache=False, engine=engine)

    settings, arrays = {}, {}
    for obj in [obj for obj in bpy.data.objects if "terrain_splat_data" in obj]:
        terrain, spec = api.Terrain(obj), state.spec_of(obj)
        settings[obj.name] = described(spec)
        arrays |= {
            f"{obj.name}/paint": in_steps(state.paint_of(obj).to_dense([layer.id for layer in spec.layers])),
            f"{obj.name}/weights": in_steps(terrain.weights()),
            f"{obj.name}/tint": in_steps(terrain.tint()),
            f"{obj.name}/holes": terrain.holes(),
            f"{obj.name}/positions": read_mesh(obj).positions,
        }
    # Saving would build a preview for each terrain, which is most of the file.
    preview.refresh(bpy.data.objects["west"])
    bpy.app.handlers.save_pre.clear()
    arrays["plants"] = plant_places()
    bpy.context.scene.render.filepath = "//render"
    with_short_paths()
    bpy.ops.wm.save_as_mainfile(filepath=str(Path("vale.blend").absolute()), compress=True, relative_remap=False)

    recipe = snapshot_recipe(parse_recipe(Path("recipe.toml").absolute()))
    arrays["recipe/weights"] = in_steps(recipe.weights.to_dense([layer.id for layer in recipe.spec.layers]))
    Path("settings.json").write_text(json.dumps(settings | {"recipe": described(recipe.spec)}, separators=(",", ":")))
    np.savez_compressed("arrays.npz", **arrays)


if __name__ == "__main__":
    main()
