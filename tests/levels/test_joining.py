import math

import numpy as np
import pytest

from tests.levels.grids import SQUARE, landscape, level, piece, stitched, stored
from tests.paint.ground import grid_object

PAIR = SQUARE[:2]


def moved(**transform):
    terrain = piece(0, 1)
    for name, value in transform.items():
        setattr(terrain.object, name, value)
    return terrain


def copy_of(api, bpy, terrain):
    copy = terrain.object.copy()
    bpy.context.collection.objects.link(copy)
    return api.Terrain(copy)


def layout(terrain):
    from terrain_splat_addon.blender.levels.layout import layout_of

    return layout_of(terrain.object)


def names(terrains):
    return [terrain.object.name for terrain in terrains]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: moved(location=(64.25, 0, 0)), "gap of 0.25 m between 'r0c0' and 'r0c1', along X"),
        (lambda: piece(2, 0), "gap of 64 m .* along Y"),
        (lambda: moved(location=(62, 0, 0)), "overlap by 2 m along X"),
        (lambda: moved(location=(0, 0, 0)), "overlap by 64 m"),
        (lambda: moved(location=(64, 3, 0)), "shifted by 3 m along their shared edge, in Y"),
        (lambda: piece(1, 1), "only at a corner"),
        (lambda: moved(location=(64, 0, 0.12)), "step in height of up to 0.12 m"),
        (lambda: moved(location=(64, 0, -0.12)), "step in height of up to 0.12 m"),
        (lambda: piece(0, 1, size=60), "size of 60 x 60 m, and 'r0c0' of 64 x 64 m"),
        (lambda: piece(0, 1, texels=33), "splat map of 33 x 33 pixels, and 'r0c0' of 65 x 65"),
        (lambda: moved(rotation_euler=(0, 0, math.pi / 2)), "rotation that differs by 90 degrees"),
        (lambda: moved(scale=(1, 1, 2)), "scale of 1 x 1 x 2, and 'r0c0' of 1 x 1 x 1"),
        (lambda: moved(scale=(-1, 1, 1)), "mirrored"),
        (lambda: moved(scale=(1, 0, 1)), "scaled to nothing"),
    ],
)
def test_terrains_that_do_not_line_up_are_told_how(api, bpy, make, message):
    terrains = [piece(0, 0), make()]
    before = [stored(terrain) for terrain in terrains], len(bpy.data.objects)
    with pytest.raises(api.TerrainError, match=message):
        api.join(terrains)
    assert ([stored(terrain) for terrain in terrains], len(bpy.data.objects)) == before


def test_bad_arguments_are_refused(api, bpy):
    west, east = piece(0, 0), piece(0, 1)
    for arguments in [[]], [[west]], [[west, west]], [west], [[west, "east"]], [[west, east], " "], [[west, east], 3]:
        with pytest.raises(api.TerrainError):
            api.join(*arguments)
    with pytest.raises(api.TerrainError, match="not part of a level"):
        west.leave_level()
    assert west.level is east.level is None


def test_joining_maps_paint_by_the_names_of_layers(api):
    west, east = piece(0, 0), piece(0, 1)
    east.remove_layer("rock")
    east.add_layer("snow")
    east.add_layer("rock")
    east.fill("rock")
    with pytest.warns(UserWarning, match="settings for 'rock'"):
        joined = api.join([west, east], "Valley")
    assert (joined.name, names(joined.terrains)) == ("Valley", ["r0c0", "r0c1"])
    assert west.layers == east.layers == ["grass", "rock", "sand", "snow"]
    assert (stitched([west, east], steps=PAIR)[:, 64:, 1] == 1).all()


