"""The spaces of a terrain, and Blender's unit of length.

A terrain's rectangle, paint and heights lie in the object space that it had when it was made, which the rest of the
add-on calls object space. Applying a transform or setting the origin gives the mesh new coordinates. The terrain's
frame leads from those back to the old ones, so that no paint is ever resampled.
"""

import bpy
import mathutils
import numpy as np
from numpy.typing import NDArray

from ...terrain.ground.transforms import transformed
from ..data import storage
from ..data.arrays import array_of

Matrix = NDArray[np.float64]

_FRAME = "frame"
# This is the object's matrix and a few of its vertices, as they were after the last edit.
_POSE = "terrain_splat_pose"
_POSE_VERTICES = 12
# Coordinates may be off by this share of their size, since Blender keeps them in single precision.
_TOLERANCE = 2e-6


def metres_per_unit() -> float:
    units = bpy.context.scene.unit_settings
    # Single precision would make 0.01 a little less.
    return 1.0 if units.system == "NONE" else float(f"{units.scale_length:.6g}")


def in_metres(obj: bpy.types.Object, matrix: mathutils.Matrix) -> Matrix:
    """Convert the object's Blender matrix to one that leads from the terrain's space to the world in metres."""
    placed = np.array(matrix, np.float64)
    if (frame := frame_of(obj)) is not None:
        placed = placed @ np.linalg.inv(frame)
    placed[:3] *= metres_per_unit()
    return placed


def in_units(obj: bpy.types.Object, placed: Matrix) -> Matrix:
    """Return the inverse of `in_metres`."""
    matrix = placed @ frame_or_identity(obj)
    matrix[:3] /= metres_per_unit()
    return matrix


def blender_matrix(obj: bpy.types.Object) -> mathutils.Matrix:
    """`matrix_world` lags behind a script's changes, and is never set for an object that is disabled."""
    if obj.constraints or (obj.parent and obj.parent_type != "OBJECT"):
        return obj.matrix_world
    return blender_matrix(obj.parent) @ obj.matrix_parent_inverse @ obj.matrix_basis if obj.parent else obj.matrix_basis


def frame_of(obj: bpy.types.Object) -> Matrix | None:
    """Return the matrix from the mesh's coordinates to the terrain's, or None if they are the same."""
    if not storage.is_terrain(obj):
        return None
    stored = obj[storage.KEY].get(_FRAME)
    frame = None if stored is None else np.reshape(stored, (4, 4))
    if (applied := _applied_since_pose(obj)) is None:
        return frame
    return applied if frame is None else frame @ applied


def frame_or_identity(obj: bpy.types.Object) -> Matrix:
    frame = frame_of(obj)
    return np.eye(4) if frame is None else frame


def store_frame(obj: bpy.types.Object, frame: Matrix | None) -> None:
    """Store it together with the present pose, from which the next applied transform will be told."""
    if frame is None:
        obj[storage.KEY].pop(_FRAME, None)
    else:
        obj[storage.KEY][_FRAME] = frame.ravel().tolist()
    obj[_POSE] = _pose_of(obj)


def has_new_frame(obj: bpy.types.Object) -> bool:
    return _applied_since_pose(obj) is not None


def has_new_pose(obj: bpy.types.Object) -> bool:
    return _POSE not in obj or obj[_POSE].to_list() != _pose_of(obj)


def _pose_of(obj: bpy.types.Object) -> list[float]:
    """The matrix, the count of vertices, and the coordinates of some."""
    vertices = obj.data.vertices
    count = len(vertices)
    # Steps of the golden ratio fall in time with no row of a grid.
    indices = [int(step * 0.6180339887 % 1 * count) for step in range(_POSE_VERTICES if count else 0)]
    points = [value for index in indices for value in vertices[index].co]
    return [*(value for row in blender_matrix(obj) for value in row), float(count), *points]


def _applied_since_pose(obj: bpy.types.Object) -> Matrix | None:
    """Return the matrix from the mesh's coordinates to the stored pose's, if only an applied transform parts them."""
    if (stored := obj.get(_POSE)) is None:
        return None
    before = stored.to_list()
    now = _pose_of(obj)
    if before[17:] == now[17:] or before[16] != now[16]:
        return None
    old_matrix, new_matrix = (np.reshape(pose[:16], (4, 4)) for pose in (before, now))
    old, new = (np.reshape(pose[17:], (-1, 3)) for pose in (before, now))
    if not np.linalg.det(old_matrix) or not np.linalg.det(new_matrix):
        return None
    if before[:16] == now[:16]:
        # Geometry to Origin moves the mesh and leaves the object where it is.
        change = np.eye(4)
        change[:3, 3] = (old - new).mean(axis=0)
    else:
        change = np.linalg.solve(old_matrix, new_matrix)
    distance = np.abs(np.linalg.solve(old_matrix[:3, :3], old_matrix[:3, 3])).max()
    slack = _TOLERANCE * (np.abs(old).max() + np.abs(change[:3, 3]).max() + distance)
    if not np.abs(transformed(new, change) - old).max() <= slack:
        return None
    if before[:16] == now[:16] and not _is_centred(obj.data):
        return None
    # Rounding must not tilt a terrain that was only scaled or turned.
    change[:3, :3] *= np.abs(change[:3, :3]) > 1e-6 * np.linalg.norm(change[:3, :3], axis=0)
    return change


def _is_centred(mesh: bpy.types.Mesh) -> bool:
    """Tell whether the origin is at the vertices' mean, or at the middle of their bounds."""
    points = array_of(mesh.attributes["position"].data, "vector", np.float32, 3)
    centres = points.mean(axis=0, dtype=np.float64), (points.min(axis=0) + points.max(axis=0)) / 2
    return any(np.abs(centre).max() <= 1e-4 * np.abs(points).max() for centre in centres)
