"""Randomness that every numpy repeats: integer hashes, and float steps that are each exactly rounded."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from ...base.arrays import smoothstep
from .placement import PARTS

_RIPPLE_SIZE = 128


def hashed(numbers: NDArray[np.integer], salt: int) -> NDArray[np.float32]:
    """Hash each of `numbers` to a value from -1 to 1."""
    bits = numbers.astype(np.uint32) + np.uint32((salt + 1) * 0x9E3779B1 & 0xFFFFFFFF)
    for multiplier in (0x2C1B3C6D, 0x297A2D39):
        bits = (bits ^ bits >> 15) * np.uint32(multiplier)
    return (bits >> 16).astype(np.float32) / np.float32(1 << 15) - np.float32(1)


def smooth_noise(size: int, knots: int, salt: int) -> NDArray[np.float32]:
    """Make a square of values from -1 to 1 that wraps around, with `knots` random ones a side."""
    values = hashed(np.arange(knots * knots), salt).reshape(knots, knots)
    before, remainder = np.divmod(np.arange(size) * knots, size)
    along = (remainder / size).astype(np.float32)[:, None]
    along = smoothstep(along)
    for _ in range(2):
        values = (values[before] * (1 - along) + values[(before + 1) % knots] * along).T
    return values


def ripples(rows: NDArray[np.uint32], columns: NDArray[np.uint32]) -> NDArray[np.int8]:
    """Return two fine noises at these places, as [2, row, column]. They keep outlines from running straight."""
    return _ripples().take(columns // PARTS % _RIPPLE_SIZE, axis=2).take(rows // PARTS % _RIPPLE_SIZE, axis=1)


@cache
def _ripples() -> NDArray[np.int8]:
    planes = [
        80 * smooth_noise(_RIPPLE_SIZE, 17, salt) + 47 * smooth_noise(_RIPPLE_SIZE, 47, salt + 2) for salt in (0, 1)
    ]
    return np.array(planes).astype(np.int8)
