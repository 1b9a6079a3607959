"""What a pixel of each kind of surface costs beside the ground's: python -m benchmarks.kind_cost [WORD...]"""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from terrain_splat_addon.export.geometry.kinds import KINDS
from terrain_splat_addon.export.shader import generic
from terrain_splat_addon.export.shader.features import Features
from tests.support.exports import export_recipe, read_manifest, write_recipe

from .phone import TERRAINS, phone_costs, tiled, with_cliff

COMPARED = {"The default looks": (with_cliff(tiled(8)), None, {"triangles": 100})} | TERRAINS


def features_of(layers, shading, settings):
    heights = 8 * np.random.default_rng(0).random((33, 33))
    light = {} if shading else {"light": None}
    with tempfile.TemporaryDirectory() as scratch:
        recipe = write_recipe(Path(scratch), layers, shading=shading, heights=heights, control_size=129, **light)
        export_recipe(recipe, Path(scratch, "out"), keep_unused=True, layer_size=8, **settings)
        return Features.of(read_manifest(Path(scratch, "out")), "raw")


def main(words):
    """With words, only the terrains whose names hold one of them."""
    print("Mali-G57 cycles / Mali-G52 cycles / Adreno 630 instructions. A star marks half the G57's threads.")
    print(f"| Terrain | ground | {' | '.join(KINDS)} |")
    for name, terrain in COMPARED.items():
        if not words or any(word in name for word in words):
            ground = features_of(*terrain)
            kinds = [replace(ground, kind=kind) for kind in (None, *KINDS.values())]
            # A kind's vertex shader has all the outputs of the ground's.
            costs = phone_costs(generic.vertex_shader(kinds[-1]), list(map(generic.fragment_shader, kinds)))
            cells = [
                f"{g57['cycles']:.2f}{'*' * (g57['threads'] < 2)} / {g52['cycles']:.2f} / {adreno['instr']:.0f}"
                for g57, g52, adreno in (each.values() for each in costs)
            ]
            print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
