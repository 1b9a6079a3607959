"""The first level of a DDS file. Pillow decodes the blocks, but knows few of the names that each kind goes by."""

import io
import struct
from typing import BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import pillow
from .picture import Picture, checked_size

# Height, width, then the pixel format: flags, four characters, bits per pixel, and the masks of R, G, B and A.
HEADER = struct.Struct("<12x2I60xI4s5I20x")
DX10_HEADER = struct.Struct("<I16x")
FOUR_CHARACTERS_AT = 84
HAS_ALPHA, ALPHA_ONLY, NAMED, RGB, LUMINANCE = 0x1, 0x2, 0x4, 0x40, 0x20000


class Blocks(NamedTuple):
    # Every version of Pillow knows the blocks by this name.
    name: bytes
    signed: bool = False


class Samples(NamedTuple):
    dtype: str
    channels: int
    # The channels that we return lie at these positions in a pixel.
    order: tuple[int, ...] = ()


class Masks(NamedTuple):
    bits: int
    masks: tuple[int, ...]


Kind = Blocks | Samples | Masks

# Each kind has DXGI numbers, with the typeless and sRGB twins, and older names and Direct3D 9 numbers.
_NAMES: dict[Kind, tuple[int | bytes, ...]] = {
    Blocks(b"DXT1"): (70, 71, 72),
    Blocks(b"DXT3"): (73, 74, 75, b"DXT2"),
    Blocks(b"DXT5"): (76, 77, 78, b"DXT4", b"RXGB"),
    Blocks(b"ATI1"): (79, 80, b"BC4U"),
    Blocks(b"ATI1", signed=True): (81, b"BC4S"),
    Blocks(b"ATI2"): (82, 83, b"BC5U"),
    Blocks(b"ATI2", signed=True): (84, b"BC5S"),
    Samples("u1", 4): (27, 28, 29),
    Samples("u1", 4, (2, 1, 0, 3)): (87, 90, 91),
    Samples("u1", 4, (2, 1, 0)): (88, 92, 93),
    Samples("u1", 2): (48, 49),
    Samples("u1", 1): (60, 61, 65),
    Samples("i1", 4): (31,),
    Samples("i1", 2): (51,),
    Samples("<u2", 4): (11, bytes([36, 0, 0, 0])),
    Samples("<u2", 2): (35,),
    Samples("<u2", 1): (56,),
    Samples("<f2", 4): (10, bytes([113, 0, 0, 0])),
    Samples("<f2", 1): (54, bytes([111, 0, 0, 0])),
    Samples("<f4", 4): (2, bytes([116, 0, 0, 0])),
    Samples("<f4", 1): (41, bytes([114, 0, 0, 0])),
    Masks(16, (0xF800, 0x7E0, 0x1F)): (85,),
    Masks(16, (0x7C00, 0x3E0, 0x1F, 0x8000)): (86,),
    Masks(16, (0xF00, 0xF0, 0xF, 0xF000)): (115,),
    Masks(32, (0x3FF, 0xFFC00, 0x3FF00000, 0xC0000000)): (24,),
}
KINDS = {name: kind for kind, names in _NAMES.items() for name in names}


def size(file: BinaryIO) -> tuple[int, int]:
    height, width, *_ = HEADER.unpack(file.read(HEADER.size))
    return checked_size(width, height)


def read(file: BinaryIO) -> Picture:
    header = file.read(HEADER.size)
    height, width, flags, name, bits, *masks = HEADER.unpack(header)
    checked_size(width, height)
    if flags & NAMED:
        kind = KINDS.get(DX10_HEADER.unpack(file.read(DX10_HEADER.size))[0] if name == b"DX10" else name)
    else:
        kind = _masks(flags, bits, masks)
    if kind is None:
        return pillow.read(file)
    if isinstance(kind, Blocks):
        renamed = header[:FOUR_CHARACTERS_AT] + kind.name + header[FOUR_CHARACTERS_AT + 4 :]
        return pillow.read(io.BytesIO(renamed + (_unsigned(file.read()) if kind.signed else file.read())))
    pixels = _samples(file, kind, width * height) if isinstance(kind, Samples) else _masked(file, kind, width * height)
    return Picture(pixels.reshape(height, width, -1))


def _masks(flags: int, bits: int, masks: list[int]) -> Masks | None:
    if bits not in (8, 16, 24, 32) or not flags & (RGB | LUMINANCE | ALPHA_ONLY):
        return None
    red, green, blue, alpha = masks
    if bits == 8 and flags & (LUMINANCE | ALPHA_ONLY) and not flags & HAS_ALPHA:
        return Masks(8, (0xFF,))
    # Some writers, Pillow among them, give masks that lie outside the pixel.
    if bits == 16 and flags & LUMINANCE:
        return Masks(16, (0xFF, 0xFF00) if flags & HAS_ALPHA else (0xFFFF,))
    color = (red, green, blue) if flags & RGB and (green or blue) else (red,)
    return Masks(bits, (*color, alpha) if flags & HAS_ALPHA and alpha else color)


def _unsigned(blocks: bytes) -> bytes:
    """Each channel's 8 bytes start with its two end points."""
    halves = np.frombuffer(blocks, np.uint8).reshape(-1, 8).copy()
    halves[:, :2] ^= 0x80
    return halves.tobytes()


def _samples(file: BinaryIO, kind: Samples, pixel_count: int) -> NDArray:
    stored = np.dtype(kind.dtype)
    samples = np.frombuffer(
        file.read(pixel_count * kind.channels * stored.itemsize), stored, pixel_count * kind.channels
    )
    pixels = samples.reshape(pixel_count, kind.channels)[:, kind.order or slice(None)]
    if stored.kind == "i":
        pixels = pixels.view(np.uint8) ^ 0x80
    if kind.channels == 2:
        # Red and green, and not grey and alpha.
        pixels = np.pad(pixels, ((0, 0), (0, 1)))
    return np.ascontiguousarray(pixels, np.float32 if stored.kind == "f" else None)


def _masked(file: BinaryIO, kind: Masks, pixel_count: int) -> NDArray:
    stored = _samples(file, Samples("u1", 1), pixel_count * kind.bits // 8).reshape(pixel_count, -1)
    words = np.pad(stored, ((0, 0), (0, 4 - kind.bits // 8))).view("<u4")[:, 0]
    dtype = np.uint16 if max(mask.bit_count() for mask in kind.masks) > 8 else np.uint8
    pixels = np.zeros((pixel_count, len(kind.masks)), dtype)
    for channel, mask in enumerate(kind.masks):
        if mask:
            pixels[:, channel] = np.rint((words & np.uint32(mask)) * (np.iinfo(dtype).max / mask))
    return pixels
