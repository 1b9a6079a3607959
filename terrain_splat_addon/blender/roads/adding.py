"""Add a road, or change one."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import bpy
import numpy as np

from ...base.limits import MAX_RULES
from ...errors import TerrainError, naming
from ...export.layers.road import road_material
from ...pictures.images.resample import resample_texels
from ...pictures.images.source import ImageSource
from ...terrain.model.road import LARGEST, Road
from ...terrain.model.rule import Near, Rule
from ...terrain.model.schema import settings_of
from ...terrain.model.tables import as_scalar
from ...terrain.roads.line import Doubles
from ...terrain.roads.route import gentlest_route
from ..data import changes, storage
from ..data.contents import Group, Item, layers_of
from ..data.images import image_of
from ..data.stored_values import check_writable, read, write
from ..ground.mesh import world_matrix
from ..ground.surfaces import own_surface_of
from ..layers import edit, rules
from ..levels.layout import level_of
from . import owners
from .point_curves import curve_on_ground
from .settings import half_width_of, is_road, read_road, write_road
from .splines import CURVE_TYPES

# A new road's control points on each terrain, as shares of its width and depth, and the depth at which the road ends.
_FIRST_BENDS = ((0.0, 0.45), (0.33, 0.58), (0.67, 0.42))
_LAST_DEPTH = 0.55
# On hilly ground its way is sought in this many cells along each terrain's side.
_ROUTE_CELLS = 96
_ROAD_KEYS = frozenset(field.name for field, _ in settings_of(Road)) - {"enabled"}
# A road's own width is a multiple of its rule's distance, which so cannot be 0.
_LEAST_DISTANCE = 0.001


def add_road(obj: bpy.types.Object, layer_name: str, values: Mapping[str, Any]) -> bpy.types.Object:
    """Lay a layer over the paint along a curve, and return that. `values` are those of `near` and of a road.

    The layer is made if there is none of that name, and so is the curve if the values name no object. Where the layer
    lies along the curve already, the values that are given change.
    """
    storage.check_editable(obj)
    names = [layer.name for layer in layers_of(obj)]
    layer = edit.editable(obj, names.index(layer_name)) if layer_name in names else None
    with naming(f"terrain {obj.name!r}"):
        given = _as_near(values)
        curve = _checked_curve(edit.checked(Near(), given))
        rule = _rule_following(layer, curve)
        near = _changed_near(rule, curve, given)
    with changes.as_one(obj):
        if layer is None:
            layer_name = edit.add_layer(obj, {"name": layer_name, **_road_settings(near.along and not near.fill)}).name
        position = edit.position_of(obj, layer_name)
        curve = curve or curve_on_ground(obj, layer_name, near.points or _across(obj), cyclic=near.fill, smooth=True)
        if curve.type in CURVE_TYPES and not curve.library:
            near = _make_road(obj, curve, near, takes_width=bool(given["road"].get("level")))
        _lay(obj, position, rule, curve, near)
        obj.terrain_splat.active_layer = position
    return curve


def _as_near(values: Mapping[str, Any]) -> dict[str, Any]:
    """Return the values as a table of `near`. The shoulder and the bank go by the fade and the width, unless given."""
    near = {key: value for key, value in values.items() if key not in (*_ROAD_KEYS, "width")}
    if "width" in values:
        if "distance" in values:
            raise TerrainError("give either width or distance, which is half of it")
        near["distance"] = as_scalar("width", values["width"], float) / 2
    sizes = edit.checked(Near(), {key: near[key] for key in ("distance", "fade") if key in near})
    if 2 * sizes.distance > LARGEST:
        raise TerrainError(f"a road is at most {LARGEST:g} m wide")
    road = {"bank": 2 * sizes.distance} if "distance" in near else {}
    road |= {"shoulder": min(sizes.fade / 2, LARGEST)} if "fade" in near else {}
    return near | {"road": road | dict(near.get("road") or {}) | {key: values[key] for key in _ROAD_KEYS & {*values}}}


def _checked_curve(near: Near) -> bpy.types.Object | None:
    check_writable(near)
    curve = bpy.data.objects.get(near.object)
    if near.collection or (curve and (near.points or storage.is_terrain(curve))):
        raise TerrainError("a road follows either points or one object, which is not a terrain")
    if curve and near.road.level and (curve.type not in CURVE_TYPES or curve.library):
        raise TerrainError(f"{curve.name!r} must be a curve of this file to flatten the ground")
    return curve


def _rule_following(layer: Item | None, curve: bpy.types.Object | None) -> Group | None:
    for rule in layer.rules if layer and curve else ():
        if rule.near.object == curve or (rule.near.road_width and curve in owners.followed_by(rule.near)):
            return rule
    return None


def _changed_near(rule: Group | None, curve: bpy.types.Object | None, given: dict[str, Any]) -> Near:
    """Return the settings that the road has now, or would start with, with the given ones in their place."""
    near = read(rule.near, Near) if rule else Near(fill=_is_filled(curve), along=True)
    if curve and is_road(curve):
        near = replace(near, road=read_road(curve))
        if near.road_width or not rule:
            near = replace(near, distance=half_width_of(curve))
    return edit.checked(near, given)


def _is_filled(curve: bpy.types.Object | None) -> bool:
    return bool(curve and curve.type == "CURVE" and curve.data.dimensions == "2D" and curve.data.fill_mode != "NONE")


def _make_road(obj: bpy.types.Object, curve: bpy.types.Object, near: Near, *, takes_width: bool) -> Near:
    """Store the road's settings in its curve, and return those of its rule.

    One layer has the road's own width: the first, or the one that it was flattened for. Others keep their distance.
    """
    holders = []
    if is_road(curve) and not near.road_width:
        nears = (rule.near for layer in layers_of(obj) for rule in layer.rules)
        holders = [other for other in nears if other.road_width and curve in owners.followed_by(other)]
    if holders and not takes_width:
        before = curve.terrain_splat_road
        write_road(curve, replace(near.road, shoulder=before.shoulder, bank=before.bank), half_width_of(curve))
        return near
    for other in holders:
        if not other.collection:
            other.road_width = False
            other.distance = half_width_of(curve)
    write_road(curve, near.road, near.distance)
    owners.attach(curve, obj)
    return replace(near, road_width=True, distance=max(near.distance, _LEAST_DISTANCE))


def _lay(obj: bpy.types.Object, position: int, rule: Group | None, curve: bpy.types.Object, near: Near) -> None:
    layer = layers_of(obj)[position]
    near = replace(near, enabled=True)
    if rule:
        write(rule.near, replace(near, object=rule.near.object.name if rule.near.object else ""))
    elif near.road_width and len(layer.rules) >= MAX_RULES - 1 and (shared := _rule_like(layer, near)):
        _share(obj, shared.near, curve, layer.name)
    else:
        is_free = read(layer.settings.rule, Rule) == Rule()
        number = 0 if is_free else rules.add_rule(obj, position, {})
        write(layer.rules[number], Rule(over_paint=True, near=replace(near, object=curve.name)))


def _rule_like(layer: Item, near: Near) -> Group | None:
    """Return the layer's last rule that lays a road in the same way. The last free rule is kept for another way."""
    blank: dict[str, Any] = {"object": "", "collection": "", "points": (), "distance": 0.0, "road": Road()}
    alike = (rule for rule in reversed(layer.rules) if read(rule.near, Near, **blank) == replace(near, **blank))
    return next(alike, None)


