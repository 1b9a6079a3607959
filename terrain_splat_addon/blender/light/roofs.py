"""A cave's floor that version 0.2 separated into a terrain of its own still lies in the shade of its roof."""

from weakref import WeakKeyDictionary

import bpy
import numpy as np

from ...terrain.ground.surface import Surface, bilinear
from ...terrain.light.occluders import Occluder
from ...terrain.weights.channels import HOLE_LEVEL, HOLES
from ..data import storage
from ..ground.mesh import read_mesh
from ..ground.surfaces import own_surface_of

_KEY = "roof"
# The roof's mesh is taken up to this many of the floor's texels around the floor.
_MARGIN = 64

# Each floor's surface has here what its roof was made from, and the roof.
_known: WeakKeyDictionary[Surface, tuple[object, Occluder]] = WeakKeyDictionary()


def set_roof(floor: bpy.types.Object, roof: bpy.types.Object | None) -> None:
    floor[storage.KEY][_KEY] = roof


def roof_of(floor: bpy.types.Object) -> bpy.types.Object | None:
    roof = floor[storage.KEY].get(_KEY)
    return roof if storage.is_terrain(roof) and roof.users_scene else None


def roof_over(floor: bpy.types.Object) -> Occluder | None:
    if not (roof := roof_of(floor)):
        return None
    below = own_surface_of(floor)
    above = own_surface_of(roof)
    holes = storage.load(roof, HOLES.name)
    inputs = above, holes.revision
    if below not in _known or _known[below][0] != inputs:
        mesh = read_mesh(roof)
        to_floor = below.inverse @ above.matrix
        places = np.array(below.texel_at(*(mesh.positions @ to_floor[:2, :3].T + to_floor[:2, 3]).T))[:, mesh.triangles]
        last = np.array(below.heights.shape)[:, None] + _MARGIN
        is_near = ((places.max(axis=2) > -_MARGIN) & (places.min(axis=2) < last)).all(axis=0)
        triangles = mesh.triangles[is_near]
        centres = mesh.positions[triangles].mean(axis=1)
        is_cut = bilinear(HOLES.read(holes.grid)[0], *above.texel_at(centres[:, 0], centres[:, 1])) > HOLE_LEVEL
        matrices = above.matrix[None, :3].astype(np.float32)
        _known[below] = inputs, Occluder(mesh.positions, triangles[~is_cut], matrices)
    return _known[below][1]
