"""The roads' pictures at a pixel, from the picture of views/preview/road_pixels.py, as in shaders/kinds/road.glsl."""

from typing import Any, NamedTuple

import bpy
import numpy as np

from ...base.digest import digest_of
from ...terrain.model.spec import Rect, TerrainSpec
from ...terrain.roads.ribbon_faces import RIBBONS_A_FACE
from ...terrain.roads.ribbons import road_pictures
from ...terrain.weights.grid import Shape
from ...views.preview.road_pixels import (
    BRICK,
    FIRST_CORNER_PIXEL,
    LAYER_PIXEL,
    NO_ROADS,
    RIBBON_PIXELS,
    SHARES_PIXEL,
    STEPS_A_REPEAT,
    road_pixels,
)
from ..ground.mesh import world_matrix
from ..roads.outlines import laid_lines
from .address_nodes import as_bytes, pixel_reader
from .expressions import Function, Graph, Term

ROADS = "roads"


class Ribbon(NamedTuple):
    layer: Term
    # The share of the layer's weight that is drawn along it.
    share: Term
    at: Term
    # How U and V change with each metre in terrain space.
    u_slope: Term
    v_slope: Term


class ShownRoads:
    """The picture is made again only when a road has changed."""

    def __init__(self) -> None:
        self.picture = NO_ROADS
        self._key = ""
        self._aspects: list[float] = []

    def has_old_proportions(self, spec: TerrainSpec) -> bool:
        """Tell whether a texture has changed its proportions, which changes no weight."""
        return bool(self._key) and self._aspects != [layer.aspect for layer in spec.layers]

    def follow(self, obj: bpy.types.Object, spec: TerrainSpec, shape: Shape) -> bool:
        """Tell whether the picture has changed."""
        matrix = world_matrix(obj)
        scale = np.maximum(np.linalg.norm(matrix[:3, :3], axis=0), 1e-9)
        rect = Rect(*(np.tile(scale[:2], 2) * spec.rect).tolist())
        roads = road_pictures(laid_lines(obj, spec.layers), spec.layers, matrix / [*scale, 1], rect, shape)
        columns = {layer_id: column for column, layer_id in enumerate(sorted(layer.id for layer in spec.layers))}
        mirrored = bool(np.linalg.det(matrix[:3, :3]) < 0)
        key = digest_of([rect, list(columns), mirrored, *(part for road in roads for part in road.inputs)])
        self._aspects = [layer.aspect for layer in spec.layers]
        if key == self._key:
            return False
        self.picture = road_pixels(roads, rect, columns, mirrored=mirrored)
        self._key = key
        return True

    @property
    def values(self) -> dict[str, Any]:
        picture = self.picture
        return {
            "road origin": (*picture.origin, 0),
            "road size": (*picture.size, 1),
            "road scales": (1 / picture.cell, 1 / len(picture.pixels), 0),
        }


def read_roads(graph: Graph, position: Term) -> list[Ribbon]:
    """`position` is in the terrain's own space."""
    settings = {name: graph.vector_setting(f"road {name}") for name in ("origin", "size", "scales")}
    address, fraction = Function("Roads", _search)(graph, position=position, **settings)
    read_ribbon = Function("Ribbon", _read_ribbon)
    return [
        Ribbon(*read_ribbon(graph, address=address + number * RIBBON_PIXELS, at=fraction, scales=settings["scales"]))
        for number in range(RIBBONS_A_FACE)
    ]


def _search(graph: Graph, position: Term, origin: Term, size: Term, scales: Term) -> list[Term]:
    per_metre, per_row = scales.split(2)
    read = pixel_reader(graph, ROADS, per_row)
    place = (position - origin) * per_metre * (1, 1, 0)
    cell = place.apply("FLOOR").clamped(0, size.times_plus(BRICK, -1))
    brick = (cell / BRICK).apply("FLOOR")
    address = brick.dot(graph.vector(size[1], 1)) + BRICK**2
    address = as_bytes(read(address)[0]).dot((1, 256, 256**2)) + brick.times_plus(-BRICK, cell).dot((BRICK, 1, 0))
    return [as_bytes(read(address)[0]).dot((1, 256, 256**2)), (place - cell).clamped()]


def _read_ribbon(graph: Graph, address: Term, at: Term, scales: Term) -> list[Term]:
    per_metre, per_row = scales.split(2)
    read = pixel_reader(graph, ROADS, per_row)
    first_three, fourth = read(address + SHARES_PIXEL)
    corners = []
    for number, share in enumerate([*first_three.split(), fourth]):
        color, alpha = map(as_bytes, read(address + (FIRST_CORNER_PIXEL + number)))
        steps = color.dot((1, 256, 0)), alpha.times_plus(256, color[2])
        corners.append(graph.vector(*steps, share) * (1 / STEPS_A_REPEAT, 1 / STEPS_A_REPEAT, 1))
    across, up = at.split(2)
    below, above = corners[0].toward(corners[1], across), corners[2].toward(corners[3], across)
    value = below.toward(above, up)
    by_x = (corners[1] - corners[0]).toward(corners[3] - corners[2], up) * per_metre
    by_y = (above - below) * per_metre
    layer = as_bytes(read(address + LAYER_PIXEL)[0])[0]
    return [layer, value[2], value * (1, 1, 0), graph.vector(by_x[0], by_y[0]), graph.vector(by_x[1], by_y[1])]


def share_with_roads(
    slots: list[tuple[Term, Term]], layers: list[Term], ribbons: list[Ribbon]
) -> tuple[list[tuple[Term, Term]], list[Term]]:
    """Return the slots with the weights that are left to them, and the weight of each ribbon."""
    left = []
    taken: list[Term] = []
    for (index, weight), layer in zip(slots, layers, strict=True):
        parts = [layer.apply("COMPARE", ribbon.layer, 0.5) * ribbon.share * weight for ribbon in ribbons]
        left.append((index, (weight - parts[0] - parts[1]).apply("MAXIMUM", 0)))
        taken = [total + part for total, part in zip(taken, parts, strict=True)] if taken else parts
    return left, taken
