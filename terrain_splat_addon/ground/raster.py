"""Look straight down on a triangle mesh and find the topmost triangle at every texel."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..errors import TerrainError
from ..model.spec import Rect
from ..weights.grid import Shape

# In texels. Vertices that lie on texel centres get there only up to rounding.
_REACH = 2e-3
_BATCH = 1 << 16


@dataclass(frozen=True)
class Raster:
    """Per texel, a triangle and the shares [2, row, column] of its second and third corner."""

    triangle: NDArray[np.int32]
    shares: NDArray[np.float32]

    def sample(self, corners: NDArray[np.integer], values: NDArray[np.floating]) -> NDArray[np.float32]:
        """Interpolate `values` [item] or [item, channel], which `corners` [triangle, 3] index. Channels come first."""
        result = np.empty((*values.shape[1:], *self.triangle.shape), np.float32)
        by_channel = np.ascontiguousarray(values.T, np.float32)
        for top in range(0, len(self.triangle), 64):
            rows = slice(top, top + 64)
            items = corners[self.triangle[rows]]
            first, second, third = (by_channel.take(items[..., corner], axis=-1) for corner in range(3))
            result[..., rows, :] = (
                first + (second - first) * self.shares[0, rows] + (third - first) * self.shares[1, rows]
            )
        return result


def rasterize(positions: NDArray[np.floating], triangles: NDArray[np.integer], rect: Rect, shape: Shape) -> Raster:
    """Texels that the mesh leaves bare repeat a covered one in their row or column."""
    rows, columns = shape
    x = (positions[:, 0].astype(np.float64) - rect.x_min) * ((columns - 1) / rect.width)
    y = (rect.y_max - positions[:, 1].astype(np.float64)) * ((rows - 1) / rect.depth)
    z = np.ascontiguousarray(positions[:, 2])
    top = np.full(rows * columns, -np.inf, np.float32)
    triangle = np.full(rows * columns, -1, np.int32)
    shares = np.zeros((2, rows * columns), np.float32)
    for start in range(0, len(triangles), _BATCH):
        corners = np.ascontiguousarray(triangles[start : start + _BATCH].T)
        heights = z[corners]
        for hit, texel, second, third in _hits(x[corners], y[corners], shape):
            height = heights[0, hit] * (1 - second - third) + heights[1, hit] * second + heights[2, hit] * third
            pending = np.flatnonzero(height > top[texel])
            # Where triangles overlap, one write wins; the higher losers try again.
            while len(pending):
                at = texel[pending]
                top[at], triangle[at] = height[pending], hit[pending] + start
                shares[0, at], shares[1, at] = second[pending], third[pending]
                pending = pending[height[pending] > top[at]]
    covered = triangle.reshape(shape) >= 0
    if not covered.any():
        raise TerrainError("seen from above, the mesh covers none of the terrain's rectangle")
    if not covered.all():
        nearest = _nearest_covered(covered)
        triangle, shares = triangle[nearest], shares[:, nearest]
    return Raster(triangle.reshape(shape), shares.reshape(2, *shape))


def _hits(
    x: NDArray[np.float64], y: NDArray[np.float64], shape: Shape
) -> Iterator[tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.float32], NDArray[np.float32]]]:
    """Batches of (triangle, texel, share of the second corner, share of the third) for [corner, triangle] input."""
    edge_x, edge_y = x[1:] - x[0], y[1:] - y[0]
    area = edge_x[0] * edge_y[1] - edge_x[1] * edge_y[0]
    flat = np.abs(area) > 1e-12
    area[~flat] = 1
    # Each corner's share is per_x * dx + per_y * dy, measured from the first corner.
    per_x = np.stack([edge_y[1], -edge_y[0], edge_y[0] - edge_y[1]]) / area
    per_y = np.stack([-edge_x[1], edge_x[0], edge_x[1] - edge_x[0]]) / area
    slack = _REACH * (np.abs(per_x) + np.abs(per_y))
    slack[2] += 1
    x_low, x_high = x.min(axis=0) - _REACH, x.max(axis=0) + _REACH
    for hit, row in _expand(y.min(axis=0) - _REACH, np.where(flat, y.max(axis=0) + _REACH, -1), shape[0]):
        slope, origin = per_x[:, hit], x[0, hit]
        at_origin = per_y[:, hit] * (row - y[0, hit])
        crossing = origin - (at_origin + slack[:, hit]) / np.where(slope == 0, 1, slope)
        low = np.maximum(np.where(slope > 0, crossing, -np.inf).max(axis=0), x_low[hit])
        high = np.minimum(np.where(slope < 0, crossing, np.inf).min(axis=0), x_high[hit])
        for span, column in _expand(low, high, shape[1]):
            second, third = (at_origin[:2, span] + slope[:2, span] * (column - origin[span])).astype(np.float32)
            second = np.clip(second, 0, 1)
            yield hit[span], row[span] * shape[1] + column, second, np.clip(third, 0, 1 - second)


def _expand(
    low: NDArray[np.float64], high: NDArray[np.float64], size: int
) -> Iterator[tuple[NDArray[np.intp], NDArray[np.intp]]]:
    """Batches of (range, whole number) for the numbers below `size` in each range from `low` to `high`."""
    first = np.ceil(np.clip(low, 0, size)).astype(np.intp)
    counts = np.maximum(np.floor(np.clip(high, -1, size - 1)).astype(np.intp) - first + 1, 0)
    ends = np.cumsum(counts)
    start = 0
    while start < len(counts):
        done = ends[start] - counts[start]
        stop = int(np.searchsorted(ends, done + 4 * _BATCH, side="right"))
        owner = np.repeat(np.arange(start, stop), counts[start:stop])
        yield owner, np.arange(done, ends[stop - 1]) - (ends[owner] - counts[owner]) + first[owner]
        start = stop


def _nearest_covered(covered: NDArray[np.bool_]) -> NDArray[np.intp]:
    rows = _nearest_true(covered.any(axis=1)[None])[0]
    return (rows[:, None] * covered.shape[1] + _nearest_true(covered)[rows]).ravel()


def _nearest_true(flags: NDArray[np.bool_]) -> NDArray[np.int32]:
    """For each entry, the nearest column of its row that is set."""
    width = flags.shape[1]
    column = np.arange(width, dtype=np.int32)
    before = np.maximum.accumulate(np.where(flags, column, -width), axis=1)
    after = np.minimum.accumulate(np.where(flags, column, 2 * width)[:, ::-1], axis=1)[:, ::-1]
    return np.where(column - before <= after - column, before, after)
