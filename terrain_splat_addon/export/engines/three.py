"""The three.js module, a page that uses it, and the shader code that it puts into a material."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from ..formats.manifest import LEVEL_MANIFEST, MANIFEST
from ..formats.records import Manifest
from ..package import Files, Package, target_stems
from ..shader import plants
from ..shader.features import Features
from ..shader.generic import fragment_functions, vertex_functions
from ..shader.source import SHADERS, shader_file
from .engine import Engine, refuse_pvrtc
from .generic import add_shaders, shader_names

MODULES = SHADERS / "three"
_LEVEL_MODULE = "level.js"


def _add_files(package: Package, manifest: Manifest) -> None:
    files = package.files
    add_shaders(package, manifest)
    _add_modules(files, but=_LEVEL_MODULE)
    if "plants" in manifest:
        files.add("plants.glsl", plants.glsl_functions())
    # Shared layers lie beside the export's folder, so the server must start above both.
    served = ".." if "shared_files" in manifest else "."
    # A level has one page for all its terrains.
    if not (package.snapshot.surroundings and "shared_files" in manifest):
        files.add("example.html", _example_page(MANIFEST, served))
    for target, entry in manifest["arrays_by_target"].items():
        features = Features.of(manifest, target)
        parts = {"vertex": vertex_functions(features, locations=False), "near": fragment_functions(features)}
        if manifest["far_distance"]:
            parts["far"] = fragment_functions(features, far=True)
        for each in features.of_kinds():
            parts[f"{each.kind_name}_vertex"] = vertex_functions(each, locations=False)
            parts[each.kind_name] = fragment_functions(each)
        files.add(entry["shader"]["surface"], "".join(f"// TS_PART {name}\n{code}\n" for name, code in parts.items()))


def _add_modules(files: Files, but: str = "") -> None:
    for module in sorted(MODULES.glob("*.js")):
        if module.name != but:
            files.add(f"three/{module.name}", module.read_text("utf-8"))
    files.add("three/LICENSE", shader_file("LICENSE"))


def _add_level_files(files: Files, _name: str, _members: Mapping[str, Mapping[str, Any]]) -> None:
    _add_modules(files)
    files.add("example.html", _example_page(LEVEL_MANIFEST, "."))


def _example_page(manifest: str, served: str) -> str:
    return shader_file("three/example.html").replace("TS_MANIFEST", manifest).replace("TS_SERVED_FOLDER", served)


def _add_common_files(files: Files) -> None:
    files.seeds["custom.glsl"] = shader_file("three/custom.glsl").encode()


def _target_keys(package: Package, target: str) -> dict[str, dict[str, str]]:
    surface = f"{target_stems('surface', package.settings)[target]}.glsl"
    return {"shader": shader_names(package, target) | {"surface": surface}}


ENGINE = Engine(
    _add_files,
    refuse=partial(refuse_pvrtc, reason="WebGL 2 has no PVRTC arrays"),
    # It reads an environment, a table for its standard material, and the shadows of two lights.
    max_textures=12,
    target_keys=_target_keys,
    add_common_files=_add_common_files,
    add_level_files=_add_level_files,
)
