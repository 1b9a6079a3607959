"""How far the roads lift or lower the ground at any point. It depends on the point alone, so borders agree."""

import numpy as np
from numpy.typing import NDArray

from ...base.arrays import ranges, run_starts, smoothstep
from .boxes import Numbers, pairs_in_boxes
from .line import CentreLine, Doubles
from .network import Feet, Network

# A segment counts for a point while the cosine between the road and the way to the point is within this.
_ABREAST = 0.25
# The ground returns to its own height within so many metres of the start of a bridge or a tunnel.
ABUTMENT = 1.0
# A road's weight rises as one over the distance to its shoulder, down to this distance.
_CLOSEST = 1e-5
# The middle of a road counts so much more than its shoulder, where two roads overlap.
_MIDDLE = 1e4
# Where the offers agree to within this share of the way to the road, its nearest place alone gives the height.
_AGREED = 0.0125


def lifts(network: Network, x: NDArray, y: NDArray, z: NDArray) -> tuple[Numbers, Doubles]:
    """Return the points that move, and by how much.

    Each pass of a road by a point offers its height. They are averaged by nearness, so the ground slopes evenly from
    one road to the next, and a road's own surface outweighs every bank.
    """
    shares, weights, sums = np.zeros((3, len(x)))
    for points, segments in network.pairs(x, y, network.bank):
        passing = _passing(network, x[points], y[points], segments)
        kept = np.flatnonzero(passing > 0)
        points, segments = points[kept], segments[kept]
        if len(points):
            feet = network.feet(x[points], y[points], segments)
            share, weight, height = _offers(network, x[points], y[points], segments, feet)
            weight *= passing[kept]
            starts = run_starts(points)
            shares[points[starts]] = np.maximum.reduceat(share, starts)
            weights[points[starts]] = total = np.add.reduceat(weight, starts)
            mean = np.add.reduceat(weight * height, starts) / np.maximum(total, 1e-300)
            nearest = np.lexsort((feet.distance - feet.flat_width, -share, points))[starts]
            slack = _AGREED * feet.distance[nearest]
            sums[points[starts]] = total * height[nearest].clip(mean - slack, mean + slack)
    pads = [line for line in network.lines if line.filled]
    for pad, inside in zip(pads, inside_pads(pads, x, y), strict=True):
        shares[inside] = 1
        weights[inside] += _MIDDLE / _CLOSEST
        sums[inside] += _MIDDLE / _CLOSEST * (pad.points[0, 2] - pad.road.depth)
    moved = np.flatnonzero(weights > 0)
    return moved, shares[moved] * (sums[moved] / weights[moved] - z[moved])


def _passing(network: Network, x: NDArray, y: NDArray, segments: Numbers) -> Doubles:
    """Return how much of a pass each segment is. The segments of one pass add up to 1.

    A road passes a point where it stops approaching and starts to recede. Unlike the nearest place, that never leaps.
    """
    across = x - network.start[0].take(segments)
    up = y - network.start[1].take(segments)
    before = _approach(across, up, network.entering.take(segments, axis=1), at_road_end=0.5)
    across -= network.way[0].take(segments)
    up -= network.way[1].take(segments)
    return before - _approach(across, up, network.leaving.take(segments, axis=1), at_road_end=-0.5)


def _approach(across: Doubles, up: Doubles, direction: Doubles, at_road_end: float) -> Doubles:
    length = np.sqrt(across * across + up * up) * (2 * _ABREAST) + 1e-12
    approach = ((across * direction[0] + up * direction[1]) / length).clip(-0.5, 0.5)
    return np.where(direction.any(axis=0), approach, at_road_end)


def _offers(
    network: Network, x: NDArray, y: NDArray, segments: Numbers, feet: Feet
) -> tuple[Doubles, Doubles, Doubles]:
    """Return for each pair the share of the way that the ground goes, the offer's weight, and the height offered."""
    beyond = np.maximum(feet.distance - feet.flat_width, 0)
    share = _eased(1 - beyond / np.maximum(network.bank[segments], 1e-6))
    if any(line.spans for line in network.lines):
        planes = network.abutments.take(segments, axis=1)
        into = np.maximum(planes[0] * x + planes[1] * y + planes[2], planes[3] * x + planes[4] * y + planes[5])
        share *= _eased(1 - into / ABUTMENT)
        beyond += np.maximum(into, 0)
    outward = np.minimum(feet.distance / np.maximum(feet.half_width, 1e-9), 1)
    # It fades only as the bank ends, so that the slope between two roads is even.
    weight = np.minimum(3 * share, 1) / np.maximum(beyond, _CLOSEST) * (1 + _MIDDLE * (1 - outward))
    return share, weight, _height(network, segments, feet, outward)


def _height(network: Network, segments: Numbers, feet: Feet, outward: Doubles) -> Doubles:
    height = network.start[2].take(segments) + feet.share * network.way[2].take(segments)
    if network.camber.any() or network.depth.any():
        beds = 1 - outward * outward, 1 - outward, np.minimum(2 - 2 * outward, 1)
        height -= network.depth[segments] * np.choose(network.section[segments].astype(np.intp), beds)
        height -= network.camber[segments] * outward * outward
    return height


def _eased(share: Doubles) -> Doubles:
    eased: Doubles = smoothstep(share.clip(0, 1))
    return eased


def inside_pads(pads: list[CentreLine], x: NDArray, y: NDArray) -> list[Numbers]:
    """Return the points within each closed line."""
    if not pads:
        return []
    low = np.array([pad.points[:, :2].min(axis=0) for pad in pads])
    high = np.array([pad.points[:, :2].max(axis=0) for pad in pads])
    points, owners = np.concatenate([np.zeros((2, 0), np.intp), *pairs_in_boxes(x, y, low, high)], axis=1)
    order = np.lexsort((y[points], owners))
    near = np.split(points[order], np.searchsorted(owners[order], np.arange(1, len(pads))))
    return [own[_is_inside(pad.points, x[own], y[own])] for pad, own in zip(pads, near, strict=True)]


def _is_inside(ring: Doubles, x: NDArray, y: NDArray) -> NDArray[np.bool_]:
    """Tell which points lie within a ring. They must be sorted by Y, so that each edge meets only those beside it."""
    places = np.searchsorted(y.astype(float), ring[:, 1])
    edges, steps = ranges(np.abs(np.diff(places)))
    points = np.minimum(places[:-1], places[1:])[edges] + steps
    way_x, way_y = np.diff(ring[:, :2], axis=0)[edges].T
    crosses = x[points] < ring[edges, 0] + (y[points] - ring[edges, 1]) * way_x / way_y
    return np.bincount(points, np.sign(way_y) * crosses, len(x)) != 0
