"""A whole level in one folder: from a script, the sidebar and the command line."""

import json
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

from terrain_splat_addon import solver
from terrain_splat_addon.errors import TerrainError
from tests.levels.grids import SIZE, level, piece
from tests.paint.ground import saved_picture
from tests.support import cli
from tests.support.exports import folder_bytes, read_manifest

PAIR = [(0, 0), (0, 1)]


def written(reports):
    return [name for name, report in reports.items() if report["run"]["files_written"]]


def test_one_set_of_arrays_and_a_list(api, tmp_path, capsys):
    west, east = level(PAIR)
    east.paint("sand", [(SIZE, 0)])
    out = tmp_path / "out"
    assert written(west.level.export(out)) == ["r0c0", "r0c1"]
    listed = json.loads((out / "level.json").read_text())
    assert (listed["format"], [(each["folder"], each["column"]) for each in listed["terrains"]]) == (
        2,
        [("r0c0", 0), ("r0c1", 1)],
    )
    assert [path.parent.name for path in out.rglob("albedo*")] == ["shared_layers"]
    assert [layer["name"] for layer in read_manifest(out / "r0c0")["layers"]] == ["grass", "sand"]
    assert cli.main("check", out) == 0

    west.paint("sand", [(SIZE / 2, 0)])
    west.export(out / "r0c0")
    assert cli.main("check", out) == 1
    assert "'r0c0' and 'r0c1' do not meet" in capsys.readouterr().err

    east.object.name = "east"
    west.level.export(out)
    assert not (out / "r0c1").exists()
    assert cli.main("check", out) == 0


def test_a_stroke_exports_only_what_it_reached(api, tmp_path, monkeypatch):
    pieces = [piece(0, column, texels=257) for column in range(3)]
    joined, solved, solve_part = api.join(pieces), [], solver.solve_part
    pieces[0].paint("sand", [(-20, 0)])
    joined.export(tmp_path)
    monkeypatch.setattr(solver, "solve_part", lambda *given: solved.append(given[2]) or solve_part(*given))
    assert written(joined.export(tmp_path)) == solved == []
    pieces[0].paint("sand", [(-20, 10)])
    assert (written(joined.export(tmp_path)), len(solved)) == (["r0c0"], 1)
    pieces[0].paint("sand", [(SIZE / 2, 10)])
    assert (written(joined.export(tmp_path)), len(solved)) == (["r0c0", "r0c1"], 3)


def test_an_export_lets_go_only_of_the_weights_that_it_worked_out(api, tmp_path):
    from terrain_splat_addon.blender import state

    column = [piece(row, 0, texels=257) for row in range(4)]
    api.join(column)
    column[0].paint("sand", [(0, 0)], radius=3)
    assert [state.has_weights(each.object) for each in column] == [True, False, False, False]
    column[0].level.export(tmp_path)
    assert [state.has_weights(each.object) for each in column[:2]] == [True, False]


def test_a_failure_with_new_arrays_leaves_the_last_export(api, tmp_path):
    west, east = level(PAIR)
    west.level.export(tmp_path)
    before = folder_bytes(tmp_path)
    for layer in "rock", "sand", east.add_layer("mud", color="#402010"):
        east.paint(layer, [(SIZE, 0)], strength=0.3, radius=12)
    east.set_export(max_lost=0)
    with pytest.raises(TerrainError, match="r0c1"):
        west.level.export(tmp_path)
    assert folder_bytes(tmp_path) == before


def test_every_way_writes_the_same_bytes(api, bpy, tmp_path):
    from terrain_splat_addon.blender.export.scene_export import SceneExport
    from terrain_splat_addon.blender.levels.layout import layout_of

    west, east = level(PAIR)
    west.paint("sand", [(SIZE / 2, 0)])
    west.level.export(tmp_path / "script")
    wanted = folder_bytes(tmp_path / "script")
    bpy.context.view_layer.objects.active = east.object
    assert bpy.ops.terrain_splat.export_level(directory=str(tmp_path / "operator")) == {"FINISHED"}
    SceneExport(layout_of(west.object), tmp_path / "background", {}).result()
    east.object.hide_viewport = True
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "level.blend"), copy=True)
    assert cli.summary("export", tmp_path / "level.blend", "--out", tmp_path / "command", "--jobs", 2)["ok"]
    for way in "operator", "background", "command":
        assert folder_bytes(tmp_path / way) == wanted, way
    assert cli.summary("check", tmp_path / "level.blend", "--out", tmp_path / "script", "--terrain", "r0c0")["ok"]


