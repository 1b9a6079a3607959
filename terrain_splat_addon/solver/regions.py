"""The first arrangement: every cell takes its strongest layers, in an order that suits its neighbours.

Cells with the same layers form regions, and `align` orders the regions. To keep that local, it runs four times:
on blocks, of which only the middles are kept; on the corridors between those middles, across and then down;
and on the crossings of the corridors.
"""

import numpy as np
from numpy.typing import NDArray

from ..weights.grid import Window
from .align import Indices, Ties, align, roots, summed
from .lattice import Blocks, over_corners
from .painted import Keys, Labels, labels_of

BLOCKS = Blocks(64)
# How far a corridor reaches into the blocks on each side.
CORRIDOR = 16
# Regions are cut into squares of this size, so that a change of order can pass through a large one.
PIECE = 8
EPS = 4
NEAR = 1
GROUND = 256
_NO_LAYER = 256


def arrange(ranked: Keys, by_texel: Keys) -> Labels:
    """[slot, row, column] for the cells of a window that starts on `BLOCKS`."""
    slots = len(ranked)
    members = _ascending(ranked)
    region, first_cell = _find_regions(members)
    layers = members.reshape(slots, -1)[:, first_cell].T
    cost = _cost_of_changing_order(ranked)
    slot = _align_locally(
        _ties_between(region, layers, cost),
        _ties_to_ground(region, layers, cost),
        np.divmod(first_cell, region.shape[1]),
        slots,
    )
    arranged = np.empty_like(layers, order="C")
    np.put_along_axis(arranged, slot, layers, axis=1)
    cells = np.ascontiguousarray(arranged.T).take(region, axis=1)
    # A spare slot repeats the strongest layer, which can then change slots for free.
    cells = labels_of(cells) + (cells == _NO_LAYER) * labels_of(ranked[0])
    if slots == 4:
        _give_each_corner_a_slot(cells, by_texel)
    return cells


def _ascending(ranked: Keys) -> NDArray[np.uint16]:
    """Each cell's layers in the order of their ids, then `_NO_LAYER`."""
    members = (ranked & 255) + (ranked == 0) * np.uint16(_NO_LAYER)
    for last in range(len(members) - 1, 0, -1):
        for at in range(last):
            members[at], members[at + 1] = np.minimum(*members[at : at + 2]), np.maximum(*members[at : at + 2])
    return members


def _find_regions(members: NDArray[np.uint16]) -> tuple[Indices, Indices]:
    """Each cell's region, numbered from 1 in reading order, and each region's first cell."""
    starts = np.ones(members.shape[1:], bool)
    starts[:, 1:] = (members[..., 1:] != members[..., :-1]).any(axis=0)
    starts[:, ::PIECE] = True
    first_of_run = np.flatnonzero(starts)
    run = np.repeat(np.arange(len(first_of_run)), np.diff(first_of_run, append=starts.size))
    joined = (members[:, 1:] == members[:, :-1]).all(axis=0) & (starts[1:] | starts[:-1])
    joined[PIECE - 1 :: PIECE] = False
    above = np.flatnonzero(joined)
    one, other = run[above], run[above + starts.shape[1]]
    parent = np.arange(len(first_of_run))
    while len(one):
        # Whichever write wins, a region's root ends up as its first run.
        parent[np.maximum(one, other)] = np.minimum(one, other)
        parent = roots(parent)
        one, other = parent[one], parent[other]
        apart = np.flatnonzero(one != other)
        one, other = one[apart], other[apart]
    is_root = parent == np.arange(len(parent))
    return np.cumsum(is_root)[parent][run].reshape(starts.shape), np.append(0, first_of_run[is_root])


def _cost_of_changing_order(ranked: Keys) -> NDArray[np.uint16]:
    """A layer changes slots by way of the weakest one's, which is lost for the few cells that this takes."""
    weakest = ranked[-1] >> 8
    nearby = _over_pieces(np.maximum, weakest)
    # Even with a slot to spare, a change is easier where the other layers are faint.
    return 8 * weakest + NEAR * nearby + EPS * (1 + (ranked[-2] >> 11))


