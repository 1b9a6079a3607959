"""What the first release stored opens whole. `write_v1.py` says how these files were made."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from terrain_splat_addon.export.formats.manifest import verify_export
from terrain_splat_addon.terrain.recipe.load import snapshot_recipe
from terrain_splat_addon.terrain.recipe.parse import parse_recipe
from tests.support.exports import export_recipe, shipped_weights
from tests.support.released import RULE_STEPS, assert_holds, in_steps, with_new_defaults

V1 = Path(__file__).parent / "v1"
SETTINGS = json.loads((V1 / "settings.json").read_bytes())


def stored_weights(name):
    with np.load(V1 / "weights.npz") as arrays:
        return arrays[name].astype(int)


@pytest.fixture
def glen(bpy, tmp_path):
    from terrain_splat_addon import api

    bpy.ops.wm.open_mainfile(filepath=str(shutil.copytree(V1, tmp_path / "v1") / "glen.blend"))
    return api.Terrain(bpy.data.objects["glen"])


@pytest.mark.every_module
def test_a_blend_has_its_paint_weights_and_settings(glen):
    from terrain_splat_addon.blender import state

    spec = state.spec_of(glen.object)
    assert_holds(spec, SETTINGS["blend"])
    paint = state.paint_of(glen.object).to_dense([layer.id for layer in spec.layers])
    assert np.array_equal(in_steps(paint), stored_weights("paint"))
    assert np.abs(in_steps(glen.weights()) - stored_weights("blend")).max() <= RULE_STEPS
    assert glen.object.terrain_splat.export_folder == "//shipped"


@pytest.mark.every_module
def test_a_blend_keeps_every_choice_of_every_menu(bpy, glen):
    for path, chosen in SETTINGS["chosen"].items():
        group = bpy.data.path_resolve(path)
        for name, choice in chosen.items():
            assert getattr(group, name) == ({choice} if name == "targets" else choice), f"{path}.{name}"


@pytest.mark.every_module
def test_a_blend_keeps_its_old_paint_when_painted_and_saved_again(bpy, glen):
    from terrain_splat_addon import api

    glen.paint("moss", [(-15, 11)], radius=2)
    bpy.ops.wm.save_mainfile()
    bpy.ops.wm.revert_mainfile()
    changed = np.abs(in_steps(api.Terrain(bpy.data.objects["glen"]).weights()) - stored_weights("blend"))
    rows, columns = np.nonzero(changed.max(axis=-1) > RULE_STEPS)
    assert 0 < rows.max() < 13 and columns.max() < 12


def test_a_recipe_has_its_weights_and_settings():
    snapshot = snapshot_recipe(parse_recipe(V1 / "recipe.toml"))
    assert_holds(snapshot.spec, with_new_defaults(SETTINGS["recipe"]))
    weights = snapshot.weights.to_dense([layer.id for layer in snapshot.spec.layers])
    assert np.abs(in_steps(weights) - stored_weights("recipe")).max() <= RULE_STEPS


def test_an_export_is_whole_and_can_be_exported_over(tmp_path):
    folder = shutil.copytree(V1 / "export", tmp_path / "export")
    old, old_weights = verify_export(folder), shipped_weights(folder)
    export_recipe(V1 / "recipe.toml", folder, layer_size=8)
    new = verify_export(folder)
    assert [(layer["id"], layer["name"]) for layer in new["layers"]] == [
        (layer["id"], layer["name"]) for layer in old["layers"]
    ]
    assert np.abs(shipped_weights(folder) - old_weights).mean() < 0.02
    assert not any((folder / name).exists() for name in old["files"].keys() - new["files"].keys())
