"""The background jobs that bake the preview's light and distant detail, with the export's own code."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...base.cache import Cache
from ...base.progress import Progress
from ...export.baked_light import baked_light, overhangs_of
from ...export.layers.detail_strength import detail_strengths
from ...pictures.images.color import Floats, to_bytes
from ...terrain.distant_detail import DistantDetail
from ...terrain.light.heights import Heights
from ...terrain.light.occluders import sampled
from ...terrain.model.layer import Layer
from ...terrain.model.spec import Rect
from ...terrain.snapshot import TerrainSnapshot

# Ground that lies more than this many texel widths under the topmost is inside a cave.
_UNDER = 1.5


class LightPicture(NamedTuple):
    # Red and green are the shares of the sky's and the sun's light. With caves it holds floats: blue is then the sky's
    # share inside them, and alpha is the height under which that holds.
    pixels: np.ndarray
    # Alpha counts from this height in the level's space. It is None without caves.
    cave_height: float | None = None


UNLIT = LightPicture(np.full((1, 1, 4), 255, np.uint8))


def detail_job(layers: Sequence[Layer], setting: float, rect: Rect, *, progress: Progress) -> DistantDetail:
    return DistantDetail.over(rect, detail_strengths(layers, setting, Cache()))


def light_job(snapshot: TerrainSnapshot, *, progress: Progress) -> LightPicture:
    light = baked_light(snapshot, Cache())
    assert light and snapshot.level_heights
    sky, sun = light.shares
    overhangs = overhangs_of(snapshot)
    near = snapshot.level_heights.near
    if overhangs:
        texel = max(near.texel_size)
        positions, areas, _ = sampled(overhangs.corners, texel)
        rows, columns = _texels(near, positions)
        ceiling = near.values[near.own.slices] - np.float32(_UNDER * texel)
        sizes = np.linalg.norm(areas, axis=1)
        inside = (positions[:, 2] < ceiling[rows, columns]) & (sizes > 0)
        if inside.any():
            shares = light.at_vertices(positions[inside], areas[inside] / sizes[inside, None])[:, 0]
            texels = np.ravel_multi_index((rows[inside], columns[inside]), sky.shape)
            weight, total = (np.bincount(texels, sizes[inside] * part, sky.size) for part in (1, shares))
            cave_sky = np.where(weight > 0, total / np.maximum(weight, 1e-20), sky.ravel()).reshape(sky.shape)
            middle = float(positions[inside, 2].mean())
            return LightPicture(np.dstack([sky, sun, cave_sky, ceiling - middle]).astype(np.float32), middle)
    return LightPicture(to_bytes(np.dstack([sky, sun, sky, np.ones_like(sky)])))


def _texels(near: Heights, positions: Floats) -> list[np.ndarray]:
    """Return the nearest rows and columns of the terrain's own."""
    places = near.texels_at(positions[:, 0], positions[:, 1])
    return [
        (np.rint(place).astype(np.intp) - first).clip(0, side - 1)
        for place, first, side in zip(places, near.own[:2], near.own.shape, strict=True)
    ]
