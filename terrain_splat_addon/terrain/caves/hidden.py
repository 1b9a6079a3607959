"""Find the faces that cannot be seen from above, and cut them and the ground around them into small samples."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..ground.surface import Floats, Surface, normalized
from .lattice import keys_of
from .region import Region

Flags = NDArray[np.bool_]

# A face whose normal rises less than this is a wall, which has no texels.
_SHEER = 0.02
# A cell of the lattice usually has a side of this many metres.
_CELL = 0.5
# The cell doubles until the hidden faces cover no more than this many.
_MOST_CELLS = 50_000
# A cave covers at least this many cells. Sculpting leaves a few faces folded over, which are no cave.
_LEAST_AREA = 6
_LONGEST_EDGE = 0.8
# The maps from above are wrong for this many texels around an overhang, since they leap from the floor to the top.
_WRONG_TEXELS = 2
_FADE_CELLS = 3


class Samples(NamedTuple):
    """All lengths are in metres."""

    cell: float
    # These are [sample, number]: the position, and then what the corners carried.
    values: Floats
    normals: Floats
    areas: Floats
    hidden: Flags


def reaches(surface: Surface, cell: float) -> tuple[int, int]:
    """Return how many cells from a hidden face its own weights hold fully, and how many they hold at all."""
    whole = math.ceil(_WRONG_TEXELS * max(surface.texel_size) / cell - 1e-3)
    return whole, whole + _FADE_CELLS


def may_hide_faces(surface: Surface) -> bool:
    """Most ground can be ruled out by its heights alone, since a wall makes them leap."""
    leap = 2 * min(surface.texel_size) / surface.scale[2]
    return surface.overlaps or any(np.abs(np.diff(surface.heights, axis=axis)).max() > leap for axis in (0, 1))


def sample_hidden(surface: Surface, corners: Floats) -> Samples | None:
    """`corners` is [corner, triangle, number]: an object-space position in metres, and any other values."""
    normals, areas = _normals_and_areas(corners)
    from_above = normals[:, 2] * areas
    is_slab = from_above.sum() < np.abs(from_above).sum() / 3
    centres = corners[..., :3].mean(axis=0)
    # Nobody sees a slab's flat bottom or its skirt, and their long triangles would be slow to sample.
    is_bottom = is_slab & (centres[:, 2] < corners[:, normals[:, 2] > _SHEER, 2].min(initial=np.inf))
    kept = ~is_bottom & ~_is_skirt(surface, corners) & (areas > 0)
    corners, areas = corners[:, kept], areas[kept]
    seeds = (normals[kept, 2] < _SHEER) | _is_under(surface, centres[kept])
    if not seeds.any():
        return None
    boxes = corners[:, seeds].min(axis=0), corners[:, seeds].max(axis=0)
    samples = _sampled(surface, corners, boxes, _cell_for(surface, areas[seeds].sum()), is_slab=is_slab)
    area = samples.areas[samples.hidden].sum()
    if area and (cell := _cell_for(surface, area)) < samples.cell:
        # Much of what faced down was the underside of a solid slab.
        found = samples.values[samples.hidden]
        samples = _sampled(surface, corners, (found - samples.cell, found + samples.cell), cell, is_slab=is_slab)
    return samples if area >= _LEAST_AREA * samples.cell**2 else None


def _cell_for(surface: Surface, area: float) -> float:
    texel = max(surface.texel_size)
    # A small model needs a finer lattice, and large texels would need too wide a rim.
    cell = _CELL * 2.0 ** round(math.log2(min(max(_CELL, texel / 4), 2 * texel) / _CELL))
    while area > _MOST_CELLS * cell**2:
        cell *= 2
    return cell


def _sampled(surface: Surface, corners: Floats, boxes: tuple[Floats, Floats], cell: float, *, is_slab: bool) -> Samples:
    region = Region(*boxes, (reaches(surface, cell)[1] + 3) * cell)
    corners = _bisected(corners, region, _LONGEST_EDGE * cell)
    normals, areas = _normals_and_areas(corners)
    values = corners.mean(axis=0)
    rise, height = normals[:, 2], values[:, 2]
    columns, column = np.unique(keys_of(np.floor(values[:, :3] / cell) * (1, 1, 0)), return_inverse=True)
    lowest_floor = np.full(len(columns), np.inf, np.float32)
    np.minimum.at(lowest_floor, column[rise > _SHEER], height[rise > _SHEER])
    # The underside of a solid slab has nothing under it.
    is_roof = (rise < -_SHEER) & ((lowest_floor[column] < height) | (not is_slab))
    highest_roof = np.full(len(columns), -np.inf, np.float32)
    np.maximum.at(highest_roof, column[is_roof], height[is_roof])
    is_floor = (rise > _SHEER) & ((highest_roof[column] > height + cell / 2) | _is_under(surface, values))
    is_wall = np.abs(rise) <= _SHEER
    kept = areas > 0
    return Samples(cell, values[kept], normals[kept], areas[kept], (is_roof | is_floor | is_wall)[kept])


def _normals_and_areas(corners: Floats) -> tuple[Floats, Floats]:
    first, second, third = corners[..., :3]
    crossed = np.cross(second - first, third - first)
    return normalized(crossed.T).T, np.linalg.norm(crossed, axis=1) / 2


def _is_under(surface: Surface, points: Floats) -> Flags:
    """Tell which points lie below all four texels around them."""
    if not surface.overlaps:
        return np.zeros(len(points), bool)
    x, y, z = (points[:, :3] / surface.scale).T
    top, left = (
        place.clip(0, side - 2).astype(np.intp)
        for place, side in zip(surface.texel_at(x, y), surface.heights.shape, strict=True)
    )
    lowest = np.minimum.reduce([surface.heights[top + down, left + across] for down in (0, 1) for across in (0, 1)])
    return (lowest - z) * surface.scale[2] > max(surface.texel_size) / 2


def _is_skirt(surface: Surface, corners: Floats) -> Flags:
    """Tell which triangles hang down along the terrain's edge."""
    slack = 0.01 * min(surface.texel_size)
    lines = np.array(surface.rect) * np.tile(surface.scale[:2], 2)
    return np.any([(np.abs(corners[..., n % 2] - line) < slack).all(axis=0) for n, line in enumerate(lines)], axis=0)


def _bisected(corners: Floats, region: Region, longest: float) -> Floats:
    """Return the parts of the triangles that lie in the region, with no edge above `longest`."""
    done = [corners[:, :0]]
    while (corners := corners[:, region.touches(*corners[..., :2])]).size:
        lengths = np.linalg.norm(corners[..., :3] - corners[[1, 2, 0], :, :3], axis=-1)
        is_long = lengths.max(axis=0) > longest
        done.append(corners[:, ~is_long])
        order = (lengths[:, is_long].argmax(axis=0) + np.arange(3)[:, None]) % 3
        start, end, opposite = corners[order, np.flatnonzero(is_long)]
        middle = (start + end) / 2
        corners = np.concatenate([np.stack([start, middle, opposite]), np.stack([middle, end, opposite])], axis=1)
    return np.concatenate(done, axis=1)
