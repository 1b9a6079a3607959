"""When previews are updated: on a timer in a window, and otherwise only before a render or a save."""

import bpy
from bpy.app import handlers

from ...views.preview import background
from ...views.preview.stale import Part
from ..data import changes, storage
from ..ground.mesh import is_standing_in
from ..ground.space import metres_per_unit
from ..handlers import Listeners, stop_timers
from ..levels import watch
from ..levels.layout import level_members_of
from . import pictures
from .follow import followed, refresh, step, terrains

# These many seconds pass between steps while there is work, and between looks at the active layer while there is none.
BUSY_TICK = 0.02
IDLE_TICK = 0.1
# A change to what a rule follows waits this share of the usual pause. A road is quicker than all the rules.
GUIDE_PAUSE_SHARE = 0.5


# The previews were made for this unit of length.
_shown_unit = [1.0]


def _follow_unit() -> None:
    if _shown_unit[0] != (unit := metres_per_unit()):
        _shown_unit[0] = unit
        for entry in followed.values():
            entry.stale.mark(Part.LOOK, Part.WEIGHTS)


def _tick() -> float:
    # Blender drops a timer that raises, so the next one is set up first.
    bpy.app.timers.register(_restart, first_interval=IDLE_TICK, persistent=True)
    _follow_unit()
    busy = not bpy.app.is_job_running("RENDER") and step()
    bpy.app.timers.unregister(_restart)
    return BUSY_TICK if busy else IDLE_TICK


def _restart() -> None:
    bpy.app.timers.register(_tick, persistent=True)


def _edited(obj: bpy.types.Object) -> None:
    if not storage.is_terrain(obj):
        return
    followed[obj.session_uid].mark_edited()
    if stopped := {uid for uid, entry in followed.items() if entry.failure}:
        # A fault in one member of a level stops the previews that read it.
        for uid in stopped & {member.session_uid for member in level_members_of(obj)}:
            followed[uid].mark_weights_dirty()


@handlers.persistent
def _depsgraph_updated(scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
    if is_standing_in():
        return
    _follow_unit()
    if replaced := watch.replaced(scene, depsgraph):
        for uid, entry in followed.items():
            # The solver's blocks lie by the level's bounds, so a far terrain counts too.
            entry.stale.mark(Part.NEIGHBOURS, Part.LIGHT)
            if uid in replaced:
                entry.mark_edited()
    for update in depsgraph.updates:
        changed = update.id.original
        is_picture = isinstance(changed, bpy.types.Image) and not pictures.is_ours(changed)
        # Deleting an object is reported as a change of its collection.
        is_collection = isinstance(changed, bpy.types.Collection)
        is_light = isinstance(changed, bpy.types.Light | bpy.types.World) or getattr(changed, "type", "") == "LIGHT"
        # It may be a prop or a scatter object, which casts into the light.
        is_object = isinstance(changed, bpy.types.Object)
        for entry in followed.values():
            if is_light or is_collection or (is_object and changed.session_uid not in followed):
                entry.stale.mark(Part.LIGHT)
            if is_picture:
                entry.mark_weights_dirty()
            elif changed.session_uid in entry.watched or (is_collection and entry.watched):
                entry.mark_weights_dirty(GUIDE_PAUSE_SHARE)
        # A sculpting stroke is reported as a mere change of shading.
        if (changed.session_uid in followed and storage.is_terrain(changed)) and (
            update.is_updated_geometry or update.is_updated_transform or changed.mode != "OBJECT"
        ):
            followed[changed.session_uid].mark_weights_dirty()
            if update.is_updated_geometry or changed.mode != "OBJECT":
                for uid in watch.neighbours_of(changed) & followed.keys():
                    followed[uid].mark_weights_dirty()


@handlers.persistent
def _undone(*_: object) -> None:
    for entry in followed.values():
        entry.stale.mark(Part.LOOK, Part.WEIGHTS)
        entry.in_stroke = False
        entry.preview.forget_uploads()


def _forget() -> None:
    followed.clear()
    background.cancel()


@handlers.persistent
def _before_render(*_: object) -> None:
    # A render job calls this from its own thread, where data must not change. The timer has served that case.
    if not bpy.app.is_job_running("RENDER"):
        refresh(*(obj for obj in terrains() if not followed[obj.session_uid].in_stroke))


@handlers.persistent
def _before_save(*_: object) -> None:
    refresh(*terrains())
    pictures.pack_all()


_LISTENERS = Listeners(
    (changes.listeners, _edited),
    (handlers.depsgraph_update_post, _depsgraph_updated),
    (handlers.undo_post, _undone),
    (handlers.redo_post, _undone),
    (handlers.render_init, _before_render),
    (handlers.save_pre, _before_save),
    forget=_forget,
)


def register() -> None:
    _LISTENERS.add()
    if not bpy.app.background:
        _restart()


def unregister() -> None:
    stop_timers(_tick, _restart)
    _LISTENERS.remove()
