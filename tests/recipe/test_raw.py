import numpy as np
import pytest

from terrain_splat_addon.errors import TerrainError
from terrain_splat_addon.pictures.images.raw import RawLayout
from terrain_splat_addon.pictures.images.source import ImageSource
from terrain_splat_addon.terrain.recipe.heightmap import read_heightmap
from terrain_splat_addon.terrain.recipe.load import load_recipe
from terrain_splat_addon.terrain.recipe.maps import read_splatmaps
from terrain_splat_addon.terrain.recipe.parse import parse_recipe
from tests.support.pictures import hills, noise, save


def ground(width, height, seed=0):
    return hills(max(width, height) + 20, seed)[:height, :width]


def stored(heights, dtype):
    full = 1 if "f" in dtype else np.iinfo(dtype).max
    return (heights * full).astype(dtype)


def read(path, pixels, **layout):
    return read_heightmap(save(path, pixels), (0, 1), RawLayout(**layout))


@pytest.mark.parametrize("dtype", ["<u2", ">u2", "u1", "<f4", ">f4"])
@pytest.mark.parametrize("size", [(64, 32), (32, 64), (128, 32), (100, 50), (129, 65), (90, 40)])
def test_an_oblong_is_refused_until_its_size_is_given(tmp_path, dtype, size):
    heights = ground(*size)
    advice = rf"a\.raw: .*raw_size.*\[{size[0]}, {size[1]}\]"
    with pytest.raises(TerrainError, match=advice):
        read(tmp_path / "a.raw", stored(heights, dtype))
    np.testing.assert_allclose(read(tmp_path / "a.raw", stored(heights, dtype), size=size)[0], heights, atol=0.006)


def test_an_oblong_ramp_whose_low_bytes_are_smooth_too(tmp_path):
    with pytest.raises(TerrainError, match=r"raw_size = \[128, 32\]"):
        read(tmp_path / "a.raw", stored(np.tile(np.linspace(0, 1, 128), (32, 1)), "<u2"))


def landscapes(width, height, seed):
    y, x = np.mgrid[0 : 1 : height * 1j, 0 : 1 : width * 1j]
    rolling = ground(width, height, seed)
    yield rolling
    yield rolling * 0.8 + noise((height, width), float, seed) * 0.2
    yield np.maximum(rolling * 0.3 + 0.5 - 6 * ((x - 0.45) ** 2 + (y - 0.55) ** 2), 0)
    yield 0.1 + 0.1 * seed + rolling * 0.1


@pytest.mark.parametrize("dtype", ["<u2", ">u2", "u1", "<f4"])
@pytest.mark.parametrize(
    ("seed", "size"), [*enumerate([(64, 256), (128, 32), (64, 32), (32, 64), (48, 108), (65, 33)])]
)
def test_an_oblong_takes_the_terrains_shape_and_is_never_a_square(tmp_path, dtype, seed, size):
    for heights in landscapes(*size, seed):
        found, _ = read(tmp_path / "a.raw", stored(heights, dtype), aspect=size[0] / size[1])
        np.testing.assert_allclose(found, heights, atol=0.006)
        with pytest.raises(TerrainError, match="raw_size"):
            read(tmp_path / "a.raw", stored(heights, dtype))


@pytest.mark.parametrize("shape", [(64, 256), (128, 128)])
def test_a_recipes_size_gives_the_shape_but_may_stretch_a_square(tmp_path, shape):
    save(tmp_path / "a.raw", stored(ground(*shape), "<u2"))
    (tmp_path / "a.toml").write_text('name = "a"\nsize = [100, 400]\nheightmap = "a.raw"\n[[layer]]')
    np.testing.assert_allclose(
        load_recipe(parse_recipe(tmp_path / "a.toml")).heightmap, ground(*shape) * 100, atol=0.01
    )


