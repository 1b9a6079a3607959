"""Local search that wins back the weight which the first arrangement loses.

A texel can use a slot where its four cells name the same layer for it. The one move is a claim: a texel writes a
layer into one slot of those cells. That touches 3 x 3 texels, so texels three apart are judged together, exactly.
Cells on the borders of blocks are frozen, which bounds how far a change can travel; each pass moves the borders.

The four slots of a cell or texel are the lanes of one integer, so that a single gather fetches them all.
"""

import numpy as np
from numpy.typing import NDArray

from ..weights.grid import Window
from .lattice import Blocks, agreed, framed, over_corners
from .painted import Labels, Painted, labels_of

Indices = NDArray[np.intp]

LANES = 4
# Weights are scored in 512ths.
SHIFT = 7
# The price of a texel with no usable slot, which is a seam. Two slots must pay it at every three-way junction,
# and at a high price would rather draw a false line.
SEAM_PRICE = {2: 256, 3: 1536, 4: 1536}
LINE_CARE = 8
MIN_LOSS = 1
MENDING_SWEEPS = {2: 0, 3: 40, 4: 40}
BATCH = 2048
_MARGIN = 2
_BYTES = np.uint32(0x01010101)
_WORDS = np.uint64(0x0001000100010001)
STATS = [0, 0, 0]


def _scrambled(values: NDArray[np.uint32]) -> NDArray[np.uint32]:
    values = (values ^ (values >> 15)) * np.uint32(0x2C1B3C6D)
    values = (values ^ (values >> 12)) * np.uint32(0x297A2D39)
    return values ^ (values >> 15)


def _care(by_texel):
    top = labels_of(by_texel[0])
    solid = by_texel[0] >= 0xC000
    height, width = top.shape
    lone = np.pad(np.where(solid, top.astype(np.int16), -1), 1, constant_values=-1)
    same = [lone[r : r + height, c : c + width] == lone[1:-1, 1:-1] for r, c in np.ndindex(3, 3) if (r, c) != (1, 1)]
    any_top = np.pad(top, 1, "edge")
    wide = over_corners(np.logical_or, over_corners(np.maximum, any_top) == over_corners(np.minimum, any_top))
    line = solid & ~wide & (np.add.reduce(same, dtype=np.uint8) >= 2)
    return 1 + line * np.uint8(LINE_CARE - 1)


