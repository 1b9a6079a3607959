"""A curve object's splines as lines of points, with the radius at each."""

from collections.abc import Sequence
from typing import NamedTuple

import bpy
import numpy as np
from numpy.typing import NDArray

from ...errors import TerrainError
from ...terrain.rules.outline import Points
from ..ground.mesh import array_of

Matrix = NDArray[np.float64]

# Points from one control point to the next. At Blender's usual 12, a long bend has corners.
RESOLUTION = 32
_KNOTS = ("order_u", "use_endpoint_u", "use_bezier_u")
_BEZIER = ("handle_left", "co", "handle_right")


class Spline(NamedTuple):
    """Equal for splines of the same shape."""

    kind: str
    cyclic: bool
    knots: tuple[object, ...]
    # 32-bit rows of a control point's coordinates, and then its radius.
    controls: bytes


def read_splines(evaluated: bpy.types.Object) -> tuple[Spline, ...]:
    """After the shape keys, and the modifiers that move control points."""
    original = evaluated.original
    if original.mode == "EDIT" or not evaluated.is_evaluated:
        return tuple(map(_read, original.data.splines))
    try:
        curve = evaluated.to_curve(bpy.context.evaluated_depsgraph_get(), apply_modifiers=True)
        return tuple(map(_read, curve.splines))
    finally:
        evaluated.to_curve_clear()


def _read(spline: bpy.types.Spline) -> Spline:
    if spline.type == "BEZIER":
        points = spline.bezier_points
        columns = [array_of(points, name, np.float32, 3) for name in _BEZIER]
    else:
        points = spline.points
        columns = [array_of(points, "co", np.float32, 4)]
    controls = np.column_stack([*columns, array_of(points, "radius", np.float32)])
    if not np.isfinite(controls).all():
        raise TerrainError(f"curve {spline.id_data.name!r} has a point at no finite position")
    knots = tuple(getattr(spline, name) for name in _KNOTS)
    return Spline(spline.type, spline.use_cyclic_u, knots, controls.tobytes())


def traced(splines: Sequence[Spline], matrix: Matrix) -> list[Points]:
    """In the world. Blender traces each in scratch data, with the radius in place of the height."""
    with bpy.data.temp_data() as scratch:
        return [_traced(spline, matrix, scratch) for spline in splines]


def _traced(spline: Spline, matrix: Matrix, scratch: bpy.types.BlendData) -> Points:
    controls = np.frombuffer(spline.controls, np.float32).reshape(-1, 10 if spline.kind == "BEZIER" else 5)
    radii = controls[:, -1]

    def flattened(first_column: int, heights: NDArray[np.float32]) -> Points:
        world = controls[:, first_column : first_column + 3] @ matrix[:2, :3].T + matrix[:2, 3]
        return np.column_stack([world, heights]).astype(np.float32)

    if spline.kind == "POLY" or len(controls) < 2:
        return flattened(3 if spline.kind == "BEZIER" else 0, radii)
    curve = scratch.curves.new("traced", "CURVE")
    curve.dimensions, copy = "3D", curve.splines.new(spline.kind)
    if spline.kind == "BEZIER":
        copy.bezier_points.add(len(controls) - 1)
        # Handles a third of the way to the neighbours' radii make the radius change evenly.
        heights = (2 * radii + np.roll(radii, 1)) / 3, radii, (2 * radii + np.roll(radii, -1)) / 3
        for number, name in enumerate(_BEZIER):
            copy.bezier_points.foreach_set(name, flattened(3 * number, heights[number]).ravel())
    else:
        copy.points.add(len(controls) - 1)
        copy.points.foreach_set("co", np.column_stack([flattened(0, radii), controls[:, 3]]).ravel())
    for name, value in zip(_KNOTS, spline.knots, strict=True):
        setattr(copy, name, value)
    copy.use_cyclic_u, copy.resolution_u = spline.cyclic, RESOLUTION
    mesh = scratch.objects.new("traced", curve).to_mesh()
    return array_of(mesh.vertices, "co", np.float32, 3)
