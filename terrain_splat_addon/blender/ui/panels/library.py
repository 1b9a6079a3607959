"""The Layer Library panel."""

import bpy

from ...data.contents import contents_of, layers_of
from ...library import references
from ..base import Context
from ..operators.library import active_library, libraries
from .widgets import LAYERS_PANEL, FoldedPanel, Panel, draw_message


class LibraryMenu(bpy.types.Menu):
    """Choose the library that the selected terrains follow"""

    bl_idname = "TERRAIN_SPLAT_MT_library"
    bl_label = "Link Library"

    def draw(self, _context: Context) -> None:
        layout = self.layout
        layout.operator_context = "INVOKE_DEFAULT"
        for obj in libraries():
            icon = "LINKED" if obj.library else "ASSET_MANAGER"
            button = layout.operator("terrain_splat.link_library", text=obj.name_full, icon=icon, translate=False)
            button.library = obj.name_full
        layout.separator()
        layout.operator("terrain_splat.load_library", text="From File...", icon="FILE_BLEND")
        layout.operator("terrain_splat.make_library", text="New from Selected Terrains", icon="ADD")


def _departures(obj: bpy.types.Object, library: bpy.types.Object) -> list[str]:
    own = contents_of(obj)
    shared = contents_of(library)
    rules = [f"a rule of {layer.name}" for layer in own.layers if layer.shared and layer.rules_off]
    stages = [f"stage {stage.name}" for stage in shared.stages if stage.settings.uid in references.skipped(obj)]
    return rules + stages + (["the base layer"] if own.base_layer != shared.base_layer else [])


class LibraryPanel(FoldedPanel):
    bl_idname = "TERRAIN_SPLAT_PT_library"
    bl_parent_id = LAYERS_PANEL
    bl_label = "Layer Library"

    def draw_header_preset(self, context: Context) -> None:
        if references.trouble(context.object):
            self.layout.label(text="Missing", icon="ERROR")
        elif references.why_fixed(context.object):
            self.layout.label(text="Read-only", icon="LINKED")

    def draw(self, context: Context) -> None:
        layout = self.layout
        obj = context.object
        found = active_library(context)
        if not references.has_library(obj):
            draw_message(layout, context, "a library shares these layers with other terrains and other files")
        row = layout.row(align=True)
        row.menu(LibraryMenu.bl_idname, text=found.name if found else "Link Library", translate=False)
        if references.has_library(obj):
            row.operator("terrain_splat.unlink_library", text="", icon="X")
        else:
            layout.operator("terrain_splat.make_library", icon="ADD")
        if reason := references.why_fixed(obj):
            draw_message(layout, context, reason, "LOCKED" if found else "ERROR")
        contents = contents_of(obj)
        own = [item.name for item in (*contents.layers, *contents.stages) if not item.shared]
        if own and references.has_library(obj):
            draw_message(layout, context, "only this terrain has " + ", ".join(own))
        if found and (departures := _departures(obj, found)):
            draw_message(layout, context, "this terrain differs from the library in " + ", ".join(departures))
            button = layout.operator("terrain_splat.link_library", text="Adopt the Library's Settings")
            button.library = found.name_full
            button.adopt = True
        if found and not reason:
            if own:
                button = layout.operator("terrain_splat.link_library", text="Add Them to the Library")
                button.library = found.name_full
                button.merge = True
            layout.prop(found, "name")
            count = len(references.terrains_of(found))
            draw_message(layout, context, f"{count} terrains follow it" if count > 1 else "one terrain follows it")
            row = layout.row(align=True)
            row.operator("terrain_splat.save_library", text="Save As...")
            if not found.asset_data:
                row.operator("terrain_splat.mark_library_asset")


class LibraryObjectPanel(Panel):
    """A library is an object of its own, which the Asset Browser adds to the scene and selects."""

    bl_idname = "TERRAIN_SPLAT_PT_library_object"
    bl_label = "Layer Library"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return references.is_library(context.object)

    def draw(self, context: Context) -> None:
        obj = context.object
        draw_message(self.layout, context, "it holds " + ", ".join(layer.name for layer in layers_of(obj)))
        self.layout.operator("terrain_splat.link_library", text="Link Selected Terrains").library = obj.name_full


CLASSES = (LibraryMenu, LibraryPanel, LibraryObjectPanel)
