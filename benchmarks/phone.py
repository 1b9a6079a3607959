"""What the shipped shader costs on three phone GPUs, by Mesa's compilers for them. docs/phones.md quotes it."""

import importlib.util
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from terrain_splat_addon.terrain.model.shading import Shading
from tests.support import SHARED
from tests.support.exports import export_recipe, write_recipe

PLAIN = {"anti_tiling": False, "cliffs": "off", "transition": 0, "distant_detail": 0}
# Each is the number of layers, and how its shading and its export settings differ from the defaults.
TERRAINS = {
    "The defaults, 8 layers": (8, {}, {}),
    "100 layers": (100, {}, {}),
    "2 slots": (8, {}, {"slots": 2}),
    "4 slots": (8, {}, {"slots": 4}),
    "A simplified mesh with its normal map": (8, {}, {"triangles": 100}),
    "No cliffs": (8, {"cliffs": "off"}, {}),
    "No cliffs, anti-tiling, transitions or distant detail": (8, PLAIN, {}),
    "The same with 2 slots and no normals": (8, PLAIN, {"slots": 2, "normals": False}),
}


def layers_of(count):
    """Return layers that each have a texture, a tile size and a tint of their own."""
    random = np.random.default_rng(0)
    return [
        {
            "albedo": random.integers(64, 192, (8, 8, 3), np.uint8),
            "anti_tiling": "turn",
            "tile_size": 2 + number / 3,
            "tint": random.uniform(0.5, 1, 3).tolist(),
        }
        for number in range(count)
    ]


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


def phone_cell(costs):
    """Write one shader's costs as the docs do. † marks a Mali that runs half its threads, and ‡ one that spills."""
    *malis, adreno = costs.values()
    marks = ["‡" if mali["spills"] else "†" if mali["threads"] < 2 else "" for mali in malis]
    cycles = [f"{mali['cycles']:.1f}{mark}" for mali, mark in zip(malis, marks, strict=True)]
    return " / ".join([*cycles, f"{adreno['instr']:.0f}"])


@contextmanager
def exported(count, shading, settings):
    """Yield the folder and the report of an export of steep ground under baked light."""
    heights = 8 * np.random.default_rng(0).random((33, 33))
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        keys = {"shading": vars(Shading()) | shading, "light": None, "heights": heights, "control_size": 129}
        recipe = write_recipe(folder, layers_of(count), **keys)
        yield folder / "out", export_recipe(recipe, folder / "out", keep_unused=True, layer_size=8, **settings)


def main(words):
    """Print the table. With words, take only the terrains whose names hold one of them."""
    print("| Settings | Fetches | Cost |\n|---|---|---|")
    for name, terrain in TERRAINS.items():
        if not words or any(word in name for word in words):
            with exported(*terrain) as (folder, report):
                vertex, fragment = ((folder / file).read_text() for file in ("terrain.vert", "terrain.frag"))
            [costs] = phone_costs(vertex, [fragment])
            print(f"| {name} | {report['fetches']['indexed']} | {phone_cell(costs)} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
