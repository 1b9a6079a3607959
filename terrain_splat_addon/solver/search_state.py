"""The state that the local search works on, and its one move.

A texel can use a slot where its four cells name the same layer for it. In a claim, a texel writes a layer into one
slot of those cells. That touches 3 x 3 texels, so texels three apart can be judged together, exactly.

Arrays are flat over a window and a margin, and a cell is stored at its upper left texel. The slots of a cell or
texel are the lanes of one integer, so that a single gather fetches them all.
"""

import numpy as np
from numpy.typing import NDArray

from ..terrain.weights.grid import FULL, Window
from .align import Indices, Mask
from .lines import LINES_REACH, line_care
from .painted import Keys, Labels, Painted, labels_of

# Weights are scored in 512ths, which keeps a stake and a price within 15 bits.
_SHIFT = 7
_WHOLE = FULL >> _SHIFT
# The price of a texel with no usable slot, which is a seam. Two slots must pay it at every three-way junction,
# and at a higher price would rather draw a false line.
SEAM_PRICE = {2: 1024, 3: 2048, 4: 2048}
PRICE_RISE = 512
MAX_SEAM_PRICE = 12288
# A texel that lacks less than this makes no claims.
FAINT = 4
# A texel's loss is visible if it lacks this much more than a plain change of layer in its weakest slot would cost it.
VISIBLE_LOSS = 60
# Luck grows with what a texel lacks, between these.
LUCK_RANGE = (40, 150)

_LANES = 4
_MARGIN = 2
_EVERY_BYTE = np.uint32(0x01010101)
_EVERY_WORD = np.uint64(0x0001000100010001)
_UPDATE_BATCH = 16384

# Bit fields, highest first, with their widths. The claim of the highest rank wins; a place seeds the throws.
#   rank  | gain 27 | option 3 | slot 2 |        throw, to borrow  | 16 | lane 8 | 1 | cell 4 | 3 |
#   place | row 19 | column 13 |                 throw, to nudge   | step 24 | 8 |
_GAIN, _OPTION, _SLOT, _ROW = range(5, 32), range(2, 5), range(2), range(13, 32)
_LANE, _CELL, _STEP = range(8, 16), range(3, 7), range(8, 32)


