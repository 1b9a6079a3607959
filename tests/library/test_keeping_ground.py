"""Joining and linking leave the ground as it was, unless they are asked to change it."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from terrain_splat_addon.errors import TerrainError
from tests.levels.grids import piece
from tests.library.terrains import layer, painted, spec
from tests.paint.ground import plane

pytestmark = pytest.mark.filterwarnings("ignore:terrain .* (has|takes|keeps) ")


def pair():
    return piece(0, 0, texels=33, vertices=9), piece(0, 1, texels=33, vertices=9)


def shown(terrain):
    """The colours, stages and shading. Along a border, a level shares texels and reads slopes across it."""
    held = spec(terrain)
    colors = terrain.weights()[2:-2, 2:-2] @ np.array([each.color for each in held.layers])
    return colors, [replace(stage, name="") for stage in held.stages], held.shading


def assert_shows(terrain, before):
    colors, *rest = shown(terrain)
    np.testing.assert_allclose(colors, before[0], atol=1e-4)
    assert rest == list(before[1:])


def test_two_roads_of_one_name_both_stay(api):
    west, east = pair()
    west.add_road("road", points=[(-20, 10), (20, 10)])
    east.add_road("road", points=[(44, -10), (84, -10)])
    for _ in range(2):
        api.join([west, east])
        assert west.pick((0, 10)) == east.pick((64, -10)) == "road"
        assert len(layer(east, "road").rules) == 2


def test_each_terrain_keeps_its_base_layer_through_a_save_until_one_is_chosen(bpy, api, tmp_path):
    west, east = pair()
    east.set_base_layer("sand")
    api.join([west, east])
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "level.blend"))
    bpy.ops.wm.revert_mainfile()
    west, east = api.Terrain(bpy.data.objects["r0c0"]).level.terrains
    assert (west.pick((0, 0)), east.pick((64, 0))) == ("grass", "sand")
    east.add_stage("vertex_tint")
    assert list(west.level.export(tmp_path / "out")) == ["r0c0", "r0c1"]
    east.set_base_layer("rock")
    assert west.pick((0, 0)) == east.pick((64, 0)) == "rock"


def test_a_terrain_keeps_its_stages_and_can_edit_them_under_a_read_only_library(api, tmp_path):
    maker = painted("grass", "rock")
    maker.add_stage("vertex_tint", name="theirs")
    api.make_library(maker).save(tmp_path / "layers.blend")
    terrain = painted("grass", "rock")
    terrain.set_layer("rock", color="#123456")
    terrain.add_stage("vertex_tint", name="ours")
    library = api.load_library(tmp_path / "layers.blend")
    terrain.link_library(library)
    terrain.set_stage("ours", color_operation="add")
    assert (terrain.stages, terrain.pick((-20, 0))) == (["ours"], "rock.001")
    terrain.link_library(library, adopt=True)
    assert terrain.stages == ["theirs", "ours"]


def test_a_rule_stays_on_its_terrain_until_the_other_asks_for_it(api):
    west, east = pair()
    west.set_rule("rock", slope={"min": 15})
    api.join([west, east])
    assert plane(west, "rock").any() and not plane(east, "rock")[:, 1:].any()
    east.set_rule("rock", slope={"min": 15})
    assert plane(east, "rock")[:, 1:].any()


def test_adopting_takes_the_first_terrains_settings_but_drops_no_road(api):
    west, east = pair()
    west.set_rule("rock", slope={"min": 15})
    east.set_layer("rock", color="#ff0000")
    east.set_base_layer("sand")
    west.add_road("road", points=[(-20, 10), (20, 10)])
    east.add_road("road", points=[(44, -10), (84, -10)])
    api.join([west, east], adopt=True)
    assert spec(west).layers == spec(east).layers and east.layers == ["grass", "rock", "sand", "road"]
    assert not plane(east, "sand").any() and east.pick((64, -10)) == "road"


def test_grey_layers_take_the_looks_and_rules_of_the_library_that_they_link(api):
    maker, terrain = piece(0, 0), painted("sand", "rock")
    maker.set_rule("rock", slope={"min": 15})
    terrain.link_library(api.make_library(maker))
    assert spec(terrain).layers == spec(maker).layers and terrain.pick((0, 20)) == "sand"


def test_shading_that_was_set_up_is_replaced_only_on_request(bpy, api):
    west, east = pair()
    west.set_shading(transition=3)
    east.set_shading(transition=5)
    with pytest.raises(TerrainError, match="'r0c1' would lose its shading, which differs in transition"):
        api.join([west, east])
    assert west.level is west.library is None and len(bpy.data.objects) == 2
    api.join([west, east], take_shading=True)
    assert spec(east).shading.transition == 3


def test_plants_stay_on_their_layer_when_it_gets_another_id(api):
    west, east = painted("grass", "rock", "sand"), painted("grass", "sand", "rock")
    group = east.weight_group("sand")
    api.make_library([west, east])
    assert east.weight_group("sand") == group


def test_baking_one_terrain_leaves_the_librarys_road_over_the_paint_of_the_others(api):
    west, east = pair()
    api.join([west, east])
    east.fill("sand")
    west.add_road("road", points=[(-20, 0), (84, 0)])
    west.bake_rules()
    west.paint("rock", [(0, 0)], radius=5, strength=1)
    assert (west.pick((0, 0)), west.pick((-16, 0)), east.pick((64, 0))) == ("rock", "road", "road")


RULES = None, None, {"slope": {"min": 15}}, {"height": {"min": 1}}, {"height": {"max": 0}, "over_paint": True}
LAYER = st.tuples(st.sampled_from("abcd"), st.sampled_from(["#f00", "#0f0"]), st.sampled_from(RULES), st.booleans())
GROUND = st.tuples(
    st.lists(LAYER, min_size=1, max_size=4, unique_by=lambda each: each[0]),
    st.integers(0, 3),
    st.lists(st.tuples(st.sampled_from("xy"), st.sampled_from(["add", "modulate"])), max_size=2),
)


def built(column, layers, base, stages):
    terrain = piece(0, column, texels=17, vertices=9)
    for number, (name, color, rule, has_paint) in enumerate(layers):
        terrain.add_layer(name, color=color, tint=(1, 1, 1 - number % 2 / 2), rule=rule)
        terrain.set_layer(name, color=(*layer(terrain, name).color[:2], ord(name) % 4 / 4))
        if has_paint:
            terrain.paint(name, [(64 * column + 10 * number - 15, 0)], radius=8, strength=0.7)
    terrain.set_base_layer(layers[base % len(layers)][0])
    for name, operation in stages:
        terrain.add_stage("vertex_tint", name=name, color_operation=operation)
    return terrain


@settings(max_examples=12, phases=[Phase.generate])
@given(st.lists(GROUND, min_size=3, max_size=3), st.sampled_from(["join", "link", "merge"]))
def test_no_terrain_looks_different_after_joining_linking_or_unlinking(bpy, api, grounds, way):
    bpy.data.batch_remove(bpy.data.objects)
    terrains = [built(column, *ground) for column, ground in enumerate(grounds)]
    before = [shown(terrain) for terrain in terrains]
    library = api.make_library(terrains[0])
    for terrain in terrains[1:]:
        if way == "join":
            api.join([terrains[0], terrain])
        else:
            terrain.link_library(library, merge=way == "merge")
    for terrain, was in zip(terrains, before, strict=True):
        assert_shows(terrain, was)
    for terrain, was in zip(terrains, before, strict=True):
        terrain.unlink_library()
        assert_shows(terrain, was)
