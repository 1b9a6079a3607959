"""The full relief's normals, baked for a mesh that no longer has it."""

import numpy as np

from ...pictures.codecs.formats import Texture, uncompressed_texture
from ...pictures.images.color import to_bytes
from ...pictures.images.resample import mip_shapes, resample_texels
from ...terrain.snapshot import TerrainSnapshot
from ..tiles.cutting import Tiling
from .caves import caves_of
from .shared_edges import slopes

_MAX_TILE_CELLS, _MAX_CELLS = 2048, 4096


def tile_normal_maps(snapshot: TerrainSnapshot) -> list[Texture]:
    """X and Y in terrain space. They are uncompressed, so that tiles agree along their borders at every level.

    A terrain with caves has a third channel: how far the mesh's own normals count instead.
    """
    tiling = Tiling(*snapshot.spec.export.tiles)
    rows, columns = (
        min(side - 1, _MAX_TILE_CELLS, _MAX_CELLS // count) + 1
        for side, count in zip(tiling.tile_shape(snapshot.heightmap.shape), (tiling.rows, tiling.columns), strict=True)
    )
    shape = tiling.joined((rows, columns))
    down, across = slopes(snapshot, shape)
    stored = np.stack([-across, down]) / (2 * np.sqrt(across * across + down * down + 1)) + np.float32(0.5)
    if caves := caves_of(snapshot):
        stored = np.concatenate([stored, [caves.shelter(shape), np.ones(shape, np.float32)]])
    maps = []
    for tile in tiling.tiles():
        levels = [stored[(..., *tile.window(shape).slices)]]
        for smaller in mip_shapes((rows, columns))[1:]:
            levels.append(resample_texels(levels[-1], smaller))
        maps.append(uncompressed_texture([np.stack(list(to_bytes(level)), -1) for level in levels]))
    return maps
