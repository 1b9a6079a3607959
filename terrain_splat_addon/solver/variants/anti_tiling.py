"""Each layer in turn, strongest first, moves to an idle slot under the pattern that its patch wants.

What finds no slot keeps pattern 0.
"""

from itertools import combinations

import numpy as np

from ...terrain.weights.grid import Window
from ..align import Mask
from .noise import ripples
from .patches import FIRST, PLAIN, SMALLEST_ON_A_MIP, kinds, patches_at, strides_for
from .site import Site
from .slot_assignments import MOVE_REACH, SlotAssignments, only
from .slots import Bytes, Slots
from .table import Table
from .texels import Swept, Texels, around, texels_in

# Crowded ground has only pattern 0. So within this many texels of it, that pattern gives way wherever it can.
_BESIDE_CROWDS = 8
# How many texels a layer's change of slot is pushed toward open ground.
_PUSHES = 6


def patterns_reach(slots: int) -> int:
    """The strongest layer has the pushes and three moves, and each other layer one. The cells add three texels."""
    return 1 + _BESIDE_CROWDS + MOVE_REACH * (_PUSHES + 3 + slots - 2) + 3


def patterned(plain: Slots, table: Table, site: Site, window: Window, *, exactly: bool) -> tuple[Slots, Mask]:
    """`plain`, whose cells name patterns 0, with the other patterns; and where no slot was idle for the strongest."""
    run = _Run(plain, table, site, window)
    ranks = run.holdings.ranks()
    crowded = run.move_strongest(ranks == 0, _PUSHES if exactly else 0)
    # A texel's weakest slot never moves: if that has any weight, none is idle.
    for rank in range(1, len(ranks) - 1):
        run.move_weaker((ranks == rank) & run.had_weight)
    return run.holdings.slots(for_gpu_mips=exactly), crowded[1:-1, 1:-1]


class _Run:
    def __init__(self, plain: Slots, table: Table, site: Site, window: Window) -> None:
        self.holdings = SlotAssignments(plain)
        self.had_weight = self.holdings.weights > 0
        self._table = table
        large_enough = table.sizes >= SMALLEST_ON_A_MIP * max(site.spacing)
        self._last_patterns = np.where(large_enough, table.counts - 1, 0).astype(np.uint8)
        self._strides = strides_for(table.sizes)
        self._rows, self._columns = site.places(window.grown(1))
        self._ripples = ripples(self._rows, self._columns)
        self._slot_numbers = np.arange(1, len(plain.weights) + 1, dtype=np.uint8)[:, None, None]

    def move_strongest(self, source: Mask, pushes: int) -> Mask:
        """Returns where the layer in `source` has patterns, but no slot was idle."""
        plain, last_pattern = self._movable(Swept(source.any(axis=0)), source)
        movable = last_pattern > 0
        crowded = ~self.holdings.idle()
        beside_crowds = self._beside_crowds(crowded)
        source = self._push_changes_of_slot(source, plain, movable & beside_crowds, pushes)

        # A first try needs an idle slot, and a second one needs that or a neighbour that has moved.
        at = texels_in(movable & around(np.logical_or, self.holdings.idle()))
        pattern, kind = map(at.spread, self._wanted(at, at.read(plain)))
        waiting = (pattern > 0) & ((kind != PLAIN) | beside_crowds)
        wanted, moved = plain + pattern, np.zeros_like(movable)
        # The loser of a slot tries once more.
        for _ in range(2):
            at = texels_in(waiting & ~moved & self.holdings.open_to(wanted).any(axis=0))
            moved |= at.spread(self._move_by_kind(at, at.read(source), at.read(wanted), at.read(kind)))
        self._join_neighbours(source, plain, only(last_pattern, beside_crowds & ~moved))
        return crowded & movable

    def move_weaker(self, source: Mask) -> None:
        at = texels_in(source.any(axis=0) & self.holdings.idle())
        if at.chosen.any():
            source = at.read(source)
            plain, last_pattern = self._movable(at, source)
            pattern, kind = self._wanted(at, plain)
            at.chosen &= (last_pattern > 0) & (pattern > 0)
            self._move_by_kind(at, source, plain + pattern, kind)

    def _beside_crowds(self, crowded: Mask) -> Mask:
        """A layer that changes slots takes two, but makes no crowd: a draft would put that change elsewhere."""
        near = crowded.copy()
        for one, other in combinations(self.holdings.nearby()[0], 2):
            near &= one != other
        if not near.any():
            return near
        for _ in range(_BESIDE_CROWDS):
            near = around(np.logical_or, near)
        return near

    def _movable(self, at: Texels, source: Mask) -> tuple[Bytes, Bytes]:
        """The index in each texel's `source` slot, and the last pattern that it may take: 0 if it must stay."""
        plain, sound = self.holdings.indices(at, source)
        return plain, only(self._last_patterns.take(plain), sound)

    def _wanted(self, at: Texels, plain: Bytes) -> tuple[Bytes, Bytes]:
        """The pattern and the kind of each chosen texel's patch."""
        rows, columns = self._rows.take(at.rows), self._columns.take(at.columns)
        patches = patches_at(rows, columns, at.read(self._ripples), self._strides.take(plain))
        return only(self._table.patterns_of(plain, patches), at.chosen), only(kinds().take(patches), at.chosen)

    def _move_by_kind(self, at: Texels, source: Mask, wanted: Bytes, kind: Bytes) -> Mask:
        """Returns the texels that moved."""
        if not at.chosen.any():
            return at.chosen
        # The first kind starts from the other end, so with two idle slots it never competes with the second.
        liking = only(self._slot_numbers, kind == FIRST) | only(self._slot_numbers[::-1], kind != FIRST)
        return self.holdings.move(at, source, wanted, liking, kind).any(axis=0)

    def _push_changes_of_slot(self, source: Mask, plain: Bytes, movable: Mask, pushes: int) -> Mask:
        """Let a layer that changes slots stay longer in the higher one; returns the slots that it is then in.

        The solver changes to the lowest slot as soon as it can, which takes two slots just where they are scarce.
        """
        if not pushes or not movable.any():
            return source
        numbers, source = self._slot_numbers, source.copy()
        higher = (numbers > only(numbers, source).max(axis=0)) & movable
        for _ in range(pushes):
            next_door = higher & self.holdings.held_nearby(plain)
            at = texels_in(next_door.any(axis=0))
            if not at.chosen.any():
                break
            won = self.holdings.move(at, at.read(source), at.read(plain), only(numbers, at.read(next_door)))
            at.write(source, won | (at.read(source) & ~won.any(axis=0)))
            at.write(higher, at.read(higher) & (numbers > only(numbers, won).max(axis=0)))
        return source

    def _join_neighbours(self, source: Mask, plain: Bytes, last_pattern: Bytes) -> None:
        """Let what still has pattern 0 take a neighbour's pattern, up to `last_pattern`."""
        if last_pattern.any():
            nearby, single = self.holdings.nearby()
            patterns = nearby - plain
            pattern = only(patterns, single & (patterns <= last_pattern)).max(axis=0)
            at = texels_in(pattern > 0)
            self.holdings.move(at, at.read(source), at.read(plain + pattern), self._slot_numbers)
