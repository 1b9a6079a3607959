import numpy as np
import pytest

from terrain_splat_addon.errors import TerrainError
from tests.paint.ground import plain_terrain, plane, saved_picture, sculpt, texel_places, weight_at
from tests.support.exports import write_recipe


def hills(x, y):
    return 6 * np.sin(x / 7) * np.cos(y / 9) + x / 5


@pytest.mark.every_blender
def test_a_slope_rule_on_a_hemisphere(bpy):
    dome = plain_terrain(lambda x, y: np.sqrt((900 - x * x - y * y).clip(min=0)), vertices=129, texels=257)
    dome.set_rule("rock", slope={"min": 40, "fade": 10})
    slope, rock = np.degrees(np.arcsin((np.hypot(*texel_places(dome)) / 30).clip(max=1))), plane(dome, "rock")
    assert rock[slope <= 35].max() < 0.002
    assert rock[abs(slope - 40) < 0.05] == pytest.approx(0.5, abs=0.02)
    assert rock[(slope >= 45) & (slope < 75)].min() > 0.998


def test_heights_and_slopes_are_the_worlds(ramp):
    ramp.set_rule("rock", slope={"min": 50, "fade": 2})
    ramp.set_rule("sand", height={"min": 140, "fade": 4})
    assert (plane(ramp, "grass") == 1).all()
    ramp.object.location.z, ramp.object.scale.z = 100, 2
    assert weight_at(ramp, "rock", 10, 0) == 1
    assert [weight_at(ramp, "sand", x, 0) for x in (19, 20, 21)] == pytest.approx([0, 0.5, 1], abs=1e-3)


def test_curvature_tells_ridges_from_hollows_and_ignores_the_edge(bpy):
    terrain = plain_terrain(lambda x, y: abs(x + 16) - abs(x - 16))
    terrain.set_rule("rock", curvature={"min": 0.2})
    terrain.set_rule("sand", curvature={"min": -1, "max": -0.2})
    assert [terrain.pick((x, 32)) for x in (-32, -16, 0, 16, 32)] == ["grass", "sand", "grass", "rock", "grass"]


@pytest.mark.parametrize(("direction", "point"), [(0, (0, 10)), (90, (10, 0)), (180, (0, -10)), (-90, (-10, 0))])
def test_facing_takes_one_side_of_a_cone_and_no_level_ground(bpy, direction, point):
    cone = plain_terrain(lambda x, y: (20 - np.hypot(x, y)).clip(min=0))
    cone.set_rule("rock", facing={"direction": direction})
    x, y = point
    assert [weight_at(cone, "rock", *at) for at in (point, (-x, -y), (y, x), (3 * x, 3 * y))] == [1, 0, 0, 0]


def test_noise_roughens_an_edge_by_its_seed_at_any_resolution(ramp):
    def edge(**noise):
        ramp.set_rule("rock", height={"min": 16}, noise={"size": 10, **noise})
        return plane(ramp, "rock")

    first = edge(seed=1)
    assert first.sum(axis=1).std() > 1
    assert np.array_equal(first, edge(seed=1)) and np.abs(first - edge(seed=2)).max() > 0.9
    assert edge(amount=0).sum(axis=1).std() < 1e-3
    ramp.set_control_size(257)
    assert np.abs(edge(seed=1, amount=0.5)[::2, ::2] - first).max() < 1e-3


def test_noise_alone_makes_patches(field):
    field.set_rule("rock", noise={"size": 8})
    assert 0.3 < plane(field, "rock").mean() < 0.7 and np.ptp(plane(field, "rock")) == 1


def test_a_later_rule_lies_over_an_earlier_one(ramp):
    ramp.set_rule("rock", slope={"min": 20})
    ramp.set_rule("sand", height={"min": 16}, strength=0.75)
    assert ramp.weights()[64, 120] == pytest.approx([0, 0.25, 0.75], abs=1e-4)
    ramp.move_layer("rock", 2)
    assert weight_at(ramp, "rock", 28, 0) == 1
    ramp.set_base_layer("sand")
    assert ramp.pick((-20, 0)) == "sand"


def test_a_mask_picture_is_upright_and_can_be_inverted(field, tmp_path):
    field.set_rule("rock", mask_image=saved_picture(tmp_path / "mask.png", [[255, 0], [0, 0]]))
    assert [weight_at(field, "rock", *at) for at in ((-32, 32), (32, 32), (-32, -32))] == [1, 0, 0]
    field.set_rule("rock", invert_mask=True)
    assert weight_at(field, "rock", -32, 32) == 0 and weight_at(field, "rock", 32, 32) == 1


def test_a_mask_follows_unsaved_pixels(bpy, field):
    image = bpy.data.images.new("mask", 4, 4)
    field.set_rule("rock", mask_image=image)
    assert not plane(field, "rock").any()
    image.pixels.foreach_set(np.ones(64, np.float32))
    assert (plane(field, "rock") == 1).all()


