"""The Plants panel."""

import bpy

from ....terrain.model.scatter import Scatter
from ....terrain.plants.pattern import Pattern
from ...data.stored_values import read
from ...plants import follow
from ...plants.scatter_settings import is_scatter, scatters_on, terrains_of
from ..base import Context, Layout, draw_properties
from ..operators.scatter import active_scatter, grass_layer, label_of, offered_plants, plant_layer, selected_plants
from .widgets import FoldedPanel, draw_message, draw_switches, large_row


def draw_shipping(layout: Layout, obj: bpy.types.Object) -> None:
    settings = obj.terrain_splat_shipping
    draw_properties(layout, settings, "draw_distance", "sway", "ground_color", "foot_blend", "shadow")
    draw_switches(layout, settings, "collider")


class PlantMenu(bpy.types.Menu):
    """Choose a plant, and scatter it wherever the active layer lies"""

    bl_idname = "TERRAIN_SPLAT_MT_plants"
    bl_label = "Add Plants"
    bl_options = {"SEARCH_ON_KEY_PRESS"}

    def draw(self, context: Context) -> None:
        layout = self.layout
        layout.operator_context = "INVOKE_DEFAULT"
        text = f"Grass on {grass_layer(context.object).name}"
        layout.operator("terrain_splat.scatter_on_layer", text=text, icon="STRANDS", translate=False).source = "GRASS"
        layout.separator()
        layout.label(text=f"On {plant_layer(context.object).name}", translate=False)
        if selected_plants(context):
            layout.operator("terrain_splat.scatter_on_layer", text="Selected Objects", icon="RESTRICT_SELECT_OFF")
        for plant in offered_plants(context):
            is_object = isinstance(plant, bpy.types.Object)
            icon = "OBJECT_DATA" if is_object else "OUTLINER_COLLECTION"
            button = layout.operator("terrain_splat.scatter_on_layer", text=plant.name, icon=icon, translate=False)
            button.source = "OBJECT" if is_object else "COLLECTION"
            button.name = plant.name


class PlantsPanel(FoldedPanel):
    bl_idname = "TERRAIN_SPLAT_PT_plants"
    bl_label = "Plants"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return is_scatter(context.object) or super().poll(context)

    def draw(self, context: Context) -> None:
        layout = self.layout
        kind = active_scatter(context)
        if kind != context.object:
            self._draw_list(context, kind)
        if kind is None:
            return
        if problem := follow.problem(kind):
            draw_message(layout.box(), context, problem, "ERROR")
        if not terrains_of(kind):
            draw_message(layout.box(), context, "its terrain is gone, so the plants stay as they are", "ERROR")
        settings = kind.terrain_splat_scatter
        draw_properties(layout, settings, "layer", "density")
        if (most := Pattern(read(settings, Scatter)).density) < 0.999 * settings.density:
            draw_message(layout, context, f"there is room for only {most:.2g} per m². Lower Spacing, in Placement")
        draw_properties(layout, settings, "size")

    def _draw_list(self, context: Context, active: bpy.types.Object | None) -> None:
        row = large_row(self.layout)
        row.menu(PlantMenu.bl_idname, icon="ADD")
        if active:
            row.operator("terrain_splat.remove_scatter", text="", icon="REMOVE")
        column = self.layout.column(align=True)
        for kind in scatters_on(context.object):
            row = column.row(align=True)
            row.alert = bool(follow.problem(kind))
            text = f"{label_of(kind)} ({len(kind.data.vertices):,})"
            button = row.operator("terrain_splat.choose_scatter", text=text, translate=False, depress=kind == active)
            button.name = kind.name
            row.prop(kind, "hide_viewport", text="")


class _PlantDetail(FoldedPanel):
    bl_parent_id = PlantsPanel.bl_idname

    @classmethod
    def poll(cls, context: Context) -> bool:
        return active_scatter(context) is not None


class PlacementPanel(_PlantDetail):
    bl_idname = "TERRAIN_SPLAT_PT_plant_placement"
    bl_label = "Placement"

    def draw(self, context: Context) -> None:
        layout = self.layout
        if not (kind := active_scatter(context)):
            return
        settings = kind.terrain_splat_scatter
        draw_properties(layout, settings, "object", active=not settings.collection)
        draw_properties(layout, settings, "collection", "spacing", "clumping")
        draw_properties(layout, settings, "clump_size", active=settings.clumping > 0)
        draw_properties(layout, settings, "max_slope", "clearance", "turn", "lean", "tilt", "seed")
        draw_switches(layout, settings, "whole_level")


class PlantShippingPanel(_PlantDetail):
    bl_idname = "TERRAIN_SPLAT_PT_plant_shipping"
    bl_label = "In the Game"

    def draw(self, context: Context) -> None:
        draw_shipping(self.layout, active_scatter(context))


CLASSES = (PlantMenu, PlantsPanel, PlacementPanel, PlantShippingPanel)
