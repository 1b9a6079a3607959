"""The readers that we wrote, each with small valid inputs to damage. Any input must give a result or a TerrainError."""

import io
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import tifffile
from PIL import Image

from terrain_splat_addon.pictures.codecs.formats import array_texture, uncompressed_texture
from terrain_splat_addon.pictures.codecs.ktx2 import ktx2_bytes, read_ktx2
from terrain_splat_addon.pictures.images.read import image_size
from terrain_splat_addon.pictures.images.source import ImageSource
from terrain_splat_addon.terrain.recipe.heightmap import read_heightmap
from terrain_splat_addon.terrain.recipe.parse import parse_recipe
from terrain_splat_addon.terrain.weights.block_bytes import block_from_bytes, block_to_bytes
from terrain_splat_addon.terrain.weights.grid import Patch

SLOPE = np.indices((16, 16)).sum(axis=0) * 8
RECIPE = b"""name = "a"
size = [40, 30]
heightmap = "maps/h.raw"
height_range = [0, 9.5]
raw_size = [4, 2]
raw_byte_order = "big"
control_size = 9
[[layer]]
id = 7
color = "#77706a"
mask = "m.png"
[[layer]]
name = "rock"
albedo = 'a\\b.png'
rule.slope = { min = 40, fade = 10 }
[[stage]]
preset = "macro"
texture = "m.png"
[shading]
height_blend = true
[export]
targets = ["android", "raw"]
tiles = [2, 1]
"""


class Reader(NamedTuple):
    # Raises AssertionError for a result that is not sound.
    read: Callable[[bytes], None]
    seeds: list[bytes]


def heightmap_named(name):
    def read(data):
        source = ImageSource(Path(name), data)
        heights, _ = read_heightmap(source, None)
        assert heights.shape[::-1] == image_size(source)
        assert np.isfinite(heights).all()

    return read


def read_texture(data):
    texture = read_ktx2(data)
    assert min(texture.width, texture.height) > 0
    assert texture.image(len(texture.mips) - 1, max(texture.layer_count - 1, 0))


def read_paint(data):
    block = block_from_bytes(data, (4, 4))
    assert block.planes.shape == (len(set(block.ids.tolist())), 4, 4)


def read_recipe(data):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "recipe.toml")
        path.write_bytes(data)
        assert parse_recipe(path).spec.layers


def tiff(pixels, **options):
    file = io.BytesIO()
    tifffile.imwrite(file, pixels, metadata=None, **{"photometric": "minisblack", **options})
    return file.getvalue()


def dds(mode):
    file = io.BytesIO()
    Image.fromarray(np.uint8(SLOPE[:4, :4])).convert(mode).save(file, "DDS")
    return file.getvalue()


def named_dds(number):
    header = dds("L")
    return header[:80] + b"\4\0\0\0DX10" + header[88:128] + bytes([number]) + bytes(19) + bytes([85] * 64)


GEO_TAGS = [(34735, "H", 4, (1, 1, 0, 0)), (42113, "s", 0, "8")]
RAW_HEIGHTS = SLOPE.astype("u1"), (SLOPE * 203).astype(">u2"), SLOPE.astype("<f4")
TEXTURE = uncompressed_texture([np.zeros((side, side, 2), np.uint8) for side in (4, 2, 1)])
READERS = {
    "tiff": Reader(
        heightmap_named("a.tif"),
        [
            tiff(np.uint16(SLOPE), compression="zlib", predictor=True, rowsperstrip=5, byteorder=">"),
            tiff(np.float32(SLOPE), compression="zlib", tile=(16, 16), bigtiff=True, extratags=GEO_TAGS),
            tiff(np.int16(np.dstack([SLOPE[:3, :4]] * 2)), extrasamples=["unassalpha"], extratags=GEO_TAGS),
            tiff(np.uint8([SLOPE[:3, :4]] * 3), photometric="rgb", planarconfig="separate"),
        ],
    ),
    "raw": Reader(heightmap_named("a.raw"), [heights.tobytes() for heights in RAW_HEIGHTS]),
    "dds": Reader(heightmap_named("a.dds"), [dds("LA"), dds("RGB"), *map(named_dds, (41, 72, 84, 91))]),
    "ktx2": Reader(read_texture, [ktx2_bytes(TEXTURE), ktx2_bytes(array_texture([TEXTURE] * 2))]),
    "paint": Reader(read_paint, [block_to_bytes(Patch(np.uint16([1, 300]), np.uint16([SLOPE[:4, :4]] * 2)))]),
    "recipe": Reader(read_recipe, [RECIPE]),
}
