"""One window of the painted weights, ranked for the solver."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..weights.grid import WeightGrid, Window
from .lattice import over_corners

# Inside the solver a layer is a byte: its position among the ids of the window being solved.
Labels = NDArray[np.uint8]
# A weight in the high byte over a label in the low one, so that the larger key is the stronger layer.
Keys = NDArray[np.uint16]


@dataclass
class Painted:
    window: Window
    ids: NDArray[np.uint16]
    planes: NDArray[np.uint16]
    """[label, row, column]"""

    def ranked(self, weights: WeightGrid, slots: int) -> tuple[Keys, Keys]:
        """As [rank, row, column]: the `slots + 1` strongest layers of each texel, and the `slots` of each cell."""
        window, ids, planes = self.window, self.ids, self.planes
        height, width = window.shape
        by_texel = np.zeros((slots + 1, height, width), np.uint16)
        by_cell = np.zeros((slots, height - 1, width - 1), np.uint16)
        for _, tile in weights.tile_windows(window):
            part = tile.intersection(window)
            corners = Window(part.top, part.left, part.bottom + 1, part.right + 1).intersection(window)
            # Only the layers of nearby tiles are ranked, so the cost does not follow the terrain's layer count.
            near = {layer for key, _ in weights.tile_windows(corners) for layer in weights.tiles[key].ids.tolist()}
            labels = np.searchsorted(ids, sorted(near))
            quarters = planes[(labels, *corners.within(window))] >> 2
            at = (..., *part.within(window))
            by_texel[at] = strongest(quarters << 2, labels, slots + 1)[:, : part.shape[0], : part.shape[1]]
            by_cell[at] = strongest(over_corners(np.add, quarters), labels, slots)
        return by_texel, by_cell

    def weight_of(self, labels: Labels, part: Window) -> NDArray[np.uint16]:
        """The weight of `labels` [..., row, column], which cover `part`."""
        rows, columns = part.within(self.window)
        texels = np.arange(rows.start, rows.stop)[:, None] * self.window.shape[1] + np.arange(
            columns.start, columns.stop
        )
        return self.planes.take(labels.astype(np.intp) * self.planes[0].size + texels)


def strongest(planes: NDArray[np.uint16], labels: NDArray[np.intp], count: int) -> Keys:
    """The keys of the `count` strongest planes at each point; zero where there are fewer."""
    # Rounded to the nearest 256th without overflow.
    keys = (planes - (planes >> 8) + np.uint16(128)) & np.uint16(0xFF00)
    keys |= labels.astype(np.uint16)[:, None, None]
    ranked = np.zeros((count, *planes.shape[1:]), np.uint16)
    for best in ranked[: len(keys)]:
        keys.max(axis=0, out=best)
        keys *= keys != best
    return ranked * (ranked > 255)


def labels_of(keys: Keys) -> Labels:
    return keys.astype(np.uint8)
