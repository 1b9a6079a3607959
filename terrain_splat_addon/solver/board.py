"""The state that the local search works on, and its one move.

A texel can use a slot where its four cells name the same layer for it. In a claim, a texel writes a layer into one
slot of those cells. That touches 3 x 3 texels, so texels three apart can be judged together, exactly.

Arrays are flat over a window and a margin, and a cell is stored at its upper left texel. The slots of a cell or
texel are the lanes of one integer, so that a single gather fetches them all.
"""

import numpy as np
from numpy.typing import NDArray

from ..weights.grid import FULL, Window
from .align import Indices
from .lines import LINES_REACH, thin_lines
from .painted import Keys, Labels, Painted, labels_of

# Weights are scored in 512ths, which keeps every stake within 15 bits.
_SHIFT = 7
WHOLE = FULL >> _SHIFT
# The price of a texel with no usable slot, which is a seam. Two slots must pay it at every three-way junction,
# and at a higher price would rather draw a false line.
SEAM_PRICE = {2: 2 * WHOLE, 3: 3 * WHOLE, 4: 3 * WHOLE}
MAX_SEAM_PRICE = 16 * WHOLE
# How many texels one texel of a thin line counts for.
LINE_CARE = {2: 24, 3: 8, 4: 8}
# A texel that lacks less than this makes no claims.
FAINT = 4
# Luck grows with what a texel lacks, up to this.
LUCK_CAP = 150

_LANES = 4
_MARGIN = 2
_EVERY_BYTE = np.uint32(0x01010101)
_EVERY_WORD = np.uint64(0x0001000100010001)
_STOCK_BATCH = 16384


