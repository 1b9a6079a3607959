"""The control maps as pixels: indices, a byte a slot, on the left, and weights on the right."""

import numpy as np

from ...pictures.images.color import Bytes
from ...terrain.weights.grid import Shape, Window

# The patch lies at a multiple of this, so that half floats hold its place exactly.
PATCH_STEP = 16
# A small terrain has at most this many texels.
_SMALL_TERRAIN = 1100**2


def patch_side(shape: Shape) -> int:
    """The patch is a part of the control maps that the nodes read in place of the full picture.

    Blender uploads whole images only, so this is what keeps a stroke cheap on any size of terrain. A small patch is
    quicker in every frame, but a long stroke outgrows it sooner, which costs an upload of the full picture.
    """
    return 256 if shape[0] * shape[1] <= _SMALL_TERRAIN else 512


def level_top(shape: Shape, level_shape: Shape) -> int:
    """Return the first row of a control mip."""
    return 2 * (shape[0] - level_shape[0])


def blank_control_picture(shape: Shape, levels: int) -> Bytes:
    return np.zeros((shape[0] * min(levels, 2), 2 * shape[1], 4), np.uint8)


def draw_control(picture: Bytes, top: int, window: Window, indices: Bytes, weights: Bytes) -> None:
    """Write one window of the level that starts at row `top`."""
    rows = slice(top + window.top, top + window.bottom)
    for left, values in (0, indices), (picture.shape[1] // 2, weights):
        # numpy copies a plane at a time several times as fast as three bytes at a time.
        for slot in range(values.shape[2]):
            picture[rows, left + window.left : left + window.right, slot] = values[..., slot]


class ControlPatch:
    def __init__(self, shape: Shape = (2, 2)) -> None:
        self.side = patch_side(shape)
        self.pixels: Bytes = np.zeros((self.side, 2 * self.side, 4), np.uint8)
        self.window: Window | None = None

    @property
    def place(self) -> tuple[int, int, int, int]:
        """This pixel of the layer table holds the left and top edges in steps, then twice whether it is in use."""
        return (self.window.left // PATCH_STEP, self.window.top // PATCH_STEP, 1, 1) if self.window else (0, 0, 0, 0)

    def close(self) -> None:
        """Drop the patch, once the full picture has been uploaded."""
        self.pixels[:] = 0
        self.window = None

    def cover(self, control: Bytes, shape: Shape, unsent: Window, changed: Window) -> bool:
        """Make the patch show `unsent`, all that the uploaded full picture lacks, if that fits."""
        whole = Window(0, 0, *shape)
        side = self.side
        # The cells around a changed texel read it too, and each of those reads all its corners.
        needed = unsent.grown(1).intersection(whole)
        if max(needed.shape) >= side - 2 * PATCH_STEP and max(shape) >= side:
            return False
        if self.window is None or needed.intersection(self._readable(self.window)) != needed:
            spans = needed[::2], needed[1::2]
            top, left = (max(0, start + end - side) // (2 * PATCH_STEP) * PATCH_STEP for start, end in spans)
            self.window = changed = Window(top, left, top + side, left + side)
        changed = changed.intersection(self.window).intersection(whole)
        for source, patch in zip(np.hsplit(control, 2), np.hsplit(self.pixels, 2), strict=True):
            patch[changed.within(self.window)] = source[changed.slices]
        return True

    @staticmethod
    def _readable(window: Window) -> Window:
        return window._replace(bottom=window.bottom - 1, right=window.right - 1)
