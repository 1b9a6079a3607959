"""The numbers in the node group, by the names of their nodes."""

import math
from collections.abc import Sequence
from typing import Any

from ...export.control.solution import TEXELS_TO_FIRST_MIP
from ...terrain.model.spec import TerrainSpec
from ...terrain.model.stage import Stage
from ...terrain.weights.grid import Shape
from ...views.preview.control_maps import ControlMaps
from ...views.preview.layer_atlas import LayerAtlas
from ...views.preview.stage_values import stage_values


def size_in_metres(spec: TerrainSpec, scale: Sequence[float]) -> tuple[float, float]:
    """Return the depth and the width."""
    return max(abs(spec.rect.depth * scale[1]), 1e-9), max(abs(spec.rect.width * scale[0]), 1e-9)


def blend_values(spec: TerrainSpec, layers: LayerAtlas, maps: ControlMaps, scale: Sequence[float]) -> dict[str, Any]:
    rect = spec.rect
    shading = spec.shading
    (rows, columns) = maps.shape
    by_gradient = shading.lod == "gradient"
    depth, width = size_in_metres(spec, scale)
    if by_gradient:
        texels_per_unit = max(columns / width, rows / depth)
    else:
        texels_per_unit = 2 / (TEXELS_TO_FIRST_MIP * max(width / (columns - 1), depth / (rows - 1)))
    view = maps.view.name
    return {
        "corner": (rect.x_min, rect.y_max, 0),
        "per metre": (1 / rect.width, -1 / rect.depth, 0),
        "shading": (shading.sharpness if shading.height_blend else 0, by_gradient, shading.transition),
        "texels per metre": ((columns - 1) / width, (rows - 1) / depth, 0),
        "distance lod": (0, 0, 0)
        if by_gradient
        else (1 / shading.lod_distance, shading.lod_max, layers.dropped_levels),
        "atlas pixel": (1 / layers.layout.shape[1], 1 / layers.layout.shape[0], 0),
        "tile size": (*maps.plan.tiling.tile_shape(maps.shape)[::-1], 2),
        "tiles": (*maps.plan.tiling, 1),
        "control pixel": (1 / maps.picture.shape[1], 1 / maps.picture.shape[0], 0),
        "control mips": (by_gradient, math.log2(texels_per_unit), len(maps.mip_shapes)),
        **texel_values("overlay", maps.shape),
        "overlay order": (view == "painted", view in ("layer", "layer_colors", "heat_map")),
    }


def texel_values(name: str, shape: tuple[int, ...]) -> dict[str, Any]:
    """Return the scale and offset that put a picture's outermost centres on the terrain's edges."""
    rows, columns = shape[:2]
    return {f"{name} scale": (1 - 1 / columns, 1 - 1 / rows, 0), f"{name} offset": (0.5 / columns, 0.5 / rows, 0)}


def hole_values(shape: Shape) -> dict[str, Any]:
    return texel_values("holes", shape)


def cascade_values(stages: Sequence[Stage], *, has_vertex_colors: bool) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for number, stage in enumerate(stages):
        values[f"stage {number}"] = stage_values(stage, has_vertex_colors=has_vertex_colors)
        values[f"stage {number} scale"], values[f"stage {number} offset"] = stage.scale, stage.offset
    return values
