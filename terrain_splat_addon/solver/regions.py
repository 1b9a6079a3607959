"""Regions: touching cells that have the same strongest layers, and the ties that ask them to agree on slots."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .align import Indices, Ties, distinct, roots
from .painted import Keys

# Regions are cut into pieces this many cells a side, so that a change of order can pass through a large one.
PIECE = 8
NO_LAYER = 256


@dataclass
class Regions:
    """Regions are numbered from 1 in reading order, and 0 stands for the ground of `align`."""

    of_cell: Indices
    first_cell: Indices
    layers: NDArray[np.uint16]
    """Each region has its labels in ascending order, and then `NO_LAYER`."""
    cost: NDArray[np.uint16]
    """For each cell, about how much is lost if the order of slots changes there."""

    @classmethod
    def find(cls, by_cell: Keys) -> "Regions":
        members = _ascending(by_cell)
        of_cell, first_cell = _connected(members)
        layers = np.ascontiguousarray(members.reshape(len(members), -1).take(first_cell, axis=1).T)
        # A layer changes slots by way of the weakest one's, which is lost for the few cells that this takes.
        # Even with a slot to spare, a change is easier where the next weakest is faint.
        weakest = by_cell[-1] >> 8
        cost = 4 * (weakest + np.minimum(weakest, 16)) + (by_cell[-2] >> 10) + (piece_maximum(weakest) >> 1) + 2
        return cls(of_cell, first_cell, layers, cost)

    def ties_between(self) -> Ties:
        """Make a tie for each layer that two touching regions share."""
        count, slots = self.layers.shape
        region, cost, width = self.of_cell.ravel(), self.cost.ravel(), self.of_cell.shape[1]
        across = np.zeros(self.of_cell.shape, bool)
        across[:, :-1] = self.of_cell[:, :-1] != self.of_cell[:, 1:]
        left, above = np.flatnonzero(across), np.flatnonzero(region[:-width] != region[width:])
        near, far = np.concatenate([left, above]), np.concatenate([left + 1, above + width])
        pairs, border = distinct(region[near] * count + region[far])
        strength = np.bincount(border, cost[near] + cost[far], len(pairs))
        one, other = np.divmod(pairs, count)
        here, there = self.layers.take(one, axis=0).T.copy(), self.layers.take(other, axis=0).T.copy()
        ties = []
        for position, other_position in np.ndindex(slots, slots):
            shared = np.flatnonzero((here[position] == there[other_position]) & (here[position] != NO_LAYER))
            ties.append((one[shared] * slots + position, other[shared] * slots + other_position, strength[shared]))
        return Ties(*map(np.concatenate, zip(*ties, strict=True)))

    def ties_to_ground(self) -> Ties:
        """Pull toward the order of ids, so that blocks with the same layers agree without asking each other.

        It is firm where the same layers fill all slots of a whole piece: a change of order would draw a line there.
        """
        slots = self.layers.shape[1]
        region = self.of_cell.ravel()
        firm = (np.bincount(region) == PIECE**2) & (self.layers[:, -1] != NO_LAYER)
        pull = np.bincount(region, self.cost.ravel()) // np.where(firm, 4, 256) + 1
        ports = np.flatnonzero(self.layers[1:] != NO_LAYER) + slots
        return Ties(ports, ports % slots, pull[ports // slots])


def piece_maximum(plane: Keys) -> Keys:
    """Return, for each cell, the largest value in its piece."""
    height, width = plane.shape
    plane = np.pad(plane, ((0, -height % PIECE), (0, -width % PIECE)))
    rows = plane.reshape(-1, PIECE, plane.shape[1]).max(axis=1)
    pieces = np.maximum.reduce([rows[:, column::PIECE] for column in range(PIECE)])
    return pieces.repeat(PIECE, axis=1).repeat(PIECE, axis=0)[:height, :width]


def _ascending(by_cell: Keys) -> NDArray[np.uint16]:
    members = (by_cell & 255) + (by_cell == 0) * np.uint16(NO_LAYER)
    for last in range(len(members) - 1, 0, -1):
        for at in range(last):
            members[at], members[at + 1] = np.minimum(*members[at : at + 2]), np.maximum(*members[at : at + 2])
    return members


def _connected(members: NDArray[np.uint16]) -> tuple[Indices, Indices]:
    """Find each cell's region and each region's first cell, by joining runs along rows to the runs below them."""
    starts = np.ones(members.shape[1:], bool)
    starts[:, 1:] = (members[..., 1:] != members[..., :-1]).any(axis=0)
    starts[:, ::PIECE] = True
    first_of_run = np.flatnonzero(starts)
    run = np.repeat(np.arange(len(first_of_run)), np.diff(first_of_run, append=starts.size))
    joined = (members[:, 1:] == members[:, :-1]).all(axis=0) & (starts[1:] | starts[:-1])
    joined[PIECE - 1 :: PIECE] = False
    above = np.flatnonzero(joined)
    one, other = run[above], run[above + starts.shape[1]]
    parent = np.arange(len(first_of_run))
    while len(one):
        # Whichever write wins, a region's root ends up as its first run.
        parent[np.maximum(one, other)] = np.minimum(one, other)
        parent = roots(parent)
        one, other = parent[one], parent[other]
        apart = np.flatnonzero(one != other)
        one, other = one[apart], other[apart]
    is_root = parent == np.arange(len(parent))
    return np.cumsum(is_root)[parent][run].reshape(starts.shape), np.append(0, first_of_run[is_root])
