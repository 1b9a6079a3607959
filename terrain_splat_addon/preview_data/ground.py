"""A terrain's control maps, kept in step with its weights: roughly at once, and exactly a block at a time."""

from functools import reduce
from typing import NamedTuple

import numpy as np

from .. import solver
from ..export.control import level_shapes
from ..export.tiling import Tiling
from ..images.color import Bytes
from ..weights.grid import Shape, TileKey, WeightGrid, Window
from ..weights.resample import resampled
from .control_pixels import blank_control_picture, draw_control, level_top, position_lookup
from .stretch import Stretch
from .views import OVERLAID, View

# Tiles along the side of a block that is solved in one step.
BLOCK = 6
# Rows drawn at a time, which bounds the memory that a view takes.
STRIP = 128


class Plan(NamedTuple):
    """What an export's control maps depend on, besides the weights."""

    shape: Shape
    slots: int
    tiling: Tiling
    mips: bool


class Ground:
    """Starts out blank; the first `follow` drafts everything."""

    def __init__(self, plan: Plan, view: View) -> None:
        tiling, slots = plan.tiling, plan.slots
        shape, *mip_shapes = map(tiling.joined, level_shapes(tiling.tile_shape(plan.shape), plan.mips))
        self.plan, self.shape, self.mip_shapes = plan, shape, mip_shapes
        self.control = solver.Control(np.zeros((*shape, slots), np.uint16), np.zeros((*shape, slots), np.uint8))
        self.picture = blank_control_picture(shape, 1 + len(mip_shapes))
        self.overlay: Bytes | None = None
        # What has been drawn since the caller last cleared this.
        self.changed: Window | None = None
        self.view = view
        self._stretch = Stretch(plan.shape, shape)
        self._weights = self._stretch.result
        self._unsettled: set[TileKey] = set()
        self._mips: list[solver.Control] = []

    @property
    def settled(self) -> bool:
        return not self._unsettled and len(self._mips) == len(self.mip_shapes)

    def set_view(self, view: View) -> None:
        if view != self.view:
            self.view, self.overlay = view, None
            if self._weights.tiles:
                self._draw(self._weights.window)
                self._draw_mips()

    def follow(self, weights: WeightGrid, *, draft: bool) -> None:
        """Take on new weights, of which the tiles that are not the same objects have changed."""
        changed = self._stretch.take(weights, weights.tiles)
        self._unsettle(changed)
        while draft and changed:
            self._draw(solver.draft(self.control, self._weights, self._take_block(changed)))

    def follow_dab(self, weights: WeightGrid, window: Window) -> None:
        """`weights` may be changed in place later, so only the tiles under the dab are taken from it."""
        keys = {key for key, _ in weights.tile_windows(window)}
        if keys:
            self._unsettle(self._stretch.take(weights, keys))
            self._draw(solver.draft(self.control, self._weights, self._stretch.reached_by(window)))

    def settle_some(self) -> None:
        if self._unsettled:
            self._draw(solver.resolve(self.control, self._weights, self._take_block(self._unsettled)))
        elif not self.settled:
            self._mips.append(
                solver.solve(resampled(self._weights, self.mip_shapes[len(self._mips)]), self.control.slots)
            )
            if self.settled:
                self._draw_mips()

    def settle(self) -> None:
        # Blocks overlap by the solver's reach, so one solve is cheaper than most of them.
        if 2 * len(self._unsettled) > len(self._weights.tiles):
            self.control, self._unsettled = solver.solve(self._weights, self.control.slots), set()
            self._draw(self._weights.window)
        while not self.settled:
            self.settle_some()

    def _unsettle(self, keys: set[TileKey]) -> None:
        if keys:
            self._unsettled |= keys
            self._mips = []

    def _take_block(self, keys: set[TileKey]) -> Window:
        """Remove some neighbouring tiles from `keys`, and return the window around them."""
        top, left = min(keys)
        near = {key for key in keys if key[0] < top + BLOCK and abs(key[1] - left) < BLOCK}
        keys -= near
        return reduce(Window.union, map(self._weights.tile_window, near))

    def _draw(self, window: Window) -> None:
        if window.empty:
            return
        if self.overlay is None and self.view.name in OVERLAID:
            self.overlay = np.zeros((*self.shape, 4), np.uint8)
        lookup = position_lookup(self.view.ids)
        for top in range(window.top, window.bottom, STRIP):
            strip = window._replace(top=top, bottom=min(top + STRIP, window.bottom))
            shares, overlay = self.view.draw(self._weights, self.control, strip)
            draw_control(self.picture, 0, strip, lookup[self.control.layers[strip.slices]], shares)
            if self.overlay is not None:
                self.overlay[strip.slices] = overlay
        self.changed = window.union(self.changed or window)

    def _draw_mips(self) -> None:
        lookup = position_lookup(self.view.ids)
        for control in self._mips:
            window = Window(0, 0, *control.weights.shape[:2])
            top = level_top(self.shape, window.shape)
            draw_control(self.picture, top, window, lookup[control.layers], control.weights)
            self.changed = self._weights.window
