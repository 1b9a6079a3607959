"""Triangles as a GPU draws them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

POSITION, NORMAL = slice(0, 3), slice(3, 6)
# Few enough for 16-bit indices, and for an engine to cull much of a terrain.
CHUNK_TRIANGLES = 16384


class Piece(NamedTuple):
    """A vertex is a row: position, normal, two numbers for each UV map, and RGBA if the stages read it."""

    vertices: NDArray[np.float32]
    triangles: NDArray[np.int32]

    def compacted(self) -> "Piece":
        """Return the mesh without the vertices that no triangle uses."""
        used = np.zeros(len(self.vertices), bool)
        used[self.triangles] = True
        return Piece(self.vertices[used], (np.cumsum(used, dtype=np.int32) - np.int32(1))[self.triangles])

    def chunks(self) -> list["Piece"]:
        """Split across its longer side, again and again, into as few equal parts as are small enough."""
        if len(self.triangles) <= CHUNK_TRIANGLES:
            return [self] if len(self.triangles) else []
        along = max((np.ascontiguousarray(self.vertices[:, axis]) for axis in (0, 1)), key=np.ptp)
        centres = along[self.triangles[:, 0]] + along[self.triangles[:, 1]] + along[self.triangles[:, 2]]
        parts = -(-len(centres) // CHUNK_TRIANGLES)
        half = len(centres) * (parts // 2) // parts
        median = np.partition(centres, half)[half]
        first = centres < median
        first[np.flatnonzero(centres == median)[: half - np.count_nonzero(first)]] = True
        halves = (Piece(self.vertices, self.triangles[side]).compacted() for side in (first, ~first))
        return [chunk for part in halves for chunk in part.chunks()]
