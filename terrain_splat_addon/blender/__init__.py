"""The only folder that knows Blender."""

import atexit
import sys

# In the pip module, Blender's other modules, such as `blf` and `bmesh`, exist only after this import.
import bpy  # noqa: F401

from . import preview, state, ui
from .data import migrations, properties, safe_undo
from .ground import applied, surfaces
from .levels import watch
from .library import fallback
from .light import settings as light
from .plants import casting, scatter_settings
from .plants import triggers as plant_triggers
from .roads import flattening
from .roads import settings as roads

# Each module registers itself. Later ones may rely on earlier ones.
_MODULES = (
    properties,
    safe_undo,
    roads,
    surfaces,
    state,
    migrations,
    applied,
    fallback,
    watch,
    light,
    scatter_settings,
    casting,
    preview,
    plant_triggers,
    flattening,
    ui,
)
_registered: list[object] = []


def register() -> None:
    if not _registered:
        for module in _MODULES:
            module.register()
            _registered.append(module)


def unregister() -> None:
    for module in reversed(_MODULES):
        if module in _registered:
            module.unregister()
            _registered.remove(module)


def _release_blender() -> None:
    """The bpy module shuts Blender down as it is freed. If anything still holds it, the process hangs or crashes.

    Blender keeps some of our classes and callbacks even once they are unregistered, and their globals hold it.
    So does its glTF exporter, once it has exported our plants.
    """
    unregister()
    package = __name__.rpartition(".")[0]
    for name, module in list(sys.modules.items()):
        # Blender has yet to unregister the glTF add-on's panels.
        is_exporter = name.startswith("io_scene_gltf2.") and "unregister" not in vars(module)
        if is_exporter or name.startswith(f"{package}."):
            vars(module).pop("bpy", None)


atexit.register(_release_blender)
