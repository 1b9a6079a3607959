"""Take out the terraces that rounding to 8 bits leaves on gentle slopes."""

import numpy as np

from ...pictures.images.color import Floats

# Terraces up to about twice the last of these wide, in pixels, become slopes.
_REACHES = (1, 2, 4, 8, 16, 32, 64)
# These passes take out the creases where one width of blur gives way to another.
_POLISH_REACHES = (8, 4, 4, 2, 2, 1, 1, 1)
_ROUNDING = 0.499


def without_terraces(levels: Floats) -> Floats:
    """Smooth heights that round to the same whole `levels`.

    Each pixel takes the widest blur that stays within the rounding all around it, so cliffs and rough ground stay.
    """
    result = levels.copy()
    blurred = levels
    doubt = np.zeros_like(levels)
    # Only ground near a step of one level is terraced. A plateau between cliffs is truly flat.
    steps = [np.abs(np.diff(levels, axis=axis, append=levels.take([-1], axis))) == 1 for axis in (0, 1)]
    near_step = (steps[0] | steps[1]).astype(np.float32)
    trusts = {}
    for reach in _REACHES:
        if reach >= min(levels.shape) or doubt.min() == 1:
            break
        blurred = _blurred(blurred, reach, keep_slopes=True)
        doubt = np.maximum(doubt, np.clip((np.abs(blurred - levels) - 0.5) * 8, 0, 1))
        doubt = np.maximum(doubt, np.minimum(2 * _blurred(doubt, reach, keep_slopes=False), 1))
        near_step = _blurred(near_step, reach, keep_slopes=False)
        result += (1 - doubt) * (near_step > 0) * (blurred - result)
        if reach in _POLISH_REACHES:
            trusts[reach] = 1 - doubt
    for reach in filter(trusts.__contains__, _POLISH_REACHES):
        result = np.clip(result, levels - _ROUNDING, levels + _ROUNDING)
        result += trusts[reach] * (near_step > 0) * (_blurred(result, reach, keep_slopes=True) - result)
    return np.clip(np.clip(result, levels - _ROUNDING, levels + _ROUNDING), levels.min(), levels.max())


def _blurred(plane: Floats, reach: int, *, keep_slopes: bool) -> Floats:
    """Mixed 1:2:1 with the pixels `reach` away, along both axes. With `keep_slopes`, a ramp runs on past the edges."""
    padded = np.pad(plane, reach, "reflect", reflect_type="odd" if keep_slopes else "even")
    rows = padded[: -2 * reach] + padded[2 * reach :] + 2 * padded[reach:-reach]
    return (rows[:, : -2 * reach] + rows[:, 2 * reach :] + 2 * rows[:, reach:-reach]) * np.float32(1 / 16)
