"""PNG, JPEG, TGA, DDS and the other formats that Pillow decodes."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFile, UnidentifiedImageError

from .picture import Picture, UnreadableError, checked_size

# TGA has no signature, so it is tried last.
FORMATS = ("PNG", "JPEG", "BMP", "DDS", "TIFF", "WEBP", "TGA")


def size(file: BinaryIO) -> tuple[int, int]:
    with opened(file) as image:
        return checked_size(*image.size)


def read(file: BinaryIO) -> Picture:
    with opened(file) as image:
        checked_size(*image.size)
        layout = image.tile[0].args if image.format == "PNG" else None
        if layout in ("RGB;16B", "RGBA;16B", "LA;16B"):
            return Picture(_deep_png(file, str(layout)))
        if image.mode == "P":
            colors = image.convert("RGBA" if image.has_transparency_data else "RGB")
            return Picture(np.asarray(colors), palette_indices=np.asarray(image))
        plain = {"1": "L", "PA": "RGBA", "CMYK": "RGB", "YCbCr": "RGB", "LAB": "RGB"}.get(image.mode)
        return Picture(np.atleast_3d(np.asarray(image.convert(plain) if plain else image)))


@contextmanager
def opened(file: BinaryIO) -> Iterator[ImageFile.ImageFile]:
    """The picture, not yet decoded, and without Pillow's own size limit, which is lower than ours."""
    limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
    try:
        yield Image.open(file, formats=FORMATS)
    except UnidentifiedImageError as error:
        raise UnreadableError(
            "the file is truncated or is not a PNG, JPEG, TGA, TIFF, DDS, EXR, BMP or WebP picture"
        ) from error
    finally:
        Image.MAX_IMAGE_PIXELS = limit


def _deep_png(file: BinaryIO, layout: str) -> NDArray[np.uint16]:
    """Pillow keeps only the high byte of 16-bit colour. Told the opposite byte order, it keeps the low one."""

    def decoded_as(claimed: str) -> NDArray[np.uint8]:
        with opened(file) as image:
            image.tile = [tile._replace(args=claimed) for tile in image.tile]
            return np.asarray(image)

    if layout == "LA;16B":
        return decoded_as("RGBA").view(">u2").astype(np.uint16)
    pixels = decoded_as(layout).astype(np.uint16)
    pixels <<= 8
    pixels |= decoded_as(layout.replace("16B", "16L"))
    return pixels
