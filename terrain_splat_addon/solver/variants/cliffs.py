"""Baked cliffs: every layer on a steep texel takes that texel's projection.

Two projections of a layer cannot touch in one slot. So each projection has a **rotation**: a number of slots by which
all layers under it move on. Neighbouring projections have different rotations, and need no more than that wherever
a slot is idle. Where none is, the weakest layer gives way along the line between them.

The layers on and around steep ground are taken out. Then each in turn, strongest first, takes the first of these that
is open to it:

    Choice  Slot                       Shows                                                        For
    1       its rotated one            the layer, in the texel's projection                         every layer
    2       a neighbour's              the layer, in a projection that suits this texel too         every layer
    3       any                        the layer, in the texel's projection                         every layer
    4       a neighbour's              another layer, in a projection that suits this texel too     the strongest
    5       a neighbour's, or any      whatever can be there                                        the strongest

A weaker layer that gets no slot is dropped at that texel. The strongest must get one, or the texel would be a seam. So
it is taken out in blocks that do not touch, and a block in which one finds no slot is put back as it was. A road one
texel wide goes first, and never shows another layer.

Two slots cannot hold a junction of three variants. There the strongest layer changes projection where it is, and breaks
as it does in the solver.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...terrain.weights.grid import Window
from ..align import Mask
from ..lattice import over_corners
from ..lines import LINES_REACH, ROAD_CARE, line_care
from ..shares import to_bytes
from .projections import CORNER_SIDES, MAIN_SIDES, SIDES, Projections
from .slot_assignments import MOVE_REACH, SlotAssignments, bordered, only, ranks_of
from .slots import Bytes, Keys, Slots
from .table import Table
from .texels import Gathered, Swept, Texels, around, texels_in

# By slot count and projection. The view from above stays in its slots.
_ROTATIONS = {
    2: np.array([0] + [1] * SIDES, np.uint8),
    3: np.array([0] + [1, 2] * (MAIN_SIDES // 2) + [1] * CORNER_SIDES, np.uint8),
    4: np.array([0] + [2, 3] * (MAIN_SIDES // 2) + [1] * CORNER_SIDES, np.uint8),
}
# How many times its weight a layer with priority counts for.
_PRIORITY = 4
# Layers may be taken out this many texels around steep ground, to make way for those on it.
_MARGIN = 2
# The blocks are fixed on the level, with one row and column between them. Every texel is inside at one of the offsets.
_BLOCK = 16
_BLOCK_OFFSETS = 0, 8, 4
# A change crosses one block, and then as far as each later one overhangs the one before.
_BLOCKS_REACH = _BLOCK + 8 + 12
_HOLE_RADII = 1, 1, 2, 2, 3, 3
# The bits of all projections.
_ANY = np.uint16(0xFFFF)


class _Layer(NamedTuple):
    """One layer of each texel, as the solver left it."""

    slot: Bytes
    """Counted from 1, and 0 where a texel has no such layer."""
    plain: Keys
    """Its key from above."""
    weight: Bytes


# Returns the key that each texel asks for, and its preference among the slots.
_Choice = Callable[[Texels, _Layer], tuple[Keys, Bytes]]


def cliffs_reach(slots: int) -> int:
    """Roads are found from further away than the first move reads. Then come the blocks, and three moves a layer."""
    return 1 + LINES_REACH + _BLOCKS_REACH + 3 * MOVE_REACH * (slots - 1)


def roughly_projected(plain: Slots, table: Table, projections: Bytes) -> Slots:
    """Give each cell its projection, for a draft. That leaves a seam wherever the projection changes."""
    if not projections.any():
        return plain
    return Slots(table.projected(plain.cells, over_corners(np.maximum, projections)), plain.weights)


def add_projections(assignments: SlotAssignments, table: Table, projections: Projections, window: Window) -> Bytes:
    """Project a `window` of the level. Returns, for each texel, the 255ths of weight that went to another layer."""
    if not projections.best.any():
        return np.zeros(window.shape, np.uint8)
    best = bordered(projections.best)
    keys = assignments.keys
    weights = assignments.weights
    if not table.has_sides.all():
        best = only(best, (table.has_sides.take(keys) & (weights > 0)).any(axis=0))
    # Where no slot is idle a side costs weight, so it is taken only around ground that would smear.
    best = only(best, assignments.idle() | around(np.logical_or, bordered(projections.suitable & 1 == 0)))
    # A broken weight bars its slot to all its neighbours, which could then not be put back.
    free = ~around(np.logical_or, assignments.broken())
    steep = (best > 0) & free
    near_steep = steep
    for _ in range(_MARGIN):
        near_steep = around(np.logical_or, near_steep)

    ranks = ranks_of(_strengths(keys, weights, table))
    weaker = (ranks > 0) & (weights > 0) & near_steep & free
    sources = [(ranks == 0) & near_steep & free, *((ranks == rank) & weaker for rank in range(1, len(ranks)))]
    layers = [
        _Layer(*(only(planes, source).max(axis=0) for planes in (assignments.slot_numbers, keys, weights)))
        for source in sources
    ]
    roads = _roads(keys, weights, ranks, table)
    assignments.remove(Swept(near_steep), weaker)
    projector = _Projector(assignments, table, Projections(best, bordered(projections.suitable)), window.grown(1))
    projector.place_strongest(layers[0], roads)
    unsure = projector.borrowed
    for layer in layers[1:]:
        unsure |= projector.place_weaker(layer)
    return _settle_losses(assignments, table, layers, Gathered(unsure))[1:-1, 1:-1]


def _strengths(keys: Keys, weights: Bytes, table: Table) -> NDArray:
    if not table.has_priority.any():
        return weights
    return weights * np.where(table.has_priority, _PRIORITY, 1).astype(np.uint16).take(keys)


def _roads(keys: Keys, weights: Bytes, ranks: Bytes, table: Table) -> Mask:
    """Find the lines one texel wide, which would show a gap if they gave way to another layer."""
    labels = np.unique(table.layer_ids, return_inverse=True)[1].astype(np.uint8)
    key = only(keys, ranks == 0).max(axis=0)
    weight = only(weights, ranks == 0).max(axis=0)
    return line_care(weight.astype(np.uint16) << 8 | labels.take(key)) >= ROAD_CARE


def _settle_losses(assignments: SlotAssignments, table: Table, layers: list[_Layer], at: Gathered) -> Bytes:
    """Scale the weights that are left up to 255. Returns how much each texel's layers lost."""
    weights = to_bytes(at.read(assignments.weights))
    at.write(assignments.weights, weights)
    shown = table.layer_ids.take(at.read(assignments.keys))
    lost = np.zeros(at.chosen.shape, np.uint8)
    for layer in layers:
        before = at.read(layer.weight)
        after = only(weights, shown == table.layer_ids.take(at.read(layer.plain))).sum(axis=0, dtype=np.uint8)
        lost += before - np.minimum(before, after)
    return at.spread(lost)


