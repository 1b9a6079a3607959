"""Gather the terrains that a preview's control maps are solved with."""

from collections.abc import Callable

import bpy

from ...export.level.gather import Member
from ...export.tiles.cutting import Tiling
from ...pictures.images.color import Floats
from ...pictures.images.resample import resample_texels
from ...terrain.model.export_settings import ExportSettings
from ...terrain.model.schema import AUTO
from ...terrain.rules.evaluate import base_layer
from ...terrain.weights.grid import WeightGrid
from ...views.preview.control_maps import ControlMaps
from ...views.preview.exact_solve import Neighbour, Neighbourhood
from .. import state
from ..data import storage
from ..data.stored_values import read
from ..ground.surfaces import heightmap_of, own_surface_of
from ..levels.layout import layer_ids_for, level_of
from ..levels.solving import grid_of, slots_of

WeightsOf = Callable[[bpy.types.Object], WeightGrid]


def current_weights(obj: bpy.types.Object) -> WeightGrid:
    return state.own_weights_of(obj, state.spec_of(obj))


def previewed_weights(obj: bpy.types.Object) -> WeightGrid:
    """Use this once every preview has its weights. A linked terrain has no preview, so it is read afresh."""
    return current_weights(obj) if storage.is_read_only(obj) else state.last_weights_of(obj)


def follow_level(obj: bpy.types.Object, maps: ControlMaps, weights_of: WeightsOf) -> frozenset[int]:
    """Give the maps their neighbourhood, and return the session ids of the terrains that were read."""

    def worked_out(other: bpy.types.Object) -> tuple[bpy.types.Object, ExportSettings]:
        weights_of(other)
        return other, read(other.terrain_splat.export, ExportSettings)

    def neighbour(other: bpy.types.Object) -> Neighbour:
        weights = weights_of(other)
        # The export refuses a layer that the two do not share.
        ids = dict.fromkeys(state.last_used_layers(other), member.base_layer) | layer_ids_for(obj, other)
        if not member.bakes_cliffs:
            return Neighbour(weights, ids)
        heights = own_surface_of(other).heights if level.identity else _shipped_heights(other, maps.plan.tiling)
        return Neighbour(weights, ids, heights, float(level.placements[other].offset[2]))

    spec = state.spec_of(obj)
    level = level_of(obj)
    grid = grid_of(level, spec.export)
    step = level.placements[obj].step
    slots = slots_of(spec, map(worked_out, level.members.values()))
    member = Member(grid, step, slots, maps.varied.plan.table.settings if maps.varied else (), base_layer(spec).id)
    near = {step: level.members[step] for step in member.steps_read(grid.window_of(step, 0))}
    neighbours = {step: neighbour(other) for step, other in near.items()}
    # Trying each count means solving the whole level, which is affordable only for a terrain on its own.
    measured = spec if spec.export.slots == AUTO and not level.identity else None
    maps.follow_level(Neighbourhood(member, neighbours, measured))
    return frozenset(other.session_uid for other in (level.members if spec.export.slots == AUTO else near).values())


def _shipped_heights(obj: bpy.types.Object, tiling: Tiling) -> Floats:
    """Return the heights that ship, from which the export bakes the cliffs of a terrain on its own."""
    shape = storage.heightmap_shape_of(obj)
    return resample_texels(heightmap_of(obj, shape), tiling.fitted(shape))
