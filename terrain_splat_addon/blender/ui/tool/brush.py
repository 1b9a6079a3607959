"""The toolbar tool and its settings.

They belong to the workspace, which is saved but lies outside undo, so undoing a stroke leaves the brush as it is.
Only the stamp is on the scene, since a pointer from outside undo would dangle.
"""

import random
from typing import Any

import bpy
from bpy import props

from ....terrain.brushes.settings import Brush, TintBrush
from ...compat import BRUSH_ICON
from ...data.images import source_of
from ...data.properties import annotations_of
from ...data.stored_values import read
from ...ground.space import metres_per_unit
from ..base import Context, Layout, active_layer, layer_names, refusal
from . import cursor

TOOL = "terrain_splat.brush"
_MODES = (
    ("PAINT", "Paint", "Paint the active layer. Ctrl erases and Shift smooths"),
    ("ERASE", "Erase", "Take paint away, so that the rules show again"),
    ("SMOOTH", "Smooth", "Soften the borders between layers"),
    ("SHARPEN", "Sharpen", "Let the strongest layer take over, so that fewer layers overlap"),
    ("REPLACE", "Replace", "Turn one layer into the active layer and leave the others alone"),
    ("FILL", "Fill", "Cover the whole terrain with the active layer, within the limits. Ctrl erases"),
    ("PICK", "Pick", "Make the layer under the cursor the active one (Shift+X with any brush)"),
    ("TINT", "Colour", "Paint a colour over the layers. Ctrl erases and Shift smooths"),
    ("WET", "Wet", "Make the ground darker and glossier. Ctrl dries and Shift smooths"),
    ("HOLE", "Hole", "Cut the ground away. Ctrl brings it back"),
    ("PLANTS", "Plants", "Add the plants chosen in the Plants panel. Ctrl removes, and Shift follows the layer again"),
)


class BrushSettings(bpy.types.PropertyGroup):
    # By hand, a stroke follows cliffs and does not build up; a script's defaults are the plainer ones.
    __annotations__ = annotations_of(Brush, without=("stamp", "seed"), follow_surface=True, accumulate=False) | {
        **annotations_of(TintBrush),
        "line": props.BoolProperty(
            name="Straight Line", description="Paint a straight line from where you press to where you let go"
        ),
        "mode": props.EnumProperty(name="Brush", description="Choose what a stroke does", items=_MODES),
        "scatter_name": props.StringProperty(name="Plants", description="Choose the plants to edit and paint"),
        "replaced": props.StringProperty(
            name="Replace",
            description="Choose the layer to replace. With none, it is the one where the stroke starts",
            search=layer_names,
        ),
    }


def brush_of(context: Context) -> Brush:
    stamp = context.scene.terrain_splat_stamp
    return read(
        context.workspace.terrain_splat_brush, Brush, stamp=stamp and source_of(stamp), seed=random.getrandbits(31)
    )


def fit_radius(context: Context, obj: bpy.types.Object) -> None:
    """Give the brush a useful size, if it is far too large or small for this terrain."""
    if context.workspace:
        settings = context.workspace.terrain_splat_brush
        size = max(obj.dimensions[:2]) * metres_per_unit()
        if not size / 100 < settings.radius < size / 8:
            settings.radius = float(f"{size / 25:.1g}")


def is_active(context: Context) -> bool:
    tool = context.workspace.tools.from_space_view3d_mode(context.mode)
    return tool is not None and tool.idname == TOOL


def draw_size(layout: Layout, settings: BrushSettings) -> None:
    for name in "radius", "strength":
        row = layout.row(align=True)
        row.active = settings.mode not in ("FILL", "PICK") and (settings.mode, name) != ("HOLE", "strength")
        row.prop(settings, name)
        row.prop(settings, f"pressure_{name}", text="", icon="STYLUS_PRESSURE")


def _key(operator: str, key: str, properties: dict[str, Any], **event: Any) -> tuple[Any, ...]:
    return operator, {"type": key, "value": "PRESS", **event}, {"properties": list(properties.items())}


