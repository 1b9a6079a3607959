"""Seeded value noise on a grid of points."""

import numpy as np
from numpy.typing import NDArray

from ...base.arrays import smoothstep

_OCTAVES = ((1.0, 0.8), (2.13, 0.4), (4.37, 0.2))
# A lattice of up to this many points is drawn once. A finer one is drawn again for each band of rows, to spare memory.
_MOST_KEPT = 1 << 17


class FractalNoise:
    """Roughly -1..1 at [y, x], with its largest features one unit across. A point's value ignores the others."""

    def __init__(self, x: NDArray[np.float64], y: NDArray[np.float64], seed: int) -> None:
        self._seed = seed
        self._lattices = [
            (_lattice(x * frequency + 0.37 * octave), _lattice(y * frequency + 0.61 * octave))
            for octave, (frequency, _) in enumerate(_OCTAVES)
        ]
        self._kept: dict[int, NDArray[np.float32]] = {}

    def rows(self, wanted: slice) -> NDArray[np.float32]:
        total = self._octave(0, wanted)
        for octave in range(1, len(_OCTAVES)):
            total += self._octave(octave, wanted)
        return total

    def _octave(self, octave: int, wanted: slice) -> NDArray[np.float32]:
        (_, left, across), (_, upper, down) = self._lattices[octave]
        upper, first = upper[wanted], upper[wanted].min()
        values = self._values(octave, slice(first, upper.max() + 2))
        lines = (values[:, 1:] - values[:, :-1]).take(left, axis=1, mode="clip")
        lines *= across
        lines += values.take(left, axis=1, mode="clip")
        result = (lines[1:] - lines[:-1]).take(upper - first, axis=0)
        result *= down[wanted, None]
        result += lines.take(upper - first, axis=0)
        return result

    def _values(self, octave: int, lines: slice) -> NDArray[np.float32]:
        """Return the values at some rows of an octave's lattice."""
        (columns, *_), (rows, *_) = self._lattices[octave]
        seed = self._seed * len(_OCTAVES) + octave
        amplitude = np.float32(_OCTAVES[octave][1])
        if len(rows) * len(columns) > _MOST_KEPT:
            return _hashed(columns, rows[lines], seed) * amplitude
        if octave not in self._kept:
            self._kept[octave] = _hashed(columns, rows, seed) * amplitude
        return self._kept[octave][lines]


def noise_at(x: NDArray[np.float64], y: NDArray[np.float64], seed: int) -> NDArray[np.float32]:
    """Return the same noise at loose points."""
    total = np.zeros(len(x), np.float32)
    for octave, (frequency, amplitude) in enumerate(_OCTAVES):
        columns, left, across = _lattice(x * frequency + 0.37 * octave)
        rows, upper, down = _lattice(y * frequency + 0.61 * octave)
        for right, below in (0, 0), (0, 1), (1, 0), (1, 1):
            values = _hashed(columns[left + right, None], rows[upper + below], seed * len(_OCTAVES) + octave)[:, 0]
            total += values * np.abs(1 - right - across) * np.abs(1 - below - down) * np.float32(amplitude)
    return total


def _lattice(points: NDArray[np.float64]) -> tuple[NDArray[np.int64], NDArray[np.intp], NDArray[np.float32]]:
    """Return the lattice lines in use, the one before each point, and the eased way from there to the next."""
    before = np.floor(points).astype(np.int64)
    lines = np.union1d(before, before + 1)
    return lines, np.searchsorted(lines, before), smoothstep((points - before).astype(np.float32))


def _hashed(columns: NDArray[np.int64], rows: NDArray[np.int64], seed: int) -> NDArray[np.float32]:
    bits = columns.astype(np.uint32) * np.uint32(0x9E3779B1) + rows.astype(np.uint32)[:, None] * np.uint32(0x85EBCA77)
    bits += np.uint32(seed * 0xC2B2AE3D % 2**32)
    for shift, factor in (16, 0x7FEB352D), (15, 0x846CA68B):
        bits ^= bits >> np.uint32(shift)
        bits *= np.uint32(factor)
    return (bits >> np.uint32(8)).astype(np.float32) * np.float32(2.0**-23) - 1
