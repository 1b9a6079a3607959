"""Faces that cannot be seen from above: their rules, their paint, and what ships."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from terrain_splat_addon.pictures.images.color import linear_to_srgb
from terrain_splat_addon.terrain.recipe.parse import parse_recipe
from tests.geometry.test_road_pictures import WAVES
from tests.paint.caves import cave_terrain
from tests.paint.ground import plain_terrain, plane, saved_picture
from tests.support import gl, renders
from tests.support.exports import read_manifest, write_recipe

FLOOR, WALL, ROOF, TOP = (0, 8, 0), (0, 16, 4), (0, 8, 8), (0, 8, 12)
COLORS = {"grass": (0, 1, 0), "rock": (1, 0, 0), "mud": (0, 0, 1)}


def colored_cave():
    cave = cave_terrain()
    cave.set_rule("rock", slope={"min": 45})
    cave.add_layer("mud")
    for name, color in COLORS.items():
        cave.set_layer(name, color=color)
    cave.set_light(occlusion=False)
    return cave


def shipped_layer(folder, eye, target):
    color = gl.render_export(folder, gl.looking_at(eye, target, 2), (4, 4))[..., :3].mean(axis=(0, 1))
    return next((name for name, own in COLORS.items() if np.abs(color - own).max() < 0.05), color)


def move_floor(obj, by):
    for vertex in obj.data.vertices:
        if vertex.co.y > -4 and vertex.co.z < 0.01:
            vertex.co.z += by
    obj.data.update()


@pytest.mark.every_blender
def test_rules_hold_by_a_faces_own_slope_and_height(bpy):
    cave = colored_cave()
    assert [cave.pick(point) for point in (FLOOR, WALL, ROOF, TOP)] == ["grass", "rock", "rock", "grass"]
    cave.set_rule("mud", height={"max": 2})
    assert [cave.pick(point) for point in (FLOOR, (0, 16, 1), WALL, TOP)] == ["mud", "mud", "rock", "grass"]
    cave.set_rule("mud", height={"enabled": False}, near={"points": [(0, 0), (0, 20)], "distance": 4})
    assert [cave.pick(point) for point in (ROOF, (10, 8, 8))] == ["mud", "rock"]


@pytest.mark.every_blender
def test_a_cave_and_the_ground_above_are_painted_apart(bpy):
    cave = colored_cave()
    above = cave.weights()
    cave.paint("mud", [(-10, 8, 8), (10, 8, 8)], radius=6)
    assert np.array_equal(cave.weights(), above)
    assert [cave.pick(point) for point in (ROOF, (8, 8, 8), FLOOR, TOP)] == ["mud", "mud", "grass", "grass"]
    cave.paint("rock", [(0, 8)], radius=30)
    assert [cave.pick(point) for point in (ROOF, FLOOR, TOP)] == ["mud", "grass", "rock"]
    cave.erase([ROOF], radius=3)
    assert [cave.pick(point) for point in (ROOF, (8, 8, 8))] == ["rock", "mud"]
    cave.fill("mud", slope={"max": 20}, height={"max": 1})
    assert [cave.pick(point) for point in (FLOOR, WALL, TOP)] == ["mud", "rock", "rock"]


def test_a_road_lies_on_the_floor_only_where_its_curve_does(bpy):
    cave = colored_cave()
    curve = bpy.data.objects.new("road", bpy.data.curves.new("road", "CURVE"))
    curve.data.dimensions = "3D"
    spline = curve.data.splines.new("POLY")
    spline.points.add(1)
    spline.points.foreach_set("co", [-20, 8, 0, 1, 20, 8, 0, 1])
    bpy.context.scene.collection.objects.link(curve)
    cave.add_road("mud", object=curve, width=4)
    assert [cave.pick(point) for point in (FLOOR, (0, 13, 0), ROOF)] == ["mud", "grass", "rock"]
    curve.location.z = 12
    assert [cave.pick(point) for point in (FLOOR, TOP)] == ["grass", "mud"]


def test_smoothing_replacing_and_locks_hold_in_a_cave(bpy):
    cave = colored_cave()
    cave.paint("mud", [FLOOR], radius=3, falloff="hard")
    cave.smooth([FLOOR], radius=5)
    cave.set_layer("mud", locked=True)
    cave.paint("rock", [FLOOR], radius=7, falloff="hard")
    assert [cave.pick(point) for point in (FLOOR, (5, 8, 0))] == ["mud", "rock"]
    cave.replace("rock", "grass", [FLOOR], radius=7, falloff="hard")
    assert [cave.pick(point) for point in (FLOOR, (5, 8, 0))] == ["mud", "grass"]


def test_a_removed_layer_lifts_off_a_cave_and_leaves_its_library(bpy):
    from terrain_splat_addon import api

    cave = colored_cave()
    api.make_library(cave)
    before = cave.layers[:-1]
    cave.paint("rock", [FLOOR], radius=3, falloff="hard")
    cave.paint("mud", [FLOOR], radius=3, falloff="hard", strength=0.8)
    cave.remove_layer("mud")
    assert cave.layers == before
    assert cave.pick(FLOOR) == "rock"


def test_the_channels_of_one_mask_share_a_cave_as_they_do_the_ground(bpy):
    cave = colored_cave()
    colors = cave.object.data.color_attributes.new("mask", "FLOAT_COLOR", "POINT")
    colors.data.foreach_set("color", [0.55, 0.45, 0, 1] * len(colors.data))
    cave.set_rule("rock", slope=None, mask_attribute="mask", mask_channel="red")
    cave.set_rule("mud", mask_attribute="mask", mask_channel="green")
    assert [cave.pick(point) for point in (TOP, FLOOR)] == ["rock", "rock"]


def test_paint_outlasts_edits_of_the_mesh_and_a_save(bpy, tmp_path):
    from terrain_splat_addon import api

    cave = colored_cave()
    cave.paint("mud", [FLOOR], radius=3, falloff="hard")
    move_floor(cave.object, -3)
    cave.object.modifiers.new("Finer", "SUBSURF").subdivision_type = "SIMPLE"
    assert [cave.pick(point) for point in ((0, 8, -3), (6, 8, -3))] == ["mud", "grass"]
    mesh = cave.object.data
    # With the cave gone, a stroke in what is left must not drop the floor's paint.
    cave.object.data = mesh.copy()
    for vertex in cave.object.data.vertices:
        vertex.co.y = min(vertex.co.y, 2) if vertex.co.z < 9 else vertex.co.y
    cave.paint("grass", [(20, 2, 4)], radius=2)
    cave.object.data = mesh
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "cave.blend"))
    bpy.ops.wm.revert_mainfile()
    assert api.Terrain(bpy.data.objects["cave"]).pick((0, 8, -3)) == "mud"


@pytest.mark.parametrize("settings", [{}, {"triangles": 1500}, {"tiles": (2, 2)}], ids=str)
def test_what_was_painted_ships_in_draws_of_its_own(bpy, tmp_path, settings):
    cave = colored_cave()
    cave.paint("mud", [(9, 8, 0)], radius=4, falloff="hard")
    cave.export(tmp_path, **settings)
    seen = [shipped_layer(tmp_path, (0, 3, 4), point) for point in (FLOOR, WALL, ROOF, (9, 8, 0))]
    assert seen == ["grass", "rock", "rock", "mud"]
    # Seen from above, the ground leaps to the shelf here, and its rules would draw a stripe of rock.
    for y in np.arange(-4, 2, 0.25):
        assert shipped_layer(tmp_path, (0, -9, 4), (0, y, 0)) == "grass"
    manifest = read_manifest(tmp_path)
    assert [kind["name"] for kind in manifest["kinds"]] == ["cave", "mouth"]
    assert manifest["uv_maps"] == []
    assert sum(tile["mesh"]["triangles"] for tile in manifest["tiles"]) <= settings.get("triangles", 10000)


def test_a_caves_wall_does_not_smear(bpy, tmp_path):
    cave = colored_cave()
    bands = np.repeat(np.array([0, 255], np.uint8), 4)[:, None].repeat(8, 1)
    cave.set_layer("rock", albedo=saved_picture(tmp_path / "bands.png", bands), tile_size=2)
    cave.export(tmp_path / "out")
    column = gl.render_export(tmp_path / "out", gl.looking_at((0, 8, 4), WALL), (4, 128))[:, 2, 0]
    # The picture spans 6.6 m of wall, and the bands change every metre.
    assert np.count_nonzero(np.diff(column > 0.7)) == 7


def test_paint_runs_on_into_the_next_terrain_and_outlasts_joining(bpy, tmp_path):
    from terrain_splat_addon import api

    west, east = colored_cave(), cave_terrain()
    east.add_layer("mud", color=COLORS["mud"])
    east.move_layer("mud", 0)
    east.object.location.x = 64
    east.paint("rock", [(80, 8, 0)], radius=3)
    bpy.context.view_layer.update()
    level = api.join([west, east], "Hill", adopt=True)
    assert east.pick((80, 8, 0)) == "rock"
    west.paint("mud", [(32, 8, 0)], radius=4, falloff="hard")
    level.export(tmp_path)
    for terrain, x in (west, 30), (east, 34):
        assert shipped_layer(tmp_path / terrain.object.name, (x, 3, 4), (x, 8, 0)) == "mud"


@pytest.mark.every_blender
def test_the_preview_shows_what_ships(bpy, tmp_path):
    cave = colored_cave()
    rng = np.random.default_rng(0)
    for name in COLORS:
        picture = bpy.data.images.new(name, 8, 8)
        picture.pixels = np.dstack([rng.uniform(0.55, 0.9, (8, 8, 1)) * COLORS[name], np.ones((8, 8))]).ravel().tolist()
        picture.pack()
        cave.set_layer(name, albedo=picture, tile_size=7)
    cave.paint("mud", [(3, 8, 0), (3, 16, 3)], radius=4)
    # Cycles reads no mips, and filters before it decodes sRGB.
    cave.set_export(mips=False)
    cave.set_shading(transition=0)
    cave.object.location = 5, 3, 1
    renders.wire(cave.object, "unlit")
    renders.set_camera((5, -12, 5), (6, 19, 4))
    ours = renders.render((96, 96), cycles=True)
    cave.export(tmp_path)
    assert renders.differences(ours, gl.render_export(tmp_path, renders.gl_camera(), (96, 96)))[0] < 4
    cave.set_layer("rock", tile_size=6)
    cave.export(tmp_path)
    assert renders.differences(ours, gl.render_export(tmp_path, renders.gl_camera(), (96, 96)))[0] > 8


def test_rough_open_ground_has_no_caves(bpy, tmp_path):
    rough = plain_terrain(lambda x, y: np.random.default_rng(0).uniform(0, 30, x.shape), texels=20)
    rough.export(tmp_path, targets="raw", layer_size=8)
    assert read_manifest(tmp_path)["kinds"] == []


def test_a_hole_in_a_cliff_is_round(bpy):
    cliff = plain_terrain(lambda x, y: np.clip(4 * y, -16, 16), texels=257)
    cliff.cut_holes([(0, 0)], radius=4)
    rows, columns = np.nonzero(cliff.holes())
    width, height = (np.ptp(columns) + 1) / 4, (np.ptp(rows) + 1) / 4 * np.hypot(1, 4)
    assert width == pytest.approx(8, abs=0.3)
    assert height == pytest.approx(8, abs=1)


def test_a_floor_that_was_separated_is_put_back_when_its_cave_joins_a_level(bpy, tmp_path):
    from terrain_splat_addon import api

    folder = shutil.copytree(Path(__file__).parents[1] / "released" / "v2", tmp_path / "v2")
    bpy.ops.wm.open_mainfile(filepath=str(folder / "vale.blend"))
    cave, floor = (api.Terrain(bpy.data.objects[name]) for name in ("cave", "cave floor"))
    faces = len(cave.object.data.polygons) + len(floor.object.data.polygons)
    painted = plane(floor, "mud")
    twin = cave.object.copy()
    twin.data = twin.data.copy()
    twin.location.x += 32
    bpy.context.scene.collection.objects.link(twin)
    bpy.context.view_layer.update()
    level = api.join([api.Terrain(twin), cave], "Hill")
    assert len(cave.object.data.polygons) == faces
    assert not floor.object.users_scene
    assert np.array_equal(plane(floor, "mud"), painted)
    assert cave.pick((0, -55, 0)) == "mud" != cave.pick((10, -55, 0))
    assert cave.pick((0, -55)) != "mud"
    level.export(tmp_path / "out", targets="raw", layer_size=8)
    camera = gl.looking_at((0, -59, 2), (0, -55, 0), 5)
    picture = gl.render_export(tmp_path / "out" / "cave", camera, (4, 4), edit=gl.showing("surface.albedo"))
    assert linear_to_srgb(picture[..., :3]).mean(axis=(0, 1)) * 255 == pytest.approx((0x40, 0x30, 0x20), abs=8)
    level.export(tmp_path / "few", targets="raw", layer_size=8, triangles=300)
    assert gl.render_export(tmp_path / "few" / "cave", camera, (4, 4))[..., 3].all()


def test_a_recipe_that_asks_for_blended_cliffs_gets_baked_ones(tmp_path):
    recipe = write_recipe(tmp_path, [{"color": "#808080"}], shading={"cliffs": "blended"})
    assert parse_recipe(recipe).spec.shading.cliffs == "baked"


def test_a_road_enters_a_cave_with_no_line(bpy, tmp_path):
    cave = colored_cave()
    cave.set_layer("mud", albedo=saved_picture(tmp_path / "waves.png", WAVES), tile_size=9)
    curve = cave.add_road("mud", points=[(-6, -30), (0, -10), (2, 14)], width=8)
    for point in curve.data.splines[0].bezier_points:
        point.co.z = 0
    cave.set_shading(transition=0)
    cave.export(tmp_path / "out", layer_size=64)
    # Its picture runs along the road outside, and is seen from above inside.
    strip = gl.render_export(tmp_path / "out", gl.looking_at((1, -3.1, 7), (1, -3, 0), 80, 1 / 16), (16, 256))
    assert np.ptp(strip[:, 8, 1]) > 0.5
    assert np.abs(np.diff(strip, axis=0)).max() < 0.12


def test_a_creased_cave_has_no_shade_where_the_sun_shines_in(bpy, tmp_path):
    cave = colored_cave()
    cave.object.data.shade_flat()
    cave.set_light(sun={"enabled": True, "direction": 180, "elevation": 10})
    cave.export(tmp_path)
    # The foot of the back wall lies in the sun, and its top lies in the roof's shadow.
    options = {"sun": (0, -1, np.tan(np.radians(10))), "edit": gl.showing("vec3(light.y)")}
    foot, top = (
        gl.render_export(tmp_path, gl.looking_at((0, 10, 3), at, 12), (32, 32), **options)[..., 0]
        for at in ((0, 16, 0), (0, 16, 8))
    )
    assert foot.min() > 0.95 and top.max() < 0.3
