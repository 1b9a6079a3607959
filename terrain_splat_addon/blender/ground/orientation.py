"""Ground that is level in the world but on its side in its own space, as importing a Y-up file leaves it."""

import bpy
import numpy as np
from mathutils import Matrix

from ...errors import TerrainError
from ..data import storage
from .mesh import evaluated_mesh, read_shape, world_matrix
from .space import in_units

SIDEWAYS = "has a rotation that is not applied, as after importing a Y-up file, so paint would fall on it from the side"


def is_sideways(obj: bpy.types.Object) -> bool:
    """Tell whether the faces look along the object's X or Y axis, and that axis is up. A wall's faces do not."""
    axes = world_matrix(obj)[:3, :3]
    up = int(np.argmax(np.abs(axes[2]) / np.maximum(np.linalg.norm(axes, axis=0), 1e-30)))
    if up == 2:
        return False
    with evaluated_mesh(obj) as mesh:
        shape = read_shape(obj, mesh)
    first, second, third = (shape.positions * np.linalg.norm(axes, axis=0))[shape.triangles.T]
    areas = np.cross(second - first, third - first)
    # The slopes of open ground cancel out, however steep. On a closed block all faces do.
    net, whole = np.abs(areas.sum(axis=0)), np.abs(areas).sum(axis=0)
    seen = net if net.max() > 0.01 * whole.max() else whole
    return bool(seen[up] > 1.05 * seen[2])


def check_upright(obj: bpy.types.Object) -> None:
    if is_sideways(obj):
        raise TerrainError(
            f"object {obj.name!r} {SIDEWAYS}; apply the rotation first (Object > Apply > Rotation), "
            "or let From Selected Mesh do it"
        )


def apply_rotation(obj: bpy.types.Object) -> None:
    """Turn the mesh instead of the object. Unlike Blender's own operator, this takes in a parent's rotation too."""
    if obj.mode != "OBJECT" or storage.is_read_only(obj) or obj.data.library:
        raise TerrainError(f"object {obj.name!r} must be a mesh of this file, in Object Mode, to apply its rotation")
    world = Matrix(in_units(obj, world_matrix(obj)).tolist())
    size = abs(world.determinant()) ** (1 / 3)
    if not size:
        raise TerrainError(f"object {obj.name!r} is scaled to nothing along an axis")
    turn = (world.to_3x3() * (1 / size)).to_4x4()
    if obj.data.users > 1:
        obj.data = obj.data.copy()
    obj.data.transform(turn, shape_keys=True)
    if turn.is_negative:
        obj.data.flip_normals()
    obj.data.update()
    obj.matrix_world = Matrix.Translation(world.translation) @ Matrix.Scale(size, 4)
    for child in obj.children:
        child.matrix_parent_inverse = turn @ child.matrix_parent_inverse
