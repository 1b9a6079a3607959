"""What each texel holds in each slot, and the changes that keep the solver's invariant.

A slot is **open** to a variant at a texel if that texel and its eight neighbours leave the slot empty, or use it for
the same variant. Weight is only ever put into an open slot, so no change makes a seam.
"""

from functools import reduce

import numpy as np
from numpy.typing import NDArray

from ..align import Mask
from ..lattice import framed, over_corners
from .slots import Bytes, Keys, Slots
from .texels import Gathered, Texels, around, texels_in

# How far from a texel the texels that decide one move can lie.
MOVE_REACH = 2


class SlotAssignments:
    """Arrays are [slot, row, column], with an empty border of one texel.

    A slot's key is stored twice along a first axis: as it is, and with its bits inverted. An empty slot has 0 for both.
    The maximum of both over some texels then tells at once whether those hold no key, one key or several. A weight
    whose cells disagree, as at a junction with two slots, is **broken**: it counts as several keys, and never moves.
    """

    def __init__(self, slots: Slots) -> None:
        cells = framed(slots.cells)
        self._cells = slots.cells
        self.weights = bordered(slots.weights)
        self.slot_numbers = np.arange(1, len(cells) + 1, dtype=np.uint8)[:, None, None]
        self._pairs = only(bordered(over_corners(np.maximum, np.array([cells, ~cells]))), self.weights > 0)
        self._nearby = around(np.maximum, self._pairs)

    @property
    def keys(self) -> Keys:
        return self._pairs[0]

    def keys_in(self, at: Texels, source: Mask) -> tuple[Keys, Mask]:
        """Return the key in each texel's `source` slot, and whether that slot has a weight that may move."""
        key, inverse = only(at.read(self._pairs), source).max(axis=1)
        return key, key == ~inverse

    def broken(self) -> Mask:
        """Return the texels that have a broken weight."""
        return ((self._pairs[0] != ~self._pairs[1]) & (self.weights > 0)).any(axis=0)

    def nearby(self, at: Texels | None = None) -> tuple[Keys, Mask]:
        """Return, by slot, the highest key at a texel and its neighbours, and whether it is the only one."""
        key, inverse = at.read(self._nearby) if at else self._nearby
        return key, key == ~inverse

    def held_nearby(self, key: Keys) -> Mask:
        """Return the slots that have `key`, and no other, at a texel and its neighbours."""
        return (self._nearby[0] == key) & (self._nearby[1] == ~key)

    def idle(self) -> Mask:
        """Return the texels that have a slot which they and their neighbours leave empty."""
        return (self._nearby[0] | self._nearby[1]).min(axis=0) == 0

    def open_to(self, wanted: Keys) -> Mask:
        """Return the slots that are open to each texel's `wanted` key."""
        return _open_to(self._nearby, wanted)

    def move(self, at: Texels, source: Mask, wanted: Keys, preference: Bytes, precedence: Bytes | None = None) -> Mask:
        """Move the weight in each texel's `source` slot under its `wanted` key; returns the slots moved to.

        A texel chooses the open slot of the highest `preference` above 0. If neighbours choose the same slot, the
        higher `precedence` wins, and then the higher key. All arrays are as `at` reads them.
        """
        won = self._contest(at, wanted, preference, precedence)
        pairs = at.read(self._pairs)
        weights = at.read(self.weights)
        leaves = source & won.any(axis=0)
        moving = only(weights, leaves).max(axis=0)
        pairs *= (~leaves).view(np.uint8)
        weights *= (~leaves).view(np.uint8)
        self._write(at, pairs, weights, won, wanted, moving)
        return won

    def remove(self, at: Texels, slots: Mask) -> None:
        """Empty these slots. The caller must `insert` their weights again, or scale up those that are left."""
        at.write(self._pairs, only(at.read(self._pairs), ~slots))
        at.write(self.weights, only(at.read(self.weights), ~slots))
        at.renew_highest(self._nearby, self._pairs)

    def insert(self, at: Texels, weight: Bytes, wanted: Keys, preference: Bytes) -> Mask:
        """Put a removed weight into a slot that is chosen as in `move`; returns the slots that took one."""
        won = self._contest(at, wanted, preference, None)
        self._write(at, at.read(self._pairs), at.read(self.weights), won, wanted, weight)
        return won

    def rename(self, at: Texels, slots: Mask, wanted: Keys) -> None:
        """Give `slots` a higher key of the same layer. Unlike the other changes, this can make a seam."""
        pairs = only(at.read(self._pairs), ~slots)
        self._write(at, pairs, at.read(self.weights), slots, wanted, np.zeros(wanted.shape, np.uint8))
        renamed = at.spread(only(wanted, slots))[:, 1:-1, 1:-1]
        self._cells = np.maximum(self._cells, over_corners(np.maximum, renamed))

    def read(self, at: Gathered) -> tuple[Keys, Bytes]:
        """Return a copy of what these texels hold, for `restore`."""
        return at.read(self._pairs), at.read(self.weights)

    def restore(self, at: Gathered, held: tuple[Keys, Bytes], chosen: Mask) -> None:
        """Undo the changes to the `chosen` texels. No other texel that touches them may have changed since."""
        for planes, values in zip((self._pairs, self.weights), held, strict=True):
            at.write(planes, np.where(chosen, values, at.read(planes)))
        at.renew_highest(self._nearby, self._pairs)

    def slots(self, *, for_gpu_mips: bool) -> Slots:
        """Return the cells and weights. An idle slot names a variant that its cell uses, so it reads nothing new.

        A GPU picks mips from neighbouring pixels. With `for_gpu_mips`, an idle slot therefore repeats the variant that
        it holds in the next cell, if it can.
        """
        cells, inverse = over_corners(np.maximum, self._pairs[..., 1:-1, 1:-1])
        idle = (cells | inverse) == 0
        broken = (cells != ~inverse) & ~idle
        if broken.any():
            cells[broken] = self._cells[broken]
        cells |= only(cells.max(axis=0), idle)
        return Slots(_like_next_cell(cells, idle) if for_gpu_mips else cells, self.weights[:, 1:-1, 1:-1])

    def _contest(self, at: Texels, wanted: Keys, preference: Bytes, precedence: Bytes | None) -> Mask:
        preference = only(preference, _open_to(at.read(self._nearby), wanted))
        won = preference == np.maximum(preference.max(axis=0), 1)
        won &= at.chosen
        for claim in (wanted,) if precedence is None else (precedence, wanted):
            won &= at.highest_around(only(claim, won)) == claim
        return won

    def _write(self, at: Texels, pairs: Keys, weights: Bytes, won: Mask, wanted: Keys, weight: Bytes) -> None:
        pairs[0] |= only(wanted, won)
        pairs[1] |= only(~wanted, won)
        weights |= only(weight, won)
        at.write(self._pairs, pairs)
        at.write(self.weights, weights)
        at.renew_highest(self._nearby, self._pairs)


