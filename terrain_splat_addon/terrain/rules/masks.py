"""Pictures that say how much: masks and stamps."""

import numpy as np
from numpy.typing import NDArray

from ...errors import TerrainError
from ...pictures.images.color import color_of, grey_of, has_alpha, to_unit
from ...pictures.images.read import read_image
from ...pictures.images.resample import resample_texels
from ...pictures.images.source import ImageSource
from ..ground.surface import Floats
from ..weights.grid import Shape

_RGBA = ("red", "green", "blue", "alpha")
_LUMINANCE = np.array([0.2126, 0.7152, 0.0722], np.float32)


def mask_of(pixels: NDArray) -> Floats:
    """White is 1, and black or clear is 0. A black shape on a clear ground is read by its alpha alone."""
    grey = grey_of(pixels)
    if has_alpha(pixels) and np.ptp(pixels[..., -1]):
        alpha = to_unit(pixels[..., -1])
        grey = grey * alpha if color_of(pixels)[alpha > 0].any() else alpha
    return np.clip(grey, 0, 1)


def read_mask(source: ImageSource, shape: Shape, channel: str = "grey") -> Floats:
    """Return a picture stretched over the terrain's texels."""
    pixels = read_image(source)
    if channel == "grey":
        return resample_texels(mask_of(pixels), shape)
    if channel == "alpha" and not has_alpha(pixels):
        raise TerrainError(f"{source}: has no alpha channel to use as a mask")
    planes = pixels if channel == "alpha" else color_of(pixels)
    # Alpha is the last plane, and a grey picture has one plane for all three colours.
    return resample_texels(to_unit(planes[..., min(_RGBA.index(channel), planes.shape[-1] - 1)]), shape)


def attribute_mask(colors: Floats, channel: str) -> Floats:
    """Return a mask from a colour attribute's values [item, RGBA]."""
    if channel == "grey":
        return (colors[:, :3] * _LUMINANCE).sum(axis=1)
    return np.ascontiguousarray(colors[:, _RGBA.index(channel)])


def attribute_key(name: str, channel: str) -> str:
    """Return where a surface keeps one channel of a mesh attribute."""
    return f"{channel} of {name}"
