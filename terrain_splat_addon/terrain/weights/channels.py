"""The channels of paint. Beside the layers' weights, each is a few planes in which zero is unpainted."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...errors import TerrainError
from ...pictures.images.color import Bytes, Floats, linear_to_srgb, srgb_to_linear, to_bytes
from ..model.spec import Rect
from .grid import FULL, Patch, Shape, WeightGrid, Window

LAYERS = "layers"
# The ground is cut away where the holes' plane, filtered between its texels, is above this.
HOLE_LEVEL = 0.5
# This is what is left of the colour and of the roughness on soaked ground. With less roughness, normal maps sparkle.
WET_COLOR = 0.5
WET_ROUGHNESS = 1 / 3
# This is what white in the tint map multiplies the ground's colour by: nearly 2, and such that a byte holds 1 exactly.
TINT_RANGE = float(1 / srgb_to_linear(np.array(188 / 255)))


@dataclass(frozen=True)
class Channel:
    name: str
    planes: int
    # A channel with a size of its own is a square picture, whose outer pixels end at the terrain's edges.
    # The others have the texels of the layers.
    default_size: int | None = None
    # This many of the first planes run from -1 to 1. What lies below zero is stored in further planes.
    signed: int = 0

    @property
    def _one(self) -> int:
        # The planes share the range, so that a grid's sums stay within it and it resamples like any other.
        return FULL // self.planes

    def read(self, paint: WeightGrid, window: Window | None = None) -> Floats:
        """Return the channel's values as [plane, row, column]."""
        return self.values(paint.read(window or paint.window))

    def values(self, patch: Patch) -> Floats:
        ids, stored = patch
        values = np.zeros((self.planes + self.signed, *stored.shape[1:]), np.float32)
        values[ids] = np.minimum(stored / np.float32(self._one), 1)
        values[: self.signed] -= values[self.planes :]
        return values[: self.planes]

    def write(self, paint: WeightGrid, window: Window, values: Floats) -> None:
        parts = np.concatenate([values, -values[: self.signed]])
        stored = np.rint(np.clip(parts, 0, 1) * self._one).astype(np.uint16)
        paint.write(window, Patch(np.arange(len(parts), dtype=np.uint16), stored))

    def grid(self, values: Floats) -> WeightGrid:
        paint = WeightGrid((values.shape[1], values.shape[2]))
        self.write(paint, paint.window, values)
        return paint

    def centres(self, rect: Rect, shape: Shape) -> Rect:
        """Return the rectangle through the outermost centres of the channel's grid, on a terrain's rectangle."""
        if self.default_size is None:
            return rect
        x, y = rect.width / shape[1] / 2, rect.depth / shape[0] / 2
        return Rect(rect.x_min + x, rect.y_min + y, rect.x_max - x, rect.y_max - y)


HOLES = Channel("holes", 1)
# Its planes say how much of the red, green and blue light is taken away, or below zero added, and then the wetness.
TINT = Channel("tint", 4, default_size=512, signed=3)
COLOR_PLANES = (0, 1, 2)
WETNESS_PLANE = 3
CHANNELS = {channel.name: channel for channel in (HOLES, TINT)}
# Its planes say where the brush added a kind of plant, and where it removed it. Each kind has one, named "plants" and
# its uid.
PLANT_PAINT = Channel("plants", 2)


def channel_named(name: str) -> Channel:
    return PLANT_PAINT if name.startswith(f"{PLANT_PAINT.name} ") else CHANNELS[name]


def checked_holes(paint: WeightGrid) -> Floats | None:
    """Return the holes' plane, or None if it cuts nothing."""
    if not paint.blocks:
        return None
    plane = HOLES.read(paint)[0]
    if plane.min() > HOLE_LEVEL:
        raise TerrainError("the holes would remove all of the ground; in a picture, white is a hole")
    return plane if plane.max() > HOLE_LEVEL else None


def near_holes(holes: Floats) -> NDArray[np.bool_]:
    """Mark the corners of every cell that a hole reaches.

    A map that is zero there filters to zero all over the holes.
    """
    cut = np.pad(holes > HOLE_LEVEL, 1)
    rows = cut[:-2] | cut[1:-1] | cut[2:]
    return rows[:, :-2] | rows[:, 1:-1] | rows[:, 2:]


def tint_factors(tint: Floats) -> Floats:
    """Return what the ground's linear red, green and blue and its roughness are multiplied by, as planes."""
    wetness = tint[WETNESS_PLANE:]
    color = (1 - tint[:WETNESS_PLANE]) * (1 - (1 - WET_COLOR) * wetness)
    return np.concatenate([color, 1 - (1 - WET_ROUGHNESS) * wetness])


def tint_pixels(factors: Floats) -> Bytes:
    """Return such factors as the sRGB picture [row, column, 4] that a shader reads."""
    color = linear_to_srgb(np.minimum(factors[:WETNESS_PLANE] / np.float32(TINT_RANGE), 1))
    return np.moveaxis(to_bytes(np.concatenate([color, factors[WETNESS_PLANE:]])), 0, -1)
