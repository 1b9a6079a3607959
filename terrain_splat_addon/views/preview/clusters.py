"""Changed blocks and dabs, gathered into windows that are worked on at once."""

import math
from collections.abc import Iterable, Iterator
from functools import reduce

from ...terrain.weights.grid import BlockKey, WeightGrid, Window

# Changed blocks within this many of each other are solved together.
CLUSTER = 6


def clusters(grid: WeightGrid, keys: set[BlockKey]) -> Iterator[Window]:
    """Yield windows that cover these blocks."""
    while keys:
        top, left = min(keys)
        near = {key for key in keys if key[0] < top + CLUSTER and abs(key[1] - left) < CLUSTER}
        keys = keys - near
        yield reduce(Window.union, map(grid.block_window, near))


def merged(windows: Iterable[Window]) -> list[Window]:
    """Return windows that cover these with no more texels. The dabs of one quick move overlap, and become one."""
    found: list[Window] = []
    for window in windows:
        if found and _area(found[-1].union(window)) <= _area(found[-1]) + _area(window):
            window = found.pop().union(window)
        found.append(window)
    return found


def _area(window: Window) -> int:
    return math.prod(window.shape)
