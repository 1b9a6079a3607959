"""ETC2, encoded by etcpak and decoded by texture2ddecoder."""

import etcpak
import numpy as np
import texture2ddecoder
from numpy.typing import NDArray

from ..images.color import Bytes
from .formats import PixelFormat, from_bgra

# What a pixel's index adds to its half block's colour, for each of the eight tables.
_MODIFIERS = np.array(
    [(a, b, -a, -b) for a, b in ((2, 8), (5, 17), (9, 29), (13, 42), (18, 60), (24, 80), (33, 106), (47, 183))],
    np.int32,
)


def encode(pixels: Bytes, pixel_format: PixelFormat, effort: str) -> bytes:
    """etcpak has one speed, so `effort` is not used."""
    padded = np.pad(pixels, ((0, -pixels.shape[0] % 4), (0, -pixels.shape[1] % 4), (0, 0)), "edge")
    height, width, _ = padded.shape
    compress = etcpak.compress_etc2_rgba if pixel_format.channels == 4 else etcpak.compress_etc2_rgb
    words = np.frombuffer(compress(padded.tobytes(), width, height), ">u8").reshape(height // 4, width // 4, -1).copy()
    colors = (np.ascontiguousarray(padded).view("<u4") & 0xFFFFFF).reshape(height // 4, 4, width // 4, 4)
    solid = (colors == colors[:, :1, :, :1]).all(axis=(1, 3))
    distinct, which = np.unique(colors[:, 0, :, 0][solid], return_inverse=True)
    words[solid, -1] = _solid_words(distinct)[which]
    return words.tobytes()


def decode(data: bytes, pixel_format: PixelFormat, width: int, height: int) -> Bytes:
    """etcpak has a decoder too, but in 0.9.15 it crashes the process."""
    decoder = texture2ddecoder.decode_etc2a8 if pixel_format.channels == 4 else texture2ddecoder.decode_etc2
    return from_bgra(decoder(data, width, height), width)


def _solid_words(colors: NDArray[np.uint32]) -> NDArray[np.uint64]:
    """Return the nearest block to each colour 0xBBGGRR. etcpak is up to 9/255 off, which tints a flat layer."""
    bases = np.arange(32, dtype=np.int32)
    reachable = ((bases << 3 | bases >> 2) + _MODIFIERS.reshape(-1, 1)).clip(0, 255)
    # [value, modifier, base]
    errors = np.square(np.arange(256)[:, None, None] - reachable)
    channels = colors[:, None] >> np.array([0, 8, 16]) & 255
    modifiers = errors.min(axis=2)[channels].sum(axis=1).argmin(axis=1)
    red, green, blue = errors.argmin(axis=2)[channels, modifiers[:, None]].T
    table, index = np.divmod(modifiers, 4)
    high = red << 27 | green << 19 | blue << 11 | table << 5 | table << 2 | 2
    low = (index >> 1) * 0xFFFF0000 | (index & 1) * 0xFFFF
    return high.astype(np.uint64) << np.uint64(32) | low.astype(np.uint64)
