from dataclasses import replace

import numpy as np
import pytest

from terrain_splat_addon.base.cache import Cache
from terrain_splat_addon.errors import TerrainError
from terrain_splat_addon.export.engines import ENGINES
from terrain_splat_addon.export.layers.arrays import build_arrays, layer_mips
from terrain_splat_addon.export.layers.finish import Finish
from terrain_splat_addon.export.layers.notes import note_lines
from terrain_splat_addon.export.layers.pictures import encode_picture, stage_levels
from terrain_splat_addon.pictures.images.source import ImageSource
from terrain_splat_addon.terrain.model.export_settings import TARGETS, ExportSettings
from terrain_splat_addon.terrain.model.layer import Layer
from tests.support.pictures import decode_independently, ground, hills, noise, normal_map, psnr, save

SMALL = ExportSettings(layer_size=32, effort="fast")


def levels_of(settings=SMALL, **fields):
    return layer_mips(Layer(0, **fields), settings, finish=Finish(with_height=True))


def checker(first, second, size=32):
    return np.where((np.indices((size, size)).sum(axis=0) % 2)[..., None], first, second).astype(np.uint8)


@pytest.fixture
def material(tmp_path):
    return Layer(
        0,
        albedo=save(tmp_path / "albedo.png", ground(32)[..., :3]),
        normal=save(tmp_path / "normal.png", normal_map(hills(32), 4)),
        height=save(tmp_path / "height.png", (hills(32) * 65535).astype(np.uint16)),
        roughness=save(tmp_path / "roughness.png", (hills(32, 5) * 100 + 100).astype(np.uint8)),
    )


def test_mixed_sizes_and_modes_become_one_array(tmp_path):
    tilted = save(tmp_path / "normal.png", np.full((64, 64, 3), (204, 128, 230), np.uint8))
    layers = [
        Layer(0, "rgb", save(tmp_path / "a.png", np.full((512, 512, 3), (200, 10, 30), np.uint8)), normal=tilted),
        Layer(1, "rgba", save(tmp_path / "b.png", np.full((1024, 1024, 4), (5, 90, 60, 0), np.uint8)), normal=tilted),
        Layer(2, "grey", save(tmp_path / "c.png", np.full((200, 300), 77, np.uint8))),
    ]
    steps = []
    arrays = build_arrays(layers, ExportSettings(), "android", finish=Finish(), cache=None, progress=steps.append)
    assert arrays.albedo.format.name == "astc_8x8_srgb"
    assert not arrays.normal.format.srgb
    for texture in arrays.albedo, arrays.normal:
        assert (texture.width, texture.height, texture.layer_count, len(texture.mips)) == (512, 512, 3, 10)
    for layer, color in enumerate([(200, 10, 30, 255), (5, 90, 60, 255), (77, 77, 77, 255)]):
        assert (decode_independently(arrays.albedo, 0, layer) == color).all()
    assert (decode_independently(arrays.normal, 0, 2)[..., :2] == 128).all()
    assert not any("albedo resized" in note for note in arrays.layers[0].notes)
    assert "albedo resized from 1024 x 1024" in arrays.layers[1].notes
    assert arrays.layers[2].notes == ("albedo resized from 300 x 200", "no normal or roughness map")
    assert steps == pytest.approx([1 / 3, 2 / 3, 1])


@pytest.mark.parametrize("target", TARGETS)
def test_the_figures_and_the_preview_are_true_to_the_shipped_blocks(material, target):
    arrays = build_arrays([Layer(1), material], SMALL, target, finish=Finish(with_height=True), cache=None)
    albedo, normal = decode_independently(arrays.albedo, 0, 1), decode_independently(arrays.normal, 0, 1)
    x, y, roughness = (normal[..., arrays.normal_layout.index(name)] for name in "xyr")
    shipped = np.dstack([x, y]) / 127.5 - 1
    shipped = np.dstack([shipped, np.sqrt(1 - (shipped**2).sum(axis=-1))])
    source = normal_map(hills(32), 4) / 127.5 - 1
    cosines = (shipped * source).sum(axis=-1) / np.linalg.norm(source, axis=-1)
    angle = np.degrees(np.arccos(cosines.clip(-1, 1))).mean()
    assert arrays.layers[1].normal_error == pytest.approx(angle, abs=0.1)
    assert angle < (12 if target in ("android", "ios", "ios-pvrtc") else 6)
    assert arrays.layers[1].psnr == pytest.approx(min(99, psnr(albedo[..., :3], ground(32)[..., :3])), abs=0.1)
    assert np.corrcoef(albedo[..., 3].ravel(), hills(32).ravel())[0, 1] > 0.9
    unencoded = layer_mips(material, SMALL, finish=Finish()).normal[0][..., 2].astype(int)
    assert np.abs(roughness - unencoded).mean() < (20 if target == "android-etc2" else 10)

    preview = layer_mips(material, SMALL, finish=Finish(with_height=True), target=target)
    assert [level.shape for level in preview.normal] == [(32 >> level, 32 >> level, 4) for level in range(6)]
    np.testing.assert_allclose(preview.albedo[0].astype(int), albedo, atol=1)
    np.testing.assert_allclose(preview.normal[0].astype(int), np.dstack([x, y, roughness, x | 255]), atol=1)


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("with_height", [False, True])
def test_flat_layers_show_their_colours_at_every_level(target, with_height):
    layers = [Layer(0, color=(0.5, 0.0, 1.0)), Layer(1, color=(0.05, 0.3, 0.1))]
    arrays = build_arrays(layers, SMALL, target, finish=Finish(with_height), cache=None)
    # Translucent PVRTC colours have 4 bits or fewer.
    tolerance = 9 if with_height and target == "ios-pvrtc" else 4
    for layer, color in enumerate([(188, 0, 255), (63, 149, 89)]):
        assert arrays.layers[layer].mean_color == pytest.approx(layers[layer].color)
        for level in range(6):
            decoded = decode_independently(arrays.albedo, level, layer).astype(int)
            assert np.abs(decoded - (*color, 128 if with_height else 255)).max() <= tolerance


