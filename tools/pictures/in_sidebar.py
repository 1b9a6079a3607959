"""Runs inside Blender: sets up a small terrain, and shows the sidebar's panels a few at a time."""

import json
import sys
from pathlib import Path

import bpy
import numpy as np

import terrain_splat_addon
from terrain_splat_addon import api
from terrain_splat_addon.blender import preview
from terrain_splat_addon.blender.ui import panels
from terrain_splat_addon.blender.ui.tool.brush import TOOL
from tests.paint.ground import grid_object
from tests.window.user import User

FOLDER = Path(sys.argv[-1])
COLUMNS = ("Ground", "Layers"), ("Paint", "Roads"), ("Plants", "Light"), ("Export",)
# In pixels, of the tabs and of the picture.
TABS, HEIGHT = 26, 524


def set_up():
    bpy.data.batch_remove(bpy.data.objects)
    ground = grid_object(lambda x, y: 9 * np.sin(x / 15) * np.cos(y / 21), 65, 128, "Valley")
    terrain = api.make_terrain(ground, 257)
    for name in "sand", "grass", "dirt", "granite":
        bpy.ops.terrain_splat.add_texture_layers(directory=str(FOLDER.parent / "textures" / name))
    bpy.ops.terrain_splat.slope_blend()
    bpy.ops.terrain_splat.height_blend()
    terrain.add_road("Road", level=True, follow_ground=True)
    bpy.ops.terrain_splat.scatter_on_layer(source="GRASS", fit=True)
    terrain.set_light(sun={"direction": 240, "elevation": 35})
    terrain.set_export(engine="godot")
    preview.refresh(ground)
    bpy.ops.wm.tool_set_by_id(name=TOOL)


def tell(corners):
    (FOLDER / "writing").write_text(json.dumps(corners))
    (FOLDER / "writing").rename(FOLDER / "box")
    while (FOLDER / "box").exists():
        yield


def show(user):
    yield from user.pause()
    space = user.area.spaces.active
    with user.in_viewport():
        set_up()
    # Only the sidebar is wanted, so the viewport draws nothing.
    space.shading.type = "SOLID"
    space.show_object_viewport_mesh = space.show_object_viewport_curve = space.overlay.show_overlays = False
    space.show_gizmo = False
    space.show_region_ui = True
    yield from user.pause()
    for column in COLUMNS:
        region = user.region("UI")
        region.active_panel_category = column[0]
        # The thumbnails are made in the background.
        for _ in range(10):
            region.tag_redraw()
            yield
        yield from user.wait_until(lambda: not bpy.app.is_job_running("RENDER_PREVIEW"))
        region.tag_redraw()
        yield from user.pause()
        top = user.window.height - region.y - region.height
        yield from tell([region.x, top, region.x + region.width - TABS, top + HEIGHT])
    yield from tell([])


for kind in panels.CLASSES:
    if issubclass(kind, bpy.types.Panel) and kind.bl_region_type == "UI":
        for column in COLUMNS:
            if kind.bl_label in column:
                kind.bl_category, kind.bl_options = column[0], set()
        if kind.bl_label == "Quality and Cost":
            kind.bl_options = set()
bpy.context.preferences.view.show_splash = False
bpy.context.preferences.system.use_region_overlap = False
terrain_splat_addon.register()
steps = (0.05 for _ in show(User()))
bpy.app.timers.register(lambda: next(steps, None), persistent=True)
