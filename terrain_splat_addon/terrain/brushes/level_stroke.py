"""A stroke over the terrains of a level."""

import math
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from ..level.mosaic import Mosaic
from ..level.place import HERE, GridPosition
from ..level.surfaces import LevelSurface
from ..weights.channels import TINT
from ..weights.grid import Patch, Window
from .canvas import Canvas, Reader
from .settings import Brush
from .stroke import Point, Stroke

# Beyond the brush's rim, in texels: more than a hard edge fades over.
_SLACK = 2


class LevelCanvases:
    """Each terrain's canvas is opened when a brush first reaches it."""

    def __init__(self, surface: LevelSurface, open_at: Callable[[GridPosition], Canvas]) -> None:
        self.surface, self._open_at = surface, open_at
        self.opened: dict[GridPosition, Canvas] = {}
        # What each canvas held before the dab, so that smoothing does not depend on which terrain comes first.
        self._before: dict[GridPosition, Reader] = {}

    def at(self, step: GridPosition) -> Canvas:
        if step not in self.opened:
            self.opened[step] = self._open_at(step)
            self.opened[step].read_around = partial(self._read_around, step)
        return self.opened[step]

    def start_dab(self) -> None:
        self._before.clear()

    def _read_around(self, centre: GridPosition, window: Window) -> Patch:
        canvas = self.at(centre)
        shape, shared = canvas.paint.shape, 0 if canvas.channel == TINT.name else 1
        steps = {(row - centre[0], column - centre[1]): (row, column) for row, column in self.surface.shifts}
        reached = [step for step, *_ in Mosaic(shape, steps, shared).parts(window)]
        # Colour maps may differ in size.
        alike = [step for step in reached if self.at(steps[step]).paint.shape == shape]
        for step in alike:
            if steps[step] not in self._before:
                self._before[steps[step]] = self.at(steps[step]).reader()
        return Mosaic(shape, alike, shared).weights(window, lambda step, part: self._before[steps[step]](part))


class LevelStroke(Stroke):
    def __init__(self, canvases: LevelCanvases, brush: Brush) -> None:
        super().__init__([canvases.at(HERE)], brush)
        self.surface, self._canvases = canvases.surface, canvases

    def _spans(self, start: Point, way: Point, margin: float) -> Iterator[tuple[float, float]]:
        yield self.surface.span_within(self.surface.bounds, start, way, margin)

    def _within_reach(self, centre: Point, radius: float) -> Iterator[tuple[Canvas, Point]]:
        self._canvases.start_dab()
        level = self._canvases.surface
        reach = (radius if self.brush.is_round else radius * math.sqrt(2)) + _SLACK * max(self._texel_size)
        # A sheared terrain's axes are longer than they look.
        reach *= max(np.linalg.norm(level.inverse[:2, :3], axis=1) * level.scale[:2])
        for step in level.steps_within(centre, reach):
            yield self._canvases.at(step), centre - level.shifts[step]