class _Projector:
    def __init__(self, assignments: SlotAssignments, table: Table, projections: Projections, window: Window) -> None:
        self._assignments = assignments
        self._table = table
        self._projections = projections
        self._window = window
        self._numbers = assignments.slot_numbers
        self._rotations = _ROTATIONS[len(self._numbers)].take(projections.best)
        # By key, the bit of its projection. A layer that has no sides suits any ground.
        self._bits = np.where(table.has_sides, 1 << table.projections.astype(np.uint16), _ANY).astype(np.uint16)
        # The texels whose strongest layer gave way to another.
        self.borrowed = np.zeros(window.shape, bool)

    def place_strongest(self, layer: _Layer, roads: Mask) -> None:
        # Nearly all can simply move to their rotated slots, which needs no blocks.
        waiting = self._move((layer.slot > 0) & (self._projections.best > 0), layer, self._rotated)
        if len(self._numbers) == 2:
            at = Gathered(self._move(self._move(waiting, layer, self._rotated), layer, self._suitable_neighbour))
            self._assignments.rename(at, at.read(layer.slot) == self._numbers, self._any_slot(at, layer)[0])
            return
        for offset in _BLOCK_OFFSETS:
            if not waiting.any():
                return
            rows = np.arange(self._window.top, self._window.bottom) + offset
            columns = np.arange(self._window.left, self._window.right) + offset
            inside = (
                around(np.logical_or, waiting)
                & (layer.slot > 0)
                & (rows % _BLOCK > 0)[:, None]
                & (columns % _BLOCK > 0)
            )
            at = Gathered(inside)
            blocks = (rows // _BLOCK << 16).take(at.rows) + (columns // _BLOCK).take(at.columns)
            self._place_in_blocks(at, layer, roads, blocks)

            # Those that had to make do may fare better when the texels between the blocks can move too.
            key = at.read(self._assignments.keys).max(axis=0)
            borrowed = self._table.layer_ids.take(key) != self._table.layer_ids.take(at.read(layer.plain))
            at.write(self.borrowed, borrowed)
            at.write(waiting, borrowed | (self._bits.take(key) & at.read(self._projections.suitable) == 0))

    def place_weaker(self, layer: _Layer) -> Mask:
        """Returns the texels at which the layer is dropped."""
        return self._insert(layer.slot > 0, layer, self._rotated, self._suitable_neighbour, self._any_slot)

    def _place_in_blocks(self, at: Gathered, layer: _Layer, roads: Mask, blocks: NDArray[np.intp]) -> None:
        """`blocks` numbers each texel's block. A choice comes again where neighbours may have contested a slot."""
        held = self._assignments.read(at)
        self._assignments.remove(at, at.chosen)
        inside = at.spread(at.chosen)
        own_choices = self._rotated, self._suitable_neighbour, self._any_slot
        road_choices = self._own_layer, self._any_slot, self._own_layer, self._any_slot
        last_choices = self._other_layer, self._anything, self._anything
        unplaced = self._insert(inside & roads, layer, *own_choices, *road_choices)
        unplaced |= self._insert(inside & ~roads, layer, *own_choices, *last_choices)

        # Where too many variants meet, a growing hole is cleared, and filled from its edge with what lies around it.
        for radius in _HOLE_RADII:
            if not unplaced.any():
                return
            hole = unplaced
            for _ in range(radius):
                hole = around(np.logical_or, hole) & inside
            cleared = Gathered(hole)
            self._assignments.remove(cleared, cleared.chosen)
            unplaced = self._insert(hole & roads, layer, self._own_layer, *road_choices)
            copies = self._suitable_neighbour, self._other_layer, self._other_layer
            unplaced |= self._insert(hole & ~roads, layer, *copies, *last_choices)
        self._assignments.restore(at, held, np.isin(blocks, blocks[at.read(unplaced)]))

    def _move(self, waiting: Mask, layer: _Layer, choice: _Choice) -> Mask:
        """Try one choice at the `waiting` texels, which still hold the layer. Returns those that stayed."""
        at = texels_in(waiting)
        won = self._assignments.move(at, at.read(layer.slot) == self._numbers, *choice(at, layer))
        return at.spread(at.chosen & ~won.any(axis=0))

    def _insert(self, waiting: Mask, layer: _Layer, *choices: _Choice) -> Mask:
        """Try `choices` in turn at the `waiting` texels. Returns those that found no slot."""
        for choice in choices:
            if not waiting.any():
                break
            at = texels_in(waiting)
            won = self._assignments.insert(at, at.read(layer.weight), *choice(at, layer))
            waiting = at.spread(at.chosen & ~won.any(axis=0))
        return waiting

    def _rotated(self, at: Texels, layer: _Layer) -> tuple[Keys, Bytes]:
        number = at.read(layer.slot) + at.read(self._rotations)
        rotated = (number == self._numbers) | (number == self._numbers + np.uint8(len(self._numbers)))
        return self._any_slot(at, layer)[0], rotated.view(np.uint8)

    def _any_slot(self, at: Texels, layer: _Layer) -> tuple[Keys, Bytes]:
        return self._table.projected(at.read(layer.plain), at.read(self._projections.best)), self._numbers

    def _suitable_neighbour(self, at: Texels, layer: _Layer) -> tuple[Keys, Bytes]:
        return self._neighbour(at, at.read(self._projections.suitable), at.read(layer.plain))

    def _own_layer(self, at: Texels, layer: _Layer) -> tuple[Keys, Bytes]:
        return self._neighbour(at, _ANY, at.read(layer.plain))

    def _other_layer(self, at: Texels, layer: _Layer) -> tuple[Keys, Bytes]:
        return self._neighbour(at, at.read(self._projections.suitable))

    def _anything(self, at: Texels, layer: _Layer) -> tuple[Keys, Bytes]:
        own_key, own_slots = self._own_layer(at, layer)
        other_key, other_slots = self._neighbour(at, _ANY)
        key = np.where(other_slots.any(axis=0), other_key, self._any_slot(at, layer)[0])
        return np.where(own_slots.any(axis=0), own_key, key), self._numbers

    def _neighbour(self, at: Texels, allowed: NDArray | np.uint16, plain: Keys | None = None) -> tuple[Keys, Bytes]:
        """Ask for a neighbour's variant in one of the `allowed` projections, and of the layer of `plain` if given."""
        nearby, usable = self._assignments.nearby(at)
        usable &= self._bits.take(nearby) & allowed > 0
        if plain is not None:
            usable &= self._table.layer_ids.take(nearby) == self._table.layer_ids.take(plain)
        wanted = only(nearby, usable).max(axis=0)
        return wanted, only(self._numbers, usable & (nearby == wanted))