@pytest.mark.parametrize("source_size", [32, 64])
def test_colour_is_averaged_in_linear_light_and_alpha_is_not_opacity(tmp_path, source_size):
    packed = save(tmp_path / "packed.png", checker((255, 0, 0, 0), (0, 255, 0, 200), source_size))
    assert (levels_of(albedo=packed, height=packed).albedo[1] == (188, 188, 0, 100)).all()


def test_averaged_normals_are_unit_length(tmp_path):
    # The mean of (0.8, 0, 0.6) and (0, 0, 1) points along (0.447, 0, 0.894).
    source = save(tmp_path / "normal.png", checker((230, 128, 204), (128, 128, 255)))
    assert levels_of(normal=source).normal[1][0, 0, 0] == pytest.approx(127.5 + 0.447 * 127.5, abs=1)


def test_directx_and_two_channel_normals_give_the_same_layer(tmp_path):
    opengl = normal_map(hills(32), 4)
    expected = levels_of(normal=save(tmp_path / "gl.png", opengl)).normal[0].astype(int)
    np.testing.assert_allclose(expected[..., :2], opengl[..., :2], atol=1)
    directx = save(tmp_path / "dx.png", opengl ^ np.uint8([0, 255, 0]))
    np.testing.assert_allclose(levels_of(normal=directx, normal_convention="directx").normal[0], expected, atol=1)
    no_blue = save(tmp_path / "bc5.png", opengl * np.uint8([1, 1, 0]))
    np.testing.assert_allclose(levels_of(normal=no_blue).normal[0], expected, atol=1)


@pytest.mark.parametrize("layout", ["1y0x", "1yyx", "1y1x", "0yzx", "xyh", "xy1", "signed"])
def test_normals_are_found_wherever_they_are_stored(tmp_path, layout):
    opengl = normal_map(hills(32), 4)
    if layout == "signed":
        source = save(tmp_path / "a.tif", np.float32(opengl / 127.5 - 1))
    else:
        planes = dict(zip("xyz", np.moveaxis(opengl, -1, 0), strict=True))
        planes |= {name: np.full((32, 32), value, np.uint8) for name, value in {"0": 0, "h": 128, "1": 255}.items()}
        source = save(tmp_path / "a.png", np.dstack([planes[name] for name in layout]))
    np.testing.assert_allclose(levels_of(normal=source).normal[0][..., :2].astype(int), opengl[..., :2], atol=1)


def test_gloss_is_inverted_roughness_and_is_cached_apart(tmp_path):
    layer, cache = Layer(0, roughness=save(tmp_path / "gloss.png", np.full((32, 32), 55, np.uint8))), Cache()
    for invert, expected in (False, 55), (True, 200):
        levels = layer_mips(replace(layer, invert_roughness=invert), SMALL, finish=Finish(), cache=cache)
        assert (levels.normal[0][..., 2] == expected).all()
    assert (levels_of(invert_roughness=True).normal[0] == levels_of().normal[0]).all()


def test_a_note_is_given_once_for_all_the_maps_and_layers_that_share_it(material):
    arrays = build_arrays([material], replace(SMALL, layer_size=8), "raw", finish=Finish(with_height=True), cache=None)
    assert arrays.layers[0].notes == ("albedo, height, normal and roughness resized from 32 x 32",)
    notes = {f"l{n}": ["all", *["most"] * (n > 0), *["few"] * (n < 2)] for n in range(12)}
    assert note_lines(notes) == ["All: every layer", "Few: l0, l1", "Most: l1, l2, l3, l4, l5, l6, l7, 4 more"]


