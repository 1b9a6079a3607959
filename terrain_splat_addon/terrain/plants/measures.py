"""How large a kind's instances are, and whether they cast shadows."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..ground.surface import Floats
from ..ground.transforms import sizes_of
from ..model.shipping import Shipping
from .kinds import Kind
from .parts import shape_of

# Plants that are shorter than this many metres cast no shadow unless they are asked to.
_CASTING_HEIGHT = 1.0
# A sheet shows more than this share of its area from above.
_SHEET = 0.95
_SAMPLE = 1000


class Measures(NamedTuple):
    # These are the longest side of a usual instance, and how far one rises above its origin.
    size: float
    height: float
    # This is how far any instance reaches from its origin.
    radius: float


def measures_of(kind: Kind) -> Measures:
    bounds = shape_of(kind.model).bounds
    sample = kind.matrices[:: 1 + len(kind.matrices) // _SAMPLE]
    return Measures(
        size=_rounded(np.median((sizes_of(sample) * np.ptp(bounds, axis=0)).max(axis=1))),
        height=_rounded(np.median(heights_of(bounds, sample))),
        radius=_rounded(np.linalg.norm(sizes_of(kind.matrices).max(axis=0) * np.abs(bounds).max(axis=0))),
    )


def heights_of(bounds: Floats, matrices: Floats) -> Floats:
    """Return how far a box, given by its least and greatest corner, rises above each instance's origin."""
    low, high = bounds
    return np.maximum(matrices[:, 2, :3] * low, matrices[:, 2, :3] * high).sum(axis=1)


def _rounded(metres: np.floating) -> float:
    """Round up in steps of 9%, so that a few more plants seldom change what a whole level ships."""
    return float(f"{2 ** (np.ceil(8 * np.log2(max(float(metres), 1e-3)) - 1e-3) / 8):.4g}")


def casts_shadow(shipping: Shipping, positions: Floats, triangles: NDArray[np.int32], matrices: Floats) -> bool:
    """By itself, what is tall casts one. A sheet that faces up, such as a river, would only blacken its shores."""
    if shipping.shadow != "auto":
        return shipping.shadow == "on"
    bounds = np.stack([positions.min(axis=0), positions.max(axis=0)])
    # A prop's origin may lie far beneath it.
    heights = heights_of(bounds, matrices) - np.maximum(-heights_of(bounds, -matrices), 0)
    first, second, third = (positions @ matrices[0, :, :3].T)[triangles.T]
    areas = np.cross(second - first, third - first)
    is_sheet = abs(areas[:, 2].sum()) > _SHEET * np.linalg.norm(areas, axis=1).sum()
    return bool(np.median(heights) >= _CASTING_HEIGHT and not is_sheet)
