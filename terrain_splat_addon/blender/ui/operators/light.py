"""Operators that set the baked sun."""

import bpy
from bpy import props

from ....errors import TerrainError
from ...light import lamps
from ...light.settings import set_light
from ..base import Context, TerrainOperator


def _lamp_names(_operator: object, context: Context, _typed: str) -> list[str]:
    return [obj.name for obj in context.scene.objects if lamps.is_sun_lamp(obj)]


class SunFromLamp(TerrainOperator):
    """Take the sun's direction and colour from a sun lamp, and the sky's colour from a plain world"""

    bl_idname = "terrain_splat.sun_from_lamp"
    bl_label = "Take Sun from Lamp"

    __annotations__ = {
        "lamp": props.StringProperty(
            name="Lamp",
            description="Choose the lamp. With none, it is the selected sun lamp or else the strongest",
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


CLASSES = (SunFromLamp,)
