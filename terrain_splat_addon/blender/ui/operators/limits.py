"""The two ends of a range of heights or slopes: open, typed, or picked from the ground."""

# Blender declares properties as annotations.
# mypy: disable-error-code="valid-type"

import math

import bpy
from bpy import props

from ....errors import TerrainError
from ....terrain.model.rule import UNBOUNDED
from ...ground.surfaces import surface_of
from ..base import Context, TerrainOperator, addressed, hidden, redraw_sidebars, refuse
from ..tool.cursor import point_at

_OPEN = {"min": -UNBOUNDED, "max": UNBOUNDED}


def is_open(heights: bpy.types.PropertyGroup, end: str) -> bool:
    return heights.min <= -UNBOUNDED if end == "min" else heights.max >= UNBOUNDED


class _OnLimit(TerrainOperator):
    bl_options = {"UNDO", "INTERNAL"}


_LIMIT = {
    "part": hidden(props.StringProperty, "Where the range is stored"),
    "end": hidden(
        props.EnumProperty, "Which end", items=(("min", "Min", "The lower end"), ("max", "Max", "The upper end"))
    ),
}


class ToggleLimit(_OnLimit):
    """Give the heights a limit at this end, or leave it open"""

    bl_idname = "terrain_splat.toggle_limit"
    bl_label = "Limit or Open"
    __annotations__ = dict(_LIMIT)

    def run(self, context: Context) -> None:
        part = addressed(context, self.part)
        value = _OPEN[self.end]
        if is_open(part, self.end):
            surface = surface_of(context.object)
            heights = surface.world_axis(2, surface.window)
            low, high = max(float(heights.min()), part.min), min(float(heights.max()), part.max)
            halfway = (low + high) / 2
            value = min(halfway, part.max) if self.end == "min" else max(halfway, part.min)
        setattr(part, self.end, value)


class PickLimit(_OnLimit):
    """Click the ground to take this limit from it"""

    bl_idname = "terrain_splat.pick_limit"
    bl_label = "Pick from Ground"
    __annotations__ = dict(_LIMIT)

    def invoke(self, context: Context, _event: bpy.types.Event) -> set[str]:
        try:
            addressed(context, self.part)
            self._surface = surface_of(context.object)
        except TerrainError as error:
            return refuse(self, error)
        self._is_slope = self.part.endswith("slope")
        context.window.cursor_modal_set("EYEDROPPER")
        context.area.header_text_set("Click the ground. Esc cancels")
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: bpy.types.Event) -> set[str]:
        if event.type in ("MIDDLEMOUSE", "WHEELUPMOUSE", "WHEELDOWNMOUSE") or event.type.startswith("TRACKPAD"):
            return {"PASS_THROUGH"}
        if event.type in ("ESC", "RIGHTMOUSE"):
            self.cancel(context)
            return {"CANCELLED"}
        if (value := self._value_under(context, event)) is None:
            context.area.header_text_set("Click the ground. Esc cancels")
        elif event.type == "LEFTMOUSE" and event.value == "PRESS":
            self._set(addressed(context, self.part), value)
            self.cancel(context)
            return {"FINISHED"}
        else:
            shown = f"Slope {math.degrees(value):.0f}°" if self._is_slope else f"Height {value:.2f} m"
            context.area.header_text_set(f"{shown}. Click to take it. Esc cancels")
        return {"RUNNING_MODAL"}

    def cancel(self, context: Context) -> None:
        context.window.cursor_modal_restore()
        context.area.header_text_set(None)
        redraw_sidebars()

    def _set(self, part: bpy.types.PropertyGroup, value: float) -> None:
        """A limit beyond the other would leave no ground in the range, so the other opens."""
        setattr(part, self.end, value)
        if part.min > part.max:
            part.property_unset("max" if self.end == "min" else "min")

    def _value_under(self, context: Context, event: bpy.types.Event) -> float | None:
        """Return the height in metres or the slope in radians under the pointer, as it is stored."""
        # The sidebar lies over the viewport.
        under = {
            region.type: region
            for region in context.area.regions
            if 0 <= event.mouse_x - region.x < region.width and 0 <= event.mouse_y - region.y < region.height
        }
        if "WINDOW" not in under or "UI" in under:
            return None
        region = under["WINDOW"]
        surface = self._surface
        with context.temp_override(region=region):
            point = point_at(context, surface, (event.mouse_x - region.x, event.mouse_y - region.y))
        if point is None:
            return None
        if self._is_slope:
            normal = surface.normal_at(point)
            return math.atan2(math.hypot(normal[0], normal[1]), normal[2])
        return float(surface.matrix[2] @ (*point, 1))


CLASSES = (ToggleLimit, PickLimit)
