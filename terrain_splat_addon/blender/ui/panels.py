"""The sidebar's panels for the terrain, its layers and the brush."""

import bpy
import numpy as np

from ...terrain.ground.transforms import transformed
from .. import preview
from ..data import storage
from ..data.contents import contents_of, layers_of
from ..ground.space import frame_or_identity, in_metres
from ..layers import anti_tiling
from ..preview.material import is_shown
from . import brush, channels, scatter
from .base import Context, Layout, Panel, active_layer, can_edit, draw_message, draw_properties, refusal, shows_textures
from .item_lists import ItemList, draw_list
from .layers import AddMenu
from .rule_panels import draw_part, rule_icon

# Sizes, in heights of a row.
_THUMBNAIL_ROWS = 2.2
_PICTURE_ROWS = 7
# Narrow, to leave room for names that differ only at their ends.
_SWITCH_WIDTH = 0.9


class TerrainMenu(bpy.types.Menu):
    """Work on the active layer, or on all of the terrain's paint"""

    bl_idname = "TERRAIN_SPLAT_MT_terrain"
    bl_label = "Terrain"

    def draw(self, _context: Context) -> None:
        layout = self.layout
        layout.operator_context = "INVOKE_DEFAULT"
        layout.operator("terrain_splat.duplicate_layer", icon="DUPLICATE")
        layout.operator("terrain_splat.replace_material", text="Replace Material...", icon="FILE_FOLDER")
        layout.operator("terrain_splat.set_base_layer")
        layout.operator("terrain_splat.scatter_on_layer", icon="GEOMETRY_NODES")
        layout.separator()
        layout.operator("terrain_splat.import_maps", text="Import Splat Maps, Masks or Id Map...", icon="IMPORT")
        layout.operator("terrain_splat.bake_rules")
        layout.operator("terrain_splat.clear_paint", icon="TRASH")


class TerrainPanel(Panel):
    bl_idname = "TERRAIN_SPLAT_PT_terrain"
    bl_label = "Terrain"

    @classmethod
    def poll(cls, _context: Context) -> bool:
        return True

    def draw(self, context: Context) -> None:
        layout, obj = self.layout, context.object
        if not storage.is_terrain(obj):
            column = layout.column(align=True)
            column.scale_y = 1.3
            column.operator("terrain_splat.make_terrain", text="From Selected Mesh", icon="MESH_GRID")
            column.operator("terrain_splat.import_heightmap", text="From Heightmap...", icon="IMAGE_DATA")
            column.operator("terrain_splat.import_level", text="From Tiled Set...", icon="VIEW_ORTHO")
            column.operator("terrain_splat.import_recipe", text="From Recipe...", icon="FILE_TEXT")
            return
        if reason := refusal(obj):
            draw_message(layout, context, reason, "LOCKED")
            return
        for problem in preview.problem(obj).splitlines()[:2]:
            draw_message(layout.box(), context, problem, "ERROR")
        (rows, columns), rect = storage.shape_of(obj), storage.rect_of(obj)
        texel = rect.width * np.linalg.norm(in_metres(obj, obj.matrix_world)[:3, 0]) / (columns - 1)
        row = layout.row(align=True)
        row.operator("terrain_splat.set_resolution", text=f"{columns} x {rows} texels of {texel:.2g} m")
        row.operator("terrain_splat.refit", text="", icon="FULLSCREEN_ENTER")
        frame = frame_or_identity(obj)
        (x_min, y_min, _), (x_max, y_max, _) = np.sort(transformed(np.array(obj.bound_box), frame), axis=0)[[0, -1]]
        # The bounds of a mesh whose rotation was applied say nothing of its rectangle.
        is_aligned = np.count_nonzero(frame[:3, :3]) == 3
        apart = max(abs(side - edge) for side, edge in zip(rect, (x_min, y_min, x_max, y_max), strict=True))
        if is_aligned and apart > max(rect.width, rect.depth) / 50:
            draw_message(layout, context, "the mesh no longer fits the paintable rectangle")
            row = layout.row(align=True)
            row.operator("terrain_splat.refit", text="Refit")
            row.operator("terrain_splat.refit", text="Stretch Paint").stretch = True
        if not shows_textures(context) or not is_shown(obj):
            layout.operator("terrain_splat.show_preview", icon="SHADING_TEXTURE")


