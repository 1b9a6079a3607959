"""What the second release stored opens whole. `write_v2.py` says how these files were made."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from terrain_splat_addon import cli
from terrain_splat_addon.terrain.recipe.load import snapshot_recipe
from terrain_splat_addon.terrain.recipe.parse import parse_recipe
from tests.support.released import RULE_STEPS, assert_holds, in_steps, with_new_defaults

V2 = Path(__file__).parent / "v2"
SETTINGS = json.loads((V2 / "settings.json").read_bytes())
ARRAYS = dict(np.load(V2 / "arrays.npz"))
TERRAINS = [name for name in SETTINGS if name != "recipe"]
EXPORTS = ["generic", "godot", "unity", "three", "layings", "level-generic", "level-godot", "level-unity"]


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(V2, tmp_path / "v2")


@pytest.fixture
def vale(bpy, folder):
    from terrain_splat_addon import api

    bpy.ops.wm.open_mainfile(filepath=str(folder / "vale.blend"))
    return lambda name: api.Terrain(bpy.data.objects[name])


def assert_whole(terrain):
    from terrain_splat_addon.blender import state
    from terrain_splat_addon.blender.ground.mesh import read_mesh

    name, spec = terrain.object.name, state.spec_of(terrain.object)
    stored = SETTINGS[name]
    if not any(layer["cliff"] for layer in stored["layers"]):
        stored = stored | {"shading": stored["shading"] | {"cliffs": "off"}}
    elif stored["shading"]["cliffs"] == "blended":
        stored = stored | {"shading": stored["shading"] | {"cliffs": "baked"}}
    assert_holds(spec, stored)
    paint = state.paint_of(terrain.object).to_dense([layer.id for layer in spec.layers])
    assert np.array_equal(in_steps(paint), ARRAYS[f"{name}/paint"])
    assert np.abs(in_steps(terrain.weights()) - ARRAYS[f"{name}/weights"]).max() <= 8 * RULE_STEPS
    assert np.array_equal(in_steps(terrain.tint()), ARRAYS[f"{name}/tint"])
    assert np.array_equal(terrain.holes(), ARRAYS[f"{name}/holes"])
    assert np.allclose(read_mesh(terrain.object).positions, ARRAYS[f"{name}/positions"], atol=1e-3)


@pytest.mark.every_module
def test_each_terrain_has_its_paint_shape_and_settings_and_keeps_them_through_a_save(bpy, vale):
    for _ in range(2):
        for name in TERRAINS:
            assert_whole(vale(name))
        assert [terrain.object.name for terrain in vale("west").level.terrains] == ["west", "east"]
        assert vale("east").level.name == "Vale"
        assert vale("north").library.layers == ["moss", "scree", "snow"]
        bpy.ops.wm.save_mainfile()
        bpy.ops.wm.revert_mainfile()


def test_the_plants_stand_where_they_stood(bpy, vale):
    instances = bpy.context.evaluated_depsgraph_get().object_instances
    places = np.float32([each.matrix_world.translation[:] for each in instances if each.is_instance])
    assert len(places) > 10
    assert np.allclose(places, ARRAYS["plants"], atol=1e-3)


def test_a_terrain_whose_library_file_is_gone_still_opens_and_paints(bpy, folder):
    from terrain_splat_addon import api

    (folder / "alpine.blend").unlink()
    bpy.ops.wm.open_mainfile(filepath=str(folder / "vale.blend"))
    north = api.Terrain(bpy.data.objects["north"])
    assert np.abs(in_steps(north.weights()) - ARRAYS["north/weights"]).max() <= 8 * RULE_STEPS
    north.paint("peat", [(8, 90)], radius=3)
    assert north.pick((8, 90)) == "peat"


def test_a_library_file_can_be_linked(bpy, folder):
    from terrain_splat_addon import api

    assert api.load_library(folder / "alpine.blend").layers == ["moss", "scree", "snow"]


def test_a_recipe_has_its_weights_and_settings():
    snapshot = snapshot_recipe(parse_recipe(V2 / "recipe.toml"))
    assert_holds(snapshot.spec, with_new_defaults(SETTINGS["recipe"]))
    weights = snapshot.weights.to_dense([layer.id for layer in snapshot.spec.layers])
    assert np.abs(in_steps(weights) - ARRAYS["recipe/weights"]).max() <= RULE_STEPS


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_passes_the_check(name):
    assert cli.main(["check", str(V2 / name), "--quiet"]) == 0


@pytest.mark.parametrize("engine", ["generic", "godot", "unity"])
def test_a_level_can_be_exported_over_its_old_export(vale, folder, engine):
    assert list(vale("west").level.export(folder / f"level-{engine}", engine=engine)) == ["west", "east"]
    assert cli.main(["check", str(folder / f"level-{engine}"), "--quiet"]) == 0
