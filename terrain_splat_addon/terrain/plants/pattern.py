"""The places where a plant may stand, over an endless plane.

One square of Poisson-disk points wraps around at its edges, so its copies keep their spacing wherever they meet. Each
copy ranks the points in its own order, and a density takes those below some rank. Paint only ever thins this pattern.
So no plant depends on another, and any window gives the same plants as the whole.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...base.arrays import smoothstep
from ..model.scatter import Scatter
from ..model.spec import Rect

Bits = NDArray[np.uint32]
Numbers = NDArray[np.float64]

# The square has this many cells a side, each so small that it holds one point at most.
_CELLS = 96
# This is the square's side, in least distances.
_SIDE = _CELLS / math.sqrt(2)
_ROUNDS = 24
# Positions end in single precision, which must not bring two plants too close.
_MARGIN = 1.002
# Full clumping puts all the plants on one part in this many of the ground.
_CLUMP_PEAK = 3


class Candidates(NamedTuple):
    x: Numbers
    y: Numbers
    # One stands where the ground has more than this share of the kind's density.
    ranks: Numbers
    # All else that is random about a plant follows from this.
    ids: Bits


def hashed(*keys: NDArray[np.integer] | int) -> Bits:
    """Mix whole numbers into random bits. Unlike numpy's generators, this is the same in every version."""
    bits = np.zeros(1, np.uint32)
    for key in keys:
        bits = (bits + np.uint32(0x9E3779B1)) ^ np.asarray(key).astype(np.uint32)
        for shift, factor in (16, 0x7FEB352D), (15, 0x846CA68B):
            bits ^= bits >> np.uint32(shift)
            bits *= np.uint32(factor)
        bits ^= bits >> np.uint32(16)
    return bits


def uniform(*keys: NDArray[np.integer] | int) -> Numbers:
    """Return numbers from 0 up to 1."""
    return hashed(*keys) * 2.0**-32


@cache
def _square() -> NDArray[np.complex128]:
    """Return points that are at least 1 apart, in random order. Darts in cells three apart cannot hit each other."""
    points = np.full((_CELLS, _CELLS), np.nan, np.complex128)
    cells = np.arange(_CELLS**2).reshape(points.shape)
    down, across = np.mgrid[-2:3, -2:3].reshape(2, 1, -1)
    for throw in range(9 * _ROUNDS):
        group = cells[throw // 3 % 3 :: 3, throw % 3 :: 3].ravel()
        # Early rounds throw few darts, so that the first group of cells does not show as a lattice.
        group = group[np.isnan(points.ravel()[group]) & (uniform(throw, 0, group) < 0.2 * (1 + throw // 9))]
        row, column = np.divmod(group[:, None], _CELLS)
        darts = uniform(throw, 1, group) + 1j * uniform(throw, 2, group)
        others = points[(row + down) % _CELLS, (column + across) % _CELLS] + across + 1j * down
        free = ~(np.abs(others - darts[:, None]) < math.sqrt(2)).any(axis=1)
        points.ravel()[group[free]] = darts[free]
    filled = cells[~np.isnan(points)]
    filled = filled[np.argsort(hashed(filled))]
    return (points.ravel()[filled] + filled % _CELLS + 1j * (filled // _CELLS)) / math.sqrt(2)


class Pattern:
    """A pattern gives one kind's candidates. Lengths are metres."""

    def __init__(self, kind: Scatter) -> None:
        self._kind = kind
        packing = len(_square()) / _SIDE**2
        peak = 1 + (_CLUMP_PEAK - 1) * kind.clumping
        # A power of two leaves the plants where they are while the density changes a little.
        loose = 2.0 ** math.floor(math.log2(packing / (2 * peak * max(kind.density, 1e-9))) / 2)
        # With a far smaller spacing, most copies of the square would hold no plant.
        self._distance = kind.spacing * _MARGIN if kind.spacing > loose / 16 else loose
        capacity = packing / self._distance**2
        # The spacing may leave no room for the density that was asked for.
        self.density = min(kind.density, capacity)
        self._per_square = self.density / capacity * len(_square())
        self._taken = min(math.ceil(self._per_square * peak), len(_square()))
        self.candidates_per_square_metre = self._taken / (_SIDE * self._distance) ** 2

    def within(self, rect: Rect) -> Candidates:
        """The rectangle's lower edges count and its upper ones do not, so neighbours share no candidate."""
        square = _square() * self._distance
        side = _SIDE * self._distance
        seed = self._kind.seed
        shift_x, shift_y = uniform(seed, np.arange(2)) * side
        columns = np.arange((rect.x_min - shift_x) // side, (rect.x_max - shift_x) // side + 1, dtype=np.int64)
        rows = np.arange((rect.y_min - shift_y) // side, (rect.y_max - shift_y) // side + 1, dtype=np.int64)
        column, row = (index.reshape(-1, 1) for index in np.meshgrid(columns, rows))
        copies = hashed(seed, column, row)
        chosen = (copies % len(square) + np.arange(self._taken)) % len(square)
        x = square.real[chosen] + (column * side + shift_x)
        y = square.imag[chosen] + (row * side + shift_y)
        inside = (x >= rect.x_min) & (x < rect.x_max) & (y >= rect.y_min) & (y < rect.y_max)
        copy, order = np.nonzero(inside)
        ids = hashed(copies[copy, 0], order)
        return Candidates(x[inside], y[inside], (order + ids * 2.0**-32) / self._per_square, ids)

    def clumps(self, x: Numbers, y: Numbers) -> Numbers | float:
        """Return what the density is multiplied by. Its mean is 1."""
        kind = self._kind
        if not kind.clumping:
            return 1.0
        across: Numbers = x / kind.clump_size
        up: Numbers = y / kind.clump_size
        # The finer noise is turned, so that neither's lattice shows.
        noise = 0.7 * _value_noise(across, up, kind.seed)
        noise += 0.3 * _value_noise(across * 1.9 + up * 1.3, up * 1.9 - across * 1.3, kind.seed + 1)
        in_clump = np.clip((noise - 0.5) / 0.16, 0, 1)
        return 1 + kind.clumping * (_CLUMP_PEAK * in_clump - 1)


def _value_noise(x: Numbers, y: Numbers, seed: int) -> Numbers:
    column, row = (np.floor(along).astype(np.int64) for along in (x, y))
    across, up = smoothstep(x - column), smoothstep(y - row)
    lower, upper = (
        uniform(seed, column, line) * (1 - across) + uniform(seed, column + 1, line) * across for line in (row, row + 1)
    )
    return lower * (1 - up) + upper * up
