"""Solve a whole terrain, or a part of it.

Every step works on blocks that are fixed on the terrain, so any window can be solved on its own, from a
margin of weights around it, to the same bytes.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise, product

import numpy as np

from ..terrain.weights.grid import WeightGrid, Window
from .arrange import BLOCKS, CORRIDOR, arrange
from .control import Control
from .lattice import crop_cells, from_corner
from .painted import Painted
from .search import parts_for, reached_by_search, search
from .shares import SHARES_REACH, write_shares

# Texels a side that are solved at once. More wastes less on margins, but takes more memory.
CHUNK = 1400
# Small enough for the processor's cache.
SHARES_CHUNK = 256


def solve(weights: WeightGrid, slots: int, progress: Callable[[float], None] | None = None) -> Control:
    """Return the control maps for `weights`. `progress` is told the share done, up to 1."""
    return solve_part(weights, slots, weights.window, progress)


def solve_part(
    weights: WeightGrid, slots: int, part: Window, progress: Callable[[float], None] | None = None
) -> Control:
    """Return one window of what `solve` would give. `weights` needs only the blocks of `window_read_for`."""
    shape = (*part.shape, slots)
    control = Control(np.empty(shape, np.uint16), np.empty(shape, np.uint8))
    chunks = split(part, CHUNK)
    for number, chunk in enumerate(chunks):
        for done in _solve_chunk(control, weights, chunk, part):
            if progress:
                progress((number + done) / len(chunks))
    return control


def window_read_for(target: Window, bounds: Window) -> Window:
    """Return the window of weights that `target` depends on."""
    _, needed = parts_for(target.grown(SHARES_REACH), bounds)
    top, left, bottom, right = BLOCKS.covering(needed.grown(CORRIDOR))
    return Window(top, left, bottom + 1, right + 1).intersection(bounds)


def _reached_by(edited: Window) -> Window:
    return reached_by_search(BLOCKS.covering(edited.grown(1)).grown(CORRIDOR)).grown(SHARES_REACH)


_REACHED = [_reached_by(Window(at, at, at + 1, at + 1)) for at in range(BLOCKS.size)]
# An edit changes no byte more than this many texels away.
REACH = max(max(at - reached.top, reached.bottom - 1 - at) for at, reached in enumerate(_REACHED))


def _solve_chunk(control: Control, weights: WeightGrid, target: Window, held: Window) -> Iterator[float]:
    """Write `target` into `control`, which holds the texels of `held`, and yield the share that is done."""
    # Work backward from the target to what each step needs of the one before.
    parts, needed = parts_for(target.grown(SHARES_REACH), weights.window)
    window = window_read_for(target, weights.window)
    painted = Painted.read(weights, window)
    by_texel, by_cell = painted.ranked(weights, control.slots)
    cells = crop_cells(arrange(by_texel, by_cell), window, needed)
    yield 0.5
    cells = search(painted, by_texel, cells, needed, parts)
    painted = replace(painted, window=from_corner(window, held))
    for piece in split(target, SHARES_CHUNK):
        around = piece.grown(SHARES_REACH).intersection(weights.window)
        places = from_corner(around, held), from_corner(piece, held)
        write_shares(control, painted, crop_cells(cells, needed, around), *places, fade=True)
    yield 1.0


def split(window: Window, limit: int) -> list[Window]:
    """Cut a window into even parts of up to about `limit` a side. They meet between blocks, to spare margins."""

    def spans(start: int, stop: int) -> Iterator[tuple[int, int]]:
        count = -((start - stop) // limit)
        inner = (start + (stop - start) * step // count for step in range(1, count))
        return pairwise([start, *(at - at % BLOCKS.size for at in inner), stop])

    rows, columns = spans(window.top, window.bottom), spans(window.left, window.right)
    return [Window(top, left, bottom, right) for (top, bottom), (left, right) in product(rows, columns)]
