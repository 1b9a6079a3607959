"""Look straight down on a triangle mesh and find the topmost triangle at every texel."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...errors import TerrainError
from ..model.spec import Rect
from ..weights.grid import Shape
from .surface import texel_at

# Coverage is tested this many texels off each centre, so that a centre on a vertex lies in one triangle, not six.
_NUDGE_X, _NUDGE_Y = 3e-3, 2e-3
_BATCH = 1 << 15
# Ground counts as overlapped if it lies this many texel widths under other ground.
_OVERLAP = 0.05


@dataclass(frozen=True)
class Raster:
    """A raster has for each texel a triangle, and the shares [2, row, column] of its second and third corner."""

    triangle: NDArray[np.int32]
    shares: NDArray[np.float32]
    # This tells whether some ground lies under other ground.
    overlaps: bool

    def sample(self, corners: NDArray[np.integer], values: NDArray[np.floating]) -> NDArray[np.float32]:
        """Interpolate `values` [item] or [item, channel], which `corners` [triangle, 3] index. Channels come first."""
        result = np.empty((*values.shape[1:], *self.triangle.shape), np.float32)
        by_channel = np.ascontiguousarray(values.T, np.float32)
        for top in range(0, len(self.triangle), 16):
            rows = slice(top, top + 16)
            items = corners.take(self.triangle[rows], axis=0)
            first, second, third = (by_channel.take(items[..., corner], axis=-1) for corner in range(3))
            result[..., rows, :] = (
                first + (second - first) * self.shares[0, rows] + (third - first) * self.shares[1, rows]
            )
        return result


def rasterize(positions: NDArray[np.floating], triangles: NDArray[np.integer], rect: Rect, shape: Shape) -> Raster:
    """Texels that the mesh leaves bare repeat a covered one in their row or column."""
    rows, columns = shape
    y, x = texel_at(rect, shape, *positions[:, :2].T.astype(np.float64, order="C"))
    z = np.ascontiguousarray(positions[:, 2], np.float32)
    top = np.full(rows * columns, -np.inf, np.float32)
    triangle = np.full(rows * columns, -1, np.int32)
    shares = np.zeros((2, rows * columns), np.float32)
    # A texel on the edge between two triangles is met twice, but at one height.
    overlaps = False
    apart = _OVERLAP * rect.width / (columns - 1)
    nudged_x, nudged_y = _nudged(x, _NUDGE_X, columns), _nudged(y, _NUDGE_Y, rows)
    for start in range(0, len(triangles), _BATCH):
        corners = np.ascontiguousarray(triangles[start : start + _BATCH].T, np.intp)
        for hit, row, column in _hits(nudged_x.take(corners), nudged_y.take(corners), shape):
            found = corners.take(hit, axis=1)
            texel = row * columns + column
            second, third = _shares(x.take(found) - column, y.take(found) - row)
            heights = z.take(found)
            height = heights[0] * (1 - second - third) + heights[1] * second + heights[2] * third
            earlier = top[texel]
            pending = np.flatnonzero(height > earlier)
            # Where triangles overlap, one write wins; the higher losers try again.
            while len(pending):
                at = texel[pending]
                top[at], triangle[at] = height[pending], hit[pending] + start
                shares[0, at], shares[1, at] = second[pending], third[pending]
                pending = pending[height[pending] > top[at]]
            lowest = np.where(earlier > -np.inf, np.minimum(earlier, height), height)
            overlaps = overlaps or bool((top[texel] - lowest > apart).any())
    covered = triangle.reshape(shape) >= 0
    if not covered.any():
        raise TerrainError("seen from above, the mesh covers none of the terrain's rectangle")
    if not covered.all():
        nearest = _nearest_covered(covered)
        triangle, shares = triangle[nearest], shares[:, nearest]
    return Raster(triangle.reshape(shape), shares.reshape(2, *shape), overlaps)


def _nudged(places: NDArray[np.float64], nudge: float, size: int) -> NDArray[np.float64]:
    """The last row and column are tested on their inner side."""
    return places + np.where(places > size - 1 - nudge, nudge, -nudge)


def _hits(
    x: NDArray[np.float64], y: NDArray[np.float64], shape: Shape
) -> Iterator[tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.intp]]]:
    """Yield batches of (triangle, row, column) for each texel centre in a triangle, from [corner, triangle] input."""
    for hit, row in _expand(y.min(axis=0), y.max(axis=0), shape[0]):
        across, down = x.take(hit, axis=1), y.take(hit, axis=1) - row
        low, high = np.full(len(hit), np.inf), np.full(len(hit), -np.inf)
        for a, b in (0, 1), (1, 2), (2, 0):
            # The same number whichever way the edge runs, so no texel slips between two triangles.
            crosses = (down[a] > 0) != (down[b] > 0)
            at = (across[a] * down[b] - across[b] * down[a]) / np.where(crosses, down[b] - down[a], np.nan)
            low, high = np.fmin(low, at), np.fmax(high, at)
        for span, column in _expand(low, high, shape[1]):
            yield hit[span], row[span], column


def _shares(x: NDArray[np.float64], y: NDArray[np.float64]) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Return the shares of the second and third corner at the origin.

    A wall, which has no area from above, gives its first corner.
    """
    first, second, third = (x[a] * y[b] - x[b] * y[a] for a, b in ((1, 2), (2, 0), (0, 1)))
    area = first + second + third
    area[area == 0] = np.inf
    second = (second / area).clip(0, 1).astype(np.float32)
    return second, np.minimum((third / area).clip(0, 1).astype(np.float32), 1 - second)


def _expand(
    low: NDArray[np.float64], high: NDArray[np.float64], size: int
) -> Iterator[tuple[NDArray[np.intp], NDArray[np.intp]]]:
    """Yield batches of (range, whole number) for the numbers below `size` in each range from `low` to `high`."""
    first = np.ceil(np.clip(low, 0, size)).astype(np.intp)
    counts = np.maximum(np.floor(np.clip(high, -1, size - 1)).astype(np.intp) - first + 1, 0)
    ends = np.cumsum(counts)
    offsets = first + counts - ends
    start = 0
    while start < len(counts):
        done = ends[start] - counts[start]
        stop = int(np.searchsorted(ends, done + 2 * _BATCH, side="right"))
        owner = np.repeat(np.arange(start, stop), counts[start:stop])
        yield owner, np.arange(done, ends[stop - 1]) + offsets[owner]
        start = stop


def _nearest_covered(covered: NDArray[np.bool_]) -> NDArray[np.intp]:
    rows = _nearest_true(covered.any(axis=1)[None])[0]
    return (rows[:, None] * covered.shape[1] + _nearest_true(covered)[rows]).ravel()


def _nearest_true(flags: NDArray[np.bool_]) -> NDArray[np.int32]:
    """Return for each entry the nearest column of its row that is set."""
    width = flags.shape[1]
    column = np.arange(width, dtype=np.int32)
    before = np.maximum.accumulate(np.where(flags, column, -width), axis=1)
    after = np.minimum.accumulate(np.where(flags, column, 2 * width)[:, ::-1], axis=1)[:, ::-1]
    return np.where(column - before <= after - column, before, after)
