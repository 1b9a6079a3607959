"""Find the ground under many points at once."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..ground.surface import Floats

# Points that are searched together, which bounds the memory.
_BATCH = 1 << 16
# Of a triangle. A point on an edge belongs to both sides.
_EDGE = 1e-4


class Ground(NamedTuple):
    # NaN where no triangle lies above or below the point.
    heights: Floats
    # [point, 2]: the rise along X and Y.
    slopes: Floats


def ground_at(positions: Floats, triangles: NDArray[np.int32], points: NDArray) -> Ground:
    """Return the triangle that is vertically nearest to each of the points [point, 3], which may be a cave's floor."""
    ground = Ground(np.full(len(points), np.nan, np.float32), np.zeros((len(points), 2), np.float32))
    if not (len(points) and len(triangles)):
        return ground
    grid = _Grid(positions, triangles, points)
    for start in range(0, len(points), _BATCH):
        batch = points[start : start + _BATCH]
        owners, found = grid.candidates(batch)
        first, second, third = positions[triangles[found].T]
        along = second - first
        across = third - first
        offset = batch[owners] - first
        with np.errstate(divide="ignore", invalid="ignore"):
            area = _cross(along, across)
            u = _cross(offset, across) / area
            v = _cross(along, offset) / area
            hits = np.flatnonzero((u >= -_EDGE) & (v >= -_EDGE) & (u + v <= 1 + _EDGE))
        rise = u[hits] * along[hits, 2] + v[hits] * across[hits, 2]
        order = np.lexsort((np.abs(rise - offset[hits, 2]), owners[hits]))
        nearest = order[np.diff(owners[hits[order]], prepend=-1) != 0]
        hits = hits[nearest]
        normals = np.cross(along[hits], across[hits])
        ground.heights[start + owners[hits]] = first[hits, 2] + rise[nearest]
        ground.slopes[start + owners[hits]] = -normals[:, :2] / normals[:, 2:]
    return ground


def _cross(first: NDArray, second: NDArray) -> NDArray:
    return first[:, 0] * second[:, 1] - first[:, 1] * second[:, 0]


def _runs(counts: NDArray[np.intp]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """For runs of these lengths, return each item's run and its place within that."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]


class _Grid:
    """The triangles whose boxes reach each cell that holds a point."""

    def __init__(self, positions: Floats, triangles: NDArray[np.int32], points: NDArray) -> None:
        self._side = int(np.sqrt(len(triangles) / 2)) + 1
        self._start = positions[:, :2].min(axis=0)
        self._scale = self._side / np.maximum(np.ptp(positions[:, :2], axis=0), 1e-9)
        is_wanted = np.zeros((self._side, self._side), bool)
        is_wanted[tuple(self._cells(points).T)] = True
        sums = np.pad(is_wanted, ((1, 0), (1, 0))).cumsum(0, np.int32).cumsum(1, np.int32)
        first, second, third = self._cells(positions)[triangles.T]
        left, top = np.minimum(np.minimum(first, second), third).T
        right, bottom = np.maximum(np.maximum(first, second), third).T + 1
        near = np.flatnonzero(sums[right, bottom] - sums[left, bottom] - sums[right, top] + sums[left, top])
        depths = (bottom - top)[near]
        owners, places = _runs((right - left)[near] * depths)
        across, down = np.divmod(places, depths[owners])
        cells = (left[near][owners] + across) * self._side + top[near][owners] + down
        kept = is_wanted.ravel()[cells]
        self._triangles = near[owners[kept]][np.argsort(cells[kept], kind="stable")]
        self._counts = np.bincount(cells[kept], minlength=is_wanted.size)
        self._starts = np.cumsum(self._counts) - self._counts

    def _cells(self, points: NDArray) -> NDArray[np.int32]:
        return ((points[:, :2] - self._start) * self._scale).clip(0, self._side - 1).astype(np.int32)

    def candidates(self, points: NDArray) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Return pairs of a point and a triangle."""
        cells = self._cells(points) @ np.array([self._side, 1])
        owners, places = _runs(self._counts[cells])
        return owners, self._triangles[self._starts[cells][owners] + places]
