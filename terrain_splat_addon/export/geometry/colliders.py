"""A tile's ground for a physics engine: a grid of blocks, each a height field, triangles, or both.

A triangle costs Godot's physics 45 times as much memory as a height, so most ground is resampled. The error is
measured exactly: between two meshes it is greatest at a vertex, or where their edges cross.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...base.arrays import ranges
from ...terrain.model.spec import Rect
from ...terrain.weights.grid import Shape
from .topology import Doubles, Flags, Numbers, areas_from_above, distinct_rows, edges_of, open_edges

# In metres: the most that a height field strays from the mesh, and the step in which its heights are stored.
TOLERANCE = 0.045
HEIGHT_STEP = 0.005
# How many triangles a terrain may keep in the physics engine at all times. Those of holes and caves always stay.
RESIDENT_TRIANGLES = 5000
# How many times a block's cells may be finer than the heightmap's.
_DIVISIONS = 1, 2
_LEAST_BLOCK_CELLS = 16
_MOST_BLOCKS_A_SIDE = 32
_SLACK = 1e-3


class Block(NamedTuple):
    """A block that has both uses its heights as a rough stand-in, and its triangles near a moving body."""

    # The heights are [row, column], in steps. A cell is cut from its top right to its bottom left.
    heights: NDArray[np.int32] = np.zeros((0, 0), np.int32)
    divisions: int = 1
    # The numbers of all triangles that touch it.
    triangles: Numbers = np.zeros(0, np.intp)


class Colliders(NamedTuple):
    """The blocks run row by row from the tile's corner at -X, +Y. Each has `cells` square cells a side, or fewer."""

    cell_size: float
    cells: int
    columns: int
    blocks: list[Block]


