"""All that one terrain's baked light depends on. Paint is no part of it, so a stroke never outdates a bake."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ..ground.transforms import moved, scale_of, sizes_of
from ..model.light import Light
from ..model.spec import Rect
from .heights import LevelHeights
from .occluders import Occluder

# Occluders shade the ground up to this many times their height above it away.
_LONGEST_SHADOW = 12


@dataclass(frozen=True, eq=False)
class LightScene:
    heights: LevelHeights
    occlusion: bool
    # This is the unit vector toward the sun, if there is one.
    sun: tuple[float, float, float] | None
    # Their matrices lead to the level's space.
    occluders: tuple[Occluder, ...]

    @classmethod
    def of(
        cls, heights: LevelHeights, light: Light, matrix: NDArray[np.float64], occluders: Sequence[Occluder] = ()
    ) -> "LightScene":
        """`matrix` leads from the level's object space to the world."""
        from_world = _from_world(matrix)
        toward = from_world[:3, :3] @ light.sun.vector
        x, y, z = (toward / np.linalg.norm(toward)).round(9).tolist()
        reaching = within_reach(
            occluders, matrix, heights.near.rect, heights.near.values[heights.near.own.slices].min()
        )
        near = tuple(replace(occluder, matrices=moved(occluder.matrices, from_world)) for occluder in reaching)
        return cls(heights, light.occlusion, (x, y, z) if light.sun.enabled else None, near)


def within_reach(
    occluders: Sequence[Occluder], matrix: NDArray[np.float64], rect: Rect, lowest: float
) -> list[Occluder]:
    """Return the instances that can shade ground that lies within `rect` and no lower than `lowest`."""
    from_world = _from_world(matrix)
    found = []
    for occluder in occluders:
        x, y, z = from_world[:3, :3] @ occluder.matrices[:, :, 3].T + from_world[:3, 3:]
        radii = sizes_of(occluder.matrices).max(axis=1) * np.linalg.norm(occluder.positions, axis=1).max(initial=0)
        away = np.maximum.reduce([rect.x_min - x, x - rect.x_max, rect.y_min - y, y - rect.y_max]) - radii
        if (is_near := away < _LONGEST_SHADOW * (z + radii - lowest)).any():
            found.append(replace(occluder, matrices=occluder.matrices[is_near]))
    return found


def _from_world(matrix: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.linalg.pinv(matrix / [*scale_of(matrix), 1])
