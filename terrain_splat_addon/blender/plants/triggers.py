"""When plants are placed again: by the preview's timer in a window, and otherwise at once."""

import math
from collections.abc import Iterable, Iterator

import bpy
from bpy.app import handlers

from ...views.preview.stale import Part
from ..data import changes, storage
from ..data.contents import layers_of
from ..data.properties import pointed_at
from ..ground.mesh import is_standing_in
from ..handlers import Listeners
from ..levels.layout import level_members_of
from ..preview.follow import PAUSE, followed
from . import follow
from .props import props_of
from .scatter_settings import all_scatters, is_scatter, terrains_of

# With no window, the terrains with these session ids wait for the edit or the update that is under way to end.
_waiting: set[int] = set()
_running: list[bool] = []


def _planted() -> list[bpy.types.Object]:
    return list(dict.fromkeys(terrain for scatter in all_scatters() for terrain in terrains_of(scatter)))


def _mark(terrains: Iterable[bpy.types.Object], pause: float) -> None:
    for terrain in list(terrains):
        if bpy.app.background:
            _waiting.add(terrain.session_uid)
        else:
            followed[terrain.session_uid].stale.mark(Part.PLANTS, pause=pause)
    if not _waiting or _running or changes.are_held():
        return
    _running.append(True)
    try:
        for terrain in _planted():
            if terrain.session_uid in _waiting:
                follow.advance(terrain, math.inf)
    finally:
        _running.clear()
        _waiting.clear()


def _edited(obj: bpy.types.Object) -> None:
    if is_scatter(obj):
        _mark(terrains_of(obj), 0)
    elif storage.is_terrain(obj) and all_scatters():
        _mark([obj], PAUSE)


def _depending_on(objects: set[bpy.types.Object]) -> Iterator[bpy.types.Object]:
    """Yield the terrains with plants whose level has one of these objects as its ground, a prop or a road."""
    planted = set(_planted())
    while planted:
        members = level_members_of(next(iter(planted)))
        watched = {*members, *props_of(members[0])}
        # In a window, the preview follows the roads, and then has the plants placed.
        for member in members if bpy.app.background else ():
            watched.update(guide for layer in layers_of(member) for guide in pointed_at(layer.settings))
        if objects & watched:
            yield from planted.intersection(members)
        planted.difference_update(members)


@handlers.persistent
def _updated(_scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
    if is_standing_in() or _running:
        return
    changed = {update.id.original for update in depsgraph.updates}
    objects = {each for each in changed if isinstance(each, bpy.types.Object) and not is_scatter(each)}
    # Deleting an object is reported as a change of its collection.
    if any(isinstance(each, bpy.types.Collection) for each in changed):
        _mark(_planted(), PAUSE)
    elif objects:
        _mark(_depending_on(objects), PAUSE)


@handlers.persistent
def _undone(*_: object) -> None:
    _mark(_planted(), 0)


_LISTENERS = Listeners(
    (changes.listeners, _edited),
    (handlers.depsgraph_update_post, _updated),
    (handlers.undo_post, _undone),
    (handlers.redo_post, _undone),
    forget=follow.forget,
)
register = _LISTENERS.add
unregister = _LISTENERS.remove
