"""BC7, encoded by etcpak."""

import etcpak
import numpy as np
from PIL import Image

from ..images.color import Bytes
from .formats import PixelFormat

# How many ways to split a block are tried, and how far its endpoints are refined.
_SEARCHES = {"fastest": (0, 0), "fast": (16, 0), "medium": (64, 0), "thorough": (64, 2), "exhaustive": (64, 4)}


def encode(pixels: Bytes, pixel_format: PixelFormat, effort: str) -> bytes:
    padded = np.pad(pixels, ((0, -pixels.shape[0] % 4), (0, -pixels.shape[1] % 4), (0, 0)), "edge")
    height, width, _ = padded.shape
    search = etcpak.BC7CompressBlockParams()
    # The encoder's default favours brightness, at the expense of heights and of a normal's x.
    search.init_linear_weights()
    search.m_max_partitions, search.m_uber_level = _SEARCHES[effort]
    return etcpak.compress_bc7(padded.tobytes(), width, height, search)


def decode(data: bytes, pixel_format: PixelFormat, width: int, height: int) -> Bytes:
    """Pillow decodes it, since the decoder of etcpak 0.9.15 crashes the process."""
    return np.asarray(Image.frombytes("RGBA", (width, height), data, "bcn", 7))
