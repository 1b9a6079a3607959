"""The plants and props that cast into a level's baked light. They are read again only when an object has changed."""

from typing import NamedTuple

import bpy
import numpy as np
from bpy.app.handlers import persistent

from ...base.digest import digest_of, parts_of
from ...terrain.light.occluders import Occluder
from ...terrain.plants.measures import casts_shadow
from ...terrain.plants.shade import LEAF_TRANSMISSION
from ..data.arrays import array_of
from ..ground.mesh import is_standing_in
from ..handlers import Listeners
from .material_nodes import has_transparency
from .props import props_of, shipping_of
from .shown import Shown, scatter_objects, shown_on


class _Read(NamedTuple):
    # They are kept by their digests, so that an unchanged one stays the same object.
    occluders: dict[str, Occluder]
    is_current: bool


# These are the scatter objects and props, each with its shadow setting.
Key = tuple[tuple[int, str], ...]
_read: dict[Key, _Read] = {}
_KEPT = 4


def key_of(terrain: bpy.types.Object) -> Key:
    """It must be taken before hidden objects get their stand-ins."""
    owners = *scatter_objects(terrain), *props_of(terrain)
    return tuple((obj.session_uid, obj.terrain_splat_shipping.shadow) for obj in owners)


def plant_occluders(terrain: bpy.types.Object) -> tuple[Occluder, ...]:
    if not (key := key_of(terrain)):
        return ()
    # This reports any edits that are pending.
    bpy.context.evaluated_depsgraph_get()
    if key not in _read or not _read[key].is_current:
        with shown_on(terrain) as shown:
            remember(key, shown)
    return tuple(_read[key].occluders.values())


def remember(key: Key, shown: list[Shown]) -> None:
    before = _read.pop(key, _Read({}, False)).occluders
    found = {digest_of(parts_of(occluder)): occluder for each in shown for occluder in _occluders(each)}
    for oldest in list(_read)[:-_KEPT]:
        del _read[oldest]
    _read[key] = _Read({digest: before.get(digest, found[digest]) for digest in sorted(found)}, True)


def _occluders(shown: Shown) -> list[Occluder]:
    mesh = shown.mesh
    positions = array_of(mesh.vertices, "co", np.float32, 3)
    triangles = array_of(mesh.loop_triangles, "vertices", np.int32, 3)
    shipping = shipping_of(shown.owner)
    if not np.isfinite(positions).all() or not casts_shadow(shipping, positions, triangles, shown.matrices):
        return []
    slots = array_of(mesh.loop_triangles, "material_index", np.int32)
    is_leaf = np.array([has_transparency(material) for material in shown.materials or [None]]).take(slots, mode="clip")
    parts = (triangles[~is_leaf], 0.0), (triangles[is_leaf], LEAF_TRANSMISSION)
    return [Occluder(positions, part, shown.matrices, transmission) for part, transmission in parts if len(part)]


@persistent
def _outdate(*_arguments: object) -> None:
    _read.update({key: read._replace(is_current=False) for key, read in _read.items()})


@persistent
def _updated(_scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
    if _read and not is_standing_in():
        objects = (update for update in depsgraph.updates if isinstance(update.id, bpy.types.Object))
        if any(update.is_updated_geometry or update.is_updated_transform for update in objects):
            _outdate()


_handlers = bpy.app.handlers
_LISTENERS = Listeners(
    (_handlers.depsgraph_update_post, _updated),
    *((each, _outdate) for each in (_handlers.load_post, _handlers.undo_post, _handlers.redo_post)),
    (_handlers.frame_change_post, _outdate),
)
register = _LISTENERS.add
unregister = _LISTENERS.remove
