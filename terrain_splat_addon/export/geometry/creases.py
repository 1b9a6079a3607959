"""Normals for a mesh that has lost triangles. That of a narrow rim would otherwise smear over a whole wall."""

import math

import numpy as np

from ...base.arrays import ranges
from ...terrain.ground.surface import normalized
from .piece import NORMAL, POSITION, Piece
from .topology import Flags, distinct_rows, face_normals, sums_at

# Faces that meet at a wider angle are not smoothed together.
_CREASE = math.cos(math.radians(40))


def strays(piece: Piece) -> Flags:
    """Tell for each [triangle, corner] whether its normal lies across a crease from its triangle's."""
    faces = normalized(face_normals(piece.vertices[:, POSITION], piece.triangles).T).T
    normals = normalized(piece.vertices[:, NORMAL].T).T
    return (normals[piece.triangles] * faces[:, None]).sum(axis=-1) < _CREASE


def with_new_normals(piece: Piece, wanted: Flags) -> Piece:
    """The `wanted` corners [triangle, corner] get the mean normal of the faces on their side of any crease."""
    corners = piece.triangles.flatten()
    redone = np.flatnonzero(wanted)
    faces = face_normals(piece.vertices[:, POSITION], piece.triangles)
    directions = normalized(faces.T).T
    # Pair each of those corners with every corner of the same vertex.
    by_vertex = np.argsort(corners, kind="stable")
    first, last = (np.searchsorted(corners[by_vertex], corners[redone], side) for side in ("left", "right"))
    owner, place = ranges(last - first)
    others = by_vertex[first[owner] + place] // 3
    alike = (directions[redone[owner] // 3] * directions[others]).sum(axis=1) > _CREASE
    copies = piece.vertices[corners[redone]]
    copies[:, NORMAL] = normalized(sums_at(owner[alike], faces[others[alike]], len(redone)).T.astype("f4")).T
    distinct, number = distinct_rows(copies)
    corners[redone] = len(piece.vertices) + number
    return Piece(np.concatenate([piece.vertices, copies[distinct]]), corners.reshape(-1, 3)).compacted()
