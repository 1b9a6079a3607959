"""The edges that a terrain shares with its neighbours in a level, and how the ground runs on across them."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..model.spec import Rect
from .surface import Floats


class Side(NamedTuple):
    name: str
    # This is the axis that crosses it, and whether that leads out of the terrain (1) or into it (-1).
    axis: int
    outward: int

    @property
    def step(self) -> tuple[int, int]:
        """The neighbour on this side lies so many rows and columns of terrains away."""
        return (-self.outward, 0) if self.axis else (0, self.outward)

    def line(self, grid: np.ndarray, inset: int = 0) -> np.ndarray:
        """Return a view of the line of [row, column] along this side, or `inset` lines further in."""
        position = inset if self.name in ("north", "west") else -1 - inset
        return grid[position] if self.axis == 1 else grid[:, position]

    def coordinate(self, rect: Rect) -> float:
        return rect[self.axis + 2] if self.outward > 0 else rect[self.axis]


SIDES = Side("north", 1, 1), Side("south", 1, -1), Side("west", 0, -1), Side("east", 0, 1)


@dataclass(frozen=True, eq=False)
class SharedEdges:
    # Each side has the object-space slope along the axis that crosses it, or NaN where nothing lies beyond. NaN where
    # nothing lies beyond. Unlike a margin of heights, a slope still holds when the heightmap is resampled.
    slopes: dict[str, Floats]
    # Each side has the vertices that both meshes have there, as two rows: how far along, from 0 to 1 in the heightmap's
    # order, and the object-space height.
    lines: dict[str, NDArray[np.float64]]
    # Beyond each side, the level's bounds lie this many terrains further.
    beyond: dict[str, int] = field(default_factory=dict)
    # By a side's name, this has a digest of both meshes along it, which tells whether two exports meet.
    digests: dict[str, str] = field(default_factory=dict)

    @classmethod
    def from_margin(cls, heightmap: Floats, rect: Rect, margin: dict[str, Floats]) -> "SharedEdges":
        """`margin` has, by a side's name, the heights one cell beyond it, in the heightmap's order and space."""
        rows, columns = heightmap.shape
        cell = rect.width / (columns - 1), rect.depth / (rows - 1)
        slopes = {}
        lines = {}
        for side in SIDES:
            if side.name in margin:
                rise = margin[side.name] - side.line(heightmap, 1)
                slopes[side.name] = (rise * (side.outward / (2 * cell[side.axis]))).astype(np.float32)
                lines[side.name] = np.stack([np.linspace(0, 1, len(rise)), side.line(heightmap)])
        return cls(slopes, lines)

    def lifted(self, height: float) -> "SharedEdges":
        return replace(self, lines={name: line + np.array([[0], [height]]) for name, line in self.lines.items()})

    def thinned(self, segments: int) -> "SharedEdges":
        """Return the edges with lines of at most so many segments.

        Vertices go by their number. By the relief, heights that differ in their last bit could part two neighbours.
        """
        lines = {}
        for name, line in self.lines.items():
            last = line.shape[1] - 1
            lines[name] = line[:, np.linspace(0, last, min(last, segments) + 1).round().astype(np.intp)]
        return replace(self, lines=lines)

    def level_around(self, rect: Rect) -> Rect:
        """Return the level's bounds, from the terrain's own."""
        west, south, east, north = (self.beyond.get(name, 0) for name in ("west", "south", "east", "north"))
        return Rect(*np.add(rect, np.multiply([-west, -south, east, north], [rect.width, rect.depth] * 2)).tolist())

    @property
    def sides(self) -> list[Side]:
        """The sides that have a neighbour all along them."""
        return [side for side in SIDES if side.name in self.slopes and np.isfinite(self.slopes[side.name]).all()]
