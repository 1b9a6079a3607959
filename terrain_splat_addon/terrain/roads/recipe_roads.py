"""The roads that rules give by their own points, on ground that is a heightmap."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...base.limits import MAX_CONTROL_SIZE
from ...pictures.images.resample import resample_texels
from ..ground.surface import Floats, bilinear, texel_at
from ..model.rule import Near
from ..model.spec import Rect, TerrainSpec
from ..rules.outline import Outline
from .line import CentreLine, Doubles, line_of_points, outline_of
from .profile import graded
from .refining import longest_edges
from .shaping import lifts


def lines_of(spec: TerrainSpec) -> tuple[CentreLine, ...]:
    return tuple(
        replace(line_of_points(rule.near), layer=layer.id, rule=rule)
        for layer in spec.layers
        for rule in layer.rules
        if rule.active and rule.near.enabled and rule.near.points
    )


def outlines_of(lines: Sequence[CentreLine]) -> dict[Near, Outline]:
    nears = ((line, line.rule.near) for line in lines if line.rule)
    return {near: outline_of([line], near.fill, near.distance) for line, near in nears}


def flattened_of(lines: Sequence[CentreLine]) -> tuple[CentreLine, ...]:
    return tuple(line for line in lines if line.road.enabled and line.road.level)


def shaped_heightmap(heightmap: Floats, rect: Rect, lines: Sequence[CentreLine]) -> Floats:
    """Return the heights with the roads in them. A heightmap that is too coarse for a road is made finer first."""

    def ground(x: Doubles, y: Doubles) -> Doubles:
        heights: Doubles = bilinear(heightmap, *texel_at(rect, heightmap.shape, x, y))
        return heights

    laid = []
    for line in lines:
        points = line.points.copy()
        points[:, 2] = ground(points[:, 0], points[:, 1])
        laid.append(replace(line, points=points))
    if not laid:
        return heightmap
    network = graded(laid, ground)
    finest = longest_edges(network)[1].min(initial=np.inf)
    rows, columns = heightmap.shape
    while np.hypot(rect.depth / (rows - 1), rect.width / (columns - 1)) > finest:
        if 2 * max(rows, columns) - 1 > MAX_CONTROL_SIZE:
            break
        rows, columns = 2 * rows - 1, 2 * columns - 1
    heights = resample_texels(heightmap, (rows, columns)).flatten()
    x, y = np.meshgrid(np.linspace(rect.x_min, rect.x_max, columns), np.linspace(rect.y_max, rect.y_min, rows))
    moved, rises = lifts(network, x.ravel(), y.ravel(), heights)
    heights[moved] += rises.astype(np.float32)
    return heights.reshape(rows, columns)
