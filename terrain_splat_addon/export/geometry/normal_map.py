"""The full relief's normals and light, as maps. They are uncompressed, so that tiles agree along their borders."""

import numpy as np

from ...pictures.codecs.formats import Texture, uncompressed_texture
from ...pictures.images.color import Floats, to_bytes
from ...pictures.images.resample import mip_shapes, resample_texels
from ...terrain.snapshot import TerrainSnapshot
from ...terrain.weights.grid import Shape
from ..tiles.cutting import Tiling
from .shared_edges import slopes

_MAX_TILE_CELLS, _MAX_CELLS = 2048, 4096


def tile_normal_maps(snapshot: TerrainSnapshot, light: Floats | None = None) -> list[Texture]:
    """Return maps of X and Y in terrain space, and then of the two planes of `light`."""
    shape = _map_shape(snapshot)
    down, across = slopes(snapshot, shape)
    planes = np.stack([-across, down]) / (2 * np.sqrt(across * across + down * down + 1)) + np.float32(0.5)
    if light is not None:
        planes = np.concatenate([planes, resample_texels(light, shape)])
    return _tile_maps(snapshot, planes)


def tile_light_maps(snapshot: TerrainSnapshot, light: Floats) -> list[Texture]:
    return _tile_maps(snapshot, resample_texels(light, _map_shape(snapshot)))


def _map_shape(snapshot: TerrainSnapshot) -> Shape:
    tiling = Tiling(*snapshot.spec.export.tiles)
    rows, columns = (
        min(side - 1, _MAX_TILE_CELLS, _MAX_CELLS // count) + 1
        for side, count in zip(tiling.tile_shape(snapshot.heightmap.shape), (tiling.rows, tiling.columns), strict=True)
    )
    return tiling.joined((rows, columns))


def _tile_maps(snapshot: TerrainSnapshot, planes: Floats) -> list[Texture]:
    maps = []
    for tile in Tiling(*snapshot.spec.export.tiles).tiles():
        window = tile.window(planes.shape[1:])
        levels = [planes[(..., *window.slices)]]
        for smaller in mip_shapes(window.shape)[1:]:
            levels.append(resample_texels(levels[-1], smaller))
        maps.append(uncompressed_texture([np.stack(list(to_bytes(level)), -1) for level in levels]))
    return maps
