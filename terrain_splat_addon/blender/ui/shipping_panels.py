"""The panels for what ships: shading, stages, the preview of them and the export."""

from dataclasses import replace
from pathlib import Path

import bpy

from ...base.limits import PHONE_TRIANGLES
from ...errors import TerrainError
from ...export.control.slot_choice import with_slots
from ...export.control.variant_table import variant_settings_of
from ...export.report.cost import Cost, estimate
from ...export.report.summary import MIB, drawn_text
from ...pictures.images.source import ImageSource
from ...solver.variants import PATTERNS
from ...terrain.model.export_settings import ExportSettings
from ...terrain.model.layer import Layer
from ...terrain.model.schema import AUTO
from ...terrain.model.shading import Shading
from ...terrain.model.spec import TerrainSpec
from ...terrain.model.stage import Stage
from ...terrain.weights.channels import CHANNELS
from .. import preview, state
from ..data import storage
from ..data.contents import Item, contents_of
from ..data.stored_values import read
from ..layers.anti_tiling import choice_of
from ..levels.layout import level_of
from ..preview.follow import shown_slots
from . import export, viewer
from .base import Context, Layout, Panel, can_edit, draw_message, draw_properties, redraw_sidebars
from .item_lists import ItemList, draw_list


class ShadingPanel(Panel):
    bl_idname = "TERRAIN_SPLAT_PT_shading"
    bl_label = "Shading"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        layout = self.layout
        shading = contents_of(context.object).shading
        draw_properties(layout, shading, "anti_tiling").row().prop(shading, "cliffs", expand=True)
        try:
            if note := patterns_note(context.object):
                draw_message(layout, context, note)
        except TerrainError as error:
            draw_message(layout.box(), context, error, "ERROR")
        layout.separator()
        column = draw_properties(layout, shading, "transition")
        column.row(heading="Blend by").prop(shading, "height_blend", text="Texture Height")
        draw_properties(layout, shading, "sharpness", active=shading.height_blend)
        layout.separator()
        draw_properties(layout, shading, "distant_detail", "macro_variation")
        if shading.macro_variation:
            draw_properties(layout, shading, "macro_strength", "macro_size", "macro_seed")
        layout.separator()
        draw_properties(layout, shading, "lod")
        draw_properties(layout, shading, "lod_distance", "lod_max", active=shading.lod == "distance")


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


class StagesPanel(Panel):
    bl_idname = "TERRAIN_SPLAT_PT_stages"
    bl_label = "Stages"
    bl_options = {"DEFAULT_CLOSED"}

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
        if 0 <= active < len(stages):
            stage = stages[active].settings
            source = {"uv": ("uv_map",), "stage": ("source_stage",)}.get(stage.coordinates, ())
            draw_properties(layout, stage, "texture", "color_space", "coordinates", *source, "scale", "offset")
            draw_properties(layout, stage, "filter", "wrap")
            layout.separator()
            draw_properties(layout, stage, "first", "second", "color_operation", "alpha_operation", "constant")


class PreviewPanel(Panel):
    bl_idname = "TERRAIN_SPLAT_PT_preview"
    bl_label = "Preview"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        preview.draw_settings(self.layout, context.object)


def _sketch_of(obj: bpy.types.Object) -> TerrainSpec:
    """Read only the few settings of the layers that matter to the cost, since this runs at every redraw."""
    contents = contents_of(obj)
    return TerrainSpec(
        obj.name,
        storage.rect_of(obj),
        tuple(_layer_sketch(item.id, item.name, item.settings) for item in contents.layers),
        stages=tuple(read(item.settings, Stage) for item in contents.stages),
        shading=read(contents.shading, Shading),
        export=read(obj.terrain_splat.export, ExportSettings),
    )


def _layer_sketch(layer_id: int, name: str, stored: bpy.types.PropertyGroup) -> Layer:
    """Only whether the layer has any picture matters, so its name stands in for one."""
    has_pictures = stored.albedo or stored.normal or stored.height or stored.roughness
    albedo = ImageSource(Path(name)) if has_pictures else None
    return Layer(layer_id, name, albedo, cliff=stored.cliff, anti_tiling=choice_of(stored))


def patterns_note(obj: bpy.types.Object) -> str:
    """Return an empty text unless a level has so many layers that anti-tiling gets fewer patterns than it wants."""
    spec = _sketch_of(obj)
    most = max(each.patterns for each in variant_settings_of(spec, 1, joined=len(level_of(obj).members) > 1))
    if most == PATTERNS or not any(map(spec.wants_patterns, spec.layers)):
        return ""
    left = f"has {most} of its {PATTERNS} patterns" if most > 1 else "has no room"
    return f"anti-tiling {left}, as an index map names only 256 variants. Turn it off for layers that need none"


def live_cost(obj: bpy.types.Object) -> Cost:
    spec = _sketch_of(obj)
    if _modelled_triangles(bpy.context, obj) <= spec.export.triangles:
        # A mesh that fits ships as modelled, with no normal map.
        spec = replace(spec, export=replace(spec.export, triangles=0))
    if spec.export.slots == AUTO:
        spec = with_slots(spec, shown_slots(obj) or ExportSettings.slots)
    painted = frozenset(name for name in CHANNELS if storage.holds_paint(obj, name))
    used = set() if spec.export.keep_unused else state.last_used_layers(obj)
    layers = [layer for layer in spec.layers if layer.id in used] or spec.layers
    return estimate(spec, storage.shape_of(obj), layers, painted=painted)


