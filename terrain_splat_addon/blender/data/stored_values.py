"""Between the model's values and the Blender properties that store them."""

import dataclasses
import math
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, TypeVar

import bpy
import numpy as np

from ...errors import TerrainError
from ...terrain.model.schema import Checked, Setting, settings_of
from .images import image_of, source_of

Model = TypeVar("Model", bound=Checked)


def stored_settings(model: Any) -> list[tuple[dataclasses.Field[Any], Setting]]:
    return [(field, setting) for field, setting in settings_of(model) if setting.stored]


def to_stored(value: Any, setting: Setting) -> Any:
    if setting.points_at:
        found = (bpy.data.objects if setting.points_at == "Object" else bpy.data.collections).get(value)
        if value and not found:
            raise TerrainError(f"there is no {setting.points_at.lower()} named {value!r}")
        return found
    if setting.choices and isinstance(value, tuple):
        return set(value)
    return math.radians(value) if setting.unit == "degrees" else value


@lru_cache(4096)
def _as_typed(value: float) -> float:
    """The shortest decimal of a 32-bit value is what was typed."""
    return float(str(np.float32(value)))


def _from_stored(value: Any, default: Any, setting: Setting) -> Any:
    if isinstance(default, float):
        return round(math.degrees(value), 4) if setting.unit == "degrees" else _as_typed(value)
    if isinstance(default, Checked):
        return read(value, type(default))
    if setting.items:
        return tuple(read(item, setting.items) for item in value)
    if default is None:
        return value and source_of(value)
    if setting.points_at:
        return value.name if value else ""
    if isinstance(value, set):
        return tuple(choice for choice in setting.choices if choice in value)
    if isinstance(default, tuple):
        return tuple(_from_stored(item, default[0], setting) for item in value)
    return value


def read(group: bpy.types.PropertyGroup, model: type[Model], **given: Any) -> Model:
    """Return the model value that a property group holds, apart from the `given` fields."""
    values = given | {
        field.name: _from_stored(getattr(group, field.name), field.default, setting)
        for field, setting in stored_settings(model)
        if field.name not in given
    }
    others = {field.name: getattr(group, field.name) for field in dataclasses.fields(model) if not field.metadata}
    return model(**others | values)


def write(group: bpy.types.PropertyGroup, value: Checked, before: Checked | None = None) -> None:
    """Store a model value, whole or on an error not at all; with `before`, only what differs from it."""
    for path, name, stored in list(_differences(value, before)):
        owner = group.path_resolve(path.removeprefix(".")) if path else group
        if owner.bl_rna.properties[name].type == "COLLECTION":
            items = getattr(owner, name)
            while len(items) != stored:
                items.add() if len(items) < stored else items.remove(stored)
        else:
            setattr(owner, name, stored)


def check_writable(value: Checked, before: Checked | None = None) -> None:
    """Raise what `write` would, before a group is made for it."""
    list(_differences(value, before))


def _differences(value: Checked, before: Checked | None, path: str = "") -> Iterator[tuple[str, str, Any]]:
    """Yield the path of a group, the name of its property, and what to store there. A list gives its length."""
    for field, setting in stored_settings(value):
        new = getattr(value, field.name)
        old: Any = getattr(before, field.name, dataclasses.MISSING)
        if new == old:
            continue
        if isinstance(new, Checked):
            yield from _differences(new, old if before else None, f"{path}.{field.name}")
        elif setting.items:
            yield path, field.name, len(new)
            for position, item in enumerate(new):
                was = old[position] if before and position < len(old) else None
                yield from _differences(item, was, f"{path}.{field.name}[{position}]")
        elif field.default is None and new:
            yield path, field.name, image_of(new, is_color=field.name in ("albedo", "texture"))
        else:
            yield path, field.name, to_stored(new, setting)
