"""Operators, the toolbar's tool and the sidebar's panels. They stay thin: the other folders do the work."""

from . import operators, panels, tool

_PARTS = operators, tool, panels


def register() -> None:
    for part in _PARTS:
        part.register()


def unregister() -> None:
    for part in reversed(_PARTS):
        part.unregister()
