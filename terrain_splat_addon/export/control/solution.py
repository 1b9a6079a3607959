"""A terrain's solved control maps, and how they are packed for the GPU."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ... import solver
from ...solver import variants
from ...terrain.weights.grid import Shape, Window

# Under distance LOD, mip 1 starts this many texels from the camera: about where a texel is one pixel at 1080p.
TEXELS_TO_FIRST_MIP = 1024


@dataclass(frozen=True)
class Solution:
    """A solution is a terrain's control maps, largest mip first, and how well the first holds the weights."""

    mips: list[solver.Control]
    quality: solver.Quality


@dataclass(frozen=True)
class VariedSolution(Solution):
    """Its mips name positions in `table.variants`, where those of a plain solution name layer ids."""

    table: variants.Table
    # This has been applied to the mips.
    folding: variants.Folding
    # These are the texels whose strongest layer stays plain for want of an idle slot.
    crowded: NDArray[np.bool_]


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


def without_breaks_on_lines(control: solver.Control, tile: Shape, first_texel: tuple[int, int]) -> solver.Control:
    """Two slots must break at a junction of three layers. Move any break that lies between two tiles into one.

    The maps may be a part of a level's, which starts at `first_texel`.
    """
    layers = control.layers.copy()
    cells = layers[:-1, :-1]
    weights = control.weights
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
    """Return a table from a layer's id to its position in `layer_ids`, where -1 is a layer of another terrain."""
    lookup = np.zeros(1 << 16, np.uint8)
    for position, layer_id in enumerate(layer_ids):
        if layer_id >= 0:
            lookup[layer_id] = position
    return lookup


def pack_indices(control: solver.Control, window: Window, layer_ids: list[int]) -> NDArray[np.uint8]:
    """Return the index map of one tile, where an index is a position in `layer_ids`."""
    ids = control.layers[window.top : window.bottom - 1, window.left : window.right - 1]
    cells = position_lookup(layer_ids)[ids]
    slots = cells.shape[-1]
    bits = index_bits(len(layer_ids))
    spare = index_channels(slots, bits) * 8 // bits - slots
    indices = np.pad(cells, ((0, 1), (0, 1), (0, spare)), "edge")
    return indices[..., 0::2] << 4 | indices[..., 1::2] if bits == 4 else indices


def pack_weights(control: solver.Control, window: Window) -> NDArray[np.uint8]:
    """Return the weight map of one tile. At four slots the spare alpha holds the last weight."""
    return control.weights[window.slices][..., : weight_channels(control.weights.shape[-1])]
