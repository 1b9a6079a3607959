"""A folder that Unity imports as a prefab: URP shaders and the loader. docs/unity.md describes it."""

import re
from collections.abc import Mapping
from typing import Any

from ... import __version__
from ..formats.manifest import checksum, json_bytes
from ..formats.records import Manifest
from ..maps.map import Sampler
from ..package import Container, Files, Package
from ..shader import native, plants
from ..shader.features import Features
from ..shader.source import SHADERS, shader_file, vector
from .engine import Engine
from .native_plan import loader_plan, shaders_of

PREFAB, LEVEL_PREFAB = "terrain.splatterrain", "level.splatlevel"
# Unity passes over a folder whose name ends in a tilde. Installer.cs says why that is wanted.
_LOADER = "Loader~"


def _add_files(package: Package, manifest: Manifest) -> None:
    files, name, plan = package.files, package.snapshot.spec.name, loader_plan(package, manifest)
    for planned, tile in zip(plan["tiles"], manifest["tiles"], strict=True):
        ids = tile.get("id_map", {"raw": "", "width": 0, "height": 0})
        planned["ids"] = {"file": ids["raw"], "width": ids["width"], "height": ids["height"]}
        planned["chunks"] = tile["mesh"]["chunks"] if "mesh" in tile else []
        planned["attributes"] = tile["mesh"]["attributes"] if "mesh" in tile else []
    files.add(PREFAB, json_bytes(plan))
    shaders = shaders_of(manifest)
    # The hash tells apart names that differ only in what a shader's name cannot hold.
    label = f"{re.sub(r'[^A-Za-z0-9]+', ' ', name)[:40]} {_guid(name)[:6]}".strip()
    for stem, features, far in shaders:
        files.add(f"{stem}.shader", _shader_lab(f"{label}/{stem}", stem, features.samplers_of(far=far)))
        files.add(f"{stem}.hlsl", surface_source(features, far=far))
    files.add("passes.hlsl", _with_light(shader_file("unity/passes.hlsl")))
    if "plants" in manifest:
        files.add("plants.shader", shader_file("unity/plants.shader").replace("TS_NAME", f"{label}/plants"))
        files.add("plants.hlsl", _with_light(plants.unity_passes()))
    _add_loader(package)
    # What scenes refer to. Unity keeps the user's import settings in these files too.
    for asset in PREFAB, *(f"{stem}.shader" for stem, _, _ in shaders):
        files.seeds[f"{asset}.meta"] = _meta(f"terrain {name}/{asset}")


def _with_light(source: str) -> str:
    return source.replace("// TS_LEAN_LIGHT\n", shader_file("unity/light.hlsl"))


def _add_level_files(files: Files, name: str, folders: Mapping[str, Mapping[str, Any]]) -> None:
    files.add(LEVEL_PREFAB, json_bytes({"format": 1, "terrains": [f"{folder}/{PREFAB}" for folder in folders]}))
    files.seeds[f"{LEVEL_PREFAB}.meta"] = _meta(f"level {name}")


def surface_source(features: Features, *, far: bool) -> str:
    lines, layer_table = [native.to_hlsl(native.defines(features, far, "input.maps"))], features.table.rows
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
    # Its class is named after the first export's content, so even terrains of one name can share a project.
    # As a seed it then stays, and exporting again does not make Unity compile.
    identity = _guid(package.snapshot.spec.name + "".join(map(checksum, files.contents.values())))[:16]
    installer = shader_file("unity/Installer.cs").replace("TS_VERSION_GUID", _guid("loader version.txt"))
    files.seeds["Installer.cs"] = installer.replace("TS_ID", identity).encode()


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
    add_level_files=_add_level_files,
)
