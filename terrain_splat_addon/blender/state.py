"""What is derived from a terrain object: its spec, paint and weights.

The .blend is the only truth. Each call compares the object with what was derived last time and redoes only what
differs, so undo, redo and edits by other tools need no notice. Nothing here keeps a reference into Blender's data.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from typing import NamedTuple

import bpy
import numpy as np

from .. import solver
from ..errors import naming
from ..pictures.images.source import stamp_of
from ..terrain.caves.paint import CavePaint
from ..terrain.level.borders import with_owners_borders
from ..terrain.level.mosaic import Mosaic, Read
from ..terrain.level.place import GridPosition
from ..terrain.model.export_settings import ExportSettings
from ..terrain.model.shading import Shading
from ..terrain.model.spec import Rect, TerrainSpec
from ..terrain.model.stage import uv_map_names
from ..terrain.rules.evaluate import active_rules, base_layer, rule_weights, ruled_layers
from ..terrain.snapshot import TerrainSnapshot
from ..terrain.weights.channels import HOLES, LAYERS, TINT, checked_holes
from ..terrain.weights.compose import paint_over_rules, renumbered
from ..terrain.weights.grid import BlockKey, Patch, WeightGrid, Window
from ..terrain.weights.resample import resampled
from .data import changes, images, storage
from .data.contents import contents_of
from .data.stored_values import read
from .ground.mesh import read_mesh, world_matrix
from .ground.modifier_inputs import check_modifier_inputs
from .ground.shape_notes import check_shape, shape_notes
from .ground.surfaces import heightmap_of, surface_of
from .handlers import Listeners
from .levels.ground import placed
from .levels.layout import astray_notes, layer_ids_for, layout_of
from .library import fallback
from .light.scene import occluders_of
from .light.settings import light_of
from .paint import cave_paint
from .roads import flattening
from .roads.outlines import Guides, laid_lines


@dataclass
class _Rules:
    weights: WeightGrid | None = None
    inputs: object = None
    guides: Guides = field(default_factory=Guides)


class _Composed(NamedTuple):
    """This holds one block's weights, and what they were made of."""

    over: Patch | None
    painted: Patch | None
    beneath: Patch
    weights: Patch


@dataclass
class _Derived:
    # While the library numbers the layers differently: the stored paint's revision and the new ids, and the result.
    renumbered: tuple[object, WeightGrid] | None = None
    # By whether they lie over the paint.
    rules: dict[bool, _Rules] = field(default_factory=lambda: defaultdict(_Rules))
    layer_ids: frozenset[int] = frozenset()
    composed: dict[BlockKey, _Composed] = field(default_factory=dict)
    weights: WeightGrid | None = None
    # These two are worked out from `weights`, and forgotten when a block of it changes.
    used_ids: set[int] | None = None
    floors: dict[int, float] | None = None
    # These are the weights as they were last given out, with the borders that a level's other terrains own.
    bordered: dict[BlockKey, Patch] = field(default_factory=dict)


_derived: dict[int, _Derived] = {}


def _derived_of(obj: bpy.types.Object) -> _Derived:
    storage.check_terrain(obj)
    return _derived.setdefault(obj.session_uid, _Derived())


def spec_of(obj: bpy.types.Object) -> TerrainSpec:
    storage.check_terrain(obj)
    contents = contents_of(obj)
    with naming(f"terrain {obj.name!r}"):
        return TerrainSpec(
            obj.name,
            storage.rect_of(obj),
            layers=tuple(layer.read_layer() for layer in contents.layers),
            base_layer=contents.base_layer,
            stages=tuple(stage.read_stage() for stage in contents.stages),
            shading=read(contents.shading, Shading),
            export=read(obj.terrain_splat.export, ExportSettings),
            light=light_of(obj),
        )


def paint_of(obj: bpy.types.Object, channel: str = LAYERS) -> WeightGrid:
    """Return a copy of the stored paint, free to change. The layers have the ids that the spec gives them."""
    derived = _derived_of(obj)
    stored = storage.load(obj, channel)
    if channel != LAYERS or not (new_ids := contents_of(obj).new_ids):
        return stored.grid.copy()
    if derived.renumbered is None or derived.renumbered[0] != (stored.revision, new_ids):
        derived.renumbered = (stored.revision, new_ids), renumbered(stored.grid, new_ids)
    return derived.renumbered[1].copy()


