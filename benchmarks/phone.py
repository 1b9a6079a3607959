"""What the shipped shader costs on three phone GPUs, by Mesa's compilers for them. docs/phones.md quotes it."""

import importlib.util
import sys
import tempfile
from pathlib import Path

import numpy as np

from tests.support import SHARED
from tests.support.exports import export_recipe, write_recipe

HEADING = (
    "| Terrain | Fetches | Mali-G57 cycles | Mali-G52 cycles | Adreno 630 instructions | Mali threads | Spills |\n"
    "|---|---|---|---|---|---|---|"
)
HEIGHT_BLEND = {"height_blend": True}
ALL_ON = {"anti_tiling": True, "cliffs": "baked", "transition": 12}


def plain(count):
    return [{"albedo": np.full((8, 8, 3), 128, np.uint8), "anti_tiling": "turn"} for _ in range(count)]


def tiled(count):
    return [layer | {"tile_size": 2 + number / 3} for number, layer in enumerate(plain(count))]


def with_own_looks(count):
    looks = np.random.default_rng(0).uniform(0.5, 1, (count, 5)).tolist()
    return [
        layer | {"tint": look[:3], "normal_strength": 2 * look[3], "roughness_scale": 1.5 * look[4]}
        for layer, look in zip(tiled(count), looks, strict=True)
    ]


def with_cliff(layers):
    return [layers[0] | {"cliff": True, "height_offset": 0.1}, *layers[1:]]


# Each is the layers, the shading and the export's settings.
TERRAINS = {
    "2 slots, one tile size, neutral look": (plain(8), {}, {"slots": 2}),
    "3 slots, one tile size, neutral look": (plain(8), {}, {}),
    "3 slots, a tile size a layer, height blending": (tiled(8), HEIGHT_BLEND, {}),
    "The same with 100 layers, each with its own look": (with_own_looks(100), HEIGHT_BLEND, {}),
    "4 slots, a tile size a layer, height blending": (tiled(8), HEIGHT_BLEND, {"slots": 4}),
    "3 slots, crisp transitions": (tiled(8), {"transition": 12}, {}),
    "3 slots, anti-tiling, height blending": (tiled(8), HEIGHT_BLEND | {"anti_tiling": True}, {}),
    "3 slots, anti-tiling, baked cliffs, crisp transitions, 8 layers": (with_cliff(tiled(8)), ALL_ON, {}),
    "The same with 16 layers, each with its own look": (with_cliff(with_own_looks(16)), ALL_ON, {}),
    "The same with colour": (with_cliff(with_own_looks(16)), ALL_ON | {"macro_variation": True}, {}),
    "The same with a triangle budget's normal map": (
        with_cliff(with_own_looks(16)),
        ALL_ON | {"macro_variation": True},
        {"triangles": 100},
    ),
    "4 slots, 100 looks, anti-tiling, crisp, control mips, a normal map": (
        with_cliff(with_own_looks(100)),
        ALL_ON,
        {"slots": 4, "control_mips": True, "triangles": 100},
    ),
}


def phone_costs(vertex, fragments):
    """For each fragment source, lit and with linear output, its figures by GPU. One call saves starting the drivers."""
    spec = importlib.util.spec_from_file_location("phone_cost", SHARED / "tools" / "phone_cost.py")
    tool = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(tool)
    with tempfile.TemporaryDirectory() as folder:
        paths = [f"{folder}/{number}.frag" for number in range(len(fragments))]
        for path, fragment in zip(paths, fragments, strict=True):
            Path(path).write_text(fragment.replace("\n", "\n#define TS_LINEAR_OUTPUT\n", 1))
        Path(folder, "terrain.vert").write_text(vertex)
        return list(tool.costs(f"{folder}/terrain.vert", paths).values())


def exported(layers, shading, settings):
    """The fetches, and the two shaders."""
    heights = 8 * np.random.default_rng(0).random((33, 33))
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        recipe = write_recipe(folder, layers, shading=shading, heights=heights, control_size=129)
        report = export_recipe(recipe, folder / "out", keep_unused=True, layer_size=8, **settings)
        sources = [(folder / "out" / file).read_text() for file in ("terrain.vert", "terrain.frag")]
    return report["fetches"]["indexed"], *sources


def main(words):
    """With words, only the terrains whose names hold one of them."""
    names = [name for name in TERRAINS if not words or any(word in name for word in words)]
    fetches, vertices, fragments = zip(*(exported(*TERRAINS[name]) for name in names), strict=True)
    print(HEADING)
    # Every vertex shader has the same outputs.
    for name, count, costs in zip(names, fetches, phone_costs(vertices[0], fragments), strict=True):
        *malis, adreno = costs.values()
        cells = [name, count, *(f"{mali['cycles']:.2f}" for mali in malis), int(adreno["instr"])]
        cells.append(" and ".join("all" if mali["threads"] == 2 else "half" for mali in malis))
        cells.append(int(sum(mali["spills"] for mali in malis)))
        print("| " + " | ".join(map(str, cells)) + " |")


if __name__ == "__main__":
    main(sys.argv[1:])
