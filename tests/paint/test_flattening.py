"""Roads that shape the ground in Blender."""

import numpy as np
import pytest

from terrain_splat_addon.errors import TerrainError
from terrain_splat_addon.terrain.roads.natural import NaturalGround
from tests.paint.ground import plain_terrain, plane, sculpt
from tests.paint.test_roads import curve, vertices

pytestmark = pytest.mark.every_module


def slope(_x, y):
    return 0.5 * y


def shown(obj):
    """The ground that Blender shows, in the world."""
    import bpy

    evaluated = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    triangles = np.array([triangle.vertices[:] for triangle in evaluated.data.loop_triangles])
    return NaturalGround(np.ascontiguousarray(vertices(bpy, obj).T), triangles)


def heights(terrain, x, y):
    x, y = (np.ravel(each).astype(float) for each in np.broadcast_arrays(x, y))
    return shown(getattr(terrain, "object", terrain)).top_heights(x, y)


def pair(api, ground=slope, vertices=(17, 17)):
    west, east = (plain_terrain(ground, vertices=count, size=64, texels=65) for count in vertices)
    east.object.location.x = 64
    api.join([west, east])
    return west, east


def test_a_narrow_road_is_level_on_large_faces_which_keep_what_they_carry(bpy):
    from terrain_splat_addon.blender import state
    from terrain_splat_addon.export.geometry.modelled import is_height_field

    terrain = plain_terrain(slope, vertices=9, size=64, texels=65)
    obj = terrain.object
    before = vertices(bpy, obj)
    uvs = obj.data.uv_layers.new(name="plan")
    uvs.uv.foreach_set("vector", before[[loop.vertex_index for loop in obj.data.loops], :2].ravel())
    group = obj.vertex_groups.new(name="east")
    for index, point in enumerate(before):
        group.add([index], (point[0] + 32) / 64, "REPLACE")
    terrain.set_rule("sand", mask_attribute="east")
    obj.data.materials.append(bpy.data.materials.new("other"))
    obj.data.polygons.foreach_set("material_index", [len(obj.data.materials) - 1] * 64)
    terrain.add_road("road", object=curve(bpy, [(-40, 3), (40, 3)]), width=2, level=True)

    assert heights(terrain, *np.mgrid[-32:32:41j, 2:4:9j]) == pytest.approx(0, abs=0.03)
    assert heights(terrain, np.arange(-30, 30), 9) == pytest.approx(4.5, abs=1e-4)
    assert np.array_equal([vertex.co for vertex in obj.data.vertices], before)
    snapshot = state.snapshot_of(obj)
    assert is_height_field(snapshot, snapshot.mesh)
    mesh = obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    places = [mesh.vertices[loop.vertex_index].co[:2] for loop in mesh.loops]
    assert np.allclose([uv.vector for uv in mesh.uv_layers["plan"].uv], places, atol=1e-4)
    assert mesh.uv_layers["UVMap"].active_render
    assert {mesh.materials[face.material_index].name for face in mesh.polygons} == {"other"}
    assert plane(terrain, "sand")[25] == pytest.approx(np.linspace(0, 1, 65), abs=1e-3)


def test_a_filled_square_is_level_all_over(bpy):
    terrain = plain_terrain(slope, vertices=33, size=64, texels=65)
    square = curve(bpy, [(-15, -15), (15, -15), (15, 15), (-15, 15)])
    square.data.splines[0].use_cyclic_u = True
    square.data.dimensions = "2D"
    square.data.fill_mode = "BOTH"
    square.location.z = 2
    terrain.add_road("yard", object=square, level=True, distance=1)
    assert heights(terrain, *np.mgrid[-15:15:31j, -15:15:31j]) == pytest.approx(2, abs=1e-4)
    assert terrain.pick((0, 0)) == "yard"


def test_only_the_top_ground_moves(bpy):
    terrain = plain_terrain(lambda x, y: 0 * x + 10, vertices=17, size=64, texels=65)
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=8, y_subdivisions=8, size=32, location=(0, 0, -2))
    with bpy.context.temp_override(
        active_object=terrain.object, selected_editable_objects=[terrain.object, bpy.context.object]
    ):
        bpy.ops.object.join()
    line = curve(bpy)
    line.location.z = 12
    terrain.add_road("road", object=line, level=True)
    _, y, z = vertices(bpy, terrain.object).T
    assert set(z[np.abs(y) <= 3].round(4)) == {-2, 12} and set(z[z < 10].round(4)) == {-2}
    assert np.count_nonzero(z < 0) >= 81


