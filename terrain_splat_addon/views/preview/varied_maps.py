"""The variants in a terrain's control maps: drafted with each dab, and then made exactly what an export would write."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from ...base.progress import Progress
from ...export.control.fill_variants import varied_mips
from ...export.control.solution import position_lookup
from ...export.control.variant_table import site_of
from ...export.tiles.cutting import Tiling
from ...pictures.images.color import Bytes, Floats
from ...pictures.images.resample import resample_texels
from ...solver import Control, variants
from ...terrain.weights.grid import Window
from .background_task import BackgroundTask


@dataclass(frozen=True, eq=False)
class VariantPlan:
    """What the variants depend on, besides the solved maps and the heights."""

    table: variants.Table
    # The depth and width in metres.
    size: tuple[float, float]
    # The first texel's row and column within a level.
    origin: tuple[int, int] = (0, 0)

    def matches(self, other: "VariantPlan") -> bool:
        return (self.table.wishes, self.size, self.origin) == (other.table.wishes, other.size, other.origin)


class _Exact(NamedTuple):
    parts: list[tuple[Window, variants.Varied]]
    mips: list[Control]


class VariedMaps:
    """Starts with each layer's plain variant. `solved` is the caller's, who tells of every change to it."""

    def __init__(self, solved: Control, plan: VariantPlan, tiling: Tiling) -> None:
        shape = solved.shape
        self.plan, self._solved, self._tiling, self._whole = plan, solved, tiling, Window(0, 0, *shape)
        plain = Control(plan.table.plain_indices(solved.layers).astype(np.uint16), solved.weights.copy())
        self._varied = variants.Varied(plain, np.zeros(shape, bool), *np.zeros((2, *shape), np.uint8))
        # These hold positions in the table's variants.
        self.control, self.mips = plain, list[Control]()
        # The same slots with their layers' ids.
        self.by_layer = Control(solved.layers.copy(), plain.weights)
        self.varying: BackgroundTask[_Exact] = BackgroundTask("the preview's variants")
        self._heights: Floats = np.zeros((2, 2), np.float32)
        self._unsettled = [self._whole]

    @property
    def settled(self) -> bool:
        return not self._unsettled

    def started_again(self, solved: Control) -> "VariedMaps":
        """For maps with another slot count."""
        self.varying.cancel()
        maps = VariedMaps(solved, self.plan, self._tiling)
        maps.follow_heights(self._heights)
        return maps

    def set_plan(self, plan: VariantPlan) -> None:
        """Until `settle`, each slot keeps its variant if there still is one, so that the ground does not flicker."""
        old, new = self.plan.table.variants, plan.table.variants
        if old != new:
            index = {variant: position for position, variant in enumerate(new)}
            kept = [index.get(variant, index.get(variants.Variant(variant.layer, 0, 0), 0)) for variant in old]
            for control in self.control, *self.mips:
                control.layers[:] = np.array(kept, np.uint16).take(control.layers)
            self.by_layer.layers[:] = plan.table.layer_ids.take(self.control.layers)
        self.plan = plan
        self.unsettle(self._whole)

    def follow_heights(self, heights: Floats) -> None:
        """In metres, over the whole terrain at any resolution."""
        heights = resample_texels(heights, self._tiling.fitted(heights.shape))
        old, self._heights = self._heights, heights
        if old.shape == heights.shape == self._whole.shape:
            self.unsettle(self._whole.around(old != heights))
        elif not np.array_equal(old, heights):
            self.unsettle(self._whole)

    def unsettle(self, window: Window) -> None:
        if window.empty:
            return
        # Windows this close would mostly do the same work twice.
        near = [other for other in self._unsettled if not other.intersection(window.grown(128)).empty]
        self._unsettled = [other for other in self._unsettled if other not in near]
        self._unsettled.append(reduce(Window.union, near, window))
        self.varying.cancel()

    def draft(self, window: Window) -> Window:
        """Follow a change to the solved maps at once; returns the window rewritten."""
        site = variants.Site(self.plan.origin)
        window = variants.draft(self._varied, self._solved, self.plan.table, site, window)
        self._name_layers(window)
        self.unsettle(window)
        return window

    def can_settle_at_once(self, solved_mips: Sequence[Control]) -> bool:
        """If not, another process is now working on it."""
        return self.settled or self.varying.is_ready(None, partial(self._exact_work, solved_mips))

    def settle(self, solved_mips: Sequence[Control]) -> list[Window]:
        """The solved maps must be exact. Returns the windows that have changed."""
        if self.settled:
            return []
        return self.take(*self.varying.result(None, partial(self._exact_work, solved_mips)))

    def take(self, parts: Sequence[tuple[Window, variants.Varied]], mips: list[Control]) -> list[Window]:
        """Take exact maps for all that was unsettled. Returns the windows that have changed."""
        changed = []
        for window, part in parts:
            changed.append(overwrite(self.control, window, part.control))
            self._varied.projections[window.slices] = part.projections
            self._name_layers(window)
        self.mips, self._unsettled = mips, []
        return changed

    def plain_lookup(self) -> Bytes:
        """From a layer's id to the index of its plain variant."""
        listed = self.plan.table.variants
        return position_lookup([layer if projection == pattern == 0 else -1 for layer, projection, pattern in listed])

    def _name_layers(self, window: Window) -> None:
        self.by_layer.layers[window.slices] = self.plan.table.layer_ids.take(self.control.layers[window.slices])

    def _exact_work(self, solved_mips: Sequence[Control]) -> Callable[..., _Exact]:
        plan, whole = self.plan, self._whole
        if solved_mips or self._tiling != (1, 1):
            return partial(_vary_as_exported, [self._solved, *solved_mips], plan, self._heights, self._tiling)
        site = site_of(self._heights, plan.size, whole.shape, whole.shape, plan.origin)
        reach, pieces = variants.reach(plan.table, self._solved.slots), []
        for edit in self._unsettled:
            target, seen = (edit.grown(margin).intersection(whole) for margin in (reach, 2 * reach))
            origin = site.origin[0] + seen.top, site.origin[1] + seen.left
            heights = site.heights[seen.slices] if plan.table.has_cliffs and site.heights is not None else None
            pieces.append(
                _Piece(target, seen, self._solved.cut(seen.slices), replace(site, origin=origin, heights=heights))
            )
        return partial(_vary_pieces, pieces, plan.table)


def overwrite(control: Control, window: Window, part: Control) -> Window:
    """Put `part` in a window of `control`, and tell where that made a difference."""
    layers, weights = control.layers[window.slices], control.weights[window.slices]
    changed = window.around(((layers != part.layers) | (weights != part.weights)).any(axis=-1))
    layers[:], weights[:] = part.layers, part.weights
    return changed


class _Piece(NamedTuple):
    target: Window
    # What the target depends on. The maps and the site are cut to this.
    seen: Window
    solved: Control
    site: variants.Site


def _vary_pieces(pieces: list[_Piece], table: variants.Table, progress: Progress) -> _Exact:
    parts: list[tuple[Window, variants.Varied]] = []
    for target, seen, solved, site in pieces:
        progress(len(parts) / len(pieces))
        parts.append((target, variants.vary(solved, table, site).cut(target.within(seen))))
    return _Exact(parts, [])


def _vary_as_exported(
    mips: list[Control], plan: VariantPlan, heights: Floats, tiling: Tiling, progress: Progress
) -> _Exact:
    first, *rest = varied_mips(mips, plan.table, heights, plan.size, tiling, plan.origin, progress)
    return _Exact([(Window(0, 0, *mips[0].shape), first)], [varied.control for varied in rest])
