"""The texels that one step works on. Most steps concern few, and those are quicker to gather than to sweep for."""

import math

import numpy as np
from numpy.typing import NDArray

from ..align import Indices, Mask
from .slots import Bytes

# Gathering pays where it leaves out this many texels for each that it takes, and at least `_LEAST_SPARED` in all.
_SPARED_EACH, _LEAST_SPARED = 8, 8000
# The same for `renew_highest`, which reads all the neighbours of all the neighbours.
_SPARED_BY_RENEWING = 300


class Swept:
    """A step works on whole planes, in which `chosen` marks the texels."""

    def __init__(self, chosen: Mask) -> None:
        self.chosen = chosen
        self.rows, self.columns = np.arange(chosen.shape[0])[:, None], np.arange(chosen.shape[1])

    def read(self, planes: NDArray) -> NDArray:
        return planes

    def read_beside(self, planes: NDArray, step: int) -> NDArray:
        """Read the texels `step` further on in reading order."""
        return np.roll(planes, -step)

    def write(self, planes: NDArray, values: NDArray) -> None:
        if values is not planes:
            planes[...] = values

    def spread(self, values: NDArray) -> NDArray:
        """Return the values as whole planes. They must be 0 where a texel is not chosen."""
        return values

    def highest_around(self, values: Bytes) -> Bytes:
        return around(np.maximum, values)

    def renew_highest(self, highest: Bytes, planes: Bytes) -> None:
        """Make `highest` the highest around each texel again, after `planes` were written."""
        around(np.maximum, planes, highest)


class Gathered:
    """A step works on only the marked texels, as one row. None may lie on the border."""

    def __init__(self, chosen: Mask) -> None:
        self._shape, self._at = chosen.shape, np.flatnonzero(chosen)[None]
        self.chosen = np.ones(self._at.shape, bool)
        self.rows = self._at // self._shape[1]
        self.columns = self._at - self.rows * self._shape[1]
        steps = np.arange(-1, 2)
        self._square = (steps[:, None] * self._shape[1] + steps).reshape(-1, 1)

    def read(self, planes: NDArray) -> NDArray:
        return _flat(planes).take(self._at, axis=-1)

    def read_beside(self, planes: NDArray, step: int) -> NDArray:
        return _flat(planes).take(self._at + step, axis=-1)

    def write(self, planes: NDArray, values: NDArray) -> None:
        flat = planes.reshape(-1, math.prod(self._shape))
        for plane, row in zip(flat, values.reshape(len(flat), -1), strict=True):
            plane[self._at[0]] = row

    def spread(self, values: NDArray) -> NDArray:
        planes = np.zeros((*values.shape[:-2], *self._shape), values.dtype)
        self.write(planes, values)
        return planes

    def highest_around(self, values: Bytes) -> Bytes:
        return self._highest_at(self.spread(values), self._at)

    def renew_highest(self, highest: Bytes, planes: Bytes) -> None:
        if self._at.size * _SPARED_BY_RENEWING > math.prod(self._shape):
            around(np.maximum, planes, highest)
        else:
            near = (self._at + self._square).reshape(1, -1)
            _flat(highest)[..., near] = self._highest_at(planes, near)
            _clear_border(highest)

    def _highest_at(self, planes: Bytes, texels: Indices) -> Bytes:
        return _flat(planes).take(texels + self._square, axis=-1, mode="clip").max(axis=-2, keepdims=True)


Texels = Swept | Gathered


def texels_in(chosen: Mask) -> Texels:
    few = np.count_nonzero(chosen) * _SPARED_EACH + _LEAST_SPARED < chosen.size
    return Gathered(chosen) if few else Swept(chosen)


def around(combine: np.ufunc, planes: NDArray, out: NDArray | None = None) -> NDArray:
    """Combine each texel with its eight neighbours. Flat arrays are faster; the border comes out as 0."""
    width, flat = planes.shape[-1], planes.ravel()
    rows = combine(flat[:-2], flat[1:-1])
    combine(rows, flat[2:], out=rows)
    result = np.empty(planes.shape, planes.dtype) if out is None else out
    inside = result.reshape(-1)[width + 1 : -width - 1]
    combine(rows[: -2 * width], rows[width:-width], out=inside)
    combine(inside, rows[2 * width :], out=inside)
    _clear_border(result)
    return result


def _clear_border(planes: NDArray) -> None:
    height, width = planes.shape[-2:]
    planes[..., :: height - 1, :] = planes[..., :: width - 1] = 0


def _flat(planes: NDArray) -> NDArray:
    return planes.reshape(*planes.shape[:-2], -1)
