"""Local search that wins back the weight which the first arrangement loses, and closes its seams.

The cells between blocks are frozen, which bounds how far a change can travel. Each pass moves the blocks.
"""

from itertools import count

import numpy as np
from numpy.typing import NDArray

from ..weights.grid import Window
from .align import Indices
from .board import Board
from .lattice import Blocks
from .painted import Keys, Labels, Painted

# The blocks of each pass, and the heat of each of its sweeps: how readily a texel makes a claim that loses a little.
PASSES = ((Blocks(16, 8), (24, 12)), (Blocks(16, 0), (8, 0)), (Blocks(16, 4), (0, 0)))
# How far outside its blocks a pass looks.
SEARCH_MARGIN = 2
# Seams get up to this many more sweeps after each pass.
MENDING_SWEEPS = 200
# After this many, a texel with a seam mostly settles for a layer that is not its own.
PATIENCE = 3
MENDING_HEAT = 50
# Texels judged at once: small enough for the processor's cache.
BATCH = 1024
# Texels in the same one of these rows and columns, modulo 3, do not affect each other's claims.
_PHASES = ((0, 0), (1, 1), (2, 2), (0, 1), (1, 2), (2, 0), (0, 2), (1, 0), (2, 1))


def search(painted: Painted, by_texel: Keys, cells: Labels, window: Window, parts: list[Window]) -> Labels:
    """Improve the `cells` between the texels of `window`, with each pass confined to one of `parts`."""
    # Two slots cannot close every seam.
    mendable = len(cells) > 2
    board = Board(painted, by_texel, cells, window)
    for number, ((blocks, heats), part) in enumerate(zip(PASSES, parts, strict=True)):
        phases = _phases(blocks, part, board.window)
        if mendable:
            # A seam pushed onto a border would be out of this pass's hands.
            rows, columns = _clear_of_borders(blocks, board.window)
            board.guard(~(rows[:, None] & columns))
        salts = count(number << 8)
        for heat in heats:
            _sweep(board, phases, next(salts), heat)
        if mendable:
            _mend(board, phases, next(salts))
    return board.cells()


def _clear_of_borders(blocks: Blocks, window: Window) -> list[NDArray[np.bool_]]:
    """Which rows and which columns of texels touch no frozen cell."""
    return [(np.arange(window[axis], window[axis + 2]) - blocks.offset + 1) % blocks.size > 1 for axis in (0, 1)]


def _phases(blocks: Blocks, part: Window, board: Window) -> list[Indices]:
    """The texels of `part` that may claim, in groups that can do so at once."""
    rows, columns = (np.flatnonzero(clear) + part[axis] for axis, clear in enumerate(_clear_of_borders(blocks, part)))
    return [
        (
            (rows[rows % 3 == row, None] - board.top) * board.shape[1] + columns[columns % 3 == column] - board.left
        ).ravel()
        for row, column in _PHASES
    ]


def _sweep(board: Board, phases: list[Indices], salt: int, heat: int) -> None:
    for phase in phases:
        texels = phase[np.flatnonzero(board.awake.take(phase) & (board.lacking.take(phase) > 0))]
        board.awake[texels] = heat > 0
        for start in range(0, len(texels), BATCH):
            board.claim(texels[start : start + BATCH], salt, heat)


def _mend(board: Board, phases: list[Indices], first_salt: int) -> None:
    phase_of = np.full(len(board.awake), -1, np.int8)
    for number, phase in enumerate(phases):
        phase_of[phase] = number
    seams = np.concatenate([board.seams_among(phase) for phase in phases])
    for salt in range(first_salt, first_salt + MENDING_SWEEPS):
        for number in range(len(phases)):
            if not len(seams):
                return
            due = phase_of[seams] == number
            if due.any():
                touched = board.claim(
                    seams[due], salt, MENDING_HEAT, borrow=salt - first_salt > PATIENCE and salt % 4 > 0
                )
                board.raise_price(board.seams_among(seams[due]))
                seams = np.unique(board.seams_among(np.concatenate([seams, touched])))
                seams = seams[phase_of[seams] >= 0]
