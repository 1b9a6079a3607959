"""Give each face of a mesh up to two ribbons, whose pictures and shares agree along every edge."""

from typing import NamedTuple

import numpy as np

from ...base.arrays import ranges, run_starts
from .boxes import Numbers
from .line import Doubles
from .ribbons import Feet, Ribbons

RIBBONS_A_FACE = 2
# As a share of a road's reach, the width over which it gives way to another.
_BLEND = 0.16
# This share of a road's half width gives way to a side road, so that no kerb or verge runs across that one's mouth.
_KERB = 0.35
_LEAST_SHARE = 0.02
_PINNED = 1e6
_NO_EDGES = np.empty((0, 2), np.intp)


class RibbonFaces(NamedTuple):
    faces: Numbers
    # As [face, ribbon]. It is -1 for a second ribbon that the face lacks.
    layers: Numbers
    # As [face, ribbon, corner], the share of the layer's weight that is drawn along the ribbon.
    shares: Doubles
    # As [face, ribbon, corner, 3], from `Ribbons.coordinates`.
    coordinates: Doubles


def fade_width(ribbons: Ribbons, coarseness: float) -> Doubles:
    """Return how far beyond its margin each ribbon fades into the layer as it lies elsewhere."""
    return 0.75 * coarseness * ribbons.longest_edge


def ribbon_faces(
    ribbons: Ribbons, points: Doubles, corners: Numbers, coarseness: float, rim: Numbers = _NO_EDGES
) -> RibbonFaces | None:
    """`corners` has each face's points. Its edges are up to `coarseness` times as long as the ribbons ask for.

    `rim` has the points of the edges that another mesh may share.
    """
    fade = fade_width(ribbons, coarseness)
    feet = ribbons.feet(points, ribbons.margin + fade)
    if not len(feet.point):
        return None
    shares = _shares(ribbons, feet, fade)
    kept = np.flatnonzero(shares > _LEAST_SHARE)
    # A narrow road most likely lies over a wide one, such as its verge.
    worth = shares * np.where(feet.depth > 0, 1, 0.25) / ribbons.reach[feet.ribbon]
    # A tile's corners are settled first and then its rim, each by itself, so that the tiles that meet there agree.
    ends = rim[((points[rim] == points.min(axis=0)) | (points[rim] == points.max(axis=0))).all(axis=2)]
    for part, room in (ends[:, None], 1), (rim, RIBBONS_A_FACE), (corners, RIBBONS_A_FACE):
        kept = _with_room(feet, worth, kept, part, room, len(points))
        worth = worth + _PINNED * np.isin(feet.point, part)
    if not len(kept):
        return None
    group = _groups(ribbons, feet)
    left_over = np.bincount(kept, shares[kept], len(shares))
    shares = left_over * (np.bincount(group, shares) / np.maximum(np.bincount(group, left_over), 1e-9))[group]

    face, ribbon, pair, foot = _pairs(feet, kept, corners, len(points))
    count = len(ribbons.layer)
    # A corner that lies beyond a ribbon's reach starts its search from another corner's foot.
    guesses = np.zeros(len(face))
    guesses[pair] = feet.distance[foot]
    wanted, first, number = np.unique((corners[face] * count + ribbon[:, None]).ravel(), True, True)
    known = feet.point * count + feet.ribbon
    place = np.searchsorted(known, wanted).clip(max=len(known) - 1)
    is_known = known[place] == wanted
    distance = np.where(is_known, feet.distance[place], guesses[first // corners.shape[1]])
    left = np.where(is_known, feet.left[place], np.nan)
    coordinates = ribbons.coordinates(points[wanted // count], wanted % count, distance, left)

    faces, row = np.unique(face, return_inverse=True)
    column = (np.diff(face, prepend=-1) == 0).astype(np.intp)
    shape = len(faces), RIBBONS_A_FACE, corners.shape[1]
    result = RibbonFaces(faces, np.full(shape[:2], -1), np.zeros(shape), np.zeros((*shape, 3)))
    number = number.reshape(len(face), -1)
    result.layers[row, column] = ribbons.layer[ribbon]
    result.shares[row, column] = (shares[place] * is_known).clip(0, 1)[number]
    result.coordinates[row, column] = coordinates[number]
    return result


def _groups(ribbons: Ribbons, feet: Feet) -> Numbers:
    """Number the feet so that those of one point and layer are alike."""
    is_new = (np.diff(feet.point, prepend=-1) != 0) | (np.diff(ribbons.layer[feet.ribbon], prepend=-1) != 0)
    return np.cumsum(is_new) - 1


def _shares(ribbons: Ribbons, feet: Feet, fade: Doubles) -> Doubles:
    """An earlier ribbon lies over a later one, except near its ends. What none covers goes to the nearest."""
    ribbon = feet.ribbon
    group = _groups(ribbons, feet)
    starts = run_starts(group)
    blend = _BLEND * ribbons.reach[ribbon]
    half_width = np.interp(feet.distance, ribbons.path.distance, ribbons.path.half_width)
    deepest = np.maximum.reduceat(feet.depth / half_width, starts).clip(0)[group]
    opacity = ((feet.depth - _KERB * half_width * deepest) / blend + 0.5).clip(0, 1)
    for end, is_road_end in (ribbons.first, ribbons.starts_road), (ribbons.last, ribbons.ends_road):
        from_end = np.abs(feet.distance - ribbons.path.distance[end][ribbon])
        # A side road that ends on another leaves that one whole.
        inset = (is_road_end * ribbons.path.half_width[end])[ribbon]
        opacity *= ((from_end - inset) / blend).clip(0, 1)
    passing = np.log(np.maximum(1 - opacity, 1e-6))
    above = np.cumsum(passing) - passing
    shares = opacity * np.exp(above - above[starts][group])
    nearness = np.maximum(1 - (np.maximum.reduceat(feet.depth, starts)[group] - feet.depth) / blend, 0)
    shares += nearness * (np.exp(np.bincount(group, passing)) / np.bincount(group, nearness))[group]
    cover = (1.5 * (1 + (feet.depth + ribbons.margin[ribbon]) / fade[ribbon])).clip(0, 1)
    return shares * np.maximum.reduceat(cover, starts)[group]


def _pairs(feet: Feet, kept: Numbers, corners: Numbers, point_count: int) -> tuple[Numbers, Numbers, Numbers, Numbers]:
    """Return the face and the ribbon of each pair of those that meet.

    After them come, for each kept foot at a corner of a face, its pair and its number.
    """
    counts = np.bincount(feet.point[kept], minlength=point_count)
    corner, place = ranges(counts[corners.ravel()])
    foot = kept[(np.cumsum(counts) - counts)[corners.ravel()[corner]] + place]
    count = feet.ribbon.max() + 1
    pairs, pair = np.unique(corner // corners.shape[1] * count + feet.ribbon[foot], return_inverse=True)
    return pairs // count, pairs % count, pair, foot


def _with_room(feet: Feet, worth: Doubles, kept: Numbers, corners: Numbers, room: int, point_count: int) -> Numbers:
    """Drop the ribbons that a face has no room for, from its points in all their faces, or their edges would show."""
    face, _, pair, foot = _pairs(feet, kept, corners, point_count)
    order = np.lexsort([-np.bincount(pair, worth[foot], len(face)).round(4), face])
    rank = np.empty(len(face), np.intp)
    rank[order] = np.arange(len(face)) - np.searchsorted(face, face)
    return np.setdiff1d(kept, foot[rank[pair] >= room])
