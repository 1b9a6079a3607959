"""The ground that a terrain's Geometry Nodes place as instances."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import bmesh
import bpy
import numpy as np
from mathutils import Matrix

from ..data.arrays import array_of

# A sheet with a material of its own that is smaller than this share of the terrain is a leaf or a decal.
_SMALLEST_FOREIGN_SHEET = 0.1


class Instance(NamedTuple):
    mesh: bpy.types.Mesh
    # It leads to the space of the terrain's mesh.
    matrix: Matrix
    is_ground: bool


def instances_of(evaluated: bpy.types.Object) -> list[Instance]:
    """Open sheets that face up or down are ground. Rocks and plants are closed, or stand upright."""
    if not any(modifier.type == "NODES" for modifier in evaluated.modifiers):
        return []
    to_mesh = evaluated.matrix_world.inverted_safe()
    own_size = max(np.ptp(np.array(evaluated.bound_box), axis=0))
    own_materials = {material.original for material in evaluated.data.materials if material}
    sheets: dict[int, tuple[np.ndarray, float, bool]] = {}
    found = []
    for instance in bpy.context.evaluated_depsgraph_get().object_instances:
        if instance.parent != evaluated or instance.object.type != "MESH" or not instance.object.data.polygons:
            continue
        mesh = instance.object.data
        if mesh.as_pointer() not in sheets:
            is_foreign = any(material and material.original not in own_materials for material in mesh.materials)
            sheets[mesh.as_pointer()] = *_facing(mesh), is_foreign
        facing, area, is_foreign = sheets[mesh.as_pointer()]
        matrix = to_mesh @ instance.matrix_world
        axes = np.array(matrix)[:3, :3]
        scale = np.linalg.norm(axes, axis=0)
        is_ground = abs(axes[2] / np.maximum(scale, 1e-30) @ facing) > 0.3
        if is_foreign and np.sqrt(area) * scale.max() < _SMALLEST_FOREIGN_SHEET * own_size:
            is_ground = False
        found.append(Instance(mesh, matrix, bool(is_ground)))
    return found


def _facing(mesh: bpy.types.Mesh) -> tuple[np.ndarray, float]:
    """Return the faces' mean normal, which is zero for a closed mesh, and their area."""
    normals = array_of(mesh.polygons, "normal", np.float32, 3)
    areas = array_of(mesh.polygons, "area", np.float32)
    area = float(areas.sum())
    return areas @ normals / max(area, 1e-30), area


@contextmanager
def with_instanced_ground(evaluated: bpy.types.Object, mesh: bpy.types.Mesh) -> Iterator[bpy.types.Mesh]:
    """`mesh` itself, or a temporary one that holds its instanced ground too."""
    ground = [instance for instance in instances_of(evaluated) if instance.is_ground]
    if not ground:
        yield mesh
        return
    joined = bpy.data.meshes.new("terrain_splat_instances")
    whole = bmesh.new()
    part = bmesh.new()
    try:
        whole.from_mesh(mesh)
        for instance in ground:
            part.clear()
            part.from_mesh(instance.mesh)
            part.transform(instance.matrix)
            if instance.matrix.is_negative:
                bmesh.ops.reverse_faces(part, faces=part.faces[:])
            part.to_mesh(joined)
            whole.from_mesh(joined)
        whole.to_mesh(joined)
        if name := mesh.color_attributes.default_color_name:
            joined.color_attributes.default_color_name = name
        yield joined
    finally:
        part.free()
        whole.free()
        bpy.data.meshes.remove(joined)
