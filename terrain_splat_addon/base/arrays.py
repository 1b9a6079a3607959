"""Small operations on arrays that numpy lacks."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def ranges(counts: NDArray[np.integer]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """For ranges of these lengths laid end to end, return each item's range and its place in that."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]


def run_starts(numbers: NDArray[np.integer]) -> NDArray[np.intp]:
    """Return where each run of equal numbers starts, for `reduceat`. None of them may be negative."""
    return np.flatnonzero(np.diff(numbers, prepend=-1))


def smoothstep(share: Any) -> Any:
    """Ease values of 0..1 so that they start and end level."""
    return share * share * (3 - 2 * share)


def summed_areas(marked: NDArray[np.bool_]) -> NDArray[np.int32]:
    """Return the summed-area table of a grid, for `any_marked`."""
    return np.pad(marked, ((1, 0), (1, 0))).cumsum(0, np.int32).cumsum(1, np.int32)


def any_marked(sums: NDArray[np.int32], first: NDArray[np.intp], end: NDArray[np.intp]) -> NDArray[np.bool_]:
    """Tell which boxes hold a marked place. Their corners are [axis, box], and `end` lies just outside."""
    (top, left), (bottom, right) = first, end
    return sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left] > 0
