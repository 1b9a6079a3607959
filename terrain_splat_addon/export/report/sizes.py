"""What a game downloads and holds of a terrain, by part. Only the files that its loader reads are counted."""

import json
import zlib
from collections.abc import Iterator
from typing import NamedTuple

from ...base.cache import remembered
from ..formats.manifest import SHARED_FOLDER
from ..formats.records import Manifest
from ..maps import file_of
from ..package import Package
from ..shader.features import Features

PARTS = "layers", "control", "maps", "meshes", "colliders", "plants", "distant"
_SHARED = f"../{SHARED_FOLDER}/"


class _Loaded(NamedTuple):
    file: str
    part: str
    memory: int


def download_by_part(package: Package, manifest: Manifest, target: str) -> dict[str, int]:
    """Return bytes after deflating, as in an APK or from a web server."""
    return _totals([(each.part, _deflated(package, each.file)) for each in _loaded(package, manifest, target)])


def memory_by_part(package: Package, manifest: Manifest, target: str) -> dict[str, int]:
    return _totals([(each.part, each.memory) for each in _loaded(package, manifest, target)])


def memory_by_use(package: Package, manifest: Manifest) -> dict[str, dict[str, int]]:
    """Return by target the bytes that a streaming level counts: the terrain's own, the shared and its stand-in's."""
    by_target = {target: {"own": 0, "shared": 0, "distant": 0} for target in manifest["targets"]}
    for target, sizes in by_target.items():
        for file, part, memory in _loaded(package, manifest, target):
            sizes["shared" if file.startswith(_SHARED) else "distant" if part == "distant" else "own"] += memory
    return by_target


def _totals(sizes: list[tuple[str, int]]) -> dict[str, int]:
    totals = {name: sum(size for part, size in sizes if part == name) for name in PARTS}
    return totals | {"total": sum(totals.values())}


def _files_with(package: Package, file: str) -> tuple[dict[str, bytes], str]:
    files = package.layer_set.files if file.startswith(_SHARED) else package.files
    return files.contents, file.removeprefix(_SHARED)


def _deflated(package: Package, file: str) -> int:
    contents, name = _files_with(package, file)
    data = contents[name]
    return int(remembered(package.cache, ["deflated", data], lambda: {"": b"%d" % len(zlib.compress(data))})[""])


def _loaded(package: Package, manifest: Manifest, target: str) -> list[_Loaded]:
    engine_files = [_Loaded(file, *held) for file, held in package.files.held.items()]
    found = [*_textures(package, manifest, target), *(engine_files or _meshes(package, manifest))]
    return list({each.file: each for each in (*found, *_plants(package, manifest, target))}.values())


def _textures(package: Package, manifest: Manifest, target: str) -> Iterator[_Loaded]:
    entry = manifest["arrays_by_target"][target]
    for sampler in Features.of(manifest, target).samplers:
        part = "layers" if sampler.array else "control" if sampler.place == "control" else "maps"
        for tile in manifest["tiles"]:
            file = file_of(sampler, tile, entry, target)
            # The loader keeps a copy of the control maps, to tell the layers at a point.
            yield _Loaded(file, part, package.files.textures[file].gpu_bytes * (2 if part == "control" else 1))
            if small := tile.get("distant", {}).get(sampler.name):
                yield _Loaded(small[target], "distant", package.files.textures[small[target]].gpu_bytes)


def _meshes(package: Package, manifest: Manifest) -> Iterator[_Loaded]:
    """A loader holds a mesh on the GPU, with normals, and once more to tell the height at a point."""
    for tile in manifest["tiles"]:
        heights = tile["heightmap"]
        mesh = tile.get("mesh")
        if not mesh:
            yield _Loaded(heights["raw"], "meshes", 2 * 36 * heights["width"] * heights["height"])
            continue
        lacks_normals = all(each["name"] != "NORMAL" for each in mesh["attributes"])
        if lacks_normals and "normal_map" not in tile:
            yield _Loaded(heights["raw"], "meshes", 0)
        for each in filter(None, (mesh, mesh.get("lods"))):
            if each["file"]:
                normals = 12 * lacks_normals * sum(chunk["vertices"] for chunk in each["chunks"])
                yield _Loaded(each["file"], "meshes", 2 * (len(package.files.contents[each["file"]]) + normals))
        if coarse := tile.get("distant", {}).get("mesh"):
            yield _Loaded(coarse["file"], "distant", 2 * len(package.files.contents[coarse["file"]]))


def _plants(package: Package, manifest: Manifest, target: str) -> Iterator[_Loaded]:
    if "plants" not in manifest:
        return
    plants = json.loads(package.files.contents[manifest["plants"]])
    materials = [material for model in plants["models"] for material in model["materials"]]
    textures = [each for material in materials for each in material["textures"] if each["target"] in ("", target)]
    for entry in *plants["kinds"], *plants["models"], *textures:
        contents, name = _files_with(package, entry["file"])
        yield _Loaded(entry["file"], "plants", len(contents[name]))
