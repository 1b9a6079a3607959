"""Things that stand on or over the ground and shade it, as clouds of small patches of surface."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...base.arrays import ranges
from ..ground.surface import Floats

# A solid surface is sampled this many times across a cell of the grid that it is projected on, so that none is missed.
_SAMPLES_A_CELL = 2
# Sampling makes a surface's cover of a cell vary, so this much counts as all of it.
_FULL_COVER = 0.7
_MAX_CUTS = 1024
_MAX_GRID_SIDE = 4096


@dataclass(frozen=True, eq=False)
class Occluder:
    """An occluder is a mesh that casts into the baked light, once for each of its `matrices`."""

    # These are [vertex, 3] and [triangle, 3].
    positions: Floats
    triangles: NDArray[np.int32]
    # These are [instance, 3, 4], and lead from the mesh's space to Blender's world.
    matrices: Floats = field(default_factory=lambda: np.eye(3, 4, dtype=np.float32)[None])
    # This is the share of the light that passes one of its faces: 0 for rocks and walls, more for cut-out leaves.
    transmission: float = 0.0


class Patches(NamedTuple):
    # Both are [patch, 3]. An area is a vector along the patch's normal, less the share that lets light through.
    positions: Floats
    areas: Floats
    # Leaves lie at random and hide each other. The patches of a solid lie side by side.
    is_solid: bool


def sampled(corners: Floats, spacing: float) -> Patches:
    """Cut triangles [triangle, corner, 3] into patches that are at most `spacing` across."""
    edges = np.linalg.norm(corners - np.roll(corners, 1, axis=1), axis=2)
    # Starting at the corner that faces the shortest edge gives a sliver few patches.
    order = (edges.argmin(axis=1)[:, None] + np.arange(1, 4)) % 3
    tip, first, second = np.moveaxis(np.take_along_axis(corners, order[..., None], axis=1), 1, 0)
    along = np.clip(np.ceil(edges.max(axis=1) / spacing), 1, _MAX_CUTS).astype(np.intp)
    across = np.clip(np.ceil(edges.min(axis=1) / spacing), 1, _MAX_CUTS).astype(np.intp)
    counts = along * across
    owner, place = ranges(counts)
    row, column = np.divmod(place, across[owner])
    outward = ((row + 0.5) / along[owner]).astype(np.float32)[:, None]
    sideways = ((column + 0.5) / across[owner]).astype(np.float32)[:, None]
    positions = tip[owner] + outward * ((first - tip)[owner] + sideways * (second - first)[owner])
    areas = (np.cross(first - tip, second - tip) / counts[:, None]).astype(np.float32)
    return Patches(positions.astype(np.float32), areas[owner] * outward, is_solid=True)


def patches_of(occluders: Sequence[Occluder], cell: float) -> list[Patches]:
    """Return the patches of all instances, fine enough for grids with that cell size."""
    clouds = []
    for is_solid in True, False:
        spacing = cell / _SAMPLES_A_CELL if is_solid else cell
        parts = [part for each in occluders if (each.transmission == 0) == is_solid for part in _placed(each, spacing)]
        if parts:
            positions, areas = (np.concatenate(arrays) for arrays in zip(*parts, strict=True))
            clouds.append(Patches(positions, areas, is_solid))
    return clouds


def _placed(occluder: Occluder, spacing: float) -> Iterator[tuple[Floats, Floats]]:
    """Yield positions and areas. Instances of about the same size share one sampling of the mesh."""
    if not len(occluder.triangles):
        return
    sizes = np.linalg.norm(occluder.matrices[:, :, :3], axis=1).max(axis=1)
    octaves = np.ceil(np.log2(np.maximum(sizes, 1e-6)) - 1e-3)
    for octave in np.unique(octaves):
        matrices = occluder.matrices[octaves == octave]
        own_spacing = spacing / 2.0**octave
        positions, areas = _merged(sampled(occluder.positions[occluder.triangles], own_spacing), own_spacing)
        axes = matrices[:, :, :3].transpose(0, 2, 1)
        cofactors = np.cross(np.roll(axes, -1, axis=1), np.roll(axes, -2, axis=1))
        placed = positions @ axes + matrices[:, None, :, 3]
        turned = areas * (1 - occluder.transmission) @ cofactors
        yield placed.reshape(-1, 3).astype(np.float32), turned.reshape(-1, 3).astype(np.float32)


def _merged(patches: Patches, spacing: float) -> tuple[Floats, Floats]:
    """Join the patches that lie in one cube and face along one axis."""
    axis = np.abs(patches.areas).argmax(axis=1)
    areas = patches.areas * np.sign(np.take_along_axis(patches.areas, axis[:, None], axis=1))
    cubes = np.floor((patches.positions - patches.positions.min(axis=0)) / spacing).astype(np.int64)
    keys = np.ravel_multi_index((*cubes.T, axis), (*(cubes.max(axis=0) + 1), 3))
    group = np.unique(keys, return_inverse=True)[1]

    def sums(values: Floats) -> Floats:
        return np.stack([np.bincount(group, column) for column in values.T], axis=1).astype(np.float32)

    return sums(patches.positions) / np.bincount(group)[:, None].astype(np.float32), sums(areas)


def transmitted(clouds: Sequence[Patches], points: Floats, toward: np.ndarray, cell: float) -> Floats:
    """Return the share of a distant light that gets past the patches to each of the points [point, 3].

    Both are projected along the light on one grid, which is fixed in space, so that neighbouring terrains agree.
    """
    shares = np.ones(len(points), np.float32)
    if not (clouds and len(points)):
        return shares
    side = np.cross(toward, (0, 0, 1) if abs(toward[2]) < 0.999 else (0, 1, 0))
    side /= np.linalg.norm(side)
    axes = np.stack([side, np.cross(toward, side), toward]).astype(np.float32)
    seen = axes @ points.T
    cell = max(cell, float(np.ptp(seen[:2], axis=1).max()) / _MAX_GRID_SIDE)
    at = np.floor(seen[:2] / np.float32(cell)).astype(np.int32)
    first = at.min(axis=1, keepdims=True)
    rows, columns = at.max(axis=1) - first[:, 0] + 1
    wanted = (at[0] - first[0]) * columns + (at[1] - first[1])
    for cloud in clouds:
        projected = axes @ cloud.positions.T
        row, column = np.floor(projected[:2] / np.float32(cell)).astype(np.int32) - first
        inside = np.flatnonzero((row >= 0) & (row < rows) & (column >= 0) & (column < columns))
        cells = row[inside] * columns + column[inside]
        nearest = np.full(rows * columns, -np.inf, np.float32)
        np.maximum.at(nearest, cells, projected[2, inside])
        shaded = np.flatnonzero(nearest[wanted] > seen[2])
        cover = np.bincount(cells, np.abs(cloud.areas @ axes[2])[inside], rows * columns)[wanted[shaded]] / cell**2
        shares[shaded] *= np.maximum(1 - cover / _FULL_COVER, 0) if cloud.is_solid else np.exp(-cover)
    return shares


def spread_directions(heights: np.ndarray) -> np.ndarray:
    """Return unit vectors [direction, 3] with these values of Z, each turned by the golden angle from the last."""
    angles = np.arange(len(heights)) * math.pi * (3 - math.sqrt(5))
    radii = np.sqrt(1 - heights**2)
    return np.stack([radii * np.cos(angles), radii * np.sin(angles), heights], axis=1)
