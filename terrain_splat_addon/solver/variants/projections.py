"""The directions from which a layer's pictures are projected, and which one suits each texel."""

import math
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...terrain.weights.grid import Window
from ..lattice import framed, over_corners
from ..pipeline import split
from .noise import ripples
from .placement import MapPlacement

Vector = tuple[float, float, float]
Floats = NDArray[np.float32]

# How far from a texel the heights that decide its projection can lie.
PROJECTIONS_REACH = 2
# Each projector's azimuth from +X and its elevation, in degrees. The main sides look down at 40 degrees, since a texel
# on a cliff's edge must serve both the face and the flat ground.
_MAIN_SIDES = [(azimuth, 40) for azimuth in range(0, 360, 45)]
# A sheer cliff that crosses the texels diagonally is a flight of corners. These see both walls of a corner.
_CORNER_SIDES = [(azimuth, 30) for azimuth in range(45, 360, 90)]
MAIN_SIDES, CORNER_SIDES = len(_MAIN_SIDES), len(_CORNER_SIDES)
SIDES = MAIN_SIDES + CORNER_SIDES
# Surface counts as smeared where its normal's cosine to the projector is below this: a stretch of 1.56.
_LEAST_FACING = 0.64
_SMEAR_PRICE = 10
# By projection. It keeps the view from above on even slopes of up to 45 degrees, and the corner sides for corners.
_BONUSES = np.array([0.3] + [0] * MAIN_SIDES + [-0.3] * CORNER_SIDES, np.float32)
# The most that noise turns the ground's direction, as a tangent.
_WAVER = 0.25
# Ground that rises less than this along both axes, a slope of 43 degrees at most, is sure to keep the view from above.
_GENTLE_RISE = 0.65
# Slopes are looked up in tables of 255 x 255 entries, which are at most half a degree off.
_STEPS = 127
# Scores are whole numbers of this many parts.
_PARTS = 1024
# Texels a side that are done at once: few enough for the processor's cache.
_CHUNK = 256


class Projections(NamedTuple):
    best: NDArray[np.uint8]
    """For each texel, the projection that it should take."""
    suitable: NDArray[np.uint16]
    """For each texel, a bit for each projection that smears its cells little more than the best one does."""


def axes(projection: int) -> tuple[Vector, Vector]:
    """Return the picture's right and up in terrain space. Projection 0 is from above, and the others from a side."""
    if projection == 0:
        return (1.0, 0.0, 0.0), (0.0, 1.0, 0.0)
    azimuth, elevation = map(math.radians, (_MAIN_SIDES + _CORNER_SIDES)[projection - 1])
    x, y, lean = math.cos(azimuth), math.sin(azimuth), math.sin(elevation)
    return _rounded(-y, x, 0), _rounded(-x * lean, -y * lean, math.cos(elevation))


def _rounded(x: float, y: float, z: float) -> Vector:
    """Round a direction, so that every platform's sine gives the same axes."""
    return round(x, 6) + 0.0, round(y, 6) + 0.0, round(z, 6) + 0.0


# The direction toward each projector, as [projection, axis].
DIRECTIONS = np.array([np.cross(*axes(projection)) for projection in range(1 + SIDES)], np.float32)
_BITS = (1 << np.arange(1 + SIDES)).astype(np.uint16)
# A cell's four corner triangles, each as the edge along X and the edge along Y that span it. All four count, since a
# mesh may split the cell either way.
_TRIANGLES = list(product((slice(None, -1), slice(1, None)), repeat=2))
# How much more smear than the least still counts as suitable, summed over a texel's sixteen triangles.
_SMEAR_ALLOWANCE = int(0.25 * _SMEAR_PRICE * _PARTS)


def has_steep_face(heights: NDArray[np.floating], texel_size: tuple[float, float]) -> bool:
    """Tell whether any texel of this ground, given in metres, would be laid from a side."""
    placement = MapPlacement(heights=heights, texel_size=texel_size)
    return any(projections_at(placement, chunk).best.any() for chunk in split(Window(0, 0, *heights.shape), _CHUNK))


def projections_at(placement: MapPlacement, window: Window) -> Projections:
    """Choose for each texel the projection that best faces the ground around it, among those that smear least."""
    result = Projections(np.zeros(window.shape, np.uint8), np.ones(window.shape, np.uint16))
    for chunk in split(window, _CHUNK):
        seen, rise_x, rise_y = _rises_around(placement, chunk)
        steep_x = np.abs(rise_x) > _GENTLE_RISE
        steep_y = np.abs(rise_y) > _GENTLE_RISE
        steep = steep_x[1:] | steep_x[:-1] | steep_y[:, 1:] | steep_y[:, :-1]
        part = seen.around(steep).grown(PROJECTIONS_REACH + 1).intersection(chunk) if steep.any() else None
        if part and not part.empty:
            result.best[part.within(window)], result.suitable[part.within(window)] = _projections_of(placement, part)
    return result


