"""Holes, colour and wetness: painting them, and keeping them."""

import numpy as np
import pytest

from terrain_splat_addon.errors import TerrainError
from terrain_splat_addon.terrain.ground.surface import bilinear
from terrain_splat_addon.terrain.recipe.load import snapshot_recipe
from terrain_splat_addon.terrain.recipe.parse import parse_recipe
from terrain_splat_addon.terrain.weights.channels import TINT
from tests.paint.ground import saved_picture, texel_places
from tests.support.exports import write_recipe


def snapshot(terrain):
    from terrain_splat_addon.blender import state

    return state.snapshot_of(terrain.object)


def hole_centre_and_area(terrain):
    (x, y), holes = texel_places(terrain), terrain.holes()
    return x[holes].mean(), y[holes].mean(), holes.sum() * (x[0, 1] - x[0, 0]) * (y[0, 0] - y[1, 0])


def wet_centre(terrain):
    x_min, y_min, x_max, y_max = terrain.object["terrain_splat_data"]["rect"]
    wet = terrain.tint()[..., 3]
    across, down = (np.average(np.arange(len(wet)) + 0.5, weights=wet.sum(axis=axis)) / len(wet) for axis in (0, 1))
    return x_min + across * (x_max - x_min), y_max - down * (y_max - y_min)


def test_a_hole_ends_at_its_radius_however_often_it_is_cut(field):
    before = field.weights()
    assert snapshot(field).holes is None
    for _ in range(3):
        field.cut_holes([(10.2, -5.1)], strength=0.1)
    turns = np.linspace(0, 6.28, 200)
    rim = bilinear(snapshot(field).holes, (32 + 5.1 - 5 * np.sin(turns)) * 2, (32 + 10.2 + 5 * np.cos(turns)) * 2)
    assert np.abs(rim - 0.5).max() < 0.05
    assert np.array_equal(field.weights(), before)
    field.fill_holes([(10, 0), (10, -10)], radius=1)
    assert not field.holes()[74, 84] and field.holes()[74, 90]
    field.fill_holes()
    assert snapshot(field).holes is None


def test_colour_and_wetness_are_painted_and_erased_apart(field):
    assert snapshot(field).tint is None
    field.paint_tint((0.5, 0.25, 1), [(0, 0)], falloff="hard")
    field.paint_wetness(0.8, [(0, 0)], falloff="hard", strength=0.5)
    assert field.tint()[256, 256] == pytest.approx((0.5, 0.25, 1, 0.4), abs=1e-3)
    assert field.tint()[0, 0].tolist() == [1, 1, 1, 0]
    field.paint_tint("#fff")
    assert field.tint()[256, 256] == pytest.approx((1, 1, 1, 0.4), abs=1e-3)
    field.paint_wetness(0)
    assert snapshot(field).tint is None


def test_the_tint_keeps_to_the_brushs_limits(ramp):
    ramp.paint_wetness(1, height={"max": 10, "fade": 1})
    wet = ramp.tint()[100, :, 3]
    assert wet[: 8 * 41].min() == 1 and wet[8 * 43 :].max() == 0


def test_channels_stay_in_place_through_refits_and_new_resolutions(field, tmp_path):
    field.cut_holes([(10, -5)])
    field.paint_wetness(1, [(-8, 12)])
    for vertex in field.object.data.vertices:
        vertex.co.x += 16 * (vertex.co.x > 31)
    for change in (
        field.refit,
        lambda: field.set_control_size(300),
        lambda: field.set_tint_size(128),
        lambda: field.import_id_map(saved_picture(tmp_path / "ids.png", np.zeros((90, 110)))),
    ):
        change()
        assert hole_centre_and_area(field) == pytest.approx((10, -5, np.pi * 25), rel=0.04)
        assert wet_centre(field) == pytest.approx((-8, 12), abs=0.02)
    assert field.tint().shape == (128, 128, 4)


@pytest.mark.every_blender
def test_channels_follow_undo_and_saving(bpy, api, field, tmp_path):
    def found():
        terrain = api.Terrain(bpy.data.objects["field"])
        return terrain.holes().any(), terrain.tint()[..., 3].any()

    field.refit()
    bpy.ops.ed.undo_push()
    field.cut_holes([(0, 0)])
    bpy.ops.ed.undo_push()
    field.paint_wetness(1, [(0, 0)])
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    assert found() == (True, False)
    bpy.ops.ed.undo()
    assert found() == (False, False)
    bpy.ops.ed.redo()
    bpy.ops.ed.redo()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    assert found() == (True, True)


def test_holes_that_remove_everything_are_refused(field, tmp_path):
    field.cut_holes([(0, 0)])
    before = field.holes()
    with pytest.raises(TerrainError, match=r"white\.png.*remove all of the ground"):
        field.import_holes(saved_picture(tmp_path / "white.png", np.full((8, 8), 255)))
    assert np.array_equal(field.holes(), before)
    field.cut_holes([(0, 0)], radius=100)
    with pytest.raises(TerrainError, match="remove all of the ground"):
        field.export(tmp_path / "out")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda field: field.cut_holes(None), "points must be"),
        (lambda field: field.paint_tint("mud"), "color must be"),
        (lambda field: field.paint_wetness(2), "wetness must be at most 1"),
        (lambda field: field.set_tint_size(500), "power of two"),
    ],
)
def test_bad_input_is_refused(field, call, message):
    with pytest.raises(TerrainError, match=message):
        call(field)


def test_a_recipe_gives_holes_and_tint_alike_with_and_without_blender(api, tmp_path):
    holes, color, wetness = np.zeros((33, 33)), np.full((16, 16, 4), (255, 128, 0, 255)), np.zeros((16, 16))
    holes[4:9, 20:30], color[8:, :, 3], wetness[:, :4] = 255, 0, 255
    pictures = {"holes": holes, "tint_map": color, "wetness_map": wetness}
    keys = {key: saved_picture(tmp_path / f"{key}.png", pixels).name for key, pixels in pictures.items()}
    recipe = write_recipe(tmp_path, ["#888"], control_size=33, **keys)
    terrain, plain = api.import_recipe(recipe), snapshot_recipe(parse_recipe(recipe))
    assert np.array_equal(terrain.holes(), holes > 0) and np.array_equal(plain.holes, holes / 255)
    assert terrain.tint()[0, 0] == pytest.approx((1, 0.216, 0, 1), abs=1e-3)
    assert terrain.tint()[15, 15].tolist() == [1, 1, 1, 0]
    assert np.array_equal(TINT.read(plain.tint), TINT.read(snapshot(terrain).tint))
    saved_picture(tmp_path / "holes.png", np.full((4, 4), 255))
    with pytest.raises(TerrainError, match=r"recipe\.toml.*holes\.png.*white is a hole"):
        snapshot_recipe(parse_recipe(recipe))


def test_the_export_panel_counts_the_tints_fetch(field):
    from terrain_splat_addon.blender.export.estimates import live_cost

    before = live_cost(field.object).fetches
    field.paint_wetness(1, [(0, 0)])
    assert live_cost(field.object).fetches == before + 1
    field.paint_wetness(0)
    assert live_cost(field.object).fetches == before
