"""Lists the variants that a terrain's settings allow, and says how each pattern turns and shifts its layer."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .noise import hashed
from .patches import PATCH_COUNT, patch_size, patterns
from .projections import CORNER_SIDES, MAIN_SIDES, SIDES
from .slots import Keys

# How many variants an index map can name.
MAX_VARIANTS = 256
PATTERNS = 8
# Turns in these steps differ evenly both around the circle and from the picture's own grid, which repeats every 90.
_TURN_STEP = 55.6
_TURN_SCATTER = 4.0
# In repeats. Any number of these steps lie well apart on the picture.
_SHIFT_STEPS = (0.7549, 0.5698)
_SHIFT_SCATTER = 0.04
_NO_KEY = 0xFFFF


class VariantSettings(NamedTuple):
    """What the settings ask for one layer."""

    layer: int
    repeat: float
    """The tile size, in full-size texels."""
    patterns: int = PATTERNS
    sides: bool = False
    """Whether the layer is laid from the side on steep faces."""
    priority: bool = False
    """Whether the layer comes first where a steep face is short of slots."""


class Variant(NamedTuple):
    layer: int
    projection: int
    pattern: int


class PatternTransform(NamedTuple):
    turn: float
    """In degrees."""
    shift: tuple[float, float]
    """In repeats, as multiples of 1/256."""


def pattern_transform(variant: Variant, keeps_direction: bool) -> PatternTransform:
    """Return the turn and shift of a variant's pattern. Side projections never turn, so that strata stay level."""
    if variant.pattern == 0:
        return PatternTransform(0.0, (0.0, 0.0))
    turn_noise, *shift_noise = hashed(variant.layer * 3 + np.arange(3), 100 + variant.pattern).tolist()
    u, v = (
        round(256 * (variant.pattern * step + _SHIFT_SCATTER * noise)) % 256 / 256
        for step, noise in zip(_SHIFT_STEPS, shift_noise, strict=True)
    )
    if keeps_direction or variant.projection:
        return PatternTransform(0.0, (u, v))
    return PatternTransform(round(variant.pattern * _TURN_STEP + _TURN_SCATTER * turn_noise, 1) % 360, (u, v))


def with_patterns_that_fit(settings: Iterable[VariantSettings]) -> tuple[VariantSettings, ...]:
    """Lower the layers' pattern counts until an index map could name all their patterns from above at once."""
    settings = tuple(settings)
    limit = max((each.patterns for each in settings), default=1)
    while limit > 1 and sum(min(each.patterns, limit) for each in settings) > MAX_VARIANTS:
        limit -= 1
    return tuple(each._replace(patterns=min(each.patterns, limit)) for each in settings)


def pattern_counts(settings: VariantSettings) -> list[int]:
    """Count a layer's patterns by projection. A side covers little ground, so it has three where the top has eight."""
    if not settings.sides:
        return [settings.patterns]
    return [settings.patterns] + [min(1 + settings.patterns // 3, 3)] * MAIN_SIDES + [1] * CORNER_SIDES


class Table:
    """Every variant that the settings allow, which may be more than an index map can name.

    A key is a position in `variants`. They are sorted, so the order of the layers changes nothing, and the patterns of
    one layer and projection have consecutive keys.
    """

    def __init__(self, settings: Iterable[VariantSettings]) -> None:
        self.settings = tuple(sorted(settings))
        by_layer = {each.layer: each for each in self.settings}
        counts = {each.layer: pattern_counts(each) for each in self.settings}
        self.variants = tuple(
            Variant(layer, projection, pattern)
            for layer in by_layer
            for projection, count in enumerate(counts[layer])
            for pattern in range(count)
        )
        self.has_cliffs = any(each.sides for each in self.settings)
        # numpy works much faster on bytes, so keys are bytes where they fit.
        self._key_type = np.uint8 if len(self.variants) <= 256 else np.uint16

        # These arrays are indexed by key.
        self.layer_ids = np.array([variant.layer for variant in self.variants], np.uint16)
        self.projections = np.array([variant.projection for variant in self.variants], np.uint8)
        self.pattern_counts = np.array([counts[each.layer][each.projection] for each in self.variants], np.uint8)
        self.patch_sizes = np.array([patch_size(by_layer[variant.layer].repeat) for variant in self.variants])
        self.has_sides = np.array([by_layer[variant.layer].sides for variant in self.variants])
        self.has_priority = np.array([by_layer[variant.layer].priority for variant in self.variants])

        self._plain = np.full(1 << 16, _NO_KEY, np.uint16)
        self._projected = np.repeat(np.arange(len(self.variants)).astype(self._key_type)[:, None], 1 + SIDES, axis=1)
        for key, (layer, projection, pattern) in enumerate(self.variants):
            if pattern == projection == 0:
                self._plain[layer] = key
            elif pattern == 0:
                self._projected[self._plain[layer], projection] = key
        distinct_counts, rows = np.unique(self.pattern_counts, return_inverse=True)
        self._patterns = np.array([patterns(count) for count in distinct_counts.tolist()], np.uint8)
        self._pattern_rows = (rows * PATCH_COUNT).astype(np.uint16)

    def patterns_of(self, keys: Keys, patches: NDArray[np.uint16]) -> NDArray[np.uint8]:
        """Return the pattern that each of `patches` wants for the layer and projection of its key."""
        return self._patterns.take(self._pattern_rows.take(keys) + patches)

    def projected(self, plain: Keys, projections: NDArray[np.uint8]) -> Keys:
        """Return the keys of the same layers in other projections. A layer that has no sides keeps its key."""
        return self._projected.take(plain.astype(np.uint32) * (1 + SIDES) + projections)

    def plain_indices(self, layers: NDArray[np.uint16]) -> Keys:
        """Return, for each layer id, the key of its pattern 0 from above."""
        keys = self._plain.take(layers)
        if keys.max() == _NO_KEY:
            raise ValueError(f"layer {layers[keys == _NO_KEY][0]} is not in the table of variants")
        return keys.astype(self._key_type)
