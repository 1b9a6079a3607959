"""Upgrade the terrains and libraries that older releases stored, one format at a time.

Linked and overridden data is upgraded in memory only, and so again each time that it is opened.
"""

import contextlib
from collections.abc import Callable

import bpy
from bpy.app import handlers

from ...errors import TerrainError
from ...export.layers.sources import LayerSources, channel_of
from ...terrain.model.layer import Layer
from ...terrain.model.rule import UNBOUNDED
from ...terrain.model.schema import Checked
from ...terrain.model.shading import Shading
from ..ground import separated_floors
from ..ground.space import metres_per_unit
from ..handlers import Listeners, stop_timers
from ..library import references
from ..roads.migration import move_roads_to_curves
from . import changes, storage
from .stored_values import read, stored_settings


def _from_format_1(_obj: bpy.types.Object) -> None:
    """Format 2 only added settings, channels, libraries and levels, whose absence means what it did."""


def _from_format_2(obj: bpy.types.Object) -> None:
    _give_library_its_layers(obj)
    if metres_per_unit() != 1:
        settings = obj.terrain_splat
        for group, model in (*((layer, Layer) for layer in settings.layers), (settings.shading, Shading)):
            _lengths_to_metres(group, model)
    move_roads_to_curves(obj)
    _keep_shading(obj)
    separated_floors.find_roof(obj)
    _keep_defaults(obj.terrain_splat.export, triangles=0, mesh_lods=0, color_map=0)
    for layer in obj.terrain_splat.layers:
        _keep_defaults(layer, anti_tiling="turn", normal_convention="opengl")
        _mend_inside_out_normals(layer)


def _mend_inside_out_normals(layer: bpy.types.PropertyGroup) -> None:
    """OpenGL was stored as the default even for a map that is plainly DirectX. Any other layer stays as it is."""
    if layer.normal and layer.normal_convention == "opengl":
        # The preview reports a picture that cannot be read.
        with contextlib.suppress(TerrainError):
            model = read(layer, Layer)
            assert model.normal is not None
            if LayerSources(1).convention_of(model.normal, model.height, channel_of(model, "height")) == "directx":
                layer.normal_convention = "auto"


def _keep_shading(obj: bpy.types.Object) -> None:
    """The looks were off by default, and only layers with the Cliff tick were laid from the side."""
    settings = obj.terrain_splat
    _keep_defaults(settings.shading, transition=0.0, anti_tiling=False, distant_detail=0.0)
    # Blended cliffs were the first choice, which is now "off". Baked ones take their place.
    has_cliffs = any(layer.cliff for other in _sharing_shading(obj) for layer in other.terrain_splat.layers)
    settings.shading.cliffs = "baked" if has_cliffs else "off"
    if has_cliffs:
        for layer in settings.layers:
            layer.from_above = not layer.cliff


def _sharing_shading(obj: bpy.types.Object) -> list[bpy.types.Object]:
    """A library's terrains take its shading, and each may have a cliff layer of its own."""
    library = obj if references.is_library(obj) else references.library_of(obj)
    return [obj, *references.terrains_of(library)] if library else [obj]


def _lengths_to_metres(group: bpy.types.PropertyGroup, model: type) -> None:
    """Lengths were in the scene's units. They keep the values that Blender showed, and so the look."""
    for field, setting in stored_settings(model):
        value = getattr(group, field.name)
        if setting.unit == "metres" and abs(value) < UNBOUNDED:
            setattr(group, field.name, value * metres_per_unit())
        elif isinstance(field.default, Checked):
            _lengths_to_metres(value, type(field.default))
        elif setting.items:
            for item in value:
                _lengths_to_metres(item, setting.items)


def _keep_defaults(group: bpy.types.PropertyGroup, **old_defaults: object) -> None:
    """Blender stores no setting that was never touched, so one whose default has changed is given the old one."""
    for name, value in old_defaults.items():
        if not group.is_property_set(name):
            setattr(group, name, value)


def _give_library_its_layers(obj: bpy.types.Object) -> None:
    """A terrain's copy of its library becomes its fallback. Each side works out the same uids without the other."""
    is_library = references.is_library(obj)
    if not (is_library or references.has_library(obj)):
        return
    settings = obj.terrain_splat
    identity = (storage.header_of(obj) if is_library else references.link_of(obj))["identity"]
    shared = [(layer, layer.id) for layer in settings.layers if layer.id < references.FIRST_OWN_ID]
    for item, key in (*shared, *((stage, f"stage{number}") for number, stage in enumerate(settings.stages))):
        item.uid = f"{identity}-{key}"
        item.from_library = not is_library
    references.set_own_base(obj, settings.base_layer >= references.FIRST_OWN_ID)


# Each step is listed by the format that it upgrades from, and is given a terrain or a library.
_STEPS: dict[int, Callable[[bpy.types.Object], None]] = {1: _from_format_1, 2: _from_format_2}


def _upgrade(obj: bpy.types.Object) -> None:
    header = storage.header_of(obj)
    first = header["format"]
    # The stamp comes first, so that a step can read the object without starting the upgrade again.
    header["format"] = storage.FORMAT
    with changes.as_one(obj):
        for version in range(first, storage.FORMAT):
            _STEPS[version](obj)


@handlers.persistent
def _upgrade_all(*_: object) -> None:
    for obj in bpy.data.objects.values():
        storage.upgrade(obj)
    separated_floors.put_back()


@handlers.persistent
def _upgrade_arrived(_scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
    """What was appended or linked must be upgraded before a panel reads it, as drawing cannot write."""
    if depsgraph.id_type_updated("COLLECTION"):
        _upgrade_all()


_LISTENERS = Listeners(
    (storage.upgraders, _upgrade),
    (handlers.load_post, _upgrade_all),
    (handlers.save_pre, _upgrade_all),
    (handlers.undo_post, _upgrade_all),
    (handlers.depsgraph_update_post, _upgrade_arrived),
)


def register() -> None:
    _LISTENERS.add()
    # A file may be open already, and its data is out of reach while an add-on is being enabled.
    # A timer that a file load drops is never freed, and the bpy module then hangs at exit.
    bpy.app.timers.register(_upgrade_all, persistent=True)


def unregister() -> None:
    stop_timers(_upgrade_all)
    _LISTENERS.remove()
