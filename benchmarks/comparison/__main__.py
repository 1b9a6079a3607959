"""Print the tables of docs/comparison.md: python -m benchmarks.comparison [quality] [phone] [frames]"""

import argparse
import tempfile
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from benchmarks.phone import phone_cell, phone_costs
from terrain_splat_addon.terrain.recipe.load import snapshot_recipe
from terrain_splat_addon.terrain.recipe.parse import parse_recipe
from terrain_splat_addon.terrain.weights.resample import resampled
from test_scenes.valley import write_valley
from tests.support.gl import context, looking_at, looking_down

from . import lineup, methods
from .figures import control_bytes, seams_and_error
from .scene import Scene, frame_times, picture, use_frame, with_layer_count

LAYER_COUNTS = 4, 8, 16, 64
COUNTS_WITH_LOOKS = 8, 16
FRAME = 480, 270
FRAMES = 7
CLOSE_UP_PIXELS = 480
CLOSE_UP_TEXELS = 40


def filling_camera(scene):
    """Looks down on the middle of the terrain at a slant, from so near that ground fills the frame."""
    low, high = (np.array(scene.manifest["bounds"][end]) for end in ("min", "max"))
    middle, reach = (low + high) / 2, min((high - low)[:2])
    eye = middle[0], middle[1] - reach / 4, max(high[2] + 1, low[2] + reach / 4)
    return looking_at(eye, (*middle[:2], low[2]), 35, FRAME[0] / FRAME[1])


def print_table(*rows):
    for row in rows[0], ["---"] * len(rows[0]), *rows[1:]:
        print("|", " | ".join(map(str, row)), "|")
    print(flush=True)


def print_quality(snapshot, folder):
    scene = Scene(snapshot, folder / "quality", 8)
    rows = [
        (method.name, control_bytes(method, scene.dense), *(f"{x:.2f}" for x in seams_and_error(method, scene.dense)))
        for method in lineup.for_quality(scene)
    ]
    print_table(("Method", "Control bytes a texel", "Seams, %", "Error, %"), *rows)
    print(f"Four corners agree in {methods.agreeing_cells(scene.dense).mean():.0%} of the cells.\n")


def timed_cases(snapshot, folder, texels, layer_size):
    """Pairs of a scene and a method: first those of each layer count, and then those with anti-tiling or cliffs."""
    snapshot = replace(snapshot, weights=resampled(snapshot.weights, (texels, texels)))
    groups = []
    for count in LAYER_COUNTS:
        scene = Scene(with_layer_count(snapshot, count), folder / f"{count}", layer_size, height_blend=True)
        groups.append([(scene, method) for method in lineup.for_speed(scene)])
    for count in COUNTS_WITH_LOOKS:
        steep = with_layer_count(lineup.with_a_cliff(snapshot), count)
        groups.append(lineup.for_looks(steep, folder / f"looks {count}", layer_size))
    return groups


def print_costs(groups, cells):
    """`cells` has a text for each case, in order."""
    cells = iter(cells)
    columns = iter([[(method, next(cells)) for _, method in group] for group in groups])
    for title, counts in ("Method", LAYER_COUNTS), ("With anti-tiling or cliffs", COUNTS_WITH_LOOKS):
        rows = []
        for row in zip(*islice(columns, len(counts)), strict=True):
            fetches = ", ".join(dict.fromkeys(str(method.fetches) for method, _ in row))
            rows.append((row[0][0].name, fetches, *(cell for _, cell in row)))
        print_table((title, "Fetches", *(f"{count} layers" for count in counts)), *rows)


def print_phone_counts(snapshot, folder):
    groups = timed_cases(snapshot, folder / "phone", 64, 8)
    cases = [case for group in groups for case in group]
    # Every vertex shader has the same outputs.
    costs = phone_costs(cases[0][0].vertex_shader, [method.shader for _, method in cases])
    print_costs(groups, map(phone_cell, costs))


def print_frame_times(snapshot, folder):
    groups = timed_cases(snapshot, folder / "frames", 257, 256)
    with context():
        frame = use_frame(FRAME)
        drawings = [scene.drawing(method, filling_camera(scene)) for group in groups for scene, method in group]
        quartiles = np.percentile(frame_times(drawings, FRAMES), [25, 50, 75], axis=1).T
        print_costs(groups, [f"{median:.1f} ± {(high - low) / 2:.1f}" for low, median, high in quartiles])
        covered = np.mean(picture(frame)[..., 3] > 0)
        print(f"{context().info['GL_RENDERER']}, {FRAME[0]} x {FRAME[1]}, {covered:.0%} of it ground.")


def save_close_up(scene, path):
    """The square of ground where sorted slots are furthest from the painting, by each method at three slots."""
    shown = [make(scene.dense, scene.features) for make in (methods.sorted_slots, methods.solved, methods.all_layers)]
    wrong = np.abs(shown[0].shown(0, 0) - scene.dense[:-1, :-1]).sum(axis=-1)
    squares = np.lib.stride_tricks.sliding_window_view(wrong, (CLOSE_UP_TEXELS,) * 2)[::8, ::8].sum(axis=(2, 3))
    row, column = 8 * np.array(np.unravel_index(squares.argmax(), squares.shape))
    x_min, y_min, x_max, y_max = scene.manifest["rect"]
    left, right = x_min + (x_max - x_min) * np.array([column, column + CLOSE_UP_TEXELS]) / wrong.shape[1]
    top, bottom = y_max - (y_max - y_min) * np.array([row, row + CLOSE_UP_TEXELS]) / wrong.shape[0]
    frame, side, gap = use_frame((CLOSE_UP_PIXELS,) * 2), CLOSE_UP_PIXELS, 8
    sheet = Image.new("RGB", (3 * side + 2 * gap, side + 40), "white")
    for number, (method, title) in enumerate(zip(shown, ("Sorted slots", "Solved slots", "All layers"), strict=True)):
        scene.drawing(method, looking_down(left, bottom, right, top), sun=False)()
        sheet.paste(Image.fromarray(picture(frame)[..., :3]), (number * (side + gap), 0))
        caption = f"{title}: {method.fetches} fetches"
        ImageDraw.Draw(sheet).text((number * (side + gap) + side / 2, side + 20), caption, 0, anchor="mm", font_size=22)
    sheet.quantize(256).save(path, optimize=True)


PARTS = {"quality": print_quality, "phone": print_phone_counts, "frames": print_frame_times}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; the default is all")
    parser.add_argument("--recipe", type=Path, help="with 4 layers or more; the default is the generated valley")
    parser.add_argument("--picture", type=Path, help="only save a close-up of sorted slots beside ours")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()!r}")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        snapshot = snapshot_recipe(parse_recipe(arguments.recipe or write_valley(folder / "valley")))
        if len(snapshot.spec.layers) < 4:
            parser.error("the terrain must have 4 layers or more")
        if arguments.picture:
            with context():
                save_close_up(Scene(snapshot, folder / "export", 512), arguments.picture)
            return
        for part in arguments.parts or PARTS:
            PARTS[part](snapshot, folder)


if __name__ == "__main__":
    main()
