"""What an artist does from the sidebar. Each function of (user, folder) is one test, run inside Blender."""

import json
import math
import webbrowser
from urllib.request import urlopen

import bpy
from PIL import Image

from terrain_splat_addon.blender.ui.base import address_of
from terrain_splat_addon.blender.ui.operators import viewer
from tests.paint.ground import sculpt
from tests.window.scenarios import terrain


def _ramp(user):
    """Level to the west of the origin, and rising at 45 degrees to its east."""
    sculpt(terrain().object, lambda x, y: x.clip(min=0))
    with user.in_viewport():
        bpy.ops.ed.undo_push(message="Sculpt")


def _rule():
    return terrain().object.terrain_splat.layers["rock"].rule


def heights_and_slopes_are_picked_from_the_ground(user, folder):
    def pick(part, end, point, key="LEFTMOUSE"):
        with user.in_viewport():
            bpy.ops.terrain_splat.pick_limit("INVOKE_DEFAULT", True, part=address_of(part), end=end)
        yield from user.move_to(point)
        yield from user.tap(key)
        assert not user.window.modal_operators

    _ramp(user)
    terrain().object.location.z = 5
    yield from user.pause()
    yield from pick(_rule().height, "min", (10, 0, 15))
    yield from pick(_rule().slope, "min", (10, 0, 15))
    yield from pick(user.brush.height, "max", (20, 0, 25))
    yield from pick(_rule().height, "min", (20, 0, 25), "ESC")
    assert abs(_rule().height.min - 15) < 0.3 and abs(user.brush.height.max - 25) < 0.3
    assert abs(math.degrees(_rule().slope.min) - 45) < 0.5
    yield from pick(_rule().height, "max", (4, 0, 9))
    assert abs(_rule().height.max - 9) < 0.3 and _rule().height.min < -1000, "the other end makes way"
    assert not terrain().weights()[..., 1].any(), "a pick paints nothing"
    yield from user.tap("Z", ctrl=True)
    assert abs(_rule().height.min - 15) < 0.3


def height_blend_orders_by_name_and_asks_only_about_tuned_rules(user, folder):
    def press():
        with user.in_viewport():
            outcome = bpy.ops.terrain_splat.height_blend("INVOKE_DEFAULT", True)
        yield from user.pause()
        return outcome

    terrain().add_layer("Bricks")
    terrain().move_layer("Bricks", 0)
    _ramp(user)
    yield from user.move_to((0, 0))
    for _ in range(2):
        assert (yield from press()) == {"FINISHED"}
        assert terrain().layers == ["Bricks", "sand", "grass", "rock"]
    assert terrain().pick((-25, 0)) == "sand" and not terrain().weights()[..., 0].any()
    made, _rule().height.min = _rule().height.min, 3
    for answer, expected in ("ESC", 3), ("RET", made):
        assert (yield from press()) == {"RUNNING_MODAL"}
        yield from user.send(answer, "PRESS")
        yield from user.send(answer, "RELEASE")
        assert _rule().height.min == expected


def a_picture_is_chosen_in_the_file_browser(user, folder):
    Image.new("RGB", (8, 8)).save(folder / "slate.png")
    bpy.context.preferences.view.filebrowser_display_type = "SCREEN"
    layer = terrain().object.terrain_splat.layers["rock"]
    with user.in_viewport():
        bpy.ops.terrain_splat.open_picture("INVOKE_DEFAULT", owner=address_of(layer), setting="albedo")
    yield from user.wait_until(lambda: user.window.screen.areas[0].type == "FILE_BROWSER")
    yield from user.pause()
    chosen = user.window.screen.areas[0].spaces.active.params
    chosen.directory, chosen.filename = bytes(folder), "slate.png"
    yield from user.move_to_pixel(500, 300)
    yield from user.tap("RET")
    yield from user.wait_until(lambda: layer.albedo, seconds=20)
    assert layer.albedo.name == "slate.png"


def the_viewer_opens_and_serves_the_network_only_on_request(user, folder):
    opened = folder / "opened"
    browser = webbrowser.GenericBrowser(["sh", "-c", 'echo "$1" > "$0"', str(opened), "%s"])
    webbrowser.register("note", None, browser, preferred=True)
    terrain().export(folder / "out")
    terrain().object.terrain_splat.export_folder = str(folder / "out")
    with user.in_viewport():
        bpy.ops.terrain_splat.open_viewer()
    yield from user.wait_until(opened.exists)
    address = opened.read_text().strip()
    assert viewer.running[0].addresses == [address] and address.startswith("http://127.0.0.1:")
    with urlopen(f"{address}export/terrain.json") as response:
        assert json.load(response)["name"] == "field"
    with user.in_viewport():
        bpy.ops.terrain_splat.open_viewer(for_phone=True)
    yield from user.wait_until(lambda: viewer.running[0].addresses)
    served = viewer.running[0]
    assert served.public and served.addresses[0] == address
    bpy.ops.terrain_splat.stop_viewer()
    assert served.poll() and not viewer.running


def a_library_is_made_undone_and_linked_from_a_file(user, folder):
    """The test fails on the errors that Blender prints while it draws."""

    def show_panels():
        for name in "library", "layers", "look", "rule", "stages":
            with user.in_viewport():
                bpy.ops.wm.call_panel(name=f"TERRAIN_SPLAT_PT_{name}")
            yield from user.tap("ESC")

    yield from user.move_to((0, 0))
    with user.in_viewport():
        bpy.ops.terrain_splat.make_library("EXEC_DEFAULT", True)
    yield from show_panels()
    terrain().library.save(folder / "layers.blend")
    yield from user.tap("Z", ctrl=True)
    assert terrain().library is None and "Layer Library" not in bpy.data.objects
    terrain().add_layer("mud")
    with user.in_viewport():
        bpy.ops.terrain_splat.load_library("EXEC_DEFAULT", True, filepath=str(folder / "layers.blend"))
    yield from user.drag((-16, 0), (16, 0))
    assert terrain().pick((0, 0)) == "mud"
    yield from show_panels()
    bpy.data.libraries.remove(bpy.data.libraries[0])
    yield from show_panels()
    assert terrain().pick((0, 0)) == "mud"


def the_buttons_flatten_a_road_and_lead_to_its_curve_and_back(user, folder):
    def tool():
        return user.window.workspace.tools.from_space_view3d_mode(bpy.context.mode).idname

    with user.in_viewport():
        bpy.ops.terrain_splat.add_road("INVOKE_DEFAULT", True)
        road = bpy.data.objects["Road"].terrain_splat_road
        assert road.level and road.follow_ground
        bpy.ops.terrain_splat.edit_road(name="Road")
        assert (bpy.context.mode, tool()) == ("EDIT_CURVE", "builtin.move")
        bpy.ops.terrain_splat.select_terrain(name="field")
        bpy.ops.terrain_splat.stop_painting()
    yield from user.drag((-16, 20), (16, 20))
    assert not terrain().weights()[:30, :, 3].any(), "the brush is put down"
