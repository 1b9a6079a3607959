"""Changes to all of a terrain's paint at once: its resolution and rectangle, baking, and imported maps."""

from collections.abc import Callable
from functools import partial

import bpy
import numpy as np
from numpy.typing import NDArray

from ...base.limits import check_control_size, check_tint_size
from ...errors import TerrainError, naming
from ...pictures.images.resample import resize
from ...pictures.images.source import ImageSource
from ...terrain.brushes.effects import Paint
from ...terrain.brushes.settings import Brush
from ...terrain.caves.paint import CavePaint
from ...terrain.model.spec import Rect
from ...terrain.recipe.channel_maps import read_holes, read_tint
from ...terrain.recipe.maps import Imported
from ...terrain.rules.masks import read_mask
from ...terrain.weights.channels import HOLES, LAYERS, TINT, channel_named
from ...terrain.weights.grid import Shape, WeightGrid
from ...terrain.weights.resample import refitted, refitted_shape, resampled, shape_for
from .. import state
from ..data import changes, storage
from ..data.contents import layers_of
from ..data.group_values import fingerprint
from ..ground.mesh import bounding_rect
from ..ground.orientation import is_sideways
from ..ground.space import frame_of, store_frame
from ..levels.layout import layout_of, level_of
from ..levels.paint import mend_borders, store
from ..library import references
from .cave_paint import cave_paint_of, cave_weights_of
from .painting import Ground, Painting, layer_canvas, surface_for


def set_resolution(obj: bpy.types.Object, size: int | Shape) -> None:
    """One number is the texels along the longer side. The terrains of a level change together."""
    storage.check_editable(obj)
    (down, across) = surface_for(obj, needs_ground=False).texel_size
    (rows, columns) = storage.shape_of(obj)
    shape = shape_for(size, across * (columns - 1), down * (rows - 1)) if isinstance(size, int) else size
    check_control_size(shape[1], shape[0], f"terrain {obj.name!r}")
    level = level_of(obj)
    terrains = level.members.values()
    for terrain in terrains:
        storage.check_editable(terrain)
    for terrain, paint in [(terrain, resampled(state.paint_of(terrain), shape)) for terrain in terrains]:
        _store_resized(terrain, paint)
    mend_borders(level)


def _store_resized(obj: bpy.types.Object, paint: WeightGrid) -> None:
    """Store the layers' paint, and take the channels that share its texels along to its resolution."""
    names = [name for name in storage.channels_of(obj) if not channel_named(name).default_size]
    resized = {LAYERS: paint} | {name: resampled(state.paint_of(obj, name), paint.shape) for name in names}
    with changes.as_one(obj):
        for name, grid in resized.items():
            state.store_paint(obj, grid, channel=name)


def set_tint_size(obj: bpy.types.Object, size: int) -> None:
    with naming(f"terrain {obj.name!r}"):
        check_tint_size(size)
    planes = resize(TINT.read(state.paint_of(obj, TINT.name)), (size, size), wrap=False)
    state.store_paint(obj, TINT.grid(planes), channel=TINT.name)


