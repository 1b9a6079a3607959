"""Finds lines one texel wide, such as roads, which matter far more than their area."""

import numpy as np
from numpy.typing import NDArray

from .lattice import framed, over_corners
from .painted import Keys, labels_of

# A line is at least twice this long, which keeps speckle out.
_PRUNINGS = 3
# How far from a texel the weights that decide it can lie.
LINES_REACH = 2 * _PRUNINGS + 1
_SOLID = 0xC000


def thin_lines(strongest: Keys) -> NDArray[np.bool_]:
    """The texels that one layer all but fills, and that lie on a thin, unbroken run of it."""
    labels, solid = labels_of(strongest), strongest >= _SOLID
    in_patch = over_corners(np.maximum, labels) == over_corners(np.minimum, labels)
    thin = solid & ~over_corners(np.logical_or, framed(in_patch))
    if not thin.any():
        return thin
    width = labels.shape[1] + 2
    texels = np.flatnonzero(np.pad(thin, 1))
    around = texels + np.array([-width - 1, -width, -width + 1, -1, 1, width - 1, width, width + 1])[:, None]
    padded = np.pad(labels, 1).ravel()
    joined = padded[around] == padded[texels]
    on_line = np.pad(solid, 1).ravel()
    for _ in range(_PRUNINGS):
        on_line[texels] &= (on_line[around] & joined).sum(axis=0, dtype=np.uint8) >= 2
    for _ in range(_PRUNINGS):
        core = on_line[around] & joined & np.pad(thin, 1).ravel()[around]
        on_line[texels] |= core.any(axis=0)
    return thin & on_line.reshape(-1, width)[1:-1, 1:-1]
