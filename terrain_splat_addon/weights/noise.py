"""Seeded value noise on a grid of points."""

import numpy as np
from numpy.typing import NDArray

_OCTAVES = ((1.0, 0.8), (2.13, 0.4), (4.37, 0.2))


def fractal_noise(x: NDArray[np.float64], y: NDArray[np.float64], seed: int) -> NDArray[np.float32]:
    """Roughly -1..1 at [y, x], with its largest features one unit across. A point's value ignores the others."""
    total = np.zeros((len(y), len(x)), np.float32)
    for octave, (frequency, amplitude) in enumerate(_OCTAVES):
        columns, left, across = _lattice(x * frequency + 0.37 * octave)
        rows, upper, down = _lattice(y * frequency + 0.61 * octave)
        values = _hashed(columns, rows, seed * len(_OCTAVES) + octave) * np.float32(amplitude)
        lines = values[:, left] + (values[:, left + 1] - values[:, left]) * across
        total += lines[upper] + np.diff(lines, axis=0)[upper] * down[:, None]
    return total


def _lattice(points: NDArray[np.float64]) -> tuple[NDArray[np.int64], NDArray[np.intp], NDArray[np.float32]]:
    """The lattice lines in use, the one before each point, and the eased way from there to the next."""
    before = np.floor(points).astype(np.int64)
    lines = np.union1d(before, before + 1)
    fraction = (points - before).astype(np.float32)
    return lines, np.searchsorted(lines, before), fraction * fraction * (3 - 2 * fraction)


def _hashed(columns: NDArray[np.int64], rows: NDArray[np.int64], seed: int) -> NDArray[np.float32]:
    bits = columns.astype(np.uint32) * np.uint32(0x9E3779B1) + rows.astype(np.uint32)[:, None] * np.uint32(0x85EBCA77)
    bits += np.uint32(seed * 0xC2B2AE3D % 2**32)
    for shift, factor in (16, 0x7FEB352D), (15, 0x846CA68B):
        bits = (bits ^ (bits >> np.uint32(shift))) * np.uint32(factor)
    return (bits >> np.uint32(8)).astype(np.float32) * np.float32(2.0**-23) - 1
