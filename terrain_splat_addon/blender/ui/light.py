"""The Light panel."""

import bpy
from bpy import props

from ...errors import TerrainError
from ..levels.layout import scene_of
from ..light import lamps
from ..light.settings import light_of, set_light
from .base import Context, Panel, TerrainOperator, draw_message, draw_properties


def _lamp_names(_operator: object, context: Context, _typed: str) -> list[str]:
    return [obj.name for obj in context.scene.objects if lamps.is_sun_lamp(obj)]


class SunFromLamp(TerrainOperator):
    """Take the sun's direction and colour from a sun lamp, and the sky's colour from a plain world"""

    bl_idname = "terrain_splat.sun_from_lamp"
    bl_label = "Take Sun from Lamp"

    __annotations__ = {
        "lamp": props.StringProperty(
            name="Lamp",
            description="Without a name, it is the selected sun lamp or else the strongest",
            search=_lamp_names,
            options={"SKIP_SAVE"},
        )
    }

    def run(self, context: Context) -> None:
        if self.lamp:
            lamp = context.scene.objects.get(self.lamp)
        else:
            lamp = next(filter(lamps.is_sun_lamp, context.selected_objects), None) or lamps.sun_lamp(context.scene)
        if not (lamp and lamps.is_sun_lamp(lamp)):
            named = f" named {self.lamp!r}" if self.lamp else ""
            raise TerrainError(f"the scene has no sun lamp{named}; add one with Add > Light > Sun")
        context.view_layer.update()
        set_light(context.object, {"sun": lamps.sun_settings(lamp, context.scene.world)})
        if isinstance(context.space_data, bpy.types.SpaceView3D):
            # Material Preview would light the terrain with its studio instead.
            context.space_data.shading.use_scene_lights = True
            context.space_data.shading.use_scene_world = True


class LightPanel(Panel):
    bl_idname = "TERRAIN_SPLAT_PT_light"
    bl_label = "Light"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        layout = self.layout
        settings = context.object.terrain_splat.light
        draw_properties(layout, settings, "occlusion")
        draw_properties(layout, settings.sun, "enabled")
        if settings.sun.enabled:
            draw_properties(layout, settings.sun, "direction", "elevation", "color", "strength", "sky_color")
        layout.operator(SunFromLamp.bl_idname, icon="LIGHT_SUN")
        lamp = lamps.sun_lamp(scene_of(context.object))
        if not (lamp and settings.sun.enabled):
            return
        shading = context.space_data.shading
        if not lamps.stands_at(lamp, light_of(context.object).sun):
            draw_message(layout, context, f"lamp {lamp.name!r} stands elsewhere, so the baked shadow does not show")
        elif shading.type == "MATERIAL" and not shading.use_scene_lights:
            draw_message(layout, context, f"lamp {lamp.name!r} casts the shadow, but the viewport does not use it")
            layout.prop(shading, "use_scene_lights")


CLASSES = (SunFromLamp, LightPanel)
