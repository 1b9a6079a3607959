"""Change a terrain's layers, stages and settings."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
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
from ..data.contents import Group, Item, contents_of, layers_of, next_own_id
from ..data.group_values import assign, fingerprint
from ..data.images import full_path, source_of
from ..data.properties import unique_name
from ..data.stored_values import check_writable, read, write
from ..library import fallback, references
from ..paint.cave_paint import cave_paint_of
from ..roads.point_curves import lay_points


def _find_image(text: str) -> ImageSource:
    return ImageSource(full_path(as_on_disk(Path(bpy.path.abspath(text)))))


def picture_source(key: str, picture: Any) -> ImageSource:
    """Return the source of a picture that is given as a path or as a Blender image."""
    return source_of(picture) if isinstance(picture, bpy.types.Image) else _find_image(as_path_text(key, picture))


def checked(before: Model, values: Mapping[str, Any]) -> Model:
    """`before` with the values that are not Blender images."""
    plain = {key: value for key, value in values.items() if not _is_picture_slot(before, key, value)}
    after = updated(before, plain, _find_image)
    check_pictures(after, unless_in=before)
    return after


def _is_picture_slot(model: Checked, key: str, value: Any) -> bool:
    return isinstance(value, bpy.types.Image) and isinstance(getattr(model, key, False), ImageSource | None)


def _store(
    obj: bpy.types.Object, group: Group, after: Checked, before: Checked | None, values: Mapping[str, Any]
) -> None:
    write(group, after, before)
    lay_points(obj, [(group, after)])
    for key, value in values.items():
        if _is_picture_slot(after, key, value):
            setattr(group, key, value)


def set_values(obj: bpy.types.Object, group: Group, model: type[Checked], values: Mapping[str, Any]) -> None:
    """Change settings by their recipe keys: all of them, or on an error none. A picture is a path or an Image."""
    references.check_settings_editable(obj, shared=references.is_shared(group))
    with naming(references.label(obj)):
        before = read(group, model)
        after = checked(before, values)
    with changes.as_one(obj):
        _store(obj, group, after, before, values)


def position_of(obj: bpy.types.Object, name: str, kind: str = "layer") -> int:
    """`kind` is "layer" or "stage"."""
    names = [item.name for item in _items(obj, kind)]
    if name not in names:
        hint = f"; {suggestion(str(name), names)}" if names else ""
        raise TerrainError(f"{references.label(obj)} has no {kind} {name!r}{hint}")
    return names.index(name)


def _items(obj: bpy.types.Object, kind: str) -> list[Item]:
    contents = contents_of(obj)
    return contents.layers if kind == "layer" else contents.stages


def _prepare(obj: bpy.types.Object) -> None:
    """Put the terrain's lists in the order of its contents, and make a layer that left the library its own."""
    references.check_settings_editable(obj, shared=False)
    fallback.update(obj)


def editable(obj: bpy.types.Object, position: int, kind: str = "layer") -> Item:
    """Return the layer or stage, and refuse one that cannot be changed from here."""
    _prepare(obj)
    item = _items(obj, kind)[position]
    references.check_settings_editable(obj, shared=item.shared)
    return item


def set_layer(obj: bpy.types.Object, position: int, values: Mapping[str, Any]) -> None:
    if values.keys() == {"locked"}:
        _prepare(obj)
        with naming(references.label(obj)):
            layers_of(obj)[position].lock.locked = checked(Layer(0), values).locked
        return
    layer = editable(obj, position)
    with changes.as_one(obj):
        set_values(obj, layer.settings, Layer, values)
        if "rule" in values:
            stop_skipping(obj, layer, layer.rules if isinstance(values["rule"], list | tuple) else layer.rules[:1])


def stop_skipping(obj: bpy.types.Object, layer: Item, rules: Sequence[Group]) -> None:
    """Rules that were just set on a terrain apply to it, even if it skipped the very same ones before."""
    skipped = references.skipped(obj)
    if layer.settings.uid in skipped:
        skipped[layer.settings.uid] -= set(map(fingerprint, rules))
        references.set_skipped(obj, skipped)
        changes.announce(obj)


def add_layer(obj: bpy.types.Object, values: Mapping[str, Any]) -> Item:
    """Add a last layer, and make it active. A name that is taken gets a number."""
    _prepare(obj)
    owner = references.owner_of_new(obj)
    layer_id = next_own_id(obj) if references.has_library(owner) else owner.terrain_splat.next_layer_id
    with naming(references.label(obj)):
        if len(layers_of(obj)) >= MAX_LAYERS:
            raise TerrainError(f"a terrain has at most {MAX_LAYERS} layers")
        layer = checked(Layer(layer_id), values)
        check_writable(layer)
    with changes.as_one(obj):
        _append(obj, "layer", layer, values).id = layer_id
        owner.terrain_splat.next_layer_id = layer_id + 1
    return layers_of(obj)[-1]


