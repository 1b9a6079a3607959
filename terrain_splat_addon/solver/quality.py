"""How far control maps are from the painted weights.

A difference is the share of a pixel that shows the wrong layers, taken at four points of every cell.
"""

from dataclasses import dataclass
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from ..terrain.weights.grid import FULL, Patch, WeightGrid, Window
from .control import Control

SLOT_COUNTS = (2, 3, 4)
WORST_PLACES = 5
# Percent. A smaller loss is rounding to 8 bits, or too faint to see.
NOTICEABLE_PLACE = 0.5
ACCEPTABLE_LOSS = 3.0
ACCEPTABLE_SEAMS = 0.1

Planes = NDArray[np.float32]
_UNIT = np.float32(1 / FULL)


@dataclass(frozen=True)
class Quality:
    """All figures are in percent."""

    seams: float
    """Of the edges between cells, those whose two sides differ by over 1.5/255."""
    lost: float
    floor: float
    """What the best layers of every point would lose: no shader with as many slots can do better."""
    floor_by_slots: dict[int, float]
    lost_by_layer: dict[int, float]
    """By layer id, as a share of that layer's own weight."""
    worst: list[tuple[Window, float]]
    """The places that lose most, worst first."""


def measure(weights: WeightGrid, control: Control) -> Quality:
    height, width = weights.shape
    all_cells = Window(0, 0, height - 1, width - 1)
    painted_by_id, kept_by_id = np.zeros((2, FULL + 1))
    outside = np.zeros(len(SLOT_COUNTS))
    places = []
    seams = 0
    for _, block in weights.block_windows(all_cells):
        cells = block.intersection(all_cells)
        corners = Window(cells.top, cells.left, cells.bottom + 1, cells.right + 1)
        patch = weights.read(corners)
        layers = _slots_first(control.layers[cells.slices])
        shares = _slots_first(control.weights[corners.slices]) * np.float32(1 / 255)
        shown = _merged(layers, _at_points(_corners(shares)))
        position, present = _positions(patch, layers)
        # Only the layers in a cell's slots are filtered, since a block may hold many more.
        starts = _first_texels(patch) + position * patch.planes[0].size
        painted = _at_points([patch.planes.take(starts + step) * _UNIT for step in _corner_steps(patch)])
        kept = np.minimum(painted, shown * present[:, None]).sum(axis=1)
        painted_by_id[patch.ids] += _corner_sums(patch)
        kept_by_id[patch.ids] += np.bincount(position.ravel(), kept.ravel(), len(patch.ids))
        outside += _outside_strongest(patch)
        places.append((block, 100 - 25 * float(kept.sum(axis=0).mean())))
        seams += _count_seams(control, block, all_cells)

    edges = (height - 1) * (width - 2) + (height - 2) * (width - 1)
    floor_by_slots = _as_floors(outside, all_cells)
    places.sort(key=lambda place: -place[1])
    return Quality(
        seams=100 * seams / max(edges, 1),
        lost=_percent_missing(kept_by_id.sum(), painted_by_id.sum()),
        floor=floor_by_slots[control.slots],
        floor_by_slots=floor_by_slots,
        lost_by_layer={
            layer: _percent_missing(kept_by_id[layer], painted_by_id[layer])
            for layer in np.flatnonzero(painted_by_id).tolist()
        },
        worst=[place for place in places[:WORST_PLACES] if place[1] >= NOTICEABLE_PLACE],
    )


def floors(weights: WeightGrid) -> dict[int, float]:
    """Return a Quality's `floor_by_slots`, without solving."""
    all_cells = Window(0, 0, weights.shape[0] - 1, weights.shape[1] - 1)
    outside = np.zeros(len(SLOT_COUNTS))
    for _, block in weights.block_windows(all_cells):
        cells = block.intersection(all_cells)
        patch = weights.read(Window(cells.top, cells.left, cells.bottom + 1, cells.right + 1))
        outside += _outside_strongest(patch)
    return _as_floors(outside, all_cells)


def lost_weight(weights: WeightGrid, control: Control, window: Window) -> Planes:
    """Return the share of each texel of `window` that shows the wrong layers, in 0..1."""
    lost = np.zeros(window.shape, np.float32)
    for _, block in weights.block_windows(window):
        part = block.intersection(window)
        patch = weights.read(part)
        layers = _slots_first(control.layers[part.slices])
        shown = _merged(layers, _slots_first(control.weights[part.slices])[:, None] * np.float32(1 / 255))
        position, present = _positions(patch, layers)
        kept = np.minimum(np.take_along_axis(patch.planes, position, 0) * _UNIT, shown[:, 0] * present)
        lost[part.within(window)] = np.clip(1 - kept.sum(axis=0), 0, 1)
    return lost


def better_slot_count(quality: Quality, slots: int) -> int | None:
    """Return the slot count that would do where `slots` suits the terrain badly, or the largest if none would."""
    if slots == SLOT_COUNTS[-1] or (quality.lost <= ACCEPTABLE_LOSS and quality.seams <= ACCEPTABLE_SEAMS):
        return None
    # The solver stays within about 1.5 times the floor.
    enough = (
        count for count in SLOT_COUNTS if count > slots and 1.5 * quality.floor_by_slots[count] <= ACCEPTABLE_LOSS
    )
    return next(enough, SLOT_COUNTS[-1])


def _as_floors(outside: NDArray[np.float64], cells: Window) -> dict[int, float]:
    points = 4 * cells.shape[0] * cells.shape[1]
    return dict(zip(SLOT_COUNTS, (100 * outside / points).tolist(), strict=True))


