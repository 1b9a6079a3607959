"""Single pictures, for stages and baked maps, as 2D textures with mips."""

import math

import numpy as np

from ...base.cache import Cache
from ...pictures.codecs.encode import decode_mips, encode_texture
from ...pictures.codecs.formats import Texture
from ...pictures.images.color import Bytes, rgba_planes
from ...pictures.images.read import in_memory, read_image
from ...pictures.images.resample import Shape, mip_chain, resize_stored
from ...pictures.images.source import ImageSource
from ...terrain.model.export_settings import ExportSettings
from . import colors
from .encoded import Encoded, cached
from .targets import CODECS, color_format

MAX_SIZE = 4096


def encode_picture(
    picture: ImageSource | Bytes, *, srgb: bool, target: str, settings: ExportSettings, cache: Cache | None, wrap: bool
) -> Texture:
    """Encode a file, or pixels as [row, column, channel]. It gets mips even where the layers have none."""
    loaded = in_memory(picture) if isinstance(picture, ImageSource) else picture

    def encode() -> Encoded:
        pixels = read_image(loaded) if isinstance(loaded, ImageSource) else np.atleast_3d(loaded)
        shape = shipped_shape((pixels.shape[0], pixels.shape[1]), CODECS[target])
        planes = resize_stored(pixels, lambda strip: rgba_planes(strip, srgb), shape, wrap=wrap)
        mips = [colors.packed(mip, srgb=srgb) for mip in mip_chain(planes)]
        pixel_format = color_format(target, settings, srgb=srgb, alpha=bool(mips[0][..., 3].min() < 255))
        return Encoded(encode_texture(mips, pixel_format, settings.effort), {})

    widest_format = color_format(target, settings, srgb=srgb, alpha=True)
    return cached(cache, widest_format, ("picture", loaded, wrap, settings.effort), encode).texture


def stage_levels(
    source: ImageSource,
    *,
    srgb: bool,
    target: str = "raw",
    wrap: bool = True,
    settings: ExportSettings | None = None,
    cache: Cache | None = None,
) -> list[Bytes]:
    """Return a stage texture's mips as the GPU sees them, each [row, column, 4]."""
    settings = settings or ExportSettings()
    return decode_mips(encode_picture(source, srgb=srgb, target=target, settings=settings, cache=cache, wrap=wrap))


def shipped_shape(shape: Shape, codec: str) -> Shape:
    """Unity takes compressed mips only at powers of two, which also suits WebGL's whole blocks. PVRTC is square."""
    if codec == "raw":
        scale = min(1, MAX_SIZE / max(shape))
        height, width = (max(1, round(side * scale)) for side in shape)
    else:
        height, width = (min(MAX_SIZE, max(8, 1 << round(math.log2(side)))) for side in shape)
    return (max(height, width),) * 2 if codec == "pvrtc" else (height, width)
