"""A terrain's control maps, kept in step with its weights: drafted at once, and then solved exactly."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from ... import solver
from ...base.progress import Progress
from ...export.control.slot_choice import fewest_slots
from ...export.control.solution import Solution, control_mip_shapes, position_lookup, solve_mips
from ...export.tiles.cutting import Tiling
from ...pictures.images.color import Bytes
from ...terrain.model.export_settings import ExportSettings
from ...terrain.model.schema import AUTO
from ...terrain.weights.grid import BlockKey, Shape, WeightGrid, Window
from .background_task import BackgroundTask
from .clusters import clusters, merged
from .control_pixels import blank_control_picture, draw_control, level_top
from .stretch import Stretch
from .varied_maps import VariantPlan, VariedMaps, overwrite
from .views import OVERLAID, View

# Rows drawn at a time, which bounds the memory that a view takes.
STRIP = 128


class Plan(NamedTuple):
    """What an export's control maps depend on, besides the weights."""

    shape: Shape
    slots: int
    tiling: Tiling
    mips: bool
    # In percent, where `slots` is AUTO.
    allowed_loss: float = 0.0


class _Exact(NamedTuple):
    parts: list[tuple[Window, solver.Control]]
    mips: list[solver.Control]


class ControlMaps:
    """Starts out blank; the first `follow` fills it."""

    def __init__(self, plan: Plan, view: View) -> None:
        shape, *mip_shapes = map(plan.tiling.joined, control_mip_shapes(plan.tiling.tile_shape(plan.shape), plan.mips))
        self.plan, self.shape, self.mip_shapes, self.view = plan, shape, mip_shapes, view
        self.control = _blank_control(shape, ExportSettings.slots if plan.slots == AUTO else plan.slots, view.ids[0])
        # What ships in place of `control`, if the terrain has variants.
        self.varied: VariedMaps | None = None
        self.picture = blank_control_picture(shape, 1 + len(mip_shapes))
        self.overlay: Bytes | None = None
        # What has been drawn since the caller last cleared this.
        self.changed: Window | None = None
        self.solving: BackgroundTask[_Exact] = BackgroundTask("the preview's control maps")
        self._stretch = Stretch(plan.shape, shape)
        self._weights = self._stretch.result
        self._unsettled: set[BlockKey] = set()
        self._mips: list[solver.Control] = []
        # Solved exactly, and waiting for its variants.
        self._undrawn: list[Window] = []

    @property
    def settled(self) -> bool:
        return not self._unsettled and (self.varied is None or self.varied.settled)

    @property
    def slots(self) -> int:
        """Under AUTO, drafts keep the count that `settle` last took."""
        return self.control.slots

    @property
    def _bakes_cliffs(self) -> bool:
        return self.varied is not None and any(wish.cliff for wish in self.varied.plan.table.wishes)

    def stop(self) -> None:
        self.solving.cancel()
        if self.varied:
            self.varied.varying.cancel()

    def set_view(self, view: View, variant_plan: VariantPlan | None = None) -> None:
        old, self.view = self.view, view
        if variant_plan and (self.varied is None or not set(old.ids) <= set(view.ids)):
            self._forget_removed_layers()
        baked_cliffs = self._bakes_cliffs
        indices_moved = self._set_variant_plan(variant_plan)
        if self.plan.slots == AUTO and self._bakes_cliffs != baked_cliffs and self._weights.blocks:
            self._unsettle(self._weights.window)
        # A new layer has the highest id, so it moves no other's index.
        if indices_moved or old != View(view.name, view.ids[: len(old.ids)], view.colors[: len(old.ids)]):
            self.overlay = None
            if self._weights.blocks:
                self._draw(self._weights.window)
                self._draw_mips()

    def _forget_removed_layers(self) -> None:
        """The table has no variant of them. Their ground is solved again."""
        removed = ~np.isin(self.control.layers, self.view.ids)
        self.control.layers[removed] = self.view.ids[0]
        if removed.any():
            self._unsettle(self._weights.window.around(removed.any(axis=-1)))

    def _set_variant_plan(self, variant_plan: VariantPlan | None) -> bool:
        """Tells whether the indices that were drawn now mean something else."""
        if variant_plan and self.varied:
            old = self.varied.plan
            if not variant_plan.matches(old):
                self.varied.set_plan(variant_plan)
            return variant_plan.table.variants[: len(old.table.variants)] != old.table.variants
        if self.varied:
            self.varied.varying.cancel()
        before = self.varied
        self.varied = VariedMaps(self.control, variant_plan, self.plan.tiling) if variant_plan else None
        return before is not self.varied

    def follow(self, weights: WeightGrid, *, draft: bool) -> None:
        """Take on new weights. Without `draft`, `settle` must come next."""
        for window in clusters(self._weights, self._stretch.take(weights, weights.blocks)):
            self._unsettle(window)
            if draft:
                self._draft(window)

    def follow_dab(self, weights: WeightGrid, *windows: Window) -> None:
        """`weights` may be changed in place later, so only the blocks under the dabs are taken from it."""
        changed = self._stretch.take(weights, {key for window in windows for key, _ in weights.block_windows(window)})
        for reached in map(self._stretch.reached_by, merged(windows)):
            if any(key in changed for key, _ in self._weights.block_windows(reached)):
                self._unsettle(reached)
                self._draft(reached)

    def _draft(self, window: Window) -> None:
        window = solver.draft(self.control, self._weights, window)
        self._draw(self.varied.draft(window) if self.varied else window)

    def can_settle_at_once(self) -> bool:
        """If not, another process is now working on it."""
        if self._unsettled and not self.solving.is_ready(None, self._exact_work):
            return False
        if self.varied is None:
            return True
        slots = self.slots
        self._take_solution()
        # No dab may be drawn with another slot count than the rest of the picture.
        return self.slots != slots or self.varied.can_settle_at_once(self._mips)

    def settle(self) -> None:
        """Make the maps what an export would write."""
        if self.settled:
            return
        self._take_solution()
        redrawn, self._undrawn = self._undrawn, []
        if self.varied:
            redrawn += self.varied.settle(self._mips)
        for window in [self._weights.window] if self._weights.window in redrawn else redrawn:
            self._draw(window)
        self._draw_mips()

    def _take_solution(self) -> None:
        if not self._unsettled:
            return
        parts, self._mips = self.solving.result(None, self._exact_work)
        self._take_slot_count(parts[0][1].slots)
        # Far less changes than the solver can reach, and a small change spares Blender a large upload.
        changed = [*clusters(self._weights, self._unsettled), *(overwrite(self.control, *part) for part in parts)]
        if self.varied:
            for window in changed:
                self.varied.unsettle(window)
        self._undrawn += changed
        self._unsettled = set()

    def _take_slot_count(self, slots: int) -> None:
        """Another one starts the maps again."""
        if slots != self.slots:
            self.control, self._undrawn = _blank_control(self.shape, slots, self.view.ids[0]), [self._weights.window]
            self.varied = self.varied and self.varied.started_again(self.control)

    def _unsettle(self, window: Window) -> None:
        self._unsettled.update(key for key, _ in self._weights.block_windows(window))
        self.stop()

    def _exact_work(self) -> Callable[..., _Exact]:
        weights, plan = self._weights, self.plan
        # Mips, the borders of tiles and the choice of a slot count depend on all of the terrain.
        if plan.mips or plan.tiling != (1, 1) or plan.slots == AUTO:
            return partial(_solve_as_exported, weights, plan, self._bakes_cliffs)
        # Clusters overlap by the solver's reach, so one solve is cheaper than many of them.
        most = 3 * len(self._unsettled) > len(weights.blocks)
        edits = [weights.window] if most else list(clusters(weights, self._unsettled))
        near = {key for edit in edits for key, _ in weights.block_windows(edit.grown(3 * solver.REACH))}
        return partial(_solve_around, WeightGrid(self.shape, {key: weights.blocks[key] for key in near}), plan, edits)

    def _draw(self, window: Window) -> None:
        if window.empty:
            return
        if self.overlay is None and self.view.name in OVERLAID:
            self.overlay = np.zeros((*self.shape, 4), np.uint8)
        shipped = self.varied.control if self.varied else self.control
        by_layer, lookup = self.varied.by_layer if self.varied else self.control, self._index_lookup()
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
        """From what the shipped maps hold to a column of the layer table."""
        return np.arange(256, dtype=np.uint8) if self.varied else position_lookup(self.view.ids)


def _solve_as_exported(weights: WeightGrid, plan: Plan, baked_cliffs: bool, progress: Progress) -> _Exact:
    def solve(slots: int, step: Progress) -> Solution:
        return solve_mips(weights, slots, plan.tiling, plan.mips, None, step)

    if plan.slots == AUTO:
        choice = fewest_slots(weights, plan.allowed_loss, solve, progress, baked_cliffs=baked_cliffs)
        first, *mips = choice.solution.mips
    else:
        first, *mips = solve(plan.slots, progress).mips
    return _Exact([(weights.window, first)], mips)


def _solve_around(weights: WeightGrid, plan: Plan, edits: list[Window], progress: Progress) -> _Exact:
    control = _blank_control(weights.shape, plan.slots)
    parts: list[tuple[Window, solver.Control]] = []
    for edit in edits:
        progress(len(parts) / len(edits))
        window = solver.resolve(control, weights, edit)
        parts.append((window, control.cut(window.slices)))
    return _Exact(parts, [])


def _blank_control(shape: Shape, slots: int, layer: int = 0) -> solver.Control:
    return solver.Control(np.full((*shape, slots), layer, np.uint16), np.zeros((*shape, slots), np.uint8))
