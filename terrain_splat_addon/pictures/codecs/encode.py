"""Encoding and decoding in any of our pixel formats."""

from collections.abc import Sequence
from types import ModuleType

import numpy as np

from ..images.color import Bytes
from .formats import PixelFormat, Texture


def encode_texture(mips: Sequence[Bytes], pixel_format: PixelFormat, effort: str) -> Texture:
    """Return a 2D texture from RGBA mips of [row, column, channel]."""
    height, width, _ = mips[0].shape
    if pixel_format.codec == "raw":
        data = tuple(mip.tobytes() for mip in mips)
    else:
        data = tuple(_codec(pixel_format).encode(mip, pixel_format, effort) for mip in mips)
    return Texture(pixel_format, width, height, 0, data)


def decode_image(texture: Texture, mip: int = 0, layer: int = 0) -> Bytes:
    """Return one image as the GPU sees it, before any sRGB decoding, as [row, column, channel]."""
    width, height = texture.mip_size(mip)
    if texture.format.codec == "raw":
        return np.frombuffer(texture.image(mip, layer), np.uint8).reshape(height, width, -1)
    return _codec(texture.format).decode(texture.image(mip, layer), texture.format, width, height)


def decode_mips(texture: Texture, layer: int = 0) -> list[Bytes]:
    return [decode_image(texture, mip, layer) for mip in range(len(texture.mips))]


def _codec(pixel_format: PixelFormat) -> ModuleType:
    """Import the codec late, as a cached export encodes nothing."""
    codec: ModuleType
    match pixel_format.codec:
        case "astc":
            from . import astc as codec
        case "etc2":
            from . import etc2 as codec
        case "bc7":
            from . import bc7 as codec
        case "pvrtc":
            from . import pvrtc as codec
    return codec
