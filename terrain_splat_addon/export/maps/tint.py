"""Painted colour, wetness and colour variation as one map over the whole terrain."""

import dataclasses

import numpy as np

from ...pictures.codecs.formats import Texture
from ...pictures.images.color import Floats
from ...pictures.images.resample import resize
from ...terrain.ground.surface import bilinear
from ...terrain.weights.channels import TINT, tint_factors, tint_pixels
from ...terrain.weights.grid import Shape, WeightGrid
from ..layers.pictures import encode_picture
from ..package import Package
from .map import Map

# Each of its pixels covers much ground, so the errors of larger ASTC blocks would show as blotches.
_BLOCK = "4x4"


def _textures(package: Package, target: str) -> list[Texture]:
    assert package.snapshot.tint
    pixels = np.ascontiguousarray(tint_pixels(TINT.read(package.snapshot.tint)))
    settings = dataclasses.replace(package.settings, albedo_block=_BLOCK)
    return [encode_picture(pixels, srgb=True, target=target, settings=settings, cache=package.cache, wrap=False)]


MAP = Map(
    name="tint",
    place="target",
    srgb=True,
    make=_textures,
    wanted=lambda spec, painted: "tint" in painted or spec.shading.macro_variation,
)


def tint_at_texels(tint: WeightGrid, shape: Shape) -> Floats:
    """What the colour is multiplied by, as [channel, row, column] with the outermost centres on the terrain's edges."""
    rows, columns = map(min, tint.shape, shape)
    factors = resize(tint_factors(TINT.read(tint))[:3], (rows, columns), wrap=False)
    down, across = np.linspace(-0.5, rows - 0.5, shape[0]), np.linspace(-0.5, columns - 0.5, shape[1])
    return np.stack([bilinear(factors, row, across).astype(np.float32) for row in down], axis=1)
