"""Ground that runs on over a terrain's borders: for its rules, and for brushes."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..ground.surface import Floats, Surface
from ..model.spec import Rect
from ..weights.grid import Window
from .fit import Vector
from .mosaic import Indices, Mosaic
from .normals import Bends
from .place import HERE, GridPosition, LevelPlace


@dataclass(frozen=True, eq=False, kw_only=True)
class MemberSurface(Surface):
    """This is the surface of a level's member, with normals that agree with its neighbours'."""

    place: LevelPlace
    # These are its own and its neighbours' ground as each is alone, and how far each one's origin is above its own.
    grounds: Mapping[GridPosition, Surface]
    lifts: Mapping[GridPosition, float]
    bends: Bends

    @classmethod
    def among(
        cls, place: LevelPlace, grounds: Mapping[GridPosition, Surface], lifts: Mapping[GridPosition, float]
    ) -> "MemberSurface":
        own = grounds[HERE]
        bends = Bends.between({step: ground.rim for step, ground in grounds.items()})
        parts = own.rect, own.heights, bends.applied(own.normals), own.matrix, own.attributes, own.overlaps, own.rim
        return cls(*parts, place=place, grounds=grounds, lifts=lifts, bends=bends)

    @property
    def level_offset(self) -> Vector:
        return self.place.offset / self.scale

    def widened(self, width: int) -> Surface:
        """Return the heights, with `width` more texels on every side. The normals are left level."""
        window = self.window.grown(width)
        heights = Mosaic(self.window.shape, self.grounds).planes(
            window, lambda step, part: self.grounds[step].heights[part.slices] + self.lifts[step], sloping=True
        )
        flat = Surface.flat(self._rect_of(window), window.shape, self.matrix)
        return Surface(flat.rect, heights, flat.normals, self.matrix)

    def picked(self, rows: Indices, columns: Indices) -> Surface:
        """Return the ground at evenly spaced texels, on this terrain or beside it. It is NaN where there is none."""
        window = Window(int(rows[0]), int(columns[0]), int(rows[-1]) + 1, int(columns[-1]) + 1)
        planes = np.full((4, len(rows), len(columns)), np.nan, np.float32)
        for step, part, own in Mosaic(self.window.shape, self.grounds).parts(window):
            down, across = (rows >= part.top) & (rows < part.bottom), (columns >= part.left) & (columns < part.right)
            theirs = np.ix_(rows[down] - part.top + own.top, columns[across] - part.left + own.left)
            planes[(0, *np.ix_(down, across))] = self.grounds[step].heights[theirs] + self.lifts[step]
            planes[(slice(1, None), *np.ix_(down, across))] = self.grounds[step].normals[(..., *theirs)]
        return Surface(self._rect_of(window), planes[0], planes[1:], self.matrix)

    def _rect_of(self, window: Window) -> Rect:
        x, y = self.axes(window)
        return Rect(x[0], y[-1], x[-1], y[0])


@dataclass(frozen=True, eq=False, kw_only=True)
class LevelSurface(Surface):
    """This is a terrain's surface whose points and rays reach the whole level. It reads only those asked about."""

    # Adding a terrain's shift to a point in its object space gives the point in this one's.
    shifts: Mapping[GridPosition, Vector]
    ground_at: Callable[[GridPosition], Surface]

    @classmethod
    def over(
        cls, shifts: Mapping[GridPosition, Vector], ground_at: Callable[[GridPosition], Surface]
    ) -> "LevelSurface":
        own = ground_at(HERE)
        return cls(own.rect, own.heights, own.normals, own.matrix, shifts=shifts, ground_at=ground_at)

    @cached_property
    def _steps(self) -> NDArray[np.intp]:
        return np.array(list(self.shifts))

    @cached_property
    def bounds(self) -> Rect:
        (top, left), (bottom, right) = self._steps.min(axis=0), self._steps.max(axis=0)
        first, last = self._rect_at((top, left)), self._rect_at((bottom, right))
        return Rect(first.x_min, last.y_min, last.x_max, first.y_max)

    def _rect_at(self, step: GridPosition) -> Rect:
        rect = self.rect
        x, y = step[1] * rect.width, -step[0] * rect.depth
        return Rect(rect.x_min + x, rect.y_min + y, rect.x_max + x, rect.y_max + y)

    def _metres_outside(self, x: Any, y: Any) -> Floats:
        """Return how far each point lies outside each terrain, as [..., terrain]."""
        rect = self.rect
        across = np.abs(np.subtract.outer((x - rect.x_min) / rect.width - 0.5, self._steps[:, 1]))
        down = np.abs(np.subtract.outer((rect.y_max - y) / rect.depth - 0.5, self._steps[:, 0]))
        width, depth = self.scale[:2] * (rect.width, rect.depth)
        return np.hypot(np.maximum(across - 0.5, 0) * width, np.maximum(down - 0.5, 0) * depth)

    def step_under(self, point: Vector) -> GridPosition:
        """Return the grid position of the terrain at a point, or else of the nearest one."""
        return list(self.shifts)[self._metres_outside(point[0], point[1]).argmin()]

    def steps_within(self, point: Vector, metres: float) -> list[GridPosition]:
        outside = self._metres_outside(point[0], point[1]).tolist()
        return [step for step, distance in zip(self.shifts, outside, strict=True) if distance <= metres]

    def height_at(self, x: Any, y: Any) -> Any:
        x, y = np.asarray(x), np.asarray(y)
        nearest = self._metres_outside(x, y).argmin(axis=-1)
        heights = np.empty(x.shape)
        steps = list(self.shifts)
        for index in np.unique(nearest).tolist():
            there = nearest == index
            shift = self.shifts[steps[index]]
            heights[there] = self.ground_at(steps[index]).height_at(x[there] - shift[0], y[there] - shift[1]) + shift[2]
        return heights

    def settled(self, point: Vector) -> Vector:
        step = self.step_under(point)
        return self.ground_at(step).settled(point - self.shifts[step]) + self.shifts[step]

    def normal_at(self, point: Vector) -> Vector:
        step = self.step_under(point)
        return self.ground_at(step).normal_at(point - self.shifts[step])

    def grounds_along(self, start: Vector, way: Vector, margin: float) -> Iterator[tuple[Vector, Surface]]:
        spans = {step: self.span_within(self._rect_at(step), start, way, margin) for step in self.shifts}
        for step, (enter, leave) in sorted(spans.items(), key=lambda item: item[1]):
            if max(enter, 0) < leave and enter < math.inf:
                yield self.shifts[step], self.ground_at(step)
