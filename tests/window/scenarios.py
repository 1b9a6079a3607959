"""What an artist does in the viewport. Each function of (user, folder) is one test, run inside Blender."""

import json
import math
from pathlib import Path

import bpy
import numpy as np

from terrain_splat_addon import api
from terrain_splat_addon.blender import preview
from terrain_splat_addon.blender.preview import follow
from terrain_splat_addon.blender.preview.group import images_of
from terrain_splat_addon.blender.ui.operators import export
from tests.paint.ground import LAYERS, painted_centre, plain_terrain, weight_at, y_up_object

ACROSS, UPPER, LOWER = [(-16, 0), (16, 0)], [(-16, 16), (16, 16)], [(-16, -16), (16, -16)]


def fresh_scene(user):
    """Level ground seen from above, with the tool in hand and rock as the active layer."""
    yield from user.hold()
    yield from user.send("LEFTMOUSE", "RELEASE")
    with user.in_viewport():
        if bpy.context.mode != "OBJECT":
            bpy.ops.object.mode_set(mode="OBJECT")
        bpy.data.batch_remove(bpy.data.objects)
        plain_terrain().object.terrain_splat.active_layer = 1
        user.window.workspace.property_unset("terrain_splat_brush")
        user.brush.radius = 6
        bpy.ops.terrain_splat.start_painting()
        assert user.area.spaces.active.shading.type == "MATERIAL"
        user.area.spaces.active.show_region_ui = False
        bpy.ops.ed.undo_push(message="Start")
    yield from user.look(130)


def terrain():
    return api.Terrain(bpy.data.objects["field"])


def rock(x, y):
    return weight_at(terrain(), "rock", x, y)


def paints_along_the_mouse(user, folder):
    yield from user.drag(*ACROSS)
    assert min(rock(x, 0) for x in range(-15, 15)) > 0.85
    assert rock(0, 7) == rock(0, -7) == rock(23, 0) == 0
    assert np.allclose(terrain().weights().sum(axis=-1), 1, atol=1e-6)


def undoes_and_redoes_one_stroke_at_a_time(user, folder):
    steps = [terrain().weights()]
    for path in UPPER, LOWER:
        yield from user.drag(*path)
        steps.append(terrain().weights())
        user.brush.radius = 4
    assert rock(0, 16) > 0.85 and rock(0, -16) > 0.8
    for expected, shift in (1, {}), (0, {}), (1, {"shift": True}), (2, {"shift": True}):
        yield from user.tap("Z", ctrl=True, **shift)
        assert np.array_equal(terrain().weights(), steps[expected])
    assert user.brush.radius == 4


def undo_keeps_a_setting_changed_between_strokes(user, folder):
    yield from user.drag(*UPPER)
    first = terrain().weights()
    with user.in_viewport():
        bpy.ops.terrain_splat.add_color_layer("EXEC_DEFAULT", True)
    yield from user.drag(*LOWER)
    assert weight_at(terrain(), "Layer", 0, -16) > 0.85
    yield from user.tap("Z", ctrl=True)
    assert terrain().layers == [*LAYERS, "Layer"]
    assert np.array_equal(terrain().weights()[..., :-1], first)


def undo_leaves_no_node_with_an_image_that_was_made_after_the_last_step(user, folder):
    def shown():
        return {image.as_pointer() for image in images_of(terrain().object.terrain_splat_preview.node_group).values()}

    yield from _settled_preview(user)
    for step in range(3):
        terrain().object.location.x = step
        with user.in_viewport():
            bpy.ops.ed.undo_push(message="Move")
        yield
    before = shown()
    terrain().set_export(layer_size=16)
    yield from _settled_preview(user)
    assert shown() - before
    with user.in_viewport():
        bpy.ops.ed.undo()
    assert shown() <= {image.as_pointer() for image in bpy.data.images}
    assert terrain().object.location.x == 1 and bpy.context.preferences.edit.use_global_undo


def escape_and_right_click_cancel(user, folder):
    yield from user.drag(*UPPER)
    before, shown = terrain().weights(), (yield from _settled_preview(user))
    for key in "ESC", "RIGHTMOUSE":
        yield from user.drag(*ACROSS, release=False)
        assert not np.array_equal(_preview_pixels(), shown), "the preview follows during a stroke"
        yield from user.tap(key)
        yield from user.send("LEFTMOUSE", "RELEASE")
        assert np.array_equal(terrain().weights(), before)
        assert np.array_equal((yield from _settled_preview(user)), shown)
    yield from user.tap("Z", ctrl=True)
    assert rock(0, 16) == 0, "a cancelled stroke is no undo step"


