"""The variants in a terrain's control maps, which are drafted with each dab and then replaced by exact ones."""

from dataclasses import dataclass

import numpy as np

from ...export.control.solution import position_lookup
from ...pictures.images.color import Bytes
from ...solver import Control, variants
from ...terrain.weights.grid import Window


@dataclass(frozen=True, eq=False)
class VariantPlan:
    """A draft of the variants depends on these values, besides the solved maps."""

    table: variants.Table
    # This is the row and column of the terrain's first texel within its level.
    origin: tuple[int, int] = (0, 0)
    # This tells whether the terrain has neighbours in that level.
    joined: bool = False

    def matches(self, other: "VariantPlan") -> bool:
        return (self.table.settings, self.origin, self.joined) == (other.table.settings, other.origin, other.joined)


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
        # These are the variants of the layer table's columns, and the column that shows each of the table's variants.
        self.shown: tuple[variants.Variant, ...] = ()
        self.columns: Bytes = np.zeros(0, np.uint8)
        self._layers_shown = np.zeros(0, bool)
        self.choose_columns()

    def set_plan(self, plan: VariantPlan) -> bool:
        """Tell whether the columns that were drawn now mean something else.

        Until the exact solve, each slot keeps its variant if it can, so that the ground does not flicker.
        """
        old = self.plan.table.variants
        new = plan.table.variants
        self.plan = plan
        if old == new:
            return False
        index = {variant: position for position, variant in enumerate(new)}
        kept = [index.get(variant, index.get(variants.Variant(variant.layer, 0, 0), 0)) for variant in old]
        for control in self.control, *self.mips:
            control.layers[:] = np.array(kept, np.uint16).take(control.layers)
        self.by_layer.layers[:] = plan.table.layer_ids.take(self.control.layers)
        return self.choose_columns() or new[: len(old)] != old

    def choose_columns(self) -> bool:
        """Show the variants that an export would keep. Tell whether any that is in use has changed its column."""
        table = self.plan.table
        old = self.columns
        if len(table.variants) <= variants.MAX_VARIANTS:
            keys = list(range(len(table.variants)))
            in_use = np.arange(len(keys))
        else:
            folding = variants.fold(table, [self.control, *self.mips], joined=self.plan.joined)
            keys = _keys_by_column(table, folding.kept, self.shown)
            in_use = np.array(folding.used)
        if (shown := tuple(table.variants[key] for key in keys)) != self.shown:
            self.shown = shown
        self.columns = position_lookup(keys).take(variants.stand_ins(table, sorted(keys)))
        self._layers_shown = np.isin(table.layer_ids, table.layer_ids[keys])
        in_use = in_use[in_use < len(old)]
        return not np.array_equal(old[in_use], self.columns[in_use])

    def draft(self, window: Window) -> Window:
        """Follow a change to the solved maps at once, and return the window that must be drawn again."""
        placement = variants.MapPlacement(self.plan.origin)
        window = variants.draft(self._varied, self._solved, self.plan.table, placement, window)
        self._name_layers(window)
        # Among very many layers, one that is painted for the first time may have no column yet.
        if not self._layers_shown.all() and not self._layers_shown.take(self.control.layers[window.slices]).all():
            self.choose_columns()
            return Window(0, 0, *self.control.shape)
        return window

    def take(self, window: Window, exact: variants.Varied) -> Window:
        """Take on the exact maps of a window, and return the part of it that changed."""
        changed = overwrite(self.control, window, exact.control)
        self._varied.projections[window.slices] = exact.projections
        self._name_layers(window)
        return changed

    def plain_lookup(self) -> Bytes:
        """Return a table from a layer's id to the column of its plain variant."""
        lookup = np.zeros(1 << 16, np.uint8)
        table = self.plan.table
        lookup[table.layer_ids] = self.columns.take(table.plain_indices(table.layer_ids))
        return lookup

    def _name_layers(self, window: Window) -> None:
        self.by_layer.layers[window.slices] = self.plan.table.layer_ids.take(self.control.layers[window.slices])


def _keys_by_column(table: variants.Table, kept: list[int], before: tuple[variants.Variant, ...]) -> list[int]:
    """Fill the columns with `kept`, and then with what the next dab most likely needs. Those that stay do not move."""
    layers = {table.variants[key].layer for key in kept}

    def urgency(key: int) -> tuple[bool, bool, bool, int]:
        layer, projection, pattern = table.variants[key]
        return bool(projection or pattern), layer not in layers, projection > 0 and pattern > 0, pattern

    spare = sorted(set(range(len(table.variants))) - set(kept), key=lambda key: (urgency(key), key))
    wanted = {table.variants[key]: key for key in [*kept, *spare][: variants.MAX_VARIANTS]}
    staying = {column: wanted.pop(variant) for column, variant in enumerate(before) if variant in wanted}
    newcomers = iter(wanted.values())
    return [staying[column] if column in staying else next(newcomers) for column in range(variants.MAX_VARIANTS)]


def overwrite(control: Control, window: Window, part: Control) -> Window:
    """Put `part` in a window of `control`, and tell where that made a difference."""
    layers, weights = control.layers[window.slices], control.weights[window.slices]
    changed = window.around(((layers != part.layers) | (weights != part.weights)).any(axis=-1))
    layers[:], weights[:] = part.layers, part.weights
    return changed
