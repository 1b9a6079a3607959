"""A sparse lattice. Each of its points is one whole number, so that a sorted list of them can be searched."""

import itertools

import numpy as np
from numpy.typing import NDArray

from ..ground.surface import Floats

Keys = NDArray[np.int64]
Numbers = NDArray[np.intp]

# These are the ways that a face can look. A layer is laid along the axis of each.
FACINGS = np.array([(1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0), (0, 0, 1), (0, 0, -1)], np.float32)
_BITS = 20
_MIDDLE = 1 << (_BITS - 1)
# This is what a step along each axis adds to a key.
STEPS = np.array([1 << 2 * _BITS, 1 << _BITS, 1], np.int64)
CORNERS = np.array(list(itertools.product((0, 1), repeat=3)))


def keys_of(places: NDArray) -> Keys:
    """`places` are whole numbers, as [point, axis]."""
    return (places.clip(1 - _MIDDLE, _MIDDLE - 2).astype(np.int64) + _MIDDLE) @ STEPS


def places_of(keys: Keys) -> NDArray[np.int64]:
    return keys[:, None] // STEPS % (1 << _BITS) - _MIDDLE


def find(ascending: Keys, keys: Keys) -> Numbers:
    """Return where each key is, or -1."""
    if not len(ascending):
        return np.full(keys.shape, -1)
    found = np.searchsorted(ascending, keys).clip(max=len(ascending) - 1)
    return np.where(ascending[found] == keys, found, -1)


def corners_around(places: NDArray) -> tuple[Keys, Floats]:
    """Return the keys and the trilinear shares of the cell that each place lies in, as [corner, place]."""
    first = np.floor(places)
    x, y, z = (np.stack([1 - part, part]) for part in (places - first).T.astype(np.float32))
    shares = (x[:, None, None] * y[:, None] * z).reshape(8, -1)
    return (CORNERS @ STEPS)[:, None] + keys_of(first), shares
