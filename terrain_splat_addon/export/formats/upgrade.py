"""Bring an older manifest up to date as it is read. Each function is one step of a format."""

from collections.abc import Callable
from typing import Any

Json = dict[str, Any]

# This is the only file that older exports wrote once and could later remove.
_FIRST_SEEDS = {".gitattributes": "5a356398a0eca7443e6d8c8e495a0de9b5276d570059dd4b7d14104d1807295d"}


def terrain_1_to_2(manifest: Json) -> Json:
    """A turned layer's transform had a key of its own, and version 0.1 wrote neither its maps nor the later looks."""
    upgraded = {"variants" if key == "layings" else key: value for key, value in manifest.items()}
    first_tile: Json = next(iter(manifest.get("tiles", [])), {})
    maps = [
        {"name": name, "place": "tile", "filter": "linear", "wrap": "clamp", "near": near, "far": True}
        for name, near in (("normal_map", True), ("color_map", False))
        if name in first_tile
    ]
    shading = {"transition": 0.0, "anti_tiling": False, "cliffs": "blended"} | manifest.get("shading", {})
    return {"maps": maps} | upgraded | {"shading": shading}


def terrain_2_to_3(manifest: Json) -> Json:
    """The list of maps was left out when it was empty, no seeds were listed, and meshes had one layout, in floats."""
    sizes = {"POSITION": 3, "NORMAL": 3} | {f"TEXCOORD_{n}": 2 for n in range(len(manifest.get("uv_maps", [])))}
    if manifest.get("vertex_colors"):
        sizes["COLOR_0"] = 4
    for tile in manifest.get("tiles", []):
        if "mesh" in tile:
            tile["mesh"]["attributes"] = [{"name": name, "type": "float", "size": size} for name, size in sizes.items()]
    # No light was baked, the tint could only darken, and a tile's normal map had the size of its heightmap.
    heights = manifest.get("heightmap", {})
    sized = {"vertex": False, "size": [heights.get("width"), heights.get("height")]}
    added = {"seeds": _FIRST_SEEDS, "tint_range": 1.0, "far_distance": 0.0, "full_material": True, "kinds": []}
    if manifest.get("engine") == "unity":
        # Its checksum was not kept, so one that differs from today's is set aside.
        added["seeds"] = _FIRST_SEEDS | {"Installer.cs": ""}
    # Memory was not counted, so a streaming level takes such a terrain as free.
    added["memory"] = {target: {"own": 0, "shared": 0, "distant": 0} for target in manifest.get("targets", [])}
    if manifest.get("shading", {}).get("cliffs") == "blended":
        manifest = manifest | {"shading": manifest["shading"] | {"cliffs": "off"}}
    return added | manifest | {"maps": [sized | entry for entry in manifest.get("maps", [])]}


def level_1_to_2(manifest: Json) -> Json:
    """A level was known only by its name, and no seeds were listed."""
    return {"identity": None, "seeds": _FIRST_SEEDS} | manifest


def layers_1_to_2(manifest: Json) -> Json:
    """No seeds were listed."""
    return {"seeds": _FIRST_SEEDS} | manifest


# The steps are listed by the file's name. The first leads from format 1.
_STEPS: dict[str, list[Callable[[Json], Json]]] = {
    "terrain.json": [terrain_1_to_2, terrain_2_to_3],
    "level.json": [level_1_to_2],
    "layers.json": [layers_1_to_2],
}


def current_format(file_name: str) -> int:
    return len(_STEPS[file_name]) + 1


def upgraded(file_name: str, manifest: Json) -> Json:
    for step in _STEPS[file_name][manifest["format"] - 1 :]:
        manifest = step(manifest)
    return manifest | {"format": current_format(file_name)}
