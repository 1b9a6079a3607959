"""Where a ray meets a surface. Marching over the texels needs no search tree, so it is quick on any mesh."""

import math

import numpy as np
from numpy.typing import NDArray

from .surface import Surface

Vector = NDArray[np.float64]

_REFINEMENTS, _FINE_STEPS = 2, 33


def cast(surface: Surface, origin: Vector, direction: Vector, margin: float = 0.0) -> Vector | None:
    """Return where a world ray first meets the ground, in object space. Ground runs `margin` metres past its edge."""
    start = surface.inverse[:3] @ np.append(origin, 1)
    way = surface.inverse[:3, :3] @ direction
    for reach in (0.0, margin) if margin else (0.0,):
        for shift, ground in surface.grounds_along(start, way, reach):
            if (point := _march(ground, start - shift, way, reach)) is not None:
                return point + shift
    return None


def point_under(surface: Surface, x: float, y: float) -> Vector:
    """Return the object-space point of the ground at a world X and Y, on or off the terrain."""
    if surface.tilted:
        high = surface.matrix[2, 3] + np.abs(surface.matrix[2, :3]).sum() * (
            np.abs([*surface.bounds, *surface.height_range]).max() + 1
        )
        if (point := cast(surface, np.array([x, y, high]), np.array([0.0, 0.0, -1.0]), math.inf)) is not None:
            return point
    return surface.settled(surface.inverse[:3] @ (x, y, surface.matrix[2, 3], 1))


def _march(surface: Surface, start: Vector, way: Vector, margin: float) -> Vector | None:
    low, high = surface.height_range
    slack = 1e-4 * (high - low + surface.rect.width)
    enter, leave = surface.span_within(surface.rect, start, way, margin, (low - slack, high + slack))
    enter = max(enter, 0)
    if not enter < leave < math.inf:
        return None
    ends = start + np.outer((enter, leave), way)
    texels = np.ptp(surface.texel_at(ends[:, 0], ends[:, 1]), axis=1).max()
    steps = int(min(texels, 2 * max(surface.heights.shape))) + 2
    for _ in range(1 + _REFINEMENTS):
        distances = np.linspace(enter, leave, steps)
        x, y, z = start[:, None] + way[:, None] * distances
        clearance = z - surface.height_at(x, y)
        crossed = np.flatnonzero((clearance > 0) != (clearance[0] > 0))
        if not len(crossed):
            return None
        after = crossed[0]
        enter = distances[after - 1]
        leave = distances[after]
        steps = _FINE_STEPS
    share = clearance[after - 1] / (clearance[after - 1] - clearance[after])
    return start + way * (enter + (leave - enter) * share)