def _percent_missing(part: float, whole: float) -> float:
    return max(0.0, float(100 * (1 - part / whole)))


def _slots_first(array: NDArray) -> NDArray:
    return np.ascontiguousarray(array.transpose(2, 0, 1))


def _corners(planes: NDArray) -> list[NDArray]:
    """Return views of [plane, row, column] at each of the cells' four corners, row by row."""
    return [planes[:, :-1, :-1], planes[:, :-1, 1:], planes[:, 1:, :-1], planes[:, 1:, 1:]]


def _first_texels(patch: Patch) -> NDArray[np.intp]:
    """Return where each cell's first corner lies in a flattened plane."""
    return np.arange(patch.planes[0].size).reshape(patch.planes.shape[1:])[:-1, :-1]


def _corner_steps(patch: Patch) -> tuple[int, ...]:
    width = patch.planes.shape[2]
    return 0, 1, width, width + 1


def _corner_sums(patch: Patch) -> NDArray[np.float64]:
    """Return each layer's weight over all the cells' corners, which is also its weight over their points."""
    planes = patch.planes
    columns = 2 * planes.sum(axis=1, dtype=np.int32) - planes[:, 0] - planes[:, -1]
    return (2 * columns.sum(axis=1, dtype=np.int64) - columns[:, 0] - columns[:, -1]) / FULL


def _at_points(corners: list[Planes]) -> Planes:
    """Filter the cells' corners, each [plane, ...], at four points of each cell. The result is [plane, point, ...]."""
    upper_left, upper_right, lower_left, lower_right = corners
    points = np.empty((len(upper_left), 4, *upper_left.shape[1:]), np.float32)
    down_left = (lower_left - upper_left) * np.float32(0.25)
    down_right = (lower_right - upper_right) * np.float32(0.25)
    upper = upper_left + down_left, upper_right + down_right
    lower = lower_left - down_left, lower_right - down_right
    for first, (left, right) in (0, upper), (2, lower):
        across = (right - left) * np.float32(0.25)
        np.add(left, across, out=points[:, first])
        np.subtract(right, across, out=points[:, first + 1])
    return points


def _merged(layers: NDArray[np.uint16], shown: Planes) -> Planes:
    """Gather the weight of a layer that sits in several slots into the first of them."""
    for slot in range(1, len(layers)):
        for earlier in range(slot):
            moved = shown[slot] * (layers[slot] == layers[earlier])
            shown[earlier] += moved
            shown[slot] -= moved
    return shown


def _positions(patch: Patch, layers: NDArray[np.uint16]) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    """Tell which plane of `patch` each of `layers` is, and whether it has one at all."""
    table = np.zeros(max(int(layers.max()), int(patch.ids[-1])) + 1, np.intp)
    table[patch.ids] = np.arange(len(patch.ids))
    position = table.take(layers)
    return position, patch.ids.take(position) == layers


def _outside_strongest(patch: Patch) -> list[float]:
    """Sum, over all points, the weight outside the strongest layers, for each slot count."""
    # A cell with two layers loses nothing, and most have no more.
    counts = reduce(np.logical_or, _corners(patch.planes > 0)).sum(axis=0, dtype=np.uint16)
    crowded = _first_texels(patch)[counts > SLOT_COUNTS[0]]
    planes = patch.planes.reshape(len(patch.ids), -1)
    painted = _at_points([planes.take(crowded + step, axis=1) * _UNIT for step in _corner_steps(patch)])
    strongest = [np.zeros_like(painted[0]) for _ in range(SLOT_COUNTS[-1])]
    rest = np.zeros_like(painted[0])
    for plane in painted:
        for rank, held in enumerate(strongest):
            strongest[rank], plane = np.maximum(held, plane), np.minimum(held, plane)
        rest += plane
    return [sum(float(plane.sum()) for plane in (rest, *strongest[count:])) for count in SLOT_COUNTS]


def _count_seams(control: Control, block: Window, all_cells: Window) -> int:
    """Count the seams on the right and lower edges of a block's cells."""
    seams = 0
    for down, across in ((0, 1), (1, 0)):
        near = block.intersection(Window(0, 0, all_cells.bottom - down, all_cells.right - across))
        if near.empty:
            continue
        one, other = control.layers[near.slices], control.layers[down:, across:][near.slices]
        ends = control.weights[down:, across:][near.slices], control.weights[1:, 1:][near.slices]
        suspects = np.unique(np.flatnonzero((one != other) & ((ends[0] | ends[1]) > 0)) // control.slots)
        if len(suspects):
            at = np.divmod(suspects, near.shape[1])
            jumps = [_jump(one[at], other[at], end[at].astype(np.int32)) for end in ends]
            seams += int(np.count_nonzero(np.maximum(*jumps) > 1))
    return seams


def _jump(one: NDArray[np.uint16], other: NDArray[np.uint16], weights: NDArray[np.int32]) -> NDArray[np.int32]:
    """Measure, in 255ths, how differently two cells [edge, slot] show the same weights."""
    layers = np.concatenate([one, other], axis=1)
    same = layers[:, :, None] == layers[:, None, :]
    surplus = (same * np.concatenate([weights, -weights], axis=1)[:, None, :]).sum(axis=2)
    repeated = np.tril(same, -1).any(axis=2)
    return (np.maximum(surplus, 0) * ~repeated).sum(axis=1)
