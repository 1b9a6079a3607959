"""Rules that follow curves, meshes and collections in Blender, and the road tool."""

import numpy as np
import pytest

from terrain_splat_addon.errors import TerrainError
from terrain_splat_addon.terrain.recipe.load import snapshot_recipe
from terrain_splat_addon.terrain.recipe.parse import parse_recipe
from tests.paint.ground import hill, plain_terrain, plane, texel_places, weight_at
from tests.support.exports import read_manifest, write_recipe

pytestmark = pytest.mark.every_module
ALONG_X = [(-40, 0), (40, 0)]


def curve(bpy, points=ALONG_X, kind="POLY"):
    data = bpy.data.curves.new("Curve", "CURVE")
    data.dimensions, spline = "3D", data.splines.new(kind)
    controls = spline.bezier_points if kind == "BEZIER" else spline.points
    controls.add(len(points) - 1)
    for control, point in zip(controls, points, strict=True):
        control.co = (*point, 0, 1)[: len(control.co)]
        if kind == "BEZIER":
            control.handle_left_type = control.handle_right_type = "AUTO"
    obj = bpy.data.objects.new("Curve", data)
    bpy.context.collection.objects.link(obj)
    return obj


def vertices(bpy, obj):
    evaluated = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    return np.array([evaluated.matrix_world @ vertex.co for vertex in evaluated.to_mesh().vertices])


@pytest.mark.parametrize("cyclic", [False, True])
@pytest.mark.parametrize("kind", ["BEZIER", "NURBS"])
def test_the_edge_lies_at_the_distance_from_the_curve_that_blender_draws(bpy, field, kind, cyclic):
    line = curve(bpy, [(-20, -10), (-8, 12), (5, -6), (14, 14), (20, -15)], kind)
    spline = line.data.splines[0]
    spline.order_u, spline.use_cyclic_u, spline.use_endpoint_u, spline.resolution_u = 3, cyclic, not cyclic, 64
    line.location, line.rotation_euler.z, line.scale = (2, 3, 50), 0.4, (1.2, 0.8, 1)
    field.object.location, drawn = (-4, 1, 0), vertices(bpy, line)
    line.data.bevel_depth = 5
    field.set_rule("rock", near={"object": "Curve", "distance": 3, "fade": 1})
    x, y = texel_places(field)
    away, rock = np.hypot(x[..., None] - 4 - drawn[:, 0], y[..., None] + 1 - drawn[:, 1]).min(-1), plane(field, "rock")
    assert rock[away < 2.9].min() > 0.5 > rock[away > 3.1].max()


@pytest.mark.parametrize("kind", ["POLY", "BEZIER", "NURBS"])
def test_the_width_follows_the_radius(bpy, field, kind):
    spline = curve(bpy, [(-20, 0), (20, 0)], kind).data.splines[0]
    spline.use_endpoint_u, (spline.bezier_points or spline.points)[1].radius = True, 3
    field.set_rule("rock", near={"object": "Curve"})
    assert plane(field, "rock")[:, [24, 64, 104]].sum(axis=0) / 2 == pytest.approx([6, 12, 18], abs=0.15)


def test_the_road_follows_points_edit_mode_hiding_and_renaming(bpy, field):
    line = curve(bpy)
    field.set_rule("rock", near={"object": line})
    line.data.splines[0].points[1].co.y, line.name = 20, "Lane"
    assert field.pick((0, 10)) == "rock" and field.pick((0, 0)) == "grass"
    bpy.context.view_layer.objects.active = line
    bpy.ops.object.mode_set(mode="EDIT")
    line.data.splines[0].points[1].co.y = -20
    assert field.pick((0, -10)) == "rock"
    bpy.ops.object.mode_set(mode="OBJECT")
    line.hide_viewport, line.location.y = True, 30
    assert field.pick((0, 20)) == "rock" and field.pick((0, -10)) == "grass"


def test_a_collection_of_faces_loops_and_instances(bpy, field):
    village, props = bpy.data.collections.new("village"), bpy.data.collections.new("props")
    bpy.context.collection.children.link(village)
    bpy.ops.mesh.primitive_cube_add(size=12, location=(-20, 20, 9))
    village.objects.link(bpy.context.object)
    bpy.ops.mesh.primitive_circle_add(radius=8, location=(20, 20, 0))
    village.objects.link(bpy.context.object)
    bpy.ops.curve.primitive_bezier_circle_add(radius=8, location=(-20, -20, 0))
    village.objects.link(bpy.context.object)
    props.objects.link(bpy.data.objects.new("hut", bpy.data.objects["Cube"].data))
    bpy.ops.object.collection_instance_add(collection="props", location=(20, -20, 0))
    village.objects.link(bpy.context.object)
    village.objects.link(field.object)
    places = (-20, 20), (20, 20), (-20, -20), (20, -20), (28, 20), (0, 0)
    for fill, expected in (False, [1, 0, 0, 1, 1, 0]), (True, [1, 1, 1, 1, 1, 0]):
        field.set_rule("rock", near={"collection": "village", "distance": 1, "fill": fill})
        assert [weight_at(field, "rock", *place) for place in places] == expected
    shown, village.hide_viewport = field.weights(), True
    for member in village.objects:
        member.hide_viewport = member != field.object
    assert np.array_equal(field.weights(), shown)
    village.objects.unlink(bpy.data.objects["Cube"])
    assert weight_at(field, "rock", -20, 20) == 0


