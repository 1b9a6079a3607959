"""Store with a terrain what it shows of its library, so that it still opens, shows and paints without that.

The fallback is written when the terrain is painted, edited or saved. It is never copied back into a library.
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

import bpy
from bpy.app import handlers

from ...errors import TerrainError
from ...terrain.weights.channels import LAYERS
from ...terrain.weights.compose import renumbered
from ..data import changes, storage
from ..data.contents import Contents, Item, contents_of
from ..data.group_values import Values, assign, assign_items, values_of
from ..handlers import Listeners
from . import references


@dataclass
class Stored:
    """This holds the layers, stages, shading and base layer of a terrain or a library, as plain values."""

    layers: list[Values]
    stages: list[Values]
    shading: Values
    base_layer: int

    @classmethod
    def of(cls, contents: Contents) -> "Stored":
        layers = [_values(item) | {"id": item.id, "locked": item.lock.locked} for item in contents.layers]
        stages = [_values(item) for item in contents.stages]
        return cls(layers, stages, values_of(contents.shading), contents.base_layer)

    def write(self, obj: bpy.types.Object, new_ids: Mapping[int, int]) -> None:
        """`new_ids` says which layer each id in the paint is from now on. It is empty if all stay."""
        settings = obj.terrain_splat
        with changes.as_one(obj):
            if any(old != new for old, new in new_ids.items()):
                storage.save(obj, LAYERS, renumbered(storage.load(obj, LAYERS).grid, new_ids))
                storage.save_caves(obj, storage.load_caves(obj).renumbered(new_ids))
                for listener in changes.renumbering_listeners:
                    listener(obj, new_ids)
            assign_items(settings.layers, self.layers)
            assign_items(settings.stages, self.stages)
            assign(settings, {"shading": self.shading, "base_layer": self.base_layer}, _scalars(settings))


def _scalars(settings: bpy.types.PropertyGroup) -> Values:
    return {"shading": values_of(settings.shading), "base_layer": settings.base_layer}


def _values(item: Item) -> Values:
    values = values_of(item.settings) | {"name": item.name, "from_library": item.shared}
    if not item.shared:
        switch_off(values, item.rules_off)
    return values


def switch_off(layer: Values, positions: frozenset[int]) -> None:
    for position in positions:
        [layer["rule"], *layer["more_rules"]][position]["enabled"] = False


def update(obj: bpy.types.Object, *, settings_too: bool = False) -> None:
    """Afterwards the terrain's own lists match its contents, item for item, and its paint has their ids.

    Comparing every setting is too slow for the end of each stroke, so that is left to `settings_too`.
    """
    if not references.library_of(obj) or storage.is_read_only(obj):
        return
    contents = contents_of(obj)
    own = obj.terrain_splat
    shown = [(item.id, item.name, item.settings.uid, item.shared) for item in (*contents.layers, *contents.stages)]
    held = [(getattr(item, "id", 0), item.name, item.uid, item.from_library) for item in (*own.layers, *own.stages)]
    if settings_too or shown != held:
        stored = Stored.of(contents)
        if shown != held or stored != _held(own):
            stored.write(obj, contents.new_ids)


def _held(own: bpy.types.PropertyGroup) -> Stored:
    layers = [values_of(layer) for layer in own.layers]
    return Stored(layers, [values_of(stage) for stage in own.stages], **_scalars(own))


def export_notes(obj: bpy.types.Object) -> list[str]:
    """Refuses a terrain whose library is missing, since its fallback may be out of date."""
    if reason := references.trouble(obj):
        raise TerrainError(f"terrain {obj.name!r}: {reason}")
    if not (library := references.library_of(obj)):
        return []
    own = [layer.name for layer in contents_of(obj).layers if not layer.shared]
    return [f"{references.described(library)} lacks {name!r}, which is this terrain's own" for name in own]


@handlers.persistent
def _before_save(*_: object) -> None:
    for obj in bpy.data.objects:
        # Whatever reads a terrain next tells of damaged paint, or of a format that is too new.
        with suppress(TerrainError):
            if references.has_library(obj):
                storage.check_editable(obj)
                update(obj, settings_too=True)


@handlers.persistent
def _announce_reloaded(_scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
    for update in depsgraph.updates:
        if references.is_library(library := update.id.original) and library.library:
            storage.upgrade(library)
            changes.announce(library)


_LISTENERS = Listeners((handlers.save_pre, _before_save), (handlers.depsgraph_update_post, _announce_reloaded))

register = _LISTENERS.add
unregister = _LISTENERS.remove