def _preview_pixels():
    planes = []
    for image in bpy.data.images:
        planes.append(np.empty(len(image.pixels), np.float32))
        image.pixels.foreach_get(planes[-1])
    return np.concatenate(planes)


def _settled_preview(user):
    yield from user.wait_until(lambda: not follow.step())
    assert not preview.problem(terrain().object)
    preview.refresh(terrain().object)
    return _preview_pixels()


def ctrl_erases_and_shift_smooths(user, folder):
    user.brush.falloff = "constant"
    yield from user.drag(*ACROSS)
    assert rock(-10, 5) == 1 and rock(-10, 7) == 0
    yield from user.drag((10, -10), (10, 10), ctrl=True)
    assert rock(10, 0) == 0 and rock(-10, 0) == 1
    yield from user.drag((-14, 6), (-6, 6), shift=True)
    assert 0.5 < rock(-10, 5) < 1 and 0 < rock(-10, 7) < 0.5


def picks_fills_and_replaces(user, folder):
    terrain().paint("sand", [(0, 0)], radius=10, falloff="constant")
    yield from user.move_to((0, 0))
    yield from user.tap("X", shift=True)
    assert terrain().object.terrain_splat.active_layer == LAYERS.index("sand")
    terrain().object.terrain_splat.active_layer = 1
    user.brush.mode, user.brush.falloff = "REPLACE", "constant"
    yield from user.drag((0, 0), (20, 0))
    assert rock(5, 0) == 1 and rock(16, 0) == rock(0, 9) == 0
    user.brush.mode = "FILL"
    yield from user.drag((20, 20))
    assert (terrain().weights()[..., 1] == 1).all()
    yield from user.tap("Z", ctrl=True)
    assert rock(5, 0) == 1 and rock(16, 0) == 0


def f_and_shift_f_resize(user, folder):
    yield from user.move_to((0, 0))
    yield from user.tap("F")
    yield from user.move_to((4, 0))
    yield from user.tap("LEFTMOUSE")
    assert abs(user.brush.radius - 10) < 0.5, "the rim moves with the mouse"
    assert not terrain().weights()[..., 1].any()
    yield from user.tap("F", shift=True)
    yield from user.move_to_pixel(user.position[0] - 100, user.position[1])
    yield from user.tap("RET")
    assert user.brush.strength == 0.5
    radius = user.brush.radius
    yield from user.tap("F")
    yield from user.move_to((20, 0))
    yield from user.tap("ESC")
    assert user.brush.radius == radius
    yield from user.tap("RIGHT_BRACKET")
    assert user.brush.radius > radius


def resizing_is_no_undo_step(user, folder):
    yield from user.drag(*ACROSS)
    for key in "RIGHT_BRACKET", "RIGHT_BRACKET", "RIGHT_BRACKET", "LEFT_BRACKET":
        yield from user.tap(key)
    yield from user.tap("Z", ctrl=True)
    assert rock(0, 0) == 0 and user.brush.radius == 6 * 1.25**2


def no_drag_moves_the_terrain(user, folder):
    obj = terrain().object

    def stays():
        return obj.matrix_world.is_identity and obj.select_get()

    # The press is lost to the sidebar, and the drag goes on over the ground.
    user.area.spaces.active.show_region_ui = True
    yield from user.pause()
    yield from user.move_to_pixel(user.region("UI").x + 40, user.region("UI").y + 30)
    user.position = user.pixel((-16, 0))
    yield from user.send("LEFTMOUSE", "PRESS")
    for x in range(-14, 16, 4):
        yield from user.move_to((x, 0))
    yield from user.send("LEFTMOUSE", "RELEASE")
    yield from user.pause()
    assert stays() and rock(5, 0) > 0.8
    for modifiers in {"ctrl": True, "shift": True}, {"alt": True}:
        yield from user.drag(*UPPER, **modifiers)
        assert stays()
    obj["terrain_splat_data"]["format"] = 99
    yield from user.drag(*UPPER)
    assert stays(), "the brush refuses this terrain"


def a_y_up_mesh_is_stood_up_by_the_dialogs_button(user, folder):
    with user.in_viewport():
        bpy.data.batch_remove(bpy.data.objects)
        obj = y_up_object()
        yield from user.move_to((0, 0))
        bpy.ops.terrain_splat.make_terrain("INVOKE_DEFAULT", resolution=65)
    yield from user.pause()
    assert "terrain_splat_data" not in obj
    yield from user.tap("RET")
    assert terrain().control_size == (65, 65) and obj.matrix_world.is_identity


