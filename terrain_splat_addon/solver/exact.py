"""Two layouts that lose nothing, for the places where one is known to exist."""

import numpy as np
from numpy.typing import NDArray

from .lattice import framed, over_corners
from .painted import Keys, Labels, labels_of
from .regions import piece_maximum

# Texels a side that share one choice of slots in `stack_in_order`.
SPOT = 4


def give_each_corner_a_slot(cells: Labels, by_texel: Keys) -> None:
    """Where texels have one layer each, four slots are always enough: one for each parity of row and column."""
    height, width = cells.shape[1:]
    pure = piece_maximum(over_corners(np.maximum, by_texel[1])) == 0
    only = labels_of(by_texel[0])
    for slot, (row, column) in enumerate(np.ndindex(2, 2)):
        spread = only[row::2, column::2].repeat(2, axis=1).repeat(2, axis=0)
        np.copyto(cells[slot], spread[1 - row :, 1 - column :][:height, :width], where=pure)


def layers_by_spot(by_texel: Keys) -> NDArray[np.bool_]:
    """Tell which layers each spot of `SPOT` x `SPOT` texels holds, as [label, row, column]."""
    height, width = by_texel.shape[1:]
    present = np.zeros((int(labels_of(by_texel).max()) + 1, -(-height // SPOT), -(-width // SPOT)), bool)
    spot = (np.arange(height)[:, None] // SPOT * present.shape[2] + np.arange(width) // SPOT).ravel()
    for keys in by_texel:
        # A texel that repeats the one above it in the same spot adds nothing.
        named = (keys & 255) + (keys > 0)
        new = named > 0
        new[1:] &= (named[1:] != named[:-1]) | (np.arange(1, height) % SPOT == 0)[:, None]
        texels = np.flatnonzero(new)
        present.reshape(len(present), -1)[labels_of(keys.take(texels)), spot[texels]] = True
    return present


def stack_in_order(present: NDArray[np.bool_], by_texel: Keys, slots: int) -> Labels:
    """Return cells that are exact wherever the neighbourhood has no more layers than slots.

    A layer takes slot n if n lower layers lie within n spots. In touching spots the higher of two layers then
    always has the higher slot, so no two layers ever want the same slot of a cell.
    """
    height, width = by_texel.shape[1:]
    slot_of, near = np.zeros(present.shape, np.uint8), present
    for slot in range(1, slots):
        near = over_corners(np.logical_or, over_corners(np.logical_or, framed(near)))
        lower = np.zeros(present.shape[1:], np.uint8)
        for label in range(1, len(present)):
            lower += near[label - 1]
            slot_of[label] = np.maximum(slot_of[label], (lower >= slot) * np.uint8(slot))
    named = present * np.arange(1, len(present) + 1, dtype=np.uint16)[:, None, None]
    spots = np.array([(named * (slot_of == slot)).max(axis=0) for slot in range(slots)])
    cells = over_corners(np.maximum, spots.repeat(SPOT, axis=2).repeat(SPOT, axis=1)[:, :height, :width])
    return labels_of(cells + (cells == 0) * (over_corners(np.maximum, by_texel[0]) % 256 + 1) - 1)
