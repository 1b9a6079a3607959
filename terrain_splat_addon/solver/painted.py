"""One window of the painted weights, and its strongest layers."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..weights.grid import WeightGrid, Window

# Inside the solver a layer is a label: its position among the ids of the window being solved. Labels differ from
# window to window, so nothing may depend on more than their order.
Labels = NDArray[np.uint8]
# A weight in the high byte over a label in the low one, so that the larger key is the stronger layer. No layer is 0.
Keys = NDArray[np.uint16]


@dataclass
class Painted:
    window: Window
    ids: NDArray[np.uint16]
    planes: NDArray[np.uint16]
    """[label, row, column]"""

    @classmethod
    def read(cls, weights: WeightGrid, window: Window) -> "Painted":
        return cls(window, *weights.read(window))

    def ranked(self, weights: WeightGrid, slots: int) -> tuple[Keys, Keys]:
        """As [rank, row, column]: the `slots + 1` strongest layers of each texel, and the `slots` of each cell."""
        by_texel = np.empty((slots + 1, *self.window.shape), np.uint16)
        by_cell = np.empty((slots, *self.window.shape), np.uint16)
        for _, tile in weights.tile_windows(self.window):
            part = tile.intersection(self.window)
            corners = Window(part.top, part.left, part.bottom + 1, part.right + 1).intersection(self.window)
            # Only the layers of these tiles are ranked, so the cost does not follow the terrain's layer count.
            near = {layer for key, _ in weights.tile_windows(corners) for layer in weights.tiles[key].ids.tolist()}
            labels = np.searchsorted(self.ids, sorted(near))
            planes = np.ascontiguousarray(self.planes[(labels, *corners.within(self.window))])
            source, target = (..., *part.within(corners)), (..., *part.within(self.window))
            by_texel[target] = strongest(planes, labels, slots + 1)[source]
            by_cell[target] = strongest(_cell_means(planes), labels, slots)[source]
        return by_texel, by_cell[:, :-1, :-1]

    def index_of(self, part: Window) -> NDArray[np.intp]:
        """Where each texel of `part` lies in a flattened plane."""
        rows, columns = (np.arange(span.start, span.stop) for span in part.within(self.window))
        return rows[:, None] * self.window.shape[1] + columns

    def weight_of(self, labels: Labels, index: NDArray[np.intp]) -> NDArray[np.uint16]:
        """The weight of `labels` at `index`; any weight where that lies outside the window."""
        return self.planes.take(labels.astype(np.intp) * self.planes[0].size + index, mode="clip")


def strongest(planes: NDArray[np.uint16], labels: NDArray[np.intp], count: int) -> Keys:
    """The keys of the `count` strongest of `planes` [layer, row, column] at each point."""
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
    return ranked * (ranked > 255)


def labels_of(keys: Keys) -> Labels:
    return keys.astype(np.uint8)


def _cell_means(planes: NDArray[np.uint16]) -> NDArray[np.uint16]:
    """Each cell's mean at its upper left texel; the last row and column mean nothing. Flat arrays add faster."""
    width = planes.shape[2]
    sums = planes.ravel() >> 2
    pairs = sums[:-width] + sums[width:]
    np.add(pairs[:-1], pairs[1:], out=sums[: max(len(pairs) - 1, 0)])
    return sums.reshape(planes.shape)
