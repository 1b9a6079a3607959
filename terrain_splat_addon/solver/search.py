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
    """Whether every texel that lacks weight gets a turn, and not only those whose loss is visible."""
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
    state = SearchState(painted, by_texel, cells, window)
    for number, ((blocks, sweeps, rounds), part) in enumerate(zip(PASSES, parts, strict=True)):
        if not state.lacking.any():
            break
        free = _free(blocks, part, state.window)
        if state.slots > 2:  # Two slots cannot close every seam.
            state.guarded = ~free
        if sweeps:
            _sweep(state, free, number << 16)
        _anneal(state, free, rounds, count(number << 16 | 1 << 14))
        for seam in _mend(state, free, count(number << 16 | 1 << 15)).tolist():
            if state.slots > 2 and not state.usable_slot(seam):
                _rebuild_around(state, blocks, seam)
    return state.cells()


def parts_for(needed: Window, bounds: Window) -> tuple[list[Window], Window]:
    """Return the part that each pass must search for `needed` to come out right, and the window that they read."""
    parts: list[Window] = []
    for blocks, *_ in reversed(PASSES):
        parts.insert(0, blocks.covering(needed).intersection(bounds))
        needed = parts[0].grown(SEARCH_MARGIN).intersection(bounds)
    return parts, needed


def reached_by_search(changed: Window) -> Window:
    for blocks, *_ in PASSES:
        changed = blocks.covering(changed.grown(SEARCH_MARGIN))
    return changed


def _free(blocks: Blocks, part: Window, window: Window) -> Mask:
    """Find the texels of `part` that touch no frozen cell."""
    rows, columns = np.arange(window.top, window.bottom), np.arange(window.left, window.right)
    free_rows = ((rows - blocks.offset + 1) % blocks.size > 1) & (rows >= part.top) & (rows < part.bottom)
    free_columns = ((columns - blocks.offset + 1) % blocks.size > 1) & (columns >= part.left) & (columns < part.right)
    return (free_rows[:, None] & free_columns).ravel()


def _sweep(state: SearchState, free: Mask, salt: int) -> None:
    """Give every texel that lacks weight one claim."""
    top, left, _, _ = state.window
    height, width = state.window.shape
    for row, column in _PHASES:
        phase = np.arange((row - top) % 3, height, 3)[:, None] * width + np.arange((column - left) % 3, width, 3)
        texels = phase[state.awake.take(phase) & free.take(phase) & (state.lacking.take(phase) > 0)]
        state.awake[texels] = False
        _claim(state, texels, salt, 0)


def _anneal(state: SearchState, free: Mask, rounds: int, salts: Iterator[int]) -> None:
    """Let texels whose loss would show as a dot pass that loss around, until it falls on a faint layer."""
    texels = np.flatnonzero(state.visible_loss & free)
    for number in range(rounds):
        if not len(texels):
            return
        texels = _round(state, texels, free, salts, HEAT * (rounds - 1 - number) // rounds, nudge=number % 2 == 1)
        texels = np.unique(texels[state.visible_loss[texels]])


def _mend(state: SearchState, free: Mask, salts: Iterator[int]) -> Indices:
    """Close the seams, and the gaps in roads; returns what is left."""
    faults = np.flatnonzero(state.visible_loss & free)
    for number in range(MENDING_ROUNDS if state.slots > 2 else ROAD_ROUNDS):
        seams = state.is_seam(faults) & (state.slots > 2)
        gaps = (state.care[faults] >= ROAD_CARE) & state.visible_loss[faults] & (number < ROAD_ROUNDS)
        state.raise_price(faults[seams])
        faults = np.unique(faults[seams | gaps])
        if not len(faults):
            break
        borrow = number > PATIENCE and number % 4 == 0
        faults = _round(state, faults, free, salts, MENDING_HEAT, nudge=number % 2 == 1, borrow=borrow)
    return faults[state.is_seam(faults)]


def _round(
    state: SearchState, texels: Indices, free: Mask, salts: Iterator[int], heat: int, nudge: bool, borrow: bool = False
) -> Indices:
    """Let as many of `texels` claim as can at once; returns them with the free texels that this touched.

    With `nudge` their neighbours claim instead, which can move a spare slot out of the way.
    """
    claimants = state.nudged(texels, next(salts)) if nudge else texels
    claimants = state.far_apart(claimants[free[claimants]], next(salts))
    texels = np.concatenate([texels, *_claim(state, claimants, next(salts), heat, borrow)])
    return texels[free[texels]]


def _claim(state: SearchState, texels: Indices, salt: int, heat: int, borrow: bool = False) -> list[Indices]:
    return [state.claim(texels[start : start + BATCH], salt, heat, borrow) for start in range(0, len(texels), BATCH)]


def _rebuild_around(state: SearchState, blocks: Blocks, texel: int) -> None:
    row, column = divmod(texel, state.window.shape[1])
    row, column = row + state.window.top, column + state.window.left
    block = blocks.covering(Window(row, column, row + 1, column + 1))
    rebuild(state, block.top + 1 - state.window.top, block.left + 1 - state.window.left)
