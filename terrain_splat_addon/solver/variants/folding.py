"""Fits the variants in use into the 256 entries that an index map can name.

A variant is **folded** by showing another variant of the same layer in its place. That changes no weight and makes no
seam, so it can come last, once the whole terrain is known.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..control import Control
from .projections import DIRECTIONS
from .table import MAX_VARIANTS, Table

# A smear looks worse than a repeat. So the first pattern of a projection counts for this many times its area.
_PROJECTION_WORTH = 16
# Rows that are counted at once, which bounds the memory.
_STRIP = 256


class Folding(NamedTuple):
    used: list[int]
    """The keys that the maps name."""
    kept: list[int]
    """The keys that ship, in order: those in use that fit, and each layer's plain key."""
    lookup: NDArray[np.uint16]
    """By key, the kept key that is shown in its place. The keys of a layer that is not in use stay as they are."""
    folded: float
    """The percent of the terrain's weight that is shown as another variant."""


def fold(table: Table, mips: Sequence[Control], *, joined: bool = False) -> Folding:
    """Keep the variants that cover most ground. If `joined`, those on the edges come first: a neighbour shows them."""
    count = len(table.variants)
    areas = [_areas(mip.layers, mip.weights, count) for mip in mips]
    on_edges = np.zeros(count)
    for mip in mips if joined else ():
        for edge in np.s_[:1], np.s_[-1:], np.s_[:, :1], np.s_[:, -1:]:
            on_edges += _areas(mip.layers[edge], mip.weights[edge], count)

    used = np.flatnonzero(sum(areas)).tolist()
    plain = set(table.plain_indices(table.layer_ids[used]).tolist())
    worth = areas[0].copy()
    for keys in _by_projection(table, used).values():
        if table.projections[keys[0]]:
            worth[max(keys, key=areas[0].__getitem__)] = _PROJECTION_WORTH * areas[0][keys].sum()
    others = sorted(set(used) - plain, key=lambda key: (-on_edges[key], -worth[key], key))
    kept = sorted([*plain, *others[: MAX_VARIANTS - len(plain)]])
    lookup = stand_ins(table, kept)
    return Folding(used, kept, lookup, 100 * float(areas[0][lookup != np.arange(count)].sum() / areas[0].sum()))


def stand_ins(table: Table, kept: Sequence[int]) -> NDArray[np.uint16]:
    """Return, by key, the one of `kept` that is most like it: a pattern of its layer's nearest projection."""
    lookup = np.arange(len(table.variants), dtype=np.uint16)
    groups = _by_projection(table, kept)
    projections = defaultdict(list)
    for layer, projection in groups:
        projections[layer].append(projection)
    likeness = np.rint(1000 * (DIRECTIONS[:, None] * DIRECTIONS).sum(axis=2)).tolist()
    for key, (layer, projection, pattern) in enumerate(table.variants):
        if layer in projections:
            keys = groups[layer, max(projections[layer], key=likeness[projection].__getitem__)]
            lookup[key] = key if key in keys else keys[pattern % len(keys)]
    return lookup


def _by_projection(table: Table, keys: Sequence[int]) -> dict[tuple[int, int], list[int]]:
    groups = defaultdict(list)
    for key in keys:
        groups[table.variants[key][:2]].append(key)
    return groups


def _areas(keys: NDArray[np.uint16], weights: NDArray[np.uint8], count: int) -> NDArray[np.float64]:
    """Sum each key's weights. Each cell adds 1 more, since a key may have weight only at its other corners."""
    total = np.zeros(count)
    for top in range(0, len(keys), _STRIP):
        total += np.bincount(keys[top : top + _STRIP].ravel(), weights[top : top + _STRIP].ravel() + 1.0, count)
    return total
