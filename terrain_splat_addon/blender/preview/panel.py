"""The preview's part of the sidebar."""

import textwrap

import bpy

from ..data import storage
from .follow import is_loading, problem, refresh
from .material import is_shown, show_material


class TERRAIN_SPLAT_OT_show_preview(bpy.types.Operator):
    """Show the terrain's preview material in the viewport. Other materials are kept in the file"""

    bl_idname = "terrain_splat.show_preview"
    bl_label = "Show Preview"
    bl_options = {"REGISTER", "UNDO"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return storage.is_terrain(context.object)

    def execute(self, context: bpy.types.Context) -> set[str]:
        obj = context.object
        if not is_shown(obj):
            refresh(obj)
            if obj.library or obj.terrain_splat_preview.node_group is None:
                self.report({"ERROR"}, problem(obj) or f"terrain {obj.name!r} is linked from another file")
                return {"CANCELLED"}
            show_material(obj)
        if _hides_materials(context):
            context.space_data.shading.type = "MATERIAL"
        return {"FINISHED"}


def _hides_materials(context: bpy.types.Context) -> bool:
    space = context.space_data
    return space is not None and space.type == "VIEW_3D" and space.shading.type in ("WIREFRAME", "SOLID")


def draw_settings(layout: bpy.types.UILayout, obj: bpy.types.Object) -> None:
    settings = obj.terrain_splat_preview
    if _hides_materials(bpy.context) or not is_shown(obj):
        layout.operator(TERRAIN_SPLAT_OT_show_preview.bl_idname, icon="SHADING_TEXTURE")
    layout.prop(settings, "view")
    layout.prop(settings, "solo")
    if is_loading(obj):
        layout.label(text="Reading the layers' textures...", icon="TIME")
    for message in problem(obj).splitlines()[:4]:
        column = layout.box().column(align=True)
        for number, line in enumerate(textwrap.wrap(message, 34)):
            column.label(text=line, icon="BLANK1" if number else "ERROR")


def register() -> None:
    bpy.utils.register_class(TERRAIN_SPLAT_OT_show_preview)


def unregister() -> None:
    bpy.utils.unregister_class(TERRAIN_SPLAT_OT_show_preview)
