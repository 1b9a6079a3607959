"""A rule's own points become a curve object, which the artist can go on to edit."""

from collections.abc import Iterable, Iterator, Sequence

import bpy
import numpy as np

from ...terrain.ground.ray import point_under
from ...terrain.model.layer import Layer
from ...terrain.model.rule import Near, Rule
from ...terrain.model.schema import Checked
from ...terrain.rules.outline import closes
from ..ground.mesh import world_matrix
from ..ground.surfaces import surface_of


def lay_points(terrain: bpy.types.Object, written: Iterable[tuple[bpy.types.PropertyGroup, Checked]]) -> None:
    """For layers or rules that were just stored in these groups. Rules with the same points share a curve."""
    curves = {}
    for group, model in written:
        for stored, near in _nears(group, model):
            if near.points:
                key = near.points, closes(near.points, near.fill)
                if key not in curves:
                    name = group.id_data.path_resolve(stored.path_from_id().partition("]")[0] + "]").name
                    curves[key] = curve_on_ground(terrain, name, near.points, cyclic=key[1])
                stored.object = curves[key]


def _nears(group: bpy.types.PropertyGroup, model: Checked) -> Iterator[tuple[bpy.types.PropertyGroup, Near]]:
    if isinstance(model, Rule):
        yield group.near, model.near
    elif isinstance(model, Layer):
        for stored, rule in zip((group.rule, *group.more_rules), model.rules, strict=True):
            yield stored.near, rule.near


def curve_on_ground(
    terrain: bpy.types.Object, name: str, points: Sequence[Sequence[float]], *, cyclic: bool, smooth: bool = False
) -> bpy.types.Object:
    """Through points of world X, world Y and radius. It is the terrain's child, so they move together."""
    surface, curve = surface_of(terrain), bpy.data.curves.new(name, "CURVE")
    if cyclic and points[0] == points[-1]:
        points = points[:-1]
    curve.dimensions, spline = "3D", curve.splines.new("BEZIER" if smooth else "POLY")
    controls, spline.use_cyclic_u = spline.bezier_points if smooth else spline.points, cyclic
    controls.add(len(points) - 1)
    for control, (x, y, radius) in zip(controls, points, strict=True):
        height = surface.matrix[2] @ [*surface.settled(point_under(surface, x, y)), 1]
        control.co[:3], control.radius = (x, y, height), radius
        if smooth:
            control.handle_left_type = control.handle_right_type = "AUTO"
    obj = bpy.data.objects.new(name, curve)
    obj.parent, obj.show_in_front = terrain, True
    obj.matrix_parent_inverse = np.linalg.pinv(world_matrix(terrain)).T.tolist()
    (terrain.users_collection or [bpy.context.collection])[0].objects.link(obj)
    return obj
