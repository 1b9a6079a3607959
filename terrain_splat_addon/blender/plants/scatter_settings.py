"""What a scatter object stores, and which terrains it covers. Nothing here evaluates, so drawing may call it."""

from collections.abc import Mapping

import bpy
from bpy import props

from ...errors import TerrainError
from ...terrain.model.scatter import Scatter
from ...terrain.model.shipping import Shipping
from ...terrain.weights.channels import PLANT_PAINT
from ..data import changes, storage
from ..data.contents import Item, contents_of, layers_of
from ..data.properties import annotations_of
from ..handlers import Listeners
from ..levels.layout import level_members_of, levels, record_of
from ..library import fallback

# This custom property has the kind's `uid`, the id of its `layer`, and the last known `level` and `plant`.
KEY = "terrain_splat_plants"


def is_scatter(obj: object) -> bool:
    return isinstance(obj, bpy.types.Object) and obj.type == "MESH" and KEY in obj


def all_scatters() -> list[bpy.types.Object]:
    return [obj for obj in bpy.data.objects if KEY in obj and obj.users and obj.type == "MESH"]


def terrain_of(scatter: bpy.types.Object) -> bpy.types.Object | None:
    """Return the terrain whose layer it names. A level's plants outlive the terrain on which they were added."""
    if not is_scatter(scatter):
        return None
    settings = scatter.terrain_splat_scatter
    # Deleting in the viewport only unlinks what a setting still points at.
    if storage.is_terrain(settings.terrain) and settings.terrain.users_collection:
        return settings.terrain
    for level in levels() if settings.whole_level else ():
        if level.identity == scatter[KEY]["level"]:
            return next(iter(level.members.values()), None)
    return None


def terrains_of(scatter: bpy.types.Object) -> list[bpy.types.Object]:
    if (terrain := terrain_of(scatter)) is None:
        return []
    return level_members_of(terrain) if scatter.terrain_splat_scatter.whole_level else [terrain]


def scatters_on(terrain: bpy.types.Object) -> list[bpy.types.Object]:
    if not (scatters := all_scatters()):
        return []
    members = level_members_of(terrain)
    return [
        scatter
        for scatter in scatters
        if terrain_of(scatter) in (members if scatter.terrain_splat_scatter.whole_level else [terrain])
    ]


def layer_of(scatter: bpy.types.Object) -> Item | None:
    """Return None once the layer has been removed."""
    if (terrain := terrain_of(scatter)) is None:
        return None
    contents = contents_of(terrain)
    # Like the paint, it holds the old id until the terrain has stored its library's new ones.
    stored = scatter[KEY]["layer"]
    layer_id = contents.new_ids.get(stored) if contents.new_ids else stored
    return next((layer for layer in contents.layers if layer.id == layer_id), None)


def channel_of(scatter: bpy.types.Object) -> str:
    """Return the name of the channel that holds the kind's brush strokes on each of its terrains."""
    return f"{PLANT_PAINT.name} {scatter[KEY]['uid']}"


def source_of(scatter: bpy.types.Object) -> bpy.types.Object | bpy.types.Collection:
    """Return the plant or the collection of plants, and refuse one that is gone."""
    settings = scatter.terrain_splat_scatter
    source = settings.collection or settings.object
    if source is None or source.is_missing:
        name = source.name if source else scatter[KEY]["plant"]
        where = f" from {source.library.filepath}" if source and source.library else ""
        raise TerrainError(f"its plant {name!r} is missing{where}; choose another in the Plants panel")
    return source


def remember_names(scatter: bpy.types.Object) -> None:
    """Keep what tells of the plant and the level, in case the plant or the terrain is deleted."""
    record = record_of(terrain_of(scatter))
    for key, value in ("plant", source_of(scatter).name), ("level", record["identity"] if record else ""):
        if scatter[KEY].get(key) != value:
            scatter[KEY][key] = value


def can_be_plant(obj: bpy.types.Object) -> bool:
    """Scattering a terrain or a scatter object would feed a scatter with itself."""
    return not (storage.is_terrain(obj) or is_scatter(obj) or obj.type in ("CAMERA", "LIGHT", "LIGHT_PROBE"))


def _changed(settings: bpy.types.PropertyGroup, _context: bpy.types.Context) -> None:
    changes.announce(settings.id_data)


def _layer_name(settings: bpy.types.PropertyGroup) -> str:
    layer = layer_of(settings.id_data)
    return layer.name if layer else ""


def _layers(settings: bpy.types.PropertyGroup) -> dict[str, int]:
    terrain = terrain_of(settings.id_data)
    return {layer.name: layer.id for layer in layers_of(terrain)} if terrain else {}


def _set_layer(settings: bpy.types.PropertyGroup, name: str) -> None:
    """With no layer, the plants grow only where the brush adds them."""
    if (terrain := terrain_of(settings.id_data)) and not terrain.library:
        fallback.update(terrain)
    settings.id_data[KEY]["layer"] = _layers(settings).get(name, -1)


class TerrainSplatScatter(bpy.types.PropertyGroup):
    __annotations__ = annotations_of(Scatter) | {
        "terrain": props.PointerProperty(
            type=bpy.types.Object, name="Terrain", description="Choose the terrain that the plants grow on"
        ),
        "whole_level": props.BoolProperty(
            name="Whole Level", description="Cover every terrain of the level", options=set(), update=_changed
        ),
        "layer": props.StringProperty(
            name="Layer",
            description="Choose the layer that the plants grow on. With none, they grow only where you paint them",
            get=_layer_name,
            set=_set_layer,
            search=lambda settings, _context, _typed: list(_layers(settings)),
            update=_changed,
        ),
        "object": props.PointerProperty(
            type=bpy.types.Object,
            name="Object",
            description="Choose the plant to scatter. Its children come with it",
            poll=lambda _settings, obj: can_be_plant(obj),
            update=_changed,
        ),
        "collection": props.PointerProperty(
            type=bpy.types.Collection,
            name="Collection",
            description="Choose a collection of plants to pick from at random, in place of the object",
            update=_changed,
        ),
    }


class TerrainSplatShipping(bpy.types.PropertyGroup):
    __annotations__ = annotations_of(Shipping)


def _renumber(terrain: bpy.types.Object, new_ids: Mapping[int, int]) -> None:
    for scatter in all_scatters():
        if terrain_of(scatter) == terrain:
            # No layer has the id -1, so a removed one does not come back as another.
            scatter[KEY]["layer"] = new_ids.get(scatter[KEY]["layer"], -1)


_LISTENERS = Listeners((changes.renumbering_listeners, _renumber))


def register() -> None:
    bpy.utils.register_class(TerrainSplatScatter)
    bpy.types.Object.terrain_splat_scatter = props.PointerProperty(
        type=TerrainSplatScatter, name="Scatter", description="Where the object's plants grow"
    )
    bpy.utils.register_class(TerrainSplatShipping)
    bpy.types.Object.terrain_splat_shipping = props.PointerProperty(
        type=TerrainSplatShipping, name="In the Game", description="How a game draws these plants, or this prop"
    )
    _LISTENERS.add()


def unregister() -> None:
    _LISTENERS.remove()
    del bpy.types.Object.terrain_splat_shipping
    bpy.utils.unregister_class(TerrainSplatShipping)
    del bpy.types.Object.terrain_splat_scatter
    bpy.utils.unregister_class(TerrainSplatScatter)
