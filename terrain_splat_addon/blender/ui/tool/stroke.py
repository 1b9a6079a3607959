"""Painting with the mouse or a pen."""

# Blender declares properties as annotations.
# mypy: disable-error-code="valid-type"

import math
from dataclasses import replace

import bpy
import numpy as np
from bpy import props

from ....errors import TerrainError
from ....terrain.brushes.canvas import Canvas, LayerCanvas
from ....terrain.brushes.channel_canvas import HoleCanvas, cutting
from ....terrain.brushes.stroke import Changes
from ....terrain.ground.ray import Vector, cast
from ....terrain.plants.brush import PlantCanvas
from ....terrain.weights.grid import Window
from ... import preview
from ...layers import edit
from ...paint.painting import Ground, Painting
from ..base import Context, OnTerrain, Operator, TerrainOperator, active_layer, hidden, refuse, show_textures
from ..operators.scatter import chosen_scatter
from . import cursor
from .brush import TOOL, brush_of, fit_radius
from .brush_modes import canvases_for

_NAVIGATION = {"WHEELUPMOUSE", "WHEELDOWNMOUSE", "TRACKPADPAN", "TRACKPADZOOM", "MOUSEROTATE", "NDOF_MOTION"}
# The mouse's path is followed in steps of this many pixels.
_STEP = 12
# Ground that recedes this much faster than the mouse moves is taken for a leap past a ridge.
_LEAP = 15


