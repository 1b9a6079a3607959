"""Make do with fewer triangles in a mesh of any shape, by moving vertices onto their neighbours.

Each pass takes cheap moves of which no two start from neighbouring vertices, so that they can be checked and made
all at once. No vertex is new, no hole closes and no crack opens.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...base.arrays import run_starts
from .piece import POSITION, Piece
from .quadrics import Quadrics
from .stars import Stars
from .topology import Doubles, Flags, Numbers, distinct_rows, edges_of, face_normals, has_three_corners, is_among

# The share of the vertices, cheapest first, that a pass considers, and how often it draws from them.
_SHARE = 0.5
_DRAWS = 5
# The cosine of the furthest that a move may turn a triangle.
_LEAST_ALIGNMENT = 0.3
# Twice a triangle's area over the sum of its sides' squares. It is 0.29 at best.
_LEAST_QUALITY = 0.005
# The Z of a unit normal from which a triangle faces the sky, and must go on doing so.
_LEAST_UPWARD = 0.01


class Restraints(NamedTuple):
    # The vertices that stay.
    pinned: Flags
    # The X and the Y of upright planes, such as tiles' borders. A vertex in one stays in it.
    planes: Sequence[Sequence[float]] = ((), ())
    pin_rims: bool = False


class Reduction:
    """This simplifies a welded mesh step by step, by collapsing edges."""

    def __init__(self, piece: Piece, restraints: Restraints, importance: Doubles | None = None) -> None:
        self.piece = piece
        count = len(piece.vertices)
        starts, ends = (each.astype(np.int64) for each in edges_of(piece.triangles))
        keys = np.sort(starts * count + ends)
        rim = np.flatnonzero(~is_among(ends * count + starts, keys))
        rim_edges = np.bincount(np.concatenate([starts[rim], ends[rim]]), minlength=count)
        self._on_rim = rim_edges > 0
        self._pinned = restraints.pinned | (rim_edges > (0 if restraints.pin_rims else 2))
        # Where more than two triangles meet at an edge, or their fronts disagree.
        self._pinned[np.concatenate(np.divmod(keys[1:][keys[1:] == keys[:-1]], count))] = True
        # The two sides of a seam, which would part.
        _, place = distinct_rows(piece.vertices[self._on_rim, POSITION])
        self._pinned[self._on_rim] |= np.bincount(place)[place] > 1
        self._in_plane = np.stack(
            [np.isin(piece.vertices[:, axis], np.array(restraints.planes[axis], "f4")) for axis in (0, 1)], 1
        )
        spacing = math.sqrt(np.ptp(piece.vertices[:, :2], axis=0).prod() / len(piece.triangles))
        weights = np.ones(len(piece.triangles)) if importance is None else importance
        self._quadrics = Quadrics(piece, rim, weights, 4 * spacing)
        self._random = np.random.RandomState(0)

    @property
    def error(self) -> float:
        """The largest error so far, in metres."""
        return self._quadrics.worst_distance()

    def reduce_to(self, target: int) -> Piece:
        """Return the reduced mesh, which has more triangles than `target` only if no move is left."""
        breadth = 1
        while (excess := len(self.piece.triangles) - target) > 0:
            wanted = (excess + 1) // 2
            considered = breadth * max(8, min(int(_SHARE * len(self.piece.vertices)), 2 * wanted))
            moved, onto = self._moves(considered, _DRAWS * breadth)
            if len(moved):
                self._make(moved[:wanted], onto[:wanted])
            elif considered > 4 * len(self.piece.vertices):
                break
            # Where the cheapest moves are all unsound, look further.
            breadth = breadth * 2 if len(moved) * 16 < considered / breadth else max(1, breadth // 2)
        return self.piece

    def _moves(self, considered: int, draws: int) -> tuple[Numbers, Numbers]:
        """Return vertices to move and the neighbours to move them onto, the cheapest first."""
        stars = Stars(self.piece.triangles, self._on_rim)
        moved, onto = self._allowed(stars)
        if not len(moved):
            return moved, onto
        costs = self._quadrics.costs(moved, onto)
        cheapest = np.minimum.reduceat(costs, run_starts(moved))
        if considered < len(cheapest):
            cheap = costs <= np.partition(cheapest, considered)[considered]
            moved, onto, costs = moved[cheap], onto[cheap], costs[cheap]
        rank = self._random.permutation(stars.count) + 1
        left = np.arange(len(moved))
        taken = []
        for _ in range(draws):
            best = left[_least_of_runs(moved[left], costs[left])]
            best = best[stars.outranks_neighbours(moved[best], rank)]
            sound = stars.keeps_topology(moved[best], onto[best]) & self._keeps_shape(stars, moved[best], onto[best])
            taken.append(best[sound])
            settled = np.zeros(stars.count, bool)
            settled[moved[best[sound]]] = settled[stars.neighbours(moved[best[sound]])[1]] = True
            left = np.setdiff1d(left[~settled[moved[left]]], best, assume_unique=True)
            if not len(left):
                break
        chosen = np.concatenate(taken)
        chosen = chosen[np.argsort(costs[chosen], kind="stable")]
        chosen = chosen[stars.first_to_make_its_edges(moved[chosen], onto[chosen])]
        return moved[chosen], onto[chosen]

    def _allowed(self, stars: Stars) -> tuple[Numbers, Numbers]:
        moved = stars.starts
        onto = stars.ends
        vertices = self.piece.vertices
        allowed = ~self._pinned[moved] & (stars.along_rim | ~self._on_rim[moved])
        for axis in 0, 1:
            bound = np.flatnonzero(self._in_plane[moved, axis])
            allowed[bound] &= vertices[moved[bound], axis] == vertices[onto[bound], axis]
        return moved[allowed], onto[allowed]

    def _keeps_shape(self, stars: Stars, moved: Numbers, onto: Numbers) -> Flags:
        move, before = stars.triangles_at(moved)
        after = np.where(before == moved[move, None], onto[move, None], before)
        stays = has_three_corners(after)
        move = move[stays]
        positions = self._quadrics.positions
        (old, old_quality), (new, quality) = (_shapes(positions, each[stays]) for each in (before, after))
        sound = ((old * new).sum(axis=1) > _LEAST_ALIGNMENT) | (old_quality < 1e-6)
        sound &= quality >= np.minimum(old_quality / 2, _LEAST_QUALITY)
        sound &= (new[:, 2] > _LEAST_UPWARD) | (old[:, 2] <= _LEAST_UPWARD)
        return (np.bincount(move, ~sound, len(moved)) == 0) & (np.bincount(move, minlength=len(moved)) > 0)

    def _make(self, moved: Numbers, onto: Numbers) -> None:
        self._quadrics.merge(moved, onto)
        kept = np.ones(len(self.piece.vertices), bool)
        kept[moved] = False
        number = np.cumsum(kept, dtype=np.int32) - np.int32(1)
        number[moved] = number[onto]
        triangles = number[self.piece.triangles]
        self.piece = Piece(self.piece.vertices[kept], triangles[has_three_corners(triangles)])
        self._quadrics.keep(kept)
        self._pinned, self._on_rim, self._in_plane = self._pinned[kept], self._on_rim[kept], self._in_plane[kept]


def _shapes(positions: Doubles, triangles: NDArray) -> tuple[Doubles, Doubles]:
    """Return the triangles' unit normals, and their shape quality, which is 0 for a sliver."""
    normals = face_normals(positions, triangles)
    corners = positions[triangles]
    areas = np.maximum(np.linalg.norm(normals, axis=1), 1e-30)
    sides = ((corners - corners[:, [1, 2, 0]]) ** 2).sum(axis=(1, 2))
    return normals / areas[:, None], areas / np.maximum(sides, 1e-20)


def _least_of_runs(ascending: Numbers, costs: Doubles) -> Numbers:
    """Return for each run of equal numbers, the position of its least cost."""
    starts = run_starts(ascending)
    least = np.repeat(np.minimum.reduceat(costs, starts), np.diff(starts, append=len(costs)))
    found = np.flatnonzero(costs == least)
    return found[run_starts(ascending[found])]
