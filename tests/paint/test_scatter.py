"""A scatter object shows the plants of a layer, and follows paint, ground and brush."""

from pathlib import Path

import numpy as np
import pytest

from terrain_splat_addon.errors import TerrainError
from tests.paint.ground import plain_terrain


def instances(bpy, scatter):
    found = bpy.context.evaluated_depsgraph_get().object_instances
    own = [each.matrix_world.translation[:2] for each in found if each.parent and each.parent.original == scatter]
    return np.array(own).reshape(-1, 2)


def shown(bpy):
    """Return the instances' matrices by the name of their object."""
    found = {}
    for each in bpy.context.evaluated_depsgraph_get().object_instances:
        if each.is_instance and each.object.type == "MESH":
            found.setdefault(each.object.name, []).append(each.matrix_world.copy())
    return {name: np.array(matrices) for name, matrices in found.items()}


def as_set(places):
    return set(map(tuple, places.round(3).tolist()))


def least_distance(places):
    return np.hypot(*(places[:, None] - places).T)[np.triu_indices(len(places), 1)].min()


def cube(bpy, name, location=(200, 0, 50)):
    bpy.ops.mesh.primitive_cube_add(location=location)
    bpy.context.object.name = name
    return bpy.context.object


def test_instances_vary_in_size(bpy, field):
    field.scatter(field.layers[0], density=0.1)
    found = bpy.context.evaluated_depsgraph_get().object_instances
    sizes = [each.matrix_world.median_scale for each in found if each.is_instance]
    assert (min(sizes), max(sizes)) == pytest.approx((0.65, 1.35), abs=0.03)


def test_instances_follow_paint_holes_rules_and_saving_on_a_moved_terrain(bpy, field, tmp_path):
    field.object.location, field.object.rotation_euler.z, field.object.scale = (100, 50, 0), 0.5, (2, 2, 1)
    bpy.context.view_layer.update()
    layer = field.add_layer("flowers", color="#ff0000")
    scatter = field.scatter(layer, density=2)
    assert len(instances(bpy, scatter)) == 0

    field.paint(layer, [(120, 60)], radius=10, strength=1, falloff="constant")
    away = np.hypot(*(instances(bpy, scatter) - [120, 60]).T)
    assert (away.max(), len(away)) == (pytest.approx(10, abs=1), pytest.approx(2 * np.pi * 100, rel=0.2))
    field.cut_holes([(120, 60)], radius=5)
    before = instances(bpy, scatter)
    assert np.hypot(*(before - [120, 60]).T).min() > 5

    name = scatter.name
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "saved.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "saved.blend"))
    scatter, field = bpy.data.objects[name], type(field)(bpy.data.objects["field"])
    assert np.array_equal(instances(bpy, scatter), before)
    field.set_rule(layer, slope={"min": 0, "max": 30})
    assert len(instances(bpy, scatter)) > 20 * len(before)
    field.remove_layer(layer)
    assert len(instances(bpy, scatter)) == 0


def test_the_group_gives_each_vertex_its_weight_in_the_terrains_own_modifier(bpy, field):
    layer = field.add_layer("flowers", color="#ff0000")
    tree = bpy.data.node_groups.new("own", "GeometryNodeTree")
    for way in "INPUT", "OUTPUT":
        tree.interface.new_socket("Geometry", in_out=way, socket_type="NodeSocketGeometry")
    kinds = "NodeGroupInput", "GeometryNodeGroup", "GeometryNodeStoreNamedAttribute", "NodeGroupOutput"
    first, weight, store, last = map(tree.nodes.new, kinds)
    weight.node_tree, store.inputs["Name"].default_value = field.weight_group(layer), "flowers"
    for source, target in (first, store.inputs[0]), (weight, store.inputs["Value"]), (store, last.inputs[0]):
        tree.links.new(source.outputs[0], target)
    field.object.modifiers.new("own", "NODES").node_group = tree
    field.paint(layer, [(10, -7)], radius=15, strength=0.8)
    mesh = field.object.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    found = np.array([each.value for each in mesh.attributes["flowers"].data])
    x, y, _ = np.array([vertex.co for vertex in mesh.vertices]).T
    assert found.max() > 0.5
    assert found == pytest.approx(field.weights()[(64 - 2 * y).astype(int), (64 + 2 * x).astype(int), -1], abs=0.003)
    assert field.weight_group(layer) == weight.node_tree


