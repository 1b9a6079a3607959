"""From where the ground shows its colour map in place of its layers."""

from ...base.limits import PIXELS_A_METRE
from ..package import Package

# The map has only each layer's mean colour, so a layer with a large picture must be further away.
_TILE_SIZES_TO_FAR = 20


def far_distance(package: Package) -> float:
    """Return metres from the camera, or 0 if there is no colour map."""
    if not package.color_map_side:
        return 0.0
    rect = next(package.tiling.tiles()).rect(package.snapshot.rect_in_metres)
    pixel = max(rect.width, rect.depth) / package.color_map_side
    widest = max(layer.tile_size for layer in package.layers if layer.id >= 0)
    # There, a pixel of the map covers one of the screen's.
    return max(pixel * PIXELS_A_METRE, widest * _TILE_SIZES_TO_FAR)
