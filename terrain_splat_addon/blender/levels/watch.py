"""Notice the changes to a level that touch terrains other than the one that was edited."""

import bpy
from bpy.app import handlers

from ...terrain.level.place import LevelPlace
from ..handlers import Listeners
from .layout import level_of, levels, record_of, store_identities

# This has where each member lay when it was last looked at, by its session id.
_places: dict[int, LevelPlace] = {}


def replaced(scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> set[int]:
    """Return the session ids of the terrains whose place or neighbours this update changed."""
    changed = [update.id.original for update in depsgraph.updates]
    # Deleting an object is reported as a change of its collection.
    if not any(record_of(each) or (_places and isinstance(each, bpy.types.Collection)) for each in changed):
        return set()
    before = dict(_places)
    _places.clear()
    _places.update({obj.session_uid: level.place(obj) for level in levels(scene) for obj in level.members.values()})
    return {uid for uid in before.keys() | _places.keys() if before.get(uid) != _places.get(uid)}


def neighbours_of(obj: bpy.types.Object) -> set[int]:
    """Return the session ids of the terrains whose rules and normals read this one's ground."""
    return {other.session_uid for other in level_of(obj).around(obj).values() if other != obj}


@handlers.persistent
def _before_save(*_: object) -> None:
    store_identities()


_LISTENERS = Listeners((handlers.save_pre, _before_save), forget=_places.clear)
register = _LISTENERS.add
unregister = _LISTENERS.remove
