"""What holds for any weights: the invariant, locality, and one answer however it is reached."""

import hashlib

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from terrain_splat_addon.solver import REACH, draft, measure, pipeline, search, solve, solve_part
from terrain_splat_addon.terrain.weights.grid import FULL, Patch, WeightGrid, Window
from tests.support import terrains
from tests.support.control import assert_same, assert_well_formed, broken_texels, solved

kinds = st.sampled_from(sorted(terrains.KINDS))
seeds = st.integers(0, 1000)
slot_counts = st.integers(2, 4)


def dab(dense, row, column, radius, layer, strength):
    """Paint a soft dab in place and return its window."""
    rows, columns = np.ogrid[: dense.shape[0], : dense.shape[1]]
    terrains.paint_over(dense, layer, strength * np.clip(2 - 2 * np.hypot(rows - row, columns - column) / radius, 0, 1))
    return Window(row, column, row + 1, column + 1).grown(radius)


def scribble(shape, layers, strongest, seed):
    """Unrelated layers at every texel, from integer arithmetic alone so that every numpy makes the same."""
    grid = WeightGrid(shape)
    planes = np.zeros((layers, *shape), np.uint16)
    rows, columns = np.indices(shape, np.int64)
    bits = rows * 7919 + columns * 104729 + seed
    left = np.full(shape, FULL, np.int64)
    for rank in range(strongest):
        bits = (bits * bits + 48271 * bits + 11) % 2147483647
        share = left if rank == strongest - 1 else left * (bits >> 8 & 255) >> 8
        planes[(bits >> 16) % layers, rows, columns] += share.astype(np.uint16)
        left = left - share
    grid.write(grid.window, Patch(np.arange(layers, dtype=np.uint16), planes))
    return grid


