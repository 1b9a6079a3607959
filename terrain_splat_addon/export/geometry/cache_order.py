"""Order a chunk's triangles so that the GPU finds most of their vertices in its cache."""

import math

import numpy as np
from numpy.typing import NDArray

from .piece import Piece
from .topology import Numbers

# Triangles in a patch. They are about equally large within one.
_PATCH = 512
# Squares of two triangles across a band, so that two rows of its vertices fit a cache of 16.
_BAND = 4.5


def in_cache_order(chunk: Piece) -> Piece:
    """Sweep along narrow bands, to and fro, patch by patch. Vertices follow in the order of their first use."""
    corners_x, corners_y = (np.ascontiguousarray(chunk.vertices[:, axis])[chunk.triangles.T] for axis in (0, 1))
    x, y = corners_x.mean(axis=0), corners_y.mean(axis=0)
    side = math.ceil(math.sqrt(len(x) / _PATCH))
    patch = _sliced(_sliced(np.zeros(len(x), np.intp), x, side), y, side)
    counts = np.maximum(np.bincount(patch), 1)
    width, depth = (np.sqrt(np.abs(_means(patch, v * v) - _means(patch, v) ** 2)) for v in (x - x.mean(), y - y.mean()))
    bands = np.rint(np.sqrt(counts / 2 * depth / np.maximum(width, 1e-9)) / _BAND).clip(1, counts).astype(np.intp)
    band = _sliced(patch, y, bands)
    # A triangle comes when the sweep reaches its last corner.
    swept = np.where(band % 2, -corners_x.min(axis=0), corners_x.max(axis=0))
    triangles = chunk.triangles[_order_within(band, swept + 1e-3 * y.astype(float))]
    corners = triangles.ravel()
    first_use = np.zeros(len(chunk.vertices), np.intp)
    first_use[corners[::-1]] = np.arange(len(corners))[::-1]
    used = corners[first_use[corners] == np.arange(len(corners))]
    number = np.zeros(len(chunk.vertices), np.int32)
    number[used] = np.arange(len(used))
    return Piece(chunk.vertices[used], number[triangles])


def _means(groups: Numbers, values: NDArray) -> NDArray:
    return np.bincount(groups, values) / np.maximum(np.bincount(groups), 1)


def _order_within(groups: Numbers, along: NDArray) -> Numbers:
    return np.argsort(groups + (along - along.min()) / (2 * float(np.ptp(along)) or 1), kind="stable")


def _sliced(groups: Numbers, along: NDArray, parts: Numbers | int) -> Numbers:
    """Cut each group into so many equal parts, and number those."""
    counts = np.bincount(groups)
    each = np.broadcast_to(parts, counts.shape)
    rank = np.empty(len(groups), np.intp)
    rank[_order_within(groups, along)] = np.arange(len(groups))
    rank -= (np.cumsum(counts) - counts)[groups]
    return (np.cumsum(each) - each)[groups] + rank * each[groups] // counts[groups]
