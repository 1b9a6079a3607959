"""A terrain's mesh as a Surface, read again only when it has changed."""

import zlib
from dataclasses import dataclass, replace

import bpy
import numpy as np
from bpy.app import handlers

from ...errors import naming
from ...terrain.ground.mesh import Mesh
from ...terrain.ground.raster import Raster
from ...terrain.ground.rim import rim_of
from ...terrain.ground.surface import Floats, Surface
from ...terrain.level.surfaces import MemberSurface
from ...terrain.weights.grid import Shape
from ..data import storage
from ..data.contents import layers_of
from ..handlers import Listeners
from ..levels.layout import layout_of, level_members_of
from ..roads import flattening
from .mesh import (
    evaluated_mesh,
    is_evaluated,
    is_sculpting_multires,
    read_masks,
    read_shape,
    shape_fingerprint,
    world_matrix,
)
from .space import frame_or_identity, in_metres

# Each mask is a name and a channel.
_Masks = frozenset[tuple[str, str]]


@dataclass
class _Known:
    surface: Surface | None = None
    # Cleared whenever Blender evaluates the mesh again, which it also does after a mere change of a setting.
    current: bool = False
    wanted: object = None
    shape_key: object = None
    masks_key: object = None
    # Kept while there are masks, since painting one leaves the shape as it is.
    seen_from_above: tuple[Mesh, Raster] | None = None
    # Kept while there are modifiers, since levelling a road changes only heights: the raster, after its key.
    footprint: tuple[object, Raster] | None = None
    # This is the surface among its neighbours in a level.
    joined: MemberSurface | None = None
    # These are the shape's key, and the heights at another resolution.
    heightmap: tuple[object, Floats] | None = None


_known: dict[int, _Known] = {}


def wanted_masks(obj: bpy.types.Object) -> _Masks:
    rules = [rule for layer in layers_of(obj) for rule in layer.applied_rules]
    return frozenset((rule.mask_attribute, rule.mask_channel) for rule in rules if rule.enabled and rule.mask_attribute)


def _wanted(obj: bpy.types.Object) -> tuple[object, object, _Masks]:
    return (storage.rect_of(obj), frame_or_identity(obj).tobytes()), storage.shape_of(obj), wanted_masks(obj)


def surface_of(obj: bpy.types.Object) -> Surface:
    """Return the same Surface for as long as the mesh, its placement and its neighbours in a level stay the same."""
    own = own_surface_of(obj)
    known = _known[obj.session_uid]
    if (layout := layout_of(obj)) is None:
        known.joined = None
        return own
    around = layout.around(obj)
    place = layout.place(obj)
    grounds = {step: own_surface_of(member) for step, member in around.items()}
    lifts = {step: float(layout.shift(obj, member)[2]) for step, member in around.items()}
    joined = known.joined
    if joined is None or (joined.place, joined.grounds, joined.lifts) != (place, grounds, lifts):
        joined = known.joined = MemberSurface.among(place, grounds, lifts)
    return joined


def own_surface_of(obj: bpy.types.Object) -> Surface:
    """Return the surface of the terrain's own mesh, without its neighbours."""
    storage.check_terrain(obj)
    flattening.catch_up(obj)
    known = _known.setdefault(obj.session_uid, _Known())
    wanted = _wanted(obj)
    # Sculpting moves vertices without an evaluation.
    watched = is_evaluated(obj) and obj.mode == "OBJECT"
    holds = (watched and known.current) or is_sculpting_multires(obj)
    if known.surface is None or not holds or known.wanted != wanted:
        with naming(f"terrain {obj.name!r}"), evaluated_mesh(obj) as mesh:
            known.surface = _read(known, obj, mesh, wanted[2])
        known.current = watched
        known.wanted = wanted
    if not np.array_equal(matrix := world_matrix(obj), known.surface.matrix):
        known.surface = replace(known.surface, matrix=matrix)
    return known.surface


