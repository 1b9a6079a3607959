"""The views that lay a picture, one pixel a texel, over the shipped blend."""

import colorsys
from dataclasses import dataclass

import numpy as np

from ... import solver
from ...export.control.solution import position_lookup
from ...pictures.images.color import Bytes, Floats, linear_to_srgb, srgb_to_linear, to_bytes
from ...terrain.weights.grid import WeightGrid, Window

OVERLAID = ("painted", "layer", "layer_colors", "heat_map")

# The heat map has these shares of a texel's weight that are lost, and these colours for them.
HEAT_STOPS = (0.0, 0.01, 0.05, 0.15, 0.35)
_HEAT_COLORS = srgb_to_linear([(0.1, 0.1, 0.35), (0.1, 0.1, 0.35), (0.1, 0.75, 0.7), (1, 0.9, 0.1), (1, 0.05, 0.05)])
_HEAT_COVER = 0.9


def layer_color(layer_id: int) -> tuple[float, float, float]:
    """Return a linear colour that stays with a layer and differs from those of nearby ids."""
    srgb = colorsys.hsv_to_rgb(
        (0.3 + layer_id * 0.618034) % 1, (0.8, 0.55)[layer_id // 8 % 2], 0.95 - layer_id % 3 * 0.2
    )
    red, green, blue = srgb_to_linear(srgb).tolist()
    return red, green, blue


@dataclass(frozen=True)
class View:
    """A view decides the control picture and the overlay, together with the weights."""

    name: str
    ids: tuple[int, ...]
    # Each of `ids` has a linear colour here, if the view uses them.
    colors: tuple[tuple[float, ...], ...] = ()

    def draw(self, weights: WeightGrid, control: solver.Control, window: Window) -> tuple[Bytes, Bytes | None]:
        """Return a window's slot weights and its overlay: sRGB colour, premultiplied by how much it covers."""
        shipped = control.weights[window.slices]
        if self.name not in OVERLAID:
            return shipped, None
        if self.name == "heat_map":
            lost = solver.lost_weight(weights, control, window)
            color = np.stack([np.interp(lost, HEAT_STOPS, channel) for channel in _HEAT_COLORS.T], axis=-1)
            return shipped, _overlay(color * _HEAT_COVER, _HEAT_COVER)
        patch = weights.read(window)
        colors = np.array(self.colors, np.float32)[position_lookup(self.ids)[patch.ids]]
        painted = patch.fractions()
        if self.name != "painted":
            return shipped, _overlay(np.tensordot(painted, colors, (0, 0)), 1.0)
        # What the slots hold keeps its textures, and the rest is added in its layers' mean colours.
        layers = control.layers[window.slices]
        kept = np.zeros(shipped.shape, np.float32)
        for layer_id, plane in zip(patch.ids, painted, strict=True):
            held = np.where(layers == layer_id, shipped, 0) * np.float32(1 / 255)
            total = held.sum(axis=-1)
            shown = np.minimum(total, plane)
            kept += held * (shown / np.maximum(total, 1e-9))[..., None]
            plane -= shown
        running = np.cumsum(kept + shipped * np.float32(1e-9), axis=-1)
        shares = np.diff(to_bytes(running / running[..., -1:]), axis=-1, prepend=np.uint8(0))
        return shares, _overlay(np.tensordot(painted, colors, (0, 0)), painted.sum(axis=0))


def _overlay(color: Floats, cover: Floats | float) -> Bytes:
    alpha = np.broadcast_to(np.float32(cover), color.shape[:2])
    return to_bytes(np.dstack([linear_to_srgb(color), alpha]))
