"""Every panel and menu draws. Blender prints a panel's errors, a write to the file among them, and the test fails."""

import bpy

from terrain_splat_addon import api
from terrain_splat_addon.blender.ui.panels import CLASSES
from tests.window.scenarios import ACROSS, terrain


def _with_everything_switched_on(user):
    """Return the objects, besides the terrain, that have panels."""
    field, picture = terrain(), bpy.data.images.new("picture", 8, 8)
    parts = {part: {} for part in ("height", "slope", "curvature", "facing", "noise")}
    field.set_layer("rock", albedo=picture, normal=picture, height=picture, roughness=picture, rule=parts, cliff=True)
    field.add_rule("rock", mask_image=picture)
    road = field.add_road("rock", level=True, follow_ground=True, depth=1, stretches=[{"end": (0, 10)}])
    field.add_stage("lightmap")
    field.set_shading(anti_tiling=True, transition=8, macro_variation=True)
    field.set_export(slots="auto", full_material=True)
    field.set_light(sun={"elevation": 20})
    plants = field.scatter("grass", spacing=2)
    prop, props = bpy.data.objects.new("prop", bpy.data.meshes.new("prop")), bpy.data.collections.new("props")
    bpy.context.scene.collection.children.link(props)
    props.objects.link(prop)
    bpy.context.scene.collection.objects.link(bpy.data.objects.new("sun", bpy.data.lights.new("sun", "SUN")))
    field.set_props(props)
    user.brush.height.enabled = True
    bpy.context.scene.terrain_splat_stamp = picture
    library = api.make_library([field]).object
    if not library.users_collection:
        bpy.context.scene.collection.objects.link(library)
    return [prop, road, plants, library]


def _show(user, kind):
    with user.in_viewport():
        if issubclass(kind, bpy.types.Menu):
            bpy.ops.wm.call_menu(name=kind.bl_idname)
        elif kind.poll(bpy.context):
            bpy.ops.wm.call_panel(name=kind.bl_idname)
        else:
            return
    yield from user.send("ESC", "PRESS")


def every_panel_and_menu_draws(user, folder):
    others = _with_everything_switched_on(user)
    kinds = [kind for kind in CLASSES if issubclass(kind, bpy.types.Panel | bpy.types.Menu)]
    drawn = set()
    notes = {kind: lambda *_, kind=kind: drawn.add(kind) for kind in kinds}
    for kind, note in notes.items():
        kind.append(note)
    yield from user.move_to((0, 0))
    # A panel that is called up draws all the panels within it too.
    outermost = [kind for kind in kinds if not hasattr(kind, "bl_parent_id")]
    for obj in *others, None, terrain().object:
        bpy.context.view_layer.objects.active = obj
        for kind in outermost:
            if issubclass(kind, bpy.types.Panel) or obj == terrain().object:
                yield from _show(user, kind)
    for user.brush.mode in "REPLACE", "TINT", "WET", "HOLE", "PLANTS":
        yield from _show(user, bpy.types.TERRAIN_SPLAT_PT_brush)
    for kind, note in notes.items():
        kind.remove(note)
    bpy.context.scene.terrain_splat_stamp = None
    assert drawn == set(kinds), set(kinds) - drawn


def the_sidebar_draws_for_a_terrain_of_a_later_version(user, folder):
    user.area.spaces.active.show_region_ui = True
    yield from user.pause()
    user.region("UI").active_panel_category = "Terrain"
    terrain().object["terrain_splat_data"]["format"] = 99
    user.area.tag_redraw()
    yield from user.drag(*ACROSS)
    assert user.region("UI").active_panel_category == "Terrain"
