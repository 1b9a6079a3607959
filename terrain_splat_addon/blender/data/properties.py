"""The model's settings as Blender properties on `Object.terrain_splat`."""

import functools
from collections.abc import Callable, Iterator
from typing import Any

import bpy
from bpy import props

from ...terrain.model.export_settings import ExportSettings
from ...terrain.model.layer import Layer
from ...terrain.model.light import Light, Sun
from ...terrain.model.schema import AUTO, Checked, Setting, settings_of
from ...terrain.model.shading import Shading
from ...terrain.model.stage import Stage
from ..compat import RELATIVE_PATH
from . import changes
from .stored_values import stored_settings, to_stored

# Lengths are metres in any scene, and Blender would show a DISTANCE times the scene's unit scale.
_SUBTYPES = {"": "NONE", "metres": "NONE", "degrees": "ANGLE", "factor": "FACTOR", "color": "COLOR"}
# These drag steps are in hundredths. Blender's own step would take a long drag to cross a mountain.
_STEPS = {"metres": 20, "degrees": 100}
_SPELLINGS = {
    "opengl": "OpenGL",
    "directx": "DirectX",
    "srgb": "sRGB",
    "uv": "UV Map",
    "android": "Android (ASTC)",
    "android-etc2": "Android (ETC2)",
    "ios": "iOS (ASTC)",
    "ios-pvrtc": "iOS (PVRTC)",
    "desktop": "Desktop (BC7)",
    "three": "three.js",
    "generic": "Other (glTF)",
    "raw": "Uncompressed",
}
_classes: list[type] = []


def title(word: str) -> str:
    """Return a setting's or choice's name as a label."""
    return _SPELLINGS.get(word) or " ".join(map(str.capitalize, word.replace("color", "colour").split("_")))


def unique_name(wanted: str, taken: set[str]) -> str:
    name = wanted
    number = 0
    while name in taken:
        number += 1
        name = f"{wanted}.{number:03}"
    return name


def _changed(group: bpy.types.PropertyGroup, _context: bpy.types.Context) -> None:
    # The brush and the operators use these properties too.
    if isinstance(group.id_data, bpy.types.Object):
        changes.announce(group.id_data)
        if type(group) in _LIGHT_GROUPS:
            for listener in changes.light_listeners:
                listener(group.id_data)


def _renamed(item: bpy.types.PropertyGroup, context: bpy.types.Context) -> None:
    siblings = item.id_data.path_resolve(item.path_from_id().rpartition("[")[0])
    wanted = item.name or (Layer.name if isinstance(item, _LayerGroup) else Stage.name)
    name = unique_name(wanted, {other.name for other in siblings if other != item})
    if name != item.name:
        item.name = name
    else:
        _changed(item, context)


def _chosen(export: bpy.types.PropertyGroup, context: bpy.types.Context) -> None:
    if export.targets:
        _changed(export, context)
    else:
        export.targets = set(ExportSettings.targets)


def _counted(export: bpy.types.PropertyGroup, context: bpy.types.Context) -> None:
    # The property's range reaches down to AUTO, past a count that no shader has.
    if export.slots == 1:
        export.slots = 2
    else:
        _changed(export, context)


def _masked(rule: bpy.types.PropertyGroup, context: bpy.types.Context) -> None:
    # Weights must not depend on a file that can be left behind.
    image = rule.mask_image
    if image and not image.library and image.source == "FILE" and not image.packed_file and image.size[0]:
        image.pack()
    _changed(rule, context)


def _mask_names(_rule: bpy.types.PropertyGroup, context: bpy.types.Context, _typed: str) -> list[str]:
    # The rule may be a library's, which has no mesh.
    return [*context.object.vertex_groups.keys(), *context.object.data.color_attributes.keys()]


def _uv_map_names(_stage: bpy.types.PropertyGroup, context: bpy.types.Context, _typed: str) -> list[str]:
    return context.object.data.uv_layers.keys()


