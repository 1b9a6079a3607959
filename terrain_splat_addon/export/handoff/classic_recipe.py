"""The recipe that imports one tile of a classic export."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ...terrain.recipe.parse import FORMAT
from ..formats.records import TileEntry
from ..package import Package
from .classic_channels import tint_range

_LOOK = (
    *("name", "color", "tile_size", "tint", "normal_strength", "roughness_scale", "height_offset", "cliff"),
    *("levelling", "angle", "anti_tiling"),
)
# A layer's pictures hold its grading and offset already, but a flat colour has none.
_FLAT_LOOK = *_LOOK, "brightness", "saturation"
_EXPORT = "slots", "layer_size", "normals"


def recipe_text(
    package: Package,
    tile: TileEntry,
    layer_pictures: Sequence[Mapping[str, str]],
    stage_pictures: Sequence[str],
    channel_keys: Iterable[str],
) -> str:
    """Each of `channel_keys` has a picture of its name beside the recipe."""
    spec = package.snapshot.spec
    bounds = tile["bounds"]
    whole = package.tiling == (1, 1)
    to_export = "../" * tile["classic"]["recipe"].count("/")
    head = {
        "format": FORMAT,
        "name": spec.name if whole else f"{spec.name}_{tile['column']}_{tile['row']}",
        "size": [bounds["max"][axis] - bounds["min"][axis] for axis in (0, 1)],
        "heightmap": to_export + tile["heightmap"]["png"],
        "height_range": tile["heightmap"]["range"],
        "splatmaps": [name.rpartition("/")[2] for name in tile["classic"]["weight_maps"]],
        **{key: f"{key}.png" for key in channel_keys},
    }
    if (white := tint_range(package)) != 1:
        head["tint_range"] = white
    tables = [
        _table("# Written by Terrain Splat; the next export replaces it.", head),
        _table("[shading]", vars(spec.shading)),
        _table("[light]", {"occlusion": spec.light.occlusion}),
        _table("[light.sun]", vars(spec.light.sun)),
        _table("[export]", {key: getattr(package.settings, key) for key in _EXPORT}),
    ]
    for layer, pictures in zip(package.layers, layer_pictures, strict=True):
        paths = {role: to_export + name for role, name in pictures.items() if getattr(layer, role)}
        look = {key: getattr(layer, key) for key in (_LOOK if layer.albedo else _FLAT_LOOK)}
        if layer.normal:
            look["normal_convention"] = "opengl"
        tables.append(_table("[[layer]]", look | paths))
    for stage, picture in zip(spec.active_stages, stage_pictures, strict=True):
        settings = {key: value for key, value in vars(stage).items() if key not in ("texture", "source_stage")}
        tables.append(_table("[[stage]]", settings | ({"texture": to_export + picture} if picture else {})))
    return "\n".join(tables)


def _table(heading: str, values: Mapping[str, Any]) -> str:
    # JSON's values are TOML's, except that TOML also wants the delete character escaped.
    lines = (f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in values.items())
    return "\n".join([heading, *lines, ""]).replace("\x7f", "\\u007f")