class LayerList(ItemList, bpy.types.UIList):
    bl_idname = "TERRAIN_SPLAT_UL_layers"

    items_of = staticmethod(layers_of)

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
        obj = context.object
        contents = contents_of(obj)
        item = contents.layers[position]
        layer = item.settings
        row = layout.row(align=True)
        named = row.row(align=True)
        named.enabled = can_edit(layer)
        thumbnail = named.row()
        thumbnail.ui_units_x = thumbnail.scale_x = _THUMBNAIL_ROWS
        if layer.albedo:
            thumbnail.template_icon(layout.icon(layer.albedo))
        else:
            thumbnail.prop(layer, "color", text="")
        named.prop(layer, "name", text="", emboss=False)
        row = row.row(align=True)
        row.alignment, row.scale_x = "RIGHT", _SWITCH_WIDTH
        if item.id == contents.base_layer:
            note = row.row()
            note.active, note.alignment = False, "RIGHT"
            note.label(text="base")
        elif icon := rule_icon(layer.rule):
            switch = row.row(align=True)
            switch.enabled = can_edit(layer)
            switch.active = layer.rule.enabled and 0 not in item.rules_off
            switch.prop(layer.rule, "enabled", text="", icon=icon, emboss=False)
        solo = obj.terrain_splat_preview.solo and position == obj.terrain_splat.active_layer
        icon = "SOLO_ON" if solo else "SOLO_OFF"
        row.operator("terrain_splat.solo_layer", text="", icon=icon, emboss=False).position = position
        row.prop(item.lock, "locked", text="", icon="LOCKED" if item.lock.locked else "UNLOCKED", emboss=False)


class LayersPanel(Panel):
    bl_idname = "TERRAIN_SPLAT_PT_layers"
    bl_label = "Layers"

    def draw(self, context: Context) -> None:
        layout = self.layout
        count = len(layers_of(context.object))
        row = layout.row()
        # More rows would push the brush off a small screen. The list's corner drags it longer.
        rows = min(max(count, 3), 5)
        tall = row.row()
        tall.scale_y = _THUMBNAIL_ROWS
        draw_list(tall, context, LayerList.bl_idname, "layer", count, rows=rows, maxrows=5)
        buttons = row.column(align=True)
        buttons.menu(AddMenu.bl_idname, text="", icon="ADD")
        buttons.operator("terrain_splat.remove_layer", text="", icon="REMOVE")
        buttons.separator()
        buttons.menu(TerrainMenu.bl_idname, text="", icon="DOWNARROW_HLT")
        buttons.separator()
        for direction in "UP", "DOWN":
            buttons.operator("terrain_splat.move_layer", text="", icon=f"TRIA_{direction}").direction = direction
        if count == 1:
            layout.operator("terrain_splat.add_texture_layers", text="Add Layers from Textures...", icon="FILE_FOLDER")
        else:
            row = layout.row(align=True)
            row.operator("terrain_splat.height_blend")
            row.operator("terrain_splat.slope_blend")


