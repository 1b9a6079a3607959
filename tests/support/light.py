"""Baked light in a pattern that is easy to tell, for tests of what shaders make of it."""

import numpy as np
import pytest

from terrain_splat_addon.export import package
from terrain_splat_addon.export.baked_light import BakedLight, Sun

SUN = 0.8, 0.0, 0.6
CAVE_SHARES = 0.1, 0.2


def quartered(_snapshot, _cache):
    """The eastern half gets 0.4 of the sky, and the southern half no sun."""
    shares = np.ones((2, 33, 33), np.float32)
    shares[0, :, 17:] = 0.4
    shares[1, 17:] = 0
    return BakedLight(shares, lambda positions, _: np.tile(np.float32(CAVE_SHARES), (len(positions), 1)), Sun(SUN))


@pytest.fixture
def quartered_light(monkeypatch):
    monkeypatch.setattr(package, "baked_light", quartered)