def store_paint(obj: bpy.types.Object, paint: WeightGrid, rect: Rect | None = None, *, channel: str = LAYERS) -> None:
    """Replace a channel's paint, which may have another shape and lie on another rectangle."""
    storage.check_editable(obj)
    with changes.as_one(obj):
        fallback.update(obj)
        storage.save(obj, channel, paint, rect)


def store_cave_paint(obj: bpy.types.Object, paint: CavePaint) -> None:
    storage.check_editable(obj)
    with changes.as_one(obj):
        fallback.update(obj)
        storage.save_caves(obj, paint)


def rules_of(obj: bpy.types.Object, spec: TerrainSpec, *, over_paint: bool = False) -> WeightGrid:
    """Return the weights of the rules on one side of the paint. Blocks that did not change keep their identity."""
    known = _derived_of(obj).rules[over_paint]
    shape = storage.shape_of(obj)
    ruled = active_rules(spec, over_paint=over_paint)
    surface = surface_of(obj) if ruled else None
    masks = [stamp_of(rule.mask_image) for _, rules in ruled for rule in rules if rule.mask_image]
    with naming(f"terrain {obj.name!r}"):
        outlines = known.guides.outlines(obj, ruled)
        inputs = base_layer(spec).id, [(layer.id, rules) for layer, rules in ruled], masks, surface, shape, outlines
        if known.weights is None or known.inputs != inputs:
            weights = rule_weights(spec, shape, surface, outlines, over_paint=over_paint)
            old = known.weights.blocks if known.weights and known.weights.shape == shape else {}
            weights.blocks = {key: _reusing(old.get(key), block) for key, block in weights.blocks.items()}
            known.weights = weights
            known.inputs = inputs
    return known.weights


def weights_of(obj: bpy.types.Object, spec: TerrainSpec) -> WeightGrid:
    """Return paint over rules, as a grid of the caller's own. Blocks that did not change keep their identity."""
    weights = own_weights_of(obj, spec)
    derived = _derived_of(obj)
    if (layout := layout_of(obj)) is None:
        return weights
    # Paint and rules run on over a border by themselves, but not masks, nor rounding.
    around = layout.around(obj)
    bordered = with_owners_borders(weights, Mosaic(weights.shape, around), _weights_reader(obj, around, weights))
    derived.bordered = {key: _reusing(derived.bordered.get(key), block) for key, block in bordered.blocks.items()}
    return WeightGrid(weights.shape, dict(derived.bordered))


def _weights_reader(obj: bpy.types.Object, around: Mapping[GridPosition, bpy.types.Object], own: WeightGrid) -> Read:
    """Return a reader of the own weights of the terrains around one, with that one's ids for the layers."""
    contents = contents_of(obj)
    base = next((layer.id for layer in contents.layers if layer.id == contents.base_layer), contents.layers[0].id)

    @cache
    def weights_at(step: GridPosition) -> tuple[WeightGrid, dict[int, int]]:
        other = around[step]
        ids = {layer.id: base for layer in contents_of(other).layers} | layer_ids_for(obj, other)
        return own if other == obj else own_weights_of(other, spec_of(other)), ids

    def read(step: GridPosition, window: Window) -> Patch:
        weights, ids = weights_at(step)
        return weights.read(window).renumbered(ids)

    return read


def own_weights_of(obj: bpy.types.Object, spec: TerrainSpec) -> WeightGrid:
    """Return the weights from this terrain's paint and rules alone, without its neighbours' borders."""
    derived = _derived_of(obj)
    paint = paint_of(obj)
    rules = rules_of(obj, spec)
    ids = frozenset(layer.id for layer in spec.layers)
    covering = rules_of(obj, spec, over_paint=True)
    composed = {}
    for key, beneath in rules.blocks.items():
        over = covering.blocks.get(key)
        painted = paint.blocks.get(key)
        old = derived.composed.get(key)
        if old and old.over is over and old.painted is painted and old.beneath is beneath and ids == derived.layer_ids:
            composed[key] = old
        else:
            block = paint_over_rules(over, paint_over_rules(painted, beneath, ids), ids)
            derived.used_ids = derived.floors = None
            composed[key] = _Composed(over, painted, beneath, _reusing(old.weights if old else None, block))
    derived.composed = composed
    derived.layer_ids = ids
    derived.weights = WeightGrid(paint.shape, {key: entry.weights for key, entry in composed.items()})
    return derived.weights.copy()