def _share(obj: bpy.types.Object, near: Group, curve: bpy.types.Object, name: str) -> None:
    """A layer has few rules and may have hundreds of roads, so the later ones share a rule through its collection."""
    if not near.collection:
        near.collection = bpy.data.collections.new(f"{name} Roads")
        (obj.users_collection or [bpy.context.collection])[0].children.link(near.collection)
    for collection in curve.users_collection:
        collection.objects.unlink(curve)
    near.collection.objects.link(curve)


def _road_settings(along: bool) -> dict[str, Any]:
    """Return the generated road's settings, with its pictures packed into the file."""
    return {
        key: image_of(value, is_color=key == "albedo") if isinstance(value, ImageSource) else value
        for key, value in road_material(along=along).items()
    }


def _across(obj: bpy.types.Object) -> tuple[tuple[float, ...], ...]:
    """Return points that wind along the terrain's row of its level, from end to end, and round its hills."""
    members = {column: member for (row, column), member in level_of(obj).seen_from(obj).items() if row == 0}
    columns = range(min(members), max(members) + 1)
    rect = storage.rect_of(obj)
    matrix = world_matrix(obj)
    width, depth = np.linalg.norm(matrix[:3, :2], axis=0) * (rect.width, rect.depth)
    cell = depth / _ROUTE_CELLS, width / _ROUTE_CELLS
    parts = {column: _coarse_heights(member) for column, member in members.items()}
    # A gap in the level counts as ground like the terrain's own.
    heights = np.hstack([parts.get(column, parts[0])[:, int(column > columns[0]) :] for column in columns])
    if np.hypot(*np.gradient(heights, *cell)).max() <= Road.max_gradient:
        shares = [(column + x, y) for column in columns for x, y in _FIRST_BENDS] + [(columns.stop, _LAST_DEPTH)]
    else:
        shares = [(columns[0] + across, 1 - down) for down, across in gentlest_route(heights, cell) / _ROUTE_CELLS]
    local = np.array(shares) * (rect.width, rect.depth) + (rect.x_min, rect.y_min)
    return tuple((x, y, 1.0) for x, y in (local @ matrix[:2, :2].T + matrix[:2, 3]).tolist())


def _coarse_heights(obj: bpy.types.Object) -> Doubles:
    surface = own_surface_of(obj)
    return resample_texels(surface.world_axis(2, surface.window), (_ROUTE_CELLS + 1,) * 2).astype(float)
