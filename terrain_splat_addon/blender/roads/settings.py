"""A road's settings, which its curve holds in `Object.terrain_splat_road`."""

from collections.abc import Sequence
from dataclasses import replace

import bpy
import numpy as np
from bpy import props

from ...terrain.model.road import LARGEST, Road
from ..data import changes
from ..data.properties import annotations_of
from ..data.stored_values import read, write
from ..ground.space import blender_matrix, in_metres
from .splines import CURVE_TYPES, Matrix


def _changed(group: bpy.types.PropertyGroup, _context: bpy.types.Context) -> None:
    changes.announce(group.id_data)


_WIDTH = props.FloatProperty(
    name="Width (m)",
    description="Set the width of the road. A point's radius multiplies it",
    default=6,
    min=0,
    max=LARGEST,
    options=set(),
    update=_changed,
)
_RoadGroup = type(
    "TerrainSplatRoad", (bpy.types.PropertyGroup,), {"__annotations__": annotations_of(Road) | {"width": _WIDTH}}
)


def is_road(obj: bpy.types.ID | None) -> bool:
    return isinstance(obj, bpy.types.Object) and obj.type in CURVE_TYPES and obj.terrain_splat_road.enabled


def half_width_of(curve: bpy.types.Object) -> float:
    # The shortest decimal of the 32-bit value is what was typed.
    return float(str(np.float32(curve.terrain_splat_road.width))) / 2


def read_road(curve: bpy.types.Object, matrix: Matrix | None = None) -> Road:
    """Return it with its stretches' ends in the world. They are stored in the curve's space, and so move with it."""
    return _moved(read(curve.terrain_splat_road, Road), _flat(curve, matrix))


def write_road(curve: bpy.types.Object, road: Road, half_width: float) -> None:
    write(curve.terrain_splat_road, _moved(replace(road, enabled=True), np.linalg.pinv(_flat(curve))))
    curve.terrain_splat_road.width = 2 * half_width


def _flat(curve: bpy.types.Object, matrix: Matrix | None = None) -> Matrix:
    matrix = in_metres(curve, blender_matrix(curve)) if matrix is None else matrix
    return matrix[np.ix_([0, 1, 3], [0, 1, 3])]


def _moved(road: Road, flat: Matrix) -> Road:
    def moved(point: Sequence[float]) -> tuple[float, float]:
        x, y = (flat[:2] @ [*point, 1]).tolist()
        return x, y

    stretches = [replace(each, start=moved(each.start), end=moved(each.end)) for each in road.stretches]
    return replace(road, stretches=tuple(stretches)) if stretches else road


def register() -> None:
    bpy.utils.register_class(_RoadGroup)
    bpy.types.Object.terrain_splat_road = props.PointerProperty(
        type=_RoadGroup, name="Road", description="How this curve shapes the ground"
    )


def unregister() -> None:
    del bpy.types.Object.terrain_splat_road
    bpy.utils.unregister_class(_RoadGroup)