class IgnoreDrag(bpy.types.Operator):
    """Keep a drag that cannot paint from reaching Blender's own tools"""

    bl_idname = "terrain_splat.ignore_drag"
    bl_label = "Ignore Drag"
    bl_options = {"INTERNAL"}

    def execute(self, _context: Context) -> set[str]:
        return {"FINISHED"}


class BrushTool(bpy.types.WorkSpaceTool):
    bl_space_type = "VIEW_3D"
    bl_context_mode = "OBJECT"
    bl_idname = TOOL
    bl_label = "Paint Terrain"
    bl_description = "Paint the active terrain's layers"
    bl_icon = BRUSH_ICON
    bl_cursor = "PAINT_CROSS"
    bl_keymap = (
        _key("terrain_splat.stroke", "LEFTMOUSE", {}),
        _key("terrain_splat.stroke", "LEFTMOUSE", {"mode": "ERASE"}, ctrl=True),
        _key("terrain_splat.stroke", "LEFTMOUSE", {"mode": "SMOOTH"}, shift=True),
        _key("terrain_splat.stroke", "X", {"mode": "PICK"}, shift=True),
        _key("terrain_splat.resize_brush", "F", {"setting": "radius"}),
        _key("terrain_splat.resize_brush", "F", {"setting": "strength"}, shift=True),
        *(
            _key("terrain_splat.scale_brush", key, {"factor": factor}, repeat=True)
            for key, factor in (("LEFT_BRACKET", 0.8), ("RIGHT_BRACKET", 1.25))
        ),
        # A press that went elsewhere, such as to the sidebar, arrives as a drag. Blender would move the terrain.
        _key("terrain_splat.stroke", "LEFTMOUSE", {}, value="CLICK_DRAG"),
        _key("terrain_splat.stroke", "LEFTMOUSE", {"mode": "ERASE"}, value="CLICK_DRAG", ctrl=True),
        _key("terrain_splat.stroke", "LEFTMOUSE", {"mode": "SMOOTH"}, value="CLICK_DRAG", shift=True),
        _key(IgnoreDrag.bl_idname, "LEFTMOUSE", {}, value="CLICK_DRAG", any=True),
        _key(IgnoreDrag.bl_idname, "RIGHTMOUSE", {}, value="CLICK_DRAG"),
    )

    @staticmethod
    def draw_settings(context: Context, layout: Layout, _tool: bpy.types.WorkSpaceTool) -> None:
        if refusal(context.object):
            layout.label(text="Select a terrain, or make one in the sidebar's Terrain tab")
            return
        settings = context.workspace.terrain_splat_brush
        layer = active_layer(context.object).settings
        icon = layout.icon(layer.albedo) if layer.albedo else 0
        layout.popover("TERRAIN_SPLAT_PT_layer_popover", text=layer.name, icon_value=icon, translate=False)
        layout.prop(settings, "mode", text="")
        if settings.mode == "TINT":
            layout.prop(settings, "color", text="")
        draw_size(layout, settings)
        layout.prop(settings, "falloff")
        layout.prop(settings, "line", text="", icon="IPO_LINEAR")

    @staticmethod
    def draw_cursor(context: Context, _tool: bpy.types.WorkSpaceTool, position: tuple[int, int]) -> None:
        cursor.draw(context, position)


def register() -> None:
    bpy.utils.register_class(BrushSettings)
    bpy.utils.register_class(IgnoreDrag)
    bpy.types.WorkSpace.terrain_splat_brush = props.PointerProperty(
        type=BrushSettings, name="Terrain Brush", description="The settings of the Paint Terrain tool"
    )
    bpy.types.Scene.terrain_splat_stamp = annotations_of(Brush)["stamp"]
    bpy.utils.register_tool(BrushTool, separator=True)


def unregister() -> None:
    cursor.forget()
    bpy.utils.unregister_tool(BrushTool)
    del bpy.types.Scene.terrain_splat_stamp
    del bpy.types.WorkSpace.terrain_splat_brush
    bpy.utils.unregister_class(IgnoreDrag)
    bpy.utils.unregister_class(BrushSettings)
