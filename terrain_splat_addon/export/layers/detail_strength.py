"""How strongly each layer is mottled by distant detail."""

import contextlib
from collections.abc import Iterable

import numpy as np

from ...base.cache import Cache, Contents, remembered
from ...errors import TerrainError
from ...pictures.images.read import in_memory
from ...pictures.images.source import ImageSource
from ...terrain.model.layer import Layer
from .anti_tiling import anti_tiling_of
from .sources import LayerSources

_SIZE = 256
# From nearby, a picture's own contrast hides mottling that is up to this many times as strong.
_HIDDEN = 1.2
_STRONGEST = 0.24
# Paving is laid evenly, and only weathers a little.
_ON_PAVING = 0.25
# The setting at which the figures above hold.
_USUAL = 0.5


def detail_strengths(layers: Iterable[Layer], setting: float, cache: Cache | None) -> dict[int, float]:
    """Return the strengths by layer id. A flat colour has none, nor has a picture that its array will refuse."""
    strengths = {}
    for layer in layers:
        with contextlib.suppress(TerrainError):
            if layer.albedo:
                strength = min(_HIDDEN * _contrast(in_memory(layer.albedo), cache) * layer.contrast, _STRONGEST)
                is_paving = anti_tiling_of(layer) == "off"
                strengths[layer.id] = strength * (_ON_PAVING if is_paving else 1) * setting / _USUAL
    return strengths


def _contrast(albedo: ImageSource, cache: Cache | None) -> float:
    """Return the standard deviation of the picture's luminance, as a share of its mean."""

    def measure() -> Contents:
        luminance = np.tensordot((0.2126, 0.7152, 0.0722), LayerSources(_SIZE).color(albedo, (0, 0, 0)), 1)
        return {"contrast": f"{luminance.std() / max(luminance.mean(), 1e-4):.4f}".encode()}

    return float(remembered(cache, ("contrast", albedo.data), measure)["contrast"])
