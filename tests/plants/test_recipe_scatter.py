"""A recipe scatters glTF files without Blender, and gives the same plants once it is imported."""

import subprocess
import sys

import numpy as np
import pytest

from terrain_splat_addon.errors import TerrainError
from terrain_splat_addon.terrain.recipe.load import snapshot_recipe
from terrain_splat_addon.terrain.recipe.parse import parse_recipe
from tests.paint.test_scatter import least_distance, shown

RECIPE = """
name = "wood"
size = [80, 60]
control_size = [65, 49]
[light]
occlusion = false
[[layer]]
name = "grass"
color = "#448822"
[[layer]]
name = "road"
color = "#888888"
rule = { over_paint = true, near = { points = [[-40, 0], [40, 0]], distance = 3 } }
[[scatter]]
"""
PLANTS = 'layer = "grass"\nmodel = ["oak.glb", "ash.gltf"]\ndensity = 0.1\nspacing = 2\ntilt = 10\nsway = 0.25\n'


def recipe_with(folder, table):
    (folder / "wood.toml").write_text(RECIPE + table)
    return folder / "wood.toml"


@pytest.fixture
def recipe(bpy, tmp_path):
    for name, form in ("oak", "GLB"), ("ash", "GLTF_SEPARATE"):
        bpy.ops.mesh.primitive_cone_add(vertices=4)
        bpy.context.object.name = f"{name} crown"
        bpy.ops.export_scene.gltf(filepath=str(tmp_path / name), export_format=form, use_selection=True)
    bpy.data.batch_remove(bpy.data.objects)
    return recipe_with(tmp_path, PLANTS)


def test_a_recipe_and_its_import_have_the_same_plants(bpy, recipe):
    from terrain_splat_addon import api

    kinds = snapshot_recipe(parse_recipe(recipe)).plants
    places = np.concatenate([kind.matrices[:, :2, 3] for kind in kinds])
    assert len(places) == pytest.approx(0.1 * 80 * 52.5, rel=0.1)
    assert least_distance(places) >= 2 and np.abs(places[:, 1]).min() > 3.5
    terrain = api.import_recipe(recipe)
    assert bpy.context.object == terrain.object
    assert terrain.scatters[0].terrain_splat_shipping.sway == kinds[0].shipping.sway == 0.25
    in_blender = shown(bpy)
    for name, kind in zip(("ash crown", "oak crown"), kinds, strict=True):
        assert np.allclose(in_blender[name][:, :3], kind.matrices, atol=1e-4)


def test_it_exports_without_blender(recipe, tmp_path):
    blocked = (
        "import runpy, sys; sys.modules['bpy'] = None; runpy.run_module('terrain_splat_addon', run_name='__main__')"
    )
    options = "--out", tmp_path / "out", "--target", "raw", "--layer-size", "8"
    subprocess.run([sys.executable, "-c", blocked, "export", recipe, *options], check=True)
    assert b"EXT_mesh_gpu_instancing" in (tmp_path / "out" / "plants.glb").read_bytes()


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ('model = "oak.glb"', "scatter 1: needs the key 'layer'"),
        ('layer = "grass"\nmodel = []', "needs the key 'model'"),
        ('layer = "gras"\nmodel = "oak.glb"', "did you mean 'grass'"),
        ('layer = "grass"\nmodel = "oak.glb"\nspasing = 2', "did you mean 'spacing'"),
        ('layer = "grass"\nmodel = "oak.glb"\ndensity = 9000', "density must be at most"),
        ('layer = "grass"\nmodel = "oak.glb"', "oak.glb"),
    ],
)
def test_a_bad_table_is_named_and_imports_nothing(bpy, tmp_path, table, message):
    from terrain_splat_addon import api

    recipe = recipe_with(tmp_path, table)
    with pytest.raises(TerrainError, match=message):
        snapshot_recipe(parse_recipe(recipe))
    with pytest.raises(TerrainError, match=message):
        api.import_recipe(recipe)
    assert not bpy.data.objects
