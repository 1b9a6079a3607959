"""Painting or exporting a level with 32 layers: python -m benchmarks.level [--side 4] [--export] [--looks]"""

import argparse
import os
import resource
import statistics
import tempfile
import time
from itertools import product

import bpy
import numpy as np

import terrain_splat_addon
from benchmarks.painting import give_pictures
from benchmarks.pipeline import export
from terrain_splat_addon import api
from terrain_splat_addon.blender import create, preview
from terrain_splat_addon.blender.data import storage
from terrain_splat_addon.blender.paint.painting import Ground, Painting, hole_canvas, layer_canvas, tint_canvas
from terrain_splat_addon.blender.preview import follow, triggers
from terrain_splat_addon.terrain.brushes import effects
from terrain_splat_addon.terrain.brushes.canvas import LayerCanvas
from terrain_splat_addon.terrain.brushes.channel_canvas import color_goal, cutting
from terrain_splat_addon.terrain.brushes.settings import Brush
from terrain_splat_addon.terrain.brushes.stroke import smoothing
from terrain_splat_addon.terrain.ground.ray import cast
from terrain_splat_addon.terrain.model.layer import Layer
from terrain_splat_addon.terrain.model.spec import Rect, TerrainSpec
from terrain_splat_addon.terrain.weights.grid import WeightGrid

LAYERS, RADIUS, DABS = 32, 32, 50
DOWN = np.array([0.0, 0.6, -0.8])
BRUSH = Brush(RADIUS, 0.5, follow_surface=True, accumulate=False)
BRUSHES = {
    "paint": (BRUSH, lambda *on: layer_canvas(*on, effects.Paint(3))),
    "smooth": (BRUSH, lambda obj, surface: layer_canvas(obj, surface, smoothing(surface, BRUSH))),
    "hole": (cutting(BRUSH), lambda *on: hole_canvas(*on, cut=True)),
    "colour": (BRUSH, lambda *on: tint_canvas(*on, color_goal((0.5, 0.4, 0.3)))),
}


def hills(row, column, texels, vertices):
    """A texel is a metre. The first terrain's south-east corner is at the origin."""
    side = texels - 1
    west, north = (column - 1) * side, (1 - row) * side
    x, y = np.meshgrid(np.linspace(west, west + side, vertices), np.linspace(north, north - side, vertices))
    heights = 40 * np.sin(x / 57) * np.cos(y / 73) + 12 * np.sin((x + 2 * y) / 41)
    layers = tuple(Layer(number, f"layer{number}") for number in range(LAYERS))
    spec = TerrainSpec(f"r{row}c{column}", Rect(0, -side, side, 0), layers)
    obj = create.terrain_from_heightmap(spec, heights.astype(np.float32), WeightGrid((texels, texels)))
    obj.location = west, north, 0
    return api.Terrain(obj)


def timed(work, *arguments):
    start = clock()
    work(*arguments)
    return (clock() - start) * 1000


def peak_mb():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def one_stroke(obj, brush, canvas_of, y):
    """What the mouse operator does, eastward over a border. Times in ms: the start, each dab, and the end."""
    start = clock()
    ground = Ground.of(obj, needs_ground=True)
    painting = Painting(ground, brush, canvas_of)
    stroke, painted = painting.stroke(brush), set()
    started = (clock() - start) * 1000

    def dab(x):
        stroke.lift()
        for canvas, window in stroke.move_to(cast(ground.surface, np.array([x, y, 0]) - 200 * DOWN, DOWN, RADIUS)):
            painted.add(painting.terrains[canvas])
            if isinstance(canvas, LayerCanvas):
                preview.follow_stroke(painting.terrains[canvas], canvas.weights, window)

    def end():
        painting.store()
        for terrain in painted:
            preview.end_stroke(terrain)
        bpy.ops.ed.undo_push()

    dabs = [timed(dab, (step - DABS / 2) * 2 * RADIUS * brush.spacing) for step in range(DABS)]
    return started, dabs, timed(end)


def draft_previews():
    """A stroke waits for no more than this. The exact slots are solved later, by another process."""
    while True:
        bpy.context.view_layer.update()
        if all(follow.lag(obj) in ("", "solving the slots") for obj in bpy.context.scene.objects):
            return
        follow.step()
        time.sleep(triggers.BUSY_TICK)


