"""Bake the terrain's colour as it looks from afar, tint and stages included."""

import math
from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...base.cache import Cache
from ...pictures.codecs.encode import decode_image
from ...pictures.codecs.formats import Texture
from ...pictures.images.color import Bytes, Floats, linear_to_srgb, to_bytes, to_linear, to_unit
from ...pictures.images.resample import resample_texels
from ...terrain.ground.mesh import MeshAttribute
from ...terrain.ground.raster import Raster
from ...terrain.model.stage import Stage
from ...terrain.snapshot import TerrainSnapshot
from ...terrain.weights.grid import Shape
from ...terrain.weights.resample import resampled
from ..layers.pictures import encode_picture, stage_levels
from ..package import Package
from ..shader.cascade import combine
from .map import Map
from .tint import at_texels, tint_of

# The loaders switch to this map at the distance where one of its pixels covers about this many of the screen's.
_SCREEN_PIXELS_AT_SWITCH = 1


class LayerMean(NamedTuple):
    """This is what the shader reads of a layer from afar, with the layer's tint and height offset."""

    color: Floats
    height: float


def layer_means(package: Package) -> dict[int, LayerMean]:
    arrays = package.layer_set.arrays[package.settings.targets[0]]
    means = {}
    for position, (layer, figures) in enumerate(zip(package.layers, arrays.layers, strict=True)):
        height = arrays.finish.left_to_shader(layer).height_offset
        if arrays.finish.with_height:
            height += decode_image(arrays.albedo, len(arrays.albedo.mips) - 1, position)[..., 3].mean() / 255
        means[layer.id] = LayerMean(np.multiply(figures.mean_color, layer.tint), min(max(height, 0), 1))
    return means


def _textures(package: Package, target: str) -> list[Texture]:
    settings = package.settings
    shape = package.tiling.joined((package.color_map_side, package.color_map_side))
    baked = bake_color_map(package.snapshot, layer_means(package), tint_of(package), shape, package.cache)
    parts = (np.ascontiguousarray(baked[tile.window(shape).slices]) for tile in package.tiling.tiles())
    return [
        encode_picture(part, srgb=True, target=target, settings=settings, cache=package.cache, wrap=False)
        for part in parts
    ]


MAP = Map(
    name="color_map",
    place="tile",
    srgb=True,
    near=False,
    far=True,
    make=_textures,
    wanted=lambda spec, _: spec.export.color_map != 0,
)


def bake_color_map(
    snapshot: TerrainSnapshot, means: Mapping[int, LayerMean], tint: Floats | None, shape: Shape, cache: Cache | None
) -> Bytes:
    """Return sRGB [row, column, 3] whose outermost pixel centres lie on the edges. `means` goes by layer id."""
    color = resample_texels(_blended(snapshot, means, shape), shape)
    if tint is not None:
        color *= at_texels(tint, shape)
    if stages := snapshot.spec.active_stages:
        vertices = _Vertices(snapshot, shape)
        result = np.concatenate([color, np.ones((1, *shape), np.float32)])
        for stage in stages:
            constant = np.array(stage.constant, np.float32)[:, None, None]
            arguments = {"previous": result, "constant": constant, "texture": constant, "vertex_color": constant}
            if stage.reads_texture:
                arguments["texture"] = _sampled(stage, vertices.coordinates(stage), cache)
            if stage.reads_vertex_color:
                arguments["vertex_color"] = vertices.vertex_colors()
            colors, alphas = ({name: value[part] for name, value in arguments.items()} for part in (slice(3), 3))
            result = np.empty_like(result)
            result[:3], result[3] = (np.clip(part, 0, 1) for part in combine(stage, colors, alphas))
        color = result[:3]
    return to_bytes(linear_to_srgb(np.moveaxis(color, 0, -1)))


