"""Add, draw and set up roads."""

# Blender declares properties as annotations.
# mypy: disable-error-code="valid-type"

import math
from dataclasses import replace
from typing import Any

import bpy
import gpu
import numpy as np
from bpy import props
from gpu_extras.batch import batch_for_shader

from ....errors import TerrainError
from ....terrain.ground.transforms import transformed
from ....terrain.model.road import Road, Stretch
from ....terrain.model.rule import Near
from ...data.contents import layers_of
from ...data.properties import annotations_of, unique_name
from ...ground.space import metres_per_unit
from ...ground.surfaces import level_surfaces
from ...roads import flattening
from ...roads.adding import add_road
from ...roads.settings import half_width_of, is_road, read_road, write_road
from ...roads.splines import CURVE_TYPES, selected_points
from ..base import (
    Context,
    Operator,
    TerrainOperator,
    hidden,
    layer_names,
    refuse,
    show_textures,
)
from ..tool import cursor

# While the button is down, a point is set after so many pixels.
_SPACING = 60
_NAVIGATION = {"MIDDLEMOUSE", "WHEELUPMOUSE", "WHEELDOWNMOUSE", "TRACKPADPAN", "TRACKPADZOOM", "NDOF_MOTION"}


def _road_properties(**defaults: Any) -> dict[str, Any]:
    near = annotations_of(Near)
    road = annotations_of(Road, **defaults)
    layer = props.StringProperty(
        name="Layer",
        description="Choose the layer to lay, or type a name for a new one",
        search=layer_names,
        options={"SKIP_SAVE"},
    )
    fill = props.BoolProperty(name="Fill", description="Cover the inside of a closed curve", options={"SKIP_SAVE"})
    shaping = {name: road[name] for name in ("level", "follow_ground")}
    return {"layer": layer, "distance": near["distance"], "fade": near["fade"], "fill": fill, **shaping}


def _selected_curves(context: Context) -> list[bpy.types.Object]:
    return [obj for obj in context.selected_objects if obj.type in CURVE_TYPES]


class _AddsRoad(TerrainOperator):
    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Switch to Object Mode")
        return context.mode == "OBJECT" and super().poll(context)

    def add(self, context: Context, routes: list[dict[str, Any]]) -> None:
        obj = context.object
        self.layer: str = self.layer or unique_name("Road", {layer.name for layer in layers_of(obj)})
        names = "distance", "fade", "fill", "level", "follow_ground"
        # What was not given stays as a road has it already.
        values = {name: getattr(self, name) for name in names if self.properties.is_property_set(name)}
        for route in routes:
            add_road(obj, self.layer, route | values)
        flattening.catch_up(obj)
        show_textures(context)


class AddRoad(_AddsRoad):
    """Lay a road along the selected curve, or along a new one across the level. Edit the curve, and it follows"""

    bl_idname = "terrain_splat.add_road"
    bl_label = "Add Road"
    __annotations__ = _road_properties()

    def invoke(self, context: Context, _event: bpy.types.Event) -> set[str]:
        # The button's road is one that can be driven on. A curve that is a road already stays as it is.
        if not any(is_road(obj) or obj.library for obj in _selected_curves(context)):
            for name in "level", "follow_ground":
                if not self.properties.is_property_set(name):
                    setattr(self, name, True)
        return self.execute(context)

    def run(self, context: Context) -> None:
        self.add(context, [{"object": obj} for obj in _selected_curves(context)] or [{}])


