"""Split the triangles that are too large to show a road.

Whether an edge is split depends on that edge alone, so the triangles on its two sides agree, also across a border.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...base.limits import MAX_TRIANGLES
from ...errors import TerrainError
from .boxes import Numbers, pairs_in_boxes
from .line import Doubles
from .network import Network

_FINEST = 0.3
# Vertices this close are at one place.
SAME_PLACE = 0.002
# No grid's edge is exactly as long as a limit, where rounding would decide.
_OFF_GRID = 1.0137
# By the number of split edges, the new triangles. Corners are 0 to 2, and 3 to 5 are the middles of the edges that
# start at them. The triangle is first turned so that the split edges come first.
_PATTERNS = {
    1: [[0, 3, 2], [3, 1, 2]],
    2: [[3, 1, 4], [0, 3, 4], [0, 4, 2]],
    3: [[0, 3, 5], [3, 1, 4], [5, 4, 2], [3, 4, 5]],
}


@dataclass(frozen=True, eq=False)
class Patch:
    """Triangles that stand in for some of a mesh's."""

    # New vertices are numbered on from the mesh's own. Each lies at these shares of three of those.
    parents: Numbers
    parent_shares: Doubles
    triangles: Numbers
    # The mesh's triangle that each one is a part of, and where in that its corners lie, as [triangle, corner, share].
    sources: Numbers
    shares: Doubles


def longest_edges(network: Network) -> tuple[Doubles, Doubles, Doubles]:
    """Return for each segment the longest edge that may lie on the road, on its shoulder and on its bank."""
    radius = np.minimum(network.start[3], network.start[3] + network.way[3])
    half_width = radius * network.half_width
    shoulder = np.maximum(radius * network.shoulder + network.bank / 5, _FINEST)
    bank = np.maximum(network.bank / 2, shoulder)
    road = np.where(network.depth != 0, half_width / 2, np.where(network.camber > 0, half_width, bank))
    road = np.clip(road, _FINEST, bank)
    limits = road, np.minimum(shoulder, road), bank
    road, shoulder, bank = (np.where(network.refines > 0, limit * _OFF_GRID, np.inf) for limit in limits)
    return road, shoulder, bank


