"""Solve the control maps of every mip, and pack them for the GPU."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ... import solver
from ...base.cache import Cache, Contents, remembered
from ...base.progress import Progress
from ...terrain.weights.grid import Shape, WeightGrid, Window
from ...terrain.weights.resample import resampled
from ..tiles.cutting import Tiling

# Under distance LOD, mip 1 starts this many texels from the camera: about where a texel is one pixel at 1080p.
TEXELS_TO_FIRST_MIP = 1024


@dataclass(frozen=True)
class Solution:
    """The whole terrain's control maps, largest mip first, and how well the first one holds the weights."""

    mips: list[solver.Control]
    quality: solver.Quality


def control_mip_shapes(shape: Shape, with_mips: bool) -> list[Shape]:
    count = min(shape).bit_length() - 1 if with_mips else 1
    return [(shape[0] >> mip, shape[1] >> mip) for mip in range(count)]


def index_bits(layer_count: int) -> int:
    return 4 if layer_count <= 16 else 8


def index_channels(slots: int, bits: int) -> int:
    return _channels(-(-slots * bits // 8))


def weight_channels(slots: int) -> int:
    return _channels(slots - 1)


def _channels(needed: int) -> int:
    """Phones pad three channels to four."""
    return 4 if needed > 2 else needed


def solve_mips(
    weights: WeightGrid, slots: int, tiling: Tiling, with_mips: bool, store: Cache | None, progress: Progress
) -> Solution:
    """Tiles are cut from one solution a mip, which is why they agree along their borders."""
    shapes = [tiling.joined(shape) for shape in control_mip_shapes(tiling.tile_shape(weights.shape), with_mips)]

    def solve() -> Contents:
        ends, mips = np.cumsum([0, *(rows * columns for rows, columns in shapes)]), []
        for mip, shape in enumerate(shapes):
            step = progress.step(ends[mip] / ends[-1], ends[mip + 1] / ends[-1])
            mips.append(without_breaks_on_borders(solver.solve(resampled(weights, shape), slots, step), tiling))
        return solution_parts(Solution(mips, solver.measure(weights, mips[0])))

    return solution_from(remembered(store, ("control", weights, slots, tiling, shapes), solve), shapes, slots)


def solution_parts(solution: Solution) -> Contents:
    contents = {"quality": json.dumps(vars(solution.quality)).encode()}
    for number, mip in enumerate(solution.mips):
        contents[f"layers {number}"] = mip.layers.astype("<u2").tobytes()
        contents[f"weights {number}"] = mip.weights.tobytes()
    return contents


def solution_from(contents: Contents, shapes: Sequence[Shape], slots: int) -> Solution:
    mips = [
        solver.Control(
            np.frombuffer(contents[f"layers {mip}"], "<u2").reshape(*shape, slots),
            np.frombuffer(contents[f"weights {mip}"], np.uint8).reshape(*shape, slots),
        )
        for mip, shape in enumerate(shapes)
    ]
    figures = json.loads(contents["quality"])
    for name in "floor_by_slots", "lost_by_layer":
        figures[name] = {int(key): value for key, value in figures[name].items()}
    figures["worst"] = [(Window(*window), share) for window, share in figures["worst"]]
    return Solution(mips, solver.Quality(**figures))


def without_breaks_on_borders(control: solver.Control, tiling: Tiling) -> solver.Control:
    """Two slots must break at a junction of three layers. Move any break that lies between two tiles into one."""
    return without_breaks_on_lines(control, tiling.tile_shape(control.weights.shape), (0, 0))


def without_breaks_on_lines(control: solver.Control, tile: Shape, first_texel: tuple[int, int]) -> solver.Control:
    """The same for a part of a map, which starts at `first_texel` and has tiles of that shape."""
    layers = control.layers.copy()
    cells, weights = layers[:-1, :-1], control.weights
    sides = (cells, weights), (cells.swapaxes(0, 1), weights.swapaxes(0, 1))
    mended = True
    # Ids only ever fall, so this ends even where four tiles meet.
    while mended:
        mended = False
        for (side_cells, side_weights), side, start in zip(sides, tile, first_texel, strict=True):
            step = side - 1
            at = step - start % step
            before, after, border = side_cells[at - 1 : -1 : step], side_cells[at::step], side_weights[at:-1:step]
            broken = (before != after) & ((border[:, :-1] | border[:, 1:]) > 0)
            before[broken] = after[broken] = np.minimum(before, after)[broken]
            mended |= bool(broken.any())
    layers[-1] = layers[-2]
    layers[:, -1] = layers[:, -2]
    return solver.Control(layers, weights)


def position_lookup(layer_ids: Sequence[int]) -> NDArray[np.uint8]:
    """From a layer's id to its position in `layer_ids`, where -1 is a layer of another terrain."""
    lookup = np.zeros(1 << 16, np.uint8)
    for position, layer_id in enumerate(layer_ids):
        if layer_id >= 0:
            lookup[layer_id] = position
    return lookup


def pack_indices(control: solver.Control, window: Window, layer_ids: list[int]) -> NDArray[np.uint8]:
    """The index map of one tile, where an index is a position in `layer_ids`."""
    ids = control.layers[window.top : window.bottom - 1, window.left : window.right - 1]
    cells = position_lookup(layer_ids)[ids]
    slots, bits = cells.shape[-1], index_bits(len(layer_ids))
    spare = index_channels(slots, bits) * 8 // bits - slots
    indices = np.pad(cells, ((0, 1), (0, 1), (0, spare)), "edge")
    return indices[..., 0::2] << 4 | indices[..., 1::2] if bits == 4 else indices


def pack_weights(control: solver.Control, window: Window) -> NDArray[np.uint8]:
    """The weight map of one tile. At four slots the spare alpha holds the last weight."""
    return control.weights[window.slices][..., : weight_channels(control.weights.shape[-1])]
