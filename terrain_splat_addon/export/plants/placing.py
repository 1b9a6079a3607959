"""Stand the plants on the mesh that ships, and find the light and the ground at each one's foot."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...pictures.images.color import to_unit
from ...terrain.ground.mesh_index import MeshIndex
from ...terrain.ground.surface import Floats, bilinear, texel_at
from ...terrain.ground.transforms import Y_UP, moved
from ...terrain.plants.kinds import Kind
from ...terrain.plants.measures import heights_of
from ...terrain.plants.parts import shape_of
from ...terrain.snapshot import TerrainSnapshot
from ..geometry.grid import grid_piece
from ..maps.color import bake_color_map, layer_means
from ..maps.tint import tint_of
from ..package import Package

_LARGEST_COLOR_MAP = 1025


class Placed(NamedTuple):
    """These are a kind's instances in terrain space, with Z up."""

    kind: Kind
    matrices: Floats
    # Each instance stands at one of these points.
    feet: Floats
    # These give the plane of the ground there: its height above the origin, and its rise along X and Y.
    ground_heights: Floats
    slopes: Floats


def placed_kinds(package: Package) -> tuple[list[Placed], list[str]]:
    """Each plant keeps its height above the ground, which a triangle budget moves. One in a hole gets a note."""
    snapshot = package.snapshot
    kinds = [kind for kind in snapshot.plants if len(kind.matrices)]
    to_terrain = np.linalg.inv(snapshot.placement)
    matrices = [moved(kind.matrices, to_terrain) for kind in kinds]
    points = np.concatenate([_feet(kind, own) for kind, own in zip(kinds, matrices, strict=True)])
    x, y, z = points.T.astype(np.float64)
    shipped, normals = MeshIndex(*_shipped_mesh(package)).top_at(x, y, z)
    slopes = (-normals[:, :2] / normals[:, 2:]).astype(np.float32)
    source = z
    if mesh := snapshot.mesh:
        source = shipped
        if package.settings.triangles:
            source = MeshIndex((mesh.positions * snapshot.scale).astype(np.float32), mesh.triangles).top_at(x, y, z)[0]
    rect = snapshot.rect_in_metres
    is_over_terrain = ((points[:, :2] > rect[:2]) & (points[:, :2] < rect[2:])).all(axis=1)
    ends = np.cumsum([len(each) for each in matrices])
    result = []
    notes = []
    for kind, own, end in zip(kinds, matrices, ends, strict=True):
        span = slice(end - len(own), end)
        heights = shipped[span]
        kept = np.ones(len(own), bool)
        if not kind.is_prop:
            lifts = own[:, 2, 3] - source[span] if kind.lifts is None else kind.lifts
            own[:, 2, 3] = np.where(np.isnan(heights + lifts), own[:, 2, 3], heights + lifts)
            kept = ~(np.isnan(heights) & is_over_terrain[span])
        if not kept.all():
            notes.append(f"{np.count_nonzero(~kept)} of {kind.model.name!r} stand in holes, and are left out")
        if kept.any():
            rise = ((own[:, :2, 3] - points[span, :2]) * slopes[span]).sum(axis=1)
            above = np.nan_to_num(heights + rise - own[:, 2, 3]).astype(np.float32)
            result.append(Placed(kind, own[kept], _feet(kind, own[kept]), above[kept], slopes[span][kept]))
    return result, notes


def _feet(kind: Kind, matrices: Floats) -> Floats:
    """A prop's origin may be anywhere, so it stands under the middle of its box."""
    if not kind.is_prop:
        return matrices[:, :, 3]
    bounds = shape_of(kind.model).bounds
    feet = (matrices @ np.append(bounds.mean(axis=0), 1)).astype(np.float32)
    feet[:, 2] = matrices[:, 2, 3] - heights_of(bounds, -matrices)
    return feet


def _shipped_mesh(package: Package) -> tuple[Floats, NDArray[np.int32]]:
    if package.meshes is None:
        piece = grid_piece(package.snapshot)
        return np.ascontiguousarray(piece.vertices[:, :3]), piece.triangles
    chunks = [chunk for tile in package.meshes for chunk in tile.chunks]
    starts = np.cumsum([0, *(len(chunk["POSITION"]) for chunk in chunks[:-1])])
    triangles = [chunk["indices"].astype(np.int32) + start for chunk, start in zip(chunks, starts, strict=True)]
    return np.concatenate([chunk["POSITION"] for chunk in chunks]) @ Y_UP, np.concatenate(triangles).astype(np.int32)


def sampled(snapshot: TerrainSnapshot, planes: NDArray, points: Floats) -> Floats:
    """Return [point, plane] from planes whose outermost centres lie on the terrain's edges."""
    texels = texel_at(snapshot.rect_in_metres, planes.shape[1:], points[:, 0], points[:, 1])
    return bilinear(planes, *texels).T.astype(np.float32)


def ground_colors(package: Package) -> Floats:
    """Return the ground's albedo as sRGB planes."""
    rows, columns = (min(side, _LARGEST_COLOR_MAP) for side in package.snapshot.weights.shape)
    pixels = bake_color_map(package.snapshot, layer_means(package), tint_of(package), (rows, columns), package.cache)
    return np.moveaxis(to_unit(pixels), -1, 0)
