"""Print the codec tables of docs/textures.md: python -m benchmarks.textures [MATERIALS_FOLDER]"""

import sys
import zlib
from pathlib import Path

import numpy as np

from terrain_splat_addon.base.cache import Cache
from terrain_splat_addon.export.layers import normals
from terrain_splat_addon.export.layers.arrays import build_arrays, layer_mips
from terrain_splat_addon.export.layers.colors import psnr
from terrain_splat_addon.export.layers.finish import Finish
from terrain_splat_addon.export.layers.naming import recognise_maps
from terrain_splat_addon.pictures.codecs.encode import encode_texture
from terrain_splat_addon.pictures.codecs.formats import FORMATS
from terrain_splat_addon.pictures.images.color import to_bytes
from terrain_splat_addon.terrain.model.export_settings import ExportSettings
from terrain_splat_addon.terrain.model.layer import Layer
from tests.support import SHARED
from tests.support.pictures import decode_independently

SETTINGS = ExportSettings(layer_size=512, mips=False)
# The format without height, and with it.
ALBEDO_FORMATS = [
    *((f"astc_{block}_srgb",) * 2 for block in ("4x4", "6x6", "8x8")),
    ("etc2_rgb_srgb", "etc2_rgba_srgb"),
    ("pvrtc_4bpp_srgb",) * 2,
    ("bc7_srgb",) * 2,
]
NORMAL_LAYOUTS = {
    "astc_4x4": ("xyr1", "xyzr"),
    "astc_6x6": ("xyr1",),
    "astc_8x8": ("xyr1", "xyzr"),
    "etc2_rgba": ("xxry", "rxry", "xyzr"),
    "pvrtc_4bpp": ("xyr1", "xyzr"),
    "bc7": ("xxry", "xyr1"),
}


def shipped(pixels, name):
    return decode_independently(encode_texture([pixels], FORMATS[name], SETTINGS.effort))


def bits(name):
    return f"{FORMATS[name].block_bytes * 8 / FORMATS[name].block_width ** 2:.2g}"


def print_albedo_table(albedos):
    print("| Format | Bits a pixel | Opaque: mean (worst) dB | With height: mean (worst) dB | Height: mean dB |")
    print("|---|---|---|---|---|")
    for opaque_name, name in ALBEDO_FORMATS:
        opaque, colors, heights = [], [], []
        for pixels, has_height in albedos:
            opaque.append(psnr(pixels[..., :3], shipped(pixels | np.uint8([0, 0, 0, 255]), opaque_name)[..., :3]))
            decoded = shipped(pixels, name)
            colors.append(psnr(pixels[..., :3], decoded[..., :3]))
            heights += [psnr(pixels[..., 3], decoded[..., 3])] if has_height else []
        sizes = ", ".join(dict.fromkeys([bits(opaque_name), bits(name)]))
        figures = " | ".join(f"{np.mean(each):.1f} ({min(each):.1f})" for each in (opaque, colors))
        print(f"| `{opaque_name.removesuffix('_srgb')}` | {sizes} | {figures} | {np.mean(heights):.1f} |", flush=True)


def print_normal_table(surfaces):
    print("| Format | Bits a pixel | Layout | Normal error: mean (worst) degrees | Roughness error, of 255 |")
    print("|---|---|---|---|---|")
    for name, layouts in NORMAL_LAYOUTS.items():
        for layout in layouts:
            angles, roughness = [], []
            for pixels in surfaces:
                vectors = normals.unit_vectors(pixels, has_z=False)
                planes = dict(zip("xyr1", np.moveaxis(pixels, -1, 0), strict=True), z=to_bytes(vectors[2] / 2 + 0.5))
                decoded = normals.unpacked(shipped(np.dstack([planes[each] for each in layout]), name), layout)
                angles.append(normals.mean_angle(vectors, decoded))
                roughness.append(np.abs(decoded[..., 2].astype(int) - planes["r"]).mean())
            figures = f"{np.mean(angles):.1f} ({max(angles):.1f}) | {np.mean(roughness):.1f}"
            print(f"| `{name}` | {bits(name)} | `{layout}` | {figures} |", flush=True)


def print_download(layers):
    print("| `normal_block` | Deflated KiB a layer, with mips |")
    print("|---|---|")
    for block in "4x4", "6x6", "8x8":
        arrays = build_arrays(layers, ExportSettings(normal_block=block), "android", finish=Finish(), cache=Cache())
        deflated = len(zlib.compress(b"".join(arrays.normal.mips)))
        print(f"| `{block}` | {deflated / len(layers) / 1024:.0f} |", flush=True)


def main():
    folder = Path(sys.argv[1]) if sys.argv[1:] else SHARED / "corpus/materials"
    layers = [Layer(0, **each.layer_fields()) for each in recognise_maps(folder.rglob("*"))]
    levels = [(layer, layer_mips(layer, SETTINGS, finish=Finish(with_height=True))) for layer in layers]
    surfaces = [each.normal[0] for layer, each in levels if layer.normal and layer.roughness]
    print(f"{len(layers)} materials, {len(surfaces)} of them with a normal and a roughness map\n")
    print_albedo_table([(each.albedo[0], layer.height is not None) for layer, each in levels])
    print()
    print_normal_table(surfaces)
    print()
    print_download([layer for layer in layers if layer.normal and layer.roughness])


if __name__ == "__main__":
    main()
