"""Pictures that say how much: masks and stamps."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from ...errors import TerrainError
from ...pictures.images.color import color_of, grey_of, has_alpha, luminance, to_unit
from ...pictures.images.read import read_image
from ...pictures.images.resample import resample_texels
from ...pictures.images.source import ImageSource
from ..ground.surface import Floats
from ..model.rule import Rule
from ..weights.grid import Shape

_RGBA = ("red", "green", "blue", "alpha")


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


def coverage_by_masks(rule: Rule, rules: Sequence[Rule], read: Callable[[str], Iterable[Floats]]) -> Floats | None:
    """Return how far the rule's masks let it hold, or None if it has none. `read` gives one channel of each."""
    if not rule.mask_image and not rule.mask_attribute:
        return None

    def product(channel: str) -> Floats:
        return np.prod(list(read(channel)), axis=0, dtype=np.float32).clip(0, 1)

    mask = product(rule.mask_channel)
    if rule.invert_mask:
        return 1 - mask
    if later := _later_channels(rule, rules):
        # Red, green and blue share the ground. Laid one over another, they would let the base layer through.
        return np.minimum(mask / np.maximum(1 - sum(map(product, later)), np.float32(1e-6)), 1)
    return mask


def _later_channels(rule: Rule, rules: Sequence[Rule]) -> list[str]:
    """Return the other channels of the rule's masks that later rules read."""
    channels = {
        other.mask_channel
        for other in rules[rules.index(rule) :]
        if (other.mask_image, other.mask_attribute, other.invert_mask) == (rule.mask_image, rule.mask_attribute, False)
    }
    return [] if rule.mask_channel == "grey" else sorted(channels - {"grey", rule.mask_channel})


def attribute_mask(colors: Floats, channel: str) -> Floats:
    """Return a mask from a colour attribute's values [item, RGBA]."""
    if channel == "grey":
        return luminance(colors.T[:3])
    return np.ascontiguousarray(colors[:, _RGBA.index(channel)])


def attribute_key(name: str, channel: str) -> str:
    """Return where a surface keeps one channel of a mesh attribute."""
    return f"{channel} of {name}"
