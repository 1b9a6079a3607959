"""The one list of the textures that a shader reads. Declarations, plans, costs and the manifest derive from it."""

from collections.abc import Iterable, Mapping
from typing import Any

from ...terrain.model.stage import Stage
from ..package import Package, target_stems
from . import color, light, normal, tint
from .map import Map, Sampler

MAPS = color.MAP, normal.MAP, light.PIXEL_MAP, light.VERTEX_MAP, tint.MAP
_ALWAYS = (
    Sampler(name="index_map", place="control", filter="index"),
    Sampler(name="weight_map", place="control", filter="weights"),
    Sampler(name="albedo", place="target", wrap="repeat", srgb=True, array=True),
)
_NORMAL_ARRAY = Sampler(name="normal", place="target", wrap="repeat", array=True)


def samplers(normals: bool, maps: Iterable[Map], stages: Iterable[Stage]) -> list[Sampler]:
    of_stages = [
        Sampler(name=f"stage{n}", place="stages", filter=each.filter, wrap=each.wrap, srgb=each.color_space == "srgb")
        for n, each in enumerate(stages)
        if each.reads_texture
    ]
    return [*_ALWAYS, *([_NORMAL_ARRAY] if normals else []), *maps, *of_stages]


def file_of(sampler: Sampler, tile: Mapping[str, Any], arrays: Mapping[str, Any], target: str) -> str:
    """Look up a sampler's file in a tile's entry in the manifest, or in the target's."""
    if sampler.place == "stages":
        return arrays["stages"][int(sampler.name.removeprefix("stage"))]
    if sampler.place == "tile":
        return tile[sampler.name][target]
    return (tile["control"] if sampler.place == "control" else arrays)[sampler.name]


def add_map(package: Package, each: Map) -> list[dict[str, str]]:
    """Add a map's files, and return their names by target: once, or for each tile."""
    folders = [tile.folder for tile in package.tiling.tiles()] if each.place == "tile" else [""]
    settings = package.settings
    stem = each.name.removesuffix("_map") if each.compressed else each.name
    stems = target_stems(stem, settings) if each.compressed else dict.fromkeys(settings.targets, stem)
    names: dict[str, list[str]] = {}
    for target, stem in stems.items():
        if stem not in names:
            textures = zip(folders, each.make(package, target), strict=True)
            names[stem] = [package.files.add_texture(folder + stem, texture) for folder, texture in textures]
    return [{target: names[stem][number] for target, stem in stems.items()} for number in range(len(folders))]
