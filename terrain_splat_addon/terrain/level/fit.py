"""Whether terrains line up, and if not, how they differ."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
from numpy.typing import NDArray

from ...errors import TerrainError
from ..ground.transforms import scale_of
from ..model.spec import Rect
from ..weights.grid import Shape
from .place import GridPosition

Vector = NDArray[np.float64]

# The tolerance is these shares of a terrain's longer side and of its distance from the origin, since Blender keeps
# positions in single precision.
_SLACK_OF_SIDE, _SLACK_OF_DISTANCE = 2e-5, 5e-7


@dataclass(frozen=True)
class TerrainTransform:
    """This says how a terrain stands in the world."""

    name: str
    rect: Rect
    shape: Shape
    # This is from object space to the world, row by row.
    placement: tuple[float, ...]

    @cached_property
    def matrix(self) -> Vector:
        return np.reshape(self.placement, (4, 4))

    @cached_property
    def scale(self) -> Vector:
        return scale_of(self.matrix)

    @cached_property
    def metres(self) -> Vector:
        """Its width and depth."""
        return self.scale[:2] * (self.rect.width, self.rect.depth)

    @cached_property
    def tolerance(self) -> float:
        """The metres by which it may miss its place."""
        return float(_SLACK_OF_SIDE * self.metres.max() + _SLACK_OF_DISTANCE * np.abs(self.matrix[:3, 3]).max())

    def way_to(self, other: "TerrainTransform") -> Vector:
        """Return the vector from this terrain's first corner to the other's, in this one's object space."""
        corner = other.matrix @ (other.rect.x_min, other.rect.y_max, 0, 1)
        return (np.linalg.pinv(self.matrix) @ corner)[:3] - (self.rect.x_min, self.rect.y_max, 0)

    def way_over(self, step: GridPosition, lift: float = 0.0) -> Vector:
        """Return what `way_to` gives for a terrain that lies exactly there."""
        return np.array([step[1] * self.rect.width, -step[0] * self.rect.depth, lift])


def unlikeness(one: TerrainTransform, other: TerrainTransform) -> str:
    """Say what keeps them from being in one level wherever they are put. The text is empty if nothing does."""
    first, second = repr(one.name), repr(other.name)
    slack = max(one.tolerance, other.tolerance) / one.metres.max()
    if not np.allclose(one.scale, other.scale, rtol=slack, atol=0):
        return f"{second} has a scale of {_sides(other.scale)}, and {first} of {_sides(one.scale)}"
    axes, other_axes = one.matrix[:3, :3] / one.scale, other.matrix[:3, :3] / other.scale
    if np.linalg.det(axes) * np.linalg.det(other_axes) < 0:
        return f"{second} is mirrored by a negative scale, compared with {first}"
    if (chord := np.linalg.norm(axes - other_axes) / math.sqrt(2)) > slack:
        degrees = math.degrees(2 * math.asin(min(float(chord) / 2, 1)))
        return f"{second} has a rotation that differs by {degrees:.3g} degrees from that of {first}"
    if np.abs(one.metres - other.metres).max() > one.tolerance:
        return f"{second} has a size of {_sides(other.metres)} m, and {first} of {_sides(one.metres)} m"
    if one.shape != other.shape:
        return (
            f"{second} has a splat map of {_sides(other.shape[::-1])} pixels, and {first} of {_sides(one.shape[::-1])}"
        )
    return ""


def _sides(values: Vector | Shape) -> str:
    return " x ".join(f"{value:.6g}" for value in values)


def arranged(
    placed: Mapping[GridPosition, TerrainTransform], added: Sequence[TerrainTransform], *, touching: bool = True
) -> dict[GridPosition, TerrainTransform]:
    """Return the placed terrains with the added ones on their grid. If `touching`, each must share an edge."""
    grid = dict(placed)
    waiting = list(added)
    (origin, reference), *_ = placed.items()
    for transform in added:
        if difference := unlikeness(reference, transform):
            raise TerrainError(difference)
    ways = {transform: reference.way_to(transform) for transform in (*placed.values(), *added)}

    def free_place(transform: TerrainTransform) -> GridPosition | None:
        way = ways[transform]
        step = round(-way[1] / reference.rect.depth), round(way[0] / reference.rect.width)
        miss = np.abs((way - reference.way_over(step)) * reference.scale)[:2].max()
        row, column = origin[0] + step[0], origin[1] + step[1]
        beside = not touching or grid.keys() & {
            (row - 1, column),
            (row + 1, column),
            (row, column - 1),
            (row, column + 1),
        }
        return (row, column) if miss <= transform.tolerance and beside and (row, column) not in grid else None

    def apart(pair: tuple[TerrainTransform, TerrainTransform]) -> Vector:
        return np.abs((ways[pair[1]] - ways[pair[0]]) * reference.scale)[:2]

    while waiting:
        before = len(waiting)
        for transform in waiting.copy():
            if (step := free_place(transform)) is not None:
                grid[step] = transform
                waiting.remove(transform)
        if len(waiting) == before:
            pair = min(product(grid.values(), waiting), key=lambda pair: np.hypot(*apart(pair) / reference.metres))
            raise TerrainError(_misplacement(*pair, apart(pair)))
    return grid


def _misplacement(one: TerrainTransform, other: TerrainTransform, apart: Vector) -> str:
    gaps = apart - one.metres
    names = f"{one.name!r} and {other.name!r}"
    axis = int(gaps.argmax())
    if gaps[axis] > other.tolerance:
        return f"there is a gap of {gaps[axis]:.4g} m between {names}, along {'XY'[axis]}"
    if gaps[axis] < -other.tolerance:
        return f"{names} overlap by {-gaps[axis]:.4g} m along {'XY'[axis]}"
    if gaps.min() >= -other.tolerance:
        return f"{names} touch only at a corner"
    return f"{names} are shifted by {apart[1 - axis]:.4g} m along their shared edge, in {'YX'[axis]}"
