import json
import os
import signal
import subprocess
import time

import numpy as np
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from terrain_splat_addon.base.worker.child import spare_runtime
from terrain_splat_addon.export.output.folders import folder_name
from tests.support import pictures
from tests.support.cli import COMMAND, QUICK, main, run, small_recipe, summary
from tests.support.exports import folder_bytes, read_ktx2, read_manifest
from tests.support.gl import render_export


@pytest.fixture
def sources(tmp_path):
    layers = [{"albedo": pictures.ground(32, n)[..., :3].copy()} for n in range(3)]
    for seed, name in enumerate(["north", "south", "west"]):
        small_recipe(tmp_path / "sources" / name, name, seed, layers)
    return tmp_path / "sources"


def test_one_terrain_goes_straight_into_the_folder_with_the_defaults(tmp_path, capsys):
    assert main("export", small_recipe(tmp_path, "only"), "--out", tmp_path / "out") == 0
    manifest = read_manifest(tmp_path / "out")
    assert (manifest["control"]["slots"], manifest["targets"], manifest["engine"]) == (3, ["android"], "generic")
    assert read_ktx2(tmp_path / "out" / "albedo.ktx2")[:3] == (172, 512, 512)
    printed = capsys.readouterr()
    assert "Fetches per pixel  8 (classic: 7)" in printed.out
    assert "Blending layers" in printed.err


def test_flags_override_the_settings_in_the_file(tmp_path):
    recipe = small_recipe(tmp_path, "only", export={"slots": 2, "layer_size": 8, "targets": ["ios"], "mips": False})
    flags = "--slots", 4, "--no-normals", "--target", "raw", "--target", "android", "--tiles", "2x1"
    assert main("export", recipe, "--out", tmp_path / "out", *flags, "--albedo-block", "4x4") == 0
    manifest = read_manifest(tmp_path / "out")
    assert (manifest["control"]["slots"], manifest["targets"], len(manifest["tiles"])) == (4, ["raw", "android"], 2)
    assert "normal" not in manifest["arrays"]
    albedo = read_ktx2(tmp_path / "out" / manifest["arrays_by_target"]["android"]["albedo"])
    assert (albedo.vk_format, albedo.width, len(albedo.levels)) == (158, 8, 1)


@pytest.mark.parametrize(
    "flags",
    [
        ("--slots", "5"),
        ("--layer-size", "300"),
        ("--target", "pc"),
        ("--jobs", "0"),
        ("--tiles", "2x"),
        ("--slot", "2"),
    ],
)
def test_wrong_usage_exits_with_2(tmp_path, flags, capsys):
    assert main("export", small_recipe(tmp_path, "only"), "--out", tmp_path / "out", *flags) == 2
    assert flags[1] in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_serial_parallel_cached_and_fresh_exports_are_identical(tmp_path, sources):
    flags = "--layer-size", 32, "--target", "android", "--target", "android-etc2"
    cache = os.environ | {"TERRAIN_SPLAT_CACHE": str(tmp_path / "cache")}
    encoded = {}
    for name, extra in {"fresh": ["--no-cache"], "parallel": ["--jobs", 3], "cached": []}.items():
        result = summary("export", sources, "--out", tmp_path / name, *flags, *extra, env=cache)
        encoded[name] = sum(entry["report"]["run"]["layers_encoded"] for entry in result["terrains"])
        assert (tmp_path / "cache").exists() == (name != "fresh")
    assert encoded["fresh"] == 18 and encoded["cached"] == 0
    assert sorted(path.name for path in (tmp_path / "fresh").iterdir()) == ["north", "south", "west"]
    assert folder_bytes(tmp_path / "fresh") == folder_bytes(tmp_path / "parallel") == folder_bytes(tmp_path / "cached")


def test_bad_sources_are_named_and_stop_no_other(tmp_path, sources):
    (sources / "north" / "splat0.png").write_bytes((sources / "north" / "splat0.png").read_bytes()[:200])
    (sources / "west" / "recipe.toml").write_text("name = ")
    (sources / "pyproject.toml").write_text("[project]")
    (sources / "._junk.blend").write_text("")
    arguments = sources, tmp_path / "gone.toml", "--out", tmp_path / "out", "--summary", tmp_path / "summary.json"
    done = run("export", *arguments, *QUICK)
    assert done.returncode == 1 and "1 of 4 exported" in done.stdout
    result = json.loads((tmp_path / "summary.json").read_bytes())
    assert [entry["ok"] for entry in result["terrains"]] == [False, True, False, False]
    for entry, cause in zip(result["terrains"], ["splat0.png", None, "not valid TOML", "no such file"], strict=True):
        assert not cause or (cause in entry["error"] and entry["source"] in entry["error"] and cause in done.stdout)
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["south"]