def level_surfaces(obj: bpy.types.Object) -> list[Surface]:
    """Return the own surface of each terrain in its level."""
    return [own_surface_of(terrain) for terrain in level_members_of(obj)]


def heightmap_of(obj: bpy.types.Object, shape: Shape) -> Floats:
    surface = own_surface_of(obj)
    known = _known[obj.session_uid]
    if shape == surface.heights.shape:
        return surface.heights
    if known.heightmap is None or known.heightmap[0] != (known.shape_key, shape):
        with naming(f"terrain {obj.name!r}"), evaluated_mesh(obj) as mesh:
            known.heightmap = (known.shape_key, shape), read_shape(obj, mesh).heightmap(surface.rect, shape)
    return known.heightmap[1]


def release(obj: bpy.types.Object) -> None:
    """Free the memory. The mesh is read again when it is next wanted."""
    _known.pop(obj.session_uid, None)


def last_surface(obj: bpy.types.Object) -> tuple[Surface | None, bool]:
    """Return the surface as it was last read, and whether that still holds.

    It evaluates nothing, so drawing may call it.
    """
    known = _known.get(obj.session_uid)
    if known is None or known.surface is None:
        return None, False
    return known.surface, known.current and np.array_equal(in_metres(obj, obj.matrix_world), known.surface.matrix)


def _read(known: _Known, obj: bpy.types.Object, mesh: bpy.types.Mesh, mask_names: _Masks) -> Surface:
    rect = storage.rect_of(obj)
    texels = storage.shape_of(obj)
    shape_key = shape_fingerprint(obj, mesh), rect, texels, obj.mode == "SCULPT"
    surface, seen = (known.surface, known.seen_from_above) if shape_key == known.shape_key else (None, None)
    if surface is None or (mask_names and seen is None):
        shape = read_shape(obj, mesh)
        seen = shape, _raster(known, obj, shape)
    masks = read_masks(obj, mesh, seen[0], mask_names) if seen else {}
    masks_key = {name: zlib.crc32(mask.values.data) for name, mask in masks.items()}
    if seen and (surface is None or masks_key != known.masks_key):
        shape, raster = seen
        attributes = {name: raster.sample(mask.corners, mask.values) for name, mask in masks.items()}
        if surface is None:
            planes = raster.sample(shape.triangles, np.column_stack([shape.positions[:, 2], shape.normals]))
            rim = rim_of(shape.positions, shape.normals, rect)
            surface = Surface(rect, heights=planes[0], normals=planes[1:], overlaps=raster.overlaps, rim=rim)
        surface = replace(surface, attributes=attributes)
    known.shape_key, known.masks_key, known.seen_from_above = shape_key, masks_key, seen if mask_names else None
    assert surface is not None
    return surface


def _raster(known: _Known, obj: bpy.types.Object, shape: Mesh) -> Raster:
    rect = storage.rect_of(obj)
    texels = storage.shape_of(obj)
    if not obj.modifiers:
        known.footprint = None
        return shape.raster(rect, texels)
    key = zlib.crc32(shape.positions[:, :2].tobytes()), zlib.crc32(shape.triangles.data), rect, texels
    # Where ground overlaps, the heights decide which is seen.
    if known.footprint is None or known.footprint[0] != key or known.footprint[1].overlaps:
        known.footprint = key, shape.raster(rect, texels)
    return known.footprint[1]


@handlers.persistent
def _evaluated(_scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
    for update in depsgraph.updates:
        if update.is_updated_geometry and (known := _known.get(update.id.original.session_uid)):
            known.current = False


@handlers.persistent
def _mark_all_dirty(*_: object) -> None:
    for known in _known.values():
        known.current = False


_LISTENERS = Listeners(
    (handlers.depsgraph_update_post, _evaluated),
    (handlers.frame_change_post, _mark_all_dirty),
    (handlers.undo_post, _mark_all_dirty),
    (handlers.redo_post, _mark_all_dirty),
    forget=_known.clear,
)
register = _LISTENERS.add
unregister = _LISTENERS.remove
