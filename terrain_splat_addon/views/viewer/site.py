"""What the viewer serves: its own page, and the files that an export's manifest lists. Nothing else has an address."""

import functools
import json
from pathlib import Path
from typing import Any, cast

from ...errors import TerrainError
from ...export.formats.manifest import MANIFEST, SHARED_FOLDER, checksum, read_manifest, verify_export
from ...export.formats.records import Manifest
from ...export.shader import generic, plants
from ...export.shader.features import Features
from ...export.shader.source import SHADERS
from ...pictures.codecs.encode import decode_mips
from ...pictures.codecs.formats import array_texture, uncompressed_texture
from ...pictures.codecs.godot_resource import bytes_in_resource
from ...pictures.codecs.ktx2 import ktx2_bytes, read_ktx2

_PAGE = Path(__file__).parent / "page"
_SHARED_MODULES = "export.js", "ktx2.js", "meshes.js", "plant-cells.js", "plant-files.js"
_OWN_FILES = {
    "/": _PAGE / "index.html",
    **{f"/page/{path.name}": path for path in _PAGE.iterdir()},
    **{f"/three/{name}": SHADERS / "three" / name for name in _SHARED_MODULES},
}
_TYPES = {".html": "text/html; charset=utf-8", ".js": "text/javascript", ".css": "text/css"}
_DATA = "application/octet-stream"


class ChangedError(TerrainError):
    def __init__(self) -> None:
        super().__init__("The export changed. Reload to see the new one.")


def missing(name: str) -> TerrainError:
    return TerrainError(f"{name} is missing; export again to mend it")


def own_file(address: str) -> tuple[str, bytes] | None:
    """Return a part of the page, with its content type."""
    path = _OWN_FILES.get(address)
    return (_TYPES[path.suffix], path.read_bytes()) if path else None


class Site:
    """It follows the folder, so a reload shows a new export."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()

    def verify(self) -> None:
        verify_export(self.folder)

    @property
    def manifest(self) -> dict[str, Any]:
        return self._read()[0]

    def _read(self) -> tuple[dict[str, Any], str]:
        try:
            status = (self.folder / MANIFEST).stat()
        except OSError:
            raise missing(f"{self.folder.name}/{MANIFEST}") from None
        return _manifest(self.folder / MANIFEST, (status.st_mtime_ns, status.st_ino, status.st_size))

    @property
    def edition(self) -> str:
        """Tells one export to this folder from the next."""
        return self._read()[1]

    def get(self, address: str, decoded: bool, edition: str | None) -> tuple[str, bytes]:
        """Return the content type and the content. What is not on offer raises FileNotFoundError.

        A page says which `edition` it has begun to show, so that it never gets a part of another.
        """
        if edition and edition != self.edition:
            raise ChangedError
        place, _, name = address[1:].partition("/")
        if place == "edition":
            return "text/plain", self.edition.encode()
        if place == "terrains":
            return "application/json", json.dumps({"name": self.manifest["name"], "terrains": [""]}).encode()
        if place == "export" and name == MANIFEST:
            return "application/json", json.dumps(verify_export(self.folder)).encode()
        if place == "shaders" and name in self.manifest["targets"]:
            return "application/json", json.dumps(self._shaders(name)).encode()
        if place == "export" and (listed := self.manifest["files"].get(name)):
            data = _read_whole(self.folder, name, listed)
        elif place == SHARED_FOLDER and (listed := self.manifest.get("shared_files", {}).get(f"../{place}/{name}")):
            data = _read_whole(self.folder.parent / SHARED_FOLDER, name, listed)
        else:
            raise FileNotFoundError(address)
        if name.endswith((".splattex.res", ".bin.res")):
            data = bytes_in_resource(data)
        return _DATA, _decoded(data) if decoded else data

    def _shaders(self, target: str) -> dict[str, Any]:
        """Return the export's shaders. One for Unity or Godot has no GLSL, so it gets what a generic export would."""
        features = Features.of(cast(Manifest, self.manifest), target)
        vertex = generic.vertex_shader(features)
        shaders: dict[str, Any] = {
            "indexed": [vertex, generic.fragment_shader(features)],
            "block": features.table.block,
            "kinds": {
                each.kind_name: [generic.vertex_shader(each), generic.fragment_shader(each)]
                for each in features.of_kinds()
            },
        }
        if "plants" in self.manifest:
            shaders["plants"] = list(plants.generic_shaders().values())
        if self.manifest["far_distance"]:
            shaders["far"] = [vertex, generic.far_fragment_shader(features)]
        if names := self.manifest["arrays_by_target"][target].get("shader"):
            indexed = [_read_within(self.folder, names[kind]).decode() for kind in ("vertex", "fragment")]
            shaders = shaders | {"indexed": indexed, "block": self.manifest["uniforms"]["ts_layers"]}
        return shaders | {"classic": [vertex, generic.classic_fragment_shader(features)]}


@functools.lru_cache(256)
def _manifest(path: Path, _version: object) -> tuple[dict[str, Any], str]:
    """Return the manifest with its edition."""
    manifest = read_manifest(path)
    return manifest, checksum(json.dumps(manifest).encode())[:16]


def _read_within(folder: Path, name: str) -> bytes:
    path = (folder / name).resolve()
    if not path.is_relative_to(folder.resolve()):
        raise FileNotFoundError(name)
    return path.read_bytes()


def _read_whole(folder: Path, name: str, listed_checksum: str) -> bytes:
    if not (folder / name).exists():
        raise missing(name)
    data = _read_within(folder, name)
    if checksum(data) != listed_checksum:
        raise TerrainError(f"{name} does not match its checksum; export again to mend it")
    return data


def _decoded(data: bytes) -> bytes:
    """Return a texture as a phone sees it, uncompressed, for a browser that lacks the format."""
    texture = read_ktx2(data)
    if texture.format.codec == "raw":
        return data
    layers = [
        uncompressed_texture(decode_mips(texture, layer), texture.format.srgb)
        for layer in range(max(texture.layer_count, 1))
    ]
    return ktx2_bytes(array_texture(layers) if texture.layer_count else layers[0])
