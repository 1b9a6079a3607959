"""Make terrains: from a mesh object, a heightmap or a recipe."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import bpy
import numpy as np
from numpy.typing import NDArray

from ..base.limits import MAX_MESH_SIDE, check_control_size
from ..errors import TerrainError, naming
from ..pictures.images.raw import RawLayout
from ..pictures.images.read import image_size
from ..pictures.images.resample import resample_texels
from ..pictures.images.source import ImageSource
from ..terrain.ground.transforms import scale_of
from ..terrain.model.layer import Layer
from ..terrain.model.schema import Checked, settings_of
from ..terrain.model.spec import Rect, TerrainSpec
from ..terrain.recipe.heightmap import read_heightmap
from ..terrain.recipe.load import load_recipe
from ..terrain.recipe.parse import LayerLibrary, parse_recipe
from ..terrain.weights.grid import Shape, WeightGrid
from ..terrain.weights.resample import shape_for
from . import state
from .data import changes, storage
from .data.stored_values import write
from .ground.mesh import bounding_rect, grid_mesh, world_matrix
from .ground.orientation import check_upright
from .ground.space import metres_per_unit
from .library import linking
from .library.linking import FIRST_LAYER
from .plants.importing import add_scatters, imported_plants
from .roads.point_curves import lay_points


def make_terrain(obj: bpy.types.Object, spec: TerrainSpec, paint: WeightGrid) -> None:
    """Turn a mesh object into the terrain that `spec` describes. The object keeps its name."""
    if obj.type != "MESH" or storage.is_read_only(obj):
        raise TerrainError(f"object {obj.name!r} is not a mesh of this file")
    if storage.is_terrain(obj):
        raise TerrainError(f"object {obj.name!r} is a terrain already")
    check_control_size(paint.shape[1], paint.shape[0], f"object {obj.name!r}")
    with changes.as_one(obj):
        settings = obj.terrain_splat
        settings.layers.clear()
        settings.stages.clear()
        for layer in spec.layers:
            item = settings.layers.add()
            item.id = layer.id
            write(item, layer)
        for stage in spec.stages:
            write(settings.stages.add(), stage)
        write(settings.shading, spec.shading)
        write(settings.export, spec.export)
        write(settings.light, spec.light)
        settings.base_layer = spec.base_layer
        settings.next_layer_id = max(layer.id for layer in spec.layers) + 1
        storage.create(obj, spec.rect, paint.shape)
        state.store_paint(obj, paint)
        lay_points(obj, zip(settings.layers, spec.layers, strict=True))


def terrain_from_mesh(obj: bpy.types.Object, size: int | Shape, first_layer: str = FIRST_LAYER) -> None:
    """Make the object a terrain with one plain layer. One number for `size` is the texels along the longer side."""
    if obj.type != "MESH":
        raise TerrainError(f"object {obj.name!r} is not a mesh")
    check_upright(obj)
    rect = bounding_rect(obj)
    scale = scale_of(world_matrix(obj))
    width, depth = rect.width * scale[0], rect.depth * scale[1]
    if not width * depth:
        raise TerrainError(f"object {obj.name!r} is scaled to nothing along X or Y")
    spec = TerrainSpec(obj.name, rect, (_plain_layer(first_layer, max(width, depth)),))
    make_terrain(obj, spec, WeightGrid(shape_for(size, width, depth) if isinstance(size, int) else size))


def _plain_layer(name: str, extent: float) -> Layer:
    """On a model a few metres across, the usual tile size would show only a corner of a texture."""
    return Layer(0, name, tile_size=min(Layer.tile_size, max(float(f"{extent / 8:.1g}"), 0.001)))


def import_heightmap(
    source: ImageSource, extent: float, height: float, resolution: int, layout: RawLayout
) -> bpy.types.Object:
    """`extent` and `resolution` are along the longer side, and `height` is that of white above black."""
    heightmap, notes = read_heightmap(source, (0, height), layout, prefer_metres=True)
    depth, width = ((side - 1) * extent / (max(heightmap.shape) - 1) for side in heightmap.shape)
    rect = Rect(-width / 2, -depth / 2, width / 2, depth / 2)
    spec = TerrainSpec(source.path.stem, rect, (_plain_layer(FIRST_LAYER, extent),))
    return terrain_from_heightmap(spec, heightmap, WeightGrid(shape_for(resolution, width, depth)), tuple(notes))


def terrain_from_heightmap(
    spec: TerrainSpec, heightmap: NDArray[np.float32], paint: WeightGrid, notes: tuple[str, ...] = ()
) -> bpy.types.Object:
    """Create and select a terrain object in the active collection. `notes` stay with it for the export report."""
    rows, columns = (min(side, MAX_MESH_SIDE) for side in heightmap.shape)
    if (rows, columns) != heightmap.shape:
        notes += (f"the {heightmap.shape[1]} x {heightmap.shape[0]} heightmap became {columns} x {rows} vertices",)
        heightmap = resample_texels(heightmap, (rows, columns))
    unit = metres_per_unit()
    spec = replace(spec, rect=Rect(*(side / unit for side in spec.rect)))
    heightmap = heightmap / np.float32(unit)
    # A stage that is switched off or waits for its texture will want its UV map later.
    uv_maps = dict.fromkeys(stage.uv_map for stage in spec.stages if stage.coordinates == "uv")
    obj = bpy.data.objects.new(spec.name, grid_mesh(spec.name, spec.rect, heightmap, uv_maps))
    bpy.context.collection.objects.link(obj)
    try:
        make_terrain(obj, spec, paint)
    except TerrainError:
        bpy.data.meshes.remove(obj.data)
        raise
    obj.terrain_splat.heightmap_size = columns, rows
    obj[storage.KEY]["notes"] = "\n".join(notes)
    bpy.context.view_layer.update()
    for other in bpy.context.view_layer.objects.selected.values():
        other.select_set(False)
    obj.select_set(True)
    bpy.context.view_layer.objects.active = obj
    return obj


def import_recipe(path: Path) -> bpy.types.Object:
    recipe = parse_recipe(path)
    with naming(path):
        for part in (*recipe.spec.layers, *recipe.spec.stages):
            check_pictures(part)
    loaded = load_recipe(recipe)
    with imported_plants(recipe.scatters) as sources:
        obj = terrain_from_heightmap(recipe.spec, loaded.heightmap, loaded.paint, loaded.notes)
    for channel, paint in loaded.channels.items():
        state.store_paint(obj, paint, channel=channel)
    spec, included = recipe.spec, recipe.library
    if included.path and included == LayerLibrary(included.path, spec.layers, spec.stages, spec.shading):
        linking.link_equal(obj, included.path.stem)
    add_scatters(obj, recipe.scatters, sources)
    return obj


def check_pictures(model: Checked, unless_in: Checked | None = None) -> None:
    """Refuse a layer or stage with a picture that is missing or too large, before anything is changed for it."""
    known = list(_pictures(unless_in)) if unless_in else []
    for source in _pictures(model):
        if source not in known:
            image_size(source)


def _pictures(model: Checked) -> Iterator[ImageSource]:
    for field, _ in settings_of(model):
        value = getattr(model, field.name)
        for item in value if isinstance(value, tuple) else [value]:
            if isinstance(item, Checked):
                yield from _pictures(item)
            elif isinstance(item, ImageSource):
                yield item
