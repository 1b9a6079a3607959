"""A mesh within a triangle budget, from the terrain's heights."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ...errors import TerrainError
from ...pictures.images.resample import resample_texels
from ...terrain.ground.surface import Floats, bilinear
from ...terrain.snapshot import TerrainSnapshot
from ...terrain.weights.channels import near_holes
from ..tiles.cutting import Tiling
from .grid import default_attributes, relief_of
from .modelled import stage_attributes
from .piece import Piece
from .refinement import UNITS_PER_CELL, GridRefinement
from .shared_edges import shared_line, shared_sides
from .topology import Doubles, Numbers, vertex_normals
from .triangulation import CrossingEdgesError, Triangulation

# No triangle is spent on an error below this share of the terrain's extent.
_TOLERANCE = 1e-6


def simplified_piece(snapshot: TerrainSnapshot, kept_lines: Sequence[Doubles] = (), spare: int = 0) -> Piece:
    """Make one mesh for all tiles, in which no triangle crosses a tile's border.

    It leaves `spare` triangles unspent. Each of `kept_lines` is a row of points [point, axis] in terrain space, within
    the rectangle. The mesh has edges along them, at their own heights. They may share points, but must not cross
    elsewhere.
    """
    budget = snapshot.spec.export.triangles
    rect = snapshot.rect_in_metres
    tiling = Tiling(*snapshot.spec.export.tiles)
    heights = relief_of(snapshot) * np.float32(snapshot.scale[2])
    cells = np.array(heights.shape[::-1]) - 1
    corner = np.array([rect.x_min, rect.y_max])
    unit = [rect.width, -rect.depth] / (cells * UNITS_PER_CELL)
    tile_size = cells // tiling * UNITS_PER_CELL
    lines = [*kept_lines, *(shared_line(snapshot, side) for side in shared_sides(snapshot))]
    lines = [_split_at_tiles(line, (line[:, :2] - corner) / (unit * tile_size)) for line in lines]
    points = np.concatenate([np.zeros((0, 3)), *lines])
    mesh = _tile_grid(tiling, tile_size, len(points) + min(budget, heights.size))
    kept = mesh.insert_all(*np.rint((points[:, :2] - corner) / unit).clip(0, cells * UNITS_PER_CELL).T)
    _keep_lines(mesh, np.split(kept, np.cumsum([len(line) for line in lines], dtype=int)))
    if mesh.count > budget:
        raise TerrainError(f"triangles is {budget}, but its tiles and edges need more; allow at least {mesh.count}")

    attributes = _modelled_attributes(snapshot, heights)
    grid = np.concatenate([[heights], _in_metres(snapshot, attributes)])
    values = _at_vertices(mesh, grid)
    values[0, kept] = points[:, 2]
    grid[:, _barred(snapshot, heights)] = np.nan
    # A kept point that lies on a height of the grid must not get a second vertex.
    (column, row), rest = np.divmod(np.array([mesh.x[kept], mesh.y[kept]], np.intp), UNITS_PER_CELL)
    grid[:, row[~rest.any(axis=0)], column[~rest.any(axis=0)]] = np.nan
    refinement = GridRefinement(mesh, values, grid)
    refinement.spend(budget - spare, _TOLERANCE * max(rect.width, rect.depth))

    places = np.stack([mesh.x, mesh.y], 1)[: mesh.vertex_count]
    positions = np.column_stack([corner + places * unit, refinement.values[0, : mesh.vertex_count]])
    positions[kept] = points
    u, v = (places / (cells * UNITS_PER_CELL)).T
    carried = list(_at_vertices(mesh, attributes)) if snapshot.mesh else default_attributes(snapshot, u, 1 - v)
    # Rows run against Y, which turns the triangles over.
    triangles = mesh.triangles[:, ::-1].astype(np.int32)
    vertices = np.column_stack([positions, vertex_normals(positions, triangles), *carried])
    return Piece(vertices.astype(np.float32), triangles)


def _tile_grid(tiling: Tiling, tile_size: Numbers, room: int) -> Triangulation:
    """Make two triangles for each tile, with its borders fixed."""
    width = tiling.columns + 1
    row, column = np.indices((tiling.rows + 1, width), float).reshape(2, -1)
    first = np.flatnonzero((row < tiling.rows) & (column < tiling.columns))
    triangles = (first[:, None] + [0, 1, width + 1, width + 1, width, 0]).reshape(-1, 3)
    mesh = Triangulation(column * tile_size[0], row * tile_size[1], triangles, len(row) + room)
    mesh.fixed[: triangles.size] = np.tile([True, True, False], len(triangles))
    return mesh


def _split_at_tiles(line: Doubles, in_tiles: Doubles) -> Doubles:
    """Return the line with a point wherever it crosses a tile's border. `in_tiles` is its X and Y, counted in tiles."""
    steps = [np.arange(len(line), dtype=float)]
    for along in in_tiles.T:
        for border in range(1, math.ceil(along.max())):
            beyond = np.where(np.abs(along - border) < _TOLERANCE, 0, along - border)
            before = np.flatnonzero(beyond[:-1] * beyond[1:] < 0)
            steps.append(before + beyond[before] / (beyond[before] - beyond[before + 1]))
    return np.column_stack([np.interp(np.sort(np.concatenate(steps)), steps[0], axis) for axis in line.T])


