"""What the buttons and menus do."""

import bpy

from . import (
    blends,
    channels,
    export,
    export_level,
    layers,
    level,
    library,
    light,
    limits,
    make,
    materials,
    preview,
    roads,
    rules,
    scatter,
    selection,
    tiled_set,
    viewer,
    weights,
)

_MODULES = (
    blends,
    channels,
    export,
    export_level,
    layers,
    level,
    library,
    light,
    limits,
    make,
    materials,
    preview,
    roads,
    rules,
    scatter,
    selection,
    tiled_set,
    viewer,
    weights,
)
_register_classes, _unregister_classes = bpy.utils.register_classes_factory(
    [cls for module in _MODULES for cls in module.CLASSES]
)


def register() -> None:
    _register_classes()
    bpy.types.TOPBAR_MT_file_import.append(make.draw_import_menu)
    bpy.types.TOPBAR_MT_file_export.append(export.draw_export_menu)


def unregister() -> None:
    export.cancel_running()
    viewer.stop()
    bpy.types.TOPBAR_MT_file_export.remove(export.draw_export_menu)
    bpy.types.TOPBAR_MT_file_import.remove(make.draw_import_menu)
    _unregister_classes()
