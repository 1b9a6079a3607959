"""Lay the layers' rules over one another."""

from collections.abc import Mapping
from functools import reduce

import numpy as np

from ..ground.surface import Surface
from ..model.layer import Layer
from ..model.rule import Near
from ..model.spec import TerrainSpec
from ..weights.compose import compose
from ..weights.grid import BLOCK, FULL, Patch, Shape, WeightGrid
from .band import Band
from .fields import Fields, Ruled
from .outline import Outline


def base_layer(spec: TerrainSpec) -> Layer:
    return next((layer for layer in spec.layers if layer.id == spec.base_layer), spec.layers[0])


def ruled_layers(spec: TerrainSpec) -> list[Layer]:
    return [layer for layer in spec.layers if any(rule.active for rule in layer.rules)]


def active_rules(spec: TerrainSpec, *, over_paint: bool) -> list[Ruled]:
    """Return the enabled rules on one side of the paint, with their layers."""
    ruled = []
    for layer in spec.layers:
        if rules := tuple(rule for rule in layer.rules if rule.active and rule.over_paint == over_paint):
            ruled.append((layer, rules))
    return ruled


def rule_weights(
    spec: TerrainSpec,
    shape: Shape,
    surface: Surface | None,
    outlines: Mapping[Near, Outline] | None = None,
    *,
    over_paint: bool = False,
) -> WeightGrid:
    """Lay each ruled layer over those before it. With no rules, no surface is needed.

    Under the paint, the base layer takes what is left. Over it, the weights sum to how much they cover, as paint does.
    """
    grid = WeightGrid(shape)
    ruled = active_rules(spec, over_paint=over_paint)
    base = base_layer(spec).id
    if not ruled:
        if not over_paint:
            ids = np.array([base], np.uint16)
            plane = np.full((1, BLOCK, BLOCK), FULL, np.uint16)
            grid.blocks = {key: Patch(ids, plane[(..., *area.within(area))]) for key, area in grid.block_windows()}
        return grid
    assert surface is not None
    ids = np.array(sorted({base, *(layer.id for layer, _ in ruled)}), np.uint16)
    fields = Fields(surface, ruled, outlines or {})
    for window in fields.bands():
        band = Band(fields, window)
        planes = np.zeros((len(ids), *window.shape), np.uint16)
        # Rounding what is left, rather than each share, keeps the sum exact.
        uncovered, left = np.full(window.shape, FULL, np.float32), np.full(window.shape, FULL, np.uint16)
        for layer, rules in reversed(ruled):
            if holding := [coverage for rule in rules if (coverage := band.coverage(rule)) is not None]:
                strongest = reduce(np.maximum, holding)
                strongest *= uncovered
                uncovered -= strongest
                before, left = left, np.rint(uncovered, out=strongest).astype(np.uint16)
                np.subtract(before, left, out=planes[np.searchsorted(ids, layer.id)])
        if not over_paint:
            planes[np.searchsorted(ids, base)] += left
        grid.write(window, Patch(ids, planes))
    return grid


def final_weights(
    spec: TerrainSpec, paint: WeightGrid, surface: Surface | None, outlines: Mapping[Near, Outline] | None = None
) -> WeightGrid:
    """Return the paint, between the rules that lie under it and those that lie over it."""
    ids = {layer.id for layer in spec.layers}
    painted = compose(paint, rule_weights(spec, paint.shape, surface, outlines), ids)
    return compose(rule_weights(spec, paint.shape, surface, outlines, over_paint=True), painted, ids)