class _Grid(NamedTuple):
    cell_size: float
    # Cells along X and along -Y. The last ones reach beyond a tile whose heightmap's cells are not square.
    counts: Numbers
    block_cells: int

    @classmethod
    def over(cls, rect: Rect, shape: Shape) -> "_Grid":
        size = min(rect.width / (shape[1] - 1), rect.depth / (shape[0] - 1))
        counts = np.ceil(np.array([rect.width, rect.depth]) / size - _SLACK).astype(np.intp)
        return cls(size, counts, max(_LEAST_BLOCK_CELLS, math.ceil(counts.max() / _MOST_BLOCKS_A_SIDE)))

    @property
    def block_counts(self) -> Numbers:
        return -(-self.counts // self.block_cells)

    def windows(self) -> Iterator[tuple[Numbers, Numbers]]:
        """Yield each block's first cell and how many it has."""
        for row, column in np.ndindex(*self.block_counts[::-1]):
            first = np.array([column, row]) * self.block_cells
            yield first, np.minimum(self.block_cells, self.counts - first)


def has_square_cells(rect: Rect, shape: Shape) -> bool:
    return _Grid.over(rect, shape).counts.tolist() == [shape[1] - 1, shape[0] - 1]


def colliders_of_heights(heights: NDArray[np.floating], rect: Rect) -> Colliders:
    """Return the colliders of ground that is drawn straight from a heightmap with square cells."""
    grid = _Grid.over(rect, (heights.shape[0], heights.shape[1]))
    steps = np.rint(heights / HEIGHT_STEP).astype(np.int32)
    blocks = [Block(steps[y : y + rows + 1, x : x + columns + 1]) for (x, y), (columns, rows) in grid.windows()]
    return Colliders(grid.cell_size, grid.block_cells, int(grid.block_counts[0]), blocks)


def colliders_of_mesh(corners: NDArray[np.float32], rect: Rect, shape: Shape, resident: int) -> Colliders:
    """`corners` are [triangle, corner, axis] in terrain space, and `shape` is that of the tile's heightmap."""
    grid = _Grid.over(rect, shape)
    points = corners.reshape(-1, 3)
    first, numbers = distinct_rows(points)
    triangles = numbers.reshape(-1, 3)
    # X and Y count cells from the tile's corner.
    places = (points[first] - [rect.x_min, rect.y_max, 0]) / [grid.cell_size, -grid.cell_size, 1]
    low, high = places[triangles, :2].min(axis=1), places[triangles, :2].max(axis=1)
    faces_up = areas_from_above(points[first], triangles) >= 0
    on_rim = _on_inner_rim(places, triangles, np.array([rect.width, rect.depth]) / grid.cell_size)
    blocks = []
    band = np.zeros(0, np.intp)
    for start, cells in grid.windows():
        if start[0] == 0:
            band = np.flatnonzero((high[:, 1] > start[1] + _SLACK) & (low[:, 1] < start[1] + cells[1] - _SLACK))
        near = band[(high[band, 0] > start[0] + _SLACK) & (low[band, 0] < start[0] + cells[0] - _SLACK)]
        if len(near) and faces_up[near].all() and not on_rim[near].any():
            blocks.append(_fitted(places[triangles[near]] - [*start, 0], cells, near))
        else:
            blocks.append(Block(triangles=near))
    resident -= sum(len(block.triangles) for block in blocks if not block.heights.size)
    for number, block in sorted(enumerate(blocks), key=lambda each: len(each[1].triangles)):
        if block.heights.size and 0 < len(block.triangles) <= resident:
            resident -= len(block.triangles)
            blocks[number] = Block(triangles=block.triangles)
    return Colliders(grid.cell_size, grid.block_cells, int(grid.block_counts[0]), blocks)


def _on_inner_rim(places: Doubles, triangles: Numbers, size: Doubles) -> Flags:
    """Mark the triangles at the edge of a hole, which may be too small to hold any of a height field's points."""
    if not len(triangles):
        return np.zeros(0, bool)
    edges = open_edges(triangles)
    ends = places[edges, :2]
    is_outer = ((np.abs(ends) < _SLACK).all(axis=0) | (np.abs(ends - size) < _SLACK).all(axis=0)).any(axis=1)
    return np.isin(triangles, edges[:, ~is_outer]).any(axis=1)


def _fitted(corners: Doubles, cells: Numbers, numbers: Numbers) -> Block:
    """Return the coarsest height field that follows the triangles, or else both."""
    rough = Block(triangles=numbers)
    for divisions in _DIVISIONS:
        scaled = corners * [divisions, divisions, 1]
        heights = _heights_at_grid(scaled, cells * divisions)
        if np.isnan(heights).any():
            return Block(triangles=numbers)
        steps = np.rint(heights / HEIGHT_STEP).astype(np.int32)
        if all(_worst_error(steps * HEIGHT_STEP, points) <= TOLERANCE for points in _test_points(scaled)):
            return Block(steps, divisions)
        if divisions == 1:
            rough = Block(steps, 1, numbers)
    return rough


def _heights_at_grid(corners: Doubles, size: Numbers) -> Doubles:
    """Return [row, column], with NaN where no triangle lies."""
    low = np.ceil(corners[..., :2].min(axis=1) - _SLACK).clip(0).astype(np.intp)
    spans = (np.minimum(np.floor(corners[..., :2].max(axis=1) + _SLACK), size).astype(np.intp) - low + 1).clip(0)
    owners, numbers = ranges(spans.prod(axis=1))
    down, across = np.divmod(numbers, spans[owners, 0])
    column, row = across + low[owners, 0], down + low[owners, 1]
    x, y, z = corners.transpose(2, 1, 0).take(owners, axis=2)
    x, y = x - column, y - row
    shares = x[[1, 2, 0]] * y[[2, 0, 1]] - x[[2, 0, 1]] * y[[1, 2, 0]]
    with np.errstate(divide="ignore", invalid="ignore"):
        shares /= shares.sum(axis=0)
    inside = shares.min(axis=0) > -_SLACK
    heights = np.full((size[1] + 1, size[0] + 1), np.nan)
    heights[row[inside], column[inside]] = (shares[:, inside] * z[:, inside]).sum(axis=0)
    return heights


def _test_points(corners: Doubles) -> Iterator[Doubles]:
    """Yield the vertices, and then where edges cross a height field's columns, rows and diagonals."""
    points = corners.reshape(-1, 3)
    yield points
    starts, ends = (points[each] for each in edges_of(np.arange(len(points)).reshape(-1, 3)))
    for normal in (1, 1, 0), (1, 0, 0), (0, 1, 0):
        near, far = starts @ normal, ends @ normal
        firsts = np.floor(np.minimum(near, far)).astype(np.intp) + 1
        owners, steps = ranges((np.ceil(np.maximum(near, far)).astype(np.intp) - firsts).clip(0))
        along = (firsts[owners] + steps - near[owners]) / (far - near)[owners]
        yield starts[owners] + along[:, None] * (ends - starts)[owners]


def _worst_error(heights: Doubles, points: Doubles) -> float:
    size = np.array(heights.shape[::-1]) - 1
    inside = ((points[:, :2] > -_SLACK) & (points[:, :2] < size + _SLACK)).all(axis=1)
    x, y, z = points[inside].T
    column, row = x.astype(np.intp).clip(0, size[0] - 1), y.astype(np.intp).clip(0, size[1] - 1)
    x, y = x - column, y - row
    right, below = heights[row, column + 1], heights[row + 1, column]
    upper = heights[row, column] * (1 - x - y) + right * x + below * y
    lower = heights[row + 1, column + 1] * (x + y - 1) + right * (1 - y) + below * (1 - x)
    return float(np.abs(np.where(x + y <= 1, upper, lower) - z).max(initial=0))
