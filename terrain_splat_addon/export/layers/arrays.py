"""Layers as texture arrays: albedo with height, and normal with roughness."""

import dataclasses
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ...base.cache import Cache
from ...errors import naming
from ...pictures.codecs.encode import decode_image, decode_mips, encode_texture
from ...pictures.codecs.formats import Texture, array_texture
from ...pictures.images.color import Bytes, Floats
from ...pictures.images.read import in_memory
from ...pictures.images.resample import mip_chain, mip_shapes
from ...terrain.model.export_settings import ExportSettings
from ...terrain.model.layer import Color, Layer
from . import colors, normals, relief
from .convention import likely_convention, named_convention
from .encoded import Encoded, cached
from .finish import Finish, normals_need_height
from .notes import merged
from .sources import LayerSources, channel_of
from .targets import color_format, normal_format, normal_layout

# An array layer made of no picture is encoded at this size and repeated. It is the smallest PVRTC image.
FLAT_SIZE = 8


@dataclass(frozen=True)
class LayerFigures:
    """These figures say what became of one layer. The errors are the codec's, at the largest mip."""

    # This is measured on the sRGB colour, in dB.
    psnr: float
    # This is the mean angle in degrees; None without normals.
    normal_error: float | None
    # This is in linear light, graded, and without the tint even where that is baked.
    mean_color: Color
    notes: tuple[str, ...]


@dataclass(frozen=True)
class LayerArrays:
    albedo: Texture
    normal: Texture | None
    normal_layout: str
    # This is how many layers were not wholly in the cache.
    encoded: int
    layers: tuple[LayerFigures, ...]
    finish: Finish


@dataclass(frozen=True)
class LayerMips:
    """These are one layer's mips as the GPU sees them, each [row, column, 4]."""

    # sRGB colour, and height or 255.
    albedo: list[Bytes]
    # X, y, roughness and 255.
    normal: list[Bytes]


def build_arrays(
    layers: Sequence[Layer],
    settings: ExportSettings,
    target: str,
    *,
    finish: Finish,
    cache: Cache | None,
    progress: Callable[[float], None] | None = None,
) -> LayerArrays:
    albedos = []
    surfaces = []
    figures = []
    encoded = 0
    for layer in layers:
        with naming(f"layer {layer.name!r}"):
            albedo = _albedo(finish.baked(layer), settings, target, finish, cache)
            surface = _normal(finish.baked(layer), settings, target, cache) if settings.normals else None
        parts = [part for part in (albedo, surface) if part]
        albedos.append(albedo.texture)
        surfaces += [surface.texture] if surface else []
        encoded += not all(part.from_cache for part in parts)
        figures.append(
            LayerFigures(
                albedo.figures["psnr"],
                surface.figures["error"] if surface else None,
                tuple(albedo.figures["mean_color"]),
                merged(change for part in parts for change in part.figures["changes"]),
            )
        )
        if progress:
            progress(len(figures) / len(layers))
    normal = array_texture(surfaces) if surfaces else None
    return LayerArrays(array_texture(albedos), normal, normal_layout(target), encoded, tuple(figures), finish)


def layer_mips(
    layer: Layer,
    settings: ExportSettings,
    *,
    finish: Finish,
    target: str = "raw",
    cache: Cache | None = None,
) -> LayerMips:
    """Decode what an export would ship of one layer. Where it ships no normals, they are flat."""
    if not settings.normals:
        layer = dataclasses.replace(layer, normal=None, roughness=None)
    with naming(f"layer {layer.name!r}"):
        albedo = _albedo(finish.baked(layer), settings, target, finish, cache)
        surface = _normal(finish.baked(layer), settings, target, cache)
    layout = normal_layout(target)
    return LayerMips(
        decode_mips(albedo.texture), [normals.unpacked(mip, layout) for mip in decode_mips(surface.texture)]
    )


