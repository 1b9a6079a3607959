"""Painted colour and wetness in an export."""

import numpy as np
import pytest

from terrain_splat_addon.errors import TerrainError
from terrain_splat_addon.pictures.images.color import srgb_to_linear
from terrain_splat_addon.terrain.recipe.load import snapshot_recipe
from terrain_splat_addon.terrain.recipe.parse import parse_recipe
from terrain_splat_addon.terrain.weights.channels import TINT
from tests.support import gl
from tests.support.exports import export_recipe, read_manifest, write_recipe

GREY = float(srgb_to_linear(0xC0 / 255))
# Orange in the north-west quarter, and wet in the southern half.
COLOR, WETNESS = np.full((32, 32, 3), 255, np.uint8), np.zeros((32, 32), np.uint8)
COLOR[:16, :16], WETNESS[16:] = (255, 188, 137), 255


def exported(folder, painted=True, **settings):
    maps = {"tint_map": COLOR, "wetness_map": WETNESS} if painted else {"tint_size": 64}
    recipe = write_recipe(folder / "in", ["#c0c0c0"], control_size=33, **maps)
    return export_recipe(recipe, folder / "out", **settings)


@pytest.mark.parametrize("far", [False, True])
@pytest.mark.parametrize("target", ["raw", "android", "android-etc2"])
def test_the_ground_is_tinted_and_darker_where_wet(tmp_path, target, far):
    exported(tmp_path, targets=target, tiles=[2, 2], color_map=32)
    factors = srgb_to_linear(gl.render_export(tmp_path / "out", size=(64, 64), far=far)[..., :3]) / GREY
    for place, expected in ((16, 16), (1, 0.5, 0.25)), ((16, 48), (1, 1, 1)), ((48, 30), (0.5, 0.5, 0.5)):
        assert factors[place] == pytest.approx(expected, abs=0.05)
    assert factors[16, 30, 2] < 0.45 and factors[16, 33, 2] > 0.8


def test_wet_ground_has_a_tighter_highlight(tmp_path):
    exported(tmp_path)
    camera = gl.looking_at((0, 0, 100), (0, 0.01, 0))
    dry, wet = (gl.render_export(tmp_path / "out", camera, sun=(0, y, 100))[..., 2].max() for y in (16, -16))
    dry_highlight, wet_highlight = srgb_to_linear(dry) - GREY, srgb_to_linear(wet) - GREY / 2
    assert 0.5 > wet_highlight > 0.2 > 0.03 > dry_highlight


def test_it_costs_one_fetch_and_only_when_painted(tmp_path):
    plain, painted = (exported(tmp_path / str(flag), flag, targets="android", color_map=0) for flag in (False, True))
    assert painted["fetches"]["indexed"] == plain["fetches"]["indexed"] + 1
    assert painted["gpu_bytes"]["android"]["pictures"] == 32 * 32 + 16 * 16 + 8 * 8 + 3 * 16
    assert "tint" not in read_manifest(tmp_path / "False/out")["arrays"]
    with pytest.raises(TerrainError, match="max_fetches"):
        exported(tmp_path, max_fetches=plain["fetches"]["indexed"])


def test_a_classic_exports_recipes_keep_the_tint_and_the_holes(tmp_path):
    holes = np.zeros((33, 33), np.uint8)
    holes[3:9, 12:22] = 255
    maps = {"tint_map": COLOR, "wetness_map": WETNESS, "holes": holes}
    recipe = write_recipe(tmp_path / "in", ["#c0c0c0"], control_size=33, **maps)
    export_recipe(recipe, tmp_path / "out", classic=True, tiles=[2, 2])
    whole = TINT.read(snapshot_recipe(parse_recipe(recipe)).tint)
    north_west, _, _, south_east = (
        snapshot_recipe(parse_recipe(tmp_path / "out" / tile["classic"]["recipe"]))
        for tile in read_manifest(tmp_path / "out")["tiles"]
    )
    assert np.array_equal(north_west.holes, holes[:17, :17] / 255) and south_east.holes is None
    assert np.array_equal(TINT.read(north_west.tint), whole[:, :16, :16])
    assert np.array_equal(TINT.read(south_east.tint), whole[:, 16:, 16:])
