"""Fades a layer out toward the texels that had to drop it. Cut off abruptly, it would show steps and thin lines."""

import numpy as np
from numpy.typing import NDArray

from ..weights.grid import FULL
from .lattice import framed, over_corners
from .painted import Labels

_WIDEST = 6
# How far from a texel the texels that decide its fade can lie.
FADE_REACH = _WIDEST + 1
# In 256ths a texel.
GENTLEST_SLOPE = 12
# A fade may be this many times as steep as the painting around it, which hides it. Fading costs weight,
# so it is steeper with more slots, which promise less loss.
STEEPNESS = {2: 3, 3: 5, 4: 5}


def faded(labels: Labels, weights: NDArray[np.uint16], strongest: NDArray[np.uint16]) -> NDArray[np.uint16]:
    """`weights` [slot, row, column] of `labels` after fading, given the keys of each texel's `strongest` layer."""
    slots = len(labels)
    coarse = (weights >> 8).astype(np.uint8)
    slope = np.maximum(_local_change(strongest) * np.uint8(STEEPNESS[slots]), GENTLEST_SLOPE)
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
    edge &= taken == 0
    homeless = np.uint16(FULL) - weights.sum(axis=0, dtype=np.uint16)
    homeless >>= edge.sum(axis=0, dtype=np.uint8) > 1
    return weights - taken * np.uint16(256) + np.minimum(weights >> 1, homeless) * edge


def _local_change(strongest: NDArray[np.uint16]) -> NDArray[np.uint8]:
    """How much the strongest weight changes from texel to texel around each one, in 256ths, up to 40."""
    top = (strongest >> 8).astype(np.uint8)
    change = over_corners(np.maximum, top) - over_corners(np.minimum, top)
    return np.minimum(_spread(over_corners(np.maximum, framed(change)), diagonally=True), 40)


def _next_to_a_drop(labels: Labels, weights: NDArray[np.uint16], coarse: NDArray[np.uint8]) -> NDArray[np.bool_]:
    """Whether a neighbour lacks a slot's layer, and lacks enough weight for that to be a loss rather than an edge."""
    height, width = labels.shape[1:]
    lost = framed((np.uint16(FULL) - weights.sum(axis=0, dtype=np.uint16) >> 8).astype(np.uint8))
    used = weights > 0
    # An empty slot stands in for one of the texel's others.
    held = framed(labels * used + (labels * used).max(axis=0) * ~used)
    half = coarse >> 1
    found = np.zeros(labels.shape, bool)
    for row, column in ((0, 1), (1, 0), (1, 2), (2, 1)):
        at = (slice(row, row + height), slice(column, column + width))
        dropped = lost[at] > half
        for plane in held:
            dropped &= plane[at] != labels
        found |= dropped
    return found


def _spread(planes: NDArray[np.uint8], diagonally: bool) -> NDArray[np.uint8]:
    """The largest of each texel and its neighbours. Four and eight of them in turn make a nearly round front."""
    wide = framed(planes)
    if diagonally:
        return over_corners(np.maximum, over_corners(np.maximum, wide))
    down = np.maximum(wide[..., :-2, 1:-1], wide[..., 2:, 1:-1])
    return np.maximum(np.maximum(down, planes), np.maximum(wide[..., 1:-1, :-2], wide[..., 1:-1, 2:]))
