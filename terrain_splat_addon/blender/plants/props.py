"""The objects that ship with a level. Any of its terrains may name a collection of them."""

from collections.abc import Mapping
from typing import Any

import bpy

from ...errors import TerrainError, naming
from ...terrain.model.shipping import Shipping
from ...terrain.model.tables import as_scalar, updated
from ..data import storage
from ..data.stored_values import read, write
from ..levels.layout import level_of


def holders_of(terrain: bpy.types.Object) -> list[bpy.types.Object]:
    """Return the terrains of its level that name a collection."""
    return [each for each in level_of(terrain).members.values() if each.terrain_splat_props.collection]


def props_of(terrain: bpy.types.Object) -> list[bpy.types.Object]:
    """Return the props of the terrain's level. One that is hidden in both the viewport and renders is none."""
    found = (obj for holder in holders_of(terrain) for obj in holder.terrain_splat_props.collection.all_objects)
    shown = (obj for obj in found if not obj.hide_render or (obj.visible_get() and obj.display_type == "TEXTURED"))
    return sorted({obj for obj in shown if not storage.is_terrain(obj)}, key=lambda obj: obj.name_full)


def colliding_props(terrain: bpy.types.Object) -> set[bpy.types.Object]:
    groups = (holder.terrain_splat_props for holder in holders_of(terrain))
    return {obj for group in groups if group.colliders for obj in group.collection.all_objects}


def set_props(terrain: bpy.types.Object, collection: bpy.types.Collection | str | None, colliders: bool) -> None:
    """Make this the one collection of the terrain's level."""
    if isinstance(collection, str):
        if collection not in bpy.data.collections:
            raise TerrainError(f"there is no collection named {collection!r}")
        collection = bpy.data.collections[collection]
    if collection is not None and (not isinstance(collection, bpy.types.Collection) or collection.is_embedded_data):
        raise TerrainError(f"the props must be a collection other than the scene's own, not {collection!r}")
    colliders = as_scalar("colliders", colliders, bool)
    holders = [terrain, *holders_of(terrain)]
    for holder in holders:
        storage.check_editable(holder)
    for holder in holders:
        holder.terrain_splat_props.collection = None
    terrain.terrain_splat_props.collection = collection
    terrain.terrain_splat_props.colliders = colliders


def shipping_of(obj: bpy.types.Object) -> Shipping:
    return read(obj.terrain_splat_shipping, Shipping)


def set_shipping(obj: bpy.types.Object, values: Mapping[str, Any]) -> None:
    if not isinstance(obj, bpy.types.Object):
        raise TerrainError(f"expected a scatter object or a prop, not {obj!r}")
    with naming(f"object {obj.name!r}"):
        write(obj.terrain_splat_shipping, updated(shipping_of(obj), values))
