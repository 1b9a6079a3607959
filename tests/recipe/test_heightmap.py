import numpy as np
import pytest
import tifffile
from PIL import Image

from terrain_splat_addon.errors import TerrainError
from terrain_splat_addon.pictures.images.raw import RawLayout
from terrain_splat_addon.pictures.images.source import ImageSource
from terrain_splat_addon.terrain.recipe.heightmap import read_heightmap
from tests.support.pictures import hills, save

RAMP = np.tile(np.linspace(0, 1, 1025), (1025, 1))
RAMP16 = np.rint(RAMP * 65535).astype(np.uint16)
GEO_KEYS = (34735, "H", 4, (1, 1, 0, 0))


@pytest.mark.parametrize(
    ("name", "pixels"),
    [
        ("grey.png", RAMP16),
        ("rgb.png", np.dstack([RAMP16] * 3)),
        ("grey.tif", RAMP16),
        ("rgb.TIFF", np.dstack([RAMP16] * 3)),
        ("float.tif", RAMP.astype("f4")),
        ("float.exr", RAMP.astype("f4")),
        ("windows.RAW", RAMP16),
        ("mac.raw", RAMP16.astype(">u2")),
        ("float.raw", RAMP.astype("f4")),
        ("unreal.r16", RAMP16),
        ("gaea.r32", RAMP.astype("f4")),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_16_bit_ramp_keeps_its_1025_heights(tmp_path, name, pixels):
    heights, notes = read_heightmap(save(tmp_path / name, pixels), (-20, 380))
    assert heights.dtype == np.float32
    assert len(np.unique(heights[500])) == 1025
    assert np.abs(heights - (RAMP * 400 - 20)).max() < 0.004
    assert not notes


@pytest.mark.parametrize("name", ["coarse.png", "coarse.raw"])
def test_8_bit_input_gets_a_warning(tmp_path, name):
    pixels = (hills(64) * 255).astype(np.uint8)
    heights, (note,) = read_heightmap(save(tmp_path / name, pixels), (0, 255))
    np.testing.assert_allclose(heights, pixels, atol=0.5)
    assert note.startswith(f"{name}: 8-bit")


@pytest.mark.parametrize("widened", [False, True])
@pytest.mark.parametrize("levels", [12, 40, 120])
def test_8_bit_slopes_have_no_terraces(tmp_path, levels, widened):
    y, x = np.indices((200, 200)) / 199
    truth = levels * (0.6 * x + 0.2 * y + 0.05 * np.sin(5 * x + 4 * y)) + 20
    pixels = np.rint(truth).astype(np.uint8)
    heights, _ = read_heightmap(save(tmp_path / "a.png", pixels * np.uint16(257) if widened else pixels), (0, 255))
    assert np.abs(heights - pixels).max() <= 0.5
    assert np.diff(heights - truth).std() < 0.15 * np.diff(pixels - truth).std()


def test_8_bit_plateaus_stay_flat_beside_their_cliffs(tmp_path):
    pixels = np.uint8(np.indices((99, 99))[1] // 33 * 70)
    np.testing.assert_allclose(read_heightmap(save(tmp_path / "a.png", pixels), (0, 255))[0], pixels, atol=1e-4)


def test_a_picture_in_colour_is_no_heightmap_but_a_tinted_grey_is(tmp_path):
    words = (hills(64) * 65535).astype(np.uint16)
    with pytest.raises(TerrainError, match=r"packed\.png: .*in colour"):
        read_heightmap(save(tmp_path / "packed.png", np.uint8(np.dstack([words >> 8, words & 255, words * 0]))), None)
    heights, _ = read_heightmap(save(tmp_path / "sepia.png", np.dstack([words, words // 2, words * 0])), (0, 65535))
    np.testing.assert_allclose(heights, words, atol=0.01)


def test_a_geotiffs_metres_overrule_a_default_height(tmp_path):
    metres = np.uint16([[650, 3180], [700, 800]])
    source = save(tmp_path / "dem.tif", metres, extratags=[GEO_KEYS])
    np.testing.assert_array_equal(read_heightmap(source, (0, 100), prefer_metres=True)[0], metres)


def test_a_raw_file_that_is_not_square_needs_its_size(tmp_path):
    pixels = (hills(64)[:30] * 65535).astype(np.uint16)
    source = save(tmp_path / "strip.raw", pixels)
    np.testing.assert_allclose(read_heightmap(source, (0, 65535), RawLayout((64, 30)))[0], pixels, atol=0.01)
    for size in None, (64, 31):
        with pytest.raises(TerrainError, match=r"strip\.raw: 3840 bytes .*raw_size"):
            read_heightmap(source, (0, 1), RawLayout(size))


@pytest.mark.parametrize(
    ("dtype", "hole", "declared"),
    [
        ("f4", -3.4028234663852886e38, True),
        ("f8", -1.7976931348623157e308, True),
        ("f4", np.nan, True),
        ("f4", -9999, False),
        ("i2", -32768, False),
        ("i2", -500, True),
        ("u2", 65535, True),
    ],
)
def test_holes_in_an_elevation_model_are_filled_from_around_them(tmp_path, dtype, hole, declared):
    ground = (np.indices((50, 70)).sum(axis=0) * 5 + 1000).astype(dtype)
    model = ground.copy()
    model[20:30, 30:40] = model[0, 0] = hole
    tags = [GEO_KEYS, (42113, "s", 0, str(hole))] if declared else []
    heights, notes = read_heightmap(save(tmp_path / "dem.tif", model, extratags=tags), None)
    known = model == ground
    np.testing.assert_array_equal(heights[known], ground[known])
    assert np.abs(heights - ground).max() < 25
    assert "101 no-data pixels" in notes[0]


@pytest.mark.parametrize(("dtype", "hole"), [("u2", 0), ("i2", 0), ("f4", 0), ("f4", np.nan)])
@pytest.mark.parametrize("marked_by", ["alpha", "mask", "tiled mask"])
def test_holes_may_be_marked_by_alpha_or_a_mask(tmp_path, dtype, hole, marked_by):
    ground = (np.indices((50, 70)).sum(axis=0) * 5 + 1000).astype(dtype)
    model = ground.copy()
    model[20:30, 33:43] = hole
    known, path = model == ground, tmp_path / "dem.tif"
    if marked_by == "alpha":
        save(path, np.dstack([model, known * 255]).astype(dtype), extrasamples=["unassalpha"], extratags=[GEO_KEYS])
    else:
        save(path, model, extratags=[GEO_KEYS], metadata=None)
        layout = {"tile": (16, 32)} if marked_by == "tiled mask" else {}
        tifffile.imwrite(path, known, append=True, subfiletype=4, photometric="mask", compression="zlib", **layout)
    heights, notes = read_heightmap(ImageSource(path), None)
    np.testing.assert_array_equal(heights[known], ground[known])
    assert np.abs(heights - ground).max() < 25
    assert "100 no-data pixels" in notes[0]


def test_transparent_pixels_of_a_plain_picture_keep_their_heights(tmp_path):
    pixels = np.uint16([[[7, 0], [9, 1]], [[8, 0], [9, 1]]])
    heights, (note,) = read_heightmap(save(tmp_path / "a.png", pixels), (0, 65535))
    np.testing.assert_allclose(heights, pixels[..., 0])
    assert "2 transparent pixels" in note


def test_blanked_pixels_are_sea_around_a_shore_and_refused_behind_a_wall(tmp_path):
    shore = np.tile(np.arange(-5, 60).clip(0) * 1000, (9, 1)).astype(np.uint16)
    alpha = np.where(shore, 65535, 0).astype(np.uint16)
    heights, _ = read_heightmap(save(tmp_path / "a.png", np.dstack([shore, alpha])), (0, 65535))
    np.testing.assert_allclose(heights, shore, atol=0.01)
    with pytest.raises(TerrainError, match=r"b\.png: 54 transparent pixels hold no heights"):
        read_heightmap(save(tmp_path / "b.png", np.dstack([(65535 - shore) & alpha, alpha])), (0, 100))


def test_floats_from_0_to_1_rise_as_high_as_integers_do(tmp_path):
    shares = np.float32([[0, 0.25], [0.5, 1]])
    np.testing.assert_allclose(read_heightmap(save(tmp_path / "a.tif", shares), None)[0], 100 * shares)
    tidal_flat = save(tmp_path / "dem.tif", shares, extratags=[GEO_KEYS])
    np.testing.assert_array_equal(read_heightmap(tidal_flat, None)[0], shares)


def test_an_elevation_model_is_not_scaled_by_a_height_range(tmp_path):
    metres = np.float32([[65, 318], [70, 80]])
    heights, (note,) = read_heightmap(save(tmp_path / "dem.tif", metres), (0, 400))
    np.testing.assert_array_equal(heights, metres)
    assert "read as metres" in note
    with pytest.raises(TerrainError, match=r"dem\.tif: .*65 to 318.*remove height_range"):
        read_heightmap(ImageSource(tmp_path / "dem.tif"), (0, 100))


@pytest.mark.parametrize(
    ("pixels", "cause"),
    [([[1, np.nan], [2, 3]], "NaN"), ([[-9999] * 2] * 2, "every pixel is a no-data"), ([[1, 2]], "at least 2 x 2")],
)
def test_unusable_heightmaps_are_named(tmp_path, pixels, cause):
    with pytest.raises(TerrainError, match=rf"dem\.tif: .*{cause}"):
        read_heightmap(save(tmp_path / "dem.tif", np.float32(pixels)), None)


def test_the_corpus_heightmaps(corpus):
    paths = [path for path in (corpus / "heightmaps").iterdir() if path.suffix != ".md"]
    assert len(paths) == 8
    for path in paths:
        heights, notes = read_heightmap(ImageSource(path), None if path.suffix == ".tif" else (0, 255))
        if path.suffix == ".exr":
            assert (heights.min(), heights.max()) == pytest.approx((0, 255), abs=2)
        else:
            np.testing.assert_allclose(
                heights, np.atleast_3d(Image.open(path))[..., 0], atol=0.5 if path.suffix == ".png" else 1e-4
            )
        assert ["8-bit" in note for note in notes] == {".png": [True], ".tif": [False], ".exr": []}[path.suffix]
