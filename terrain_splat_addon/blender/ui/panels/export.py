"""The Export panel, and the settings that are folded away beneath it."""

import bpy

from ....export.report.summary import MIB
from ....export.report.verdict import Load
from ....terrain.model.schema import AUTO
from ...preview.follow import shown_slots
from ..base import Context, Layout, draw_properties
from ..operators import export, viewer
from .export_summary import Summary, current_summary, last_summary
from .widgets import FoldedPanel, Panel, draw_message, draw_switches, large_row


def _draw_verdict(layout: Layout, context: Context, summary: Summary) -> None:
    if summary.load is None:
        draw_message(layout.box(), context, summary.problems[0], "ERROR")
    elif summary.problems:
        box = layout.box()
        box.label(text="A phone will struggle with this.", icon="ERROR")
        for problem in summary.problems:
            draw_message(box, context, problem, "DOT")
    else:
        layout.label(text="A phone should cope with this.", icon="CHECKMARK")


def _draw_figures(layout: Layout, obj: bpy.types.Object, load: Load) -> None:
    rows = {"Ground": f"{load.triangles:,} triangles", "Ground Shader": f"{load.fetches} texture samples"}
    for name, cost in ("Plant", load.plants), ("Prop", load.props):
        if cost.triangles:
            rows[f"{name}s in View"] = f"~{cost.triangles:,} triangles"
            rows[f"{name} Draw Calls"] = f"~{cost.draw_calls}"
    for name, sizes in ("Memory", load.memory), ("Download", load.download):
        rows[name] = f"~{sum(sizes.values()) / MIB:.0f} MiB"
    if report := export.last_reports.get(obj.session_uid):
        rows["Lost Paint"] = f"{report['lost']:.1f}% in the export"
    column = layout.box().column(align=True)
    for name, value in rows.items():
        split = column.split(factor=0.44)
        split.label(text=name)
        split.label(text=value)


def _draw_buttons(layout: Layout, context: Context, summary: Summary) -> None:
    if summary.disagreement:
        box = layout.box()
        draw_message(box, context, summary.disagreement, "ERROR")
        box.operator("terrain_splat.share_export_settings")
    row = large_row(layout)
    if export.running:
        row.progress(factor=export.running[0].fraction, text=export.running[0].label)
        row.operator("terrain_splat.cancel_export", text="", icon="X")
        return
    operator = "terrain_splat.export_level" if summary.is_level else "terrain_splat.export"
    row.operator(operator, icon="EXPORT").ask = False
    row.operator(operator, text="", icon="FILE_FOLDER").ask = True


def _draw_viewer(layout: Layout, context: Context, *, whole_level: bool) -> None:
    row = layout.row(align=True)
    row.operator("terrain_splat.open_viewer", icon="URL").whole_level = whole_level
    button = row.operator("terrain_splat.open_viewer", text="On a Phone")
    button.whole_level = whole_level
    button.for_phone = True
    if not viewer.running:
        return
    served = viewer.running[0]
    row.operator("terrain_splat.stop_viewer", text="", icon="X")
    if served.poll():
        draw_message(layout, context, served.outcome(), "ERROR")
    elif not served.addresses:
        draw_message(layout, context, "the viewer is starting", "TIME")
    elif not served.public:
        layout.label(text=served.addresses[0], icon="BLANK1")
    elif others := served.addresses[1:]:
        column = layout.box().column(align=True)
        draw_message(column, context, "type this address on the phone. Anyone on this network can see the export")
        for address in others:
            column.label(text=address, icon="BLANK1")
    else:
        draw_message(layout, context, "this computer is on no network that a phone could reach", "ERROR")


class ExportPanel(Panel):
    bl_idname = "TERRAIN_SPLAT_PT_export"
    bl_label = "Export"

    def draw(self, context: Context) -> None:
        layout = self.layout
        draw_properties(layout, context.object.terrain_splat.export, "engine")
        summary = current_summary(context.object)
        _draw_verdict(layout, context, summary)
        _draw_buttons(layout, context, summary)
        _draw_viewer(layout, context, whole_level=summary.views_level)
        if report := export.last_reports.get(context.object.session_uid):
            for note in report["notes"][:3]:
                draw_message(layout.box(), context, note)


class _ExportDetail(FoldedPanel):
    bl_parent_id = ExportPanel.bl_idname


class QualityPanel(_ExportDetail):
    bl_idname = "TERRAIN_SPLAT_PT_quality"
    bl_label = "Quality and Cost"

    def draw(self, context: Context) -> None:
        layout = self.layout
        settings = context.object.terrain_splat.export
        draw_properties(layout, settings, "slots_menu", "layer_size_menu", "triangles", "plant_triangles")
        draw_switches(layout, settings, "normals", "full_material")
        if settings.slots == AUTO and (slots := shown_slots(context.object)):
            draw_message(layout, context, f"Auto shows {slots} layers per pixel")
        if load := last_summary(context.object).load:
            _draw_figures(layout, context.object, load)


class PlatformsPanel(_ExportDetail):
    bl_idname = "TERRAIN_SPLAT_PT_formats"
    bl_label = "Platforms"

    def draw(self, context: Context) -> None:
        settings = context.object.terrain_splat.export
        column = self.layout.column(align=True)
        for choice in settings.bl_rna.properties["targets"].enum_items:
            is_on = choice.identifier in settings.targets
            icon = "CHECKBOX_HLT" if is_on else "CHECKBOX_DEHLT"
            row = column.row()
            row.alignment = "LEFT"
            row.operator(
                "terrain_splat.toggle_target", text=choice.name, icon=icon, emboss=False
            ).target = choice.identifier


class AdvancedExportPanel(_ExportDetail):
    bl_idname = "TERRAIN_SPLAT_PT_advanced_export"
    bl_label = "Advanced"

    def draw(self, context: Context) -> None:
        layout = self.layout
        settings = context.object.terrain_splat
        draw_properties(layout, settings, "export_folder")
        if last_summary(context.object).is_level:
            layout.operator("terrain_splat.export", text="Export This Terrain Alone", icon="EXPORT").ask = False
        draw_properties(layout, settings.export, "albedo_block", "normal_block", "effort", "color_map_menu")
        draw_properties(layout, settings.export, "mesh_lods", "tiles")
        draw_switches(layout, settings.export, "mips", "control_mips", "keep_unused")


class ExtrasPanel(FoldedPanel):
    bl_idname = "TERRAIN_SPLAT_PT_extras"
    bl_parent_id = AdvancedExportPanel.bl_idname
    bl_label = "Extra Files"

    def draw(self, context: Context) -> None:
        settings = context.object.terrain_splat
        draw_switches(self.layout, settings.export, "id_map", "density_maps", "classic", "unreal")
        draw_properties(self.layout, settings.export, "heightmap_side")
        draw_properties(self.layout, settings, "heightmap_size")


class BudgetsPanel(FoldedPanel):
    bl_idname = "TERRAIN_SPLAT_PT_budgets"
    bl_parent_id = AdvancedExportPanel.bl_idname
    bl_label = "Hard Limits"

    def draw(self, context: Context) -> None:
        settings = context.object.terrain_splat.export
        draw_message(self.layout, context, "the export stops above any of these. 0 sets no limit")
        draw_properties(self.layout, settings, "max_fetches", "max_memory", "max_total_memory", "max_download")
        draw_properties(self.layout, settings, "max_plant_triangles", "max_plant_draw_calls", "max_lost")


CLASSES = (ExportPanel, QualityPanel, PlatformsPanel, AdvancedExportPanel, ExtrasPanel, BudgetsPanel)
