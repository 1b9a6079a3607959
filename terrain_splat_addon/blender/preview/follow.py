"""What each terrain's preview still has to catch up with, and the steps in which it does."""

import math
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache

import bpy

from ...errors import TerrainError
from ...terrain.weights.grid import WeightGrid, Window
from ...views.preview.member_maps import MemberMaps
from .. import state
from ..data import storage
from ..data.properties import pointed_at
from ..levels.layout import layout_of
from . import pictures, weight_nodes
from .members import WeightsOf, current_weights, follow_level, previewed_weights
from .sync import Preview

# Weights are dear to work out, so they wait for a drag or a run of strokes to pause this long.
PAUSE = 0.2


@dataclass
class Followed:
    preview: Preview = field(default_factory=Preview)
    # The look is all but the weights, and is quick to bring up to date.
    look_is_stale: bool = True
    # When to work the weights out again, by `time.monotonic`; never, while they are current.
    weights_due: float = 0.0
    # Another process is reading the layers' pictures, and the old look stays until it is done.
    awaits_layers: bool = False
    # The brush is drawing into the preview, which is ahead of the stored paint.
    in_stroke: bool = False
    # Why the last update stopped. Nothing is tried again before the next edit.
    failure: str = ""
    # Before this time a stroke does not upload a channel again, so that a large picture cannot hold up the dabs.
    next_upload: float = 0.0
    # The session ids of the other objects and collections that the weights depend on.
    watched: frozenset[int] = frozenset()
    # Those of the terrains that a level's member is solved with, and whether one of them may have changed.
    fellows: frozenset[int] = frozenset()
    level_is_stale: bool = False

    def mark_weights_dirty(self, pause_share: float = 1) -> None:
        self.weights_due = time.monotonic() + pause_share * PAUSE

    def mark(self) -> None:
        self.look_is_stale = True
        self.mark_weights_dirty()

    def take_as_current(self) -> None:
        self.look_is_stale = self.awaits_layers = False
        self.weights_due = math.inf


# By session id, which outlives undo.
followed: dict[int, Followed] = defaultdict(Followed)


def _is_previewed(obj: bpy.types.Object) -> bool:
    """A linked terrain shows what its own file holds."""
    return storage.is_terrain(obj) and not obj.library and not obj.override_library


def terrains() -> list[bpy.types.Object]:
    return [obj for obj in bpy.data.objects if _is_previewed(obj) and obj.users]


@contextmanager
def _reporting(obj: bpy.types.Object, entry: Followed) -> Iterator[None]:
    """Handlers and timers have nobody to raise to, so the sidebar tells."""
    told = problem(obj), entry.awaits_layers
    try:
        yield
    except TerrainError as error:
        entry.failure = str(error)
        entry.take_as_current()
    if (problem(obj), entry.awaits_layers) != told:
        for window in bpy.context.window_manager.windows:
            for area in window.screen.areas:
                area.tag_redraw()


def problem(obj: bpy.types.Object) -> str:
    """Why the preview is not all that the settings ask for, a line for each cause; empty if it is."""
    entry = followed.get(obj.session_uid)
    return "\n".join(filter(None, [entry.failure, *entry.preview.problems])) if entry else ""


def refresh(*objects: bpy.types.Object) -> None:
    """Make the previews if need be, and bring them exactly up to date now. Trouble is told by `problem`."""
    # So that a level's terrains are each read once, however many of the others they border.
    weights_of = cache(current_weights)
    for obj in filter(_is_previewed, objects):
        entry = followed[obj.session_uid]
        with _reporting(obj, entry):
            _catch_up(obj, entry, with_weights=True, exactly_with=weights_of)
            weight_nodes.follow(obj)
            entry.in_stroke = False
            entry.take_as_current()


def follow_stroke(obj: bpy.types.Object, weights: WeightGrid, *windows: Window) -> None:
    """After dabs that changed `weights` inside these windows."""
    entry = followed[obj.session_uid]
    if not entry.in_stroke and (entry.look_is_stale or entry.weights_due < math.inf):
        with _reporting(obj, entry):
            entry.take_as_current()
            _catch_up(obj, entry, with_weights=True)
    entry.in_stroke = True
    if (maps := entry.preview.maps) and maps.plan.shape == weights.shape and not entry.failure:
        maps.follow_dab(weights, *windows)


def show_stroke(obj: bpy.types.Object) -> None:
    """Once a frame."""
    preview = followed[obj.session_uid].preview
    if preview.maps and preview.maps.changed:
        # Tagging the images would have EEVEE translate the whole material again.
        preview.upload(obj, tag=False)


def show_channel_stroke(obj: bpy.types.Object, channel: str, paint: WeightGrid) -> None:
    """Once a frame, during a stroke on a channel other than the layers."""
    entry, started = followed[obj.session_uid], time.monotonic()
    entry.preview.unstored, entry.in_stroke = {channel: paint}, True
    if started >= entry.next_upload and not entry.failure:
        with _reporting(obj, entry):
            entry.preview.show_unstored(obj)
        ended = time.monotonic()
        entry.next_upload = ended + min(ended - started, PAUSE)


