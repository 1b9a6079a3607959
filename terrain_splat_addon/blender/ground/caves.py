"""Ground that lies under other ground, and so shares its paint."""

import bmesh
import bpy
import numpy as np
from numpy.typing import NDArray

from ...errors import TerrainError
from ...terrain.ground.ray import Vector
from ...terrain.ground.surface import Surface
from ..data import storage
from ..levels.layout import erase_record
from ..light.roofs import set_roof
from ..paint import repaint
from .space import frame_or_identity, transformed
from .surfaces import surface_of

# Of the terrain's width: how far off a face a ray starts, so as not to meet that face.
_CLEARANCE = 1e-5
_UP = np.array([0.0, 0.0, 1.0])


def is_covered_at(obj: bpy.types.Object, surface: Surface, origin: Vector, direction: Vector) -> bool | None:
    """Whether there is ground above the spot that a world ray meets, or None if it meets none."""
    way = surface.inverse[:3, :3] @ direction
    hit, point, normal, _ = _ray_cast(obj, surface.inverse[:3] @ np.append(origin, 1), way)
    if not hit:
        return None
    outward = -np.sign(np.dot(normal, way)) * np.array(normal)
    return _has_roof(obj, np.array(point) + outward * (_CLEARANCE * surface.rect.width))


def _ray_cast(obj: bpy.types.Object, origin: Vector, way: Vector) -> tuple[bool, Vector, Vector, int]:
    """Blender's `ray_cast`, in the terrain's space."""
    frame = frame_or_identity(obj)
    to_mesh = np.linalg.inv(frame)
    hit, point, normal, face = obj.ray_cast(transformed(origin, to_mesh), to_mesh[:3, :3] @ way)
    normal = np.array(normal) @ to_mesh[:3, :3]
    return hit, transformed(np.array(point), frame), normal / (np.linalg.norm(normal) or 1), face


def _has_roof(obj: bpy.types.Object, point: Vector) -> bool:
    return _ray_cast(obj, point, _UP)[0]


def separate_floors(obj: bpy.types.Object) -> bpy.types.Object:
    """Move the floors under other ground into a new terrain, which starts with the same layers, rules and paint."""
    storage.check_editable(obj)
    if obj.mode != "OBJECT" or any(modifier.show_viewport for modifier in obj.modifiers):
        raise TerrainError(f"terrain {obj.name!r}: to separate its floors, go to Object Mode and apply its modifiers")
    floors = _floor_faces(obj, surface_of(obj))
    if not floors.any():
        raise TerrainError(f"terrain {obj.name!r} has no face that lies under other ground")
    floor = obj.copy()
    floor.name, floor.data = f"{obj.name} floor", obj.data.copy()
    floor.terrain_splat.export_folder = ""
    erase_record(floor)
    set_roof(floor, obj)
    if obj.data.users > 1:
        obj.data = obj.data.copy()
    _remove_faces(obj.data, floors)
    _remove_faces(floor.data, ~floors)
    for collection in obj.users_collection:
        collection.objects.link(floor)
    repaint.refit(floor, stretch=False)
    return floor


def _floor_faces(obj: bpy.types.Object, surface: Surface) -> NDArray[np.bool_]:
    faces = obj.data.polygons
    centres, normals = np.empty((2, len(faces), 3), np.float32)
    areas = np.empty(len(faces), np.float32)
    for name, values in ("center", centres), ("normal", normals), ("area", areas):
        faces.foreach_get(name, values.ravel())
    frame = frame_or_identity(obj)
    centres = transformed(centres, frame)
    normals = normals @ np.linalg.inv(frame[:3, :3])
    normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-20)
    # Most of any terrain faces the sky, whichever way its faces are wound.
    upward = normals[:, 2] * np.sign(areas @ normals[:, 2])
    clearance = _CLEARANCE * surface.rect.width
    depths = surface.height_at(centres[:, 0], centres[:, 1]) - centres[:, 2]
    # The texels only narrow the search, as they can bridge a narrow gully.
    floors = (upward > 0.05) & (depths > min(surface.texel_size) / surface.scale[2] / 2)
    for face in np.flatnonzero(floors):
        start, lift = centres[face], np.array([0, 0, clearance / upward[face]])
        # The centre of a bent face can lie beneath the face itself.
        _, point, _, met = _ray_cast(obj, start + lift, _UP)
        floors[face] = _has_roof(obj, np.array(point) + lift) if met == face else met >= 0
    return floors


def _remove_faces(mesh: bpy.types.Mesh, removed: NDArray[np.bool_]) -> None:
    editable = bmesh.new()
    editable.from_mesh(mesh)
    faces = [face for face, gone in zip(editable.faces, removed.tolist(), strict=True) if gone]
    bmesh.ops.delete(editable, geom=faces, context="FACES")
    editable.to_mesh(mesh)
    editable.free()
    mesh.update()
