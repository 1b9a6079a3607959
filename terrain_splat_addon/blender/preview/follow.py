"""When previews are updated: on a timer in a window, and otherwise only before a render or a save."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import bpy
from bpy.app import handlers

from ...errors import TerrainError
from ...weights.grid import WeightGrid, Window
from .. import changes, storage
from . import pictures
from .sync import Preview

# Seconds between steps while there is work, and between looks at the active layer while there is none.
BUSY_TICK = 0.02
IDLE_TICK = 0.1
# Weights are dear to work out, so they wait for a drag or a run of strokes to pause this long.
PAUSE = 0.2


@dataclass
class _Followed:
    preview: Preview = field(default_factory=Preview)
    look_is_stale: bool = True
    weights_are_stale: bool = True
    changed_at: float = 0.0
    in_stroke: bool = False
    failure: str = ""

    def mark(self) -> None:
        self.look_is_stale = self.weights_are_stale = True
        self.changed_at = time.monotonic()


# By session id, which outlives undo.
_followed: dict[int, _Followed] = {}


def _entry(obj: bpy.types.Object) -> _Followed:
    if obj.session_uid not in _followed:
        _followed[obj.session_uid] = _Followed()
    return _followed[obj.session_uid]


def _is_previewed(obj: bpy.types.Object) -> bool:
    """A linked terrain shows what its own file holds."""
    return storage.is_terrain(obj) and not obj.library and not obj.override_library


def _terrains() -> list[bpy.types.Object]:
    return [obj for obj in bpy.data.objects if _is_previewed(obj) and obj.users]


@contextmanager
def _reporting(entry: _Followed) -> Iterator[None]:
    """Handlers and timers have nobody to raise to."""
    try:
        yield
    except TerrainError as error:
        entry.failure, entry.look_is_stale, entry.weights_are_stale = str(error), False, False


def problem(obj: bpy.types.Object) -> str:
    """Why the preview is not all that the settings ask for, a line for each cause; empty if it is."""
    entry = _followed.get(obj.session_uid)
    return "\n".join(filter(None, [entry.failure, *entry.preview.problems])) if entry else ""


def refresh(obj: bpy.types.Object) -> None:
    """Make the preview if need be, and bring it exactly up to date now. Trouble is told by `problem`."""
    if not _is_previewed(obj):
        return
    entry = _entry(obj)
    with _reporting(entry):
        ground = entry.preview.update_look(obj)
        try:
            entry.preview.update_weights(obj, ground, draft=False)
            ground.settle()
        finally:
            entry.preview.upload(obj, whole=True)
        entry.failure, entry.look_is_stale, entry.weights_are_stale, entry.in_stroke = "", False, False, False
    pictures.remove_unused()


def follow_stroke(obj: bpy.types.Object, weights: WeightGrid, window: Window) -> None:
    """After a dab that changed `weights` inside `window`."""
    entry = _entry(obj)
    if not entry.in_stroke and (entry.look_is_stale or entry.weights_are_stale):
        _catch_up(obj, entry, with_weights=True)
    entry.in_stroke = True
    if (ground := entry.preview.ground) and ground.plan.shape == weights.shape and not entry.failure:
        ground.follow_dab(weights, window)


def show_stroke(obj: bpy.types.Object) -> None:
    """Once a frame."""
    preview = _entry(obj).preview
    if preview.ground and preview.ground.changed:
        # Tagging the images would have EEVEE translate the whole material again. This only restarts its samples.
        preview.upload(obj, tag=False)
        obj.update_tag(refresh={"OBJECT"})


def end_stroke(obj: bpy.types.Object) -> None:
    """After the paint was stored, or the stroke cancelled."""
    entry = _entry(obj)
    entry.in_stroke = False
    entry.mark()


def step() -> bool:
    """Do the next piece of waiting work, and tell whether there was any."""
    busy = False
    for obj in _terrains():
        entry = _entry(obj)
        if entry.in_stroke:
            return False
        settings, preview = obj.terrain_splat_preview, entry.preview
        if (settings.solo or settings.view == "layer") and preview.active_layer != obj.terrain_splat.active_layer:
            entry.look_is_stale = not entry.failure
        paused = time.monotonic() - entry.changed_at >= PAUSE
        unsettled = preview.ground is not None and not preview.ground.settled and not entry.failure
        busy |= entry.look_is_stale or entry.weights_are_stale or unsettled
        if entry.look_is_stale or (entry.weights_are_stale and paused):
            _catch_up(obj, entry, with_weights=paused)
        elif preview.ground and unsettled and paused:
            preview.ground.settle_some()
            if preview.ground.settled:
                preview.upload(obj, whole=bool(preview.ground.mip_shapes))
    return busy


def _catch_up(obj: bpy.types.Object, entry: _Followed, *, with_weights: bool) -> None:
    preview, before, told = entry.preview, entry.preview.ground, problem(obj)
    with _reporting(entry):
        # Cleared first, so that a fault is met once and not at every tick.
        entry.look_is_stale = False
        entry.weights_are_stale &= not with_weights
        ground = preview.update_look(obj)
        try:
            if with_weights or ground is not before:
                preview.update_weights(obj, ground, draft=True)
                entry.failure = ""
        finally:
            preview.upload(obj)
    pictures.remove_unused()
    if problem(obj) != told:
        for window in bpy.context.window_manager.windows:
            for area in window.screen.areas:
                area.tag_redraw()


def _tick() -> float:
    # Blender drops a timer that raises, so the next one is set up first.
    bpy.app.timers.register(_restart, first_interval=IDLE_TICK, persistent=True)
    busy = not bpy.app.is_job_running("RENDER") and step()
    bpy.app.timers.unregister(_restart)
    return BUSY_TICK if busy else IDLE_TICK


def _restart() -> None:
    bpy.app.timers.register(_tick, persistent=True)


def _edited(obj: bpy.types.Object) -> None:
    _entry(obj).mark()


@handlers.persistent
def _depsgraph_updated(_scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
    for update in depsgraph.updates:
        changed = update.id.original
        if isinstance(changed, bpy.types.Image) and not pictures.is_ours(changed):
            for entry in _followed.values():
                entry.weights_are_stale, entry.changed_at = True, time.monotonic()
        elif (update.is_updated_geometry or update.is_updated_transform) and changed.session_uid in _followed:
            entry = _followed[changed.session_uid]
            entry.weights_are_stale, entry.changed_at = True, time.monotonic()


@handlers.persistent
def _undone(*_: object) -> None:
    for entry in _followed.values():
        entry.mark()
        entry.changed_at, entry.in_stroke = 0.0, False
        entry.preview.forget_uploads()


@handlers.persistent
def _forget(*_: object) -> None:
    _followed.clear()


@handlers.persistent
def _before_render(*_: object) -> None:
    # A render job calls this from its own thread, where data must not change. The timer has served that case.
    if not bpy.app.is_job_running("RENDER"):
        for obj in _terrains():
            if not _entry(obj).in_stroke:
                refresh(obj)


@handlers.persistent
def _before_save(*_: object) -> None:
    for obj in _terrains():
        refresh(obj)
    pictures.pack_all()


_HANDLERS = (
    (changes.listeners, _edited),
    (handlers.depsgraph_update_post, _depsgraph_updated),
    (handlers.undo_post, _undone),
    (handlers.redo_post, _undone),
    (handlers.load_pre, _forget),
    (handlers.render_init, _before_render),
    (handlers.save_pre, _before_save),
)


def register() -> None:
    for listeners, listener in _HANDLERS:
        listeners.append(listener)
    if not bpy.app.background:
        _restart()


def unregister() -> None:
    for timer in _tick, _restart:
        if bpy.app.timers.is_registered(timer):
            bpy.app.timers.unregister(timer)
    for listeners, listener in _HANDLERS:
        listeners.remove(listener)
    _forget()
