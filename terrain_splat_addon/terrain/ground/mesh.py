"""A modelled terrain's triangles and what its vertices carry."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from ..model.spec import Rect
from ..weights.grid import Shape
from .raster import Raster, rasterize
from .surface import Floats


@dataclass(frozen=True, eq=False)
class MeshAttribute:
    """`values` per item, and the item at each corner [triangle, 3]."""

    corners: NDArray[np.int32]
    values: Floats


@dataclass(frozen=True, eq=False)
class Mesh:
    """A mesh is in object space, with its modifiers applied."""

    positions: Floats
    normals: Floats
    triangles: NDArray[np.int32]
    # Only the UV maps that the stages read are here.
    uv_maps: dict[str, MeshAttribute] = field(default_factory=dict)
    colors: MeshAttribute | None = None
    # These exist only where flat faces, sharp edges or custom normals make them differ from `normals`.
    corner_normals: MeshAttribute | None = None

    def raster(self, rect: Rect, shape: Shape) -> Raster:
        return rasterize(self.positions, self.triangles, rect, shape)

    def heightmap(self, rect: Rect, shape: Shape) -> Floats:
        return self.raster(rect, shape).sample(self.triangles, self.positions[:, 2])


def edges_of(triangles: NDArray) -> NDArray:
    """Return the three edges of each triangle as [edge, end], the way that it is wound."""
    return triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)
