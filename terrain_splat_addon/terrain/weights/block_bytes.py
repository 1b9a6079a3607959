"""A block of paint as the bytes that a .blend stores."""

import zlib

import numpy as np

from ...base.limits import MAX_LAYERS
from ...errors import TerrainError
from .grid import Patch, Shape


def block_to_bytes(block: Patch) -> bytes:
    """Compress the ids and then the planes with zlib, as 16-bit words whose low bytes all come before the high ones."""
    words = np.concatenate([block.ids, block.planes.ravel()]).astype("<u2")
    return zlib.compress(words.view(np.uint8).reshape(-1, 2).T.tobytes(), 1)


def block_from_bytes(data: bytes, shape: Shape) -> Patch:
    size = shape[0] * shape[1] + 1
    try:
        stream = zlib.decompressobj()
        low, high = np.frombuffer(stream.decompress(data, 2 * size * MAX_LAYERS + 1), np.uint8).reshape(2, -1)
        words = high.astype(np.uint16) << 8 | low
        ids, planes = np.split(words, [len(words) // size])
        if stream.eof and len(ids) and (ids[1:] > ids[:-1]).all():
            return Patch(ids, planes.reshape(len(ids), *shape))
    except (zlib.error, ValueError):
        pass
    raise TerrainError("a block of its paint is damaged")
