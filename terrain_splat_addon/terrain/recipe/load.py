"""Turn a parsed recipe into heights and paint."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ...base.limits import MIN_CONTROL_SIZE, PHONE_TEXTURE_SIZE
from ...errors import naming
from ..ground.surface import Surface
from ..roads.recipe_roads import flattened_of, lines_of, outlines_of, shaped_heightmap
from ..rules.evaluate import final_weights, ruled_layers
from ..snapshot import TerrainSnapshot
from ..weights.channels import HOLES, TINT, checked_holes
from ..weights.grid import Shape, WeightGrid
from .channel_maps import read_holes, read_tint, tint_size_for
from .heightmap import read_heightmap
from .maps import read_id_map, read_masks, read_splatmaps
from .parse import Recipe
from .plants import with_plants

_DEFAULT_CONTROL_SIZE = 513
_FLAT_HEIGHTMAP = (33, 33)


@dataclass(frozen=True)
class LoadedRecipe:
    heightmap: NDArray[np.float32]
    paint: WeightGrid
    notes: tuple[str, ...]
    # The other channels of paint that the recipe gives, by name.
    channels: dict[str, WeightGrid]


def load_recipe(recipe: Recipe) -> LoadedRecipe:
    with naming(recipe.path):
        heightmap = np.zeros(_FLAT_HEIGHTMAP, np.float32)
        height_notes: list[str] = []
        if recipe.heightmap:
            heightmap, height_notes = read_heightmap(recipe.heightmap, recipe.height_range, recipe.raw_layout)
        ids = recipe.map_layers or [layer.id for layer in recipe.spec.layers]
        shape = recipe.control_shape
        aspect = recipe.raw_layout.aspect
        if recipe.splatmaps:
            paint, notes = read_splatmaps(recipe.splatmaps, ids, shape, aspect=aspect, listed=bool(recipe.map_layers))
        elif recipe.id_map:
            paint, notes = read_id_map(recipe.id_map, ids, shape, aspect=aspect)
        elif recipe.masks:
            paint, notes = read_masks(recipe.masks, shape, aspect=aspect)
        else:
            paint = WeightGrid(shape or _unpainted_shape(recipe, heightmap))
            notes = []
        channels = {}
        hole_notes: list[str] = []
        if recipe.holes:
            channels[HOLES.name], hole_notes = read_holes(recipe.holes, paint.shape)
        pictures = [source for source in (recipe.tint_map, recipe.wetness_map) if source]
        if pictures or recipe.tint_size:
            size = recipe.tint_size or tint_size_for(*pictures)
            channels[TINT.name] = read_tint(
                WeightGrid((size, size)), recipe.tint_map, recipe.wetness_map, recipe.tint_range
            )
    return LoadedRecipe(heightmap, paint, (*height_notes, *notes, *hole_notes), channels)


def snapshot_recipe(recipe: Recipe) -> TerrainSnapshot:
    loaded = load_recipe(recipe)
    spec = recipe.spec
    shape = loaded.paint.shape
    with naming(recipe.path):
        roads = lines_of(spec)
        loaded = replace(loaded, heightmap=shaped_heightmap(loaded.heightmap, spec.rect, flattened_of(roads)))
        surface = Surface.from_heightmap(spec.rect, loaded.heightmap, shape) if ruled_layers(spec) else None
        weights = final_weights(spec, loaded.paint, surface, outlines_of(roads))
    holes, tint = (loaded.channels.get(channel.name, WeightGrid(shape)) for channel in (HOLES, TINT))
    snapshot = TerrainSnapshot(
        spec,
        weights,
        loaded.heightmap,
        notes=loaded.notes,
        roads=roads,
        flattened=flattened_of(roads),
        holes=checked_holes(holes),
        tint=tint if tint.blocks else None,
    )
    with naming(recipe.path):
        return with_plants(snapshot, recipe.scatters)


def _unpainted_shape(recipe: Recipe, heightmap: NDArray[np.float32]) -> Shape:
    if recipe.heightmap:
        return min(heightmap.shape[0], PHONE_TEXTURE_SIZE), min(heightmap.shape[1], PHONE_TEXTURE_SIZE)
    rect = recipe.spec.rect
    cells_per_metre = (_DEFAULT_CONTROL_SIZE - 1) / max(rect.width, rect.depth)
    rows, columns = (max(round(side * cells_per_metre) + 1, MIN_CONTROL_SIZE) for side in (rect.depth, rect.width))
    return rows, columns
