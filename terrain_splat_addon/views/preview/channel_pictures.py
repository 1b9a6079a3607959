"""Holes and tint as the preview's pictures, redrawn only where their paint has changed."""

import numpy as np

from ...pictures.images.color import Bytes, Floats, to_bytes
from ...terrain.distant_detail import DistantDetail
from ...terrain.macro import MACRO_SHAPE, Macro, under_light
from ...terrain.tint_map import TintMap
from ...terrain.weights.channels import HOLES, TINT, tint_factors, tint_pixels
from ...terrain.weights.grid import WeightGrid, Window

# Nothing is painted, so one pixel says it all.
_UNPAINTED = WeightGrid((1, 1))


def _changed_windows(old: WeightGrid, new: WeightGrid) -> list[Window]:
    return [new.block_window(key) for key in new.written_since(old)]


class HolesPicture:
    def __init__(self) -> None:
        # This is None while nothing is painted.
        self.pixels: Bytes | None = None
        self._drawn = _UNPAINTED

    def follow(self, paint: WeightGrid) -> bool:
        """Tell whether any pixel was drawn."""
        if not paint.blocks:
            self.pixels = None
            return False
        if self.pixels is None or self._drawn.shape != paint.shape:
            self.pixels = np.zeros((*paint.shape, 4), np.uint8)
            self._drawn = WeightGrid(paint.shape)
        changed = _changed_windows(self._drawn, paint)
        for window in changed:
            self.pixels[window.slices] = to_bytes(HOLES.read(paint, window)[0])[..., None]
        self._drawn = paint.copy()
        return bool(changed)


class TintPicture:
    """Change any of its attributes, and the next `follow` draws it."""

    def __init__(self) -> None:
        self.macro: Macro | None = None
        # The picture exists while the detail is still being worked out, so that the nodes need not be built twice.
        self.wants_detail = False
        self.detail: DistantDetail | None = None
        self.weights = _UNPAINTED
        # This is None while there is nothing to show.
        self.pixels: Bytes | None = None
        self._map = TintMap(_UNPAINTED.shape, _UNPAINTED.shape, None)
        self._made_for: object = None
        self._variation: Floats | None = None
        self._drawn_paint = _UNPAINTED
        self._drawn_weights = _UNPAINTED

    def follow(self, paint: WeightGrid) -> bool:
        """Tell whether any pixel was drawn."""
        if not paint.blocks:
            if not (self.macro or self.wants_detail):
                self.pixels = None
                return False
            paint = WeightGrid(MACRO_SHAPE) if self.macro else _UNPAINTED
        detail = self.detail if self.wants_detail else None
        made_for = self.macro, detail, paint.shape, self.weights.shape if detail else None
        if self.pixels is None or made_for != self._made_for:
            self._made_for = made_for
            self._map = TintMap(paint.shape, self.weights.shape, detail)
            self._variation = self.macro.light(paint.shape) if self.macro else None
            self._set_paint(paint, paint.window)
            self._map.set_weights(self.weights, self.weights.window)
            self.pixels = np.empty((*self._map.shape, 4), np.uint8)
            changed = [Window(0, 0, *self._map.shape)]
        else:
            changed = [self._set_paint(paint, window) for window in _changed_windows(self._drawn_paint, paint)]
            repainted = _changed_windows(self._drawn_weights, self.weights) if detail else []
            changed += [self._map.set_weights(self.weights, window) for window in repainted]
        changed = [window for window in changed if not window.empty]
        for window in changed:
            self.pixels[window.slices] = tint_pixels(self._map.factors(window))
        self._drawn_paint = paint.copy()
        self._drawn_weights = self.weights.copy()
        return bool(changed)

    def _set_paint(self, paint: WeightGrid, window: Window) -> Window:
        planes = TINT.read(paint, window)
        if self._variation is not None:
            planes = under_light(planes, self._variation[:, *window.slices])
        return self._map.set_paint(window, tint_factors(planes))
