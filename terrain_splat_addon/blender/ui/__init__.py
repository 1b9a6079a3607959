"""Operators, panels and the toolbar tool. They stay thin: the work is done in the modules above this folder."""

import bpy

from ..data import changes
from . import (
    base,
    blends,
    brush,
    channels,
    export,
    item_lists,
    layers,
    level,
    library,
    light,
    limits,
    make,
    materials,
    panels,
    props,
    resize,
    roads,
    rule_panels,
    rules,
    scatter,
    shipping_panels,
    stroke,
    tiled_set,
    viewer,
    weights,
)

_MODULES = (
    make,
    layers,
    materials,
    limits,
    rules,
    tiled_set,
    viewer,
    blends,
    weights,
    channels,
    stroke,
    resize,
    export,
    panels,
    rule_panels,
    roads,
    scatter,
    level,
    library,
    light,
    props,
    shipping_panels,
)
_register_classes, _unregister_classes = bpy.utils.register_classes_factory(
    [cls for module in _MODULES for cls in module.CLASSES]
)


def register() -> None:
    _register_classes()
    brush.register()
    item_lists.register()
    changes.listeners.append(shipping_panels.redraw_cost_soon)
    bpy.types.TOPBAR_MT_file_import.append(make.draw_import_menu)
    bpy.types.TOPBAR_MT_file_export.append(export.draw_export_menu)


def unregister() -> None:
    export.cancel_running()
    viewer.stop()
    bpy.types.TOPBAR_MT_file_export.remove(export.draw_export_menu)
    bpy.types.TOPBAR_MT_file_import.remove(make.draw_import_menu)
    changes.listeners.remove(shipping_panels.redraw_cost_soon)
    if bpy.app.timers.is_registered(base.redraw_sidebars):
        bpy.app.timers.unregister(base.redraw_sidebars)
    item_lists.unregister()
    brush.unregister()
    _unregister_classes()
