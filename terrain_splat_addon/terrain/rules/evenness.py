"""Keep noise from making edges on ground that has none."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from ..ground.surface import Floats, Surface
from ..level.surfaces import MemberSurface

# Noise pushes a value at most so many times as far as it varies nearby, and over the whole terrain. Numbers this
# large leave the noise on natural ground as it is, and take it away on a plane.
_LEEWAY_NEARBY, _LEEWAY_OVERALL = 256, 16
# That variation is judged from about this many texels each way.
_SAMPLES = 8


class PushLimit:
    """This says how far noise of one size may push the values of one field."""

    def __init__(self, corners: Floats, places: list[NDArray[np.float64]]) -> None:
        """`corners` has the limits on a coarse grid, and `places` says where on it each texel row and column lies."""
        self._corners = corners
        self._places = [np.divmod(place, 1) for place in places]
        self._least = corners.min()

    @classmethod
    def of(cls, values: Floats, surface: Surface, noise_size: float) -> "PushLimit":
        strides, steps = _coarse_grid(surface, noise_size)
        highs, lows = _extremes(values[:: strides[0], :: strides[1]], steps)
        corners = np.minimum((highs - lows) * _LEEWAY_NEARBY, (highs.max() - lows.min()) * _LEEWAY_OVERALL)
        return cls(corners, [np.arange(side) / span for side, span in zip(values.shape, strides * steps, strict=True)])

    @classmethod
    def in_level(cls, field_of: Callable[[Surface], Floats], surface: MemberSurface, noise_size: float) -> "PushLimit":
        """The grid is the level's, and only the ground nearby counts, so that neighbours come to the same limits."""
        strides, steps = _coarse_grid(surface, noise_size)
        lines, places = [], []
        for side, first, stride, step in zip(
            surface.window.shape, surface.place.first_texel, strides, steps, strict=True
        ):
            span = stride * step
            start = (first // span - 1) * span - first
            lines.append(np.arange(start, side + 3 * span, stride))
            places.append((np.arange(side) - start) / span)
        highs, lows = _extremes(field_of(surface.picked(*lines)), steps)
        return cls(np.nan_to_num(highs - lows) * np.float32(_LEEWAY_NEARBY), places)

    def hold(self, push: Floats, rows: slice, furthest: float) -> None:
        """Limit the pushes of a band of rows, in place. None goes beyond `furthest` either way."""
        if furthest <= self._least:
            return
        (above, down), (left, across) = self._places
        above = above[rows].astype(np.intp)
        if self._corners[above[0] : above[-1] + 2].min() >= furthest:
            return
        left = left.astype(np.intp)
        lines = self._corners[above] + (self._corners[above + 1] - self._corners[above]) * np.float32(down[rows, None])
        limit = lines[:, left] + np.diff(lines)[:, left] * np.float32(across)
        np.minimum(np.maximum(push, -limit, out=push), limit, out=push)


def _coarse_grid(surface: Surface, noise_size: float) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Return the texels between samples and the samples between corners, each as (down, across)."""
    reaches = np.minimum(noise_size / 2 / np.array(surface.texel_size), surface.window.shape)
    strides = np.maximum(reaches // _SAMPLES, 1).astype(np.intp)
    return strides, np.maximum(np.rint(reaches / strides), 2).astype(np.intp)


def _extremes(samples: Floats, steps: NDArray[np.intp]) -> tuple[Floats, Floats]:
    """Return the highest and lowest around each corner, leaving out NaN."""
    highs = lows = samples
    for axis, step in enumerate(steps.tolist()):
        highs, lows = _at_corners(np.fmax, highs, step, axis), _at_corners(np.fmin, lows, step, axis)
    return highs, lows


def _at_corners(extreme: np.ufunc, values: Floats, step: int, axis: int) -> Floats:
    """Return at every `step`th line the extreme of the values within a step to either side."""
    # This is many times as quick as `reduceat`.
    lines = values.swapaxes(0, axis)
    spans = lines[::step].copy(order="K")
    for first in range(1, min(step, len(lines))):
        later = lines[first::step]
        extreme(spans[: len(later)], later, out=spans[: len(later)])
    padded = np.concatenate([spans[:1], spans, spans[-1:]])
    corners = extreme(padded[:-1], padded[1:])
    # The last span may be a single texel, which never varies.
    corners[-1] = corners[-2]
    return corners.swapaxes(0, axis)
