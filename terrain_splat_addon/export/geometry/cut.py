"""Cut a mesh along the borders of tiles, so that both sides of a border get the very same vertices."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from ...terrain.model.spec import Rect
from ..tiles.cutting import Tile, Tiling
from .piece import Piece
from .topology import has_three_corners

Rows = NDArray[np.float64]
# It takes the vertices at edges' ends, on side -1 and on side 1, and returns where the edges meet the border.
Crossing = Callable[[Rows, Rows], Rows]
# This is a share of the terrain's extent. A vertex meant to lie on a border is off by rounding, and would leave
# slivers.
_SNAP = 1e-6


def snap_distance(rect: Rect) -> float:
    return _SNAP * max(map(abs, rect))


def tile_borders(tiling: Tiling, rect: Rect) -> tuple[list[float], list[float]]:
    """Return the X and the Y of the lines between tiles, ascending."""
    across = [Tile(tiling, column, 0).rect(rect).x_min for column in range(1, tiling.columns)]
    return across, [Tile(tiling, 0, row).rect(rect).y_max for row in range(tiling.rows - 1, 0, -1)]


def cut_into_tiles(piece: Piece, tiling: Tiling, rect: Rect) -> list[Piece]:
    """Return a mesh for each of `tiling.tiles()`. What lies beyond the rectangle goes to the outer tiles."""
    (across, upward) = tile_borders(tiling, rect)
    snap = snap_distance(rect)
    columns = [_strips(column, 1, upward, snap)[::-1] for column in _strips(piece.compacted(), 0, across, snap)]
    return [columns[tile.column][tile.row] for tile in tiling.tiles()]


def _strips(piece: Piece, axis: int, lines: list[float], snap: float) -> list[Piece]:
    if not lines:
        return [piece]
    middle = len(lines) // 2
    below, above = _halves(piece, axis, np.float32(lines[middle]), snap)
    return _strips(below, axis, lines[:middle], snap) + _strips(above, axis, lines[middle + 1 :], snap)


def _halves(piece: Piece, axis: int, line: np.float32, snap: float) -> tuple[Piece, Piece]:
    vertices = piece.vertices.copy()
    vertices[np.abs(vertices[:, axis] - line) <= snap, axis] = line

    def crossing(low: Rows, high: Rows) -> Rows:
        added = low + (high - low) * ((line - low[:, axis]) / (high[:, axis] - low[:, axis]))[:, None]
        added[:, axis] = line
        return added

    return parted(Piece(vertices, piece.triangles), np.sign(vertices[:, axis] - line).astype(np.int8), crossing)


def parted(piece: Piece, side: NDArray[np.int8], crossing: Crossing) -> tuple[Piece, Piece]:
    """Return what lies on side -1 and on side 1 of a border. A vertex on side 0 lies on the border."""
    triangles = piece.triangles
    corner_sides = side[triangles.T]
    is_below, is_above = corner_sides.min(axis=0) < 0, corner_sides.max(axis=0) > 0

    # Turn each triangle that straddles the border so that its first corner is alone on its side.
    straddling = triangles[is_below & is_above]
    lone_side = np.where(side[straddling].sum(axis=1) > 0, -1, 1)
    turn = (side[straddling] == lone_side[:, None]).argmax(axis=1)
    a, b, c = np.take_along_axis(straddling, (turn[:, None] + np.arange(3)) % 3, axis=1).T
    edges = np.stack([np.tile(a, 2), np.concatenate([b, c])], 1)
    vertices, crossings = _crossings(piece.vertices, edges, side, crossing)
    ab, ac = crossings.reshape(2, -1)
    parts = np.concatenate([np.stack(corners, 1) for corners in ((a, ab, ac), (ab, b, c), (ab, c, ac))])
    part_sides = np.concatenate([lone_side, -lone_side, -lone_side])
    has_area = has_three_corners(parts)

    def half(whole: NDArray[np.bool_], sign: int) -> Piece:
        return Piece(vertices, np.concatenate([triangles[whole], parts[has_area & (part_sides == sign)]])).compacted()

    return half(~is_above, -1), half(is_above & ~is_below, 1)


def _crossings(
    vertices: NDArray[np.float32], edges: NDArray[np.int32], side: NDArray[np.int8], crossing: Crossing
) -> tuple[NDArray[np.float32], NDArray[np.int32]]:
    """Return more vertices, and the one where each edge meets the border. An edge may end on the border."""
    # Always from the lower side, so that every copy of an edge rounds alike.
    rising = np.take_along_axis(edges, np.argsort(side[edges], axis=1), axis=1).astype(np.int64)
    keys, edge_number = np.unique(rising[:, 0] * len(vertices) + rising[:, 1], return_inverse=True)
    low, high = (vertices[end].astype(np.float64) for end in np.divmod(keys, max(len(vertices), 1)))
    crossings = np.where(side[edges[:, 1]] == 0, edges[:, 1], len(vertices) + edge_number)
    return np.concatenate([vertices, crossing(low, high).astype(np.float32)]), crossings.astype(np.int32)