def ranks_of(strengths: NDArray) -> Bytes:
    """Count, for each slot, how many others are stronger. Of two equals, the earlier counts as stronger."""
    ranks = np.zeros(strengths.shape, np.uint8)
    for later in range(1, len(ranks)):
        stronger = strengths[later] > strengths[:later]
        ranks[:later] += stronger.view(np.uint8)
        ranks[later] += (~stronger).view(np.uint8).sum(axis=0, dtype=np.uint8)
    return ranks


def only(values: NDArray, mask: Mask) -> NDArray:
    """Return `values` where `mask` holds, and 0 elsewhere."""
    return values * mask.view(np.uint8)


def bordered(planes: NDArray) -> NDArray:
    """Add a border of zeros, one texel wide."""
    result = np.zeros((*planes.shape[:-2], planes.shape[-2] + 2, planes.shape[-1] + 2), planes.dtype)
    result[..., 1:-1, 1:-1] = planes
    return result


def _like_next_cell(cells: Keys, idle: Mask) -> Keys:
    """Let an `idle` slot name the variant that it holds in an adjacent cell, if this cell has that variant too."""
    wide = bordered(cells)
    used = bordered(~idle)
    at = texels_in(bordered(idle.any(axis=0)))
    own = at.read(wide)
    own_used = at.read(used)
    chosen = own.copy()
    for step in -wide.shape[2], -1, 1, wide.shape[2]:
        adjacent = at.read_beside(wide, step)
        fits = at.read_beside(used, step) > own_used
        fits &= reduce(np.logical_or, (adjacent == plane for plane in own))
        chosen ^= only(chosen ^ adjacent, fits)
    at.write(wide, chosen)
    return wide[:, 1:-1, 1:-1]


def _open_to(nearby: Keys, wanted: Keys) -> Mask:
    return (nearby[0] <= wanted) & (nearby[1] <= ~wanted)
