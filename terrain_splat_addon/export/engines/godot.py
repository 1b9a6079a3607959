"""A folder that Godot 4 shows as it is: shaders, a loader and a scene. docs/godot.md describes it."""

from collections.abc import Mapping
from typing import Any, cast

from ...errors import TerrainError
from ...pictures.codecs.godot_resource import resource_bytes
from ...terrain.model.export_settings import ExportSettings
from ..formats.manifest import SHARED_FOLDER, checksum, json_bytes
from ..formats.records import Manifest
from ..layers.targets import CODECS
from ..package import Container, Files, Package
from ..shader import native, plants
from ..shader.features import Features
from ..shader.source import SHADERS, shader_file
from ..tiles.distant import FOLDER as DISTANT_FOLDER
from .engine import Engine, common_folder, refuse_pvrtc
from .godot_ground import add_distant_ground, add_ground
from .godot_scenes import add_demo, level_scene, node_name
from .godot_start import start_of
from .native_plan import distant_plan, loader_plan, shaders_of

_CUSTOM = "custom.gdshaderinc"
_FILTERS = {"index": "nearest_mipmap", "weights": "linear_mipmap", "linear": "linear_mipmap", "nearest": "nearest"}


def _add_files(package: Package, manifest: Manifest) -> None:
    files = package.files
    common = common_folder(manifest)
    plan = loader_plan(package, manifest)
    plan |= {"custom": common + _CUSTOM, "shaders": {}, "distant": False}
    for stem, features, far in shaders_of(manifest):
        for name, gamma in (f"{stem}.gdshader", False), (f"{stem}_compatibility.gdshader", True):
            files.add(name, shader_source(features, far=far, gamma=gamma).replace(_CUSTOM, common + _CUSTOM))
            plan["shaders"][name] = checksum(files.contents[name])
    if "plants" in manifest:
        files.add("plants.gdshader", plants.godot_shader())
    if coarse := distant_plan(package, manifest):
        coarse = plan | coarse | {"distant": True, "plants": "", "tables": {}}
        add_distant_ground(package, coarse)
        files.add(f"{DISTANT_FOLDER}loader.json", json_bytes(coarse))
    add_ground(package, plan)
    plan["tables"] = {"ts_rows": manifest["uniforms"]["ts_layers"]}
    files.add("loader.json", json_bytes(plan))
    if common:
        # Godot compiles and holds every copy of a script, so the terrains share one.
        files.add("terrain.gd", f'# Written by Terrain Splat.\n@tool\nextends "{common}terrain.gd"\n')
    scene = shader_file("godot/terrain.tscn").replace("TS_NAME", node_name(package.snapshot.spec.name))
    files.seeds["terrain.tscn"] = scene.encode()
    keys = cast(dict[str, Any], manifest)
    keys["godot"] = keys["godot"] | {"start": start_of(package.snapshot)}
    add_demo(files, [manifest], "terrain.tscn", common)
    # The loader has its own copies of these, so importing them would only make the game larger.
    for name in files.contents:
        if name.endswith((".glb", ".png")) and "classic/" not in name:
            files.seeds[f"{name}.import"] = b'[remap]\n\nimporter="skip"\n'


def _add_common_files(files: Files) -> None:
    for name in *sorted(path.name for path in (SHADERS / "godot").glob("terrain*.gd")), "walker.gd":
        files.add(name, shader_file(f"godot/{name}"))
    files.add("LICENSE.txt", shader_file("LICENSE"))
    files.seeds[_CUSTOM] = shader_file(f"godot/{_CUSTOM}").encode()


def _add_level_files(files: Files, name: str, members: Mapping[str, Mapping[str, Any]]) -> None:
    files.add("level.gd", shader_file("godot/level.gd"))
    files.add("level.tscn", level_scene(name, list(members)))
    add_demo(files, list(members.values()), "level.tscn", f"{SHARED_FOLDER}/")


def shader_source(features: Features, *, far: bool, gamma: bool) -> str:
    """The Compatibility renderer, which needs `gamma`, decodes no sRGB texture and wants an sRGB albedo."""
    lines = [native.defines(features, far, "CUSTOM") + f"#define TS_GAMMA {int(gamma)}", ""]
    for sampler in features.samplers_of(far=far):
        # The project's setting says how much anisotropy such a sampler gets.
        is_sharpened = sampler.filter == "linear" and (sampler.array or sampler.place == "stages")
        hints = ["source_color"] if sampler.srgb else []
        hints.append(f"filter_{_FILTERS[sampler.filter]}{'_anisotropic' * is_sharpened}")
        hints.append("repeat_enable" if sampler.wrap == "repeat" else "repeat_disable")
        name, kind = sampler.uniform, "sampler2DArray" if sampler.array else "sampler2D"
        lines.append(f"uniform mediump {kind} {name} : {', '.join(hints)};")
        if sampler.macro:
            mirrored = f"textureGrad({name}, tsMirrored(uv), dFdx(uv), dFdy(uv))"
            lines.append(native.read_macro(sampler, mirrored if sampler.wrap == "mirror" else f"texture({name}, uv)"))
    source = shader_file("godot/terrain.gdshader").replace("// TS_GENERATED", "\n".join(lines))
    return source.replace("// TS_SURFACE_FUNCTIONS", native.surface_functions(features, far))


def _refuse(settings: ExportSettings) -> None:
    refuse_pvrtc(settings, "Godot 4 has no PVRTC")
    if any(CODECS[target] == "astc" for target in settings.targets):
        for name in ("albedo_block", "normal_block") if settings.normals else ("albedo_block",):
            if (block := getattr(settings, name)) not in ("auto", "4x4", "8x8"):
                raise TerrainError(f"{name} {block} cannot load in engine godot; use 4x4 or 8x8")


# Godot would misread a .ktx2, and packs only suffixes that it knows into a game.
ENGINE = Engine(
    _add_files,
    Container(".splattex.res", resource_bytes, ".bin.res"),
    _refuse,
    # The Compatibility renderer keeps the upper units for its sky, shadows and reflections.
    max_textures=10,
    # An Adreno has 28 varyings under Vulkan. Godot keeps 15, the ground takes 8, and a kind 4.
    uv_maps_beside_kinds=2,
    manifest_keys={
        "godot": {"scene": "terrain.tscn", "demo": "demo.tscn", "light": "light.tscn", "plan": "loader.json"}
    },
    add_common_files=_add_common_files,
    add_level_files=_add_level_files,
)
