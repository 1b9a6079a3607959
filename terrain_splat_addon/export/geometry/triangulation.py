"""A constrained Delaunay triangulation that takes many points at a time, so that numpy does the work.

Half-edge `e` belongs to triangle `e // 3` and starts at vertex `corners[e]`. Coordinates are whole numbers below 2^25,
which makes the test of a point's side exact in doubles. Each batch changes a triangle at most once.
"""

import numpy as np
from numpy.typing import NDArray

from .topology import Doubles, Flags, Numbers

# This is a share of the circle test's terms. Four points of a grid often lie on one circle, and must not flip for ever.
_CIRCLE_TOLERANCE = 1e-12
_MAX_RECOVERY_STEPS = 2000
_NEXT, _PREVIOUS = np.array([1, 1, -2]), np.array([2, -1, -1])


class CrossingEdgesError(ValueError):
    """Edges that were to be kept cross each other, or run through a vertex."""


class Triangulation:
    def __init__(self, x: Doubles, y: Doubles, triangles: NDArray, capacity: int) -> None:
        """Start from `triangles` of positive area, with room for `capacity` vertices."""
        self.vertex_count = len(x)
        self.count = len(triangles)
        self.x, self.y = np.zeros((2, capacity))
        self.x[: len(x)] = x
        self.y[: len(y)] = y
        # The last entry of each array takes the writes to the missing twin, -1, of an outer edge.
        self.corners = np.zeros(6 * capacity + 1, np.intp)
        self.corners[: triangles.size] = triangles.ravel()
        self.twins = np.full(len(self.corners), -1)
        # These edges never flip. A point that lies exactly on one still splits it.
        self.fixed = np.zeros(len(self.corners), bool)
        # The triangles that are new or altered since the caller last cleared this.
        self.changed = np.ones(2 * capacity, bool)
        self._moved = np.append(np.arange(6 * capacity), -1)
        self._claims = np.zeros(2 * capacity, np.intp)
        self._random = np.random.RandomState(0)
        edges = np.arange(triangles.size)
        self.twins[edges] = self.find_edges(self.corners[_next(edges)], self.corners[edges])
        self.fixed[edges] = self.twins[edges] < 0

    @property
    def triangles(self) -> Numbers:
        return self.corners[: 3 * self.count].reshape(-1, 3)

    def find_edges(self, starts: Numbers, ends: Numbers) -> Numbers:
        """Return the half-edge between each pair of vertices, or -1."""
        is_start = np.zeros(self.vertex_count, bool)
        is_start[starts] = True
        edges = np.flatnonzero(is_start[self.triangles.ravel()])
        keys = self.corners[edges] * self.vertex_count + self.corners[_next(edges)]
        wanted = starts * self.vertex_count + ends
        order = np.argsort(keys)
        found = order[np.searchsorted(keys, wanted, sorter=order).clip(max=len(keys) - 1)]
        return np.where(keys[found] == wanted, edges[found], -1)

    def sides(self, triangles: Numbers, x: Doubles, y: Doubles) -> Doubles:
        """Return twice the area between each point and its triangle's edges, as [edge, point].

        All are positive or 0 inside.
        """
        vertices = [self.corners[3 * triangles + corner] for corner in range(3)]
        ax, bx, cx = (self.x[each] - x for each in vertices)
        ay, by, cy = (self.y[each] - y for each in vertices)
        return np.stack([ax * by - ay * bx, bx * cy - by * cx, cx * ay - cy * ax])

    def locate(self, x: Doubles, y: Doubles, starts: Numbers) -> Numbers:
        """Return the triangle that holds each point, found by walking from `starts`."""
        found = starts.copy()
        walking = np.arange(len(starts))
        while len(walking):
            edges = 3 * found[walking]
            beyond = self.sides(found[walking], x[walking], y[walking]) < 0
            # Always taking the first of two ways out could lead round in a circle.
            first, second, third = self._random.permutation(3)
            outside = np.flatnonzero(beyond[0] | beyond[1] | beyond[2])
            way_out = np.where(beyond[first], first, np.where(beyond[second], second, third))
            twins = self.twins[(edges + way_out)[outside]]
            walking = walking[outside][twins >= 0]
            found[walking] = twins[twins >= 0] // 3
        return found

    def insert(self, x: Doubles, y: Doubles, triangles: Numbers, legalize: bool = True) -> Numbers:
        """Add points, each within its triangle, and return their vertices.

        Of points that need the same triangle the last one wins, and the others get -1. Without `legalize`, no
        edge is flipped.
        """
        on_edge = self.sides(triangles, x, y) == 0
        edges = np.where(on_edge.any(axis=0), 3 * triangles + on_edge.argmax(axis=0), -1)
        twins = np.where(edges < 0, -1, self.twins[edges])
        won = np.flatnonzero(self._wins(triangles, np.where(twins < 0, triangles, twins // 3)))
        added = np.arange(self.vertex_count, self.vertex_count + len(won))
        self.vertex_count += len(won)
        self.x[added] = x[won]
        self.y[added] = y[won]
        inside = edges[won] < 0
        around = self._split_triangles(triangles[won[inside]], added[inside])
        around = np.append(around, self._split_edges(edges[won[~inside]], added[~inside]))
        if legalize:
            self._legalize(around)
        vertices = np.full(len(x), -1)
        vertices[won] = added
        return vertices

    def insert_all(self, x: Doubles, y: Doubles) -> Numbers:
        """Add points wherever they lie, and return their vertices. One that is there already is not repeated."""
        vertices = np.full(len(x), -1)
        triangles = np.zeros(len(x), np.intp)
        waiting = self._random.permutation(len(x))
        while len(waiting):
            triangles[waiting] = self.locate(x[waiting], y[waiting], triangles[waiting])
            for corner in self.triangles[triangles[waiting]].T:
                same = (self.x[corner] == x[waiting]) & (self.y[corner] == y[waiting])
                vertices[waiting[same]] = corner[same]
            waiting = waiting[vertices[waiting] < 0]
            vertices[waiting] = self.insert(x[waiting], y[waiting], triangles[waiting])
            waiting = waiting[vertices[waiting] < 0]
        return vertices

    def keep_edges(self, starts: Numbers, ends: Numbers) -> None:
        """Join pairs of vertices by fixed edges, by flipping the edges that cross them."""
        nearby = np.zeros(self.vertex_count, np.intp)
        nearby[self.triangles] = np.arange(self.count)[:, None]
        triangles = nearby[starts]
        for _ in range(_MAX_RECOVERY_STEPS):
            if not len(starts):
                self._legalize(np.arange(3 * self.count))
                return
            share = self._random.uniform(0.01, 0.99, len(starts))
            x, y = (axis[starts] + (axis[ends] - axis[starts]) * share for axis in (self.x, self.y))
            triangles = self.locate(x, y, triangles)
            edges = 3 * triangles + np.arange(3)[:, None]
            a, b = self.corners[edges], self.corners[_next(edges)]
            is_there = ((a == starts) & (b == ends)) | ((a == ends) & (b == starts))
            self.fixed[edges[is_there]] = self.fixed[self.twins[edges[is_there]]] = True
            self.flip(self.flippable(self._random.permutation(edges[self._separates(starts, ends, a, b)])))
            starts, ends, triangles = (each[~is_there.any(axis=0)] for each in (starts, ends, triangles))
        raise CrossingEdgesError

    def regions(self, starts: Numbers, ends: Numbers, labels: Numbers) -> Numbers:
        """Return for each triangle, the label of the fixed edges that run anticlockwise around it, or -1."""
        found = np.full(self.count, -1)
        edges = self.find_edges(starts, ends)
        reached = edges[edges >= 0] // 3
        found[reached] = labels[edges >= 0]
        while len(reached):
            edges = (3 * reached[:, None] + np.arange(3)).ravel()
            edges = edges[~self.fixed[edges] & (found[self.twins[edges] // 3] < 0)]
            found[self.twins[edges] // 3] = found[edges // 3]
            reached = np.unique(self.twins[edges] // 3)
        return found

    def flippable(self, edges: Numbers) -> Numbers:
        """Return the edges that are not fixed, and whose two triangles make a convex shape."""
        edges = edges[~self.fixed[edges]]
        start, end, tip, other_tip = self.quads(edges)
        return edges[self._separates(tip, other_tip, start, end)]

    def flip(self, edges: Numbers) -> None:
        """Flip edges. Of those that share a triangle, only the last is flipped."""
        self._flip(edges[self._wins(edges // 3, self.twins[edges] // 3)])

    def _separates(self, start: Numbers, end: Numbers, a: Numbers, b: Numbers) -> Flags:
        """Tell whether the line through `start` and `end` runs strictly between `a` and `b`."""
        x, y = self.x[start], self.y[start]
        first, second = ((self.x[end] - x) * (self.y[v] - y) - (self.y[end] - y) * (self.x[v] - x) for v in (a, b))
        return first * second < 0

    def _wins(self, first: Numbers, second: Numbers) -> Flags:
        """Tell which of the changes, each of which needs two triangles, no later one competes with."""
        numbers = np.arange(len(first))
        self._claims[np.stack([first, second], 1).ravel()] = numbers.repeat(2)
        return (self._claims[first] == numbers) & (self._claims[second] == numbers)

    def _new_triangles(self, a: Numbers, b: Numbers, c: Numbers) -> Numbers:
        """Return the first half-edge of each."""
        first = 3 * np.arange(self.count, self.count + len(a))
        self.changed[self.count : self.count + len(a)] = True
        self.count += len(a)
        for corner, vertices in enumerate((a, b, c)):
            self.corners[first + corner] = vertices
        return first

    def _move(self, old: Numbers, new: Numbers) -> None:
        """Renumber half-edges, whose twins may be among them."""
        self._moved[old] = new
        twins = self._moved[self.twins[old]]
        self._moved[old] = old
        self.fixed[new] = self.fixed[old]
        self.twins[new] = twins
        self.twins[twins] = new

    def _join(self, first: Numbers, second: Numbers) -> None:
        self.twins[first] = second
        self.twins[second] = first
        self.fixed[first] = self.fixed[second] = False

    def _split_triangles(self, triangles: Numbers, vertices: Numbers) -> Numbers:
        """Return the edges around the new vertices."""
        ab = 3 * triangles
        a, b, c = self.triangles[triangles].T
        bc, ca = self._new_triangles(b, c, vertices), self._new_triangles(c, a, vertices)
        self.corners[ab + 2] = vertices
        self.changed[triangles] = True
        self._move(np.concatenate([ab + 1, ab + 2]), np.concatenate([bc, ca]))
        self._join(np.concatenate([ab, bc, ca]) + 1, np.concatenate([bc, ca, ab]) + 2)
        return np.concatenate([ab, bc, ca])

    def _split_edges(self, edges: Numbers, vertices: Numbers) -> Numbers:
        """Return the edges around the new vertices."""
        inner = np.flatnonzero(self.twins[edges] >= 0)
        halves = np.concatenate([edges, self.twins[edges[inner]]])
        vertices = np.concatenate([vertices, vertices[inner]])
        after, before = _next(halves), _previous(halves)
        added = self._new_triangles(vertices, self.corners[after], self.corners[before])
        self.corners[after] = vertices
        self.changed[halves // 3] = True
        self._move(after, added + 1)
        self._join(after, added + 2)
        others = np.arange(len(edges), len(halves))
        fixed = self.fixed[halves]
        self._join(halves[np.append(inner, others)], added[np.append(others, inner)])
        self.fixed[added] = self.fixed[halves] = fixed
        return np.concatenate([before, added + 1])

    def quads(self, edges: Numbers) -> list[Numbers]:
        """Return each edge's start and end, the tip of its triangle, and the tip of its twin's."""
        twins = self.twins[edges]
        return [self.corners[each] for each in (edges, twins, _previous(edges), _previous(twins))]

    def _flip(self, edges: Numbers) -> Numbers:
        """Return the edges around the flipped ones."""
        twins = self.twins[edges]
        both = np.concatenate([edges, twins])
        before = _previous(np.concatenate([twins, edges]))
        self.corners[both] = self.corners[before]
        self.changed[both // 3] = True
        self._move(before, both)
        self._join(before[: len(edges)], before[len(edges) :])
        return np.concatenate([both, _next(both)])

    def _legalize(self, edges: Numbers) -> None:
        """Flip until no triangle's circle holds the tip of a neighbour."""
        while len(edges := edges[~self.fixed[edges]]):
            *own, tip = self.quads(edges)
            x, y = self.x[tip], self.y[tip]
            ax, bx, cx = (self.x[each] - x for each in own)
            ay, by, cy = (self.y[each] - y for each in own)
            inward = (ax * ax + ay * ay) * (bx * cy - by * cx) + (bx * bx + by * by) * (cx * ay - cy * ax)
            outward = (cx * cx + cy * cy) * (ay * bx - ax * by)
            edges = edges[inward - outward > _CIRCLE_TOLERANCE * np.abs(outward)]
            won = self._wins(edges // 3, self.twins[edges] // 3)
            edges = np.concatenate([edges[~won], self._flip(edges[won])])


def _next(edges: Numbers) -> Numbers:
    return edges + _NEXT[edges - edges // 3 * 3]


def _previous(edges: Numbers) -> Numbers:
    return edges + _PREVIOUS[edges - edges // 3 * 3]
