"""Layer textures with their mips, side by side in one picture, since a material has too few samplers for more."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...export.layers.arrays import LayerMips
from ...pictures.images.color import Bytes

# Origins are multiples of this, so that half floats hold them exactly. It also keeps the texels off the first and last
# rows, where the environment lookup is imprecise.
ALIGN = 8
# This holds about 80 layers at 512 px. Beyond it the largest mips are left out.
MAX_PIXELS = 1 << 25


@dataclass(frozen=True)
class Place:
    """Where one layer lies. Mip 0 is at the origin, and the others are stacked in a column to its right."""

    row: int
    column: int
    size: int

    def corner(self, mip: int) -> tuple[int, int]:
        """Return the row and column of a mip's gutter, one pixel wide, which repeats the opposite edge."""
        if mip == 0:
            return self.row, self.column
        return self.row + self.size - 2 * (self.size >> mip) + 2 * mip - 2, self.column + self.size + 2


@dataclass(frozen=True)
class Layout:
    shape: tuple[int, int]
    places: tuple[Place, ...]


def dropped_levels(sizes: Sequence[int]) -> int:
    """Return how many of the largest mips must go for layers of these sizes to fit."""
    dropped = 0
    while sum(1.5 * (size >> dropped) ** 2 for size in sizes) > MAX_PIXELS:
        dropped += 1
    return dropped


def lay_out(sizes: Sequence[int]) -> Layout:
    """Lay the layers out on shelves, largest first, in a picture about twice as high as wide.

    Each size is a power of two.
    """
    extents = [(_aligned(size + 2 * size.bit_length()), _aligned(size + size // 2 + 4)) for size in sizes]
    width = _aligned(max(math.isqrt(sum(rows * columns for rows, columns in extents) // 2), max(extents)[1]))
    places = {}
    top = ALIGN
    left = 0
    bottom = ALIGN
    right = 0
    for index in sorted(range(len(sizes)), key=lambda index: -sizes[index]):
        rows, columns = extents[index]
        if left + columns > width:
            top, left = bottom, 0
        places[index] = Place(top, left, sizes[index])
        left += columns
        bottom, right = max(bottom, top + rows), max(right, left)
    return Layout((bottom + ALIGN, right), tuple(places[index] for index in range(len(sizes))))


def albedo_atlas(layout: Layout, layers: Sequence[LayerMips]) -> Bytes:
    """Return the atlas of sRGB colours."""
    return _filled(layout, [[mip[..., :3] for mip in layer.albedo] for layer in layers])


def surface_atlas(layout: Layout, layers: Sequence[LayerMips], *, with_height: bool) -> Bytes:
    """Return the normal's x and y with roughness. Heights are the red of a right half, as the lookup gives no alpha."""
    halves = [_filled(layout, [[mip[..., :3] for mip in layer.normal] for layer in layers])]
    if with_height:
        halves.append(_filled(layout, [[mip[..., 3:] for mip in layer.albedo] for layer in layers]))
    return np.concatenate(halves, axis=1)


def _filled(layout: Layout, layers: Sequence[Sequence[Bytes]]) -> Bytes:
    atlas = np.zeros((*layout.shape, 4), np.uint8)
    atlas[..., 3] = 255
    for place, mips in zip(layout.places, layers, strict=True):
        for pixels in mips:
            if (side := len(pixels)) <= place.size:
                row, column = place.corner((place.size // side).bit_length() - 1)
                padded = np.pad(pixels, ((1, 1), (1, 1), (0, 0)), "wrap")
                atlas[row : row + side + 2, column : column + side + 2, : padded.shape[2]] = padded
    return atlas


def _aligned(length: int) -> int:
    return -(-length // ALIGN) * ALIGN