def test_a_bridge_leaves_the_river_and_the_paint_alone_and_moves_with_its_curve(bpy):
    terrain = plain_terrain(lambda x, y: np.minimum(np.abs(x) - 6, 0), vertices=65, size=64, texels=65)
    line = curve(bpy, [(-40, 0), (-7, 0), (7, 0), (40, 0)])
    line.location.z = 1
    terrain.add_road("road", object=line, level=True)
    assert heights(terrain, 0, 0) == pytest.approx(1)
    bpy.context.view_layer.objects.active = line
    for position, point in enumerate(line.data.splines[0].points):
        point.select = position in (1, 2)
    bpy.ops.terrain_splat.add_stretch(kind="bridge")
    x, y = np.mgrid[-6:7, -12:13]
    assert heights(terrain, x, y) == pytest.approx(np.abs(x.ravel()) - 6)
    assert heights(terrain, [-7, 7], 0) == pytest.approx(1) and terrain.pick((0, 0)) == "grass"
    line.location.x = 20
    assert heights(terrain, [0, 20], 0) == pytest.approx([1, 0])
    bpy.ops.terrain_splat.remove_stretch(road=line.name, position=0)
    assert heights(terrain, 20, 0) == pytest.approx(1)


@pytest.mark.parametrize("change", ["SMOOTH", "SHRINKWRAP", "bevel", "CURVES"])
def test_any_kind_of_curve_is_level_at_its_centre_line(bpy, change):
    terrain = plain_terrain(slope, vertices=33, size=64, texels=65)
    line = curve(bpy, [(-40, 4), (0, 4), (40, 4)], "BEZIER")
    line.location.z = 7
    if change == "CURVES":
        with bpy.context.temp_override(active_object=line, selected_editable_objects=[line]):
            bpy.context.view_layer.objects.active = line
            line.select_set(True)
            bpy.ops.object.convert(target="CURVES")
        assert line.type == "CURVES"
    terrain.add_road("road", object=line, level=True)
    if change == "bevel":
        line.data.bevel_depth = 1
    elif change == "SHRINKWRAP":
        line.modifiers.new(change, change).target = terrain.object
    elif change == "SMOOTH":
        line.modifiers.new(change, change)
    assert heights(terrain, *np.mgrid[-30:30:13j, 2:6:5j]) == pytest.approx(
        2 if change == "SHRINKWRAP" else 7, abs=0.01
    )
    assert terrain.pick((0, 4)) == "road"


def test_a_road_is_updated_in_one_place_and_leaves_nothing_behind(bpy):
    terrain = plain_terrain(slope, vertices=33, size=64, texels=65)
    natural = vertices(bpy, terrain.object)
    line = curve(bpy)
    terrain.add_road("road", object=line, level=True, distance=2)
    terrain.add_road("road", object=line, distance=5)
    terrain.add_road("sand", object=line, distance=9)
    assert heights(terrain, 0, 5) == pytest.approx(0, abs=0.02) and len(terrain.object.modifiers) == 1
    assert not terrain.object.terrain_splat.layers["road"].more_rules
    line.terrain_splat_road.width = 14
    assert heights(terrain, 0, 7) == pytest.approx(0, abs=0.02)
    assert [terrain.pick((0, y)) for y in (6, 8, 11)] == ["road", "sand", "grass"]
    terrain.set_rule("road", near={"distance": 1})
    assert line.terrain_splat_road.width == 2
    terrain.remove_layer("road")
    terrain.remove_layer("sand")
    bpy.data.objects.remove(line)
    assert np.array_equal(vertices(bpy, terrain.object), natural) and not terrain.object.modifiers
    assert len(bpy.data.objects) == len(bpy.data.meshes) == 1 and not bpy.data.node_groups


def test_the_road_ships_though_its_modifier_was_switched_off_and_follows_other_modifiers(bpy):
    from terrain_splat_addon.blender import state

    terrain = plain_terrain(slope, vertices=9, size=64, texels=65)
    displace = terrain.object.modifiers.new("Displace", "DISPLACE")
    displace.direction = "Z"
    terrain.add_road("road", object=curve(bpy), level=True)
    assert heights(terrain, 0, [2, 24]) == pytest.approx([0, 12.5], abs=0.01)
    displace.strength = 5
    terrain.object.modifiers["Roads"].show_viewport = False
    assert state.snapshot_of(terrain.object).heightmap[[30, 8], 32] == pytest.approx([0, 14.5], abs=0.01)


def test_a_copy_a_tilt_undo_and_a_file_without_the_add_on(bpy, api, tmp_path):
    import terrain_splat_addon

    terrain = plain_terrain(slope, vertices=17, size=64, texels=65)
    terrain.object.rotation_euler.y = 0.1
    terrain.add_road("road", object=curve(bpy), level=True)
    name = terrain.object.name
    assert heights(terrain, [-20, 20], 2) == pytest.approx(0, abs=0.01)
    bpy.ops.ed.undo_push()
    bpy.data.objects["Curve"].location.z = 3
    copy = terrain.object.copy()
    copy.location.z = -40
    bpy.context.collection.objects.link(copy)
    assert heights(terrain, 0, [2, 20]) == pytest.approx([3, 10], abs=0.1)
    assert heights(copy, 0, [2, 20]) == pytest.approx([3, -30], abs=0.5)
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    assert heights(bpy.data.objects[name], [-20, 20], 2) == pytest.approx(0, abs=0.01)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "road.blend"))
    terrain_splat_addon.unregister()
    try:
        bpy.ops.wm.revert_mainfile()
        assert heights(bpy.data.objects[name], [-20, 20], 2) == pytest.approx(0, abs=0.01)
    finally:
        terrain_splat_addon.register()


