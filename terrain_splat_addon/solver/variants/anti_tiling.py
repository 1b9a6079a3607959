"""Hides repeats by moving each layer to an idle slot, under the pattern that its patch wants.

Every texel is one of these kinds:

    crowded     It and its neighbours use every slot, so its layers keep pattern 0.
    near crowd  It lies within `_CROWD_MARGIN` texels of crowded ground, where pattern 0 is already too common.
    open        Any other texel.

Every patch is FIRST, SECOND or PLAIN (see `patches`). These moves are made, in this order:

    Move               Layer      Where                                     Goes to
    1. Make room       strongest  near crowd, while it is changing slots    the higher of its slots, with pattern 0
    2. Take a pattern  strongest  FIRST and SECOND; PLAIN only near crowd   an open slot, with the patch's pattern
    3. Try again       strongest  wherever it lost move 2 to a neighbour    the same
    4. Join            strongest  near crowd, if it still has pattern 0     a neighbour's slot and pattern
    5. Take a pattern  weaker     any patch, where a slot is still idle     an open slot, with the patch's pattern

A weight moves whole, so no layer's weight changes. One that finds no open slot keeps pattern 0. A texel's weakest slot
never moves, since no slot is idle if that one has weight.
"""

from itertools import combinations

import numpy as np

from ...terrain.weights.grid import Window
from ..align import Mask
from .noise import ripples
from .patches import FIRST, PLAIN, SMALLEST_ON_A_MIP, kinds, patches_at, strides_for
from .placement import MapPlacement
from .slot_assignments import MOVE_REACH, SlotAssignments, only, ranks_of
from .slots import Bytes, Keys
from .table import Table
from .texels import Swept, Texels, around, texels_in

_CROWD_MARGIN = 8
# By how many texels move 1 can push a layer's change of slot toward open ground.
_PUSHES = 6


def patterns_reach(slots: int) -> int:
    """The strongest layer has the pushes and three moves, and each other layer one. The cells add three texels."""
    return 1 + _CROWD_MARGIN + MOVE_REACH * (_PUSHES + 3 + slots - 2) + 3


def add_patterns(
    assignments: SlotAssignments, table: Table, placement: MapPlacement, window: Window, *, exactly: bool
) -> Mask:
    """Make the moves above, of which a draft skips the first. Returns the crowded texels that wanted a pattern."""
    mover = _PatternMover(assignments, table, placement, window)
    ranks = ranks_of(assignments.weights)
    had_weight = assignments.weights > 0
    crowded = mover.move_strongest(ranks == 0, _PUSHES if exactly else 0)
    for rank in range(1, len(ranks) - 1):
        mover.move_weaker((ranks == rank) & had_weight)
    return crowded[1:-1, 1:-1]


