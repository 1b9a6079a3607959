"""What the members of a level are solved with, which the export and the preview must take alike."""

from collections.abc import Iterable

import bpy

from ...export.control.slot_choice import SlotNeeds, allowed_loss, choose_slots
from ...export.level.gather import Grid, mip_shapes
from ...terrain.ground.transforms import scale_of
from ...terrain.model.export_settings import ExportSettings
from ...terrain.model.schema import AUTO
from ...terrain.model.spec import TerrainSpec
from .. import state
from ..data import storage
from ..ground.mesh import world_matrix
from ..ground.surfaces import own_surface_of
from .layout import Layout, level_of


def grid_of(layout: Layout, settings: ExportSettings) -> Grid:
    # All values come from one member, so that rounding is the same for all.
    first = next(iter(layout.members.values()))
    rect = storage.rect_of(first)
    (x, y, z) = scale_of(world_matrix(first)).tolist()
    shapes = mip_shapes(storage.shape_of(first), settings)
    return Grid(frozenset(layout.members), (rect.depth * y, rect.width * x), shapes, z)


def slots_of(spec: TerrainSpec, members: Iterable[tuple[bpy.types.Object, ExportSettings]]) -> int:
    """Only "auto" goes through `members`, whose weights must each be worked out by the time it is reached."""
    if spec.export.slots != AUTO:
        return spec.export.slots
    return choose_slots([slot_needs_of(obj, settings) for obj, settings in members])[0]


def slot_needs_of(obj: bpy.types.Object, settings: ExportSettings) -> SlotNeeds:
    """Describe the terrain's weights as they were last worked out."""
    steep = False
    if state.spec_of(obj).bakes_cliffs:
        grid = grid_of(level_of(obj), settings)
        steep = grid.has_steep_face(grid.in_metres(own_surface_of(obj).heights, 0, 0))
    return SlotNeeds(state.last_floors(obj), state.last_used_layers(obj), allowed_loss(settings), steep)