def navigation_keeps_working(user, folder):
    yield from user.drag((0, 0), (10, -10), button="MIDDLEMOUSE")
    assert user.view.view_rotation.angle > 0.1 and not terrain().weights()[..., 1].any()
    yield from user.look(130)
    yield from user.drag((-16, 0), (0, 0), release=False)
    yield from user.send("WHEELUPMOUSE", "PRESS")
    yield from user.pause()
    assert user.view.view_distance < 130
    yield from user.move_to((16, 0))
    yield from user.send("LEFTMOUSE", "RELEASE")
    assert rock(-10, 0) > 0.85 and rock(10, 0) > 0.85


def dab_is_under_the_cursor_on_a_turned_and_stretched_object(user, folder):
    obj = terrain().object
    obj.location, obj.rotation_euler, obj.scale = (3, -2, 5), (0.3, -0.2, 0.9), (1.5, 0.6, 2)
    yield from user.look(110, tilt=0.7)
    wanted = np.array(obj.matrix_world) @ (8, -6, 0, 1)
    yield from user.drag(tuple(wanted[:3]))
    centre, spread = painted_centre(terrain(), "rock")
    assert np.linalg.norm(centre - wanted[:3]) < 0.4
    assert math.isclose(spread[0], spread[1], rel_tol=0.03)


def slope_blend_is_adjusted_in_the_redo_panel_until_a_stroke(user, folder):
    obj = terrain().object
    for vertex in obj.data.vertices:
        vertex.co.z = max(vertex.co.x, 0) ** 2 / 40
    obj.data.update()
    with user.in_viewport():
        bpy.ops.ed.undo_push(message="Sculpt")
        for operator in bpy.ops.terrain_splat.height_blend, bpy.ops.terrain_splat.slope_blend:
            operator("INVOKE_DEFAULT", True)
            bpy.ops.screen.redo_last("INVOKE_DEFAULT")
            yield from user.pause()
            yield from user.tap("ESC")
    assert rock(31, 0) > 0.5 and rock(12, 0) == 0
    bpy.context.window_manager.operators[-1].properties.angle = math.radians(15)
    with user.in_viewport():
        bpy.ops.ed.undo_redo()
    assert rock(12, 0) == 1
    yield from user.drag((-16, 0))
    assert bpy.context.window_manager.operators[-1].name == "Terrain Stroke"


def rules_follow_sculpting(user, folder):
    terrain().set_rule("rock", height={"min": 0.02, "fade": 0})
    # Debian's Blender comes without brushes.
    bpy.data.brushes.new("Raise", mode="SCULPT").asset_mark()
    with user.in_viewport():
        bpy.ops.object.mode_set(mode="SCULPT")
    yield from user.pause()
    with user.in_viewport():
        bpy.ops.brush.asset_activate(asset_library_type="LOCAL", relative_asset_identifier="Brush/Raise")
    before = yield from _settled_preview(user)
    yield from user.drag(*ACROSS)
    yield from user.wait_until(lambda: not np.array_equal(_preview_pixels(), before), seconds=20)
    assert rock(0, 0) == 1 and rock(0, 30) == 0
    yield from user.wait_until(lambda: not follow.step(), seconds=20)


def a_road_is_drawn_with_the_mouse_and_flattens_as_its_curve_is_raised(user, folder):
    with user.in_viewport():
        bpy.ops.terrain_splat.draw_road("INVOKE_DEFAULT", True)
    yield from user.drag((-20, 10), (0, 10), (0, -20))
    yield from user.tap("RET")
    assert [weight_at(terrain(), "Road", *point) for point in ((-15, 10), (0, -15), (15, 15))] == [1, 1, 0]
    curve = bpy.data.objects["Road"]
    curve.terrain_splat_road.follow_ground = False
    curve.location.z = 3
    yield from user.wait_until(lambda: terrain().object.dimensions.z > 2.9, seconds=20)
    terrain().add_road("Road", object=curve, depth=1, follow_ground=True, stretches=[{"end": (0, 10)}])
    for obj, panel in (terrain().object, "rule"), (terrain().object, "road"), (curve, "road"):
        with user.in_viewport():
            bpy.context.view_layer.objects.active = obj
            bpy.ops.wm.call_panel(name=f"TERRAIN_SPLAT_PT_{panel}")
        yield from user.pause()
        yield from user.tap("ESC")


