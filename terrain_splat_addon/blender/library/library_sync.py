"""Keep each terrain's copy of its layer library equal to it, whichever side is edited."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

import bpy
from bpy.app import handlers

from ...errors import TerrainError
from ...terrain.weights.compose import renumbered
from .. import state
from ..data import changes, storage
from ..data.group_values import Values, assign, assign_items, values_of
from ..data.properties import unique_name
from ..handlers import Listeners
from . import references

_copying: list[bpy.types.Object] = []


@dataclass(frozen=True)
class Contents:
    """What a library holds, or a terrain of the same."""

    layers: list[Values]
    stages: list[Values]
    shading: Values
    base_layer: int
    next_layer_id: int


def contents_of(obj: bpy.types.Object) -> Contents:
    settings = obj.terrain_splat
    layers, stages = ([values_of(item) for item in items] for items in (settings.layers, settings.stages))
    return Contents(layers, stages, values_of(settings.shading), settings.base_layer, settings.next_layer_id)


@contextmanager
def _copying_into(obj: bpy.types.Object) -> Iterator[None]:
    _copying.append(obj)
    try:
        with changes.as_one(obj):
            yield
    finally:
        _copying.pop()


def _write(obj: bpy.types.Object, contents: Contents, held: Contents) -> None:
    settings = obj.terrain_splat
    assign_items(settings.layers, contents.layers, held.layers)
    assign_items(settings.stages, contents.stages, held.stages)
    assign(settings.shading, contents.shading, held.shading)
    settings.base_layer, settings.next_layer_id = contents.base_layer, contents.next_layer_id


def set_contents(library: bpy.types.Object, contents: Contents) -> None:
    with _copying_into(library):
        _write(library, contents, contents_of(library))
    references.mark_changed(library)


def _next_own_id(layers: list[Values]) -> int:
    return max(references.FIRST_OWN_ID, *(layer["id"] + 1 for layer in layers))


def _without_rules(layer: Values) -> Values:
    """Its paint stays, but the library no longer places it."""
    more = [rule | {"enabled": False} for rule in layer["more_rules"]]
    return layer | {"rule": layer["rule"] | {"enabled": False}, "more_rules": more}


def _matched(
    held: list[Values], shared: list[Values], painted: set[int], *, by_name: bool
) -> tuple[list[Values], dict[int, int]]:
    """The terrain's layers from now on, and the new id for each of its old ones."""
    new_ids = {} if by_name else {layer["id"]: layer["id"] for layer in shared}
    known = set() if by_name else {layer["id"] for layer in held}
    arriving = {layer["name"]: layer["id"] for layer in shared if layer["id"] not in known}
    layers, next_id = list(shared), _next_own_id(held)
    for position, layer in enumerate(held):
        old_id = layer["id"]
        was_shared = not by_name and old_id < references.FIRST_OWN_ID
        if was_shared and old_id in new_ids:
            continue
        if layer["name"] in arriving:
            new_ids[old_id] = arriving[layer["name"]]
        elif not was_shared or old_id in painted:
            new_ids[old_id] = old_id if old_id >= references.FIRST_OWN_ID else next_id + position
            name = unique_name(layer["name"], {other["name"] for other in layers})
            kept = _without_rules(layer) if was_shared else layer
            layers.insert(position, kept | {"id": new_ids[old_id], "name": name})
    return layers, new_ids


def _with_locks_of(held: list[Values], layers: list[Values]) -> list[Values]:
    """Locks guard the brush, so a read-only library leaves them to each terrain."""
    locks = {layer["name"]: layer["locked"] for layer in held}
    return [layer | {"locked": locks.get(layer["name"], layer["locked"])} for layer in layers]


