"""The Props panel."""

import bpy

from ...data import storage
from ...plants.props import holders_of
from ..base import Context, draw_properties
from .plants import PlantsPanel, draw_shipping
from .widgets import FoldedPanel, Panel, draw_message


class PropsPanel(FoldedPanel):
    bl_idname = "TERRAIN_SPLAT_PT_props"
    bl_parent_id = PlantsPanel.bl_idname
    bl_label = "Props"

    def draw(self, context: Context) -> None:
        holders = holders_of(context.object)
        for holder in holders or [context.object]:
            draw_properties(self.layout, holder.terrain_splat_props, "collection", "colliders")
        hint = "select a prop to see its own settings" if holders else "choose a collection of houses, rocks or water"
        draw_message(self.layout, context, hint)


class PropPanel(Panel):
    bl_idname = "TERRAIN_SPLAT_PT_prop"
    bl_label = "Prop"

    @classmethod
    def poll(cls, context: Context) -> bool:
        obj = context.object
        if not obj or storage.is_terrain(obj):
            return False
        named = (each.terrain_splat_props.collection for each in bpy.data.objects if storage.is_terrain(each))
        return any(collection and obj.name in collection.all_objects for collection in named)

    def draw(self, context: Context) -> None:
        draw_shipping(self.layout, context.object)


CLASSES = (PropsPanel, PropPanel)
