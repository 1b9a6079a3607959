"""One slot's layer, read from the atlases: `tsFetch` and `tsAddSlot` of shaders/blend.glsl."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from ...export.layers.sources import DEFAULT_ROUGHNESS
from ...views.preview import atlas, layer_atlas
from .expressions import Function, Graph, Term
from .footprint_nodes import footprint_of

TABLE_PIXEL = (1 / layer_atlas.TABLE_SHAPE[1], 1 / layer_atlas.TABLE_SHAPE[0])


@dataclass(frozen=True)
class BlendOptions:
    """These options change the layer blend's nodes. Everything else is a value or a pixel."""

    slots: int
    normals: bool
    heights: bool
    layings: bool = False
    crisp: bool = False
    caves: bool = False
    roads: bool = False

    @property
    def needs_steps(self) -> bool:
        """Tell whether the footprint of a pixel says too little about it."""
        return self.layings or self.crisp or self.caves or self.roads


def table_row(graph: Graph, index: Term, number: int) -> list[Term]:
    """Return the colour and alpha that the layer table holds for an index."""
    first = TABLE_PIXEL[0] / 2, (number + 0.5) * TABLE_PIXEL[1], 0
    return graph.picture("table", index.times_plus((TABLE_PIXEL[0], 0, 0), first))


class SlotNodes:
    def __init__(self, options: BlendOptions) -> None:
        self.options = options
        self.add_slot = Function("Slot", self._add_slot)
        self.add_cave_slot = Function("Cave Slot", self._add_slot)
        self.add_road_slot = Function("Road Slot", self._add_slot)
        self._fetch = Function("Fetch", self._fetch_layer)
        self._level = Function("Level", self._read_level)

    def _read_level(
        self, graph: Graph, within: Term, level: Term, levels: Term, origin: Term, pixel: Term
    ) -> list[Term]:
        """Read albedo, normal, roughness and height, filtered within one mip. It must agree with `Place.corner`."""
        full, size = graph.math("POWER", 2, levels), graph.math("POWER", 2, levels - level)
        stacked = graph.vector(full + 2, (level - size - 1).times_plus(2, full))
        at = within.times_plus(size, stacked.times_plus(level.apply("MINIMUM", 1), origin)) * pixel
        colors = _direction(graph, at)
        albedo = _bilinear(graph, "albedo", colors)
        if not self.options.heights:
            return [albedo, _bilinear(graph, "surface", colors)] if self.options.normals else [albedo]
        left = _direction(graph, at * (0.5, 1, 0))
        height = _bilinear(graph, "surface", left * (-1, -1, 1))[0]
        return [albedo, _bilinear(graph, "surface", left), height] if self.options.normals else [albedo, height]

    def _fetch_layer(
        self, graph: Graph, at: Term, right: Term, up: Term, lod: Term, last: Term, **place: Term
    ) -> list[Term]:
        """Blend `_read_level` over two mips.

        The normal becomes a tilt along `right` and `up`, with the roughness after it.
        """
        within = at.apply("FRACT")
        level = lod.apply("FLOOR")
        fine = self._level(graph, within=within, level=level, **place)
        coarse = self._level(graph, within=within, level=(level + 1).apply("MINIMUM", last), **place)
        share = lod - level
        albedo, *rest = (near.toward(far, share) for near, far in zip(fine, coarse, strict=True))
        if not self.options.normals:
            return [albedo, *rest]
        x, y, roughness = rest[0].times_plus((2, 2, 1), (-1, -1, 0)).split()
        return [albedo, right.times_plus(x, up * y), roughness, *rest[1:]]

    def _add_slot(
        self, graph: Graph, index: Term, weight: Term, pixel: Term, shading: Term, **rest: Term
    ) -> list[Term]:
        """Return the sums so far with this slot in them: colour, tilt, and (weight, roughness, 0).

        `shading` is the sharpness, whether gradients choose the level, and the level that distance chooses.
        A cave's slot has an `axis`, and a road's has `at`, `u_slope` and `v_slope`. Their index is a layer.
        """
        options = self.options
        rows = layer_atlas.TINT, layer_atlas.LOOK_SIZE, layer_atlas.REPEATS, layer_atlas.PLACE
        first_row = layer_atlas.LAYER_LOOKS if "axis" in rest or "at" in rest else 0
        (tint, aspect), (look, levels), (digits, last_digit), (place, density) = (
            table_row(graph, index, first_row + row) for row in rows
        )
        worth = [float(layer_atlas.DIGIT) ** -digit for digit in range(4)]
        repeats = last_digit.times_plus(worth[3], digits.dot(worth[:3]))
        strength, roughness_scale, height_offset = look.split()
        sharpness, by_gradient, by_distance = shading.split()
        last = place[2]
        origin = place.times_plus((atlas.ALIGN, atlas.ALIGN, 0), (1, 1, 0))

        if "at" in rest:
            laid = _Projection.of_road(graph, rest["u_slope"], rest["v_slope"])
        elif "axis" in rest:
            laid = _Projection.along(graph, rest["axis"])
        else:
            laid = _laid(graph, index) if options.layings else _Projection.along(graph, graph.vector(0, 0, 1))
        # A road's own coordinates have the aspect in them already.
        if "at" not in rest:
            laid = laid._replace(up=laid.up * aspect, shift=laid.shift * graph.vector(1, aspect))
        footprint = rest["footprint"]
        if "at" in rest:
            slopes = rest["u_slope"], rest["v_slope"]
            footprint = footprint_of(*(graph.vector(*map(rest[step].dot, slopes)) for step in ("across", "upward")))
            density = levels
        elif options.layings or "axis" in rest:
            footprint = footprint_of(laid.seen(rest["across"]), laid.seen(rest["upward"]))
        lod = (footprint + density).times_plus(by_gradient, by_distance).clamped(0, last)
        at = rest.get("at") or laid.seen(rest["position"]).times_plus(repeats, laid.shift)
        where = {"lod": lod, "last": last, "levels": levels, "origin": origin, "pixel": pixel}
        fetched = self._fetch(graph, at=at, right=laid.right, up=laid.tilt_up, **where)
        if options.heights:
            weight = weight * graph.math("POWER", 2, (fetched[-1] + height_offset).clamped() * sharpness)
        tilt = rest["tilt"]
        roughness = fetched[2] * roughness_scale if options.normals else roughness_scale * DEFAULT_ROUGHNESS
        if options.normals:
            tilt = fetched[1].times_plus(strength * weight, tilt)
        totals = graph.vector(1, roughness).times_plus(weight, rest["totals"])
        return [(fetched[0] * tint).times_plus(weight, rest["color"]), tilt, totals]


