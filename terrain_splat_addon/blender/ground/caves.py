"""The faces of a terrain that cannot be seen from above: their sites, paint and weights, and rays that meet them."""

from dataclasses import dataclass, field
from typing import NamedTuple
from weakref import WeakKeyDictionary

import bpy
import numpy as np

from ...terrain.caves.hidden import may_hide_faces
from ...terrain.caves.sites import Sites, find_sites
from ...terrain.ground.ray import Vector
from ...terrain.ground.surface import Surface
from ...terrain.ground.transforms import transformed
from ..levels.layout import level_of
from .mesh import evaluated_mesh, is_sculpting_multires, read_masks, read_shape
from .space import frame_or_identity
from .surfaces import last_surface, own_surface_of, wanted_masks


@dataclass
class _Found:
    offset: list[float] = field(default_factory=list)
    sites: Sites | None = None


class Hit(NamedTuple):
    point: Vector
    normal: Vector


# A terrain has the same surface for as long as its mesh stays the same.
_found: WeakKeyDictionary[Surface, _Found] = WeakKeyDictionary()


def sites_of(obj: bpy.types.Object) -> Sites | None:
    surface = own_surface_of(obj)
    offset = np.array(level_of(obj).placements[obj].offset, float)
    found = _found.setdefault(surface, _Found())
    if found.offset != offset.tolist() and not is_sculpting_multires(obj):
        if surface.scale.all() and may_hide_faces(surface):
            with evaluated_mesh(obj) as mesh:
                shape = read_shape(obj, mesh)
                found.sites = find_sites(surface, shape, offset, read_masks(obj, mesh, shape, wanted_masks(obj)))
        found.offset = offset.tolist()
    return found.sites


def last_sites(obj: bpy.types.Object) -> Sites | None:
    """It evaluates nothing, so drawing may call it."""
    surface, holds = last_surface(obj)
    return _found[surface].sites if surface and holds and surface in _found else None


def ray_cast(obj: bpy.types.Object, surface: Surface, origin: Vector, direction: Vector) -> Hit | None:
    """Return where a world ray meets the mesh itself, in the world."""
    to_mesh = np.linalg.inv(frame_or_identity(obj)) @ surface.inverse
    is_hit, point, normal, _ = obj.ray_cast(transformed(origin, to_mesh), to_mesh[:3, :3] @ direction)
    if not is_hit:
        return None
    outward = np.array(normal) @ to_mesh[:3, :3]
    return Hit(transformed(np.array(point), np.linalg.inv(to_mesh)), outward / (np.linalg.norm(outward) or 1))
