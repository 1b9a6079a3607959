"""Functions that are in Blender's lists of handlers, or in ours, for as long as the add-on is registered."""

from collections.abc import Callable
from typing import Any


class Listeners:
    def __init__(self, *pairs: tuple[list[Any], Callable[..., None]]) -> None:
        self._pairs = pairs

    def add(self) -> None:
        for listeners, listener in self._pairs:
            listeners.append(listener)

    def remove(self) -> None:
        for listeners, listener in self._pairs:
            listeners.remove(listener)
