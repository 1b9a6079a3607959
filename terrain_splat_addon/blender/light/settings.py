"""Each terrain stores the light of its level, so that it keeps it when the others go."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import bpy

from ...errors import naming
from ...terrain.model.light import Light
from ...terrain.model.tables import updated
from ..data import changes, storage
from ..data.stored_values import read, write
from ..handlers import Listeners
from ..levels.layout import level_members_of

# Each write is reported like an edit in the sidebar, and must not be passed on again.
_sharing: list[Light] = []


def light_of(obj: bpy.types.Object) -> Light:
    return read(obj.terrain_splat.light, Light)


def set_light(obj: bpy.types.Object, values: Mapping[str, Any]) -> None:
    """Change the light of the terrain's whole level, by the keys of a recipe's `[light]`."""
    storage.check_editable(obj)
    with naming(f"terrain {obj.name!r}"):
        light = updated(light_of(obj), values)
    _share(light, level_members_of(obj))


def agree_on_light(terrains: Sequence[bpy.types.Object]) -> list[str]:
    """Give them all the first light that was set up, and return a note for each terrain that loses its own."""
    own = {obj: light for obj in terrains if (light := light_of(obj)) != Light()}
    chosen = next(iter(own.values()), Light())
    _share(chosen, terrains)
    return [f"terrain {obj.name!r} takes the level's light" for obj, light in own.items() if light != chosen]


def _share(light: Light, terrains: Iterable[bpy.types.Object]) -> None:
    _sharing.append(light)
    try:
        for obj in terrains:
            if not storage.is_read_only(obj) and (before := light_of(obj)) != light:
                with changes.as_one(obj):
                    write(obj.terrain_splat.light, light, before)
    finally:
        _sharing.pop()


def _edited(obj: bpy.types.Object) -> None:
    if not _sharing and storage.is_terrain(obj):
        _share(light_of(obj), level_members_of(obj))


_LISTENERS = Listeners((changes.light_listeners, _edited))
register = _LISTENERS.add
unregister = _LISTENERS.remove
