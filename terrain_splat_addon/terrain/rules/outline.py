"""Curves and meshes seen from above, as the segments that the `near` part of a rule measures from."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from ..ground.mesh import edges_of

# These are [segment, end, (world X, world Y, radius)]
Segments = NDArray[np.float32]
# These are [point, (world X, world Y, radius)]
Points = NDArray[np.float32]


def _none() -> Segments:
    return np.empty((0, 2, 3), np.float32)


@dataclass(frozen=True, eq=False)
class Outline:
    lines: Segments = field(default_factory=_none)
    # Closed loops, anticlockwise around what is filled and clockwise around its holes.
    borders: Segments = field(default_factory=_none)

    def __len__(self) -> int:
        return len(self.lines) + len(self.borders)


def joined(outlines: Iterable[Outline]) -> Outline:
    parts = [Outline(), *outlines]
    return Outline(np.concatenate([part.lines for part in parts]), np.concatenate([part.borders for part in parts]))


def closes(points: Sequence[Sequence[float]], fill: bool) -> bool:
    """Tell whether a rule's own points make a loop."""
    return len(points) > 2 and (fill or points[0] == points[-1])


def from_points(points: Sequence[Sequence[float]], fill: bool) -> Outline:
    path = np.array(points, np.float32)
    return from_paths([], [path], fill) if closes(points, fill) else from_paths([path], [], fill)


def from_paths(paths: Sequence[Points], loops: Sequence[Points], fill: bool) -> Outline:
    """A path of one point is a dot. With `fill`, a loop within another is a hole in it."""
    lines = [_around(path)[: max(len(path) - 1, 1)] for path in paths]
    rings = [_around(loop) for loop in loops]
    if not fill or not rings:
        return Outline(np.concatenate([_none(), *lines, *rings]))
    low = np.array([ring.min(axis=(0, 1))[:2] for ring in rings])
    high = np.array([ring.max(axis=(0, 1))[:2] for ring in rings])
    borders = []
    for number, ring in enumerate(rings):
        corner = ring[0, :1, :2]
        around = np.flatnonzero(((low <= corner) & (corner <= high)).all(axis=1))
        is_hole = sum(crossings(rings[other], *corner.T).sum() != 0 for other in around if other != number) % 2 == 1
        is_clockwise = _twice_area(ring[0, 0], ring[:, 0], ring[:, 1]).sum() < 0
        borders.append(ring if is_hole == is_clockwise else ring[:, ::-1])
    return Outline(np.concatenate([_none(), *lines]), np.concatenate(borders))


def from_mesh(points: Points, triangles: NDArray[np.integer], loose_edges: NDArray[np.integer], fill: bool) -> Outline:
    """Faces are always filled. Edges with no face are lines, and their loops can be filled."""
    areas = _twice_area(*points[triangles.T])
    flat = np.where((areas < 0)[:, None], triangles[:, ::-1], triangles)[areas != 0]
    # The edge between two triangles runs once each way, and cancels out.
    edges = edges_of(flat).astype(np.int64)
    keys, kind = np.unique(edges.min(axis=1) * len(points) + edges.max(axis=1), return_inverse=True)
    net = np.bincount(kind, np.sign(edges[:, 1] - edges[:, 0])).astype(np.intp)
    pairs = np.column_stack(np.divmod(keys, max(len(points), 1)))
    borders = np.repeat(np.where((net < 0)[:, None], pairs[:, ::-1], pairs), np.abs(net), axis=0)
    walls = edges_of(triangles[areas == 0])
    loops = [points[loop] for loop in _loops(loose_edges)] if fill else []
    lines = points[np.concatenate([walls, loose_edges])]
    return joined([Outline(lines, points[borders]), from_paths([], loops, fill)])


def crossings(borders: Segments, x: NDArray[np.float32], y: NDArray[np.float32]) -> NDArray[np.int8]:
    """Return as [border, point] 1 where a border passes the point's +X side going up, and -1 going down."""
    (start_x, start_y, _), (end_x, end_y, _) = borders.transpose(1, 2, 0)[..., None]
    direction = (end_y > y).astype(np.int8) - (start_y > y)
    side = (end_x - start_x) * (y - start_y) - (end_y - start_y) * (x - start_x)
    return np.where(side * direction > 0, direction, np.int8(0))


def _around(loop: Points) -> Segments:
    return np.stack([loop, np.roll(loop, -1, axis=0)], axis=1)


def _twice_area(first: Points, second: Points, third: Points) -> NDArray[np.float32]:
    """Return twice each triangle's area, which is positive if it runs anticlockwise."""
    one, other = second - first, third - first
    return one[:, 0] * other[:, 1] - one[:, 1] * other[:, 0]


def _loops(edges: NDArray[np.integer]) -> list[list[int]]:
    """Return the rings of vertices that have two edges each."""
    neighbours = defaultdict(list)
    for one, other in edges.tolist():
        neighbours[one].append(other)
        neighbours[other].append(one)
    unvisited = {vertex: pair for vertex, pair in neighbours.items() if len(pair) == 2}
    loops = []
    while unvisited:
        start, (last, vertex) = unvisited.popitem()
        ring = [start]
        while vertex in unvisited:
            one, other = unvisited.pop(vertex)
            previous = ring[-1]
            ring.append(vertex)
            vertex = other if one == previous else one
        if vertex == start and ring[-1] == last:
            loops.append(ring)
    return loops
