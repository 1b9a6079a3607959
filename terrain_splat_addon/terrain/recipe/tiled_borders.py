"""What the borders of a map's tiles tell: which way the rows run, and how many pixels neighbours share."""

import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from ...pictures.images.color import Floats
from .tiled_namings import Numbers

MAX_FOUND_OVERLAP = 128
_SAMPLES = 128
# Two lines are the same if they differ by less than this share of the step between neighbouring pixels.
_SAME = 0.2
# Two lines lie next to each other below the first share, and far apart above the second.
_NEXT = 1.25
_APART = 6
# How much better than the other one a direction must fit, as the logarithm of a ratio.
_DECISIVE = 0.5


class Rim(NamedTuple):
    """Samples along each side of a picture, as [pixels inward, sample]."""

    top: Floats
    bottom: Floats
    left: Floats
    right: Floats


class Seam(NamedTuple):
    """Two tiles, and the sides of them that would meet."""

    tiles: tuple[Numbers, Numbers]
    first: Floats
    second: Floats

    def gap(self, overlap: int) -> float:
        return float(np.abs(self.first[max(overlap - 1, 0)] - self.second[0]).mean())

    def step(self) -> float:
        return max(float(np.abs(side[0] - side[1]).mean()) for side in (self.first, self.second))

    def shows_overlap(self) -> bool:
        """Tell whether this seam can show if the tiles share a line.

        A flat side matches any flat line, and a side matches its mirror image either way.
        """
        if not all(np.any(side[0] != side[1]) for side in (self.first, self.second)):
            return False
        return float(np.abs(self.first[:2] - self.second[:2]).mean(axis=(1, 2)).max()) > _SAME * self.step() / 10

    def evidence(self, overlap: int, slack: float) -> float:
        """Positive if the sides go on from each other better than unrelated ground would, and negative if worse.

        A border with nothing on it gives 0.
        """
        shared = min(overlap, len(self.second) - 1)
        miss = float(np.abs(2 * self.first[0] - self.first[1] - self.second[shared]).mean())
        miss = (miss + self.gap(overlap)) / 2 if overlap else min(miss, (miss + self.gap(0)) / 2)
        relief = sum(float(side[0].std(axis=-1).mean()) for side in (self.first, self.second)) / 2
        return math.log((max(relief, self.step()) + slack) / (miss + slack))


def rim_of(planes: Floats, overlap: int | None) -> Rim:
    """Return the rim of a tile whose axes are channel, row and column."""
    depth = max(min(MAX_FOUND_OVERLAP, min(planes.shape[1:]) // 2) if overlap is None else overlap + 1, 2)
    rows, columns = planes.transpose(1, 0, 2), planes.transpose(2, 0, 1)
    sides = (side[:depth] for side in (rows, rows[::-1], columns, columns[::-1]))
    return Rim(*(side[..., :: 1 + side.shape[-1] // _SAMPLES].copy() for side in sides))


def _seams_across(rims: Mapping[Numbers, Rim]) -> Iterator[Seam]:
    for (x, y), rim in rims.items():
        if east := rims.get((x + 1, y)):
            yield Seam(((x, y), (x + 1, y)), rim.right, east.left)


def _seams_along(rims: Mapping[Numbers, Rim], *, with_rows: bool) -> Iterator[Seam]:
    for (x, y), rim in rims.items():
        if other := rims.get((x, y + 1)):
            sides = (rim.bottom, other.top) if with_rows else (rim.top, other.bottom)
            yield Seam(((x, y), (x, y + 1)), *sides)


def _seams(rims: Mapping[Numbers, Rim], *, with_rows: bool) -> list[Seam]:
    return [*_seams_across(rims), *_seams_along(rims, with_rows=with_rows)]


def found_overlap(rims: Mapping[Numbers, Rim], side: int) -> int | None:
    """Return the overlap that most seams show, or None if the borders are all plain."""
    best = []
    for with_rows in True, False:
        if telling := [seam for seam in _seams(rims, with_rows=with_rows) if seam.shows_overlap()]:
            overlaps = range(1, len(telling[0].first) + 1)
            gaps = np.array([[seam.gap(overlap) for overlap in overlaps] for seam in telling])
            gaps /= np.array([seam.step() for seam in telling])[:, None]
            typical = np.sort(gaps, axis=0)[(len(telling) - 1) // 2]
            if typical[0] < _NEXT:
                # The tiles go on from each other as they are, so a match further in is a pattern that repeats.
                typical = typical[:2]
            best.append((float(typical.min()), overlaps[int(typical.argmin())]))
    if not best:
        return None
    gap, overlap = min(best)
    # A ridge along the border looks much like a shared edge, which a tile of an even side seldom has.
    is_doubtful = overlap == 1 and side % 2 == 0
    return overlap if gap < (_SAME / 10 if is_doubtful else _SAME) else 0


def runs_with_rows(rims: Mapping[Numbers, Rim], overlap: int, slack: float) -> bool | None:
    """Whether the tile with the next Y number goes on below a picture's last row. None if the borders do not tell.

    Differences within `slack` count for nothing.
    """
    below, above = (
        [seam.evidence(overlap, slack) for seam in _seams_along(rims, with_rows=way)] for way in (True, False)
    )
    worse, better = sorted([below, above], key=sum)
    # Ground that repeats, or is its own mirror image, joins well in both ways.
    joins_both_ways = sum(worse) > 0.75 * sum(better) and min(worse, default=0) >= 0
    return None if joins_both_ways or sum(better) - sum(worse) < _DECISIVE else better is below


def broken_seam(rims: Mapping[Numbers, Rim], overlap: int, slack: float, *, with_rows: bool) -> Seam | None:
    """Return the worst seam whose sides differ by much more than the pixels beside it do, and by more than `slack`."""
    seams = _seams(rims, with_rows=with_rows)
    broken = [seam for seam in seams if seam.gap(overlap) > _APART * seam.step() + slack]
    return max(broken, key=lambda seam: seam.gap(overlap), default=None)