def a_road_follows_its_curve_and_is_undone(user, folder):
    def road(x, y):
        return weight_at(terrain(), "Road", x, y)

    with user.in_viewport():
        bpy.ops.terrain_splat.add_road("INVOKE_DEFAULT", True, follow_ground=False)
        bpy.ops.screen.redo_last("INVOKE_DEFAULT")
    yield from user.tap("ESC")
    assert road(-11, 5) == 1 and road(-11, 15) == 0
    before = yield from _settled_preview(user)
    with user.in_viewport():
        curve = bpy.context.view_layer.objects.active = bpy.data.objects["Road"]
        bpy.ops.object.mode_set("EXEC_DEFAULT", True, mode="EDIT")
        curve.data.splines[0].bezier_points[1].select_control_point = True
        bpy.ops.transform.translate("EXEC_DEFAULT", True, value=(0, 10, 2))
    yield from user.wait_until(lambda: not np.array_equal(_preview_pixels(), before), seconds=20)
    assert road(-11, 5) == 0 and road(-11, 15) == 1 and terrain().object.dimensions.z > 1.9
    yield from user.move_to((0, 0))
    yield from user.tap("Z", ctrl=True)
    assert road(-11, 5) == 1
    for _ in range(2):
        yield from user.tap("Z", ctrl=True)
    assert terrain().layers == LAYERS and len(bpy.data.objects) == 1 and not terrain().object.modifiers


def _start_export(user, folder):
    terrain().object.terrain_splat.export_folder = str(folder / "out")
    with user.in_viewport():
        assert bpy.ops.terrain_splat.export("INVOKE_DEFAULT", ask=False) == {"RUNNING_MODAL"}


def exports_in_the_background_while_painting_goes_on(user, folder):
    terrain().paint("sand", [(0, 16)])
    _start_export(user, folder)
    assert export.running
    yield from user.drag(*LOWER)
    assert rock(0, -16) > 0.85
    yield from user.wait_until(lambda: not export.running)
    shipped = json.loads((folder / "out" / "terrain.json").read_text())["layers"]
    assert [layer["name"] for layer in shipped] == ["grass", "sand"]


def a_first_export_gets_a_folder_of_its_own(user, folder):
    bpy.context.preferences.view.filebrowser_display_type = "SCREEN"
    with user.in_viewport():
        bpy.ops.terrain_splat.export("INVOKE_DEFAULT", ask=False)
    yield from user.wait_until(lambda: user.window.screen.areas[0].type == "FILE_BROWSER")
    yield from user.pause()
    user.window.screen.areas[0].spaces.active.params.directory = bytes(folder)
    yield from user.move_to_pixel(500, 300)
    yield from user.tap("RET")
    yield from user.wait_until(lambda: (folder / "field" / "terrain.json").exists() and not export.running)
    assert [path.name for path in folder.iterdir()] == ["field"]
    assert Path(terrain().object.terrain_splat.export_folder) == folder / "field"


def asks_before_replacing_another_terrains_export(user, folder):
    terrain().export(folder / "out")
    obj = terrain().object
    obj.name, obj.terrain_splat.export_folder = "second", str(folder / "out")
    yield from user.move_to((0, 0))
    for answer, held in ("ESC", "field"), ("RET", "second"):
        with user.in_viewport():
            bpy.ops.terrain_splat.export("INVOKE_DEFAULT", ask=False)
        yield from user.pause()
        assert not export.running
        yield from user.tap(answer)
        yield from user.wait_until(lambda: not export.running)
        assert json.loads((folder / "out" / "terrain.json").read_text())["name"] == held


def export_is_cancelled_by_escape_or_its_button(user, folder):
    terrain().set_export(layer_size=4096, effort="exhaustive", keep_unused=True)
    _start_export(user, folder)
    yield from user.tap("ESC")
    assert not export.running
    _start_export(user, folder)
    bpy.ops.terrain_splat.cancel_export()
    terrain().set_export(layer_size=8)
    yield from user.wait_until(lambda: not user.window.modal_operators)
    assert not (folder / "out").exists()


def paint_survives_autosave_and_recovery(user, folder):
    yield from user.drag(*ACROSS)
    painted, temporary = terrain().weights(), Path(bpy.context.preferences.filepaths.temporary_directory)
    for earlier in temporary.glob("*autosave.blend"):
        earlier.unlink()
    yield from user.wait_until(lambda: any(temporary.glob("*autosave.blend")), seconds=130)
    terrain().erase()
    with user.in_viewport():
        bpy.ops.wm.recover_auto_save(filepath=str(next(temporary.glob("*autosave.blend"))))
    yield from user.pause()
    assert rock(0, 0) > 0.85 and np.array_equal(terrain().weights(), painted)
