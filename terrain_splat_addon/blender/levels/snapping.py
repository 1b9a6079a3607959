"""Bring terrains that were placed by hand exactly onto a level's grid."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import bpy
import numpy as np

from ...terrain.level.fit import unlikeness
from ..data import storage
from .layout import layout_of, set_matrix, transform_of

# A terrain that is further from a place than this share of its side was not meant to lie there.
_REACH = 0.1


@contextmanager
def snapped(terrains: Sequence[bpy.types.Object]) -> Iterator[dict[str, float]]:
    """Yield the metres that each terrain was moved, by name. They move back if the block fails.

    A level's terrains stay where they are. With no level among them, the first one stays.
    """
    for obj in terrains:
        storage.check_editable(obj)
    bpy.context.view_layer.update()
    reference = transform_of(next(filter(layout_of, terrains), terrains[0]))
    sides = np.array([reference.rect.width, reference.rect.depth])
    before = {obj: obj.matrix_basis.copy() for obj in terrains if not layout_of(obj)}
    moved = {}
    try:
        for obj in before:
            own = transform_of(obj)
            if not own.scale.all() or unlikeness(reference, own):
                continue
            places = reference.way_to(own)[:2] / sides
            miss = places.round() - places
            shift = reference.matrix[:3, :2] @ (miss * sides)
            if places.round().any() and np.abs(miss).max() <= _REACH and np.linalg.norm(shift) > own.tolerance:
                matrix = own.matrix.copy()
                matrix[:3, 3] += shift
                set_matrix(obj, matrix)
                moved[obj.name] = float(np.linalg.norm(shift))
        yield moved
    except Exception:
        for obj, basis in before.items():
            obj.matrix_basis = basis
        raise
