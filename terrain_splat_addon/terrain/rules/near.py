"""How far ground lies outside the edge of a road or square. It takes world X and Y, so terrains that meet agree."""

import numpy as np
from numpy.typing import NDArray

from ...base.arrays import ranges
from ..ground.surface import Floats
from .outline import Outline, Segments, crossings

# The ground is halved until it is this many texels a side, and at each step the segments too far away are dropped.
_SMALLEST = 32
# Segments that meet a piece of ground at one time, which bounds the memory.
_BATCH = 64
# Borders are cut into pieces a texel long, unless that would make more than this.
_MOST_PIECES = 1 << 18


def beyond_edge(outline: Outline, distance: float, x: Floats, y: Floats, reach: float, texel: float) -> Floats:
    """Return the metres outside the edge, which lies `distance` times the radius from the outline.

    Held to +-`reach`.
    """
    result = np.full(x.shape, reach, np.float32)
    _lower(result, x, y, np.concatenate([outline.lines, outline.borders]), distance, reach)
    if len(outline.borders):
        inside = np.zeros(x.shape, bool)
        depth = np.full(x.shape, reach, np.float32)
        _mark_inside(inside, x, y, outline.borders)
        _lower(depth, x, y, _exposed(outline.borders, texel), -distance, reach)
        np.minimum(result, -depth, out=result, where=inside)
    return result.clip(-reach, reach, out=result)


def _halves(shape: tuple[int, ...]) -> list[tuple[slice, slice]]:
    rows, columns = shape
    if rows >= columns:
        return [np.s_[: rows // 2, :], np.s_[rows // 2 :, :]]
    return [np.s_[:, : columns // 2], np.s_[:, columns // 2 :]]


def _is_small(ground: NDArray) -> bool:
    return max(ground.shape) <= _SMALLEST + 1


def _measured(segments: Segments, x: Floats, y: Floats, distance: float) -> Floats:
    """Return as [segment, point] the distance to the segment, less `distance` times its radius there."""
    start_x, start_y, radius = segments[:, 0].T[..., None]
    way_x, way_y, growth = (segments[:, 1] - segments[:, 0]).T[..., None]
    across, up = x - start_x, y - start_y
    share = ((across * way_x + up * way_y) / np.maximum(way_x * way_x + way_y * way_y, np.float32(1e-20))).clip(0, 1)
    across -= share * way_x
    up -= share * way_y
    return np.sqrt(across * across + up * up) - (radius + share * growth) * np.float32(distance)


def _lower(result: Floats, x: Floats, y: Floats, segments: Segments, distance: float, reach: float) -> None:
    """Lower `result` to the least measure of any segment. Past `reach` either way it need not be exact."""
    low, high = np.array([x.min(), y.min()]), np.array([x.max(), y.max()])
    centre_x, centre_y = (low + high)[:, None] / 2
    at_centre = _measured(segments, centre_x, centre_y, distance)[:, 0]
    # This is how far the measure can differ from that, anywhere on this ground.
    slack = np.linalg.norm(high - low) / 2 + np.abs((segments[:, 1, 2] - segments[:, 0, 2]) * distance)
    at_most = (at_centre + slack).min(initial=reach)
    segments = segments[at_centre - slack <= at_most]
    if at_most <= -reach:
        result[...] = -reach
    elif _is_small(result):
        for start in range(0, len(segments), _BATCH):
            least = _measured(segments[start : start + _BATCH], x.ravel(), y.ravel(), distance).min(axis=0)
            np.minimum(result, least.reshape(result.shape), out=result)
    elif len(segments):
        for half in _halves(result.shape):
            _lower(result[half], x[half], y[half], segments, distance, reach)


def _mark_inside(inside: NDArray[np.bool_], x: Floats, y: Floats, borders: Segments) -> None:
    low, high = borders.min(axis=1), borders.max(axis=1)
    passing = (high[:, 1] >= y.min()) & (low[:, 1] <= y.max()) & (high[:, 0] >= x.min())
    borders = borders[passing]
    if not (low[passing, 0] <= x.max()).any():
        # No border crosses this ground, so one texel tells for all.
        inside[...] = crossings(borders, x[0, :1], y[0, :1]).sum() != 0
    elif _is_small(inside):
        turns = np.zeros(inside.size, np.intp)
        for start in range(0, len(borders), _BATCH):
            turns += crossings(borders[start : start + _BATCH], x.ravel(), y.ravel()).sum(axis=0)
        inside[...] = turns.reshape(inside.shape) != 0
    else:
        for half in _halves(inside.shape):
            _mark_inside(inside[half], x[half], y[half], borders)


def _exposed(borders: Segments, texel: float) -> Segments:
    """Return the borders without those parts that have fill on both sides, where shapes overlap or touch."""
    ways = borders[:, 1] - borders[:, 0]
    lengths = np.hypot(ways[:, 0], ways[:, 1])
    counts = np.ceil(np.minimum(lengths / texel, _MOST_PIECES / len(borders))).astype(np.intp)
    if not counts.any():
        return borders
    owner, place = ranges(counts)
    shares = (np.column_stack([place, place + 1]) / counts[owner, None]).astype(np.float32)
    pieces = borders[owner, :1] + ways[owner, None] * shares[..., None]
    middles = pieces.mean(axis=1)
    step = ways[owner] * (np.float32(texel / 16) / lengths[owner, None])
    x = middles[:, :1] + step[:, 1:2] * np.array([1, -1], np.float32)
    y = middles[:, 1:2] + step[:, :1] * np.array([-1, 1], np.float32)
    # Sorted by Y, points that are tested together meet the same few borders.
    order = np.argsort(middles[:, 1])
    filled = np.zeros(x.shape, bool)
    _mark_inside(filled, x[order], y[order], borders)
    return pieces[order][~filled.all(axis=1)]
