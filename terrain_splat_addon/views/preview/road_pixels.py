"""Where the roads' pictures lie, as a picture of bytes that the nodes search. A vertex carries this in an export.

Addresses are as in cave_pixels.py. The picture starts with a brick of zeros, where every search that finds nothing
ends. Then come the top grid, the bricks of cells, and the cells.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ...base.arrays import ranges
from ...pictures.images.color import Bytes
from ...terrain.model.spec import Rect
from ...terrain.roads.boxes import Numbers
from ...terrain.roads.ribbon_faces import RIBBONS_A_FACE, RibbonFaces, ribbon_faces
from ...terrain.roads.ribbons import Ribbons, RoadPicture
from .cave_pixels import WIDTH

BRICK = 8
CORNERS = np.array([[0, 0], [1, 0], [0, 1], [1, 1]])
# A ribbon's pixels in a cell are its layer, its shares at the corners, and then U and V at each corner in 16 bits.
LAYER_PIXEL, SHARES_PIXEL, FIRST_CORNER_PIXEL = range(3)
RIBBON_PIXELS = FIRST_CORNER_PIXEL + len(CORNERS)
STEPS_A_REPEAT = 2048
_CELLS_A_REACH = 5
_MOST_CELLS = 1 << 17
_MOST_BRICKS_A_SIDE = 512


class RoadPixels(NamedTuple):
    pixels: Bytes
    # In metres.
    cell: float
    # In terrain space, where the top grid starts. Its size is in bricks.
    origin: tuple[float, float]
    size: tuple[int, int]


NO_ROADS = RoadPixels(np.zeros((1, WIDTH, 4), np.uint8), 1.0, (0.0, 0.0), (1, 1))


def road_pixels(roads: Sequence[RoadPicture], rect: Rect, columns: Mapping[int, int], *, mirrored: bool) -> RoadPixels:
    """`columns` gives each layer's column in the table, by its id."""
    if not roads:
        return NO_ROADS
    ribbons = Ribbons(roads, mirrored=mirrored)
    sites = ribbons.sites
    # A ribbon has faded out within this distance of its sites.
    around = 1.6 * sites.reach[:, None]
    low = np.maximum(sites.points - around - rect[:2], 0)
    high = np.minimum(sites.points + around - rect[:2], (rect.width, rect.depth))
    inside = (low < high).all(axis=1)
    if not inside.any():
        return NO_ROADS
    area = min((2 * around[:, 0] * sites.spacing)[inside].sum(), rect.width * rect.depth)
    least = max((area / _MOST_CELLS) ** 0.5, max(rect.width, rect.depth) / (BRICK * _MOST_BRICKS_A_SIDE))
    cell = max(min(road.reach for road in roads) / _CELLS_A_REACH, least)
    size = (np.array([rect.width, rect.depth]) // (BRICK * cell)).astype(np.intp) + 1
    first, last = ((ends[inside] // (BRICK * cell)).astype(np.intp) for ends in (low, high))
    bricks = _bricks_in(first, last, size[1])
    within = np.column_stack(np.divmod(np.arange(BRICK**2), BRICK))
    cells = (np.column_stack(np.divmod(bricks, size[1]))[:, None] * BRICK + within).reshape(-1, 2)
    stride = size[1] * BRICK + 1
    keys, corners = np.unique(((cells[:, None] + CORNERS) @ [stride, 1]).ravel(), return_inverse=True)
    points = np.column_stack(np.divmod(keys, stride)) * cell + rect[:2]
    coarseness = max(1.5 * cell / ribbons.longest_edge.min(initial=np.inf), 1)
    if not (laid := ribbon_faces(ribbons, points, corners.reshape(-1, len(CORNERS)), coarseness)):
        return NO_ROADS
    top, first_brick, first_cell = np.cumsum([BRICK**2, size.prod(), len(cells)])
    addresses = np.zeros(first_cell, "<u4")
    addresses[top + bricks] = first_brick + BRICK**2 * np.arange(len(bricks))
    addresses[first_brick + laid.faces] = first_cell + RIBBONS_A_FACE * RIBBON_PIXELS * np.arange(len(laid.faces))
    pixels = np.concatenate([addresses.view(np.uint8), _records(laid, columns).ravel()])
    pixels = np.pad(pixels, (0, -len(pixels) % (4 * WIDTH))).reshape(-1, WIDTH, 4)
    return RoadPixels(pixels, float(cell), (rect.x_min, rect.y_min), (int(size[0]), int(size[1])))


def _bricks_in(first: Numbers, last: Numbers, stride: int) -> Numbers:
    sides = last - first + 1
    box, place = ranges(sides.prod(axis=1))
    across, up = np.divmod(place, sides[box, 1])
    return np.unique((first[box, 0] + across) * stride + first[box, 1] + up)


def _records(laid: RibbonFaces, columns: Mapping[int, int]) -> Bytes:
    """Return [cell, ribbon, pixel, channel]."""
    records = np.zeros((*laid.layers.shape, RIBBON_PIXELS, 4), np.uint8)
    for layer_id, column in columns.items():
        records[laid.layers == layer_id, LAYER_PIXEL, 0] = column
    records[:, :, SHARES_PIXEL] = np.rint(laid.shares * 255)
    at = laid.coordinates[..., :2]
    steps = np.rint((at - np.floor(at.min(axis=2, keepdims=True))) * STEPS_A_REPEAT)
    records[:, :, FIRST_CORNER_PIXEL:] = np.ascontiguousarray(steps.clip(0, 0xFFFF), "<u2").view(np.uint8)
    return records
