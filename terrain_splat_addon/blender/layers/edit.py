"""Change a terrain's layers, stages and settings."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import bpy

from ...base.limits import MAX_LAYERS, MAX_STAGES
from ...errors import TerrainError, naming
from ...pictures.images.source import ImageSource, as_on_disk
from ...terrain.model.layer import Layer
from ...terrain.model.schema import Checked, suggestion
from ...terrain.model.stage import Stage, preset_table
from ...terrain.model.tables import Model, as_path_text, updated
from ...terrain.weights.compose import without_layer
from .. import state
from ..create import check_pictures
from ..data import changes
from ..data.images import full_path, source_of
from ..data.stored_values import check_writable, read, write
from ..library import references
from ..roads.point_curves import lay_points


def _find_image(text: str) -> ImageSource:
    return ImageSource(full_path(as_on_disk(Path(bpy.path.abspath(text)))))


def picture_source(key: str, picture: Any) -> ImageSource:
    """From a path or a Blender image."""
    return source_of(picture) if isinstance(picture, bpy.types.Image) else _find_image(as_path_text(key, picture))


def checked(before: Model, values: Mapping[str, Any]) -> Model:
    """`before` with the values that are not Blender images."""
    plain = {key: value for key, value in values.items() if not _is_picture_slot(before, key, value)}
    after = updated(before, plain, _find_image)
    check_pictures(after, unless_in=before)
    return after


def _is_picture_slot(model: Checked, key: str, value: Any) -> bool:
    return isinstance(value, bpy.types.Image) and isinstance(getattr(model, key, False), ImageSource | None)


def _store(group: bpy.types.PropertyGroup, after: Checked, before: Checked | None, values: Mapping[str, Any]) -> None:
    write(group, after, before)
    lay_points([(group, after)])
    for key, value in values.items():
        if _is_picture_slot(after, key, value):
            setattr(group, key, value)


def set_values(group: bpy.types.PropertyGroup, model: type[Checked], values: Mapping[str, Any]) -> None:
    """Change settings by their recipe keys: all of them, or on an error none. A picture is a path or an Image."""
    obj = group.id_data
    references.check_settings_editable(obj, shared=references.is_shared(group) and values.keys() != {"locked"})
    with naming(f"terrain {obj.name!r}"):
        before = read(group, model)
        after = checked(before, values)
    with changes.as_one(obj):
        _store(group, after, before, values)


def position_of(items: bpy.types.bpy_prop_collection, kind: str, name: str) -> int:
    names = [item.name for item in items]
    if name not in names:
        hint = f"; {suggestion(str(name), names)}" if names else ""
        raise TerrainError(f"terrain {items.id_data.name!r} has no {kind} {name!r}{hint}")
    return names.index(name)


def add_layer(obj: bpy.types.Object, values: Mapping[str, Any]) -> bpy.types.PropertyGroup:
    """A new last layer, made active. A name that is taken gets a number."""
    references.check_settings_editable(obj, shared=False)
    changes.catch_up(obj)
    settings = obj.terrain_splat
    with naming(f"terrain {obj.name!r}"):
        if len(settings.layers) >= MAX_LAYERS:
            raise TerrainError(f"a terrain has at most {MAX_LAYERS} layers")
        layer = checked(Layer(settings.next_layer_id), values)
        check_writable(layer)
    with changes.as_one(obj):
        item = settings.layers.add()
        item.id = layer.id
        settings.next_layer_id += 1
        _store(item, layer, None, values)
        settings.active_layer = len(settings.layers) - 1
    return item


def duplicate_layer(obj: bpy.types.Object, position: int) -> bpy.types.PropertyGroup:
    """A layer with the same settings and no paint, unlocked, just after the original and made active."""
    layers = obj.terrain_splat.layers
    with changes.as_one(obj):
        copy = add_layer(obj, {"name": layers[position].name})
        copy_settings(layers[position], copy, without=("id", "name", "locked"))
        move_layer(obj, len(layers) - 1, position + 1)
    return layers[position + 1]


def copy_settings(source: Any, target: Any, without: tuple[str, ...] = ()) -> None:
    """Property by property, since a picture that is packed or generated has no path to be found by."""
    for prop in source.bl_rna.properties:
        name, value = prop.identifier, getattr(source, prop.identifier)
        if not prop.is_runtime or name in without:
            continue
        if prop.type == "COLLECTION":
            for item in value:
                copy_settings(item, getattr(target, name).add())
        elif isinstance(value, bpy.types.PropertyGroup):
            copy_settings(value, getattr(target, name))
        else:
            setattr(target, name, value)


def remove_layer(obj: bpy.types.Object, position: int) -> None:
    """What lay under the layer's paint shows again."""
    settings = obj.terrain_splat
    shared = references.is_shared(settings.layers[position])
    references.check_settings_editable(obj, shared=shared)
    if shared and len(settings.layers) - len(references.own_layers(obj)) == 1:
        raise TerrainError(f"terrain {obj.name!r} needs at least one layer")
    removed = settings.layers[position].id
    with changes.as_one(obj):
        if not references.is_library(obj):
            state.store_paint(obj, without_layer(state.paint_of(obj), removed))
        settings.active_layer = _remove(settings.layers, position, settings.active_layer)
        if settings.base_layer == removed:
            settings.base_layer = settings.layers[0].id


