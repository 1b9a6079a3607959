"""Judging variants in tests and benchmarks."""

import numpy as np

from terrain_splat_addon import solver
from terrain_splat_addon.solver import variants
from terrain_splat_addon.terrain.weights.grid import WeightGrid, Window
from tests.support import terrains
from tests.support.scoring import scorer


def table_for(layers, repeat=6, cliffs=(), patterns=8):
    return variants.Table(variants.VariantSettings(layer, repeat, patterns, layer in cliffs) for layer in range(layers))


def central(dense, side=160):
    top, left = (max(0, (size - side) // 2) for size in dense.shape[:2])
    return dense[top : top + side, left : left + side]


def scored(control, table):
    """`repeat` and `variant_seams` by the outside scorer, for layers whose ids are their positions."""
    manifest = {
        "layers": [{"tile_size": each.repeat} for each in table.settings],
        "variants": [{"layer": variant.layer} for variant in table.variants],
        "bounds": {"min": [0], "max": [control.layers.shape[1] - 1]},
    }
    return scorer()["score_variants"](manifest, control.layers[:-1, :-1], control.weights / np.float32(255))


def strongest_variant(control, table):
    """At each texel, the index that its strongest layer shows. Of two equals, the one with the higher id."""
    slot = (control.weights.astype(int) << 16 | table.layer_ids[control.layers]).argmax(axis=-1)[..., None]
    return np.take_along_axis(control.layers, slot, -1)[..., 0]


def draft_agreement(dense, dabs, repeat=6, radius=32):
    """Over the windows of a few dabs: the percent of texels whose strongest layer keeps the draft's pattern."""
    rng, table, placement = np.random.default_rng(0), table_for(dense.shape[-1], repeat), variants.MapPlacement()
    dense, (rows, columns) = dense.copy(), np.indices(dense.shape[:2])
    control = solver.solve(WeightGrid.from_dense(dense), 3)
    varied, kept = variants.vary(control, table, placement), []
    for _ in range(dabs):
        row, column = rng.integers(radius, np.array(dense.shape[:2]) - radius).tolist()
        coverage = np.clip(2 - 2 * np.hypot(rows - row, columns - column) / radius, 0, 1)
        terrains.paint_over(dense, rng.integers(dense.shape[-1]), rng.choice([0.5, 1]) * coverage)
        grid, edited = WeightGrid.from_dense(dense), Window(row, column, row + 1, column + 1).grown(radius)
        window = variants.draft(varied, control, table, placement, solver.draft(control, grid, edited))
        drafted = strongest_variant(varied.control, table)[window.slices]
        control = solver.solve(grid, 3)
        varied = variants.vary(control, table, placement)
        exact = strongest_variant(varied.control, table)[window.slices]
        kept.append((drafted == exact)[table.layer_ids[drafted] == table.layer_ids[exact]].mean())
    return 100 * np.mean(kept)


def on_slopes(heights):
    """Weights with layer 0 on the slopes and layer 1 on the flat, as a slope rule lays them."""
    steep = np.clip((np.degrees(np.arctan(np.hypot(*np.gradient(heights)))) - 25) / 15, 0, 1)
    return np.dstack([steep, 1 - steep])


def _distances(side):
    rows, columns = np.indices((side, side)) - (side - 1) / 2
    return np.hypot(rows + 0.3, columns - 0.2)


def cone(side, degrees):
    return np.maximum(0.45 * side - _distances(side), 0) * np.tan(np.radians(degrees))


def hemisphere(side):
    return np.sqrt(np.maximum((0.45 * side) ** 2 - _distances(side) ** 2, 0))


def terraces(side, face, rise=5.0, tread=7):
    """A round hill of steps, whose faces are `face` texels wide."""
    steps, along = np.divmod(np.maximum(0.45 * side - _distances(side), 0), tread + face)
    return rise * (steps + np.minimum(along / face, 1))


SHAPES = {
    **{f"Cone, {degrees} degrees": (cone, degrees) for degrees in (35, 45, 55, 70, 85)},
    "Hemisphere": (hemisphere,),
    "Terraces, faces of 1 texel": (terraces, 1),
    "Terraces, faces of 2 texels": (terraces, 2),
}


def shape_heights(name, side):
    make, *options = SHAPES[name]
    return make(side, *options)


def stretched_share(control, table, heights, layer=None, limit=1.6, texel=1.0):
    """The percent of a layer's shown surface, or of all layers', that is stretched over `limit`."""
    axes = np.array([variants.axes(variant.projection) for variant in table.variants])
    cells = control.layers[:-1, :-1]
    toward = np.cross(axes[:, 0], axes[:, 1])[cells]
    rows, columns = np.indices(heights.shape)
    points = np.stack([columns * texel, -rows * texel, heights], axis=-1)
    upper, lower = slice(None, -1), slice(1, None)
    bad = total = 0.0
    for third in (upper, lower), (lower, upper):
        corners = (upper, upper), (lower, lower), third
        normal = np.cross(points[corners[1]] - points[corners[0]], points[third] - points[corners[0]])
        area = np.linalg.norm(normal, axis=-1, keepdims=True)
        shown = sum(control.weights[corner].astype(float) for corner in corners)
        if layer is not None:
            shown *= table.layer_ids[cells] == layer
        facing = np.abs((toward * normal[:, :, None]).sum(axis=-1)) / area
        bad += (shown * area * (facing < 1 / limit)).sum()
        total += (shown * area).sum()
    return 100 * bad / total
