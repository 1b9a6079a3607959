"""Keep slow groups of files in the cache."""

import functools
import hashlib
import json
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np

from ..layers.cache import Cache

Contents = dict[str, bytes]


def remembered(cache: Cache | None, inputs: Iterable[object], make: Callable[[], Contents]) -> Contents:
    """The result of `make`, which may depend only on `inputs`: arrays, bytes and plain values."""
    if cache is None:
        return make()
    digest = _code_digest().copy()
    for value in inputs:
        if isinstance(value, np.ndarray):
            digest.update(repr((value.shape, value.dtype.str)).encode())
            digest.update(np.ascontiguousarray(value).data)
        else:
            digest.update(hashlib.sha256(value if isinstance(value, bytes) else repr(value).encode()).digest())
    key = f"files {digest.hexdigest()}"
    if (entry := cache.get(key)) is None:
        contents = make()
        lengths = {name: len(data) for name, data in contents.items()}
        cache.put(key, b"".join([json.dumps(lengths).encode(), b"\n", *contents.values()]))
        return contents
    contents, start = {}, entry.index(b"\n") + 1
    for name, length in json.loads(entry[:start]).items():
        contents[name] = entry[start : start + length]
        start += length
    return contents


@functools.cache
def _code_digest() -> "hashlib._Hash":
    """Of the code and libraries that shape the files, so that no edit or upgrade meets a stale entry."""
    import PIL

    package, folders = Path(__file__).parent.parent, ("engines", "export", "geometry", "ground", "images", "layers")
    files = sorted(file for folder in folders for file in (package / folder).glob("*.py"))
    return hashlib.sha256(b"".join([f"{np.__version__} {PIL.__version__}".encode(), *map(Path.read_bytes, files)]))
