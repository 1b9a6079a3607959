"""Terrains that share a layer library within one file."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from terrain_splat_addon.errors import TerrainError
from tests.library.terrains import assert_same_paint, layer, painted, planes, saved_color, spec
from tests.paint.ground import plane


def test_making_a_library_merges_layers_by_name_and_keeps_all_paint(api):
    west, east = painted("grass", "rock", "sand"), painted("grass", "snow", "sand", "rock")
    east.set_layer("rock", tile_size=9)
    before = planes(west), planes(east)
    with pytest.warns(UserWarning, match="takes the library's settings for 'rock'"):
        library = api.make_library([west, east])
    assert library.layers == west.layers == east.layers == ["grass", "rock", "sand", "snow"]
    assert_same_paint(west, before[0])
    assert_same_paint(east, before[1])


def test_an_edit_on_any_side_reaches_all(api, shared, tmp_path):
    library, west, east = shared
    west.set_layer("rock", albedo=saved_color(tmp_path / "red.png", (255, 0, 0)))
    library.object.terrain_splat.layers["sand"].tile_size = 7
    library.set_layer("grass", name="meadow")
    east.add_rule("sand", slope={"min": 20})
    east.add_stage("detail")
    west.set_shading(height_blend=True)
    west.move_layer("sand", 0)
    west.set_base_layer("rock")
    west.set_export(layer_size=16)
    for terrain in west, east:
        assert terrain.layers == library.layers == ["sand", "meadow", "rock"]
        assert layer(terrain, "rock").albedo.path.name == "red.png"
        assert (layer(terrain, "sand").tile_size, len(layer(terrain, "sand").more_rules)) == (7, 1)
        assert (terrain.stages, spec(terrain).shading.height_blend, spec(terrain).base_layer) == (["detail"], True, 1)
    assert east.object.terrain_splat.export.layer_size == 8


def test_the_export_and_the_preview_follow_a_texture_changed_on_another_terrain(shared, tmp_path):
    from terrain_splat_addon.blender.preview import follow

    _, west, east = shared
    west.set_layer("rock", albedo=saved_color(tmp_path / "blue.png", (0, 0, 255)))
    east.export(tmp_path / "before")
    follow.refresh(east.object)
    assert not follow.lag(east.object)
    west.set_layer("rock", albedo=saved_color(tmp_path / "red.png", (255, 0, 0)))
    assert follow.lag(east.object)
    west.export(tmp_path / "west")
    east.export(tmp_path / "east")
    before, of_west, of_east = (
        next((tmp_path / name).glob("albedo*.ktx2")).read_bytes() for name in ("before", "west", "east")
    )
    assert before != of_east == of_west


def test_a_removed_layer_stays_where_it_has_paint_and_returns_by_name(shared, tmp_path):
    library, west, east = shared
    west.replace("rock", "sand", strength=1)
    west.erase(strength=1)
    before = planes(east)
    library.remove_layer("rock")
    assert (west.layers, east.layers) == (["grass", "sand"], ["grass", "rock", "sand"])
    assert "lacks 'rock'" in str(east.export(tmp_path / "out"))
    east.set_layer("rock", tile_size=3)
    west.add_layer("snow")
    assert library.layers == ["grass", "sand", "snow"]
    assert_same_paint(east, before)
    library.add_layer("rock")
    assert east.layers == library.layers
    assert_same_paint(east, before)


def test_linking_maps_paint_by_name_and_keeps_what_the_library_lacks(shared):
    library, west, _ = shared
    late = painted("grass", "moss", "sand")
    before = planes(late)
    assert "keeps 'moss' as its own" in late.link_library(library)[0]
    assert "moss" not in west.layers
    assert_same_paint(late, before)
    late.link_library(library, merge=True)
    assert west.layers == late.layers == ["grass", "rock", "sand", "moss"]
    assert_same_paint(late, before)


def test_a_duplicate_follows_and_an_unlinked_terrain_does_not(api, shared):
    library, west, east = shared
    copy = api.Terrain(west.object.copy())
    east.unlink_library()
    east.add_layer("mud")
    copy.add_layer("snow")
    assert west.layers == library.layers == ["grass", "rock", "sand", "snow"]
    assert (east.library, east.layers) == (None, ["grass", "rock", "sand", "mud"])


def test_undo_takes_back_an_edit_from_the_library_and_every_terrain(bpy, api, shared):
    library, _, east = shared
    name, before = east.object.name, planes(east)
    bpy.ops.ed.undo_push()
    library.remove_layer("rock")
    library.set_layer("sand", tile_size=11)
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    east = api.Terrain(bpy.data.objects[name])
    assert east.library.layers == east.layers == ["grass", "rock", "sand"]
    assert [layer(terrain, "sand").tile_size for terrain in east.library.terrains] == [4, 4]
    assert_same_paint(east, before)
    bpy.ops.ed.redo()
    east = api.Terrain(bpy.data.objects[name])
    assert east.library.layers == ["grass", "sand"]
    assert_same_paint(east, before)


def test_a_deleted_library_stops_the_export_until_it_is_unlinked(bpy, shared, tmp_path):
    library, west, _ = shared
    before = planes(west)
    bpy.data.objects.remove(library.object)
    with pytest.raises(TerrainError, match="'Layer Library' is missing"):
        west.export(tmp_path / "out")
    west.unlink_library()
    west.export(tmp_path / "out")
    assert_same_paint(west, before)


EDITS = st.tuples(st.sampled_from(["add", "remove", "rename", "move"]), st.integers(0, 9), st.sampled_from("abcd"))


@given(st.lists(EDITS, max_size=8))
def test_no_run_of_edits_elsewhere_loses_a_terrains_paint(bpy, api, edits):
    bpy.data.batch_remove(bpy.data.objects)
    editor, bystander = painted("grass", "a", "b"), painted("grass", "b", "a")
    library = api.make_library([editor, bystander])
    before = [plane(bystander, name) for name in "ab"]
    for kind, number, name in edits:
        chosen = editor.layers[number % len(editor.layers)]
        if kind == "add":
            editor.add_layer(name)
        elif kind == "rename":
            editor.set_layer(chosen, name=name)
        elif kind == "move":
            editor.move_layer(chosen, 0)
        elif len(editor.layers) > 1:
            editor.remove_layer(chosen)
    assert [name for name in bystander.layers if name in library.layers] == library.layers == editor.layers
    # The base layer may have changed, so only full paint is compared.
    for weights in before:
        assert any((now[weights == 1] == 1).all() for now in planes(bystander).values())
    assert len({bystander.weights()[weights == 1][0].argmax() for weights in before}) == 2
