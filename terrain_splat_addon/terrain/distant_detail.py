"""Light and dark mottling that keeps ground from turning into one flat colour as its pictures shrink to their mips.

It is multiplied into the tint map. It follows only the terrain's own weights, whose border is shared with a neighbour.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..pictures.images.color import Floats
from .model.spec import Rect
from .rules.noise import FractalNoise
from .weights.grid import WeightGrid, Window

# The map's pixels are this many metres wide, as far as its side allows.
_PIXEL = 0.25
_LEAST_SIDE = 64
_LARGEST_SIDE = 1024
# These are the finest grain in metres, the step from each size of grain to the next, and the share of each that the map
# holds.
_FINEST = 0.33
_STEP = 2.4
# Broad, soft patches look like stains from nearby, so most of the contrast is in the fine grain.
_SHARES = np.array([1.0, 1.0, 0.8, 0.55, 0.4, 0.3])
# This is the standard deviation of a FractalNoise.
_NOISE_DEVIATION = 0.39
# Lighter ground is drier, and so a little warmer. These scale the mottling of red, green and blue.
_BY_COLOR = np.array([1.07, 0.99, 0.93], np.float32)[:, None, None]


def detail_side(rect: Rect) -> int:
    """Return the side of the tint map that the detail needs, for a rectangle in metres."""
    side = 1 << max(round(math.log2(max(rect.width, rect.depth) / _PIXEL)), 0)
    return min(max(side, _LEAST_SIDE), _LARGEST_SIDE)


def pixel_places(side: int) -> np.ndarray:
    """Return the pixels' centres from 0 to 1. The outermost move onto the edges, where a neighbour's lie too."""
    places = (np.arange(side) + 0.5) / side
    places[[0, -1]] = 0, 1
    return places


@dataclass(frozen=True, eq=False)
class DistantDetail:
    # It has a mean of 0 and a standard deviation of 1. Adjoining terrains get the same outermost pixels.
    noise: Floats
    # This gives for each layer id the standard deviation of the logarithm of what its colour is multiplied by.
    strengths: Mapping[int, float]

    @classmethod
    def over(cls, rect: Rect, strengths: Mapping[int, float]) -> "DistantDetail":
        """`rect` is in metres of the level's space."""
        side = detail_side(rect)
        pixel = max(rect.width, rect.depth) / side
        first = math.ceil(math.log(pixel / _FINEST, _STEP))
        x = rect.x_min + pixel_places(side) * rect.width
        y = rect.y_max - pixel_places(side) * rect.depth
        noise = np.zeros((side, side), np.float32)
        for octave, share in enumerate(_SHARES, max(first, 0)):
            size = _FINEST * _STEP**octave
            noise += np.float32(share) * FractalNoise(x / size, y / size, seed=7001 + octave).rows(slice(None))
        return cls(noise / np.float32(_NOISE_DEVIATION * np.linalg.norm(_SHARES)), strengths)

    def strength_at(self, weights: WeightGrid, window: Window) -> Floats:
        """Return the strength of the layers that lie on a window of texels."""
        patch = weights.read(window)
        strength = np.zeros(window.shape, np.float32)
        for layer_id, plane in zip(patch.ids.tolist(), patch.fractions(), strict=True):
            strength += plane * np.float32(self.strengths.get(layer_id, 0))
        return strength


def detail_factors(noise: Floats, strength: Floats) -> Floats:
    """Return what red, green and blue are multiplied by. Their means are 1, so the ground keeps its colour."""
    strength = strength * _BY_COLOR
    return np.exp(strength * (noise - strength / 2))
