"""The merged picture of a Photoshop file, in its own precision. Pillow alone reads only 8 bits, and keeps the matte."""

import io
import struct
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from .picture import Picture, UnreadableError, checked_size

GREY, RGB = 1, 3
COLOR_CHANNELS = {GREY: 1, RGB: 3}
SAMPLE_TYPES = {8: "u1", 16: ">u2", 32: ">f4"}
UNCOMPRESSED, PACKBITS = 0, 1
# This is the image resource that says whether the file has a merged picture.
VERSION_INFO = 1057
# These are the blocks that mark the first spare channel of a 16-bit or 32-bit file as transparency.
_DEEP_TRANSPARENCY = b"Mt16", b"Mt32", b"Mtrn"


class Header(NamedTuple):
    # Version 2 is PSB, which has wider lengths.
    version: int
    channels: int
    height: int
    width: int
    depth: int
    mode: int


def size(file: BinaryIO) -> tuple[int, int]:
    header = _header(file)
    return header.width, header.height


def read(file: BinaryIO) -> Picture:
    header = _header(file)
    if header.mode not in COLOR_CHANNELS or header.depth not in SAMPLE_TYPES:
        raise UnreadableError("the Photoshop file is neither RGB nor greyscale; convert it with Image > Mode")
    _section(file, ">I")
    if not _has_merged_picture(_section(file, ">I")):
        raise UnreadableError("the Photoshop file holds only its layers; save it with Maximize Compatibility")
    length_format = ">Q" if header.version == 2 else ">I"
    transparent = _is_transparent(_section(file, length_format), length_format)
    colors = COLOR_CHANNELS[header.mode]
    pixels = np.moveaxis(_planes(file, header, min(header.channels, colors + 1)), 0, -1)
    return Picture(_without_matte(pixels) if transparent and header.channels > colors else pixels)


def _header(file: BinaryIO) -> Header:
    header = Header(*struct.unpack(">4xH6xHIIHH", file.read(26)))
    checked_size(header.width, header.height)
    return header


def _number(file: BinaryIO, number_format: str) -> Any:
    return struct.unpack(number_format, file.read(struct.calcsize(number_format)))[0]


def _section(file: BinaryIO, length_format: str) -> BinaryIO:
    length = _number(file, length_format)
    start = file.tell()
    if start + length > file.seek(0, io.SEEK_END):
        raise EOFError("a section runs past the end")
    file.seek(start)
    return io.BytesIO(file.read(length))


def _has_merged_picture(resources: BinaryIO) -> bool:
    while resources.read(4):
        kind = _number(resources, ">H")
        # The name with its length byte, and then the data, are each padded to an even length.
        resources.seek(_number(resources, "B") | 1, io.SEEK_CUR)
        length = _number(resources, ">I")
        data = resources.read(length + length % 2)
        if kind == VERSION_INFO:
            return bool(data[4])
    return True


def _is_transparent(layers: BinaryIO, length_format: str) -> bool:
    """Tell transparency from a spare channel. An 8-bit file marks it by a negative layer count."""
    if not layers.read(1):
        return False
    layers.seek(0)
    if _number(layers, length_format):
        return bool(_number(layers, ">h") < 0)
    blocks = layers.read()
    return any(signature + key in blocks for signature in (b"8BIM", b"8B64") for key in _DEEP_TRANSPARENCY)


def _planes(file: BinaryIO, header: Header, count: int) -> NDArray:
    sample = np.dtype(SAMPLE_TYPES[header.depth])
    rows = count * header.height
    row_bytes = header.width * sample.itemsize
    compression = _number(file, ">H")
    if compression == UNCOMPRESSED:
        data = file.read(rows * row_bytes)
    elif compression == PACKBITS:
        # Skip the table of each row's packed length.
        file.seek(header.channels * header.height * 2 * header.version, io.SEEK_CUR)
        data = Image.frombytes("L", (row_bytes, rows), file.read(), "packbits", "L").tobytes()
    else:
        raise NotImplementedError("a Photoshop file with a zipped merged picture")
    return np.frombuffer(data, sample).astype(sample.newbyteorder("=")).reshape(count, header.height, header.width)


def _without_matte(pixels: NDArray) -> NDArray:
    """Photoshop lays a transparent picture over white."""
    white = 1 if pixels.dtype.kind == "f" else np.iinfo(pixels.dtype).max
    alpha = pixels[..., -1:] / np.float32(white)
    color = (white - (white - pixels[..., :-1]) / np.where(alpha > 0, alpha, 1)).clip(0)
    pixels[..., :-1] = color if pixels.dtype.kind == "f" else color.round()
    return pixels
