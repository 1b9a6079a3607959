"""Cut the holes out of a mesh along their outline, so that no shader has to discard and colliders have them too."""

import numpy as np
from numpy.typing import NDArray

from ...base.arrays import summed_areas
from ...base.limits import MAX_TRIANGLES
from ...errors import TerrainError
from ...terrain.ground.surface import Floats, bilinear, texel_at
from ...terrain.model.spec import Rect
from ...terrain.weights.channels import HOLE_LEVEL
from .cut import Rows, parted
from .piece import Piece
from .topology import Flags, split_edges

# The longest edge that may cross an outline, in texels. A hole of one texel then has a vertex in it.
_LONGEST_EDGE = 0.75
# A vertex lies on a line of texels if it is within this share of a texel from it.
_ROUNDING = 0.01
# A cut keeps this share of an edge away from its ends, or it would leave triangles without area.
_CLEARANCE = 0.02


def without_holes(piece: Piece, holes: Floats, rect: Rect) -> Piece:
    outline = _Outline(holes, rect)
    piece = split_edges(piece, outline.may_cross, 2 * max(holes.shape).bit_length() + 4, _check_added)
    side = np.where(outline.is_in_hole(piece.vertices), 1, -1).astype(np.int8)
    ground = parted(piece, side, outline.crossing)[0]
    if not len(ground.triangles):
        raise TerrainError("the holes remove all of its mesh")
    return ground


def outline_length(holes: Floats) -> int:
    """Return the length of the holes' outlines, in texels."""
    cut = holes > HOLE_LEVEL
    return int(np.count_nonzero(cut[1:] != cut[:-1]) + np.count_nonzero(cut[:, 1:] != cut[:, :-1]))


def _check_added(triangles: int) -> None:
    if triangles > MAX_TRIANGLES // 2:
        raise TerrainError(f"its holes are too ragged: their outlines take over {MAX_TRIANGLES // 2} triangles")


class _Outline:
    def __init__(self, holes: Floats, rect: Rect) -> None:
        self._holes = holes
        self._rect = rect
        # The number of hole texels above and to the left of each place.
        self._counts = summed_areas(holes > HOLE_LEVEL)

    def _texels(self, points: NDArray) -> NDArray[np.float64]:
        """Return the points' fractional texels, as [row or column, point]."""
        return np.stack(texel_at(self._rect, self._holes.shape, *points[:, :2].T.astype(np.float64)))

    def is_in_hole(self, points: NDArray) -> Flags:
        texels = self._texels(points)
        nearest = np.rint(texels)
        return bilinear(self._holes, *np.where(np.abs(texels - nearest) < _ROUNDING, nearest, texels)) > HOLE_LEVEL

    def may_cross(self, starts: Floats, ends: Floats) -> Flags:
        """Mark the long edges whose boxes hold both hole and ground. A triangle's boxes cover it, so no hole is missed.

        An edge along the terrain's border sees only the texels on it, which a neighbour has too.
        """
        a = self._texels(starts)
        b = self._texels(ends)
        last = np.array(self._holes.shape)[:, None] - 1
        top, left = np.floor(np.minimum(a, b) + _ROUNDING).clip(0, last).astype(np.intp)
        bottom, right = np.ceil(np.maximum(a, b) - _ROUNDING).clip(0, last).astype(np.intp) + 1
        counts = self._counts
        inside = counts[bottom, right] - counts[top, right] - counts[bottom, left] + counts[top, left]
        return (inside > 0) & (inside < (bottom - top) * (right - left)) & (np.hypot(*(a - b)) > _LONGEST_EDGE)

    def crossing(self, ground: Rows, hole: Rows) -> Rows:
        share = np.full((len(ground), 1), 0.5)
        step = 0.25
        for _ in range(10):
            share += np.where(self.is_in_hole(ground + (hole - ground) * share), -step, step)[:, None]
            step /= 2
        return ground + (hole - ground) * share.clip(_CLEARANCE, 1 - _CLEARANCE)
