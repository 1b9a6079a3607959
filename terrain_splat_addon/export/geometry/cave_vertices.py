"""Take a cave's triangles out of the ground, and give their vertices what shaders/kinds/cave.glsl reads."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from ...terrain.caves.region import Region
from ...terrain.caves.weights import CAVE_SLOTS, CaveWeights, suitability
from ...terrain.ground.surface import Floats, normalized
from .kinds import CAVE, MOUTH, Part
from .piece import POSITION, Piece
from .topology import Numbers, distinct_rows, face_normals, indexed, rim_vertices

# Less than this counts as no weight, or as no share of the ground's maps.
_LEAST = 0.02
# A slot's code is this many times its layer, plus its axis.
_AXES = 4
_BATCH = 1 << 14


def split_caves(caves: CaveWeights, ground: Piece) -> list[Part]:
    """Split off the caves. Until `finish_caves`, their layers are numbered as in `caves.ids` and they have no light."""
    sites = caves.sites
    region = Region(sites.positions, sites.positions, sites.cell)
    near = np.flatnonzero(region.touches(*ground.vertices[:, :2][ground.triangles.T]))
    used, corners = np.unique(ground.triangles[near], return_inverse=True)
    # The copies of a vertex along a crease or a seam must agree.
    first, place = distinct_rows(ground.vertices[used, POSITION] + np.float32(0))
    positions = ground.vertices[used[first], POSITION]
    corners = place[corners.reshape(-1, 3)]
    shares = caves.at(positions, sites.shares)
    shares = np.where(shares < _LEAST, 0, np.where(shares > 1 - _LEAST, 1, shares))
    is_taken = shares[corners].any(axis=1)
    if not is_taken.any():
        return [Part(ground)]
    taken, corners = near[is_taken], corners[is_taken]
    codes, weights = _slots(caves, positions, corners)
    slots = codes[:, None] + 0.25 + 0.5 * weights * shares[corners, None]
    vertices = np.dstack([ground.vertices[ground.triangles[taken]], slots, np.ones((len(taken), 3, 2))])
    is_inside = (shares[corners] == 1).all(axis=1)
    rest = Piece(ground.vertices, np.delete(ground.triangles, taken, axis=0)).compacted()
    return [Part(rest), Part(indexed(vertices[is_inside]), CAVE), Part(indexed(vertices[~is_inside]), MOUTH)]


def _slots(caves: CaveWeights, positions: Floats, corners: Numbers) -> tuple[Numbers, Floats]:
    """Return each triangle's codes as [triangle, slot], and its corners' weights as [triangle, corner, slot]."""
    at_vertices = caves.at(positions, caves.by_point())
    suits = suitability(normalized(face_normals(positions, corners).T).T)
    batches = [slice(start, start + _BATCH) for start in range(0, len(corners), _BATCH)]
    allowed = np.ones((len(positions), len(caves.ids) * _AXES), bool)

    def strongest(batch: slice) -> tuple[Numbers, Floats]:
        by_facing = at_vertices[corners[batch]] * suits[batch, None, :, None]
        weights = np.zeros((len(by_facing), 3, len(caves.ids), _AXES), np.float32)
        weights[..., :3] = (by_facing[:, :, ::2] + by_facing[:, :, 1::2]).swapaxes(2, 3)
        weights = weights.reshape(len(weights), 3, -1)
        # A corner's strongest slot is never given up, so that every corner keeps one.
        is_strongest = weights == weights.max(axis=2, keepdims=True)
        weights = _to_sum_of_one(weights * (allowed[corners[batch]] | is_strongest))
        weights = _to_sum_of_one(np.maximum(weights - _LEAST, 0))
        ranks = weights.sum(axis=1) + 3 * (is_strongest & (weights > 0)).any(axis=1)
        return np.argsort(-ranks, axis=1, kind="stable"), weights

    # What one triangle has no slot for goes from its vertices in all their triangles, or their edges would show.
    for batch in batches:
        order, weights = strongest(batch)
        np.put_along_axis(weights, order[:, None, :CAVE_SLOTS], 0, axis=2)
        triangle, corner, code = np.nonzero(weights)
        allowed[corners[batch][triangle, corner], code] = False
    all_codes, all_weights = [], []
    for batch in batches:
        order, weights = strongest(batch)
        codes = order[:, :CAVE_SLOTS]
        is_used = np.take_along_axis(weights.any(axis=1), codes, axis=1)
        # In a fixed order, triangles with the same slots share vertices. A spare slot reads what the first one does.
        codes = np.sort(np.where(is_used, codes, codes[:, :1]), axis=1)
        is_first = np.diff(codes, axis=1, prepend=-1) > 0
        all_codes.append(codes)
        all_weights.append(_to_sum_of_one(np.take_along_axis(weights, codes[:, None], axis=2) * is_first[:, None]))
    return np.concatenate(all_codes), np.rint(np.concatenate(all_weights) * 64) / np.float32(64)


def _to_sum_of_one(weights: Floats) -> Floats:
    return weights / np.maximum(weights.sum(axis=-1, keepdims=True), np.float32(1e-20))


def finish_caves(
    chunks: Sequence[dict[str, NDArray]], positions: Sequence[int], light_at: Callable[[Floats, Floats], Floats]
) -> None:
    """Give the chunks' slots their layers' `positions` in the arrays, and their vertices their light."""
    places, normals = (
        np.concatenate([chunk[name] for chunk in chunks])[:, [0, 2, 1]] * np.array([1, -1, 1], np.float32)
        for name in ("POSITION", "NORMAL")
    )
    # All chunks are lit at once, since most of the work is the same for each.
    first, number = distinct_rows(np.hstack([places, normals]))
    ends = np.cumsum([len(chunk["POSITION"]) for chunk in chunks])
    triangles = [own[chunk["indices"]] for chunk, own in zip(chunks, np.split(number, ends), strict=False)]
    light = light_at(places[first], normals[first])
    light[:, 1] = _smoothed_sun(light[:, 1], places[first], np.concatenate(triangles))
    for chunk, shares in zip(chunks, np.split(light[number], ends), strict=False):
        *slot_maps, light_map = [name for name in chunk if name.startswith("TEXCOORD")][-CAVE.uv_maps :]
        for name in slot_maps:
            slots = _flipped(chunk[name])
            layers = (slots // _AXES).astype(np.intp)
            chunk[name] = _flipped(slots + _AXES * (np.take(positions, layers) - layers))
        chunk[light_map] = _flipped(shares)


def _smoothed_sun(sun: Floats, places: Floats, triangles: Numbers) -> Floats:
    """A vertex is either in the sun or out of it, so a shadow's edge would show every triangle.

    The outer rim stays as it is, since a neighbour may share it.
    """
    corners = triangles.ravel()
    areas = np.linalg.norm(face_normals(places, triangles), axis=1)

    def sums_around(values: NDArray) -> NDArray:
        return np.bincount(corners, (areas * values[triangles].sum(axis=1)).repeat(3), len(sun))

    is_inner = ~np.isin(np.arange(len(sun)), rim_vertices(triangles))
    place = distinct_rows(places + np.float32(0))[1]
    in_crease = ~is_inner & ~np.isin(place, rim_vertices(place[triangles]))
    # A vertex in a crease is falsely shaded by the face beyond it, so it goes by its own faces.
    beside = sums_around(sun * is_inner) / np.maximum(sums_around(is_inner), 1e-12)
    sun = np.where(in_crease, np.maximum(sun, beside), sun)
    return np.where(is_inner, sums_around(sun) / np.maximum(sums_around(np.ones(len(sun))), 1e-12), sun)


def _flipped(pairs: NDArray) -> Floats:
    """Flip V, which runs down in glTF and which every loader turns back."""
    return (pairs * [1, -1] + [0, 1]).astype("<f4")
