"""The Paint panel, which holds the brush."""

from ....terrain.weights.channels import TINT
from ...data import storage
from ..base import Context, Layout, draw_properties
from ..operators.scatter import active_scatter, label_of
from ..tool import brush
from .plants import PlantMenu
from .rules import draw_part
from .widgets import FoldedPanel, Panel, draw_switches, large_row

_MODE_ROWS = ("PAINT", "ERASE", "SMOOTH", "FILL"), ("SHARPEN", "REPLACE", "PICK"), ("TINT", "WET", "HOLE", "PLANTS")


def _draw_mode(layout: Layout, context: Context) -> None:
    """Draw the settings that only the brush in hand has."""
    settings = context.workspace.terrain_splat_brush
    if settings.mode in ("PAINT", "FILL"):
        layout.prop(settings, "target")
    elif settings.mode == "REPLACE":
        layout.prop(settings, "replaced")
    elif settings.mode == "HOLE":
        layout.operator("terrain_splat.clear_holes", icon="TRASH")
    elif settings.mode in ("TINT", "WET"):
        layout.prop(settings, "color" if settings.mode == "TINT" else "wetness")
        row = layout.row(align=True)
        size = storage.shape_of(context.object, TINT.name)[0]
        row.operator_menu_enum("terrain_splat.set_tint_size", "size", text=f"Resolution: {size} px")
        row.operator("terrain_splat.clear_tint", text="", icon="TRASH")
    elif settings.mode == "PLANTS":
        if kind := active_scatter(context):
            layout.label(text=label_of(kind), icon="OUTLINER_OB_POINTCLOUD", translate=False)
            layout.operator("terrain_splat.clear_plant_strokes", icon="TRASH")
        else:
            layout.menu(PlantMenu.bl_idname, icon="ADD")


class PaintPanel(Panel):
    bl_idname = "TERRAIN_SPLAT_PT_brush"
    bl_label = "Paint"

    def draw(self, context: Context) -> None:
        layout = self.layout
        settings = context.workspace.terrain_splat_brush
        if not brush.is_active(context):
            large_row(layout).operator("terrain_splat.start_painting", icon="BRUSH_DATA")
            return
        large_row(layout).operator("terrain_splat.stop_painting", icon="BRUSH_DATA", depress=True)
        column = layout.column(align=True)
        for modes in _MODE_ROWS:
            row = column.row(align=True)
            for mode in modes:
                row.prop_enum(settings, "mode", mode)
        column = draw_properties(layout, settings)
        brush.draw_size(column, settings)
        _draw_mode(column, context)


class _BrushDetail(FoldedPanel):
    bl_parent_id = PaintPanel.bl_idname

    @classmethod
    def poll(cls, context: Context) -> bool:
        return brush.is_active(context)


class StrokePanel(_BrushDetail):
    bl_idname = "TERRAIN_SPLAT_PT_stroke"
    bl_label = "Stroke"

    def draw(self, context: Context) -> None:
        layout = self.layout
        settings = context.workspace.terrain_splat_brush
        has_stamp = context.scene.terrain_splat_stamp is not None
        is_round = not has_stamp and settings.shape == "round"
        draw_properties(layout, settings, "falloff", active=is_round and settings.mode != "HOLE")
        draw_properties(layout, settings, "stabilizer", "spacing", "scatter")
        draw_switches(layout, settings, "line", "accumulate", "follow_surface")
        draw_properties(layout, settings, "shape", active=not has_stamp)
        draw_properties(layout, context.scene, "terrain_splat_stamp")
        draw_properties(layout, settings, "rotation", "random_rotation", active=not is_round)


class LimitsPanel(_BrushDetail):
    bl_idname = "TERRAIN_SPLAT_PT_limits"
    bl_label = "Limits"

    def draw(self, context: Context) -> None:
        for name in "height", "slope":
            draw_part(self.layout, context.workspace.terrain_splat_brush, name)


CLASSES = (PaintPanel, StrokePanel, LimitsPanel)
