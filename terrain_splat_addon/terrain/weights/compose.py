"""Weights are paint over rules."""

from collections.abc import Collection, Mapping

import numpy as np

from .grid import FULL, Patch, WeightGrid, places_in, quantize, without_empty


def paint_over_rules(paint: Patch | None, rules: Patch, layer_ids: Collection[int]) -> Patch:
    """Return one window of final weights. Paint of a layer that is not in `layer_ids` counts as erased."""
    if paint is None:
        return rules
    known = [layer_id in layer_ids for layer_id in paint.ids.tolist()]
    if not all(known):
        paint = Patch(paint.ids[known], paint.planes[known])
    bare = FULL - paint.planes.sum(axis=0, dtype=np.int32)
    if not bare.any():
        return paint
    # Only the rules' share is rounded, so painted weights come through exactly.
    shares = rules.fractions()
    shares *= bare.astype(np.float32) * np.float32(1 / FULL)
    ids = np.array(sorted({*paint.ids.tolist(), *rules.ids.tolist()}), np.uint16)
    planes = np.zeros((len(ids), *bare.shape), np.uint16)
    planes[places_in(ids, rules.ids)] = quantize(rules.ids, shares).planes
    planes[places_in(ids, paint.ids)] += paint.planes
    return without_empty(Patch(ids, planes))


def compose(paint: WeightGrid, rules: WeightGrid, layer_ids: Collection[int]) -> WeightGrid:
    blocks = {key: paint_over_rules(paint.blocks.get(key), block, layer_ids) for key, block in rules.blocks.items()}
    return WeightGrid(paint.shape, blocks)


def without_layer(paint: WeightGrid, layer_id: int) -> WeightGrid:
    """Lift a layer off the paint as if it had been painted last, so that what lay under it closes the gap."""
    result = paint.copy()
    for key, block in paint.blocks.items():
        if not (others := block.ids != layer_id).all():
            left = np.maximum(FULL - block.planes[~others][0], 1).astype(np.float32)
            result.write(paint.block_window(key), quantize(block.ids[others], block.planes[others] / left))
    return result


def renumbered(paint: WeightGrid, new_ids: Mapping[int, int]) -> WeightGrid:
    """Return the same paint under other ids. The paint of an id that is not listed is left out."""
    blocks = {key: block.renumbered(new_ids) for key, block in paint.blocks.items()}
    return WeightGrid(paint.shape, {key: block for key, block in blocks.items() if len(block.ids)})


def covered_share(paint: WeightGrid) -> float:
    """Return how much of the rules the paint hides, from 0 to 1."""
    total = sum(int(block.planes.sum(dtype=np.uint64)) for block in paint.blocks.values())
    return total / (FULL * paint.shape[0] * paint.shape[1])
