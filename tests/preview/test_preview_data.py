"""The preview's pixels, without Blender."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from terrain_splat_addon.export.control.solution import control_mip_shapes
from terrain_splat_addon.export.tiles.cutting import Tiling
from terrain_splat_addon.terrain.weights.grid import WeightGrid, Window
from terrain_splat_addon.terrain.weights.resample import resampled
from terrain_splat_addon.views.preview import atlas
from terrain_splat_addon.views.preview.control_maps import ControlMaps, Plan
from terrain_splat_addon.views.preview.control_pixels import level_top
from terrain_splat_addon.views.preview.stale import Stale
from terrain_splat_addon.views.preview.views import View
from tests.preview.alone import settle, solved_whole
from tests.support import terrains

LAYERS = 6
plans = st.builds(
    Plan,
    st.tuples(st.integers(8, 70), st.integers(8, 900)),
    st.integers(2, 4),
    st.just(Tiling(1, 1)) | st.builds(Tiling, st.integers(1, 5), st.integers(1, 3)),
    st.booleans(),
)


@settings(max_examples=12)
@given(plans, st.lists(st.tuples(st.floats(0, 0.99), st.booleans()), min_size=1, max_size=3))
def test_any_edits_settle_to_the_exports_levels(plan, edits):
    dense, maps = terrains.soft(plan.shape, LAYERS), ControlMaps(plan, View("shipped", tuple(range(LAYERS))), Stale())
    maps.follow(WeightGrid.from_dense(dense), draft=False)
    settle(maps, WeightGrid.from_dense(dense))
    for layer, (place, as_dab) in enumerate(edits):
        left = int(place * plan.shape[1])
        window = Window(2, left, 7, left + 20)
        dense[window.slices] = np.eye(LAYERS)[layer]
        weights = WeightGrid.from_dense(dense)
        maps.follow_dab(weights, window) if as_dab else maps.follow(weights, draft=True)
    settle(maps, weights)

    fitted = resampled(weights, plan.tiling.fitted(plan.shape))
    drawn = np.zeros(maps.picture.shape[0], int)
    for tile in control_mip_shapes(plan.tiling.tile_shape(plan.shape), plan.mips):
        level = solved_whole(resampled(fitted, plan.tiling.joined(tile)), plan.slots, plan.tiling)
        rows, columns, _ = level.weights.shape
        top = level_top(fitted.shape, (rows, columns))
        shown = (half[top : top + rows, :columns, : plan.slots] for half in np.hsplit(maps.picture, 2))
        assert all(map(np.array_equal, shown, (level.layers, level.weights)))
        drawn[top : top + rows] += 1
    assert drawn.max() == 1


@given(st.lists(st.tuples(st.integers(0, 80), st.integers(0, 80), st.integers(1, 20)), min_size=1, max_size=8))
def test_all_the_dabs_of_a_frame_are_drafted(dabs):
    dense = np.eye(2, dtype=np.float32)[np.zeros((100, 100), int)]
    maps = ControlMaps(Plan((100, 100), 3, Tiling(1, 1), False), View("shipped", (0, 1)), Stale())
    maps.follow(WeightGrid.from_dense(dense), draft=False)
    settle(maps, WeightGrid.from_dense(dense))
    windows = [Window(top, left, top + side, left + side) for top, left, side in dabs]
    for window in windows:
        dense[window.slices] = 0, 1
    maps.follow_dab(WeightGrid.from_dense(dense), *windows)
    indices, weights = np.hsplit(maps.picture, 2)
    assert np.array_equal((weights * (indices == 1)).sum(axis=-1), 255 * dense[..., 1])


@given(st.lists(st.sampled_from([1, 8, 16, 64]), min_size=1, max_size=40))
def test_no_two_levels_overlap_in_an_atlas(sizes):
    layout = atlas.lay_out(sizes)
    covered = np.zeros(layout.shape, int)
    expected = 0
    for place in layout.places:
        for level in range(place.size.bit_length()):
            (row, column), side = place.corner(level), (place.size >> level) + 2
            covered[row : row + side, column : column + side] += 1
            expected += side * side
    assert covered.max() == 1
    assert covered.sum() == expected


@given(st.sampled_from([512, 1024, 2048, 4096]), st.integers(1, 256))
def test_an_atlas_fits_a_desktop_gpu(size, count):
    shown = size >> atlas.dropped_levels([size] * count)
    rows, columns = atlas.lay_out([1] + [shown] * count).shape
    assert max(rows, 2 * columns) <= 16384