def _earlier_stages(stage: bpy.types.PropertyGroup, _context: bpy.types.Context, _typed: str) -> list[str]:
    names = stage.id_data.terrain_splat.stages.keys()
    return names[: names.index(stage.name)]


_UPDATES = {"name": _renamed, "targets": _chosen, "slots": _counted, "mask_image": _masked}
_SEARCHES = {"mask_attribute": _mask_names, "uv_map": _uv_map_names, "source_stage": _earlier_stages}


def _property(name: str, default: Any, setting: Setting) -> Any:
    common: dict[str, Any] = {"name": setting.label or title(name), "description": setting.doc}
    if isinstance(default, Checked):
        return props.PointerProperty(type=_part_group(type(default)), **common)
    if setting.items:
        return props.CollectionProperty(type=_part_group(setting.items), **common)
    common["update"] = _UPDATES.get(name, _changed)
    if default is None or setting.points_at:
        return props.PointerProperty(type=getattr(bpy.types, setting.points_at or "Image"), **common)
    # No setting can be animated: an export has no frame.
    common |= {"default": to_stored(default, setting), "options": set()}
    if setting.choices:
        items = [(choice, title(choice), setting.doc) for choice in setting.choices]
        return props.EnumProperty(
            items=items, **common | {"options": {"ENUM_FLAG"} if isinstance(default, tuple) else set()}
        )
    if name in _SEARCHES:
        return props.StringProperty(search=_SEARCHES[name], **common)
    if isinstance(default, bool | str):
        return (props.BoolProperty if isinstance(default, bool) else props.StringProperty)(**common)
    kind = type(default[0] if isinstance(default, tuple) else default)
    for key, limit in ("min", setting.low), ("max", setting.high):
        if limit is not None:
            common[key] = kind(to_stored(limit, setting))
    if setting.takes_auto:
        common |= {"soft_min": common["min"], "min": AUTO}
    common["subtype"] = _SUBTYPES[setting.unit]
    if setting.unit == "metres":
        common["name"] += " (m)"
    if setting.unit in _STEPS:
        common["step"] = _STEPS[setting.unit]
    if isinstance(default, tuple):
        return (props.IntVectorProperty if kind is int else props.FloatVectorProperty)(size=len(default), **common)
    return (props.IntProperty if kind is int else props.FloatProperty)(**common)


def annotations_of(model: type, without: tuple[str, ...] = (), **defaults: Any) -> dict[str, Any]:
    """Return a Blender property for each of the model's settings."""
    return {
        field.name: _property(field.name, defaults.get(field.name, field.default), setting)
        for field, setting in stored_settings(model)
        if field.name not in without
    }


def _group(model: type, **extra: Any) -> type:
    annotations = annotations_of(model) | extra
    group = type(f"TerrainSplat{model.__name__}", (bpy.types.PropertyGroup,), {"__annotations__": annotations})
    _classes.append(group)
    return group


_part_group: Callable[[type], type] = functools.cache(_group)


def pointed_at(group: bpy.types.PropertyGroup) -> Iterator[bpy.types.ID]:
    """Yield the objects and collections that the group's settings point at, and the objects in those collections."""
    for prop in group.bl_rna.properties:
        if prop.type in ("POINTER", "COLLECTION") and prop.is_runtime:
            value = getattr(group, prop.identifier)
            for item in value if prop.type == "COLLECTION" else [value]:
                if isinstance(item, bpy.types.PropertyGroup):
                    yield from pointed_at(item)
                elif isinstance(item, bpy.types.Object | bpy.types.Collection):
                    yield from (item, *getattr(item, "all_objects", ()))


def _hidden(make: Any, **rest: Any) -> Any:
    return make(options={"HIDDEN"}, **rest)


def _menu(name: str, labels: dict[int, str]) -> Any:
    """Return a menu for an export setting that takes only a few numbers."""
    setting = next(setting for field, setting in settings_of(ExportSettings) if field.name == name)
    return props.EnumProperty(
        name=setting.label,
        description=setting.doc,
        items=[(str(number), label, setting.doc, number) for number, label in labels.items()],
        options=set(),
        get=lambda export: getattr(export, name),
        set=lambda export, number: setattr(export, name, number),
    )


