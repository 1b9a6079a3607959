"""The layers, the paint and the painted colour that a tiled set's maps give."""

import colorsys
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...errors import TerrainError
from ...pictures.images.color import Floats, color_of, rgba_planes
from ...pictures.images.raw import RawLayout
from ...pictures.images.read import read_picture
from ...pictures.images.resample import resample_texels, resize
from ...pictures.images.source import ImageSource
from ..model.layer import Layer
from ..model.schema import suggestion
from ..weights.channels import TINT, WETNESS_PLANE
from ..weights.grid import Shape, WeightGrid
from .channel_maps import light_taken, nearest_tint_size
from .maps import paint_of_planes
from .parse import LayerLibrary
from .tiled_map import SurveyedMap, raw_layout_of
from .tiled_names import TiledMap, layer_name
from .tiled_namings import TERRAIN_3D

_CHANNELS = ("red", "green", "blue", "alpha")


def survey_weights(tiled: TiledMap, byte_order: str, aspect: float, overlap: int | None) -> SurveyedMap:
    channels = 4 if "splat" in tiled.name.lower() else 1
    layout = raw_layout_of(tiled, RawLayout(None, byte_order, aspect, channels))

    def read(file: Path) -> Floats:
        """Read RGBA always, since an optimiser stores each tile with as few channels as that one needs."""
        return rgba_planes(read_picture(ImageSource(file), layout).pixels, srgb=False)

    return SurveyedMap(tiled, read, overlap)


def survey_colors(tiled: TiledMap, byte_order: str, aspect: float, overlap: int | None) -> SurveyedMap:
    layout = raw_layout_of(tiled, RawLayout(None, byte_order, aspect, 3))

    def read(file: Path) -> Floats:
        pixels = read_picture(ImageSource(file), layout).pixels
        # Terrain3D keeps roughness in its colour map's alpha.
        taken = light_taken(color_of(pixels) if tiled.naming is TERRAIN_3D else pixels)
        return np.broadcast_to(taken, (3, *pixels.shape[:2]))

    return SurveyedMap(tiled, read, overlap)


def tint_of(colors: SurveyedMap, taken: Floats) -> WeightGrid:
    """Make the painted colour from one tile of the colour map. It has a pixel for each cell, and not for each texel."""
    if colors.overlap:
        cells = (taken[:, 1:, 1:] + taken[:, 1:, :-1] + taken[:, :-1, 1:] + taken[:, :-1, :-1]) / 4
    else:
        cells = taken[:, 1:, :-1]
    size = nearest_tint_size(max(colors.cells))
    planes = np.zeros((TINT.planes, size, size), np.float32)
    planes[:WETNESS_PLANE] = resize(cells, (size, size), wrap=False)
    return TINT.grid(planes)


def _channel_count(surveyed: SurveyedMap) -> int:
    """Count the channels that hold layers. An alpha that is opaque in every tile is no layer."""
    from_unity = surveyed.tiled.naming.is_unity and "splatmap" in surveyed.tiled.name
    has_color = surveyed.highs[:3].any()
    if surveyed.lows[3] < 1 or (from_unity and not has_color):
        return 1 if surveyed.is_grey and has_color and not from_unity else 4
    return 1 if surveyed.is_grey and not from_unity else 3


def layers_of(
    maps: list[SurveyedMap], names: Sequence[str] | None, library: LayerLibrary
) -> tuple[tuple[Layer, ...], list[int | None]]:
    """Return the level's layers, and the id of the one that each of the maps' channels paints."""
    known = {layer.name: layer for layer in library.layers}
    listed = iter(names or ())
    layers = dict(known)
    ids: list[int | None] = []
    if not known and all(_channel_count(surveyed) == 1 for surveyed in maps):
        layers["Ground"] = _flat_layer("Ground", layers)
    for surveyed in maps:
        count = _channel_count(surveyed)
        own = layer_name(surveyed.tiled)
        for channel in range(count):
            if names is None and count == 1:
                name = next((other for other in known if other.lower() == own.lower()), own)
            elif names is None and not known:
                name = f"{surveyed.tiled.name} {_CHANNELS[channel]}" if surveyed.highs[channel] > 0 else ""
            elif names is None:
                raise TerrainError(
                    f"the order of the layers in {library.path} can change, so set layers to those that the channels "
                    f"of {surveyed.tiled.name} stand for; in today's order they are {', '.join(known)}"
                )
            else:
                name = next(listed, "")
            if not name and surveyed.highs[channel] > 0:
                raise TerrainError(f"{surveyed.tiled.name} has paint in {_CHANNELS[channel]}, but no layer is left")
            if name and known and name not in known:
                raise TerrainError(f"{library.path} has no layer {name!r}; {suggestion(name, known)}; set layers")
            if name and name not in layers:
                layers[name] = _flat_layer(name, layers)
            ids.append(layers[name].id if name else None)
    for name in listed if names else ():
        layers.setdefault(name, _flat_layer(name, layers))
    return tuple(layers.values()) or (Layer(0, "Ground"),), ids


def _flat_layer(name: str, earlier: dict[str, Layer]) -> Layer:
    """Make a layer in a colour unlike those before it, so that the paint shows before there are textures."""
    layer = Layer(max((other.id + 1 for other in earlier.values()), default=0), name)
    return replace(layer, color=colorsys.hsv_to_rgb((0.3 + 0.618 * len(earlier)) % 1, 0.6, 0.3))


def paint_of(maps: list[SurveyedMap], tiles: list[Floats], layer_ids: list[int | None], shape: Shape) -> WeightGrid:
    counts = [_channel_count(surveyed) for surveyed in maps]
    channels: list[Floats] = []
    for rgba, count in zip(tiles, counts, strict=True):
        channels.extend([rgba[0] * rgba[3]] if count == 1 else rgba[:count])
    planes: dict[int, Floats] = defaultdict(lambda: np.zeros(shape, np.float32))
    for layer_id, plane in zip(layer_ids, channels, strict=True):
        if layer_id is not None and plane.any():
            planes[layer_id] += resample_texels(plane, shape)
    return paint_of_planes(planes, shape, covering=max(counts, default=1) > 1)
