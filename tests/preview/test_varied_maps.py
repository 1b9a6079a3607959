"""The variants in the preview's control maps, without Blender."""

import numpy as np
import pytest

from terrain_splat_addon.export.tiles.cutting import Tiling
from terrain_splat_addon.solver import variants
from terrain_splat_addon.terrain.weights.grid import WeightGrid, Window
from terrain_splat_addon.views.preview.control_maps import ControlMaps, Plan
from terrain_splat_addon.views.preview.stale import Stale
from terrain_splat_addon.views.preview.varied_maps import VariantPlan
from terrain_splat_addon.views.preview.views import View
from tests.preview.alone import settle, solved_whole
from tests.support import terrains

SHAPE = 40, 700
IDS = 0, 1, 2, 3
DAB = Window(10, 400, 22, 420)


def plan_of(ids=IDS, repeat=6.0, cliff=None):
    return VariantPlan(
        variants.Table(variants.VariantSettings(n, repeat, sides=n == cliff) for n in ids),
    )


def hills(seed):
    return (14 * terrains.noise(np.random.default_rng(seed), SHAPE, 20)).astype(np.float32)


def settled(dense, plan, heights, view="shipped", slots=3):
    maps = ControlMaps(Plan(SHAPE, slots, Tiling(1, 1), False), View(view, IDS), Stale())
    maps.set_view(maps.view, plan)
    maps.follow(WeightGrid.from_dense(dense), draft=True)
    settle(maps, WeightGrid.from_dense(dense), heights)
    return maps


def shown(maps):
    return [half[..., : maps.control.slots].copy() for half in np.hsplit(maps.picture, 2)]


def assert_shows(maps, dense, plan, heights):
    weights = WeightGrid.from_dense(dense)
    solved = solved_whole(weights, maps.control.slots, Tiling(1, 1))
    varied = variants.vary(solved, plan.table, variants.MapPlacement(heights=heights)).control
    assert all(map(np.array_equal, shown(maps), (varied.layers, varied.weights)))


@pytest.mark.parametrize(("cliff", "slots"), [(None, 2), (None, 4), (1, 3)])
def test_dabs_sculpting_and_settings_settle_to_what_varying_the_whole_gives(cliff, slots):
    dense, plan, heights = terrains.soft(SHAPE, 4, feature=60), plan_of(cliff=cliff), hills(1)
    maps = settled(dense, plan, heights, slots=slots)
    dense[DAB.slices] = np.eye(4)[1]
    maps.follow_dab(WeightGrid.from_dense(dense), DAB)
    heights = heights.copy()
    heights[:, 20:40] += 9
    settle(maps, WeightGrid.from_dense(dense), heights)
    assert_shows(maps, dense, plan, heights)

    plan = plan_of(repeat=15.0, cliff=cliff)
    maps.set_view(maps.view, plan)
    settle(maps, WeightGrid.from_dense(dense), heights)
    assert_shows(maps, dense, plan, heights)


def test_removing_a_layer_keeps_the_others_variants_until_the_maps_settle():
    dense, before, after = terrains.soft(SHAPE, 4, feature=60), plan_of(), plan_of(IDS[1:])
    maps = settled(dense, before, hills(1))
    old = np.array(before.table.variants)[shown(maps)[0]]
    maps.set_view(View("shipped", IDS[1:]), after)
    kept = old[..., 0] != 0
    assert np.array_equal(np.array(after.table.variants)[shown(maps)[0]][kept], old[kept])

    dense[..., 1] += dense[..., 0]
    dense[..., 0] = 0
    maps.follow(WeightGrid.from_dense(dense), draft=True)
    settle(maps, WeightGrid.from_dense(dense))
    assert_shows(maps, dense, after, hills(1))


def test_the_pattern_does_not_jump_when_a_stroke_ends():
    dense, plan, wide = terrains.soft(SHAPE, 4, feature=60), plan_of(), Window(2, 300, 38, 420)
    maps = settled(dense, plan, hills(1))
    dense[wide.slices] = np.eye(4)[2]
    maps.follow_dab(WeightGrid.from_dense(dense), wide)

    def strongest():
        indices, weights = (half[wide.grown(-3).slices] for half in shown(maps))
        return np.take_along_axis(indices, weights.argmax(axis=-1)[..., None], -1)

    drafted = strongest()
    settle(maps, WeightGrid.from_dense(dense))
    assert len(np.unique(drafted)) > 4
    assert np.mean(drafted == strongest()) > 0.95


def test_more_variants_than_columns_show_as_an_export_folds_them():
    ids = tuple(range(256))
    plan = VariantPlan(variants.Table(variants.VariantSettings(n, 6.0, sides=True) for n in ids))
    dense, heights = terrains.one_hot(np.indices(SHAPE)[1] // 24, 256), 3 * hills(1)
    maps = ControlMaps(Plan(SHAPE, 3, Tiling(1, 1), False), View("shipped", ids), Stale())
    maps.set_view(maps.view, plan)
    maps.follow(WeightGrid.from_dense(dense), draft=True)
    settle(maps, WeightGrid.from_dense(dense), heights)

    dense[DAB.slices] = np.eye(256)[255]
    weights = WeightGrid.from_dense(dense)
    maps.follow_dab(weights, DAB)
    assert maps.varied.shown[shown(maps)[0][16, 410, 0]].layer == 255
    settle(maps, weights, heights)
    solved = solved_whole(weights, 3, Tiling(1, 1))
    varied = variants.vary(solved, plan.table, variants.MapPlacement(heights=heights)).control
    folding = variants.fold(plan.table, [varied])
    exported = np.array(plan.table.variants)[folding.lookup[varied.layers]]
    assert folding.folded > 0 and np.array_equal(np.array(maps.varied.shown)[shown(maps)[0]], exported)


def test_overlays_go_by_layer_and_not_by_variant():
    dense = terrains.soft(SHAPE, 4, feature=60)
    maps = settled(dense, plan_of(), hills(1), view="heat_map")
    varied = maps.overlay.astype(int)
    maps.set_view(maps.view, None)
    assert np.abs(maps.overlay - varied).max() <= 1
    assert shown(maps)[0].max() == 3