def _keep_lines(mesh: Triangulation, lines: list[Numbers]) -> None:
    starts, ends = np.concatenate([[line[:-1], line[1:]] for line in lines], axis=1)
    try:
        mesh.keep_edges(starts[starts != ends], ends[starts != ends])
    except CrossingEdgesError:
        raise TerrainError("the edges that its mesh has to keep cross each other") from None


def _at_vertices(mesh: Triangulation, planes: Floats) -> Doubles:
    row, column = (axis[: mesh.vertex_count] / UNITS_PER_CELL for axis in (mesh.y, mesh.x))
    return np.array([bilinear(plane, row, column) for plane in planes], float).reshape(len(planes), len(row))


def _barred(snapshot: TerrainSnapshot, heights: Floats) -> NDArray[np.bool_]:
    """Mark the heights that get no vertex: those well inside a hole, and those on an edge that a neighbour shares."""
    barred = np.zeros(heights.shape, bool)
    if snapshot.holes is not None:
        barred = ~near_holes(1 - resample_texels(snapshot.holes, (heights.shape[0], heights.shape[1])))
    for side in shared_sides(snapshot):
        side.line(barred)[:] = True
    return barred


def _modelled_attributes(snapshot: TerrainSnapshot, heights: Floats) -> Floats:
    """Return the mesh's attributes as seen from above, as [channel, row, column]."""
    if not (snapshot.mesh and (attributes := stage_attributes(snapshot, snapshot.mesh))):
        return np.zeros((0, *heights.shape), np.float32)
    raster = snapshot.mesh.raster(snapshot.spec.rect, (heights.shape[0], heights.shape[1]))
    return np.concatenate([raster.sample(each.corners, np.nan_to_num(each.values)) for each in attributes])


def _in_metres(snapshot: TerrainSnapshot, attributes: Floats) -> Floats:
    """Scale the channels that vary. A UV's error is how far it slides a texture, and a colour's is like a slope's."""
    rect = snapshot.rect_in_metres
    spans = np.ptp(attributes, axis=(1, 2))
    weights = max(rect.width, rect.depth) / np.maximum(spans, 1e-20)
    if any(stage.reads_vertex_color for stage in snapshot.spec.active_stages):
        weights[-4:] = math.sqrt(2 * rect.width * rect.depth / snapshot.spec.export.triangles)
    varied = spans > 1e-4
    lowest = attributes[varied].min(axis=(1, 2), keepdims=True)
    return (attributes[varied] - lowest) * weights[varied, None, None].astype(np.float32)