def end_stroke(obj: bpy.types.Object) -> None:
    """After the paint was stored, or the stroke cancelled."""
    entry = followed[obj.session_uid]
    entry.in_stroke = False
    entry.preview.unstored = {}
    entry.mark()


def is_loading(obj: bpy.types.Object) -> bool:
    """Whether the preview still shows the layers as they were, while their pictures are read."""
    return obj.session_uid in followed and followed[obj.session_uid].awaits_layers


def shown_slots(obj: bpy.types.Object) -> int | None:
    """The slot count that the preview draws with, once there is one."""
    entry = followed.get(obj.session_uid)
    return entry.preview.maps.slots if entry and entry.preview.maps else None


def lag(obj: bpy.types.Object) -> str:
    """Why the preview does not yet show the terrain as it is; empty if it does, and during a stroke."""
    entry = followed.get(obj.session_uid)
    if entry is None or entry.in_stroke:
        return ""
    if entry.failure:
        return "it has stopped; see the sidebar"
    if entry.awaits_layers:
        return "reading the layers' textures"
    if entry.look_is_stale or entry.weights_due < math.inf:
        return "working out the weights"
    solving = entry.level_is_stale or (entry.preview.maps and not entry.preview.maps.settled)
    return "solving the slots" if solving else ""


def step() -> bool:
    """Do the next piece of waiting work, and tell whether there was any. Terrains take turns."""
    shown = terrains()
    for gone in followed.keys() - {obj.session_uid for obj in shown}:
        followed.pop(gone).preview.stop()
    if any(entry.in_stroke for entry in followed.values()):
        return False
    return any(_follow_edits(obj, followed[obj.session_uid]) for obj in shown) or any(map(_settle, shown))


def _follow_edits(obj: bpy.types.Object, entry: Followed) -> bool:
    settings, preview = obj.terrain_splat_preview, entry.preview
    if entry.awaits_layers and preview.loading.running and not entry.look_is_stale:
        return True
    shows_active = (settings.solo or settings.view == "layer") and not entry.failure
    stale = entry.look_is_stale or entry.awaits_layers
    stale |= shows_active and preview.active_layer != obj.terrain_splat.active_layer
    due = time.monotonic() >= entry.weights_due
    if stale or due:
        with _reporting(obj, entry):
            # Cleared first, so that a fault is met once and not at every tick.
            entry.look_is_stale = entry.awaits_layers = False
            if due:
                entry.weights_due = math.inf
            if preview.has_layers(obj):
                _catch_up(obj, entry, with_weights=due)
                if due:
                    weight_nodes.follow(obj)
            else:
                entry.awaits_layers, entry.weights_due = True, 0.0
    return stale or entry.weights_due < math.inf


def _settle(obj: bpy.types.Object) -> bool:
    entry = followed[obj.session_uid]
    if (maps := entry.preview.maps) is None or (maps.settled and not entry.level_is_stale) or entry.failure:
        return False
    with _reporting(obj, entry):
        if entry.level_is_stale:
            _follow_level(obj, entry, previewed_weights)
        elif maps.can_settle_at_once():
            entry.preview.settle(obj, maps)
            entry.preview.upload(obj, whole=bool(maps.mip_shapes))
    return True


def _catch_up(
    obj: bpy.types.Object, entry: Followed, *, with_weights: bool, exactly_with: WeightsOf | None = None
) -> None:
    """The maps are drafted, unless `exactly_with` says how to read the terrains that they are solved with."""
    entry.watched = frozenset(other.session_uid for other in pointed_at(obj.terrain_splat))
    preview, before = entry.preview, entry.preview.maps
    maps = preview.update_look(obj)
    try:
        if with_weights or maps is not before:
            maps.follow(state.weights_of(obj, state.spec_of(obj)), draft=not exactly_with)
            preview.follow_ground(obj)
            entry.failure = ""
            entry.level_is_stale = isinstance(maps, MemberMaps)
            for other in followed.values():
                other.level_is_stale |= obj.session_uid in other.fellows
        if exactly_with:
            _follow_level(obj, entry, exactly_with)
            preview.settle(obj, maps)
    finally:
        preview.upload(obj, whole=bool(exactly_with))
    pictures.remove_unused()


def _follow_level(obj: bpy.types.Object, entry: Followed, weights_of: WeightsOf) -> None:
    maps, layout, entry.level_is_stale = entry.preview.maps, layout_of(obj), False
    if isinstance(maps, MemberMaps) and layout:
        entry.fellows = follow_level(obj, layout, maps, weights_of)
    elif isinstance(maps, MemberMaps):
        # It has left its level, and Blender has not yet told of that.
        entry.mark()
