"""What every file reader gives."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...base.limits import MAX_SOURCE_SIZE

_SIDEWAYS = (5, 6, 7, 8)


class Picture(NamedTuple):
    # These are [row, column, channel], in the file's own precision.
    pixels: NDArray
    # These are each pixel's position in the palette, if the file has one.
    palette_indices: NDArray[np.uint8] | None = None
    # This is the value by which an elevation model marks a hole.
    no_data: float | None = None
    georeferenced: bool = False
    # This marks the holes [row, column] that an elevation model has in its alpha or its mask.
    holes: NDArray[np.bool_] | None = None
    # This is what the reader had to guess.
    notes: tuple[str, ...] = ()


class UnreadableError(Exception):
    """This is a cause that a reader can put in a user's words. The caller adds the file's name."""


def checked_size(width: int, height: int) -> tuple[int, int]:
    if min(width, height) < 1 or max(width, height) > MAX_SOURCE_SIZE:
        raise UnreadableError(f"the picture is {width} x {height} px; each side must be 1 to {MAX_SOURCE_SIZE}")
    return width, height


def upright(stored: NDArray, orientation: int) -> NDArray:
    """Turn [row, column, ...] as the orientation tag of TIFF and EXIF says to show it."""
    if orientation in _SIDEWAYS:
        stored = stored.swapaxes(0, 1)
    if orientation in (2, 3, 6, 7):
        stored = stored[:, ::-1]
    return stored[::-1] if orientation in (3, 4, 7, 8) else stored


def upright_size(width: int, height: int, orientation: int) -> tuple[int, int]:
    return checked_size(height, width) if orientation in _SIDEWAYS else checked_size(width, height)
