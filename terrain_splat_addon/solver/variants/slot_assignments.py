"""What each texel holds in each slot, and the one move that changes it.

A texel may move a weight, whole, into a slot that its neighbours leave empty or use for the same variant. So no move
breaks the invariant or changes a layer's weight. Everything is in bytes, which numpy handles several times faster.
"""

from functools import reduce

import numpy as np

from ..align import Mask
from ..lattice import framed, over_corners
from .slots import Bytes, Slots
from .texels import Texels, around, texels_in

# How far from a texel the texels that decide one move can lie.
MOVE_REACH = 2


class SlotAssignments:
    """Arrays are [slot, row, column], with an empty border of one texel.

    A name is two bytes along a first axis: an index, and 255 less that index. An empty slot has 0 for both. A weight
    whose cells disagree, as at a junction with two slots, has 255 for both. So a texel may take a name exactly where
    neither of its bytes is exceeded nearby.
    """

    def __init__(self, slots: Slots) -> None:
        cells = framed(slots.cells)
        self._cells = slots.cells
        self.weights = _bordered(slots.weights)
        self._names = only(_bordered(over_corners(np.maximum, np.array([cells, ~cells]))), self.weights > 0)
        self._nearby = around(np.maximum, self._names)

    def indices(self, at: Texels, source: Mask) -> tuple[Bytes, Mask]:
        """The index in each texel's `source` slot, and whether it has a weight there that may move."""
        index, inverse = only(at.read(self._names), source).max(axis=1)
        return index, index == ~inverse

    def nearby(self) -> tuple[Bytes, Mask]:
        """By slot, the index at a texel and its neighbours, and whether there is exactly one."""
        return self._nearby[0], self._nearby[0] == ~self._nearby[1]

    def held_nearby(self, index: Bytes) -> Mask:
        """The slots that have `index`, and no other, at a texel and its neighbours."""
        return (self._nearby[0] == index) & (self._nearby[1] == ~index)

    def idle(self) -> Mask:
        """The texels that have a slot which they and their neighbours leave empty."""
        return (self._nearby[0] | self._nearby[1]).min(axis=0) == 0

    def open_to(self, wanted: Bytes) -> Mask:
        """The slots in which each texel could hold its `wanted` index."""
        return _open_to(self._nearby, wanted)

    def ranks(self) -> Bytes:
        """For each slot, how many others are stronger. Of two equals, the earlier counts as stronger."""
        ranks = np.zeros_like(self.weights)
        for later in range(1, len(ranks)):
            stronger = self.weights[later] > self.weights[:later]
            ranks[:later] += stronger.view(np.uint8)
            ranks[later] += (~stronger).view(np.uint8).sum(axis=0, dtype=np.uint8)
        return ranks

    def move(self, at: Texels, source: Mask, wanted: Bytes, liking: Bytes, precedence: Bytes | None = None) -> Mask:
        """Move the weight in each texel's `source` slot under its `wanted` index; returns the slots moved to.

        Of the possible slots a texel takes the one of the highest `liking` above 0. Between neighbours that choose
        the same slot, `precedence` decides, and then the index. All arrays are as `at` reads them.
        """
        likings = only(liking, _open_to(at.read(self._nearby), wanted))
        won = likings == np.maximum(likings.max(axis=0), 1)
        won &= at.chosen
        for claim in (wanted,) if precedence is None else (precedence, wanted):
            won &= at.highest_around(only(claim, won)) == claim
        names, weights = at.read(self._names), at.read(self.weights)
        leaves = source & won.any(axis=0)
        moving, stays = only(weights, leaves).max(axis=0), (~leaves).view(np.uint8)
        for planes, value in (names[0], wanted), (names[1], ~wanted), (weights, moving):
            planes *= stays
            planes |= only(value, won)
        at.write(self._names, names)
        at.write(self.weights, weights)
        at.renew_highest(self._nearby, self._names)
        return won

    def slots(self, *, for_gpu_mips: bool) -> Slots:
        """An idle slot names a variant that has weight in its cell, so that it reads nothing new.

        A GPU picks mips from neighbouring pixels, so for those it is the one that the slot holds next door, if it can.
        """
        cells, inverse = over_corners(np.maximum, self._names[..., 1:-1, 1:-1])
        idle = (cells | inverse) == 0
        broken = (cells != ~inverse) & ~idle
        if broken.any():
            cells[broken] = self._cells[broken]
        cells |= only(cells.max(axis=0), idle)
        return Slots(_like_next_door(cells, idle) if for_gpu_mips else cells, self.weights[:, 1:-1, 1:-1])


def _like_next_door(cells: Bytes, idle: Mask) -> Bytes:
    """Where an `idle` slot is used in a cell next door, for a variant that this cell has too, it names that."""
    wide, used = _bordered(cells), _bordered((~idle).view(np.uint8))
    at = texels_in(_bordered(idle.any(axis=0).view(np.uint8)).view(bool))
    own, own_used = at.read(wide), at.read(used)
    chosen, width = own.copy(), wide.shape[2]
    for step in -width, -1, 1, width:
        next_door = at.read_beside(wide, step)
        fits = at.read_beside(used, step) > own_used
        fits &= reduce(np.logical_or, (next_door == plane for plane in own))
        chosen ^= only(chosen ^ next_door, fits)
    at.write(wide, chosen)
    return wide[:, 1:-1, 1:-1]


def only(values: Bytes, mask: Mask) -> Bytes:
    """`values` where `mask` holds, and 0 elsewhere."""
    return values * mask.view(np.uint8)


def _open_to(nearby: Bytes, wanted: Bytes) -> Mask:
    return (nearby[0] <= wanted) & (nearby[1] <= ~wanted)


def _bordered(planes: Bytes) -> Bytes:
    result = np.zeros((*planes.shape[:-2], planes.shape[-2] + 2, planes.shape[-1] + 2), np.uint8)
    result[..., 1:-1, 1:-1] = planes
    return result
