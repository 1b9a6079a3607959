"""The plants and props that Blender shows on a level, as meshes with the matrices of their instances."""

from array import array
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import bpy
import numpy as np

from ...terrain.ground.surface import Floats
from ...terrain.plants.drawable import check_count
from ..data import storage
from ..ground.instances import instances_of
from ..ground.mesh import is_evaluated, standing_in
from ..ground.modifier_inputs import read_by
from ..ground.space import metres_per_unit
from ..levels.layout import level_of
from .props import props_of
from .scatter_settings import is_scatter, terrains_of


class Shown(NamedTuple):
    """It refers to evaluated data, so it must not be kept."""

    # This is the scatter object or the prop.
    owner: bpy.types.Object
    name: str
    mesh: bpy.types.Mesh
    materials: list[bpy.types.Material | None]
    # These are [instance, 3, 4], to the world in metres.
    matrices: Floats
    is_prop: bool


def scatter_objects(terrain: bpy.types.Object) -> list[bpy.types.Object]:
    """Return the objects whose instances stand on the terrain's level. They may be its terrains themselves."""
    layout = level_of(terrain)
    members = set(layout.members.values())

    def belongs(obj: bpy.types.Object) -> bool:
        if not any(modifier.type in ("NODES", "PARTICLE_SYSTEM") for modifier in obj.modifiers):
            return False
        if storage.is_terrain(obj):
            return obj in members
        grounds = terrains_of(obj) if is_scatter(obj) else [obj.parent, *read_by(obj)]
        return _is_shown(obj) and not members.isdisjoint(grounds)

    return sorted(filter(belongs, layout.scene.objects if layout.scene else ()), key=lambda obj: obj.name_full)


def _is_shown(obj: bpy.types.Object) -> bool:
    """Artists hide plants in the viewport while they paint, and those still render."""
    renders = not obj.hide_render and not all(collection.hide_render for collection in obj.users_collection)
    return bool(obj.visible_get() or (renders and obj.name in bpy.context.view_layer.objects))


@contextmanager
def shown_on(terrain: bpy.types.Object) -> Iterator[list[Shown]]:
    scatters = scatter_objects(terrain)
    props = props_of(terrain)
    owners = list(dict.fromkeys([*scatters, *props]))
    if not owners:
        yield []
        return
    hidden = [obj for obj in owners if not (is_evaluated(obj) and obj.visible_get())]
    with standing_in(hidden) as stand_ins:
        depsgraph = bpy.context.evaluated_depsgraph_get()
        visible = dict(zip(hidden, stand_ins, strict=True))
        evaluated = {visible.get(obj, obj).evaluated_get(depsgraph): obj for obj in owners}
        yield [*_instances(depsgraph, evaluated, scatters), *_own_meshes(evaluated, set(props))]


def _materials(obj: bpy.types.Object) -> list[bpy.types.Material | None]:
    return [slot.material and slot.material.original for slot in obj.material_slots]


def _own_meshes(owners: dict[bpy.types.Object, bpy.types.Object], props: set[bpy.types.Object]) -> Iterator[Shown]:
    """What a scatter object's nodes have realized is one mesh, which ships as a prop does."""
    for evaluated, owner in owners.items():
        if owner.type != "MESH" or storage.is_terrain(owner) or not evaluated.data.polygons:
            continue
        is_hidden = owner.instance_type != "NONE" and not owner.show_instancer_for_render
        if (owner in props or not owner.data.polygons or is_scatter(owner)) and not is_hidden:
            matrices = np.array(evaluated.matrix_world, np.float32)[None, :3] * np.float32(metres_per_unit())
            yield Shown(owner, owner.name, evaluated.data, _materials(evaluated), matrices, is_prop=True)


def _instances(
    depsgraph: bpy.types.Depsgraph, owners: dict[bpy.types.Object, bpy.types.Object], scatters: list[bpy.types.Object]
) -> Iterator[Shown]:
    found = depsgraph.object_instances
    count = len(found)
    check_count(count - len(depsgraph.objects))
    matrices = np.empty((count, 4, 4), np.float32)
    found.foreach_get("matrix_world", matrices.ravel())
    groups: list[Shown | None] = []
    numbers: dict[object, int] = {}
    labels = array("i")
    # This loop runs a million times, so it asks Blender for as little as it can.
    for each in found:
        key = each.parent, each.instance_object, each.object.data
        if (number := numbers.get(key)) is None:
            number = numbers[key] = len(groups)
            owner = owners.get(each.parent)
            obj = each.object
            if owner and obj.type == "MESH" and obj.data.polygons:
                groups.append(Shown(owner, obj.name, obj.data, _materials(obj), matrices, owner not in scatters))
            else:
                groups.append(None)
        labels.append(number)
    order = np.argsort(labels, kind="stable")
    for group, chosen in zip(groups, np.split(order, np.cumsum(np.bincount(labels))[:-1]), strict=True):
        if group and storage.is_terrain(group.owner):
            evaluated = next(each for each, owner in owners.items() if owner == group.owner)
            is_ground = [each.is_ground for each in instances_of(evaluated) if each.mesh == group.mesh]
            chosen = chosen[~np.array(is_ground)] if is_ground else chosen
        if group and len(chosen):
            placed = matrices[chosen, :, :3].transpose(0, 2, 1) * np.float32(metres_per_unit())
            yield group._replace(matrices=np.ascontiguousarray(placed))
