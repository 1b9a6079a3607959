"""An encoded texture with its figures, and how it is kept in the cache."""

import json
from collections.abc import Callable
from typing import Any, NamedTuple

from ...base.cache import Cache, Contents, remembered
from ...pictures.codecs.formats import PixelFormat, Texture
from ...pictures.codecs.ktx2 import ktx2_bytes, read_ktx2
from ...pictures.images.source import ImageSource


class Encoded(NamedTuple):
    texture: Texture
    # Plain JSON. It names no file, as files with the same content share an entry.
    figures: dict[str, Any]
    from_cache: bool = False


def cached(cache: Cache | None, pixel_format: PixelFormat, inputs: tuple, encode: Callable[[], Encoded]) -> Encoded:
    """Return the result of `encode`, which may depend only on the format and on `inputs`: plain values and pictures."""
    fresh: list[Encoded] = []

    def stored() -> Contents:
        fresh.append(encode())
        return {"figures": json.dumps(fresh[0].figures).encode(), "texture": ktx2_bytes(fresh[0].texture)}

    # Files with the same content share an entry, wherever they lie.
    keyed = [(each.path.suffix.lower(), each.data) if isinstance(each, ImageSource) else each for each in inputs]
    entry = remembered(cache, (pixel_format.name, keyed), stored)
    return fresh[0] if fresh else Encoded(read_ktx2(entry["texture"]), json.loads(entry["figures"]), from_cache=True)
