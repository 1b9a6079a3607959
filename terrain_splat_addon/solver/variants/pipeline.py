"""Adds variants to a whole control map, to the part of it that an edit can reach, or roughly to a dab's window."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...terrain.weights.grid import Window
from ..align import Mask
from ..control import Control
from ..lattice import framed
from ..pipeline import split
from .anti_tiling import add_patterns, patterns_reach
from .cliffs import add_projections, cliffs_reach, roughly_projected
from .placement import MapPlacement
from .projections import PROJECTIONS_REACH, projections_at
from .slot_assignments import SlotAssignments
from .slots import Slots
from .table import Table

# Texels a side that are done at once: few enough for the processor's cache, and enough for their margins.
CHUNK = 600
# A draft reads only this far around what it writes. Further texels seldom matter.
DRAFT_MARGIN = 4


@dataclass
class Varied:
    control: Control
    """Its `layers` hold keys, which are positions in the table's variants."""
    crowded: Mask
    """The texels whose strongest layer has patterns, but where no slot was idle."""
    lost: NDArray[np.uint8]
    """Of each texel, the 255ths that went to another layer to make room for projections."""
    projections: NDArray[np.uint8]
    """The projection of each texel. They follow only the heights, so a draft need not find them again."""

    def cut(self, part: tuple[slice, slice]) -> "Varied":
        return Varied(self.control.cut(part), self.crowded[part], self.lost[part], self.projections[part])


def vary(control: Control, table: Table, placement: MapPlacement) -> Varied:
    shape = control.weights.shape[:2]
    if placement.heights is not None and placement.heights.shape != shape:
        raise ValueError(f"heights of {placement.heights.shape} texels do not fit control maps of {shape}")
    maps = Control(np.empty_like(control.layers), np.empty_like(control.weights))
    varied = Varied(maps, np.empty(shape, bool), np.zeros(shape, np.uint8), np.zeros(shape, np.uint8))
    bounds = _bounds(control)
    margin = reach(table, control.slots)
    for chunk in split(bounds, CHUNK):
        window = chunk.grown(margin).intersection(bounds)
        assignments = SlotAssignments(_plain_slots(control, table, window))
        if table.has_cliffs:
            projections = projections_at(placement, window)
            varied.projections[chunk.slices] = projections.best[chunk.within(window)]
            lost = add_projections(assignments, table, projections, placement.to_level(window))
            varied.lost[chunk.slices] = lost[chunk.within(window)]
        crowded = add_patterns(assignments, table, placement, window, exactly=True)
        _write(varied, assignments.slots(for_gpu_mips=True), crowded, window, chunk)
    return varied


def draft(varied: Varied, control: Control, table: Table, placement: MapPlacement, changed: Window) -> Window:
    """Do roughly what `vary` does after painting. It leaves a seam where a projection changes, and keeps `lost`."""
    bounds = _bounds(control)
    if changed.intersection(bounds).empty:
        return Window(0, 0, 0, 0)
    target = changed.grown(1).intersection(bounds)
    window = target.grown(DRAFT_MARGIN).intersection(bounds)
    slots = _plain_slots(control, table, window)
    if table.has_cliffs:
        slots = roughly_projected(slots, table, varied.projections[window.slices])
    assignments = SlotAssignments(slots)
    crowded = add_patterns(assignments, table, placement, window, exactly=False)
    _write(varied, assignments.slots(for_gpu_mips=False), crowded, window, target)
    return target


def reach(table: Table, slots: int) -> int:
    """A change to the control maps or the heights changes no byte more than this many texels away."""
    return patterns_reach(slots) + (PROJECTIONS_REACH + cliffs_reach(slots) if table.has_cliffs else 0)


def _plain_slots(control: Control, table: Table, window: Window) -> Slots:
    cells = control.layers[window.slices][:-1, :-1].transpose(2, 0, 1)
    return Slots(table.plain_indices(cells), np.ascontiguousarray(control.weights[window.slices].transpose(2, 0, 1)))


def _bounds(control: Control) -> Window:
    return Window(0, 0, *control.weights.shape[:2])


def _write(varied: Varied, slots: Slots, crowded: Mask, window: Window, target: Window) -> None:
    part = target.within(window)
    cells = framed(slots.cells)[:, 1:, 1:]
    for slot in range(len(cells)):
        varied.control.layers[(*target.slices, slot)] = cells[slot][part]
        varied.control.weights[(*target.slices, slot)] = slots.weights[slot][part]
    varied.crowded[target.slices] = crowded[part]
