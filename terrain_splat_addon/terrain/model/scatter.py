"""Where a kind of plant grows, and how each one stands."""

import zlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from ...errors import TerrainError
from .schema import Checked, setting, settings_of, suggestion
from .shipping import Shipping
from .tables import updated

_SEEDS = 1_000_000
# With no density given, a terrain gets at most this many plants, which a viewport still draws with ease.
_USUAL_COUNT = 50_000


@dataclass(frozen=True)
class Scatter(Checked):
    density: float = setting(
        1.0,
        "Set how many plants grow on a square metre that the layer fully covers",
        low=0,
        high=10_000,
        label="Density (/m²)",
    )
    spacing: float = setting(0.0, "Keep the plants at least this far apart", low=0, high=10_000, unit="metres")
    clumping: float = setting(0.0, "Set how much the plants gather in clumps", low=0, high=1, unit="factor")
    clump_size: float = setting(8.0, "Set the usual width of a clump", low=0.01, unit="metres")
    size: tuple[float, float] = setting(
        (0.65, 1.35), "Set the smallest and the largest scale", low=0.001, high=1000, label="Scale"
    )
    turn: tuple[float, float] = setting(
        (0.0, 360.0),
        "Set the range of each plant's random turn about its own axis",
        low=-360,
        high=360,
        label="Rotation (°)",
    )
    lean: float = setting(
        0.0,
        "Lean the plants with the ground: 0 stands upright, and 1 square on the slope",
        low=0,
        high=1,
        unit="factor",
        label="Align to Slope",
    )
    tilt: float = setting(
        0.0, "Tilt each plant at random by up to this angle", low=0, high=90, unit="degrees", label="Random Tilt"
    )
    max_slope: float = setting(
        90.0, "Keep the plants off ground that is steeper than this", low=0, high=90, unit="degrees"
    )
    clearance: float = setting(0.25, "Keep the plants this far from roads and props", low=0, high=100, unit="metres")
    seed: int = setting(0, "Choose another number for another arrangement", low=0, high=_SEEDS)


def with_keys(kind: Scatter, shipping: Shipping, values: Mapping[str, Any]) -> tuple[Scatter, Shipping]:
    """Return both with the values of one table, which has the keys of either."""
    own, shipped = ([field.name for field, _ in settings_of(model)] for model in (kind, shipping))
    for key in values:
        if key not in own + shipped:
            raise TerrainError(f"unknown key {key!r}; {suggestion(key, own + shipped)}")
    kind = updated(kind, {key: value for key, value in values.items() if key in own})
    if "density" in values and not kind.density:
        raise TerrainError("density must be above 0")
    return kind, updated(shipping, {key: value for key, value in values.items() if key in shipped})


def usual_density(area: float) -> float:
    return min(Scatter.density, _USUAL_COUNT / area)


def usual_seed(layer: str, plant: str, taken: Collection[int]) -> int:
    """Return a seed that a terrain's other kinds lack, and that the same kind gets on the next terrain too."""
    seed = zlib.crc32(f"{layer}\n{plant}".encode()) % _SEEDS
    while seed in taken:
        seed = (seed + 1) % _SEEDS
    return seed
