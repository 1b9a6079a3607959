"""The canvases of the channels beside the layers: holes, and colour with wetness."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ..ground.surface import Floats, Surface
from ..weights.channels import COLOR_PLANES, HOLES, TINT, WETNESS_PLANE
from ..weights.grid import WeightGrid, Window
from .canvas import Reader
from .effects import Smooth
from .settings import Brush

# This is the value that each plane is taken toward.
Goal = Mapping[int, float]


def color_goal(color: Sequence[float]) -> Goal:
    return {plane: 1 - light for plane, light in zip(COLOR_PLANES, color, strict=True)}


def wetness_goal(wetness: float) -> Goal:
    return {WETNESS_PLANE: wetness}


def cutting(brush: Brush) -> Brush:
    """Ground is there or not, so a hole ends at the rim whatever the strength and falloff. It is round on a cliff."""
    return replace(brush, strength=1.0, pressure_strength=False, falloff="hard", follow_surface=True)


class HoleCanvas:
    channel = HOLES.name
    builds_up = True

    def __init__(self, surface: Surface, paint: WeightGrid, *, cut: bool) -> None:
        self.surface = surface
        self.paint = paint
        self._cut = cut

    def reader(self) -> Reader:
        return self.paint.copy().read

    def apply(self, window: Window, amount: Floats, read_around: Reader) -> None:
        # Only the strongest dab counts, so that going over an edge again neither moves nor roughens it.
        holes = HOLES.read(self.paint, window)
        HOLES.write(self.paint, window, np.maximum(holes, amount) if self._cut else np.minimum(holes, 1 - amount))


class TintCanvas:
    """With `smooth`, the goal's planes are blurred instead."""

    channel = TINT.name

    def __init__(self, surface: Surface, paint: WeightGrid, goal: Goal, smooth: Smooth | None = None) -> None:
        self.surface = surface
        self.paint = paint
        self._goal = goal
        self._smooth = smooth
        self.builds_up = smooth is not None

    def reader(self) -> Reader:
        return self.paint.copy().read

    def apply(self, window: Window, amount: Floats, read_around: Reader) -> None:
        tint = TINT.read(self.paint, window)
        goal = self._goal
        if self._smooth:
            blurred = self._smooth.blurred(TINT.values(read_around(window.grown(self._smooth.reach))))
            goal = {plane: blurred[plane] for plane in goal}
        for plane, value in goal.items():
            tint[plane] += (value - tint[plane]) * amount
        TINT.write(self.paint, window, tint)