@pytest.mark.filterwarnings("ignore:.*takes the library")
def test_a_level_grows_and_merges_without_moving_its_patterns(api):
    middle, east = level(PAIR)
    middle.set_rule("rock", noise={"size": 15})
    before = east.weights()
    west = piece(0, -1)
    api.join([west, middle])
    south = [piece(1, 0), piece(1, 1)]
    assert api.join(south).name == "Level 2"
    joined = api.join([east, south[0]])
    assert (joined.name, names(joined.terrains)) == ("Level", ["r0c-1", "r0c0", "r0c1", "r1c0", "r1c1"])
    assert np.array_equal(east.weights(), before)


def test_a_level_can_be_turned_scaled_and_far_away(api, bpy):
    pieces = [piece(*step) for step in SQUARE]
    parent = bpy.data.objects.new("parent", None)
    bpy.context.collection.objects.link(parent)
    parent.location, parent.rotation_euler, parent.scale = (9000, -7000, 300), (0.1, 0, 0.7), (2, 1.5, 1)
    for terrain in pieces:
        terrain.object.parent = parent
    api.join(pieces)
    parent.location.x += 100
    bpy.context.view_layer.update()
    corner = (pieces[0].object.matrix_world @ pieces[0].object.data.vertices[32].co)[:2]
    pieces[3].paint("rock", [corner], radius=12)
    assert stitched(pieces)[64, 64, 1] > 0.99
    assert all(0.5 < terrain.weights()[1:-1, 1:-1, 1].max() < 1 for terrain in pieces)


def test_a_moved_terrain_is_on_its_own_until_it_is_put_back(api, bpy, tmp_path):
    west, east = level(PAIR)
    west.paint("rock", [(20, 0), (60, 0)])
    painted = east.weights()
    east.object.location.x += 5
    assert east.level is None and names(west.level.terrains) == ["r0c0"]
    assert "'r0c1' lies 5 m from its place" in str(east.export(tmp_path / "east"))
    west.paint("sand", [(20, 20), (60, 20)])
    assert np.array_equal(east.weights(), painted)
    east.object.rotation_euler.z = 1
    bpy.context.view_layer.objects.active = east.object
    bpy.ops.terrain_splat.put_back()
    assert names(east.level.terrains) == ["r0c0", "r0c1"]
    assert stitched([west, east], steps=PAIR)[12, 64, 2] > 0.9
    assert np.array_equal(east.weights()[:, 1:], painted[:, 1:])


def test_a_copy_is_no_member_until_it_is_joined(api, bpy):
    west, east = level(PAIR, lambda x, y: 0 * x)
    east.fill("rock")
    copy = copy_of(api, bpy, east)
    copy.object.name = "a backup"
    assert copy.level is None and names(west.level.terrains) == ["r0c0", "r0c1"]
    west.paint("sand", [(64, 0)])
    assert (copy.weights()[..., 1] == 1).all()
    copy.object.location.x += 64
    assert names(api.join([east, copy]).terrains) == ["r0c0", "r0c1", "a backup"]


def test_the_copy_of_a_whole_level_becomes_another(api, bpy):
    pieces = level(PAIR)
    copies = [copy_of(api, bpy, terrain) for terrain in pieces]
    for copy in copies:
        copy.object.location.y += 500
    assert names(pieces[0].level.terrains) == names(pieces)
    assert api.join(copies).name == "Level 2" and names(pieces[0].level.terrains) == names(pieces)


def test_a_member_in_a_second_scene_leaves_one_level(api, bpy):
    west, east = level(PAIR)
    home = bpy.context.scene
    second = bpy.data.scenes.new("A close-up")
    second.collection.objects.link(east.object)
    before = east.weights()
    with bpy.context.temp_override(scene=second, view_layer=second.view_layers[0]):
        assert names(east.level.terrains) == names(west.level.terrains) == ["r0c0", "r0c1"]
        assert layout(east).scene == home and np.array_equal(east.weights(), before)


