"""The panels for how all the layers are drawn, in a game and in the viewport."""

from ....errors import TerrainError
from ...data.contents import contents_of
from ...export.estimates import patterns_note
from ..base import Context, draw_properties
from .widgets import LAYERS_PANEL, FoldedPanel, draw_message, draw_switches


class ShadingPanel(FoldedPanel):
    bl_idname = "TERRAIN_SPLAT_PT_shading"
    bl_parent_id = LAYERS_PANEL
    bl_label = "Shading"

    def draw(self, context: Context) -> None:
        layout = self.layout
        shading = contents_of(context.object).shading
        draw_properties(layout, shading, "transition", "distant_detail").row().prop(shading, "cliffs", expand=True)
        draw_switches(layout, shading, "anti_tiling", "macro_variation")
        if shading.macro_variation:
            draw_properties(layout, shading, "macro_strength", "macro_size", "macro_seed")
        try:
            if note := patterns_note(context.object):
                draw_message(layout, context, note)
        except TerrainError as error:
            draw_message(layout.box(), context, error, "ERROR")


class ViewPanel(FoldedPanel):
    bl_idname = "TERRAIN_SPLAT_PT_preview"
    bl_parent_id = ShadingPanel.bl_idname
    bl_label = "Viewport Display"

    def draw(self, context: Context) -> None:
        settings = context.object.terrain_splat_preview
        self.layout.prop(settings, "view")
        self.layout.prop(settings, "solo")


class AdvancedShadingPanel(FoldedPanel):
    bl_idname = "TERRAIN_SPLAT_PT_advanced_shading"
    bl_parent_id = ShadingPanel.bl_idname
    bl_label = "Advanced"

    def draw(self, context: Context) -> None:
        layout = self.layout
        shading = contents_of(context.object).shading
        draw_switches(layout, shading, "height_blend")
        draw_properties(layout, shading, "sharpness", active=shading.height_blend)
        draw_properties(layout, shading, "lod")
        draw_properties(layout, shading, "lod_distance", "lod_max", active=shading.lod == "distance")


CLASSES = (ShadingPanel, ViewPanel, AdvancedShadingPanel)
