"""What a pixel of each kind of surface costs beside the ground's: python -m benchmarks.kind_cost [WORD...]"""

import sys
from dataclasses import replace

from terrain_splat_addon.export.geometry.kinds import KINDS
from terrain_splat_addon.export.shader import generic
from terrain_splat_addon.export.shader.features import Features
from tests.support.exports import read_manifest

from .phone import TERRAINS, exported, phone_cell, phone_costs


def main(words):
    """Print the table. With words, take only the terrains whose names hold one of them."""
    print(f"| Settings | ground | {' | '.join(KINDS)} |")
    for name, terrain in TERRAINS.items():
        if not words or any(word in name for word in words):
            with exported(*terrain) as (folder, _):
                ground = Features.of(read_manifest(folder), "raw")
            kinds = [replace(ground, kind=kind) for kind in (None, *KINDS.values())]
            # A kind's vertex shader has all the outputs of the ground's.
            costs = phone_costs(generic.vertex_shader(kinds[-1]), list(map(generic.fragment_shader, kinds)))
            print(f"| {name} | {' | '.join(map(phone_cell, costs))} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
