"""Cut the ground finely enough that its vertices can carry the pictures of the roads on it."""

from typing import NamedTuple

import numpy as np

from ...terrain.ground.surface import Floats
from ...terrain.roads.boxes import pairs_in_boxes
from ...terrain.roads.ribbons import Ribbons, RoadPicture, Sites, road_pictures
from ...terrain.snapshot import TerrainSnapshot
from .cut import snap_distance
from .piece import Piece
from .topology import Flags, split_edges

# The roads take at most this share of a budget.
_SHARE = 0.3
# A cut triangle's usual area, over the square of the longest edge that is allowed.
_AREA = 0.14
_PASSES = 24
# Where the cuts do not fit, longer edges are tried, by these factors.
_COARSER = (1, 1.3, 1.7, 2.5, 4, 8)


class RoadCuts(NamedTuple):
    ribbons: Ribbons
    # About how many triangles the cuts add.
    triangles: int
    # The budget makes the edges this many times as long as the roads ask for.
    coarseness: float


class _TooManyError(Exception):
    pass


def pictures_on(snapshot: TerrainSnapshot) -> list[RoadPicture]:
    where = snapshot.placement, snapshot.rect_in_metres, snapshot.weights.shape
    return road_pictures(snapshot.roads, snapshot.spec.layers, *where)


def road_cuts(snapshot: TerrainSnapshot) -> RoadCuts | None:
    if not (roads := pictures_on(snapshot)):
        return None
    ribbons = Ribbons(roads, mirrored=snapshot.is_mirrored)
    sites = ribbons.sites
    rect = snapshot.rect_in_metres
    around = sites.reach[:, None]
    is_inside = ((sites.points + around > rect[:2]) & (sites.points - around < rect[2:])).all(axis=1)
    areas = sites.spacing * 2 * (sites.reach + sites.longest_edge)
    wanted = float((areas / (_AREA * sites.longest_edge**2))[is_inside].sum())
    allowed = _SHARE * (snapshot.spec.export.triangles or np.inf)
    return RoadCuts(ribbons, int(min(wanted, allowed)), max(wanted / allowed, 1) ** 0.5)


def cut_for_roads(snapshot: TerrainSnapshot, cuts: RoadCuts, piece: Piece, room: int) -> Piece:
    """Add at most `room` triangles."""
    rect = snapshot.rect_in_metres

    def check(added: int) -> None:
        if added > room:
            raise _TooManyError

    for factor in _COARSER:

        def is_too_long(starts: Floats, ends: Floats, coarseness: float = factor * cuts.coarseness) -> Flags:
            middles = (starts[:, :2] + ends[:, :2]) / 2
            lengths = np.hypot(*(ends[:, :2] - starts[:, :2]).T)
            # A neighbour in the level must cut its copy of a border alike, whatever its own budget allows.
            on_border = (np.abs(np.tile(middles, 2) - np.array(rect, np.float32)) <= snap_distance(rect)).any(axis=1)
            is_shared = on_border & (snapshot.edges is not None)
            return _is_near(cuts.ribbons.sites, middles, lengths, np.where(is_shared, lengths, lengths / coarseness))

        try:
            return split_edges(piece, is_too_long, _PASSES, check)
        except _TooManyError:
            continue
    return piece


def _is_near(sites: Sites, middles: Floats, lengths: Floats, counted: Floats) -> Flags:
    """Tell which edges come near a site that allows less than their `counted` length."""
    found = np.zeros(len(lengths), bool)
    long = np.flatnonzero(counted > sites.longest_edge.min())
    # Edges of about one length are searched together, so that the sites' boxes stay small.
    sizes = np.ceil(np.log2(lengths[long]))
    for size in np.unique(sizes):
        edges = long[sizes == size]
        strict = np.flatnonzero(sites.longest_edge < counted[edges].max())
        points = sites.points[strict]
        around = sites.reach[strict, None] + 2.0**size / 2
        for edge, site in pairs_in_boxes(middles[edges, 0], middles[edges, 1], points - around, points + around):
            edge, site = edges[edge], strict[site]
            gaps = np.hypot(*(middles[edge] - sites.points[site]).T) - lengths[edge] / 2
            found[edge[(gaps < sites.reach[site]) & (counted[edge] > sites.longest_edge[site])]] = True
    return found
