"""What a build system asks: which files an export is made from, and whether it is current."""

import json
import shutil
from pathlib import Path

import pytest

from terrain_splat_addon import __version__
from tests.support import pictures
from tests.support.cli import QUICK, in_blender, main, small_recipe, summary
from tests.support.exports import folder_bytes

LINKING = """
from pathlib import Path
folder = Path(sys.argv[1])
bpy.ops.wm.read_homefile(use_empty=True)
texture = bpy.data.textures.new("bumps", "IMAGE")
texture.image = bpy.data.images.load(str(folder / "bumps.png"))
texture.use_fake_user = True
bpy.ops.wm.save_as_mainfile(filepath=str(folder / "library.blend"))
bpy.ops.wm.read_homefile(use_empty=True)
with bpy.data.libraries.load(str(folder / "library.blend"), link=True) as (_, linked):
    linked.textures = ["bumps"]
terrain = api.import_recipe(folder / "in" / "recipe.toml")
terrain.object.modifiers.new("bumps", "DISPLACE").texture = linked.textures[0]
bpy.data.images.load(str(folder / "packed.png")).pack()
bpy.data.images["packed.png"].use_fake_user = True
(folder / "levels").mkdir()
bpy.ops.wm.save_as_mainfile(filepath=str(folder / "levels" / "field.blend"))
bpy.ops.file.make_paths_relative()
bpy.ops.wm.save_mainfile()
"""


@pytest.fixture
def recipe(tmp_path):
    layers = [{"albedo": pictures.ground(16), "normal": pictures.normal_map(pictures.hills(16), 4)}, "#808080"]
    stage = {"name": "macro", "texture": pictures.ground(8)}
    return small_recipe(tmp_path / "in", "field", layers=layers, heights=pictures.hills(33), stage=[stage])


def inputs(*arguments):
    [terrain] = summary(*arguments, *QUICK)["terrains"]
    return set(map(Path, terrain["inputs"]))


def test_the_summary_lists_every_input_of_a_recipe_cached_or_not(tmp_path, recipe):
    files = set(recipe.parent.iterdir())
    pictures.save(recipe.with_name("stray.png"), pictures.ground(8))
    assert len(files) == 6
    for flags in (), (), ("--share-layers",):
        assert inputs("export", recipe, "--out", tmp_path / f"out{len(flags)}", *flags) == files


def test_a_blend_lists_its_libraries_and_pictures_and_is_current_until_one_changes(tmp_path, recipe):
    for name in "bumps.png", "packed.png":
        pictures.save(tmp_path / name, pictures.ground(8))
    in_blender(LINKING, tmp_path)
    names = "levels/field.blend", "library.blend", "bumps.png"
    expected = {*(tmp_path / name for name in names), *recipe.parent.glob("layer*"), *recipe.parent.glob("stage*")}
    assert inputs("export", tmp_path / "levels", "--out", tmp_path / "out") == expected

    command = "check", tmp_path / "levels", "--out", tmp_path / "out", *QUICK
    assert summary(*command)["terrains"][0]["current"]
    pictures.save(tmp_path / "bumps.png", pictures.ground(8, 3))
    assert "the terrain has changed" in summary(*command, status=1)["terrains"][0]["error"]


@pytest.fixture
def check(tmp_path, recipe, capsys):
    """Exports the recipe, and gives a function that returns why that is not current."""
    assert main("export", recipe, "--out", tmp_path / "out", *QUICK) == 0

    def check(*flags, source=recipe, out=tmp_path / "out"):
        capsys.readouterr()
        status = main("check", source, "--out", out, *QUICK, *flags, "--json")
        [terrain] = json.loads(capsys.readouterr().out)["terrains"]
        assert bool(terrain["current"]) == (status == 0)
        return terrain["error"]

    return check


def test_a_change_to_any_input_makes_the_export_stale(tmp_path, recipe, check):
    for path in sorted(recipe.parent.iterdir()):
        original = path.read_bytes()
        if path == recipe:
            path.write_bytes(original.replace(b"#808080", b"#808081"))
        else:
            pictures.save(path, pictures.noise((33, 33, 4) if "splat" in path.name else (33, 33)))
        is_picture = path.name.startswith(("layer", "stage"))
        assert check().endswith(": its pictures have changed" if is_picture else ": the terrain has changed")
        path.write_bytes(original)
        assert check() is None


def test_other_settings_versions_and_damage_are_told_apart(tmp_path, check):
    assert "other settings" in check("--slots", 2)
    assert "there is no export" in check(out=tmp_path / "elsewhere")
    assert not (tmp_path / "elsewhere").exists()
    assert check("--max-fetches", 50) is None
    assert "over budget" in check("--max-fetches", 5)
    path = tmp_path / "out" / "terrain.json"
    manifest = path.read_text()
    path.write_text(manifest.replace(f"Splat {__version__}", "Splat 0.0.1"))
    assert "made by Terrain Splat 0.0.1" in check()
    path.write_text(manifest.replace('"source"', '"unknown"'))
    assert "no record of its source" in check()
    (tmp_path / "out" / "index.ktx2").unlink()
    assert "torn" in check()


def test_paths_dates_and_comments_play_no_part(tmp_path, recipe, check):
    moved = shutil.copytree(recipe.parent, tmp_path / "moved", copy_function=shutil.copy) / recipe.name
    (moved.parent / "layer0_albedo.png").rename(moved.parent / "renamed.png")
    moved.write_text("# A comment\n" + recipe.read_text().replace("layer0_albedo", "renamed"))
    assert check(source=moved) is None
    assert main("export", moved, "--out", tmp_path / "again", *QUICK) == 0
    assert folder_bytes(tmp_path / "again") == folder_bytes(tmp_path / "out")
