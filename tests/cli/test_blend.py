"""Sources that are .blend files."""

import importlib.util
import shutil
import subprocess
import sys

import numpy as np
import pytest

from tests.support import pictures, require
from tests.support.cli import QUICK, in_blender, run, small_recipe, summary
from tests.support.exports import folder_bytes, read_manifest, shipped_weights


@pytest.fixture(autouse=True)
def blender_module():
    require(importlib.util.find_spec("bpy"), "Blender")


def test_u3d8_from_recipe_to_blend_to_stroke_to_export(corpus, tmp_path):
    recipe, blend = corpus / "terrains/u3d8/recipe.toml", tmp_path / "u3d8.blend"
    flags = "--layer-size", 32, "--no-occlusion", "--triangles", 0, "--mesh-lods", 0, "--color-map", 0
    assert run("import", recipe, "--out", blend).returncode == 0
    summary("export", recipe, "--out", tmp_path / "before", *flags)
    in_blender(
        "bpy.ops.wm.open_mainfile(filepath=sys.argv[1])\n"
        "api.Terrain(bpy.data.objects['u3d8']).paint('ht_sand', [(200, 300), (260, 300)], radius=12, strength=1)\n"
        "bpy.ops.wm.save_mainfile()",
        blend,
    )
    [entry] = summary("export", blend, "--out", tmp_path / "after", *flags)["terrains"]
    assert entry["report"]["run"]["layers_encoded"] == 0 and entry["report"]["seams"] == 0

    before, after = shipped_weights(tmp_path / "before"), shipped_weights(tmp_path / "after")
    stroke = np.s_[212, 712:770, 1]
    assert before[stroke].max() < 0.1 and after[stroke].min() > 0.95
    rows, columns = np.nonzero((before != after).any(-1))
    assert np.abs(rows - 212).max() < 12 + 130 and np.abs(columns - 741).max() < 42 + 130


@pytest.mark.every_module
def test_a_blend_exports_the_same_textures_as_its_recipe(tmp_path):
    layers = [{"albedo": pictures.ground(16)[..., :3].copy(), "tile_size": 0.3}, "#8c4d4d", {"tint": "#abcdef"}]
    recipe = small_recipe(tmp_path / "in", "hill", layers=layers, heights=pictures.hills(33) * 9, export={"slots": 2})
    summary("export", recipe, "--out", tmp_path / "direct", *QUICK)
    assert run("import", recipe, "--out", tmp_path / "hill.BLEND", "--textures", "packed").returncode == 0
    shutil.rmtree(tmp_path / "in")
    summary("export", tmp_path / "hill.BLEND", "--out", tmp_path / "blend", *QUICK)
    direct, through_blend = folder_bytes(tmp_path / "direct"), folder_bytes(tmp_path / "blend")
    for name in "index.ktx2", "weights.ktx2", "albedo.ktx2", "normal.ktx2", "height.raw", "terrain.frag":
        assert direct[name] == through_blend[name], name
    assert read_manifest(tmp_path / "direct")["layers"] == read_manifest(tmp_path / "blend")["layers"]


def test_import_keeps_an_existing_file_unless_forced_and_relative_textures_move_with_it(tmp_path):
    recipe = small_recipe(tmp_path / "here" / "in", "hill", layers=[{"albedo": pictures.ground(16)}])
    blend = tmp_path / "here" / "hill.blend"
    blend.write_text("paint")
    done = run("import", recipe, "--out", blend)
    assert done.returncode == 1 and "--force" in done.stderr and blend.read_text() == "paint"
    assert run("import", recipe, "--out", blend, "--force", "--textures", "relative").returncode == 0
    (tmp_path / "here").rename(tmp_path / "there")
    assert run("check", tmp_path / "there" / "hill.blend", *QUICK).returncode == 0


# The bpy module never exits by itself once it has met a Python driver.
LEAVE = "\nimport os; os._exit(0)"
SCENES = """
from pathlib import Path
root = Path(sys.argv[1])
bpy.ops.wm.read_homefile(use_empty=True)
bpy.ops.wm.save_as_mainfile(filepath=str(root / "in" / "props.blend"))
for name in "shown", "disabled", "elsewhere":
    obj = api.import_recipe(root / "recipe.toml").object
    obj.name, obj.location.x = name, 7
    obj.modifiers.new("raise", "DISPLACE").mid_level = -2
bpy.data.objects["disabled"].hide_viewport = True
bpy.context.scene.collection.objects.unlink(obj)
bpy.data.scenes.new("other").collection.objects.link(obj)

trap = f"open({str(root / 'ran')!r}, 'w').close()"
text = bpy.data.texts.new("trap.py")
text.write(trap)
text.use_module = True
bpy.data.objects["shown"].driver_add("location", 2).driver.expression = f"{trap} or 0"
bpy.ops.wm.save_as_mainfile(filepath=str(root / "in" / "level.blend"))
(root / "ran").unlink(missing_ok=True)
"""


def test_a_folder_of_blends_exports_every_terrain_and_runs_no_script(tmp_path):
    small_recipe(tmp_path, "hill")
    (tmp_path / "in").mkdir()
    in_blender(SCENES + LEAVE, tmp_path)
    (tmp_path / "in" / "cut.blend").write_bytes((tmp_path / "in" / "level.blend").read_bytes()[:20000])
    result = summary("export", tmp_path / "in", "--out", tmp_path / "out", *QUICK, "--jobs", 2, status=1)
    cut, *entries = result["terrains"]
    assert "cut.blend" in cut["error"]
    assert [(entry["terrain"], entry["error"]) for entry in entries] == [
        ("disabled", None),
        ("elsewhere", None),
        ("shown", None),
    ]
    for entry in entries:
        manifest = read_manifest(tmp_path / "out" / entry["terrain"])
        assert manifest["heightmap"]["range"] == pytest.approx([3, 3]) and manifest["placement"][3] == 7
    assert not (tmp_path / "ran").exists()
    assert "has no terrain" in run("check", tmp_path / "in" / "props.blend").stderr

    in_blender(
        "bpy.ops.wm.open_mainfile(filepath=sys.argv[1], use_scripts=True)" + LEAVE, tmp_path / "in" / "level.blend"
    )
    assert (tmp_path / "ran").exists()


def test_a_recipe_exports_without_importing_blender(tmp_path):
    script = "import sys; from terrain_splat_addon import cli; sys.exit(cli.main() or 'bpy' in sys.modules)"
    arguments = "export", small_recipe(tmp_path, "hill"), "--out", tmp_path / "out", *QUICK
    assert subprocess.run([sys.executable, "-c", script, *arguments], check=False).returncode == 0
