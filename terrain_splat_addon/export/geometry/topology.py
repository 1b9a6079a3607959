"""How triangles hang together: welding, rims, and splitting edges."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from .piece import NORMAL, POSITION, Piece

Doubles = NDArray[np.float64]
Flags = NDArray[np.bool_]
Numbers = NDArray[np.intp]
# It takes the vertices at edges' two ends, and tells which edges to split. It must not matter which end is which.
EdgeTest = Callable[[NDArray[np.float32], NDArray[np.float32]], Flags]


def distinct_rows(rows: NDArray) -> tuple[Numbers, Numbers]:
    """Return where each distinct row first comes, and which of them each row is. This is faster than `axis=0`."""
    as_bytes = np.ascontiguousarray(rows).view(f"V{rows.itemsize * rows.shape[1]}").ravel()
    return np.unique(as_bytes, return_index=True, return_inverse=True)[1:]


def as_keys(positions: NDArray[np.float32]) -> NDArray:
    """Return one value for each position, which can be sorted and compared."""
    # Adding zero turns -0.0, which has other bytes, into 0.0.
    return np.ascontiguousarray(positions + np.float32(0)).view("V12")[..., 0]


def indexed(corners: NDArray) -> Piece:
    """Make a mesh from [triangle, corner, number], in which equal corners are one vertex."""
    rows = corners.reshape(-1, corners.shape[2]).astype(np.float32)
    first, number = distinct_rows(rows)
    return Piece(rows[first], number.reshape(-1, 3).astype(np.int32))


def edges_of(triangles: NDArray) -> tuple[NDArray, NDArray]:
    """Return the start and the end of each triangle's three edges."""
    return triangles.ravel(), triangles[:, [1, 2, 0]].ravel()


def face_normals(positions: NDArray, triangles: NDArray) -> NDArray:
    """Return normals that are as long as twice each triangle's area."""
    a, b, c = positions[triangles.T]
    return np.cross(b - a, c - a)


def areas_from_above(positions: NDArray, triangles: NDArray) -> NDArray[np.float64]:
    """Return each triangle's area as seen from above, which is negative if it faces down."""
    a, b, c = triangles.T.astype(np.intp, order="C")
    x, y = positions[:, :2].T.astype(np.float64, order="C")
    first_x, first_y = x.take(a), y.take(a)
    return ((x.take(b) - first_x) * (y.take(c) - first_y) - (x.take(c) - first_x) * (y.take(b) - first_y)) / 2


def vertex_normals(positions: NDArray, triangles: NDArray) -> NDArray[np.float64]:
    """Return the sum of the normals of the faces at each vertex, by their areas."""
    faces = face_normals(positions, triangles)
    return np.sum([sums_at(corner, faces, len(positions)) for corner in triangles.T], axis=0)


def rim_vertices(triangles: NDArray) -> Numbers:
    """Return the vertices whose triangles make no closed fan. In a closed one, those before and after add up alike."""
    count = triangles.max(initial=0) + 1
    a, b, c = np.ascontiguousarray(triangles.T)
    return np.flatnonzero(np.bincount(a, b - c, count) + np.bincount(b, c - a, count) + np.bincount(c, a - b, count))


def open_edges(triangles: NDArray) -> Numbers:
    """Return the edges that have no twin running the other way, as [start or end, edge]."""
    starts, ends = (each.astype(np.intp) for each in edges_of(triangles))
    keys = (np.minimum(starts, ends) << 32) | np.maximum(starts, ends)
    order = np.argsort(keys)
    differs = np.diff(keys[order], prepend=-1, append=-1) != 0
    lone = order[differs[:-1] & differs[1:]]
    return np.stack([starts[lone], ends[lone]])


def sums_at(items: NDArray, values: NDArray, count: int) -> NDArray[np.float64]:
    """Return the rows of `values`, added up by `items`."""
    return np.stack([np.bincount(items, column, count) for column in values.T], 1)


def joined(pieces: Sequence[Piece]) -> Piece:
    starts = np.cumsum([0, *(len(piece.vertices) for piece in pieces[:-1])], dtype=np.int32)
    triangles = [piece.triangles + start for piece, start in zip(pieces, starts, strict=True)]
    return Piece(np.concatenate([piece.vertices for piece in pieces]), np.concatenate(triangles))


def welded(piece: Piece) -> Piece:
    """Merge the vertices that differ only in their normals, and give each the mean of those."""
    # Adding zero turns -0.0, which has other bytes, into 0.0.
    first, number = distinct_rows(np.delete(piece.vertices, NORMAL, axis=1) + np.float32(0))
    vertices = piece.vertices[first]
    vertices[:, NORMAL] = sums_at(number, piece.vertices[:, NORMAL], len(first)) / np.bincount(number)[:, None]
    triangles = number.astype(np.int32)[piece.triangles]
    return Piece(vertices, triangles[has_three_corners(triangles)]).compacted()


def has_three_corners(triangles: NDArray) -> Flags:
    a, b, c = triangles.T
    return (a != b) & (b != c) & (c != a)


def is_among(keys: NDArray[np.int64], ascending: NDArray[np.int64]) -> Flags:
    return ascending[np.searchsorted(ascending, keys).clip(max=len(ascending) - 1)] == keys


def split_edges(piece: Piece, test: EdgeTest, passes: int, check: Callable[[int], None] | None = None) -> Piece:
    """Halve the edges that `test` picks, and then the new ones that it picks. `check` hears of the triangles added.

    Every copy of an edge gets the same answer and the same middle, so no crack opens, not even along a seam.
    """
    vertices = piece.vertices
    pending = piece.triangles
    done = []
    for _ in range(passes):
        starts, ends = edges_of(pending)
        picked = test(vertices.take(starts, axis=0), vertices.take(ends, axis=0))
        if not picked.any():
            break
        low, high = np.sort(np.stack([starts[picked], ends[picked]]).astype(np.int64), axis=0)
        _, first, number = np.unique(low * len(vertices) + high, return_index=True, return_inverse=True)
        middles = np.full(pending.shape, -1, np.int32)
        middles.ravel()[picked] = len(vertices) + number
        vertices = np.concatenate([vertices, (vertices[low[first]] + vertices[high[first]]) / 2])
        touched = picked.reshape(-1, 3).any(axis=1)
        done.append(pending[~touched])
        pending = _split_at(vertices[:, POSITION], pending[touched], middles[touched])
        if check:
            check(sum(map(len, done)) + len(pending) - len(piece.triangles))
    return Piece(vertices, np.concatenate([*done, pending]))


def _split_at(positions: NDArray, triangles: NDArray[np.int32], middles: NDArray[np.int32]) -> NDArray[np.int32]:
    """Split at `middles`, each edge's new vertex or -1. The longest edge goes first, which avoids slivers."""
    done = []
    while len(triangles):
        lengths = np.linalg.norm(positions[triangles] - positions[triangles[:, [1, 2, 0]]], axis=-1)
        turned = (np.where(middles >= 0, lengths, -1).argmax(axis=1)[:, None] + np.arange(3)) % 3
        (a, b, c), (ab, bc, ca) = (np.take_along_axis(each, turned, axis=1).T for each in (triangles, middles))
        none = np.full_like(a, -1)
        triangles = np.concatenate([np.stack([a, ab, c], 1), np.stack([ab, b, c], 1)])
        middles = np.concatenate([np.stack([none, none, ca], 1), np.stack([none, bc, none], 1)])
        finished = (middles < 0).all(axis=1)
        done.append(triangles[finished])
        triangles, middles = triangles[~finished], middles[~finished]
    return np.concatenate(done)
