"""One window of the painted weights, and its strongest layers."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..terrain.weights.grid import Patch, WeightGrid, Window

# Inside the solver a layer is a label: its position among the ids of the window being solved. Labels differ from
# window to window, so nothing may depend on more than their order.
Labels = NDArray[np.uint8]
# A weight in the high byte over a label in the low one, so that the larger key is the stronger layer. No layer is 0.
Keys = NDArray[np.uint16]


@dataclass
class Painted:
    """Each block keeps only its own layers, so neither time nor memory follows the terrain's layer count."""

    window: Window
    ids: NDArray[np.uint16]
    planes: NDArray[np.uint16]
    """The weights are stored as [depth, row, column]."""
    offsets: NDArray[np.intp]
    """By block and then label, where that layer's plane starts. A layer that a block lacks has a plane of zeros."""
    block_at: NDArray[np.int32]
    """For each texel, where its block starts in `offsets`."""

    @classmethod
    def read(cls, weights: WeightGrid, window: Window) -> "Painted":
        blocks = [(weights.blocks[key], area) for key, area in weights.block_windows(window)]
        ids = np.unique(np.concatenate([patch.ids for patch, _ in blocks]))
        planes = np.zeros((1 + max(len(patch.ids) for patch, _ in blocks), *window.shape), np.uint16)
        offsets = np.zeros((len(blocks), len(ids)), np.intp)
        block_at = np.empty(window.shape, np.int32)
        for number, (patch, area) in enumerate(blocks):
            part = area.intersection(window)
            planes[(slice(1, len(patch.ids) + 1), *part.within(window))] = patch.planes[(..., *part.within(area))]
            offsets[number, np.searchsorted(ids, patch.ids)] = np.arange(1, len(patch.ids) + 1) * block_at.size
            block_at[part.within(window)] = number * len(ids)
        return cls(window, ids, planes, offsets.ravel(), block_at)

    @classmethod
    def of_patch(cls, patch: Patch, window: Window) -> "Painted":
        """Treat the patch as a single block, where a layer's depth is its label."""
        offsets = np.arange(len(patch.ids)) * patch.planes[0].size
        return cls(window, patch.ids, patch.planes, offsets, np.zeros(window.shape, np.int32))

    def ranked(self, weights: WeightGrid, slots: int) -> tuple[Keys, Keys]:
        """Rank the `slots + 1` strongest layers of each texel, and the `slots` strongest of each cell."""
        by_texel = np.empty((slots + 1, *self.window.shape), np.uint16)
        by_cell = np.empty((slots, *self.window.shape), np.uint16)
        for _, block in weights.block_windows(self.window):
            part = block.intersection(self.window)
            corners = Window(part.top, part.left, part.bottom + 1, part.right + 1).intersection(self.window)
            ids, planes = weights.read(corners)
            present = planes.reshape(len(ids), -1).max(axis=1) > 0
            labels, planes = np.searchsorted(self.ids, ids[present]), planes[present]
            source, target = (..., *part.within(corners)), (..., *part.within(self.window))
            by_texel[target] = strongest(planes, labels, slots + 1)[source]
            by_cell[target] = strongest(_cell_means(planes), labels, slots)[source]
        return by_texel, by_cell[:, :-1, :-1]

    def index_of(self, part: Window) -> NDArray[np.intp]:
        """Return where each texel of `part` lies in a flattened plane."""
        rows, columns = (np.arange(span.start, span.stop) for span in part.within(self.window))
        return rows[:, None] * self.window.shape[1] + columns

    def weight_of(self, labels: Labels, index: NDArray[np.intp]) -> NDArray[np.uint16]:
        """Return the weight of `labels` at `index`. Outside the window, the result means nothing."""
        at = self.offsets.take(self.block_at.take(index, mode="clip").astype(np.intp) + labels, mode="clip")
        at += index
        return self.planes.take(at, mode="clip")


def strongest(planes: NDArray[np.uint16], labels: NDArray[np.intp], count: int) -> Keys:
    """Return the keys of the `count` strongest of `planes` [layer, row, column] at each point."""
    keys = planes - (planes >> 8)
    keys += 128
    keys &= 0xFF00
    keys |= labels.astype(np.uint16)[:, None, None]
    ranked = np.zeros((count, *planes.shape[1:]), np.uint16)
    for rank in range(min(count, len(keys))):
        # Subtracting the largest key wraps the others around to the top, still in order.
        step = keys.max(axis=0)
        keys -= step
        ranked[rank] = ranked[rank - 1] + step
    return np.multiply(ranked, ranked > 255, out=ranked)


def labels_of(keys: Keys) -> Labels:
    return keys.astype(np.uint8)


def _cell_means(planes: NDArray[np.uint16]) -> NDArray[np.uint16]:
    """Put each cell's mean at its upper left texel. The last row and column mean nothing. Flat arrays add faster."""
    width = planes.shape[2]
    sums: NDArray = planes.ravel() >> 2
    pairs = sums[:-width] + sums[width:]
    np.add(pairs[:-1], pairs[1:], out=sums[: max(len(pairs) - 1, 0)])
    return sums.reshape(planes.shape)
