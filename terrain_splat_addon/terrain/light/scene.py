"""All that one terrain's baked light depends on. Paint is no part of it, so a stroke never outdates a bake."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ..model.light import Light
from .heights import LevelHeights
from .occluders import Occluder

# Occluders shade the ground up to this many times their height above it away.
_LONGEST_SHADOW = 12


@dataclass(frozen=True, eq=False)
class LightScene:
    heights: LevelHeights
    occlusion: bool
    # The unit vector toward the sun, if there is one.
    sun: tuple[float, float, float] | None
    # Their matrices lead to the level's space.
    occluders: tuple[Occluder, ...]

    @classmethod
    def of(
        cls, heights: LevelHeights, light: Light, matrix: NDArray[np.float64], occluders: Sequence[Occluder] = ()
    ) -> "LightScene":
        """`matrix` leads from the level's object space to the world."""
        from_world = np.linalg.pinv(matrix / [*np.linalg.norm(matrix[:3, :3], axis=0), 1])
        toward = from_world[:3, :3] @ light.sun.vector
        x, y, z = (toward / np.linalg.norm(toward)).round(9).tolist()
        placed = (_within_reach(occluder, from_world, heights) for occluder in occluders)
        near = tuple(occluder for occluder in placed if len(occluder.matrices))
        return cls(heights, light.occlusion, (x, y, z) if light.sun.enabled else None, near)


def _within_reach(occluder: Occluder, from_world: NDArray[np.float64], heights: LevelHeights) -> Occluder:
    """Return the instances that can shade the terrain, in the level's space."""
    matrices = from_world[:3, :3] @ occluder.matrices
    matrices[:, :, 3] += from_world[:3, 3]
    x, y, z = matrices[:, :, 3].T
    rect = heights.near.rect
    radii = np.linalg.norm(matrices[:, :, :3], axis=1).max(axis=1)
    radii *= np.linalg.norm(occluder.positions, axis=1).max(initial=0)
    away = np.maximum.reduce([rect.x_min - x, x - rect.x_max, rect.y_min - y, y - rect.y_max]) - radii
    above = z + radii - heights.near.values[heights.near.own.slices].min()
    return replace(occluder, matrices=matrices[away < _LONGEST_SHADOW * above].astype(np.float32))
