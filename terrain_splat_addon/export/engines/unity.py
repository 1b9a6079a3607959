"""A folder that Unity imports as a prefab: URP shaders and the loader. docs/unity.md describes it."""

import re
from collections.abc import Mapping
from typing import Any

from ... import __version__
from ..formats.manifest import checksum, json_bytes
from ..formats.records import Manifest, MeshEntry
from ..maps.map import Sampler
from ..package import Container, Files, Package
from ..shader import native, plants
from ..shader.features import Features
from ..shader.source import SHADERS, shader_file, vector
from .engine import Engine, common_folder
from .native_plan import distant_plan, loader_plan, shaders_of

PREFAB, LEVEL_PREFAB = "terrain.splatterrain", "level.splatlevel"
# Unity passes over a folder whose name ends in a tilde. Installer.cs says why that is wanted.
_LOADER = "Loader~"
_INSTALLER = "Installer.cs"
_CUSTOM = "custom.hlsl"


def _add_files(package: Package, manifest: Manifest) -> None:
    files = package.files
    name = package.snapshot.spec.name
    plan = loader_plan(package, manifest)
    _add_layouts(plan["tiles"], [tile.get("mesh") for tile in manifest["tiles"]])
    plan["has_caves"] = any("caves" in tile.get("mesh", {}) for tile in manifest["tiles"])
    if coarse := distant_plan(package, manifest):
        plan["distant_tiles"] = [tile | {"name": f"Distant {tile['name']}"} for tile in coarse["tiles"]]
        _add_layouts(plan["distant_tiles"], [tile["distant"]["mesh"] for tile in manifest["tiles"]])
    files.add(PREFAB, json_bytes(plan))
    shaders = shaders_of(manifest)
    # The hash tells apart names that differ only in what a shader's name cannot hold.
    label = f"{re.sub(r'[^A-Za-z0-9]+', ' ', name)[:40]} {_guid(name)[:6]}".strip()
    for stem, features, far in shaders:
        files.add(f"{stem}.shader", _shader_lab(f"{label}/{stem}", stem, features.samplers_of(far=far)))
        files.add(f"{stem}.hlsl", surface_source(features, far=far).replace(_CUSTOM, common_folder(manifest) + _CUSTOM))
    files.add("passes.hlsl", _with_light(shader_file("unity/passes.hlsl")))
    if "plants" in manifest:
        files.add("plants.shader", shader_file("unity/plants.shader").replace("TS_NAME", f"{label}/plants"))
        files.add("plants.hlsl", _with_light(plants.unity_passes()))
    _add_loader(package)
    # Scenes refer to assets by the GUIDs in these files. Unity keeps the user's import settings in these files too.
    for asset in PREFAB, *(f"{stem}.shader" for stem, _, _ in shaders):
        files.seeds[f"{asset}.meta"] = _meta(f"terrain {name}/{asset}")


def _add_layouts(tiles: list[dict[str, Any]], meshes: list[MeshEntry | None]) -> None:
    for planned, mesh in zip(tiles, meshes, strict=True):
        planned["chunks"] = mesh["chunks"] if mesh else []
        planned["attributes"] = mesh["attributes"] if mesh else []


def _add_common_files(files: Files) -> None:
    files.seeds[_CUSTOM] = shader_file(f"unity/{_CUSTOM}").encode()


def _with_light(source: str) -> str:
    return source.replace("// TS_LEAN_LIGHT\n", shader_file("unity/light.hlsl"))


def _add_level_files(files: Files, name: str, members: Mapping[str, Mapping[str, Any]]) -> None:
    memory = [member["memory"][member["targets"][0]] for member in members.values()]
    listing = {"format": 1, "terrains": [f"{folder}/{PREFAB}" for folder in members]}
    listing |= {"own_bytes": [each["own"] for each in memory], "shared_bytes": memory[0]["shared"]}
    files.add(LEVEL_PREFAB, json_bytes(listing))
    files.seeds[f"{LEVEL_PREFAB}.meta"] = _meta(f"level {name}")


def surface_source(features: Features, *, far: bool) -> str:
    lines = [native.to_hlsl(native.defines(features, far, "input.maps"))]
    layer_table = features.table.rows
    for sampler in features.samplers_of(far=far):
        lines.append(f"Texture2D{'Array' if sampler.array else ''} {sampler.uniform};")
        lines.append(f"SamplerState sampler{sampler.uniform};")
        if sampler.macro:
            lines.append(native.read_macro(sampler, f"{sampler.uniform}.Sample(sampler{sampler.uniform}, uv)"))
    if layer_table and not far:
        rows = ",\n".join(f"    {vector(layer_table[start : start + 4])}" for start in range(0, len(layer_table), 4))
        lines.append("\n// Constants, since a material cannot save an array, and a texture would cost fetches.")
        lines.append(native.to_hlsl(f"static const vec4 ts_rows[TS_ROWS] = {{\n{rows}\n}};"))
    functions = native.to_hlsl(native.surface_functions(features, far))
    source = shader_file("unity/surface.hlsl").replace("// TS_GENERATED", "\n".join(lines))
    return source.replace("// TS_SURFACE_FUNCTIONS", functions)


def _shader_lab(name: str, stem: str, samplers: list[Sampler]) -> str:
    kinds = {True: '2DArray) = ""', False: '2D) = "gray"'}
    properties = [
        f'        [NoScaleOffset] {each.uniform}("{each.uniform}", {kinds[each.array]} {{}}' for each in samplers
    ]
    source = shader_file("unity/terrain.shader").replace("// TS_PROPERTIES", "\n".join(properties))
    return source.replace("TS_STEM", stem).replace("TS_NAME", name)


def _add_loader(package: Package) -> None:
    files = package.files
    loader = {"LICENSE.txt": shader_file("LICENSE"), "version.txt": f"{__version__}\n"}
    for folder in "Runtime", "Editor":
        for path in sorted((SHADERS / "unity" / folder).iterdir()):
            loader[f"{folder}/{path.name}"] = shader_file(f"unity/{folder}/{path.name}")
    for name, content in loader.items():
        files.add(f"{_LOADER}/{name}", content)
        files.add(f"{_LOADER}/{name}.meta", _meta(f"loader {name}"))
    installer = shader_file("unity/Installer.cs").replace("TS_VERSION_GUID", _guid("loader version.txt"))
    files.add(_INSTALLER, installer.replace("TS_ID", _installer_identity(package)))


def _installer_identity(package: Package) -> str:
    """It comes from the first export's content, so even terrains of one name can share a project.

    Later exports keep it, or each would make Unity compile.
    """
    path = package.folder and package.folder / _INSTALLER
    if path and path.is_file() and (found := re.search(rb"class Installer([0-9a-f]{16})\b", path.read_bytes())):
        return found[1].decode()
    return _guid(package.snapshot.spec.name + "".join(map(checksum, package.files.contents.values())))[:16]


def _guid(subject: str) -> str:
    return checksum(f"Terrain Splat {subject}".encode(errors="replace"))[:32]


def _meta(subject: str) -> bytes:
    """Unity fills in the rest."""
    return f"fileFormatVersion: 2\nguid: {_guid(subject)}\n".encode()


# Another package claims .ktx2.
ENGINE = Engine(
    _add_files,
    Container(".splattex"),
    # URP reads two shadow maps, a lightmap, a shadow mask, and two more for cookies, occlusion or reflections.
    max_textures=10,
    manifest_keys={"unity": {"prefab": PREFAB}},
    add_common_files=_add_common_files,
    add_level_files=_add_level_files,
)
