"""Matrices, alone and for many instances at once."""

import numpy as np
from numpy.typing import NDArray

# This matrix leads from Blender's axes to glTF's.
Y_UP = np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]], np.float32)
# Axes whose cosine is above this are sheared.
_SQUARE = 1e-3


def scale_of(matrix: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return a 4 x 4 matrix's scale along each axis."""
    return np.linalg.norm(matrix[:3, :3], axis=0)


def transformed(points: NDArray, matrix: NDArray[np.float64]) -> NDArray:
    """Apply a 4 x 4 matrix to a point, or to points [point, axis]."""
    return points @ matrix[:3, :3].T + matrix[:3, 3]


def moved(matrices: NDArray, by: NDArray) -> NDArray[np.float32]:
    """Return [instance, 3, 4] with the 4 x 4 matrix `by` applied after each."""
    result = np.tensordot(matrices, by[:3, :3], (1, 1)).transpose(0, 2, 1)
    result[:, :, 3] += by[:3, 3]
    return np.ascontiguousarray(result, np.float32)


def with_y_up(matrices: NDArray) -> NDArray[np.float32]:
    """Return the same matrices for a model and a space that both have glTF's axes."""
    result = matrices[:, [0, 2, 1]][:, :, [0, 2, 1, 3]]
    result[:, 2] *= -1
    result[:, :, 2] *= -1
    return result


def determinants(matrices: NDArray) -> NDArray:
    return (np.cross(matrices[:, :, 0], matrices[:, :, 1]) * matrices[:, :, 2]).sum(axis=1)


def sizes_of(matrices: NDArray) -> NDArray:
    """Return the scale along each of the model's axes, as [instance, 3]."""
    return np.sqrt(np.einsum("nij,nij->nj", matrices[:, :, :3], matrices[:, :, :3]))


def is_sheared(matrices: NDArray) -> NDArray[np.bool_]:
    axes = matrices[:, :, :3] / sizes_of(matrices)[:, None]
    return np.abs(np.einsum("nij,nij->nj", axes, np.roll(axes, 1, axis=2))).max(axis=1) > _SQUARE


def quaternions_of(matrices: NDArray) -> NDArray[np.float32]:
    """Return the nearest rotations as (x, y, z, w), with the largest part positive. No matrix may mirror."""
    turns = matrices[:, :, :3] / sizes_of(matrices)[:, None]
    if (sheared := is_sheared(matrices)).any():
        left, _, right = np.linalg.svd(turns[sheared])
        turns[sheared] = left @ right
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = turns.transpose(1, 2, 0)
    # Each row is the quaternion times one of its parts. The row of the largest part is the most precise.
    rows = np.array(
        [
            [1 + xx - yy - zz, xy + yx, xz + zx, zy - yz],
            [xy + yx, 1 - xx + yy - zz, yz + zy, xz - zx],
            [xz + zx, yz + zy, 1 - xx - yy + zz, yx - xy],
            [zy - yz, xz - zx, yx - xy, 1 + xx + yy + zz],
        ]
    )
    best = rows[np.einsum("iin->in", rows).argmax(axis=0), :, np.arange(len(turns))]
    return (best / np.linalg.norm(best, axis=1, keepdims=True)).astype(np.float32)


def rotation_of(quaternion: list[float]) -> NDArray[np.float64]:
    x, y, z, w = np.divide(quaternion, np.linalg.norm(quaternion))
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    return np.eye(3) + 2 * w * cross + 2 * cross @ cross