@pytest.mark.parametrize("vertices", [(17, 17), (33, 13)])
def test_a_new_road_crosses_the_level_whose_borders_meet(api, tmp_path, vertices):
    from terrain_splat_addon.blender import state

    west, east = pair(api, vertices=vertices)
    east.add_road("road", level=True, follow_ground=True, width=3, camber=0.1)
    assert all((plane(each, "road").max(axis=0) > 0.9).all() for each in (west, east))
    y = np.linspace(-32, 32, 500)
    assert heights(west, 32, y) == pytest.approx(heights(east, 32, y), abs=1e-4)
    assert np.abs(heights(west, 32, y) - y / 2).max() > 0.5
    assert len(state.snapshot_of(west.object).roads) == 1
    for _ in range(2):
        west.level.export(tmp_path / "out", triangles=500)
    assert (tmp_path / "out" / "level.json").exists()


@pytest.mark.parametrize("leaves", [False, True])
def test_roads_belong_to_the_level(bpy, api, leaves):
    west, east = pair(api)
    west.add_road("road", object=curve(bpy, [(-40, 10), (100, 10)]), level=True)
    for terrain in west, east:
        terrain.object.location.y += 100
        terrain.object.location.z += 30
        bpy.context.view_layer.update()
    assert heights(west, 0, 111) == pytest.approx(30) and heights(east, 64, 111) == pytest.approx(30)
    if leaves:
        bpy.context.view_layer.objects.active = bpy.data.objects["Curve"].parent
        bpy.ops.terrain_splat.leave_level()
    moved, kept = (west, east) if bpy.context.object == west.object else (east, west)
    moved.object.location.y += 500
    middle = kept.object.location.x
    assert heights(kept, middle, 111) == pytest.approx(30) and kept.pick((middle, 110)) == "road"
    assert not moved.object.modifiers


def test_a_layer_takes_more_roads_than_rules_and_a_road_very_many_points(bpy):
    terrain = plain_terrain(slope, vertices=33, size=64, texels=129)
    places = np.linspace(-30, 30, 20)
    for number, x in enumerate(places):
        terrain.add_road("rock", points=[(x, 5), (x, 30)], width=1 + number / 20, level=True, depth=0.5, refine=False)
    assert all(terrain.pick((x, 20)) == "rock" for x in places) and terrain.pick((places[-2:].mean(), 20)) == "grass"
    terrain.add_road("sand", points=[(x, -20 + np.sin(x / 5)) for x in np.linspace(-32, 32, 3200)], level=True)
    terrain.paint("sand", [(0, 0)])
    assert terrain.pick((0, -20)) == "sand" and heights(terrain, 0, -18) == pytest.approx(-9.96, abs=0.02)


def test_a_new_road_starts_on_the_ground_as_it_is_now(bpy):
    terrain = plain_terrain(slope, vertices=17, size=64, texels=65)
    terrain.add_road("rock", object=curve(bpy), level=True)
    assert terrain.add_road("rock", points=[(0, 2), (0, 20)]).data.splines[0].bezier_points[0].co.z == pytest.approx(0)
    for number in range(12):
        sculpt(terrain.object, lambda x, y, lift=number // 3: y / 2 + lift)
        line = terrain.add_road("sand", points=[(number, 20), (number, 30)])
        assert line.data.splines[0].bezier_points[0].co.z == pytest.approx(10 + number // 3)


def test_bad_settings_change_nothing(bpy, field):
    bpy.ops.mesh.primitive_cube_add()
    for settings, message in (
        ({"object": "Cube", "level": True}, "must be a curve"),
        ({"width": 4, "distance": 2}, "either width or distance"),
        ({"bank": -1}, "bank must be at least 0"),
        ({"stretches": [{"kind": "ferry"}]}, "kind cannot be 'ferry'"),
    ):
        with pytest.raises(TerrainError, match=message):
            field.add_road("road", **settings)
    assert len(field.layers) == 3 and not bpy.data.curves


def test_a_drawn_road_follows_the_ground(bpy):
    terrain = plain_terrain(lambda x, y: y / 2 + np.sin(x), vertices=65, size=64, texels=65)
    bpy.context.view_layer.objects.active = terrain.object
    points = [{"name": "", "loc": (x, 10), "time": 0} for x in (-32, 0, 32)]
    assert bpy.ops.terrain_splat.draw_road(points=points) == {"FINISHED"}
    assert heights(terrain, *np.mgrid[-20:20:41j, 8:12:5j]) == pytest.approx(5, abs=0.1)
