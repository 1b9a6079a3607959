"""Read and write the glTF container."""

import base64
import json
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from ...base.inputs import note_input
from ...errors import TerrainError
from ...pictures.images.source import as_on_disk
from .kinds import Model

_TYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4}
_UNREAD = "KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_texture_basisu", "EXT_mesh_gpu_instancing"


class Gltf:
    """This is a glTF document with one buffer, to read from or to add to."""

    def __init__(self, document: dict[str, Any] | None = None, buffer: bytes = b"") -> None:
        self.document = document or {"asset": {"version": "2.0", "generator": "Terrain Splat"}}
        self.buffer = bytearray(buffer)

    @classmethod
    def of(cls, data: bytes) -> "Gltf":
        """Parse a .glb or a .gltf file."""
        if not data.startswith(b"glTF"):
            return cls(json.loads(data))
        end = 20 + struct.unpack_from("<I", data, 12)[0]
        return cls(json.loads(data[20:end]), data[end + 8 :])

    def view(self, number: int) -> bytes:
        view = self.document["bufferViews"][number]
        start = view.get("byteOffset", 0)
        return bytes(self.buffer[start : start + view["byteLength"]])

    def array(self, number: int) -> NDArray:
        """Return an accessor as [item, component], with normalised integers as floats."""
        accessor = self.document["accessors"][number]
        if "sparse" in accessor:
            raise TerrainError("has a sparse accessor; export it again without")
        kind = np.dtype(_TYPES[accessor["componentType"]])
        width = _WIDTHS[accessor["type"]]
        stride = self.document["bufferViews"][accessor["bufferView"]].get("byteStride", width * kind.itemsize)
        data = self.view(accessor["bufferView"])
        start = accessor.get("byteOffset", 0)
        values: NDArray = np.ndarray((accessor["count"], width), kind, data, start, (stride, kind.itemsize))
        return np.maximum(values / np.iinfo(kind).max, -1) if accessor.get("normalized") else values

    def add(self, key: str, item: dict[str, Any]) -> int:
        """Append to one of the document's lists, and return the position."""
        self.document.setdefault(key, []).append(item)
        return len(self.document[key]) - 1

    def add_bytes(self, data: bytes) -> int:
        """Append to the buffer, and return where the data starts."""
        self.buffer += bytes(-len(self.buffer) % 4)
        self.buffer += data
        return len(self.buffer) - len(data)

    def add_view(self, data: bytes, **more: int) -> int:
        view = {"buffer": 0, "byteOffset": self.add_bytes(data), "byteLength": len(data)}
        return self.add("bufferViews", view | more)

    def add_array(self, values: NDArray, *, bounds: bool = False, **view: int) -> int:
        """Add [item, component] as an accessor. Bytes stand for values of 0..1."""
        accessor = {
            "bufferView": self.add_view(values.tobytes(), **view),
            "componentType": next(code for code, kind in _TYPES.items() if values.dtype == kind),
            "count": len(values),
            "type": next(name for name, width in _WIDTHS.items() if width == values.shape[1]),
        }
        if values.dtype == np.uint8:
            accessor["normalized"] = True
        if bounds:
            accessor |= {"min": values.min(axis=0).tolist(), "max": values.max(axis=0).tolist()}
        return self.add("accessors", accessor)

    def glb(self) -> bytes:
        self.add_bytes(b"")
        document = self.document | {"buffers": [{"byteLength": len(self.buffer)}]}
        text = json.dumps(document, separators=(",", ":")).encode()
        text += b" " * (-len(text) % 4)
        head = struct.pack("<4s3I4s", b"glTF", 2, 28 + len(text) + len(self.buffer), len(text), b"JSON")
        return b"".join([head, text, struct.pack("<I4s", len(self.buffer), b"BIN\0"), self.buffer])


@contextmanager
def reading_gltf(subject: object) -> Iterator[None]:
    """Name the file in whatever a malformed document raises."""
    try:
        yield
    except TerrainError as error:
        raise TerrainError(f"{subject}: {error}") from None
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError, struct.error) as error:
        raise TerrainError(f"{subject}: is not a whole glTF 2 file ({type(error).__name__}: {error})") from None


def read_model(path: Path) -> Model:
    """Read a .glb or .gltf file, together with the buffers and pictures that it names."""
    data = _file_bytes(path)
    with reading_gltf(path):
        source = Gltf.of(data)
        document = source.document
        if not document["asset"]["version"].startswith("2."):
            raise TerrainError(f"is glTF {document['asset']['version']}; export it as glTF 2")
        if unread := [name for name in _UNREAD if name in document.get("extensionsRequired", [])]:
            raise TerrainError(f"needs the extension {unread[0]}; export it again without")
        whole = Gltf(document)
        starts = []
        lengths = []
        for buffer in document.get("buffers", []):
            content = _linked_bytes(buffer["uri"], path) if "uri" in buffer else bytes(source.buffer)
            starts.append(whole.add_bytes(content))
            lengths.append(len(content))
        for view in document.get("bufferViews", []):
            if view.get("byteOffset", 0) + view["byteLength"] > lengths[view["buffer"]]:
                raise TerrainError("is cut short")
            view |= {"buffer": 0, "byteOffset": starts[view["buffer"]] + view.get("byteOffset", 0)}
        for image in document.get("images", []):
            if "uri" in image:
                image["bufferView"] = whole.add_view(_linked_bytes(image.pop("uri"), path))
        return Model(path.stem, whole.glb())


def _linked_bytes(uri: str, beside: Path) -> bytes:
    if uri.startswith("data:"):
        return base64.b64decode(uri.partition(",")[2])
    return _file_bytes(beside.parent / unquote(uri))


def _file_bytes(path: Path) -> bytes:
    path = as_on_disk(path)
    if not path.is_file():
        raise TerrainError(f"{path}: is missing")
    note_input(path)
    try:
        return path.read_bytes()
    except OSError as error:
        raise TerrainError(f"{path}: cannot be read: {error.strerror}") from None
