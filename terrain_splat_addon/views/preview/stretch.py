"""Weights at the size that cuts into equal export tiles, kept up to date a part at a time."""

from collections.abc import Iterable

from ...pictures.images.resample import texel_taps
from ...terrain.weights.grid import BlockKey, Shape, WeightGrid, Window
from ...terrain.weights.resample import resample_window


class Stretch:
    """`result` is what `resampled` would make of all the blocks taken so far."""

    def __init__(self, old: Shape, new: Shape) -> None:
        self._source = WeightGrid(old)
        self.result = self._source if new == old else WeightGrid(new)
        self._down, self._across = map(texel_taps, old, new)

    def take(self, weights: WeightGrid, keys: Iterable[BlockKey]) -> set[BlockKey]:
        """Take on these blocks, and tell which of the result's have changed."""
        source = self._source
        new = {key: weights.blocks[key] for key in keys}
        changed = weights.differing(source, new)
        source.blocks.update(new)
        if self.result is source:
            return changed
        reached = (self.reached_by(source.block_window(key)) for key in changed)
        windows = dict(pair for window in reached for pair in self.result.block_windows(window))
        for window in windows.values():
            resample_window(source, self.result, window, self._down, self._across)
        return set(windows)

    def reached_by(self, window: Window) -> Window:
        """Return the texels of the result that depend on a window of the source."""
        return stretched_window(window, self._source.shape, self.result.shape)


def stretched_window(window: Window, old: Shape, new: Shape) -> Window:
    rows, columns = new[0] - old[0], new[1] - old[1]
    reached = window._replace(bottom=window.bottom + rows, right=window.right + columns)
    return reached.grown(2 if rows or columns else 0).intersection(Window(0, 0, *new))
