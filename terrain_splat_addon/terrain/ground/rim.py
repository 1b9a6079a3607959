"""A mesh's vertices along the sides of its rectangle."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..model.spec import Rect

# Each side is named by the way out through it, as (rows, columns).
NORTH, SOUTH, WEST, EAST = SIDES = (-1, 0), (1, 0), (0, -1), (0, 1)
# A vertex is on a side if it is within this share of the rectangle from it.
ON_SIDE = 2e-5


@dataclass(frozen=True, eq=False)
class RimSide:
    vertices: NDArray[np.intp]
    # Ascending from 0 to 1, the way that texels run.
    along: NDArray[np.float64]
    heights: NDArray[np.float32]
    # [vertex, axis]
    normals: NDArray[np.float32]

    def normals_at(self, along: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.column_stack([np.interp(along, self.along, axis) for axis in self.normals.T])


Rim = dict[tuple[int, int], RimSide]


def rim_of(positions: NDArray[np.float32], normals: NDArray[np.float32], rect: Rect) -> Rim:
    """A side that the mesh only touches is left out. Of vertices above one another, the highest counts."""
    down = (rect.y_max - positions[:, 1]) / rect.depth
    across = (positions[:, 0] - rect.x_min) / rect.width
    rim = {}
    for side in SIDES:
        outward, along = (down, across) if side[0] else (across, down)
        found = np.flatnonzero(np.abs(outward - max(sum(side), 0)) <= ON_SIDE)
        found = found[np.argsort(-positions[found, 2], kind="stable")]
        places, highest = np.unique(along[found], return_index=True)
        if len(places) > 1:
            top = found[highest]
            rim[side] = RimSide(top, places.astype(np.float64), positions[top, 2], normals[top])
    return rim
