"""Tell whoever shows a terrain that it was edited."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import bpy

listeners: list[Callable[[bpy.types.Object], None]] = []
# Each brings a terrain up to date with what it follows.
updaters: list[Callable[[bpy.types.Object], None]] = []
_held: list[bpy.types.Object] = []


def announce(obj: bpy.types.Object) -> None:
    if obj not in _held:
        for listener in listeners:
            listener(obj)


def catch_up(obj: bpy.types.Object) -> None:
    """Before a terrain's settings are read. In a script, no turn of Blender's event loop does this."""
    if obj not in _held:
        for updater in updaters:
            updater(obj)


@contextmanager
def as_one(obj: bpy.types.Object) -> Iterator[None]:
    """Announce many edits once, so that no listener sees the terrain half changed."""
    _held.append(obj)
    try:
        yield
    finally:
        _held.pop()
    announce(obj)