def copy_library(obj: bpy.types.Object, library: bpy.types.Object, shared: Contents, *, by_name: bool) -> None:
    """Give the terrain the library's contents. Its paint follows its layers, by their names or else their ids."""
    settings, held, paint = obj.terrain_splat, contents_of(obj), state.paint_of(obj)
    painted = paint.layer_ids()
    layers, new_ids = _matched(held.layers, shared.layers, painted, by_name=by_name)
    copy = replace(shared, layers=layers)
    if references.is_read_only(library):
        copy = replace(copy, layers=_with_locks_of(held.layers, layers), next_layer_id=_next_own_id(layers))
    ids = [layer["id"] for layer in layers]
    if not by_name and held.base_layer >= references.FIRST_OWN_ID and held.base_layer in ids:
        copy = replace(copy, base_layer=held.base_layer)
    position = min(settings.active_layer, len(held.layers) - 1)
    active = new_ids.get(held.layers[position]["id"]) if held.layers else None
    with _copying_into(obj):
        if any(new_ids.get(layer_id) != layer_id for layer_id in painted):
            state.store_paint(obj, renumbered(paint, new_ids))
        if copy != held:
            _write(obj, copy, held)
        settings.active_layer = ids.index(active) if active in ids else 0
        references.record(obj, library)


def _can_change(obj: bpy.types.Object) -> bool:
    return not references.is_read_only(obj) and obj[storage.KEY]["format"] <= storage.FORMAT


def follow(obj: bpy.types.Object, *, doubting: bool = False) -> None:
    """Bring a terrain up to date with its library. `doubting` compares every setting, and not just the revision."""
    if _copying or not references.has_library(obj) or not _can_change(obj):
        return
    if not (library := references.library_of(obj)):
        if obj.terrain_splat.next_layer_id < references.FIRST_OWN_ID:
            obj.terrain_splat.next_layer_id = _next_own_id(contents_of(obj).layers)
    elif doubting or not references.is_current(obj, library):
        copy_library(obj, library, contents_of(library), by_name=not references.shares_ids(obj, library))


def spread(library: bpy.types.Object, *, but: bpy.types.Object | None = None) -> None:
    shared = contents_of(library)
    for obj in references.terrains_of(library):
        if obj != but and _can_change(obj):
            copy_library(obj, library, shared, by_name=not references.shares_ids(obj, library))


def _edited(obj: bpy.types.Object) -> None:
    if _copying:
        return
    if references.is_library(obj) and not references.is_read_only(obj):
        references.mark_changed(obj)
        spread(obj)
    elif (library := references.library_of(obj)) and _can_change(obj):
        # A copy that is behind must not overwrite the library.
        if references.is_current(obj, library):
            _pass_on(obj, library)
        else:
            follow(obj)


def _pass_on(obj: bpy.types.Object, library: bpy.types.Object) -> None:
    held, shared = contents_of(obj), contents_of(library)
    wanted = replace(held, layers=[layer for layer in held.layers if layer["id"] < references.FIRST_OWN_ID])
    if held.base_layer >= references.FIRST_OWN_ID:
        wanted = replace(wanted, base_layer=shared.base_layer)
    if reason := references.why_fixed(obj):
        layers = _with_locks_of(shared.layers, wanted.layers)
        if replace(wanted, layers=layers, next_layer_id=shared.next_layer_id) != shared:
            copy_library(obj, library, shared, by_name=False)
            raise TerrainError(f"terrain {obj.name!r}: {reason}")
    elif wanted != shared:
        set_contents(library, wanted)
        references.record(obj, library)
        spread(library, but=obj)


def _follow_all(*, doubting: bool) -> None:
    for obj in bpy.data.objects:
        if references.has_library(obj):
            try:
                follow(obj, doubting=doubting)
            except TerrainError:
                # Damaged paint. Whatever reads that terrain next tells of it.
                continue


@handlers.persistent
def _loaded(*_: object) -> None:
    _follow_all(doubting=True)


@handlers.persistent
def _updated(_scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
    """After a library was reloaded or a terrain appended."""
    for update in depsgraph.updates:
        changed = update.id.original
        for obj in references.terrains_of(changed) if references.is_library(changed) else [changed]:
            changes.catch_up(obj)


@handlers.persistent
def _undone(*_: object) -> None:
    """Undo leaves a linked library as it was last loaded."""
    _follow_all(doubting=False)


_LISTENERS = Listeners(
    (changes.listeners, _edited),
    (changes.updaters, follow),
    (handlers.load_post, _loaded),
    (handlers.depsgraph_update_post, _updated),
    (handlers.undo_post, _undone),
    (handlers.redo_post, _undone),
)


def register() -> None:
    _LISTENERS.add()


def unregister() -> None:
    _LISTENERS.remove()
