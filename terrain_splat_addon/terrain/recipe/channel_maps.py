"""Holes, tint and wetness from pictures."""

import math
from functools import partial

import numpy as np

from ...base.limits import MAX_TINT_SIZE, MIN_TINT_SIZE
from ...errors import naming
from ...pictures.images.color import Floats, color_of, has_alpha, to_linear, to_unit
from ...pictures.images.read import image_size, read_image
from ...pictures.images.resample import resize, resize_stored
from ...pictures.images.source import ImageSource
from ..rules.masks import mask_of, read_mask
from ..weights.channels import HOLES, TINT, WETNESS_PLANE, checked_holes
from ..weights.grid import Shape, WeightGrid


def read_holes(source: ImageSource, shape: Shape) -> tuple[WeightGrid, list[str]]:
    """White is a hole. With the paint come notes for the user."""
    paint = HOLES.grid(read_mask(source, shape)[None])
    with naming(source):
        if checked_holes(paint) is None:
            return WeightGrid(shape), [f"{source} cuts no hole: no texel of it is lighter than mid-grey"]
    return paint, []


def tint_size_for(*sources: ImageSource) -> int:
    """Return the power of two that is nearest to the longest side."""
    return nearest_tint_size(max(max(image_size(source)) for source in sources))


def nearest_tint_size(side: int) -> int:
    return min(max(1 << round(math.log2(side)), MIN_TINT_SIZE), MAX_TINT_SIZE)


def read_tint(old: WeightGrid, color: ImageSource | None, wetness: ImageSource | None, white: float = 1) -> WeightGrid:
    """`old` with the parts that the pictures give. White multiplies the colour by `white`, and is soaked."""
    planes = TINT.read(old)
    if color:
        planes[:WETNESS_PLANE] = resize_stored(
            read_image(color), partial(light_taken, white=white), old.shape, wrap=False
        )
    if wetness:
        planes[WETNESS_PLANE] = resize(mask_of(read_image(wetness)), old.shape, wrap=False)
    return TINT.grid(planes)


def light_taken(pixels: np.ndarray, white: float = 1) -> Floats:
    """Return the share of each channel's light that a colour image takes away, as planes."""
    taken = 1 - white * np.moveaxis(to_linear(color_of(pixels)), -1, 0)
    return taken * to_unit(pixels[..., -1]) if has_alpha(pixels) else taken