def _albedo(layer: Layer, settings: ExportSettings, target: str, finish: Finish, cache: Cache | None) -> Encoded:
    pixel_format = color_format(target, settings, srgb=True, alpha=finish.with_height)
    channel = channel_of(layer, "height")
    albedo = layer.albedo and in_memory(layer.albedo)
    height = in_memory(layer.height) if layer.height and finish.with_height else None
    grade = layer.brightness, layer.saturation, layer.contrast

    def encode() -> Encoded:
        sources = LayerSources(settings.layer_size if albedo or height else FLAT_SIZE)
        original = sources.color(albedo, layer.color)
        planes = color = colors.graded(original, *grade)
        if finish.with_relief and albedo and not height:
            sources.changes.append(("{} derived from the albedo", "height"))
            planes = np.concatenate([color, relief.levelled(relief.derived(original), layer.levelling)])
        elif finish.with_height:
            levelling = layer.levelling if finish.with_relief else 0
            planes = np.concatenate([color, relief.levelled(sources.height(height, channel), levelling)])
        chain = _mips(_moved(planes, layer.offset), settings)
        mips = [colors.packed(_with_look(mip, layer), srgb=True) for mip in chain]
        texture = encode_texture(mips, pixel_format, settings.effort)
        figures = {
            "psnr": round(colors.psnr(mips[0][..., :3], decode_image(texture)[..., :3]), 2),
            "mean_color": color.mean(axis=(1, 2), dtype=np.float64).clip(0, 1).round(5).tolist(),
            "changes": sources.changes,
        }
        return Encoded(texture, figures)

    pictures = "albedo", albedo or layer.color, finish.with_height, finish.with_relief, height, height and channel
    inputs = *pictures, *_numbers(*grade, *layer.offset, layer.levelling, *layer.tint, layer.height_offset)
    return _at_layer_size(cached(cache, pixel_format, (*inputs, *_encoding(settings)), encode), settings)


def _normal(layer: Layer, settings: ExportSettings, target: str, cache: Cache | None) -> Encoded:
    pixel_format = normal_format(target, settings)
    layout = normal_layout(target)
    channel = channel_of(layer, "roughness")
    height_channel = channel_of(layer, "height")
    normal = layer.normal and in_memory(layer.normal)
    roughness = layer.roughness and in_memory(layer.roughness)
    height = in_memory(layer.height) if layer.height and settings.normals and normals_need_height(layer) else None

    def encode() -> Encoded:
        sources = LayerSources(settings.layer_size if normal or roughness or height else FLAT_SIZE)
        vectors = sources.normal(normal, layer.normal_convention, height, height_channel)
        planes = np.concatenate([vectors, sources.roughness(roughness, channel, invert=layer.invert_roughness)])
        chain = [
            (
                normals.strengthened(mip[:3], layer.normal_strength),
                normals.filtered_roughness(mip[:3], mip[3]) * np.float32(layer.roughness_scale),
            )
            for mip in _mips(_moved(planes, layer.offset), settings)
        ]
        texture = encode_texture([normals.packed(*mip, layout) for mip in chain], pixel_format, settings.effort)
        error = normals.mean_angle(chain[0][0], normals.unpacked(decode_image(texture), layout))
        return Encoded(texture, {"error": round(error, 2), "changes": sources.changes})

    inputs = (
        layout,
        normal,
        # The cache's key holds no file name, but the name can give the convention.
        normal and (layer.normal_convention, named_convention(normal.path), likely_convention(normal.path)),
        height,
        height and height_channel,
        roughness,
        roughness and (channel, layer.invert_roughness),
        *_numbers(*layer.offset, layer.normal_strength, layer.roughness_scale),
    )
    return _at_layer_size(cached(cache, pixel_format, (*inputs, *_encoding(settings)), encode), settings)


def _moved(planes: Floats, offset: tuple[float, float]) -> Floats:
    """Shift the picture by whole pixels, which blurs nothing."""
    right, up = (round(repeats * planes.shape[-1]) for repeats in offset)
    return np.roll(planes, (-up, right), axis=(1, 2)) if right or up else planes


def _with_look(mip: Floats, layer: Layer) -> Floats:
    """Apply the layer's look to one mip, as the shader applies it to what it fetches."""
    if layer.tint == (1, 1, 1) and not layer.height_offset:
        return mip
    tint = np.array(layer.tint, np.float32)[:, None, None]
    return np.concatenate([mip[:3].clip(0, 1) * tint, mip[3:] + np.float32(layer.height_offset)])


def _numbers(*values: float) -> list[float]:
    """A recipe's 0.3 and a .blend's, which has 32 bits, share a cache entry."""
    return np.array(values, np.float32).tolist()


def _mips(planes: Floats, settings: ExportSettings) -> list[Floats]:
    return mip_chain(planes) if settings.mips else [planes]


def _encoding(settings: ExportSettings) -> tuple[int, bool, str]:
    return settings.layer_size, settings.mips, settings.effort


def _at_layer_size(encoded: Encoded, settings: ExportSettings) -> Encoded:
    """Repeat the blocks of a flat layer over every mip."""
    texture = encoded.texture
    size = settings.layer_size
    if texture.width == size:
        return encoded
    blocks = texture.mips[0]
    lengths = [texture.format.image_bytes(*shape) for shape in mip_shapes((size, size))[: None if settings.mips else 1]]
    mips = tuple((blocks * -(-length // len(blocks)))[:length] for length in lengths)
    return encoded._replace(texture=Texture(texture.format, size, size, 0, mips))
