"""The plant brush. Each kind has a channel of paint, which says where its plants were added and where removed."""

from collections.abc import Mapping

from ..brushes.canvas import Reader
from ..ground.surface import Floats, Surface
from ..weights.channels import PLANT_PAINT
from ..weights.grid import WeightGrid, Window

ADDED = 0
REMOVED = 1
# Each way of brushing takes the two planes toward these values.
GOALS: Mapping[str, tuple[float, float]] = {"add": (1, 0), "remove": (0, 1), "reset": (0, 0)}


class PlantCanvas:
    builds_up = False

    def __init__(self, channel: str, surface: Surface, paint: WeightGrid, way: str) -> None:
        self.channel = channel
        self.surface = surface
        self.paint = paint
        self._goal = GOALS[way]

    def reader(self) -> Reader:
        return self.paint.copy().read

    def apply(self, window: Window, amount: Floats, read_around: Reader) -> None:
        planes = PLANT_PAINT.read(self.paint, window)
        for plane, goal in zip(planes, self._goal, strict=True):
            plane += (goal - plane) * amount
        PLANT_PAINT.write(self.paint, window, planes)