def test_a_batch_opens_a_level_once_for_all_its_terrains_and_one_fault_stops_the_level(bpy, tmp_path, monkeypatch):
    from terrain_splat_addon.cli.sources import find_sources, find_terrains
    from terrain_splat_addon.pipeline.execute import execute
    from terrain_splat_addon.pipeline.plan import Request, make_plan
    from terrain_splat_addon.pipeline.runners import LocalRunner

    row, opened = level([(0, column) for column in range(3)]), []
    picture = saved_picture(tmp_path / "grass.png", np.full((4, 4, 3), 90, np.uint8))
    row[0].set_layer("grass", albedo=picture)
    row[1].object.modifiers.new("Bumps", "DISPLACE").texture = bpy.data.textures.new("Bumps", "IMAGE")
    row[1].object.modifiers["Bumps"].strength = 0
    bpy.data.textures["Bumps"].image = bpy.data.images.load(str(shutil.copy(picture, tmp_path / "gone.png")))
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "level.blend"), copy=True)
    (tmp_path / "gone.png").unlink()

    class Counting(LocalRunner):
        def run(self, jobs):
            opened.extend(job for job in jobs if job.needs_blender)
            return super().run(jobs)

    # The workers import bpy, which fails with the folders that this process's own has added.
    monkeypatch.setattr(sys, "path", [folder for folder in sys.path if "bpy" not in Path(folder).parts])
    runner = Counting(2, lambda *_: None)
    plan = make_plan(Request(tmp_path / "out"), find_terrains(find_sources([tmp_path / "level.blend"]), runner))
    west, middle, east = sorted(execute(plan, runner), key=lambda entry: entry.terrain)
    # Once for the names, and once for the terrains.
    assert len(opened) == 2
    assert "level.blend" in middle.error and "gone.png" in middle.error
    assert all("was left as it was" in entry.error for entry in (west, east))
    assert not (tmp_path / "out").exists()


def test_a_level_in_a_batch_has_a_folder_of_its_own(api, bpy, tmp_path):
    level(PAIR)[0].level.name = "Isle"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "level.blend"), copy=True)
    sources, out = (tmp_path / "level.blend", cli.small_recipe(tmp_path / "lone", "lone")), tmp_path / "out"
    summary = cli.summary("check", *sources, "--out", out, "--terrain", "r0c1", "--terrain", "lone", status=1)
    assert [each["folder"] for each in summary["terrains"]] == [str(out / "Isle/r0c1"), str(out / "lone")]


def test_one_button_gives_the_level_a_terrains_export_settings(api, bpy, tmp_path):
    west, east = level(PAIR)
    west.set_export(slots="auto", engine="godot", layer_size=16, targets=["raw", "desktop"], max_fetches=20)
    with pytest.raises(TerrainError, match="same export settings"):
        west.level.export(tmp_path)
    bpy.context.view_layer.objects.active = west.object
    assert bpy.ops.terrain_splat.share_export_settings() == {"FINISHED"}
    assert written(west.level.export(tmp_path)) == ["r0c0", "r0c1"]
    assert (tmp_path / "level.tscn").exists()
    assert east.object.terrain_splat.export.max_fetches != 20


def test_a_level_remembers_its_folder_when_a_terrain_joins(api):
    from terrain_splat_addon.blender.levels.layout import record_of
    from terrain_splat_addon.blender.ui.operators.export_level import level_folder

    west, _ = level(PAIR)
    record_of(west.object)["export_folder"] = "//out"
    api.join([west, south := piece(1, 0)])
    assert level_folder(south.object) == "//out"
