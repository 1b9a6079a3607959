"""The vertices that two neighbours' meshes both get along their border, however each one is modelled."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from ..ground.edges import SIDES
from ..ground.rim import EAST, NORTH, ON_SIDE, SOUTH, WEST, Rim, RimSide
from .place import HERE, GridPosition, opposite


def agreed_lines(
    rims: Mapping[GridPosition, Rim], lifts: Mapping[GridPosition, float]
) -> dict[str, NDArray[np.float64]]:
    """Return the `SharedEdges.lines` of the terrain at HERE. `lifts` lead from each terrain's heights to that one's.

    The rim with more vertices counts. Of two alike it is that of the northern or western terrain, whichever asks.
    """
    lines = {}
    for side, way in zip(SIDES, (NORTH, SOUTH, WEST, EAST), strict=True):
        both = sorted([(HERE, way), (way, opposite(way))]) if way in rims else []
        if whole := [(step, rim) for step, facing in both if (rim := _whole_side(rims[step], facing))]:
            step, rim = max(whole, key=lambda each: len(each[1].along))
            line = np.stack([rim.along, rim.heights.astype(np.float64) + lifts[step]])
            for end in 0, 1:
                corner = (max(way[0], 0), end) if way[0] else (end, max(way[1], 0))
                line[:, -end] = end, _corner_height(rims, lifts, corner, line[1, -end])
            lines[side.name] = line
    return lines


def _whole_side(rim: Rim, side: GridPosition) -> RimSide | None:
    found = rim.get(side)
    return found if found and found.along[0] <= ON_SIDE and found.along[-1] >= 1 - ON_SIDE else None


def _corner_height(
    rims: Mapping[GridPosition, Rim], lifts: Mapping[GridPosition, float], corner: GridPosition, otherwise: float
) -> float:
    """It is that of the first of the terrains that meet there. `corner` is (0, 0) in the north-west of HERE."""
    for step in sorted(rims):
        down, across = corner[0] - step[0], corner[1] - step[1]
        if {down, across} <= {0, 1} and (rim := _whole_side(rims[step], SOUTH if down else NORTH)):
            return float(rim.heights[-across]) + lifts[step]
    return otherwise
