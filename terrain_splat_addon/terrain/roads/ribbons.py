"""Where the pictures of roads lie. A ribbon is a stretch of road that does not come back to itself."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...base.arrays import ranges
from ..ground.transforms import transformed
from ..model.layer import Layer
from ..model.spec import Rect
from ..weights.grid import Shape
from .boxes import Numbers, pairs_in_boxes
from .line import CentreLine, Doubles
from .ribbon_paths import Path, paths_of

# These are shares of a road's reach, which runs from its centre line to the last of its weight: the longest edge of a
# face on a straight road and in a junction, and how far the picture may stray within a face.
_LONGEST_EDGE = 0.6
_SHORTEST_EDGE = 0.16
_TOLERANCE = 0.004
_MOST_SITES = 1 << 15
_NEWTON_STEPS = 6


class RoadPicture(NamedTuple):
    """A line in terrain space that a layer's picture follows."""

    line: CentreLine
    layer: int
    repeats: float
    # The picture's width over its length.
    aspect: float
    # How many metres beyond the road's edge the layer may show.
    margin: float

    @property
    def reach(self) -> float:
        return self.line.half_width * float(np.median(self.line.points[:, 3])) + self.margin

    @property
    def inputs(self) -> list[object]:
        """All that its ribbons depend on."""
        line = self.line
        spans = np.array([span[1:] for span in line.spans], float)
        return [line.points, line.half_width, line.closed, spans, self.layer, self.repeats, self.aspect, self.margin]


class Sites(NamedTuple):
    """Evenly spaced points on the roads, which say how fine a mesh must be around them."""

    points: Doubles
    road: Numbers
    spacing: Doubles
    reach: Doubles
    longest_edge: Doubles
    # Whether the same road passes here again.
    is_revisited: NDArray[np.bool_]


class Feet(NamedTuple):
    """For pairs of a point and a ribbon, the nearest place on the ribbon's centre line."""

    point: Numbers
    ribbon: Numbers
    distance: Doubles
    # In metres, how far the point lies inside the road's edge.
    depth: Doubles
    # In metres to the left of the line, or NaN beyond the ribbon's ends.
    left: Doubles


def road_pictures(
    lines: Sequence[CentreLine], layers: Sequence[Layer], placement: Doubles, rect: Rect, shape: Shape
) -> list[RoadPicture]:
    """Return those that come near `rect`, in the order in which they lie over each other, the top one first."""
    to_terrain = np.linalg.pinv(placement)
    texel = max(rect.depth / (shape[0] - 1), rect.width / (shape[1] - 1))
    laid = {line.layer for line in lines}
    aspects = {layer.id: layer.aspect for layer in layers if layer.id in laid}
    found = []
    for line in lines:
        rule = line.rule
        if not rule or line.layer is None or not rule.near.along or line.filled or not line.half_width:
            continue
        points = np.column_stack([transformed(line.points[:, :3], to_terrain), line.points[:, 3]])
        push = min(rule.noise.size / 4, rule.near.distance) * rule.noise.amount if rule.noise.enabled else 0
        margin = max(rule.near.fade / 2, texel) + push + texel / 2
        road = RoadPicture(replace(line, points=points), line.layer, rule.near.repeats, aspects[line.layer], margin)
        around = 2 * (line.half_width * points[:, 3].max() + margin)
        is_near = (points[:, :2].max(axis=0) + around > rect[:2]) & (points[:, :2].min(axis=0) - around < rect[2:])
        if is_near.all() and any(end - start > 1e-3 for start, end in road.line.ground_ranges()):
            found.append(road)
    return sorted(found, key=lambda road: (road.layer, -road.line.half_width, -round(line_length(road), 3)))


def line_length(road: RoadPicture) -> float:
    return float(road.line.distances[-1])


