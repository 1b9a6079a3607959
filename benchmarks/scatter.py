"""Time the placing of a million plants, and of those that one dab reaches. Run `python -m benchmarks.scatter`."""

import time
from dataclasses import replace

import numpy as np

from terrain_splat_addon.terrain.ground.mesh_index import MeshIndex
from terrain_splat_addon.terrain.model.scatter import Scatter
from terrain_splat_addon.terrain.model.spec import Rect
from terrain_splat_addon.terrain.plants.clearings import Road
from terrain_splat_addon.terrain.plants.placement import Placement, Site
from terrain_splat_addon.terrain.rules.outline import from_points
from terrain_splat_addon.terrain.weights.channels import PLANT_PAINT
from terrain_splat_addon.terrain.weights.grid import WeightGrid, Window

SIDE = 1025
KINDS = {"plain": Scatter(1), "spaced and clumped": Scatter(1, spacing=0.4, clumping=0.6, lean=1, tilt=5)}


def hills() -> Site:
    """Return a square kilometre of two million triangles, with one layer and a winding road."""
    x, y = np.meshgrid(*[np.linspace(0, 1000, SIDE)] * 2)
    positions = np.dstack([x, y, 20 * np.sin(x / 50) * np.cos(y / 70)]).reshape(-1, 3).astype(np.float32)
    corner = np.arange(SIDE**2).reshape(SIDE, SIDE)[:-1, :-1].reshape(-1, 1)
    triangles = (corner + np.array([0, 1, SIDE + 1, 0, SIDE + 1, SIDE])).reshape(-1, 3)
    road = Road(
        1, from_points([(along, 500 + 200 * np.sin(along / 90), 1) for along in range(0, 1001, 2)], False), 3, 1
    )
    weights = WeightGrid.from_dense(np.ones((SIDE, SIDE, 1), np.float32))
    site = Site(Rect(0, 0, 1000, 1000), MeshIndex(positions, triangles), weights, WeightGrid(weights.shape))
    return replace(site, roads=(road,))


def seconds(placement: Placement, kind: Scatter, site: Site, paint: WeightGrid) -> float:
    started = time.process_time()
    list(placement.update(kind, 0, site, paint))
    return time.process_time() - started


def main() -> None:
    for name, kind in KINDS.items():
        site = hills()
        placement = Placement()
        paint = WeightGrid(site.weights.shape)
        whole = seconds(placement, kind, site, paint)
        count = len(placement.plants.ids)
        PLANT_PAINT.write(paint, Window(500, 500, 520, 520), np.full((2, 20, 20), 0.5, np.float32))
        dab = seconds(placement, kind, site, paint)
        print(f"{name}: {count:,} plants in {whole:.2f} s of CPU time; after a dab, {dab * 1000:.0f} ms")


if __name__ == "__main__":
    main()
