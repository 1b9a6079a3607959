"""A folder that Godot 4 shows as it is: shaders, a loader and a scene. docs/godot.md describes it."""

import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...errors import TerrainError
from ...pictures.codecs.godot_resource import resource_bytes
from ...pictures.images.color import linear_to_srgb
from ...terrain.model.export_settings import ExportSettings
from ..formats.manifest import json_bytes
from ..formats.records import Manifest, SunEntry
from ..geometry.chunks import Chunk
from ..geometry.grid import shipped_heights
from ..layers.targets import CODECS
from ..package import Container, Files, Package
from ..shader import native, plants
from ..shader.features import Features
from ..shader.source import SHADERS, shader_file
from .engine import Engine, refuse_pvrtc
from .native_plan import loader_plan, shaders_of

_SCRIPTS = sorted(path.name for path in (SHADERS / "godot").glob("terrain*.gd"))
_FILTERS = {"index": "nearest_mipmap", "weights": "linear_mipmap", "linear": "linear_mipmap", "nearest": "nearest"}
_DEFAULT_SUN = SunEntry(direction=[2 / 3, -1 / 3, 2 / 3], color=[1.0] * 3, sky_color=[0.25] * 3)
# Positions in Mesh.ArrayType.
_VERTEX, _NORMAL, _COLOR, _CUSTOM0, _INDEX, _ARRAY_MAX = 0, 1, 3, 6, 12, 13


def _add_files(package: Package, manifest: Manifest) -> None:
    files, plan = package.files, loader_plan(package, manifest)
    for stem, features, far in shaders_of(manifest):
        files.add(f"{stem}.gdshader", shader_source(features, far=far, gamma=False))
        files.add(f"{stem}_compatibility.gdshader", shader_source(features, far=far, gamma=True))
    if "plants" in manifest:
        files.add("plants.gdshader", plants.godot_shader())
    _add_geometry(package, plan)
    plan["tables"] = {"ts_rows": manifest["uniforms"]["ts_layers"]}
    files.add("loader.json", json_bytes(plan))
    for name in _SCRIPTS:
        files.add(name, shader_file(f"godot/{name}"))
    files.add("LICENSE.txt", shader_file("LICENSE"))
    node_name = _node_name(package.snapshot.spec.name)
    files.seeds["terrain.tscn"] = shader_file("godot/terrain.tscn").replace("TS_NAME", node_name).encode()
    files.add("light.tscn", _light_scene(manifest))
    files.seeds["demo.tscn"] = _demo_scene(manifest).encode()
    # The loader has its own copies of these, so importing them would only make the game larger.
    for name in files.contents:
        if name.endswith((".glb", ".png")) and "classic/" not in name:
            files.seeds[f"{name}.import"] = b'[remap]\n\nimporter="skip"\n'


def _node_name(name: str) -> str:
    # These characters are those that Godot refuses in a node's name, and those that would end the string.
    return re.sub(r'[.:@/"%\\\x00-\x1f]', "_", name) or "Terrain"


def _add_level_files(files: Files, name: str, folders: Sequence[str]) -> None:
    """Each terrain's scene places its own ground."""
    parts, nodes = [f"[gd_scene load_steps={len(folders) + 1} format=3]"], dict[str, int]()
    for number, folder in enumerate(folders, 1):
        parts.append(f'[ext_resource type="PackedScene" path="{folder}/terrain.tscn" id="{number}"]')
        node = _node_name(folder)
        nodes[f"{node} {number}" if node in nodes else node] = number
    parts.append(f'[node name="{_node_name(name)}" type="Node3D"]')
    parts += [f'[node name="{node}" parent="." instance=ExtResource("{number}")]' for node, number in nodes.items()]
    files.add("level.tscn", "\n\n".join(parts) + "\n")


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