@pytest.mark.parametrize("loss", ["deleted", "removed", "emptied"])
def test_a_lost_curve_is_told_and_loses_nothing(bpy, field, tmp_path, loss):
    line = curve(bpy)
    field.paint("sand", [(0, 10)])
    field.set_rule("rock", near={"object": line, "distance": 5})
    before = field.weights()
    if loss == "deleted":
        with bpy.context.temp_override(selected_objects=[line]):
            bpy.ops.object.delete()
    else:
        bpy.data.objects.remove(line) if loss == "removed" else line.data.splines.clear()
    with pytest.raises(TerrainError, match=r"layer 'rock': .*(deleted|'Curve', which has no curve).*switch Near off"):
        field.export(tmp_path / "out")
    field.set_rule("rock", near={"object": curve(bpy)})
    assert np.array_equal(field.weights(), before) and not (tmp_path / "out").exists()


def test_an_unknown_object_changes_nothing(bpy, field):
    near = {"object": "Lane"}
    for attempt in (
        lambda: field.set_rule("rock", strength=0.5, near=near),
        lambda: field.add_rule("rock", near=near),
        lambda: field.add_layer("road", rule={"near": near}),
        lambda: field.add_road("road", **near),
    ):
        with pytest.raises(TerrainError, match="no object named 'Lane'"):
            attempt()
    rock = field.object.terrain_splat.layers["rock"]
    assert len(field.layers) == 3 and rock.rule.strength == 1 and not rock.more_rules


def test_brushes_work_under_a_road_that_lies_over_paint(bpy, field):
    from tests.preview.scenes import stroke

    line = curve(bpy)
    field.set_rule("rock", near={"object": line}, over_paint=True)
    during = stroke(field, 2, [(0, -10), (0, 10)], radius=6).weights.to_dense([0, 1, 2])
    field.paint("sand", [(0, -10), (0, 10)], radius=6)
    field.smooth()
    assert during[64, 64].tolist() == field.weights()[64, 64].tolist() == [0, 1, 0] and during[54, 64, 2] > 0.9
    line.location.y = 25
    assert field.pick((0, 0)) == "sand" and not plane(field, "rock")[40:].any()
    shown = field.weights()
    field.bake_rules()
    line.location.y = 0
    assert np.array_equal(field.weights(), shown)


def test_a_recipe_gives_the_same_weights_in_a_blend_with_curves_to_edit(bpy, api, tmp_path):
    lane, yard = [[-40, 0.3], [0.1, 7, 2], [40, 10]], [[-20, -25], [5, -22], [0, -9]]
    layers = [
        "#000",
        {"rule": [{"near": {"points": lane, "distance": 5}, "noise": {}}, {"near": {"points": yard, "fill": True}}]},
        {"rule": {"near": {"points": lane, "distance": 2}, "over_paint": True}},
    ]
    recipe = write_recipe(tmp_path, layers, heights=hill(*np.mgrid[-32:32:33j, -32:32:33j]), control_size=65)
    expected = snapshot_recipe(parse_recipe(recipe)).weights.to_dense([0, 1, 2])
    api.import_recipe(recipe)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "level.blend"))
    bpy.ops.wm.revert_mainfile()
    terrain = api.Terrain(bpy.data.objects["field"])
    assert np.array_equal(terrain.weights(), expected) and len(bpy.data.curves) == 2
    terrain.object.location = 100, 50, 3
    assert np.abs(plane(terrain, "layer2") - expected[..., 2]).max() < 1e-3


def test_rules_are_added_changed_and_removed(bpy, ramp):
    def sand():
        return [weight_at(ramp, "sand", x, 0) for x in (-10, 10, 25)]

    ramp.set_rule("sand", height={"max": 2})
    assert ramp.add_rule("sand", height={"min": 20}) == 1 and sand() == [1, 0, 1]
    ramp.set_rule("sand", 1, height={"min": 5, "max": 15})
    assert sand() == [1, 1, 0]
    with pytest.raises(TerrainError, match="has rules 0 to 1, not 2"):
        ramp.remove_rule("sand", 2)
    ramp.remove_rule("sand", 0)
    assert sand() == [0, 1, 0]
    ramp.remove_rule("sand", 0)
    assert sand() == [0, 0, 0]


