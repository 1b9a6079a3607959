"""Runs inside Blender: plays each scenario that the tests ask for, and writes down how it went."""

import sys
import traceback
from pathlib import Path

import bpy

import terrain_splat_addon
from tests.window import brushes, levels, panels, scenarios, sidebar
from tests.window.user import User

FOLDER = Path(sys.argv[-1])
SCENARIOS = vars(scenarios) | vars(sidebar) | vars(brushes) | vars(levels) | vars(panels)


def serve():
    user = User()
    yield from user.pause()
    while True:
        for request in FOLDER.glob("*.request"):
            request.unlink()
            scratch, failure = FOLDER / request.stem, ""
            scratch.mkdir()
            try:
                yield from scenarios.fresh_scene(user)
                yield from SCENARIOS[request.stem](user, scratch)
            except Exception:
                failure = traceback.format_exc()
            sys.stdout.flush()
            (scratch / "writing").write_text(failure)
            (scratch / "writing").rename(scratch / "outcome")
        yield


def tick():
    next(steps)
    # Buttons switch to Material Preview, and software GL takes minutes to compile EEVEE. Timers run before each draw.
    for area in User().window.screen.areas:
        if area.type == "VIEW_3D" and area.spaces.active.shading.type != "SOLID":
            area.spaces.active.shading.type = "SOLID"
    return 0


bpy.context.preferences.view.show_splash = False
bpy.context.preferences.view.smooth_view = 0
bpy.context.preferences.system.viewport_aa = "OFF"
bpy.context.preferences.filepaths.temporary_directory = str(FOLDER)
bpy.context.preferences.filepaths.auto_save_time = 1
# Without a GPU, the floor's grid takes much of a frame.
overlay = User().area.spaces.active.overlay
overlay.show_floor = overlay.show_axis_x = overlay.show_axis_y = False
terrain_splat_addon.register()
steps = serve()
bpy.app.timers.register(tick, persistent=True)
