"""Moving between texels and cells, and cutting the terrain into blocks that are fixed in place."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..terrain.weights.grid import Window


def over_corners(combine: np.ufunc, planes: NDArray) -> NDArray:
    """Combine each 2 x 2 square of the last two axes, which shrink by one: from texels to cells."""
    rows = combine(planes[..., :-1, :], planes[..., 1:, :])
    return combine(rows[..., :-1], rows[..., 1:])


def framed(planes: NDArray) -> NDArray:
    """Repeat the border of the last two axes, so that `over_corners` goes from cells to texels."""
    result = np.empty((*planes.shape[:-2], planes.shape[-2] + 2, planes.shape[-1] + 2), planes.dtype)
    result[..., 1:-1, 1:-1] = planes
    result[..., 0, 1:-1], result[..., -1, 1:-1] = planes[..., 0, :], planes[..., -1, :]
    result[..., 0], result[..., -1] = result[..., 1], result[..., -2]
    return result


def agreed(cells: NDArray) -> tuple[NDArray, NDArray[np.bool_]]:
    """Return, for each texel and slot, the layer that its cells name, and whether they all name the same one."""
    cells = framed(cells)
    layers = over_corners(np.maximum, cells)
    return layers, layers == over_corners(np.minimum, cells)


def crop_cells(cells: NDArray, window: Window, part: Window) -> NDArray:
    """Cut the cells between the texels of `part` out of those of `window`."""
    return cells[(..., *Window(part.top, part.left, part.bottom - 1, part.right - 1).within(window))]


def from_corner(window: Window, other: Window) -> Window:
    """Return `window`, counted from the first texel of `other`."""
    return window.moved(-other.top, -other.left)


class Blocks(NamedTuple):
    """Squares of `size`, one of which starts at row and column `offset` of the terrain."""

    size: int
    offset: int = 0

    def covering(self, window: Window) -> Window:
        """Round `window` out to whole blocks."""
        top, left = (edge - (edge - self.offset) % self.size for edge in window[:2])
        bottom, right = (edge + (self.offset - edge) % self.size for edge in window[2:])
        return Window(top, left, bottom, right)
