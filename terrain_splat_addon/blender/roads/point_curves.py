"""A rule's own points become a curve object, which the artist can go on to edit."""

from collections.abc import Iterable, Iterator, Sequence
from weakref import WeakKeyDictionary

import bpy
import mathutils
import numpy as np

from ...terrain.ground.ray import point_under
from ...terrain.ground.surface import Surface
from ...terrain.model.layer import Layer
from ...terrain.model.rule import Near, Rule
from ...terrain.model.schema import Checked
from ...terrain.rules.outline import closes
from ..ground.mesh import shape_fingerprint
from ..ground.space import blender_matrix, in_metres, metres_per_unit
from ..ground.surfaces import last_surface, own_surface_of
from ..levels.layout import level_members_of
from .modifier import modifier_of
from .owners import attach
from .settings import write_road
from .splines import CURVE_TYPES

_MANY_CURVES = 8
# What the mesh was like when each surface was read. Blender reports no edit before it evaluates the scene.
_meshes: WeakKeyDictionary[Surface, object] = WeakKeyDictionary()


def lay_points(terrain: bpy.types.Object, written: Iterable[tuple[bpy.types.PropertyGroup, Checked]]) -> None:
    """Make curves for the points of layers or rules that were just stored. Rules with the same points share a curve."""
    curves = {}
    for group, model in written:
        for stored, near in _nears(group, model):
            if near.points:
                key = near.points, closes(near.points, near.fill)
                if key not in curves:
                    name = group.id_data.path_resolve(stored.path_from_id().partition("]")[0] + "]").name
                    curves[key] = curve_on_ground(terrain, name, near.points, cyclic=key[1])
                stored.object = curves[key]
            if near.road.enabled and (curve := stored.object) and curve.type in CURVE_TYPES and not curve.library:
                write_road(curve, near.road, near.distance)
                stored.road_width = near.distance > 0
                attach(curve, terrain)


def _nears(group: bpy.types.PropertyGroup, model: Checked) -> Iterator[tuple[bpy.types.PropertyGroup, Near]]:
    if isinstance(model, Rule):
        yield group.near, model.near
    elif isinstance(model, Layer):
        for stored, rule in zip((group.rule, *group.more_rules), model.rules, strict=True):
            yield stored.near, rule.near


def curve_on_ground(
    terrain: bpy.types.Object, name: str, points: Sequence[Sequence[float]], *, cyclic: bool, smooth: bool = False
) -> bpy.types.Object:
    """Make a curve through points of world X, world Y and radius. It moves with the terrain as its child."""
    surfaces = [_surface_for_new_curve(member) for member in level_members_of(terrain)]
    curve = bpy.data.curves.new(name, "CURVE")
    if cyclic and points[0] == points[-1]:
        points = points[:-1]
    curve.dimensions = "3D"
    spline = curve.splines.new("BEZIER" if smooth else "POLY")
    spline.use_cyclic_u = cyclic
    controls = spline.bezier_points if smooth else spline.points
    controls.add(len(points) - 1)
    controls.foreach_set("radius", [radius for *_, radius in points])
    # A poly spline's points have a weight as their fourth coordinate.
    places = [(x, y, _height(surfaces, x, y), 1)[: 3 if smooth else 4] for x, y, _ in points]
    controls.foreach_set("co", np.ravel(places))
    if smooth:
        _smooth(controls)
    obj = bpy.data.objects.new(name, curve)
    obj.show_in_front = True
    attach(obj, terrain)
    obj.matrix_parent_inverse @= mathutils.Matrix.Scale(1 / metres_per_unit(), 4)
    (terrain.users_collection or [bpy.context.collection])[0].objects.link(obj)
    return obj


def _surface_for_new_curve(obj: bpy.types.Object) -> Surface:
    """Evaluating the scene costs more with each road, so a long run of new roads lies on the ground as last read."""
    is_plain = obj.mode == "OBJECT" and not obj.data.shape_keys and len(obj.modifiers) == bool(modifier_of(obj))
    if not is_plain or len(bpy.data.curves) < _MANY_CURVES:
        return own_surface_of(obj)
    key = shape_fingerprint(obj, obj.data), in_metres(obj, blender_matrix(obj)).tobytes()
    surface, is_current = last_surface(obj)
    if surface is None or not is_current or _meshes.get(surface) != key:
        surface = own_surface_of(obj)
        _meshes[surface] = key
    return surface


def _smooth(controls: bpy.types.bpy_prop_collection) -> None:
    """Setting one handle has Blender work out all of them again, so the others are set in bulk."""
    automatic = bpy.types.BezierSplinePoint.bl_rna.properties["handle_left_type"].enum_items["AUTO"].value
    for name in "handle_left_type", "handle_right_type":
        controls.foreach_set(name, [automatic] * len(controls))
    controls[0].handle_left_type = "AUTO"


def _height(surfaces: Sequence[Surface], x: float, y: float) -> float:
    """Return the world height of the terrain that lies nearest."""

    def outside(surface: Surface) -> float:
        across, up, _ = surface.inverse[:3] @ (x, y, surface.matrix[2, 3], 1)
        rect = surface.rect
        return float(max(rect.x_min - across, across - rect.x_max, rect.y_min - up, up - rect.y_max))

    surface = min(surfaces, key=outside)
    return float(surface.matrix[2] @ [*surface.settled(point_under(surface, x, y)), 1])
