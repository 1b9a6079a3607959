"""Rules that suit a terrain's own heights and slopes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...errors import TerrainError
from ..ground.surface import Surface, slope_degrees
from ..model.rule import HeightRange, Noise, Rule, SlopeRange
from ..model.schema import Checked, setting
from .band import SLOPE_PUSH

# The share of the sloping ground that Slope Blend takes for steep.
_STEEP_SHARE = 0.2
# In degrees. Soil, sand and snow do not rest on steeper ground, however much of it there is.
_STEEPEST_SOIL = 42.0


@dataclass(frozen=True)
class HeightBlend(Checked):
    shift: float = setting(0.0, "Move every border down or up", low=-1, high=1)
    softness: float = setting(0.3, "Set the width of the borders, as a share of a band", low=0, high=1, unit="factor")
    noise: float = setting(0.5, "Set how ragged the borders are", low=0, high=1, unit="factor")


@dataclass(frozen=True)
class SlopeBlend(Checked):
    angle: float = setting(
        0.0,
        "Set the slope where the layer takes over; 0 picks one that suits the terrain, and all cliffs",
        low=0,
        high=90,
        unit="degrees",
    )
    softness: float = setting(0.3, "Set the width of the border, as a share of the angle", low=0, high=1, unit="factor")
    noise: float = setting(0.3, "Set how ragged the border is", low=0, high=1, unit="factor")


def height_rules(surfaces: Sequence[Surface], count: int, blend: HeightBlend) -> list[Rule]:
    """Return a rule for each of `count` bands but the lowest, over one terrain or all those of a level."""
    surface = surfaces[0]
    heights = np.concatenate([each.world_axis(2, each.window)[:: len(surfaces)] for each in surfaces])
    low, high = np.quantile(heights, (0.002, 0.998)).tolist()
    if high - low <= 1e-6 * _extent(surface):
        raise TerrainError("the ground is flat, so there are no heights to blend by; sculpt it first")
    shares = (np.arange(1, count) / count) ** (4.0**-blend.shift)
    # Even steps would leave the top layer a speck on one peak, and even areas would crowd the borders on a plain.
    borders = (low + (high - low) * shares + np.quantile(heights, shares)) / 2
    band = (high - low) / count
    size = _extent(surface) / 10
    return [
        Rule(
            height=HeightRange(True, min=round(border, 4), fade=round(band * blend.softness, 4)),
            noise=_noise(blend.noise * band / size, size, seed),
        )
        for seed, border in enumerate(borders.tolist(), 1)
    ]


def slope_rule(surfaces: Sequence[Surface], blend: SlopeBlend) -> Rule:
    angle = blend.angle or _steep_angle(surfaces)
    return Rule(
        slope=SlopeRange(True, min=angle, fade=round(angle * blend.softness, 2)),
        noise=_noise(blend.noise * angle / 2 / SLOPE_PUSH, _extent(surfaces[0]) / 30, 0),
    )


def _steep_angle(surfaces: Sequence[Surface]) -> float:
    slopes = np.concatenate([slope_degrees(each.world_normals(each.window)[:, :: len(surfaces)]) for each in surfaces])
    if not (sloping := slopes[slopes > 0.5]).size:
        raise TerrainError("the ground is flat, so there are no slopes to blend by; sculpt it first")
    return min(round(float(np.quantile(sloping, 1 - _STEEP_SHARE)), 1), _STEEPEST_SOIL)


def _extent(surface: Surface) -> float:
    return float(max(surface.rect.width * surface.scale[0], surface.rect.depth * surface.scale[1]))


def _noise(amount: float, size: float, seed: int) -> Noise:
    return Noise(amount > 0, amount=round(min(amount, 1.0), 4), size=max(round(size, 3), 0.001), seed=seed)
