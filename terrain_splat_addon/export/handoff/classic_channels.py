"""A tile's holes, colour and wetness as the pictures that a recipe reads."""

import numpy as np

from ...pictures.images.color import Bytes, linear_to_srgb, to_bytes
from ...pictures.images.resample import resample_texels
from ...pictures.images.write import png_bytes
from ...terrain.weights.channels import TINT, TINT_RANGE, WETNESS_PLANE
from ..package import Package
from ..tiles.cutting import Tile


def channel_pictures(package: Package, tile: Tile) -> dict[str, bytes]:
    """PNG files by their recipe key."""
    snapshot = package.snapshot
    pictures = dict[str, Bytes]()
    if snapshot.holes is not None:
        shape = snapshot.weights.shape
        pictures["holes"] = to_bytes(resample_texels(snapshot.holes, shape)[tile.window(shape).slices])
    if snapshot.tint is not None:
        size = snapshot.tint.shape[0]
        tiling = package.tiling
        planes = TINT.read(snapshot.tint)[
            :, _part(size, tile.row, tiling.rows), _part(size, tile.column, tiling.columns)
        ]
        color = (1 - np.moveaxis(planes[:WETNESS_PLANE], 0, -1)) / tint_range(package)
        pictures["tint_map"] = to_bytes(linear_to_srgb(np.minimum(color, 1)))
        pictures["wetness_map"] = to_bytes(planes[WETNESS_PLANE])
    return {key: png_bytes(np.ascontiguousarray(pixels)) for key, pixels in pictures.items()}


def tint_range(package: Package) -> float:
    """Return what white in `tint_map.png` multiplies the colour by, which is 1 unless some paint brightens."""
    tint = package.snapshot.tint
    return TINT_RANGE if tint and max(tint.layer_ids(), default=0) >= TINT.planes else 1.0


def _part(size: int, number: int, count: int) -> slice:
    """Return the pixels that one of `count` equal parts touches."""
    return slice(size * number // count, -(-size * (number + 1) // count))
