"""Chunks as a binary glTF 2 file, laid out so that a loader can also read it without parsing it."""

from collections.abc import Sequence

from ...terrain.plants.gltf import Gltf
from .chunks import Chunk

_ARRAY_BUFFER = 34962
_ELEMENT_ARRAY_BUFFER = 34963


def glb_bytes(chunks: Sequence[Chunk], name: str) -> tuple[bytes, list[dict[str, int]]]:
    """Return the file, and for each chunk where it starts and how many vertices and triangles it has."""
    gltf = Gltf()
    starts = []
    for number, chunk in enumerate(chunks):
        starts.append(gltf.add_bytes(b""))
        attributes = {
            key: gltf.add_array(values, bounds=key == "POSITION", target=_ARRAY_BUFFER)
            for key, values in chunk.items()
            if key != "indices"
        }
        indices = gltf.add_array(chunk["indices"].reshape(-1, 1), target=_ELEMENT_ARRAY_BUFFER)
        named = {"name": f"{name}_{number}"}
        mesh = gltf.add("meshes", named | {"primitives": [{"attributes": attributes, "indices": indices}]})
        gltf.add("nodes", named | {"mesh": mesh})
    gltf.document["scene"] = gltf.add("scenes", {"nodes": list(range(len(chunks)))})
    data = gltf.glb()
    head = len(data) - len(gltf.buffer)
    layout = [
        {"offset": head + start, "vertices": len(chunk["POSITION"]), "triangles": len(chunk["indices"])}
        for start, chunk in zip(starts, chunks, strict=True)
    ]
    return data, layout
