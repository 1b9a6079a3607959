"""The record of what a terrain's preview has yet to catch up with."""

import math
import time
from enum import Enum, auto
from functools import reduce

from ...terrain.weights.grid import Window

# Solving two windows that lie within this many texels of each other would mostly do the same work twice.
_NEAR = 256


class Part(Enum):
    """These are the parts of a preview, in the order in which they are brought up to date."""

    # The look is the nodes, their values and the layer table, which are all quick to make.
    LOOK = auto()
    TEXTURES = auto()
    WEIGHTS = auto()
    PLANTS = auto()
    # These are the terrains that the control maps are solved with, this one included.
    NEIGHBOURS = auto()
    SLOTS = auto()
    DETAIL = auto()
    LIGHT = auto()


class Stale:
    def __init__(self) -> None:
        # Each stale part is due at a time on the clock of `time.monotonic`.
        self._due = {Part.LOOK: 0.0, Part.WEIGHTS: 0.0}
        # The slots are stale around these windows of texels, which may lie beyond the terrain's edges.
        self.windows: list[Window] = []
        # This is the key of a background solve. It is replaced whenever that solve's inputs change.
        self.revision = object()

    def __contains__(self, part: Part) -> bool:
        return part in self._due

    def due_at(self, part: Part) -> float:
        return self._due.get(part, math.inf)

    def is_due(self, part: Part) -> bool:
        return self.due_at(part) <= time.monotonic()

    def mark(self, *parts: Part, pause: float = 0.0) -> None:
        """The parts are due once `pause` seconds have passed without another mark."""
        self._due.update(dict.fromkeys(parts, time.monotonic() + pause))

    def mark_window(self, window: Window) -> None:
        near = [other for other in self.windows if not other.intersection(window.grown(_NEAR)).empty]
        self.windows = [other for other in self.windows if other not in near]
        self.windows.append(reduce(Window.union, near, window))
        self.revision = object()
        self.mark(Part.SLOTS)

    def clear(self, *parts: Part) -> None:
        for part in parts:
            self._due.pop(part, None)
        if Part.SLOTS in parts:
            self.windows = []