@pytest.mark.parametrize("layers", [3, 4])
@pytest.mark.parametrize("look", ["soft", "hard", "even", "unnormalised"])
@pytest.mark.parametrize("dtype", ["u1", "<u2"])
def test_a_raw_splat_map_has_a_channel_for_each_layer(tmp_path, layers, look, dtype):
    values = np.dstack([ground(48, 48, seed) ** 3 + 0.01 for seed in range(layers)])
    if look == "hard":
        values = np.eye(layers)[values.argmax(axis=-1)]
    elif look == "even":
        values = np.broadcast_to([0.5, 0.3, 0.15, 0.05][:layers], values.shape)
    weights = values / values.sum(axis=-1, keepdims=True)
    pixels = stored(weights * (0.8 if look == "unnormalised" else 1), dtype)
    paint, _ = read_splatmaps([save(tmp_path / "a.raw", pixels)], range(layers))
    np.testing.assert_allclose(paint.to_dense(list(range(layers))), weights, atol=0.015)


@pytest.mark.parametrize("dtype", ["<u2", ">u2", "u1", "<f4", ">f4"])
@pytest.mark.parametrize("side", [16, 33, 64, 96])
def test_a_square_needs_no_setting(tmp_path, dtype, side):
    y, x = np.indices((side, side)) / (side - 1)
    bump = np.maximum(0.03 - (x - 0.4) ** 2 - (y - 0.6) ** 2, 0) * 30
    waves = np.sin(4 * np.pi * x) * np.cos(6 * np.pi * y) * 0.4 + 0.5
    if side == 16:
        # Two equal halves, this coarse, are smoother as one tall picture.
        with pytest.raises(TerrainError, match="raw_size"):
            read(tmp_path / "a.raw", stored(waves, dtype))
        waves = x
    for heights in ground(side, side), ground(side, side, 1), x, y, x * y, bump, waves:
        found, notes = read(tmp_path / "a.raw", stored(heights, dtype))
        np.testing.assert_allclose(found, heights, atol=0.006)
        assert not any("raw_size" in note for note in notes)


def test_a_cliff_along_the_rows_is_still_a_square(tmp_path):
    heights = np.repeat([0.2, 0.7], 32 * 64).reshape(64, 64)
    np.testing.assert_allclose(
        read(tmp_path / "a.raw", stored(heights, "<u2"), byte_order="little")[0], heights, atol=1e-4
    )


@pytest.mark.parametrize("dtype", ["<u2", ">u2", "u1", "<f4"])
@pytest.mark.parametrize("channels", ["ga", "ggg", "ggga"])
def test_grey_with_further_channels(tmp_path, dtype, channels):
    for size, given in ((64, 64), None), ((33, 33), None), ((64, 32), (64, 32)):
        heights = ground(*size)
        pixels = np.dstack([heights if letter == "g" else np.ones_like(heights) for letter in channels])
        np.testing.assert_allclose(read(tmp_path / "a.raw", stored(pixels, dtype), size=given)[0], heights, atol=0.006)


def test_grey_with_an_alpha_that_varies(tmp_path):
    pixels = np.dstack([ground(64, 64), ground(64, 64, 1) > 0.5])
    np.testing.assert_allclose(read(tmp_path / "a.raw", stored(pixels, "<u2"))[0], pixels[..., 0], atol=1e-4)


def test_noise_of_a_guessed_depth_is_refused(tmp_path):
    with pytest.raises(TerrainError, match=r"a\.raw: .*noise.*raw_size"):
        read(tmp_path / "a.raw", noise((65, 65)))


@pytest.mark.parametrize("side", [17, 33, 65])
def test_rough_big_endian_ground(tmp_path, side):
    heights = ground(side, side) * 0.8 + noise((side, side), float) * 0.2
    np.testing.assert_allclose(read(tmp_path / "a.r16", stored(heights, ">u2"))[0], heights, atol=1e-4)


@pytest.mark.parametrize("words", [stored(ground(65, 65), "u1").astype("u2") << 8, noise((65, 65), "u2")])
def test_a_close_byte_order_is_refused_until_it_is_set(tmp_path, words):
    with pytest.raises(TerrainError, match="raw_byte_order"):
        read(tmp_path / "a.r16", words.astype(">u2"))
    for order, dtype in ("big", ">u2"), ("little", "<u2"):
        heights, notes = read(tmp_path / "a.r16", words.astype(dtype), byte_order=order)
        np.testing.assert_allclose(heights, words / 65535, atol=1e-6)
        assert not notes