@pytest.mark.parametrize("domain", ["POINT", "CORNER"])
def test_red_green_and_blue_vertex_paint_drive_three_layers(field, domain):
    field.add_layer("snow")
    colors = field.object.data.color_attributes.new("paint", "FLOAT_COLOR", domain)
    for layer, channel in ("rock", "red"), ("sand", "green"), ("snow", "blue"):
        field.set_rule(layer, mask_attribute="paint", mask_channel=channel)
    for color in (0.5, 0.3, 0.2), (0, 0.25, 0):
        colors.data.foreach_set("color", np.tile(np.float32([*color, 1]), len(colors.data)))
        field.object.data.update()
        assert field.weights()[40, 40] == pytest.approx([1 - sum(color), *color], abs=1e-4)


def test_one_click_makes_a_road_over_the_paint(bpy, field):
    field.fill("sand")
    assert bpy.ops.terrain_splat.add_road() == {"FINISHED"}
    assert field.layers[-1] == "Road" and (plane(field, "Road").max(axis=0) == 1).all()
    assert plane(field, "Road").mean() == pytest.approx(6 / 64, rel=0.2) and bpy.context.object == field.object
    curve(bpy, [(0, -40), (0, 40)]).select_set(True)
    bpy.ops.terrain_splat.add_road(layer="Road", distance=1)
    assert field.pick((0, 25)) == "Road" and field.pick((2, 25)) == "sand" and len(bpy.data.curves) == 2
    assert (plane(field, "Road").max(axis=0) == 1).all()


def test_only_a_new_road_gets_a_picture_that_follows_its_curve(bpy, field, tmp_path):
    line = curve(bpy)
    field.set_rule("rock", near={"object": line}, over_paint=True)
    field.add_road("rock", object=line, width=5)
    field.add_road("sand", points=[(-9, 9), (9, 9), (0, 25)], fill=True)
    field.export(tmp_path)
    assert not read_manifest(tmp_path)["kinds"]
    bpy.ops.terrain_splat.add_road()
    field.export(tmp_path)
    assert [kind["name"] for kind in read_manifest(tmp_path)["kinds"]] == ["road"]


def test_a_new_road_goes_through_the_pass_and_not_over_the_ridge(bpy):
    terrain = plain_terrain(lambda x, y: 20 * np.exp(-((x / 8) ** 2)) * (1 - np.exp(-(((y - 18) / 9) ** 4))))
    terrain.add_road("Road")
    assert terrain.pick((0, 18)) == "Road" and terrain.pick((0, 0)) != "Road"
    assert (plane(terrain, "Road").max(axis=0) == 1).all()


def test_levelling_follows_the_curve_and_leaves_the_mesh(bpy):
    terrain = plain_terrain(lambda x, y: y / 2, vertices=33, size=32, texels=65)
    terrain.object.scale, terrain.object.location.z = (2, 2, 3), 500
    natural, line = vertices(bpy, terrain.object), curve(bpy, [(-32, 0), (32, 0)])
    for point, height, radius in zip(line.data.splines[0].points, (498, 506), (1, 2), strict=True):
        point.co.z, point.radius = height, radius
    terrain.add_road("road", object=line, distance=3, fade=2, level=True, refine=False)
    for line.location.y in 0, 10:
        x, y, z = vertices(bpy, terrain.object).T
        beyond = np.abs(y - line.location.y) - 4 * (1.5 + x / 64)
        assert z[beyond <= 0] == pytest.approx(502 + x[beyond <= 0] / 8, abs=0.01)
        assert np.array_equal(z[beyond > 6.01], natural[beyond > 6.01, 2])
    line.data.splines.clear()
    assert np.array_equal(vertices(bpy, terrain.object), natural)


@pytest.mark.parametrize("hidden", [False, True])
def test_the_preview_follows_the_curve_and_then_rests(bpy, field, monkeypatch, hidden):
    from terrain_splat_addon.blender import preview
    from terrain_splat_addon.blender.preview import follow

    def shown():
        for _ in range(3):
            bpy.context.view_layer.update()
            follow.step()
        bpy.context.view_layer.update()
        entry = follow.followed[field.object.session_uid]
        assert follow.Part.WEIGHTS not in entry.stale
        control = entry.preview.maps.control
        return np.flatnonzero((control.weights * (control.layers == 1)).sum(axis=-1)[:, 64] > 127).mean()

    monkeypatch.setattr(follow, "PAUSE", 0)
    line, other = curve(bpy), curve(bpy, [(-30, -30)])
    other.hide_viewport, lanes = hidden, bpy.data.collections.new("lanes")
    lanes.objects.link(other)
    field.set_rule("rock", near={"object": line, "collection": lanes, "distance": 3.2})
    preview.refresh(field.object)
    assert shown() == 64
    for point in line.data.splines[0].points:
        point.co.y = 10
    assert shown() == 44
    bpy.data.objects.remove(line)
    bpy.data.collections.remove(lanes)
    assert shown() == 44 and "deleted" in preview.problem(field.object)


def test_a_rules_points_become_a_curve_named_after_its_layer(bpy, field):
    field.set_rule("rock", near={"points": ALONG_X})
    field.add_rule("sand", near={"points": [(0, -9), (0, 9)]})
    assert sorted(curve.name for curve in bpy.data.curves) == ["rock", "sand"]
