"""Sparse 16-bit weights: blocks that hold only the layers present in them."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

BLOCK = 64
FULL = 65535

Shape = tuple[int, int]
BlockKey = tuple[int, int]


class Window(NamedTuple):
    """A window is a rectangle of texels. `bottom` and `right` lie just outside it."""

    top: int
    left: int
    bottom: int
    right: int

    @property
    def shape(self) -> Shape:
        return self.bottom - self.top, self.right - self.left

    @property
    def empty(self) -> bool:
        return self.bottom <= self.top or self.right <= self.left

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.top, self.bottom), slice(self.left, self.right)

    def grown(self, margin: int) -> "Window":
        return Window(self.top - margin, self.left - margin, self.bottom + margin, self.right + margin)

    def moved(self, down: int, across: int) -> "Window":
        return Window(self.top + down, self.left + across, self.bottom + down, self.right + across)

    def intersection(self, other: "Window") -> "Window":
        (top, left, bottom, right), (their_top, their_left, their_bottom, their_right) = self, other
        return Window(max(top, their_top), max(left, their_left), min(bottom, their_bottom), min(right, their_right))

    def union(self, other: "Window") -> "Window":
        """Return the smallest window that holds both."""
        return Window(*map(min, self[:2], other[:2]), *map(max, self[2:], other[2:]))

    def around(self, marked: NDArray[np.bool_]) -> "Window":
        """Return the smallest part of this window that holds its marked texels."""
        rows, columns = (np.flatnonzero(marked.any(axis=1 - axis)) + self[axis] for axis in (0, 1))
        if not len(rows):
            return Window(0, 0, 0, 0)
        return Window(int(rows[0]), int(columns[0]), int(rows[-1]) + 1, int(columns[-1]) + 1)

    def within(self, outer: "Window") -> tuple[slice, slice]:
        """Return where this window lies in an array that covers `outer`."""
        top, left, _, _ = outer
        return slice(self.top - top, self.bottom - top), slice(self.left - left, self.right - left)


class Patch(NamedTuple):
    """A patch is the weights of one window: ascending layer ids, and planes [layer, row, column]."""

    ids: NDArray[np.uint16]
    planes: NDArray[np.uint16]

    def fractions(self) -> NDArray[np.float32]:
        return self.planes * np.float32(1 / FULL)

    def renumbered(self, new_ids: Mapping[int, int]) -> "Patch":
        """Return the same weights under other ids. A layer whose id is not listed is left out."""
        wanted = [new_ids.get(layer_id) for layer_id in self.ids.tolist()]
        if wanted == self.ids.tolist():
            return self
        ids = np.array(sorted({layer_id for layer_id in wanted if layer_id is not None}), np.uint16)
        planes = np.zeros((len(ids), *self.planes.shape[1:]), np.uint16)
        for layer_id, plane in zip(wanted, self.planes, strict=True):
            if layer_id is not None:
                planes[np.searchsorted(ids, layer_id)] += plane
        return Patch(ids, planes)


def without_empty(patch: Patch) -> Patch:
    """Leave out the layers that have no weight in the patch."""
    present = patch.planes.max(axis=(1, 2)) > 0
    return patch if present.all() else Patch(patch.ids[present], patch.planes[present])


def places_in(ids: NDArray[np.uint16], some: NDArray[np.uint16]) -> slice | NDArray[np.intp]:
    """Return the index of some layers' planes among those of `ids`. A slice is quicker, where one will do."""
    places = ids.searchsorted(some)
    if len(places) and places[-1] - places[0] == len(places) - 1:
        return slice(places[0], places[-1] + 1)
    return places


def quantize(ids: NDArray[np.uint16], fractions: NDArray[np.floating]) -> Patch:
    """Round planes of 0..1 so that zero stays zero and each texel keeps its sum."""
    totals = np.empty(fractions.shape, np.float32)
    before = np.zeros(fractions.shape[1:], np.float32)
    # Several times as quick as `cumsum`, which would run across the planes for each texel.
    for total, fraction in zip(totals, fractions, strict=True):
        before = np.add(before, fraction, out=total)
    totals *= np.float32(FULL)
    totals += np.float32(0.5)
    rounded = np.minimum(totals, np.full(totals.shape[1:], FULL, np.float32), out=totals).astype(np.uint16)
    planes = np.empty_like(rounded)
    planes[:1] = rounded[:1]
    np.subtract(rounded[1:], rounded[:-1], out=planes[1:])
    return Patch(ids, planes)


