"""The shipped shader against exact gradients, on real terrains and materials. docs/phones.md quotes it."""

import dataclasses
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from terrain_splat_addon.export.run import export_snapshot
from terrain_splat_addon.terrain.recipe.load import snapshot_recipe
from terrain_splat_addon.terrain.recipe.parse import parse_recipe
from tests.released.test_shader import SHOWN, psnr, with_old_blend
from tests.support import SHARED
from tests.support.exports import read_manifest
from tests.support.gl import heightmap_mesh, looking_at, looking_down, render_export, showing

TERRAINS = ("u3d8", "generated16", "outpost6")


def cameras(folder):
    tile = read_manifest(folder)["tiles"][0]
    points = heightmap_mesh(folder, tile)["a_position"]

    def ground(x, y):
        return points[np.hypot(points[:, 0] - x, points[:, 1] - y).argmin()]

    reach = tile["bounds"]["max"][0]
    here, near, far = ground(0, 0), ground(6, 6), ground(0.8 * reach, 0.3 * reach)
    return {
        "From above": looking_down(-32, -18, 32, 18),
        "Eye level": looking_at(np.add(here, (0, 0, 1.7)), near, 60, 16 / 9),
        "Grazing": looking_at(np.add(here, (0, 0, 3)), (*far[:2], min(far[2], here[2] - 0.1 * reach)), 30, 16 / 9),
    }


def main(pictures):
    """With a folder, it also saves each pair of pictures there."""
    print("| Terrain | Tile sizes | From above | Eye level | Grazing |\n|---|---|---|---|---|")
    for name in TERRAINS:
        snapshot = snapshot_recipe(parse_recipe(SHARED / "corpus" / "terrains" / name / "recipe.toml"))
        spec = dataclasses.replace(snapshot.spec, shading=dataclasses.replace(snapshot.spec.shading, height_blend=True))
        mixed = tuple(dataclasses.replace(each, tile_size=(1.0, 20.0)[each.id % 2]) for each in spec.layers)
        for sizes, layers in ("Its own", spec.layers), ("1 m and 20 m", mixed):
            with tempfile.TemporaryDirectory() as scratch:
                folder, figures = Path(scratch), []
                changed = dataclasses.replace(snapshot, spec=dataclasses.replace(spec, layers=layers))
                export_snapshot(changed, folder, {"targets": "raw"})
                for view, camera in cameras(folder).items():
                    edits = with_old_blend(folder), showing(SHOWN)
                    pair = [render_export(folder, camera, (1280, 720), sun=(2, 1, 2), edit=edit) for edit in edits]
                    figures.append(f"{psnr(*pair):.1f}")
                    if pictures:
                        both = np.rint(np.clip(np.vstack(pair)[..., :3], 0, 1) * 255).astype(np.uint8)
                        Image.fromarray(both).save(Path(pictures[0], f"{name} {sizes} {view}.png"))
            print(f"| `{name}` | {sizes} | {' | '.join(figures)} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
