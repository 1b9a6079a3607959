"""Cuts the ground into patches and gives each a pattern, from position alone.

The patches are the cells of a bent honeycomb, drawn once on a sheet that wraps around and is scaled to each layer's
repeat. They are of three kinds, and two of a kind never touch, so three slots can hold them all. The plain kind keeps
pattern 0 and its slot; it is drawn smaller, so that pattern 0 is not much more common than the others.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from .noise import hashed, smooth_noise
from .placement import PARTS

# In rising order of precedence, where two want one slot.
PLAIN, SECOND, FIRST = range(3)
# Even rows and columns in threes, or the kinds would not meet where the sheet wraps.
_ROWS, _COLUMNS = 28, 24
PATCH_COUNT = _ROWS * _COLUMNS
_SHEET = 512
_FRACTION_BITS = 20

# The side of a square as large as a patch, in repeats. A patch that is larger shows parts of the picture twice.
SIZE_IN_REPEATS = 1.0
# In texels. Smaller patches would be mostly cross-fade.
SMALLEST = 4.0
# A control mip on which a patch is smaller than this stays plain. A repeat is under three pixels there.
SMALLEST_ON_A_MIP = 2.5

# Added to the squared distance from a plain patch's centre, where 1 is the distance between centres.
_PLAIN_HANDICAP = 0.2
# Knots a side of each noise that bends the honeycomb, and how many patches it moves a point at most.
_BENDS = ((7, 0.8), (19, 0.3), (43, 0.15), (101, 0.05))
# What sharing a pattern costs two patches, by the square of their distance.
_CLASH = {1: 100, 3: 2, 4: 1}


def patch_size(repeat: float) -> float:
    return max(SIZE_IN_REPEATS * repeat, SMALLEST)


def strides_for(sizes: NDArray[np.float64]) -> NDArray[np.uint32]:
    """Return how far one part of a texel moves across the sheet, for patches of `sizes` texels."""
    return np.ceil(_SHEET / np.sqrt(PATCH_COUNT) / sizes / PARTS * (1 << _FRACTION_BITS)).astype(np.uint32)


def patches_at(
    rows: NDArray[np.uint32], columns: NDArray[np.uint32], ripples: NDArray[np.int8], strides: NDArray[np.uint32]
) -> NDArray[np.uint16]:
    """Find the patch of each texel, given its own stride. `ripples` hide the sheet's pixels under a large patch."""
    down, across = places = ripples.astype(np.uint32)
    places <<= _FRACTION_BITS - 7
    down += rows * strides
    across += columns * strides
    places >>= _FRACTION_BITS
    places &= _SHEET - 1
    down *= _SHEET
    down += across
    return _sheet().take(down)


@cache
def kinds() -> NDArray[np.uint8]:
    row, column = np.divmod(np.arange(PATCH_COUNT), _COLUMNS)
    return ((column - row // 2 - row) % 3).astype(np.uint8)


@cache
def patterns(count: int) -> NDArray[np.intp]:
    """Choose each patch's pattern out of `count`. In a random order, each takes the one least used around it.

    A plain patch counts as pattern 0. Last, it too is given another, for where pattern 0 must give way.
    """
    row, column = np.divmod(np.arange(PATCH_COUNT), _COLUMNS)
    steps = [(down - 2, along - 2) for down, along in np.ndindex(5, 5)]
    around = np.array([_number(row + down, column - row // 2 + along) for down, along in steps]).T
    clashes = np.array([_CLASH.get(down**2 + down * along + along**2, 0) for down, along in steps])
    costs = hashed(np.arange(PATCH_COUNT * count), 20).reshape(PATCH_COUNT, count).astype(np.float64)
    chosen = np.zeros(PATCH_COUNT, np.intp)
    plain = kinds() == PLAIN
    for patch in np.lexsort((hashed(np.arange(PATCH_COUNT), 21), ~plain)):
        if not plain[patch]:
            chosen[patch] = costs[patch].argmin()
        costs[around[patch], chosen[patch]] += clashes
    costs[:, 0] = np.inf
    for patch in np.flatnonzero(plain):
        chosen[patch] = costs[patch].argmin()
        costs[around[patch], chosen[patch]] += clashes
    return chosen


def _number(row: NDArray, along: NDArray) -> NDArray:
    """Number the patch at a point of the honeycomb, whose second axis leans by half a patch a row."""
    return row % _ROWS * _COLUMNS + (along + row // 2) % _COLUMNS


@cache
def _sheet() -> NDArray[np.uint16]:
    fractions = np.arange(_SHEET, dtype=np.float32) / _SHEET
    row = fractions[:, None] * _ROWS + _bend(salt=4)
    along = fractions * _COLUMNS + _bend(salt=8) - row / 2
    first_row, first_along = np.floor(row), np.floor(along)
    patches, distances = [], []
    for step_down, step_along in np.ndindex(2, 2):
        patch = _number(first_row.astype(np.int16) + step_down, first_along.astype(np.int16) + step_along)
        down, across = row - first_row - step_down, along - first_along - step_along
        handicap = np.where(kinds() == PLAIN, _PLAIN_HANDICAP, 0).astype(np.float32).take(patch)
        patches.append(patch)
        distances.append(down * down + down * across + across * across + handicap)
    return np.choose(np.argmin(distances, axis=0), patches).astype(np.uint16)


def _bend(salt: int) -> NDArray[np.float32]:
    total = np.zeros((_SHEET, _SHEET), np.float32)
    for number, (knots, amount) in enumerate(_BENDS):
        total += np.float32(amount) * smooth_noise(_SHEET, knots, salt + number)
    return total
