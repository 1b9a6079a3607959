"""The shade that a crown's leaves throw on each other, baked into the vertex colours, so that it costs a phone nothing.

Instances turn at random, so it is the same for light from any side. The leaves count as a fog on a grid of voxels.
"""

import numpy as np
from numpy.typing import NDArray

from ...terrain.light.occluders import sampled, spread_directions
from ...terrain.plants.parts import Part, Shape
from ...terrain.plants.shade import LEAF_TRANSMISSION
from .lods import leaves_and_rest

_VOXELS = 20
_DIRECTIONS = spread_directions(np.linspace(-1, 1, 2 * 32 + 1)[1::2])
# Light bounces between the leaves, so the deepest keep this share.
_LEAST_LIGHT = 0.2


def shaded(shape: Shape, lods: list[list[Part]]) -> list[list[Part]]:
    """Return the LODs, each about as bright as the first. A model that is not mostly leaves stays as it is."""
    leaves = [part for each in lods[0] if (part := leaves_and_rest(each)[0])]
    if sum(_areas(part).sum() for part in leaves) <= sum(_areas(part).sum() for part in lods[0]) / 2:
        return lods
    crown = _Crown(shape, leaves)
    lights = [[crown.light_at(part) for part in lod] for lod in lods]
    # Of the full model one sees mostly the outer leaves, and of a few large ones all.
    seen = np.concatenate([_areas(part) * crown.openness(part).mean(axis=1) for part in lods[0]])
    wanted = np.average(np.concatenate(lights[0]), weights=seen)
    result = []
    for lod, own in zip(lods, lights, strict=True):
        mean = np.average(np.concatenate(own), weights=np.concatenate([_areas(part) for part in lod]) + 1e-20)
        scale = 1 if lod is lods[0] else wanted / mean
        result.append([_darkened(part, np.minimum(light * scale, 1)) for part, light in zip(lod, own, strict=True)])
    return result


class _Crown:
    def __init__(self, shape: Shape, leaves: list[Part]) -> None:
        self._shape = shape
        points = np.concatenate([part.positions for part in leaves])
        self._side = float(np.ptp(points, axis=0).max()) / _VOXELS
        # The outermost voxels stay empty, and stand for all that lies beyond.
        self._low = points.min(axis=0) - 1.5 * self._side
        # This is the optical depth across each voxel. Leaves that lie at random show half of their area.
        self._depths = np.zeros((_VOXELS + 3,) * 3, np.float32)
        for part in leaves:
            positions, areas, _ = sampled(part.positions[part.triangles], self._side / 2)
            opacity = 1 if shape.is_solid(part) else 1 - LEAF_TRANSMISSION
            shown = np.linalg.norm(areas, axis=1) * opacity / 2
            np.add.at(self._depths, tuple(self._voxels_at(positions).T), shown / self._side**2)

    def _voxels_at(self, points: NDArray) -> NDArray[np.intp]:
        return ((points - self._low) / self._side).astype(np.intp).clip(0, _VOXELS + 2)

    def openness(self, part: Part) -> NDArray[np.float32]:
        """Return the share of the light that passes the leaves, as [vertex, direction]."""
        voxels, owners = np.unique(self._voxels_at(part.positions), axis=0, return_inverse=True)
        depths = np.zeros((len(voxels), len(_DIRECTIONS)), np.float32)
        for step in range(1, _VOXELS):
            reached = (voxels[:, None] + np.rint(step * _DIRECTIONS).astype(np.intp)).clip(0, _VOXELS + 2)
            depths += self._depths[tuple(np.moveaxis(reached, -1, 0))]
        return np.exp(-depths)[owners.ravel()]

    def light_at(self, part: Part) -> NDArray:
        """A vertex has one colour, so a leaf with two sides gets the light of its more open one."""
        cosines = part.attributes["NORMAL"] @ _DIRECTIONS.T
        openness = self.openness(part)
        sides = (cosines, -cosines) if self._shape.material_of(part).get("doubleSided") else (cosines,)
        shares = np.max([np.average(openness, axis=1, weights=side.clip(1e-9)) for side in sides], axis=0)
        return _LEAST_LIGHT + (1 - _LEAST_LIGHT) * shares


def _areas(part: Part) -> NDArray:
    """Return each vertex's part of the surface."""
    first, second, third = part.positions[part.triangles.T].astype(np.float64)
    areas = np.linalg.norm(np.cross(second - first, third - first), axis=1) / 6
    return np.bincount(part.triangles.ravel(), areas.repeat(3), len(part.positions))


def _darkened(part: Part, light: NDArray) -> Part:
    colors = part.attributes.get("COLOR_0", np.ones((len(light), 4), np.float32)).copy()
    colors[:, :3] *= light[:, None]
    return part._replace(attributes=part.attributes | {"COLOR_0": colors})
