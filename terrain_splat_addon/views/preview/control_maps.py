"""A terrain's control maps, kept in step with its weights: drafted at once, and then solved exactly."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ... import solver
from ...export.control.solution import control_mip_shapes, position_lookup
from ...export.tiles.cutting import Tiling
from ...pictures.images.color import Bytes
from ...terrain.model.export_settings import ExportSettings
from ...terrain.model.schema import AUTO
from ...terrain.weights.grid import Shape, WeightGrid, Window
from . import background
from .clusters import clusters, merged
from .control_pixels import blank_control_picture, draw_control, level_top
from .exact_solve import ExactMaps, Neighbourhood
from .stale import Part, Stale
from .stretch import Stretch
from .varied_maps import VariantPlan, VariedMaps, overwrite
from .views import OVERLAID, View

# This many rows are drawn at a time, which bounds the memory that a view takes.
STRIP = 128


class Plan(NamedTuple):
    """These settings give the control maps their size."""

    shape: Shape
    slots: int
    tiling: Tiling
    mips: bool


class ControlMaps:
    """The maps start out blank, and the first `follow` fills them. They mark in `stale` where they are only drafted."""

    def __init__(self, plan: Plan, view: View, stale: Stale) -> None:
        shape, *mip_shapes = map(plan.tiling.joined, control_mip_shapes(plan.tiling.tile_shape(plan.shape), plan.mips))
        self.plan = plan
        self.shape = shape
        self.mip_shapes = mip_shapes
        self.view = view
        self.control = _blank_control(shape, ExportSettings.slots if plan.slots == AUTO else plan.slots, view.ids[0])
        # These ship in place of `control`, if the terrain has variants.
        self.varied: VariedMaps | None = None
        self.picture = blank_control_picture(shape, 1 + len(mip_shapes))
        self.overlay: Bytes | None = None
        # This has been drawn since the caller last cleared it.
        self.changed: Window | None = None
        self._stale = stale
        self._stretch = Stretch(plan.shape, shape)
        self._weights = self._stretch.result
        self._neighbourhood: Neighbourhood | None = None
        self._mips: list[solver.Control] = []
        stale.clear(Part.SLOTS)

    @property
    def slots(self) -> int:
        """Under AUTO, drafts keep the count that `settle` last took."""
        return self.control.slots

    def set_view(self, view: View, variant_plan: VariantPlan | None = None) -> None:
        old = self.view
        self.view = view
        if variant_plan and (self.varied is None or not set(old.ids) <= set(view.ids)):
            self._forget_removed_layers()
        indices_moved = self._set_variant_plan(variant_plan)
        # A new layer has the highest id, so it moves no other's index.
        if indices_moved or old != View(view.name, view.ids[: len(old.ids)], view.colors[: len(old.ids)]):
            self.overlay = None
            if self._weights.blocks:
                self._draw(self._weights.window)
                self._draw_mips()

    def _forget_removed_layers(self) -> None:
        """The table has no variant of a removed layer, so its ground is solved again."""
        removed = ~np.isin(self.control.layers, self.view.ids)
        self.control.layers[removed] = self.view.ids[0]
        if removed.any():
            self._stale.mark_window(self._weights.window.around(removed.any(axis=-1)))

    def _set_variant_plan(self, variant_plan: VariantPlan | None) -> bool:
        """Tell whether the indices that were drawn now mean something else."""
        old = self.varied and self.varied.plan
        if variant_plan and not (old and variant_plan.matches(old)):
            self._stale.mark_window(self._weights.window)
        if variant_plan and self.varied and old:
            return self.varied.set_plan(variant_plan)
        self.varied = VariedMaps(self.control, variant_plan) if variant_plan else None
        return old is not variant_plan

    def follow(self, weights: WeightGrid, *, draft: bool) -> None:
        """Take on new weights. Without `draft`, `settle` must come next."""
        for window in clusters(self._weights, self._stretch.take(weights, weights.blocks)):
            self._stale.mark_window(window)
            if draft:
                self._draft(window)

    def follow_dab(self, weights: WeightGrid, *windows: Window) -> None:
        """`weights` may be changed in place later, so only the blocks under the dabs are taken from it."""
        changed = self._stretch.take(weights, {key for window in windows for key, _ in weights.block_windows(window)})
        for reached in map(self._stretch.reached_by, merged(windows)):
            if any(key in changed for key, _ in self._weights.block_windows(reached)):
                self._stale.mark_window(reached)
                self._draft(reached)

    def _draft(self, window: Window) -> None:
        window = solver.draft(self.control, self._weights, window)
        self._draw(self.varied.draft(window) if self.varied else window)

    def follow_level(self, neighbourhood: Neighbourhood) -> None:
        """This must come between any other change and the exact solve."""
        for window in neighbourhood.changes_since(self._neighbourhood):
            self._stale.mark_window(window)
        self._neighbourhood = neighbourhood

    def solve_in_background(self) -> bool:
        """Tell whether `settle` would now return at once."""
        return background.run(self._stale.revision, "the preview's control maps", self._prepare_solve)

    def _prepare_solve(self) -> Callable[..., ExactMaps]:
        assert self._neighbourhood
        return self._neighbourhood.prepare_solve(self._stale.windows, self.plan.tiling)

    def settle(self) -> None:
        """Make the maps what an export would write."""
        if Part.SLOTS not in self._stale:
            return
        parts, mips = background.result(self._stale.revision, self._prepare_solve)
        whole = self._weights.window
        # A view of the paint changes even where the maps do not.
        redrawn = [window.intersection(whole) for window in self._stale.windows]
        if (slots := parts[0].plain.slots) != self.slots:
            self.control = _blank_control(self.shape, slots, self.view.ids[0])
            self.varied = self.varied and VariedMaps(self.control, self.varied.plan)
            redrawn.append(whole)
        # Far less changes than the solver can reach, and a small change spares Blender a large upload.
        for window, plain, varied in parts:
            redrawn.append(overwrite(self.control, window, plain))
            if self.varied and varied:
                redrawn.append(self.varied.take(window, varied))
        self._mips = [mip.plain for mip in mips]
        if self.varied:
            self.varied.mips = [mip.varied.control for mip in mips if mip.varied]
            if self.varied.choose_columns():
                redrawn.append(whole)
        self._stale.clear(Part.SLOTS)
        for window in [whole] if whole in redrawn else merged(window for window in redrawn if not window.empty):
            self._draw(window)
        self._draw_mips()

    def _draw(self, window: Window) -> None:
        if self.overlay is None and self.view.name in OVERLAID:
            self.overlay = np.zeros((*self.shape, 4), np.uint8)
        shipped = self.varied.control if self.varied else self.control
        by_layer = self.varied.by_layer if self.varied else self.control
        lookup = self._index_lookup()
        for top in range(window.top, window.bottom, STRIP):
            strip = window._replace(top=top, bottom=min(top + STRIP, window.bottom))
            shares, overlay = self.view.draw(self._weights, by_layer, strip)
            draw_control(self.picture, 0, strip, lookup[shipped.layers[strip.slices]], shares)
            if self.overlay is not None:
                self.overlay[strip.slices] = overlay
        self.changed = window.union(self.changed or window)

    def _draw_mips(self) -> None:
        # Mips whose variants are still to come show plain layers.
        varied_mips = self.varied.mips if self.varied else []
        lookup = self._index_lookup() if varied_mips or not self.varied else self.varied.plain_lookup()
        for shape, control in zip(self.mip_shapes, varied_mips or self._mips, strict=False):
            top = level_top(self.shape, shape)
            draw_control(self.picture, top, Window(0, 0, *shape), lookup[control.layers], control.weights)
            self.changed = self._weights.window

    def _index_lookup(self) -> Bytes:
        """Return a table from what the shipped maps hold to a column of the layer table."""
        return self.varied.columns if self.varied else position_lookup(self.view.ids)


def _blank_control(shape: Shape, slots: int, layer: int) -> solver.Control:
    return solver.Control(np.full((*shape, slots), layer, np.uint16), np.zeros((*shape, slots), np.uint8))
