"""The layers' rules at a cave's sites, by each site's own height and slope."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from types import MappingProxyType
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from ..ground.surface import Floats, Surface, bilinear, normalized
from ..ground.transforms import transformed
from ..model.layer import Layer
from ..model.rule import Near, Noise, Rule
from ..model.spec import TerrainSpec
from ..roads.line import CentreLine
from ..rules.band import Band
from ..rules.evaluate import active_rules, base_layer
from ..rules.fields import Fields
from ..rules.masks import attribute_key, coverage_by_masks, read_mask
from ..rules.noise import noise_at
from ..rules.outline import Outline
from ..rules.ranges import soft_range
from ..weights.grid import Window
from .region import Region
from .sites import Sites

# Noise that depended on X and Y alone would run down a wall in stripes, so it drifts this far a metre of height.
_NOISE_DRIFT = 0.8, 0.6
# A road lies on a cave's floor only if its curve is within this many metres in height, or it is a tunnel there.
_ROAD_HEIGHT = 2.0
# Points of a road that are tested at once.
_RUN = 64


class Followed(NamedTuple):
    """This is what the `near` parts of the rules follow."""

    outlines: Mapping[Near, Outline] = MappingProxyType({})
    roads: Sequence[CentreLine] = ()


def ruled_weights(spec: TerrainSpec, sites: Sites, surface: Surface, followed: Followed, *, over_paint: bool) -> Floats:
    """Return [layer, site] in the order of the spec's layers, as `rule_weights` does for texels."""
    positions = {layer.id: number for number, layer in enumerate(spec.layers)}
    count = len(sites.point)
    weights = np.zeros((len(positions), count), np.float32)
    uncovered = np.ones(count, np.float32)
    ruled = active_rules(spec, over_paint=over_paint)
    fields = _SiteFields(sites, surface, followed, [rule for _, rules in ruled for rule in rules])
    band = Band(cast(Fields, fields), Window(0, 0, 1, count))
    for layer, rules in reversed(ruled):
        coverages = (band.coverage(rule) for rule in rules)
        if holding := [coverage[0] for coverage in coverages if coverage is not None]:
            weights[positions[layer.id]] = reduce(np.maximum, holding) * uncovered
            uncovered -= weights[positions[layer.id]]
    if not over_paint:
        weights[positions[base_layer(spec).id]] += uncovered
    return weights


def _beyond_edge(line: CentreLine, world: NDArray, reach: float, step: float) -> Floats:
    """Return how many metres each point lies outside the road, up to `reach`."""
    distances = np.arange(0, line.distances[-1] + step, step)
    points = line.at(distances)
    heights = np.full(len(points), _ROAD_HEIGHT)
    for span in line.spans:
        heights[(span.start <= distances) & (distances <= span.end)] = np.inf if span.kind == "tunnel" else 0
    widths = points[:, 3] * line.half_width
    region = Region(world, world, widths.max() + reach)
    kept = np.flatnonzero(region.touches(points))
    beyond = np.full(len(world), reach, np.float32)
    for start in range(0, len(kept), _RUN):
        run = kept[start : start + _RUN]
        near = np.flatnonzero(Region(points[run], points[run], widths.max() + reach).touches(world))
        x, y, z = (world[near, axis, None] - points[run, axis] for axis in range(3))
        outside = np.where(np.abs(z) < heights[run], np.hypot(x, y) - widths[run], reach)
        beyond[near] = np.minimum(beyond[near], outside.min(axis=1))
    return beyond


class _Row(NamedTuple):
    values: Floats

    def rows(self, wanted: slice) -> Floats:
        return self.values[wanted]


class _NoLimit:
    def hold(self, push: Floats, rows: slice, furthest: float) -> None:
        """A cave is too small to need its noise held back."""


class _Even(dict[float, Floats]):
    """Every site counts as even ground, at any radius."""

    def __init__(self, count: int) -> None:
        self._zeros = np.zeros((1, count), np.float32)

    def __missing__(self, radius: float) -> Floats:
        return self._zeros


class _SiteFields:
    """This gives a `Band` what it reads, with all the sites as one row."""

    def __init__(self, sites: Sites, surface: Surface, followed: Followed, rules: Sequence[Rule]) -> None:
        self._rules = rules
        self._followed = followed
        self._sites = sites
        self._surface = surface
        self._local = sites.positions / sites.scale - sites.offset
        self.height = (self._local @ surface.matrix[2, :3] + surface.matrix[2, 3]).astype(np.float32)[None]
        east, north, up = normalized(((sites.normals * sites.scale) @ surface.inverse[:3, :3]).T.astype(np.float32))
        # It goes on past 90 degrees, so a roof is steeper than any wall.
        self.slope = np.degrees(np.arccos((up * math.copysign(1, surface.matrix[2, 2])).clip(-1, 1)))[None]
        self.bearing = np.degrees(np.arctan2(east, north))[None]
        self.curvatures = _Even(len(up))

    def noise(self, noise: Noise) -> _Row:
        x, y, z = self._sites.positions.T.astype(np.float64) / noise.size
        return _Row(noise_at(x + _NOISE_DRIFT[0] * z, y + _NOISE_DRIFT[1] * z, noise.seed)[None])

    def push_limit(self, part: str, rule: Rule) -> _NoLimit:
        return _NoLimit()

    def near(self, rule: Rule) -> Floats:
        """A rule under the paint marks out a region, and holds at any depth. One over the paint is a road."""
        if rule.over_paint:
            return self._on_road(rule)
        fields = Fields(self._surface, [(Layer(0), (rule,))], self._followed.outlines)
        return bilinear(fields.near(rule), *self._surface.texel_at(*self._local[:, :2].T)).astype(np.float32)[None]

    def _on_road(self, rule: Rule) -> Floats:
        sites = self._sites
        floors = np.flatnonzero(sites.normals[:, 2] > 0.5)
        world = transformed(self._local[floors], self._surface.matrix)
        fade = max(rule.near.fade, 2 * sites.cell)
        beyond = np.full(len(sites.point), fade, np.float32)
        for line in self._followed.roads:
            if line.rule == rule and not line.filled and len(floors):
                beyond[floors] = np.minimum(beyond[floors], _beyond_edge(line, world, fade, sites.cell))
        return soft_range(beyond, (-math.inf, 0), fade, (-math.inf, math.inf))[None]

    def mask(self, rule: Rule, window: Window) -> Floats | None:
        def read(channel: str) -> Iterator[Floats]:
            if rule.mask_image:
                picture = read_mask(rule.mask_image, self._surface.window.shape, channel)
                yield bilinear(picture, *self._surface.texel_at(*self._local[:, :2].T))[None]
            if rule.mask_attribute:
                yield self._sites.masks[attribute_key(rule.mask_attribute, channel)][None]

        return coverage_by_masks(rule, self._rules, read)
