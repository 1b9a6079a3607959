"""Read the plants and props of a level for an export."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import bpy
import numpy as np
from numpy.typing import NDArray

from ...errors import TerrainError, naming
from ...terrain.ground.surface import Floats
from ...terrain.ground.transforms import determinants
from ...terrain.plants.kinds import Kind, Model
from ..data import storage
from ..ground.mesh import world_matrix
from ..ground.modifier_inputs import check_modifier_inputs, fault_of, read_by
from ..levels.layout import level_of
from . import casting, follow
from .models import glb_of
from .props import colliding_props, holders_of, props_of, shipping_of
from .shown import Shown, scatter_objects, shown_on

# Pieces whose matrices keep one relation to within this, in the model's units, are parts of one plant.
_RIGID = 2e-3
_SAMPLE = 200

Pieces = list[tuple[Shown, np.ndarray]]


def kinds_on(terrain: bpy.types.Object) -> tuple[Kind, ...]:
    """Return the plants and props of the terrain's whole level. Alike ones are one kind."""
    for member in level_of(terrain).members.values():
        follow.refresh(member)
    _check_sources(terrain)
    colliding = colliding_props(terrain)
    alike: dict[object, list[Kind]] = {}
    key = casting.key_of(terrain)
    with shown_on(terrain) as shown:
        casting.remember(key, shown)
        for pieces in _whole_plants(shown):
            first = pieces[0][0]
            with naming(f"{'prop' if first.is_prop else 'plant'} {first.name!r}"):
                model = Model(first.name, glb_of(pieces))
            shipping = shipping_of(first.owner)
            if first.is_prop and first.owner in colliding:
                shipping = replace(shipping, collider=True)
            kind = Kind(model, first.matrices, shipping, first.is_prop)
            alike.setdefault((kind.is_prop, model.key, repr(shipping)), []).append(kind)
    kinds = [replace(each[0], matrices=np.concatenate([kind.matrices for kind in each])) for each in alike.values()]
    if kinds and (sharers := _sharers(terrain)):
        members = level_of(terrain).members.values()
        kinds = [kind.subset(_is_over(members, kind.matrices) | ~_is_over(sharers, kind.matrices)) for kind in kinds]
    return tuple(sorted(kinds, key=lambda kind: (kind.is_prop, kind.model.name, kind.model.key)))


def _sharers(terrain: bpy.types.Object) -> list[bpy.types.Object]:
    """Return the terrains outside its level that have some of the same props or scatter objects."""
    members = level_of(terrain).members.values()
    own = {*scatter_objects(terrain), *props_of(terrain)}
    others = (obj for obj in bpy.context.scene.objects if storage.is_terrain(obj) and obj not in members)
    return [obj for obj in others if not own.isdisjoint([*scatter_objects(obj), *props_of(obj)])]


def _is_over(terrains: Iterable[bpy.types.Object], matrices: Floats) -> NDArray[np.bool_]:
    found = np.zeros(len(matrices), bool)
    for obj in terrains:
        inverse = np.linalg.pinv(world_matrix(obj))
        places = matrices[:, :, 3] @ inverse[:2, :3].T + inverse[:2, 3]
        rect = storage.rect_of(obj)
        found |= ((places >= rect[:2]) & (places <= rect[2:])).all(axis=1)
    return found


def _check_sources(terrain: bpy.types.Object) -> None:
    """Blender passes over what is missing, and would show fewer plants."""
    for holder in holders_of(terrain):
        collection = holder.terrain_splat_props.collection
        for each in collection, *collection.children_recursive:
            if fault := fault_of(each):
                raise TerrainError(f"the props need the collection {fault}")
    for obj in dict.fromkeys([*scatter_objects(terrain), *props_of(terrain)]):
        if storage.is_terrain(obj):
            continue
        with naming(f"object {obj.name!r}"):
            check_modifier_inputs(obj, "it would not ship whole")
            for modifier in obj.modifiers:
                if modifier.type == "NODES" and modifier.show_render and not modifier.show_viewport:
                    raise TerrainError(
                        f"modifier {modifier.name!r} is off in the viewport but on for renders; turn it on to ship "
                        "it, or off for renders to leave it out"
                    )
            for node in read_by(obj):
                if getattr(node, "type", "") in ("OBJECT_INFO", "COLLECTION_INFO") and _is_empty(node.inputs[0]):
                    raise TerrainError(
                        f"its node {node.name!r} has lost the {node.inputs[0].name.lower()} that it reads"
                    )


def _is_empty(socket: bpy.types.NodeSocket) -> bool:
    return not (socket.is_linked or socket.default_value)


def _whole_plants(shown: list[Shown]) -> Iterator[Pieces]:
    """A tree may be a trunk and a crown that always go together. As one model they are also thinned together."""
    by_count: dict[object, list[Pieces]] = {}
    # The lowest piece gives the plant its origin.
    for piece in sorted(shown, key=lambda piece: (round(float(piece.matrices[:, 2, 3].mean()), 3), piece.name)):
        plants = by_count.setdefault((piece.owner, len(piece.matrices)), [])
        for plant in plants if len(piece.matrices) > 1 else ():
            if (matrix := _fixed_relation(plant[0][0], piece)) is not None:
                plant.append((piece, matrix))
                break
        else:
            plants.append([(piece, np.eye(4))])
    return (plant for plants in by_count.values() for plant in plants)


def _fixed_relation(base: Shown, piece: Shown) -> np.ndarray | None:
    """Return the piece's matrix in the base's space, if that is the same for all their instances."""
    step = 1 + len(base.matrices) // _SAMPLE
    first, second = (each.matrices[::step].astype(np.float64) for each in (base, piece))
    if not determinants(first).all():
        return None
    second[:, :, 3] -= first[:, :, 3]
    relations = np.linalg.solve(first[:, :, :3], second)
    relation = np.median(relations, axis=0).round(4) + 0.0
    if np.abs(relations - relation).max() > _RIGID * max(1, np.abs(relation).max()):
        return None
    return np.vstack([relation, [0, 0, 0, 1]])