def _modelled_triangles(context: Context, obj: bpy.types.Object) -> int:
    """Count the mesh as Blender last evaluated it, since drawing must not evaluate."""
    mesh = obj.evaluated_get(context.view_layer.depsgraph).data
    return len(mesh.loops) - 2 * len(mesh.polygons)


def live_triangles(context: Context) -> int:
    budget = int(context.object.terrain_splat.export.triangles)
    modelled = _modelled_triangles(context, context.object)
    return min(modelled, budget) if budget else modelled


def _draw_triangles(layout: Layout, context: Context) -> None:
    settings, triangles = context.object.terrain_splat.export, live_triangles(context)
    layout.label(text=f"{'Up to ' if triangles == settings.triangles else ''}{triangles:,} triangles", icon="MESH_DATA")
    if triangles > PHONE_TRIANGLES:
        advice = f"too many for a phone; set a Triangle Budget of {PHONE_TRIANGLES:,} or less"
        draw_message(layout.box(), context, advice, "ERROR")


def redraw_cost_soon(_obj: bpy.types.Object) -> None:
    """Which layers are in use is known only once the preview has caught up with an edit."""
    if not bpy.app.background and not bpy.app.timers.is_registered(redraw_sidebars):
        bpy.app.timers.register(redraw_sidebars, first_interval=1)


class ExportPanel(Panel):
    bl_idname = "TERRAIN_SPLAT_PT_export"
    bl_label = "Export"

    def draw(self, context: Context) -> None:
        layout, settings = self.layout, context.object.terrain_splat
        column = draw_properties(layout, settings.export, "engine")
        column.row().prop(settings.export, "slots_menu", expand=True)
        column.prop(settings.export, "triangles", text="Triangle Budget")
        column.prop(settings, "export_folder")
        try:
            cost = live_cost(context.object)
        except TerrainError as error:
            draw_message(layout, context, error, "ERROR")
        else:
            lines = layout.column(align=True)
            if settings.export.slots == AUTO and (slots := shown_slots(context.object)):
                lines.label(text=f"Auto takes {slots} slots", icon="INFO")
            lines.label(text=f"{cost.fetches} fetches a pixel, {cost.gpu_bytes / MIB:.1f} MiB", icon="MEMORY")
            classic = lines.row()
            classic.active = False
            classic.label(
                text=f"Classic: {cost.classic_fetches}, {cost.classic_gpu_bytes / MIB:.1f} MiB", icon="BLANK1"
            )
        _draw_triangles(layout, context)
        row = layout.row(align=True)
        row.scale_y = 1.3
        if export.running:
            row.progress(factor=export.running[0].fraction, text=export.running[0].label)
            row.operator("terrain_splat.cancel_export", text="", icon="X")
        else:
            row.operator("terrain_splat.export", icon="EXPORT").ask = False
        viewer.draw(layout, context)
        if report := export.last_reports.get(context.object.session_uid):
            box = layout.box()
            draw_message(box, context, f"the last export lost {report['lost']:.1f}% of the weight", "CHECKMARK")
            for title, drawn in ("plants", report.get("plants")), ("props", report.get("props")):
                if drawn:
                    draw_message(box, context, f"{title}: {drawn_text(drawn)}", "OUTLINER_OB_POINTCLOUD")
            for note in report["notes"][:3]:
                draw_message(box, context, note)


class _ExportDetail(Panel):
    bl_parent_id = ExportPanel.bl_idname
    bl_options = {"DEFAULT_CLOSED"}


class FormatsPanel(_ExportDetail):
    bl_idname = "TERRAIN_SPLAT_PT_formats"
    bl_label = "Targets and Textures"

    def draw(self, context: Context) -> None:
        settings = context.object.terrain_splat.export
        draw_properties(self.layout, settings, "targets", "layer_size_menu", "normals", "mips", "keep_unused")
        draw_properties(self.layout, settings, "albedo_block", "normal_block", "effort")


class ExtrasPanel(_ExportDetail):
    bl_idname = "TERRAIN_SPLAT_PT_extras"
    bl_label = "Extras"

    def draw(self, context: Context) -> None:
        settings = context.object.terrain_splat
        draw_properties(self.layout, settings.export, "control_mips", "id_map", "classic", "unreal", "color_map_menu")
        draw_properties(self.layout, settings.export, "full_material")
        draw_properties(self.layout, settings.export, "density_maps", "tiles", "mesh_lods", "heightmap_side")
        draw_properties(self.layout, settings, "heightmap_size")


class BudgetsPanel(_ExportDetail):
    bl_idname = "TERRAIN_SPLAT_PT_budgets"
    bl_label = "Budgets"

    def draw(self, context: Context) -> None:
        settings = context.object.terrain_splat.export
        draw_properties(
            self.layout, settings, "max_fetches", "max_memory", "max_total_memory", "max_download", "max_lost"
        )
        draw_properties(self.layout, settings, "plant_triangles", "max_plant_triangles", "max_plant_draw_calls")


CLASSES = (ShadingPanel, StageList, StagesPanel, PreviewPanel, ExportPanel, FormatsPanel, ExtrasPanel, BudgetsPanel)
