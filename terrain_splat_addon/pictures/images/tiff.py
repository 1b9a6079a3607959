"""TIFF samples of any type, as stored.

Pillow parses the tags and decompresses. Its own assembly would cut 16-bit colour to 8 bits, divide by alpha, drop
Photoshop's fourth channel, and refuse float colour and 64-bit elevation.
"""

import io
import itertools
import struct
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import TiffImagePlugin, TiffTags

from . import pillow
from .picture import Picture, UnreadableError, checked_size, upright, upright_size

GREY, RGB = 1, 2
UNCOMPRESSED = 1
JPEG = (6, 7)
# These are none, LZW, Deflate (twice), PackBits, LZMA and Zstandard.
BYTE_COMPRESSIONS = (UNCOMPRESSED, 5, 8, 32946, 32773, 34925, 50000)
# Twice what Zstandard makes of zeros. A damaged header must not be given gigabytes.
BEST_COMPRESSION = 1 << 16
INTEGER_DIFFERENCES, FLOAT_DIFFERENCES = 2, 3
GEO_KEYS, NO_DATA = 34735, 42113
# Extra samples: associated and unassociated alpha.
ALPHAS = (1, 2)
# This is the subfile type of a mask at full size. Overviews may come before it.
MASK, MOST_DIRECTORIES = 4, 32

Directory = TiffImagePlugin.ImageFileDirectory_v2


def size(file: BinaryIO) -> tuple[int, int]:
    tags = _directory(file).named()
    return upright_size(*_size(tags), tags.get("Orientation", 1))


def read(file: BinaryIO) -> Picture:
    directory = _directory(file)
    tags = directory.named()
    width, height = _size(tags)
    bits = tags.get("BitsPerSample", (1,))[0]
    compression = tags.get("Compression", UNCOMPRESSED)
    if bits % 8 or tags.get("PhotometricInterpretation") not in (GREY, RGB) or compression in JPEG:
        return pillow.read(file)
    if compression not in BYTE_COMPRESSIONS:
        raise UnreadableError(f"TIFF compression {compression} is not supported; save it with LZW or Deflate")
    channels = tags.get("SamplesPerPixel", 1)
    if channels > 4:
        raise UnreadableError(f"the picture has {channels} channels; the most is 4")
    kind = {2: "i", 3: "f"}.get(tags.get("SampleFormat", (1,))[0], "u")
    stored = np.dtype(f"{'<' if directory.prefix == b'II' else '>'}{kind}{bits // 8}")
    if height * width * channels * stored.itemsize > BEST_COMPRESSION * file.seek(0, io.SEEK_END):
        raise EOFError("it is far too short for its size")
    pixels = np.empty((height, width, channels), np.float32 if kind == "f" else stored.newbyteorder("="))
    _fill(pixels, file, tags, stored)
    orientation = tags.get("Orientation", 1)
    georeferenced = GEO_KEYS in directory
    holes = _holes(pixels, file, directory) if georeferenced else None
    if holes is not None:
        holes = upright(holes, orientation)
    no_data = float(directory[NO_DATA].replace(",", ".")) if NO_DATA in directory else None
    if no_data is not None and kind == "f":
        no_data = float(np.float32(no_data))
    return Picture(upright(pixels, orientation), no_data=no_data, georeferenced=georeferenced, holes=holes)


