"""Fades a layer out toward the texels that had to drop it. Cut off abruptly, it would show steps and thin lines."""

import numpy as np
from numpy.typing import NDArray

from ..terrain.weights.grid import FULL
from .lattice import framed, over_corners
from .painted import Labels

_WIDEST = 6
# How far from a texel the texels that decide its fade can lie.
FADE_REACH = _WIDEST + 1
# In 256ths a texel.
GENTLEST_SLOPE = 5
# A fade this many times as steep as the painted slope of its layer loses a quarter more than dropping the layer must.
STEEPNESS = 4
# Steeper painting is not faded at all.
_STEEPEST = 50


def faded(labels: Labels, weights: NDArray[np.uint16]) -> NDArray[np.uint16]:
    """Return the `weights` [slot, row, column] of `labels` after fading. They no longer have any particular sum."""
    coarse = (weights >> 8).astype(np.uint8)
    change = _local_change(coarse)
    # Busy painting in any slot hides a steep fade.
    slope = np.maximum(change * np.uint8(STEEPNESS), np.maximum(change.max(axis=0) * np.uint8(3), GENTLEST_SLOPE))
    edge = _next_to_a_drop(labels, weights, coarse)
    cut = coarse * edge
    taken = np.zeros_like(cut)
    for step in range(_WIDEST):
        if step:
            cut = _spread(cut, diagonally=step % 2 == 0)
        cut = np.maximum(cut, slope) - slope
        cut = np.minimum(cut, coarse - (coarse >> 3))
        taken = np.maximum(taken, cut)
        if not cut.any():
            break
    # Filtering toward a drop thins a layer out. Where it is not faded, the weight that has no slot makes up for that.
    edge &= (taken == 0) & (slope > 2 * GENTLEST_SLOPE)
    unassigned = np.uint16(FULL) - weights.sum(axis=0, dtype=np.uint16)
    unassigned >>= edge.sum(axis=0, dtype=np.uint8) > 1
    return weights - taken * np.uint16(256) + np.minimum(weights >> 1, unassigned) * edge


def _local_change(coarse: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Measure how much each slot's weight changes across the cells near a texel, except where it drops to none."""
    least = over_corners(np.minimum, coarse)
    change = (over_corners(np.maximum, coarse) - least) * (least > 0)
    return np.minimum(_spread(over_corners(np.maximum, framed(change)), diagonally=True), _STEEPEST)


def _next_to_a_drop(labels: Labels, weights: NDArray[np.uint16], coarse: NDArray[np.uint8]) -> NDArray[np.bool_]:
    """Tell whether a neighbour lacks a slot's layer, and so much weight that this is a loss and not an edge."""
    height, width = labels.shape[1:]
    lost = framed((np.uint16(FULL) - weights.sum(axis=0, dtype=np.uint16) >> 8).astype(np.uint8))
    held, unused = framed(labels), framed(weights == 0)
    half = coarse >> 1
    found = np.zeros(labels.shape, bool)
    for row, column in ((0, 1), (1, 0), (1, 2), (2, 1)):
        at = (slice(row, row + height), slice(column, column + width))
        dropped = lost[at] > half
        for plane, empty in zip(held, unused, strict=True):
            dropped &= (plane[at] != labels) | empty[at]
        found |= dropped
    return found


def _spread(planes: NDArray[np.uint8], diagonally: bool) -> NDArray[np.uint8]:
    """Take the largest of each texel and its neighbours. Four and eight of them in turn make a nearly round front."""
    wide = framed(planes)
    if diagonally:
        return over_corners(np.maximum, over_corners(np.maximum, wide))
    down = np.maximum(wide[..., :-2, 1:-1], wide[..., 2:, 1:-1])
    return np.maximum(np.maximum(down, planes), np.maximum(wide[..., 1:-1, :-2], wide[..., 1:-1, 2:]))