class _Projection(NamedTuple):
    """A projection says how a layer's pictures lie in terrain space."""

    right: Term
    up: Term
    # A normal map's green leans this way. For a variant it is level, and the slots' sum is turned to the ground later.
    tilt_up: Term
    # The shift is in repeats of the picture.
    shift: Term

    @classmethod
    def along(cls, graph: Graph, axis: Term) -> "_Projection":
        x, z = axis[0], axis[2]
        up = graph.vector(0, z, 1 - z)
        return cls(graph.vector(1 - x, x, 0), up, up, graph.vector())

    @classmethod
    def of_road(cls, graph: Graph, u_slope: Term, v_slope: Term) -> "_Projection":
        """The slopes are how U and V, which runs down the picture, change with each metre."""
        up = (v_slope * -1).apply("NORMALIZE")
        right = up.apply("CROSS_PRODUCT", (0, 0, 1))
        return cls(right * right.dot(u_slope).apply("SIGN"), up, up, graph.vector())

    def seen(self, vector: Term) -> Term:
        """Return the metres across and down the picture."""
        return vector.graph.vector(vector.dot(self.right), vector.dot(self.up) * -1)


def _laid(graph: Graph, index: Term) -> _Projection:
    """Apply the `UvTransform` of export/control/variant_table.py."""
    (turn, rise), (fine, _) = table_row(graph, index, layer_atlas.TURN), table_row(graph, index, layer_atlas.FINE_TURN)
    digit = 1 / layer_atlas.DIGIT
    right = fine.times_plus(digit / 2, turn) * (digit, digit, 0)
    level_up = graph.math("CROSS_PRODUCT", (0, 0, 1), right)
    up = level_up.times_plus(turn[2], rise * (0, 0, 1))
    return _Projection(right, up, level_up, fine[2] * (1, 1, 0))


def _bilinear(graph: Graph, role: str, direction: Term) -> Term:
    """The Environment Texture is the one node that filters without mips, which would draw a line at each repeat."""
    return graph.source("ShaderNodeTexEnvironment", "Color", direction, label=role)


def _direction(graph: Graph, at: Term) -> Term:
    """Return the direction in which an equirectangular lookup finds the image coordinate `at`."""
    turn, rise = at.times_plus((-math.tau, math.pi, 0), (math.pi, -math.pi / 2, 0)).split(2)
    return graph.vector(turn.apply("COSINE"), turn.apply("SINE"), rise.apply("TANGENT"))