def _over_pieces(combine: np.ufunc, plane: Keys) -> Keys:
    """Each cell's value combined with those of its whole piece."""
    height, width = plane.shape
    plane = np.pad(plane, ((0, -height % PIECE), (0, -width % PIECE)), "edge")
    rows = combine.reduce(plane.reshape(-1, PIECE, plane.shape[1]), axis=1)
    pieces = combine.reduce([rows[:, column::PIECE] for column in range(PIECE)])
    return pieces.repeat(PIECE, axis=1).repeat(PIECE, axis=0)[:height, :width]


def _ties_between(region: Indices, layers: NDArray[np.uint16], cost: NDArray[np.uint16]) -> Ties:
    """A tie for each layer that two touching regions share."""
    count, slots = layers.shape
    flat_region, flat_cost = region.ravel(), cost.ravel()
    borders = []
    for step in (1, region.shape[1]):
        differs = flat_region[:-step] != flat_region[step:]
        if step == 1 < region.shape[1]:
            differs[region.shape[1] - 1 :: region.shape[1]] = False
        near = np.flatnonzero(differs)
        borders.append((flat_region[near], flat_region[near + step], flat_cost[near] + flat_cost[near + step]))
    one, other, strength = summed(Ties(*map(np.concatenate, zip(*borders, strict=True))), count)
    here, there = layers.T[:, None, one], layers.T[None, :, other]
    position, other_position, border = np.nonzero((here == there) & (here != _NO_LAYER))
    return Ties(one[border] * slots + position, other[border] * slots + other_position, strength[border])


def _ties_to_ground(region: Indices, layers: NDArray[np.uint16], cost: NDArray[np.uint16]) -> Ties:
    """A faint pull toward the order of ids, so that blocks with the same layers agree without asking."""
    slots = layers.shape[1]
    ports = np.flatnonzero(layers[1:] != _NO_LAYER) + slots
    pull = np.bincount(region.ravel(), cost.ravel()) // GROUND + 1
    return Ties(ports, ports % slots, pull[ports // slots])


def _align_locally(ties: Ties, grounding: Ties, origins: tuple[Indices, Indices], slots: int) -> Indices:
    """The slot of each layer of each region, as [region, position]."""
    count = len(origins[0])
    in_row, in_column = ((at + CORRIDOR) % BLOCKS.size < 2 * CORRIDOR for at in origins)
    block_row, block_column = (at // BLOCKS.size for at in origins)
    corridor_row, corridor_column = ((at + CORRIDOR) // BLOCKS.size for at in origins)
    middle = ~in_row & ~in_column
    one, other = ties.one // slots, ties.other // slots
    slot = np.tile(np.arange(slots), count)

    def settle(free: NDArray[np.bool_], group: Indices, fixed: NDArray[np.bool_], kept: NDArray[np.bool_]) -> None:
        free[0] = False
        tag = np.where(free, group, -1 - fixed)
        near, far = tag[one], tag[other]
        used = np.flatnonzero((np.maximum(near, far) >= 0) & ((near == far) | (np.minimum(near, far) == -2)))
        port = np.where(np.repeat(free, slots), (np.cumsum(free)[:, None] * slots + np.arange(slots)).ravel(), slot)
        chosen = Ties(port[ties.one[used]], port[ties.other[used]], ties.strength[used])
        if not fixed.any():
            chosen = Ties(*map(np.concatenate, zip(chosen, grounding, strict=True)))
        ports = np.flatnonzero(np.repeat(kept & free, slots))
        slot[ports] = align(chosen, int(free.sum()) + 1, slots)[port[ports]]

    settle(np.ones(count, bool), block_row << 16 | block_column, np.zeros(count, bool), middle)
    settle(in_column.copy(), block_row << 16 | corridor_column, middle, ~in_row)
    settle(in_row.copy(), corridor_row << 16 | block_column, middle, ~in_column)
    settle(in_row & in_column, corridor_row << 16 | corridor_column, ~(in_row & in_column), in_row)
    return slot.reshape(count, slots)


def _give_each_corner_a_slot(cells: Labels, by_texel: Keys) -> None:
    """Where texels have one layer each, four slots are always enough: one for each parity of row and column."""
    height, width = cells.shape[1:]
    pure = _over_pieces(np.maximum, over_corners(np.maximum, by_texel[1])) == 0
    only = labels_of(by_texel[0])
    for slot, (row, column) in enumerate(np.ndindex(2, 2)):
        spread = only[row::2, column::2].repeat(2, axis=0).repeat(2, axis=1)
        np.copyto(cells[slot], spread[1 - row :, 1 - column :][:height, :width], where=pure)
