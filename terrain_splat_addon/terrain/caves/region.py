"""A part of the terrain as seen from above, which quickly tells the boxes that may touch it."""

import numpy as np
from numpy.typing import NDArray

from ...base.arrays import any_marked, summed_areas

_MOST_BINS = 512


class Region:
    def __init__(self, low: NDArray, high: NDArray, margin: float) -> None:
        """It covers the boxes from `low` to `high`, as [box, axis], and `margin` around them."""
        low = low[:, :2] - margin
        high = high[:, :2] + margin
        self._origin = low.min(axis=0)
        self._bin = max(margin / 2, float((high.max(axis=0) - self._origin).max()) / _MOST_BINS)
        self._shape = ((high.max(axis=0) - self._origin) // self._bin).astype(np.intp) + 1
        (left, bottom), (right, top) = self._bins(low, high)
        changes = np.zeros(self._shape + 1, np.int32)
        for x, y, sign in (left, bottom, 1), (right, bottom, -1), (left, top, -1), (right, top, 1):
            np.add.at(changes, (x, y), sign)
        covered = changes.cumsum(0).cumsum(1)[:-1, :-1] > 0
        self._sums = summed_areas(covered)

    def _bins(self, low: NDArray, high: NDArray) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        first, last = (np.floor((each[:, :2] - self._origin) / self._bin) for each in (low, high))
        return first.clip(0, self._shape).astype(np.intp).T, (last + 1).clip(0, self._shape).astype(np.intp).T

    def touches(self, *points: NDArray) -> NDArray[np.bool_]:
        """Each box is the one around its `points`."""
        return any_marked(self._sums, *self._bins(np.minimum.reduce(points), np.maximum.reduce(points)))
