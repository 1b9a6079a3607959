"""A mesh within a triangle budget, from the terrain's heights."""

import math

import numpy as np
from numpy.typing import NDArray

from ...base.limits import MAX_TRIANGLES
from ...errors import TerrainError
from ...pictures.images.resample import resample_texels
from ...terrain.ground.edges import Side
from ...terrain.model.spec import Rect
from ...terrain.snapshot import TerrainSnapshot
from ...terrain.weights.grid import Shape
from ..tiles.cutting import Tiling
from .bisection import chosen_points, point_errors, triangulate, with_dependants
from .grid import default_attributes
from .modelled import stage_attributes
from .piece import Piece
from .shared_edges import shared_sides
from .topology import face_normals, sums_at

_MAX_CELLS = 4096
_MAX_BLOCKS = 64
# Of the terrain's extent: no triangle is spent on less.
_TOLERANCE = 1e-6
# With those further in that it depends on, it takes fewer than 6. The rest is left for the relief.
_TRIANGLES_PER_EDGE_VERTEX = 8


def simplified_piece(snapshot: TerrainSnapshot) -> Piece:
    """One mesh for all tiles, in which no triangle crosses a tile's border."""
    budget, rect = snapshot.spec.export.triangles, snapshot.rect_in_metres
    blocks, block = _grid(snapshot)
    shape = blocks[0] * block + 1, blocks[1] * block + 1
    heights = resample_texels(snapshot.heightmap, shape) * np.float32(snapshot.scale[2])
    attributes = _modelled_attributes(snapshot, shape)

    needed, barred = np.zeros((2, *shape), bool)
    for side in shared_sides(snapshot):
        side.line(needed)[:: _edge_step(blocks, block, budget)] = True
        side.line(barred)[:] = ~side.line(needed)
    errors = point_errors(heights, attributes, block, rect.width / (shape[1] - 1), needed)
    errors[with_dependants(barred, block)] = 0
    chosen = chosen_points(errors, budget - 2 * blocks[0] * blocks[1], _TOLERANCE * max(rect.width, rect.depth))
    chosen_triangles = triangulate(chosen, block)
    points, numbers = np.unique(chosen_triangles.ravel(), return_inverse=True)
    triangles = numbers.reshape(-1, 3).astype(np.int32)
    row, column = np.divmod(points, shape[1])
    u, v = column / (shape[1] - 1), 1 - row / (shape[0] - 1)
    positions = np.stack([rect.x_min + u * rect.width, rect.y_min + v * rect.depth, heights[row, column]], 1)
    carried = list(attributes[:, row, column]) if snapshot.mesh else default_attributes(snapshot, u, v)
    normals = sums_at(triangles.ravel(), face_normals(positions, triangles).repeat(3, axis=0), len(positions))
    return Piece(np.column_stack([positions, normals, *carried]).astype(np.float32), triangles)


def edge_heights(snapshot: TerrainSnapshot, side: Side) -> NDArray[np.float32]:
    """In metres, at the evenly spaced vertices that a budget allows along a shared edge."""
    blocks, block = _grid(snapshot)
    line = resample_texels(side.line(snapshot.heightmap)[None], (1, blocks[side.axis] * block + 1))[0]
    return line[:: _edge_step(blocks, block, snapshot.spec.export.triangles)] * np.float32(snapshot.scale[2])


def _edge_step(blocks: Shape, block: int, budget: int) -> int:
    """Cells between the vertices on a shared edge: at most as many as in an even grid, if the budget can spare that.

    Were they chosen by the relief, heights that differ in their last bit could give two neighbours other vertices.
    """
    least, per_block = 2 * blocks[0] * blocks[1], 1
    while per_block < block and least * per_block**2 < budget:
        around = 2 * sum(blocks) * 2 * per_block
        if around * _TRIANGLES_PER_EDGE_VERTEX > budget - least:
            break
        per_block *= 2
    return block // per_block


def check_triangle_budget(snapshot: TerrainSnapshot) -> None:
    """A budget above the limit does no harm where the heights are too few to spend it."""
    if (budget := snapshot.spec.export.triangles) > MAX_TRIANGLES:
        blocks, block = _grid(snapshot)
        if 2 * blocks[0] * blocks[1] * block**2 > MAX_TRIANGLES:
            raise TerrainError(f"triangles is {budget}; the limit is {MAX_TRIANGLES}")


def _grid(snapshot: TerrainSnapshot) -> tuple[Shape, int]:
    """Rows and columns of blocks, and the cells along a block's side."""
    settings = snapshot.spec.export
    blocks = _blocks(Tiling(*settings.tiles), snapshot.rect_in_metres, settings.triangles)
    wanted = max((side - 1) / count for side, count in zip(snapshot.heightmap.shape, blocks, strict=True))
    return blocks, 1 << max(0, min(math.ceil(math.log2(wanted) - 0.1), int(math.log2(_MAX_CELLS / max(blocks)))))


def _blocks(tiling: Tiling, rect: Rect, budget: int) -> Shape:
    """Rows and columns of blocks that are about square, as far as the budget allows."""
    tile_count = tiling.columns * tiling.rows
    if budget < 2 * tile_count:
        raise TerrainError(f"triangles is {budget}, but each tile needs two; allow at least {2 * tile_count}")
    aspect = (rect.width / tiling.columns) / (rect.depth / tiling.rows)
    count = min(round(max(aspect, 1 / aspect)), _MAX_BLOCKS, budget // (2 * tile_count))
    return (tiling.rows, tiling.columns * count) if aspect > 1 else (tiling.rows * count, tiling.columns)


def _modelled_attributes(snapshot: TerrainSnapshot, shape: Shape) -> NDArray[np.float32]:
    """[channel, row, column], as seen from above."""
    if not (snapshot.mesh and (attributes := stage_attributes(snapshot, snapshot.mesh))):
        return np.zeros((0, *shape), np.float32)
    raster = snapshot.mesh.raster(snapshot.spec.rect, shape)
    return np.concatenate([raster.sample(each.corners, np.nan_to_num(each.values)) for each in attributes])
