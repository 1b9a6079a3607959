"""The light at single points, such as the vertices of a cave, which a map that is seen from above cannot hold."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ..ground.surface import Floats, bilinear, texel_at
from ..weights.channels import HOLE_LEVEL
from .heights import VOID, Heights
from .occluders import Patches, patches_of, sampled, spread_directions, transmitted
from .scene import LightScene

_SKY_DIRECTIONS = spread_directions(np.linspace(-1, 1, 2 * 96 + 1)[1::2])
# Each sample along a ray lies this many times as far away as the one before.
_SKY_GROWTH = 1.5
_SUN_GROWTH = 1.04
# A point is lifted by this many cells of the projection's grid, so that its own face cannot shade it.
_LIFT = 1.3
_MOST_PATCHES = 400_000


@dataclass(frozen=True, eq=False)
class Overhangs:
    """Overhangs are the part of a terrain's mesh that its heights cannot stand in for."""

    # These are [triangle, corner, 3].
    corners: Floats
    # These are the texels that it takes up, over the terrain's rectangle at any resolution.
    texels: NDArray[np.bool_]
    # These are the terrain's holes, through which light falls.
    holes: Floats | None = None


def light_at(scene: LightScene, points: Floats, normals: Floats, overhangs: Overhangs | None = None) -> Floats:
    """Return the shares of the sky's and the sun's light as [point, 2]. Points and unit normals are [point, 3]."""
    near = scene.heights.near
    overview = scene.heights.overview
    texel = min(near.texel_size)
    cell = texel / 2
    walls = []
    if overhangs and len(overhangs.corners):
        area = np.linalg.norm(np.cross(*np.diff(overhangs.corners, axis=1).transpose(1, 0, 2)), axis=1).sum() / 2
        # A coarse heightmap must not close a narrow cave, nor a fine one make a wide cave slow.
        cell = max(min(cell, math.sqrt(area) / 64), 3 * math.sqrt(area / _MOST_PATCHES))
        positions, areas, _ = sampled(overhangs.corners, cell / 2)
        if overhangs.holes is not None:
            texels = texel_at(near.rect, overhangs.holes.shape, positions[:, 0], positions[:, 1])
            kept = bilinear(overhangs.holes, *texels) <= HOLE_LEVEL
            positions = positions[kept]
            areas = areas[kept]
        # Any patch of a wall closes its cell.
        walls = [Patches(positions, areas * np.float32(1e6), is_solid=True)]
        near, overview = (_without(heights, overhangs.texels) for heights in (near, overview))
    things = patches_of(scene.occluders, 2 * texel)
    lifted = (points + normals * (_LIFT * cell)).astype(np.float32)

    def arriving(toward: np.ndarray, growth: float) -> tuple[Floats, Floats]:
        cosines = np.maximum(normals @ toward.astype(np.float32), 0)
        shares = (cosines > 0).astype(np.float32)
        for clouds, size in (walls, cell), (things, 2 * texel):
            lit = np.flatnonzero(shares)
            shares[lit] *= transmitted(clouds, lifted[lit], toward, size)
        lit = np.flatnonzero(shares)
        shares[lit] *= _clears_ground(near, overview, lifted[lit], toward, growth)
        return shares, cosines

    result = np.ones((len(points), 2), np.float32)
    if scene.occlusion:
        arrived = np.zeros(len(points), np.float32)
        total = np.zeros(len(points), np.float32)
        for toward in _SKY_DIRECTIONS:
            shares, cosines = arriving(toward, _SKY_GROWTH)
            arrived += shares * cosines
            total += cosines
        result[:, 0] = arrived / np.maximum(total, 1e-9)
    if scene.sun:
        result[:, 1] = arriving(np.array(scene.sun), _SUN_GROWTH)[0]
    return result


def _without(heights: Heights, texels: NDArray[np.bool_]) -> Heights:
    rows, columns = (
        np.rint(np.linspace(0, old - 1, new)).astype(np.intp)
        for old, new in zip(texels.shape, heights.own.shape, strict=True)
    )
    values = heights.values.copy()
    values[heights.own.slices][texels[np.ix_(rows, columns)]] = VOID
    return replace(heights, values=values)


def _clears_ground(
    near: Heights, overview: Heights, points: Floats, toward: np.ndarray, growth: float
) -> NDArray[np.bool_]:
    """Tell for each point whether its ray passes over all the ground."""
    clear = np.ones(len(points), bool)
    distance = 2 * max(near.texel_size)
    farthest = math.hypot(*np.multiply(overview.values.shape, overview.texel_size))
    highest = overview.values.max()
    rays = np.arange(len(points))
    while distance < farthest and len(rays):
        x, y, z = (points[rays] + (toward * distance).astype(np.float32)).T
        heights = near if distance < 8 * max(overview.texel_size) else overview
        row, column = (np.rint(place).astype(np.intp) for place in heights.texels_at(x, y))
        rows, columns = heights.values.shape
        inside = (row >= 0) & (row < rows) & (column >= 0) & (column < columns)
        blocked = inside & (heights.values[row.clip(0, rows - 1), column.clip(0, columns - 1)] > z)
        clear[rays[blocked]] = False
        rays = rays[~blocked & ((z < highest) | (toward[2] < 0))]
        distance *= growth
    return clear