def test_the_button_scatters_the_other_selected_object(bpy, field):
    bpy.ops.mesh.primitive_cube_add()
    bpy.context.view_layer.objects.active = field.object
    field.object.terrain_splat.active_layer = 0
    assert bpy.ops.terrain_splat.scatter_on_layer() == {"FINISHED"}
    found = bpy.context.evaluated_depsgraph_get().object_instances
    assert sum(each.is_instance and each.object.name == "Cube" for each in found) == pytest.approx(64 * 64, rel=0.1)
    assert bpy.ops.terrain_splat.remove_scatter() == {"FINISHED"}
    assert field.scatters == []


def test_the_button_fits_the_settings_to_the_plants_and_mixes_several(bpy, field):
    for name in "oak", "ash":
        cube(bpy, name).scale = 2, 2, 4
    bpy.data.objects["oak"].select_set(True)
    bpy.context.view_layer.objects.active = field.object
    field.object.terrain_splat.active_layer = 0
    bpy.ops.terrain_splat.scatter_on_layer(fit=True)
    assert set(shown(bpy)) == {"oak", "ash"}
    places = instances(bpy, field.scatters[0])
    assert len(places) > 40 and least_distance(places) > 2.4


@pytest.mark.parametrize(
    "options",
    [
        *({"density": value} for value in (0, 9000, 1e9, "dense")),
        *({"instance": "Cube"}, {"spacing": -1}, {"size": (1, 2, 3)}, {"sway": 2}, {"clumps": 1}),
    ],
)
def test_bad_options_leave_nothing_behind(bpy, field, options):
    before = len(bpy.data.node_groups), len(bpy.data.objects)
    with pytest.raises(TerrainError, match=next(iter(options))):
        field.scatter("grass", **options)
    assert (len(bpy.data.node_groups), len(bpy.data.objects)) == before


def test_a_plant_keeps_its_objects_rotation_and_scale(bpy, field):
    bpy.ops.mesh.primitive_cube_add(location=(500, 0, 90), rotation=(np.pi / 2, 0, 0))
    bpy.context.object.scale = 0.01, 0.01, 0.01
    field.scatter(field.layers[0], bpy.context.object, density=0.1)
    found = bpy.context.evaluated_depsgraph_get().object_instances
    matrices = np.array([each.matrix_world.copy() for each in found if each.is_instance])
    upward = matrices[:, 2, 1]
    assert (upward.min(), upward.max()) == pytest.approx((0.0065, 0.0135), abs=0.0005)
    assert np.abs(matrices[:, :3, 3]).max() <= 32


def test_a_collection_gives_one_of_its_plants_each_with_its_children(bpy, field):
    mix = bpy.data.collections.new("mix")
    rock, trunk, crown = cube(bpy, "rock"), cube(bpy, "trunk", (9, 9, 9)), cube(bpy, "crown", (0, 0, 4))
    crown.parent = trunk
    for obj in rock, trunk, crown:
        mix.objects.link(obj)
    scatter = field.scatter("grass", mix, 0.05, size=2)
    found = shown(bpy)
    assert len(found["rock"]) == pytest.approx(102, abs=25)
    assert len(found["rock"]) + len(found["trunk"]) == len(scatter.data.vertices)
    assert [set(found[name][:, 2, 3].round(3)) for name in ("rock", "trunk", "crown")] == [{0}, {0}, {8}]
    mix.objects.unlink(rock)
    assert set(shown(bpy)) == {"trunk", "crown"}
    field.set_scatter(scatter, instance=rock, density=0.1)
    assert {name: len(each) for name, each in shown(bpy).items()} == {"rock": pytest.approx(410, rel=0.1)}


