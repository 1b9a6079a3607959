import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from terrain_splat_addon.errors import TerrainError
from terrain_splat_addon.terrain.recipe.maps import read_id_map, read_masks, read_splatmaps
from terrain_splat_addon.terrain.weights.grid import FULL
from tests.support.pictures import noise, save, save_palette

IDS = np.arange(12, dtype=np.uint8).reshape(3, 4) % 3


def filled(*texel):
    return np.full((4, 5, len(texel)), texel, np.uint8)


def imported(folder, maps, layer_count, suffix=".png"):
    sources = [save(folder / f"splat{number}{suffix}", pixels) for number, pixels in enumerate(maps)]
    paint, notes = read_splatmaps(sources, range(layer_count))
    return paint.to_dense(list(range(layer_count))), "\n".join(notes)


@pytest.mark.parametrize("suffix", [".png", ".tga", ".tif"])
def test_zero_alpha_does_not_wipe_the_colours(tmp_path, suffix):
    weights, notes = imported(tmp_path, [filled(200, 55, 0, 0)], 4, suffix)
    np.testing.assert_allclose(weights[2, 2] * 255, (200, 55, 0, 0), atol=0.01)
    assert not notes


@pytest.mark.parametrize(("texel", "note"), [((200, 50, 5), "has no alpha"), ((200, 50, 5, 255), "not a layer")])
def test_there_is_no_accidental_fourth_layer(tmp_path, texel, note):
    weights, notes = imported(tmp_path, [filled(*texel)], 4)
    np.testing.assert_allclose(weights[0, 0] * 255, (200, 50, 5, 0), atol=0.01)
    assert note in notes


@pytest.mark.parametrize(("second", "layer_count"), [((0, 155, 0), 6), ((0, 155, 0), 8), ((0, 20, 0), 6)])
def test_maps_saved_with_opaque_alpha_read_like_rgb_ones(tmp_path, second, layer_count):
    clean, _ = imported(tmp_path, [filled(100, 0, 0), filled(*second)], layer_count)
    weights, _ = imported(tmp_path, [filled(100, 0, 0, 255), filled(*second, 255)], layer_count)
    np.testing.assert_array_equal(weights, clean)
    assert weights[0, 0, 4] == pytest.approx(second[1] / (100 + second[1]), abs=1e-4)


def test_opaque_alpha_is_a_layer_if_it_alone_has_weight_and_is_refused_if_unclear(tmp_path):
    weights, _ = imported(tmp_path, [filled(0, 0, 0, 255), filled(0, 0, 0, 0)], 8)
    assert weights[0, 0, 3] == 1
    with pytest.raises(TerrainError, match=r"splat0\.png: alpha is opaque throughout, but"):
        imported(tmp_path, [filled(85, 0, 0, 255), filled(0, 0, 0, 0)], 8)


@given(st.lists(st.integers(0, 255), min_size=1, max_size=4))
def test_masks_keep_their_values_unless_they_sum_past_one(tmp_path, values):
    paint, _ = read_masks({index: save(tmp_path / f"{index}.png", filled(value)) for index, value in enumerate(values)})
    weights = paint.to_dense(list(range(len(values))))[0, 0]
    np.testing.assert_allclose(weights, np.divide(values, max(sum(values), 255)), atol=len(values) / 255 - 0.003)


