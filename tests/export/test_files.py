"""The files of an export, read without the product's code."""

import hashlib
import json
import shutil
import subprocess

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from terrain_splat_addon.errors import TerrainError
from tests.support import REPO, pictures, require, terrains
from tests.support.exports import (
    export_recipe,
    folder_bytes,
    read_control,
    read_ktx2,
    read_manifest,
    shipped_weights,
    write_recipe,
)

R8, RG8, RGBA8 = 9, 16, 37


def greys(count):
    return [{"color": [n / count] * 3} for n in range(count)]


@pytest.mark.parametrize(
    ("slots", "count", "index_format", "weight_format"),
    [
        (2, 16, R8, R8),
        (2, 17, RG8, R8),
        (3, 16, RG8, RG8),
        (3, 17, RGBA8, RG8),
        (4, 16, RG8, RGBA8),
        (4, 17, RGBA8, RGBA8),
    ],
)
def test_control_maps_have_the_fixed_layout(tmp_path, slots, count, index_format, weight_format):
    ids = np.kron(np.arange(count)[None], np.ones((5, 3), int))
    export_recipe(write_recipe(tmp_path, greys(count), ids=ids), tmp_path / "out", slots=slots, layer_size=8)
    for name, vk_format in ("index.ktx2", index_format), ("weights.ktx2", weight_format):
        assert read_ktx2(tmp_path / "out" / name)[:3] == (vk_format, 3 * count, 5)
    index, _ = read_control(tmp_path / "out")
    assert np.array_equal(index[-1], index[-2]) and np.array_equal(index[:, -1], index[:, -2])
    assert index.max() < count
    assert np.array_equal(shipped_weights(tmp_path / "out").argmax(-1), ids)


@given(st.integers(2, 20), st.integers(2, 20), st.integers(1, 4), st.integers(0, 99))
def test_up_to_four_layers_ship_exactly_at_any_size(tmp_path_factory, rows, columns, count, seed):
    folder = tmp_path_factory.mktemp("sizes")
    weights = np.random.default_rng(seed).dirichlet(np.ones(count), (rows, columns))
    export_recipe(write_recipe(folder, greys(count), weights=weights), folder / "out", slots=4, layer_size=8)
    assert np.abs(shipped_weights(folder / "out") - weights).max() < 2.5 / 255


def test_the_manifest_lists_every_file_with_its_checksum(tmp_path):
    heights = pictures.hills(33) * 50 - 10
    recipe = write_recipe(
        tmp_path, greys(3), weights=terrains.soft((20, 30), 3, feature=5), heights=heights, size=[60, 40]
    )
    export_recipe(recipe, tmp_path / "out", targets="android")
    files, manifest = folder_bytes(tmp_path / "out"), read_manifest(tmp_path / "out")
    del files["terrain.json"], files[".gitattributes"]
    assert manifest["files"] == {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}
    assert (manifest["format"], manifest["rect"]) == (3, [-30, -20, 30, 20])
    assert [(layer["name"], layer["id"]) for layer in manifest["layers"]] == [(f"layer{n}", n) for n in range(3)]

    words, (low, high) = np.asarray(Image.open(tmp_path / "out" / "height.png")), manifest["heightmap"]["range"]
    assert words.astype("<u2").tobytes() == files["height.raw"]
    assert np.abs(words / 65535 * (high - low) + low - heights).max() < 0.001


def test_an_independent_parser_reads_every_texture(tmp_path):
    script = REPO / "tests" / "codecs" / "parse_ktx2.mjs"
    require(shutil.which("node") and script.with_name("node_modules").is_dir(), "'npm install' in tests/codecs")
    recipe = write_recipe(tmp_path, greys(3), weights=terrains.soft((21, 35), 3, feature=5))
    export_recipe(recipe, tmp_path / "out", targets="android", control_mips=True, color_map=16)
    expected = {
        "albedo.ktx2": (172, 32, 32, 3, 6),
        "normal.ktx2": (165, 32, 32, 3, 6),
        "index.ktx2": (RG8, 35, 21, 0, 4),
        "weights.ktx2": (RG8, 35, 21, 0, 4),
        "color.ktx2": (172, 16, 16, 0, 5),
    }
    found = json.loads(subprocess.check_output(["node", script, *expected], cwd=tmp_path / "out"))
    for name, file in zip(expected, found, strict=True):
        levels = [bytes.fromhex(level["hex"]) for level in file["levels"]]
        assert (
            *(file[key] for key in ("vkFormat", "pixelWidth", "pixelHeight", "layerCount")),
            len(levels),
        ) == expected[name]
        assert levels == read_ktx2(tmp_path / "out" / name).levels


