"""The Export panel, and the settings that are folded away beneath it."""

from contextlib import suppress

import bpy

from ....errors import TerrainError
from ....export.report.summary import MIB
from ....export.report.verdict import problems
from ....terrain.model.export_settings import ExportSettings
from ....terrain.model.schema import AUTO
from ...data.stored_values import read
from ...export.estimates import live_load
from ...levels.layout import layout_of
from ...preview.follow import shown_slots
from ..base import Context, Layout, draw_properties
from ..operators import export, export_level, viewer
from .widgets import FoldedPanel, Panel, draw_message, draw_switches, large_row


def _draw_verdict(layout: Layout, context: Context) -> None:
    try:
        found = problems(live_load(context.object), read(context.object.terrain_splat.export, ExportSettings))
    except TerrainError as error:
        draw_message(layout.box(), context, error, "ERROR")
        return
    if not found:
        layout.label(text="A phone should cope with this.", icon="CHECKMARK")
        return
    box = layout.box()
    box.label(text="A phone will struggle with this.", icon="ERROR")
    for problem in found:
        draw_message(box, context, problem, "DOT")


def _draw_figures(layout: Layout, obj: bpy.types.Object) -> None:
    load = live_load(obj)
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


def _draw_buttons(layout: Layout, context: Context, *, is_level: bool) -> None:
    obj = context.object
    if is_level and (differing := export_level.differing_settings(obj)):
        member, name = differing[0]
        label = member.terrain_splat.export.bl_rna.properties[name].name
        box = layout.box()
        draw_message(box, context, f"{label} is set differently on terrain {member.name!r}", "ERROR")
        box.operator("terrain_splat.share_export_settings")
    row = large_row(layout)
    if export.running:
        row.progress(factor=export.running[0].fraction, text=export.running[0].label)
        row.operator("terrain_splat.cancel_export", text="", icon="X")
        return
    operator = "terrain_splat.export_level" if is_level else "terrain_splat.export"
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
        _draw_verdict(layout, context)
        is_level = layout_of(context.object) is not None
        _draw_buttons(layout, context, is_level=is_level)
        # A member that was only ever exported alone shows that export.
        is_alone = context.object.terrain_splat.export_folder and not export_level.level_folder(context.object)
        _draw_viewer(layout, context, whole_level=is_level and not is_alone)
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
        # The panel above tells of a fault.
        with suppress(TerrainError):
            _draw_figures(layout, context.object)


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
        if layout_of(context.object):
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
