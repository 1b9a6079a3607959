"""What an export would cost, from the settings alone. The sidebar asks at every redraw, so nothing is evaluated."""

from dataclasses import replace
from pathlib import Path

import bpy

from ...export.control.slot_choice import with_slots
from ...export.control.variant_table import variant_settings_of
from ...export.report.cost import Cost, estimate
from ...pictures.images.source import ImageSource
from ...solver.variants import PATTERNS
from ...terrain.model.export_settings import ExportSettings
from ...terrain.model.layer import Layer
from ...terrain.model.schema import AUTO
from ...terrain.model.shading import Shading
from ...terrain.model.spec import TerrainSpec
from ...terrain.model.stage import Stage
from ...terrain.weights.channels import CHANNELS
from .. import state
from ..data import storage
from ..data.contents import contents_of
from ..data.stored_values import read
from ..layers.anti_tiling import choice_of
from ..levels.layout import level_of
from ..preview.follow import shown_slots


def _sketch_of(obj: bpy.types.Object) -> TerrainSpec:
    """Read only the few settings of the layers that matter to the cost, since this runs at every redraw."""
    contents = contents_of(obj)
    return TerrainSpec(
        obj.name,
        storage.rect_of(obj),
        tuple(_layer_sketch(item.id, item.name, item.settings) for item in contents.layers),
        stages=tuple(read(item.settings, Stage) for item in contents.stages),
        shading=read(contents.shading, Shading),
        export=read(obj.terrain_splat.export, ExportSettings),
    )


def _layer_sketch(layer_id: int, name: str, stored: bpy.types.PropertyGroup) -> Layer:
    """Only whether the layer has any picture matters, so its name stands in for one."""
    has_pictures = stored.albedo or stored.normal or stored.height or stored.roughness
    albedo = ImageSource(Path(name)) if has_pictures else None
    return Layer(layer_id, name, albedo, cliff=stored.cliff, anti_tiling=choice_of(stored))


def patterns_note(obj: bpy.types.Object) -> str:
    """Return an empty text unless a level has so many layers that anti-tiling gets fewer patterns than it wants."""
    spec = _sketch_of(obj)
    most = max(each.patterns for each in variant_settings_of(spec, 1, joined=len(level_of(obj).members) > 1))
    if most == PATTERNS or not any(map(spec.wants_patterns, spec.layers)):
        return ""
    left = f"has only {most} of its {PATTERNS} patterns" if most > 1 else "has no room"
    return f"anti-tiling {left}, as the level has so many layers. Turn it off for layers that need none"


def live_cost(obj: bpy.types.Object) -> Cost:
    spec = _sketch_of(obj)
    if _modelled_triangles(obj) <= spec.export.triangles:
        # A mesh that fits ships as modelled, with no normal map.
        spec = replace(spec, export=replace(spec.export, triangles=0))
    if spec.export.slots == AUTO:
        spec = with_slots(spec, shown_slots(obj) or ExportSettings.slots)
    painted = frozenset(name for name in CHANNELS if storage.holds_paint(obj, name))
    used = set() if spec.export.keep_unused else state.last_used_layers(obj)
    layers = [layer for layer in spec.layers if layer.id in used] or spec.layers
    return estimate(spec, storage.shape_of(obj), layers, painted=painted)


def _modelled_triangles(obj: bpy.types.Object) -> int:
    """Count the mesh as Blender last evaluated it, since drawing must not evaluate."""
    mesh = obj.evaluated_get(bpy.context.view_layer.depsgraph).data
    return len(mesh.loops) - 2 * len(mesh.polygons)


def live_triangles(obj: bpy.types.Object) -> int:
    budget = int(obj.terrain_splat.export.triangles)
    modelled = _modelled_triangles(obj)
    return min(modelled, budget) if budget else modelled
