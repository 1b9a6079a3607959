"""Heights, normals and mesh attributes at every texel."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...pictures.images.resample import resample_texels
from ..model.spec import Rect
from ..weights.grid import Shape, Window
from ..weights.resample import linear_taps
from .rim import Rim
from .transforms import scale_of

Floats = NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Surface:
    """`heights` [row, column] and `normals` [axis, row, column] are in object space; `matrix` leads to the world."""

    rect: Rect
    heights: Floats
    normals: Floats
    matrix: NDArray[np.float64] = field(default_factory=lambda: np.eye(4))
    attributes: dict[str, Floats] = field(default_factory=dict)
    # This tells whether the mesh has more ground beneath this, as in a cave.
    overlaps: bool = False
    # This is the rim of the mesh that it was read from.
    rim: Rim = field(default_factory=dict)

    @classmethod
    def from_heightmap(cls, rect: Rect, heightmap: Floats, shape: Shape) -> "Surface":
        rows, columns = heightmap.shape
        down, across = np.gradient(heightmap, rect.depth / (rows - 1), rect.width / (columns - 1))
        normals = normalized(np.stack([-across, down, np.ones_like(down)]).astype(np.float32))
        return cls(rect, resample_texels(heightmap, shape), resample_texels(normals, shape))

    @classmethod
    def flat(cls, rect: Rect, shape: Shape, matrix: NDArray[np.float64]) -> "Surface":
        """Return flat ground that takes no memory, for work that does not depend on the mesh."""
        up = np.array([0, 0, 1], np.float32)[:, None, None]
        return cls(rect, np.broadcast_to(np.float32(0), shape), np.broadcast_to(up, (3, *shape)), matrix)

    def sampled(self, rect: Rect, shape: Shape) -> "Surface":
        """Return the same ground at other texels."""
        if (rect, shape) == (self.rect, self.heights.shape):
            return self
        x, y = np.linspace(rect.x_min, rect.x_max, shape[1]), np.linspace(rect.y_max, rect.y_min, shape[0])
        down, across = map(linear_taps, self.texel_at(x, y), self.heights.shape)
        heights, normals = (across.along_rows(down.along_columns(planes)) for planes in (self.heights, self.normals))
        return Surface(rect, heights, normals, self.matrix)

    def widened(self, width: int) -> "Surface":
        """Return the heights with `width` more texels on every side, if the terrain has a level to read them from."""
        return self

    @property
    def level_offset(self) -> NDArray[np.float64]:
        """The vector that leads from object space to the level's."""
        return np.zeros(3)

    @property
    def window(self) -> Window:
        return Window(0, 0, *self.heights.shape)

    @property
    def bounds(self) -> Rect:
        """The bounds of all the ground that its points and rays can reach."""
        return self.rect

    @cached_property
    def inverse(self) -> NDArray[np.float64]:
        """The matrix from the world to object space."""
        return np.linalg.pinv(self.matrix)

    @cached_property
    def up(self) -> NDArray[np.float64]:
        """The world normal of the object's XY plane."""
        up = np.cross(self.matrix[:3, 0], self.matrix[:3, 1])
        return up / math.copysign(np.linalg.norm(up), up[2])

    @property
    def tilted(self) -> bool:
        """Tell whether the object's XY plane is not level, or its Z axis not upright."""
        sideways = np.abs([*self.matrix[:2, 2], *self.matrix[2, :2]]).max()
        return bool(sideways > 1e-6 * self.scale.max())

    @cached_property
    def height_range(self) -> tuple[float, float]:
        return float(self.heights.min()), float(self.heights.max())

    @cached_property
    def scale(self) -> NDArray[np.float64]:
        """The metres in an object-space unit along each axis."""
        return scale_of(self.matrix)

    @cached_property
    def texel_size(self) -> tuple[float, float]:
        """The metres between texel centres along the rows' and the columns' direction: (down, across)."""
        rows, columns = self.heights.shape
        return self.rect.depth * self.scale[1] / (rows - 1), self.rect.width * self.scale[0] / (columns - 1)

    def axes(self, window: Window) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Return the object-space X of the window's columns and the Y of its rows."""
        rows, columns = self.heights.shape
        x = self.rect.x_min + np.arange(window.left, window.right) * (self.rect.width / (columns - 1))
        y = self.rect.y_max - np.arange(window.top, window.bottom) * (self.rect.depth / (rows - 1))
        return x, y

    def texel_at(self, x: Any, y: Any) -> tuple[Any, Any]:
        """Return the fractional row and column of object-space coordinates, which may be arrays."""
        return texel_at(self.rect, self.heights.shape, x, y)

    def height_at(self, x: Any, y: Any) -> Any:
        """Return the ground's height. Past an edge, it is the height of the nearest point on that edge."""
        return bilinear(self.heights, *self.texel_at(x, y))

    def settled(self, point: NDArray[np.float64]) -> NDArray[np.float64]:
        """Drop an object-space point on the ground."""
        return np.array([point[0], point[1], self.height_at(point[0], point[1])])

    def normal_at(self, point: NDArray[np.float64]) -> NDArray[np.float64]:
        """Return the upward world normal at an object-space point."""
        normal = self.inverse[:3, :3].T @ bilinear(self.normals, *self.texel_at(point[0], point[1]))
        length = np.linalg.norm(normal)
        return normal / math.copysign(length, normal[2]) if length else self.up

    def grounds_along(
        self, start: NDArray[np.float64], way: NDArray[np.float64], margin: float
    ) -> Iterator[tuple[NDArray[np.float64], "Surface"]]:
        """Yield the origin and the surface of each terrain that an object-space ray may meet, nearest first."""
        yield np.zeros(3), self

    def span_within(
        self,
        rect: Rect,
        start: NDArray[np.float64],
        way: NDArray[np.float64],
        margin: float,
        heights: tuple[float, float] = (-math.inf, math.inf),
    ) -> tuple[float, float]:
        """Return the multiples of `way` where an object-space line enters and leaves a rectangle plus a margin."""
        grown_x, grown_y = margin / self.scale[:2]
        sides = (rect.x_min - grown_x, rect.x_max + grown_x), (rect.y_min - grown_y, rect.y_max + grown_y), heights
        enter, leave = -math.inf, math.inf
        for (low, high), at, speed in zip(sides, start.tolist(), way.tolist(), strict=True):
            if speed:
                near, far = sorted(((low - at) / speed, (high - at) / speed))
                enter, leave = max(enter, near), min(leave, far)
            elif not low <= at <= high:
                return math.inf, -math.inf
        return enter, leave

    def world_axis(self, axis: int, window: Window) -> Floats:
        """Return the world X, Y or Z of each texel."""
        x, y = self.axes(window)
        along_x, along_y, along_z, origin = self.matrix[axis]
        flat = (along_x * x + origin).astype(np.float32) + (along_y * y).astype(np.float32)[:, None]
        return flat + np.float32(along_z) * self.heights[window.slices]

    def world_normals(self, window: Window) -> Floats:
        to_world = self.inverse[:3, :3].T.astype(np.float32)
        x, y, z = self.normals[(..., *window.slices)]
        return normalized(np.stack([row[0] * x + row[1] * y + row[2] * z for row in to_world]))


