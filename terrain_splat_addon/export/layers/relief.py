"""Heights that can shape a crisp transition. Each is one plane, [1, row, column], of a picture that repeats."""

import numpy as np

from ...pictures.images.color import Floats, linear_to_srgb, luminance
from ...pictures.images.resample import resize

# A derived height keeps what lies between these numbers of features a repeat: stones, but neither shading nor grain.
BROAD, FINE = 8, 128
# Levelling stretches all but the outermost 2% at each end over this much of 0..1.
LEVELLED_SPREAD = 0.9
MAX_GAIN = 16
# Once grain is averaged out, a spread below the first is taken for noise, and one above the second for relief.
NOISE, RELIEF = 2 / 255, 6 / 255


def derived(color: Floats) -> Floats:
    """Lighter than its surroundings counts as higher, since hollows are in shade."""
    lightness = linear_to_srgb(luminance(color))[None]
    return _blurred(lightness, FINE) - _blurred(lightness, BROAD) + np.float32(0.5)


def levelled(height: Floats, share: float) -> Floats:
    """`share` of the way to heights that fill 0..1 around a mean of 0.5."""
    if not share:
        return height
    coarse = max(height.shape[-1] // 4, 4)
    trust = np.clip((_spread(resize(height, (coarse, coarse))) - NOISE) / (RELIEF - NOISE), 0, 1)
    gain = np.clip(LEVELLED_SPREAD / max(_spread(height), NOISE), 1, MAX_GAIN)
    stretched = (height - _mean(height)) * np.float32(1 + (gain - 1) * trust) + np.float32(0.5)
    # Clipping one long tail moves the mean.
    for _ in range(4):
        stretched += np.float32(0.5) - _mean(stretched.clip(0, 1))
    return height + (stretched.clip(0, 1) - height) * np.float32(share)


def _blurred(plane: Floats, features: int) -> Floats:
    size = plane.shape[-1]
    return resize(resize(plane, (features, features)), (size, size)) if features < size else plane


def _spread(height: Floats) -> float:
    low, high = np.percentile(height, (2, 98))
    return float(high - low)


def _mean(height: Floats) -> np.float32:
    return np.float32(height.mean(dtype=np.float64))
