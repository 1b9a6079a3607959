"""The Layers panel, with its list and its menus."""

import bpy

from ...data.contents import contents_of, layers_of
from ...layers import texture_layers
from ..base import Context, Layout, can_edit
from .item_lists import ItemList, draw_list
from .rules import rule_icon
from .widgets import LAYERS_PANEL, Panel, large_row

# It is in heights of a row.
_THUMBNAIL_ROWS = 1.3
# More rows would push Export off a small screen. The list's corner drags it longer.
_ROWS = 6
# The switches are narrow, to leave room for names that differ only at their ends.
_SWITCH_WIDTH = 0.9


class ImageMenu(bpy.types.Menu):
    """Add a layer from an image of this file"""

    bl_idname = "TERRAIN_SPLAT_MT_images"
    bl_label = "From Image"
    bl_options = {"SEARCH_ON_KEY_PRESS"}

    def draw(self, _context: Context) -> None:
        layout = self.layout
        for image in (images := texture_layers.usable_images()):
            button = layout.operator("terrain_splat.add_image_layer", text=image.name, icon_value=layout.icon(image))
            button.image = image.name
        if not images:
            layout.label(text="This file has no images.")


class AddMenu(bpy.types.Menu):
    """Add a layer to the terrain"""

    bl_idname = "TERRAIN_SPLAT_MT_add_layer"
    bl_label = "Add Layer"

    def draw(self, _context: Context) -> None:
        layout = self.layout
        layout.operator_context = "INVOKE_DEFAULT"
        layout.operator("terrain_splat.add_texture_layers", text="From Files or Folder...", icon="FILE_FOLDER")
        layout.menu(ImageMenu.bl_idname, icon="IMAGE_DATA")
        layout.operator("terrain_splat.add_color_layer", text="Flat Colour", icon="COLOR")


class LayerMenu(bpy.types.Menu):
    """Work on the active layer, or on all of the terrain's paint"""

    bl_idname = "TERRAIN_SPLAT_MT_terrain"
    bl_label = "Layer Specials"

    def draw(self, _context: Context) -> None:
        layout = self.layout
        layout.operator_context = "INVOKE_DEFAULT"
        layout.operator("terrain_splat.set_base_layer")
        layout.operator("terrain_splat.duplicate_layer", icon="DUPLICATE")
        layout.operator("terrain_splat.replace_material", text="Replace Textures...", icon="FILE_FOLDER")
        layout.separator()
        layout.operator("terrain_splat.import_maps", text="Import Splat Maps or Masks...", icon="IMPORT")
        layout.operator("terrain_splat.bake_rules")
        layout.operator("terrain_splat.clear_paint", icon="TRASH")
        layout.operator("terrain_splat.refit", icon="FULLSCREEN_ENTER")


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
        row.alignment = "RIGHT"
        row.scale_x = _SWITCH_WIDTH
        if item.id == contents.base_layer:
            note = row.row()
            note.active = False
            note.alignment = "RIGHT"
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


def _draw_layers(layout: Layout, context: Context) -> None:
    count = len(layers_of(context.object))
    layout.scale_y = _THUMBNAIL_ROWS
    draw_list(layout, context, LayerList.bl_idname, "layer", count, rows=min(max(count, 3), _ROWS), maxrows=_ROWS)


class LayerPopover(Panel):
    """Choose the layer to paint"""

    bl_idname = "TERRAIN_SPLAT_PT_layer_popover"
    bl_label = "Layer"
    bl_region_type = "HEADER"
    bl_category = ""

    def draw(self, context: Context) -> None:
        _draw_layers(self.layout.row(), context)


class LayersPanel(Panel):
    bl_idname = LAYERS_PANEL
    bl_label = "Layers"

    def draw(self, context: Context) -> None:
        layout = self.layout
        count = len(layers_of(context.object))
        row = layout.row()
        _draw_layers(row.row(), context)
        buttons = row.column(align=True)
        buttons.menu(AddMenu.bl_idname, text="", icon="ADD")
        buttons.operator("terrain_splat.remove_layer", text="", icon="REMOVE")
        buttons.separator()
        buttons.menu(LayerMenu.bl_idname, text="", icon="DOWNARROW_HLT")
        buttons.separator()
        for direction in "UP", "DOWN":
            buttons.operator("terrain_splat.move_layer", text="", icon=f"TRIA_{direction}").direction = direction
        if count == 1:
            row = large_row(layout)
            row.operator("terrain_splat.add_texture_layers", text="Add Layers from Textures...", icon="FILE_FOLDER")
        else:
            row = layout.row(align=True)
            row.operator("terrain_splat.slope_blend")
            row.operator("terrain_splat.height_blend")


CLASSES = (ImageMenu, AddMenu, LayerMenu, LayerList, LayerPopover, LayersPanel)
