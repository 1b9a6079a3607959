"""Where a control map lies."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...terrain.weights.grid import Window

# Places are counted in this many parts of a full-size texel.
PARTS = 16


@dataclass(frozen=True)
class MapPlacement:
    """Each pair is (row, column)."""

    origin: tuple[float, float] = (0, 0)
    """The map's first texel within the level, in full-size texels."""
    spacing: tuple[float, float] = (1.0, 1.0)
    """Full-size texels from one texel of this map to the next: more than 1 for a control mip."""
    heights: NDArray[np.floating] | None = None
    """In metres, at this map's texels. Only baked cliffs need them."""
    texel_size: tuple[float, float] = (1.0, 1.0)
    """Metres from one texel of this map to the next."""

    def places(self, window: Window) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
        """Return the rows and columns of `window` within the level, in `PARTS`. Negative ones wrap around."""
        rows = self.origin[0] + self.spacing[0] * np.arange(window.top, window.bottom)
        columns = self.origin[1] + self.spacing[1] * np.arange(window.left, window.right)
        return _in_parts(rows), _in_parts(columns)

    def to_level(self, window: Window) -> Window:
        """Return `window` counted from the level's origin, in this map's texels."""
        down, across = (round(start / step) for start, step in zip(self.origin, self.spacing, strict=True))
        return window.moved(down, across)


def _in_parts(texels: NDArray) -> NDArray[np.uint32]:
    return np.rint(texels * PARTS).astype(np.int64).astype(np.uint32)
