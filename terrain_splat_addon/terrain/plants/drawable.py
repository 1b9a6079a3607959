"""Check a level's instances, and bring them into a form that engines can draw."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ...base.limits import MAX_INSTANCES
from ...errors import TerrainError
from ..ground.transforms import determinants, sizes_of
from ..model.spec import Rect
from .kinds import Kind


def drawable(kinds: tuple[Kind, ...], placement: NDArray) -> tuple[Kind, ...]:
    """Leave out instances that have no size, and give the mirrored ones a mirrored model. A settled kind stays."""
    check_count(sum(len(kind.matrices) for kind in kinds))
    result = []
    for kind in kinds:
        if kind.drawing:
            result.append(kind)
            continue
        if not np.isfinite(kind.matrices).all():
            raise TerrainError(f"an instance of {kind.model.name!r} has a position or size that is not finite")
        kind = _with_thickness(kind)
        signs = determinants(kind.matrices) * np.linalg.det(placement)
        mirrored = kind.subset(signs < 0)
        model = replace(kind.model, mirrored=not kind.model.mirrored)
        matrices = mirrored.matrices * np.array([-1, 1, 1, 1], np.float32)
        result.append(kind if (signs > 0).all() else kind.subset(signs > 0))
        result.append(replace(mirrored, model=model, matrices=matrices))
    return tuple(kind for kind in result if len(kind.matrices) or kind.drawing)


def _with_thickness(kind: Kind) -> Kind:
    """An instance that is scaled to 0 along one axis still shows, as a water plane often is."""
    is_flat = sizes_of(kind.matrices) == 0
    numbers, axes = np.nonzero(is_flat & (is_flat.sum(axis=1, keepdims=True) == 1))
    if not len(numbers):
        return kind
    matrices = kind.matrices.copy()
    normals = np.cross(matrices[numbers, :, (axes + 1) % 3], matrices[numbers, :, (axes + 2) % 3])
    matrices[numbers, :, axes] = 1e-4 * normals / np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-30)
    return replace(kind, matrices=matrices)


def check_count(count: int) -> None:
    if count > MAX_INSTANCES:
        raise TerrainError(f"it has {count:,} plants and props, and the limit is {MAX_INSTANCES:,}; lower a density")


def nearest_rects(kind: Kind, placement: NDArray, rects: Sequence[Rect]) -> NDArray[np.intp]:
    """Return the number of the rectangle that each instance stands in or nearest to. Those are in terrain space."""
    to_terrain = np.linalg.inv(placement)
    x, y = to_terrain[:2, :3] @ kind.matrices[:, :, 3].T + to_terrain[:2, 3:]
    nearest = np.zeros(len(x), np.intp)
    least = np.full(len(x), np.inf)
    for number, rect in enumerate(rects):
        away = np.maximum.reduce([rect.x_min - x, x - rect.x_max, rect.y_min - y, y - rect.y_max])
        nearest[away < least] = number
        least = np.minimum(least, away)
    return nearest
