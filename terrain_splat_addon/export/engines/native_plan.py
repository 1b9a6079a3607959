"""What the Unity and Godot loaders build, as plain lists, which is all that Unity's JSON reader takes."""

from collections.abc import Mapping
from typing import Any, cast

from ..formats.manifest import checksum
from ..formats.records import Manifest, TileEntry
from ..layers.targets import CODECS
from ..maps import color, file_of
from ..maps.map import Map, Sampler
from ..package import Package
from ..shader.features import Features

PLAN_FORMAT = 2


def shaders_of(manifest: Manifest) -> list[tuple[str, Features, bool]]:
    """List each shader's file stem and features, and whether it is far. Targets that pack normals alike share one."""
    by_stem = {_shader_stem(manifest, target): Features.of(manifest, target) for target in manifest["targets"]}
    near = [(stem, features, False) for stem, features in by_stem.items()]
    for stem, features in by_stem.items():
        near += [(f"{stem}_{each.kind_name}", each, False) for each in features.of_kinds()]
    return [*near, ("far", near[0][1], True)] if color.MAP in near[0][1].maps else near


def loader_plan(package: Package, manifest: Manifest) -> dict[str, Any]:
    settings = package.settings
    first = manifest["tiles"][0]
    samplers = Features.of(manifest, settings.targets[0]).samplers
    common = [each for place in ("stages", "target") for each in samplers if each.place == place]
    own = [each for each in samplers if each not in common]
    positions = [each["layer"] for each in manifest.get("variants", [])] or range(len(package.layers))
    return {
        "format": PLAN_FORMAT,
        "placement": manifest["placement"],
        "layers": [{"name": layer.name, "id": layer.id} for layer in package.layers if layer.id >= 0],
        "index_layers": [package.layers[position].id for position in positions],
        "targets": [
            {"name": name, "codec": CODECS[name], "shader": _shader_stem(manifest, name)} for name in settings.targets
        ],
        "far_distance": manifest["far_distance"],
        **manifest.get("light", {}),
        "plants": manifest.get("plants", ""),
        "uv_maps": len(manifest["uv_maps"]),
        "kinds": manifest["kinds"],
        "vertex_colors": manifest["vertex_colors"],
        "vectors": _vectors({name: manifest["uniforms"][name] for name in ("ts_terrain_rect", "ts_shading")}),
        "textures": _bindings(package, manifest, first, common),
        "tiles": [_tile(package, manifest, tile, own) for tile in manifest["tiles"]],
    }


def distant_plan(package: Package, manifest: Manifest) -> dict[str, Any] | None:
    """Return the keys that make the plan one of the terrain's coarse stand-in, if it has one."""
    if "distant" not in manifest["tiles"][0]:
        return None
    samplers = Features.of(manifest, manifest["targets"][0]).samplers_of(far=True)
    tiles = [cast(TileEntry, {**tile, **tile["distant"]}) for tile in manifest["tiles"]]
    return {"kinds": [], "textures": [], "tiles": [_tile(package, manifest, tile, samplers) for tile in tiles]}


def _shader_stem(manifest: Manifest, target: str) -> str:
    layout = manifest["arrays_by_target"][target].get("normal_layout")
    return "terrain" if layout == manifest["arrays"].get("normal_layout") else f"terrain_{layout}"


def _tile(package: Package, manifest: Manifest, tile: TileEntry, samplers: list[Sampler]) -> dict[str, Any]:
    optional: dict[str, Any] = {}
    if mesh := tile.get("mesh"):
        optional["kinds"] = [chunk.get("kind", "") for chunk in mesh["chunks"]]
        if "lods" in mesh:
            optional |= {"lod_mesh": mesh["lods"]["file"], "lods": mesh["lods"]["chunks"]}
        if "holes" in mesh or "caves" in mesh or package.kinds:
            optional["needs_mesh"] = True
    return {
        "name": f"Tile {tile['column']} {tile['row']}",
        "column": tile["column"],
        "row": tile["row"],
        **tile["bounds"],
        "vectors": _vectors(tile["uniforms"]),
        "textures": _bindings(package, manifest, tile, samplers),
        "heights": _grid(tile["heightmap"]),
        "has_mesh": "mesh" in tile,
        "mesh": tile["mesh"]["file"] if "mesh" in tile else "",
        **optional,
    }


def _grid(entry: Mapping[str, Any]) -> dict[str, Any]:
    return {"file": entry["raw"], "width": entry["width"], "height": entry["height"]}


def _vectors(values: dict[str, list[float]]) -> list[dict[str, Any]]:
    return [{"name": name, "value": [float(number) for number in value]} for name, value in values.items()]


def _bindings(package: Package, manifest: Manifest, tile: TileEntry, samplers: list[Sampler]) -> list[dict[str, Any]]:
    """An uncompressed map serves all targets, and names none."""
    plain = [each for each in samplers if each.place == "control" or (isinstance(each, Map) and not each.compressed)]
    wanted = [(each, "") for each in plain]
    wanted += [(each, target) for target in manifest["targets"] for each in samplers if each not in plain]
    bindings = []
    for sampler, target in wanted:
        served = target or manifest["targets"][0]
        file = file_of(sampler, tile, manifest["arrays_by_target"][served], served)
        digest = manifest.get("shared_files", {}).get(file) or checksum(package.files.contents[file])
        binding = {"name": sampler.uniform, "target": target, "file": file, "checksum": digest}
        bindings.append(binding | {"filter": sampler.filter, "wrap": sampler.wrap, "array": sampler.array})
    return bindings