class LookPanel(Panel):
    bl_idname = "TERRAIN_SPLAT_PT_look"
    bl_label = "Layer Textures"
    bl_options = {"DEFAULT_CLOSED"}

    def draw_header_preset(self, context: Context) -> None:
        self.layout.label(text=active_layer(context.object).name, translate=False)

    def draw(self, context: Context) -> None:
        layout = self.layout
        layer = active_layer(context.object).settings
        if layer.albedo:
            layout.template_icon(layout.icon(layer.albedo), scale=_PICTURE_ROWS)
        layout.operator("terrain_splat.replace_material", text="Replace Material...", icon="FILE_FOLDER")
        shading = contents_of(context.object).shading
        draw_properties(layout, layer, "tile_size", "angle", "offset")
        column = draw_properties(layout, layer, "anti_tiling", active=shading.anti_tiling)
        if shading.anti_tiling and layer.anti_tiling == "auto":
            column.label(text=anti_tiling.REASONS[anti_tiling.choice_of(layer)], icon="INFO")
        draw_properties(layout, layer, "cliff", active=shading.cliffs != "off")
        draw_properties(layout, layer, "from_above", active=shading.cliffs == "baked")
        layout.separator()
        if layer.albedo:
            draw_properties(layout, layer, "albedo", "tint", "brightness", "saturation", "contrast")
        else:
            draw_properties(layout, layer, "albedo", "color", "tint", "brightness", "saturation")
        for picture, details, always in (
            ("normal", ("normal_convention", "normal_strength"), ()),
            (
                "height",
                ("height_channel",),
                ("height_offset", "levelling") if shading.transition else ("height_offset",),
            ),
            ("roughness", ("roughness_channel", "invert_roughness"), ("roughness_scale",)),
        ):
            layout.separator()
            draw_properties(layout, layer, picture, *(details if getattr(layer, picture) else ()), *always)


class BrushPanel(Panel):
    bl_idname = "TERRAIN_SPLAT_PT_brush"
    bl_label = "Brush"

    def draw(self, context: Context) -> None:
        layout, settings = self.layout, context.workspace.terrain_splat_brush
        if not brush.is_active(context):
            row = layout.row()
            row.scale_y = 1.3
            row.operator("terrain_splat.start_painting", icon="BRUSH_DATA")
            return
        modes, column = settings.bl_rna.properties["mode"].enum_items.keys(), layout.column(align=True)
        for some in modes[:4], modes[4:7], modes[7:]:
            row = column.row(align=True)
            for mode in some:
                row.prop_enum(settings, "mode", mode)
        column = draw_properties(layout, settings)
        brush.draw_size(column, settings)
        if settings.mode in ("PAINT", "FILL"):
            column.prop(settings, "target")
        elif settings.mode == "REPLACE":
            column.prop(settings, "replaced")
        elif settings.mode == "PLANTS":
            scatter.draw_brush(column, context)
        channels.draw_settings(column, context.object, settings)


class _BrushDetail(Panel):
    bl_parent_id = BrushPanel.bl_idname
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return brush.is_active(context)


class StrokePanel(_BrushDetail):
    bl_idname = "TERRAIN_SPLAT_PT_stroke"
    bl_label = "Stroke and Stamp"

    def draw(self, context: Context) -> None:
        layout, settings = self.layout, context.workspace.terrain_splat_brush
        has_picture = context.scene.terrain_splat_stamp is not None
        is_round = not has_picture and settings.shape == "round"
        draw_properties(layout, settings, "falloff", active=is_round and settings.mode != "HOLE")
        draw_properties(layout, settings, "line", "stabilizer", "spacing", "scatter", "accumulate", "follow_surface")
        draw_properties(layout, settings, "shape", active=not has_picture)
        draw_properties(layout, context.scene, "terrain_splat_stamp")
        draw_properties(layout, settings, "rotation", "random_rotation", active=not is_round)


class LimitsPanel(_BrushDetail):
    bl_idname = "TERRAIN_SPLAT_PT_limits"
    bl_label = "Limits"

    def draw(self, context: Context) -> None:
        for name in "height", "slope":
            draw_part(self.layout, context.workspace.terrain_splat_brush, name)


# The brush comes before a layer's settings, which are long.
CLASSES = (TerrainMenu, LayerList, TerrainPanel, LayersPanel, BrushPanel, StrokePanel, LimitsPanel, LookPanel)
