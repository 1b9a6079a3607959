"""Local search that wins back the weight which the first arrangement loses, and closes its seams.

The cells between blocks are frozen, which bounds how far a change can travel. Each pass moves the blocks, so that
every texel is free in at least one. With three slots or more a pass leaves no seam on a free texel, and opens none
on the others.
"""

from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

import numpy as np

from ..terrain.weights.grid import Window
from .align import Indices, Mask
from .lattice import Blocks
from .lines import ROAD_CARE
from .painted import Keys, Labels, Painted
from .rebuild import SIZE, rebuild
from .search_state import SearchState


class Pass(NamedTuple):
    blocks: Blocks
    sweeps: bool
    """Whether every texel that lacks weight gets a turn, not only the sore ones."""
    rounds: int


PASSES = (Pass(Blocks(SIZE + 2, 8), True, 8), Pass(Blocks(SIZE + 2, 0), False, 14), Pass(Blocks(SIZE + 2, 4), True, 6))
# How far outside its blocks a pass looks.
SEARCH_MARGIN = 2
# How readily a texel makes a claim that loses a little, in the first round of a pass.
HEAT = 50
MENDING_ROUNDS = 400
ROAD_ROUNDS = 40
MENDING_HEAT = 100
# After this many rounds, a texel with a seam often settles for a layer that is not its own.
PATIENCE = 8
# Texels judged at once: small enough for the processor's cache.
BATCH = 1024
# Texels in the same one of these rows and columns, modulo 3, do not affect each other's claims.
_PHASES = ((0, 0), (1, 1), (2, 2), (0, 1), (1, 2), (2, 0), (0, 2), (1, 0), (2, 1))


def search(painted: Painted, by_texel: Keys, cells: Labels, window: Window, parts: list[Window]) -> Labels:
    """Improve the `cells` between the texels of `window`, with each pass confined to one of `parts`."""
    board = SearchState(painted, by_texel, cells, window)
    for number, ((blocks, sweeps, rounds), part) in enumerate(zip(PASSES, parts, strict=True)):
        if not board.lacking.any():
            break
        free = _free(blocks, part, board.window)
        if board.slots > 2:  # Two slots cannot close every seam.
            board.guarded = ~free
        if sweeps:
            _sweep(board, free, number << 16)
        _anneal(board, free, rounds, count(number << 16 | 1 << 14))
        for seam in _mend(board, free, count(number << 16 | 1 << 15)).tolist():
            if board.slots > 2 and not board.holding(seam):
                _rebuild_around(board, blocks, seam)
    return board.cells()


def parts_for(needed: Window, bounds: Window) -> tuple[list[Window], Window]:
    """The part that each pass must search for `needed` to come out right, and the window that they read."""
    parts: list[Window] = []
    for blocks, *_ in reversed(PASSES):
        parts.insert(0, blocks.covering(needed).intersection(bounds))
        needed = parts[0].grown(SEARCH_MARGIN).intersection(bounds)
    return parts, needed


def reached_by_search(changed: Window) -> Window:
    for blocks, *_ in PASSES:
        changed = blocks.covering(changed.grown(SEARCH_MARGIN))
    return changed


def _free(blocks: Blocks, part: Window, board: Window) -> Mask:
    """The texels of `part` that touch no frozen cell."""
    rows, columns = np.arange(board.top, board.bottom), np.arange(board.left, board.right)
    free_rows = ((rows - blocks.offset + 1) % blocks.size > 1) & (rows >= part.top) & (rows < part.bottom)
    free_columns = ((columns - blocks.offset + 1) % blocks.size > 1) & (columns >= part.left) & (columns < part.right)
    return (free_rows[:, None] & free_columns).ravel()


def _sweep(board: SearchState, free: Mask, salt: int) -> None:
    """Give every texel that lacks weight one claim."""
    top, left, _, _ = board.window
    height, width = board.window.shape
    for row, column in _PHASES:
        phase = np.arange((row - top) % 3, height, 3)[:, None] * width + np.arange((column - left) % 3, width, 3)
        texels = phase[board.awake.take(phase) & free.take(phase) & (board.lacking.take(phase) > 0)]
        board.awake[texels] = False
        _claim(board, texels, salt, 0)


def _anneal(board: SearchState, free: Mask, rounds: int, salts: Iterator[int]) -> None:
    """Let the sore texels, which would show as dots, push their loss around until it comes to rest on a faint layer."""
    sore = np.flatnonzero(board.sore & free)
    for number in range(rounds):
        if not len(sore):
            return
        sore = _round(board, sore, free, salts, HEAT * (rounds - 1 - number) // rounds, nudge=number % 2 == 1)
        sore = np.unique(sore[board.sore[sore]])


def _mend(board: SearchState, free: Mask, salts: Iterator[int]) -> Indices:
    """Close the seams, and the gaps in roads; returns what is left."""
    faults = np.flatnonzero(board.sore & free)
    for number in range(MENDING_ROUNDS if board.slots > 2 else ROAD_ROUNDS):
        seams = board.is_seam(faults) & (board.slots > 2)
        gaps = (board.care[faults] >= ROAD_CARE) & board.sore[faults] & (number < ROAD_ROUNDS)
        board.raise_price(faults[seams])
        faults = np.unique(faults[seams | gaps])
        if not len(faults):
            break
        borrow = number > PATIENCE and number % 4 == 0
        faults = _round(board, faults, free, salts, MENDING_HEAT, nudge=number % 2 == 1, borrow=borrow)
    return faults[board.is_seam(faults)]


def _round(
    board: SearchState, texels: Indices, free: Mask, salts: Iterator[int], heat: int, nudge: bool, borrow: bool = False
) -> Indices:
    """Let as many of `texels` claim as can at once; returns them with the free texels that this touched.

    With `nudge` their neighbours claim instead, which can move a spare slot out of the way.
    """
    claimants = board.nudged(texels, next(salts)) if nudge else texels
    claimants = board.far_apart(claimants[free[claimants]], next(salts))
    texels = np.concatenate([texels, *_claim(board, claimants, next(salts), heat, borrow)])
    return texels[free[texels]]


def _claim(board: SearchState, texels: Indices, salt: int, heat: int, borrow: bool = False) -> list[Indices]:
    return [board.claim(texels[start : start + BATCH], salt, heat, borrow) for start in range(0, len(texels), BATCH)]


def _rebuild_around(board: SearchState, blocks: Blocks, texel: int) -> None:
    row, column = divmod(texel, board.window.shape[1])
    row, column = row + board.window.top, column + board.window.left
    block = blocks.covering(Window(row, column, row + 1, column + 1))
    rebuild(board, block.top + 1 - board.window.top, block.left + 1 - board.window.left)
