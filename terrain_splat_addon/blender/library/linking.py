"""Make, link and unlink layer libraries. Each function checks first, and returns notes on what it changed."""

from collections.abc import Sequence
from dataclasses import replace

import bpy

from ...base.limits import MAX_LAYERS, MAX_STAGES
from ...errors import TerrainError
from .. import state
from ..data import changes, storage
from ..data.group_values import Values
from . import references
from .library_sync import Contents, contents_of, copy_library, follow, set_contents, spread

DEFAULT_NAME = "Layer Library"


def make_library(terrains: Sequence[bpy.types.Object], name: str = DEFAULT_NAME) -> tuple[bpy.types.Object, list[str]]:
    """A library of the terrains' layers and stages, which they all link. Of those with one name, the first is taken."""
    _check_terrains(terrains)
    first = contents_of(terrains[0])
    # The first terrain's ids stay, so that its export does not change.
    ids = [layer["id"] + 1 for layer in first.layers if layer["id"] < references.FIRST_OWN_ID]
    next_id = first.next_layer_id if first.next_layer_id < references.FIRST_OWN_ID else max(ids, default=0)
    layers = []
    for layer in first.layers:
        if layer["id"] >= references.FIRST_OWN_ID:
            first = replace(first, base_layer=next_id) if first.base_layer == layer["id"] else first
            layers.append(layer | {"id": next_id})
            next_id += 1
        else:
            layers.append(layer)
    contents = _merged(replace(first, layers=layers, next_layer_id=next_id), terrains[1:])
    library = references.new_library(name)
    set_contents(library, contents)
    return library, link(terrains, library)


def link(terrains: Sequence[bpy.types.Object], library: bpy.types.Object, *, merge: bool = False) -> list[str]:
    """Paint goes by layer name. Layers that the library lacks stay the terrain's own, or with `merge` go into it."""
    references.check_library(library)
    _check_terrains(terrains)
    shared = contents_of(library)
    if merge and not references.is_read_only(library):
        shared = _merged(shared, terrains)
    notes = [note for obj in terrains for note in _differences(obj, shared)]
    grew = shared != contents_of(library)
    if grew:
        set_contents(library, shared)
    for obj in terrains:
        copy_library(obj, library, shared, by_name=True)
    if grew:
        spread(library)
    return notes


def share(terrains: Sequence[bpy.types.Object], name: str = DEFAULT_NAME) -> tuple[bpy.types.Object, list[str]]:
    """Give the terrains one library: the first that any of them links, or else a new one."""
    if library := next(filter(None, map(references.library_of, terrains)), None):
        return library, link(terrains, library, merge=True)
    return make_library(terrains, name)


def link_equal(obj: bpy.types.Object, name: str) -> None:
    """Link a library that holds just what the terrain does, which is made if the file has none."""
    held = contents_of(obj)
    equal = (other for other in bpy.data.objects if references.is_library(other) and contents_of(other) == held)
    if library := next(equal, None):
        link([obj], library)
    else:
        make_library([obj], name)


def unlink(obj: bpy.types.Object) -> None:
    """The terrain keeps its copy."""
    storage.check_editable(obj)
    follow(obj)
    references.forget(obj)
    changes.announce(obj)


def _check_terrains(terrains: Sequence[bpy.types.Object]) -> None:
    if not terrains:
        raise TerrainError("a layer library needs one or more terrains")
    for obj in terrains:
        storage.check_editable(obj)
        follow(obj)
        # Damaged paint must show before any terrain is changed.
        state.paint_of(obj)


def _lacking(items: list[Values], others: list[Values]) -> list[Values]:
    names = {other["name"] for other in others}
    return [item for item in items if item["name"] not in names]


def _merged(shared: Contents, terrains: Sequence[bpy.types.Object]) -> Contents:
    layers, stages, next_id = list(shared.layers), list(shared.stages), shared.next_layer_id
    for held in map(contents_of, terrains):
        for layer in _lacking(held.layers, layers):
            layers.append(layer | {"id": next_id})
            next_id += 1
        stages += _lacking(held.stages, stages)
    for kind, items, limit in ("layers", layers, MAX_LAYERS), ("stages", stages, MAX_STAGES):
        if len(items) > limit:
            raise TerrainError(f"the terrains have {len(items)} different {kind}; a library holds at most {limit}")
    return replace(shared, layers=layers, stages=stages, next_layer_id=next_id)


def _base_name(contents: Contents) -> str:
    return str(
        next((layer for layer in contents.layers if layer["id"] == contents.base_layer), contents.layers[0])["name"]
    )


def _listed(items: list[Values]) -> str:
    return ", ".join(repr(item["name"]) for item in items)


def _differences(obj: bpy.types.Object, shared: Contents) -> list[str]:
    """How the terrain's look changes with the library. Refuses one that would get too many layers."""
    held, notes = contents_of(obj), []
    if own := _lacking(held.layers, shared.layers):
        if len(own) + len(shared.layers) > MAX_LAYERS:
            raise TerrainError(f"terrain {obj.name!r} would have more than {MAX_LAYERS} layers with the library's")
        notes.append(f"keeps {_listed(own)} as its own, which the library lacks")
    ignored = {"id": 0, "locked": False}
    alike = {layer["name"]: layer | ignored for layer in shared.layers}
    if changed := [layer for layer in held.layers if alike.get(layer["name"]) not in (None, layer | ignored)]:
        notes.append(f"takes the library's settings for {_listed(changed)}")
    if _base_name(held) != _base_name(shared):
        notes.append(f"has {_base_name(shared)!r} as its base layer, in place of {_base_name(held)!r}")
    if replaced := [stage for stage in held.stages if stage not in shared.stages]:
        notes.append(f"takes the library's stages in place of {_listed(replaced)}")
    if held.shading != shared.shading:
        notes.append("takes the library's shading")
    return [f"terrain {obj.name!r} {note}" for note in notes]
