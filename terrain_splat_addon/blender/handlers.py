"""Functions that are in Blender's lists of handlers, or in ours, for as long as the add-on is registered."""

from collections.abc import Callable
from typing import Any

import bpy
from bpy.app import handlers


class Listeners:
    """`forget` drops what a module has derived. It is called before a file loads, and when the add-on is removed."""

    def __init__(
        self, *pairs: tuple[list[Any], Callable[..., None]], forget: Callable[[], None] = lambda: None
    ) -> None:
        self._pairs = *pairs, (handlers.load_pre, handlers.persistent(lambda *_: forget()))
        self._forget = forget

    def add(self) -> None:
        for listeners, listener in self._pairs:
            listeners.append(listener)

    def remove(self) -> None:
        for listeners, listener in self._pairs:
            listeners.remove(listener)
        self._forget()


def stop_timers(*timers: Callable[[], float | None]) -> None:
    for timer in filter(bpy.app.timers.is_registered, timers):
        bpy.app.timers.unregister(timer)
