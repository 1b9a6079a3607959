"""Picture files written, and blocks decoded, without the product's code."""

import struct
import zlib

import numpy as np
import OpenEXR
import texture2ddecoder
import tifffile
from PIL import Image

from terrain_splat_addon.pictures.images.source import ImageSource


def save(path, pixels, **options):
    """Write `pixels` in their own precision, in the format of the suffix."""
    pixels = np.atleast_3d(pixels)
    channels, suffix = pixels.shape[2], path.suffix.lower()
    plain = pixels[..., 0] if channels == 1 else pixels
    if suffix == ".png":
        path.write_bytes(png(pixels))
    elif suffix in (".tif", ".tiff"):
        tifffile.imwrite(path, plain, **{"photometric": "rgb" if channels > 2 else "minisblack", **options})
    elif suffix == ".exr":
        names = options.pop("names", ("Y", "YA", "RGB", "RGBA")[channels - 1])
        planes = {name: pixels[..., index].copy() for index, name in enumerate(names)}
        OpenEXR.File(options, planes).write(str(path))
    elif suffix in (".raw", ".r16", ".r32"):
        path.write_bytes(pixels.tobytes())
    else:
        Image.fromarray(plain).save(path, **options)
    return ImageSource(path)


def png(pixels, claimed_size=None):
    """With the Sub filter, so that a reader that mistakes the pixel size fails."""
    height, width, channels = pixels.shape
    stored = pixels.astype(pixels.dtype.newbyteorder(">"), order="C").view(np.uint8)
    rows = np.diff(stored, axis=1, prepend=np.uint8(0)).reshape(height, -1)
    kind = (0, 4, 2, 6)[channels - 1]
    chunks = {
        b"IHDR": struct.pack(">IIBB3x", *(claimed_size or (width, height)), 8 * pixels.itemsize, kind),
        b"IDAT": zlib.compress(np.insert(rows, 0, 1, axis=1).tobytes(), 1),
        b"IEND": b"",
    }
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))
        for name, data in chunks.items()
    )


def save_palette(path, indices, palette):
    image = Image.fromarray(np.asarray(indices, np.uint8))
    image.putpalette(np.asarray(palette, np.uint8).tobytes())
    image.save(path)
    return ImageSource(path)


def noise(shape, dtype=np.uint8, seed=0):
    random = np.random.default_rng(seed)
    if np.dtype(dtype).kind == "f":
        return random.random(shape).astype(dtype)
    return random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)


def hills(size, seed=0):
    """A tiling height field in 0..1 with detail at every scale."""
    frequency = np.hypot(*np.meshgrid(np.fft.fftfreq(size), np.fft.fftfreq(size))) + 2 / size
    field = np.fft.ifft2(np.fft.fft2(noise((size, size), float, seed)) / frequency**2).real
    return (field - field.min()) / np.ptp(field)


def ground(size, seed=0):
    """RGBA bytes that vary as a ground texture does: mostly in brightness."""
    color = hills(size, seed)[..., None] * (160, 140, 90) + hills(size, seed + 1)[..., None] * (10, 50, 20) + 30
    return np.dstack([color, hills(size, seed + 2) * 255]).astype(np.uint8)


def normal_map(heights, depth):
    """OpenGL style: x to the right, y up the picture."""
    right, down = ((np.roll(heights, -1, axis) - np.roll(heights, 1, axis)) * depth / 2 for axis in (1, 0))
    vectors = np.dstack([-right, down, np.ones_like(right)])
    return np.rint(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True) * 127.5 + 127.5).astype(np.uint8)


def decode_independently(texture, level=0, layer=0):
    """RGBA [row, column, channel], by OpenGL for ETC2 and otherwise by texture2ddecoder."""
    kind, (width, height), data = texture.format, texture.mip_size(level), texture.image(level, layer)
    if kind.codec == "raw":
        return np.frombuffer(data, np.uint8).reshape(height, width, -1)
    if kind.codec == "etc2":
        from tests.support.gl import decode_etc2

        return decode_etc2(data, width, height, has_alpha=kind.channels == 4)
    columns, rows = (max(width, 8), max(height, 8)) if kind.codec == "pvrtc" else (width, height)
    if kind.codec == "astc":
        bgra = texture2ddecoder.decode_astc(data, columns, rows, kind.block_width, kind.block_height)
    elif kind.codec == "bc7":
        bgra = texture2ddecoder.decode_bc7(data, columns, rows)
    else:
        bgra = texture2ddecoder.decode_pvrtc(data, columns, rows, False)
    return np.frombuffer(bgra, np.uint8).reshape(rows, columns, 4)[:height, :width, [2, 1, 0, 3]]


def psnr(first, second):
    return 10 * np.log10(255**2 / max(np.mean((first.astype(float) - second) ** 2), 1e-9))
