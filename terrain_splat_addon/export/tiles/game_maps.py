"""The plain grids that a game reads: heights, the heaviest layer's id for footsteps, and densities for scattering."""

import re
from typing import Any

import numpy as np

from ...pictures.images.resample import resample_texels
from ...pictures.images.write import png_bytes
from ...terrain.weights.channels import near_holes
from ..formats.records import GridEntry
from ..geometry.grid import shipped_heights
from ..geometry.modelled import bare_texels
from ..handoff.byte_weights import ByteWeights
from ..package import Package


def add_heightmaps(package: Package) -> list[GridEntry]:
    """Write the heights in 16 bits, over one range for all tiles so that their borders agree."""
    heights = shipped_heights(package.snapshot)
    scale = float(package.snapshot.scale[2])
    low, high = float(heights.min()), float(heights.max())
    words = np.rint(np.subtract(heights, low, dtype=np.float64) * (65535 / (high - low or 1))).astype("<u2")
    return _add_grids(package, "height", words, {"range": [low * scale, high * scale]})


def add_id_maps(package: Package) -> list[GridEntry]:
    weights = package.snapshot.weights
    ids = np.zeros(weights.shape, "u1" if max(weights.layer_ids()) < 256 else "<u2")
    for key, block in weights.blocks.items():
        ids[weights.block_window(key).slices] = block.ids[block.planes.argmax(axis=0)]
    return _add_grids(package, "layer_ids", ids, {"bits": 8 * ids.itemsize})


def add_density_maps(package: Package) -> list[dict[str, str]]:
    """Write each layer's weight as painted, whatever the slots show. Return each tile's files by layer id."""
    weights = package.snapshot.weights
    entries: list[dict[str, str]] = [{} for _ in package.tiling.tiles()]
    in_bytes = ByteWeights(weights)
    holes = package.snapshot.holes
    bare = bare_texels(package.snapshot, weights.shape)
    if holes is not None:
        bare |= near_holes(resample_texels(holes, weights.shape))
    for layer in package.layers:
        if layer.id < 0:
            continue
        density = in_bytes.of_layer(layer.id)
        density[bare] = 0
        stem = re.sub(r"[^A-Za-z0-9]+", "_", f"{layer.id} {layer.name[:40]}").strip("_")
        for tile, entry in zip(package.tiling.tiles(), entries, strict=True):
            part = png_bytes(density[tile.window(weights.shape).slices])
            entry[str(layer.id)] = package.files.add(f"{tile.folder}density/{stem}.png", part)
    return entries


def _add_grids(package: Package, stem: str, whole: np.ndarray, facts: Any) -> list[GridEntry]:
    entries = []
    for tile in package.tiling.tiles():
        part = whole[tile.window(whole.shape).slices]
        png = package.files.add(f"{tile.folder}{stem}.png", png_bytes(part))
        raw = package.files.add(f"{tile.folder}{stem}.raw", part.tobytes())
        entries.append(GridEntry(width=part.shape[1], height=part.shape[0], **facts, png=png, raw=raw))
    return entries
