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
    grounds = {}
    for name, terrain in TERRAINS.items():
        if not words or any(word in name for word in words):
            with exported(*terrain) as (folder, _):
                grounds[name] = Features.of(read_manifest(folder), "raw")
    columns = []
    for kind in None, *KINDS.values():
        shaders = [replace(ground, kind=kind) for ground in grounds.values()]
        # One kind's vertex shaders all have the same outputs. Another kind's would leave some constant.
        columns.append(phone_costs(generic.vertex_shader(shaders[0]), list(map(generic.fragment_shader, shaders))))
    print(f"| Settings | ground | {' | '.join(KINDS)} |")
    for name, *costs in zip(grounds, *columns, strict=True):
        print(f"| {name} | {' | '.join(map(phone_cell, costs))} |")


if __name__ == "__main__":
    main(sys.argv[1:])