def refit(obj: bpy.types.Object, *, stretch: bool) -> None:
    """Fit the rectangle to the mesh as it is now. The paint stays where it is, or stretches with the rectangle."""
    storage.check_editable(obj)
    to_new = None
    if (frame := frame_of(obj)) is not None and not layout_of(obj):
        # The terrain takes the mesh's own space again, unless that would turn its paint about.
        is_tilted = np.any(frame[2, :2]) or np.any(frame[:2, 2])
        is_unturned = not frame[0, 1] and not frame[1, 0] and (frame.diagonal() > 0).all()
        if (stretch and (is_tilted or is_unturned)) or is_sideways(obj):
            store_frame(obj, None)
            to_new = np.linalg.inv(frame)
            stretch = True
    old = storage.rect_of(obj)
    new = bounding_rect(obj)
    settings = obj.terrain_splat
    if layout := layout_of(obj):
        transform = layout.placements[obj].transform
        if (
            max(abs(side - was) for side, was in zip(new, old, strict=True)) * max(transform.scale[:2])
            > transform.tolerance
        ):
            raise TerrainError(
                f"terrain {obj.name!r} is part of level {layout.name!r}, whose terrains are all of one size; "
                "leave the level to refit it"
            )
        return
    if stretch:
        state.store_paint(obj, state.paint_of(obj), new)
        state.store_cave_paint(obj, cave_paint_of(obj).moved(_stretching(old, new) if to_new is None else to_new))
        return
    moved = {LAYERS: refitted(state.paint_of(obj), old, new)}
    for name in storage.channels_of(obj):
        channel = channel_named(name)
        paint = state.paint_of(obj, name)
        shape = paint.shape if channel.default_size else moved[LAYERS].shape
        moved[name] = refitted(paint, channel.centres(old, paint.shape), channel.centres(new, shape), shape)
    with changes.as_one(obj):
        for name, paint in moved.items():
            state.store_paint(obj, paint, new, channel=name)
        if min(settings.heightmap_size) >= 2:
            settings.heightmap_size = refitted_shape(settings.heightmap_size[:][::-1], old, new)[::-1]


def _stretching(old: Rect, new: Rect) -> NDArray[np.float64]:
    matrix = np.diag([new.width / old.width, new.depth / old.depth, 1, 1])
    matrix[:2, 3] = new[:2] - matrix[:2, :2] @ old[:2]
    return matrix


def bake_rules(obj: bpy.types.Object) -> None:
    with changes.as_one(obj):
        spec = state.spec_of(obj)
        weights = state.weights_of(obj, spec)
        store(obj, weights)
        if caves := cave_weights_of(obj, spec, weights):
            state.store_cave_paint(obj, cave_paint_of(obj).with_values(caves.sites, caves.ids, caves.weights.T))
        for layer in layers_of(obj):
            for rule in layer.applied_rules:
                if rule.over_paint and layer.shared:
                    # The library's other terrains still need it over their paint.
                    references.skip_rule(obj, layer.settings.uid, fingerprint(rule))
                elif rule.over_paint:
                    rule.over_paint = False


def clear_paint(obj: bpy.types.Object, channel: str = LAYERS) -> None:
    storage.check_editable(obj)
    store(obj, WeightGrid(storage.shape_of(obj, channel)), channel)
    if channel == LAYERS:
        state.store_cave_paint(obj, CavePaint())


def paint_through_mask(obj: bpy.types.Object, layer_id: int, source: ImageSource) -> None:
    painting = Painting(Ground.of(obj, needs_ground=False), Brush(), partial(layer_canvas, effect=Paint(layer_id)))
    with naming(f"terrain {obj.name!r}"):
        painting.fill(Brush(), mask=read_mask(source, storage.shape_of(obj)))
    painting.store()


def import_maps(obj: bpy.types.Object, read: Callable[..., Imported], *maps: object, keep_size: bool) -> list[str]:
    """Replace the paint with what one of the recipe's readers makes of `maps`, and return what it assumed.

    A terrain in a level keeps its resolution.
    """
    storage.check_editable(obj)
    joined = layout_of(obj) is not None
    with naming(f"terrain {obj.name!r}"):
        paint, notes = read(*maps, storage.shape_of(obj) if keep_size or joined else None)
    (store if joined else _store_resized)(obj, paint)
    return notes


def import_holes(obj: bpy.types.Object, source: ImageSource) -> list[str]:
    with naming(f"terrain {obj.name!r}"):
        paint, notes = read_holes(source, storage.shape_of(obj))
    store(obj, paint, HOLES.name)
    return notes


def import_tint(obj: bpy.types.Object, color: ImageSource | None, wetness: ImageSource | None) -> None:
    old = state.paint_of(obj, TINT.name)
    with naming(f"terrain {obj.name!r}"):
        paint = read_tint(old, color, wetness)
    state.store_paint(obj, paint, channel=TINT.name)
