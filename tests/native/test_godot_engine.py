"""Exports in a real Godot 4 editor, whose path is $GODOT; tools/debian_godot.sh installs one.

The project is packed with an untouched export preset, and the pictures are drawn from that pack alone.
"""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from terrain_splat_addon.export.run import export_snapshot
from terrain_splat_addon.pictures.images.color import srgb_to_linear
from terrain_splat_addon.terrain.recipe.load import snapshot_recipe
from terrain_splat_addon.terrain.recipe.parse import parse_recipe
from tests.native.cases import CAMERA, CASES, SIZE, export_case, export_sharing, hills, reference
from tests.support.exports import write_recipe

GODOT = os.environ.get("GODOT")
pytestmark = pytest.mark.skipif(not GODOT, reason="needs Godot 4 at $GODOT")

# The mean and the 99th percentile, by renderer. Compatibility filters sRGB texels before they are decoded.
TOLERANCES = {"gl_compatibility": (0.008, 0.04), "mobile": (0.002, 0.006)}
# Drivers differ in the mip that they take beside a slot's change of layer, and these have many such pixels.
GPU_MIPS = "plain", "modelled", "bc7"
SUN = np.array([-0.48, 0.6, 0.64])
# Texel centres in terrain space, with the layer at each.
PROBES = {(-16, -10): "layer3", (10, 20): "layer3", (10, 10): "layer0", (0, -30): "layer1", (-28, 28): "layer0"}
PROJECT = "config_version=5\n[rendering]\ntextures/default_filters/anisotropic_filtering_level={anisotropy}\n"
PRESET = """[preset.0]
name="phone"
platform="Android"
runnable=true
export_filter="{mode}"
export_files=PackedStringArray("res://valley/terrain.tscn")
include_filter="{include}"
exclude_filter="{exclude}"
[preset.0.options]
"""
# A pixel covers 2 to 8 of their texels. The second is not square, and has four slots.
MIPPED = {"mips": ((257, 257), 3), "oblong": ((150, 301), 4)}
# Scaling adds log2(0.75) to every sampler's level, and the second viewport takes it off again.
SCALED = {"scaling_3d_scale": 0.75}
UNBIASED = SCALED | {"texture_mipmap_bias": -np.log2(0.75)}
LOAD_VALLEY = """extends SceneTree
func _initialize():
    var terrain = load("res://valley/terrain.tscn").instantiate()
    root.add_child(terrain)
    await process_frame
    print("loaded: ", terrain.is_loaded, " ", terrain.loaded_target)
    quit()
"""


def godot(*arguments):
    result = subprocess.run([GODOT, *arguments], capture_output=True, text=True, timeout=600)
    log = result.stdout + result.stderr
    assert result.returncode == 0 and "SCRIPT ERROR" not in log and "SHADER ERROR" not in log, log
    return log


def packed(project, mode="all_resources", include="", exclude=""):
    # The reference does not filter anisotropically.
    (project / "project.godot").write_text(PROJECT.format(anisotropy=0))
    (project / "export_presets.cfg").write_text(PRESET.format(mode=mode, include=include, exclude=exclude))
    godot("--headless", "--path", project, "--export-pack", "phone", project.parent / "game.pck")
    return project.parent / "game.pck"


def log_of_loading(pack):
    script = pack.with_name("load.gd")
    script.write_text(LOAD_VALLEY)
    return godot("--headless", "--main-pack", pack, "--script", script)


