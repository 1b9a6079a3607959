"""Tangent-space normals as planes of x (right), y (up the picture) and z, and their packing into RGBA."""

import numpy as np
from numpy.typing import NDArray

from ...pictures.images.color import Bytes, Floats, to_bytes, to_unit

# A height map has no unit. Its whole range is taken as this share of a repeat, unless that gives a steeper mean slope
# than the normal maps of real ground have.
RELIEF_DEPTH = 0.12
MAX_MEAN_SLOPE = 0.3


def unit_vectors(pixels: NDArray, *, has_z: bool) -> Floats:
    """Decode pixels that are stored as [row, column, channel]."""
    vectors = to_unit(np.ascontiguousarray(np.moveaxis(pixels[..., :3], -1, 0))) * np.float32(2) - np.float32(1)
    # The shader rebuilds z, so it cannot point into the ground.
    vectors[2] = np.maximum(vectors[2] if has_z else _rebuilt_z(vectors[0], vectors[1]), 1e-3)
    return normalised(vectors)


def normalised(vectors: Floats) -> Floats:
    x, y, z = vectors
    return vectors / np.sqrt(np.maximum(x * x + y * y + z * z, 1e-12))


def from_heights(height: Floats, aspect: float = 1.0) -> Floats:
    """Return the unit normals of heights [1, row, column] that repeat, and lie `aspect` times as wide as deep."""
    plane = height[0] * np.float32(RELIEF_DEPTH * height.shape[-1] / 2)
    # Smoothing along each slope's contour, as Sobel's filter does, hides the steps of 8-bit heights.
    x = _smoothed(np.roll(plane, 1, 1) - np.roll(plane, -1, 1), 0)
    y = _smoothed(np.roll(plane, -1, 0) - np.roll(plane, 1, 0), 1) * np.float32(aspect)
    excess = max(float(np.hypot(x, y).mean(dtype=np.float64)) / MAX_MEAN_SLOPE, 1)
    return normalised(np.stack([x, y, np.full_like(x, excess)]))


def filtered_roughness(mean_vectors: Floats, roughness: Floats) -> Floats:
    """Widen one mip's roughness by the spread of the normals that a fetch averages (Toksvig's method).

    `mean_vectors` are averages of unit normals, which are the shorter the more those differ. The GPU's filter mixes
    neighbouring pixels too, so their spread counts as well.
    """
    x, y, z = _smoothed(_smoothed(mean_vectors, 1), 2)
    squared = np.clip(x * x + y * y + z * z, 1e-4, 1)
    # The von Mises-Fisher lobe with that mean has this variance, in the units of GGX's alpha squared.
    variance = 2 * (1 - squared) / (np.sqrt(squared) * (3 - squared))
    # The threshold keeps rounding errors from dulling a flat mirror.
    return np.sqrt(np.sqrt(np.minimum(np.square(np.square(roughness)) + np.maximum(variance - 1e-5, 0), 1)))


def _smoothed(planes: Floats, axis: int) -> Floats:
    return (np.roll(planes, 1, axis) + np.roll(planes, -1, axis)) * np.float32(0.25) + planes * np.float32(0.5)


def strengthened(vectors: Floats, strength: float) -> Floats:
    """Scale their tilt as the shader would scale it."""
    if strength == 1:
        return vectors
    x, y = normalised(vectors)[:2] * np.float32(strength)
    return np.stack([x, y, np.maximum(_rebuilt_z(x, y), np.float32(0.1))])


def packed(vectors: Floats, roughness: Floats, layout: str) -> Bytes:
    x, y, _ = normalised(vectors) * np.float32(0.5) + np.float32(0.5)
    planes = {"x": to_bytes(x), "y": to_bytes(y), "r": to_bytes(roughness), "1": np.full(x.shape, 255, np.uint8)}
    return np.stack([planes[name] for name in layout], axis=-1)


def unpacked(pixels: Bytes, layout: str) -> Bytes:
    """As x, y, roughness and 255. Where a layout repeats a value, its first channel is the one to read."""
    plain = pixels[..., [layout.index(name) for name in "xyrr"]]
    plain[..., 3] = 255
    return plain


def mean_angle(vectors: Floats, pixels: Bytes) -> float:
    """Degrees between `vectors` and what a shader makes of the x and y in the first two channels of `pixels`."""
    x, y, z = normalised(vectors) - unit_vectors(pixels, has_z=False)
    half_chords = np.minimum(np.sqrt(x * x + y * y + z * z) / 2, 1)
    return float(np.degrees(2 * np.arcsin(half_chords).mean(dtype=np.float64)))


def _rebuilt_z(x: Floats, y: Floats) -> Floats:
    return np.sqrt(np.maximum(1 - x * x - y * y, 0))
