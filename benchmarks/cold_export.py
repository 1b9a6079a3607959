"""Time an export with no cache beside astcenc on the same images: python -m benchmarks.cold_export [RECIPE]"""

import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image

from terrain_splat_addon.export.layers.colors import psnr
from terrain_splat_addon.pictures.codecs.encode import decode_mips
from terrain_splat_addon.pictures.codecs.formats import Texture
from terrain_splat_addon.pictures.codecs.ktx2 import read_ktx2
from tests.support import SHARED
from tests.support.pictures import decode_independently

LAYER_SIZE = 1024
ASTC_HEADER_BYTES = 16
EXPORT = sys.executable, "-m", "terrain_splat_addon", "export", "--quiet", "--normal-block", "4x4"


def timed(*command):
    """Wall-clock and CPU seconds."""

    def clocks():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return np.array([time.perf_counter(), usage.ru_utime + usage.ru_stime])

    before = clocks()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return clocks() - before


def export(recipe, folder, target):
    """The seconds taken, and the arrays by name."""
    seconds = timed(*EXPORT, recipe, "--out", folder, "--target", target, "--layer-size", str(LAYER_SIZE), "--no-cache")
    names = json.loads((folder / "terrain.json").read_text("utf-8"))["arrays"]
    return seconds, {kind: read_ktx2((folder / names[kind]).read_bytes()) for kind in ("albedo", "normal")}


def astcenc(pixels, pixel_format, folder):
    """The seconds taken, and the texture. Uncompressed TGA is its quickest input, and writing that is not timed."""
    source, output = folder / "image.tga", folder / "image.astc"
    Image.fromarray(pixels).save(source)
    block = f"{pixel_format.block_width}x{pixel_format.block_height}"
    seconds = timed("astcenc", "-cs" if pixel_format.srgb else "-cl", source, output, block, "-medium", "-silent")
    return seconds, Texture(pixel_format, len(pixels), len(pixels), 0, (output.read_bytes()[ASTC_HEADER_BYTES:],))


def compare(our_seconds, shipped, plain, folder):
    their_seconds, ours, theirs = np.zeros(2), {}, {}
    for kind, array in shipped.items():
        for layer in range(array.layer_count):
            levels = decode_mips(plain[kind], layer)
            results = [astcenc(level, array.format, folder) for level in levels]
            their_seconds += sum(seconds for seconds, _ in results)
            # A flat layer is lossless in both, and would swamp the mean.
            if np.ptp(levels[0], axis=(0, 1)).any():
                for figures, texture, index in (ours, array, layer), (theirs, results[0][1], 0):
                    decoded = decode_independently(texture, 0, index)
                    figures.setdefault(kind, []).append(psnr(levels[0][..., :3], decoded[..., :3]))
    print("| | Wall-clock s | CPU s | Albedo dB | Normal dB |\n|---|---|---|---|---|")
    for name, (wall, cpu), figures in ("Terrain Splat", our_seconds, ours), ("`astcenc`", their_seconds, theirs):
        print(
            f"| {name} | {wall:.1f} | {cpu:.1f} | {np.mean(figures['albedo']):.2f} | {np.mean(figures['normal']):.2f} |"
        )
    print("| Ratio | {:.2f} | {:.2f} | | |".format(*our_seconds / their_seconds))


def main():
    recipe = sys.argv[1] if sys.argv[1:] else SHARED / "corpus/terrains/generated16/recipe.toml"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (_, unencoded), plain = export(recipe, folder / "raw", "raw")
        compare(*export(recipe, folder / "android", "android"), plain, folder)
    print(f"\nThe same export with no encoder (`raw`): {unencoded:.1f} CPU s")
    print(subprocess.check_output(["astcenc", "-version"], text=True).splitlines()[0])


if __name__ == "__main__":
    main()