def export_mipped(name, folder, engine):
    """Patches of plain colours, so that only the control maps' level can change the picture."""
    (rows, columns), slots = MIPPED[name]
    patches = np.random.default_rng(1).integers(0, 6, (rows // 24 + 1, columns // 24 + 1))
    ids = patches.repeat(24, 0).repeat(24, 1)[:rows, :columns]
    layers = [{"albedo": np.full((4, 4, 3), 30 + 200 * np.array(bits), np.uint8)} for bits in np.ndindex(2, 2, 2)]
    recipe = write_recipe(folder.parents[1] / name, layers[1:7], ids=ids, size=[64, 64])
    settings = {"engine": engine, "targets": "raw", "layer_size": 8, "slots": slots, "control_mips": True}
    export_snapshot(snapshot_recipe(parse_recipe(recipe)), folder, settings)
    return folder


def linear_picture(path):
    return srgb_to_linear(np.asarray(Image.open(path))[..., :3] / np.float32(255))


@pytest.fixture(scope="module")
def pack(tmp_path_factory):
    project = tmp_path_factory.mktemp("godot") / "project"
    for name, case in CASES.items():
        export_case(case, project / name, "godot")
    export_case(CASES["plain"], project / "targets", "godot", targets=["android", "android-etc2", "raw"])
    export_case(CASES["plain"], project / "bc7", "godot", targets=["android", "raw", "desktop"])
    export_sharing(project / "world", "godot")
    for name in MIPPED:
        export_mipped(name, project / name, "godot")
    return packed(project)


@pytest.fixture(scope="module", params=TOLERANCES)
def shots(request, pack):
    """The folder of pictures, and the probes' results by shot."""

    def shot(name, *scenes, view=None, **properties):
        matrix = CASES.get(name, CASES["plain"]).matrix
        # A little off the vertex, where a ray can slip between triangles.
        points = [(matrix @ [x + 0.002, y + 0.001, 0, 1])[:3].tolist() for x, y in PROBES]
        paths = [f"res://{scene}/terrain.tscn" for scene in scenes or [name]]
        return {"name": name, "scenes": paths, "set": properties, "view": view or {}, "points": points}

    out = pack.parent / request.param
    out.mkdir()
    wanted = [shot(name, load_in_background=name == "tiles") for name in CASES]
    wanted += [shot("far", "tiles", far_distance=0.1), shot("targets"), shot("shared", "world/east", "world/west")]
    wanted += [shot(name) for name in (*MIPPED, "bc7")]
    wanted += [shot("scaled", "mips", view=SCALED), shot("unbiased", "mips", view=UNBIASED)]
    job = {"out": str(out), "size": SIZE, "eye": CAMERA.position, "sun": SUN.tolist(), "shots": wanted}
    (out / "job.json").write_text(json.dumps(job))
    driver = shutil.copy(Path(__file__).with_name("godot_driver.gd"), out)
    options = "--rendering-method", request.param, "--audio-driver", "Dummy"
    log = godot("--main-pack", pack, *options, "--script", driver, "--", out / "job.json")
    (out / "log.txt").write_text(log)
    assert "ERROR" not in log, log
    return out, json.loads((out / "results.json").read_text())


@pytest.mark.parametrize("name", [*CASES, "far", "bc7"])
def test_godot_draws_what_the_reference_does(name, shots, generic):
    far = name == "far"
    folder = generic("plain", targets="desktop") if name == "bc7" else generic("tiles" if far else name)
    albedo, normal = reference(folder, "albedo", far=far)[..., :3], reference(folder, "normal", far=far)[..., :3]
    sky = reference(folder, "light", far=far)[..., :1]
    for light, expected in ("albedo", albedo * sky), ("sun", albedo * np.maximum(normal @ SUN, 0)[..., None]):
        drawn = linear_picture(shots[0] / f"{name}_{light}.png")
        differences = np.abs(drawn - expected).max(-1)
        mean, p99 = TOLERANCES[shots[0].name]
        if name in GPU_MIPS:
            mean, p99 = max(mean, 0.003), max(p99, 0.03)
        assert differences.mean() < mean and np.percentile(differences, 99) < p99


@pytest.mark.parametrize("name", MIPPED)
def test_the_coarser_control_levels_are_the_references(name, shots, tmp_path):
    expected = reference(export_mipped(name, tmp_path / "exports" / name, "generic"), "albedo")[..., :3]
    differences = np.abs(linear_picture(shots[0] / f"{name}_albedo.png") - expected).max(-1)
    assert np.percentile(differences, 99) < TOLERANCES[shots[0].name][1]


def test_a_viewports_mip_bias_mixes_no_levels_of_the_weights(shots):
    scaled, unbiased = (linear_picture(shots[0] / f"{name}_albedo.png") for name in ("scaled", "unbiased"))
    assert scaled.std() > 0.1 and np.abs(scaled - unbiased).max() < 0.01


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if not case.cave])
def test_the_colliders_lie_on_the_ground(name, shots):
    depth = CASES[name].recipe.get("size", [64, 64])[1]
    for (x, y), height in zip(PROBES, shots[1][name]["heights"], strict=True):
        row = (depth / 2 - y) / depth * 32
        if 0 <= row <= 32:
            expected = np.interp(row, range(33), hills()[:, (x + 32) // 2]) + CASES[name].matrix[2, 3]
            assert height == pytest.approx(expected, abs=0.6 if name == "tiles" else 0.05)
        else:
            assert height is None


def test_the_layer_under_a_point(shots):
    assert shots[1]["plain"]["layers"] == shots[1]["tiles"]["layers"] == list(PROBES.values())
    assert shots[1]["modelled"]["layers"] == list(PROBES.values()), "it needs no id map"


def test_a_desktop_takes_bc7_or_else_raw_and_shared_layers_load_once(shots):
    assert shots[1]["bc7"]["target"] == "desktop"
    assert shots[1]["targets"]["target"] == "raw"
    first, second = shots[1]["shared"]["arrays"]
    assert first == second and "Texture2DArray" in first


def test_the_manuals_filters_pack_a_selected_scene_with_one_target(tmp_path):
    project = tmp_path / "project"
    export_case(CASES["tiles"], project / "valley", "godot", targets=["android", "desktop"])
    manual = (Path(__file__).parents[2] / "docs" / "godot.md").read_text("utf-8")
    include, exclude = (re.search(rf"\| Filters to {verb}.*?`(.*?)`", manual)[1] for verb in ("export", "exclude"))
    pack = packed(project, "scenes", include, exclude)
    log = log_of_loading(pack)
    assert "loaded: true android" in log and "ERROR" not in log, log
    assert (project / "valley" / "albedo_desktop.splattex.res").read_bytes() not in pack.read_bytes()
    assert (project / "valley" / "albedo_android.splattex.res").read_bytes() in pack.read_bytes()


def test_too_old_a_godot_is_told_so_and_builds_nothing(tmp_path):
    """Only one Godot is installed, so the limit is raised past it."""
    script = export_case(CASES["plain"], tmp_path / "project" / "valley", "godot") / "terrain.gd"
    script.write_text(script.read_text().replace("0x040400", "0x050000"))
    log = log_of_loading(packed(tmp_path / "project"))
    assert "res://valley needs Godot 4.4 or later, and this is 4." in log and "loaded: false" in log
