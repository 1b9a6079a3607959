"""Find the points that lie in each of many boxes, at a cost that grows only with the pairs found."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ...base.arrays import ranges
from .line import Doubles

Numbers = NDArray[np.intp]

# So many pairs stay in the processor's cache.
_BATCH = 1 << 16
_MOST_CELLS_A_SIDE = 1024


def pairs_in_boxes(x: NDArray, y: NDArray, low: Doubles, high: Doubles) -> Iterator[tuple[Numbers, Numbers]]:
    """Yield batches of (point, box), which include some near misses. A point's pairs lie together in one batch."""
    if not len(x):
        return
    first = np.array([x.min(), y.min()], float)
    last = np.array([x.max(), y.max()], float)
    boxes = np.flatnonzero(((high >= first) & (low <= last)).all(axis=1))
    if not len(boxes):
        return
    low, high = np.maximum(low[boxes], first), np.minimum(high[boxes], last)
    cell = max(np.sqrt(np.mean((high - low) ** 2)) / 4, (last - first).max() / _MOST_CELLS_A_SIDE, 1e-9)
    columns, rows = ((last - first) / cell).astype(np.intp) + 1
    corner = ((low - first) / cell).astype(np.intp)
    sides = ((high - first) / cell).astype(np.intp) - corner + 1
    owners, places = ranges(sides.prod(axis=1))
    up, across = np.divmod(places, sides[owners, 0])
    cells = (corner[owners, 1] + up) * columns + corner[owners, 0] + across
    listed = boxes[owners[np.argsort(cells, kind="stable")]]
    counts = np.bincount(cells, minlength=columns * rows)
    starts = np.cumsum(counts) - counts

    point_cells = ((y - first[1]) / cell).astype(np.intp) * columns + ((x - first[0]) / cell).astype(np.intp)
    points = np.flatnonzero((counts > 0).take(point_cells, mode="clip"))
    point_cells = np.minimum(point_cells[points], len(counts) - 1)
    batches = np.cumsum(counts[point_cells]) // _BATCH
    for batch in np.split(np.arange(len(points)), np.flatnonzero(np.diff(batches)) + 1):
        owners, places = ranges(counts[point_cells[batch]])
        if len(owners):
            yield points[batch][owners], listed[starts[point_cells[batch]][owners] + places]
