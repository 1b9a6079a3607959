"""Add, change and remove a layer's rules."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import bpy

from ...errors import TerrainError, naming
from ...terrain.model.layer import Layer
from ...terrain.model.rule import Rule
from ..data import changes
from ..data.contents import Group, Item
from ..data.group_values import assign, values_of
from ..data.stored_values import check_writable, read, write
from ..library import references
from ..roads import owners
from . import edit


def _rule_at(layer: Item, position: int) -> Group:
    if not 0 <= position < len(layer.rules):
        raise TerrainError(f"layer {layer.name!r} has rules 0 to {len(layer.rules) - 1}, not {position}")
    return layer.rules[position]


def set_rule(obj: bpy.types.Object, layer_position: int, position: int, values: Mapping[str, Any]) -> None:
    layer = edit.editable(obj, layer_position)
    with changes.as_one(obj):
        edit.set_values(obj, _rule_at(layer, position), Rule, values)
        edit.stop_skipping(obj, layer, [layer.rules[position]])
        near = layer.rules[position].near
        if near.road_width and "distance" in (values.get("near") or ()):
            for curve in owners.followed_by(near):
                curve.terrain_splat_road.width = 2 * near.distance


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
    """Remove a rule, so that the later ones move up. A layer's only rule is emptied."""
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
