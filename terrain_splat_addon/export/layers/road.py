"""A generated gravel road, which a new road gets until it is given a material of its own."""

import functools
from pathlib import Path
from typing import Any

import numpy as np

from ...base.arrays import smoothstep
from ...pictures.images.color import Floats, to_bytes
from ...pictures.images.source import ImageSource
from ...pictures.images.write import png_bytes

SIZE = 512
# This is the ground that one repeat covers, in metres.
TILE_SIZE = 3.5
# These colours are sRGB.
_DAMP_EARTH = (0.36, 0.29, 0.22)
_DRY_EARTH = (0.52, 0.44, 0.34)
_DARK_STONE = (0.33, 0.31, 0.29)
_PALE_STONE = (0.66, 0.61, 0.53)
_WEEDS = (0.27, 0.32, 0.14)
# These are the number of stones of each size, and their greatest radius in pixels.
_STONES = ((9000, 1.8), (2200, 3.0), (260, 5.5), (24, 9.0))
# These are the wheels' distance from the middle, and the half width of a rut, as shares of the road's width.
_RUT_OFFSET = 0.21
_RUT_WIDTH = 0.085


def road_material(*, along: bool = False) -> dict[str, Any]:
    """Return a Layer's fields. The pictures tile both ways, and their normals come from their heights.

    With `along`, the pictures' width spans the road, and two ruts run up them. Otherwise they have no direction.
    """
    albedo, height = _pictures(along)
    return {"albedo": albedo, "height": height, "tile_size": TILE_SIZE}


@functools.cache
def _pictures(along: bool) -> tuple[ImageSource, ImageSource]:
    rng = np.random.default_rng(1)
    lumps = _noise(rng, 5, 60, falloff=1.3)
    grit = _noise(rng, 60, SIZE, falloff=0.2)
    worn = _ruts(rng) if along else _step(_noise(rng, 4, 14, falloff=1), -0.6, 1.6) * 0.8
    height = 0.45 + 0.018 * lumps + 0.006 * grit - (0.25 if along else 0.05) * worn
    dryness = 0.55 + 0.09 * lumps + 0.13 * grit + 0.05 * _noise(rng, 12, 80, falloff=0.6) + 0.12 * worn
    if along:
        tracks = worn * _noise(rng, 14, 120, falloff=0.7, stretch=14)
        height += 0.012 * tracks
        dryness += 0.13 * tracks - 0.5 * worn
    color = _mixed(_DAMP_EARTH, _DRY_EARTH, dryness)
    for count, radius in _STONES:
        _strew_stones(rng, color, height, 1 - 0.9 * worn, count, radius)
    if along:
        clumps = 0.6 * _noise(rng, 4, 50, falloff=0.9, stretch=2) + 0.6 * grit
        weeds = _step(clumps + 2.2 * _untrodden() - 1.9, -0.3, 0.6)
        color += (np.multiply(_WEEDS, 1 + 0.15 * grit[..., None]) - color) * weeds[..., None]
        height += weeds * (0.03 + 0.01 * grit)
    name = "Rutted_Road" if along else "Gravel_Road"
    return (
        ImageSource(Path(f"{name}_Color.png"), png_bytes(to_bytes(color))),
        ImageSource(Path(f"{name}_Height.png"), png_bytes(to_bytes(height))),
    )


def _from_middle() -> Floats:
    return np.abs((np.arange(SIZE, dtype=np.float32) + 0.5) / SIZE - 0.5)


def _ruts(rng: np.random.Generator) -> Floats:
    """Return how worn each pixel is, from 0 to 1."""
    wander = 0.007 * _noise(rng, 2, 20, falloff=1.4, stretch=2)
    return np.exp(-(np.abs((_from_middle() + wander - _RUT_OFFSET) / _RUT_WIDTH) ** 2.5))


def _untrodden() -> Floats:
    """Weeds grow on the crown and on the verges."""
    return np.maximum(0.8 * _step(_from_middle(), 0.11, 0.02), _step(_from_middle(), 0.36, 0.5))


def _strew_stones(
    rng: np.random.Generator, color: Floats, height: Floats, chance: Floats, count: int, radius: float
) -> None:
    """Add half-buried stones to `color` and `height`, each with a little shade around it."""
    top, left = rng.integers(SIZE, size=(2, count))
    kept = rng.random(count) < chance[top, left]
    steps = np.arange(-int(radius * 1.5), int(radius * 1.5) + 1)
    down, across = np.meshgrid(steps, steps, indexing="ij")
    rows = (top[kept, None, None] + down) % SIZE
    columns = (left[kept, None, None] + across) % SIZE
    turn, scale, length, tone, corners = rng.random((5, int(kept.sum()), 1, 1))
    angle = np.arctan2(down, across) + 2 * np.pi * turn
    outline = 1 + 0.3 * length * np.cos(2 * angle) + 0.1 * np.cos(3 * angle + 9 * corners) + 0.05 * np.cos(5 * angle)
    distance = np.hypot(down, across) / (radius * (0.5 + 0.4 * scale) * outline)
    near = distance < 1.45
    at = rows[near], columns[near]
    cover = _step(distance[near], 1.15, 0.8)[:, None]
    shade = 1 - 0.22 * _step(distance[near], 1.45, 1)[:, None]
    tones = np.broadcast_to(tone, near.shape)[near] + rng.normal(0, 0.07, len(cover))
    color[at] = color[at] * shade * (1 - cover) + _mixed(_DARK_STONE, _PALE_STONE, tones) * cover
    height[at] += 0.013 * radius * np.sqrt(np.maximum(1 - distance[near] ** 3, 0))


def _noise(rng: np.random.Generator, lowest: float, highest: float, *, falloff: float, stretch: float = 1) -> Floats:
    """Return tiling noise of unit variance, with `lowest` to `highest` waves a side, stretched up the picture."""
    waves = np.hypot(stretch * np.fft.fftfreq(SIZE, 1 / SIZE)[:, None], np.fft.rfftfreq(SIZE, 1 / SIZE))
    gain = np.maximum(waves, 1) ** -falloff * _step(waves, lowest / 2, lowest) * _step(waves, 2 * highest, highest)
    field = np.fft.irfft2(np.fft.rfft2(rng.standard_normal((SIZE, SIZE))) * gain)
    return (field / field.std()).astype(np.float32)


def _step(values: Floats, start: float, end: float) -> Floats:
    """Rise smoothly from 0 at `start` to 1 at `end`."""
    return smoothstep(np.clip((values - start) / (end - start), 0, 1))


def _mixed(first: tuple[float, ...], second: tuple[float, ...], share: Floats) -> Floats:
    return (first + np.subtract(second, first) * share[..., None]).astype(np.float32)
