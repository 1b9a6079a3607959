"""The first arrangement: every cell takes its strongest layers, in an order that suits its neighbours.

To keep that local, regions are aligned four times: within blocks, of which only the middles are kept; within the
corridors between those middles, across and then down; and within the crossings of the corridors.
"""

import numpy as np

from .align import Indices, Mask, Ties, align
from .exact import SPOT, give_each_corner_a_slot, layers_by_spot, stack_in_order
from .lattice import Blocks
from .painted import Keys, Labels, labels_of
from .regions import NO_LAYER, Regions

BLOCKS = Blocks(64)
# How far a corridor reaches into the blocks on each side.
CORRIDOR = 16


def arrange(by_texel: Keys, by_cell: Keys) -> Labels:
    """Return the labels, as [slot, row, column], for the cells of a window that starts on `BLOCKS`."""
    slots = len(by_cell)
    present = layers_by_spot(by_texel)
    uncrowded = _uncrowded(present, by_texel, slots)
    if uncrowded.all():
        return stack_in_order(present, by_texel, slots)
    cells = _aligned(by_cell)
    if slots == 4:
        give_each_corner_a_slot(cells, by_texel)
    if uncrowded.any():
        np.copyto(cells, stack_in_order(present, by_texel, slots), where=uncrowded)
    return cells


def _aligned(by_cell: Keys) -> Labels:
    regions = Regions.find(by_cell)
    arranged = np.empty_like(regions.layers)
    np.put_along_axis(arranged, _align_locally(regions), regions.layers, axis=1)
    layers = np.ascontiguousarray(arranged.T).take(regions.of_cell, axis=1)
    # A spare slot repeats the strongest layer, which can then change slots for free.
    return labels_of(layers) + (layers == NO_LAYER) * labels_of(by_cell[0])


def _align_locally(regions: Regions) -> Indices:
    """Return the slot of each layer, as [region, position]."""
    count, slots = regions.layers.shape
    origins = np.divmod(regions.first_cell, regions.of_cell.shape[1])
    block_row, block_column = (at // BLOCKS.size for at in origins)
    corridor_row, corridor_column = ((at + CORRIDOR) // BLOCKS.size for at in origins)
    in_row, in_column = ((at + CORRIDOR) % BLOCKS.size < 2 * CORRIDOR for at in origins)
    middle, crossing, everywhere = ~in_row & ~in_column, in_row & in_column, np.ones(count, bool)
    ties = regions.ties_between()
    one, other = ties.one // slots, ties.other // slots
    slot = np.tile(np.arange(slots), count)

    def settle(free: Mask, fixed: Mask, kept: Mask, group: Indices, *more: Ties) -> None:
        """Align each group of `free` regions by itself and with the `fixed` ones, ignoring the rest."""
        free = free & (np.arange(count) > 0)
        tag = np.where(free, group, -1 - fixed)
        near, far = tag[one], tag[other]
        used = np.flatnonzero((np.maximum(near, far) >= 0) & ((near == far) | (np.minimum(near, far) == -2)))
        # A fixed region's ports become the ground's.
        free_ports = np.repeat(free, slots)
        port = np.where(free_ports, np.cumsum(free_ports) + slots - 1, slot)
        chosen = Ties(port[ties.one[used]], port[ties.other[used]], ties.strength[used])
        chosen = Ties(*map(np.concatenate, zip(chosen, *more, strict=True)))
        ports = np.flatnonzero(np.repeat(kept & free, slots))
        slot[ports] = align(chosen, np.count_nonzero(free) + 1, slots)[port[ports]]

    settle(everywhere, ~everywhere, middle, block_row << 16 | block_column, regions.ties_to_ground())
    settle(in_column, middle, ~in_row, block_row << 16 | corridor_column)
    settle(in_row, middle, ~in_column, corridor_row << 16 | block_column)
    settle(crossing, ~crossing, crossing, corridor_row << 16 | corridor_column)
    return slot.reshape(count, slots)


def _uncrowded(present: Mask, by_texel: Keys, slots: int) -> Mask:
    """Find the cells whose block, with the blocks across the corridor they are in, has no more layers than slots."""
    by_block = _any_in_squares(present, BLOCKS.size // SPOT)
    blended = _any_in_squares(by_texel[1] > 0, BLOCKS.size)
    for axis in (-2, -1):
        strips = np.arange(0, by_texel.shape[axis] - 1, CORRIDOR)
        sides = [(strips + step) // BLOCKS.size for step in (-CORRIDOR, CORRIDOR)]
        by_block, blended = (
            np.logical_or(*(found.take(side, axis, mode="clip") for side in sides)) for found in (by_block, blended)
        )
    # Without any blend, four slots have their own exact layout, which also holds among many layers.
    few = (by_block.sum(axis=0) <= slots) & (blended | (slots < 4))
    return few.repeat(CORRIDOR, axis=1).repeat(CORRIDOR, axis=0)[: by_texel.shape[1] - 1, : by_texel.shape[2] - 1]


def _any_in_squares(mask: Mask, size: int) -> Mask:
    for axis in (-1, -2):
        mask = np.logical_or.reduceat(mask, np.arange(0, mask.shape[axis], size), axis=axis)
    return mask