def refined(network: Network, places: NDArray, triangles: NDArray, chosen: Numbers, wanted: Doubles) -> Patch | None:
    """Split the `chosen` triangles as the roads need, and return the pieces. `places` is each vertex's X and Y.

    Edges are first split at any of the `wanted` places that lie on them, where a neighbour has vertices.
    """
    vertex_count = len(places)
    parts = _Parts(triangles[chosen].astype(np.int64), chosen, np.broadcast_to(np.eye(3), (len(chosen), 3, 3)))
    finished = []
    while len(parts.sources):
        corners = parts.triangles
        following = np.roll(corners, -1, axis=1)
        keys = np.minimum(corners, following) * len(places) + np.maximum(corners, following)
        keys, edge_numbers = np.unique(keys.ravel(), return_inverse=True)
        first, second = (places[ends].astype(float) for ends in np.divmod(keys, len(places)))
        cuts = _cuts_at(wanted, first, second)
        is_split = np.isfinite(cuts) | _is_too_long(network, first, second)
        cuts = np.nan_to_num(cuts, nan=0.5)
        middles = np.where(is_split, len(places) + np.cumsum(is_split) - 1, -1)[edge_numbers].reshape(-1, 3)
        is_whole = (middles < 0).all(axis=1)
        if len(places) > vertex_count:
            finished.append(parts.only(is_whole))
        places = np.concatenate([places, (first + (second - first) * cuts[:, None])[is_split]])
        cuts = cuts[edge_numbers].reshape(-1, 3)
        parts = _split(parts, middles, np.where(corners < following, cuts, 1 - cuts))
        if 2 * (len(places) - vertex_count) > MAX_TRIANGLES:
            raise TerrainError(
                f"its roads need more than {MAX_TRIANGLES} triangles; widen their banks, or untick Add Vertices"
            )
    if not finished:
        return None
    whole = _joined(finished)
    corner = np.zeros(len(places), np.intp)
    corner[whole.triangles.ravel()] = np.arange(whole.triangles.size)
    added = corner[vertex_count:]
    parents = triangles[whole.sources[added // 3]]
    return Patch(parents, whole.shares.reshape(-1, 3)[added], whole.triangles, whole.sources, whole.shares)


def _cuts_at(wanted: Doubles, first: Doubles, second: Doubles) -> Doubles:
    """Return for each edge the share of its length at which one of the places lies, or NaN."""
    cuts = np.full(len(first), np.nan)
    low = np.minimum(first, second) - SAME_PLACE
    for points, edges in pairs_in_boxes(wanted[:, 0], wanted[:, 1], low, np.maximum(first, second) + SAME_PLACE):
        way = (second[edges] - first[edges]) @ [1, 1j]
        length = np.maximum(np.abs(way), 1e-12)
        offset = (wanted[points] - first[edges]) @ [1, 1j] * way.conj() / length
        is_on = (np.abs(offset.imag) < SAME_PLACE) & (offset.real > SAME_PLACE) & (offset.real < length - SAME_PLACE)
        shares = (offset.real / length)[is_on]
        # The one nearest to the middle is written last.
        order = np.argsort(-np.abs(shares - 0.5))
        cuts[edges[is_on][order]] = shares[order]
    return cuts


def _is_too_long(network: Network, first: Doubles, second: Doubles) -> NDArray[np.bool_]:
    on_road, on_shoulder, on_bank = longest_edges(network)
    lengths = np.hypot(*(second - first).T)
    result = np.zeros(len(lengths), bool)
    # Edges of like length are searched together, so that a few long ones do not widen the search for all.
    classes = np.where(lengths > on_shoulder.min(), np.ceil(np.log2(lengths + 1)), -1)
    for size in np.unique(classes[classes >= 0]):
        edges = np.flatnonzero(classes == size)
        x, y = np.ascontiguousarray((first[edges] + second[edges]).T / 2)
        # An edge that a bank can have matters only beside the road.
        longest = lengths[edges].max()
        for points, segments in network.pairs(x, y, np.where(longest > on_bank, network.bank, 0) + longest / 2):
            feet = network.feet(x[points], y[points], segments)
            length = lengths[edges[points]]
            beyond = feet.distance - feet.half_width
            half = length * (_OFF_GRID / 2)
            is_long = (length > on_shoulder[segments]) & (np.abs(beyond) < half)
            is_long |= (length > on_road[segments]) & (beyond < 0)
            is_long |= (length > on_bank[segments]) & (feet.distance - half < feet.flat_width + network.bank[segments])
            result[edges[points[is_long]]] = True
    return result


@dataclass(frozen=True, eq=False)
class _Parts:
    triangles: NDArray
    sources: Numbers
    shares: Doubles

    def only(self, chosen: NDArray) -> "_Parts":
        return _Parts(self.triangles[chosen], self.sources[chosen], self.shares[chosen])


def _joined(parts: list[_Parts]) -> _Parts:
    columns = zip(*((part.triangles, part.sources, part.shares) for part in parts), strict=True)
    return _Parts(*map(np.concatenate, columns))


def _split(parts: _Parts, middles: NDArray, cuts: Doubles) -> _Parts:
    """Return the pieces of the triangles that have a split edge. `cuts` says how far along each edge that is."""
    is_split = middles >= 0
    first_edge = (is_split & ~np.roll(is_split, 1, axis=1)).argmax(axis=1)
    pieces = []
    for count, pattern in _PATTERNS.items():
        chosen = np.flatnonzero(is_split.sum(axis=1) == count)
        turned = chosen[:, None], (first_edge[chosen, None] + np.arange(3)) % 3
        vertices = np.hstack([parts.triangles[turned], middles[turned]])
        shares = parts.shares[turned]
        shares = np.concatenate(
            [shares, shares + (np.roll(shares, -1, axis=1) - shares) * cuts[turned][..., None]], axis=1
        )
        sources = np.repeat(parts.sources[chosen], len(pattern))
        pieces.append(_Parts(vertices[:, pattern].reshape(-1, 3), sources, shares[:, pattern].reshape(-1, 3, 3)))
    return _joined(pieces)
