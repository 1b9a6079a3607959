"""What a terrain costs a phone, beside a classic shader that reads every layer."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...pictures.codecs.formats import PixelFormat
from ...pictures.images.resample import mip_shapes
from ...terrain.model.layer import Layer
from ...terrain.model.spec import TerrainSpec
from ...terrain.weights.grid import Shape
from ..control.solution import control_mip_shapes, index_bits, index_channels, weight_channels
from ..control.variant_table import index_count
from ..layers.targets import color_format, normal_format
from ..maps import MAPS
from ..tiles.cutting import Tiling


@dataclass(frozen=True)
class Cost:
    fetches: int
    classic_fetches: int
    # The stages add this many of `fetches`.
    stage_fetches: int
    control_bytes: int
    classic_control_bytes: int
    array_bytes: int

    @property
    def gpu_bytes(self) -> int:
        return self.control_bytes + self.array_bytes

    @property
    def classic_gpu_bytes(self) -> int:
        return self.classic_control_bytes + self.array_bytes


def estimate(
    spec: TerrainSpec,
    control_shape: Shape,
    layers: Sequence[Layer],
    target: str | None = None,
    *,
    painted: frozenset[str] = frozenset(),
    indices: int = 0,
) -> Cost:
    """Estimate the cost of the shipped `layers`, by default on the first target. Other pictures add no bytes.

    `indices` is how many things the index map names, if that is known yet.
    """
    settings = spec.export
    target = target or spec.export.targets[0]
    arrays = 2 if settings.normals else 1
    cliffs = sum(layer.cliff for layer in layers)
    stage_fetches = sum(stage.reads_texture for stage in spec.active_stages)
    map_fetches = sum(each.near for each in MAPS if each.wanted(spec, painted))
    weight_maps = -(-len(layers) // 4)

    tiling = Tiling(*settings.tiles)
    shapes = control_mip_shapes(tiling.tile_shape(control_shape), settings.control_mips)
    texels = tiling.columns * tiling.rows * sum(rows * columns for rows, columns in shapes)
    bits = index_bits(indices or index_count(spec, layers))
    texel_bytes = index_channels(settings.slots, bits) + weight_channels(settings.slots)

    def layer_bytes(pixel_format: PixelFormat) -> int:
        sizes = mip_shapes((settings.layer_size, settings.layer_size))[: None if settings.mips else 1]
        return sum(pixel_format.image_bytes(*size) for size in sizes)

    per_layer = layer_bytes(color_format(target, settings, srgb=True, alpha=spec.shading.reads_heights))
    per_layer += layer_bytes(normal_format(target, settings)) if settings.normals else 0
    return Cost(
        fetches=2 + settings.slots * arrays + stage_fetches + map_fetches,
        classic_fetches=weight_maps + (len(layers) + 2 * cliffs) * arrays + stage_fetches + map_fetches,
        stage_fetches=stage_fetches,
        control_bytes=texels * texel_bytes,
        classic_control_bytes=texels * 4 * weight_maps,
        array_bytes=len(layers) * per_layer,
    )
