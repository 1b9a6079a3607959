"""The Light panel."""

from ...levels.layout import scene_of
from ...light import lamps
from ...light.settings import light_of
from ..base import Context, draw_properties
from .widgets import FoldedPanel, draw_message, draw_switches


class LightPanel(FoldedPanel):
    bl_idname = "TERRAIN_SPLAT_PT_light"
    bl_label = "Light"

    def draw(self, context: Context) -> None:
        layout = self.layout
        settings = context.object.terrain_splat.light
        draw_switches(layout, settings, "occlusion")
        draw_switches(layout, settings.sun, "enabled")
        if settings.sun.enabled:
            draw_properties(layout, settings.sun, "direction", "elevation", "color", "strength", "sky_color")
        if (lamp := lamps.sun_lamp(scene_of(context.object))) is None:
            return
        layout.operator("terrain_splat.sun_from_lamp", icon="LIGHT_SUN")
        if not settings.sun.enabled:
            return
        shading = context.space_data.shading
        if not lamps.stands_at(lamp, light_of(context.object).sun):
            draw_message(layout, context, f"lamp {lamp.name!r} stands elsewhere, so the baked shadow does not show")
        elif shading.type == "MATERIAL" and not shading.use_scene_lights:
            draw_message(layout, context, f"lamp {lamp.name!r} casts the shadow, but the viewport does not use it")
            layout.prop(shading, "use_scene_lights")


CLASSES = (LightPanel,)
