"""The pixel formats that we write, and a texture in one of them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..images.color import Bytes


@dataclass(frozen=True)
class PixelFormat:
    name: str
    vk_format: int
    srgb: bool
    # "raw", "astc", "etc2", "pvrtc" or "bc7".
    codec: str
    channels: int
    block_width: int
    block_height: int
    block_bytes: int

    def image_bytes(self, width: int, height: int) -> int:
        """Return the size of one layer of one mip. A PVRTC image has at least 2 x 2 blocks."""
        least = 2 if self.codec == "pvrtc" else 1
        columns, rows = -(-width // self.block_width), -(-height // self.block_height)
        return max(least, columns) * max(least, rows) * self.block_bytes


def _both(name: str, linear: int, srgb: int, codec: str, channels: int, block: int, size: int) -> list[PixelFormat]:
    return [
        PixelFormat(name, linear, False, codec, channels, block, block, size),
        PixelFormat(f"{name}_srgb", srgb, True, codec, channels, block, block, size),
    ]


_ASTC_VK_FORMATS = {4: 157, 5: 161, 6: 165, 8: 171, 10: 179, 12: 183}

FORMATS = {
    pixel_format.name: pixel_format
    for pixel_format in (
        PixelFormat("r8", 9, False, "raw", 1, 1, 1, 1),
        PixelFormat("rg8", 16, False, "raw", 2, 1, 1, 2),
        *_both("rgba8", 37, 43, "raw", 4, 1, 4),
        *_both("bc7", 145, 146, "bc7", 4, 4, 16),
        *_both("etc2_rgb", 147, 148, "etc2", 3, 4, 8),
        *_both("etc2_rgba", 151, 152, "etc2", 4, 4, 16),
        *_both("pvrtc_4bpp", 1000054001, 1000054005, "pvrtc", 4, 4, 8),
        *(each for n, vk in _ASTC_VK_FORMATS.items() for each in _both(f"astc_{n}x{n}", vk, vk + 1, "astc", 4, n, 16)),
    )
}


def format_named(name: str, *, srgb: bool) -> PixelFormat:
    return FORMATS[f"{name}_srgb" if srgb else name]


@dataclass(frozen=True)
class Texture:
    format: PixelFormat
    width: int
    height: int
    # 0 for a plain 2D texture.
    layer_count: int
    # The largest mip comes first, and each holds all layers.
    mips: tuple[bytes, ...]

    @property
    def gpu_bytes(self) -> int:
        return sum(map(len, self.mips))

    def mip_size(self, mip: int) -> tuple[int, int]:
        """Return a mip's width and height."""
        return max(1, self.width >> mip), max(1, self.height >> mip)

    def image(self, mip: int = 0, layer: int = 0) -> bytes:
        size = self.format.image_bytes(*self.mip_size(mip))
        return self.mips[mip][layer * size : (layer + 1) * size]


def from_bgra(data: bytes, width: int) -> Bytes:
    """Turn the output of texture2ddecoder into RGBA [row, column, channel]."""
    return np.frombuffer(data, np.uint8).reshape(-1, width, 4).take([2, 1, 0, 3], axis=-1)


def uncompressed_texture(mips: Sequence[Bytes], srgb: bool = False) -> Texture:
    """Return a 2D texture from mips of [row, column, channel], with 1, 2 or 4 channels."""
    height, width, channels = mips[0].shape
    pixel_format = format_named({1: "r8", 2: "rg8", 4: "rgba8"}[channels], srgb=srgb)
    data = tuple(mip.astype(np.uint8, casting="safe", copy=False).tobytes() for mip in mips)
    return Texture(pixel_format, width, height, 0, data)


def array_texture(layers: Sequence[Texture]) -> Texture:
    """Return an array of 2D textures that agree in format and size."""
    first = layers[0]
    mips = tuple(b"".join(images) for images in zip(*(layer.mips for layer in layers), strict=True))
    return Texture(first.format, first.width, first.height, len(layers), mips)
