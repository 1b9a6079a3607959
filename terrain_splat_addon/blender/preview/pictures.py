"""The preview's images. They are caches: filled from arrays, and packed only when the file is saved."""

import bpy
import numpy as np
from numpy.typing import NDArray

# Marks an image as ours. It is a fingerprint of the content, or empty for an image that is written again and again.
_KEY = "terrain_splat_content"


def is_ours(image: bpy.types.Image) -> bool:
    return _KEY in image


def find(key: str) -> bpy.types.Image | None:
    """Return an image with this content.

    Terrains share these, and one that undo or autosave brought back blank is no use.
    """
    for image in bpy.data.images:
        if image.get(_KEY) == key and not image.library and (image.is_dirty or image.packed_file):
            return image
    return None


def create(name: str, pixels: NDArray, *, srgb: bool, key: str = "") -> bpy.types.Image:
    """Make an image from [row, column, 4] of bytes or floats."""
    rows, columns, _ = pixels.shape
    image = bpy.data.images.new(
        f".Terrain Splat {name}", columns, rows, alpha=True, float_buffer=pixels.dtype.kind == "f", is_data=not srgb
    )
    image.alpha_mode = "CHANNEL_PACKED"
    image[_KEY] = key
    _upload(image, pixels)
    return image


def rewritten(image: bpy.types.Image | None, name: str, pixels: NDArray, *, srgb: bool) -> bpy.types.Image:
    """Return `image` with these pixels, or a new one if they do not fit it."""
    fits = image and tuple(image.size) == pixels.shape[1::-1] and image.is_float == (pixels.dtype.kind == "f")
    if image is None or image.library or not fits:
        return create(name, pixels, srgb=srgb)
    _upload(image, pixels)
    return image


def _upload(image: bpy.types.Image, pixels: NDArray) -> None:
    floats = pixels if pixels.dtype.kind == "f" else np.multiply(pixels, np.float32(1 / 255), order="C")
    image.pixels.foreach_set(floats.ravel())


def remove_unused() -> None:
    for image in [image for image in bpy.data.images if is_ours(image) and not image.users]:
        bpy.data.images.remove(image)


def pack_all() -> None:
    for image in bpy.data.images:
        if is_ours(image) and image.is_dirty and image.users:
            image.pack()
