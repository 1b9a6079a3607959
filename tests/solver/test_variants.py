"""Variants: what holds on any ground, and the figures that anti-tiling and baked cliffs must reach."""

import hashlib
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from terrain_splat_addon import solver
from terrain_splat_addon.solver import Control, variants
from terrain_splat_addon.solver.variants import (
    MapPlacement,
    Table,
    Variant,
    VariantSettings,
    pipeline,
    projections,
    texels,
    vary,
)
from terrain_splat_addon.terrain.weights.grid import WeightGrid, Window
from tests.solver.test_properties import cones, dab, scribble
from tests.support import require, terrains
from tests.support.control import assert_same, assert_well_formed, broken_texels, shown_at_corners, solved
from tests.support.scoring import SCORER, corpus_weights
from tests.support.variants import (
    SHAPES,
    central,
    draft_agreement,
    on_slopes,
    scored,
    shape_heights,
    stretched_share,
    strongest_variant,
    table_for,
)

kinds = st.sampled_from(sorted(terrains.KINDS))
seeds = st.integers(0, 1000)
slot_counts = st.integers(2, 4)
origins = st.tuples(st.integers(-5000, 5000), st.integers(-5000, 5000))
LAYERS = 6


def any_table(seed, cliffs=False):
    """Mixed repeats from 1 texel to hundreds, and mixed pattern counts."""
    rng = np.random.default_rng(seed)
    return Table(
        VariantSettings(
            layer, 2 ** (8 * rng.random() ** 2), int(rng.choice([1, 2, 3, 8, 8])), cliffs and layer % 3 != 1, layer == 2
        )
        # With so many layers, the keys no longer fit in bytes.
        for layer in range(LAYERS if seed % 2 else 80)
    )


def hills(shape, seed):
    return 25 * terrains.noise(np.random.default_rng(seed), shape, 12)


def as_layers(control, table):
    return Control(table.layer_ids[control.layers], control.weights)


def bare(shape, slots=3):
    return solved(np.ones((*shape, 1)), slots)


def assert_same_result(one, other):
    assert_same(one.control, other.control)
    np.testing.assert_array_equal(one.crowded, other.crowded)
    np.testing.assert_array_equal(one.lost, other.lost)


@settings(max_examples=15)
@given(kinds, st.integers(24, 50), st.integers(24, 50), seeds, slot_counts, origins)
def test_patterns_add_no_seam_and_keep_every_weight(kind, height, width, seed, slots, origin):
    control, table = solved(terrains.KINDS[kind]((height, width), LAYERS, seed), slots), any_table(seed)
    varied = vary(control, table, MapPlacement(origin))
    assert_well_formed(varied.control)
    np.testing.assert_array_equal(broken_texels(varied.control), broken_texels(control))
    shown = shown_at_corners(as_layers(varied.control, table), LAYERS)
    np.testing.assert_array_equal(shown, shown_at_corners(control, LAYERS))
    assert not varied.lost.any()


@settings(max_examples=12)
@given(st.integers(2, 40), st.integers(2, 40), st.integers(1, 3), seeds, slot_counts, origins)
def test_cliffs_add_no_seam_on_pure_noise_and_own_up_to_their_loss(height, width, strongest, seed, slots, origin):
    control, table = solver.solve(scribble((height, width), LAYERS, strongest, seed), slots), any_table(seed, True)
    varied = vary(control, table, MapPlacement(origin, heights=np.random.default_rng(seed).random((height, width)) * 4))
    assert_well_formed(varied.control)
    if slots > 2:
        assert not broken_texels(varied.control).any()
        before, after = (shown_at_corners(maps, LAYERS)[0] for maps in (control, as_layers(varied.control, table)))
        np.testing.assert_array_equal(varied.lost, np.maximum(before - after, 0).sum(axis=-1))


@pytest.mark.parametrize("slots", [3, 4])
def test_a_cliff_layer_on_flat_ground_costs_nothing(slots):
    control, table = solved(terrains.soft((50, 50), LAYERS), slots), any_table(0, cliffs=True)
    varied = vary(control, table, MapPlacement(heights=np.zeros((50, 50))))
    assert not varied.lost.any()
    assert {table.variants[index].projection for index in np.unique(varied.control.layers)} == {0}


