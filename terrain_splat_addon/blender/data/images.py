"""Between Blender's images and the model's picture sources."""

import os
import zlib
from collections.abc import Callable
from pathlib import Path

import bpy
import numpy as np

from ...errors import TerrainError
from ...pictures.images.archive import archive_of
from ...pictures.images.color import linear_to_srgb
from ...pictures.images.read import in_memory
from ...pictures.images.source import ImageSource, as_on_disk
from ...pictures.images.write import png_bytes

# Settings are read often, and each read would copy a packed file or encode unsaved pixels again.
_sources: dict[int, tuple[object, ImageSource]] = {}


def full_path(path: str | os.PathLike[str]) -> Path:
    """Resolve a path that may be relative to the .blend. `Path.resolve` raises on a link loop before Python 3.13."""
    return Path(os.path.realpath(bpy.path.abspath(os.fspath(path))))


def source_of(image: bpy.types.Image) -> ImageSource:
    """Return what the artist sees: unsaved pixels first, then packed bytes, then the file."""
    name = bpy.path.clean_name(image.name)
    if image.is_missing:
        # Blender's stand-in for an image of a lost library would pass for a black picture.
        return ImageSource(Path(bpy.path.abspath(image.library.filepath)) / name)
    if image.is_dirty or image.source == "GENERATED":
        pixels = _pixels(image)
        stamp = name, pixels.shape, image.colorspace_settings.is_data, zlib.crc32(pixels.data)
        return _remembered(image, stamp, lambda: ImageSource(Path(f"{name}.png"), _as_png(image, pixels)))
    if image.source != "FILE":
        raise TerrainError(f"image {image.name!r} is a {image.source.lower()} image; use a single picture")
    path = Path(os.path.normpath(bpy.path.abspath(image.filepath_raw, library=image.library)))
    if not (packed := image.packed_file):
        return ImageSource(as_on_disk(path))
    path = Path(path.name if image.filepath_raw else name)
    return _remembered(
        image, (path, packed.as_pointer(), packed.size), lambda: ImageSource(path, bytes(packed.data)[: packed.size])
    )


def _remembered(image: bpy.types.Image, stamp: object, make: Callable[[], ImageSource]) -> ImageSource:
    if _sources.get(image.session_uid, (None,))[0] != stamp:
        _sources[image.session_uid] = stamp, make()
    return _sources[image.session_uid][1]


def image_of(source: ImageSource, *, is_color: bool) -> bpy.types.Image:
    """Return the Blender image of a picture, loaded if it is not there yet. One with no file of its own is packed."""
    count = len(bpy.data.images)
    try:
        if source.data is not None or archive_of(source.path):
            image = _packed_image(in_memory(source))
        else:
            image = bpy.data.images.load(str(source.path), check_existing=True)
    except RuntimeError:
        raise TerrainError(f"{source}: Blender cannot open this picture") from None
    if len(bpy.data.images) > count:
        image.alpha_mode = "CHANNEL_PACKED"
        image.colorspace_settings.is_data = not is_color
    return image


def _packed_image(source: ImageSource) -> bpy.types.Image:
    assert source.data is not None
    for image in bpy.data.images:
        packed = image.packed_file
        alike = packed and packed.size == len(source.data) and not (image.library or image.is_dirty)
        if alike and source_of(image) == ImageSource(Path(source.path.name), source.data):
            return image
    image = bpy.data.images.new(source.path.name, 1, 1)
    image.pack(data=source.data, data_len=len(source.data))
    # This is where Unpack would put it.
    image.filepath_raw = f"//textures/{source.path.name}"
    image.source = "FILE"
    return image


def forget() -> None:
    _sources.clear()


def _pixels(image: bpy.types.Image) -> np.ndarray:
    width, height = image.size
    pixels = np.empty((height, width, image.channels), np.float32)
    image.pixels.foreach_get(pixels.ravel())
    return pixels


def _as_png(image: bpy.types.Image, pixels: np.ndarray) -> bytes:
    if image.is_float and not image.colorspace_settings.is_data:
        pixels[..., :3] = linear_to_srgb(np.clip(pixels[..., :3], 0, 1))
    return png_bytes(np.rint(np.clip(pixels[::-1], 0, 1) * 255).astype(np.uint8))
