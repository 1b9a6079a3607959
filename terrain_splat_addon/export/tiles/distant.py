"""What stands in for a level's terrain while streaming has not loaded it: a coarse mesh and small maps."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...pictures.codecs.formats import Texture
from ...pictures.images.resample import resample_texels
from ...terrain.model.spec import Rect
from ..formats.records import AttributeEntry, MeshEntry
from ..geometry.chunks import Chunk
from ..geometry.gltf import glb_bytes
from ..geometry.grid import grid_indices, shipped_heights
from ..package import Package

FOLDER = "distant/"
# These are the amounts along a terrain's side. A tile gets its share of each, but no less than the second number.
_CELLS = 32, 2
_PIXELS = 128, 8
_LEAST_SKIRT_METRES = 0.5


def has_distant(package: Package) -> bool:
    """Only an engine's loader streams, and it draws distant ground with the colour map."""
    is_member = package.snapshot.surroundings is not None
    return is_member and package.settings.engine != "generic" and bool(package.color_map_side)


def add_distant(package: Package, maps: Mapping[str, list[dict[str, str]]]) -> list[dict[str, Any]]:
    """Return for each tile the keys that replace its own. `maps` has each tile's file by target."""
    entries = []
    most = _share(package, _PIXELS)
    attributes = [AttributeEntry(name=name, type="float", size=3) for name in ("POSITION", "NORMAL")]
    for number, (tile, chunk) in enumerate(zip(package.tiling.tiles(), distant_chunks(package), strict=True)):
        data, layout = glb_bytes([chunk], "distant")
        file = package.files.add(f"{FOLDER}{tile.folder}mesh.glb", data)
        entry: dict[str, Any] = {
            "mesh": MeshEntry(file=file, triangles=len(chunk["indices"]), attributes=attributes, chunks=layout)
        }
        for name, by_tile in maps.items():
            entry[name] = {
                target: package.files.add_texture(
                    FOLDER + file.removesuffix(package.files.container.suffix),
                    _shrunk(package.files.textures[file], most),
                )
                for target, file in by_tile[number].items()
            }
        entries.append(entry)
    return entries


def distant_chunks(package: Package) -> list[Chunk]:
    heights = shipped_heights(package.snapshot) * np.float32(package.snapshot.scale[2])
    cells = _share(package, _CELLS)
    return [
        _chunk(heights[tile.window(heights.shape).slices], tile.rect(package.snapshot.rect_in_metres), cells)
        for tile in package.tiling.tiles()
    ]


def _share(package: Package, amounts: tuple[int, int]) -> int:
    return max(amounts[0] // max(package.tiling), amounts[1])


def _shrunk(texture: Texture, most: int) -> Texture:
    """Drop its largest mips. WebGL wants a compressed texture's sides to be multiples of 4."""
    while max(texture.width, texture.height) > most + 1 and len(texture.mips) > 1:
        width, height = texture.mip_size(1)
        is_compressed = texture.format.image_bytes(1, 1) > 4
        if is_compressed and (width % 4 or height % 4):
            break
        texture = replace(texture, width=width, height=height, mips=texture.mips[1:])
    return texture


def _chunk(full: NDArray[np.float32], rect: Rect, cells: int) -> Chunk:
    """A skirt hangs from its rim, and hides the gap to a neighbour that is drawn in full."""
    rows, columns = (min(side, cells + 1) for side in full.shape)
    heights = resample_texels(full, (rows, columns))
    strays = np.abs(resample_texels(heights, (full.shape[0], full.shape[1])) - full)
    skirt = max(strays[[0, -1]].max(), strays[:, [0, -1]].max()) + _LEAST_SKIRT_METRES
    x, z = np.meshgrid(np.linspace(rect.x_min, rect.x_max, columns), np.linspace(-rect.y_max, -rect.y_min, rows))
    along_z, along_x = np.gradient(heights, z[:, 0], x[0])
    normals = np.stack([-along_x, np.ones_like(x), -along_z], -1)
    normals /= np.linalg.norm(normals, axis=-1, keepdims=True)
    # The skirt is one more row and column all round, straight below the rim.
    border = (1, 1), (1, 1), (0, 0)
    positions = np.pad(np.stack([x, heights, z], -1), border, "edge")
    positions[..., 1] -= np.pad(np.zeros_like(x), 1, constant_values=skirt)
    return {
        "POSITION": positions.reshape(-1, 3).astype("<f4"),
        "NORMAL": np.pad(normals, border, "edge").reshape(-1, 3).astype("<f4"),
        "indices": grid_indices(rows + 2, columns + 2).astype("<u2"),
    }
