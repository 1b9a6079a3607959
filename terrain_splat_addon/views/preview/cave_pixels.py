"""A cave's weights as a picture of bytes, which the nodes search as a tree.

A pixel's address counts along the rows, and is stored in red, green and blue. The picture starts with a brick of zeros,
where every search that finds nothing ends. Then come the top grid, bricks of bricks, bricks of cells, and the cells.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...pictures.images.color import Bytes
from ...terrain.caves.lattice import CORNERS, STEPS, Numbers, find, keys_of, places_of
from ...terrain.caves.weights import CAVE_SLOTS, CaveWeights

WIDTH = 1024
BRICK = 8
# A cell's pixels are its slots' layers, their facings, and then their weights at each of its corners.
LAYERS_PIXEL, FACINGS_PIXEL, FIRST_CORNER_PIXEL = range(3)
_CELL_PIXELS = FIRST_CORNER_PIXEL + len(CORNERS)
# A surface that passes through a cell has defined at least this many of its corners.
_LEAST_CORNERS = 4
_BATCH = 1 << 13


class CavePicture(NamedTuple):
    pixels: Bytes
    # This is a cell's side in metres.
    cell: float
    # The top grid starts at this cell. Its size is in its own steps.
    origin: tuple[int, ...]
    size: tuple[int, ...]


def cave_picture(caves: CaveWeights, columns: dict[int, int]) -> CavePicture:
    """`columns` gives each layer's column in the table, by its id."""
    keys, counts = np.unique(caves.sites.points - (CORNERS @ STEPS)[:, None], return_counts=True)
    keys = keys[counts >= _LEAST_CORNERS]
    records = _records(caves, find(caves.sites.points, keys[:, None] + CORNERS @ STEPS), columns)
    origin = places_of(keys).min(axis=0)
    cells = places_of(keys) - origin
    small, small_of_cell = _bricks(cells)
    large, large_of_small = _bricks(small)
    size = large.max(axis=0) + 1
    volume = BRICK**3
    top, first_large, first_small, first_cell = np.cumsum(
        [volume, size.prod(), len(large) * volume, len(small) * volume]
    )
    addresses = np.zeros(first_cell, "<u4")
    within = np.array([BRICK * BRICK, BRICK, 1])
    addresses[top + large @ [size[1] * size[2], size[2], 1]] = first_large + volume * np.arange(len(large))
    addresses[first_large + volume * large_of_small + small % BRICK @ within] = first_small + volume * np.arange(
        len(small)
    )
    addresses[first_small + volume * small_of_cell + cells % BRICK @ within] = first_cell + _CELL_PIXELS * np.arange(
        len(cells)
    )
    pixels = np.concatenate([addresses.view(np.uint8), records.ravel()])
    pixels = np.pad(pixels, (0, -len(pixels) % (4 * WIDTH))).reshape(-1, WIDTH, 4)
    return CavePicture(pixels, caves.sites.cell, tuple(origin.tolist()), tuple(size.tolist()))


def _bricks(places: NDArray) -> tuple[NDArray, Numbers]:
    keys, brick = np.unique(keys_of(places // BRICK), return_inverse=True)
    return places_of(keys), brick


def _records(caves: CaveWeights, corners: Numbers, columns: dict[int, int]) -> Bytes:
    """Return [cell, pixel, slot] from each cell's corner points."""
    by_point = caves.by_point().reshape(len(caves.sites.points), -1)
    column_of = np.array([columns[layer_id] for layer_id in caves.ids])
    records = np.zeros((len(corners), _CELL_PIXELS, CAVE_SLOTS), np.uint8)
    for start in range(0, len(corners), _BATCH):
        points, record = corners[start : start + _BATCH], records[start : start + _BATCH]
        is_defined = (points >= 0)[..., None]
        weights = np.dstack([by_point[points], caves.sites.shares[points]]) * is_defined
        mean = weights.sum(axis=1, keepdims=True) / is_defined.sum(axis=1, keepdims=True, dtype=np.float32)
        weights = np.where(is_defined, weights, mean)
        slots = np.argpartition(-mean[:, 0, :-1], CAVE_SLOTS)[:, :CAVE_SLOTS]
        kept = np.take_along_axis(weights, slots[:, None], axis=2) + np.float32(1e-6)
        record[:, LAYERS_PIXEL] = column_of[slots % len(caves.ids)]
        record[:, FACINGS_PIXEL] = slots // len(caves.ids)
        record[:, FIRST_CORNER_PIXEL:] = np.rint(kept * (255 * weights[..., -1:] / kept.sum(axis=2, keepdims=True)))
    return records
