"""What a virtual texture costs: python -m benchmarks.comparison.virtual_texture EXPORT, for a generic export."""

import sys
from dataclasses import replace
from pathlib import Path

from benchmarks.phone import phone_cell, phone_costs
from terrain_splat_addon.export.shader import generic
from terrain_splat_addon.terrain.model.shading import Shading
from tests.support.exports import read_manifest
from tests.support.gl import showing

from .__main__ import print_table
from .shaders import HERE, features_of


def main(folder):
    ours = features_of(read_manifest(folder))
    plain = Shading(transition=0, anti_tiling=False, cliffs="off", distant_detail=0)
    cached = replace(ours, shading=plain, layings=(), stages=(), maps=tuple(ours.ground_maps))
    shaders = {
        "Ours": generic.fragment_shader(ours),
        "A pixel from the cache": generic.fragment_shader(cached, (HERE / "virtual_texture.glsl").read_text("utf-8")),
        # The sum keeps all three results from being optimised away.
        "A texel of a new page": showing("surface.albedo + surface.normal + surface.roughness")(
            generic.fragment_shader(ours)
        ),
    }
    costs = phone_costs(generic.vertex_shader(ours), list(shaders.values()))
    print_table(("Shader", "Cost"), *zip(shaders, map(phone_cell, costs), strict=True))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