@settings(max_examples=6)
@given(kinds, seeds, slot_counts, st.booleans(), st.booleans(), st.integers(0, 259), origins)
def test_an_edit_stays_within_reach(kind, seed, slots, cliffs, upright, along, origin):
    shape, edited = (
        ((260, 24), Window(along, 5, along + 9, 20)) if upright else ((24, 260), Window(5, along, 20, along + 9))
    )
    control, other = (solved(terrains.KINDS[kind](shape, LAYERS, seed + more), slots) for more in (0, 1))
    table, placement = any_table(seed, cliffs), MapPlacement(origin, heights=hills(shape, seed))
    before = vary(control, table, placement)
    control.layers[edited.slices], control.weights[edited.slices] = (
        other.layers[edited.slices],
        other.weights[edited.slices],
    )
    placement.heights[edited.slices] += 3

    varied = vary(control, table, placement)
    rewritten = edited.grown(variants.reach(table, slots)).intersection(Window(0, 0, *shape))
    before.control.layers[rewritten.slices] = varied.control.layers[rewritten.slices]
    before.control.weights[rewritten.slices] = varied.control.weights[rewritten.slices]
    assert_same(before.control, varied.control)


@settings(max_examples=6)
@given(kinds, seeds, slot_counts, st.booleans(), st.integers(1, 30), origins)
def test_a_part_of_a_level_comes_out_as_in_the_whole(kind, seed, slots, cliffs, cut, origin):
    control, table = solved(terrains.KINDS[kind]((24, 260), LAYERS, seed), slots), any_table(seed, cliffs)
    heights = hills((24, 260), seed)
    whole = vary(control, table, MapPlacement(origin, heights=heights)).control
    placement = MapPlacement((origin[0], origin[1] + cut), heights=heights[:, cut:])
    part = vary(Control(control.layers[:, cut:], control.weights[:, cut:]), table, placement).control
    margin = variants.reach(table, slots)
    np.testing.assert_array_equal(part.layers[:, margin:], whole.layers[:, cut + margin :])
    np.testing.assert_array_equal(part.weights[:, margin:], whole.weights[:, cut + margin :])


@pytest.mark.parametrize("cliffs", [False, True])
def test_chunks_meet_without_a_trace(cliffs, monkeypatch):
    control, table = solved(terrains.ruled((140, 140), LAYERS), 3), any_table(3, cliffs)
    placement = MapPlacement((-7, 11), heights=hills((140, 140), 0))
    whole = vary(control, table, placement)
    monkeypatch.setattr(pipeline, "CHUNK", 100)
    assert_same_result(vary(control, table, placement), whole)


@settings(max_examples=10)
@given(kinds, seeds, slot_counts, st.booleans())
def test_gathering_texels_gives_what_sweeping_does(kind, seed, slots, cliffs):
    control, table = solved(terrains.KINDS[kind]((40, 50), LAYERS, seed), slots), any_table(seed, cliffs)
    placement = MapPlacement(heights=hills((40, 50), seed))
    swept = vary(control, table, placement)
    with pytest.MonkeyPatch.context() as patch:
        for limit in "_SPARED_EACH", "_LEAST_SPARED", "_SPARED_BY_RENEWING":
            patch.setattr(texels, limit, 0)
        assert_same_result(vary(control, table, placement), swept)


@given(seeds, st.floats(0.5, 6))
def test_passing_over_gentle_ground_changes_no_projection(seed, height):
    placement = MapPlacement(heights=height * terrains.noise(np.random.default_rng(seed), (50, 50), 12))
    window = Window(3, 0, 40, 30)
    assert (
        projections.projections_at(placement, window).best == projections._projections_of(placement, window).best
    ).all()


def test_adjoining_terrains_agree_along_their_shared_texels():
    table = table_for(1)
    left, right = (vary(bare((90, 41)), table, MapPlacement((-30, column))).control for column in (-40, 0))
    assert (strongest_variant(left, table)[:, -1] == strongest_variant(right, table)[:, 0]).all()


def test_neither_other_layers_nor_their_order_matter():
    control, variant_settings = solved(terrains.painted((60, 60), LAYERS), 3), table_for(LAYERS).settings
    tables = (
        Table(variant_settings),
        Table(
            [
                VariantSettings(900, 3.0),
                *(each._replace(layer=each.layer + 9) for each in variant_settings[::-1]),
                VariantSettings(2, 9.0),
            ]
        ),
    )
    one = vary(control, tables[0], MapPlacement()).control
    other = vary(Control(control.layers + np.uint16(9), control.weights), tables[1], MapPlacement()).control
    assert_same(Control(one.layers + np.uint16(8), one.weights), other)