def move_layer(obj: bpy.types.Object, position: int, to: int) -> None:
    references.check_settings_editable(obj, shared=references.is_shared(obj.terrain_splat.layers[position]))
    with changes.as_one(obj):
        obj.terrain_splat.active_layer = _move(obj.terrain_splat.layers, position, to, obj.terrain_splat.active_layer)


def set_base_layer(obj: bpy.types.Object, position: int) -> None:
    references.check_settings_editable(obj, shared=references.is_shared(obj.terrain_splat.layers[position]))
    obj.terrain_splat.base_layer = obj.terrain_splat.layers[position].id


def add_stage(obj: bpy.types.Object, preset: str | None, values: Mapping[str, Any]) -> bpy.types.PropertyGroup:
    references.check_settings_editable(obj)
    changes.catch_up(obj)
    settings = obj.terrain_splat
    with naming(f"terrain {obj.name!r}"):
        if len(settings.stages) >= MAX_STAGES:
            raise TerrainError(f"a terrain has at most {MAX_STAGES} stages")
        stage = checked(Stage(), {**preset_table(preset), **values})
    with changes.as_one(obj):
        item = settings.stages.add()
        _store(item, stage, None, values)
        settings.active_stage = len(settings.stages) - 1
    return item


def remove_stage(obj: bpy.types.Object, position: int) -> None:
    references.check_settings_editable(obj)
    settings = obj.terrain_splat
    with changes.as_one(obj):
        settings.active_stage = _remove(settings.stages, position, settings.active_stage)


def move_stage(obj: bpy.types.Object, position: int, to: int) -> None:
    references.check_settings_editable(obj)
    with changes.as_one(obj):
        obj.terrain_splat.active_stage = _move(obj.terrain_splat.stages, position, to, obj.terrain_splat.active_stage)


def _remove(items: bpy.types.bpy_prop_collection, position: int, active: int) -> int:
    """Returns where the active item, or its neighbour, now is."""
    items.remove(position)
    return max(min(active - 1 if position < active else active, len(items) - 1), 0)


def _move(items: bpy.types.bpy_prop_collection, position: int, to: int, active: int) -> int:
    """Returns where the active item now is."""
    if not 0 <= to < len(items):
        raise TerrainError(f"terrain {items.id_data.name!r}: position must be 0 to {len(items) - 1}, not {to}")
    order = list(range(len(items)))
    order.insert(to, order.pop(position))
    items.move(position, to)
    return order.index(active) if active in order else 0
