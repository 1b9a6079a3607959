"""The shadow that ground casts on ground."""

import math

import numpy as np

from ..ground.surface import Floats
from ..weights.grid import Window
from ..weights.resample import linear_taps
from .heights import VOID, Heights, LevelHeights, read_window

# A line that passes within this many texels of a texel meets it, so that no trace of VOID is mixed in.
_SNAP = 1e-3
# A shadow's edge is at least this tall, as a share of a texel's width.
_LEAST_EDGE = 0.02


def sun_shares(heights: LevelHeights, toward: np.ndarray) -> Floats:
    """Return how much of the sun each texel sees, with one more texel on every side. `toward` is a unit vector."""
    near = heights.near
    overview = heights.overview
    window = near.own.grown(1)
    if math.hypot(toward[0], toward[1]) < 1e-4:
        return np.full(window.shape, toward[2] > 0, np.float32)
    top = read_window(_shadow_top(near, toward, 1, heights.reach), window)
    far = _shadow_top(overview, toward, max(int(heights.reach / heights.stride), 1), max(overview.values.shape))
    down, across = (
        linear_taps(np.clip(first + np.arange(-1, side + 1) * (small - 1) / (side - 1), 0, size - 1), size)
        for first, side, small, size in zip(overview.own, near.own.shape, overview.own.shape, far.shape, strict=False)
    )
    top = np.maximum(top, across.along_rows(down.along_columns(far)))
    edge = max(_step(near, toward)[2] / 2, _LEAST_EDGE * min(near.texel_size))
    shares = (near.read(window) - top) / np.float32(edge) + np.float32(0.5)
    return np.clip(shares, 0, 1)


def _step(heights: Heights, toward: np.ndarray) -> tuple[float, float, float]:
    """Return the rows, the columns and the rise of a step toward the sun that ends on the next row or column."""
    down = -toward[1] / heights.texel_size[0]
    across = toward[0] / heights.texel_size[1]
    longer = max(abs(down), abs(across))
    return down / longer, across / longer, toward[2] / longer


def _shadow_top(heights: Heights, toward: np.ndarray, first: int, last: int) -> Floats:
    """Return the height up to which each texel is shaded by the ground from `first` to `last` steps away.

    Each pass doubles the number of steps that are taken into account.
    """
    step = _step(heights, toward)
    top = _from_steps_away(heights.values, step, first)
    done = 1
    while (more := min(done, last - first + 1 - done)) > 0:
        np.maximum(top, _from_steps_away(top, step, more), out=top)
        done += more
    return top


def _from_steps_away(values: Floats, step: tuple[float, float, float], count: int) -> Floats:
    """Return the values that lie `count` steps toward the sun, less the rise of the line to them."""
    down, across, rise = (count * part for part in step)
    row, column = math.floor(down + _SNAP), math.floor(across + _SNAP)
    window = Window(0, 0, *values.shape).moved(row, column)
    moved = read_window(values, window)
    # Only one of the two can be fractional.
    for share, beside in (down - row, window.moved(1, 0)), (across - column, window.moved(0, 1)):
        if share > _SNAP:
            moved *= np.float32(1 - share)
            moved += read_window(values, beside) * np.float32(share)
    moved -= np.float32(rise)
    return np.maximum(moved, VOID, out=moved)