class Board:
    def __init__(self, painted: Painted, by_texel: Keys, cells: Labels, window: Window) -> None:
        """`cells` lie between the texels of `window`."""
        self.slots = len(cells)
        self.window = window.grown(_MARGIN)
        height, width = self.window.shape
        self._painted = painted
        self._by_texel = by_texel.reshape(len(by_texel), -1)
        self._source = painted.index_of(self.window).ravel()
        self._source_square = _square(3, painted.window.shape[1])
        self._square = {size: _square(size, width) for size in (2, 3, 4, 5)}
        self._lanes = np.zeros((height, width, _LANES), np.uint8)
        for slot, plane in enumerate(cells):
            self._lanes[..., slot] = np.pad(plane, (_MARGIN, _MARGIN + 1), "edge")
        self._real_lanes = (np.arange(_LANES) < self.slots).view(np.uint32)
        self._cells = self._lanes.view(np.uint32).ravel()

        seen = window.grown(LINES_REACH).intersection(painted.window)
        lines = thin_lines(by_texel[0][seen.within(painted.window)])[window.within(seen)]
        # Zero in the margin.
        self._care = np.pad(lines * np.uint8(LINE_CARE[self.slots] - 1) + np.uint8(1), _MARGIN).ravel()
        self._price = np.full(height * width, SEAM_PRICE[self.slots], np.uint16)
        self._guard = np.zeros(height * width, np.uint16)
        # Per slot, what a texel would lose with it; at least 1 if it is usable, so spare slots tend to stay so.
        self._stakes = np.full(height * width, _EVERY_WORD)
        # The weight that a texel could hope to win back.
        self.lacking = np.zeros(height * width, np.uint16)
        # Whether anything near a texel has changed since it last found no claim.
        self.awake = self._care > 0
        self._restock(self.awake)

    def guard(self, guarded: NDArray[np.bool_]) -> None:
        """From now on, keep claims from taking the last slot of the `guarded` texels."""
        guard = guarded.ravel() * np.uint16(2 * MAX_SEAM_PRICE)
        on_last_slot = (self._stakes.view(np.uint16) > SEAM_PRICE[self.slots]).view(np.uint32) > 0
        changed, self._guard = guard != self._guard, guard
        self._restock(changed & on_last_slot)

    def cells(self) -> Labels:
        inside = self._lanes[_MARGIN : -_MARGIN - 1, _MARGIN : -_MARGIN - 1, : self.slots]
        return np.ascontiguousarray(inside.transpose(2, 0, 1))

    def seams_among(self, texels: Indices) -> Indices:
        return texels[self._stakes.take(texels) == 0]

    def raise_price(self, texels: Indices) -> None:
        """Make seams dearer at `texels`, so that a stubborn one moves on to where it can be closed."""
        self._price[texels] = np.minimum(self._price[texels] + WHOLE, MAX_SEAM_PRICE)

    def claim(self, texels: Indices, salt: int, heat: int, borrow: bool = False) -> Indices:
        """Let each of `texels` make its best claim, if that gains or `heat` makes up for it; returns those touched.

        With `borrow` a texel tries only its neighbours' layers, which fit more easily than its own.
        """
        dice = self._dice(texels, salt)
        cells = self._cells.take(texels + self._square[4])
        labels = self._options(texels, cells, dice, borrow)
        scores, held = self._scores(texels, cells, labels)
        if heat:
            luck = dice.view(np.uint8).astype(np.int32)
            scale = np.minimum(self.lacking.take(texels), LUCK_CAP).astype(np.int32) * heat
            scores += luck * luck * np.repeat(scale, _LANES) >> 20
        scores *= ~held
        by_slot = (scores << 3 | np.arange(len(labels), dtype=np.int32)[:, None]).max(axis=0).reshape(-1, _LANES)
        best = np.maximum.reduce([by_slot[:, slot] << 2 | slot for slot in range(self.slots)])
        movers = np.flatnonzero(best >> 5 > 0)
        if not len(movers):
            return movers
        best, texels = best[movers], texels[movers]
        self._lanes.reshape(-1)[(texels + self._square[2]) * _LANES + (best & 3)] = labels[best >> 2 & 7, movers]
        touched = (texels + self._square[3]).ravel()
        touched = touched[self._care.take(touched) > 0]
        self._take_stock(touched)
        self.awake[texels + self._square[5]] = True
        return touched

    def _dice(self, texels: Indices, salt: int) -> NDArray[np.uint32]:
        """[option, texel]: random bits that depend only on the place in the terrain."""
        row = texels // self.window.shape[1]
        place = (row + self.window.top << 13) + texels - row * self.window.shape[1] + self.window.left
        seeds = [(salt * 8 + option) * 0x9E3779B1 & 0xFFFFFFFF for option in range(len(self._by_texel))]
        bits = place.astype(np.uint32) + np.array(seeds, np.uint32)[:, None]
        for multiplier in (0x2C1B3C6D, 0x297A2D39):
            bits = (bits ^ bits >> 15) * np.uint32(multiplier)
        return bits ^ bits >> 15

    def _options(self, texels: Indices, cells: NDArray[np.uint32], dice: NDArray[np.uint32], borrow: bool) -> Labels:
        """[option, texel]: a texel's own layers, then layers from the cells around it."""
        keys = self._by_texel.take(self._source.take(texels), axis=1)
        lane = (dice >> 8 & 255) * self.slots >> 8
        borrowed = cells.view(np.uint8).take(((dice >> 3 & 15) * len(texels) + np.arange(len(texels))) * _LANES + lane)
        return borrowed if borrow else labels_of(keys) + borrowed * (keys == 0)

    def _scores(
        self, texels: Indices, cells: NDArray[np.uint32], labels: Labels
    ) -> tuple[NDArray[np.int32], NDArray[np.bool_]]:
        """As [option, texel and slot]: what each claim gains, and whether the texel holds that already."""
        near = texels + self._square[3]
        stakes, prices = self._stakes.take(near), self._price.take(near)
        wanted = (labels.astype(np.uint32) * _EVERY_BYTE).view(np.uint8)
        matches = cells.view(np.uint8).reshape(4, 4, -1) == wanted[:, None, None]
        before = _in_all_four(matches)
        matches[:, 1:3, 1:3] = True
        after = _in_all_four(matches)

        weights = self._painted.weight_of(labels[:, None], self._source.take(texels) + self._source_square) >> _SHIFT
        gains = weights * self._care.take(near) * (before.view(np.uint32) & self._real_lanes == 0)
        gains += (stakes == 0) * prices + np.uint16(1)
        changes = (gains.astype(np.uint64) * _EVERY_WORD).view(np.int16)
        changes *= after
        changes -= stakes.view(np.int16)
        changes *= ~before
        # A texel that overwrites its own only slot opens no seam.
        usable = stakes[4].view(np.uint16) > 0
        only_one = usable.view(np.uint32) * _EVERY_BYTE >> 24 == 1
        refund = np.repeat(only_one * prices[4], _LANES) * usable
        return changes.sum(axis=1, dtype=np.int32) + refund, before[:, 4]

    def _restock(self, where: NDArray[np.bool_]) -> None:
        texels = np.flatnonzero(where)
        for start in range(0, len(texels), _STOCK_BATCH):
            self._take_stock(texels[start : start + _STOCK_BATCH])

    def _take_stock(self, texels: Indices) -> None:
        first, *others = self._cells.take(texels + self._square[2])
        usable = self._by_slot((first ^ others[0]) | (first ^ others[1]) | (first ^ others[2])) == 0
        labels = self._by_slot(first)
        source = self._source.take(texels)
        weights = (self._painted.weight_of(labels, source) >> _SHIFT) * usable
        repeated = np.zeros_like(usable)
        kept = weights[0].copy()
        for slot in range(1, self.slots):
            twins = (labels[:slot] == labels[slot]) & usable[:slot] & usable[slot]
            repeated[:slot] |= twins
            repeated[slot] = twins.any(axis=0)
            kept += weights[slot] * ~repeated[slot]
        weights *= ~repeated
        seam = (usable.sum(axis=0, dtype=np.uint8) == 1) * (self._price.take(texels) + self._guard.take(texels))
        stakes = np.zeros((len(texels), _LANES), np.uint16)
        for slot, stake in enumerate((weights * self._care.take(texels) + (seam + np.uint16(1))) * usable):
            stakes[:, slot] = stake
        self._stakes[texels] = stakes.view(np.uint64).ravel()
        holds_its_best = weights.min(axis=0) > (self._by_texel[-1].take(source) >> _SHIFT) + 1
        self.lacking[texels] = (np.uint16(WHOLE) - kept) * (~holds_its_best & (kept <= WHOLE - FAINT))

    def _by_slot(self, lanes: NDArray[np.uint32]) -> Labels:
        return np.ascontiguousarray(lanes.view(np.uint8).reshape(-1, _LANES).T[: self.slots])


def _square(size: int, width: int) -> Indices:
    """Flat offsets, as a column, to the texels (odd `size`) or cells (even) around a texel."""
    return (np.arange(size)[:, None] * width + np.arange(size)).reshape(-1, 1) - size // 2 * (width + 1)


def _in_all_four(matches: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """From [option, 4, 4, ...] cells to the [option, 9, ...] texels between them."""
    rows = matches[:, :-1] & matches[:, 1:]
    return (rows[:, :, :-1] & rows[:, :, 1:]).reshape(len(matches), 9, -1)