def _holes(pixels: NDArray, file: BinaryIO, directory: Directory) -> NDArray[np.bool_] | None:
    """Where the alpha is zero, or the mask that GDAL stores as a further picture of one bit a pixel."""
    if directory.named().get("ExtraSamples", (0,))[-1] in ALPHAS:
        return pixels[..., -1] == 0
    height, width, _ = pixels.shape
    further = _directory(file)
    for _ in range(MOST_DIRECTORIES):
        if not further.next:
            break
        file.seek(further.next)
        further.load(file)
        tags = further.named()
        if tags.get("NewSubfileType") == MASK and tags.get("BitsPerSample", (1,)) == (1,):
            packed = np.empty((height, -(-width // 8), 1), np.uint8)
            if "TileWidth" in tags:
                tags["TileWidth"] //= 8
            _fill(packed, file, tags, packed.dtype)
            return np.unpackbits(packed[..., 0], axis=1, count=width) == 0
    return None


def _directory(file: BinaryIO) -> Directory:
    file.seek(0)
    header = file.read(16)
    directory = Directory(header if header[2:3] == b"+" else header[:8])
    file.seek(directory.next)
    directory.load(file)
    return directory


def _size(tags: dict[str, Any]) -> tuple[int, int]:
    if "ImageLength" not in tags:
        raise EOFError("its header is missing")
    return checked_size(tags["ImageWidth"], tags["ImageLength"])


def _fill(pixels: NDArray, file: BinaryIO, tags: dict[str, Any], stored: np.dtype) -> None:
    """Copy in each strip or tile."""
    height, width, channels = pixels.shape
    part = "Tile" if "TileOffsets" in tags else "Strip"
    columns, rows = checked_size(
        tags.get("TileWidth", width), tags.get("TileLength", min(height, tags.get("RowsPerStrip", height)))
    )
    depth = 1 if tags.get("PlanarConfiguration") == 2 else channels
    corners = itertools.product(range(0, channels, depth), range(0, height, rows), range(0, width, columns))
    spans = zip(tags[f"{part}Offsets"], tags[f"{part}ByteCounts"], strict=True)
    for (channel, top, left), (offset, count) in zip(corners, spans, strict=True):
        file.seek(offset)
        if len(data := file.read(count)) < count:
            raise EOFError("its pixels end early")
        target = pixels[top : top + rows, left : left + columns, channel : channel + depth]
        shape = len(target), columns * depth * stored.itemsize
        plain = _decompressed(data, tags.get("Compression", UNCOMPRESSED), shape)
        target[:] = _samples(plain, stored, depth, tags.get("Predictor"))[:, : target.shape[1]]


def _decompressed(data: bytes, compression: int, shape: tuple[int, int]) -> NDArray[np.uint8]:
    """Rows of bytes, by presenting `data` to Pillow as the one strip of an 8-bit grey TIFF."""
    if compression == UNCOMPRESSED:
        return np.frombuffer(data, np.uint8, shape[0] * shape[1]).reshape(shape)
    if shape[0] * shape[1] > BEST_COMPRESSION * len(data):
        raise EOFError("a strip or tile is far too short for its size")
    # Width, height, bits, compression, photometric interpretation, and the strip's offset and length.
    tags = {256: shape[1], 257: shape[0], 258: 8, 259: compression, 262: GREY, 273: 98, 279: len(data)}
    entries = b"".join(struct.pack("<HHII", tag, TiffTags.LONG, 1, value) for tag, value in tags.items())
    header = b"II*\0" + struct.pack("<IH", 8, len(tags)) + entries + bytes(4)
    with pillow.opened(io.BytesIO(header + data)) as image:
        return np.asarray(image)


def _samples(rows: NDArray[np.uint8], stored: np.dtype, depth: int, predictor: int | None) -> NDArray:
    """Rows of bytes as [row, column, channel], with the predictor undone."""
    shape = len(rows), -1, depth
    if predictor == FLOAT_DIFFERENCES:
        # A row holds all of its samples' first bytes, then all of their second bytes, and so on.
        planes = rows.reshape(shape).cumsum(axis=1, dtype=np.uint8).reshape(len(rows), stored.itemsize, -1)
        return np.ascontiguousarray(planes.swapaxes(1, 2)).view(stored.newbyteorder(">")).reshape(shape)
    if predictor == INTEGER_DIFFERENCES:
        differences = rows.view(f"{stored.str[0]}u{stored.itemsize}").reshape(shape)
        return differences.cumsum(axis=1, dtype=f"u{stored.itemsize}").view(stored.newbyteorder("="))
    return rows.view(stored).reshape(shape)