class DrawRoad(_AddsRoad):
    """Click or drag on the ground to draw a road that follows it. Enter or a right click ends it"""

    bl_idname = "terrain_splat.draw_road"
    bl_label = "Draw Road"
    __annotations__ = _road_properties(level=True, follow_ground=True) | {
        "points": hidden(
            props.CollectionProperty, "The X and Y of its points, in metres", type=bpy.types.OperatorMousePath
        )
    }

    def run(self, context: Context) -> None:
        if len(self.points) < 2:
            raise TerrainError("a road needs two points or more")
        points = [point.loc[:] for point in self.points]
        self.add(context, [{"points": points, "level": self.level, "follow_ground": self.follow_ground}])

    def invoke(self, context: Context, _event: bpy.types.Event) -> set[str]:
        try:
            if not isinstance(context.space_data, bpy.types.SpaceView3D):
                raise TerrainError("draw a road in the 3D viewport")
            self._surfaces = level_surfaces(context.object)
        except TerrainError as error:
            return refuse(self, error)
        # The button lies in the sidebar, which is another region.
        self._region = next(region for region in context.area.regions if region.type == "WINDOW")
        self._drawn: list[np.ndarray] = []
        self._hovered: np.ndarray | None = None
        self._dragged_from: tuple[int, int] | None = None
        self._handler = bpy.types.SpaceView3D.draw_handler_add(self._draw_line, (), "WINDOW", "POST_VIEW")
        context.workspace.status_text_set(
            "Click or drag to add points. Right-click or Enter ends the road, Backspace removes a point, Esc cancels"
        )
        context.window.cursor_modal_set("CROSSHAIR")
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: bpy.types.Event) -> set[str]:
        if event.type in _NAVIGATION:
            return {"PASS_THROUGH"}
        self._region.tag_redraw()
        if event.type in ("LEFTMOUSE", "MOUSEMOVE"):
            self._follow_mouse(context, event)
        elif event.value == "PRESS" and event.type == "BACK_SPACE":
            del self._drawn[-1:]
        elif event.value == "PRESS" and event.type in ("ESC", "RET", "NUMPAD_ENTER", "SPACE", "RIGHTMOUSE"):
            self.cancel(context)
            if event.type == "ESC" or not self._drawn:
                return {"CANCELLED"}
            for point in self._drawn:
                self.points.add().loc = point[:2]
            return self.execute(context)
        return {"RUNNING_MODAL"}

    def cancel(self, context: Context) -> None:
        bpy.types.SpaceView3D.draw_handler_remove(self._handler, "WINDOW")
        context.workspace.status_text_set(None)
        context.window.cursor_modal_restore()

    def _follow_mouse(self, context: Context, event: bpy.types.Event) -> None:
        position = event.mouse_x - self._region.x, event.mouse_y - self._region.y
        with context.temp_override(region=self._region):
            origin, _ = cursor.ray_at(context, position)
            found = [(surface, cursor.point_at(context, surface, position)) for surface in self._surfaces]
        hits = [transformed(point, surface.matrix) for surface, point in found if point is not None]
        self._hovered = min(hits, key=lambda hit: math.dist(hit, origin), default=None)
        is_button = event.type == "LEFTMOUSE"
        is_release = is_button and event.value == "RELEASE"
        moved = math.dist(position, self._dragged_from) if self._dragged_from else 0
        if (is_button and not is_release) or moved > (_SPACING / 3 if is_release else _SPACING):
            self._dragged_from = position
            if self._hovered is not None and not (self._drawn and np.allclose(self._drawn[-1], self._hovered)):
                self._drawn.append(self._hovered)
        if is_release:
            self._dragged_from = None

    def _draw_line(self) -> None:
        points = [point / metres_per_unit() for point in (*self._drawn, self._hovered) if point is not None]
        if len(points) > 1:
            shader = gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR")
            shader.uniform_float("viewportSize", gpu.state.viewport_get()[2:])
            shader.uniform_float("lineWidth", 3)
            shader.uniform_float("color", (1.0, 0.8, 0.3, 1.0))
            batch_for_shader(shader, "LINE_STRIP", {"pos": np.array(points, np.float32)}).draw(shader)


class AddStretch(Operator):
    """Leave the ground alone between the first and the last selected point of the road"""

    bl_idname = "terrain_splat.add_stretch"
    bl_label = "Add Stretch"
    __annotations__ = {"kind": annotations_of(Stretch)["kind"]}

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Select a road")
        return is_road(context.object)

    def run(self, context: Context) -> None:
        curve = context.object
        points = selected_points(curve)
        if len(points) < 2:
            raise TerrainError(f"select the curve's points at both ends of the {self.kind} first")
        road = read_road(curve)
        stretch = Stretch(kind=self.kind, start=points[0], end=points[-1])
        write_road(curve, replace(road, stretches=(*road.stretches, stretch)), half_width_of(curve))


class RemoveStretch(Operator):
    """Lay the road on the ground here again"""

    bl_idname = "terrain_splat.remove_stretch"
    bl_label = "Remove Stretch"
    bl_options = {"UNDO"}

    road: hidden(props.StringProperty, "The name of the road's curve")
    position: hidden(props.IntProperty, "The stretch's place among those of the road", min=0)

    def run(self, _context: Context) -> None:
        curve = bpy.data.objects.get(self.road)
        if not is_road(curve) or self.position >= len(curve.terrain_splat_road.stretches):
            raise TerrainError(f"there is no road {self.road!r} with a stretch {self.position}")
        curve.terrain_splat_road.stretches.remove(self.position)
        curve.update_tag(refresh={"OBJECT"})


CLASSES = (AddRoad, DrawRoad, AddStretch, RemoveStretch)
