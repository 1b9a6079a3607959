"""Colour planes: graded, packed as the bytes that an encoder takes, and compared with a decoded picture."""

import math

import numpy as np

from ...pictures.images.color import Bytes, Floats, linear_to_srgb, luminance, to_bytes

# Stands for infinity, which JSON lacks.
LOSSLESS_PSNR = 99.0


def graded(color: Floats, brightness: float, saturation: float, contrast: float) -> Floats:
    """Grade three planes in linear light. Contrast keeps the mean, and is a power so that no shade turns black."""
    if brightness == saturation == contrast == 1:
        return color
    color = color.clip(1e-6, 1)
    if contrast != 1:
        raised = color ** np.float32(contrast)
        color = raised * (_means(color) / _means(raised))
    grey = luminance(color)
    return ((grey + (color - grey) * np.float32(saturation)) * np.float32(brightness)).clip(0, 1)


def _means(planes: Floats) -> Floats:
    return planes.mean(axis=(1, 2), dtype=np.float64, keepdims=True).astype(np.float32)


def packed(planes: Floats, *, srgb: bool) -> Bytes:
    """Pack three or four planes as RGBA. With `srgb` the colours are in linear light; alpha is never converted."""
    pixels = np.full((*planes.shape[1:], 4), 255, np.uint8)
    for channel, plane in enumerate(planes):
        pixels[..., channel] = to_bytes(linear_to_srgb(plane) if srgb and channel < 3 else plane)
    return pixels


def psnr(original: Bytes, decoded: Bytes) -> float:
    difference = np.subtract(original, decoded, dtype=np.int32)
    squared = float(np.square(difference, out=difference).mean())
    return min(LOSSLESS_PSNR, 10 * math.log10(255**2 / squared)) if squared else LOSSLESS_PSNR
