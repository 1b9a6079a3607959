"""Finds lines one texel wide, such as roads, which matter far more than their area."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from .lattice import framed, over_corners
from .painted import Keys, labels_of

# How far a line is followed each way from a texel.
_STEPS = 14
# How far from a texel the weights that decide it can lie.
LINES_REACH = _STEPS + 1
# By the rows or columns that a line was seen to span. Speckle and ragged borders span few.
_CARE = np.repeat(np.array([1, 2, 8, 16], np.uint8), [6, 8, 8, 8])
ROAD_CARE = 8
_SOLID = 0xC000


def line_care(strongest: Keys) -> NDArray[np.uint8]:
    """Return how many texels each counts for. That is more on a thin line that one layer all but fills."""
    labels = labels_of(strongest)
    in_patch = over_corners(np.maximum, labels) == over_corners(np.minimum, labels)
    thin = (strongest >= _SOLID) & ~over_corners(np.logical_or, framed(in_patch))
    care = np.ones(thin.shape, np.uint8)
    if not thin.any():
        return care
    width = labels.shape[1] + 2
    named = np.pad((labels.astype(np.uint16) + 1) * thin, 1).ravel()
    texels = np.flatnonzero(named)
    around = texels + np.array([-width - 1, -width, -width + 1, -1, 1, width - 1, width, width + 1])[:, None]
    direction, one = np.nonzero(named[around] == named[texels])
    other = np.searchsorted(texels, around[direction, one])
    ends = np.searchsorted(direction, np.arange(9))

    # A bit for each row, and each column, that a texel's line has reached.
    places = np.stack(np.divmod(texels, width), axis=1)
    spans = (1 << places % 32).astype(np.uint32).view(np.uint64).ravel()
    for _ in range(_STEPS):
        offered = spans[other]
        for start, stop in pairwise(ends):
            spans[one[start:stop]] |= offered[start:stop]
    lengths = np.unpackbits(spans.view(np.uint8)).reshape(-1, 2, 32).sum(axis=2, dtype=np.uint8)
    care[thin] = _CARE.take(np.maximum(*lengths.T))
    return care
