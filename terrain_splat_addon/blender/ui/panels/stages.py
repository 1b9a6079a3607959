"""The Texture Stages panel."""

import bpy

from ...data.contents import Item, contents_of
from ..base import Context, Layout, can_edit, draw_properties
from .item_lists import ItemList, draw_list
from .shading import ShadingPanel
from .widgets import FoldedPanel, draw_message


class StageList(ItemList, bpy.types.UIList):
    bl_idname = "TERRAIN_SPLAT_UL_stages"

    def items_of(self, obj: bpy.types.Object) -> list[Item]:
        return contents_of(obj).stages

    def draw_item(
        self,
        context: Context,
        layout: Layout,
        _rows: object,
        _row: object,
        _icon: int,
        _active_data: object,
        _active_property: str,
        position: int,
    ) -> None:
        stage = self.items_of(context.object)[position].settings
        layout.enabled = can_edit(stage)
        layout.prop(stage, "name", text="", emboss=False, icon_value=layout.icon(stage.texture) if stage.texture else 0)
        layout.prop(stage, "enabled", text="")


class StagesPanel(FoldedPanel):
    bl_idname = "TERRAIN_SPLAT_PT_stages"
    bl_parent_id = ShadingPanel.bl_idname
    bl_label = "Texture Stages"

    def draw(self, context: Context) -> None:
        layout = self.layout
        stages = contents_of(context.object).stages
        active = context.object.terrain_splat.active_stage
        row = layout.row()
        draw_list(row, context, StageList.bl_idname, "stage", len(stages), rows=4)
        buttons = row.column(align=True)
        buttons.operator_menu_enum("terrain_splat.add_stage", "preset", text="", icon="ADD")
        buttons.operator("terrain_splat.remove_stage", text="", icon="REMOVE")
        buttons.separator()
        for direction in "UP", "DOWN":
            buttons.operator("terrain_splat.move_stage", text="", icon=f"TRIA_{direction}").direction = direction
        if not stages:
            draw_message(layout, context, "a stage lays one more texture over all the layers, such as a lightmap")
        elif 0 <= active < len(stages):
            stage = stages[active].settings
            source = {"uv": ("uv_map",), "stage": ("source_stage",)}.get(stage.coordinates, ())
            draw_properties(layout, stage, "texture", "color_space", "coordinates", *source, "scale", "offset")
            draw_properties(layout, stage, "filter", "wrap")
            layout.separator()
            draw_properties(layout, stage, "first", "second", "color_operation", "alpha_operation", "constant")


CLASSES = (StageList, StagesPanel)
