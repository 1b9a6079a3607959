"""Follow each terrain's edits, and store its frame when a transform is applied or the origin is set."""

import bpy
import numpy as np
from bpy.app import handlers

from ...terrain.model.spec import Rect
from ...terrain.weights.channels import LAYERS
from ...terrain.weights.resample import mirrored
from ..data import changes, storage
from ..handlers import Listeners
from ..levels.layout import record_of
from .mesh import is_standing_in
from .space import Matrix, frame_of, has_new_frame, has_new_pose, store_frame


def _follow(obj: bpy.types.Object) -> None:
    if not storage.is_terrain(obj) or storage.is_read_only(obj) or obj.mode != "OBJECT":
        return
    if obj[storage.KEY]["format"] > storage.FORMAT or not has_new_pose(obj):
        return
    frame = frame_of(obj)
    was_applied = has_new_frame(obj)
    # A member's rows and columns must keep running as its neighbours' do.
    if frame is not None and np.linalg.det(frame) < 0 and not record_of(obj):
        frame = _unmirrored(obj, frame)
    store_frame(obj, frame)
    if was_applied:
        changes.announce(obj)


def _unmirrored(obj: bpy.types.Object, frame: Matrix) -> Matrix:
    """Turn the paint over, which loses nothing, so that an applied mirroring does not ship. Return the new frame."""
    axis = 2 if frame[2, 2] < 0 else int(frame[1, 1] < frame[0, 0])
    if axis < 2:
        x_min, y_min, x_max, y_max = storage.rect_of(obj)
        rect = Rect(x_min, -y_max, x_max, -y_min) if axis else Rect(-x_max, y_min, -x_min, y_max)
        channels = [LAYERS, *(name for name in storage.channels_of(obj) if storage.holds_paint(obj, name))]
        turned = {name: mirrored(storage.load(obj, name).grid, rows=bool(axis)) for name in channels}
        for name, paint in turned.items():
            storage.save(obj, name, paint, rect)
    mirror = np.diag([-1.0 if index == axis else 1.0 for index in range(4)])
    storage.save_caves(obj, storage.load_caves(obj).moved(mirror))
    return mirror @ frame


@handlers.persistent
def _updated(_scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
    if not is_standing_in():
        for changed in [update.id.original for update in depsgraph.updates]:
            _follow(changed)


@handlers.persistent
def _follow_all(*_: object) -> None:
    for obj in bpy.data.objects.values():
        _follow(obj)


_LISTENERS = Listeners(
    (handlers.depsgraph_update_post, _updated),
    (handlers.load_post, _follow_all),
    (handlers.undo_post, _follow_all),
    (handlers.redo_post, _follow_all),
    (handlers.frame_change_post, _follow_all),
)

register = _LISTENERS.add
unregister = _LISTENERS.remove