def test_several_targets_share_the_control_maps(tmp_path):
    recipe = write_recipe(tmp_path, greys(2), control_size=9)
    report = export_recipe(recipe, tmp_path / "out", targets=["android-etc2", "ios", "android", "ios-pvrtc"])
    manifest = read_manifest(tmp_path / "out")
    arrays = manifest["arrays_by_target"]
    assert manifest["arrays"] == arrays["android-etc2"]
    formats = {target: read_ktx2(tmp_path / "out" / entry["albedo"]).vk_format for target, entry in arrays.items()}
    assert formats == {"android-etc2": 148, "ios": 172, "android": 172, "ios-pvrtc": 1000054005}
    assert arrays["ios"]["albedo"] == arrays["android"]["albedo"]
    assert sum(name.startswith("index") for name in manifest["files"]) == 1
    for target, entry in arrays.items():
        names = entry["albedo"], entry["normal"], "index.ktx2", "weights.ktx2"
        names += (
            *(manifest["tiles"][0][each["name"]][target] for each in manifest["maps"] if each["place"] == "tile"),
        )
        stored = sum(len(level) for name in names for level in read_ktx2(tmp_path / "out" / name).levels)
        assert report["gpu_bytes"][target]["indexed"] == stored


def test_the_report_says_what_was_lost_and_where(tmp_path):
    weights = terrains.one_hot(np.zeros((257, 257), int), 3)
    weights[:40, -40:] = 0.4, 0.35, 0.25
    layers = [{"albedo": pictures.ground(48)[:20, :, :3].copy()}, *greys(2)]
    report = export_recipe(write_recipe(tmp_path, layers, weights=weights, size=256), tmp_path / "out", slots=2)
    assert report["lost"] == pytest.approx(25 * 40**2 / 257**2, rel=0.15)
    assert [round(layer["lost"], -1) for layer in report["layers"]] == [0, 0, 100]
    assert all(88 <= value <= 128 for value in report["worst_places"][0]["world"])
    assert "48 x 20" in " ".join(report["layers"][0]["notes"])
    assert json.loads((tmp_path / "out" / "report.json").read_bytes()) | {"run": report["run"]} == report


def test_the_report_names_a_slot_count_that_would_do(tmp_path):
    recipe = write_recipe(tmp_path, greys(3), weights=np.full((9, 9, 3), 1 / 3))
    assert "(slots) to 3" in export_recipe(recipe, tmp_path / "out", slots=2)["notes"][-1]
    assert export_recipe(recipe, tmp_path / "out", slots=3)["better_slots"] is None


def test_a_picture_that_two_stages_read_ships_once(tmp_path):
    Image.fromarray(pictures.ground(16)).save(tmp_path / "noise.png")
    stages = [{"name": name, "texture": "noise.png", "scale": scale} for name, scale in (("a", 1), ("b", 7))]
    report = export_recipe(write_recipe(tmp_path, greys(1), control_size=2, stage=stages), tmp_path / "out")
    assert read_manifest(tmp_path / "out")["arrays"]["stages"] == ["stage0.ktx2"] * 2
    assert len(list((tmp_path / "out").glob("stage*"))) == 1
    assert report["fetches"]["for_stages"] == 2


def test_rules_in_a_recipe_lie_under_its_maps(tmp_path):
    weights = np.zeros((9, 33, 3))
    weights[:3, :, 2] = 1
    layers = [{}, {"rule": {"height": {"min": 16, "fade": 0.1}}}, {}]
    recipe = write_recipe(tmp_path, layers, weights=weights, heights=np.tile(np.arange(33.0), (9, 1)))
    export_recipe(recipe, tmp_path / "out")
    shown = shipped_weights(tmp_path / "out").argmax(-1)
    assert (shown[:3] == 2).all() and (shown[3:, :16] == 0).all() and (shown[3:, 17:] == 1).all()


@pytest.mark.parametrize(
    ("budget", "message"),
    [({"max_fetches": 5}, "6 fetches"), ({"max_memory": 0.01}, "MiB on raw"), ({"max_lost": 30}, "of the weight lost")],
)
def test_a_budget_fails_the_export_before_it_writes(tmp_path, budget, message):
    recipe = write_recipe(tmp_path, greys(3), weights=np.full((9, 9, 3), 1 / 3))
    with pytest.raises(TerrainError, match=f"over budget.*{message}"):
        export_recipe(recipe, tmp_path / "out", slots=2, **budget)
    assert not (tmp_path / "out").exists()
    export_recipe(recipe, tmp_path / "out", slots=2, max_fetches=6, max_memory=1, max_lost=35)
    assert (tmp_path / "out" / "terrain.json").exists()
