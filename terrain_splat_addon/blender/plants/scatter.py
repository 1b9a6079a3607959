"""Add, change and remove the kinds of plant. Each is an object of its own, so the ground stays as it is."""

import uuid
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import bpy
import numpy as np

from ...errors import TerrainError, naming
from ...terrain.ground.transforms import scale_of, transformed
from ...terrain.model.scatter import Scatter, usual_density, usual_seed, with_keys
from ...terrain.model.shipping import Shipping
from ...terrain.plants.placement import check_count
from .. import state
from ..data import changes, storage
from ..data.contents import Item
from ..data.stored_values import read, write
from ..ground.mesh import evaluated_object, world_matrix
from ..levels.layout import level_members_of
from . import instance_nodes
from .grass import grass_tuft
from .scatter_settings import KEY, channel_of, remember_names, scatters_on, terrains_of

Source: TypeAlias = bpy.types.Object | bpy.types.Collection

# A kind that is fitted to its plant has at most this many on a level.
_FITTED_COUNT = 100_000


def add_scatter(
    terrain: bpy.types.Object,
    layer: Item,
    source: Source | None,
    values: Mapping[str, Any],
    *,
    whole_level: bool = False,
) -> bpy.types.Object:
    """`values` has keys of Scatter and of Shipping. With no `source`, grass is scattered."""
    storage.check_editable(terrain)
    if source is not None:
        _check_source(source)
    seeds = {other.terrain_splat_scatter.seed for other in scatters_on(terrain)}
    seed = usual_seed(layer.name, source.name if source else "", seeds)
    kind, shipping = _checked(terrain, Scatter(usual_density(_area(terrain)), seed=seed), Shipping(), values)
    # This comes first, so that rules that cannot be worked out leave nothing behind.
    state.weights_of(terrain, state.spec_of(terrain))
    name = f"{terrain.name} {layer.name} scatter"
    scatter = bpy.data.objects.new(name, bpy.data.meshes.new(name))
    scatter.lock_location = scatter.lock_rotation = scatter.lock_scale = (True, True, True)
    with changes.as_one(scatter):
        scatter[KEY] = {"uid": uuid.uuid4().hex[:12], "layer": -1}
        settings = scatter.terrain_splat_scatter
        settings.terrain = terrain
        settings.layer = layer.name
        settings.whole_level = whole_level
        _store_source(scatter, source or grass_tuft())
        write(settings, kind)
        write(scatter.terrain_splat_shipping, shipping)
        instance_nodes.add_modifier(scatter)
        for collection in terrain.users_collection:
            collection.objects.link(scatter)
        remember_names(scatter)
    return scatter


def set_scatter(
    scatter: bpy.types.Object, layer: Item | None, source: Source | None, values: Mapping[str, Any]
) -> None:
    """Change all that is given, or on an error nothing."""
    settings = scatter.terrain_splat_scatter
    with naming(f"scatter {scatter.name!r}"):
        if source is not None:
            _check_source(source)
        before = read(settings, Scatter), read(scatter.terrain_splat_shipping, Shipping)
        kind, shipping = _checked(terrains_of(scatter)[0], *before, values)
    with changes.as_one(scatter):
        write(settings, kind, before[0])
        write(scatter.terrain_splat_shipping, shipping, before[1])
        if layer is not None:
            settings.layer = layer.name
        if source is not None:
            _store_source(scatter, source)


def remove_scatter(scatter: bpy.types.Object) -> None:
    """Remove the object and its brush strokes. The strokes stay if a duplicate of it still has them."""
    channel = channel_of(scatter)
    terrains = terrains_of(scatter)
    bpy.data.objects.remove(scatter)
    for terrain in terrains:
        if channel not in map(channel_of, scatters_on(terrain)):
            storage.remove_channel(terrain, channel)


def mixed(plants: Sequence[bpy.types.Object]) -> Source:
    """Return the one plant, or a new collection of them all that is in no scene."""
    if len(plants) == 1:
        return plants[0]
    collection = bpy.data.collections.new(f"{plants[0].name} mix")
    for obj in {each for plant in plants for each in (plant, *plant.children_recursive)}:
        collection.objects.link(obj)
    return collection


def fitted_settings(terrain: bpy.types.Object, source: Source | None) -> dict[str, Any]:
    """Return settings that suit the size of the plant: low ones follow the slope, and none stands inside another."""
    if source is not None:
        _check_source(source)
    width, height = np.mean([_size_of(model) for model in instance_nodes.models_of(source or grass_tuft())], axis=0)
    width = float(np.clip(max(width, height / 4), 0.05, 100))
    is_low = height < 1
    most = _FITTED_COUNT / (_area(terrain) * len(level_members_of(terrain)))
    fitted = {
        "density": min((1.2 if is_low else 0.35) / width**2, most),
        "spacing": (0.3 if is_low else 0.6) * width,
        "clumping": 0.6,
        "clump_size": max(6 * width, 4),
        "lean": 0.8 if is_low else 0,
        "tilt": 8 if is_low else 3,
        "max_slope": 45,
        "clearance": width / 2,
    }
    return {key: float(f"{value:.2g}") for key, value in fitted.items()} | ({} if source else {"sway": 0.1})


def _size_of(model: list[bpy.types.Object]) -> tuple[float, float]:
    """Return its width and its height in metres."""
    corners = []
    for obj in filter(instance_nodes.has_shape, model):
        with evaluated_object(obj) as evaluated:
            box = np.array(evaluated.bound_box)
        corners.append(transformed(box, world_matrix(obj)))
    # An instance of a collection has no box.
    x, y, z = np.ptp(np.concatenate(corners), axis=0) if np.ptp(corners, axis=1).any() else (2, 2, 2)
    return max(x, y), z


def _area(terrain: bpy.types.Object) -> float:
    rect = storage.rect_of(terrain)
    return float(rect.width * rect.depth * scale_of(world_matrix(terrain))[:2].prod()) or 1.0


def _checked(
    terrain: bpy.types.Object, kind: Scatter, shipping: Shipping, values: Mapping[str, Any]
) -> tuple[Scatter, Shipping]:
    kind, shipping = with_keys(kind, shipping, values)
    check_count(kind, _area(terrain))
    return kind, shipping


def _check_source(source: object) -> None:
    if not isinstance(source, Source):
        raise TerrainError(f"the instance must be a Blender object or collection, not {source!r}")
    with naming("the instance"):
        instance_nodes.models_of(source)


def _store_source(scatter: bpy.types.Object, source: Source) -> None:
    is_object = isinstance(source, bpy.types.Object)
    scatter.terrain_splat_scatter.object = source if is_object else None
    scatter.terrain_splat_scatter.collection = None if is_object else source
