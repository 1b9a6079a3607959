"""Textures that are not square keep their proportions on the ground."""

import numpy as np
import pytest

from terrain_splat_addon.export.layers.anti_tiling import anti_tiling_of
from terrain_splat_addon.export.layers.sources import LayerSources
from terrain_splat_addon.terrain.model.layer import Layer
from tests.support import pictures
from tests.support.exports import export_recipe, write_recipe
from tests.support.gl import looking_down, render_export


def disc(width, height):
    """Return a white disc with a radius of 8 px on black."""
    rows, columns = np.indices((height, width))
    return np.uint8(255 * (np.hypot(rows + 0.5 - height / 2, columns + 0.5 - width / 2) < 8))


@pytest.mark.parametrize("size", [(64, 32), (32, 64), (48, 32), (35, 32)])
@pytest.mark.parametrize("cliffs", ["off", "baked"])
def test_a_repeat_is_as_wide_as_the_tile_size_and_a_circle_stays_round(tmp_path, size, cliffs):
    layers = [{"color": "#f00"}, {"albedo": disc(*size), "tile_size": size[0] / 4}, {"albedo": disc(32, 32)}]
    recipe = write_recipe(tmp_path, layers, ids=np.ones((9, 9)), shading={"cliffs": cliffs})
    export_recipe(recipe, tmp_path / "out", layer_size=64, classic=True, keep_unused=True)
    export_recipe(tmp_path / "out/classic/recipe.toml", tmp_path / "again", layer_size=64)
    two_repeats = looking_down(0, 0, size[0] / 2, size[1] / 2)
    for folder, classic in ("out", False), ("out", True), ("again", False):
        shown = render_export(tmp_path / folder, two_repeats, (2 * size[0], 2 * size[1]), classic=classic)[..., 1]
        assert np.mean((shown > 0.7) != (np.tile(disc(*size), (2, 2)) > 0)) < 0.015


@pytest.mark.parametrize("part", [np.s_[:256], np.s_[:, :128]])
def test_an_oblong_has_no_direction_of_its_own(tmp_path, part):
    stripes = np.uint8(128 + 100 * np.sin(np.indices((512, 512))[1] * np.pi / 8))
    assert anti_tiling_of(Layer(0, albedo=pictures.save(tmp_path / "a.png", pictures.ground(512)[part]))) == "turn"
    assert anti_tiling_of(Layer(0, albedo=pictures.save(tmp_path / "b.png", stripes[part]))) == "shift"


def test_normals_from_oblong_heights_slope_alike_both_ways(tmp_path):
    rows, columns = np.indices((64, 128)) * np.pi / 16
    heights = pictures.save(tmp_path / "a.png", np.uint16(30000 + 3000 * (np.sin(rows) + np.sin(columns))))
    x, y, _ = LayerSources(128).normal(None, "auto", heights, "grey")
    assert y.std() == pytest.approx(x.std(), rel=0.05)
