"""The line along which a mesh meets its neighbour, and the cracks between two such lines.

A point here is (along, across, height) in object-space units. `along` counts from the side's north or west end, and
`across` from the side toward the south or east, so both terrains at a border describe it alike.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ...base.arrays import ranges
from ..ground.mesh import Mesh, edges_of
from ..ground.rim import ON_SIDE
from ..ground.surface import Floats
from ..model.spec import Rect
from .fit import Vector
from .place import GridPosition

Edges = NDArray[np.int32]

# A mesh's outline counts as a side that was sculpted out of line if it follows this share of it. A circle follows 71%.
_LEAST_FOLLOWED = 0.8


def in_side_space(positions: Floats, rect: Rect, side: GridPosition) -> Vector:
    down = rect.y_max - positions[:, 1].astype(np.float64)
    right = positions[:, 0].astype(np.float64) - rect.x_min
    along, across, extent = (right, down, rect.depth) if side[0] else (down, right, rect.width)
    return np.column_stack([along, across - max(sum(side), 0) * extent, positions[:, 2]])


def in_object_space(moves: Vector, side: GridPosition) -> Vector:
    along, across, up = moves.T
    return np.column_stack([along, -across, up] if side[0] else [across, -along, up])


@dataclass(frozen=True, eq=False)
class BorderLine:
    """This holds a mesh's edges along one side of its rectangle. It has none where faces were deleted."""

    # These are [edge, end, axis], with each edge's ends in the order of `along`.
    edges: Vector
    # Points this near to each other are in the same place.
    slack: float

    @classmethod
    def of(cls, mesh: Mesh, rect: Rect, side: GridPosition) -> "BorderLine":
        points = in_side_space(mesh.positions, rect, side)
        length = rect.width if side[0] else rect.depth
        slack = ON_SIDE * max(rect.width, rect.depth)
        on_side = np.abs(points[:, 1]) <= slack
        edges = edges_of(mesh.triangles[on_side[mesh.triangles].any(axis=1)])
        edges = edges[on_side[edges].all(axis=1)]
        if _length_covered(points[edges, 0]) < length - 2 * slack:
            followed = np.concatenate([edges, _outline_along(mesh, points, on_side, sum(side))])
            if _length_covered(points[followed, 0]) > _LEAST_FOLLOWED * length:
                edges = followed
        ends = np.take_along_axis(points[edges], points[edges, :1].argsort(axis=1), axis=1)
        return cls(ends[ends[:, 1, 0] - ends[:, 0, 0] > slack], slack)

    def lifted(self, height: float) -> "BorderLine":
        return replace(self, edges=self.edges + np.array([0, 0, height]))

    def top_at(self, along: Vector) -> Vector:
        """Return the highest point of the line at each of some ascending places, or NaN where it has none."""
        start, end = self.edges[:, 0], self.edges[:, 1]
        first = np.searchsorted(along, start[:, 0] - self.slack)
        counts = np.searchsorted(along, end[:, 0] + self.slack, "right") - first
        edge, place = ranges(counts)
        place += first[edge]
        share = ((along[place] - start[edge, 0]) / (end - start)[edge, 0]).clip(0, 1)
        found = start[edge] + (end - start)[edge] * share[:, None]
        highest_first = np.argsort(-found[:, 2], kind="stable")
        places, highest = np.unique(place[highest_first], return_index=True)
        top = np.full((len(along), 3), np.nan)
        top[places] = found[highest_first[highest]]
        return top

    def vertices(self) -> Vector:
        """Return the vertices of the top of the line, in order. A skirt or a cave may have others beneath them."""
        points = np.unique(self.edges.reshape(-1, 3), axis=0)
        points = points[points[:, 2] >= self.top_at(points[:, 0])[:, 2] - self.slack]
        return points[np.diff(points[:, 0], prepend=-np.inf) > self.slack]


def widest_crack(one: BorderLine, other: BorderLine) -> tuple[float, float]:
    """Return how far two lines lie apart, sideways and in height, wherever both have ground."""
    along = np.unique(np.concatenate([one.edges[..., 0], other.edges[..., 0]]))
    _, sideways, height = np.nan_to_num(np.abs(one.top_at(along) - other.top_at(along))).max(axis=0, initial=0)
    return float(sideways), float(height)


def _length_covered(spans: Vector) -> float:
    starts, ends = np.sort(np.sort(spans, axis=1), axis=0).T
    return float((ends - np.maximum(starts, np.concatenate([starts[:1], ends[:-1]]))).sum())


def _outline_along(mesh: Mesh, points: Vector, on_side: NDArray[np.bool_], outward: int) -> Edges:
    """Follow the open edges from the side, for as long as they run along it. The wall of a notch ends that."""
    edges = np.sort(edges_of(mesh.triangles), axis=1)
    _, first, faces = np.unique(edges @ np.array([len(points), 1], np.int64), return_index=True, return_counts=True)
    edges = edges[first[faces == 1]]
    along, across, _ = np.abs(points[edges[:, 0]] - points[edges[:, 1]]).T
    edges = edges[along > across]
    reached = on_side.copy()
    if len(edges):
        reached[edges.flat[(points[edges, 1] * outward).argmax()]] = True
    while (touched := reached[edges].any(axis=1)).any() and not reached[edges[touched]].all():
        reached[edges[touched]] = True
    return edges[touched]
