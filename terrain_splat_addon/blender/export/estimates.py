"""What an export would cost, from the settings alone. The sidebar asks at every redraw, so nothing is evaluated."""

from dataclasses import replace
from pathlib import Path

import bpy

from ...export.control.slot_choice import with_slots
from ...export.control.variant_table import variant_settings_of
from ...export.plants.forecast import forecast
from ...export.report.cost import Cost, estimate
from ...export.report.verdict import Load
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
from ..data.contents import Item, contents_of
from ..data.stored_values import read
from ..ground.mesh import last_triangle_count
from ..ground.space import metres_per_unit
from ..layers.anti_tiling import choice_of
from ..levels.layout import level_members_of
from ..plants.sketches import plant_sketches, prop_sketches
from ..preview.follow import shown_slots

# These are fitted to the reports of real exports. A triangle comes with its LODs and its collider, and a height with
# the maps of normals, light and colour.
_TRIANGLE_BYTES = 60
_MAP_BYTES = 8
_INSTANCE_BYTES = 16
_MATERIAL_BYTES = 150_000
# This is the share that is left after deflating.
_DEFLATED_TEXTURE = 0.9
_DEFLATED_DATA = 0.18


def _layer_sketch(item: Item, *, reads_images: bool) -> Layer:
    """Only whether the layer has any image matters, so its name stands in for one."""
    stored = item.settings
    has_images = stored.albedo or stored.normal or stored.height or stored.roughness
    albedo = ImageSource(Path(item.name)) if has_images else None
    anti_tiling = choice_of(stored) if reads_images or stored.anti_tiling != "auto" else "turn"
    return Layer(item.id, item.name, albedo, cliff=stored.cliff, anti_tiling=anti_tiling)


def _sketch_of(obj: bpy.types.Object, *, reads_images: bool = False) -> TerrainSpec:
    """Read only the few settings that matter to the cost. Without its images, a layer gets the dearest anti-tiling."""
    contents = contents_of(obj)
    return TerrainSpec(
        obj.name,
        storage.rect_of(obj),
        tuple(_layer_sketch(item, reads_images=reads_images) for item in contents.layers),
        stages=tuple(read(item.settings, Stage) for item in contents.stages),
        shading=read(contents.shading, Shading),
        export=read(obj.terrain_splat.export, ExportSettings),
    )


def patterns_note(obj: bpy.types.Object) -> str:
    """Return an empty text unless a level has so many layers that anti-tiling gets fewer patterns than it wants."""
    return _patterns_note(obj, _sketch_of(obj)) and _patterns_note(obj, _sketch_of(obj, reads_images=True))


def _patterns_note(obj: bpy.types.Object, spec: TerrainSpec) -> str:
    most = max(each.patterns for each in variant_settings_of(spec, 1, joined=len(level_members_of(obj)) > 1))
    if most == PATTERNS or not any(map(spec.wants_patterns, spec.layers)):
        return ""
    left = f"has only {most} of its {PATTERNS} patterns" if most > 1 else "has no room"
    return f"anti-tiling {left}, as the level has so many layers. Turn it off for layers that need none"


def live_triangles(obj: bpy.types.Object) -> int:
    budget = int(obj.terrain_splat.export.triangles)
    modelled = last_triangle_count(obj)
    return min(modelled, budget) if budget else modelled


def _height_cells(obj: bpy.types.Object) -> int:
    width, height = obj.terrain_splat.heightmap_size
    rows, columns = (height, width) if min(width, height) >= 2 else storage.shape_of(obj)
    return int((rows - 1) * (columns - 1))


def live_cost(obj: bpy.types.Object) -> Cost:
    """Return the cost of the ground's shader and of the layers, on the first phone among the targets."""
    spec = _sketch_of(obj)
    channels = {name for name in CHANNELS if storage.holds_paint(obj, name)}
    triangles = last_triangle_count(obj)
    if triangles <= spec.export.triangles:
        # A mesh that fits ships as modelled, with no normal map.
        spec = replace(spec, export=replace(spec.export, triangles=0))
    light = obj.terrain_splat.light
    if (light.occlusion or light.sun.enabled) and 2 * triangles < _height_cells(obj):
        channels.add("pixel light")
    if spec.export.slots == AUTO:
        spec = with_slots(spec, shown_slots(obj) or ExportSettings.slots)
    used = set() if spec.export.keep_unused else set().union(*map(state.last_used_layers, level_members_of(obj)))
    layers = [layer for layer in spec.layers if layer.id in used] or spec.layers
    phones = [target for target in spec.export.targets if target not in ("raw", "desktop")]
    return estimate(spec, storage.shape_of(obj), layers, next(iter(phones), None), painted=frozenset(channels))


def live_load(obj: bpy.types.Object) -> Load:
    """Return what the terrain's whole level asks of a phone. Its sizes and its plants are estimates."""
    members = level_members_of(obj)
    settings = obj.terrain_splat.export
    cost = live_cost(obj)
    triangles = list(map(live_triangles, members))
    area = len(members) * max(obj.dimensions.x * obj.dimensions.y * metres_per_unit() ** 2, 1)
    plants = plant_sketches(obj)
    props = prop_sketches(obj, area)
    control = len(members) * cost.control_bytes
    maps = len(members) * _MAP_BYTES * _height_cells(obj)
    models = sum(
        _INSTANCE_BYTES * kind.count + _TRIANGLE_BYTES * kind.triangles + _MATERIAL_BYTES * kind.materials
        for kind in plants + props
    )
    # A loader keeps a second copy of the control maps.
    memory = {"layers": cost.array_bytes, "paint": 2 * control + maps, "meshes": _TRIANGLE_BYTES * sum(triangles)}
    download = {
        "layers": cost.array_bytes * _DEFLATED_TEXTURE,
        "paint": control * _DEFLATED_DATA + maps * _DEFLATED_TEXTURE,
        "meshes": memory["meshes"] * _DEFLATED_DATA,
        "plants": models * _DEFLATED_TEXTURE,
    }
    return Load(
        fetches=cost.fetches,
        triangles=max(triangles),
        plants=forecast(plants, settings.plant_triangles),
        props=forecast(props, 0, are_props=True),
        memory=memory | {"plants": round(models)},
        download={part: round(size) for part, size in download.items()},
    )
