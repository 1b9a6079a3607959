"""Format 2 gave each terrain a modifier for each road that flattened it. Their settings move to the roads' curves."""

import bpy

from ...terrain.model.road import LARGEST, Road
from ..data.contents import layers_of
from ..data.storage import is_read_only
from ..ground.space import metres_per_unit
from . import modifier, owners
from .settings import is_road, write_road

# On the node group: the curve that it flattened under.
_CURVE = "terrain_splat_curve"


def move_roads_to_curves(obj: bpy.types.Object) -> None:
    """Move the settings. A modifier that no rule goes with, or that is of another file, stays and works by itself."""
    if is_read_only(obj):
        return
    nears = [rule.near for layer in layers_of(obj) for rule in layer.rules if rule.near.object]
    for old in obj.modifiers.values():
        if old.type != "NODES" or not (tree := old.node_group):
            continue
        curve = tree.get(_CURVE)
        own = [near for near in nears if near.object == curve]
        if not own or curve.library:
            continue
        if not is_road(curve):
            flat_width, bank = (min(_input(old, name) * metres_per_unit(), LARGEST) for name in ("Distance", "Bank"))
            near = min(own, key=lambda near: abs(near.distance + near.fade / 2 - flat_width))
            near.road_width = 0 < near.distance <= flat_width
            half_width = near.distance if near.road_width else flat_width
            is_on = old.show_viewport or old.show_render
            road = Road(level=is_on, shoulder=flat_width - half_width, bank=bank, refine=False)
            write_road(curve, road, half_width)
            owners.attach(curve, obj)
        if not modifier.modifier_of(obj):
            modifier.add_modifier(obj)
            obj.modifiers.move(len(obj.modifiers) - 1, obj.modifiers.values().index(old))
        # Its node group goes at the next save. This can run in a depsgraph handler, where freeing it crashes Blender.
        obj.modifiers.remove(old)


def _input(old: bpy.types.Modifier, name: str) -> float:
    identifier = old.node_group.interface.items_tree[name].identifier
    # Before Blender 5.2 the inputs are custom properties.
    inputs = getattr(getattr(old, "properties", None), "inputs", None)
    return float(getattr(inputs, identifier).value if inputs else old[identifier])
