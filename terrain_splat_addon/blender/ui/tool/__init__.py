"""The Paint Terrain tool: its settings, its ring on the ground, and its strokes."""

import bpy

from . import brush, resize, stroke

_register_classes, _unregister_classes = bpy.utils.register_classes_factory([*stroke.CLASSES, *resize.CLASSES])


def register() -> None:
    _register_classes()
    brush.register()


def unregister() -> None:
    brush.unregister()
    _unregister_classes()
