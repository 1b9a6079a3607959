"""The plants and props of a level in a few numbers. Nothing here evaluates, so drawing may call it."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

import bpy

from ...errors import TerrainError
from ...export.plants.forecast import KindSketch
from ...terrain.model.scatter import Scatter
from ...terrain.plants.pattern import Pattern
from ..data.stored_values import read
from ..ground.mesh import last_triangle_count
from ..ground.space import metres_per_unit
from .instance_nodes import models_of
from .props import props_of
from .scatter_settings import scatters_on, source_of


def plant_sketches(terrain: bpy.types.Object) -> list[KindSketch]:
    """Return one for each model of each kind of plant. Instances from the user's own nodes are not counted."""
    sketches = []
    for scatter in scatters_on(terrain):
        # The Plants panel tells of a plant that is missing.
        with suppress(TerrainError):
            kind = read(scatter.terrain_splat_scatter, Scatter)
            models = models_of(source_of(scatter))
            count = len(scatter.data.vertices) / len(models)
            density = Pattern(kind).density / len(models)
            sketches += [_sketch(model, scatter, count, density, sum(kind.size) / 2) for model in models]
    return sketches


def prop_sketches(terrain: bpy.types.Object, area: float) -> list[KindSketch]:
    """Return one for each mesh among the props, which are taken to be spread over `area` square metres."""
    counts: Counter[bpy.types.ID] = Counter()
    examples = {}
    for prop in props_of(terrain):
        for obj in prop.instance_collection.all_objects if prop.instance_collection else [prop]:
            if obj.type == "MESH":
                counts[obj.data] += 1
                examples[obj.data] = [obj], prop
    return [_sketch(*examples[mesh], count, count / area, 1) for mesh, count in counts.items()]


def _sketch(
    model: Sequence[bpy.types.Object], owner: bpy.types.Object, count: float, density: float, scale: float
) -> KindSketch:
    meshes = [obj for obj in model if obj.type == "MESH"]
    shipping = owner.terrain_splat_shipping
    size = scale * metres_per_unit() * max(max(obj.dimensions) for obj in model)
    return KindSketch(
        count=count,
        density=density,
        triangles=sum(map(last_triangle_count, meshes)),
        materials=sum(max(len(obj.material_slots), 1) for obj in meshes),
        size=size,
        casts_shadow=shipping.shadow == "on" or (shipping.shadow == "auto" and size >= 1),
        draw_distance=shipping.draw_distance,
        layer=owner.terrain_splat_scatter.layer,
    )
