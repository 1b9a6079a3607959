"""Tell whoever shows a terrain that it was edited."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

import bpy

from ..library import references

listeners: list[Callable[[bpy.types.Object], None]] = []
# Each is told the new id of every layer of a terrain, when some have changed.
renumbering_listeners: list[Callable[[bpy.types.Object, Mapping[int, int]], None]] = []
# Each is told at once when a setting of a terrain's light has changed.
light_listeners: list[Callable[[bpy.types.Object], None]] = []
# Each `as_one` that is open has the objects that were edited in it here.
_held: list[dict[bpy.types.Object, None]] = []


def announce(obj: bpy.types.Object) -> None:
    """An edit of a library counts as one of each terrain that links it."""
    if _held:
        _held[0][obj] = None
    else:
        _notify([obj])


def are_held() -> bool:
    """Tell whether an edit is under way, so that a terrain may be half changed."""
    return bool(_held)


def _notify(edited: list[bpy.types.Object]) -> None:
    reached = (references.terrains_of(obj) if references.is_library(obj) else [obj] for obj in edited)
    for terrain in dict.fromkeys(terrain for terrains in reached for terrain in terrains):
        for listener in listeners:
            listener(terrain)


@contextmanager
def as_one(obj: bpy.types.Object) -> Iterator[None]:
    """Announce many edits at the end, so that no listener sees a terrain or its library half changed."""
    _held.append({})
    try:
        announce(obj)
        yield
    finally:
        edited = _held.pop()
    _notify(list(edited))