def settle_previews():
    while follow.step():
        bpy.context.view_layer.update()
        time.sleep(triggers.BUSY_TICK)


def revisions(terrains):
    return [terrain.object[storage.KEY].to_dict() for terrain in terrains]


def make_level(side, texels, vertices, looks):
    bpy.ops.wm.read_homefile(use_empty=True)
    terrains = [hills(*step, texels, vertices) for step in product(range(side), repeat=2)]
    print(
        f"{side} x {side}: joining takes {timed(api.join, terrains) / 1000:.1f} s, with {peak_mb():.0f} MB", flush=True
    )
    terrains[0].height_blend(terrains[0].layers[:-1])
    terrains[0].slope_blend(terrains[0].layers[-1])
    if looks:
        give_pictures(terrains[0])
        terrains[0].set_layer(terrains[0].layers[-1], cliff=True)
    return terrains


def measure_export(side, texels, vertices, looks):
    """From an empty cache, and then after one stroke at a time. The peak is the whole process's, with Blender's."""
    terrains, cells = make_level(side, texels, vertices, looks), texels - 1
    strokes = {
        "first": None,
        "unchanged": None,
        "stroke inside": [(-cells * 0.55, cells / 2), (-cells * 0.45, cells / 2)],
        "stroke across": [(-cells / 20, cells / 2), (cells / 20, cells / 2)],
    }
    print("export         seconds  peak MB  terrains written")
    with tempfile.TemporaryDirectory() as folder:
        os.environ["TERRAIN_SPLAT_CACHE"] = f"{folder}/cache"
        for name, points in strokes.items():
            if points:
                terrains[0].paint("layer3", points, radius=RADIUS)
            start = clock()
            reports = terrains[0].level.export(f"{folder}/out", keep_unused=True)
            seconds, peak = clock() - start, peak_mb()
            written = sum(bool(report["run"]["files_written"]) for report in reports.values())
            print(f"{name:14} {seconds:7.1f} {peak:8.0f} {written:3}", flush=True)
        bpy.ops.wm.save_as_mainfile(filepath=f"{folder}/level.blend")
        os.environ["TERRAIN_SPLAT_CACHE"] = f"{folder}/command's cache"
        for name in "command, first", "unchanged":
            seconds, run = export(f"{folder}/level.blend", "--out", f"{folder}/command", "--keep-unused", "--jobs", 2)
            print(f"{name:14} {seconds:7.1f}", run, flush=True)


def measure(side, texels, vertices, looks):
    terrains = make_level(side, texels, vertices, looks)
    bpy.ops.ed.undo_push()
    print("brush   path     start     dab  at 95%   worst     end  terrains changed")
    for (name, tool), (path, y) in product(BRUSHES.items(), {"across": texels / 4, "along": 0}.items()):
        draft_previews()
        before = revisions(terrains)
        start, dabs, end = one_stroke(terrains[0].object, *tool, y)
        changed = sum(now != was for now, was in zip(revisions(terrains), before, strict=True))
        figures = start, statistics.median(dabs), np.percentile(dabs, 95), max(dabs), end
        print(f"{name:7} {path:6}", *(f"{figure:7.1f}" for figure in figures), f"{changed:2}", flush=True)
    if side == 2:
        settle_previews()
        for path, x in ("inside", -texels / 2), ("across", 0):
            terrains[0].paint("layer5", [(x - 50, texels / 2), (x + 50, texels / 2)], radius=RADIUS)
            print(f"the previews are exact {timed(settle_previews):.0f} ms after a stroke {path}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--side", type=int, default=4, help="terrains along a side of the level")
    parser.add_argument("--texels", type=int, default=1025)
    parser.add_argument("--vertices", type=int, default=513, help="along a side of each mesh")
    parser.add_argument("--looks", action="store_true", help="with anti-tiling and a baked cliff")
    parser.add_argument("--cpu-time", action="store_true", help="count processor time, for a busy machine")
    parser.add_argument("--export", action="store_true", help="time exports, and not strokes")
    options = parser.parse_args()
    clock = time.process_time if options.cpu_time else time.perf_counter
    terrain_splat_addon.register()
    if options.export:
        measure_export(options.side, options.texels, options.vertices, options.looks)
    else:
        print(f"In ms, for a radius of {RADIUS} texels. A path across a border meets two terrains, one along it four")
        measure(options.side, options.texels, options.vertices, options.looks)
