"""Guess what `fitting` will come to, in a few microseconds a kind and without any model or position.

A kind is taken to stand all round the camera at its full density, until its count is used up.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...base.limits import PHONE_DRAW_CALLS, PIXELS_A_METRE
from ...terrain.plants.kinds import DrawCost
from . import fitting, lods

# The cost is summed over this many rings around the camera.
_RINGS = np.linspace(0, 1, 33) ** 2
# All of a cell is drawn as its nearest corner is, which brings a plant about this many metres nearer.
_CELL_REACH = 6.0


@dataclass(frozen=True)
class KindSketch:
    count: float
    # This is the instances on a square metre, where they stand thickest.
    density: float
    # These describe one instance at full detail. The size is its longest side in metres.
    triangles: int
    materials: int
    size: float
    casts_shadow: bool
    # 0 leaves it to the export.
    draw_distance: float
    # This names the layer that it grows on, if any.
    layer: str = ""


def forecast(kinds: Sequence[KindSketch], budget: int, *, are_props: bool = False) -> DrawCost:
    """Return about the most that is drawn from any place. Plants shrink toward `budget`, as the export has them."""
    kinds = [kind for kind in kinds if kind.count and kind.triangles]
    costs = [_cost(kind, 1, are_props) for kind in kinds]
    triangles = sum(cost.triangles for cost in costs)
    calls = sum(cost.draw_calls for cost in costs)
    if budget and not are_props:
        # At the shortest distances only the ground around the camera counts, and the layers share that.
        least: Counter[str] = Counter()
        for kind in kinds:
            least[kind.layer] += _cost(kind, 2 ** (-fitting.STEPS / 4), are_props).triangles
        triangles = min(triangles, max([budget, *least.values()]))
        calls = min(calls, max(PHONE_DRAW_CALLS, sum(kind.materials for kind in kinds)))
    # More figures would claim too much.
    return DrawCost(int(float(f"{triangles:.2g}")), calls)


def _cost(kind: KindSketch, scale: float, is_prop: bool) -> DrawCost:
    """`scale` is how far the budget has shrunk the distances. Below 1, only the coarsest LOD is left."""
    counts = np.array(lods.usual_counts(kind.triangles))
    across = fitting.PROP_TRIANGLE_PIXELS if is_prop else fitting.TRIANGLE_PIXELS
    vanishing = fitting.PROP_VANISHING_PIXELS if is_prop else fitting.VANISHING_PIXELS
    if is_prop and kind.triangles <= fitting.SIMPLE_PROP:
        counts = counts[:1]
    starts = kind.size * PIXELS_A_METRE / (across * np.sqrt(counts[1:])) * (scale == 1)
    reach = scale ** (0.25 if kind.casts_shadow else 0.5)
    distance = kind.draw_distance or max(kind.size * PIXELS_A_METRE / vanishing * reach, 1)
    radii = _RINGS * distance
    within = np.minimum(kind.count, np.maximum(math.pi * (radii + _CELL_REACH) ** 2 * kind.density, 1))
    shares = 1 if is_prop else np.minimum(2 - 2 * _RINGS, 1)
    by_ring = counts[np.searchsorted(starts, radii, "right")]
    used = min(1 + int((starts < distance).sum()), math.ceil(kind.count))
    return DrawCost(round((np.diff(within, prepend=0) * shares * by_ring).sum()), used * kind.materials)