class Search:
    """Flat arrays over a window with a margin. A cell is stored at its upper left texel."""

    def __init__(self, painted: Painted, by_texel, cells: Labels, window: Window) -> None:
        self.slots = len(cells)
        self.window = window
        self.padded = window.grown(_MARGIN)
        height, width = self.padded.shape
        inside = window.within(self.padded)
        source = window.within(painted.window)
        self.planes = painted.planes.ravel()
        self.plane_size = painted.planes[0].size
        rows, columns = (
            np.clip(np.arange(part.start - _MARGIN, part.stop + _MARGIN), part.start, part.stop - 1) for part in source
        )
        self.source = (rows[:, None] * painted.window.shape[1] + columns).astype(np.int32).ravel()
        self.by_texel = by_texel.reshape(self.slots + 1, -1)
        self.steps = {
            size: (np.arange(size)[:, None] * width + np.arange(size)).reshape(-1, 1) - size // 2 * (width + 1)
            for size in (2, 3, 4, 5)
        }
        self.lanes = np.zeros((height, width, LANES), np.uint8)
        for slot, plane in enumerate(cells):
            self.lanes[..., slot] = np.pad(plane, (_MARGIN, _MARGIN + 1), "edge")
        self.cells = self.lanes.view(np.uint32).ravel()
        self.care = np.pad(_care(by_texel[(..., *source)]), _MARGIN).ravel()
        last = PASSES[-1][0]
        wall = [
            (np.arange(self.padded[axis], self.padded[axis + 2]) - last.offset + 1) % last.size < 2 for axis in (0, 1)
        ]
        self.price = (
            (wall[0][:, None] | wall[1]) * np.uint16(3 * (self.slots > 2)) + np.uint16(1)
        ).ravel() * np.uint16(SEAM_PRICE[self.slots])
        self.stakes = np.full(height * width, _WORDS)
        self.lost = np.zeros(height * width, np.uint16)
        self.awake = np.zeros(height * width, bool)
        self.awake.reshape(height, width)[inside] = True
        texels = np.flatnonzero(self.awake)
        for start in range(0, len(texels), 8 * BATCH):
            self._take_stock(texels[start : start + 8 * BATCH])

    def result(self) -> Labels:
        return np.ascontiguousarray(
            self.lanes[_MARGIN : -_MARGIN - 1, _MARGIN : -_MARGIN - 1, : self.slots].transpose(2, 0, 1)
        )

    def run(self, blocks: Blocks, part: Window, heats: tuple[int, ...]) -> None:
        rows, columns = (np.arange(self.padded[axis], self.padded[axis + 2]) for axis in (0, 1))
        free_rows, free_columns = (
            (at >= part[axis]) & (at < part[axis + 2]) & ((at - blocks.offset + 1) % blocks.size > 1)
            for axis, at in enumerate((rows, columns))
        )
        lattices = [
            np.flatnonzero(free_rows & (rows % 3 == row))[:, None] * len(columns)
            + np.flatnonzero(free_columns & (columns % 3 == column))
            for row, column in [(0, 0), (1, 1), (2, 2), (0, 1), (1, 2), (2, 0), (0, 2), (1, 0), (2, 1)]
        ]
        lattices = [lattice.ravel() for lattice in lattices]
        salt = blocks.offset * 1000
        for heat in heats:
            salt += 1
            for lattice in lattices:
                texels = lattice[self.awake[lattice]]
                if not heat:
                    self.awake[texels] = False
                texels = texels[self.lost[texels] >= MIN_LOSS]
                for start in range(0, len(texels), BATCH):
                    self._claim(texels[start : start + BATCH], salt, heat)
        for _ in range(MENDING_SWEEPS[self.slots]):
            salt += 1
            broken = [lattice[self.stakes[lattice] == 0] for lattice in lattices]
            if not any(map(len, broken)):
                break
            for texels in broken:
                texels = texels[self.stakes[texels] == 0]
                if len(texels):
                    self._claim(texels, salt, MEND_HEAT)

    def _weight(self, labels, texels):
        return self.planes.take(labels.astype(np.intp) * self.plane_size + self.source.take(texels)) >> SHIFT

    def _take_stock(self, texels: Indices) -> None:
        around = self.cells.take(texels + self.steps[2])
        differing = (around[0] ^ around[1]) | (around[0] ^ around[2]) | (around[0] ^ around[3])
        usable = np.ascontiguousarray(differing.view(np.uint8).reshape(-1, LANES).T[: self.slots]) == 0
        labels = np.ascontiguousarray(around[0].view(np.uint8).reshape(-1, LANES).T[: self.slots])
        weights = self._weight(labels, texels) * usable
        repeated = np.zeros_like(usable)
        kept = weights[0].copy()
        for slot in range(1, self.slots):
            for earlier in range(slot):
                twin = (labels[slot] == labels[earlier]) & usable[slot] & usable[earlier]
                repeated[slot] |= twin
                repeated[earlier] |= twin
            kept += weights[slot] * ~repeated[slot]
        count = usable.sum(axis=0, dtype=np.uint8)
        care = self.care.take(texels)
        stake = (weights * care * ~repeated + (count == 1) * self.price.take(texels) + np.uint16(1)) * usable
        stakes = np.zeros((len(texels), LANES), np.uint16)
        for slot, plane in enumerate(stake):
            stakes[:, slot] = plane
        self.stakes[texels] = stakes.view(np.uint64).ravel()
        # A texel whose slots all hold stronger layers than any it lacks has nothing to gain.
        next_best = self.by_texel[-1].take(self.source.take(texels)) >> 7
        content = (weights * ~repeated).min(axis=0) > next_best + 1
        lost = np.uint16(511) - kept
        self.lost[texels] = lost * (~content & (lost >= MINL))

    def _claim(self, texels: Indices, salt: int, heat: int) -> None:
        count, options, price = len(texels), self.slots + 1, np.uint16(SEAM_PRICE[self.slots])
        STATS[0] += count
        STATS[2] += 1
        row, column = np.divmod(texels, self.padded.shape[1])
        place = ((row + self.padded.top) << 13 | column + self.padded.left).astype(np.uint32)
        seeds = _scrambled(np.arange(salt * 8, salt * 8 + options, dtype=np.uint32))
        dice = _scrambled(place + seeds[:, None])

        cells = self.cells.take(texels + self.steps[4])
        near = texels + self.steps[3]
        stakes = self.stakes.take(near)
        keys = self.by_texel.take(self.source.take(texels), axis=1)
        # Options that the texel's own layers leave open go to layers of the cells around it.
        borrowed = cells.view(np.uint8).take(
            (dice >> 3 & 15).astype(np.intp) * (count * LANES)
            + np.arange(0, count * LANES, LANES)
            + ((dice >> 8 & 255) * self.slots >> 8)
        )
        labels = labels_of(keys) + borrowed * (keys == 0)

        matches = (
            cells.view(np.uint8).reshape(4, 4, -1) == (labels * _BYTES).astype(np.uint32).view(np.uint8)[:, None, None]
        )
        before = _all_four(matches)
        matches[:, 1:3, 1:3] = True
        after = _all_four(matches)
        gains = self._weight(labels[:, None], near) * self.care.take(near) * (before.view(np.uint32) == 0)
        gains += (stakes == 0) * price + np.uint16(1)
        own = stakes[4].view(np.uint16).reshape(-1, LANES)
        refund = ((own > 0) & ((own > 0).view(np.uint32) * _BYTES >> 24 == 1)).ravel() * np.repeat(
            self.price.take(texels), LANES
        )
        change = (gains.astype(np.uint64) * _WORDS).view(np.int16) * after - stakes.view(np.int16)
        change *= ~before
        score = change.sum(axis=1, dtype=np.int32) + refund
        if heat:
            scale = np.repeat(np.minimum(self.lost.take(texels), CAP).astype(np.int32) * heat, LANES)
            luck = dice.view(np.uint8).astype(np.int32)
            score += luck * luck * scale >> 20
        score *= ~before[:, 4]
        score = (score << 3 | np.arange(options, dtype=np.int32)[:, None]).max(axis=0).reshape(-1, LANES)
        best = np.maximum.reduce([score[:, slot] << 2 | slot for slot in range(self.slots)])
        movers = np.flatnonzero(best >= 32)
        if len(movers):
            STATS[1] += len(movers)
            best, texels = best[movers], texels[movers]
            self.lanes.reshape(-1)[(texels + self.steps[2]) * LANES + (best & 3)] = labels[best >> 2 & 7, movers]
            touched = (texels + self.steps[3]).ravel()
            self._take_stock(touched[self.care.take(touched) > 0])
            self.awake[texels + self.steps[5]] = True


CAP = 150
MEND_HEAT = 250
SEARCH_MARGIN = 2
PASSES = ((Blocks(16, 8), (12, 0)), (Blocks(16, 0), (0, 0)), (Blocks(16, 4), (0, 0)))


def search(painted, by_texel, cells, window, parts):
    state = Search(painted, by_texel, cells, window)
    for (blocks, heats), part in zip(PASSES, parts, strict=True):
        state.run(blocks, part, heats)
    return state.result()


MINL = 4


def _all_four(matches):
    rows = matches[:, :-1] & matches[:, 1:]
    return (rows[:, :, :-1] & rows[:, :, 1:]).reshape(len(matches), 9, -1)
