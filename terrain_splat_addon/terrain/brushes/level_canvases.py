"""The canvases of all the terrains that one stroke can reach."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ..ground.surface import Floats
from ..level.mosaic import Mosaic
from ..level.place import HERE, GridPosition
from ..level.surfaces import LevelSurface
from ..weights.channels import TINT
from ..weights.grid import Patch, Window
from .canvas import Canvas, Reader


class LevelCanvases:
    """Each terrain's canvas is opened when a brush first reaches it."""

    def __init__(self, surface: LevelSurface, open_at: Callable[[GridPosition], Canvas]) -> None:
        self.surface = surface
        self._open_at = open_at
        self._opened: dict[GridPosition, Canvas] = {}
        # These read what each canvas held before the dab, so that smoothing does not depend on which comes first.
        self._before: dict[GridPosition, Reader] = {}

    @classmethod
    def of_one(cls, canvas: Canvas) -> "LevelCanvases":
        return cls(LevelSurface.over({HERE: np.zeros(3)}, lambda _: canvas.surface), lambda _: canvas)

    def at(self, step: GridPosition) -> Canvas:
        if step not in self._opened:
            self._opened[step] = self._open_at(step)
        return self._opened[step]

    def start_dab(self) -> None:
        self._before.clear()

    def apply(self, step: GridPosition, window: Window, amount: Floats) -> None:
        self.at(step).apply(window, amount, partial(self._read_around, step))

    def _read_around(self, centre: GridPosition, window: Window) -> Patch:
        canvas = self.at(centre)
        shape = canvas.paint.shape
        shared = 0 if canvas.channel == TINT.name else 1
        steps = {(row - centre[0], column - centre[1]): (row, column) for row, column in self.surface.shifts}
        reached = [step for step, *_ in Mosaic(shape, steps, shared).parts(window)]
        # Colour maps may differ in size.
        alike = [step for step in reached if self.at(steps[step]).paint.shape == shape]
        for step in alike:
            if steps[step] not in self._before:
                self._before[steps[step]] = self.at(steps[step]).reader()
        return Mosaic(shape, alike, shared).weights(window, lambda step, part: self._before[steps[step]](part))
