"""Applied transforms, new origins and the scene's unit scale."""

import numpy as np
import pytest

from tests.paint.ground import grid_object, hill, plain_terrain, saved_picture
from tests.support.exports import read_manifest

pytestmark = pytest.mark.every_module


def shipped(terrain):
    """The snapshot, its vertices in the world, and the upward area of its triangles there."""
    from terrain_splat_addon.blender import state

    snapshot = state.snapshot_of(terrain.object)
    world = snapshot.mesh.positions @ snapshot.matrix[:3, :3].T + snapshot.matrix[:3, 3]
    first, second, third = world[snapshot.mesh.triangles.T]
    return snapshot, world, np.cross(second - first, third - first)[:, 2]


@pytest.mark.parametrize(
    ("scale", "angle"), [((3, 2, 1), 0), ((1, 1, 1), 0.6), ((-1, 1, 1), 0), ((2, -1, 1), 2), ((-1, -1, -1), 0)]
)
def test_paint_stays_on_the_ground_through_apply_origin_and_undo(bpy, scale, angle):
    field = plain_terrain(hill, 9, texels=65)
    obj = field.object
    obj.scale = scale
    obj.rotation_euler.z = angle
    obj.location = 3, 1, 2
    field.paint("rock", [(15, -9)], radius=5)
    _, before, _ = shipped(field)
    bpy.ops.ed.undo_push()
    bpy.ops.object.transform_apply()
    bpy.ops.ed.undo_push()
    bpy.context.scene.cursor.location = 20, 7, -3
    bpy.ops.object.origin_set(type="ORIGIN_CURSOR")
    bpy.ops.ed.undo_push()
    for undone in range(3):
        field = type(field)(bpy.data.objects["field"])
        snapshot, world, areas = shipped(field)
        np.testing.assert_allclose(world, before, atol=1e-3)
        assert [field.pick(point) for point in ((15, -9), (-9, -9), (15, 11))] == ["rock", "grass", "grass"]
        if undone < 2:
            assert (areas > 0).all() and np.linalg.det(snapshot.matrix) > 0
            assert (snapshot.mesh.normals[:, 2] > 0).all()
            bpy.ops.ed.undo()


def test_paint_follows_the_geometry_to_the_origin_but_not_an_edit(bpy, field):
    from mathutils import Matrix

    field.paint("rock", [(10, 0)], radius=3)
    field.object.data.transform(Matrix.Translation((8, 0, 0)))
    field.object.data.update()
    assert field.pick((10, 0)) == "rock"
    bpy.ops.object.origin_set(type="GEOMETRY_ORIGIN")
    assert [field.pick((x, 0)) for x in (2, 10)] == ["rock", "grass"]


def test_a_member_stays_in_its_level_and_its_plants_stay_on_their_paint(bpy, api):
    west, east = (plain_terrain(vertices=5, texels=33, name=name) for name in ("west", "east"))
    for terrain, y in (west, 0), (east, 128):
        terrain.object.location.y = y
        terrain.object.rotation_euler.z = np.pi / 2
        terrain.object.scale = 2, 2, 2
    api.join([west, east])
    east.paint("rock", [(20, 140)], radius=8)
    east.scatter("rock", None, 0.2)
    weights = east.weights()
    bpy.ops.object.transform_apply()
    assert east.object.scale.x == 1 and len(east.level.terrains) == 2
    assert np.array_equal(east.weights(), weights) and east.pick((20, 140)) == "rock"
    found = bpy.context.evaluated_depsgraph_get().object_instances
    places = np.array([each.matrix_world.translation[:2] for each in found if each.is_instance])
    assert len(places) > 3 and np.hypot(*(places - (20, 140)).T).max() < 14


def test_the_unit_scale_holds_for_sizes_rules_brushes_and_imports(bpy, api, tmp_path):
    bpy.context.scene.unit_settings.scale_length = 0.01
    terrain = api.make_terrain(grid_object(lambda x, y: x / 2, 5, size=10_000), 101)
    terrain.set_rule(terrain.add_layer("snow"), height={"min": 10, "fade": 0})
    terrain.paint(terrain.add_layer("mud"), [(-30, 0)], radius=5)
    assert [terrain.pick((x, 0)) for x in (-30, -22, 18, 22)] == ["mud", "Ground", "Ground", "snow"]
    assert np.ptp(shipped(terrain)[1], axis=0) == pytest.approx([100, 100, 50])
    terrain.export(tmp_path / "out", layer_size=8, targets="raw")
    assert read_manifest(tmp_path / "out")["heightmap"]["range"] == pytest.approx([-25, 25])
    imported = api.import_heightmap(saved_picture(tmp_path / "a.png", np.eye(2) * 255), 40, 3, 9)
    assert tuple(imported.object.dimensions) == pytest.approx((4000, 4000, 300))


def test_a_file_of_the_last_release_keeps_its_look_in_other_units(bpy, field):
    from terrain_splat_addon.blender import state

    field.set_rule("rock", height={"min": 300})
    bpy.context.scene.unit_settings.scale_length = 0.01
    field.object["terrain_splat_data"]["format"] = 2
    state.storage.upgrade(field.object)
    rock = state.spec_of(field.object).layers[1]
    assert (rock.tile_size, rock.rule.height.min) == pytest.approx((0.04, 3))


def test_the_preview_looks_the_same_after_applying_in_other_units(bpy, tmp_path):
    from PIL import Image

    from tests.preview import scenes

    scene = bpy.context.scene
    scene.render.engine = "CYCLES"
    scene.cycles.samples = 16
    scene.cycles.use_denoising = False
    scene.render.resolution_x = scene.render.resolution_y = 48
    terrain = scenes.make(tmp_path, layers=scenes.textured_layers(3, tile_size=20))
    obj = terrain.object
    obj.rotation_euler.z = 0.5
    obj.scale = 1.5, 1.2, 1
    size = max(obj.dimensions)
    bpy.ops.object.light_add(type="SUN")
    bpy.ops.object.camera_add(location=(0, 0, size), rotation=(0, 0, 0))
    scene.camera = bpy.context.object
    scene.camera.data.clip_end = 1e6

    def rendered():
        scene.render.filepath = str(tmp_path / "render.png")
        bpy.ops.render.render(write_still=True)
        return np.asarray(Image.open(scene.render.filepath), float)[..., :3]

    before = rendered()
    scene.unit_settings.scale_length = 0.1
    obj.scale *= 10
    scene.camera.location *= 10
    with bpy.context.temp_override(selected_editable_objects=[obj]):
        bpy.ops.object.transform_apply()
    assert obj.scale.x == 1 and np.abs(rendered() - before).mean() < 0.1 * before.std(axis=(0, 1)).mean()