@pytest.mark.every_module
def test_every_numpy_gives_the_same_bytes():
    rows, columns = np.indices((60, 70))
    placement = MapPlacement((-20, 300), heights=(rows * rows + 3 * columns * columns) % 1999 / 64)
    table = Table(VariantSettings(layer, 3.0**layer, sides=layer == 1) for layer in range(4))
    digest = hashlib.sha256(repr([variants.pattern_transform(variant, False) for variant in table.variants]).encode())
    for slots in (2, 3, 4):
        for grid in (
            cones((60, 70), 4),
            WeightGrid.from_dense(terrains.one_hot((rows // 17 + columns**2 // 700) % 4, 4)),
        ):
            control = vary(solver.solve(grid, slots), table, placement).control
            digest.update(control.layers.astype("<u2").tobytes() + control.weights.tobytes())
    digest.update(vary(bare((200, 200)), table_for(1, 4), MapPlacement()).control.layers.astype("<u2").tobytes())
    assert digest.hexdigest()[:16] == "ad1b5e5d014e7b4f"


@pytest.mark.parametrize(
    ("name", "allowed"),
    [("terrabrush5", 25), ("vuelo5", 25), ("outpost6", 30), ("coastline24", 30), ("generated16", 45)],
)
def test_real_terrains_seldom_repeat(corpus, name, allowed):
    require(SCORER.is_file(), "the scorer in ../shared")
    dense = central(corpus_weights(name))
    table = table_for(dense.shape[-1])
    figures = scored(vary(solved(dense, 3), table, MapPlacement()).control, table)
    assert figures["variant_seams"] == 0
    assert figures["repeat"] <= allowed


@pytest.mark.parametrize("repeat", [2, 4, 15, 60])
def test_open_ground_uses_every_pattern_and_seldom_repeats(repeat):
    table, step = table_for(1, repeat), max(repeat, 4)
    shown = strongest_variant(vary(bare((10 * step, 10 * step)), table, MapPlacement()).control, table)
    shares = np.bincount(shown.ravel(), minlength=8) / shown.size
    assert 0.05 < shares.min() <= shares.max() < 0.28
    assert max((shown[step:] == shown[:-step]).mean(), (shown[:, step:] == shown[:, :-step]).mean()) < 0.2


def test_a_weaker_layer_varies_too_and_one_that_opts_out_does_not():
    table = Table([VariantSettings(0, 12.0, patterns=1), VariantSettings(1, 12.0)])
    varied = vary(solved(np.tile([0.6, 0.4], (80, 80, 1)), 3), table, MapPlacement())
    shown = shown_at_corners(varied.control, len(table.variants))[0].mean(axis=(0, 1))
    assert shown[0] == 153
    assert shown[1] < 0.4 * 102
    assert not varied.crowded.any()


def test_crowded_is_where_no_slot_was_idle():
    dense = terrains.one_hot(np.zeros((60, 60), int), 3)
    dense[20:40, 20:40] = 1 / 3
    crowded = vary(solved(dense, 3), table_for(3), MapPlacement()).crowded
    assert crowded[20:40, 20:40].all()
    crowded[17:43, 17:43] = False
    assert not crowded.any()


def test_a_mip_draws_the_same_patches_while_they_are_large_enough():
    table = table_for(1, repeat=16)
    full, half, eighth = (
        strongest_variant(vary(bare((128 // step + 1,) * 2), table, MapPlacement((40, 8), (step, step))).control, table)
        for step in (1, 2, 8)
    )
    assert (half == full[::2, ::2]).mean() > 0.97
    assert not eighth.any()


@pytest.mark.parametrize(("kind", "least"), [("painted", 87), ("ruled", 85)])
def test_the_pattern_seldom_jumps_when_a_stroke_ends(kind, least):
    assert draft_agreement(terrains.KINDS[kind]((100, 100), LAYERS, 5), dabs=3) >= least


def test_a_draft_keeps_to_its_window_and_to_the_weights():
    dense, table = terrains.painted((90, 90), LAYERS), table_for(LAYERS, cliffs=[2])
    control, placement = solved(dense, 3), MapPlacement(heights=hills((90, 90), 1))
    before, varied = vary(control, table, placement), vary(control, table, placement)
    edited = dab(dense, 40, 40, 20, 2, 0.8)
    window = variants.draft(
        varied, control, table, placement, solver.draft(control, WeightGrid.from_dense(dense), edited)
    )
    shown, wanted = (shown_at_corners(maps, LAYERS)[3] for maps in (as_layers(varied.control, table), control))
    np.testing.assert_array_equal(shown[window.slices], wanted[window.slices])
    assert any(table.variants[index].projection for index in np.unique(varied.control.layers[window.slices]))
    before.control.layers[window.slices] = varied.control.layers[window.slices]
    before.control.weights[window.slices] = varied.control.weights[window.slices]
    assert_same(before.control, varied.control)


def sectors(shape):
    """Three pure layers, as the slices of a pie."""
    rows, columns = np.indices(shape) - shape[0] / 2
    return terrains.one_hot((np.arctan2(rows, columns) * 2 // 1).astype(int) % 3, 3)


GROUNDS = {
    "one layer": (lambda heights: np.ones((*heights.shape, 1)), 0.001),
    "a slope rule": (on_slopes, 0.015),
    "sectors": (lambda heights: sectors(heights.shape), 0.015),
    "soft paint": (lambda heights: terrains.soft(heights.shape, 3), 0.05),
    "an even blend": (lambda heights: np.full((*heights.shape, 3), [0.6, 0.3, 0.1]), 0.15),
}


@pytest.mark.parametrize("ground", GROUNDS)
@pytest.mark.parametrize("name", SHAPES)
def test_no_layer_is_smeared(name, ground):
    weights_on, most_lost = GROUNDS[ground]
    heights, table = shape_heights(name, 80), table_for(3, cliffs=range(3))
    control = solved(weights_on(heights), 3)
    varied = vary(control, table, MapPlacement(heights=heights))
    assert stretched_share(varied.control, table, heights) <= 1
    assert not broken_texels(varied.control).any()
    assert varied.lost.mean() / 255 < most_lost
    if "35" not in name and "45" not in name:
        assert stretched_share(control, table_for(3, patterns=1), heights) > 20
        assert any(table.variants[index].projection for index in np.unique(varied.control.layers))


@pytest.mark.parametrize("slots", [2, 4])
def test_other_slot_counts_smear_as_little(slots):
    heights, table = shape_heights("Hemisphere", 80), table_for(2, cliffs=range(2))
    varied = vary(solved(on_slopes(heights), slots), table, MapPlacement(heights=heights))
    assert stretched_share(varied.control, table, heights) <= 1


def test_a_layer_with_priority_is_the_last_to_give_way():
    heights = shape_heights("Cone, 70 degrees", 60)
    control = solved(np.full((60, 60, 3), [0.45, 0.35, 0.2]), 3)

    def least_shown(priority):
        table = Table(VariantSettings(layer, 6.0, 1, True, priority and layer == 2) for layer in range(3))
        varied = vary(control, table, MapPlacement(heights=heights))
        return (shown_at_corners(as_layers(varied.control, table), 3)[0][..., 2] > 0).mean()

    assert least_shown(False) < 0.85
    assert least_shown(True) > 0.995


@pytest.mark.parametrize("name", ["Cone, 70 degrees", "Hemisphere", "Terraces, faces of 2 texels"])
@pytest.mark.parametrize("slots", [3, 4])
def test_a_thin_road_crosses_steep_ground_unbroken(name, slots):
    heights, table = shape_heights(name, 80), table_for(3, cliffs=range(3))
    rows, columns = np.indices(heights.shape)
    road = (rows == 25) | (columns == rows // 2 + 9)
    dense = np.dstack([on_slopes(heights) * ~road[..., None], road])
    varied = vary(solved(dense, slots), table, MapPlacement(heights=heights))
    assert (table.layer_ids[strongest_variant(varied.control, table)][road] == 2).all()


def test_slopes_are_measured_in_metres():
    table, heights = table_for(1, cliffs=[0], patterns=1), np.indices((9, 9))[1] * 2.0
    steep, gentle = (
        vary(bare((9, 9)), table, MapPlacement(heights=heights, texel_size=size)) for size in ((9, 1), (1, 9))
    )
    [index] = np.unique(steep.control.layers)
    assert variants.axes(table.variants[index].projection)[0] == (0, -1, 0)
    assert not gentle.control.layers.any()


def test_side_projections_have_a_level_right_axis():
    assert variants.axes(0) == ((1, 0, 0), (0, 1, 0))
    for _, projection, _ in table_for(1, cliffs=[0]).variants:
        right, up = variants.axes(projection)
        assert right[2] == 0
        assert (np.dot(right, right), np.dot(up, up), np.dot(right, up)) == pytest.approx((1, 1, 0), abs=1e-5)


@given(st.integers(0, 65535))
def test_turns_and_shifts_are_well_spread(layer):
    transforms = [variants.pattern_transform(Variant(layer, 0, pattern), False) for pattern in range(8)]
    assert transforms[0] == (0, (0, 0))
    for one, other in combinations(transforms, 2):
        assert abs((one.turn - other.turn + 180) % 360 - 180) > 15
        assert np.hypot(*((np.subtract(one.shift, other.shift) + 0.5) % 1 - 0.5)) > 0.12
        assert all((256 * part).is_integer() and 0 <= part < 1 for part in one.shift)
    assert variants.pattern_transform(Variant(layer, 0, 3), True) == (0, transforms[3].shift)
    assert variants.pattern_transform(Variant(layer, 5, 2), False) == (0, transforms[2].shift)


@pytest.mark.parametrize(("layers", "patterns"), [(32, 8), (33, 7), (109, 2), (256, 1)])
def test_pattern_counts_fall_until_they_fit(layers, patterns):
    assert {each.patterns for each in variants.with_patterns_that_fit(table_for(layers).settings)} == {patterns}


@pytest.mark.parametrize("layers", [32, 256])
def test_the_last_key_is_usable(layers):
    control = bare((60, 60))
    control.layers[:] = layers - 1
    varied = vary(control, table_for(layers), MapPlacement()).control
    assert np.unique(varied.layers).tolist() == list(range(8 * layers - 8, 8 * layers))
    assert not broken_texels(varied).any()


def patchwork(layers, side=96):
    """Squares of that many layers on a cone, with their variants."""
    rows, columns = np.indices((side, side)) // 6
    table, heights = table_for(256, cliffs=range(256)), shape_heights("Cone, 70 degrees", side)
    control = solved(terrains.one_hot((rows * 16 + columns) % layers, layers), 3)
    return vary(control, table, MapPlacement(heights=heights)).control, table, heights


@pytest.mark.parametrize(("layers", "added_smear"), [(3, 0), (20, 1), (100, 25), (256, 100)])
def test_folding_fits_the_variants_in_use_and_changes_no_weight(layers, added_smear):
    control, table, heights = patchwork(layers)
    folding = variants.fold(table, [control])
    folded = Control(folding.lookup[control.layers], control.weights)
    assert len(folding.kept) <= 256 and set(np.unique(folded.layers)) <= set(folding.kept)
    assert (folding.folded == 0) == (layers == 3)
    assert_same(as_layers(folded, table), as_layers(control, table))
    assert not broken_texels(folded).any()
    assert stretched_share(folded, table, heights) <= stretched_share(control, table, heights) + added_smear


def test_folding_leaves_the_edges_of_a_joined_terrain_alone():
    control, table, _ = patchwork(40)
    edges = np.concatenate([control.layers[[0, -1]].ravel(), control.layers[:, [0, -1]].ravel()])
    assert (variants.fold(table, [control], joined=True).lookup[edges] == edges).all()
    assert (variants.fold(table, [control]).lookup[edges] != edges).any()


def test_small_patches_of_many_layers_do_not_smear_on_terraces():
    heights, table = shape_heights("Terraces, faces of 1 texel", 120), table_for(3, cliffs=range(3))
    ids = np.random.default_rng(0).integers(3, size=(30, 30)).repeat(4, axis=0).repeat(4, axis=1)
    varied = vary(solved(np.eye(3)[ids], 3), table, MapPlacement(heights=heights))
    assert stretched_share(varied.control, table, heights) <= 1
    assert not broken_texels(varied.control).any()


def test_ground_with_no_idle_slot_loses_nothing_to_a_slope_that_would_not_smear():
    heights = np.tile(np.arange(40.0) * np.tan(np.radians(48)), (40, 1))
    control = solved(np.broadcast_to([0.5, 0.3, 0.2], (40, 40, 3)), 3)
    assert not vary(control, table_for(3, cliffs=range(3)), MapPlacement(heights=heights)).lost.any()
