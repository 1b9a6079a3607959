import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from terrain_splat_addon.pictures.codecs.encode import decode_image, encode_texture
from terrain_splat_addon.pictures.codecs.formats import FORMATS, Texture
from tests.support.pictures import decode_independently, ground, noise, psnr

COMPRESSED = [name for name, kind in FORMATS.items() if kind.codec != "raw"]


@pytest.mark.parametrize("name", COMPRESSED)
def test_an_independent_decoder_sees_the_picture_at_every_level(name):
    kind = FORMATS[name]
    levels = [ground(64)[:size, :size] for size in (64, 32, 16, 8, 4, 2, 1)]
    texture = encode_texture(levels, kind, "fast")
    for number, level in enumerate(levels):
        assert len(texture.mips[number]) == kind.image_bytes(len(level), len(level))
        decoded = decode_independently(texture, number)
        assert psnr(decoded[..., : kind.channels], level[..., : kind.channels]) > (23 if kind.block_width > 8 else 27)
        # ASTC decoders may round the last bit either way.
        assert np.abs(decoded.astype(int) - decode_image(texture, number)).max() <= (kind.codec == "astc")


@pytest.mark.parametrize("name", ["etc2_rgb", "etc2_rgba"])
def test_etc2_decodes_as_in_opengl_in_every_mode(name):
    texture = Texture(FORMATS[name], 126, 127, 0, (noise(FORMATS[name].image_bytes(126, 127)).tobytes(),))
    np.testing.assert_array_equal(decode_image(texture), decode_independently(texture))


@pytest.mark.parametrize(("name", "tolerance"), [("astc_8x8_srgb", 0), ("etc2_rgba", 3), ("pvrtc_4bpp", 4), ("bc7", 1)])
@given(color=st.tuples(*[st.integers(0, 255)] * 3))
def test_a_flat_colour_stays_itself(name, tolerance, color):
    pixels = np.full((8, 8, 4), (*color, 255), np.uint8)
    decoded = decode_independently(encode_texture([pixels], FORMATS[name], "medium"))
    assert np.abs(decoded.astype(int) - pixels).max() <= tolerance
    # A BC7 endpoint shares its lowest bit between colour and alpha.
    assert decoded[..., 3].min() >= (254 if name == "bc7" else 255)


def test_astc_bytes_do_not_depend_on_threads(monkeypatch):
    def encoded_with(threads):
        monkeypatch.setenv("TERRAIN_SPLAT_THREADS", threads)
        return encode_texture([ground(96)], FORMATS["astc_6x6"], "fast")

    assert encoded_with("1") == encoded_with("2")


@pytest.mark.parametrize("name", ["astc_8x8", "pvrtc_4bpp", "bc7"])
def test_more_effort_gives_a_closer_picture(name):
    pixels = ground(64)
    quick, slow = (encode_texture([pixels], FORMATS[name], effort) for effort in ("fastest", "thorough"))
    assert psnr(decode_independently(slow), pixels) > psnr(decode_independently(quick), pixels) + 0.1


def test_pvrtc_reaches_30_db_on_the_corpus(corpus):
    figures = []
    for pattern in "*_[Cc]ol*", "*alb*", "*diff*":
        for path in corpus.glob(f"materials/*/{pattern}"):
            # A sixteenth of each at 512 px; the benchmark takes them whole.
            pixels = np.asarray(
                Image.open(path).convert("RGB").resize((128, 128), box=(0, 0, 256, 256)).convert("RGBA")
            )
            decoded = decode_independently(encode_texture([pixels], FORMATS["pvrtc_4bpp_srgb"], "medium"))
            figures.append(psnr(decoded[..., :3], pixels[..., :3]))
    assert len(figures) == 16
    assert np.mean(figures) >= 30