def test_plants_stand_on_the_mesh_as_it_is_reshaped_and_moved(bpy, field):
    scatter = field.scatter("grass", density=0.1)
    before = as_set(instances(bpy, scatter))
    mesh = field.object.data
    for vertex, height in zip(mesh.vertices, np.random.default_rng(0).random(len(mesh.vertices)), strict=True):
        vertex.co.z = 5 * height
    mesh.update()
    assert as_set(instances(bpy, scatter)) == before
    field.object.location.x = 100
    scatter.location.y = 30
    places = shown(bpy)["Grass Tuft"][:, :3, 3] - (100, 0, 0)
    heights = [field.object.ray_cast((x, y, 9), (0, 0, -1))[1].z for x, y, _ in places]
    assert places[:, 2] == pytest.approx(heights, abs=0.002)
    assert np.ptp(heights) > 3


def test_the_brush_changes_only_its_kind_where_it_reaches_and_is_stored_like_paint(bpy, field, tmp_path):
    field.paint("rock", [(15, 0)], radius=14, falloff="hard")
    scatter, other = field.scatter("grass", density=1), field.scatter("grass", density=0.1)
    before, others = as_set(instances(bpy, scatter)), as_set(instances(bpy, other))
    assert not before & others
    bpy.ops.ed.undo_push()
    field.remove_plants(scatter, [(-15, 0)], radius=6, falloff="hard")
    field.add_plants(scatter, [(15, 0)], radius=6, falloff="hard")
    bpy.ops.ed.undo_push()
    after = as_set(instances(bpy, scatter))
    for changed, x in (before - after, -15), (after - before, 15):
        assert len(changed) == pytest.approx(np.pi * 36, rel=0.2)
        assert np.hypot(*(np.array(list(changed)) - (x, 0)).T).max() < 6.8
    assert as_set(instances(bpy, other)) == others

    name = scatter.name
    bpy.ops.ed.undo()
    assert as_set(instances(bpy, bpy.data.objects[name])) == before
    bpy.ops.ed.redo()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "saved.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "saved.blend"))
    scatter, field = bpy.data.objects[name], type(field)(bpy.data.objects["field"])
    assert as_set(instances(bpy, scatter)) == after
    field.set_control_size(257)
    assert len(as_set(instances(bpy, scatter)) ^ after) < 10
    field.reset_plants(scatter)
    assert len(as_set(instances(bpy, scatter)) ^ before) < 10


def test_a_levels_border_does_not_show_whether_one_object_covers_it_or_each_terrain_has_its_own(bpy, api):
    west, east = (plain_terrain(vertices=5, texels=33, name=name) for name in ("west", "east"))
    east.object.location.x = 64
    api.join([west, east])
    apart = [terrain.scatter("grass", density=1, spacing=2) for terrain in (west, east)]
    places = np.concatenate([instances(bpy, scatter) for scatter in apart])
    assert least_distance(places) >= 2
    assert (np.abs(places[:, 0] - 32) < 2).sum() == pytest.approx(len(places) / 32, rel=0.25)
    west.remove_scatter(apart[0])
    east.remove_scatter(apart[1])
    scatter = west.scatter("grass", density=1, spacing=2, whole_level=True)
    assert as_set(instances(bpy, scatter)) == as_set(places)
    east.remove_plants(scatter, [(32, 0)], radius=10, falloff="hard")
    assert np.hypot(*(instances(bpy, scatter) - (32, 0)).T).min() > 8
    bpy.data.objects.remove(west.object)
    assert east.scatters == [scatter]
    assert instances(bpy, scatter)[:, 0].min() > 32


def test_plants_keep_off_a_road_as_it_moves_even_where_the_brush_added_them(bpy, field):
    scatter = field.scatter("grass", density=1, clearance=1)
    field.add_plants(scatter)
    curve = field.add_road("road", points=[(-40, 0), (40, 0)], distance=2, fade=1)
    for y in 0, 10:
        curve.location.y = y
        assert np.abs(instances(bpy, scatter)[:, 1] - y).min() == pytest.approx(3.5, abs=0.1)


def test_plants_keep_off_a_prop_as_it_moves(bpy, field):
    scatter = field.scatter("grass", density=2, clearance=0)
    house, village = cube(bpy, "house", (0, 0, 0)), bpy.data.collections.new("village")
    house.scale = 5, 5, 5
    village.objects.link(house)
    field.object.terrain_splat_props.collection = village
    for x in 0, 15:
        house.location.x = x
        assert np.abs(instances(bpy, scatter) - (x, 0)).max(axis=1).min() == pytest.approx(5, abs=0.1)
    house.location.z = -6
    assert len(instances(bpy, scatter)) == pytest.approx(2 * 64 * 64, rel=0.01)


