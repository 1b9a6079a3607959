"""Bring the previews up to date, a step at a time or all at once.

Each preview's `stale` is the one record of what it lacks. `triggers` marks parts there, and `step` works them off.
"""

import math
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

import bpy

from ...errors import TerrainError
from ...terrain.brushes.cave_canvas import CaveCanvas
from ...terrain.ground.surface import Surface
from ...terrain.weights.grid import WeightGrid, Window
from ...views.preview import background
from ...views.preview.stale import Part, Stale
from .. import state
from ..data import storage
from ..data.contents import layers_of
from ..data.properties import pointed_at
from ..light.settings import light_of
from ..plants import follow as plants
from ..plants.scatter_settings import scatters_on
from . import pictures, weight_nodes
from .baking import ground_of
from .members import WeightsOf, current_weights, follow_level, previewed_weights
from .sync import Preview

# Weights are dear to work out, so they wait for a drag or a run of strokes to pause this long.
PAUSE = 0.2
# These parts follow an edit, so they are tried again after a failure. The others wait until they have succeeded.
_EDITED = Part.LOOK, Part.TEXTURES, Part.WEIGHTS


@dataclass
class Followed:
    preview: Preview = field(default_factory=Preview)
    # The brush is drawing into the preview, which is ahead of the stored paint.
    in_stroke: bool = False
    # This says why the last update stopped. Nothing is tried again before the next edit.
    failure: str = ""
    # Before this time a stroke does not upload a channel again, so that a large picture cannot hold up the dabs.
    next_upload: float = 0.0
    # The weights depend on the objects and collections with these session ids.
    watched: frozenset[int] = frozenset()
    # The control maps are solved with the terrains that have these session ids.
    solved_with: frozenset[int] = frozenset()
    # The other previews have been told of this shape.
    ground: Surface | None = None

    @property
    def stale(self) -> Stale:
        return self.preview.stale

    def awaits(self, part: Part) -> bool:
        return part in self.stale and (part in _EDITED or not self.failure)

    def mark_weights_dirty(self, pause_share: float = 1) -> None:
        self.stale.mark(Part.WEIGHTS, pause=pause_share * PAUSE)

    def mark_edited(self) -> None:
        self.stale.mark(Part.LOOK)
        self.mark_weights_dirty()


# The keys are session ids, which outlive undo.
followed: dict[int, Followed] = defaultdict(Followed)


def _is_previewed(obj: bpy.types.Object) -> bool:
    """A linked terrain shows what its own file holds."""
    return storage.is_terrain(obj) and not storage.is_read_only(obj)


def terrains() -> list[bpy.types.Object]:
    return [obj for obj in bpy.data.objects if _is_previewed(obj) and obj.users]


@contextmanager
def _reporting(obj: bpy.types.Object, entry: Followed) -> Iterator[None]:
    """Handlers and timers have nobody to raise to, so the sidebar tells."""
    told = problem(obj), is_loading(obj)
    try:
        yield
    except TerrainError as error:
        entry.failure = str(error)
        entry.stale.clear(*_EDITED)
    if (problem(obj), is_loading(obj)) != told:
        for window in bpy.context.window_manager.windows:
            for area in window.screen.areas:
                area.tag_redraw()


def problem(obj: bpy.types.Object) -> str:
    """Say why the preview is not all that the settings ask for, with a line for each cause."""
    entry = followed.get(obj.session_uid)
    return "\n".join(filter(None, [entry.failure, *entry.preview.problems])) if entry else ""


def refresh(*objects: bpy.types.Object) -> None:
    """Make the previews if need be, and bring them exactly up to date now. Trouble is told by `problem`."""
    # A level's terrains are each read once, however many of the others they border.
    weights_of = cache(current_weights)
    for obj in filter(_is_previewed, objects):
        entry = followed[obj.session_uid]
        with _reporting(obj, entry):
            _catch_up(obj, entry, with_weights=True, exactly_with=weights_of)
            weight_nodes.follow(obj)
            plants.advance(obj, math.inf)
            entry.in_stroke = False
            entry.stale.clear(*_EDITED, Part.PLANTS)
    for obj in filter(_is_previewed, objects):
        # Each was baked from the shapes that the others have now.
        followed[obj.session_uid].stale.clear(Part.LIGHT)


