"""From the layers of each cell to the bytes of both control maps."""

import numpy as np
from numpy.typing import NDArray

from ..terrain.weights.grid import FULL, Window
from .control import Control
from .fade import FADE_REACH, faded
from .lattice import agreed, framed, over_corners
from .painted import Labels, Painted

# How far from a texel the cells that decide its bytes can lie.
SHARES_REACH = FADE_REACH + 3
# The rows and columns of the cells around a texel, clockwise.
_RING = np.array([[0, 0, 1, 1], [0, 1, 1, 0]])[..., None]


def write_shares(
    control: Control, painted: Painted, cells: Labels, window: Window, target: Window, *, fade: bool
) -> None:
    """Write `target` of `control`, given the `cells` of a `window` that reaches past it."""
    labels, usable = agreed(cells)
    for slot in range(1, len(cells)):
        usable[slot] &= ~(usable[:slot] & (labels[:slot] == labels[slot])).any(axis=0)
    index = painted.index_of(window)
    weights = painted.weight_of(labels, index) * usable
    if fade:
        weights = faded(labels, weights)
    _fill_empty(weights, cells, painted, index)
    shares = to_bytes(weights)

    used = over_corners(np.bitwise_or, shares) > 0
    cells = cells * used
    cells += cells.max(axis=0) * ~used
    layers = painted.ids.take(framed(cells)[:, 1:, 1:][(..., *target.within(window))])
    for slot in range(len(cells)):
        control.layers[(*target.slices, slot)] = layers[slot]
        control.weights[(*target.slices, slot)] = shares[slot][target.within(window)]


def _fill_empty(weights: NDArray[np.uint16], cells: Labels, painted: Painted, index: NDArray[np.intp]) -> None:
    """Give a texel that holds none of its own layers to the slot that shows the shortest seam, if any."""
    rows, columns = np.divmod(np.flatnonzero(weights.max(axis=0) == 0), index.shape[1])
    if not len(rows):
        return
    ring = framed(cells)[:, rows + _RING[0], columns + _RING[1]]
    seams = (ring != np.roll(ring, 1, axis=1)).sum(axis=1)
    own = painted.weight_of(ring, index[rows, columns])
    weights[(own.sum(axis=1, dtype=np.int64) - seams * 4 * FULL).argmax(axis=0), rows, columns] = 1


def to_bytes(weights: NDArray[np.uint16] | NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Scale each texel to 255, rounding up the largest remainders. Zero stays zero."""
    exact = weights.astype(np.float32)
    # In 64ths of a step. Each operation is exactly rounded, so every numpy gives the same bits.
    fine = (exact * (np.float32(255 * 64) / exact.sum(axis=0))).astype(np.uint16)
    shares, remainders = (fine >> 6).astype(np.uint8), fine.astype(np.uint8) & 63
    spare = 255 - shares.sum(axis=0, dtype=np.uint8)
    remainders = remainders * np.uint8(4) + np.arange(len(weights), dtype=np.uint8)[:, None, None]
    for share, remainder in zip(shares, remainders, strict=True):
        share += (remainders > remainder).sum(axis=0, dtype=np.uint8) < spare
    return shares
