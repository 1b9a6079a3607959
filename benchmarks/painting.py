"""Painting and rule speed with 16 layers: python -m benchmarks.painting [--cpu-time]"""

import argparse
import statistics
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import bpy
import numpy as np
from PIL import Image

import terrain_splat_addon
from terrain_splat_addon import api
from terrain_splat_addon.blender import create, preview, state
from terrain_splat_addon.blender.export.estimates import live_cost
from terrain_splat_addon.blender.ground.surfaces import surface_of
from terrain_splat_addon.blender.paint.painting import hole_canvas, layer_canvas, tint_canvas
from terrain_splat_addon.blender.preview import follow
from terrain_splat_addon.terrain.brushes import effects
from terrain_splat_addon.terrain.brushes.canvas import LayerCanvas
from terrain_splat_addon.terrain.brushes.channel_canvas import color_goal, cutting
from terrain_splat_addon.terrain.brushes.level_canvases import LevelCanvases
from terrain_splat_addon.terrain.brushes.settings import Brush
from terrain_splat_addon.terrain.brushes.stroke import Stroke, smoothing
from terrain_splat_addon.terrain.ground.ray import cast
from terrain_splat_addon.terrain.model.layer import Layer
from terrain_splat_addon.terrain.model.spec import Rect, TerrainSpec
from terrain_splat_addon.terrain.weights.grid import WeightGrid

LAYERS, RADIUS, DABS = 16, 32, 50
ROWS = -120, -40, 40, 120
DOWN = np.array([0.0, 0.6, -0.8])
BRUSH = Brush(RADIUS, 0.5, follow_surface=True, accumulate=False)
BRUSHES = {
    "paint": (BRUSH, lambda *on: layer_canvas(*on, effects.Paint(3))),
    "erase": (BRUSH, lambda *on: layer_canvas(*on, effects.Erase())),
    "smooth": (BRUSH, lambda obj, surface: layer_canvas(obj, surface, smoothing(surface, BRUSH))),
    "stamp": (replace(BRUSH, shape="speckles"), lambda *on: layer_canvas(*on, effects.Paint(4))),
    "hole": (cutting(BRUSH), lambda *on: hole_canvas(*on, cut=True)),
    "colour": (BRUSH, lambda *on: tint_canvas(*on, color_goal((0.5, 0.4, 0.3)))),
}


def hills(texels, vertices):
    """A texel is a metre, and the hills are as large at any size, so that a dab meets the same kind of ground."""
    half = (texels - 1) / 2
    y, x = np.meshgrid(*[np.linspace(-half, half, vertices)] * 2, indexing="ij")
    heights = 40 * np.sin(x / 57) * np.cos(y / 73) + 12 * np.sin((x + 2 * y) / 41)
    layers = tuple(Layer(number, f"layer{number}") for number in range(LAYERS))
    spec = TerrainSpec("hills", Rect(-half, -half, half, half), layers)
    bpy.ops.wm.read_homefile(use_empty=True)
    return api.Terrain(create.terrain_from_heightmap(spec, heights.astype(np.float32), WeightGrid((texels, texels))))


def timed(work, *arguments):
    start = clock()
    work(*arguments)
    return (clock() - start) * 1000


def weights(terrain):
    return state.weights_of(terrain.object, state.spec_of(terrain.object))


def one_stroke(obj, brush, canvas_of, row):
    """What the mouse operator does, with one dab a frame. Times in ms: start, dabs, frames and end."""
    start = clock()
    canvas = canvas_of(obj, surface_of(obj))
    stroke = Stroke(LevelCanvases.of_one(canvas), brush)
    started, dabs, frames = (clock() - start) * 1000, [], []

    def dab(x):
        stroke.lift()
        for _, window in stroke.move_to(cast(canvas.surface, np.array([x, row, 0]) - 200 * DOWN, DOWN, RADIUS)):
            if isinstance(canvas, LayerCanvas):
                preview.follow_stroke(obj, canvas.weights, window)

    def show():
        if isinstance(canvas, LayerCanvas):
            preview.show_stroke(obj)
        else:
            preview.show_channel_stroke(obj, canvas.channel, canvas.paint)
        bpy.context.view_layer.update()

    def end():
        state.store_paint(obj, canvas.paint, channel=canvas.channel)
        preview.end_stroke(obj)
        bpy.ops.ed.undo_push()

    for step in range(DABS):
        dabs.append(timed(dab, (step - DABS / 2) * 2 * RADIUS * brush.spacing))
        frames.append(dabs[-1] + timed(show))
    return [started], dabs, frames, [timed(end)]


