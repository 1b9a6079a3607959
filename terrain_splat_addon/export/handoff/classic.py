"""The classic export: RGBA weight maps, PNG layers and the all-layers shader, with a recipe that reads them back."""

import dataclasses
import re

import numpy as np

from ...base.cache import Contents, remembered
from ...base.limits import MAX_SOURCE_SIZE
from ...pictures.images.color import Bytes, to_bytes, to_unit
from ...pictures.images.read import in_memory
from ...pictures.images.resample import resize
from ...pictures.images.write import png_bytes
from ...terrain.model.layer import Layer
from ..formats.records import ClassicEntry, TileEntry
from ..layers.arrays import layer_mips
from ..layers.finish import Finish
from ..layers.normals import unit_vectors
from ..package import Package
from .byte_weights import ByteWeights
from .classic_channels import channel_pictures
from .classic_recipe import recipe_text

FOLDER = "classic/"


def add_files(package: Package, tiles: list[TileEntry]) -> tuple[list[dict[str, str]], list[TileEntry]]:
    """Each layer's pictures, and the tiles with their own files named."""
    files = package.files
    layers = [_add_layer(package, number, layer) for number, layer in enumerate(package.layers)]
    stage_pictures = [
        files.add(f"{FOLDER}stage{number}{_plain(stage.texture.path.suffix)}", in_memory(stage.texture).data or b"")
        if stage.texture and stage.reads_texture
        else ""
        for number, stage in enumerate(package.snapshot.spec.active_stages)
    ]
    files.contents.update(_weight_maps(package))
    named = []
    for tile, entry in zip(package.tiling.tiles(), tiles, strict=True):
        maps = [_weight_map_name(tile.folder, first) for first in range(0, len(package.layers), 4)]
        named.append(entry.copy())
        named[-1]["classic"] = ClassicEntry(weight_maps=maps, recipe=f"{tile.folder}{FOLDER}recipe.toml")
        channels = channel_pictures(package, tile)
        for key, picture in channels.items():
            files.add(f"{tile.folder}{FOLDER}{key}.png", picture)
        files.add(named[-1]["classic"]["recipe"], recipe_text(package, named[-1], layers, stage_pictures, channels))
    return layers, named


def _plain(text: str) -> str:
    return re.sub(r"[^a-z0-9.]+", "_", text.lower())[:40]


def _add_layer(package: Package, number: int, layer: Layer) -> dict[str, str]:
    settings = dataclasses.replace(package.settings, mips=False)
    roles = ("albedo", "height", "normal", "roughness") if settings.normals else ("albedo", "height")
    sources = {role: in_memory(source) for role in roles if (source := getattr(layer, role))}

    def encode() -> Contents:
        mips = layer_mips(layer, settings, finish=Finish(with_height=bool(layer.height)), cache=package.cache)
        albedo, surface = mips.albedo[0], mips.normal[0]
        normal = np.dstack([surface[..., :2], to_bytes(unit_vectors(surface, has_z=False)[2] / 2 + 0.5)])
        pictures = {"albedo": albedo[..., :3], "height": albedo[..., 3], "normal": normal, "roughness": surface[..., 2]}
        shipped = dict.fromkeys(("albedo", *sources))
        return {role: png_bytes(_in_proportion(pictures[role], layer.aspect)) for role in shipped}

    inputs = "classic layer", settings.layer_size, layer, sources
    stem = f"{FOLDER}layers/{number:03}_{_plain(layer.name.replace('.', '_'))}"
    pictures = remembered(package.cache, inputs, encode)
    return {role: package.files.add(f"{stem}_{role}.png", data) for role, data in pictures.items()}


def _in_proportion(square: Bytes, aspect: float) -> Bytes:
    """Give an oblong texture its proportions back, by growing its longer side."""
    if aspect == 1:
        return square
    side = len(square)
    scale = min(1, MAX_SOURCE_SIZE / (side * max(aspect, 1 / aspect)))
    rows, columns = (max(round(scale * side * max(share, 1)), 1) for share in (1 / aspect, aspect))
    planes = resize(to_unit(np.moveaxis(np.atleast_3d(square), -1, 0)), (rows, columns))
    return np.moveaxis(to_bytes(planes), 0, -1).reshape(rows, columns, *square.shape[2:])


def _weight_map_name(tile_folder: str, first_layer: int) -> str:
    return f"{tile_folder}{FOLDER}weights{first_layer // 4}.png"


def _weight_maps(package: Package) -> Contents:
    weights, ids = package.snapshot.weights, [layer.id for layer in package.layers]

    def encode() -> Contents:
        stored, contents = ByteWeights(weights), {}
        for first in range(0, len(ids), 4):
            whole = np.zeros((*weights.shape, 4), np.uint8)
            for channel, layer_id in enumerate(ids[first : first + 4]):
                whole[..., channel] = stored.of_layer(layer_id)
            for tile in package.tiling.tiles():
                contents[_weight_map_name(tile.folder, first)] = png_bytes(whole[tile.window(weights.shape).slices])
        return contents

    return remembered(package.cache, ("classic weights", ids, weights, package.tiling), encode)
