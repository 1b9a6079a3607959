"""A road's centre line, prepared so that a picture can be laid along it."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from .line import CentreLine, Doubles, slope_limited

# In radians for each half width. The lines across a road turn no faster, or they would meet on it.
_FASTEST_TURN = 0.7
# A road that turns further than this within half its width is mitred there.
_SHARP_TURN = np.radians(110)
# A ribbon that turns no further than this cannot come back to itself.
_MOST_TURN = np.radians(100)
# These are in half widths: how far a ribbon runs on under the next, and how much of a loop is repeated at each end.
_OVERLAP = 0.5
_UNROLLED = 6.0
# A path runs straight on for this many metres beyond its ends.
_RUN_OUT = 1e5
_MOST_STEPS = 1 << 16
_LEAST_HALF_WIDTH = 1e-3


class Path(NamedTuple):
    """Each field has a number for each point. The first and the last point lie far beyond the road's ends."""

    distance: Doubles
    x: Doubles
    y: Doubles
    half_width: Doubles
    # In radians. It is eased round corners, and the picture's rows lie square to it.
    heading: Doubles
    # How many repeats of the picture lie before this point.
    repeats: Doubles


class Extent(NamedTuple):
    """A ribbon's first and last point on its path, and whether the road ends at each."""

    first: int
    last: int
    starts_road: bool
    ends_road: bool


def paths_of(line: CentreLine, repeats: float, step: float, returns: bool) -> Iterator[tuple[Path, list[Extent]]]:
    """Yield the paths between the line's sharp corners. A line that `returns` to itself gets several ribbons."""
    length = float(line.distances[-1])
    ranges = list(line.ground_ranges())
    steps = np.linspace(0, length, min(int(length / step) + 2, _MOST_STEPS))
    distances = np.unique(np.concatenate([line.distances, steps, np.ravel(ranges)]))
    distances = distances[np.diff(distances, prepend=-1) > 1e-4 * min(step, length)]
    x, y, _, radius = line.at(distances).T
    half_width = np.maximum(radius * line.half_width, _LEAST_HALF_WIDTH)
    passed = np.concatenate([[0], np.cumsum(np.diff(distances) * repeats / (half_width[1:] + half_width[:-1]))])
    usual = float(np.median(half_width))
    rows = np.column_stack([distances, x, y, half_width, passed])
    if line.closed:
        # A whole number of repeats lets the picture meet itself.
        rows[:, 4] *= max(round(passed[-1]), 1) / passed[-1]
        lap = np.array([length, 0, 0, 0, rows[-1, 4]])
        rows = np.concatenate([rows[:-1] - lap, rows, rows[1:] + lap])
        rows = rows[np.abs(rows[:, 0] - length / 2) < length / 2 + _UNROLLED * usual + step]
    for start, end in pairwise([0, *_sharp_corners(rows, usual), len(rows) - 1]):
        path = _path(rows[start : end + 1], usual)
        extents = []
        for low, high in ranges:
            if min(high, rows[end, 0]) - max(low, rows[start, 0]) > 1e-3 * min(step, length):
                ends = not (line.closed and low == 0), not (line.closed and high == length)
                extents += _extents(path, (low, high), ends, _OVERLAP * usual, returns or line.closed)
        if extents:
            yield path, extents


def _headings(rows: Doubles) -> Doubles:
    ways = np.diff(rows[:, 1:3], axis=0)
    return np.unwrap(np.arctan2(ways[:, 1], ways[:, 0]))


def _sharp_corners(rows: Doubles, half_width: float) -> list[int]:
    headings = _headings(rows)
    distances = rows[:, 0]
    before, after = (
        headings[(np.searchsorted(distances, distances + way * half_width / 2) - 1).clip(0, len(headings) - 1)]
        for way in (-1, 1)
    )
    sharp = np.flatnonzero(np.abs(after - before) > _SHARP_TURN)
    corners = set()
    for run in np.split(sharp, np.flatnonzero(np.diff(sharp) > 1) + 1) if len(sharp) else ():
        turned = (headings[run.clip(max=len(headings) - 1)] - before[run[0]]) / (after[run[-1]] - before[run[0]] or 1)
        corners.add(int(run[(turned >= 0.5).argmax()]))
    return sorted(corners - {0, len(rows) - 1})


def _path(rows: Doubles, half_width: float) -> Path:
    distances = rows[:, 0]
    headings = _headings(rows)
    turned = np.concatenate([[0], np.cumsum(headings * np.diff(distances))])
    low, high = (np.clip(distances + way * half_width / 2, distances[0], distances[-1]) for way in (-1, 1))
    mean = (np.interp(high, distances, turned) - np.interp(low, distances, turned)) / (high - low)
    eased = slope_limited(mean, distances * (_FASTEST_TURN / half_width))
    beyond = []
    for end, inner, way in (0, 1, -1), (-1, -2, 1):
        density = (rows[end, 4] - rows[inner, 4]) / (distances[end] - distances[inner])
        ahead = np.array([1, np.cos(headings[end]), np.sin(headings[end]), 0, density])
        beyond.append([rows[end] + way * _RUN_OUT * ahead])
    distance, x, y, half_widths, repeats = np.concatenate([beyond[0], rows, beyond[1]]).T
    return Path(distance, x, y, half_widths, np.pad(eased, 1, "edge"), repeats)


def _extents(
    path: Path, between: tuple[float, float], ends: tuple[bool, bool], overlap: float, splits: bool
) -> list[Extent]:
    distances = path.distance[1:-1]
    cuts = [max(between[0], distances[0]), min(between[1], distances[-1])]
    starts_road = ends[0] and between[0] >= distances[0] - 1e-3 * overlap
    ends_road = ends[1] and between[1] <= distances[-1] + 1e-3 * overlap
    if splits:
        turned = np.cumsum(np.abs(np.diff(path.heading[:-1])) + 1e-9)
        low, high = np.interp(cuts, distances, turned)
        inner = np.linspace(low, high, int((high - low) / _MOST_TURN) + 2)[1:-1]
        cuts[1:1] = np.interp(inner, turned, distances).tolist()
    extents = []
    for number, (start, end) in enumerate(pairwise(cuts)):
        is_first = starts_road and number == 0
        is_last = ends_road and number == len(cuts) - 2
        first = max(int(np.searchsorted(distances, start - overlap * (not is_first), "right")) - 1, 0)
        last = min(int(np.searchsorted(distances, end + overlap * (not is_last))), len(distances) - 1)
        extents.append(Extent(first + 1, last + 1, is_first, is_last))
    return extents