class _PatternMover:
    """In each method, `source` marks the slot of each texel that is to move, and `plain` is the key in it."""

    def __init__(self, assignments: SlotAssignments, table: Table, placement: MapPlacement, window: Window) -> None:
        self._assignments = assignments
        self._table = table
        large_enough = table.patch_sizes >= SMALLEST_ON_A_MIP * max(placement.spacing)
        self._last_patterns = only(table.pattern_counts - np.uint8(1), large_enough)
        self._strides = strides_for(table.patch_sizes)
        self._rows, self._columns = placement.places(window.grown(1))
        self._ripples = ripples(self._rows, self._columns)

    def move_strongest(self, source: Mask, pushes: int) -> Mask:
        """Make moves 1 to 4. Returns the crowded texels whose layer has patterns."""
        plain, last_pattern = self._movable(Swept(source.any(axis=0)), source)
        movable = last_pattern > 0
        if not movable.any():
            return movable
        crowded = ~self._assignments.idle()
        near_crowd = self._near_crowd(crowded)
        source = self._make_room(source, plain, movable & near_crowd, pushes)
        moved = self._take_patterns(source, plain, movable, near_crowd)
        self._join_neighbours(source, plain, only(last_pattern, near_crowd & ~moved))
        return crowded & movable

    def move_weaker(self, source: Mask) -> None:
        """Make move 5."""
        at = texels_in(source.any(axis=0) & self._assignments.idle())
        if at.chosen.any():
            source = at.read(source)
            plain, last_pattern = self._movable(at, source)
            pattern, kind = self._wanted(at, plain)
            at.chosen &= (last_pattern > 0) & (pattern > 0)
            self._move_by_kind(at, source, plain + pattern, kind)

    def _make_room(self, source: Mask, plain: Keys, movable: Mask, pushes: int) -> Mask:
        """Make move 1. Returns the slots that the layers are then in.

        The solver changes a layer to the lowest slot as soon as it can, which takes two slots where they are scarce.
        """
        if not pushes or not movable.any():
            return source
        numbers = self._assignments.slot_numbers
        source = source.copy()
        higher = (numbers > only(numbers, source).max(axis=0)) & movable
        for _ in range(pushes):
            targets = higher & self._assignments.held_nearby(plain)
            at = texels_in(targets.any(axis=0))
            if not at.chosen.any():
                break
            won = self._assignments.move(at, at.read(source), at.read(plain), only(numbers, at.read(targets)))
            at.write(source, won | (at.read(source) & ~won.any(axis=0)))
            at.write(higher, at.read(higher) & (numbers > only(numbers, won).max(axis=0)))
        return source

    def _take_patterns(self, source: Mask, plain: Keys, movable: Mask, near_crowd: Mask) -> Mask:
        """Make moves 2 and 3. Returns the texels that moved."""
        # A first try needs an idle slot, and a second one needs that or a neighbour that has moved.
        at = texels_in(movable & around(np.logical_or, self._assignments.idle()))
        pattern, kind = map(at.spread, self._wanted(at, at.read(plain)))
        waiting = (pattern > 0) & ((kind != PLAIN) | near_crowd)
        wanted = plain + pattern
        moved = np.zeros_like(movable)
        for _ in range(2):
            at = texels_in(waiting & ~moved & self._assignments.open_to(wanted).any(axis=0))
            moved |= at.spread(self._move_by_kind(at, at.read(source), at.read(wanted), at.read(kind)))
        return moved

    def _join_neighbours(self, source: Mask, plain: Keys, last_pattern: Bytes) -> None:
        """Make move 4, at the texels whose `last_pattern` is above 0."""
        if last_pattern.any():
            nearby, single = self._assignments.nearby()
            # The key of a lower layer wraps around, and so is too high as well.
            patterns = nearby - plain
            pattern = only(patterns, single & (patterns <= last_pattern)).max(axis=0)
            at = texels_in(pattern > 0)
            self._assignments.move(at, at.read(source), at.read(plain + pattern), self._assignments.slot_numbers)

    def _near_crowd(self, crowded: Mask) -> Mask:
        """A layer that changes slots takes two, but makes no crowd here: a draft would put that change elsewhere."""
        near = crowded.copy()
        for one, other in combinations(self._assignments.nearby()[0], 2):
            near &= one != other
        if not near.any():
            return near
        for _ in range(_CROWD_MARGIN):
            near = around(np.logical_or, near)
        return near

    def _movable(self, at: Texels, source: Mask) -> tuple[Keys, Bytes]:
        """Return the key in each texel's `source` slot, and the last pattern that it may take: 0 if it must stay."""
        plain, may_move = self._assignments.keys_in(at, source)
        return plain, only(self._last_patterns.take(plain), may_move)

    def _wanted(self, at: Texels, plain: Keys) -> tuple[Bytes, Bytes]:
        """Return the pattern and the kind of each chosen texel's patch."""
        rows = self._rows.take(at.rows)
        columns = self._columns.take(at.columns)
        patches = patches_at(rows, columns, at.read(self._ripples), self._strides.take(plain))
        return only(self._table.patterns_of(plain, patches), at.chosen), only(kinds().take(patches), at.chosen)

    def _move_by_kind(self, at: Texels, source: Mask, wanted: Keys, kind: Bytes) -> Mask:
        """Move to any open slot, where the higher kind of patch wins a contest. Returns the texels that moved."""
        if not at.chosen.any():
            return at.chosen
        # FIRST starts from the other end, so with two idle slots it never competes with SECOND.
        numbers = self._assignments.slot_numbers
        preference = only(numbers, kind == FIRST) | only(numbers[::-1], kind != FIRST)
        return self._assignments.move(at, source, wanted, preference, kind).any(axis=0)
