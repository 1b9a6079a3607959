"""Add the files that every engine gets, and build the manifest that lists them. docs/export-format.md describes it."""

import dataclasses
from typing import Any, cast

from .. import __version__
from ..terrain.model.layer import Layer
from ..terrain.model.stage import uv_map_names
from ..terrain.weights.channels import TINT_RANGE
from .control.indices import indices_of, variant_entries
from .control.solution import Solution
from .control.variant_table import UvTransform
from .engines import Engine
from .formats.manifest import MANIFEST, checksum
from .formats.records import Fingerprint, KindEntry, Manifest, TargetEntry
from .formats.upgrade import current_format
from .handoff import classic, unreal
from .maps import MAPS, add_map
from .maps.far import far_distance
from .maps.map import Map
from .maps.stages import add_stage_textures
from .package import Package
from .plants.files import add_plants
from .shader.features import shading_vector
from .shader.table import packed_table
from .tiles.distant import add_distant, has_distant
from .tiles.tile_files import add_tiles, bounds_of, rect_uniform

_LOOK = "name", "id", "tile_size", "tint", "normal_strength", "roughness_scale", "height_offset", "cliff"
_SAMPLING = "name", "place", "filter", "wrap", "near", "far", "vertex"


def build_manifest(
    package: Package, solution: Solution, engine: Engine, shared_folder: str, source: Fingerprint
) -> Manifest:
    """With `shared_folder`, a path from the export's own, the arrays lie there and are only referred to."""
    snapshot = package.snapshot
    spec = package.snapshot.spec
    arrays = package.layer_set.files
    optional: dict[str, Any] = {}
    package.files.textures.update({shared_folder + name: texture for name, texture in arrays.textures.items()})
    if shared_folder:
        optional["shared_files"] = {shared_folder + name: checksum(data) for name, data in arrays.contents.items()}
    else:
        package.files.contents.update(arrays.contents)
    indices = indices_of(package, solution)
    entries = variant_entries(package, indices) if spec.has_layings else []
    if entries:
        optional["variants"] = entries
    layers = [_left_to_shader(package, layer) for layer in package.layers]
    table = packed_table(layers, [(each["layer"], UvTransform(**each["laying"])) for each in entries])
    maps = {each: add_map(package, each) for each in MAPS if each.wanted(spec, package.channels)}
    of_tiles = {each.name: files for each, files in maps.items() if each.place == "tile"}
    extras: dict[str, list[Any]] = dict(of_tiles)
    if has_distant(package):
        extras["distant"] = add_distant(package, of_tiles)
    tiles = add_tiles(package, solution, [index.key for index in indices], extras)
    if package.light:
        sun = package.light.sun
        optional["light"] = {"sun": {key: list(map(float, value)) for key, value in vars(sun).items()}} if sun else {}
    if spec.export.classic:
        optional["classic_layers"], tiles = classic.add_files(package, tiles)
    if plants := add_plants(package, shared_folder, source):
        optional["plants"] = plants
    if spec.export.unreal:
        optional["unreal"] = dataclasses.asdict(unreal.add_files(package))

    by_target = {}
    for target, entry in package.layer_set.entries.items():
        files: dict[str, Any] = {kind: shared_folder + entry[kind] for kind in ("albedo", "normal") if kind in entry}
        files["stages"] = add_stage_textures(package, target)
        files |= {each.name: names[0][target] for each, names in maps.items() if each.place == "target"}
        by_target[target] = cast(TargetEntry, entry | files | engine.target_keys(package, target))
    stages = spec.active_stages
    manifest = Manifest(
        format=current_format(MANIFEST),
        generator=f"Terrain Splat {__version__}",
        name=spec.name,
        engine=spec.export.engine,
        rect=list(spec.rect),
        scale=snapshot.scale.tolist(),
        placement=snapshot.placement.ravel().tolist(),
        bounds=bounds_of(snapshot.rect_in_metres, tiles[0]["heightmap"]),
        layers=[_layer_entry(layer) for layer in layers],
        control=tiles[0]["control"],
        heightmap=tiles[0]["heightmap"],
        tiles=tiles,
        maps=[_map_entry(package, each, files) for each, files in maps.items()],
        targets=list(by_target),
        arrays=by_target[spec.export.targets[0]],
        arrays_by_target=by_target,
        shading=dataclasses.asdict(spec.shading),
        stages=[{key: value for key, value in vars(stage).items() if key != "texture"} for stage in stages],
        uv_maps=uv_map_names(stages),
        kinds=[KindEntry(name=kind.name, far=kind.far) for kind in package.kinds],
        tint_range=TINT_RANGE,
        far_distance=far_distance(package),
        full_material=spec.export.full_material,
        vertex_colors=any(stage.reads_vertex_color for stage in stages),
        uniforms={
            "ts_terrain_rect": rect_uniform(snapshot.rect_in_metres),
            "ts_shading": shading_vector(spec.shading),
            "ts_layers": table.block,
        },
    )
    manifest = cast(Manifest, manifest | optional | engine.manifest_keys | {"source": source})
    engine.check_inputs(manifest)
    return manifest


def _layer_entry(layer: Layer) -> dict[str, Any]:
    entry = {name: getattr(layer, name) for name in _LOOK}
    return entry if layer.aspect == 1 else entry | {"aspect": layer.aspect}


def _map_entry(package: Package, each: Map, files: list[dict[str, str]]) -> dict[str, Any]:
    texture = package.files.textures[files[0][package.settings.targets[0]]]
    entry = {key: getattr(each, key) for key in _SAMPLING}
    return entry | {"size": [texture.width, texture.height]} if each.place == "tile" else entry


def _left_to_shader(package: Package, layer: Layer) -> Layer:
    left = package.layer_set.arrays[package.settings.targets[0]].finish.left_to_shader(layer)
    # Without a normal array, nothing can hold the roughness.
    return left if package.settings.normals else dataclasses.replace(left, roughness_scale=layer.roughness_scale)
