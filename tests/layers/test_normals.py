from dataclasses import replace

import numpy as np
import pytest

from terrain_splat_addon.base.cache import Cache
from terrain_splat_addon.errors import TerrainError
from terrain_splat_addon.export.layers.arrays import build_arrays, layer_mips
from terrain_splat_addon.export.layers.finish import Finish
from terrain_splat_addon.export.layers.naming import recognise_maps
from terrain_splat_addon.pictures.images.color import linear_to_srgb, srgb_to_linear, to_bytes
from terrain_splat_addon.terrain.model.export_settings import ExportSettings
from terrain_splat_addon.terrain.model.layer import Layer
from tests.support.pictures import hills, noise, normal_map, save

SETTINGS = ExportSettings(layer_size=64, effort="fastest")
HILLS = hills(64)
RIDGES = np.tile(np.sin(np.arange(64) * np.pi / 4)[:, None], 64) / 2 + 0.5
FLIP = np.uint8([0, 255, 0])


def shipped(settings=SETTINGS, cache=None, **fields):
    """Each mip's x, y and roughness."""
    return [
        mip[..., :3].astype(int)
        for mip in layer_mips(Layer(0, **fields), settings, finish=Finish(), cache=cache).normal
    ]


def agreement(first, second):
    return np.corrcoef(first.ravel(), second.ravel())[0, 1]


def test_heights_give_normals_where_there_is_no_normal_map(tmp_path):
    height = save(tmp_path / "height.png", to_bytes(HILLS))
    derived, true = shipped(height=height)[0], normal_map(HILLS, 4)
    assert min(agreement(derived[..., axis], true[..., axis]) for axis in (0, 1)) > 0.95
    assert 0.1 < np.hypot(*(derived[..., :2].T / 127.5 - 1)).mean() < 0.3
    assert (shipped(replace(SETTINGS, normals=False), height=height)[0][..., :2] == 128).all()


@pytest.mark.parametrize("size", [8, 64])
def test_a_directx_map_is_told_by_its_slopes_at_any_layer_size(tmp_path, size):
    settings, opengl = replace(SETTINGS, layer_size=size), normal_map(HILLS, 4)
    right = shipped(settings, normal=save(tmp_path / "a.png", opengl), normal_convention="opengl")[0]
    for name, pixels in ("a.png", opengl), ("b.png", opengl ^ FLIP):
        np.testing.assert_allclose(shipped(settings, normal=save(tmp_path / name, pixels))[0], right, atol=1)


def test_ridges_are_told_by_their_heights_or_their_name_and_a_setting_wins(tmp_path):
    opengl, cache = normal_map(RIDGES, 1), Cache()
    height = save(tmp_path / "height.png", to_bytes(RIDGES))

    def is_right(name, pixels, **fields):
        green = shipped(cache=cache, normal=save(tmp_path / name, pixels), **fields)[0][..., 1]
        return agreement(green, opengl[..., 1]) > 0

    assert is_right("a.png", opengl) and is_right("a.png", opengl, height=height)
    assert not is_right("a.png", opengl ^ FLIP)
    assert is_right("a.png", opengl ^ FLIP, height=height)
    assert is_right("sand_nor_dx_1k.png", opengl ^ FLIP) and is_right("Sand001_1K_Normal.png", opengl ^ FLIP)
    assert not is_right("sand_nor_dx_1k.png", opengl ^ FLIP, height=height, normal_convention="opengl")


def test_the_corpus_ships_normals_that_agree_with_its_heights(corpus):
    for material in recognise_maps(corpus.glob("materials/*/*")):
        if material.normal:
            layer = Layer(0, **material.layer_fields())
            mips = layer_mips(replace(layer, roughness=None), replace(SETTINGS, layer_size=128), finish=Finish(True))
            # Ground that rises down the picture faces up it.
            assert agreement(np.gradient(mips.albedo[0][..., 3] / 255, axis=0), mips.normal[0][..., 1]) > 0, layer.name


@pytest.mark.parametrize("mistake", [linear_to_srgb, srgb_to_linear])
def test_a_map_saved_with_a_gamma_is_read_without_it(tmp_path, mistake):
    opengl = normal_map(HILLS, 4)
    source = save(tmp_path / "a.png", to_bytes(mistake(opengl / 255)))
    np.testing.assert_allclose(shipped(normal=source)[0][..., :2], opengl[..., :2], atol=2)


def test_another_map_in_blue_is_passed_over(tmp_path):
    opengl = normal_map(HILLS, 4)
    source = save(tmp_path / "a.png", np.dstack([opengl[..., :2], to_bytes(hills(64, 3))]))
    np.testing.assert_allclose(shipped(normal=source)[0][..., :2], opengl[..., :2], atol=1)


def test_a_picture_that_cannot_be_a_normal_map_is_refused(tmp_path):
    colors = (90, 60, 30), (200, 180, 150), (110, 105, 100), (210, 210, 215), (170, 165, 180), (40, 90, 30)
    y_up = normal_map(HILLS, 4)[..., [0, 2, 1]]
    for pixels in y_up, *(HILLS[..., None] * 40 + color for color in colors):
        with pytest.raises(TerrainError, match=r"a\.png: this is not a tangent-space normal map"):
            shipped(normal=save(tmp_path / "a.png", pixels.astype(np.uint8)))


def test_the_spread_of_the_normals_widens_each_mips_roughness(tmp_path):
    smooth = save(tmp_path / "roughness.png", np.full((64, 64), 51, np.uint8))
    assert all((mip[..., 2] == 51).all() for mip in shipped(roughness=smooth))
    bumps = normal_map(HILLS, 4)
    means = [mip[..., 2].mean() for mip in shipped(normal=save(tmp_path / "a.png", bumps), roughness=smooth)]
    assert means[0] + 10 < means[3] and (np.diff(means) >= -1).all()
    # GGX's alpha squared is the mean squared slope.
    slopes = np.square(bumps[..., :2] / 127.5 - 1).sum(axis=-1).mean()
    assert (means[-1] / 255) ** 4 == pytest.approx(0.2**4 + slopes, rel=0.15)


def test_float_heights_in_any_unit_are_scaled_and_such_roughness_is_refused(tmp_path):
    metres = save(tmp_path / "a.tif", np.float32(HILLS * 7 - 3))
    albedo = layer_mips(Layer(0, height=metres), SETTINGS, finish=Finish(True)).albedo[0]
    np.testing.assert_allclose(albedo[..., 3], HILLS * 255, atol=1)
    with pytest.raises(TerrainError, match=r"a\.tif: roughness runs from 0 to 1"):
        shipped(roughness=metres)


@pytest.mark.parametrize(("engine", "name"), [("generic", "astc_6x6"), ("godot", "astc_8x8")])
def test_normals_take_the_smallest_block_that_suits_the_engine(tmp_path, engine, name):
    layer = Layer(0, height=save(tmp_path / "a.png", noise((8, 8))))
    arrays = build_arrays([layer], replace(SETTINGS, engine=engine), "android", finish=Finish(), cache=None)
    assert arrays.normal.format.name == name
