"""Cut a cave's triangles finer where their vertices are too far apart to carry its weights and its light."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from ...terrain.caves.region import Region
from ...terrain.caves.weights import CaveWeights
from ...terrain.ground.surface import Floats
from ...terrain.snapshot import TerrainSnapshot
from .piece import POSITION, Piece
from .shared_edges import is_on_shared_edge
from .topology import Flags, as_keys, split_edges

# Edges are halved down to the first number of cells for paint, and to the second for light.
_SHORTEST, _LONGEST = 1.5, 5.0
# The most by which a weight may differ from what the vertices give.
_TOLERANCE = 0.06
_MOST_PASSES = 40
# Where a triangle is tested, as shares of its corners. The corners come first.
_PROBES = np.array([(6, 0, 0), (0, 6, 0), (0, 0, 6), (3, 3, 0), (0, 3, 3), (3, 0, 3), (2, 2, 2)], np.float32) / 6


def triangles_wanted(caves: CaveWeights) -> int:
    """Return a generous guess at how many triangles the cutting adds."""
    return len(caves.sites.points)


def cut_for_caves(snapshot: TerrainSnapshot, piece: Piece, spare: int) -> Piece:
    """Add at most `spare` triangles, the largest being cut first. Edges that a neighbour shares stay whole."""
    if not (caves := snapshot.caves):
        return piece
    sites = caves.sites
    region = Region(sites.positions, sites.positions, sites.cell)
    is_near = region.touches(*piece.vertices[:, :2][piece.triangles.T])
    near = Piece(piece.vertices, piece.triangles[is_near])
    most = len(near.triangles) + spare
    field = caves.by_point().sum(axis=1) * sites.shares[:, None]
    passed = np.zeros(0, "V12")
    for _ in range(_MOST_PASSES):
        starts = near.vertices[:, POSITION][near.triangles]
        ends = starts[:, [1, 2, 0]]
        flat = starts.reshape(-1, 3), ends.reshape(-1, 3)
        # Both triangles of such an edge are among the near ones, so cutting it opens no crack.
        may_cut = region.touches(*flat) & ~is_on_shared_edge(snapshot, (flat[0] + flat[1]) / 2)
        lengths = np.linalg.norm(ends - starts, axis=2) / sites.cell
        allowed = lengths * may_cut.reshape(-1, 3)
        # Cutting the short edges of a triangle that must keep its long one would never end.
        longest = allowed.max(axis=1) * (allowed.max(axis=1) > lengths.max(axis=1) / 2)
        centres = as_keys(starts.sum(axis=1))
        asked = np.flatnonzero((longest > _SHORTEST) & ~np.isin(centres, passed))
        is_coarse = _is_coarse(caves, field, starts[asked], longest[asked])
        passed = np.concatenate([passed, centres[asked[~is_coarse]]])
        coarse = asked[is_coarse]
        coarse = coarse[np.argsort(-longest[coarse], kind="stable")][: max(most - len(starts), 0) // 2]
        if not len(coarse):
            break
        middles = as_keys((starts + ends)[coarse, allowed[coarse].argmax(axis=1)])
        near = split_edges(near, partial(_is_among, middles), 1)
    return Piece(near.vertices, np.concatenate([piece.triangles[~is_near], near.triangles]))


def _is_coarse(caves: CaveWeights, field: Floats, corners: Floats, longest: Floats) -> Flags:
    sites = caves.sites
    values = caves.at((_PROBES @ corners).reshape(-1, 3), field).reshape(len(corners), len(_PROBES), field.shape[1])
    differs = np.abs(values - _PROBES @ values[:, :3]).max(axis=(1, 2), initial=0) > _TOLERANCE
    heights = corners[..., 2]
    is_level_with = (heights.min(axis=1) < sites.positions[:, 2].max()) & (
        heights.max(axis=1) > sites.positions[:, 2].min() - sites.cell
    )
    # The probes of a very large triangle could all miss the cave.
    return differs | ((longest > _LONGEST) & values.any(axis=(1, 2))) | ((longest > 2 * _LONGEST) & is_level_with)


def _is_among(middles: NDArray, starts: Floats, ends: Floats) -> Flags:
    return np.isin(as_keys(starts[:, POSITION] + ends[:, POSITION]), middles)
