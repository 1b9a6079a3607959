"""F, Shift+F, [ and ]. Blender's own radial control counts in pixels, and this brush's radius is in metres."""

# Blender declares properties as annotations.
# mypy: disable-error-code="valid-type"

import bpy
from bpy import props

from ....errors import TerrainError
from ...ground.surfaces import surface_of
from ..base import Context, OnTerrain, refuse
from . import cursor

_PIXELS_FOR_FULL_STRENGTH = 200


class ResizeBrush(OnTerrain, bpy.types.Operator):
    """Set the brush's radius or strength by moving the mouse sideways"""

    bl_idname = "terrain_splat.resize_brush"
    bl_label = "Resize Terrain Brush"
    bl_options = {"INTERNAL", "BLOCKING"}

    setting: props.EnumProperty(
        name="Setting",
        description="Choose what to change",
        items=(
            ("radius", "Radius", "Change the brush's size"),
            ("strength", "Strength", "Change the brush's strength"),
        ),
    )

    def invoke(self, context: Context, event: bpy.types.Event) -> set[str]:
        try:
            surface = surface_of(context.object)
        except TerrainError as error:
            return refuse(self, error)
        point = cursor.point_at(context, surface, (event.mouse_region_x, event.mouse_region_y))
        if point is None:
            point = surface.settled(surface.inverse[:3] @ (*context.region_data.view_location, 1))
        cursor.pinned[:] = [point]
        self._per_pixel = 1 / _PIXELS_FOR_FULL_STRENGTH
        if self.setting == "radius":
            self._per_pixel = cursor.metres_per_pixel(context, surface, point)
        self._before = getattr(context.workspace.terrain_splat_brush, self.setting)
        self._x = event.mouse_x
        self._show(context)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: bpy.types.Event) -> set[str]:
        settings = context.workspace.terrain_splat_brush
        if event.type == "MOUSEMOVE":
            # Shift is still down from Shift+F, so it is for precision only with the radius.
            speed = 0.1 if event.shift and self.setting == "radius" else 1
            moved, self._x = (event.mouse_x - self._x) * self._per_pixel * speed, event.mouse_x
            setattr(settings, self.setting, getattr(settings, self.setting) + moved)
            self._show(context)
        elif event.value == "PRESS" and event.type in ("LEFTMOUSE", "RET", "NUMPAD_ENTER", "SPACE"):
            self._end(context)
            return {"FINISHED"}
        elif event.value == "PRESS" and event.type in ("ESC", "RIGHTMOUSE"):
            self.cancel(context)
            return {"CANCELLED"}
        return {"RUNNING_MODAL"}

    def cancel(self, context: Context) -> None:
        setattr(context.workspace.terrain_splat_brush, self.setting, self._before)
        self._end(context)

    def _show(self, context: Context) -> None:
        value = getattr(context.workspace.terrain_splat_brush, self.setting)
        context.area.header_text_set(f"Radius: {value:.4g} m" if self.setting == "radius" else f"Strength: {value:.2f}")
        context.area.tag_redraw()

    def _end(self, context: Context) -> None:
        cursor.pinned.clear()
        if context.area:
            context.area.header_text_set(None)
            context.area.tag_redraw()


class ScaleBrush(bpy.types.Operator):
    """Shrink or grow the brush"""

    bl_idname = "terrain_splat.scale_brush"
    bl_label = "Scale Terrain Brush"
    # Blender's own operator for this makes each key press an undo step.
    bl_options = {"INTERNAL"}

    factor: props.FloatProperty(name="Factor", description="Multiply the radius by this", default=1)

    def execute(self, context: Context) -> set[str]:
        context.workspace.terrain_splat_brush.radius *= self.factor
        context.area.tag_redraw()
        return {"FINISHED"}


CLASSES = (ResizeBrush, ScaleBrush)
