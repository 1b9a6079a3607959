"""A curve object's splines as lines of points, with the radius at each."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import bpy
import numpy as np
from numpy.typing import NDArray

from ...errors import TerrainError
from ...terrain.ground.transforms import transformed
from ...terrain.roads.line import Doubles
from ..data.arrays import array_of
from ..ground.mesh import world_matrix

Matrix = NDArray[np.float64]

CURVE_TYPES = ("CURVE", "CURVES")
# Points from one control point to the next. At Blender's usual 12, a long bend has corners.
_RESOLUTION = 32
# A spline with very many control points needs fewer points between them.
_MOST_TRACED = 1 << 15
_KNOTS = ("order_u", "use_endpoint_u", "use_bezier_u")
_BEZIER = ("handle_left", "co", "handle_right")
# The values of a Curves object's attribute `curve_type`.
_CATMULL_ROM, _POLY, _BEZIER_CURVE, _NURBS = range(4)
# A Curves object whose radii are all below this was drawn as hair, and they are no factors of a width.
_HAIR = 0.2


class Spline(NamedTuple):
    """Two splines of the same shape compare as equal."""

    kind: str
    cyclic: bool
    knots: tuple[object, ...]
    # 32-bit rows of a control point's coordinates, and then its radius.
    controls: bytes


def lies_on_ground(obj: bpy.types.Object) -> bool:
    return any(modifier.type == "SHRINKWRAP" and modifier.show_viewport for modifier in obj.modifiers)


def read_splines(evaluated: bpy.types.Object) -> tuple[Spline, ...]:
    """Read them after the shape keys, and the modifiers that move control points."""
    original = evaluated.original
    if original.type == "CURVES":
        return tuple(_read_curves(original.data))
    # A shrinkwrapped road would follow the ground that follows it.
    if original.mode == "EDIT" or not evaluated.is_evaluated or lies_on_ground(original):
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
    controls = _checked(spline.id_data, [*columns, array_of(points, "radius", np.float32)])
    return Spline(spline.type, spline.use_cyclic_u, tuple(getattr(spline, name) for name in _KNOTS), controls)


def _checked(data: bpy.types.ID, columns: list[NDArray]) -> bytes:
    controls = np.column_stack(columns).astype(np.float32)
    if not np.isfinite(controls).all():
        raise TerrainError(f"curve {data.name!r} has a point at no finite position")
    return controls.tobytes()


def _read_curves(data: bpy.types.Curves) -> Iterator[Spline]:
    def values(name: str, default: float, count: int) -> NDArray:
        found = data.attributes.get(name)
        return np.array([item.value for item in found.data]) if found else np.full(count, default)

    def vectors(name: str) -> NDArray:
        return array_of(data.attributes[name].data, "vector", np.float32, 3)

    count = len(data.curves)
    if not count:
        return
    positions = vectors("position")
    radii = values("radius", 1, len(positions))
    weights = values("nurbs_weight", 1, len(positions))
    if 0 < radii.max() < _HAIR:
        radii = radii / radii.max()
    kinds = values("curve_type", _CATMULL_ROM, count)
    handles = [vectors("handle_left"), vectors("handle_right")] if _BEZIER_CURVE in kinds else []
    settings = values("cyclic", 0, count), values("nurbs_order", 4, count), values("knots_mode", 0, count)
    for curve, kind, cyclic, order, mode in zip(data.curves, kinds, *settings, strict=True):
        own = slice(curve.first_point_index, curve.first_point_index + curve.points_length)
        points = positions[own]
        if kind == _CATMULL_ROM:
            around = np.pad(points, ((1, 1), (0, 0)), "wrap" if cyclic else "edge")
            step = (around[2:] - around[:-2]) / 6
            columns = [points - step, points, points + step]
        elif kind == _BEZIER_CURVE:
            columns = [handles[0][own], points, handles[1][own]]
        else:
            columns = [points, weights[own]]
        name = {_POLY: "POLY", _NURBS: "NURBS"}.get(kind, "BEZIER")
        yield Spline(
            name, bool(cyclic), (int(order), mode in (1, 3), mode in (2, 3)), _checked(data, [*columns, radii[own]])
        )


def selected_points(obj: bpy.types.Object) -> list[tuple[float, float]]:
    """Return the world X and Y of the selected control points, of the first spline that has two or more."""
    if obj.type == "CURVE":
        groups = [
            [point.co[:3] for point in spline.bezier_points if point.select_control_point]
            + [point.co[:3] for point in spline.points if point.select]
            for spline in obj.data.splines
        ]
    else:
        flags = obj.data.attributes.get(".selection")
        chosen = flags.data if flags and flags.domain == "POINT" else None
        groups = [
            [point.position[:] for point in curve.points if chosen is None or chosen[point.index].value]
            for curve in obj.data.curves
        ]
    local = np.reshape(next((group for group in groups if len(group) > 1), []), (-1, 3))
    return [(x, y) for x, y, _ in transformed(local, world_matrix(obj)).tolist()]


def traced(splines: tuple[Spline, ...], matrix: Matrix) -> list[tuple[Doubles, bool]]:
    """Return each spline's rows of X, Y, Z and radius in the world, and whether it is closed."""
    return _traced(splines, matrix.tobytes())


@lru_cache(maxsize=4096)
def _traced(splines: tuple[Spline, ...], matrix_bytes: bytes) -> list[tuple[Doubles, bool]]:
    matrix = np.frombuffer(matrix_bytes).reshape(4, 4)
    with bpy.data.temp_data() as scratch:
        tracer = scratch.objects.new("traced", scratch.curves.new("traced", "CURVE"))
        tracer.data.dimensions = "3D"
        return [(_trace(spline, matrix, tracer).astype(float), spline.cyclic) for spline in splines]


def _trace(spline: Spline, matrix: Matrix, tracer: bpy.types.Object) -> NDArray:
    is_bezier = spline.kind == "BEZIER"
    controls = np.frombuffer(spline.controls, np.float32).reshape(-1, 10 if is_bezier else 5)
    radii = controls[:, -1]
    places = [controls[:, at : at + 3] @ matrix[:3, :3].T + matrix[:3, 3] for at in ((0, 3, 6) if is_bezier else (0,))]
    if spline.kind == "POLY" or len(controls) < 2:
        return np.column_stack([places[is_bezier].astype(np.float32), radii])
    # Handles a third of the way to the neighbours' radii make the radius change evenly.
    widths = (
        [(2 * radii + np.roll(radii, 1)) / 3, radii, (2 * radii + np.roll(radii, -1)) / 3] if is_bezier else [radii]
    )
    tracer.data.splines.clear()
    copy = tracer.data.splines.new(spline.kind)
    (copy.bezier_points if is_bezier else copy.points).add(len(controls) - 1)
    for name, value in zip(_KNOTS, spline.knots, strict=True):
        setattr(copy, name, value)
    copy.use_cyclic_u = spline.cyclic
    copy.resolution_u = min(max(_MOST_TRACED // len(controls), 1), _RESOLUTION)
    results = []
    # Blender traces the line, and then the radius as if it were a line.
    for coordinates in places, [np.repeat(width[:, None], 3, axis=1) for width in widths]:
        if is_bezier:
            for name, rows in zip(_BEZIER, coordinates, strict=True):
                copy.bezier_points.foreach_set(name, rows.astype(np.float32).ravel())
        else:
            copy.points.foreach_set("co", np.column_stack([coordinates[0], controls[:, 3]]).astype(np.float32).ravel())
        results.append(array_of(tracer.to_mesh().vertices, "co", np.float32, 3))
    return np.column_stack([results[0], results[1][:, 0]])
