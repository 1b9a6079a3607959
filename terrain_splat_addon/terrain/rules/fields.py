"""What rules read that needs the whole terrain."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np

from ...errors import TerrainError
from ..ground.surface import Floats, Surface, slope_degrees
from ..level.surfaces import MemberSurface
from ..model.layer import Layer
from ..model.rule import Near, Noise, Rule
from ..weights.grid import BLOCK, Window
from .evenness import PushLimit
from .masks import attribute_key, coverage_by_masks, read_mask
from .near import beyond_edge
from .noise import FractalNoise
from .outline import Outline, from_points
from .ranges import soft_range

# This is a layer, with those of its rules that are being evaluated.
Ruled = tuple[Layer, tuple[Rule, ...]]


class Fields:
    """Each is worked out once. `outlines` has what the objects of `near` parts look like."""

    def __init__(self, surface: Surface, ruled: Sequence[Ruled], outlines: Mapping[Near, Outline]) -> None:
        self.surface = surface
        self._outlines = outlines
        for layer, rules in ruled:
            for rule in rules:
                self._check(layer, rule)
        self._rules = rules = tuple(rule for _, rules in ruled for rule in rules)
        pictures = {(rule.mask_image, rule.mask_channel) for rule in rules if rule.mask_image}
        self._pictures = {key: read_mask(key[0], surface.window.shape, key[1]) for key in pictures}
        radii = {rule.curvature.radius for rule in rules if rule.curvature.enabled}
        self.curvatures = {radius: self._curvature(radius) for radius in radii}
        self._noises: dict[tuple[Noise, bool], FractalNoise] = {}
        self._limits: dict[tuple[object, float], PushLimit] = {}

    def _check(self, layer: Layer, rule: Rule) -> None:
        if rule.mask_attribute and attribute_key(rule.mask_attribute, rule.mask_channel) not in self.surface.attributes:
            raise TerrainError(
                f"layer {layer.name!r} is masked by {rule.mask_attribute!r}, "
                "but the terrain has no vertex group or colour attribute of that name"
            )
        if rule.near.enabled and not rule.near.points and rule.near not in self._outlines:
            raise TerrainError(f"layer {layer.name!r}: near needs points, since only Blender has objects to follow")

    def bands(self) -> list[Window]:
        """Return rows of blocks, each small enough to stay in the processor's cache while every rule runs over it."""
        rows, columns = self.surface.window.shape
        return [Window(top, 0, min(top + BLOCK, rows), columns) for top in range(0, rows, BLOCK)]

    @cached_property
    def height(self) -> Floats:
        return self.surface.world_axis(2, self.surface.window)

    @cached_property
    def slope(self) -> Floats:
        return np.concatenate([slope_degrees(self.surface.world_normals(band)) for band in self.bands()])

    @cached_property
    def bearing(self) -> Floats:
        bearings = []
        for band in self.bands():
            normals = self.surface.world_normals(band)
            if (downward := normals[2] < 0).any():
                normals[:, downward] *= -1
            bearings.append(np.degrees(np.arctan2(normals[0], normals[1])))
        return np.concatenate(bearings)

    def noise(self, noise: Noise, *, in_world: bool = False) -> FractalNoise:
        """It moves with the terrain and its level or, `in_world`, runs on over others that are turned the same way."""
        if (noise, in_world) not in self._noises:
            surface = self.surface
            x, y = surface.axes(surface.window)
            across, up = -surface.inverse[:2, 3] if in_world else surface.level_offset[:2]
            x, y = x + across, y + up
            self._noises[noise, in_world] = FractalNoise(
                x * surface.scale[0] / noise.size, y * surface.scale[1] / noise.size, noise.seed
            )
        return self._noises[noise, in_world]

    def push_limit(self, part: str, rule: Rule) -> PushLimit:
        """Return the limit for the height, slope, curvature or bearing."""
        key = (rule.curvature.radius if part == "curvature" else part), rule.noise.size
        if key not in self._limits:
            surface = self.surface
            size = rule.noise.size
            if part == "curvature":
                limit = PushLimit.of(self.curvatures[rule.curvature.radius], surface, size)
            elif isinstance(surface, MemberSurface):
                # A lone terrain also limits the push by its whole range, on which two members could not agree.
                limit = PushLimit.in_level(lambda ground: Fields(ground, (), {})._pushed(part), surface, size)
            else:
                limit = PushLimit.of(self._pushed(part), surface, size)
            self._limits[key] = limit
        return self._limits[key]

    def _pushed(self, part: str) -> Floats:
        # Bearings leap from 180 to -180 on a plane that faces south.
        return np.abs(self.bearing) if part == "bearing" else getattr(self, part)

    def near(self, rule: Rule) -> Floats:
        return self._nears[rule.near, rule.noise]

    @cached_property
    def _nears(self) -> dict[tuple[Near, Noise], Floats]:
        return {
            (near, noise): self._near(near, noise)
            for near, noise in {(rule.near, rule.noise) for rule in self._rules if rule.near.enabled}
        }

    def _near(self, near: Near, noise: Noise) -> Floats:
        surface = self.surface
        texel = float(max(self.surface.texel_size))
        outline = self._outlines[near] if near in self._outlines else from_points(near.points, near.fill)
        # A narrower edge would show the texels as a staircase.
        fade = max(near.fade, 2 * texel)
        # Noise never cuts through a road, and is too gentle to split islands off it.
        furthest = noise.size / 4 if len(outline.borders) else min(noise.size / 4, near.distance)
        push = furthest * noise.amount if noise.enabled else 0
        x, y = surface.world_axis(0, surface.window), surface.world_axis(1, surface.window)
        beyond = beyond_edge(outline, near.distance, x, y, fade + push, texel)
        for band in self.bands():
            rows = beyond[band.slices]
            if push and rows.min() < fade / 2 + push:
                rows += self.noise(noise, in_world=True).rows(band.slices[0]).clip(-1, 1) * np.float32(push)
            rows[...] = soft_range(rows, (-math.inf, 0), fade, (-math.inf, math.inf))
        return beyond

    def mask(self, rule: Rule, window: Window) -> Floats | None:
        def read(channel: str) -> Iterator[Floats]:
            if rule.mask_image:
                yield self._pictures[rule.mask_image, channel][window.slices]
            if rule.mask_attribute:
                yield self.surface.attributes[attribute_key(rule.mask_attribute, channel)][window.slices]

        return coverage_by_masks(rule, self._rules, read)

    def _curvature(self, radius: float) -> Floats:
        """Return the height above the mean within `radius`, scaled so that a ridge with 45 degree sides gives 1."""
        surface = self.surface
        sides = zip(surface.texel_size, surface.window.shape, strict=True)
        reaches = [min(max(round(radius / texel_size), 1), side - 1) for texel_size, side in sides]
        wide = surface.widened(max(reaches))
        mean = wide.world_axis(2, wide.window)
        margin = (wide.window.bottom - surface.window.bottom) // 2
        for reach in reaches:
            # Odd reflection carries a slope on past the edge, so that edges do not look curved.
            padded = np.pad(mean, ((reach + 1, reach), (0, 0)), "reflect", reflect_type="odd")
            sums = np.cumsum(padded, axis=0, dtype=np.float64)
            mean = ((sums[2 * reach + 1 :] - sums[: -2 * reach - 1]) / (2 * reach + 1)).astype(np.float32).T
        mean = mean[surface.window.within(surface.window.grown(margin))]
        return np.clip((self.height - mean) * np.float32(4 / np.dot(reaches, surface.texel_size)), -1, 1)
