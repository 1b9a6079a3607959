"""Godot's binary resource format. Its exporter leaves files of other kinds out of a game."""

import struct
from typing import Any

import numpy as np

# Numbers from core/io/resource_format_binary.cpp. Every Godot 4 reads format 4.
_ENGINE_AND_FORMAT = 4, 0, 4
_NAMED_IDS, _RESERVED_FIELDS = 1, 11
_NIL, _ARRAY, _BYTES, _INTS = 1, 30, 31, 32
# PackedFloat32Array, and those of Vector2, Vector3 and Color, by the shape of an element.
_FLOATS = {(): 33, (2,): 37, (3,): 35, (4,): 36}


def resource_bytes(value: Any) -> bytes:
    """Return a plain Resource whose `get_meta("value")` is `value`: bytes, None, a numpy array, or a list of those."""
    head = b"".join(
        [
            b"RSRC" + _words(0, 0, *_ENGINE_AND_FORMAT) + _text("Resource"),
            struct.pack("<QIq", 0, _NAMED_IDS, -1) + bytes(4 * _RESERVED_FIELDS),
            # The file has one property name, no external resource and one internal resource.
            _words(1) + _text("metadata/value") + _words(0, 1) + _text("local://1"),
        ]
    )
    return b"".join([head, struct.pack("<Q", len(head) + 8), _text("Resource"), _words(1, 0), _variant(value), b"RSRC"])


def bytes_in_resource(resource: bytes) -> bytes:
    """Return what `resource_bytes` was given, where that was bytes."""
    start = len(resource_bytes(b"")) - len(b"RSRC")
    (length,) = struct.unpack_from("<I", resource, start - 4)
    return resource[start : start + length]


def _variant(value: Any) -> bytes:
    if value is None:
        return _words(_NIL)
    if isinstance(value, bytes):
        return _words(_BYTES, len(value)) + value + bytes(-len(value) % 4)
    if isinstance(value, list):
        return _words(_ARRAY, len(value)) + b"".join(map(_variant, value))
    if np.issubdtype(value.dtype, np.integer):
        return _words(_INTS, value.size) + value.astype("<i4").tobytes()
    return _words(_FLOATS[value.shape[1:]], len(value)) + value.astype("<f4").tobytes()


def _words(*numbers: int) -> bytes:
    return struct.pack(f"<{len(numbers)}I", *numbers)


def _text(text: str) -> bytes:
    return _words(len(text) + 1) + text.encode("ascii") + b"\0"