def test_a_full_copy_of_the_scene_is_another_level_for_good(api, bpy, tmp_path):
    west, _ = level(PAIR)
    original = layout(west).identity
    bpy.ops.scene.new(type="FULL_COPY")
    copy = api.Terrain(bpy.data.objects["r0c0.001"])
    identity = layout(copy).identity
    assert layout(west).identity == original != identity
    assert names(copy.level.terrains) == ["r0c0.001", "r0c1.001"]
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "level.blend"))
    bpy.ops.wm.revert_mainfile()
    assert layout(api.Terrain(bpy.data.objects["r0c0"])).identity == original
    bpy.data.batch_remove([bpy.data.objects["r0c0"], bpy.data.objects["r0c1"]])
    assert layout(api.Terrain(bpy.data.objects["r0c0.001"])).identity == identity


def test_deleting_and_leaving_lose_no_paint(api, bpy):
    pieces = level()
    pieces[0].paint("rock", [(0, 0), (64, -64), (0, -64)])
    before = [terrain.weights() for terrain in pieces]
    bpy.data.objects.remove(pieces[0].object)
    pieces[1].leave_level()
    assert names(pieces[3].level.terrains) == ["r1c0", "r1c1"] and pieces[1].level is None
    assert all(np.array_equal(terrain.weights(), was) for terrain, was in zip(pieces[1:], before[1:], strict=True))
    pieces[1].paint("sand", [(64, 0), (64, -64)])
    assert np.array_equal(pieces[3].weights(), before[3])


def test_a_member_keeps_its_size(api):
    west, _ = level(PAIR)
    west.refit()
    west.object.data.vertices[0].co.x -= 10
    west.object.data.update()
    with pytest.raises(api.TerrainError, match="leave the level"):
        west.refit()


@pytest.mark.every_module
def test_a_level_survives_saving_with_a_hidden_member_and_a_copy(api, bpy, tmp_path):
    west, east = level(PAIR)
    west.level.name = "Valley"
    copy_of(api, bpy, west).object.name = "a backup"
    west.object.name, east.object.hide_viewport = "west", True
    west.set_rule("rock", slope={"min": 30}, noise={"size": 9})
    before = east.weights()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "level.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "level.blend"))
    joined = api.Terrain(bpy.data.objects["west"]).level
    assert (joined.name, names(joined.terrains)) == ("Valley", ["west", "r0c1"])
    assert np.array_equal(joined.terrains[1].weights(), before)


def test_the_buttons_join_and_leave(api, bpy):
    west, east = piece(0, 0), piece(0, 1, lambda x, y: landscape(x, y) + 1)
    assert not bpy.ops.terrain_splat.join_level.poll() and not bpy.ops.terrain_splat.leave_level.poll()
    west.object.select_set(True)
    with pytest.raises(RuntimeError, match="step in height of up to 1 m"):
        bpy.ops.terrain_splat.join_level()
    east.object.location.z = -1
    bpy.ops.terrain_splat.join_level()
    bpy.ops.terrain_splat.rename_level(name="Valley")
    bpy.ops.terrain_splat.leave_level()
    assert west.level.name == "Valley" and east.level is None


def test_a_road_that_levels_one_side_of_a_border_levels_the_other_once_they_are_joined(api):
    west, east = piece(0, 0), moved(location=(64, 0, 0.12))
    west.add_road("road", level=True)
    with pytest.raises(api.TerrainError, match=r"step in height of up to 0\.12 m"):
        api.join([west, east])
    assert not east.object.modifiers
    east.object.location.z = 0
    for _ in range(2):
        api.join([west, east])
        assert len(west.object.modifiers) == len(east.object.modifiers) == 1


@pytest.mark.parametrize("order", [1, -1])
def test_a_terrain_that_was_just_made_takes_the_others_layers_and_adds_none(api, order):
    west, ground = piece(0, 0), grid_object(lambda x, y: landscape(x + 64, y), 33, 64, "new")
    ground.location.x = 64
    new = api.make_terrain(ground, 65)
    api.join([west, new][::order])
    assert west.layers == new.layers == ["grass", "rock", "sand"]
    assert west.pick((0, 0)) == new.pick((64, 0)) == "grass"
