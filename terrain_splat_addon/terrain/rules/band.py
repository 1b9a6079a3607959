"""How strongly a rule holds on one band of rows."""

import math
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from ..ground.surface import Floats
from ..model.rule import Rule
from ..weights.grid import Window
from .fields import Fields
from .ranges import soft_range, within_heights, within_slopes

# Noise of amount 1 pushes each kind of edge this far. Height edges move by half the noise's size.
SLOPE_PUSH, _CURVATURE_PUSH, _FACING_PUSH = 30.0, 0.5, 90.0
# Ground flatter than this faces no way in particular.
_FACING_NEEDS_SLOPE = 4.0


class Band:
    def __init__(self, fields: Fields, window: Window) -> None:
        self.fields = fields
        self.window = window
        self.rows = window.slices[0]

    @cached_property
    def tilted(self) -> Floats:
        return soft_range(self.fields.slope[self.rows], (_FACING_NEEDS_SLOPE / 2, 90), _FACING_NEEDS_SLOPE, (0, 90))

    def coverage(self, rule: Rule) -> Floats | None:
        """Return the caller's own array, or None where the rule holds nowhere in this band."""
        result = None
        for factor in self._factors(rule):
            result = factor if result is None else np.multiply(result, factor, out=result)
            if not result.max():
                return None
        return result if result is None or rule.strength == 1 else result * np.float32(rule.strength)

    def _factors(self, rule: Rule) -> Iterator[Floats]:
        fields, rows = self.fields, self.rows
        if rule.near.enabled:
            yield fields.near(rule)[rows].copy()
        noise = fields.noise(rule.noise).rows(rows) if rule.noise.enabled else None
        peak = np.float32(0) if noise is None else max(noise.max(), -noise.min())

        def pushed(part: str, values: Floats, push: float) -> Floats:
            if noise is None:
                return values[rows]
            scale = np.float32(push * rule.noise.amount)
            result = noise * scale
            fields.push_limit(part, rule).hold(result, rows, float(peak * scale))
            result += values[rows]
            return result

        if rule.height.enabled:
            yield within_heights(pushed("height", fields.height, rule.noise.size / 2), rule.height)
        if rule.slope.enabled:
            yield within_slopes(pushed("slope", fields.slope, SLOPE_PUSH), rule.slope)
        if (part := rule.curvature).enabled:
            curvature = fields.curvatures[part.radius]
            yield soft_range(pushed("curvature", curvature, _CURVATURE_PUSH), (part.min, part.max), part.fade, (-1, 1))
        if (facing := rule.facing).enabled:
            turns = pushed("bearing", fields.bearing, _FACING_PUSH) - np.float32(facing.direction)
            turns *= np.float32(1 / 360)
            turns -= np.rint(turns)
            yield soft_range(np.abs(turns, out=turns), (0, facing.spread / 720), facing.fade / 360, (0, 0.5))
            yield self.tilted
        if (mask := fields.mask(rule, self.window)) is not None:
            if noise is not None:
                mask = np.clip(mask + noise * np.float32(4 * rule.noise.amount) * mask * (1 - mask), 0, 1)
            yield mask
        elif noise is not None and not rule.has_edges:
            yield soft_range(noise, (1.5 - 3 * rule.noise.amount, math.inf), 0.2, (-math.inf, math.inf))