def _blended(snapshot: TerrainSnapshot, means: Mapping[int, LayerMean], shape: Shape) -> Floats:
    """Blend the layers as `blend.glsl` does at the distance where the map takes over from it."""
    shading = snapshot.spec.shading
    weights = snapshot.weights
    texels_per_pixel = max(np.subtract(weights.shape, 1) / np.subtract(shape, 1)) / _SCREEN_PIXELS_AT_SWITCH
    crispness = shading.transition * min(max(1.5 - texels_per_pixel, 0), 1)
    sharpness = max(shading.sharpness if shading.height_blend else 0, crispness)
    if sharpness:
        # The shader filters the weights before it sharpens them, so an edge can be finer than a texel.
        weights = resampled(weights, (max(weights.shape[0], shape[0]), max(weights.shape[1], shape[1])))
    color = np.empty((3, *weights.shape), np.float32)
    for key, block in weights.blocks.items():
        layers = [means[layer_id] for layer_id in block.ids.tolist()]
        heights = np.array([layer.height for layer in layers], np.float32)[:, None, None]
        fractions = block.fractions()
        shares = fractions * np.exp2(np.float32(sharpness) * heights + np.float32(crispness) * fractions)
        total = np.tensordot([layer.color for layer in layers], shares, (0, 0))
        color[:, *weights.block_window(key).slices] = total / shares.sum(axis=0)
    return color


class _Vertices:
    """This gives each pixel what the vertex shader would. A terrain with no mesh has its coordinates as UVs."""

    def __init__(self, snapshot: TerrainSnapshot, shape: Shape) -> None:
        self.snapshot = snapshot
        self.shape = shape
        u, v = np.meshgrid(np.linspace(0, 1, shape[1]), np.linspace(1, 0, shape[0]))
        self.terrain = np.stack([u, v])

    @cached_property
    def _raster(self) -> Raster:
        assert self.snapshot.mesh
        return self.snapshot.mesh.raster(self.snapshot.spec.rect, self.shape)

    def _interpolated(self, attribute: MeshAttribute) -> Floats:
        return self._raster.sample(attribute.corners, attribute.values)

    def vertex_colors(self) -> Floats:
        mesh = self.snapshot.mesh
        return self._interpolated(mesh.colors) if mesh and mesh.colors else np.ones((4, 1, 1), np.float32)

    def coordinates(self, stage: Stage) -> np.ndarray:
        snapshot = self.snapshot
        rect = self.snapshot.spec.rect
        if stage.coordinates == "uv" and snapshot.mesh:
            return self._interpolated(snapshot.mesh.uv_maps[stage.uv_map])
        if stage.coordinates != "world":
            return self.terrain
        x, y = rect.x_min + self.terrain[0] * rect.width, rect.y_min + self.terrain[1] * rect.depth
        z = resample_texels(snapshot.heightmap, self.shape)
        return np.stack([row[0] * x + row[1] * y + row[2] * z + row[3] for row in snapshot.matrix[:2]])


def _sampled(stage: Stage, coordinates: np.ndarray, cache: Cache | None) -> Floats:
    """Return the stage's texture as [channel, row, column], from the mip whose pixels match the map's."""
    assert stage.texture
    srgb = stage.color_space == "srgb"
    mips = stage_levels(stage.texture, srgb=srgb, wrap=stage.wrap == "repeat", cache=cache)
    u, v = coordinates[0] * stage.scale[0] + stage.offset[0], 1 - coordinates[1] * stage.scale[1] - stage.offset[1]
    height, width = mips[0].shape[:2]
    footprint = max(np.median(np.hypot(np.diff(u, axis=a) * width, np.diff(v, axis=a) * height)) for a in (0, 1))
    pixels = mips[min(round(math.log2(max(footprint, 1))), len(mips) - 1)]
    planes = np.moveaxis(to_unit(pixels), -1, 0).copy()
    if srgb:
        planes[:3] = np.moveaxis(to_linear(pixels[..., :3]), -1, 0)
    result = np.zeros((4, *u.shape), np.float32)
    for rows, row_share in _taps(v, pixels.shape[0], stage):
        for columns, column_share in _taps(u, pixels.shape[1], stage):
            result += planes[:, rows, columns] * (row_share * column_share)
    return result


def _taps(coordinate: np.ndarray, size: int, stage: Stage) -> list[tuple[np.ndarray, Floats]]:
    position = coordinate * size - 0.5
    before = np.floor(position)
    share = (position - before).astype(np.float32)
    share = np.rint(share) if stage.filter == "nearest" else share

    def wrapped(index: np.ndarray) -> np.ndarray:
        if stage.wrap == "mirror":
            return np.minimum(index % (2 * size), (-1 - index) % (2 * size))
        return index % size if stage.wrap == "repeat" else np.clip(index, 0, size - 1)

    return [(wrapped(before.astype(np.intp)), 1 - share), (wrapped(before.astype(np.intp) + 1), share)]
