"""The sRGB transfer function, and conversions between stored values and 0..1."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float32]
Bytes = NDArray[np.uint8]


def srgb_to_linear(values: ArrayLike) -> Floats:
    srgb = np.asarray(values, np.float32)
    curve = ((np.maximum(srgb, 0.04045) + 0.055) / 1.055) ** 2.4
    return np.where(srgb <= 0.04045, srgb / 12.92, curve).astype(np.float32, copy=False)


def linear_to_srgb(values: ArrayLike) -> Floats:
    linear = np.asarray(values, np.float32)
    curve = 1.055 * np.maximum(linear, 0.0031308) ** (1 / 2.4) - 0.055
    return np.where(linear <= 0.0031308, linear * 12.92, curve).astype(np.float32, copy=False)


def to_unit(pixels: NDArray) -> Floats:
    """Stored values as 0..1: integers over their type's range, floats clipped."""
    if pixels.dtype.kind == "f":
        return np.clip(pixels, 0, 1).astype(np.float32, copy=False)
    unit = pixels.astype(np.float32) / np.float32(np.iinfo(pixels.dtype).max)
    return np.maximum(unit, 0) if pixels.dtype.kind == "i" else unit


def to_bytes(unit: Floats) -> Bytes:
    return (np.clip(unit, 0, 1) * np.float32(255) + np.float32(0.5)).astype(np.uint8)


_LINEAR_OF_BYTE = srgb_to_linear(np.arange(256) / 255)


def to_linear(pixels: NDArray) -> Floats:
    """Stored colours in linear light: integers are sRGB, and floats are linear already."""
    if pixels.dtype == np.uint8:
        return _LINEAR_OF_BYTE.take(pixels)
    return to_unit(pixels) if pixels.dtype.kind == "f" else srgb_to_linear(to_unit(pixels))


def luminance(color: Any) -> Any:
    """Return the luminance of linear red, green and blue, which may be numbers or planes."""
    red, green, blue = color
    return red * np.float32(0.2126) + green * np.float32(0.7152) + blue * np.float32(0.0722)


def color_of(pixels: NDArray) -> NDArray:
    """Return the one or three colour channels of [row, column, channel]."""
    return pixels[..., : 1 if pixels.shape[-1] < 3 else 3]


def rgba_planes(pixels: NDArray, srgb: bool) -> Floats:
    """Return stored pixels of any kind as four planes of 0..1. With `srgb`, the colours are made linear."""
    planes = np.ones((4, *pixels.shape[:2]), np.float32)
    planes[:3] = (to_linear if srgb else to_unit)(np.moveaxis(color_of(pixels), -1, 0))
    if has_alpha(pixels):
        planes[3] = to_unit(pixels[..., -1])
    return planes


def has_alpha(pixels: NDArray) -> bool:
    return pixels.shape[-1] in (2, 4)


def is_grey(pixels: NDArray) -> bool:
    color = color_of(pixels)
    return all(np.array_equal(color[..., 0], color[..., channel]) for channel in range(1, color.shape[-1]))


def grey_of(pixels: NDArray) -> Floats:
    """Return the mean of the colour channels, as [row, column] in 0..1."""
    if is_grey(pixels):
        return to_unit(pixels[..., 0])
    return (to_unit(pixels[..., 0]) + to_unit(pixels[..., 1]) + to_unit(pixels[..., 2])) / np.float32(3)
