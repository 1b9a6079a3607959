"""Give the control maps of a level's member the terrains that they are solved with."""

from collections.abc import Callable

import bpy

from ...export.level.gather import Member
from ...terrain.model.export_settings import ExportSettings
from ...terrain.model.schema import AUTO
from ...terrain.rules.evaluate import base_layer
from ...terrain.weights.grid import WeightGrid
from ...views.preview.member_maps import MemberMaps, Neighbour
from .. import state
from ..data.stored_values import read
from ..ground.surfaces import own_surface_of
from ..levels.layout import Layout, layer_ids_for
from ..levels.solving import grid_of, slots_of

WeightsOf = Callable[[bpy.types.Object], WeightGrid]


def current_weights(obj: bpy.types.Object) -> WeightGrid:
    return state.own_weights_of(obj, state.spec_of(obj))


def previewed_weights(obj: bpy.types.Object) -> WeightGrid:
    """Once every preview has caught up. None keeps a linked terrain up to date."""
    return current_weights(obj) if obj.library else state.last_weights_of(obj)


def follow_level(obj: bpy.types.Object, layout: Layout, maps: MemberMaps, weights_of: WeightsOf) -> frozenset[int]:
    """Returns the session ids of the terrains read."""

    def worked_out(other: bpy.types.Object) -> tuple[bpy.types.Object, ExportSettings]:
        weights_of(other)
        return other, read(other.terrain_splat.export, ExportSettings)

    def fellow(other: bpy.types.Object) -> Neighbour:
        weights, lift = weights_of(other), float(layout.placements[other].offset[2])
        # The export refuses a layer that the two do not share.
        ids = dict.fromkeys(state.last_used_layers(other), base) | layer_ids_for(obj, other)
        return Neighbour(weights, ids, own_surface_of(other).heights, lift)

    spec = state.spec_of(obj)
    grid, step, base = grid_of(layout, spec.export), layout.placements[obj].step, base_layer(spec).id
    slots = slots_of(spec, map(worked_out, layout.members.values()))
    member = Member(grid, step, slots, maps.varied.plan.table.wishes if maps.varied else (), base)
    near = {step: layout.members[step] for step in member.steps_read(grid.window_of(step, 0))}
    maps.follow_level(member, {step: fellow(other) for step, other in near.items()})
    return frozenset(other.session_uid for other in (layout.members if spec.export.slots == AUTO else near).values())
