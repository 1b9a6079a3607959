"""Holes and tint as the preview's pictures, redrawn only where their paint has changed."""

from collections.abc import Callable

import numpy as np

from ...pictures.images.color import Bytes, Floats, to_bytes
from ...terrain.macro import MACRO_SHAPE, Macro, under_light
from ...terrain.weights.channels import HOLES, TINT, Channel, tint_pixels
from ...terrain.weights.grid import WeightGrid

_PIXELS: dict[Channel, Callable[[Floats], Bytes]] = {
    HOLES: lambda holes: to_bytes(holes[0])[..., None],
    TINT: tint_pixels,
}


class ChannelPicture:
    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        # None while nothing is painted.
        self.pixels: Bytes | None = None
        self._drawn = WeightGrid((0, 0))
        self._macro: Macro | None = None
        self._light: Floats | None = None

    def set_macro(self, macro: Macro | None) -> None:
        """Set the macro variation of the tint. The next `follow` draws it."""
        if macro != self._macro:
            self._macro = macro
            self.pixels = None

    def follow(self, paint: WeightGrid) -> bool:
        """Tell whether any pixel was drawn."""
        if not paint.blocks:
            if self._macro is None:
                self.pixels = None
                return False
            paint = WeightGrid(MACRO_SHAPE)
        old = self._drawn.blocks
        new = paint.blocks
        changed = [paint.block_window(key) for key in old.keys() | new.keys() if old.get(key) is not new.get(key)]
        channel = self._channel
        draw = _PIXELS[self._channel]
        if self.pixels is None or self._drawn.shape != paint.shape:
            self.pixels = np.full((*paint.shape, 4), draw(np.zeros((channel.planes, 1, 1), np.float32)))
            self._light = self._macro.light(paint.shape) if self._macro else None
            changed = [paint.window] if self._macro else list(map(paint.block_window, new))
        for window in changed:
            planes = channel.read(paint, window)
            if self._light is not None:
                planes = under_light(planes, self._light[:, *window.slices])
            self.pixels[window.slices] = draw(planes)
        self._drawn = paint.copy()
        return bool(changed)
