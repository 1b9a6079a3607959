"""The only folder that knows Blender."""

import atexit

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
        # The bpy module hangs at exit while classes are still registered.
        atexit.register(unregister)


def unregister() -> None:
    atexit.unregister(unregister)
    for module in reversed(_MODULES):
        if module in _registered:
            module.unregister()
            _registered.remove(module)
