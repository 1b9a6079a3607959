"""PNG, JPEG, TGA, DDS and the other formats that Pillow decodes."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageFile

from .picture import Picture, UnreadableError, checked_size, upright, upright_size


def size(file: BinaryIO) -> tuple[int, int]:
    with opened(file) as image:
        return upright_size(*image.size, _orientation(image))


def read(file: BinaryIO) -> Picture:
    with opened(file) as image:
        checked_size(*image.size)
        orientation = _orientation(image)
        layout = image.tile[0].args if image.format == "PNG" else None
        if layout in ("RGB;16B", "RGBA;16B", "LA;16B"):
            return Picture(upright(_deep_png(file, str(layout)), orientation))
        if image.mode == "P":
            colors = image.convert("RGBA" if image.has_transparency_data else "RGB")
            return Picture(upright(np.asarray(colors), orientation), upright(np.asarray(image), orientation))
        plain = {"1": "L", "PA": "RGBA", "CMYK": "RGB", "YCbCr": "RGB", "LAB": "RGB"}.get(image.mode)
        return Picture(upright(np.atleast_3d(np.asarray(image.convert(plain) if plain else image)), orientation))


def _orientation(image: ImageFile.ImageFile) -> int:
    """Read the EXIF data before the pixels; `getexif` would decode a whole PNG. Pillow turns a TIFF itself."""
    exif = Image.Exif()
    try:
        exif.load(image.info.get("exif", b""))
        return exif.get(ExifTags.Base.Orientation, 1)
    except (SyntaxError, struct.error):
        return 1


@contextmanager
def opened(file: BinaryIO) -> Iterator[ImageFile.ImageFile]:
    """Open the picture without decoding it, and without Pillow's own size limit, which is lower than ours."""
    file.seek(0)
    reader = _reader(file.read(2))
    file.seek(0)
    try:
        image = reader(file)
    except SyntaxError as error:
        raise UnreadableError(
            "the file is truncated or is not a PNG, JPEG, TGA, TIFF, DDS, EXR, BMP, WebP or PSD picture"
        ) from error
    limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
    try:
        yield image
    finally:
        Image.MAX_IMAGE_PIXELS = limit


def _reader(signature: bytes) -> type[ImageFile.ImageFile]:
    """TGA has no signature. `Image.open` would import between five and fifty plug-ins."""
    reader: type[ImageFile.ImageFile]
    match signature:
        case b"\x89P":
            from PIL.PngImagePlugin import PngImageFile as reader
        case b"\xff\xd8":
            from PIL.JpegImagePlugin import JpegImageFile as reader
        case b"BM":
            from PIL.BmpImagePlugin import BmpImageFile as reader
        case b"DD":
            from PIL.DdsImagePlugin import DdsImageFile as reader
        case b"RI":
            from PIL.WebPImagePlugin import WebPImageFile as reader
        case b"II" | b"MM":
            from PIL.TiffImagePlugin import TiffImageFile as reader
        case _:
            from PIL.TgaImagePlugin import TgaImageFile as reader
    return reader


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
