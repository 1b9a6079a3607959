"""The heightmap as it ships, and as a mesh for a recipe whose loader cannot build the right one itself."""

import math

import numpy as np
from numpy.typing import NDArray

from ...pictures.images.resample import resample_texels
from ...terrain.ground.surface import Floats, normalized
from ...terrain.model.stage import uv_map_names
from ...terrain.snapshot import TerrainSnapshot
from ...terrain.weights.grid import Shape
from ..tiles.cutting import Tiling
from .piece import Piece
from .shared_edges import slopes

# The heights that a budget's mesh is made from have at most this many cells along a side.
_MAX_RELIEF_CELLS = 4096


def shipped_shape(snapshot: TerrainSnapshot) -> Shape:
    """Return the shape of all tiles' heightmaps together."""
    settings = snapshot.spec.export
    tiling = Tiling(*settings.tiles)
    tile = tiling.tile_shape(snapshot.heightmap.shape)
    if settings.heightmap_side:
        tile = _scaled(tile, (settings.heightmap_side - 1) / (max(tile) - 1))
    return tiling.joined(tile)


def shipped_heights(snapshot: TerrainSnapshot) -> Floats:
    """Return the heightmap as it ships, in object space."""
    return resample_texels(snapshot.heightmap, shipped_shape(snapshot))


def grid_triangles(snapshot: TerrainSnapshot) -> int:
    rows, columns = shipped_shape(snapshot)
    return 2 * (rows - 1) * (columns - 1)


def relief_of(snapshot: TerrainSnapshot) -> Floats:
    """Return the heights that a budget's mesh follows, in object space.

    A modelled mesh may be finer than its heightmap.
    """
    tiling = Tiling(*snapshot.spec.export.tiles)
    heights = snapshot.heightmap
    rows, columns = heights.shape
    factor = math.sqrt(len(snapshot.mesh.triangles) / (2 * (rows - 1) * (columns - 1))) if snapshot.mesh else 1
    if snapshot.mesh and factor > 1.1:
        return snapshot.mesh.heightmap(snapshot.spec.rect, tiling.fitted(_scaled((rows, columns), factor)))
    factor = min(1, _MAX_RELIEF_CELLS / (max(rows, columns) - 1))
    return resample_texels(heights, tiling.fitted(_scaled((rows, columns), factor)))


def _scaled(shape: Shape, factor: float) -> Shape:
    return max(1, round((shape[0] - 1) * factor)) + 1, max(1, round((shape[1] - 1) * factor)) + 1


def grid_piece(snapshot: TerrainSnapshot) -> Piece:
    rect = snapshot.rect_in_metres
    (rows, columns) = shipped_shape(snapshot)
    heights = resample_texels(snapshot.heightmap, (rows, columns)) * np.float32(snapshot.scale[2])
    down, across = slopes(snapshot, (rows, columns))
    u, v = np.meshgrid(np.linspace(0, 1, columns), np.linspace(1, 0, rows))
    planes = [rect.x_min + u * rect.width, rect.y_min + v * rect.depth, heights]
    planes += [*normalized(np.stack([-across, down, np.ones_like(down)])), *default_attributes(snapshot, u, v)]
    return Piece(np.stack(planes, -1, dtype=np.float32).reshape(rows * columns, -1), grid_indices(rows, columns))


def grid_indices(rows: int, columns: int) -> NDArray[np.int32]:
    """Return [triangle, corner] for a grid of vertices that runs row by row from the +Y edge."""
    corner = np.arange(rows * columns, dtype=np.int32).reshape(rows, columns)[:-1, :-1].reshape(-1, 1)
    return (corner + np.array([0, columns, 1, 1, columns, columns + 1], np.int32)).reshape(-1, 3)


def default_attributes(snapshot: TerrainSnapshot, u: NDArray, v: NDArray) -> list[NDArray]:
    """A recipe's UV maps are the terrain coordinate, and its vertices are white."""
    stages = snapshot.spec.active_stages
    attributes = [u, v] * len(uv_map_names(stages))
    if any(stage.reads_vertex_color for stage in stages):
        attributes += [np.ones_like(u)] * 4
    return attributes
