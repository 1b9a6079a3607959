"""The edges of flattened roads, which a mesh that is made to a budget keeps."""

from collections.abc import Iterator

import numpy as np

from ...terrain.ground.surface import bilinear, texel_at
from ...terrain.roads.boxes import pairs_in_boxes
from ...terrain.roads.line import CentreLine, Doubles
from ...terrain.roads.natural import NaturalGround
from ...terrain.roads.network import Network, evened
from ...terrain.snapshot import TerrainSnapshot
from .piece import Piece
from .topology import Flags

# In metres: how far a kept edge may stray from the road's, and the step at which that is traced.
_TOLERANCE = 0.02
_STEP = 1.0
# The roads' points take at most this share of the budget's vertices.
_SHARE = 0.4
# How much more an error counts on a road, which is walked on and seen from near by.
ROAD_IMPORTANCE = 16.0


def road_edges(snapshot: TerrainSnapshot) -> list[Doubles]:
    """Return lines of points in terrain space, none of which crosses another or reaches the rectangle's sides."""
    traced = [edge for line in snapshot.flattened for edge in _edges(line)]
    if not traced:
        return []
    world = np.concatenate(traced)
    to_terrain = snapshot.scale[:, None] * np.linalg.pinv(snapshot.matrix)[:3]
    x, y = to_terrain[:2, :3] @ world.T + to_terrain[:2, 3:]
    rect = snapshot.rect_in_metres
    inside = (
        np.minimum(np.minimum(x - rect.x_min, rect.x_max - x), np.minimum(y - rect.y_min, rect.y_max - y)) > _STEP / 4
    )
    points = np.column_stack([x, y, np.full(len(x), -np.inf)])
    points[inside, 2] = _heights(snapshot, x[inside], y[inside])
    owners = np.repeat(np.arange(len(traced)), list(map(len, traced)))
    lines = _runs(points, np.isfinite(points[:-1, 2]) & np.isfinite(points[1:, 2]) & (np.diff(owners) == 0))
    most = _SHARE * snapshot.spec.export.triangles / 2
    # A small budget keeps the edges more loosely, and then not at all.
    for tolerance in _TOLERANCE * 2.0 ** np.arange(6):
        thinned = [_thinned(line, tolerance) for line in lines]
        if 0 < sum(map(len, thinned)) <= most:
            return _without_crossings(thinned)
    return []


def is_on_road(snapshot: TerrainSnapshot, piece: Piece) -> Flags:
    """Tell for each vertex whether it lies on a flattened road or its shoulder."""
    x, y = snapshot.matrix[:2, :3] / snapshot.scale @ piece.vertices[:, :3].T + snapshot.matrix[:2, 3:]
    found = np.zeros(len(x), bool)
    network = Network.of([evened(line) for line in snapshot.flattened])
    for points, segments in network.pairs(x, y, 0):
        feet = network.feet(x[points], y[points], segments)
        found[points[feet.distance <= feet.flat_width]] = True
    return found


def _edges(line: CentreLine) -> Iterator[Doubles]:
    """Yield both edges in the world, and the middle too if it is higher or lower."""
    road = line.road
    for start, end in line.ground_ranges():
        if end - start > _STEP:
            points = line.at(np.linspace(start, end, int((end - start) / _STEP) + 2))
            ways = np.gradient(points[:, :2], axis=0)
            left = ways[:, ::-1] * [-1, 1] / np.maximum(np.hypot(*ways.T), 1e-9)[:, None]
            for side in (-1, 0, 1) if road.camber or road.depth else (-1, 1):
                edge = points[:, :3].copy()
                edge[:, :2] += left * points[:, 3:] * (side * line.half_width)
                yield edge


def _heights(snapshot: TerrainSnapshot, x: Doubles, y: Doubles) -> Doubles:
    if mesh := snapshot.mesh:
        return NaturalGround(np.ascontiguousarray((mesh.positions * snapshot.scale).T), mesh.triangles).top_heights(
            x, y
        )
    heights = bilinear(snapshot.heightmap, *texel_at(snapshot.rect_in_metres, snapshot.heightmap.shape, x, y))
    return np.asarray(heights * snapshot.scale[2])


def _runs(points: Doubles, is_joined: Flags) -> list[Doubles]:
    """Split the points into lines wherever one is not joined to the next."""
    return [run for run in np.split(points, np.flatnonzero(~is_joined) + 1) if len(run) > 1]


def _thinned(line: Doubles, tolerance: float) -> Doubles:
    """Keep the points that Douglas and Peucker's method does, splitting all spans at once."""
    steps = np.arange(len(line))
    kept = np.array([0, len(line) - 1])
    while True:
        errors = np.linalg.norm([column - np.interp(steps, kept, column[kept]) for column in line.T], axis=0)
        worst = np.maximum.reduceat(errors, kept[:-1])
        added = np.flatnonzero((errors[:-1] == np.repeat(worst, np.diff(kept))) & (errors[:-1] > tolerance))
        if not len(added):
            return line[kept]
        kept = np.union1d(kept, added)


def _without_crossings(lines: list[Doubles]) -> list[Doubles]:
    """Leave out each segment that crosses or nearly touches an earlier one, as at a junction or in a tight bend."""
    points = np.concatenate(lines)
    is_joined = np.diff(np.repeat(np.arange(len(lines)), list(map(len, lines)))) == 0
    segments = np.flatnonzero(is_joined)
    starts = points[segments, :2]
    ends = points[segments + 1, :2]
    lengths = np.hypot(*(ends - starts).T)
    ways = (ends - starts) / np.maximum(lengths, 1e-12)[:, None]
    # One that turns straight back lies on the one before it.
    is_joined[segments[1:][(ways[1:] * ways[:-1]).sum(axis=1) < -0.999]] = False
    middles = (starts + ends) / 2
    reach = lengths[:, None] + _TOLERANCE
    # The longer segment of a pair finds the shorter one's middle.
    for one, other in pairs_in_boxes(middles[:, 0], middles[:, 1], middles - reach, middles + reach):
        apart = np.abs(segments[one] - segments[other]) > 1
        one, other = one[apart], other[apart]
        first = starts[one], ends[one]
        second = starts[other], ends[other]
        is_joined[segments[np.maximum(one, other)[_straddles(*first, *second) & _straddles(*second, *first)]]] = False
    return _runs(points, is_joined)


def _straddles(start: Doubles, end: Doubles, first: Doubles, second: Doubles) -> Flags:
    """Tell whether two points lie on both sides of each line, or within the tolerance of it."""
    way = (end - start) / np.maximum(np.hypot(*(end - start).T), 1e-12)[:, None]
    sides = [way[:, 0] * (point - start)[:, 1] - way[:, 1] * (point - start)[:, 0] for point in (first, second)]
    return (np.minimum(*sides) < _TOLERANCE) & (np.maximum(*sides) > -_TOLERANCE)
