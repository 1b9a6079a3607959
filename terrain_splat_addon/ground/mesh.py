"""A modelled terrain's triangles and what its vertices carry."""

import zlib
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from ..model.spec import Rect
from ..weights.grid import Shape
from .raster import Raster, rasterize
from .surface import Floats, Surface


@dataclass(frozen=True, eq=False)
class MeshAttribute:
    """`values` per item, and the item at each corner [triangle, 3]."""

    corners: NDArray[np.int32]
    values: Floats


@dataclass(frozen=True, eq=False)
class Mesh:
    """In object space, with modifiers applied."""

    positions: Floats
    normals: Floats
    triangles: NDArray[np.int32]
    # Grey values that mask rules.
    masks: dict[str, MeshAttribute] = field(default_factory=dict)
    # Those that the stages read.
    uv_maps: dict[str, MeshAttribute] = field(default_factory=dict)
    colors: MeshAttribute | None = None

    def fingerprint(self) -> tuple[object, ...]:
        """Equal for meshes that give the same surface."""
        arrays = self.positions, self.triangles, *(mask.values for mask in self.masks.values())
        return (*self.masks, *(zlib.crc32(np.ascontiguousarray(array).data) for array in arrays))

    def raster(self, rect: Rect, shape: Shape) -> Raster:
        return rasterize(self.positions, self.triangles, rect, shape)

    def heightmap(self, rect: Rect, shape: Shape) -> Floats:
        return self.raster(rect, shape).sample(self.triangles, self.positions[:, 2])

    def surface(self, rect: Rect, shape: Shape) -> Surface:
        raster = self.raster(rect, shape)
        return Surface(
            rect,
            heights=raster.sample(self.triangles, self.positions[:, 2]),
            normals=raster.sample(self.triangles, self.normals),
            attributes={name: raster.sample(mask.corners, mask.values) for name, mask in self.masks.items()},
        )
