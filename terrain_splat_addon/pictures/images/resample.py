"""Separable resampling, for maps of texels and for pictures of pixels."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .color import Floats

Shape = tuple[int, int]

# Pixels converted to floats at a time, so that a 16384 px source is never held as floats.
STRIP_PIXELS = 1 << 18


class Taps(NamedTuple):
    """Taps give each output position along one axis the source positions that it mixes, and how much of each."""

    positions: NDArray[np.intp]
    weights: Floats

    def along_rows(self, planes: NDArray) -> Floats:
        """Change the width of [..., row, column]."""
        return self._mix(planes, -1, self.weights.T)

    def along_columns(self, planes: NDArray) -> Floats:
        """Change the height of [..., row, column]."""
        return self._mix(planes, -2, self.weights.T[..., None])

    def part(self, outputs: slice) -> tuple[slice, "Taps"]:
        """Return the source range that `outputs` read, and their taps within that range."""
        positions = self.positions[outputs]
        first = int(positions.min())
        return slice(first, int(positions.max()) + 1), Taps(positions - first, self.weights[outputs])

    def _mix(self, planes: NDArray, axis: int, weights: Floats) -> Floats:
        planes = np.ascontiguousarray(planes, np.float32)
        mixed = planes.take(self.positions[:, 0], axis) * weights[0]
        for positions, weight in zip(self.positions.T[1:], weights[1:], strict=True):
            mixed += planes.take(positions, axis) * weight
        return mixed


def texel_taps(old: int, new: int) -> Taps:
    """Return taps for texels whose outermost centres lie on the edges. An edge texel mixes only edge texels."""
    step = (old - 1) / max(new - 1, 1)
    widths = np.full(new, max(step, 1.0))
    widths[[0, -1]] = 1
    positions, weights = _box(np.linspace(0, old - 1, new), widths)
    return Taps(positions.clip(0, old - 1), weights)


def resample_texels(planes: NDArray, shape: Shape) -> Floats:
    """Stretch [..., row, column] over `shape` texels: bilinear up, area-weighted down."""
    resampled = np.asarray(planes, np.float32)
    if resampled.shape[-2] != shape[0]:
        resampled = texel_taps(resampled.shape[-2], shape[0]).along_columns(resampled)
    if resampled.shape[-1] != shape[1]:
        resampled = texel_taps(resampled.shape[-1], shape[1]).along_rows(resampled)
    return resampled


def resize(planes: Floats, shape: Shape, *, wrap: bool = True) -> Floats:
    """Resize the picture [..., row, column]: cubic up, which can overshoot, and area-weighted down."""
    if planes.shape[-2] != shape[0]:
        planes = _pixel_taps(planes.shape[-2], shape[0], wrap).along_columns(planes)
    if planes.shape[-1] != shape[1]:
        planes = _pixel_taps(planes.shape[-1], shape[1], wrap).along_rows(planes)
    return planes


def resize_stored(pixels: NDArray, decode: Callable[[NDArray], Floats], shape: Shape, *, wrap: bool = True) -> Floats:
    """Resize [row, column, channel], after `decode` has turned it into the planes that are to be averaged."""
    rows = max(1, STRIP_PIXELS // pixels.shape[1])
    strips = (decode(pixels[top : top + rows]) for top in range(0, len(pixels), rows))
    narrowed = [resize(strip, (strip.shape[-2], shape[1]), wrap=wrap) for strip in strips]
    return resize(np.concatenate(narrowed, axis=-2), shape, wrap=wrap)


def mip_shapes(shape: Shape) -> list[Shape]:
    return [(max(1, shape[0] >> mip), max(1, shape[1] >> mip)) for mip in range(max(shape).bit_length())]


def mip_chain(planes: Floats) -> list[Floats]:
    """`planes` and its halvings down to one pixel. They average by area, so none reads past an edge."""
    chain = [planes]
    for shape in mip_shapes((planes.shape[-2], planes.shape[-1]))[1:]:
        chain.append(resize(chain[-1], shape))
    return chain


def _pixel_taps(old: int, new: int, wrap: bool) -> Taps:
    centres = (np.arange(new) + 0.5) * old / new - 0.5
    positions, weights = _box(centres, np.full(new, old / new)) if new < old else _cubic(centres)
    return Taps(positions % old if wrap else positions.clip(0, old - 1), weights)


def _box(centres: NDArray, widths: NDArray) -> Taps:
    """Return how much of each source pixel lies under a box. A box one pixel wide interpolates linearly."""
    # Rounding keeps an edge that falls on a pixel boundary from leaking a trace of the next pixel.
    starts, ends = (np.round(centres + 0.5 + side * widths / 2, 9)[:, None] for side in (-1, 1))
    first = np.floor(starts).astype(np.intp)
    positions = first + np.arange(int((np.ceil(ends) - first).max()))
    covered = np.maximum(np.minimum(ends, positions + 1) - np.maximum(starts, positions), 0)
    return Taps(positions, (covered / covered.sum(axis=1, keepdims=True)).astype(np.float32))


def _cubic(centres: NDArray) -> Taps:
    """Catmull-Rom weights."""
    positions = np.floor(centres).astype(np.intp)[:, None] + np.arange(-1, 3)
    x = np.abs(positions - centres[:, None])
    weights = np.where(x < 1, (1.5 * x - 2.5) * x * x + 1, ((-0.5 * x + 2.5) * x - 4) * x + 2)
    return Taps(positions, weights.astype(np.float32))
