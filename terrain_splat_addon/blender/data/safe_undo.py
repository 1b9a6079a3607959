"""Keep undo from leaving a pointer to freed data.

Undo keeps a data-block as it is in memory if the two steps hold the same version of it, and frees those that the step
lacks. Our timers work between steps. So a node group that was kept could still point at an image that a timer made
after the last step, and Blender would crash on it. With Global Undo off, Blender reads every data-block back instead.
That is slower, so it is switched off only for an undo that follows the making of such data.
"""

import bpy
from bpy.app import handlers

from ..handlers import Listeners
from . import storage

# This has the highest session id that was there when everything was last read.
_newest_read = [0]
# This has an entry while Global Undo is switched off: whether the preferences had unsaved changes before.
_switched_off: list[bool] = []


def _newest() -> int:
    kinds = bpy.data.images, bpy.data.node_groups, bpy.data.materials
    return max((block.session_uid for kind in kinds for block in kind), default=0)


@handlers.persistent
def _before(*_: object) -> None:
    preferences = bpy.context.preferences
    is_unsafe = _newest() > _newest_read[0] and any(map(storage.is_terrain, bpy.data.objects))
    if is_unsafe and preferences.edit.use_global_undo:
        _switched_off.append(preferences.is_dirty)
        preferences.edit.use_global_undo = False


@handlers.persistent
def _after(*_: object) -> None:
    if _switched_off:
        bpy.context.preferences.edit.use_global_undo = True
        bpy.context.preferences.is_dirty = _switched_off.pop()
        # An undo within Edit Mode or Sculpt Mode reads no data-block.
        if bpy.context.mode == "OBJECT":
            _newest_read[0] = _newest()


_LISTENERS = Listeners(
    (handlers.undo_pre, _before),
    (handlers.redo_pre, _before),
    (handlers.undo_post, _after),
    (handlers.redo_post, _after),
)


def register() -> None:
    # Without a window no timer runs.
    if not bpy.app.background:
        _LISTENERS.add()


def unregister() -> None:
    if not bpy.app.background:
        _LISTENERS.remove()