def add_stage(obj: bpy.types.Object, preset: str | None, values: Mapping[str, Any]) -> Item:
    _prepare(obj)
    references.check_settings_editable(obj)
    with naming(references.label(obj)):
        if max(len(_items(each, "stage")) for each in (obj, references.owner_of_new(obj))) >= MAX_STAGES:
            raise TerrainError(f"a terrain has at most {MAX_STAGES} stages")
        stage = checked(Stage(), {**preset_table(preset), **values})
    with changes.as_one(obj):
        _append(obj, "stage", stage, values)
    return contents_of(obj).stages[-1]


def _append(obj: bpy.types.Object, kind: str, model: Layer | Stage, values: Mapping[str, Any]) -> Group:
    names = {item.name for item in _items(obj, kind)}
    owner = references.owner_of_new(obj)
    group = _stored_items(owner, kind).add()
    group.uid = references.new_uid() if references.is_library(owner) else ""
    _store(obj, group, replace(model, name=unique_name(model.name, names)), None, values)
    setattr(obj.terrain_splat, f"active_{kind}", len(names))
    return group


def _stored_items(owner: bpy.types.Object, kind: str) -> bpy.types.bpy_prop_collection:
    return owner.terrain_splat.layers if kind == "layer" else owner.terrain_splat.stages


def duplicate_layer(obj: bpy.types.Object, position: int) -> Item:
    """Add a layer after the original, with its settings, no paint and no lock, and make it active."""
    _prepare(obj)
    original = fallback.Stored.of(contents_of(obj)).layers[position]
    fallback.switch_off(original, layers_of(obj)[position].rules_off)
    with changes.as_one(obj):
        copy = add_layer(obj, {"name": original["name"]}).settings
        assign(copy, original | {key: getattr(copy, key) for key in ("id", "uid", "from_library", "name", "locked")})
        move(obj, len(layers_of(obj)) - 1, position + 1)
    return layers_of(obj)[position + 1]


def remove_layer(obj: bpy.types.Object, position: int) -> None:
    """Remove a layer, so that what lay under it shows. Other terrains with paint of it keep it as their own."""
    layer = editable(obj, position)
    owner = layer.settings.id_data
    if len(owner.terrain_splat.layers) == 1:
        raise TerrainError(f"{references.label(obj)} needs at least one layer")
    followers = references.terrains_of(owner)
    with changes.as_one(obj):
        if not references.is_library(obj):
            state.store_paint(obj, without_layer(state.paint_of(obj), layer.id))
            state.store_cave_paint(obj, cave_paint_of(obj).without_layer(layer.id))
            if layer.id == contents_of(obj).base_layer:
                references.set_own_base(obj, False)
        # Those that keep the layer need it as it is now.
        for terrain in followers:
            fallback.update(terrain, settings_too=True)
        remove(obj, position, "layer")
        if owner.terrain_splat.base_layer == layer.id:
            owner.terrain_splat.base_layer = owner.terrain_splat.layers[0].id
        for terrain in followers:
            fallback.update(terrain)


def remove(obj: bpy.types.Object, position: int, kind: str) -> None:
    group = editable(obj, position, kind).settings
    owner = group.id_data
    stored = _stored_items(owner, kind)
    active = getattr(obj.terrain_splat, f"active_{kind}")
    with changes.as_one(owner):
        stored.remove(stored.values().index(group))
        active = min(active - 1 if position < active else active, len(_items(obj, kind)) - 1)
        setattr(obj.terrain_splat, f"active_{kind}", max(active, 0))
        owner.update_tag(refresh={"OBJECT"})


def move(obj: bpy.types.Object, position: int, to: int, kind: str = "layer") -> None:
    owner = editable(obj, position, kind).settings.id_data
    items = _items(obj, kind)
    if not 0 <= to < len(items):
        raise TerrainError(f"{references.label(obj)}: position must be 0 to {len(items) - 1}, not {to}")
    order = list(range(len(items)))
    order.insert(to, order.pop(position))
    with changes.as_one(owner):
        if owner != obj:
            # In the library it passes the same items, apart from the terrain's own.
            stored = _stored_items(owner, kind)
            step = 1 if to > position else -1
            passed = [items[place].settings for place in range(position, to + step, step) if items[place].shared]
            stored.move(stored.values().index(passed[0]), stored.values().index(passed[-1]))
            owner.update_tag(refresh={"OBJECT"})
        _stored_items(obj, kind).move(position, to)
        active = getattr(obj.terrain_splat, f"active_{kind}")
        setattr(obj.terrain_splat, f"active_{kind}", order.index(active) if active in order else 0)


def set_base_layer(obj: bpy.types.Object, position: int) -> None:
    """It becomes the library's, unless the layer is the terrain's own or the library cannot be changed."""
    _prepare(obj)
    layer = layers_of(obj)[position]
    owner = references.owner_of_new(obj) if layer.shared else obj
    with changes.as_one(obj):
        owner.terrain_splat.base_layer = layer.id
        references.set_own_base(obj, owner == obj)
