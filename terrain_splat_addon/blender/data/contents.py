"""The layers, stages, shading and base layer that a terrain shows, wherever they are stored.

A library is the only owner of what it holds. A terrain's own lists hold what is its own, and a fallback: the library's
items as they were when the terrain was last painted or saved. That says which layer each id in the paint means, and
stands in for a library that is missing. Nothing here writes to either.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TypeAlias

import bpy

from ...terrain.model.layer import Layer
from ...terrain.model.stage import Stage
from ...terrain.weights.channels import LAYERS
from ..library import references
from . import storage
from .group_values import fingerprint
from .properties import unique_name
from .stored_values import read

Group: TypeAlias = bpy.types.PropertyGroup


@dataclass(eq=False)
class Item:
    """An item is a layer or a stage. Its id and name are unique on the terrain, so may differ from its settings'."""

    id: int
    name: str
    settings: Group
    # This tells whether it is the library's, even if that is missing.
    shared: bool
    # This is the group that holds a layer's lock. Locks guard the brush, so a read-only library leaves them to each
    # terrain.
    lock: Group
    # These are the positions of a layer's rules that do not apply to this terrain.
    rules_off: frozenset[int] = frozenset()

    @classmethod
    def of(cls, group: Group, *, shared: bool) -> "Item":
        return cls(getattr(group, "id", 0), group.name, group, shared, group)

    @property
    def rules(self) -> list[Group]:
        return [self.settings.rule, *self.settings.more_rules]

    @property
    def applied_rules(self) -> list[Group]:
        return [rule for position, rule in enumerate(self.rules) if position not in self.rules_off]

    def read_layer(self) -> Layer:
        layer = read(self.settings, Layer, id=self.id, name=self.name, locked=self.lock.locked)
        if not self.rules_off:
            return layer
        rules = [replace(rule, enabled=False) if at in self.rules_off else rule for at, rule in enumerate(layer.rules)]
        return replace(layer, rule=rules[0], more_rules=tuple(rules[1:]))

    def read_stage(self) -> Stage:
        return read(self.settings, Stage, name=self.name)


@dataclass
class Contents:
    """It refers to Blender's data, so it must not be kept."""

    layers: list[Item]
    stages: list[Item]
    shading: Group
    base_layer: int
    # This gives the current id for each id in the stored paint. It is empty while they are all the same.
    new_ids: Mapping[int, int] = field(default_factory=dict)


def contents_of(obj: bpy.types.Object) -> Contents:
    """Return what a terrain shows, or what a library holds."""
    storage.upgrade(obj)
    own = obj.terrain_splat
    if library := references.library_of(obj):
        storage.upgrade(library)
        contents = _with_library(obj, library)
    else:
        layers = [Item.of(layer, shared=layer.from_library) for layer in own.layers]
        stages = [Item.of(stage, shared=stage.from_library) for stage in own.stages]
        contents = Contents(layers, stages, own.shading, own.base_layer)
    if references.has_library(obj):
        _switch_rules_off(obj, contents.layers)
    return contents


def layers_of(obj: bpy.types.Object) -> list[Item]:
    return contents_of(obj).layers


def next_own_id(obj: bpy.types.Object) -> int:
    own = obj.terrain_splat
    return int(max(references.FIRST_OWN_ID, own.next_layer_id, *(layer.id + 1 for layer in own.layers)))


def _with_library(obj: bpy.types.Object, library: bpy.types.Object) -> Contents:
    own = obj.terrain_splat
    shared = library.terrain_splat
    layers, new_ids = _layers_with_library(obj, library)
    has_own_base = references.has_own_base(obj) and own.base_layer in new_ids
    base_layer = new_ids[own.base_layer] if has_own_base else shared.base_layer
    is_renumbered = any(old != new for old, new in new_ids.items())
    return Contents(
        layers, _stages_with_library(obj, library), shared.shading, base_layer, new_ids if is_renumbered else {}
    )


def _layers_with_library(obj: bpy.types.Object, library: bpy.types.Object) -> tuple[list[Item], dict[int, int]]:
    stored = obj.terrain_splat.layers.values()
    layers = [Item.of(layer, shared=True) for layer in library.terrain_splat.layers]
    by_uid = {item.settings.uid: item for item in layers}
    known = {layer.uid for layer in stored}
    arrived = {item.name: item for uid, item in by_uid.items() if uid not in known}
    keeps_locks = storage.is_read_only(library)
    new_ids = {}
    previous = None
    for position, layer in enumerate(stored):
        item = by_uid.get(layer.uid)
        if item is None and (layer.from_library or not _has_rule(layer)):
            item = arrived.pop(layer.name, None)
        if item is None:
            if layer.from_library and not _is_in_use(obj, layer):
                continue
            item = _inserted(layer, layers, previous)
            if any(other.id == item.id for other in layers if other is not item):
                item.id = next_own_id(obj) + position
            if layer.from_library:
                # Its paint stays, but the library no longer places it.
                item.rules_off = frozenset(range(len(item.rules)))
        elif keeps_locks:
            item.lock = layer
        new_ids[layer.id] = item.id
        previous = item
    return layers, new_ids


def _stages_with_library(obj: bpy.types.Object, library: bpy.types.Object) -> list[Item]:
    skipped = references.skipped(obj)
    stages = [Item.of(stage, shared=True) for stage in library.terrain_splat.stages if stage.uid not in skipped]
    by_uid = {item.settings.uid: item for item in stages}
    previous = None
    for stage in obj.terrain_splat.stages:
        previous = by_uid.get(stage.uid, previous) if stage.from_library else _inserted(stage, stages, previous)
    return stages


def _inserted(group: Group, items: list[Item], previous: Item | None) -> Item:
    """Put one of the terrain's own after the item that it followed, under a name that is free."""
    item = Item.of(group, shared=False)
    item.name = unique_name(item.name, {other.name for other in items})
    items.insert(items.index(previous) + 1 if previous else 0, item)
    return item


def _has_rule(layer: Group) -> bool:
    return any(rule.enabled and fingerprint(rule) for rule in (layer.rule, *layer.more_rules))


def _is_in_use(obj: bpy.types.Object, layer: Group) -> bool:
    is_base = references.has_own_base(obj) and layer.id == obj.terrain_splat.base_layer
    return is_base or layer.id in storage.load(obj, LAYERS).grid.layer_ids() or layer.id in storage.load_caves(obj).ids


def _switch_rules_off(obj: bpy.types.Object, layers: list[Item]) -> None:
    skipped = references.skipped(obj)
    may_be_foreign = bool(bpy.data.libraries)
    for item in layers:
        if item.shared and (may_be_foreign or item.settings.uid in skipped):
            prints = skipped.get(item.settings.uid, ())
            item.rules_off = frozenset(
                position
                for position, rule in enumerate(item.rules)
                if (prints and fingerprint(rule) in prints) or _follows_other_file(obj, rule)
            )


def _follows_other_file(obj: bpy.types.Object, rule: Group) -> bool:
    """A library that is linked from a level's file has that level's roads, which are in no scene here."""
    target = rule.near.object or rule.near.collection
    if not target or target.library in (None, obj.library):
        return False
    return not any(target in (*scene.objects, *scene.collection.children_recursive) for scene in bpy.data.scenes)