def follow_stroke(obj: bpy.types.Object, weights: WeightGrid, *windows: Window) -> None:
    """Draft the control maps after dabs that changed `weights` inside these windows."""
    entry = followed[obj.session_uid]
    if not entry.in_stroke and any(map(entry.awaits, _EDITED)):
        with _reporting(obj, entry):
            entry.stale.clear(*_EDITED)
            _catch_up(obj, entry, with_weights=True)
    entry.in_stroke = True
    # The dabs need the processor, and would most likely outdate the job.
    background.cancel()
    if windows and (maps := entry.preview.maps) and maps.plan.shape == weights.shape and not entry.failure:
        maps.follow_dab(weights, *windows)


def follow_cave_stroke(obj: bpy.types.Object, canvas: CaveCanvas) -> None:
    """Show the dabs in a cave. A large one skips frames, so that half of the time is left for the brush."""
    started = time.monotonic()
    entry = followed[obj.session_uid]
    if started >= entry.next_upload and not entry.failure:
        entry.preview.follow_caves(obj, canvas.layers.weights(canvas.paint))
        entry.preview.upload(obj, tag=False)
        entry.next_upload = 2 * time.monotonic() - started


def show_stroke(obj: bpy.types.Object) -> None:
    """Upload what a stroke has drafted. Call it once a frame."""
    preview = followed[obj.session_uid].preview
    if preview.maps and preview.maps.changed:
        # Tagging the images would have EEVEE translate the whole material again.
        preview.upload(obj, tag=False)


def show_channel_stroke(obj: bpy.types.Object, channel: str, paint: WeightGrid) -> None:
    """Show a stroke on a channel other than the layers. Call it once a frame."""
    started = time.monotonic()
    entry = followed[obj.session_uid]
    entry.preview.unstored = {channel: paint}
    entry.in_stroke = True
    if started >= entry.next_upload and not entry.failure:
        with _reporting(obj, entry):
            entry.preview.show_unstored(obj)
        ended = time.monotonic()
        entry.next_upload = ended + min(ended - started, PAUSE)


def show_plant_stroke(scatter: bpy.types.Object, unstored: dict[bpy.types.Object, WeightGrid]) -> None:
    """Show a stroke of the plant brush on these terrains. Call it once a frame."""
    started = time.monotonic()
    entries = [followed[obj.session_uid] for obj in unstored]
    for entry in entries:
        entry.in_stroke = True
    if entries and started >= entries[0].next_upload:
        plants.show_stroke(scatter, unstored)
        ended = time.monotonic()
        # Blender takes about as long again to make the instances, and the dabs should have most of the time.
        entries[0].next_upload = ended + 4 * (ended - started)


def end_stroke(obj: bpy.types.Object) -> None:
    """Call this after the paint was stored, or the stroke cancelled."""
    entry = followed[obj.session_uid]
    entry.in_stroke = False
    entry.preview.unstored = {}
    entry.mark_edited()


def is_loading(obj: bpy.types.Object) -> bool:
    """Tell whether the preview still shows the layers as they were, while their pictures are read."""
    return obj.session_uid in followed and Part.TEXTURES in followed[obj.session_uid].stale


def shown_slots(obj: bpy.types.Object) -> int | None:
    """Return the slot count that the preview draws with, once there is one."""
    entry = followed.get(obj.session_uid)
    return entry.preview.maps.slots if entry and entry.preview.maps else None


def lag(obj: bpy.types.Object) -> str:
    """Say why the preview does not yet show the terrain as it is. During a stroke there is nothing to say."""
    entry = followed.get(obj.session_uid)
    if entry is None or entry.in_stroke:
        return ""
    if entry.failure:
        return "it has stopped; see the sidebar"
    return next((_STEPS[part].doing for part in Part if part in entry.stale), "")


def step() -> bool:
    """Do the next piece of waiting work, and tell whether there was any.

    A part is brought up to date in every preview before the next part is begun, since it may read the neighbours'.
    """
    shown = {obj: followed[obj.session_uid] for obj in terrains()}
    for gone in followed.keys() - {obj.session_uid for obj in shown}:
        del followed[gone]
    if any(entry.in_stroke for entry in shown.values()):
        return False
    for obj, entry in shown.items():
        settings = obj.terrain_splat_preview
        shows_active = (settings.solo or settings.view == "layer") and not entry.failure and not is_loading(obj)
        if shows_active and entry.preview.active_layer != obj.terrain_splat.active_layer:
            entry.stale.mark(Part.LOOK)
    for part in Part:
        if waiting := {obj: entry.stale.due_at(part) for obj, entry in shown.items() if entry.awaits(part)}:
            obj = min(waiting, key=waiting.__getitem__)
            if shown[obj].stale.is_due(part):
                with _reporting(obj, shown[obj]):
                    _STEPS[part].run(obj, shown[obj])
            return True
    background.cancel()
    return False


