"""Property groups as plain values, to compare and copy. A packed picture has no path, so the model cannot carry it."""

import functools
import hashlib
from collections.abc import Iterator
from typing import Any

import bpy

Values = dict[str, Any]


@functools.cache
def _properties(group_class: Any) -> list[tuple[str, str]]:
    """Return each property's name, and whether it is a COLLECTION, a GROUP, an ARRAY or a VALUE."""
    # The class is the cache's key, as its RNA is freed and reused when the add-on is disabled and enabled again.
    return [(prop.identifier, _kind(prop)) for prop in group_class.bl_rna.properties if prop.is_runtime]


def _kind(prop: Any) -> str:
    if prop.type == "COLLECTION":
        return "COLLECTION"
    if prop.type == "POINTER" and isinstance(prop.fixed_type, bpy.types.PropertyGroup):
        return "GROUP"
    return "ARRAY" if getattr(prop, "is_array", False) else "VALUE"


def values_of(group: bpy.types.PropertyGroup) -> Values:
    values = {}
    for name, kind in _properties(group.__class__):
        value = getattr(group, name)
        if kind == "COLLECTION":
            value = [values_of(item) for item in value]
        elif kind == "GROUP":
            value = values_of(value)
        elif kind == "ARRAY":
            value = value[:]
        values[name] = value
    return values


def fingerprint(group: bpy.types.PropertyGroup) -> str:
    """Return a short hash of the settings that differ from their defaults. It is empty if none does."""
    changed = list(_changed_values(group))
    return hashlib.sha256(repr(changed).encode()).hexdigest()[:16] if changed else ""


def _changed_values(group: bpy.types.PropertyGroup) -> Iterator[tuple[str, Any]]:
    for name, kind in _properties(group.__class__):
        value = getattr(group, name)
        if kind == "GROUP":
            yield from ((f"{name}.{inner}", setting) for inner, setting in _changed_values(value))
        elif isinstance(value, bpy.types.ID):
            yield name, value.name_full
        elif kind == "ARRAY" and value[:] != group.bl_rna.properties[name].default_array[:]:
            yield name, value[:]
        elif kind == "VALUE" and value != getattr(group.bl_rna.properties[name], "default", None):
            yield name, value


def assign(group: bpy.types.PropertyGroup, values: Values, held: Values | None = None) -> None:
    """Write only what differs. `held` is what the group holds now, if the caller has read that."""
    held = held or values_of(group)
    for name, value in values.items():
        if value == held[name]:
            continue
        if isinstance(value, list):
            assign_items(getattr(group, name), value, held[name])
        elif isinstance(value, dict):
            assign(getattr(group, name), value, held[name])
        else:
            setattr(group, name, value)


def assign_items(items: bpy.types.bpy_prop_collection, values: list[Values], held: list[Values] | None = None) -> None:
    held = held or [values_of(item) for item in items]
    while len(items) > len(values):
        items.remove(len(items) - 1)
    for position, wanted in enumerate(values):
        before = held[position] if position < len(held) else values_of(items.add())
        if wanted != before:
            assign(items[position], wanted, before)
    # A name got a number above if a later item still had it.
    for item, wanted in zip(items, values, strict=True):
        if item.name != wanted.get("name", item.name):
            item.name = wanted["name"]