def texel_at(rect: Rect, shape: tuple[int, ...], x: Any, y: Any) -> tuple[Any, Any]:
    """Return the fractional row and column of coordinates. The outermost texels lie on the rectangle's edges."""
    rows, columns = shape
    return (rect.y_max - y) * ((rows - 1) / rect.depth), (x - rect.x_min) * ((columns - 1) / rect.width)


def bilinear(planes: Floats, rows: Any, columns: Any) -> Any:
    """Read planes [..., row, column] at fractional positions, clamped to its edges."""
    height, width = planes.shape[-2:]
    rows, columns = np.minimum(np.maximum(rows, 0), height - 1), np.minimum(np.maximum(columns, 0), width - 1)
    top, left = np.minimum(rows, height - 2).astype(np.intp), np.minimum(columns, width - 2).astype(np.intp)
    down, across = rows - top, columns - left
    upper, lower = (
        planes[..., row, left] * (1 - across) + planes[..., row, left + 1] * across for row in (top, top + 1)
    )
    return upper * (1 - down) + lower * down


def normalized(vectors: Floats) -> Floats:
    """Return unit vectors along the first axis."""
    return vectors / np.maximum(np.sqrt((vectors * vectors).sum(axis=0)), np.float32(1e-20))


def slope_degrees(world_normals: Floats) -> Floats:
    """Return 0 on flat ground and 90 on a wall, whichever way the mesh's faces are wound."""
    return np.degrees(np.arccos(np.minimum(np.abs(world_normals[2]), np.float32(1))))
