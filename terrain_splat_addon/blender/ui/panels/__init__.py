"""The sidebar's Terrain tab. Drawing a panel is cheap, evaluates nothing and stores nothing in the file."""

import bpy

from ...data import changes
from ...handlers import stop_timers
from ..base import redraw_sidebars, redraw_sidebars_in
from . import (
    export,
    ground,
    item_lists,
    layers,
    level,
    library,
    light,
    paint,
    plants,
    props,
    roads,
    rules,
    shading,
    stages,
    textures,
)

# Blender shows panels in the order in which they are registered, which is the order of the work.
_MODULES = (
    ground,
    level,
    layers,
    textures,
    rules,
    shading,
    stages,
    library,
    paint,
    roads,
    plants,
    props,
    light,
    export,
)
CLASSES = [cls for module in _MODULES for cls in module.CLASSES]
_register_classes, _unregister_classes = bpy.utils.register_classes_factory(CLASSES)


def _redraw_soon(_obj: bpy.types.Object) -> None:
    """Redraw in a second. Which layers are in use, and so their cost, is known only once the preview has caught up."""
    redraw_sidebars_in(1)


def register() -> None:
    _register_classes()
    item_lists.register()
    changes.listeners.append(_redraw_soon)


def unregister() -> None:
    changes.listeners.remove(_redraw_soon)
    stop_timers(redraw_sidebars)
    item_lists.unregister()
    _unregister_classes()
