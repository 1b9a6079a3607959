"""One hash for any record."""

import dataclasses
import hashlib
from collections.abc import Iterable, Iterator
from pathlib import PurePath

import numpy as np


def parts_of(value: object, whole: tuple[type, ...] = ()) -> Iterator[object]:
    """Take any record apart into arrays, plain values and `whole`, so that a new field can never be forgotten."""
    if isinstance(value, whole):
        yield value
    elif dataclasses.is_dataclass(value):
        for field in dataclasses.fields(value):
            yield from parts_of(getattr(value, field.name), whole)
    elif isinstance(value, dict):
        yield from parts_of([(key, value[key]) for key in sorted(value)], whole)
    elif isinstance(value, frozenset):
        yield from parts_of(sorted(value), whole)
    elif isinstance(value, tuple | list):
        yield len(value)
        for item in value:
            yield from parts_of(item, whole)
    elif isinstance(value, np.ndarray):
        yield from (value.shape, value.dtype.str, value)
    elif isinstance(value, int | float | np.number):
        # 1, 1.0 and numpy's 1 are one value, though each prints in its own way.
        yield float(value)
    elif value is None or isinstance(value, str | bytes | PurePath):
        yield value
    else:
        raise TypeError(f"a digest cannot hold a {type(value).__name__}")


def digest_of(parts: Iterable[object]) -> str:
    digest = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray):
            digest.update(np.ascontiguousarray(part).data)
        elif isinstance(part, bytes):
            digest.update(hashlib.sha256(part).digest())
        else:
            digest.update(f"{part!a}\n".encode())
    return digest.hexdigest()[:32]
