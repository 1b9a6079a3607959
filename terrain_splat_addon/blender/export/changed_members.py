"""Read those members of a level whose exports are not current, and no others."""

import io
import json
from collections.abc import Iterator
from dataclasses import replace

import bpy
import numpy as np

from ...base.cache import Cache, Contents, code_digest, remembered
from ...base.digest import digest_of, parts_of
from ...errors import TerrainError
from ...export.control.slot_choice import SlotNeeds
from ...export.run import cache_for
from ...pipeline import receipts
from ...pipeline.sources import LevelReading, Stored
from ...terrain.ground.surface import Floats
from ...terrain.weights.channels import LAYERS, TINT
from ...terrain.weights.grid import WeightGrid, Window
from ..data import storage
from ..levels.layout import Layout, scene_of
from ..plants.shown import scatter_objects
from .reading import LevelReader
from .scene_digest import scene_digest


def store_members(layout: Layout, reading: LevelReading) -> Iterator[tuple[str, Stored | TerrainError]]:
    """Yield each member that `reading` names. One that cannot be read has its error, and stops no other."""
    cache = cache_for(reading.use_cache, writing=True) if any(reading.folders.values()) else None
    reader = _KeyedReader(layout, reading, cache)
    members = [member for member in layout.members.values() if member.name in reading.folders]
    unchanged = {member: stored for member in members if (stored := reader.unchanged(member))}
    found = dict(unchanged)

    def read(wanted: list[bpy.types.Object]) -> Iterator[tuple[str, Stored | TerrainError]]:
        for number, member in enumerate(reader.one_at_a_time()):
            if member in wanted:
                try:
                    file = reading.scratch / str(number)
                    found[member] = Stored.of(reader.snapshot_of(member), reading.overrides, file)
                    yield member.name, found[member]
                except TerrainError as error:
                    yield member.name, error

    yield from read([member for member in members if member not in unchanged])
    # A layer that has come into use, or gone out of it, changes the arrays of all.
    layers = receipts.level_layers_digest(stored.spec for stored in found.values())
    yield from read([each for each, old in unchanged.items() if old.receipt and old.receipt.level_layers != layers])
    if len(found) > len(unchanged):
        reader.release()
    for member, stored in found.items():
        if key := reader.keys.get(member):
            receipt = receipts.Receipt(key, [layer.id for layer in stored.spec.layers], layers)
            yield member.name, replace(stored, receipt=receipt)


class _KeyedReader(LevelReader):
    """A member's key holds the whole scene but for the paint that is out of its reach. Without a cache it has none."""

    def __init__(self, layout: Layout, reading: LevelReading, cache: Cache | None) -> None:
        super().__init__(layout, reading.overrides, cache)
        members = list(layout.members.values())
        self._folders = reading.folders
        self._cache = cache
        # A stroke changes them, and each member's key has just the instances that matter to it.
        scatters = [obj for obj in scatter_objects(members[0]) if obj.type == "MESH" and not obj.data.edges]
        self._digest = scene_digest(scene_of(members[0]), members, scatters) if cache else None
        self.keys: dict[bpy.types.Object, str] = {}
        if self._digest:
            self._shared = digest_of(parts_of((code_digest(), self._digest.shared, list(self.specs.values()))))
            self.keys = {member: self._key_of(member) for member in members}

    def unchanged(self, obj: bpy.types.Object) -> Stored | None:
        key = self.keys.get(obj)
        folder = self._folders[obj.name]
        if not (self._cache and key and folder and (receipt := receipts.find(self._cache, key, folder))):
            return None
        spec = self.specs[self.layout.placements[obj].step]
        shipped = tuple(layer for layer in spec.layers if layer.id in receipt.layer_ids)
        models = tuple(kind.model for kind in self.plants_of(obj))
        return Stored(None, None, replace(spec, layers=shipped), self.grid.shapes[0], receipt, models)

    def slot_needs(self, obj: bpy.types.Object) -> SlotNeeds:
        work_out = super().slot_needs
        if not self._digest:
            return work_out(obj)

        def encoded() -> Contents:
            floors, layer_ids, *rest = work_out(obj)
            return {"needs": json.dumps([floors, sorted(layer_ids), *rest], default=np.generic.item).encode()}

        inputs = "slot needs", self._shared, obj.name, self._digest.paint[obj][LAYERS]
        floors, layer_ids, *rest = json.loads(remembered(self._cache, inputs, encoded)["needs"])
        return SlotNeeds({int(slots): floor for slots, floor in floors.items()}, set(layer_ids), *rest)

    def read_overview(self) -> Floats:
        """No stroke changes it, so the members that a stroke does not reach are not read for it."""
        work_out = super().read_overview
        if not self._digest:
            return work_out()

        def encoded() -> Contents:
            np.save(file := io.BytesIO(), work_out())
            return {"heights": file.getvalue()}

        inputs = "level heights", self._digest.shared, self.layout.identity
        return np.load(io.BytesIO(remembered(self._cache, inputs, encoded)["heights"]))

    def _key_of(self, obj: bpy.types.Object) -> str:
        step = self.layout.placements[obj].step
        own = self.grid.window_of(step, 0)
        # A small control mip spans the level.
        reach = self.grid.bounds(0) if len(self.grid.shapes) > 1 else self.member_at(step).window_read(own)
        # The tint along a border is a mean with the neighbour's, which is first resampled to this terrain's size.
        tint_reach = own.grown(3 * max(own.shape) // min(storage.shape_of(obj, TINT.name)) + 1)
        paint = list(self._paint_within(LAYERS, reach)), list(self._paint_within(TINT.name, tint_reach))
        plants = parts_of((self.plants_of(obj), self.occluders_near(obj)))
        return digest_of([self._shared, obj.name, self.slots, paint, *plants])

    def _paint_within(self, channel: str, window: Window) -> Iterator[object]:
        assert self._digest
        top, left = self.grid.first
        for (row, column), _, part in self.grid.mosaic(0).parts(window):
            member = self.layout.members[top + row, left + column]
            grid = WeightGrid(storage.shape_of(member, channel))
            # Paint of another size is resampled, which reads a little further.
            scaled = np.multiply(part.grown(2), np.tile(np.divide(grid.shape, self.grid.shapes[0]), 2))
            read = Window(*scaled.astype(int).tolist()).grown(2).intersection(grid.window)
            blocks = self._digest.paint[member][channel]
            yield member.name, [(key, blocks[key]) for key, _ in grid.block_windows(read) if key in blocks]
