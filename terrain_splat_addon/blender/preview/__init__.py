"""The EEVEE and Cycles preview: a generated node group that draws a terrain as its export will."""

from . import notice, settings, triggers, weight_nodes
from .follow import (
    end_stroke,
    follow_cave_stroke,
    follow_stroke,
    problem,
    refresh,
    show_channel_stroke,
    show_plant_stroke,
    show_stroke,
)

__all__ = [
    "end_stroke",
    "follow_cave_stroke",
    "follow_stroke",
    "problem",
    "refresh",
    "register",
    "show_channel_stroke",
    "show_plant_stroke",
    "show_stroke",
    "unregister",
]

_MODULES = (settings, triggers, weight_nodes, notice)


def register() -> None:
    for module in _MODULES:
        module.register()


def unregister() -> None:
    for module in reversed(_MODULES):
        module.unregister()
