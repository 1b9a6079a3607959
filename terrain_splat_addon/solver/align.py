"""Chooses each region's order of slots so that neighbours agree wherever disagreeing would cost weight.

This is phase unwrapping over permutations. Clusters of regions merge, surest joint first, so the disagreements
that no order can avoid end up where the weakest layer is faintest.
"""

from functools import cache
from itertools import permutations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.intp]


class Ties(NamedTuple):
    """Pairs of ports that should end up in the same slot. A port is `node * slots + position`."""

    one: Indices
    other: Indices
    strength: NDArray[np.float64]
    """Whole numbers, so that sums are exact in any order."""


@cache
def _orders(slots: int) -> Indices:
    return np.array(list(permutations(range(slots))), np.intp)


def summed(ties: Ties, ports: int) -> Ties:
    """Ties between the same two ports as one."""
    pairs, which = np.unique(ties.one * ports + ties.other, return_inverse=True)
    return Ties(*np.divmod(pairs, ports), np.bincount(which, ties.strength, len(pairs)))


def align(ties: Ties, nodes: int, slots: int) -> Indices:
    """The slot of each port. Node 0 is the ground, which keeps its order."""
    orders = _orders(slots)
    positions = np.arange(slots)
    levels = []
    while True:
        one, other = np.minimum(ties.one, ties.other), np.maximum(ties.one, ties.other)
        low, high = one // slots, other // slots
        apart = np.flatnonzero(low != high)
        if not len(apart):
            break
        one, other, low, high, strength = one[apart], other[apart], low[apart], high[apart], ties.strength[apart]
        pairs, joint = np.unique(low * nodes + high, return_inverse=True)
        entry = (other - high * slots) * slots + one - low * slots
        table = np.bincount(entry * len(pairs) + joint, strength, len(pairs) * slots * slots)
        low, high = np.divmod(pairs, nodes)
        filled = np.flatnonzero(table)
        entry, joint = np.divmod(filled, len(pairs))
        ties = Ties(low[joint] * slots + entry % slots, high[joint] * slots + entry // slots, table[filled])

        best, margin = _best_orders(table.reshape(slots, slots, -1))
        surest = np.full(nodes, -1, np.int64)
        rank = margin << 24 | np.arange(len(pairs))
        np.maximum.at(surest, low, rank)
        np.maximum.at(surest, high, rank)
        surest[0] = -1
        parent_port = np.arange(nodes * slots)
        up = surest[high] == rank
        down = (surest[low] == rank) & ~up
        parent_port[high[up, None] * slots + positions] = low[up, None] * slots + orders[best[up]]
        parent_port[low[down, None] * slots + orders[best[down]]] = high[down, None] * slots + positions
        parent_port = roots(parent_port)
        is_root = parent_port[::slots] == np.arange(nodes) * slots
        renumbered = ((np.cumsum(is_root) - 1)[:, None] * slots + positions).ravel()[parent_port]
        levels.append((ties, renumbered))
        ties = Ties(renumbered[ties.one], renumbered[ties.other], ties.strength)
        nodes = int(is_root.sum())
    slot = np.tile(positions, nodes)
    for ties, renumbered in reversed(levels):
        slot = slot[renumbered]
        for _ in range(REFINE):
            _improve(slot, ties, slots)
    return slot


REFINE = 1


def _improve(slot, ties, slots):
    nodes = len(slot) // slots
    size = len(slot) * slots
    table = np.bincount(ties.one * slots + slot[ties.other], ties.strength, size)
    table += np.bincount(ties.other * slots + slot[ties.one], ties.strength, size)
    now = table[np.arange(len(slot)) * slots + slot].reshape(nodes, slots).sum(axis=1)
    table = np.ascontiguousarray(table.reshape(nodes, slots, slots).transpose(1, 2, 0))
    best, _ = _best_orders(table)
    new = _orders(slots)[best]
    gain = table[np.arange(slots), new, np.arange(nodes)[:, None]].sum(axis=1) - now
    gain[0] = 0
    low, high = ties.one // slots, ties.other // slots
    moves = gain > 0
    moves[np.where(gain[low] < gain[high], low, high)] = False
    slot.reshape(nodes, slots)[moves] = new[moves]


def roots(parent: Indices) -> Indices:
    while not np.array_equal(above := parent[parent], parent):
        parent = above
    return parent


def _best_orders(table: NDArray[np.float64]) -> tuple[Indices, NDArray[np.int64]]:
    """For gains [position, slot, joint]: the best order of each joint, and its lead over the next best."""
    orders = _orders(len(table))
    gains = table.astype(np.int64) << 5
    best, second = np.zeros((2, table.shape[2]), np.int64)
    for number, order in enumerate(orders):
        score = sum(gains[position, slot] for position, slot in enumerate(order)) + (31 - number)
        second = np.maximum(second, np.minimum(best, score))
        best = np.maximum(best, score)
    return 31 - (best & 31), (best >> 5) - (second >> 5) + (best >> 5) // MB


MB = 8
