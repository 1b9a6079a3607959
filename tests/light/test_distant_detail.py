"""Distant detail and brightening paint, as they ship."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from terrain_splat_addon.pictures.images.color import srgb_to_linear
from terrain_splat_addon.terrain.distant_detail import DistantDetail
from terrain_splat_addon.terrain.model.spec import Rect
from terrain_splat_addon.terrain.weights.channels import TINT, tint_factors, tint_pixels
from terrain_splat_addon.terrain.weights.grid import Patch, WeightGrid
from terrain_splat_addon.views.preview.channel_pictures import TintPicture
from tests.levels import grids
from tests.preview.scenes import blotches
from tests.support import gl, terrains
from tests.support.exports import export_recipe, read_ktx2, read_manifest, write_recipe

LUMA = 0.2126, 0.7152, 0.0722


def shipped_factors(folder):
    manifest = read_manifest(folder)
    return (
        srgb_to_linear(read_ktx2(folder / manifest["arrays"]["tint"]).pixels()[..., :3] / 255) * manifest["tint_range"]
    )


def test_grass_keeps_its_character_and_its_colour_from_afar(corpus, tmp_path):
    grass = {"albedo": str(corpus / "materials/grass001/Grass001_1K_Color.jpg"), "tile_size": 2}
    recipe = write_recipe(tmp_path, [grass], control_size=129, shading=None)
    pictures = {}
    for name, settings in ("on", {}), ("off", {"distant_detail": 0}):
        export_recipe(recipe, tmp_path / name, **settings)
        pictures[name] = gl.render_export(tmp_path / name, size=(160, 160))[2:-2, 2:-2, :3] @ LUMA
    assert pictures["on"].std() > 0.08 * pictures["on"].mean()
    assert pictures["off"].std() < 0.04 * pictures["off"].mean()
    assert pictures["on"].mean() == pytest.approx(pictures["off"].mean(), rel=0.03)


def test_paving_is_mottled_little_and_a_flat_colour_not_at_all(tmp_path):
    picture = blotches(1, feature=2)
    layers = [{"albedo": picture, "anti_tiling": "turn"}, {"albedo": picture, "anti_tiling": "off"}, "#808080"]
    ids = np.tile(np.repeat([0, 1, 2], 11), (33, 1))
    export_recipe(write_recipe(tmp_path, layers, ids=ids, shading={"distant_detail": 0.5}), tmp_path / "out")
    green = shipped_factors(tmp_path / "out")[..., 1]
    assert green[:, :70].std() > 0.15 and green[:, 100:155].std() < 0.07
    assert np.allclose(green[:, 185:], 1)


def test_flat_colours_ship_no_map_for_it(tmp_path):
    export_recipe(write_recipe(tmp_path, ["#808080"], control_size=9, shading=None), tmp_path / "out")
    assert "tint" not in read_manifest(tmp_path / "out")["arrays"]


@given(st.floats(10, 3000), st.floats(-5000, 5000))
def test_the_mottling_has_one_strength_at_any_size_and_runs_on_over_a_border(size, x):
    size = min(size, 60) if x > -4000 else size
    west, east = (DistantDetail.over(Rect(x + n * size, 0, x + (n + 1) * size, size), {}).noise for n in (0, 1))
    assert np.allclose(west[:, -1], east[:, 0], atol=1e-3)
    assert west.std() == pytest.approx(1, abs=0.2)


def test_a_level_ships_the_same_detail_on_both_sides_of_a_border(bpy, tmp_path):
    Image.fromarray(blotches(1, feature=2)).save(tmp_path / "rock.png")
    pieces = grids.level([(0, 0), (0, 1)])
    pieces[0].set_layer("rock", albedo=tmp_path / "rock.png")
    pieces[0].paint("rock", [(10, -10), (50, 10)], radius=15)
    pieces[0].paint_tint((1.2, 1, 0.8), [(30, 0)])
    pieces[0].level.export(tmp_path / "out")
    west, east = (shipped_factors(tmp_path / "out" / each.object.name) for each in pieces)
    assert west[:, -1, 1].std() > 0.08 and np.abs(west[:, -1] - east[:, 0]).max() < 0.02


def test_the_preview_redraws_after_a_stroke_what_it_would_draw_afresh():
    detail = DistantDetail.over(Rect(0, 0, 64, 64), {0: 0.2, 1: 0.05, 2: 0})
    dense = terrains.soft((150, 150), 3)
    weights = WeightGrid.from_dense(dense)
    paint = TINT.grid(np.full((4, 128, 128), 0.1, np.float32))

    def follow(picture):
        picture.wants_detail, picture.detail, picture.weights = True, detail, weights.copy()
        assert picture.follow(paint)
        return picture.pixels

    follow(followed := TintPicture())
    window = weights.block_window((1, 1))
    weights.write(window, Patch(np.array([2], np.uint16), np.full((1, 64, 64), 65535, np.uint16)))
    TINT.write(paint, paint.block_window((0, 1)), np.full((4, 64, 64), -0.3, np.float32))
    assert np.array_equal(follow(followed), follow(TintPicture()))
    assert not followed.follow(paint)


@given(st.integers(0, 2**32))
def test_stored_colour_keeps_its_values_beside_paint_that_brightens(seed):
    stored = np.random.default_rng(seed).integers(1, 16384, (4, 8, 8)).astype(np.uint16)
    paint = WeightGrid((8, 8), {(0, 0): Patch(np.arange(4, dtype=np.uint16), stored)})
    planes = TINT.read(paint)
    assert np.array_equal(planes, stored / np.float32(16383))
    planes[:3, 0] = -0.5
    TINT.write(paint, paint.window, planes)
    assert np.array_equal(paint.blocks[0, 0].planes[:4, 1:], stored[:, 1:])
    assert TINT.read(paint)[:3, 0] == pytest.approx(-0.5, abs=1e-4)


def test_unpainted_ground_ships_exactly_its_own_colour():
    assert tint_pixels(tint_factors(np.zeros((4, 1, 1), np.float32))).tolist() == [[[188, 188, 188, 255]]]
