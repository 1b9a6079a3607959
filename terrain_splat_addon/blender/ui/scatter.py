"""The Plants panel, and its operators."""

# Blender declares properties as annotations.
# mypy: disable-error-code="valid-type"

import bpy
from bpy import props

from ...errors import TerrainError
from ...terrain.model.scatter import Scatter
from ...terrain.model.schema import settings_of
from ...terrain.model.shipping import Shipping
from ...terrain.plants.pattern import Pattern
from ..data import storage
from ..data.stored_values import read
from ..paint import repaint
from ..plants import follow, scatter
from ..plants.scatter_settings import can_be_plant, channel_of, is_scatter, scatters_on, terrains_of
from .base import Context, Layout, Panel, TerrainOperator, active_layer, draw_message, draw_properties, hidden


def active_scatter(context: Context) -> bpy.types.Object | None:
    """Return the kind that the panel shows and the brush paints."""
    if is_scatter(context.object):
        return context.object
    scatters = scatters_on(context.object) if storage.is_terrain(context.object) else []
    chosen = context.workspace.terrain_splat_brush.scatter_name if context.workspace else ""
    return next((each for each in scatters if each.name == chosen), scatters[0] if scatters else None)


def chosen_scatter(context: Context) -> bpy.types.Object:
    if (found := active_scatter(context)) is None:
        raise TerrainError("the terrain has no plants yet; press Scatter on Layer in the Plants panel")
    if found.library:
        raise TerrainError(f"scatter {found.name!r} is linked from another file; edit it there")
    return found


def label_of(kind: bpy.types.Object) -> str:
    settings = kind.terrain_splat_scatter
    source = settings.collection or settings.object
    name = source.name if source else kind.name
    return f"{name} on {settings.layer}" if settings.layer else name


def _selected_plants(context: Context) -> scatter.Source | None:
    selected = [obj for obj in context.selected_objects if can_be_plant(obj)]
    roots = [obj for obj in selected if obj.parent not in selected]
    return scatter.mixed(roots) if roots else None


class ScatterOnLayer(TerrainOperator):
    """Grow the other selected objects, or else grass, wherever the active layer lies"""

    bl_idname = "terrain_splat.scatter_on_layer"
    bl_label = "Scatter on Layer"

    fit: hidden(props.BoolProperty, "Cover the whole level, with settings that suit the plant's size")

    def invoke(self, context: Context, _event: bpy.types.Event) -> set[str]:
        self.fit = True
        return self.execute(context)

    def run(self, context: Context) -> None:
        terrain = context.object
        source = _selected_plants(context)
        values = scatter.fitted_settings(terrain, source) if self.fit else {}
        made = scatter.add_scatter(terrain, active_layer(terrain), source, values, whole_level=self.fit)
        if context.workspace:
            context.workspace.terrain_splat_brush.scatter_name = made.name


class RemoveScatter(TerrainOperator):
    """Remove this kind of plant, with its brush strokes"""

    bl_idname = "terrain_splat.remove_scatter"
    bl_label = "Remove Scatter"

    def run(self, context: Context) -> None:
        scatter.remove_scatter(chosen_scatter(context))


class ClearPlantStrokes(TerrainOperator):
    """Forget where the brush added and removed this kind of plant"""

    bl_idname = "terrain_splat.clear_plant_strokes"
    bl_label = "Clear Strokes"

    def run(self, context: Context) -> None:
        kind = chosen_scatter(context)
        for terrain in terrains_of(kind):
            if storage.holds_paint(terrain, channel_of(kind)):
                repaint.clear_paint(terrain, channel_of(kind))


class ChooseScatter(TerrainOperator):
    """Show this kind of plant's settings, and paint it with the Plants brush"""

    bl_idname = "terrain_splat.choose_scatter"
    bl_label = "Choose Plants"
    bl_options = {"INTERNAL"}
    edits = False

    name: hidden(props.StringProperty, "The scatter object's name")

    def run(self, context: Context) -> None:
        context.workspace.terrain_splat_brush.scatter_name = self.name


def draw_brush(layout: Layout, context: Context) -> None:
    if kind := active_scatter(context):
        layout.label(text=label_of(kind), icon="OUTLINER_OB_POINTCLOUD", translate=False)
        layout.operator(ClearPlantStrokes.bl_idname, icon="TRASH")
    else:
        layout.operator(ScatterOnLayer.bl_idname, icon="ADD")


def draw_shipping(layout: Layout, obj: bpy.types.Object) -> None:
    draw_properties(layout, obj.terrain_splat_shipping, *(field.name for field, _ in settings_of(Shipping)))


class PlantsPanel(Panel):
    bl_idname = "TERRAIN_SPLAT_PT_plants"
    bl_label = "Plants"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return is_scatter(context.object) or super().poll(context)

    def draw(self, context: Context) -> None:
        layout = self.layout
        kind = active_scatter(context)
        if kind != context.object:
            self._draw_list(context, kind)
        if kind is None:
            draw_message(layout, context, "select your plants and then the terrain. With none, grass is scattered")
            return
        if problem := follow.problem(kind):
            draw_message(layout.box(), context, problem, "ERROR")
        settings = kind.terrain_splat_scatter
        if not terrains_of(kind):
            draw_message(layout.box(), context, "its terrain is gone, so the plants stay as they are", "ERROR")
        draw_properties(layout, settings, "object", active=not settings.collection)
        draw_properties(layout, settings, "collection", "layer", "whole_level")
        layout.separator()
        draw_properties(layout, settings, "density", "spacing")
        if (most := Pattern(read(settings, Scatter)).density) < 0.999 * settings.density:
            draw_message(layout, context, f"this spacing leaves room for {most:.2g} a square metre")
        draw_properties(layout, settings, "clumping")
        draw_properties(layout, settings, "clump_size", active=settings.clumping > 0)
        draw_properties(layout, settings, "max_slope", "clearance", "seed")
        layout.separator()
        draw_properties(layout, settings, "size", "turn", "lean", "tilt")

    def _draw_list(self, context: Context, active: bpy.types.Object | None) -> None:
        column = self.layout.column(align=True)
        for kind in scatters_on(context.object):
            row = column.row(align=True)
            row.alert = bool(follow.problem(kind))
            text = f"{label_of(kind)} ({len(kind.data.vertices):,})"
            row.operator(ChooseScatter.bl_idname, text=text, translate=False, depress=kind == active).name = kind.name
            row.prop(kind, "hide_viewport", text="")
        row = self.layout.row(align=True)
        row.operator(ScatterOnLayer.bl_idname, icon="ADD")
        if active:
            row.operator(RemoveScatter.bl_idname, text="", icon="REMOVE")


class PlantShippingPanel(Panel):
    bl_idname = "TERRAIN_SPLAT_PT_plant_shipping"
    bl_parent_id = PlantsPanel.bl_idname
    bl_label = "In the Game"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return active_scatter(context) is not None

    def draw(self, context: Context) -> None:
        draw_shipping(self.layout, active_scatter(context))


CLASSES = (ScatterOnLayer, RemoveScatter, ClearPlantStrokes, ChooseScatter, PlantsPanel, PlantShippingPanel)
