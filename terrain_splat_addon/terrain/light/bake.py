"""Bake the light of the ground that is seen from above."""

import numpy as np

from ...base.cache import Cache, remembered
from ...pictures.images.color import to_bytes, to_unit
from ..ground.surface import Floats
from .heights import VOID
from .occluders import patches_of, spread_directions, transmitted
from .scene import LightScene
from .sky import sky_shares
from .sun import sun_shares

# Each stands for the same share of the light on level ground.
_SKY_DIRECTIONS = spread_directions(np.sqrt(np.linspace(0, 1, 2 * 24 + 1)[1::2]))


def bake(scene: LightScene, cache: Cache | None) -> Floats:
    """Return the shares of the sky's and the sun's light as [2, row, column], rounded to the 8 bits that ship."""
    stored = remembered(cache, ("light", scene), lambda: {"shares": to_bytes(_shares(scene)).tobytes()})
    return to_unit(np.frombuffer(stored["shares"], np.uint8).reshape(2, *scene.heights.near.own.shape))


def _shares(scene: LightScene) -> Floats:
    near = scene.heights.near
    shares = np.ones((2, *near.own.shape), np.float32)
    positions = near.positions(near.own.grown(1))
    is_ground = positions[..., 2] > VOID
    texel = min(near.texel_size)

    def past_occluders(directions: np.ndarray, cell: float) -> Floats:
        clouds = patches_of(scene.occluders, cell)
        points = positions[is_ground]
        result = np.ones(is_ground.shape, np.float32)
        result[is_ground] = sum(transmitted(clouds, points, toward, cell) for toward in directions) / len(directions)
        return result

    if scene.occlusion:
        shares[0] = sky_shares(scene.heights)
        if scene.occluders:
            shares[0] *= _smoothed(past_occluders(_SKY_DIRECTIONS, 2 * texel), is_ground)
    if scene.sun:
        sun = sun_shares(scene.heights, np.array(scene.sun))
        if scene.occluders:
            sun *= past_occluders(np.array([scene.sun]), texel)
        shares[1] = _smoothed(sun, is_ground)
    return shares


def _smoothed(values: Floats, is_ground: np.ndarray) -> Floats:
    """Take the steps out of a shadow's edge. The result lacks the outermost texels."""
    planes = np.stack([values * is_ground, is_ground]).astype(np.float32)
    planes = planes[:, :-2] + 4 * planes[:, 1:-1] + planes[:, 2:]
    planes = planes[:, :, :-2] + 4 * planes[:, :, 1:-1] + planes[:, :, 2:]
    return planes[0] / planes[1]
