"""What it costs to move a vertex onto another: Garland and Heckbert's sum of squared distances from planes."""

from itertools import combinations_with_replacement

import numpy as np
from numpy.typing import NDArray

from .piece import NORMAL, POSITION, Piece
from .topology import Doubles, Numbers, edges_of, face_normals

# The ten entries of a symmetric 4 x 4 matrix.
_ENTRIES = list(combinations_with_replacement(range(4), 2))
# This share of an edge's length counts as error too, so that flat ground loses its short edges first.
_LENGTH_SHARE = 1e-3


class Quadrics:
    """Each number that the vertices carry is one more surface over X and Y, in which 1 is `metres_per_unit` high."""

    def __init__(self, piece: Piece, rim: Numbers, importance: Doubles, metres_per_unit: float) -> None:
        """`rim` lists the edges that have one triangle, and `importance` weighs each triangle."""
        positions = piece.vertices[:, POSITION].astype(np.float64)
        self.positions = positions - positions.mean(axis=0)
        carried = piece.vertices[:, NORMAL.stop :].T * np.float64(metres_per_unit)
        surfaces = [self.positions, *(np.column_stack([self.positions[:, :2], row]) for row in carried if np.ptp(row))]
        # Both are [surface and entry, vertex], so that their product, summed, is a squared distance.
        self._powers = np.concatenate([_powers(points) for points in surfaces])
        sums = [_plane_sums(p, face_normals(p, piece.triangles), piece.triangles, importance) for p in surfaces]
        sums[0] += _rim_sums(self.positions, piece.triangles, rim)
        self._sums = np.concatenate(sums)

    def costs(self, moved: Numbers, onto: Numbers) -> Doubles:
        costs = (self._sums * self._powers).sum(axis=0)[onto]
        for sums, powers in zip(self._sums, self._powers, strict=True):
            costs += sums[moved] * powers[onto]
        lengths = sum((axis[moved] - axis[onto]) ** 2 for axis in self.positions.T)
        return costs + (_LENGTH_SHARE * lengths) ** 2

    def merge(self, moved: Numbers, onto: Numbers) -> None:
        for sums in self._sums:
            sums += np.bincount(onto, sums[moved], len(sums))

    def keep(self, kept: NDArray[np.bool_]) -> None:
        self.positions = self.positions[kept]
        self._sums = self._sums[:, kept]
        self._powers = self._powers[:, kept]

    def worst_distance(self) -> float:
        """Return the root mean square distance of a vertex from its planes, in metres, where that is largest."""
        count = len(_ENTRIES)
        areas = sum(self._sums[_ENTRIES.index((axis, axis))] for axis in range(3))
        squares = (self._sums[:count] * self._powers[:count]).sum(axis=0) / np.maximum(areas, 1e-30)
        return float(np.sqrt(max(squares.max(), 0)))


def _powers(points: Doubles) -> Doubles:
    full = [*points.T, np.ones(len(points))]
    return np.stack([full[row] * full[column] * (1 if row == column else 2) for row, column in _ENTRIES])


def _plane_sums(points: Doubles, normals: Doubles, corners: NDArray, importance: Doubles | float) -> Doubles:
    """Each plane counts at each of its `corners`, by the length of its normal."""
    plane = [*normals.T, -(normals * points[corners[:, 0]]).sum(axis=1)]
    weights = importance / np.maximum(np.linalg.norm(normals, axis=1), 1e-30)
    sums = np.zeros((len(_ENTRIES), len(points)))
    for entry, (row, column) in zip(sums, _ENTRIES, strict=True):
        values = plane[row] * plane[column] * weights
        for corner in corners.T:
            entry += np.bincount(corner, values, len(points))
    return sums


def _rim_sums(points: Doubles, triangles: NDArray, rim: Numbers) -> Doubles:
    """Planes that stand on the rim's edges, and so keep its outline."""
    starts, ends = (each[rim] for each in edges_of(triangles))
    along = points[ends] - points[starts]
    faces = face_normals(points, triangles[rim // 3])
    scale = np.linalg.norm(along, axis=1) / np.maximum(np.linalg.norm(faces, axis=1), 1e-30)
    return _plane_sums(points, np.cross(along, faces) * scale[:, None], np.stack([starts, ends], 1), 10.0)
