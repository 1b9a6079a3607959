"""Which variants a terrain has, and how each lays its layer's pictures on the ground. The preview uses these too."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...solver import variants
from ...solver.variants import PATTERNS
from ...terrain.model.layer import Layer
from ...terrain.model.spec import TerrainSpec
from ..layers.anti_tiling import anti_tiling_of

# A shift shares a float with its layer's position, and must stay clear of the next position.
_SHIFT_RANGE = 0.875


class UvTransform(NamedTuple):
    """For a position p in terrain space, with `across = cos * p.x + sin * p.y` and `along = cos * p.y - sin * p.x`:

    u = shift + repeats * across
    v = shift - repeats * (lean * along + rise * p.z), down the picture
    """

    repeats: float
    cos: float
    sin: float
    lean: float
    rise: float
    shift: float


def variant_table(spec: TerrainSpec, texel_size: float, *, joined: bool) -> variants.Table:
    return variants.Table(variant_settings_of(spec, texel_size, joined=joined))


def variant_settings_of(spec: TerrainSpec, texel_size: float, *, joined: bool) -> tuple[variants.VariantSettings, ...]:
    """Return the settings of all the terrain's layers, in use or not. `texel_size` is in metres.

    A terrain that is `joined` to others cannot fold the variants on its edges, so many layers get fewer patterns each.
    """

    def settings_of(layer: Layer) -> variants.VariantSettings:
        patterns = PATTERNS if spec.wants_patterns(layer) and anti_tiling_of(layer) != "off" else 1
        sides = spec.wants_sides(layer)
        return variants.VariantSettings(layer.id, layer.tile_size / texel_size, patterns, sides, sides and layer.cliff)

    settings = tuple(map(settings_of, spec.layers))
    return variants.with_patterns_that_fit(settings) if joined else settings


def index_count(spec: TerrainSpec, layers: Sequence[Layer]) -> int:
    """Guess, before any solve, how many things the index map names when `layers` ship. Cliffs may add some."""
    return min(sum(PATTERNS if spec.wants_patterns(layer) else 1 for layer in layers), variants.MAX_VARIANTS)


def uv_transform_of(layer: Layer, variant: variants.Variant) -> UvTransform:
    """Return the very numbers that the shader reads. A layer's angle turns only its view from above."""
    pattern = variants.pattern_transform(variant, variant.pattern > 0 and anti_tiling_of(layer) == "shift")
    right, up = variants.axes(variant.projection)
    if variant.projection == 0:
        turn = math.radians(layer.angle + pattern.turn)
        right = round(math.cos(turn), 6), round(math.sin(turn), 6), 0.0
    # A variant's numbers share one vec4, and are rounded to what it can hold.
    repeats = 1 / layer.tile_size
    across = packed_pair(right[1] * repeats, 2 * layer.tile_size)[0]
    rise, lean = packed_pair(up[2] * repeats, math.hypot(*up[:2]))
    shift = round(((pattern.shift[0] + 0.5) % 1 - 0.5) * _SHIFT_RANGE * 256) / 256
    return UvTransform(repeats, right[0], across / repeats, lean, rise / repeats, shift)


def packed_pair(first: float, second: float) -> tuple[float, float]:
    """Return a float near `first` whose low 16 bits are the high ones of a float near `second`, and that float.

    Half floats would be finer, but Adreno and browsers unpack those with dozens of instructions.
    """
    # A GPU may flush the bits of a number that is too small to be normal.
    upper, lower = np.array([first if abs(first) > 2**-30 else 2**-30, second], np.float32).view(np.uint32).tolist()
    lower = (lower + 0x8000) >> 16
    upper = (upper - lower + 0x8000) & 0xFFFF0000
    packed, unpacked = np.array([upper | lower, lower << 16], np.uint32).view(np.float32).tolist()
    return packed, unpacked
