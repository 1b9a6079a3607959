"""Read terrains for an export. A member of a level comes with its surroundings, and in the level's space."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cache, cached_property, partial
from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

from ...base.cache import Cache
from ...errors import naming
from ...export.control.slot_choice import SlotNeeds, choose_slots
from ...export.level.agreement import check_layers, check_settings
from ...export.level.gather import Member, member_of, vicinity_of, with_agreed_border
from ...export.level.space import in_level_space
from ...export.plants.fitting import settled
from ...pictures.images.resample import resample_texels
from ...terrain.ground.surface import Floats
from ...terrain.level.place import HERE, GridPosition
from ...terrain.level.surroundings import Surroundings
from ...terrain.light.heights import VOID
from ...terrain.light.occluders import Occluder
from ...terrain.light.scene import within_reach
from ...terrain.model.overrides import overridden
from ...terrain.model.schema import AUTO
from ...terrain.model.spec import TerrainSpec
from ...terrain.plants.drawable import drawable, nearest_rects
from ...terrain.plants.kinds import Kind
from ...terrain.snapshot import TerrainSnapshot
from ...terrain.weights.channels import TINT
from ...terrain.weights.grid import Patch, WeightGrid, Window
from ...terrain.weights.resample import resampled
from .. import state
from ..ground import surfaces
from ..ground.surfaces import own_surface_of
from ..levels.layout import Layout, layout_of
from ..levels.solving import grid_of, slot_needs_of
from ..light.scene import LevelGround, occluders_of
from ..plants.reading import kinds_on


def snapshot_to_export(obj: bpy.types.Object, overrides: Mapping[str, Any]) -> TerrainSnapshot:
    """Read one terrain. It must be exported with the same `overrides`."""
    layout = layout_of(obj)
    if layout:
        return LevelReader(layout, overrides).snapshot_of(obj)
    with naming(f"terrain {obj.name!r}"):
        plants = kinds_on(obj)
    return replace(state.snapshot_of(obj), plants=plants)


class LevelReader:
    def __init__(self, layout: Layout, overrides: Mapping[str, Any], disk_cache: Cache | None = None) -> None:
        self.layout = layout
        self.overrides = overrides
        self.specs = {step: self._spec_of(member) for step, member in layout.members.items()}
        spec = next(iter(self.specs.values()))
        with naming(f"level {layout.name!r}"):
            for other in self.specs.values():
                check_settings(spec, other)
        self.grid = grid_of(layout, spec.export)
        self.ground = LevelGround(layout)
        # A preview or a brush uses these members' weights, and would only have to derive them again.
        self._in_use = set(filter(state.has_weights, layout.members.values()))
        with naming(f"level {layout.name!r}"):
            self._plants = self._read_plants(spec, disk_cache)
        # Far members are read for these alone, which are small.
        self._small_weights: dict[GridPosition, list[WeightGrid]] = {}
        self._small_heights: dict[GridPosition, list[Floats]] = {}

    def one_at_a_time(self) -> Iterator[bpy.types.Object]:
        """Yield the members row by row, and free what the export has derived for the rows that it is done with."""
        for (row, _), member in self.layout.members.items():
            for (earlier_row, _), earlier in self.layout.members.items():
                if earlier_row < row - 1 and earlier not in self._in_use:
                    state.release(earlier)
                # The rules of the row before read the ground of the row before that.
                if earlier_row < row - 2 and earlier not in self._in_use:
                    surfaces.release(earlier)
            yield member

    def release(self) -> None:
        """Free all that the export has derived, so that the solver can have its memory."""
        for member in set(self.layout.members.values()) - self._in_use:
            state.release(member)
            surfaces.release(member)

    def snapshot_of(self, obj: bpy.types.Object) -> TerrainSnapshot:
        placement = self.layout.placements[obj]
        spec = self.specs[placement.step]
        level_heights = self.ground.around(obj, self._overview) if spec.light.is_baked else None
        snapshot = replace(state.snapshot_of(obj), level_heights=level_heights, plants=self.plants_of(obj))
        snapshot = replace(snapshot, occluders=tuple(self.occluders_near(obj)))
        mips = []
        member = self.member_at(placement.step)
        for mip in range(len(self.grid.shapes)):
            weights_at, heights_at = cache(partial(self._weights, mip)), cache(partial(self._heights, mip))
            readers = partial(self._read_weights, spec, weights_at), partial(_read_heights, heights_at)
            with naming(f"level {self.layout.name!r}"):
                mips.append(vicinity_of(member, mip, *readers))
        snapshot = replace(snapshot, tint=self._tint(obj), surroundings=Surroundings(tuple(mips), self.slots))
        return in_level_space(snapshot, placement.offset, self.ground.matrix)

    def _read_plants(self, spec: TerrainSpec, disk_cache: Cache | None) -> list[tuple[Kind, NDArray[np.intp]]]:
        """Return the level's kinds, each with the number of the member that each instance stands on."""
        placement = self.ground.placement
        kinds = drawable(kinds_on(next(iter(self.layout.members.values()))), placement)
        rects = [self.ground.rect_of(member) for member in self.layout.members.values()]
        return [
            (kind, nearest_rects(kind, placement, rects)) for kind in settled(kinds, placement, spec.export, disk_cache)
        ]

    def plants_of(self, obj: bpy.types.Object) -> tuple[Kind, ...]:
        """Every member has all the level's kinds, if with no instance, so that all agree on the shared models."""
        number = list(self.layout.members.values()).index(obj)
        return tuple(kind.subset(members == number) for kind, members in self._plants)

    def occluders_near(self, obj: bpy.types.Object) -> list[Occluder]:
        """A tree whose shadow cannot reach a member does not outdate its export."""
        if not self.specs[self.layout.placements[obj].step].light.is_baked or not (found := occluders_of(obj)):
            return []
        lowest = float(self._overview[self._overview > VOID].min())
        return within_reach(found, self.ground.matrix, self.ground.rect_of(obj), lowest)

    @cached_property
    def _overview(self) -> Floats:
        return self.read_overview()

    def read_overview(self) -> Floats:
        """Return the whole level's heights, which shade every member."""
        return self.ground.overview(self.one_at_a_time())

    def _spec_of(self, obj: bpy.types.Object) -> TerrainSpec:
        spec = state.spec_of(obj)
        with naming(f"terrain {obj.name!r}"):
            return overridden(spec, self.overrides)

    def member_at(self, step: GridPosition) -> Member:
        return member_of(self.grid, step, self.specs[step], self.slots)

    @cached_property
    def slots(self) -> int:
        spec = next(iter(self.specs.values()))
        if spec.export.slots != AUTO:
            return spec.export.slots
        return choose_slots([self.slot_needs(member) for member in self.one_at_a_time()])[0]

    def slot_needs(self, obj: bpy.types.Object) -> SlotNeeds:
        spec = self.specs[self.layout.placements[obj].step]
        state.own_weights_of(obj, spec)
        return slot_needs_of(obj, spec.export)

    def _weights(self, mip: int, step: GridPosition) -> WeightGrid:
        if mip == 0:
            member = self.layout.members[step]
            return resampled(state.own_weights_of(member, self.specs[step]), self.grid.shapes[0])
        if step not in self._small_weights:
            full = self._weights(0, step)
            self._small_weights[step] = [resampled(full, shape) for shape in self.grid.shapes[1:]]
        return self._small_weights[step][mip - 1]

    def _heights(self, mip: int, step: GridPosition) -> Floats:
        if mip == 0:
            member = self.layout.members[step]
            return self.grid.in_metres(own_surface_of(member).heights, self.layout.placements[member].offset[2])
        if step not in self._small_heights:
            full = self._heights(0, step)
            self._small_heights[step] = [resample_texels(full, shape) for shape in self.grid.shapes[1:]]
        return self._small_heights[step][mip - 1]

    def _read_weights(
        self, spec: TerrainSpec, weights_at: Callable[[GridPosition], WeightGrid], step: GridPosition, window: Window
    ) -> Patch:
        ids, planes = weights_at(step).read(window)
        present = planes.any(axis=(1, 2))
        check_layers(spec, self.specs[step], ids[present].tolist())
        return Patch(ids[present], planes[present])

    def _tint(self, obj: bpy.types.Object) -> WeightGrid | None:
        painted = {step: state.paint_of(member, TINT.name) for step, member in self.layout.around(obj).items()}
        if not any(each.blocks for each in painted.values()):
            return None
        tint = with_agreed_border(painted[HERE], painted, cache(lambda at: resampled(painted[at], painted[HERE].shape)))
        return tint if tint.blocks else None


def _read_heights(heights_at: Callable[[GridPosition], Floats], step: GridPosition, window: Window) -> Floats:
    return heights_at(step)[window.slices]
