import json

import numpy as np
import pytest

from terrain_splat_addon.base.cache import Cache
from terrain_splat_addon.export.layers import anti_tiling
from terrain_splat_addon.export.layers.anti_tiling import anti_tiling_of, store_anti_tiling
from terrain_splat_addon.export.layers.naming import recognise_maps
from terrain_splat_addon.pictures.images.source import ImageSource
from terrain_splat_addon.terrain.model.layer import Layer
from tests.layers import swatches
from tests.support.cli import QUICK, main, small_recipe
from tests.support.pictures import normal_map, save


@pytest.mark.parametrize(("make", "right"), swatches.RIGHT_CHOICES.items())
def test_generated_grounds_at_any_scale_angle_and_noise(tmp_path, make, right):
    for seed, role in enumerate(("albedo", "albedo", "height", "normal"), 100):
        pixels = swatches.picture(make, seed)
        source = save(tmp_path / f"{seed}.png", normal_map(pixels / 255, 4) if role == "normal" else pixels)
        assert anti_tiling_of(Layer(0, **{role: source})) == right, role


def test_the_corpus(corpus):
    # Model-labelled from the pictures: bricks, tiles and a lawn mown in stripes.
    special = {"bricks076c": "off", "tiles036": "off", "tc_ground_0040": "shift"}
    for material in recognise_maps(corpus.glob("materials/*/*")):
        folder = material.albedo.parent.name
        assert anti_tiling_of(Layer(0, **material.layer_fields())) == special.get(folder, "turn"), folder


def test_a_setting_wins_and_plain_or_lost_pictures_are_turned(tmp_path):
    bricks = save(tmp_path / "bricks.png", swatches.picture(swatches.bricks, 1))
    assert anti_tiling_of(Layer(0, albedo=bricks, anti_tiling="shift")) == "shift"
    flat = save(tmp_path / "flat.jpg", np.full((3, 5, 3), 90, np.uint8))
    for albedo in None, flat, ImageSource(tmp_path / "gone.png"):
        assert anti_tiling_of(Layer(0, albedo=albedo, height=albedo)) == "turn"


def test_the_choice_follows_the_file_and_is_cached(tmp_path, monkeypatch):
    layer = Layer(0, albedo=save(tmp_path / "a.png", swatches.picture(swatches.gravel, 2)))
    assert anti_tiling_of(layer) == "turn"
    save(layer.albedo.path, swatches.picture(swatches.tiles, 2))
    store_anti_tiling(layer, Cache())
    monkeypatch.delattr(anti_tiling, "_structure_of")
    assert anti_tiling_of(Layer(1, albedo=ImageSource(tmp_path / "b.png", layer.albedo.path.read_bytes()))) == "off"


def test_an_export_lays_paving_straight_and_says_so(tmp_path, capsys):
    layers = [{"albedo": swatches.picture(make, 3)} for make in (swatches.gravel, swatches.ripples, swatches.bricks)]
    recipe = small_recipe(tmp_path / "source", "field", layers=layers)
    assert main("export", recipe, "--out", tmp_path / "out", *QUICK, "--anti-tiling") == 0
    report = json.loads((tmp_path / "out/report.json").read_text("utf-8"))
    assert [layer["anti_tiling"] for layer in report["layers"]] == ["turn", "shift", "off"]
    assert "shift" in capsys.readouterr().out
