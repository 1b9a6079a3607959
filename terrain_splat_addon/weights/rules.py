"""Evaluate the layers' rules on a surface."""

from functools import cached_property

import numpy as np

from ..errors import TerrainError
from ..ground.surface import Floats, Surface, slope_degrees
from ..images.color import grey_of
from ..images.read import read_image
from ..images.resample import resample_texels
from ..model.layer import Layer
from ..model.rule import UNBOUNDED, Rule
from ..model.source import ImageSource
from ..model.spec import TerrainSpec
from .grid import FULL, TILE, Patch, Shape, WeightGrid, Window, quantize
from .noise import fractal_noise

# How far noise of amount 1 pushes each kind of edge. Height edges move by half the noise's size.
SLOPE_PUSH, _CURVATURE_PUSH, _FACING_PUSH = 30.0, 0.5, 90.0
# Ground flatter than this faces no way in particular.
_FACING_NEEDS_SLOPE = 4.0


def base_layer(spec: TerrainSpec) -> Layer:
    return next((layer for layer in spec.layers if layer.id == spec.base_layer), spec.layers[0])


def ruled_layers(spec: TerrainSpec) -> list[Layer]:
    return [layer for layer in spec.layers if layer.rule.active]


def rule_weights(spec: TerrainSpec, shape: Shape, surface: Surface | None) -> WeightGrid:
    """Each ruled layer laid over the base layer and those before it. With no rules, no surface is needed."""
    grid = WeightGrid(shape)
    layers, base = ruled_layers(spec), base_layer(spec).id
    if not layers:
        ids, plane = np.array([base], np.uint16), np.full((1, TILE, TILE), FULL, np.uint16)
        grid.tiles = {key: Patch(ids, plane[(..., *area.within(area))]) for key, area in grid.tile_windows()}
        return grid
    assert surface is not None
    ids = np.array(sorted({base, *(layer.id for layer in layers)}), np.uint16)
    fields = _Fields(surface, layers)
    for top in range(0, shape[0], TILE):
        band = _Band(fields, Window(top, 0, min(top + TILE, shape[0]), shape[1]))
        fractions = np.zeros((len(ids), *band.window.shape), np.float32)
        uncovered = np.ones(band.window.shape, np.float32)
        for layer in reversed(layers):
            taken = band.coverage(layer.rule) * uncovered
            fractions[np.searchsorted(ids, layer.id)] = taken
            uncovered -= taken
        fractions[np.searchsorted(ids, base)] += uncovered
        grid.write(band.window, quantize(ids, fractions))
    return grid


def soft_range(values: Floats, low: float | None, high: float | None, fade: float) -> Floats:
    """1 between the limits, a half at each, and 0 from `fade` / 2 outside. None leaves that side open."""
    result = np.ones(values.shape, np.float32)
    for limit, sign in (low, 1), (high, -1):
        if limit is None:
            continue
        beyond = (values - np.float32(limit)) * np.float32(sign / max(fade, 1e-6))
        step = np.clip(beyond + np.float32(0.5), 0, 1)
        result *= step * step * (3 - 2 * step)
    return result


class _Fields:
    """The inputs that need the whole terrain, each worked out once."""

    def __init__(self, surface: Surface, layers: list[Layer]) -> None:
        self.surface = surface
        for layer in layers:
            if layer.rule.mask_attribute and layer.rule.mask_attribute not in surface.attributes:
                raise TerrainError(
                    f"layer {layer.name!r} is masked by {layer.rule.mask_attribute!r}, "
                    "but the terrain has no vertex group or colour attribute of that name"
                )
        rules = [layer.rule for layer in layers]
        self.masks = {source: self._mask(source) for source in {rule.mask_image for rule in rules} if source}
        radii = {rule.curvature.radius for rule in rules if rule.curvature.enabled}
        self.curvatures = {radius: self._curvature(radius) for radius in radii}

    def _mask(self, source: ImageSource) -> Floats:
        return np.clip(resample_texels(grey_of(read_image(source)), self.surface.heights.shape), 0, 1)

    def _curvature(self, radius: float) -> Floats:
        """Height above the mean within `radius`, scaled so that a ridge with 45 degree sides gives 1."""
        heights = self.surface.world_axis(2, Window(0, 0, *self.surface.heights.shape))
        mean, reaches = heights, []
        for texel_size in self.surface.texel_size:
            reach = min(max(round(radius / texel_size), 1), len(mean) - 1)
            # Odd reflection carries a slope on past the edge, so that edges do not look curved.
            padded = np.pad(mean, ((reach + 1, reach), (0, 0)), "reflect", reflect_type="odd")
            sums = np.cumsum(padded, axis=0, dtype=np.float64)
            mean = ((sums[2 * reach + 1 :] - sums[: -2 * reach - 1]) / (2 * reach + 1)).astype(np.float32).T
            reaches.append(reach * texel_size)
        return np.clip((heights - mean) * np.float32(4 / sum(reaches)), -1, 1)


