"""Print what the preview adds to painting, in CPU time: python -m benchmarks.preview_speed"""

import time
from statistics import median

import bpy
import numpy as np

import terrain_splat_addon
from terrain_splat_addon import api
from terrain_splat_addon.blender import preview, state
from terrain_splat_addon.blender.painting import canvas_of
from terrain_splat_addon.blender.preview import follow
from terrain_splat_addon.brushes.effects import Paint
from terrain_splat_addon.brushes.settings import Brush
from terrain_splat_addon.brushes.stroke import Stroke
from terrain_splat_addon.weights.grid import TILE, WeightGrid
from tests.support import terrains

LAYERS = 16
RADIUS = 32
PATTERN = 512


def milliseconds(action, *arguments):
    start = time.process_time()
    action(*arguments)
    return 1000 * (time.process_time() - start)


def busy_terrain(size):
    """One texel a metre, with the same soft patches repeated at every size."""
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.mesh.primitive_plane_add(size=size - 1)
    terrain = api.make_terrain(bpy.context.object, size)
    for number in range(1, LAYERS):
        terrain.add_layer(f"layer {number}")
    pattern, count = WeightGrid.from_dense(terrains.soft((PATTERN, PATTERN), LAYERS, feature=60)), PATTERN // TILE
    tiles = {key: pattern.tiles[key[0] % count, key[1] % count] for key in np.ndindex(size // TILE, size // TILE)}
    state.store_paint(terrain.object, WeightGrid((size, size), tiles))
    return terrain.object


def longest_and_total_step():
    """The timer's work until the preview has settled."""
    time.sleep(follow.PAUSE)
    steps, busy = [], [True]
    while busy[-1]:
        steps.append(milliseconds(lambda: busy.append(follow.step())))
    return max(steps), sum(steps)


def measure(size):
    obj = busy_terrain(size)
    opening = milliseconds(follow.step) + longest_and_total_step()[0] if size <= 1024 else preview.refresh(obj)
    dabs, frames, ends, settles = [], [], [], []
    for layer in range(3):
        canvas = canvas_of(obj, needs_ground=True)
        stroke = Stroke(canvas, Brush(radius=RADIUS, strength=0.6), Paint(layer))
        for x in range(-150, 150, 8):
            start, count = time.process_time(), 0
            for window in stroke.move_to(np.array([x, 40 * np.sin(x / 50) + 70 * layer - 70, 0.0])):
                preview.follow_stroke(obj, canvas.weights, window)
                count += 1
            if count == 1:
                dabs.append(1000 * (time.process_time() - start))
                frames.append(dabs[-1] + milliseconds(preview.show_stroke, obj))
        ends.append(milliseconds(state.store_paint, obj, canvas.paint) + milliseconds(preview.end_stroke, obj))
        settles.append(longest_and_total_step())
    longest, total = np.median(settles, axis=0)
    figures = f"{median(dabs):.1f} | {median(frames):.1f} | {median(ends):.0f} | {total:.0f} ({longest:.0f})"
    print(f"| {size} | {figures} |", opening, flush=True)


def main():
    terrain_splat_addon.register()
    print("| Texels a side | Dab, ms | Dab and images, ms | End of stroke, ms | Settling (longest step), ms |")
    print("|---|---|---|---|---|")
    for size in 512, 1024, 4096:
        measure(size)


if __name__ == "__main__":
    main()