class Ribbons:
    """All paths lie end to end on one axis of distances. The arrays of this class have a number for each ribbon."""

    def __init__(self, roads: Sequence[RoadPicture], *, mirrored: bool) -> None:
        self.sites = _sites(roads)
        self._leftward = -1 if mirrored else 1
        returning = set(self.sites.road[self.sites.is_revisited].tolist())
        paths, rows = [], []
        count = 0
        distance = 0.0
        for number, road in enumerate(roads):
            for path, extents in paths_of(road.line, road.repeats * road.aspect, road.reach / 4, number in returning):
                paths.append(path._replace(distance=path.distance - path.distance[0] + distance))
                distance = paths[-1].distance[-1] + 1
                rows += [(number, count + first, count + last, *ends) for first, last, *ends in extents]
                count += len(path.x)
        self.path = Path(*np.hstack([np.empty((len(Path._fields), 0)), *paths]))
        owners, self.first, self.last, self.starts_road, self.ends_road = np.array(rows, np.intp).reshape(-1, 5).T
        self.layer = np.array([road.layer for road in roads], np.intp)[owners]
        self.repeats = np.array([road.repeats for road in roads])[owners]
        self.margin = np.array([road.margin for road in roads])[owners]
        self.reach = np.array([road.reach for road in roads])[owners]
        self.longest_edge = _LONGEST_EDGE * self.reach

    @cached_property
    def _segments(self) -> tuple[Numbers, Numbers]:
        """Each segment's ribbon and first point."""
        ribbons, places = ranges(self.last - self.first)
        return ribbons, self.first[ribbons] + places

    def feet(self, points: Doubles, beyond: Doubles) -> Feet:
        """Return the pairs whose point is less than the ribbon's `beyond` outside its edge, by point and ribbon."""
        path = self.path
        ribbons, starts = self._segments
        corners = np.column_stack([path.x, path.y])
        origins = corners[starts]
        ways = corners[starts + 1] - origins
        around = (np.maximum(path.half_width[starts], path.half_width[starts + 1]) + beyond[ribbons])[:, None]
        boxes = origins + np.minimum(ways, 0) - around, origins + np.maximum(ways, 0) + around
        found = [(np.empty(0, np.intp), np.empty(0, np.intp), np.empty(0))]
        for point, segment in pairs_in_boxes(points[:, 0], points[:, 1], *boxes):
            x, y = (points[point] - origins[segment]).T
            way_x, way_y = ways[segment].T
            share = ((x * way_x + y * way_y) / np.maximum(way_x**2 + way_y**2, 1e-20)).clip(0, 1)
            gaps = (x - share * way_x) ** 2 + (y - share * way_y) ** 2
            # A point's segments come in order, so those of one ribbon lie together.
            is_new = np.diff(point * len(self.first) + ribbons[segment], prepend=-1) != 0
            group = np.cumsum(is_new) - 1
            nearest = np.flatnonzero(gaps == np.minimum.reduceat(gaps, np.flatnonzero(is_new))[group])
            nearest = nearest[np.diff(group[nearest], prepend=-1) != 0]
            found.append((point[nearest], segment[nearest], share[nearest]))
        point, segment, share = map(np.concatenate, zip(*found, strict=True))
        ribbon = ribbons[segment]
        place = starts[segment] + share
        distance, half_width, heading = (
            np.interp(place, np.arange(len(path.x)), values) if len(place) else place
            for values in (path.distance, path.half_width, path.heading)
        )
        x, y = (points[point] - origins[segment] - share[:, None] * ways[segment]).T
        gaps = np.hypot(x, y)
        left = np.copysign(gaps, np.cos(heading) * y - np.sin(heading) * x)
        left[(place == self.first[ribbon]) | (place == self.last[ribbon])] = np.nan
        is_near = gaps - half_width < beyond[ribbon]
        return Feet(*(values[is_near] for values in (point, ribbon, distance, half_width - gaps, left)))

    def coordinates(self, points: Doubles, ribbon: Numbers, distance: Doubles, left: Doubles) -> Doubles:
        """Return rows of U, V down the picture, and the angle of the picture's right. `distance` is a first guess."""
        path = self.path
        reach = self.reach[ribbon]

        def ahead_and_left(at: Doubles) -> tuple[Doubles, Doubles]:
            heading = np.interp(at, path.distance, path.heading)
            x = points[:, 0] - np.interp(at, path.distance, path.x)
            y = points[:, 1] - np.interp(at, path.distance, path.y)
            return np.cos(heading) * x + np.sin(heading) * y, np.cos(heading) * y - np.sin(heading) * x

        for _ in range(_NEWTON_STEPS):
            ahead = ahead_and_left(distance)[0]
            slope = (ahead - ahead_and_left(distance + reach / 64)[0]) / (reach / 64)
            distance = distance + ahead / np.maximum(slope, np.maximum(np.abs(ahead) / (4 * reach), 0.3))
        left = np.where(np.isnan(left), ahead_and_left(distance)[1], left) * self._leftward
        half_width, heading, passed = (
            np.interp(distance, path.distance, values) for values in (path.half_width, path.heading, path.repeats)
        )
        across = (0.5 - left / (2 * half_width)) * self.repeats[ribbon]
        return np.column_stack([across, -passed, heading - self._leftward * np.pi / 2])


def _sites(roads: Sequence[RoadPicture]) -> Sites:
    tables = []
    for number, road in enumerate(roads):
        length = line_length(road)
        distances, spacing = np.linspace(0, length, min(int(2 * length / road.reach) + 3, _MOST_SITES), retstep=True)
        x, y, _, radius = road.line.at(distances).T
        turns = np.abs(np.diff(np.unwrap(np.arctan2(np.diff(y), np.diff(x)))))
        # An edge of this length strays from an arc by the tolerance.
        edge = np.sqrt(8 * _TOLERANCE * road.reach * spacing / np.maximum(np.pad(turns, 1, "edge"), 1e-9))
        edge = edge.clip(_SHORTEST_EDGE * road.reach, _LONGEST_EDGE * road.reach)
        columns = x, y, distances, number, road.layer, spacing, radius * road.line.half_width, road.margin, edge
        is_aloft = np.zeros(len(x), bool)
        for span in road.line.spans:
            is_aloft |= (span.start + spacing < distances) & (distances < span.end - spacing)
        tables.append(np.stack(np.broadcast_arrays(*columns))[:, ~is_aloft])
    x, y, distances, owner, layer, spacing, half_width, margin, edge = np.hstack(tables)
    points = np.column_stack([x, y])
    reach = half_width + margin
    is_revisited = np.zeros(len(x), bool)
    is_junction = np.zeros(len(x), bool)
    for one, other in pairs_in_boxes(x, y, points - 3 * reach[:, None], points + 3 * reach[:, None]):
        gaps = np.hypot(x[one] - x[other], y[one] - y[other])
        is_same = owner[one] == owner[other]
        returns = is_same & (np.abs(distances[one] - distances[other]) > 1.5 * gaps + half_width[one])
        is_revisited[one[returns & (gaps < 3 * reach[other])]] = True
        meets = (returns | ~is_same) & (layer[one] == layer[other]) & (gaps < reach[other])
        is_junction[one[meets]] = True
    edge = np.where(is_junction, np.minimum(edge, _SHORTEST_EDGE * reach), edge)
    return Sites(points, owner.astype(np.intp), spacing, reach, edge, is_revisited)
