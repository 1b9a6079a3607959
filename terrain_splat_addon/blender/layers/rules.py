"""Add and remove a layer's rules, and set up a road."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import bpy
import numpy as np

from ...errors import TerrainError, naming
from ...export.layers.road import road_material
from ...pictures.images.source import ImageSource
from ...terrain.model.layer import Layer
from ...terrain.model.rule import Near, Rule
from ..data import changes, storage
from ..data.contents import Group, Item, layers_of
from ..data.group_values import assign, values_of
from ..data.images import image_of
from ..data.stored_values import check_writable, read, write
from ..ground.mesh import world_matrix
from ..levels.layout import level_members_of
from ..library import references
from ..roads import flattening
from ..roads.point_curves import curve_on_ground
from . import edit

# A new road's control points, as shares of the terrain's width and depth.
_FIRST_BENDS = ((0.0, 0.45), (0.33, 0.58), (0.67, 0.42), (1.0, 0.55))


def _rule_at(layer: Item, position: int) -> Group:
    if not 0 <= position < len(layer.rules):
        raise TerrainError(f"layer {layer.name!r} has rules 0 to {len(layer.rules) - 1}, not {position}")
    return layer.rules[position]


def set_rule(obj: bpy.types.Object, layer_position: int, position: int, values: Mapping[str, Any]) -> None:
    layer = edit.editable(obj, layer_position)
    with changes.as_one(obj):
        edit.set_values(obj, _rule_at(layer, position), Rule, values)
        edit.stop_skipping(obj, layer, [layer.rules[position]])


def add_rule(obj: bpy.types.Object, layer_position: int, values: Mapping[str, Any]) -> int:
    """Returns the new rule's position."""
    layer = edit.editable(obj, layer_position).settings
    with naming(references.label(obj)):
        before = read(layer, Layer)
        check_writable(replace(before, more_rules=(*before.more_rules, edit.checked(Rule(), values))), before)
    with changes.as_one(layer.id_data):
        layer.more_rules.add()
        set_rule(obj, layer_position, len(layer.more_rules), values)
    return len(layer.more_rules)


def remove_rule(obj: bpy.types.Object, layer_position: int, position: int) -> None:
    """The later ones move up. A layer's only rule is emptied."""
    item = edit.editable(obj, layer_position)
    _rule_at(item, position)
    layer = item.settings
    with changes.as_one(layer.id_data):
        if not layer.more_rules:
            write(layer.rule, Rule())
            return
        if position == 0:
            assign(layer.rule, values_of(layer.more_rules[0]))
        layer.more_rules.remove(max(position - 1, 0))
        layer.id_data.update_tag(refresh={"OBJECT"})


def add_road(obj: bpy.types.Object, layer_name: str, values: Mapping[str, Any], *, level: bool) -> bpy.types.Object:
    """Lay a layer over the paint along a curve, and return that. `values` are those of `near`.

    The layer is made if there is none of that name, and so is the curve if the values name no object.
    """
    storage.check_editable(obj)
    names = [layer.name for layer in layers_of(obj)]
    if layer_name in names:
        edit.editable(obj, names.index(layer_name))
    with naming(f"terrain {obj.name!r}"):
        near = edit.checked(Near(), values)
        check_writable(near)
        curve = bpy.data.objects.get(near.object)
        if near.collection or (curve and (near.points or storage.is_terrain(curve))):
            raise TerrainError("a road follows either points or one object, which is not a terrain")
        if curve and level:
            flattening.check_levels(curve)
    with changes.as_one(obj):
        if layer_name not in names:
            layer_name = edit.add_layer(obj, {"name": layer_name, **_road_settings()}).name
        position = edit.position_of(obj, layer_name)
        layer = layers_of(obj)[position]
        is_free = read(layer.settings.rule, Rule) == Rule()
        rule = _rule_at(layer, 0 if is_free else add_rule(obj, position, {}))
        points = near.points or _across(obj)
        curve = curve or curve_on_ground(obj, layer_name, points, cyclic=near.fill, smooth=True)
        write(rule, Rule(over_paint=True, near=replace(near, enabled=True)))
        rule.near.object = curve
        obj.terrain_splat.active_layer = position
        if level:
            for terrain in level_members_of(obj):
                flattening.level_under(terrain, curve, near.distance + near.fade / 2, 2 * near.distance)
    return curve


def _road_settings() -> dict[str, Any]:
    """Return the generated road's settings, with its pictures packed into the file."""
    return {
        key: image_of(value, is_color=key == "albedo") if isinstance(value, ImageSource) else value
        for key, value in road_material().items()
    }


def _across(obj: bpy.types.Object) -> tuple[tuple[float, ...], ...]:
    rect, matrix = storage.rect_of(obj), world_matrix(obj)
    local = np.array(_FIRST_BENDS) * (rect.width, rect.depth) + (rect.x_min, rect.y_min)
    return tuple((x, y, 1.0) for x, y in (local @ matrix[:2, :2].T + matrix[:2, 3]).tolist())