@pytest.mark.every_blender
def test_vertex_groups_and_colours_mask_rules_and_stay_live(field):
    obj = field.object
    colors = obj.data.color_attributes.new("north", "FLOAT_COLOR", "POINT")
    colors.data.foreach_set("color", np.repeat([float(vertex.co.y > 20) for vertex in obj.data.vertices], 4))
    group = obj.vertex_groups.new(name="east")
    east = [vertex.index for vertex in obj.data.vertices if vertex.co.x > 0]
    group.add(east, 0.5, "REPLACE")
    field.set_rule("rock", mask_attribute="east")
    field.set_rule("sand", mask_attribute="north")
    assert field.weights()[64, 100] == pytest.approx([0.5, 0.5, 0], abs=1e-4) and field.pick((-9, 30)) == "sand"
    group.add(east, 1, "REPLACE")
    obj.data.update()
    assert weight_at(field, "rock", 18, 0) == 1
    group.name = "west"
    obj.data.update()
    with pytest.raises(TerrainError, match="layer 'rock' is masked by 'east'"):
        field.weights()


@pytest.mark.every_blender
def test_rules_follow_the_mesh_under_the_paint_until_baked(field):
    field.set_rule("rock", height={"min": 5})
    field.paint("sand", [(0, 0)], strength=0.5)
    assert field.weights()[64, 64] == pytest.approx([0.5, 0, 0.5], abs=1e-4)
    sculpt(field.object, lambda x, y: 10 + 0 * x)
    assert field.weights()[64, 64] == pytest.approx([0, 0.5, 0.5], abs=1e-4)
    before = field.weights()
    field.bake_rules()
    sculpt(field.object, lambda x, y: 0 * x)
    assert np.array_equal(field.weights(), before)


@pytest.mark.parametrize("place", ["shown", "hidden", "disabled", "excluded", "edit mode", "sculpt mode"])
def test_modifiers_and_placement_count_wherever_the_object_is(bpy, field, place):
    obj = field.object
    field.set_rule("rock", height={"min": 25})
    assert not plane(field, "rock").any()
    if place == "excluded":
        bpy.context.collection.objects.unlink(obj)
        bpy.context.collection.children.link(collection := bpy.data.collections.new("away"))
        collection.objects.link(obj)
        bpy.context.view_layer.layer_collection.children["away"].exclude = True
    elif place.endswith("mode"):
        bpy.ops.object.mode_set(mode=place.split()[0].upper())
    elif place == "hidden":
        obj.hide_set(True)
    obj.hide_viewport = place == "disabled"
    displace = obj.modifiers.new("raise", "DISPLACE")
    displace.mid_level, displace.strength, displace.show_in_editmode, obj.location.z = 0, 20, True, 10
    assert (plane(field, "rock") == 1).all()
    assert len(bpy.data.objects) == 1


def test_an_overhang_gives_the_height_of_its_top(bpy, api):
    bpy.ops.mesh.primitive_cube_add(size=20)
    cube = api.make_terrain(bpy.context.object, 9)
    cube.add_layer("top", rule={"height": {"min": 9}})
    assert (plane(cube, "top") == 1).all()


def test_height_blend_gives_each_layer_a_band_in_order(bpy):
    terrain = plain_terrain(lambda x, y: 5000 + 10 * hills(x, y))
    terrain.height_blend(["sand", "grass", "rock"])
    assert terrain.layers == ["sand", "grass", "rock"]
    weights, heights = terrain.weights(), hills(*texel_places(terrain))
    assert weights.mean(axis=(0, 1)).min() > 0.15
    assert (np.diff([np.average(heights, weights=weights[..., layer]) for layer in range(3)]) > 3).all()
    terrain.height_blend(shift=0.8)
    assert plane(terrain, "sand").mean() > weights[..., 0].mean() + 0.1


@pytest.mark.parametrize("steepness", [0.1, 1])
def test_slope_blend_takes_the_steepest_ground_of_gentle_and_steep_terrains(bpy, steepness):
    terrain = plain_terrain(lambda x, y: steepness * hills(x, y))
    terrain.slope_blend("rock")
    terrain.height_blend()
    assert terrain.layers == ["grass", "sand", "rock"]
    slopes, rock = np.hypot(*np.gradient(hills(*texel_places(terrain)))), plane(terrain, "rock")
    assert 0.1 < rock.mean() < 0.4 and np.average(slopes, weights=rock) > 1.25 * slopes.mean()


def test_slope_blend_leaves_no_grass_on_the_cliffs_of_rugged_ground(bpy):
    terrain = plain_terrain(lambda x, y: 5 * hills(x, y))
    terrain.slope_blend("rock")
    assert terrain.object.terrain_splat.layers["rock"].rule.slope.min == pytest.approx(np.radians(42))


def test_blends_refuse_level_ground(field):
    for blend in field.height_blend, lambda: field.slope_blend("rock"):
        with pytest.raises(TerrainError, match="flat"):
            blend()
    assert field.layers == ["grass", "rock", "sand"]


def test_a_recipes_rules_give_the_same_weights_with_and_without_blender(api, tmp_path):
    from terrain_splat_addon.terrain.recipe.load import snapshot_recipe
    from terrain_splat_addon.terrain.recipe.parse import parse_recipe

    rules = {"slope": {"min": 30}, "noise": {}}, {"height": {"min": 4, "fade": 3}}
    heights = hills(*np.meshgrid(np.linspace(-32, 32, 97), np.linspace(32, -32, 65)))
    recipe = write_recipe(tmp_path, ["#000", *({"color": "#fff", "rule": rule} for rule in rules)], heights=heights)
    direct = snapshot_recipe(parse_recipe(recipe)).weights.to_dense([0, 1, 2])
    assert direct.mean(axis=(0, 1)).min() > 0.1
    assert np.abs(api.import_recipe(recipe).weights() - direct).mean() < 0.002