def settle():
    while follow.step():
        pass


def give_pictures(terrain):
    """Only layers with pictures get anti-tiling and baked cliffs."""
    path = Path(tempfile.gettempdir(), "terrain_splat_benchmark.png")
    Image.new("RGB", (8, 8), "grey").save(path)
    for layer in terrain.layers:
        terrain.set_layer(layer, albedo=str(path), anti_tiling="turn")


def use_everything(terrain):
    """Variants, and a road, a hole and some colour under each row of dabs."""
    give_pictures(terrain)
    terrain.set_layer(terrain.layers[-1], cliff=True)
    bends = list(zip((-500, 500, 500, -500) * 2, np.repeat(ROWS, 2).tolist(), strict=True))
    terrain.set_rule(terrain.layers[0], near={"points": bends, "distance": 6, "fade": 2}, over_paint=True)
    for row in ROWS:
        terrain.cut_holes([(-100, row + 15), (100, row + 15)], radius=5)
        one_stroke(terrain.object, *BRUSHES["colour"], row + 10)


def strokes(texels, *, settling, everything=False):
    terrain = hills(texels, min(texels, 1024))
    terrain.height_blend(terrain.layers[:-1])
    terrain.slope_blend(terrain.layers[-1])
    terrain.bake_rules()
    if everything:
        use_everything(terrain)
    # One step drafts the whole preview, which is all that a stroke waits for.
    preview.refresh(terrain.object) if settling else follow.step()
    bpy.ops.ed.undo_push()
    dab = {}
    for name, tool in BRUSHES.items():
        runs = [one_stroke(terrain.object, *tool, row) for row in ROWS]
        start, dab[name], frame, end = (statistics.median(np.concatenate(part)) for part in zip(*runs, strict=True))
        print(f"{texels:6} {name:7} {start:7.1f} {dab[name]:7.2f} {frame:7.2f} {end:7.1f}", flush=True)
    if settling:
        preview.refresh(terrain.object)
        one_stroke(terrain.object, *BRUSHES["paint"], 0)
        print(f"       the preview is exact {timed(settle):.0f} ms after a stroke")
        print(f"       the cost line takes {min(timed(live_cost, terrain.object) for _ in range(3)):.1f} ms a redraw")
    return dab["paint"]


def rules():
    terrain = hills(1024, 1024)
    bpy.context.view_layer.update()
    print(f"Reading a mesh of a million vertices: {timed(surface_of, terrain.object):.0f} ms")
    for label, every_part in ("height and noise", False), ("height, slope, curvature, facing and noise", True):
        times = []
        for run in range(5):
            for number, layer in enumerate(terrain.layers):
                rule = {"height": {"min": 5 * number - 50 + run, "fade": 8}, "noise": {"seed": number}}
                if every_part:
                    rule |= {"slope": {"min": 5, "max": 50}, "curvature": {"min": -0.5, "max": 0.5}}
                    rule |= {"facing": {"direction": 22 * number}}
                terrain.set_rule(layer, **rule)
            times.append(timed(weights, terrain))
        print(f"{LAYERS} rules of {label} at 1024: {statistics.median(times):.0f} ms", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cpu-time", action="store_true", help="count processor time, for a busy machine")
    clock = time.process_time if parser.parse_args().cpu_time else time.perf_counter
    terrain_splat_addon.register()
    rules()
    print(f"Medians in ms, for a radius of {RADIUS} texels on fully painted ground")
    print("texels brush     start     dab   frame     end")
    dabs = {texels: strokes(texels, settling=texels == 1024) for texels in (512, 1024, 4096)}
    print(f"A dab at 4096 takes {dabs[4096] / dabs[512]:.2f} times as long as at 512")
    print("With anti-tiling and a baked cliff, under a road, among holes and colour")
    strokes(1024, settling=True, everything=True)