class SearchState:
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
        # How many texels each counts for; none in the margin.
        self.care = np.pad(line_care(by_texel[0][seen.within(painted.window)])[window.within(seen)], _MARGIN).ravel()
        self._price = np.full(height * width, SEAM_PRICE[self.slots], np.uint16)
        # Per slot, what a texel would lose with it; at least 1 if it is usable, so spare slots tend to stay so.
        self._stakes = np.full(height * width, _EVERY_WORD)
        self._lots = np.zeros(height * width, np.uint32)
        # The texels whose last usable slot no claim may take.
        self.guarded = np.zeros(height * width, bool)
        # The weight that a texel could hope to win back.
        self.lacking = np.zeros(height * width, np.uint16)
        self.visible_loss = np.zeros(height * width, bool)
        # Whether anything near a texel has changed since it last found no claim.
        self.awake = self.care > 0
        texels = np.flatnonzero(self.awake)
        for start in range(0, len(texels), _UPDATE_BATCH):
            self._update_scores(texels[start : start + _UPDATE_BATCH])

    def cells(self) -> Labels:
        inside = self._lanes[_MARGIN : -_MARGIN - 1, _MARGIN : -_MARGIN - 1, : self.slots]
        return np.ascontiguousarray(inside.transpose(2, 0, 1))

    def is_seam(self, texels: Indices) -> Mask:
        return self._stakes.take(texels) == 0

    def usable_slot(self, texel: int) -> tuple[int, int] | None:
        """Return a slot that `texel` can use and its label there, unless it has a seam or lies in the margin."""
        if not self.care[texel] or not self._stakes[texel]:
            return None
        slot = int(self._stakes[texel : texel + 1].view(np.uint16).argmax())
        return slot, int(self._lanes.reshape(-1, _LANES)[texel, slot])

    def strongest(self, texel: int) -> int:
        return int(labels_of(self._by_texel[0].take(self._source[texel], mode="clip")))

    def raise_price(self, texels: Indices) -> None:
        """Make seams dearer at `texels`, so that a stubborn one moves on to where it can be closed."""
        self._price[texels] = np.minimum(self._price[texels] + PRICE_RISE, MAX_SEAM_PRICE)

    def nudged(self, texels: Indices, salt: int) -> Indices:
        """Pick, for each of `texels`, any one of the nine around it."""
        return texels + self._square[3].take(_field(self._random_bits(texels, salt, 1)[0], _STEP) % 9)

    def far_apart(self, texels: Indices, salt: int) -> Indices:
        """Return those of `texels` that draw a higher lot than any other within two rows and columns, each once."""
        lots = self._random_bits(texels, salt, 1)[0] | 1
        self._lots[texels] = lots
        wins = (self._lots.take(texels + self._square[5]) >= lots).sum(axis=0, dtype=np.uint8) == 1
        self._lots[texels] = 0
        return np.unique(texels[wins])

    def claim(self, texels: Indices, salt: int, heat: int, borrow: bool = False) -> Indices:
        """Let each of `texels` make its best claim, if that gains or `heat` makes up for it; returns those touched.

        With `borrow` a texel tries only its neighbours' layers, which fit more easily than its own.
        """
        dice = self._random_bits(texels, salt, len(self._by_texel))
        cells = self._cells.take(texels + self._square[4])
        labels = self._options(texels, cells, dice, borrow)
        scores, allowed = self._scores(texels, cells, labels)
        if heat:
            luck = dice.view(np.uint8).astype(np.int32)  # A byte of the throw for each slot.
            scale = self.lacking.take(texels).clip(*LUCK_RANGE).astype(np.int32) * heat
            scores += luck * luck * np.repeat(scale >> 4, _LANES) >> 16
        scores *= allowed
        options = np.arange(len(labels), dtype=np.int32)[:, None]
        ranks = (scores << _GAIN.start | options << _OPTION.start).max(axis=0).reshape(-1, _LANES)
        best = np.maximum.reduce([ranks[:, slot] | slot for slot in range(self.slots)])
        movers = np.flatnonzero(best >> _GAIN.start > 0)
        return self.write(texels[movers], _field(best[movers], _SLOT), labels[_field(best[movers], _OPTION), movers])

    def write(self, texels: Indices, slots: Indices, labels: Labels) -> Indices:
        """Give each of `texels` a label in one slot; returns the texels touched."""
        if not len(texels):
            return texels
        self._lanes.reshape(-1)[(texels + self._square[2]) * _LANES + slots] = labels
        touched = (texels + self._square[3]).ravel()
        touched = touched[self.care.take(touched) > 0]
        self._update_scores(touched)
        self.awake[texels + self._square[5]] = True
        return touched

    def _random_bits(self, texels: Indices, salt: int, count: int) -> NDArray[np.uint32]:
        """Return random bits, as [count, texel], that depend only on the place in the terrain."""
        row = texels // self.window.shape[1]
        place = ((row + self.window.top) << _ROW.start) + texels - row * self.window.shape[1] + self.window.left
        seeds = [(salt * 8 + number) * 0x9E3779B1 & 0xFFFFFFFF for number in range(count)]
        bits = place.astype(np.uint32) + np.array(seeds, np.uint32)[:, None]
        for multiplier in (0x2C1B3C6D, 0x297A2D39):
            bits = (bits ^ bits >> 15) * np.uint32(multiplier)
        return bits ^ bits >> 15

    def _options(self, texels: Indices, cells: NDArray[np.uint32], dice: NDArray[np.uint32], borrow: bool) -> Labels:
        """List a texel's own layers and then some from the cells around it, as [option, texel]."""
        keys = self._by_texel.take(self._source.take(texels), axis=1)
        lane = _field(dice, _LANE) * self.slots >> len(_LANE)
        cell = _field(dice, _CELL) * len(texels) + np.arange(len(texels))
        borrowed = cells.view(np.uint8).take(cell * _LANES + lane)
        return borrowed if borrow else labels_of(keys) + borrowed * (keys == 0)

    def _scores(self, texels: Indices, cells: NDArray[np.uint32], labels: Labels) -> tuple[NDArray[np.int32], Mask]:
        """Return what each claim gains and whether it is allowed, as [option, texel and slot]."""
        near = texels + self._square[3]
        stakes, prices = self._stakes.take(near).view(np.int16), self._price.take(near)
        usable = stakes > 0
        usable_count = usable.view(np.uint32) * _EVERY_BYTE >> 24  # The top byte of the product sums the four.
        last = usable.view(np.uint32) * (usable_count == 1)
        wanted = (labels.astype(np.uint32) * _EVERY_BYTE).view(np.uint8)
        matches = cells.view(np.uint8).reshape(4, 4, -1) == wanted[:, None, None]
        before = _in_all_four(matches)
        matches[:, 1:3, 1:3] = True
        after = _in_all_four(matches)

        weights = self._painted.weight_of(labels[:, None], self._source.take(texels) + self._source_square)
        weights >>= _SHIFT
        gains = _worth(weights) * self.care.take(near) * (before.view(np.uint32) & self._real_lanes == 0)
        gains += (usable_count == 0) * prices + np.uint16(1)
        seam_prices = _in_every_lane(prices) * last.view(np.bool_)
        changes = _in_every_lane(gains) + seam_prices
        changes *= after
        changes -= stakes + seam_prices
        changes *= ~before
        forbidden = ((last * self.guarded.take(near)).view(np.bool_) > after).any(axis=1)
        return changes.sum(axis=1, dtype=np.int32), ~(forbidden | before[:, 4])

    def _update_scores(self, texels: Indices) -> None:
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
        stakes = np.zeros((len(texels), _LANES), np.uint16)
        for slot, stake in enumerate(_worth(weights) * self.care.take(texels) + usable):
            stakes[:, slot] = stake
        self._stakes[texels] = stakes.view(np.uint64).ravel()
        ranked = self._by_texel.take(source, axis=1) >> _SHIFT
        holds_its_best = weights.min(axis=0) > ranked[-1] + 1
        self.lacking[texels] = (np.uint16(_WHOLE) - kept) * (~holds_its_best & (kept <= _WHOLE - FAINT))
        self.visible_loss[texels] = (kept + np.uint16(VISIBLE_LOSS) < ranked[:-2].sum(axis=0, dtype=np.uint16)) | (
            kept == 0
        )

    def _by_slot(self, lanes: NDArray[np.uint32]) -> Labels:
        return np.ascontiguousarray(lanes.view(np.uint8).reshape(-1, _LANES).T[: self.slots])


def _field(packed: NDArray, bits: range) -> NDArray:
    return (packed >> bits.start) & (2 ** len(bits) - 1)


def _worth(weights: NDArray[np.uint16]) -> NDArray[np.uint16]:
    """Score a weight, up to 1019. A strong layer that is lost shows as a dot, so it outweighs several faint ones."""
    half = weights >> 1
    return weights + (half * half >> 7)


def _in_every_lane(values: NDArray[np.uint16]) -> NDArray[np.int16]:
    return (values.astype(np.uint64) * _EVERY_WORD).view(np.int16)


def _square(size: int, width: int) -> Indices:
    """Return a column of flat offsets to the texels (odd `size`) or cells (even) around a texel."""
    return (np.arange(size)[:, None] * width + np.arange(size)).reshape(-1, 1) - size // 2 * (width + 1)


def _in_all_four(matches: Mask) -> Mask:
    """Tell, for the [option, 9, ...] texels between [option, 4, 4, ...] cells, whether all their cells match."""
    rows = matches[:, :-1] & matches[:, 1:]
    return (rows[:, :, :-1] & rows[:, :, 1:]).reshape(len(matches), 9, -1)
