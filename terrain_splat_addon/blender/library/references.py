"""Which layer library a terrain links.

A library is an empty object whose `terrain_splat` holds layers, stages and shading. The link is a custom property, so
that it follows undo, duplication and appending, and survives a save without the add-on.
"""

import uuid
from typing import Any

import bpy

from ...errors import TerrainError
from ..data import storage

LIBRARY_KEY = "terrain_splat_library"
_LINK_KEY = "library"
_LIBRARY_FORMAT = 2
# Ids from here on are one terrain's own, so that no layer which the library gains later can take their paint.
FIRST_OWN_ID = 49152
_SHARED_PATHS = "terrain_splat.layers[", "terrain_splat.stages[", "terrain_splat.shading"


def is_library(obj: Any) -> bool:
    return isinstance(obj, bpy.types.Object) and LIBRARY_KEY in obj


def check_library(obj: Any) -> None:
    if not is_library(obj):
        raise TerrainError(f"object {getattr(obj, 'name', obj)!r} is not a layer library")
    if obj[LIBRARY_KEY]["format"] > storage.FORMAT:
        raise TerrainError(f"layer library {obj.name!r} was saved by a newer Terrain Splat; update the add-on")


def new_library(name: str) -> bpy.types.Object:
    library = bpy.data.objects.new(name, None)
    library.use_fake_user = True
    # The identity tells a library that was made anew under an old name, whose ids mean other layers.
    library[LIBRARY_KEY] = {"format": _LIBRARY_FORMAT, "identity": uuid.uuid4().hex, "revision": ""}
    return library


def mark_changed(library: bpy.types.Object) -> None:
    library[LIBRARY_KEY]["revision"] = uuid.uuid4().hex
    # Without a tag, undo can take the object for unchanged and keep it as it is.
    library.update_tag(refresh={"OBJECT"})


def is_read_only(obj: bpy.types.Object) -> bool:
    return bool(obj.library or obj.override_library)


def described(library: bpy.types.Object) -> str:
    file = (library.override_library.reference if library.override_library else library).library
    return f"layer library {library.name!r}" + (f" in {file.filepath}" if file else "")


def has_library(obj: bpy.types.Object) -> bool:
    """True of a missing library too."""
    return storage.is_terrain(obj) and _LINK_KEY in obj[storage.KEY]


def _link(obj: bpy.types.Object) -> Any:
    return obj[storage.KEY][_LINK_KEY]


def library_of(obj: bpy.types.Object) -> bpy.types.Object | None:
    """None if the terrain links none, or one that is missing or too new."""
    library: Any = _link(obj).get("object") if has_library(obj) else None
    return library if is_library(library) and library[LIBRARY_KEY]["format"] <= storage.FORMAT else None


def terrains_of(library: bpy.types.Object) -> list[bpy.types.Object]:
    return [obj for obj in bpy.data.objects if library_of(obj) == library]


def is_own(layer: bpy.types.PropertyGroup) -> bool:
    return bool(layer.id >= FIRST_OWN_ID)


def is_shared(group: bpy.types.PropertyGroup) -> bool:
    """Whether a terrain that links a library has this group of settings from it."""
    path, own = group.path_from_id(), tuple(layer.path_from_id() for layer in own_layers(group.id_data))
    return path.startswith(_SHARED_PATHS) and not path.startswith(own)


def own_layers(obj: bpy.types.Object) -> list[bpy.types.PropertyGroup]:
    """The layers of a linked terrain that its library lacks."""
    return [layer for layer in obj.terrain_splat.layers if is_own(layer)] if has_library(obj) else []


def _stamp(library: bpy.types.Object) -> str:
    # Blender gives no notice when a script moves or removes an item of a list.
    settings = library.terrain_splat
    lists = [layer.id for layer in settings.layers], settings.stages.keys()
    return f"{library[LIBRARY_KEY]['revision']} {is_read_only(library)} {lists}"


def record(obj: bpy.types.Object, library: bpy.types.Object) -> None:
    """Note that the terrain holds a copy of the library as it is now."""
    identity = library[LIBRARY_KEY]["identity"]
    obj[storage.KEY][_LINK_KEY] = {"object": library, "name": library.name, "identity": identity}
    _link(obj)["stamp"] = _stamp(library)
    storage.require_format(obj, _LIBRARY_FORMAT)
    obj.update_tag(refresh={"OBJECT"})


def forget(obj: bpy.types.Object) -> None:
    obj[storage.KEY].pop(_LINK_KEY, None)
    obj.update_tag(refresh={"OBJECT"})


def shares_ids(obj: bpy.types.Object, library: bpy.types.Object) -> bool:
    return bool(_link(obj)["identity"] == library[LIBRARY_KEY]["identity"])


def is_current(obj: bpy.types.Object, library: bpy.types.Object) -> bool:
    return shares_ids(obj, library) and _link(obj)["stamp"] == _stamp(library)


def trouble(obj: bpy.types.Object) -> str:
    """Why the terrain cannot follow the library that it links; empty if it can, or links none."""
    if not has_library(obj) or library_of(obj):
        return ""
    found = _link(obj).get("object")
    if is_library(found):
        return f"{described(found)} was saved by a newer Terrain Splat; update the add-on"
    missing = described(found) if found else f"layer library {_link(obj)['name']!r}"
    return f"{missing} is missing. The paint is kept: restore the library, link another, or unlink it"


def why_fixed(obj: bpy.types.Object) -> str:
    """Why what a terrain has from its library, or a library itself, cannot be changed here; empty if it can."""
    library = obj if is_library(obj) else library_of(obj)
    if library and is_read_only(library):
        return f"{described(library)} is linked and read-only; edit it in its own file, or unlink it"
    return trouble(obj)


def check_settings_editable(obj: bpy.types.Object, *, shared: bool = True) -> None:
    """Of a terrain or a library. `shared` is false for a change to what is the terrain's own."""
    if is_library(obj):
        check_library(obj)
    else:
        storage.check_editable(obj)
    if (shared or is_library(obj)) and (reason := why_fixed(obj)):
        raise TerrainError(reason if is_library(obj) else f"terrain {obj.name!r}: {reason}")


def export_notes(obj: bpy.types.Object) -> list[str]:
    """Refuses a terrain whose layers may no longer be its library's."""
    if reason := trouble(obj):
        raise TerrainError(f"terrain {obj.name!r}: {reason}")
    if not (library := library_of(obj)):
        return []
    if not is_current(obj, library):
        raise TerrainError(f"terrain {obj.name!r} is behind its {described(library)}; open and save its own file")
    return [f"{described(library)} lacks {layer.name!r}, which is this terrain's own" for layer in own_layers(obj)]
