"""Find the top of a triangle mesh under many points at once."""

import math
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ...base.arrays import ranges
from .surface import Floats

Indices = NDArray[np.intp]
Coordinates = NDArray[np.float64]

# A triangle that enters a cell by less than this share of it is not listed there, so a grid's fill one cell each.
_SLIVER = 1e-4
# A point may lie this share of a triangle outside it, so that none slips between two.
_SLACK = 2 * _SLIVER
# This many pairs of a point and a triangle are tested at one time, which bounds the memory.
_BATCH = 1 << 18


class MeshIndex:
    """The triangles are sorted into a grid of cells, as seen from above, when they are first asked for."""

    def __init__(self, positions: Floats, triangles: NDArray[np.integer]) -> None:
        self._axes = np.ascontiguousarray(positions.T)
        self._corners = np.ascontiguousarray(triangles.T)
        self.low = self._axes.min(axis=1).astype(np.float64)
        self.high = self._axes.max(axis=1).astype(np.float64)
        self._extent = np.maximum(self.high - self.low, 1e-9)[:2]

    @cached_property
    def _cells(self) -> tuple[Indices, Indices, NDArray[np.int32]]:
        """Return the counts of cells along X and Y, where each cell's list starts, and all the lists."""
        count = self._corners.shape[1]
        side = math.sqrt(self._extent.prod() * 2 / count)
        shape = np.clip(np.rint(self._extent / side), 1, count).astype(np.intp)
        shares = [((self._axes[axis] - self.low[axis]) / self._extent[axis]).take(self._corners) for axis in (0, 1)]
        lows = np.array([share.min(axis=0) for share in shares])
        highs = np.array([share.max(axis=0) for share in shares])
        while True:
            sides = shape[:, None]
            first = np.minimum((lows * sides + _SLIVER).astype(np.intp), sides - 1)
            spans = np.maximum((highs * sides - _SLIVER).astype(np.intp) - first, 0) + 1
            counts = spans[0] * spans[1]
            # Long, thin triangles lie in too many fine cells.
            if counts.sum() <= 8 * count + _BATCH:
                break
            shape = (shape + 1) // 2
        owners, places = ranges(counts)
        up, across = np.divmod(places, spans[0, owners])
        cells = (first[1, owners] + up) * shape[0] + first[0, owners] + across
        starts = np.concatenate([[0], np.cumsum(np.bincount(cells, minlength=shape.prod()))])
        return shape, starts, owners[np.argsort(cells, kind="stable")].astype(np.int32)

    def top_at(
        self, x: Coordinates, y: Coordinates, near: Coordinates | None = None
    ) -> tuple[Coordinates, Coordinates]:
        """Return the heights, which are NaN off the mesh, and the faces' upward normals [point, axis] of any length.

        With heights to be `near`, each point gets the face nearest to that, which may be the floor of a cave.
        """
        shape, starts, listed = self._cells
        column, row = (
            np.clip((along - self.low[axis]) * (shape[axis] / self._extent[axis]), 0, shape[axis] - 1).astype(np.intp)
            for axis, along in enumerate((x, y))
        )
        cells = row * shape[0] + column
        counts = starts[cells + 1] - starts[cells]
        heights = np.full(len(x), np.nan)
        normals = np.tile([0.0, 0.0, 1.0], (len(x), 1))
        batches = 1 + int(counts.sum()) // _BATCH
        for batch in np.array_split(np.arange(len(x)), batches):
            owners, places = ranges(counts[batch])
            points = batch[owners]
            met, height, normal = self._met(listed[starts[cells[points]] + places], x[points], y[points])
            points = points[met]
            order = np.lexsort((height if near is None else -np.abs(height - near[points]), points))
            highest = order[np.flatnonzero(np.diff(points[order], append=-1))]
            heights[points[highest]] = height[highest]
            normals[points[highest]] = normal[highest]
        return heights, normals

    def _met(
        self, triangles: NDArray[np.int32], x: Coordinates, y: Coordinates
    ) -> tuple[Indices, Coordinates, Coordinates]:
        """Return which points lie in their triangles, and the heights and normals there."""
        first, second, third = (self._axes.take(corner.take(triangles), axis=1) for corner in self._corners)
        one = (second - first).astype(np.float64)
        other = (third - first).astype(np.float64)
        across = x - first[0]
        up = y - first[1]
        area = one[0] * other[1] - one[1] * other[0]
        area[area == 0] = np.nan
        along_one = (across * other[1] - up * other[0]) / area
        along_other = (up * one[0] - across * one[1]) / area
        met = np.flatnonzero(
            (along_one >= -_SLACK) & (along_other >= -_SLACK) & (along_one + along_other <= 1 + _SLACK)
        )
        heights = first[2, met] + along_one[met] * one[2, met] + along_other[met] * other[2, met]
        return met, heights, np.cross(one[:, met].T, other[:, met].T) / area[met, None]
