"""Weights at another resolution, or on another rectangle."""

import numpy as np

from ...base.limits import MAX_CONTROL_SIZE, MIN_CONTROL_SIZE
from ...pictures.images.resample import Taps, texel_taps
from ..model.spec import Rect
from .grid import FULL, Shape, WeightGrid, Window, quantize

# A place within this many texels of a centre snaps to it, so that rounding does not blur paint whose texels stay where
# they are.
_SNAP = 1e-2


def resampled(grid: WeightGrid, shape: Shape) -> WeightGrid:
    """Return the same weights on `shape` texels."""
    if shape == grid.shape:
        return grid.copy()
    return _mixed(grid, texel_taps(grid.shape[0], shape[0]), texel_taps(grid.shape[1], shape[1]))


def refitted(grid: WeightGrid, old: Rect, new: Rect, shape: Shape | None = None) -> WeightGrid:
    """Return the same paint in the same places, by default with texels of the same size. New ground has no paint."""
    rows, columns = shape or refitted_shape(grid.shape, old, new)
    down = (old.y_max - np.linspace(new.y_max, new.y_min, rows)) / old.depth
    across = (np.linspace(new.x_min, new.x_max, columns) - old.x_min) / old.width
    height, width = grid.shape
    return _mixed(grid, linear_taps(down * (height - 1), height), linear_taps(across * (width - 1), width))


def mirrored(grid: WeightGrid, *, rows: bool) -> WeightGrid:
    """Return the same paint with its rows in the opposite order, or else its columns."""
    down, across = (np.arange(side, dtype=np.float64) for side in grid.shape)
    down, across = (down[::-1], across) if rows else (down, across[::-1])
    return _mixed(grid, linear_taps(down, len(down)), linear_taps(across, len(across)))


def refitted_shape(shape: Shape, old: Rect, new: Rect) -> Shape:
    rows, columns = (
        min(max(round((side - 1) * growth) + 1, MIN_CONTROL_SIZE), MAX_CONTROL_SIZE)
        for side, growth in zip(shape, (new.depth / old.depth, new.width / old.width), strict=True)
    )
    return rows, columns


def shape_for(longer_side: int, width: float, depth: float) -> Shape:
    """Return a shape with square texels over ground of that width and depth."""
    rows, columns = (
        max(round((longer_side - 1) * side / max(width, depth)) + 1, min(longer_side, MIN_CONTROL_SIZE))
        for side in (depth, width)
    )
    return rows, columns


def linear_taps(places: np.ndarray, size: int) -> Taps:
    """Return the filter taps for fractional places among `size` texels. Beyond them there is nothing."""
    places = np.where(np.abs(places - np.rint(places)) < _SNAP, np.rint(places), places)
    before = np.floor(places)
    weights = np.stack([before + 1 - places, places - before], axis=1)
    weights[(places < 0) | (places > size - 1)] = 0
    return Taps((before.astype(np.intp)[:, None] + (0, 1)).clip(0, size - 1), weights.astype(np.float32))


def _mixed(grid: WeightGrid, down: Taps, across: Taps) -> WeightGrid:
    result = WeightGrid((len(down.positions), len(across.positions)))
    for _, window in result.block_windows():
        resample_window(grid, result, window, down, across)
    return result


def resample_window(grid: WeightGrid, result: WeightGrid, window: Window, down: Taps, across: Taps) -> None:
    """Write one window of `result`. The taps are those of its whole height and width."""
    (rows, row_taps), (columns, column_taps) = down.part(window.slices[0]), across.part(window.slices[1])
    ids, planes = grid.read(Window(rows.start, columns.start, rows.stop, columns.stop))
    if len(ids):
        mixed = np.stack([column_taps.along_rows(row_taps.along_columns(plane)) for plane in planes])
        result.write(window, quantize(ids, mixed / np.float32(FULL)))