def _rises_around(placement: MapPlacement, window: Window) -> tuple[Window, Floats, Floats]:
    """Return the texels that bear on `window`, and the rise per metre along each edge between them."""
    if placement.heights is None:
        raise ValueError("baked cliffs need the ground's heights")
    seen = window.grown(PROJECTIONS_REACH).intersection(Window(0, 0, *placement.heights.shape))
    heights = placement.heights[seen.slices].astype(np.float32)
    rise_x = (heights[:, 1:] - heights[:, :-1]) / np.float32(placement.texel_size[1])
    # Rows run toward -Y.
    rise_y = (heights[:-1] - heights[1:]) / np.float32(placement.texel_size[0])
    return seen, rise_x, rise_y


def _projections_of(placement: MapPlacement, window: Window) -> Projections:
    seen, rise_x, rise_y = _rises_around(placement, window)
    tables = _slope_tables()
    wide_x = _smoothed(rise_x[1:] + rise_x[:-1])
    wide_y = _smoothed(rise_y[:, 1:] + rise_y[:, :-1])
    turn = ripples(*placement.places(seen))[0] * np.float32(_WAVER / 127)
    wide = _step_of(wide_x - turn * wide_y) << 8 | _step_of(wide_y + turn * wide_x)
    step_x = _step_of(rise_x) << 8
    step_y = _step_of(rise_y)
    triangles = framed(np.array([step_x[rows] | step_y[:, columns] for rows, columns in _TRIANGLES]))

    best = tables.best_facing.take(wide)
    suitable = over_corners(np.bitwise_and, np.bitwise_and.reduce(tables.unsmeared.take(triangles)))
    # Mostly the projection that faces the ground best smears nothing. Only the other texels need all the scores.
    rows, columns = np.nonzero(suitable & _BITS.take(best) == 0)
    width = triangles.shape[2]
    first_cells = rows * width + columns
    smear = np.zeros((len(rows), 1 + SIDES), np.int32)
    for plane, step in product(triangles, (0, 1, width, width + 1)):
        smear += tables.smear.take(plane.take(first_cells + step), axis=0)
    chosen = (tables.facing.take(wide[rows, columns], axis=0) - smear).argmax(axis=1)
    allowed = smear[np.arange(len(rows)), chosen] + _SMEAR_ALLOWANCE
    best[rows, columns] = chosen
    suitable[rows, columns] = (smear <= allowed[:, None]) @ _BITS
    return Projections(best[window.within(seen)], suitable[window.within(seen)])


def _smoothed(double_rises: Floats) -> Floats:
    """Turn twice each cell's rise into a mean of the 4 x 4 cells around each texel."""
    sums = framed(framed(double_rises))
    for _ in range(3):
        sums = over_corners(np.add, sums)
    return sums / np.float32(2 * 4**3)


def _step_of(rise: Floats) -> NDArray[np.uint16]:
    """Number a rise from 0 to 254, in nearly equal steps of its angle."""
    return (rise / (np.abs(rise) + np.float32(1)) * np.float32(_STEPS) + np.float32(_STEPS + 0.5)).astype(np.uint16)


class _SlopeTables(NamedTuple):
    """Each is indexed by a slope: its step along X in the high byte, and its step along Y in the low one."""

    facing: NDArray[np.int32]
    """By projection, how squarely it faces the slope, with its bonus."""
    smear: NDArray[np.int32]
    """By projection, the price of how much too obliquely it sees the slope, weighted by the slope's area."""
    best_facing: NDArray[np.uint8]
    unsmeared: NDArray[np.uint16]
    """A bit for each projection that has no smear."""


@cache
def _slope_tables() -> _SlopeTables:
    fractions = np.clip(np.arange(256, dtype=np.float32) - _STEPS, 0.25 - _STEPS, _STEPS - 0.25) / np.float32(_STEPS)
    rises = fractions / (1 - np.abs(fractions))
    rise_x = rises.repeat(256)[:, None]
    rise_y = np.tile(rises, 256)[:, None]
    area = np.sqrt(1 + rise_x * rise_x + rise_y * rise_y)
    seen = DIRECTIONS[:, 2] - DIRECTIONS[:, 0] * rise_x - DIRECTIONS[:, 1] * rise_y
    facing = ((seen / area + _BONUSES) * np.float32(_PARTS)).astype(np.int32)
    smear = (np.maximum(area * np.float32(_LEAST_FACING) - seen, 0) * np.float32(_SMEAR_PRICE * _PARTS)).astype(
        np.int32
    )
    return _SlopeTables(facing, smear, facing.argmax(axis=1).astype(np.uint8), (smear == 0) @ _BITS)