def test_a_mask_in_one_colour_has_its_full_weight_and_one_in_several_is_refused(tmp_path):
    ramp = np.tile(np.uint8([0, 60, 255]), (3, 1))
    paint, _ = read_masks({0: save(tmp_path / "green.png", np.dstack([ramp * 0, ramp, ramp // 3]))})
    np.testing.assert_allclose(paint.to_dense([0])[..., 0], ramp / 255, atol=1e-4)
    with pytest.raises(TerrainError, match=r"splat\.png: a mask must be grey"):
        read_masks({0: save(tmp_path / "splat.png", np.dstack([ramp, 255 - ramp, ramp * 0]))})


def test_spare_channels_are_ignored_and_mentioned(tmp_path):
    weights, notes = imported(tmp_path, [filled(30, 10, 99, 0)], 2)
    np.testing.assert_allclose(weights[0, 0], (0.75, 0.25), atol=1e-4)
    assert "1 of the splat maps' channels" in notes


def test_a_map_that_has_lost_its_alpha_does_not_shift_the_later_layers(tmp_path):
    with pytest.raises(TerrainError, match=r"splat0\.png: it has no alpha .*map_layers"):
        imported(tmp_path, [filled(50, 0, 0), filled(0, 100, 0, 0)], 8)


@given(st.integers(2, 140), st.integers(2, 140), st.permutations([3, 900, 41, 7]), st.sampled_from(["u1", "u2"]))
def test_weights_are_normalised_by_id_and_empty_texels_stay_unpainted(tmp_path, height, width, ids, dtype):
    pixels = noise((height, width, 4), dtype) * (noise((height, width, 4), seed=1) < 90)
    paint, _ = read_splatmaps([save(tmp_path / "splat.png", pixels)], ids)
    total = pixels.sum(axis=-1, keepdims=True)
    np.testing.assert_allclose(paint.to_dense(ids), pixels / np.maximum(total, 1), atol=2 / FULL)
    np.testing.assert_array_equal(paint.read(paint.window).planes.sum(axis=0), FULL * (total[..., 0] > 0))


def test_masks_of_differing_sizes_and_modes(tmp_path):
    ramp = save(tmp_path / "ramp.png", np.uint16([[0, 65535], [0, 65535]]))
    even = save(tmp_path / "even.tga", np.full((3, 5, 3), 255, np.uint8))
    paint, notes = read_masks({4: ramp, 2: even})
    share = np.linspace(0, 1, 5)
    np.testing.assert_allclose(paint.to_dense([4])[..., 0], [share / (1 + share)] * 3, atol=1e-4)
    assert notes == ["ramp.png resampled from 2 x 2 to 5 x 3"]
    assert read_masks({4: ramp, 2: even}, (9, 7))[0].shape == (9, 7)


def test_a_mask_painted_on_transparency(tmp_path):
    pixels = filled(255, 255, 255, 0)
    pixels[1, 2, 3] = 255
    paint, notes = read_masks({0: save(tmp_path / "road.png", pixels)})
    np.testing.assert_array_equal(paint.to_dense([0])[..., 0], pixels[..., 3] / 255)
    assert "its alpha is read as the mask" in notes[0]


@pytest.mark.parametrize(
    "write",
    [
        lambda path: save(path, IDS),
        lambda path: save(path, IDS.astype(np.uint16)),
        lambda path: save(path, np.dstack([IDS] * 3)),
        lambda path: save(path, np.dstack([IDS, IDS * 0, IDS * 0, IDS | 255])),
        lambda path: save(path.with_suffix(".exr"), IDS.astype(np.float32)),
        lambda path: save_palette(path, IDS, [(0, 200, 0), (90, 90, 90), (0, 0, 255)]),
        lambda path: save_palette(path, IDS, [(255,) * 3, (128,) * 3, (0,) * 3]),
        lambda path: save_palette(path, 2 - IDS, [(2,) * 3, (1,) * 3, (0,) * 3]),
    ],
    ids=["grey", "16-bit", "rgb", "red", "float", "palette", "visible greys", "optimised greys"],
)
def test_id_maps_however_they_were_saved(tmp_path, write):
    paint, _ = read_id_map(write(tmp_path / "ids.png"), [8, 1, 5])
    np.testing.assert_array_equal(paint.to_dense([8, 1, 5]), np.eye(3)[IDS])


@pytest.mark.parametrize("shape", [(70, 33), (150, 300)])
def test_a_resampled_id_map_invents_no_layer_between_two_ids(tmp_path, shape):
    ids = np.zeros((100, 100), np.uint8)
    ids[:, 50:] = 255
    paint, _ = read_id_map(save(tmp_path / "ids.png", ids), range(256), shape)
    assert paint.layer_ids() == {0, 255}
    assert (paint.read(paint.window).planes.sum(axis=0) == FULL).all()
    assert paint.to_dense([255]).mean() == pytest.approx(0.5, abs=1e-3)


def test_bad_id_maps_are_named(tmp_path):
    with pytest.raises(TerrainError, match=r"ids\.png: id 2 at column 2, row 0 .*0 to 1"):
        read_id_map(save(tmp_path / "ids.png", IDS), [0, 1])
    with pytest.raises(TerrainError, match=r"ids\.png: .*in colour"):
        read_id_map(save(tmp_path / "ids.png", noise((4, 4, 3))), range(256))
    with pytest.raises(TerrainError, match=r"ids\.exr: id 0\.5"):
        read_id_map(save(tmp_path / "ids.exr", IDS / np.float32(2)), [0, 1])


def test_a_map_past_the_control_limit_needs_a_smaller_shape(tmp_path):
    source = save(tmp_path / "wide.png", np.full((2, 4098), 255, np.uint8))
    with pytest.raises(TerrainError, match=r"wide\.png: .*4098 x 2.*4097"):
        read_masks({0: source})
    assert (read_masks({0: source}, (2, 100))[0].to_dense([0]) == 1).all()