def test_plants_show_without_the_add_on_and_through_the_artists_own_nodes(bpy, field, tmp_path):
    import terrain_splat_addon

    scatter = field.scatter("grass", density=0.1)
    tree = bpy.data.node_groups.new("own", "GeometryNodeTree")
    for way in "INPUT", "OUTPUT":
        tree.interface.new_socket("Geometry", in_out=way, socket_type="NodeSocketGeometry")
    kinds = "NodeGroupInput", "GeometryNodeInputNamedAttribute", "GeometryNodeTranslateInstances", "NodeGroupOutput"
    first, weight, move, last = map(tree.nodes.new, kinds)
    weight.inputs["Name"].default_value = "weight"
    move.inputs["Local Space"].default_value = False
    for source, target in (first, move.inputs[0]), (weight, move.inputs["Translation"]), (move, last.inputs[0]):
        tree.links.new(source.outputs[0], target)
    scatter.modifiers.new("own", "NODES").node_group = tree
    field.paint("rock", [(0, 0)], radius=20)
    before = shown(bpy)["Grass Tuft"]
    assert before[:, 2, 3].min() < 0.7 and before[:, 2, 3].max() == pytest.approx(1)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "saved.blend"))
    terrain_splat_addon.unregister()
    try:
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "saved.blend"))
        assert np.array_equal(shown(bpy)["Grass Tuft"], before)
    finally:
        terrain_splat_addon.register()


def test_a_deleted_plant_is_named(bpy, field):
    from terrain_splat_addon.blender.plants.follow import refresh

    field.scatter("grass", cube(bpy, "old oak"), 0.1)
    bpy.data.objects.remove(bpy.data.objects["old oak"])
    with pytest.raises(TerrainError, match="its plant 'old oak' is missing"):
        refresh(field.object)


def test_the_plants_of_the_last_release_stay_where_they_stood_and_still_follow_paint(bpy, api):
    import terrain_splat_addon

    path = str(Path(__file__).parents[1] / "released" / "v2" / "vale.blend")
    terrain_splat_addon.unregister()
    try:
        bpy.ops.wm.open_mainfile(filepath=path)
        stored = shown(bpy)["pine"]
    finally:
        terrain_splat_addon.register()
    bpy.ops.wm.open_mainfile(filepath=path)
    west = api.Terrain(bpy.data.objects["west"])
    west.weight_group("grass")
    assert np.allclose(shown(bpy)["pine"], stored, atol=1e-4)
    west.paint("rock", [(-10, 0)], radius=14)
    assert 0 < len(shown(bpy)["pine"]) < len(stored)


def test_lengths_are_metres_on_a_stretched_terrain_in_other_units(bpy, field):
    bpy.context.scene.unit_settings.scale_length = 0.5
    field.object.scale = 4, 1, 1
    field.scatter("grass", density=0.1, spacing=2, size=1)
    matrices = shown(bpy)["Grass Tuft"]
    assert len(matrices) == pytest.approx(0.1 * 128 * 32, rel=0.1)
    assert least_distance(matrices[:, :2, 3]) == pytest.approx(4.1, abs=0.1)
    assert np.allclose(np.linalg.norm(matrices[:, :3, :3], axis=1), 1, atol=1e-4)


def test_plants_and_strokes_outlast_a_librarys_new_ids_and_a_refit(bpy, api, field):
    other = plain_terrain(name="other")
    other.add_layer("sand")
    field.add_layer("moss")
    field.paint("moss", [(10, 10)], radius=9)
    scatter = field.scatter("moss", density=1)
    field.add_plants(scatter, [(-15, -15)], radius=5)
    before = as_set(instances(bpy, scatter))
    field.link_library(api.make_library([other]), merge=True)
    assert scatter.terrain_splat_scatter.layer == "moss"
    assert as_set(instances(bpy, scatter)) == before
    for vertex in field.object.data.vertices:
        vertex.co.x += 16 * (vertex.co.x == 32)
    field.object.data.update()
    bpy.context.view_layer.objects.active = field.object
    bpy.ops.terrain_splat.refit()
    assert as_set(instances(bpy, scatter)) == before
