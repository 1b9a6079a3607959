"""The variants in a terrain's control maps, which are drafted with each dab and then replaced by exact ones."""

from dataclasses import dataclass

import numpy as np

from ...export.control.solution import position_lookup
from ...pictures.images.color import Bytes
from ...solver import Control, variants
from ...terrain.weights.grid import Window


@dataclass(frozen=True, eq=False)
class VariantPlan:
    """What a draft of the variants depends on, besides the solved maps."""

    table: variants.Table
    # This is the row and column of the terrain's first texel within its level.
    origin: tuple[int, int] = (0, 0)

    def matches(self, other: "VariantPlan") -> bool:
        return (self.table.wishes, self.origin) == (other.table.wishes, other.origin)


class VariedMaps:
    """The maps start with each layer's plain variant. The caller owns `solved`, and tells of every change to it."""

    def __init__(self, solved: Control, plan: VariantPlan) -> None:
        self.plan = plan
        self._solved = solved
        # These maps hold positions in the table's variants.
        self.control = Control(plan.table.plain_indices(solved.layers).astype(np.uint16), solved.weights.copy())
        self.mips: list[Control] = []
        # These are the same slots with their layers' ids.
        self.by_layer = Control(solved.layers.copy(), self.control.weights)
        shape = solved.shape
        self._varied = variants.Varied(self.control, np.zeros(shape, bool), *np.zeros((2, *shape), np.uint8))

    def set_plan(self, plan: VariantPlan) -> None:
        """Until the exact solve, each slot keeps its variant if it can, so that the ground does not flicker."""
        old, new = self.plan.table.variants, plan.table.variants
        if old != new:
            index = {variant: position for position, variant in enumerate(new)}
            kept = [index.get(variant, index.get(variants.Variant(variant.layer, 0, 0), 0)) for variant in old]
            for control in self.control, *self.mips:
                control.layers[:] = np.array(kept, np.uint16).take(control.layers)
            self.by_layer.layers[:] = plan.table.layer_ids.take(self.control.layers)
        self.plan = plan

    def draft(self, window: Window) -> Window:
        """Follow a change to the solved maps at once, and return the window that was rewritten."""
        site = variants.Site(self.plan.origin)
        window = variants.draft(self._varied, self._solved, self.plan.table, site, window)
        self._name_layers(window)
        return window

    def take(self, window: Window, exact: variants.Varied) -> Window:
        """Take on the exact maps of a window, and return the part of it that changed."""
        changed = overwrite(self.control, window, exact.control)
        self._varied.projections[window.slices] = exact.projections
        self._name_layers(window)
        return changed

    def plain_lookup(self) -> Bytes:
        """Return a table from a layer's id to the index of its plain variant."""
        listed = self.plan.table.variants
        return position_lookup([layer if projection == pattern == 0 else -1 for layer, projection, pattern in listed])

    def _name_layers(self, window: Window) -> None:
        self.by_layer.layers[window.slices] = self.plan.table.layer_ids.take(self.control.layers[window.slices])


def overwrite(control: Control, window: Window, part: Control) -> Window:
    """Put `part` in a window of `control`, and tell where that made a difference."""
    layers, weights = control.layers[window.slices], control.weights[window.slices]
    changed = window.around(((layers != part.layers) | (weights != part.weights)).any(axis=-1))
    layers[:], weights[:] = part.layers, part.weights
    return changed
