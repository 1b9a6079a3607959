"""Normals that agree along borders.

A vertex on a border has faces on one side only, so its normal leans that way, and the neighbour's the other way. Both
take the mean. That bends the normals of the first row of faces, less and less with the distance from the border.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from ..ground.mesh import Mesh, MeshAttribute
from ..ground.rim import EAST, NORTH, ON_SIDE, SIDES, SOUTH, WEST, Rim, RimSide, rim_of
from ..ground.surface import Floats, normalized
from ..model.spec import Rect
from .place import HERE, GridPosition, opposite

# A corner whose normal is this near to its vertex's is smooth-shaded.
_SMOOTH = 0.99999


def agreed(rims: Mapping[GridPosition, Rim]) -> Rim:
    """Return the rim at HERE, in which each normal is the mean of those of all the terrains that meet there."""
    result = {}
    for side, own in rims[HERE].items():
        total = np.zeros(own.normals.shape)
        sharers = np.zeros(len(own.along))
        for over, onward in product(sorted((0, sum(side))), (-1, 0, 1)):
            step = (over, onward) if side[0] else (onward, over)
            if theirs := rims.get(step, {}).get(opposite(side) if over else side):
                along = own.along - onward
                shared = (along >= theirs.along[0] - ON_SIDE) & (along <= theirs.along[-1] + ON_SIDE)
                # A neighbour's faces may be wound the other way.
                winding = -1 if theirs.normals[:, 2].sum() * own.normals[:, 2].sum() < 0 else 1
                total[shared] += theirs.normals_at(along[shared]) * winding
                sharers += shared
        means = normalized(total.T.astype(np.float32)).T
        result[side] = replace(own, normals=np.where(sharers[:, None] > 1, means, own.normals))
    return result


def with_agreed_normals(mesh: Mesh, rect: Rect, rims: Mapping[GridPosition, Rim]) -> Mesh:
    """Flat faces, sharp edges and custom normals stay as they were modelled."""
    normals = mesh.normals.copy()
    for side in agreed({**rims, HERE: rim_of(mesh.positions, mesh.normals, rect)}).values():
        normals[side.vertices] = side.normals
    if (split := mesh.corner_normals) is not None:
        on_rim = (normals != mesh.normals).any(axis=1)[mesh.triangles]
        corners = split.corners[on_rim]
        vertices = mesh.triangles[on_rim]
        values = split.values.copy()
        smooth = (values[corners] * mesh.normals[vertices]).sum(axis=1) > _SMOOTH
        values[corners[smooth]] = normals[vertices[smooth]]
        split = MeshAttribute(split.corners, values)
    return replace(mesh, normals=normals, corner_normals=split)


@dataclass(frozen=True, eq=False)
class Bends:
    """Bends are what to add to a terrain's own normals along each side."""

    sides: Mapping[GridPosition, RimSide]
    # This is the share of the terrain, (down, across), over which a bend fades: that of one face.
    depths: tuple[float, float]

    @classmethod
    def between(cls, rims: Mapping[GridPosition, Rim]) -> "Bends":
        own = rims[HERE]
        sides = {name: replace(side, normals=side.normals - own[name].normals) for name, side in agreed(rims).items()}
        down, across = (_spacing(own, pair) for pair in ((WEST, EAST), (NORTH, SOUTH)))
        return cls(sides, (down, across))

    def lines(self, rows: int, columns: int) -> dict[GridPosition, Floats]:
        """Return each side's bend at so many texels, as [axis, texel].

        Faded inward and summed, they give the whole bend.
        """
        lines = {}
        for side in SIDES:
            along = np.linspace(0, 1, columns if side[0] else rows)
            bend = self.sides[side].normals_at(along).T if side in self.sides else np.zeros((3, len(along)))
            lines[side] = bend.astype(np.float32)
        # A corner would be bent twice.
        fade = self._fade(1, columns)
        for side, end in (NORTH, 0), (SOUTH, -1):
            lines[side] -= lines[WEST][:, end, None] * fade + lines[EAST][:, end, None] * fade[::-1]
        return lines

    def _fade(self, axis: int, texels: int) -> Floats:
        return np.maximum(1 - np.linspace(0, 1, texels, dtype=np.float32) / np.float32(self.depths[axis]), 0)

    def applied(self, normals: Floats) -> Floats:
        """Return a surface's normals [axis, row, column] with the bends added."""
        bent = normals.copy()
        for side, line in self.lines(normals.shape[1], normals.shape[2]).items():
            # Seen so that the side is the first row.
            inward = (bent if side[0] else bent.swapaxes(1, 2))[:, :: -sum(side)]
            fade = np.trim_zeros(self._fade(0 if side[0] else 1, inward.shape[1]))
            inward[:, : len(fade)] += line[:, None] * fade[:, None]
        return bent


def _spacing(rim: Rim, sides: tuple[GridPosition, GridPosition]) -> float:
    gaps = [np.diff(rim[side].along) for side in sides if side in rim]
    return float(np.median(np.concatenate(gaps))) if gaps else 1.0
