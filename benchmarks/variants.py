"""Print the tables of docs/variants.md: python -m benchmarks.variants"""

from functools import partial

import numpy as np

from benchmarks.solver_speed import seconds, terrain
from terrain_splat_addon.pictures.images.resample import resample_texels
from terrain_splat_addon.solver import solve, variants
from terrain_splat_addon.terrain.recipe.load import snapshot_recipe
from terrain_splat_addon.terrain.recipe.parse import parse_recipe
from terrain_splat_addon.terrain.weights.grid import WeightGrid, Window
from tests.support import SHARED, terrains
from tests.support.control import solved
from tests.support.scoring import corpus_weights
from tests.support.variants import (
    SHAPES,
    central,
    draft_agreement,
    on_slopes,
    scored,
    shape_heights,
    stretched_share,
    table_for,
    terraces,
)

TERRAINS = "terrabrush5", "vuelo5", "outpost6", "coastline24", "generated16", "u3d8"
SIDE = 200


def print_header(*names):
    print(f"\n| {' | '.join(names)} |\n" + "| --- " * len(names) + "|")


def print_row(*figures):
    print(f"| {' | '.join(figures)} |", flush=True)


def print_repeats():
    print_header("Terrain", "Repeat (crowded), 2 slots", "3 slots", "4 slots", "Draft kept")
    for name in TERRAINS:
        dense = central(corpus_weights(name))
        table = table_for(dense.shape[-1])
        results = [variants.vary(solved(dense, slots), table, variants.MapPlacement()) for slots in (2, 3, 4)]
        repeats = [f"{scored(one.control, table)['repeat']:.1f} ({100 * one.crowded.mean():.0f})" for one in results]
        print_row(f"`{name}`", *repeats, f"{draft_agreement(dense, dabs=8):.0f}")


def print_cliffs():
    print_header("Shape", "Smeared, from above", "Slope rule", "Soft paint", "Speckled ids")
    shapes = {name: shape_heights(name, SIDE) for name in SHAPES if "35" not in name and "45" not in name}
    shapes["Terraces, faces of 1 texel, 12 high"] = terraces(SIDE, 1, rise=12)
    table = table_for(3, cliffs=range(3))
    for name, heights in shapes.items():
        grounds = on_slopes(heights), terrains.soft(heights.shape, 3), terrains.KINDS["ids"](heights.shape, 3, 0)
        controls = [solved(dense, 3) for dense in grounds]
        figures = [f"{stretched_share(controls[0], table_for(3, patterns=1), heights):.0f}"]
        for control in controls:
            baked = variants.vary(control, table, variants.MapPlacement(heights=heights))
            figures.append(f"{stretched_share(baked.control, table, heights):.2f} ({baked.lost.mean() / 2.55:.1f})")
        print_row(name, *figures)


def on_hills(grid):
    heights = 24 * terrains.noise(np.random.default_rng(0), grid.shape, 40)
    return grid, variants.MapPlacement(heights=heights)


def from_corpus(name):
    snapshot = snapshot_recipe(parse_recipe(SHARED / "corpus" / "terrains" / name / "recipe.toml"))
    (rows, columns), rect = snapshot.weights.shape, snapshot.rect_in_metres
    texel_size = rect.depth / (rows - 1), rect.width / (columns - 1)
    heights = resample_texels(snapshot.heightmap, (rows, columns))
    return snapshot.weights, variants.MapPlacement(heights=heights, texel_size=texel_size)


def print_speed():
    print_header("Terrain", "Steep, %", "Solve", "Patterns", "Patterns and cliffs", "Over the solve", "Draft")
    cases = {
        "16 layers on hills": on_hills(terrain(1024)),
        "`vuelo5` on hills": on_hills(WeightGrid.from_dense(corpus_weights("vuelo5"))),
        **{f"`{name}`": from_corpus(name) for name in ("vuelo5", "urho3", "outpost6", "coastline24")},
    }
    for name, (grid, placement) in cases.items():
        layers = max(grid.layer_ids()) + 1
        table = table_for(layers, cliffs=range(layers))
        control = solve(grid, 3)
        varied = variants.vary(control, table, placement)
        steep = 100 * (varied.projections > 0).mean()
        solving = seconds(partial(solve, grid, 3), 3)
        patterns = seconds(partial(variants.vary, control, table_for(layers), placement), 3)
        both = seconds(partial(variants.vary, control, table, placement), 3)
        both += seconds(partial(variants.fold, table, [varied.control]), 3)
        draft = seconds(partial(variants.draft, varied, control, table, placement, Window(90, 90, 156, 156)), 15)
        times = [f"{time:.2f} s" for time in (solving, patterns, both)]
        size = f"{grid.shape[1]} x {grid.shape[0]}"
        print_row(f"{name}, {size}", f"{steep:.0f}", *times, f"{both / solving:.1f}", f"{1000 * draft:.1f} ms")


if __name__ == "__main__":
    print_repeats()
    print_cliffs()
    print_speed()
