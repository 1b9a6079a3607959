import struct
import zipfile

import numpy as np
import pytest
from PIL import Image

from terrain_splat_addon.base.inputs import collecting_inputs
from terrain_splat_addon.errors import TerrainError
from terrain_splat_addon.pictures.images.read import image_size, read_image
from terrain_splat_addon.pictures.images.source import ImageSource
from tests.support.pictures import noise, save


def psd(path, pixels, *, packed=False, version=1, mode=None, merged=True, transparent=False):
    height, width, channels = pixels.shape
    mode = mode or (3 if channels > 2 else 1)
    header = b"8BPS" + struct.pack(">H6xHIIHH", version, channels, height, width, pixels.itemsize * 8, mode)
    resources = b"8BIM" + struct.pack(">HB2sxI3sx", 1000, 2, b"ab", 3, b"odd")
    resources += b"8BIM" + struct.pack(">HHIIBx", 1057, 0, 5, 1, merged)
    length = ">Q" if version == 2 else ">I"
    layers = struct.pack(length, 2) + struct.pack(">h", -1) if transparent else b""
    planes = np.moveaxis(pixels, -1, 0).astype(pixels.dtype.newbyteorder(">"))
    rows = [row.tobytes() for plane in planes for row in plane]
    if packed:
        rows = [bytes([len(row) - 1]) + row for row in rows]
        rows.insert(0, np.array([len(row) for row in rows], f">u{2 * version}").tobytes())
    sections = struct.pack(">II", 0, len(resources)) + resources + struct.pack(length, len(layers)) + layers
    path.write_bytes(header + sections + struct.pack(">H", packed) + b"".join(rows))
    return ImageSource(path)


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize(("kind", "channels"), [("u1", 3), ("u1", 5), ("u2", 1), ("u2", 4), ("f4", 3)])
def test_a_psd_is_read_in_its_own_precision(tmp_path, kind, channels, version, packed):
    pixels = (np.random.default_rng(1).random((5, 7, channels)) * {"u1": 255, "u2": 65535, "f4": 1}[kind]).astype(kind)
    source = psd(tmp_path / "a.psd", pixels, packed=packed, version=version)
    assert image_size(source) == (7, 5)
    assert np.array_equal(read_image(source), pixels[..., :4])
    if (kind, channels, version) == ("u1", 3, 1):
        with Image.open(source.path) as independent:
            assert np.array_equal(independent, pixels)


def test_a_transparent_psd_loses_its_white_matte(tmp_path):
    over_white = np.full((2, 2, 4), (227, 177, 127, 128), np.uint8)
    pixel = read_image(psd(tmp_path / "a.psd", over_white, transparent=True))[0, 0]
    assert pixel.tolist() == pytest.approx([200, 100, 0, 128], abs=1)


def test_a_psd_that_cannot_be_read_says_why(tmp_path):
    path, pixels = tmp_path / "a.psd", noise((4, 4, 4))
    with pytest.raises(TerrainError, match=r"a\.psd: .*Maximize Compatibility"):
        read_image(psd(path, pixels, merged=False))
    with pytest.raises(TerrainError, match="neither RGB nor greyscale"):
        read_image(psd(path, pixels, mode=4))
    for packed in False, True:
        whole = psd(path, pixels, packed=packed).path.read_bytes()
        for length in range(5, len(whole) - 1, 7):
            with pytest.raises(TerrainError, match="truncated"):
                read_image(ImageSource(path, whole[:length]))


def test_a_zip_reads_as_a_folder(tmp_path):
    pixels, path = noise((4, 4, 3)), tmp_path / "Rock.ZIP"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("maps\\rock.png", save(tmp_path / "a.png", pixels).path.read_bytes())
    with collecting_inputs() as inputs:
        assert np.array_equal(read_image(ImageSource(path / "maps/rock.png")), pixels)
    assert inputs == {path}
    with pytest.raises(TerrainError, match=r"holds no file 'sand\.png'"):
        read_image(ImageSource(path / "sand.png"))
    with pytest.raises(TerrainError, match="name a picture inside it"):
        read_image(ImageSource(path))
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(TerrainError, match=r"Rock\.ZIP: cannot unpack"):
        read_image(ImageSource(path / "maps/rock.png"))
