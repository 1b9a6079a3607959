"""Soft-edged ranges, for rules and for the limits of a brush."""

import numpy as np

from ..ground.surface import Floats
from ..model.rule import UNBOUNDED, HeightRange, SlopeRange


def soft_range(values: Floats, limits: tuple[float, float], fade: float, scale: tuple[float, float]) -> Floats:
    """Return 1 between the limits, a half at each, and 0 from `fade` / 2 outside.

    A limit at the end of `scale` is open.
    """
    steepness = np.float32(1 / max(fade, 1e-6))
    low, high = map(np.float32, limits)
    inside = None
    # A limit that no value comes near is as good as open, and far quicker to rule out than to apply.
    if limits[0] > scale[0] and (values.min(initial=np.inf) - low) * steepness < 0.5:
        inside = values - low
    if limits[1] < scale[1] and (high - values.max(initial=-np.inf)) * steepness < 0.5:
        below = high - values
        inside = below if inside is None else np.minimum(inside, below, out=inside)
    if inside is None:
        return np.ones(values.shape, np.float32)
    inside *= steepness
    inside += np.float32(0.5)
    step = inside.clip(0, 1, out=inside)
    eased = step * np.float32(-2)
    eased += np.float32(3)
    eased *= step
    eased *= step
    return eased


def within_heights(heights: Floats, limits: HeightRange) -> Floats:
    return soft_range(heights, (limits.min, limits.max), limits.fade, (-UNBOUNDED, UNBOUNDED))


def within_slopes(slopes: Floats, limits: SlopeRange) -> Floats:
    return soft_range(slopes, (limits.min, limits.max), limits.fade, (0, 90))
