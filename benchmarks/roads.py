"""How quickly the ground follows its roads: python -m benchmarks.roads [--cpu-time] [move] [many]"""

import argparse
import statistics
import time

import bpy
import numpy as np

import terrain_splat_addon
from terrain_splat_addon.blender import preview

from . import painting
from .painting import BRUSHES, hills, one_stroke, timed, weights

ACROSS = [(-500, -60), (-200, -30), (0, -40), (250, -60), (500, 300)]


def move():
    print("Medians in ms at 1025 texels, after a point of a 1.1 km road is moved")
    print("vertices width follows  ground weights     dab   dab unflattened")
    for vertices, width, follows in (257, 6, False), (1025, 6, False), (1025, 6, True), (1025, 2, False):
        terrain = hills(1025, vertices)
        terrain.set_light(occlusion=False)
        terrain.height_blend(terrain.layers[:-1])
        terrain.slope_blend(terrain.layers[-1])
        curve = terrain.add_road("road", points=ACROSS, width=width, level=True, follow_ground=follows)
        weights(terrain)
        times = []
        for _ in range(3):
            curve.data.splines[0].bezier_points[3].co.y += 15
            times.append((timed(bpy.context.view_layer.update), timed(weights, terrain)))
        dabs = []
        for curve.terrain_splat_road.level, row in (True, -45), (False, -25):
            preview.refresh(terrain.object)
            dabs.append(statistics.median(one_stroke(terrain.object, *BRUSHES["paint"], row)[1]))
        ground, rules = np.median(times, axis=0)
        print(
            f"{vertices:8} {width:5} {follows!s:>7} {ground:7.0f} {rules:7.0f} {dabs[0]:7.1f} {dabs[1]:7.1f}",
            flush=True,
        )


def many():
    print("Seconds for roads of 60 m at 1025 texels and 513 vertices")
    print("   roads     add  ground weights")
    for count in 50, 500:
        terrain = hills(1025, 513)
        random = np.random.default_rng(0)
        turns = np.exp(1j * (random.uniform(0, 7, (count, 1)) + random.normal(0, 0.3, (count, 4))))
        places = (random.uniform(-450, 450, (count, 2)) @ [1, 1j])[:, None] + np.cumsum(20 * turns, axis=1)
        start = painting.clock()
        for road in places:
            terrain.add_road("road", points=np.column_stack([road.real, road.imag]), level=True)
        added = painting.clock() - start
        ground = timed(bpy.context.view_layer.update) / 1000
        print(f"{count:8} {added:7.2f} {ground:7.2f} {timed(weights, terrain) / 1000:7.2f}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cpu-time", action="store_true", help="count processor time, for a busy machine")
    parser.add_argument("parts", nargs="*", default=["move", "many"])
    arguments = parser.parse_args()
    painting.clock = time.process_time if arguments.cpu_time else time.perf_counter
    terrain_splat_addon.register()
    for part in arguments.parts:
        {"move": move, "many": many}[part]()
