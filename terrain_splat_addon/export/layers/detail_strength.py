"""How strongly each layer is mottled by distant detail."""

import contextlib
import json
import math
from collections.abc import Iterable

from ...base.cache import Cache, Contents, remembered
from ...errors import TerrainError
from ...pictures.images.color import luminance
from ...pictures.images.read import in_memory
from ...pictures.images.source import ImageSource
from ...terrain.model.layer import Layer
from .anti_tiling import anti_tiling_of
from .sources import LayerSources

_SIZE = 256
# From nearby, a picture's own contrast hides mottling that is up to this many times as strong.
_HIDDEN = 1.2
_STRONGEST = 0.24
# Ground that is lighter than this gets less, since the same ratio shows more there.
_DARK = 0.14
# Paving is laid evenly, and only weathers a little.
_ON_PAVING = 0.25
# This is the setting at which the figures above hold.
_USUAL = 0.5


def detail_strengths(layers: Iterable[Layer], setting: float, cache: Cache | None) -> dict[int, float]:
    """Return the strengths by layer id. A flat colour has none, nor has a picture that its array will refuse."""
    strengths = {}
    for layer in layers:
        with contextlib.suppress(TerrainError):
            if layer.albedo:
                mean, deviation = _luminance(in_memory(layer.albedo), cache)
                strength = min(_HIDDEN * layer.contrast * deviation / max(mean, 1e-4), _STRONGEST)
                strength *= math.sqrt(_DARK / max(mean, _DARK))
                is_paving = anti_tiling_of(layer) == "off"
                strengths[layer.id] = strength * (_ON_PAVING if is_paving else 1) * setting / _USUAL
    return strengths


def _luminance(albedo: ImageSource, cache: Cache | None) -> list[float]:
    """Return the mean and the standard deviation of the picture's luminance."""

    def measure() -> Contents:
        grey = luminance(LayerSources(_SIZE).color(albedo, (0, 0, 0)))
        return {"figures": f"[{grey.mean():.4f}, {grey.std():.4f}]".encode()}

    return json.loads(remembered(cache, ("luminance", albedo.data), measure)["figures"])
