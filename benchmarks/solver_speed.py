"""Time the solver at three slots, for docs/speed.md: python -m benchmarks.solver_speed"""

import multiprocessing
import resource
import time
from functools import partial

import numpy as np

from terrain_splat_addon.solver import draft, solve
from terrain_splat_addon.terrain.weights.grid import BLOCK, Patch, WeightGrid, Window
from tests.support import terrains

PERIOD = 512
BLENDED, CROWDED = 0.55, 0.8


def terrain(side, softness=BLENDED, many_layers=False):
    """16 layers in a repeating pattern. With `many_layers`, each square of 256 texels has 16 of its own."""
    pattern = WeightGrid.from_dense(terrains.soft((PERIOD, PERIOD), softness=softness))
    grid = WeightGrid((side, side))
    for (row, column), _ in grid.block_windows():
        ids, planes = pattern.blocks[row % (PERIOD // BLOCK), column % (PERIOD // BLOCK)]
        first = 16 * (row // 4 % 4 * 4 + column // 4 % 4) if many_layers else 0
        grid.blocks[row, column] = Patch(ids + np.uint16(first), planes.copy())
    return grid


def seconds(work, repeats):
    """The median CPU time. The solver uses one core."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return np.median(times)


def print_row(name, side, *options):
    grid = terrain(side, *options)
    present = sum(np.count_nonzero(planes) for _, planes in grid.blocks.values()) / side**2
    taken = seconds(partial(solve, grid, 3), 3 if side <= 1024 else 1)
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"| {side} x {side}, {name} | {present:.1f} | {taken:.1f} s | {megabytes:.0f} MB |", flush=True)


def main():
    print("| Terrain | Layers a texel | Time | Peak memory |\n" + "| --- " * 4 + "|", flush=True)
    cases = [
        ("16 layers", 1024),
        ("256 layers", 1024, BLENDED, True),
        ("16 layers, crowded", 1024, CROWDED),
        ("16 layers", 4096),
    ]
    # A process each, so that the peak memory is that terrain's.
    with multiprocessing.Pool(1, maxtasksperchild=1) as pool:
        pool.starmap(print_row, cases, chunksize=1)
    grid, dab = terrain(1024), Window(470, 470, 536, 536)
    control = solve(grid, 3)
    print(f"a draft of 66 x 66 texels: {1000 * seconds(partial(draft, control, grid, dab), 15):.1f} ms")


if __name__ == "__main__":
    main()
