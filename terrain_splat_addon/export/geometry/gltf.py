"""Chunks as a binary glTF 2 file, laid out so that a loader can also read it without parsing it."""

import json
import struct
from collections.abc import Sequence
from typing import Any

from numpy.typing import NDArray

from .chunks import Chunk

# By a number's size in bytes.
_COMPONENT_TYPES = {1: 5121, 2: 5123, 4: 5126}
_ARRAY_BUFFER, _ELEMENT_ARRAY_BUFFER = 34962, 34963


def glb_bytes(chunks: Sequence[Chunk], name: str) -> tuple[bytes, list[dict[str, int]]]:
    """The file, and for each chunk where it starts and how many vertices and triangles it has."""
    body = bytearray()
    views: list[dict[str, int]] = []
    accessors: list[dict[str, Any]] = []

    def accessor(values: NDArray, **more: list[float]) -> int:
        is_indices = values.ndim == 1
        target = _ELEMENT_ARRAY_BUFFER if is_indices else _ARRAY_BUFFER
        data = values.tobytes()
        views.append({"buffer": 0, "byteOffset": len(body), "byteLength": len(data), "target": target})
        body.extend(data + bytes(-len(data) % 4))
        component = _COMPONENT_TYPES[values.itemsize]
        kind = "SCALAR" if is_indices or values.shape[1] == 1 else f"VEC{values.shape[1]}"
        accessors.append({"bufferView": len(views) - 1, "componentType": component, "count": len(values), "type": kind})
        accessors[-1] |= more | ({"normalized": True} if values.itemsize == 1 else {})
        return len(accessors) - 1

    meshes, starts = [], []
    for number, chunk in enumerate(chunks):
        starts.append(len(body))
        positions = chunk["POSITION"]
        attributes = {"POSITION": accessor(positions, min=positions.min(0).tolist(), max=positions.max(0).tolist())}
        attributes |= {key: accessor(values) for key, values in chunk.items() if key not in ("POSITION", "indices")}
        primitive = {"attributes": attributes, "indices": accessor(chunk["indices"].ravel())}
        meshes.append({"name": f"{name}_{number}", "primitives": [primitive]})
    document = {
        "asset": {"version": "2.0", "generator": "Terrain Splat"},
        "scene": 0,
        "scenes": [{"nodes": list(range(len(meshes)))}],
        "nodes": [{"name": mesh["name"], "mesh": number} for number, mesh in enumerate(meshes)],
        "meshes": meshes,
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{"byteLength": len(body)}],
    }
    text = json.dumps(document, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    head = struct.pack("<4s3I4s", b"glTF", 2, 28 + len(text) + len(body), len(text), b"JSON")
    head += text + struct.pack("<I4s", len(body), b"BIN\0")
    layout = [
        {"offset": len(head) + start, "vertices": len(chunk["POSITION"]), "triangles": len(chunk["indices"])}
        for start, chunk in zip(starts, chunks, strict=True)
    ]
    return head + body, layout
