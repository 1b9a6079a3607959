"""What lies around each vertex, and whether moving it onto a neighbour leaves a proper surface."""

import numpy as np
from numpy.typing import NDArray

from ...base.arrays import ranges
from .topology import Flags, Numbers, edges_of, is_among


class Stars:
    """This lists the edges and triangles around each vertex. `starts` ascend, and every edge is there both ways."""

    def __init__(self, triangles: NDArray[np.int32], on_rim: Flags) -> None:
        self.count = len(on_rim)
        self._triangles = triangles
        starts, ends = (each.astype(np.int64) for each in edges_of(triangles))
        near = np.flatnonzero(on_rim[starts] & on_rim[ends])
        keys = starts * self.count + ends
        backward = ends[near] * self.count + starts[near]
        lone = ~np.isin(backward, keys[near])
        keys = np.concatenate([keys, backward[lone]])
        order = np.argsort(keys, kind="stable")
        self._keys = keys[order]
        self.starts, self.ends = np.divmod(self._keys, self.count)
        # The way back along a rim's edge belongs to no triangle.
        self._triangle = np.where(order < len(starts), order // 3, -1)
        self.along_rim = self._triangle < 0
        self.along_rim[np.searchsorted(self._keys, keys[near[lone]])] = True
        self._firsts = np.concatenate([[0], np.cumsum(np.bincount(self.starts, minlength=self.count))])

    def _edges_from(self, vertices: Numbers) -> tuple[Numbers, Numbers]:
        firsts = self._firsts[vertices]
        owner, place = ranges(self._firsts[vertices + 1] - firsts)
        return owner, firsts[owner] + place

    def neighbours(self, vertices: Numbers) -> tuple[Numbers, Numbers]:
        """Return pairs of a position in `vertices` and a neighbour."""
        owner, edges = self._edges_from(vertices)
        return owner, self.ends[edges]

    def triangles_at(self, vertices: Numbers) -> tuple[Numbers, NDArray[np.int32]]:
        owner, edges = self._edges_from(vertices)
        numbers = self._triangle[edges]
        return owner[numbers >= 0], self._triangles[numbers[numbers >= 0]]

    def outranks_neighbours(self, vertices: Numbers, rank: NDArray) -> Flags:
        """Tell which of `vertices` outrank all their neighbours that are among `vertices` too."""
        rivals = np.zeros_like(rank)
        rivals[vertices] = rank[vertices]
        owner, others = self.neighbours(vertices)
        return np.bincount(owner, rivals[others] > rank[vertices][owner], len(vertices)) == 0

    def keeps_topology(self, moved: Numbers, onto: Numbers) -> Flags:
        """Tell whether an edge's ends have no neighbour in common but the tips of its own triangles."""
        move, others = self.neighbours(moved)
        common = np.bincount(move, is_among(onto[move] * self.count + others, self._keys), len(moved))
        return common == np.where(self.along_rim[np.searchsorted(self._keys, moved * self.count + onto)], 1, 2)

    def first_to_make_its_edges(self, moved: Numbers, onto: Numbers) -> Flags:
        """Tell which moves are the first to make their new edges. Two sound moves may still make the same one."""
        move, others = self.neighbours(moved)
        keys = np.minimum(onto[move], others) * self.count + np.maximum(onto[move], others)
        repeated = ~is_among(keys, self._keys) & (others != onto[move])
        repeated[np.unique(keys, return_index=True)[1]] = False
        return np.bincount(move, repeated, len(moved)) == 0