def cones(shape, layers):
    """Smooth overlapping layers, also from integer arithmetic alone."""
    rows, columns = np.indices(shape, np.int64)
    distances = [(rows - 53 * n % shape[0]) ** 2 + (columns - 89 * n % shape[1]) ** 2 for n in range(layers)]
    totals = np.cumsum(10**7 // (300 + np.array(distances)), axis=0)
    planes = np.diff(totals * FULL // totals[-1], axis=0, prepend=0).astype(np.uint16)
    grid = WeightGrid(shape)
    grid.write(grid.window, Patch(np.arange(layers, dtype=np.uint16), planes))
    return grid


@given(kinds, st.integers(8, 90), st.integers(8, 90), seeds, slot_counts)
def test_the_invariant_holds(kind, height, width, seed, slots):
    control = solved(terrains.KINDS[kind]((height, width), seed=seed), slots)
    assert_well_formed(control)
    assert slots == 2 or not broken_texels(control).any()


@example(64, 64, 256, 1, 0, 3)
@given(st.integers(2, 40), st.integers(2, 40), st.integers(1, 256), st.integers(1, 6), seeds, slot_counts)
def test_the_invariant_holds_on_pure_noise(height, width, layers, strongest, seed, slots):
    control = solve(scribble((height, width), layers, strongest, seed), slots)
    assert_well_formed(control)
    assert slots == 2 or not broken_texels(control).any()


@given(st.integers(2, 50), st.integers(2, 50), st.integers(5, 256), st.integers(1, 4), seeds, st.integers(3, 4))
def test_no_seam_is_left_even_if_the_search_mends_none(height, width, layers, strongest, seed, slots):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(search, "MENDING_ROUNDS", 0)
        patch.setattr(search, "PASSES", [search.Pass(blocks, False, 0) for blocks, *_ in search.PASSES])
        control = solve(scribble((height, width), layers, strongest, seed), slots)
    assert_well_formed(control)
    assert not broken_texels(control).any()


def test_rebuilt_blocks_are_local_too(monkeypatch):
    monkeypatch.setattr(search, "MENDING_ROUNDS", 0)
    grid = scribble((40, 300), 30, 2, 0)
    whole = solve(grid, 3)
    monkeypatch.setattr(pipeline, "CHUNK", 110)
    assert_same(solve(grid, 3), whole)


@pytest.mark.parametrize("shape", [(2, 2), (2, 4097), (4097, 2), (3, 65), (65, 129)])
@pytest.mark.parametrize("slots", [2, 3, 4])
def test_extreme_shapes(shape, slots):
    grid = WeightGrid.from_dense(terrains.soft((max(shape[0], 32), max(shape[1], 32)), 6)[: shape[0], : shape[1]])
    control = solve(grid, slots)
    assert control.layers.shape == control.weights.shape == (*shape, slots)
    assert_well_formed(control)
    quality = measure(grid, control)
    assert quality.lost <= 2 * quality.floor + 1


@settings(max_examples=18)
@given(kinds, seeds, slot_counts, st.booleans(), st.integers(0, 89), st.integers(0, 419), st.integers(1, 20))
def test_a_dab_stays_within_reach_and_a_part_solves_as_the_whole_does(kind, seed, slots, upright, row, column, radius):
    shape, center = ((420, 90), (column, row)) if upright else ((90, 420), (row, column))
    dense = terrains.KINDS[kind](shape, 8, seed)
    before = solved(dense, slots)
    edited = dab(dense, *center, radius, seed % 8, 0.7)
    grid = WeightGrid.from_dense(dense)
    after = solve(grid, slots)

    changed = ((before.layers != after.layers) | (before.weights != after.weights)).any(axis=-1)
    reached = edited.grown(REACH).intersection(grid.window)
    changed[reached.slices] = False
    assert not changed.any()
    assert_same(solve_part(grid, slots, reached), after.cut(reached.slices))


def test_the_reach_is_short():
    assert REACH <= 128


@pytest.mark.parametrize(("kind", "slots"), [("soft", 2), ("speckle", 3), ("roads", 4)])
def test_chunks_meet_without_a_trace(kind, slots, monkeypatch):
    dense = terrains.KINDS[kind]((270, 330))
    whole = solved(dense, slots)
    monkeypatch.setattr(pipeline, "CHUNK", 170)
    assert_same(solved(dense, slots), whole)


@settings(max_examples=10)
@given(kinds, seeds, slot_counts, st.sets(st.integers(0, 65535), min_size=8, max_size=8))
def test_only_the_order_of_ids_matters(kind, seed, slots, chosen):
    ids = np.array(sorted(chosen), np.uint16)
    grid = WeightGrid.from_dense(terrains.KINDS[kind]((70, 80), 8, seed))
    renamed = WeightGrid(grid.shape, {key: Patch(ids[patch.ids], patch.planes) for key, patch in grid.blocks.items()})
    expected = solve(grid, slots)
    expected.layers = ids[expected.layers]
    assert_same(solve(renamed, slots), expected)


@settings(max_examples=15)
@given(kinds, seeds, slot_counts)
def test_layers_far_away_do_not_matter(kind, seed, slots):
    dense = np.zeros((70, 300, 17), np.float32)
    dense[..., 1::2] = terrains.KINDS[kind]((70, 300), 8, seed)
    before = solved(dense, slots)
    dense[:, -10:] = terrains.speckle((70, 10), 17)
    after = solved(dense, slots)
    np.testing.assert_array_equal(before.layers[:, : 290 - REACH], after.layers[:, : 290 - REACH])
    np.testing.assert_array_equal(before.weights[:, : 290 - REACH], after.weights[:, : 290 - REACH])


@pytest.mark.every_module
def test_every_numpy_gives_the_same_bytes():
    """CI runs this on each supported version. The digest changes whenever the solver's choices do."""
    digest = hashlib.sha256()
    for slots in (2, 3, 4):
        for grid in scribble((70, 90), 7, 3, 0), scribble((40, 50), 3, 1, 0), cones((90, 140), 7):
            control = solve(grid, slots)
            digest.update(control.layers.astype("<u2").tobytes() + control.weights.tobytes())
    assert digest.hexdigest()[:16] == "7df223e6faeccafe"


def test_progress_rises_to_one():
    seen = []
    solve(WeightGrid.from_dense(terrains.soft((40, 40))), 3, seen.append)
    assert seen == sorted(seen)
    assert 0 < seen[0] < seen[-1] == 1


def test_an_edit_beside_the_terrain_changes_nothing():
    grid = WeightGrid.from_dense(terrains.soft((40, 40)))
    control = solve(grid, 3)
    assert draft(control, grid, Window(-9, 5, 0, 20)).empty
    assert_same(control, solve(grid, 3))


@settings(max_examples=15)
@given(st.sampled_from(["soft", "painted", "ruled"]), seeds, slot_counts, st.integers(0, 79), st.integers(0, 79))
def test_a_draft_is_nearly_right_and_keeps_to_its_window(kind, seed, slots, row, column):
    dense = terrains.KINDS[kind]((80, 80), 8, seed)
    before, control = solved(dense, slots), solved(dense, slots)
    edited = dab(dense, row, column, 24, seed % 8, 0.8)
    grid = WeightGrid.from_dense(dense)
    rewritten = draft(control, grid, edited)

    drafted, final = measure(grid, control), measure(grid, solve(grid, slots))
    assert drafted.lost <= 1.3 * final.lost + 0.5
    assert drafted.seams <= 1.5 * final.seams + 0.3
    assert (control.weights.sum(axis=-1) == 255).all()
    assert (control.layers[-1] == control.layers[-2]).all()
    before.layers[rewritten.slices] = control.layers[rewritten.slices]
    before.weights[rewritten.slices] = control.weights[rewritten.slices]
    assert_same(control, before)
