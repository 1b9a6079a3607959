"""Painted colour, wetness, colour variation and distant detail as one map over the whole terrain."""

import dataclasses

import numpy as np

from ...pictures.codecs.formats import Texture
from ...pictures.images.color import Floats
from ...pictures.images.resample import resize
from ...terrain.distant_detail import DistantDetail
from ...terrain.tint_map import TintMap
from ...terrain.weights.channels import TINT, TINT_RANGE, WETNESS_PLANE, tint_factors, tint_pixels
from ...terrain.weights.grid import Shape, WeightGrid
from ...terrain.weights.resample import linear_taps
from ..layers.detail_strength import detail_strengths
from ..layers.pictures import encode_picture
from ..package import Package
from .map import Map


def tint_of(package: Package) -> Floats | None:
    """Return what the ground's red, green, blue and roughness are multiplied by, if anything."""
    snapshot = package.snapshot
    spec = snapshot.spec
    detail = None
    if spec.has_distant_detail:
        used = [layer for layer in spec.layers if layer.id in snapshot.weights.layer_ids()]
        strengths = detail_strengths(used, spec.shading.distant_detail, package.cache)
        detail = DistantDetail.over(snapshot.rect_in_metres, strengths)
    elif not snapshot.tint:
        return None
    paint = snapshot.tint or WeightGrid((1, 1))
    tint = TintMap(paint.shape, snapshot.weights.shape, detail)
    tint.set_paint(paint.window, tint_factors(TINT.read(paint)))
    tint.set_weights(snapshot.weights, snapshot.weights.window)
    return tint.factors()


def _block(package: Package) -> str:
    """A pixel covers much ground, so larger ASTC blocks show as blotches, unless distant detail mottles it anyway."""
    if not package.snapshot.spec.has_distant_detail:
        return "4x4"
    return "8x8" if package.settings.engine == "godot" else "6x6"


def _textures(package: Package, target: str) -> list[Texture]:
    factors = tint_of(package)
    assert factors is not None
    pixels = np.ascontiguousarray(tint_pixels(factors))
    settings = dataclasses.replace(package.settings, albedo_block=_block(package))
    return [encode_picture(pixels, srgb=True, target=target, settings=settings, cache=package.cache, wrap=False)]


MAP = Map(
    name="tint",
    place="target",
    srgb=True,
    make=_textures,
    wanted=lambda spec, painted: "tint" in painted or spec.shading.macro_variation or spec.has_distant_detail,
)


def at_texels(factors: Floats, shape: Shape) -> Floats:
    """Return the factors of red, green and blue with the outermost centres on the terrain's edges."""
    rows, columns = map(min, factors.shape[1:], shape)
    color = resize(np.minimum(factors[:WETNESS_PLANE], np.float32(TINT_RANGE)), (rows, columns), wrap=False)
    down, across = (
        linear_taps(np.linspace(-0.5, old - 0.5, new).clip(0, old - 1), old)
        for old, new in zip((rows, columns), shape, strict=True)
    )
    return across.along_rows(down.along_columns(color))
