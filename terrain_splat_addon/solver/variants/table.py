"""Which variants a terrain has and how each is laid, from its settings alone."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...errors import TerrainError
from .noise import hashed
from .patches import PATCH_COUNT, patch_size, patterns
from .projections import CORNER_SIDES, MAIN_SIDES, SIDES

MAX_VARIANTS = 256
PATTERNS = 8
# Turns in these steps differ evenly both around the circle and from the picture's own grid, which repeats every 90.
_TURN_STEP = 55.6
_TURN_SCATTER = 4.0
# In repeats. Any number of these steps lie well apart on the picture.
_SHIFT_STEPS = (0.7549, 0.5698)
_SHIFT_SCATTER = 0.04


class VariantSettings(NamedTuple):
    """What the settings ask for one layer."""

    layer: int
    repeat: float
    """In full-size texels."""
    patterns: int = PATTERNS
    cliff: bool = False


class Variant(NamedTuple):
    layer: int
    projection: int
    pattern: int


class UvTransform(NamedTuple):
    turn: float
    """In degrees."""
    shift: tuple[float, float]
    """In repeats, as multiples of 1/256."""


def laying(variant: Variant, keeps_direction: bool) -> UvTransform:
    if variant.pattern == 0:
        return UvTransform(0.0, (0.0, 0.0))
    turn_luck, *shift_luck = hashed(variant.layer * 3 + np.arange(3), 100 + variant.pattern).tolist()
    u, v = (
        round(256 * (variant.pattern * step + _SHIFT_SCATTER * luck)) % 256 / 256
        for step, luck in zip(_SHIFT_STEPS, shift_luck, strict=True)
    )
    if keeps_direction or variant.projection:
        return UvTransform(0.0, (u, v))
    return UvTransform(round(variant.pattern * _TURN_STEP + _TURN_SCATTER * turn_luck, 1) % 360, (u, v))


def fitted(wishes: Iterable[VariantSettings]) -> tuple[VariantSettings, ...]:
    """`wishes` under the highest limit on patterns at which an index map can name every variant."""
    wishes = tuple(wishes)
    most = max((wish.patterns for wish in wishes), default=1)
    for limit in range(min(most, MAX_VARIANTS), 0, -1):
        limited = tuple(wish._replace(patterns=min(wish.patterns, limit)) for wish in wishes)
        if sum(sum(pattern_counts(wish)) for wish in limited) <= MAX_VARIANTS:
            return limited
    cliffs = sum(wish.cliff for wish in wishes)
    raise TerrainError(
        f"{len(wishes)} layers, {cliffs} of them baked cliffs with {1 + SIDES} projections each, need "
        f"{len(wishes) + SIDES * cliffs} variants, but an index map holds {MAX_VARIANTS}; "
        "use fewer cliff layers, or blended cliffs"
    )


def pattern_counts(wish: VariantSettings) -> list[int]:
    """By projection. Each side covers little ground, so it makes do with three patterns where the top has eight."""
    if not wish.cliff:
        return [wish.patterns]
    return [wish.patterns] + [min(1 + wish.patterns // 3, 3)] * MAIN_SIDES + [1] * CORNER_SIDES


class Table:
    """An index is a position in `variants`. They are sorted, so the order of the layers changes nothing."""

    def __init__(self, wishes: Iterable[VariantSettings]) -> None:
        self.wishes = fitted(sorted(wishes))
        self.variants = tuple(
            Variant(wish.layer, projection, pattern)
            for wish in self.wishes
            for projection, count in enumerate(pattern_counts(wish))
            for pattern in range(count)
        )
        self.layer_ids = np.array([variant.layer for variant in self.variants], np.uint16)
        self.has_cliffs = any(wish.cliff for wish in self.wishes)
        self._plain = np.full(1 << 16, MAX_VARIANTS, np.uint16)
        # By a layer's plain index and a projection: the index of pattern 0, which only a cliff layer changes.
        self.projected = np.repeat(np.arange(len(self.variants)).astype(np.uint8)[:, None], 1 + SIDES, axis=1)
        for index, (layer, projection, pattern) in enumerate(self.variants):
            if pattern == projection == 0:
                self._plain[layer] = index
            elif pattern == 0:
                self.projected[self._plain[layer], projection] = index
        by_layer = {wish.layer: wish for wish in self.wishes}
        counts = [pattern_counts(by_layer[layer])[projection] for layer, projection, _ in self.variants]
        # Both by index: how many patterns its layer and projection have, and how large their patches are in texels.
        self.counts = np.array(counts, np.uint16)
        self.sizes = np.array([patch_size(by_layer[variant.layer].repeat) for variant in self.variants])
        self._patterns = np.array([patterns(count) for count in counts], np.uint8)

    def patterns_of(self, indices: NDArray[np.uint8], patches: NDArray[np.uint16]) -> NDArray[np.uint8]:
        """The pattern that each of `patches` wants for the layer and projection of an index."""
        return self._patterns.take(indices.astype(np.uint32) * PATCH_COUNT + patches)

    def plain_indices(self, layers: NDArray[np.uint16]) -> NDArray[np.uint8]:
        """For each layer id, the index of its pattern 0 from above."""
        indices = self._plain.take(layers)
        if indices.max() == MAX_VARIANTS:
            raise ValueError(f"layer {layers[indices == MAX_VARIANTS][0]} has no wish")
        return indices.astype(np.uint8)
