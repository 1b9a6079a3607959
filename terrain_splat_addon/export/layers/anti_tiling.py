"""What a layer's `anti_tiling = "auto"` comes to. The export, the preview and the sidebar all ask here."""

import contextlib

import numpy as np

from ...base.cache import Cache, Contents, remembered
from ...errors import TerrainError
from ...pictures.images.color import linear_to_srgb
from ...pictures.images.read import in_memory
from ...pictures.images.source import ImageSource, stamp_of
from ...terrain.model.layer import Layer
from . import normals
from .sources import LayerSources, channel_of
from .structure import SIZE, Structure, color_structure, relief_structure

CHOICES = {Structure.NONE: "turn", Structure.DIRECTION: "shift", Structure.PATTERN: "off"}
_MOST_REMEMBERED = 4096

_chosen: dict[object, str] = {}


def anti_tiling_of(layer: Layer) -> str:
    """Return "turn", "shift" or "off". A picture that cannot be read is left for the layer's arrays to report."""
    if layer.anti_tiling != "auto":
        return layer.anti_tiling
    pictures = layer.albedo, layer.normal or layer.height
    key = *(picture and stamp_of(picture) for picture in pictures), bool(layer.normal), channel_of(layer, "height")
    if key not in _chosen:
        if len(_chosen) >= _MOST_REMEMBERED:
            _chosen.clear()
        # The caller may be a run that must add nothing to the cache.
        _chosen[key] = _from_pictures(layer, Cache(limit_bytes=0))
    return _chosen[key]


def store_anti_tiling(layer: Layer, cache: Cache | None) -> None:
    """Keep the choice in the cache, so that later processes need not decode the pictures for it."""
    if cache and layer.anti_tiling == "auto":
        _from_pictures(layer, cache, anti_tiling_of(layer))


def _from_pictures(layer: Layer, cache: Cache, known: str = "") -> str:
    with contextlib.suppress(TerrainError):
        albedo = layer.albedo and in_memory(layer.albedo)
        relief = layer.normal or layer.height
        relief = relief and in_memory(relief)
        channel = None if layer.normal else channel_of(layer, "height")

        def choose() -> Contents:
            return {"choice": (known or CHOICES[_structure_of(albedo, relief, channel)]).encode()}

        if albedo or relief:
            inputs = "anti-tiling", albedo and albedo.data, relief and relief.data, channel
            return remembered(cache, inputs, choose)["choice"].decode()
    return "turn"


def _structure_of(albedo: ImageSource | None, relief: ImageSource | None, height_channel: str | None) -> Structure:
    """`relief` is a normal map, unless a channel of heights is given."""
    sources = LayerSources(SIZE, cropped=True)
    found = color_structure(linear_to_srgb(sources.color(albedo, (0, 0, 0)))) if albedo else Structure.NONE
    if not relief or found == Structure.PATTERN:
        return found
    if height_channel:
        vectors = normals.from_heights(sources.height(relief, height_channel))
        # A map that does not tile has a step along its edges, which is no joint.
        vectors = np.pad(vectors[:, 1:-1, 1:-1], ((0, 0), (1, 1), (1, 1)), "edge")
    else:
        vectors = sources.stored_normal(relief)
    return max(found, relief_structure(vectors[:2]))
