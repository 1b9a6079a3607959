"""Where a cave's weights are kept. A site is a point of the lattice, together with one way that the faces near it look.

So a floor, the wall beside it and the roof above it each have weights of their own, however near they come.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..ground.mesh import Mesh, MeshAttribute
from ..ground.surface import Floats, Surface, normalized
from .hidden import Samples, reaches, sample_hidden
from .lattice import FACINGS, STEPS, Keys, Numbers, corners_around, find, places_of

# A face is also laid from another side if it looks that way at least this much as it does its own.
_SECOND_FACING = 0.7
# Sites with less of a point's faces than this are left out.
_LEAST_PRESENCE = 0.04


@dataclass(frozen=True, eq=False)
class Sites:
    """Positions are in terrain space: the level's axes and origin, in metres."""

    cell: float
    # A point in object space, plus `offset` and times `scale`, is in terrain space.
    offset: NDArray[np.float64]
    scale: NDArray[np.float64]
    # Each point has a key, in ascending order, and a share by which the sites count there rather than the maps from
    # above.
    points: Keys
    shares: Floats
    # The rest is for each site, in the order of the points.
    point: Numbers
    facing: Numbers
    # This is its part of the faces near its point.
    presence: Floats
    # These are the means over its faces.
    positions: Floats
    normals: Floats
    hidden: Floats
    masks: dict[str, Floats]

    @cached_property
    def by_point(self) -> Numbers:
        """The site at each [point, facing], or -1. The last row is for the point -1."""
        found = np.full((len(self.points) + 1, len(FACINGS)), -1)
        found[self.point, self.facing] = np.arange(len(self.point))
        return found

    @cached_property
    def neighbours(self) -> Numbers:
        """The next site that looks the same way at each [direction, site], or -1."""
        return self.by_point[_next_points(self.points)[:, self.point], self.facing]

    def around(self, positions: NDArray) -> tuple[Numbers, Floats]:
        """Return the points around each position and their shares, as [corner, position]. A missing point has none."""
        keys, shares = corners_around(positions / self.cell)
        points = find(self.points, keys)
        shares = np.where(points >= 0, shares + np.float32(1e-6), 0)
        return points, shares / np.maximum(shares.sum(axis=0), np.float32(1e-12))

    def away_from(self, point: NDArray) -> Floats:
        """Return the way in metres from an object-space point to each site."""
        return self.positions - ((point + self.offset) * self.scale).astype(np.float32)

    def nearest(self, point: NDArray) -> tuple[int, float]:
        """Return the site that is nearest to an object-space point, and how many metres away it is."""
        away = self.away_from(point)
        squared = np.einsum("sa,sa->s", away, away)
        return int(squared.argmin()), float(np.sqrt(squared.min()))

    def hides(self, point: NDArray, surface: Surface) -> bool:
        """Tell whether an object-space point is nearer to a hidden face than to the ground that is seen from above."""
        site, metres = self.nearest(point)
        depth = (surface.height_at(point[0], point[1]) - point[2]) * self.scale[2]
        return bool(self.hidden[site] > 0.5 and metres < max(depth, 0) + self.cell / 2)


def find_sites(
    surface: Surface, mesh: Mesh, offset: NDArray[np.float64], masks: Mapping[str, MeshAttribute]
) -> Sites | None:
    """Return None if all of the mesh is seen from above. `offset` leads from its object space to its level's."""
    positions = (mesh.positions * surface.scale).astype(np.float32)
    carried = [mask.values[mask.corners.T][..., None] for mask in masks.values()]
    if (samples := sample_hidden(surface, np.concatenate([positions[mesh.triangles.T], *carried], axis=-1))) is None:
        return None
    samples.values[:, :3] += offset * surface.scale
    points, sums = _sums_by_site(samples)
    areas = sums[..., 0]
    whole, furthest = reaches(surface, samples.cell)
    is_hidden = sums[..., 1].sum(axis=1) > 0.05 * areas.sum(axis=1)
    steps = _steps_from(is_hidden, points, furthest + 2)
    # A ring of points with no share stays, so that the share falls to nothing between points.
    kept = steps < furthest + 2
    # A neighbour knows only of the hidden faces that reach its edge, and must come to the same shares there.
    on_edge = _is_on_edge(surface, offset, places_of(points) * samples.cell, samples.cell)
    steps = np.where(on_edge, _steps_from(is_hidden & on_edge, points, furthest + 2), steps)
    points, steps, sums, areas = points[kept], steps[kept], sums[kept], areas[kept]
    point, facing = np.nonzero(areas >= _LEAST_PRESENCE * areas.sum(axis=1, keepdims=True))
    own = areas[point, facing]
    means = (sums[point, facing] / own[:, None]).astype(np.float32)
    return Sites(
        samples.cell,
        offset,
        surface.scale,
        points,
        shares=((furthest - steps) / (furthest - whole)).clip(0, 1).astype(np.float32),
        point=point,
        facing=facing,
        presence=(own / np.bincount(point, own)[point]).astype(np.float32),
        positions=means[:, 5:8],
        normals=normalized(means[:, 2:5].T).T,
        hidden=means[:, 1],
        masks=dict(zip(masks, means[:, 8:].T, strict=True)),
    )


def _sums_by_site(samples: Samples) -> tuple[Keys, NDArray]:
    """Return the points, and [point, facing, number]: the area, and by area the hiddenness, normal and values."""
    looks = samples.normals @ FACINGS.T
    looks = np.maximum(looks - _SECOND_FACING * looks.max(axis=1, keepdims=True), 0) ** 2
    sample, facing = np.nonzero(looks)
    areas = (looks / looks.sum(axis=1, keepdims=True) * samples.areas[:, None])[sample, facing]
    keys, shares = corners_around(samples.values[:, :3] / samples.cell)
    cells, cell = np.unique(keys[0], return_inverse=True)
    points, corner_points = np.unique(cells + (keys[:, :1] - keys[0, 0]), return_inverse=True)
    site = (corner_points.reshape(8, -1)[:, cell[sample]] * len(FACINGS) + facing).ravel()
    # A face that lies in a plane of the lattice still defines the points beside it.
    amounts = (shares[:, sample] + 1e-4) * areas
    numbers = np.column_stack([np.ones(len(looks)), samples.hidden, samples.normals, samples.values])[sample]
    sums = [np.bincount(site, (amounts * each).ravel(), len(points) * len(FACINGS)) for each in numbers.T]
    return points, np.stack(sums, axis=1).reshape(len(points), len(FACINGS), -1)


def _is_on_edge(surface: Surface, offset: NDArray, positions: NDArray, cell: float) -> NDArray[np.bool_]:
    """Tell which points are corners of the cells that the terrain's edge runs through."""
    low, high = (np.reshape(surface.rect, (2, 2)) + offset[:2]) * surface.scale[:2]
    return np.minimum(positions[:, :2] - low, high - positions[:, :2]).min(axis=1) < 0.99 * cell


def _next_points(points: Keys) -> Numbers:
    return find(points, points + np.concatenate([STEPS, -STEPS])[:, None])


def _steps_from(starts: NDArray[np.bool_], points: Keys, most: int) -> Numbers:
    """Count the steps along the surface from the nearest start, up to `most`."""
    beside = _next_points(points)
    steps = np.append(np.where(starts, 0, most), most)
    for _ in range(most):
        steps[:-1] = np.minimum(steps[:-1], steps[beside].min(axis=0) + 1)
    return steps[:-1]