@dataclass
class WeightGrid:
    """Weights by permanent layer id. Final weights sum to FULL at each texel; paint sums to its coverage.

    A block is replaced, never changed in place, so a copy of `blocks` is a snapshot and `is` tells what changed.
    """

    shape: Shape
    blocks: dict[BlockKey, Patch] = field(default_factory=dict)

    @classmethod
    def from_dense(cls, fractions: NDArray[np.floating]) -> "WeightGrid":
        """Make a grid from [row, column, layer] in 0..1, where a layer's position is its id."""
        grid = cls((fractions.shape[0], fractions.shape[1]))
        ids = np.arange(fractions.shape[2], dtype=np.uint16)
        for _, window in grid.block_windows():
            grid.write(window, quantize(ids, np.moveaxis(fractions[window.slices], -1, 0)))
        return grid

    def to_dense(self, ids: list[int]) -> NDArray[np.float32]:
        """Return the weights as [row, column, layer] in 0..1, with the layers in the order of `ids`."""
        dense = np.zeros((*self.shape, len(ids)), np.float32)
        position = {layer_id: index for index, layer_id in enumerate(ids)}
        for key, patch in self.blocks.items():
            for layer_id, plane in zip(patch.ids.tolist(), patch.planes, strict=True):
                if layer_id in position:
                    dense[(*self.block_window(key).slices, position[layer_id])] = plane / np.float32(FULL)
        return dense

    @property
    def window(self) -> Window:
        return Window(0, 0, *self.shape)

    def copy(self) -> "WeightGrid":
        return WeightGrid(self.shape, dict(self.blocks))

    def differing(self, other: "WeightGrid", keys: Iterable[BlockKey]) -> set[BlockKey]:
        """Return those of its blocks in `keys` that the other grid lacks or has with other weights."""
        pairs = ((key, self.blocks[key], other.blocks.get(key)) for key in keys)
        return {
            key
            for key, ours, theirs in pairs
            if ours is not theirs and (theirs is None or not all(map(np.array_equal, ours, theirs)))
        }

    def written_since(self, old: "WeightGrid") -> list[BlockKey]:
        """Return the blocks that were written or removed since this grid was copied from `old`."""
        keys = self.blocks.keys() | old.blocks.keys()
        return [key for key in keys if self.blocks.get(key) is not old.blocks.get(key)]

    def layer_ids(self) -> set[int]:
        """Return the layers that have weight anywhere."""
        return {layer_id for patch in self.blocks.values() for layer_id in patch.ids.tolist()}

    def block_window(self, key: BlockKey) -> Window:
        top, left = key[0] * BLOCK, key[1] * BLOCK
        return Window(top, left, min(top + BLOCK, self.shape[0]), min(left + BLOCK, self.shape[1]))

    def block_windows(self, window: Window | None = None) -> Iterator[tuple[BlockKey, Window]]:
        """Yield each block that `window` touches, with that block's whole window."""
        top, left, bottom, right = self.window if window is None else window.intersection(self.window)
        if bottom > top and right > left:
            for row in range(top // BLOCK, (bottom - 1) // BLOCK + 1):
                for column in range(left // BLOCK, (right - 1) // BLOCK + 1):
                    yield (row, column), self.block_window((row, column))

    def read(self, window: Window) -> Patch:
        """Return a copy of a window, zero outside the grid. It lists every layer of the blocks that it touches."""
        found = [(self.blocks[key], area) for key, area in self.block_windows(window) if key in self.blocks]
        ids = np.array(sorted({layer_id for patch, _ in found for layer_id in patch.ids.tolist()}), np.uint16)
        planes = np.zeros((len(ids), *window.shape), np.uint16)
        for patch, area in found:
            common = area.intersection(window)
            planes[(places_in(ids, patch.ids), *common.within(window))] = patch.planes[(..., *common.within(area))]
        return Patch(ids, planes)

    def write(self, window: Window, patch: Patch) -> None:
        """Replace all weights in a window."""
        for key, area in self.block_windows(window):
            common = area.intersection(window)
            # The copy is the block's own, and is several times as quick to search as a view.
            block = without_empty(Patch(patch.ids, patch.planes[(..., *common.within(window))].copy()))
            if common != area:
                block = _laid_into(self.blocks.get(key), area, block, common)
            if len(block.ids):
                self.blocks[key] = block
            else:
                self.blocks.pop(key, None)


def _laid_into(old: Patch | None, area: Window, patch: Patch, window: Window) -> Patch:
    """Return a new block for `area`, with the patch in a window of it.

    Every layer of the patch must have some weight.
    """
    inner = window.within(area)
    ids = np.array(sorted({*patch.ids.tolist(), *(old.ids.tolist() if old else ())}), np.uint16)
    planes = np.zeros((len(ids), *area.shape), np.uint16)
    if old:
        planes[places_in(ids, old.ids)] = old.planes
        planes[(..., *inner)] = 0
    planes[(places_in(ids, patch.ids), *inner)] = patch.planes
    return Patch(ids, planes) if len(ids) == len(patch.ids) else without_empty(Patch(ids, planes))