def blocked_export(tmp_path, sources, *flags):
    """An export whose first worker waits on a pipe in place of its old manifest."""
    (tmp_path / "out" / "north").mkdir(parents=True)
    os.mkfifo(tmp_path / "out" / "north" / "terrain.json")
    command = *COMMAND, "export", sources, "--out", tmp_path / "out", *QUICK, "--json", *flags
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    assert any("Writing" in line for line in process.stderr)
    [worker] = psutil.Process(process.pid).children()
    return process, worker


def test_a_crash_is_named_and_stops_no_other(tmp_path, sources):
    process, worker = blocked_export(tmp_path, sources)
    worker.send_signal(signal.SIGSEGV)
    north, *others = json.loads(process.communicate(timeout=120)[0])["terrains"]
    assert process.returncode == 1
    assert "north" in north["error"] and "crashed with signal 11" in north["error"]
    assert [entry["ok"] for entry in others] == [True, True]


def test_ctrl_c_ends_the_workers(tmp_path, sources):
    process, worker = blocked_export(tmp_path, sources)
    process.send_signal(signal.SIGINT)
    assert "interrupted" in process.communicate(timeout=120)[1]
    assert process.returncode == 1 and not worker.is_running()


def test_a_worker_whose_parent_was_killed_writes_nothing(tmp_path, sources):
    command = *COMMAND, "export", sources, "--out", tmp_path / "out", *QUICK
    with subprocess.Popen(command, env=os.environ | {"TMPDIR": str(tmp_path)}) as process:
        while not (workers := psutil.Process(process.pid).children()):
            time.sleep(0.002)
        process.kill()
    while workers[0].is_running() and workers[0].status() != psutil.STATUS_ZOMBIE:
        time.sleep(0.05)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("other", ["north", "NORTH", "north."])
def test_a_clash_of_names_is_refused_before_anything_is_written(tmp_path, sources, other, capsys):
    extra = small_recipe(tmp_path / "extra", other)
    assert main("export", sources, extra, "--out", tmp_path / "out") == 1
    message = capsys.readouterr().err
    assert str(extra) in message and str(sources / "north") in message
    assert not (tmp_path / "out").exists()


