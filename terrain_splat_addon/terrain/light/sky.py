"""The share of an even sky's light that reaches ground, from the height of its horizon in 16 directions."""

import math
from collections.abc import Iterator

import numpy as np

from ...pictures.images.resample import resample_texels
from ..ground.surface import Floats
from ..weights.grid import Window
from .heights import VOID, Heights, LevelHeights

# The directions are in rows and columns, once around. They are whole texels, so that no height is interpolated.
_QUARTER = (0, 1), (1, 2), (1, 1), (2, 1)
_HALF = *_QUARTER, *((column, -row) for row, column in _QUARTER)
_DIRECTIONS = *_HALF, *((-row, -column) for row, column in _HALF)
# Each sample along a direction lies this many times as far away as the one before.
_GROWTH = 1.3
# The overview takes over this many of its own texels away.
_OVERVIEW_FROM = 4
# Work on this many texels at a time stays in the processor's cache.
_STRIP_TEXELS = 1 << 15
_STEEPEST = np.float32(1e3)


def sky_shares(heights: LevelHeights) -> Floats:
    """Return [row, column]. Open ground gets 1 whatever its slope, as it does under a white world in Cycles."""
    near = heights.near
    overview = heights.overview
    reach = min(math.ceil(_OVERVIEW_FROM * heights.stride), heights.reach)
    slope_down, slope_across = _slopes(near)
    total = np.zeros(near.own.shape, np.float32)
    ways = np.multiply(_DIRECTIONS, near.texel_size)
    ways /= np.linalg.norm(ways, axis=1, keepdims=True)
    for direction, way, share in zip(_DIRECTIONS, ways.astype(np.float32), _circle_shares(ways), strict=True):
        far = _horizon(overview, direction, reach / heights.stride, max(overview.values.shape))
        horizon = np.maximum(_horizon(near, direction, 1, reach), resample_texels(far, near.own.shape))
        for strip in _strips(Window(0, 0, *total.shape)):
            at = strip.slices
            slope = slope_down[at] * way[0] + slope_across[at] * way[1]
            total[at] += share * _light_above(np.maximum(horizon[at], slope), slope)
    return np.clip(total / np.sqrt(1 + slope_down**2 + slope_across**2), 0, 1)


def _light_above(horizon: Floats, slope: Floats) -> Floats:
    """Integrate the cosine to the ground's normal from the horizon up to the zenith. Both arguments are tangents."""
    return (1 + slope * horizon) / (1 + horizon * horizon) - slope * (np.float32(np.pi / 2) - np.arctan(horizon))


def _circle_shares(ways: np.ndarray) -> Floats:
    """Return the share of the full circle that each direction stands for."""
    gaps = np.arccos(np.clip((ways * np.roll(ways, 1, axis=0)).sum(axis=1), -1, 1))
    return ((gaps + np.roll(gaps, -1)) / (4 * np.pi)).astype(np.float32)


def _horizon(heights: Heights, direction: tuple[int, int], nearest: float, farthest: float) -> Floats:
    """Return the tangent of the highest ground in a direction, between two distances in texels."""
    own = heights.own
    whole = Window(0, 0, *heights.values.shape)
    texels = max(map(abs, direction))
    metres = math.hypot(*np.multiply(direction, heights.texel_size))
    counts = [max(round(nearest / texels), 1)]
    while (count := max(round(counts[-1] * _GROWTH), counts[-1] + 1)) * texels <= farthest:
        counts.append(count)
    horizon = np.full(own.shape, -_STEEPEST)
    for strip in _strips(own):
        for count in counts:
            down, across = direction[0] * count, direction[1] * count
            part = strip.intersection(whole.moved(-down, -across))
            if part.empty:
                break
            rise = heights.values[part.moved(down, across).slices] - heights.values[part.slices]
            rise *= np.float32(1 / (count * metres))
            highest = horizon[part.within(own)]
            np.maximum(highest, rise, out=highest)
    return horizon


def _slopes(heights: Heights) -> list[Floats]:
    """Return the rise a metre toward the next row and the next column. At the level's rim they are one-sided."""
    middle = heights.values[heights.own.slices]
    slopes = []
    for (down, across), metres in zip(((1, 0), (0, 1)), heights.texel_size, strict=True):
        sides = [heights.read(heights.own.moved(sign * down, sign * across)) for sign in (1, -1)]
        steps = (sides[0] > VOID).astype(np.float32) + (sides[1] > VOID)
        after, before = (np.where(side > VOID, side, middle) for side in sides)
        slopes.append((after - before) / (steps * np.float32(metres)))
    return slopes


def _strips(window: Window) -> Iterator[Window]:
    rows = max(_STRIP_TEXELS // window.shape[1], 1)
    for top in range(window.top, window.bottom, rows):
        yield Window(top, window.left, min(top + rows, window.bottom), window.right)