def last_weights_of(obj: bpy.types.Object) -> WeightGrid:
    """Return its own weights as they were last worked out, if they ever were. That spares reading its settings."""
    known = _derived_of(obj).weights
    return known.copy() if known else own_weights_of(obj, spec_of(obj))


def last_floors(obj: bpy.types.Object) -> dict[int, float]:
    """Return the solver's floors of those weights."""
    derived = _derived_of(obj)
    derived.floors = derived.floors or solver.floors(last_weights_of(obj))
    return derived.floors


def last_used_layers(obj: bpy.types.Object) -> set[int]:
    """Return the ids of the layers that had weight when it was last worked out. It is quick enough for a redraw."""
    derived = _derived_of(obj)
    if derived.used_ids is None:
        derived.used_ids = {layer_id for *_, block in derived.composed.values() for layer_id in block.ids.tolist()}
    return derived.used_ids


def _reusing(old: Patch | None, new: Patch) -> Patch:
    if old is None or old is new:
        return new
    return old if np.array_equal(old.ids, new.ids) and np.array_equal(old.planes, new.planes) else new


def holes_of(obj: bpy.types.Object) -> WeightGrid:
    """Return the paint of the holes, with the borders that a level's other terrains own."""
    cut = paint_of(obj, HOLES.name)
    if (layout := layout_of(obj)) is None:
        return cut
    around = layout.around(obj)
    return with_owners_borders(
        cut, Mosaic(cut.shape, around), lambda step, window: paint_of(around[step], HOLES.name).read(window)
    )


def has_weights(obj: bpy.types.Object) -> bool:
    """Tell whether the terrain's weights have been worked out, and not released since."""
    return _derived_of(obj).weights is not None


def release(obj: bpy.types.Object) -> None:
    """Free the memory. All is derived again when it is next wanted."""
    _derived.pop(obj.session_uid, None)
    storage.release(obj)


def snapshot_of(obj: bpy.types.Object) -> TerrainSnapshot:
    spec = spec_of(obj)
    flattening.catch_up(obj, thorough=True)
    library_notes = fallback.export_notes(obj)
    with naming(f"terrain {obj.name!r}"):
        check_modifier_inputs(obj)
        check_shape(obj)
        stages = spec.active_stages
    mesh = read_mesh(obj, uv_map_names(stages), colors=any(stage.reads_vertex_color for stage in stages))
    weights = weights_of(obj, spec)
    layout = layout_of(obj)
    cut = holes_of(obj)
    painted = paint_of(obj, TINT.name)
    tint = painted if painted.blocks else None
    shape = storage.heightmap_shape_of(obj)
    with naming(f"terrain {obj.name!r}"):
        holes = checked_holes(resampled(cut, weights.shape))
        reusable = layout or (shape == weights.shape and ruled_layers(spec))
        heightmap = heightmap_of(obj, shape) if reusable else mesh.heightmap(spec.rect, shape)
    notes = (*shape_notes(obj), *storage.notes_of(obj), *astray_notes(obj), *library_notes)
    occluders = occluders_of(obj)
    snapshot = TerrainSnapshot(
        spec, weights, heightmap, world_matrix(obj), notes, mesh, holes, tint, occluders=occluders
    )
    snapshot = replace(snapshot, roads=laid_lines(obj, spec.layers), flattened=flattening.lines_of(obj))
    snapshot = replace(snapshot, caves=cave_paint.cave_weights_of(obj, spec, weights))
    return placed(snapshot, layout, obj) if layout else snapshot


def _forget() -> None:
    _derived.clear()
    storage.release()
    images.forget()


_LISTENERS = Listeners(forget=_forget)
register = _LISTENERS.add
unregister = _LISTENERS.remove