def test_floats_with_holes_are_still_floats(tmp_path):
    metres = np.float32(ground(64, 64) * 300 + 100)
    model = metres.copy()
    model[5:9, 5:9] = -3.4e38
    np.testing.assert_array_equal(read_heightmap(save(tmp_path / "a.raw", model), None)[0][10:], metres[10:])


def test_an_oversized_file_is_refused_by_its_length(tmp_path):
    with (tmp_path / "a.r16").open("wb") as file:
        file.truncate(2 * 16385**2)
    with pytest.raises(TerrainError, match="16385 x 16385"):
        read_heightmap(ImageSource(tmp_path / "a.r16"), None)


@pytest.mark.every_module
def test_the_api_and_the_sidebar_take_a_size_and_a_byte_order(bpy, tmp_path):
    from terrain_splat_addon import api

    words = stored(ground(64, 32), "u1").astype("u2") << 8
    path, layout = save(tmp_path / "a.r16", words.astype(">u2")).path, {"raw_size": (64, 32), "raw_byte_order": "big"}
    with pytest.raises(RuntimeError, match=r"raw_size.*64, 32"):
        bpy.ops.terrain_splat.import_heightmap(filepath=str(path))
    for wrong in {"raw_size": (64, 0)}, {"raw_byte_order": "mac"}:
        with pytest.raises(TerrainError, match=f"{next(iter(wrong))} must be"):
            api.import_heightmap(path, 63, **wrong)
    assert not bpy.data.objects
    bpy.ops.terrain_splat.import_heightmap(filepath=str(path), size=63, resolution=9, **layout)
    api.import_heightmap(path, 63, control_size=9, **layout)
    for obj in bpy.data.objects:
        assert tuple(obj.dimensions) == pytest.approx((63, 31, np.ptp(words) / 655.35), abs=0.01)


def _folding_shapes():
    y, x = np.mgrid[0:1:32j, 0:1:128j]
    yield y
    yield np.sin(4 * np.pi * x) * np.cos(6 * np.pi * y) * 0.4 + 0.5
    yield np.abs(y - 0.5).T + 0.2 * x.T
    yield 0.7 * hills(300, 1)[:128, :32] + 0.3 * noise((128, 32), float)


@pytest.mark.parametrize("dtype", ["<u2", "u1", "<f4"])
@pytest.mark.parametrize("heights", list(_folding_shapes()), ids=["ramp", "waves", "valley", "rough"])
def test_an_oblong_that_is_smooth_as_a_square_too_is_refused(tmp_path, dtype, heights):
    with pytest.raises(TerrainError, match="raw_size"):
        read(tmp_path / "a.raw", stored(heights, dtype))


def test_a_square_that_was_enlarged_without_a_filter_is_a_square(tmp_path):
    heights = ground(32, 32).repeat(2, axis=0).repeat(2, axis=1)
    np.testing.assert_allclose(read(tmp_path / "a.raw", stored(heights, "<u2"))[0], heights, atol=1e-4)


def test_floats_of_a_few_levels_keep_their_byte_order(tmp_path):
    heights = np.floor(hills(300, 1)[:64, :128] * 6) / 6
    np.testing.assert_allclose(read(tmp_path / "a.raw", stored(heights, "<f4"), aspect=2)[0], heights, atol=1e-6)


@pytest.mark.parametrize("layers", [2, 3])
def test_an_rgba_splat_map_may_have_channels_to_spare(tmp_path, layers):
    values = np.dstack([hills(64, seed) ** 3 + 0.01 for seed in range(layers)])
    weights = values / values.sum(axis=-1, keepdims=True)
    pixels = stored(np.pad(weights, ((0, 0), (0, 0), (0, 4 - layers))), "u1")
    paint, _ = read_splatmaps([save(tmp_path / "a.raw", pixels)], range(layers))
    np.testing.assert_allclose(paint.to_dense(list(range(layers))), weights, atol=0.015)
