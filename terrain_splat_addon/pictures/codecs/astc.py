"""ASTC, by Arm's encoder."""

import functools
import os

import astc_encoder as arm
import numpy as np

from ..images.color import Bytes
from .formats import PixelFormat

# Set this to 1 where several exports already share the cores. The bytes do not depend on it.
THREADS_VARIABLE = "TERRAIN_SPLAT_THREADS"
# Starting native threads costs more than it saves on a small mip.
LEAST_THREADED_PIXELS = 32 * 32


def encode(pixels: Bytes, pixel_format: PixelFormat, effort: str) -> bytes:
    height, width, _ = pixels.shape
    context = _context(pixel_format, effort, _threads() if width * height >= LEAST_THREADED_PIXELS else 1)
    return context.compress(arm.ASTCImage(arm.ASTCType.U8, width, height, 1, pixels.tobytes()), arm.ASTCSwizzle())


def decode(data: bytes, pixel_format: PixelFormat, width: int, height: int) -> Bytes:
    image = arm.ASTCImage(arm.ASTCType.U8, width, height, 1)
    _context(pixel_format, None, 1).decompress(data, image, arm.ASTCSwizzle())
    return np.frombuffer(image.data or b"", np.uint8).reshape(height, width, 4)


def _threads() -> int:
    asked = os.environ.get(THREADS_VARIABLE, "")
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, max(1, int(asked))) if asked.isdecimal() else cores


@functools.lru_cache(maxsize=8)
def _context(pixel_format: PixelFormat, effort: str | None, threads: int) -> arm.ASTCContext:
    """Return an encoder or, with no effort, a decoder."""
    profile = arm.ASTCProfile.LDR_SRGB if pixel_format.srgb else arm.ASTCProfile.LDR
    quality = arm.ASTCQualityPreset[(effort or "fastest").upper()]
    flags = arm.ASTCConfigFlags.SELF_DECOMPRESS_ONLY if effort else arm.ASTCConfigFlags.DECOMPRESS_ONLY
    config = arm.ASTCConfig(profile, pixel_format.block_width, pixel_format.block_height, 1, quality, flags)
    return arm.ASTCContext(config, threads)