def test_names_write_nothing_outside_the_output_folder(tmp_path):
    names = ["../../up", 'é "q"\nb\\c', ".."]
    recipes = [small_recipe(tmp_path / "in" / f"źródło {n}", name) for n, name in enumerate(names)]
    before, out = folder_bytes(tmp_path), tmp_path / "deep" / "down" / "out"
    done = run("export", *recipes, "--out", out, *QUICK, "--jobs", 2, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert done.returncode == 0
    assert sorted(read_manifest(folder)["name"] for folder in out.iterdir()) == sorted(names)
    assert all(name.startswith("deep/down/out/") for name in folder_bytes(tmp_path).keys() - before.keys())


@given(
    st.text(st.characters(codec="utf-8"), max_size=300)
    | st.sampled_from(["CON", "nul.txt", " . ", "a/..", "C:", "lod~", "CVS", "a.tmp"])
)
def test_any_name_gives_one_portable_folder(name):
    folder = folder_name(name)
    assert 0 < len(folder.encode()) < 255 and folder[0] != "." and folder[-1] not in ". "
    assert not set(folder) & set('/\\:*?"<>|\0\n') and folder.lower().split(".")[0] not in ("con", "nul")
    assert not folder.lower().endswith(("~", ".tmp")) and folder.lower() != "cvs", "Unity would skip it"


def test_terrain_picks_by_name(tmp_path, sources, capsys):
    assert main("export", sources, "--terrain", "suoth", "--out", tmp_path / "out") == 1
    assert "did you mean 'south'?" in capsys.readouterr().err
    assert main("export", sources, "--terrain", "south", "--out", tmp_path / "out", *QUICK) == 0
    assert read_manifest(tmp_path / "out")["name"] == "south"


def test_an_export_inside_a_source_folder_is_not_taken_for_a_source(tmp_path):
    small_recipe(tmp_path, "only")
    for _ in range(2):
        assert main("export", tmp_path, "--out", tmp_path / "out", *QUICK, "--classic") == 0
    assert list((tmp_path / "out").rglob("*.toml")) and not (tmp_path / "out" / "only").exists()


def test_check_validates_a_source_without_writing(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("TERRAIN_SPLAT_CACHE", str(tmp_path / "cache"))
    recipe = small_recipe(tmp_path, "only")
    before = folder_bytes(tmp_path)
    assert main("check", recipe, *QUICK) == 0
    assert main("check", recipe, *QUICK, "--max-fetches", 7) == 1
    assert "over budget" in capsys.readouterr().err
    assert folder_bytes(tmp_path) == before


def test_check_tells_whole_exports_from_torn_ones(tmp_path, sources, capsys):
    out = tmp_path / "out"
    assert main("export", sources, "--out", out, *QUICK, "--jobs", 2) == 0
    assert main("check", out) == 0
    (out / "south" / "index.ktx2").unlink()
    assert main("check", out / "north" / "terrain.json") == 0
    assert main("check", out) == 1
    assert "south: the export is torn: index.ktx2 is missing" in capsys.readouterr().err


def test_terrains_that_share_layers_ship_one_copy_and_look_the_same(tmp_path):
    grass, rock, sand = (
        {"name": name, "albedo": np.roll(pictures.ground(16, n)[..., :3], n, -1), "tile_size": 30}
        for n, name in enumerate(["grass", "rock", "sand"])
    )
    small_recipe(tmp_path / "in" / "a", "a", 0, [grass, rock])
    small_recipe(tmp_path / "in" / "b", "b", 1, [sand, rock | {"tile_size": 11, "tint": "#ff8080"}])
    for out, flags in ("apart", ()), ("shared", ("--share-layers",)):
        assert main("export", tmp_path / "in", "--out", tmp_path / out, *QUICK, "--jobs", 2, *flags) == 0
    [albedo] = (tmp_path / "shared").rglob("albedo*")
    assert read_ktx2(albedo).layers == 3
    for name in "ab":
        assert np.array_equal(render_export(tmp_path / "shared" / name), render_export(tmp_path / "apart" / name))
    assert main("check", tmp_path / "shared") == 0
    albedo.write_bytes(b"")
    assert main("check", tmp_path / "shared" / "a") == 1


def test_layers_of_one_name_that_differ_cannot_be_shared(tmp_path, capsys):
    for name, color in ("a", "#ff0000"), ("b", "#00ff00"):
        small_recipe(tmp_path / "in" / name, name, layers=[{"name": "rock", "color": color}])
    assert main("export", tmp_path / "in", "--out", tmp_path / "out", "--share-layers", "--jobs", 2) == 1
    assert "each has a layer 'rock'" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("flag", "over", "within"), [("--max-fetches", 5, 6), ("--max-memory", 0.001, 1), ("--max-lost", 0, 50)]
)
def test_check_holds_a_finished_export_to_the_budgets_given(tmp_path, flag, over, within, capsys):
    assert main("export", small_recipe(tmp_path, "only"), "--out", tmp_path / "out", *QUICK, "--slots", 2) == 0
    assert main("check", tmp_path / "out", flag, within) == 0
    assert main("check", tmp_path / "out", flag, over) == 1
    assert f"{tmp_path / 'out'}: terrain 'only' is over budget" in capsys.readouterr().err


def test_a_killed_batch_leaves_no_stale_success_and_the_next_run_clears_up(tmp_path, sources, monkeypatch):
    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    (tmp_path / "summary.json").write_text('{"ok": true}')
    process, worker = blocked_export(tmp_path, sources, "--summary", tmp_path / "summary.json")
    alone = "export", sources / "south", "--out", tmp_path / "alone", *QUICK
    assert run(*alone).returncode == 0
    assert len(list(temporary.iterdir())) == 1, "a living job keeps its folder"
    process.kill()
    worker.kill()
    process.communicate()
    assert json.loads((tmp_path / "summary.json").read_bytes())["ok"] is False
    assert run(*alone).returncode == 0
    assert not list(temporary.iterdir())


@pytest.mark.parametrize("names", [["north"], ["north", "south"]])
def test_a_job_that_hangs_times_out_and_stops_no_other(tmp_path, sources, names):
    folder = tmp_path / "out" / "north" if len(names) > 1 else tmp_path / "out"
    folder.mkdir(parents=True)
    os.mkfifo(folder / "terrain.json")
    flags = "--out", tmp_path / "out", *QUICK, "--jobs", 2, "--timeout", 4 * len(names)
    north, *others = summary("export", *(sources / name for name in names), *flags, status=1)["terrains"]
    assert f"north/recipe.toml: timed out after {4 * len(names)} s" in north["error"]
    assert all(entry["ok"] for entry in others)


def test_blenders_runtime_is_offered_only_to_a_windows_without_one(tmp_path):
    for folder in "Blender/blender.crt", "Windows/System32":
        (tmp_path / folder).mkdir(parents=True)
    python = tmp_path / "Blender/4.3/python/bin/python.exe"
    assert spare_runtime(python, tmp_path / "Windows") == tmp_path / "Blender/blender.crt"
    assert spare_runtime(tmp_path / "Python311/python.exe", tmp_path / "Windows") is None
    (tmp_path / "Windows/System32/msvcp140.dll").touch()
    assert spare_runtime(python, tmp_path / "Windows") is None