class PaintStroke(OnTerrain, bpy.types.Operator):
    """Paint one stroke on the terrain"""

    bl_idname = "terrain_splat.stroke"
    bl_label = "Terrain Stroke"
    # Were it not registered, Adjust Last Operation would redo an earlier operator and drop the strokes since.
    bl_options = {"REGISTER", "UNDO", "INTERNAL"}

    mode: hidden(
        props.EnumProperty,
        "What the stroke does",
        items=(
            ("BRUSH", "Brush", "What the brush is set to"),
            ("ERASE", "Erase", "Take paint away"),
            ("SMOOTH", "Smooth", "Soften borders"),
            ("PICK", "Pick", "Make the layer under the cursor active"),
        ),
    )

    def invoke(self, context: Context, event: bpy.types.Event) -> set[str]:
        try:
            return self._start(context, event)
        except TerrainError as error:
            return refuse(self, error)

    def _start(self, context: Context, event: bpy.types.Event) -> set[str]:
        obj = context.object
        chosen = context.workspace.terrain_splat_brush.mode
        mode = chosen if self.mode == "BRUSH" else self.mode
        self._ground = Ground.of(obj, needs_ground=True)
        brush = brush_of(context)
        surface = self._ground.surface
        self._position = (event.mouse_region_x, event.mouse_region_y)
        self._pressure = event.pressure
        hit = self._ground.hit_near_caves(*cursor.ray_at(context, self._position), brush.radius)
        point = hit.point if hit else cursor.point_at(context, surface, self._position)
        under = None if point is None else self._ground.layer_at(point, is_exact=bool(hit))
        fills = chosen == "FILL" and mode in ("FILL", "ERASE")
        if mode == "PICK" and under is not None:
            obj.terrain_splat.active_layer = edit.position_of(obj, under)
            context.area.tag_redraw()
            self.report({"INFO"}, f"Picked {active_layer(obj).name}")
            return {"FINISHED"}
        if under is None and (fills or mode == "PICK"):
            return {"CANCELLED"}
        painting = self._painting = Painting(self._ground, brush, canvases_for(context, mode, surface, brush, under))
        if isinstance(painting.first, HoleCanvas):
            brush = cutting(brush)
        if fills and point is not None:
            painting.fill(replace(brush, strength=1.0), surface.step_under(point))
            painting.store()
            return {"FINISHED"}
        self._stroke = painting.stroke(brush)
        self._button = event.type
        self._point: Vector | None = None
        # The canvases that dabs have changed.
        self._painted: set[Canvas] = set()
        self._undrafted: dict[Canvas, list[Window]] = {}
        settings = context.workspace.terrain_splat_brush
        self._surface = surface
        self._is_line = settings.line
        self._follow(context, event)
        context.workspace.status_text_set("Release to keep the stroke. Esc or right-click cancels it")
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: bpy.types.Event) -> set[str]:
        try:
            return self._handle(context, event)
        except TerrainError as error:
            # The stroke met a terrain of its level that it cannot paint, and has ended with what it had.
            refuse(self, error)
            return {"FINISHED"} if self._painted else {"CANCELLED"}

    def _handle(self, context: Context, event: bpy.types.Event) -> set[str]:
        if event.type in ("MOUSEMOVE", "INBETWEEN_MOUSEMOVE"):
            self._follow(context, event)
        elif event.type == "WINDOW_DEACTIVATE" or (event.type == self._button and event.value == "RELEASE"):
            return self._release(context)
        elif event.type in ("ESC", "RIGHTMOUSE") and event.value == "PRESS":
            return self._end(context, keep=False)
        elif event.type in _NAVIGATION:
            self._stroke.lift()
            return {"PASS_THROUGH"}
        return {"RUNNING_MODAL"}

    def cancel(self, context: Context) -> None:
        self._end(context, keep=False)

    def _follow(self, context: Context, event: bpy.types.Event) -> None:
        start = np.array([*self._position, self._pressure])
        end = (event.mouse_region_x, event.mouse_region_y)
        self._position, self._pressure, pixels = end, event.pressure, math.dist(self._position, end)
        steps = max(math.ceil(pixels / _STEP), 1)
        try:
            for x, y, pressure in np.linspace(start, (*end, event.pressure), steps + 1)[1:].tolist():
                self._move_to(context, (x, y), pressure)
            # Of the moves that queue up during a frame, only the last is a MOUSEMOVE.
            if event.type != "INBETWEEN_MOUSEMOVE":
                self._draft()
                self._show(context)
                context.region.tag_redraw()
        except Exception:
            self._end(context, keep=bool(self._painted))
            raise

    def _show(self, context: Context) -> None:
        terrains = self._painting.terrains
        if isinstance(self._painting.first, PlantCanvas):
            unstored = {terrains[canvas]: canvas.paint for canvas in self._painted}
            preview.show_plant_stroke(chosen_scatter(context), unstored)
            return
        for canvas in self._painted:
            if isinstance(canvas, LayerCanvas):
                preview.show_stroke(terrains[canvas])
            else:
                preview.show_channel_stroke(terrains[canvas], canvas.channel, canvas.paint)

    def _ground_at(self, context: Context, position: tuple[float, float]) -> Vector | None:
        ray = cursor.ray_at(context, position)
        radius = self._stroke.brush.radius
        hit = self._ground.hit_near_caves(*ray, radius)
        self._stroke.is_hidden = self._ground.is_hidden if hit else None
        return hit.point if hit else cast(self._surface, *ray, radius)

    def _move_to(self, context: Context, position: tuple[float, float], pressure: float) -> None:
        stroke, surface = self._stroke, self._surface
        last = self._point
        point = self._ground_at(context, position)
        if self._is_line:
            if point is not None:
                self._point = point
                cursor.line_start[:] = cursor.line_start or [point]
            return
        self._point = point
        if point is None:
            return
        longest = max(_LEAP * _STEP * cursor.metres_per_pixel(context, surface, point), stroke.brush.radius)
        if last is None or np.linalg.norm(surface.matrix[:3, :3] @ (point - last)) > longest:
            self._paint(stroke.finish())
        self._paint(stroke.move_to(point, pressure))

    def _paint(self, changes: Changes) -> None:
        for canvas, window in changes:
            self._painted.add(canvas)
            self._undrafted.setdefault(canvas, []).append(window)

    def _draft(self) -> None:
        """Draft all the dabs of a frame at once, which costs little more than one."""
        while self._undrafted:
            canvas, windows = self._undrafted.popitem()
            if isinstance(canvas, LayerCanvas):
                obj = self._painting.terrains[canvas]
                # A dab in a cave changes no texel.
                preview.follow_stroke(obj, canvas.weights, *(window for window in windows if not window.empty))
                if any(window.empty for window in windows) and canvas.caves:
                    preview.follow_cave_stroke(obj, canvas.caves)

    def _release(self, context: Context) -> set[str]:
        try:
            if cursor.line_start and self._point is not None:
                self._paint(self._stroke.move_to(cursor.line_start[0]))
                self._paint(self._stroke.move_to(self._point, end_on_dab=True))
            self._paint(self._stroke.finish())
            self._draft()
        finally:
            outcome = self._end(context, keep=bool(self._painted))
        return outcome

    def _end(self, context: Context, *, keep: bool) -> set[str]:
        try:
            if keep:
                self._painting.store()
        finally:
            cursor.line_start.clear()
            for canvas in self._painted:
                preview.end_stroke(self._painting.terrains[canvas])
            if context.workspace:
                context.workspace.status_text_set(None)
        return {"FINISHED"} if keep else {"CANCELLED"}


class StartPainting(TerrainOperator):
    """Take up the Paint Terrain tool, in Object Mode and with the textures showing"""

    bl_idname = "terrain_splat.start_painting"
    bl_label = "Start Painting"
    bl_options = {"INTERNAL"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return isinstance(context.space_data, bpy.types.SpaceView3D) and super().poll(context)

    def run(self, context: Context) -> None:
        if context.mode != "OBJECT":
            bpy.ops.object.mode_set("EXEC_DEFAULT", True, mode="OBJECT")
        fit_radius(context, context.object)
        bpy.ops.wm.tool_set_by_id(name=TOOL)
        show_textures(context)


class StopPainting(Operator):
    """Put the brush down, so that a click selects objects again"""

    bl_idname = "terrain_splat.stop_painting"
    bl_label = "Stop Painting"
    bl_options = {"INTERNAL"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return isinstance(context.space_data, bpy.types.SpaceView3D)

    def run(self, _context: Context) -> None:
        bpy.ops.wm.tool_set_by_id(name="builtin.select_box")


CLASSES = (PaintStroke, StartPainting, StopPainting)
