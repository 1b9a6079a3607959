"""Runs inside Blender: starts a stroke on a part of the level, and says when EEVEE has drawn it."""

import sys
from pathlib import Path

import bpy
from mathutils import Vector

import terrain_splat_addon
from terrain_splat_addon.blender import preview
from tests.window.user import User
from tools.pictures import patches

FOLDER = Path(sys.argv[-1])
EYE, TARGET = Vector((-72, 2, 13)), Vector((-76, 26, 6.5))


def paint(user):
    yield from user.pause()
    space = user.area.spaces.active
    with user.in_viewport():
        bpy.data.batch_remove(bpy.data.objects)
        terrain = patches.cliffs(FOLDER.parents[1] / "textures", "dirt", "flagstones", "sand")
        terrain.paint("dirt", [(-92, 14), (-82, 22), (-74, 24)], radius=3)
        terrain.paint("flagstones", [(-76, 23)], radius=3.6, falloff="hard")
        bpy.context.view_layer.objects.active = terrain.object
        terrain.object.terrain_splat.active_layer = terrain.layers.index("sand")
        terrain.set_export(layer_size=256, effort="fastest")
        eevee = bpy.context.scene.eevee
        eevee.taa_samples, eevee.use_shadows, bpy.data.lights["Sun"].use_shadow = 1, False, False
        preview.refresh(terrain.object)
        bpy.ops.terrain_splat.start_painting()
    space.shading.type, space.show_region_ui, user.brush.radius = "SOLID", True, 2
    space.overlay.show_floor = space.overlay.show_extras = space.overlay.show_relationship_lines = False
    space.overlay.show_axis_x = space.overlay.show_axis_y = space.overlay.show_cursor = False
    user.view.view_location, user.view.view_distance = TARGET, (TARGET - EYE).length
    user.view.view_rotation = (TARGET - EYE).to_track_quat("-Z", "Y")
    yield from user.pause()
    user.region("UI").active_panel_category = "Terrain"
    yield from user.drag((-84, 17, 3.6), (-80, 16.5, 3.6), (-76, 18, 3.6), release=False, steps=2)
    space.shading.use_scene_lights = space.shading.use_scene_world = True
    space.shading.type = "MATERIAL"
    yield from user.pause()
    yield from user.wait_until(lambda: not bpy.app.is_job_running("SHADER_COMPILATION"), 1800)
    for _ in range(2):
        user.area.tag_redraw()
        yield from user.pause()
    (FOLDER / "ready").touch()


bpy.context.preferences.view.show_splash = False
bpy.context.preferences.view.smooth_view = 0
terrain_splat_addon.register()
steps = (0.01 for _ in paint(User()))
bpy.app.timers.register(lambda: next(steps, None), persistent=True)
