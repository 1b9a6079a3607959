"""Large-scale colour variation. It is multiplied into the tint map, so that both share one fetch."""

import dataclasses
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..pictures.images.color import Floats
from .model.spec import Rect, TerrainSpec
from .rules.noise import FractalNoise
from .snapshot import TerrainSnapshot
from .weights.channels import TINT, WETNESS_PLANE
from .weights.grid import Shape, WeightGrid

# At full strength, the darkest patches lose this share of the light, and warm and cool ones lose this much more of
# their red, green and blue.
_DARKEST = 0.6
_WARM, _COOL = np.array([(0.0, 0.16, 0.36), (0.3, 0.0, 0.06)], np.float32)[..., None, None]
# The map has this shape while no colour or wetness is painted.
MACRO_SHAPE = 512, 512
# Hues change over more ground than shades, so that the two do not line up.
_HUE_SIZE = 1.7


class Macro(NamedTuple):
    strength: float
    seed: int
    # This is the terrain's place in the noise, whose largest patches are one unit across.
    rect: Rect

    @classmethod
    def of(cls, spec: TerrainSpec, matrix: NDArray[np.float64]) -> "Macro | None":
        """It is measured from the world's origin along the terrain's axes, so it runs on into adjoining terrains."""
        shading = spec.shading
        axes = matrix[:3, :2]
        scale = np.linalg.norm(axes, axis=0)
        if not (shading.macro_variation and shading.macro_strength and scale.all()):
            return None
        corners = (np.reshape(spec.rect, (2, 2)) * scale + matrix[:3, 3] @ axes / scale) / shading.macro_size
        return cls(shading.macro_strength, shading.macro_seed, Rect(*corners.ravel().tolist()))

    def light(self, shape: Shape) -> Floats:
        """Return what is left of the red, green and blue. Adjoining terrains get the same outermost pixels."""
        x = np.linspace(self.rect.x_min, self.rect.x_max, shape[1])
        y = np.linspace(self.rect.y_max, self.rect.y_min, shape[0])
        shade = FractalNoise(x, y, 2 * self.seed).rows(slice(None))
        hue = FractalNoise(x / _HUE_SIZE, y / _HUE_SIZE, 2 * self.seed + 1).rows(slice(None))
        shade = (0.35 + 0.7 * shade).clip(0, 1)
        colored = _WARM * hue.clip(0, 1) + _COOL * (-hue).clip(0, 1)
        return ((1 - self.strength * _DARKEST * shade) * (1 - self.strength * colored)).astype(np.float32)


def under_light(tint: Floats, light: Floats) -> Floats:
    """Return the planes of the TINT channel with only `light` left of each colour."""
    return np.concatenate([1 - (1 - tint[:WETNESS_PLANE]) * light, tint[WETNESS_PLANE:]])


def with_macro_in_tint(snapshot: TerrainSnapshot) -> TerrainSnapshot:
    """Return the same look, as if the variation had been painted."""
    spec, tint = snapshot.spec, snapshot.tint
    if macro := Macro.of(spec, snapshot.matrix):
        tint = tint or WeightGrid(MACRO_SHAPE)
        tint = TINT.grid(under_light(TINT.read(tint), macro.light(tint.shape)))
    spec = dataclasses.replace(spec, shading=dataclasses.replace(spec.shading, macro_variation=False))
    return dataclasses.replace(snapshot, spec=spec, tint=tint)
