"""The panels for the active layer's textures."""

from ...data.contents import contents_of
from ...layers import anti_tiling
from ..base import Context, active_layer, draw_properties
from .widgets import LAYERS_PANEL, FoldedPanel, draw_message, draw_switches

# Each map's settings, which show once it has an image.
_MAPS = {
    "albedo": (),
    "normal": ("normal_convention",),
    "height": ("height_channel", "levelling"),
    "roughness": ("roughness_channel", "invert_roughness"),
}


class TexturesPanel(FoldedPanel):
    bl_idname = "TERRAIN_SPLAT_PT_look"
    bl_parent_id = LAYERS_PANEL
    bl_label = "Textures"

    def draw_header_preset(self, context: Context) -> None:
        self.layout.label(text=active_layer(context.object).name, translate=False)

    def draw(self, context: Context) -> None:
        layout = self.layout
        layer = active_layer(context.object).settings
        layout.operator("terrain_splat.replace_material", text="Replace Textures...", icon="FILE_FOLDER")
        draw_properties(layout, layer, "tile_size", "angle")
        colors = (
            ("tint", "brightness", "saturation", "contrast")
            if layer.albedo
            else ("color", "tint", "brightness", "saturation")
        )
        draw_properties(layout, layer, *colors)
        draw_properties(layout, layer, "normal_strength", "roughness_scale", "height_offset")


class MapsPanel(FoldedPanel):
    bl_idname = "TERRAIN_SPLAT_PT_maps"
    bl_parent_id = TexturesPanel.bl_idname
    bl_label = "Maps"

    def draw(self, context: Context) -> None:
        layer = active_layer(context.object).settings
        for name, details in _MAPS.items():
            draw_properties(self.layout, layer, name, *(details if getattr(layer, name) else ()))


class MappingPanel(FoldedPanel):
    bl_idname = "TERRAIN_SPLAT_PT_mapping"
    bl_parent_id = TexturesPanel.bl_idname
    bl_label = "Mapping"

    def draw(self, context: Context) -> None:
        layout = self.layout
        layer = active_layer(context.object).settings
        shading = contents_of(context.object).shading
        draw_properties(layout, layer, "offset")
        draw_properties(layout, layer, "anti_tiling", active=shading.anti_tiling)
        if shading.anti_tiling and layer.anti_tiling == "auto":
            draw_message(layout, context, anti_tiling.REASONS[anti_tiling.choice_of(layer)])
        cliffs = layout.column()
        cliffs.active = shading.cliffs != "off"
        draw_switches(cliffs, layer, "cliff", "from_above")


CLASSES = (TexturesPanel, MapsPanel, MappingPanel)
