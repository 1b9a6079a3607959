"""Which layer library a terrain links.

A library is an empty object whose `terrain_splat` holds layers, stages and shading. The link is a custom property, so
that it follows undo, duplication and appending, and survives a save without the add-on. It also says where the terrain
departs from the library: in its base layer, and in the rules and stages that it skips.
"""

import uuid
from collections.abc import Collection, Mapping
from typing import Any

import bpy

from ...errors import TerrainError
from ..data import storage
from ..data.storage import LIBRARY_KEY, is_read_only

_LINK_KEY = "library"
# A terrain's own layers get ids from here on, so that those which the library gains later do not displace them.
FIRST_OWN_ID = 49152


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
    library[LIBRARY_KEY] = {"format": storage.FORMAT, "identity": new_uid()}
    return library


def new_uid() -> str:
    return uuid.uuid4().hex


def label(obj: bpy.types.Object) -> str:
    """Return how a message names a terrain or a library."""
    return described(obj) if is_library(obj) else f"terrain {obj.name!r}"


def described(library: bpy.types.Object) -> str:
    file = (library.override_library.reference if library.override_library else library).library
    return f"layer library {library.name!r}" + (f" in {file.filepath}" if file else "")


def has_library(obj: bpy.types.Object) -> bool:
    """Tell whether the terrain links a library, even one that is missing."""
    return storage.is_terrain(obj) and _LINK_KEY in obj[storage.KEY]


def link_of(obj: bpy.types.Object) -> Any:
    return obj[storage.KEY][_LINK_KEY]


def library_of(obj: bpy.types.Object) -> bpy.types.Object | None:
    """Return the terrain's library, or None if it links none, or one that is missing or too new."""
    library: Any = link_of(obj).get("object") if has_library(obj) else None
    return library if is_library(library) and library[LIBRARY_KEY]["format"] <= storage.FORMAT else None


def terrains_of(library: bpy.types.Object) -> list[bpy.types.Object]:
    return [obj for obj in bpy.data.objects if library_of(obj) == library]


def set_link(obj: bpy.types.Object, library: bpy.types.Object | None) -> None:
    if library:
        obj[storage.KEY][_LINK_KEY] = {"object": library, "name": library.name}
    else:
        obj[storage.KEY].pop(_LINK_KEY, None)
    # Without a tag, undo can take the object for unchanged and keep it as it is.
    obj.update_tag(refresh={"OBJECT"})


def has_own_base(obj: bpy.types.Object) -> bool:
    return bool(link_of(obj).get("own_base"))


def set_own_base(obj: bpy.types.Object, is_own: bool) -> None:
    if has_library(obj):
        link_of(obj)["own_base"] = is_own
        obj.update_tag(refresh={"OBJECT"})


def skipped(obj: bpy.types.Object) -> dict[str, set[str]]:
    """Return what a terrain skips: each stage by its uid, and the fingerprints of rules under their layer's uid."""
    stored = link_of(obj).get("skipped", {}) if has_library(obj) else {}
    return {uid: set(rules.split()) for uid, rules in stored.items()}


def set_skipped(obj: bpy.types.Object, items: Mapping[str, Collection[str]]) -> None:
    link_of(obj)["skipped"] = {uid: " ".join(sorted(rules)) for uid, rules in items.items()}
    obj.update_tag(refresh={"OBJECT"})


def skip_rule(obj: bpy.types.Object, layer_uid: str, fingerprint: str) -> None:
    items = skipped(obj)
    items.setdefault(layer_uid, set()).add(fingerprint)
    set_skipped(obj, items)


def is_shared(group: bpy.types.PropertyGroup) -> bool:
    """Tell whether a group of settings is a library's, or is part of a terrain's fallback for one."""
    owner = group.id_data
    if not has_library(owner):
        return is_library(owner)
    path = group.path_from_id()
    if path.startswith(("terrain_splat.layers[", "terrain_splat.stages[")):
        return bool(owner.path_resolve(path.partition("]")[0] + "]").from_library)
    return bool(path == "terrain_splat.shading")


def owner_of_new(obj: bpy.types.Object) -> bpy.types.Object:
    """Return where a layer or stage that is added to a terrain goes: into its library, if that can be changed."""
    library = library_of(obj)
    return library if library and not is_read_only(library) else obj


def trouble(obj: bpy.types.Object) -> str:
    """Say why the terrain cannot follow its library. The text is empty if it can, or if it links none."""
    if not has_library(obj) or library_of(obj):
        return ""
    found = link_of(obj).get("object")
    if is_library(found):
        return f"{described(found)} was saved by a newer Terrain Splat; update the add-on"
    missing = described(found) if found else f"layer library {link_of(obj)['name']!r}"
    return f"{missing} is missing. The paint is kept: restore the library, link another, or unlink it"


def why_fixed(obj: bpy.types.Object) -> str:
    """Say why a library's settings cannot be changed in this file. The text is empty if they can."""
    library = obj if is_library(obj) else library_of(obj)
    if library and is_read_only(library):
        return f"{described(library)} is linked and read-only; edit it in its own file, or unlink it"
    return trouble(obj)


def check_settings_editable(obj: bpy.types.Object, *, shared: bool = True) -> None:
    """Refuse an edit of a terrain or library that cannot be kept. `shared` is false for the terrain's own items."""
    if is_library(obj):
        check_library(obj)
    else:
        storage.check_editable(obj)
    if (shared or is_library(obj)) and (reason := why_fixed(obj)):
        raise TerrainError(reason if is_library(obj) else f"terrain {obj.name!r}: {reason}")
