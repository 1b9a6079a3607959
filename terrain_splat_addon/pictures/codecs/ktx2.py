"""The KTX2 container, without supercompression."""

import math
import struct

from ...errors import TerrainError
from .formats import FORMATS, PixelFormat, Texture

IDENTIFIER = b"\xabKTX 20\xbb\r\n\x1a\n"
HEADER = struct.Struct("<12s13I2Q")
LEVEL = struct.Struct("<3Q")
METADATA = {b"KTXorientation": b"rd", b"KTXwriter": b"Terrain Splat"}

# Numbers from the Khronos Data Format specification.
COLOR_MODELS = {"raw": 1, "bc7": 134, "etc2": 161, "astc": 162, "pvrtc": 164}
BT709, LINEAR_TRANSFER, SRGB_TRANSFER = 1, 1, 2
ETC2_COLOR, ALPHA, LINEAR_SAMPLE = 2, 15, 0x10


def ktx2_bytes(texture: Texture) -> bytes:
    descriptor = _descriptor(texture.format)
    metadata = _metadata()
    descriptor_at = HEADER.size + LEVEL.size * len(texture.mips)
    metadata_at = descriptor_at + len(descriptor)
    end = metadata_at + len(metadata)
    alignment = math.lcm(texture.format.block_bytes, 4)
    index: list[bytes] = []
    body: list[bytes] = []
    for mip in reversed(texture.mips):
        padding = -end % alignment
        index.insert(0, LEVEL.pack(end + padding, len(mip), len(mip)))
        body += bytes(padding), mip
        end += padding + len(mip)
    shape = texture.width, texture.height, 0, texture.layer_count, 1, len(texture.mips)
    sections = descriptor_at, len(descriptor), metadata_at, len(metadata), 0, 0
    header = HEADER.pack(IDENTIFIER, texture.format.vk_format, 1, *shape, 0, *sections)
    return b"".join([header, *index, descriptor, metadata, *body])


def read_ktx2(data: bytes) -> Texture:
    """Parse a file in one of our formats."""
    if len(data) < HEADER.size or not data.startswith(IDENTIFIER):
        raise TerrainError("not a KTX2 file")
    _, vk_format, _, width, height, depth, layers, faces, mip_count, supercompression, *_ = HEADER.unpack_from(data)
    pixel_format = next((each for each in FORMATS.values() if each.vk_format == vk_format), None)
    if pixel_format is None or depth or faces != 1 or supercompression or not 1 <= mip_count <= 32:
        raise TerrainError(f"a kind of KTX2 file that Terrain Splat does not write (vkFormat {vk_format})")
    if not width or not height:
        raise TerrainError(f"the KTX2 file is damaged: it is {width} x {height} px")
    index = data[HEADER.size :][: LEVEL.size * mip_count].ljust(LEVEL.size * mip_count, b"\0")
    mips = tuple(data[offset : offset + length] for offset, length, _ in LEVEL.iter_unpack(index))
    texture = Texture(pixel_format, width, height, layers, mips)
    for number, mip in enumerate(mips):
        if len(mip) != pixel_format.image_bytes(*texture.mip_size(number)) * max(1, layers):
            raise TerrainError(f"the KTX2 file is truncated or damaged at level {number}")
    return texture


def _descriptor(pixel_format: PixelFormat) -> bytes:
    if pixel_format.codec == "raw":
        channels = (0, 1, 2, ALPHA)[: pixel_format.channels]
        upper = 255
    elif pixel_format.codec == "etc2":
        channels = (ALPHA, ETC2_COLOR) if pixel_format.channels == 4 else (ETC2_COLOR,)
        upper = 0xFFFFFFFF
    else:
        channels = (0,)
        upper = 0xFFFFFFFF
    bits = pixel_format.block_bytes * 8 // len(channels)
    samples = b""
    for position, channel in enumerate(channels):
        qualifier = LINEAR_SAMPLE if pixel_format.srgb and channel == ALPHA else 0
        samples += struct.pack("<HBB8xI", position * bits, bits - 1, channel | qualifier, upper)
    color = COLOR_MODELS[pixel_format.codec], BT709, SRGB_TRANSFER if pixel_format.srgb else LINEAR_TRANSFER
    block = pixel_format.block_width - 1, pixel_format.block_height - 1, pixel_format.block_bytes
    return struct.pack("<I4xHH3Bx2B2xB7x", 28 + len(samples), 2, 24 + len(samples), *color, *block) + samples


def _metadata() -> bytes:
    pairs = [key + b"\0" + value + b"\0" for key, value in sorted(METADATA.items())]
    return b"".join(struct.pack("<I", len(pair)) + pair + bytes(-len(pair) % 4) for pair in pairs)
