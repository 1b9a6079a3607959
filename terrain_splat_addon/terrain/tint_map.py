"""Put the tint map together from paint, colour variation and distant detail, for the export and the preview alike."""

import numpy as np

from ..pictures.images.color import Floats
from ..pictures.images.resample import Taps
from .distant_detail import DistantDetail, detail_factors, pixel_places
from .weights.channels import WETNESS_PLANE
from .weights.grid import Shape, WeightGrid, Window
from .weights.resample import linear_taps


class TintMap:
    """Its `factors` multiply the ground's red, green, blue and roughness. They can be redrawn a window at a time."""

    def __init__(self, paint_shape: Shape, weights_shape: Shape, detail: DistantDetail | None) -> None:
        self._detail = detail
        side = len(detail.noise) if detail else 0
        self.shape = max(paint_shape, (side, side))
        # These are the factors of the paint, at its own size.
        self.painted = np.ones((4, *paint_shape), np.float32)
        self._paint_taps = [_pixel_taps(old, new) for old, new in zip(paint_shape, self.shape, strict=True)]
        self._strength = np.zeros(weights_shape, np.float32)
        self._weight_taps = [
            linear_taps(pixel_places(new) * (old - 1), old) for old, new in zip(weights_shape, self.shape, strict=True)
        ]
        self._noise_taps = [_pixel_taps(side, new) for new in self.shape] if detail else []

    def set_paint(self, window: Window, factors: Floats) -> Window:
        """Take the factors of a window of the paint, and return the window of the map that they reach."""
        self.painted[:, *window.slices] = factors
        return _reached(window, self._paint_taps)

    def set_weights(self, weights: WeightGrid, window: Window) -> Window:
        """Take a window of the layers' weights, and return the window of the map that it reaches."""
        if not self._detail:
            return Window(0, 0, 0, 0)
        for _, block in weights.block_windows(window):
            self._strength[block.slices] = self._detail.strength_at(weights, block)
        return _reached(window, self._weight_taps)

    def factors(self, window: Window | None = None) -> Floats:
        window = window or Window(0, 0, *self.shape)
        if not self._detail:
            return self.painted[:, *window.slices]
        factors = _resampled(self.painted, self._paint_taps, window)
        strength = _resampled(self._strength, self._weight_taps, window)
        factors[:WETNESS_PLANE] *= detail_factors(_resampled(self._detail.noise, self._noise_taps, window), strength)
        return factors


def _pixel_taps(old: int, new: int) -> Taps:
    """Enlarge a picture as a GPU would. An outermost pixel is made of outermost pixels alone."""
    return linear_taps(((np.arange(new) + 0.5) * old / new - 0.5).clip(0, old - 1), old)


def _resampled(planes: Floats, taps: list[Taps], window: Window) -> Floats:
    (rows, down), (columns, across) = (each.part(part) for each, part in zip(taps, window.slices, strict=True))
    return across.along_rows(down.along_columns(planes[..., rows, columns]))


def _reached(window: Window, taps: list[Taps]) -> Window:
    rows, columns = (
        np.flatnonzero(((each.positions >= part.start) & (each.positions < part.stop)).any(axis=1)).tolist()
        for each, part in zip(taps, window.slices, strict=True)
    )
    return Window(rows[0], columns[0], rows[-1] + 1, columns[-1] + 1) if rows and columns else Window(0, 0, 0, 0)
