"""All the roads that shape the ground, as one table of short segments."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...base.arrays import ranges
from .boxes import Numbers, pairs_in_boxes
from .line import CentreLine, Doubles

# Points closer than this are dropped, unless the line turns by this many radians between them.
_SHORTEST = 0.25
_TURN = 0.05
# Longer segments are split, so that their boxes are tight and their heights can follow the ground.
LONGEST = 4.0
_MOST_PARTS = 4096
SECTIONS = ("round", "v", "flat")


def evened(line: CentreLine) -> CentreLine:
    """Return the line with segments that are neither very short nor long."""
    lengths = np.diff(line.distances)
    if not line.distances[-1]:
        return replace(line, points=line.points[[0, -1]])
    moving = np.flatnonzero(lengths > 0)
    ways = np.diff(line.points[:, :3], axis=0)[moving]
    bearings = np.unwrap(np.arctan2(ways[:, 1], ways[:, 0]))
    turns = np.abs(np.diff(bearings)) + np.abs(np.diff(np.arctan(ways[:, 2] / lengths[moving])))
    corners = line.distances[moving[1:]]
    progress = np.floor(corners / _SHORTEST + np.cumsum(turns) / _TURN)
    kept = np.concatenate([[0], corners[np.diff(progress, prepend=0) > 0], line.distances[-1:]])
    parts = np.minimum(np.ceil(np.diff(kept) / LONGEST), _MOST_PARTS).astype(np.intp)
    owners, places = ranges(parts)
    distances = np.append(kept[owners] + np.diff(kept)[owners] * places / parts[owners], kept[-1])
    span_ends = np.array([span[1:] for span in line.spans]).reshape(-1, 2)
    distances = np.union1d(distances, span_ends)
    result = replace(line, points=line.at(distances))
    moved = result.distances[np.searchsorted(distances, span_ends)].tolist()
    spans = (span._replace(start=start, end=end) for span, (start, end) in zip(line.spans, moved, strict=True))
    return replace(result, spans=tuple(spans))


class Feet(NamedTuple):
    """For pairs of a point and a segment, the place on the segment that is nearest to the point."""

    # From 0 at the segment's start to 1 at its end.
    share: Doubles
    distance: Doubles
    # From the centre line to the road's edge, and to the outer edge of its shoulder.
    half_width: Doubles
    flat_width: Doubles


@dataclass(frozen=True, eq=False)
class Network:
    """The last axis of each array runs over the segments that lie on the ground."""

    lines: Sequence[CentreLine]
    # The position of a segment's line, and of its first point in that.
    line: Numbers
    point: Numbers
    # X, Y, Z and the radius at its start, and their change up to its end.
    start: Doubles
    way: Doubles
    # The line's direction at each end, halfway between those of two segments. It is zero where the road ends.
    entering: Doubles
    leaving: Doubles
    # For the bridge or tunnel before it and that after it: A, B and C, where A x + B y + C is how far one is into it.
    abutments: Doubles
    half_width: Doubles
    shoulder: Doubles
    bank: Doubles
    camber: Doubles
    depth: Doubles
    section: Doubles
    refines: Doubles

    @classmethod
    def of(cls, lines: Sequence[CentreLine]) -> "Network":
        """Make the table from lines that `evened` has returned."""
        runs = [(number, *_run(line, *ends)) for number, line in enumerate(lines) for ends in line.ground_ranges()]
        empty = (0, np.zeros(0, np.intp), *(np.zeros((0, width)) for width in (4, 4, 2, 2, 6)))
        numbers, *columns = zip(empty, *runs, strict=True)
        owner = np.repeat(numbers, list(map(len, columns[0])))
        settings = [
            (width, road.shoulder, road.bank, road.camber, road.depth, SECTIONS.index(road.section), road.refine)
            for width, road in ((line.half_width, line.road) for line in lines)
        ]
        arrays = [np.ascontiguousarray(np.concatenate(column).T) for column in columns]
        return cls(lines, owner, *arrays, *np.array(settings, float).reshape(-1, 7).T[:, owner])

    def boxes(self, margin: Doubles | float) -> tuple[Doubles, Doubles]:
        """Return the low and high corners of a box around each segment, its shoulders and a margin."""
        ends = np.stack([self.start, self.start + self.way])
        reach = ends[:, 3].max(axis=0) * (self.half_width + self.shoulder) + margin
        return (ends[:, :2].min(axis=0) - reach).T, (ends[:, :2].max(axis=0) + reach).T

    def pairs(self, x: NDArray, y: NDArray, margin: Doubles | float) -> Iterator[tuple[Numbers, Numbers]]:
        """Yield batches of (point, segment), with all those where the point is within `margin` of the shoulder."""
        return pairs_in_boxes(x, y, *self.boxes(margin))

    def within(self, low: Doubles, high: Doubles) -> Iterator[NDArray]:
        """Yield all that shapes the ground within a box, for a digest."""
        first, last = self.boxes(self.bank)
        near = ((first <= high) & (last >= low)).all(axis=1)
        yield from (getattr(self, field.name)[..., near] for field in fields(self)[3:])
        yield from (line.points for line in self.lines if line.filled)

    def feet(self, x: NDArray, y: NDArray, segments: Numbers) -> Feet:
        start_x, start_y, _, radius = self.start.take(segments, axis=1)
        way_x, way_y, _, widening = self.way.take(segments, axis=1)
        across = x - start_x
        up = y - start_y
        share = ((across * way_x + up * way_y) / np.maximum(way_x * way_x + way_y * way_y, 1e-20)).clip(0, 1)
        across -= share * way_x
        up -= share * way_y
        radius += share * widening
        half_width = radius * self.half_width[segments]
        return Feet(
            share, np.sqrt(across * across + up * up), half_width, half_width + radius * self.shoulder[segments]
        )


def _run(line: CentreLine, start: float, end: float) -> tuple[NDArray, ...]:
    """Return the columns of the segments between two distances."""
    first = int(np.searchsorted(line.distances, start))
    last = max(int(np.searchsorted(line.distances, end)), first + 1)
    points = line.points[first : last + 1]
    ways = np.diff(points, axis=0)
    directions = _unit(ways[:, :2])
    tangents = np.zeros((len(points), 2))
    tangents[1:-1] = _unit(directions[:-1] + directions[1:])
    if line.closed and not line.spans:
        tangents[[0, -1]] = _unit(directions[:1] + directions[-1:])
    abutments = np.zeros((len(ways), 6))
    reach = points[:, 3].max() * (line.half_width + line.road.shoulder) + line.road.bank
    if start > 0:
        near = line.distances[first:last] - start < reach
        abutments[near, :3] = *-directions[0], directions[0] @ points[0, :2]
    if end < line.distances[-1]:
        near = end - line.distances[first + 1 : last + 1] < reach
        abutments[near, 3:] = *directions[-1], -directions[-1] @ points[-1, :2]
    return np.arange(first, last), points[:-1], ways, tangents[:-1], tangents[1:], abutments


def _unit(vectors: Doubles) -> Doubles:
    return vectors / np.maximum(np.hypot(*vectors.T), 1e-20)[:, None]
