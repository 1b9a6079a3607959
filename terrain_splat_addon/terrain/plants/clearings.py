"""The roads and props that plants keep off. All is in the world, in metres, so terrains that meet agree."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..ground.mesh_index import MeshIndex
from ..model.rule import Near
from ..model.spec import TerrainSpec
from ..rules.evaluate import active_rules
from ..rules.near import beyond_edge
from ..rules.outline import Outline, from_points

Points = NDArray[np.float64]
Mask = NDArray[np.bool_]

# A prop that lies flat on the ground, or this little beneath it, still counts.
_BURIED = 0.02
# The ground around a plant is tried for props at these points, in clearances: its own place, and two rings.
_AROUND = np.concatenate([[0], *(np.exp(2j * np.pi * np.arange(count) / count) * count / 12 for count in (6, 12))])


class Road(NamedTuple):
    layer: int
    outline: Outline
    distance: float
    # The soft edge reaches half of this beyond the distance.
    fade: float


def roads_of(spec: TerrainSpec, outlines: Mapping[Near, Outline]) -> tuple[Road, ...]:
    """A road is a rule that lies over the paint and follows something."""
    nears = [(layer, rule.near) for layer, rules in active_rules(spec, over_paint=True) for rule in rules]
    return tuple(
        Road(layer.id, from_points(near.points, near.fill) if near.points else outlines[near], near.distance, near.fade)
        for layer, near in nears
        if near.enabled
    )


def on_roads(roads: Sequence[Road], points: Points, clearance: float) -> Mask:
    found = np.zeros(len(points), bool)
    if not roads or not len(points):
        return found
    # The search halves a grid, so the points are laid out as one in which neighbours are near each other.
    side = math.isqrt(len(points) - 1) + 1
    grid = np.pad(np.argsort(points[:, 1]), (0, side * side - len(points)), "edge").reshape(side, side)
    grid = np.take_along_axis(grid, np.argsort(points[grid, 0], axis=1), axis=1)
    x, y = (points[grid, axis].astype(np.float32) for axis in (0, 1))
    for road in roads:
        margin = road.fade / 2 + clearance
        found[grid[beyond_edge(road.outline, road.distance, x, y, margin + 1, math.inf) < margin]] = True
    return found


class Props:
    """A prop clears the ground that its top lies above. So a lake clears only its bed, and a cave clears nothing."""

    def __init__(self, meshes: Sequence[MeshIndex] = ()) -> None:
        self.meshes = tuple(meshes)
        self._lows = np.reshape([mesh.low for mesh in meshes], (-1, 3))
        self._highs = np.reshape([mesh.high for mesh in meshes], (-1, 3))

    def cover(self, points: Points, clearance: float) -> Mask:
        found = np.zeros(len(points), bool)
        if not self.meshes or not len(points):
            return found
        lows = self._lows - np.array([clearance, clearance, math.inf])
        highs = self._highs + np.array([clearance, clearance, _BURIED])
        for index in np.flatnonzero(((lows <= points.max(axis=0)) & (highs >= points.min(axis=0))).all(axis=1)):
            mesh = self.meshes[index]
            near = np.flatnonzero(((points >= lows[index]) & (points <= highs[index])).all(axis=1))
            if (mesh.high - mesh.low)[:2].max() <= clearance:
                # It could lie between the points that are tried.
                found[near] = True
            elif len(near):
                tried = (points[near, :1] + 1j * points[near, 1:2] + _AROUND * clearance).ravel()
                tops = mesh.top_at(tried.real, tried.imag)[0].reshape(len(near), -1)
                found[near] |= (tops > points[near, 2:] - _BURIED).any(axis=1)
        return found
