"""Chooses each region's order of slots so that neighbours agree wherever disagreeing would cost weight.

This is phase unwrapping over permutations. Clusters of regions merge, each along its surest joint, so the
disagreements that no order can avoid end up where they are cheapest. On the way back down, every cluster gets
one chance to change its mind.
"""

from functools import cache
from itertools import permutations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]


class Ties(NamedTuple):
    """Pairs of ports that should end up in the same slot. A port is `node * slots + position`."""

    one: Indices
    other: Indices
    strength: NDArray[np.float64]
    """Whole numbers, so that sums are exact in any order."""


def align(ties: Ties, nodes: int, slots: int) -> Indices:
    """Return the slot of each port. Node 0 is the ground, which keeps its order."""
    levels = []
    while True:
        ties, low, high, table = _joints(ties, nodes, slots)
        if not len(low):
            break
        merged, nodes = _merge(low, high, table, nodes)
        levels.append((ties, merged))
        ties = Ties(merged[ties.one], merged[ties.other], ties.strength)
    slot = np.tile(np.arange(slots), nodes)
    for ties, merged in reversed(levels):
        slot = slot[merged]
        _reconsider(slot, ties, slots)
    return slot


def distinct(keys: Indices) -> tuple[Indices, Indices]:
    """Do what `np.unique` with its inverse does, but more quickly on keys that are nearly in order."""
    order = np.argsort(keys, kind="stable")
    keys = keys[order]
    first = np.flatnonzero(np.diff(keys, prepend=-1) != 0)
    inverse = np.empty_like(order)
    inverse[order] = np.repeat(np.arange(len(first)), np.diff(first, append=len(keys)))
    return keys[first], inverse


def roots(parent: Indices) -> Indices:
    """Follow a forest of parents to its roots, which are their own parents."""
    while not np.array_equal(above := parent[parent], parent):
        parent = above
    return parent


@cache
def _orders(slots: int) -> Indices:
    return np.array(list(permutations(range(slots))), np.intp)


def _joints(ties: Ties, nodes: int, slots: int) -> tuple[Ties, Indices, Indices, NDArray[np.float64]]:
    """Sum the ties between nodes. Also return each joint's two nodes, and its strengths by their positions."""
    apart = np.flatnonzero(ties.one // slots != ties.other // slots)
    one, other = ties.one[apart], ties.other[apart]
    one, other = np.minimum(one, other), np.maximum(one, other)
    low, high = one // slots, other // slots
    pairs, joint = distinct(high * nodes + low)
    entry = (other - high * slots) * slots + one - low * slots
    table: NDArray = np.bincount(joint * slots**2 + entry, ties.strength[apart], len(pairs) * slots**2)
    high = pairs // nodes
    low = pairs - high * nodes
    filled = np.flatnonzero(table > 0)
    row = filled // slots
    joint = row // slots
    summed = Ties(low[joint] * slots + filled - row * slots, (high[joint] - joint) * slots + row, table[filled])
    return summed, low, high, table.reshape(-1, slots, slots)


def _merge(low: Indices, high: Indices, table: NDArray[np.float64], nodes: int) -> tuple[Indices, int]:
    """Join each node to the neighbour it is surest about; returns each port's new port, and the new node count."""
    slots = table.shape[1]
    positions = np.arange(slots)
    best, gain, second = _best_orders(table)
    certainty = (gain - second + gain // 8) << 28 | np.arange(len(low))
    surest = np.full(nodes, -1, np.int64)
    np.maximum.at(surest, low, certainty)
    np.maximum.at(surest, high, certainty)
    surest[0] = -1
    high_joins = surest[high] == certainty
    up, down = np.flatnonzero(high_joins), np.flatnonzero((surest[low] == certainty) & ~high_joins)
    parent = np.arange(nodes * slots)
    parent[high[up, None] * slots + positions] = low[up, None] * slots + _orders(slots).take(best[up], axis=0)
    parent[low[down, None] * slots + _orders(slots).take(best[down], axis=0)] = high[down, None] * slots + positions
    parent = roots(parent)
    is_root = parent == np.arange(len(parent))
    return (np.cumsum(is_root) - 1)[parent], np.count_nonzero(is_root) // slots


def _reconsider(slot: Indices, ties: Ties, slots: int) -> None:
    """Reorder the nodes that gain by it; of two neighbours, only the one that gains more."""
    here, there = slot[ties.one], slot[ties.other]
    low, high = ties.one // slots, ties.other // slots
    mismatched = np.zeros(len(slot) // slots, bool)
    broken = np.flatnonzero(here != there)
    mismatched[low[broken]] = mismatched[high[broken]] = True
    mismatched[0] = False
    nodes = np.flatnonzero(mismatched)
    table: NDArray = np.bincount(ties.one * slots + there, ties.strength, len(slot) * slots)
    table += np.bincount(ties.other * slots + here, ties.strength, len(slot) * slots)
    ports = nodes[:, None] * slots + np.arange(slots)
    best, gain, _ = _best_orders(table.reshape(-1, slots, slots).take(nodes, axis=0))
    gains = np.zeros(len(mismatched))
    gains[nodes] = gain - table[ports * slots + slot[ports]].sum(axis=1)
    rivals = np.flatnonzero(mismatched[low] & mismatched[high])
    low, high = low[rivals], high[rivals]
    gains[np.where(gains[low] < gains[high], low, high)] = 0
    moves = np.flatnonzero(gains[nodes] > 0)
    slot[ports[moves]] = _orders(slots)[best[moves]]


def _best_orders(table: NDArray[np.float64]) -> tuple[Indices, NDArray[np.int64], NDArray[np.int64]]:
    """Given gains [item, position, slot], return each item's best order, its gain, and the next best gain."""
    gains = table.transpose(1, 2, 0).astype(np.int64, order="C") << 5  # Over five bits for the order's number.
    best, second = np.zeros((2, len(table)), np.int64)
    for number, order in enumerate(_orders(table.shape[1]).tolist()):
        score = sum((gains[position, slot] for position, slot in enumerate(order)), start=31 - number)
        second = np.maximum(second, np.minimum(best, score))
        best = np.maximum(best, score)
    return 31 - (best & 31), best >> 5, second >> 5