class _Band:
    """A row of tiles, small enough to stay in the processor's cache while every rule runs over it."""

    def __init__(self, fields: _Fields, window: Window) -> None:
        self.fields, self.surface, self.window = fields, fields.surface, window

    @cached_property
    def height(self) -> Floats:
        return self.surface.world_axis(2, self.window)

    @cached_property
    def normals(self) -> Floats:
        normals = self.surface.world_normals(self.window)
        return normals * np.where(normals[2] < 0, np.float32(-1), np.float32(1))

    @cached_property
    def slope(self) -> Floats:
        return slope_degrees(self.normals)

    @cached_property
    def bearing(self) -> Floats:
        return np.degrees(np.arctan2(self.normals[0], self.normals[1]))

    @cached_property
    def tilted(self) -> Floats:
        return soft_range(self.slope, _FACING_NEEDS_SLOPE / 2, None, _FACING_NEEDS_SLOPE)

    def coverage(self, rule: Rule) -> Floats:
        noise = self._noise(rule) if rule.noise.enabled else None
        factors = self._range_factors(rule, noise)
        if (mask := self._mask(rule)) is not None:
            if noise is not None:
                mask = np.clip(mask + noise * np.float32(4 * rule.noise.amount) * mask * (1 - mask), 0, 1)
            factors.append(mask)
        if not factors and noise is not None:
            factors.append(soft_range(noise, 1.5 - 3 * rule.noise.amount, None, 0.2))
        result = factors[0] * np.float32(rule.strength)
        for factor in factors[1:]:
            result *= factor
        return result

    def _range_factors(self, rule: Rule, noise: Floats | None) -> list[Floats]:
        def pushed(values: Floats, push: float) -> Floats:
            return values if noise is None else values + noise * np.float32(push * rule.noise.amount)

        factors = []
        if rule.height.enabled:
            limits = _open(rule.height.min, rule.height.max, -UNBOUNDED, UNBOUNDED)
            factors.append(soft_range(pushed(self.height, rule.noise.size / 2), *limits, rule.height.fade))
        if rule.slope.enabled:
            limits = _open(rule.slope.min, rule.slope.max, 0, 90)
            factors.append(soft_range(pushed(self.slope, SLOPE_PUSH), *limits, rule.slope.fade))
        if rule.curvature.enabled:
            curvature = self.fields.curvatures[rule.curvature.radius][self.window.slices]
            limits = _open(rule.curvature.min, rule.curvature.max, -1, 1)
            factors.append(soft_range(pushed(curvature, _CURVATURE_PUSH), *limits, rule.curvature.fade))
        if rule.facing.enabled:
            turn = pushed(self.bearing, _FACING_PUSH) - np.float32(rule.facing.direction)
            off_course = np.abs(turn - 360 * np.rint(turn * np.float32(1 / 360)))
            limits = _open(0, rule.facing.spread / 2, 0, 180)
            factors.append(soft_range(off_course, *limits, rule.facing.fade) * self.tilted)
        return factors

    def _noise(self, rule: Rule) -> Floats:
        x, y = self.surface.axes(self.window)
        scale = self.surface.scale / rule.noise.size
        return fractal_noise(x * scale[0], y * scale[1], rule.noise.seed)

    def _mask(self, rule: Rule) -> Floats | None:
        masks = [self.fields.masks[rule.mask_image]] if rule.mask_image else []
        masks += [self.surface.attributes[rule.mask_attribute]] if rule.mask_attribute else []
        if not masks:
            return None
        mask = np.clip(np.prod([mask[self.window.slices] for mask in masks], axis=0), 0, 1)
        return 1 - mask if rule.invert_mask else mask


def _open(low: float, high: float, least: float, most: float) -> tuple[float | None, float | None]:
    """A limit at the end of its scale does not fade."""
    return (low if low > least else None), (high if high < most else None)
