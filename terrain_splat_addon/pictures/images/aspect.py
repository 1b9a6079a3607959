"""A picture's proportions, which the preview and the export ask for again and again."""

import numpy as np

from ...errors import TerrainError
from .read import image_size
from .source import ImageSource, stamp_of

_MOST_REMEMBERED = 4096

_aspects: dict[object, float] = {}


def aspect_of(source: ImageSource) -> float:
    """Return its width over its height, or 1 if it cannot be read: whatever needs its pixels reports that."""
    key = stamp_of(source)
    if key not in _aspects:
        if len(_aspects) >= _MOST_REMEMBERED:
            _aspects.clear()
        try:
            width, height = image_size(source)
        except TerrainError:
            return 1.0
        # The preview holds it as a half float, and must not drift from the export across the ground.
        _aspects[key] = float(np.float16(width / height))
    return _aspects[key]
