"""`slots = "auto"`."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from terrain_splat_addon import solver
from terrain_splat_addon.errors import TerrainError
from terrain_splat_addon.export.control.slot_choice import SlotNeeds, choose_slots
from terrain_splat_addon.terrain.weights.grid import WeightGrid
from tests.preview import scenes
from tests.preview.test_following import assert_shows_the_export, run_timer
from tests.support import terrains
from tests.support.cli import QUICK, main
from tests.support.exports import export_recipe, read_manifest, write_recipe
from tests.support.variants import cone

COLORS = [f"#{number * 40:02x}4080" for number in range(5)]


def mixed(folder, *shares, **export):
    """The same mixture everywhere."""
    weights = np.tile(shares, (9, 9, 1))
    return write_recipe(folder, COLORS[: len(shares)], weights=weights, export={"slots": "auto"} | export)


@settings(max_examples=8)
@given(st.integers(2, 7), st.integers(0, 99), st.sampled_from([0.1, 1, 5]))
def test_it_takes_the_first_count_that_will_do_and_solves_none_that_cannot(layers, seed, allowed):
    grid = WeightGrid.from_dense(terrains.soft((24, 31), layers, seed, feature=14))
    found = {slots: solver.measure(grid, solver.solve(grid, slots)) for slots in (2, 3, 4)}
    floors, asked = found[2].floor_by_slots, []
    needs = SlotNeeds(floors, grid.layer_ids(), allowed)
    chosen, _ = choose_slots([needs], lambda slots: asked.append(slots) or found[slots])
    good = [slots for slots, quality in found.items() if not quality.seams and quality.lost <= allowed]
    assert chosen == min(good, default=4)
    assert solver.floors(grid) == floors
    assert all(floors[slots] <= allowed for slots in asked if slots < 4)


@pytest.mark.parametrize(
    ("shares", "export", "slots", "said"),
    [
        ((0.5, 0.5), {}, 2, "auto took 2 slots"),
        ((0.5, 0.46, 0.04), {}, 3, "auto took 3 slots, since 2 would lose at least"),
        ((0.5, 0.46, 0.04), {"max_lost": 5}, 2, "auto took 2 slots"),
        ((0.2,) * 5, {"slots": "Auto"}, 4, "auto took 4 slots, which still lose 20%"),
    ],
)
def test_the_report_says_what_it_took(tmp_path, shares, export, slots, said):
    report = export_recipe(mixed(tmp_path, *shares, **export), tmp_path / "out")
    assert report["slots"] == read_manifest(tmp_path / "out")["control"]["slots"] == slots
    assert report["fetches"]["indexed"] == 2 + 2 * slots
    assert any(note.startswith(said) for note in report["notes"])


def test_a_seam_rules_two_slots_out(tmp_path):
    ids = np.zeros((65, 65))
    ids[32:, :32], ids[32:, 32:] = 1, 2
    recipe = write_recipe(tmp_path, COLORS[:3], ids=ids)
    two, chosen = (export_recipe(recipe, None, slots=slots) for slots in (2, "auto"))
    assert two["lost"] < 1 and two["seams"] > 0
    assert (chosen["slots"], chosen["seams"]) == (3, 0)


@pytest.mark.parametrize(("rise", "baked_slots"), [(0.5, 2), (4, 3)])
def test_a_baked_steep_face_rules_two_slots_out_in_the_export_and_the_preview(bpy, tmp_path, rise, baked_slots):
    from terrain_splat_addon.blender.preview import follow

    layers = [{"albedo": np.zeros((8, 8), np.uint8)}]
    terrain = scenes.make(
        tmp_path,
        layers=layers,
        ids=np.zeros((33, 33)),
        heights=rise * np.indices((33, 33))[0],
        export={"slots": "auto"},
    )
    for cliffs, slots in ("off", 2), ("baked", baked_slots), ("off", 2):
        terrain.set_shading(cliffs=cliffs)
        follow.refresh(terrain.object)
        assert terrain.export(tmp_path / "out")["slots"] == follow.shown_slots(terrain.object) == slots


@pytest.mark.parametrize(("cliffs", "slots"), [("off", 3), ("baked", 4)])
def test_the_weight_that_cliffs_cost_counts(tmp_path, cliffs, slots):
    layers = [{"albedo": np.zeros((8, 8), np.uint8)}] * 3
    weights = np.broadcast_to([0.5, 0.3, 0.2], (65, 65, 3))
    recipe = write_recipe(tmp_path, layers, weights=weights, heights=cone(65, 65), shading={"cliffs": cliffs})
    report = export_recipe(recipe, tmp_path / "out", slots="auto")
    assert report["slots"] == slots


@pytest.mark.parametrize("budget", [{"max_lost": 5}, {"max_fetches": 8}, {"max_fetches": 5}])
def test_budgets_still_hold(tmp_path, budget):
    with pytest.raises(TerrainError, match="over budget"):
        export_recipe(mixed(tmp_path, *[0.2] * 5, **budget), tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("slots", [0, 1, 5, "3", "best", True])
def test_other_values_are_refused(tmp_path, slots):
    with pytest.raises(TerrainError, match="slots must be"):
        export_recipe(mixed(tmp_path, 0.5, 0.5), None, slots=slots)


def test_the_flag_works_and_another_max_lost_outdates_the_export(tmp_path):
    given = mixed(tmp_path / "in", 0.5, 0.46, 0.04, slots=4), "--out", tmp_path / "out", *QUICK, "--slots", "auto"
    assert main("export", *given) == 0
    assert read_manifest(tmp_path / "out")["control"]["slots"] == 3
    assert main("check", *given) == 0
    assert main("check", *given, "--max-lost", 5) == 1


@pytest.mark.every_blender
def test_the_preview_and_the_sidebar_follow_the_exports_count(bpy, tmp_path):
    from terrain_splat_addon.blender import preview
    from terrain_splat_addon.blender.export.estimates import live_cost

    terrain = scenes.make(tmp_path, layers=COLORS[:3], weights=np.tile([0.5, 0.5, 0], (33, 33, 1)))
    obj, stored = terrain.object, terrain.object.terrain_splat.export
    terrain.set_export(slots="auto")
    preview.refresh(obj)
    assert (stored.slots_menu, live_cost(obj).fetches) == ("0", 6)
    assert_shows_the_export(terrain, tmp_path / "two")
    nodes = len(obj.terrain_splat_preview.node_group.nodes)

    terrain.paint("layer2", [(0, 0)], radius=25, strength=0.3)
    run_timer()
    assert live_cost(obj).fetches == 8 and len(obj.terrain_splat_preview.node_group.nodes) > nodes
    assert_shows_the_export(terrain, tmp_path / "three")

    stored.slots_menu = "4"
    assert stored.slots == 4
    stored.slots = 1
    assert stored.slots == 2
