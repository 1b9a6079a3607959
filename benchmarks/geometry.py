"""A budget's mesh beside pydelatin's: `pip install pydelatin`, then pass recipes, or none for the generated valley."""

import sys
import tempfile
import time
from collections import deque
from pathlib import Path

import numpy as np
from pydelatin import Delatin

from terrain_splat_addon.export.geometry.budget import tile_pieces
from terrain_splat_addon.export.geometry.chunks import tile_meshes
from terrain_splat_addon.export.prepare import prepared
from terrain_splat_addon.terrain.ground.raster import rasterize
from terrain_splat_addon.terrain.model.spec import Rect
from terrain_splat_addon.terrain.recipe.load import snapshot_recipe
from terrain_splat_addon.terrain.recipe.parse import parse_recipe
from test_scenes.valley import write_valley
from tests.geometry.shapes import cave, cave_mesh

BUDGETS = 32_768, 100_000, 299_999


def timed(function, *arguments, **keywords):
    start = time.process_time()
    return function(*arguments, **keywords), f"{time.process_time() - start:.2f} s"


def errors(heights, rect, positions, triangles):
    off = np.abs(rasterize(positions, triangles, rect, heights.shape).sample(triangles, positions[:, 2]) - heights)
    return f"{off.max():.3f}, {off.mean():.4f}"


def cache_misses(indices):
    """Of a first-in, first-out cache of 16 vertices, a triangle."""
    cache, misses = deque(maxlen=16), 0
    for index in indices.ravel().tolist():
        if index not in cache:
            cache.append(index)
            misses += 1
    return misses / len(indices)


def compare(recipe):
    snapshot = snapshot_recipe(parse_recipe(recipe))
    heights = np.ascontiguousarray(snapshot.heightmap)
    rows, columns = heights.shape
    for budget in BUDGETS:
        budgeted = prepared(snapshot, {"triangles": budget})
        (piece,), seconds = timed(tile_pieces, budgeted)
        count = len(piece.triangles)
        peer, peer_seconds = timed(Delatin, heights, width=columns, height=rows, max_error=0, max_triangles=count)
        (mesh,), in_all = timed(tile_meshes, budgeted, None)
        cells = [
            f"{snapshot.spec.name}, {columns} x {rows}",
            f"{count:,}",
            errors(heights, snapshot.spec.rect, piece.vertices, piece.triangles),
            errors(heights, Rect(0, 0, columns - 1, rows - 1), peer.vertices, peer.triangles.astype(np.int32)),
            seconds,
            peer_seconds,
            in_all,
            f"{np.mean([cache_misses(chunk['indices']) for chunk in mesh.chunks]):.2f}",
            f"{sum(len(lod['indices']) for lod in mesh.lods):,}",
        ]
        print("|", " | ".join(cells), "|")


def main():
    print(
        "| Heights | Triangles | Worst and mean error | pydelatin's | Time | pydelatin's | With LODs | Misses | LODs |"
    )
    with tempfile.TemporaryDirectory() as folder:
        if not sys.argv[1:]:
            write_valley(Path(folder))
        for recipe in sys.argv[1:] or [f"{folder}/recipe.toml"]:
            compare(Path(recipe))
    modelled = cave_mesh(513)
    _, seconds = timed(tile_pieces, cave(modelled))
    print(f"A mesh with a cave, from {len(modelled.triangles):,} triangles to the default budget: {seconds}")


if __name__ == "__main__":
    main()
