"""A road's centre line."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..model.road import Road
from ..model.rule import Near, Rule
from ..rules.outline import Outline, closes, from_paths

Doubles = NDArray[np.float64]


class Span(NamedTuple):
    """A bridge or a tunnel, between two distances along the line."""

    kind: str
    start: float
    end: float


@dataclass(frozen=True, eq=False)
class CentreLine:
    # Rows of X, Y, Z and radius, from the curve's first point. A closed line repeats that at its end.
    points: Doubles
    # Half the road's width where the radius is 1. The radius multiplies it, and the shoulder.
    half_width: float
    closed: bool = False
    # Whether it is a pad, which covers its inside too.
    filled: bool = False
    road: Road = field(default_factory=Road)
    # In order, and apart from each other.
    spans: tuple[Span, ...] = ()
    # The id of the layer that lies along it, and the rule that lays it. A road that only shapes the ground has neither.
    layer: int | None = None
    rule: Rule | None = None

    @cached_property
    def distances(self) -> Doubles:
        """The distance of each point along the line, seen from above."""
        return np.concatenate([[0], np.cumsum(np.hypot(*np.diff(self.points[:, :2], axis=0).T))])

    def at(self, distances: Doubles) -> Doubles:
        return np.column_stack([np.interp(distances, self.distances, column) for column in self.points.T])

    def ground_ranges(self) -> Iterator[tuple[float, float]]:
        """Yield the distances between which the road lies on the ground."""
        ends = [0.0, *(end for span in self.spans for end in span[1:]), float(self.distances[-1])]
        return (pair for pair in zip(ends[::2], ends[1::2], strict=True) if pair[0] < pair[1] or not self.spans)

    def between(self, start: float, end: float) -> Doubles:
        inner = self.points[(start < self.distances) & (self.distances < end)]
        return np.concatenate([self.at(np.array([start])), inner, self.at(np.array([end]))])

    def nearest(self, point: Sequence[float]) -> tuple[float, float]:
        """Return how far a point is from the line, and the distance along it of the nearest place."""
        ways = np.diff(self.points[:, :2], axis=0)
        offsets = np.array(point) - self.points[:-1, :2]
        shares = ((offsets * ways).sum(axis=1) / np.maximum((ways * ways).sum(axis=1), 1e-20)).clip(0, 1)
        gaps = np.hypot(*(offsets - shares[:, None] * ways).T)
        best = gaps.argmin()
        return float(gaps[best]), float(self.distances[best] + shares[best] * np.hypot(*ways[best]))


def centre_lines(paths: Sequence[tuple[Doubles, bool]], half_width: float, road: Road, fill: bool) -> list[CentreLine]:
    """Return a line for each path and whether it is closed. A stretch belongs to the line that is nearest to it."""
    lines = []
    for points, closed in paths:
        if len(points):
            repeats = closed or len(points) == 1
            rows = np.concatenate([points, points[:1]]) if repeats else points
            lines.append(CentreLine(rows, half_width, closed, closed and fill, road))
    spans: list[list[Span]] = [[] for _ in lines]
    for stretch in (stretch for stretch in road.stretches if stretch.enabled and lines):
        found = np.array([[line.nearest(stretch.start), line.nearest(stretch.end)] for line in lines])
        best = int(found[..., 0].sum(axis=1).argmin())
        start, end = sorted(found[best, :, 1].tolist())
        length = float(lines[best].distances[-1])
        if lines[best].closed and end - start > length / 2:
            spans[best] += [Span(stretch.kind, 0.0, start), Span(stretch.kind, end, length)]
        else:
            spans[best].append(Span(stretch.kind, start, end))
    return [replace(line, spans=_merged(own)) if own else line for line, own in zip(lines, spans, strict=True)]


def _merged(spans: list[Span]) -> tuple[Span, ...]:
    merged: list[Span] = []
    for span in sorted(spans, key=lambda span: span.start):
        start = max(span.start, merged[-1].end) if merged else span.start
        if start < span.end:
            merged.append(span._replace(start=start))
    return tuple(merged)


def lower_envelope(values: Doubles, allowed: Doubles) -> Doubles:
    """Return the highest values that are nowhere above these, and change no faster than `allowed` rises."""
    forward = np.minimum.accumulate(values - allowed) + allowed
    backward = np.minimum.accumulate((values + allowed)[::-1])[::-1] - allowed
    return np.minimum(forward, backward)


def slope_limited(values: Doubles, allowed: Doubles) -> Doubles:
    """Limit how fast values change, halfway between only lowering them and only raising them."""
    return (lower_envelope(values, allowed) - lower_envelope(-values, allowed)) / 2


def line_of_points(near: Near) -> CentreLine:
    """Return the line through a rule's own points, at height 0."""
    closed = closes(near.points, near.fill)
    points = np.array(near.points[:-1] if closed and near.points[0] == near.points[-1] else near.points)
    rows = np.column_stack([points[:, :2], np.zeros(len(points)), points[:, 2]])
    return centre_lines([(rows, closed)], near.distance, near.road, near.fill)[0]


def outline_of(lines: Sequence[CentreLine], fill: bool, distance: float) -> Outline:
    """Return what lies on the ground. Its radii times `distance` are half the road's width."""
    paths = []
    loops = []
    for line in lines:
        scale = [1, 1, line.half_width / distance if distance else 1]
        if line.closed and (fill or not line.spans):
            loops.append((line.points[:-1, [0, 1, 3]] * scale).astype(np.float32))
        else:
            paths += [(rows[:, [0, 1, 3]] * scale).astype(np.float32) for rows in _on_ground(line)]
    return from_paths(paths, loops, fill)


def _on_ground(line: CentreLine) -> Iterator[Doubles]:
    if not line.spans:
        yield line.points
        return
    for start, end in line.ground_ranges():
        # A path has round ends, which would lie on the ground under the bridge.
        first, last = np.minimum(line.at(np.array([start, end]))[:, 3] * line.half_width, end - start) / 2
        yield line.between(start + first * (start > 0), end - last * (end < line.distances[-1]))