def test_channels(tmp_path):
    source = save(tmp_path / "packed.png", np.full((4, 4, 4), (10, 20, 240, 40), np.uint8))
    for channel, value in {"auto": 90, "red": 10, "green": 20, "blue": 240, "alpha": 40}.items():
        levels = levels_of(height=source, height_channel=channel, roughness=source, roughness_channel=channel)
        assert (levels.albedo[0][0, 0, 3], levels.normal[0][0, 0, 2]) == (value, value)
    normal = save(tmp_path / "normal.png", np.full((4, 4, 4), (128, 128, 255, 40), np.uint8))
    assert levels_of(normal=normal, height=normal).albedo[0][0, 0, 3] == 40
    assert levels_of(albedo=source).albedo[0][0, 0, 3] == 128


def test_float_albedo_is_linear_and_16_bits_are_srgb(tmp_path):
    for name, value in ("a.exr", np.float32(0.5)), ("a.png", np.uint16(188 * 257)):
        assert (levels_of(albedo=save(tmp_path / name, np.full((4, 4, 3), value))).albedo[0][..., :3] == 188).all()


def test_mips_and_normals_can_be_left_out(material):
    settings = replace(SMALL, mips=False, normals=False, albedo_block="5x5")
    arrays = build_arrays([material, Layer(1)], settings, "ios", finish=Finish(), cache=None)
    assert (arrays.normal, arrays.layers[0].normal_error) == (None, None)
    assert [len(level) for level in arrays.albedo.mips] == [2 * 7 * 7 * 16]
    assert (layer_mips(material, settings, finish=Finish()).normal[0][..., :2] == 128).all()


def test_errors_name_the_layer_and_the_file(tmp_path, material):
    for fields, cause in (
        ({"albedo": ImageSource(tmp_path / "gone.png")}, "gone.png: cannot open"),
        ({"normal": material.height}, "height.png: a grey picture is not a normal map"),
        ({"height": material.albedo, "height_channel": "alpha"}, "albedo.png: height_channel is alpha"),
    ):
        with pytest.raises(TerrainError, match=f"layer 'moss': .*{cause}"):
            levels_of(name="moss", **fields)


def test_targets_that_cannot_load_are_refused():
    def check_targets(settings):
        ENGINES[settings.engine].refuse(settings)

    for engine in "godot", "three":
        with pytest.raises(TerrainError, match=f"ios-pvrtc cannot load in engine {engine}.*use ios"):
            check_targets(ExportSettings(engine=engine, targets=("raw", "ios-pvrtc")))
    with pytest.raises(TerrainError, match=r"normal_block 6x6 .*use 4x4 or 8x8"):
        check_targets(ExportSettings(engine="godot", normal_block="6x6"))
    check_targets(ExportSettings(engine="godot", targets=("android-etc2",), normal_block="6x6"))
    check_targets(ExportSettings(engine="unity", targets=TARGETS, normal_block="6x6"))


@pytest.mark.parametrize(
    ("target", "shape"), [("raw", (20, 50)), ("android", (16, 64)), ("android-etc2", (16, 64)), ("ios-pvrtc", (64, 64))]
)
def test_a_picture_gets_a_size_that_its_codec_can_load(tmp_path, target, shape):
    pixels = np.full((20, 50, 4), (200, 100, 30, 255), np.uint8)
    pixels[:10, :25, 3] = 0
    source = save(tmp_path / "stage.png", pixels)
    levels = stage_levels(source, srgb=True, target=target, wrap=False)
    assert (levels[0].shape, levels[-1].shape) == ((*shape, 4), (1, 1, 4))
    options = {"srgb": True, "target": target, "settings": ExportSettings(), "cache": None, "wrap": False}
    texture = encode_picture(pixels, **options)
    assert texture == encode_picture(source, **options)
    decoded = decode_independently(texture).astype(int)
    assert np.abs(decoded[shape[0] // 4, shape[1] // 4] - (200, 100, 30, 0)).max() <= 9
    assert np.abs(decoded[-5, -5] - (200, 100, 30, 255)).max() <= 4


def test_linear_pictures_are_averaged_as_stored_and_large_ones_are_capped(tmp_path):
    source = save(tmp_path / "detail.png", checker([0], [200]))
    assert (stage_levels(source, srgb=False)[1] == (100, 100, 100, 255)).all()
    assert stage_levels(save(tmp_path / "long.png", noise((4, 8192))), srgb=False)[0].shape == (2, 4096, 4)
