"""The heights that shade one terrain: exact near it, and coarse over the whole level.

A texel of the level reads the same whichever terrain asks, so two that share a border bake the same light along it.
"""

import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass

import numpy as np

from ...pictures.images.resample import resample_texels
from ..ground.surface import Floats
from ..level.mosaic import Mosaic
from ..level.place import HERE, GridPosition
from ..model.spec import Rect
from ..weights.grid import Shape, Window

# This is the height of places with no ground. It is finite, so that it can be interpolated.
VOID = np.float32(-1e9)
_MAX_CELLS = 2048
_MAX_OVERVIEW_CELLS = 512
_MAX_MARGIN = 256

# It gives the heights of the terrain at a position in the level.
ReadHeights = Callable[[GridPosition], Floats]


def light_shape(heightmap_shapes: Collection[Shape]) -> Shape:
    """Return the texels of the bake, which are those of the level's finest heightmap."""
    rows, columns = (min(max(sides), _MAX_CELLS + 1) for sides in zip(*heightmap_shapes, strict=True))
    return rows, columns


@dataclass(frozen=True, eq=False)
class Heights:
    """This is a grid of heights, and the window of it that the terrain takes up."""

    values: Floats
    own: Window
    # This is the terrain's rectangle.
    rect: Rect

    @property
    def texel_size(self) -> tuple[float, float]:
        """The metres between rows, and between columns."""
        rows, columns = self.own.shape
        return self.rect.depth / (rows - 1), self.rect.width / (columns - 1)

    def read(self, window: Window) -> Floats:
        return read_window(self.values, window)

    def texels_at(self, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return fractional rows and columns."""
        down, across = self.texel_size
        return (self.rect.y_max - y) / down + self.own.top, (x - self.rect.x_min) / across + self.own.left

    def positions(self, window: Window) -> Floats:
        """Return [row, column, 3]."""
        down, across = self.texel_size
        positions = np.empty((*window.shape, 3), np.float32)
        positions[..., 0] = self.rect.x_min + (np.arange(window.left, window.right) - self.own.left) * across
        positions[..., 1] = self.rect.y_max - (np.arange(window.top, window.bottom)[:, None] - self.own.top) * down
        positions[..., 2] = self.read(window)
        return positions


def read_window(values: Floats, window: Window) -> Floats:
    """Return a copy of a window, which is VOID outside the grid."""
    result = np.full(window.shape, VOID)
    if not (inside := window.intersection(Window(0, 0, *values.shape))).empty:
        result[inside.within(window)] = values[inside.slices]
    return result


def overview_shape(steps: Collection[GridPosition], shape: Shape) -> Shape:
    """Return the texels that each terrain has in the overview of its level."""
    stride = math.ceil((max(_bounds(Mosaic(shape, steps)).shape) - 1) / _MAX_OVERVIEW_CELLS)
    rows, columns = (math.ceil((side - 1) / stride) + 1 for side in shape)
    return rows, columns


def overview_of(parts: Mapping[GridPosition, Floats]) -> Floats:
    """Join the heights of all the level's terrains, which have the `overview_shape`."""
    rows, columns = next(iter(parts.values())).shape
    mosaic = Mosaic((rows, columns), parts)
    return _joined(mosaic, _bounds(mosaic), parts.__getitem__)


@dataclass(frozen=True, eq=False)
class LevelHeights:
    near: Heights
    overview: Heights

    @classmethod
    def around(
        cls, step: GridPosition, rect: Rect, steps: Collection[GridPosition], read: ReadHeights, overview: Floats
    ) -> "LevelHeights":
        """Gather them for the terrain at `step`. Only it and its eight neighbours are read."""
        rows, columns = read(step).shape
        mosaic = Mosaic((rows, columns), steps)
        own = mosaic.window_of(step)
        window = own.grown(_margin(own)).intersection(_bounds(mosaic))
        near = Heights(_joined(mosaic, window, read), own.moved(-window.top, -window.left), rect)
        small = Mosaic(overview_shape(steps, mosaic.shape), steps)
        top, left, _, _ = _bounds(small)
        return cls(near, Heights(overview, small.window_of(step).moved(-top, -left), rect))

    @classmethod
    def alone(cls, rect: Rect, heights: Floats) -> "LevelHeights":
        shape = light_shape([(heights.shape[0], heights.shape[1])])
        heights = resample_texels(heights, shape)
        overview = resample_texels(heights, overview_shape([HERE], shape))
        return cls.around(HERE, rect, [HERE], lambda _: heights, overview)

    @property
    def reach(self) -> int:
        """How many texels from the terrain, and from the ring of texels around it, the exact heights extend."""
        return max(_margin(self.near.own) - 2, 1)

    @property
    def stride(self) -> float:
        """The most texels that one of the overview's spans."""
        return float(max(np.divide(self.overview.texel_size, self.near.texel_size)))


def _margin(own: Window) -> int:
    return max(min(_MAX_MARGIN, min(own.shape) - 2), 0)


def _bounds(mosaic: Mosaic) -> Window:
    rows, columns = zip(*mosaic.steps, strict=True)
    return mosaic.window_of((min(rows), min(columns))).union(mosaic.window_of((max(rows), max(columns))))


def _joined(mosaic: Mosaic, window: Window, read: ReadHeights) -> Floats:
    heights = np.full(window.shape, VOID)
    for step, part, own in mosaic.parts(window):
        heights[part.within(window)] = read(step)[own.slices]
    return heights