def _add_geometry(package: Package, plan: dict[str, Any]) -> None:
    """Resources that hold what the loader would otherwise have to work out in GDScript's slow loops."""
    files, snapshot, shipped = package.files, package.snapshot, shipped_heights(package.snapshot)
    # One more texel all round gives neighbouring tiles the same normals along their border.
    heights = np.pad(shipped * np.float32(snapshot.scale[2]), 1, "reflect", reflect_type="odd")
    for number, (tile, planned) in enumerate(zip(package.tiling.tiles(), plan["tiles"], strict=True)):
        if package.meshes is None:
            window = tile.window(shipped.shape)
            cell_width = (planned["max"][0] - planned["min"][0]) / (planned["heights"]["width"] - 1)
            # HeightMapShape3D has cells one unit wide.
            block = heights[window.top : window.bottom + 2, window.left : window.right + 2] / cell_width
            planned["heights"]["file"] = files.add(f"{tile.folder}height.res", resource_bytes(block.ravel()))
        elif planned["mesh"]:
            mesh = package.meshes[number]
            planned["mesh"] = files.add(f"{tile.folder}mesh.res", resource_bytes(list(map(_surface, mesh.chunks))))
            if mesh.lods:
                surfaces = resource_bytes(list(map(_surface, mesh.lods)))
                planned["lod_mesh"] = files.add(f"{tile.folder}mesh_lods.res", surfaces)
        if ids := planned["ids"]["file"]:
            planned["ids"]["file"] = files.add(f"{tile.folder}ids.res", resource_bytes(files.contents[ids]))


def _surface(chunk: Chunk) -> list[Any]:
    """The arrays of `ArrayMesh.add_surface_from_arrays`."""
    arrays: list[Any] = [None] * _ARRAY_MAX
    arrays[_VERTEX] = chunk["POSITION"]
    arrays[_NORMAL] = chunk["NORMAL"]
    if "COLOR_0" in chunk:
        arrays[_COLOR] = chunk["COLOR_0"] / np.float32(255)
    maps = [values * (1, -1) + (0, 1) for name, values in chunk.items() if name.startswith("TEXCOORD")]
    for number in range(0, len(maps), 2):
        arrays[_CUSTOM0 + number // 2] = np.hstack([maps[number], maps[min(number + 1, len(maps) - 1)]]).ravel()
    # Godot's fronts run clockwise.
    arrays[_INDEX] = chunk["indices"][:, ::-1]
    return arrays


def _light_scene(manifest: Manifest) -> str:
    """Return a scene with the level's sun and sky, or with the viewer's where the level has none."""
    sun = manifest.get("light", {}).get("sun", _DEFAULT_SUN)
    x, y, z = sun["direction"]
    # A light shines along its own -Z.
    back = np.array([x, z, -y])
    right = np.cross([0, 1, 0], back) if math.hypot(x, y) > 1e-6 else np.array([1.0, 0, 0])
    right /= np.linalg.norm(right)
    values = {"TS_SUN_BASIS": np.column_stack([right, np.cross(back, right), back]).ravel()}
    for name, color in ("SUN", sun["color"]), ("SKY", sun["sky_color"]):
        energy = max(*color, 1e-6)
        values |= {
            f"TS_{name}_COLOR": linear_to_srgb(np.array(color, np.float32) / energy),
            f"TS_{name}_ENERGY": np.array([energy]),
        }
    scene = shader_file("godot/light.tscn")
    for name, numbers in values.items():
        scene = scene.replace(name, ", ".join(f"{number:.6f}" for number in numbers))
    return scene


def _demo_scene(manifest: Manifest) -> str:
    low, high = np.array(manifest["bounds"]["min"]), np.array(manifest["bounds"]["max"])
    x, y, z, _ = np.reshape(manifest["placement"], (4, 4)) @ [*(low + high) / 2, 1]
    reach = float(np.linalg.norm(high - low))
    # The scene's camera looks down by 45 degrees.
    eye = f"{x:.3f}, {z + reach / 2:.3f}, {-y + reach / 2:.3f}"
    return shader_file("godot/demo.tscn").replace("TS_EYE", eye).replace("TS_REACH", f"{3 * reach:.3f}")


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
    manifest_keys={
        "godot": {"scene": "terrain.tscn", "demo": "demo.tscn", "light": "light.tscn", "plan": "loader.json"}
    },
    add_level_files=_add_level_files,
)