def _follow_edits(obj: bpy.types.Object, entry: Followed) -> None:
    with_weights = entry.stale.is_due(Part.WEIGHTS)
    # They are cleared first, so that a fault is met once and not at every tick.
    entry.stale.clear(Part.LOOK, Part.TEXTURES)
    if with_weights:
        entry.stale.clear(Part.WEIGHTS)
    if not entry.preview.has_layers(obj):
        entry.stale.mark(Part.TEXTURES, Part.WEIGHTS)
        return
    _catch_up(obj, entry, with_weights=with_weights)
    if with_weights:
        weight_nodes.follow(obj)
        if scatters_on(obj):
            entry.stale.mark(Part.PLANTS)


def _load_textures(obj: bpy.types.Object, entry: Followed) -> None:
    """The old look stays until the pictures are there."""
    if entry.preview.load_layers():
        _follow_edits(obj, entry)


def _place_plants(obj: bpy.types.Object, entry: Followed) -> None:
    if plants.advance(obj):
        entry.stale.clear(Part.PLANTS)


def _follow_neighbours(obj: bpy.types.Object, entry: Followed, weights_of: WeightsOf = previewed_weights) -> None:
    entry.stale.clear(Part.NEIGHBOURS)
    if maps := entry.preview.maps:
        entry.solved_with = follow_level(obj, maps, weights_of)


def _solve_slots(obj: bpy.types.Object, entry: Followed) -> None:
    maps = entry.preview.maps
    assert maps
    if maps.solve_in_background():
        entry.preview.settle(obj, maps)
        entry.preview.upload(obj, whole=bool(maps.mip_shapes))


def _bake_detail(obj: bpy.types.Object, entry: Followed) -> None:
    entry.preview.bake_detail(obj)
    entry.preview.upload(obj)


def _bake_light(obj: bpy.types.Object, entry: Followed) -> None:
    entry.preview.bake_light(obj)
    entry.preview.upload(obj)


def _mark_light(obj: bpy.types.Object, entry: Followed) -> None:
    """Mark the light of a terrain's whole level as stale, since its shape shades all of it. A stroke bakes nothing."""
    if not light_of(obj).is_baked:
        return
    entry.stale.mark(Part.LIGHT)
    if (ground := ground_of(obj)) is not entry.ground:
        entry.ground = ground
        for other in followed.values():
            other.stale.mark(Part.LIGHT)


class _Step(NamedTuple):
    # It is called at each tick until it has cleared its part. Slow work goes to `background`.
    run: Callable[[bpy.types.Object, Followed], None]
    # The viewport says this meanwhile.
    doing: str


_STEPS = {
    Part.LOOK: _Step(_follow_edits, "working out the weights"),
    Part.TEXTURES: _Step(_load_textures, "reading the layers' textures"),
    Part.WEIGHTS: _Step(_follow_edits, "working out the weights"),
    Part.PLANTS: _Step(_place_plants, "placing the plants"),
    Part.NEIGHBOURS: _Step(_follow_neighbours, "blending the layers"),
    Part.SLOTS: _Step(_solve_slots, "blending the layers"),
    Part.DETAIL: _Step(_bake_detail, "working out the distant detail"),
    Part.LIGHT: _Step(_bake_light, "baking the light"),
}


def _catch_up(
    obj: bpy.types.Object, entry: Followed, *, with_weights: bool, exactly_with: WeightsOf | None = None
) -> None:
    """The maps are drafted, unless `exactly_with` says how to read the terrains that they are solved with."""
    entry.watched = frozenset(other.session_uid for layer in layers_of(obj) for other in pointed_at(layer.settings))
    entry.stale.mark(Part.NEIGHBOURS)
    preview = entry.preview
    before = preview.maps
    maps = preview.update_look(obj)
    try:
        if with_weights or maps is not before:
            weights = state.weights_of(obj, state.spec_of(obj))
            maps.follow(weights, draft=not exactly_with)
            preview.follow_weights(obj, weights.copy())
            _mark_light(obj, entry)
            preview.follow_ground(obj)
            entry.failure = ""
            for other in followed.values():
                if obj.session_uid in other.solved_with:
                    other.stale.mark(Part.NEIGHBOURS)
        if exactly_with:
            _follow_neighbours(obj, entry, exactly_with)
            preview.settle(obj, maps)
            preview.bake_detail(obj, wait=True)
            preview.bake_light(obj, wait=True)
    finally:
        preview.upload(obj, whole=bool(exactly_with))
    pictures.remove_unused()
