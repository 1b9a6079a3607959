"""Give a terrain of a level the same vertices and normals along an edge as its neighbour has."""

import numpy as np
from numpy.typing import NDArray

from ...pictures.images.resample import resample_texels
from ...terrain.ground.edges import SIDES, Side
from ...terrain.ground.rim import ON_SIDE
from ...terrain.ground.surface import Floats
from ...terrain.model.spec import Rect
from ...terrain.snapshot import TerrainSnapshot
from ...terrain.weights.grid import Shape
from .caves import caves_of
from .cut import snap_distance
from .piece import NORMAL, POSITION, Piece
from .topology import Flags, split_edges


def shared_sides(snapshot: TerrainSnapshot) -> list[Side]:
    return snapshot.edges.sides if snapshot.edges else []


def shared_line(snapshot: TerrainSnapshot, side: Side) -> NDArray[np.float64]:
    """Return the vertices that both neighbours have along a side, as [point, axis] in terrain space."""
    assert snapshot.edges
    rect = snapshot.rect_in_metres
    (along, heights) = snapshot.edges.lines[side.name]
    across = np.full(len(along), side.coordinate(rect))
    x, y = (rect.x_min + along * rect.width, across) if side.axis else (across, rect.y_max - along * rect.depth)
    return np.column_stack([x, y, heights * snapshot.scale[2]])


def _slack(side: Side, rect: Rect) -> float:
    return ON_SIDE * (rect.depth if side.axis else rect.width)


def is_on(side: Side, rect: Rect, positions: Floats) -> Flags:
    return np.abs(positions[:, side.axis] - side.coordinate(rect)) <= max(snap_distance(rect), _slack(side, rect))


def is_on_shared_edge(snapshot: TerrainSnapshot, positions: Floats) -> Flags:
    found = np.zeros(len(positions), bool)
    for side in shared_sides(snapshot):
        found |= is_on(side, snapshot.rect_in_metres, positions)
    return found


def slopes(snapshot: TerrainSnapshot, shape: Shape) -> tuple[Floats, Floats]:
    """Return the ground's rise in metres a metre, down the columns and along the rows of a grid."""
    rect, scale = snapshot.rect_in_metres, snapshot.scale
    heights = resample_texels(snapshot.heightmap, shape) * np.float32(scale[2])
    down, across = np.gradient(heights, rect.depth / (shape[0] - 1), rect.width / (shape[1] - 1))
    for side in SIDES:
        if snapshot.edges and side.name in snapshot.edges.slopes:
            # Rows run against Y.
            line, sign = (side.line(down), -1) if side.axis else (side.line(across), 1)
            given = snapshot.edges.slopes[side.name] * np.float32(sign * scale[2] / scale[side.axis])
            wanted = resample_texels(given[None], (1, len(line)))[0]
            wanted[[0, -1]] = given[[0, -1]]
            np.copyto(line, wanted, where=np.isfinite(wanted))
    return down, across


def with_edge_normals(snapshot: TerrainSnapshot, piece: Piece, sheltered: Flags | None = None) -> Piece:
    """Vertices on shared edges get the heightmap's normals, but for the `sheltered`, of which it knows nothing."""
    if not (sides := shared_sides(snapshot)):
        return piece
    rect = snapshot.rect_in_metres
    vertices = piece.vertices.copy()
    down, across = slopes(snapshot, (snapshot.heightmap.shape[0], snapshot.heightmap.shape[1]))
    for side in sides:
        found = is_on(side, rect, vertices) if sheltered is None else is_on(side, rect, vertices) & ~sheltered
        places = np.linspace(0, 1, len(side.line(down)))
        along = _along(side, rect, vertices[found])
        x, y = (np.interp(along, places, side.line(each)) for each in (across, down))
        vertices[found, NORMAL] = np.stack([-x, y, np.ones_like(x)], 1) / np.sqrt(x * x + y * y + 1)[:, None]
    return Piece(vertices, piece.triangles)


def with_shared_lines(snapshot: TerrainSnapshot, piece: Piece) -> Piece:
    for side in shared_sides(snapshot):
        piece = _with_line(snapshot, piece, side)
    return piece


def _with_line(snapshot: TerrainSnapshot, piece: Piece, side: Side) -> Piece:
    """Move the vertices along a side to the nearest points of its line, and add vertices at the other points.

    Where a cave or a wall runs through the side they stay as modelled, as they do in the neighbour.
    """
    rect = snapshot.rect_in_metres
    line = shared_line(snapshot, side)
    found = np.flatnonzero(is_on(side, rect, piece.vertices))
    along = _along(side, rect, piece.vertices[found])
    heights = piece.vertices[found, 2]
    places, place = np.unique(along, return_inverse=True)
    tops = np.full(len(places), -np.inf)
    np.maximum.at(tops, place, heights)
    movable = heights >= tops[place] - _slack(side, rect)
    if caves := caves_of(snapshot):
        movable &= ~caves.is_over(piece.vertices[found])
    # One more column holds each vertex's point, so that the middle of an edge gets the point halfway between.
    points = np.full(len(piece.vertices), np.nan, np.float32)
    points[found[movable]] = np.rint(np.interp(along[movable], _along(side, rect, line), np.arange(len(line))))
    on_line = np.isfinite(points)
    touching = on_line[piece.triangles[:, 0]] | on_line[piece.triangles[:, 1]] | on_line[piece.triangles[:, 2]]
    strip = Piece(np.column_stack([piece.vertices, points]), piece.triangles[touching])
    for _ in range(len(line).bit_length() + 1):
        moved = np.flatnonzero(np.isfinite(strip.vertices[:, -1]))
        strip.vertices[moved, -1] //= 1
        strip.vertices[moved, POSITION] = line[strip.vertices[moved, -1].astype(np.intp)]
        before, strip = strip, split_edges(strip, lambda a, b: np.abs(a[:, -1] - b[:, -1]) > 1, 1)
        if len(strip.vertices) == len(before.vertices):
            break
    corners = strip.vertices[strip.triangles, -1]
    kept = strip.triangles[(corners != corners[:, [1, 2, 0]]).all(axis=1)]
    return Piece(strip.vertices[:, :-1], np.concatenate([piece.triangles[~touching], kept]))


def _along(side: Side, rect: Rect, positions: NDArray) -> NDArray[np.float64]:
    """Return how far along a side the positions lie, from 0 to 1 in the heightmap's order."""
    x, y = positions[:, :2].T.astype(np.float64)
    return (x - rect.x_min) / rect.width if side.axis else (rect.y_max - y) / rect.depth