_SIZES = {1 << power: f"{1 << power} px" for power in range(3, 13)}
_ExportGroup = _group(
    ExportSettings,
    slots_menu=_menu("slots", {2: "2", 3: "3", 4: "4", AUTO: "Auto"}),
    layer_size_menu=_menu("layer_size", _SIZES),
    color_map_menu=_menu("color_map", {-1: "Auto", 0: "None"} | _SIZES),
)
_IN_LIBRARY = {
    "uid": _hidden(props.StringProperty, description="Tells a library's item from any other, in every copy of a file"),
    "from_library": _hidden(props.BoolProperty, description="This only stands in for the library's item"),
}
_LayerGroup = _group(
    Layer, id=_hidden(props.IntProperty, name="Id", description="The layer's permanent number"), **_IN_LIBRARY
)
_StageGroup = _group(Stage, **_IN_LIBRARY)
_LightGroup = _group(Light)
_LIGHT_GROUPS = _LightGroup, _part_group(Sun)
_TERRAIN = {
    "layers": props.CollectionProperty(type=_LayerGroup, name="Layers", description="The ground materials"),
    "stages": props.CollectionProperty(type=_StageGroup, name="Stages", description="Steps after the layer blend"),
    "shading": props.PointerProperty(type=_group(Shading), name="Shading", description="How layers are drawn"),
    "light": props.PointerProperty(type=_LightGroup, name="Light", description="The light that is baked"),
    "export": props.PointerProperty(type=_ExportGroup, name="Export", description="What an export writes"),
    # With a getter and a setter, choosing a layer does not make Blender evaluate and upload the mesh again.
    "active_layer": props.IntProperty(
        name="Active Layer",
        description="Choose the layer to paint and edit",
        options=set(),
        get=lambda settings: settings.get("active", 0),
        set=lambda settings, position: settings.__setitem__("active", position),
    ),
    "active_stage": props.IntProperty(name="Active Stage", description="Choose the stage to edit", options=set()),
    "base_layer": _hidden(props.IntProperty, description="Id of the layer beneath all rules", update=_changed),
    "next_layer_id": _hidden(props.IntProperty, description="Ids are never used twice"),
    "export_folder": props.StringProperty(
        name="Folder", description="Choose the folder to export into", subtype="DIR_PATH", options=RELATIVE_PATH
    ),
    "heightmap_size": props.IntVectorProperty(
        name="Heightmap Size",
        description="Set the width and height of the exported heightmap in pixels; 0 follows the splat map",
        size=2,
        min=0,
        max=4097,
        options=set(),
    ),
}
_TerrainGroup = type("TerrainSplatTerrain", (bpy.types.PropertyGroup,), {"__annotations__": _TERRAIN})
# These stand apart from the terrain's settings, since moving a prop changes no weight.
_PROPS = {
    "collection": props.PointerProperty(
        type=bpy.types.Collection,
        name="Collection",
        description="Choose the objects to export with the ground, such as houses, rocks and water",
        update=_changed,
    ),
    "colliders": props.BoolProperty(name="Colliders", description="Give every prop a collider", options=set()),
}
_PropsGroup = type("TerrainSplatProps", (bpy.types.PropertyGroup,), {"__annotations__": _PROPS})


def register() -> None:
    for group in (*_classes, _TerrainGroup, _PropsGroup):
        bpy.utils.register_class(group)
    bpy.types.Object.terrain_splat = props.PointerProperty(
        type=_TerrainGroup, name="Terrain Splat", description="The object's terrain settings"
    )
    bpy.types.Object.terrain_splat_props = props.PointerProperty(
        type=_PropsGroup, name="Props", description="The objects that ship with the terrain's level"
    )


def unregister() -> None:
    del bpy.types.Object.terrain_splat
    del bpy.types.Object.terrain_splat_props
    for group in (_PropsGroup, _TerrainGroup, *reversed(_classes)):
        bpy.utils.unregister_class(group)
