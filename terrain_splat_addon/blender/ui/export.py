"""Export from the interface, in the background, or from a script, at once."""

from typing import Any

import bpy
from bpy import props

from ...errors import TerrainError
from ...export.run import export_snapshot
from .. import state
from ..background import BackgroundExport
from .base import Context, Operator, TerrainOperator, browse, full_path, hidden

# At most one.
running: list[BackgroundExport] = []


def cancel_running() -> None:
    while running:
        running.pop().cancel()


def _summary(report: dict[str, Any], folder: str) -> str:
    fetches = report["fetches"]
    return f"Exported to {full_path(folder)}: {fetches['indexed']} fetches per pixel. See report.json for more"


class Export(TerrainOperator):
    """Write the active terrain for the engine and targets in its Export panel"""

    bl_idname = "terrain_splat.export"
    bl_label = "Export Terrain"
    bl_options: set[str] = set()
    edits = False

    directory: hidden(props.StringProperty, "The folder to write into", subtype="DIR_PATH")
    filter_folder: hidden(props.BoolProperty, "List folders", default=True)
    ask: hidden(props.BoolProperty, "Choose a folder even if the terrain remembers one", default=True)

    @classmethod
    def poll(cls, context: Context) -> bool:
        if running:
            cls.poll_message_set("An export is running")
        return not running and super().poll(context)

    def invoke(self, context: Context, _event: bpy.types.Event) -> set[str]:
        self.directory = self.directory or context.object.terrain_splat.export_folder
        return browse(self, context) if self.ask or not self.directory else self.execute(context)

    def execute(self, context: Context) -> set[str]:
        obj = context.object
        self.directory = self.directory or obj.terrain_splat.export_folder
        try:
            if not self.directory:
                raise TerrainError("choose a folder to export into")
            if self.directory.startswith("//") and not bpy.data.filepath:
                raise TerrainError(f"the folder {self.directory} is relative to the .blend, so save the file first")
            if not self.options.is_invoke or bpy.app.background:
                report = export_snapshot(state.snapshot_of(obj), full_path(self.directory), {})
                self.report({"INFO"}, _summary(report, self.directory))
                return {"FINISHED"}
            self._job = BackgroundExport(obj, full_path(self.directory))
        except TerrainError as error:
            return self.refuse(error)
        running.append(self._job)
        if not obj.library and obj.terrain_splat.export_folder != self.directory:
            obj.terrain_splat.export_folder = self.directory
        self._timer = context.window_manager.event_timer_add(0.1, window=context.window)
        self._shown = ""
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: bpy.types.Event) -> set[str]:
        if self._job not in running or (event.type == "ESC" and event.value == "PRESS"):
            self.cancel(context)
            self.report({"WARNING"}, "Export cancelled")
            return {"CANCELLED"}
        if event.type != "TIMER":
            return {"PASS_THROUGH"}
        if not self._job.poll():
            self._show(context, f"Exporting: {self._job.label}, {self._job.fraction:.0%}. Esc cancels")
            return {"PASS_THROUGH"}
        running.clear()
        self._stop(context)
        try:
            self.report({"INFO"}, _summary(self._job.result(), self.directory))
        except TerrainError as error:
            return self.refuse(error)
        return {"FINISHED"}

    def cancel(self, context: Context) -> None:
        if self._job in running:
            cancel_running()
        self._stop(context)

    def _stop(self, context: Context) -> None:
        context.window_manager.event_timer_remove(self._timer)
        self._show(context, "")

    def _show(self, context: Context, status: str) -> None:
        if status != self._shown and context.workspace:
            self._shown = status
            context.workspace.status_text_set(status or None)
        for area in context.screen.areas if context.screen else ():
            for region in area.regions:
                if area.type == "VIEW_3D" and region.type == "UI":
                    region.tag_redraw()


class CancelExport(Operator):
    """Stop the export. The folder keeps what it held"""

    bl_idname = "terrain_splat.cancel_export"
    bl_label = "Cancel Export"
    bl_options = {"INTERNAL"}

    def run(self, _context: Context) -> None:
        cancel_running()


def draw_export_menu(menu: bpy.types.Menu, _context: Context) -> None:
    menu.layout.operator(Export.bl_idname, text="Terrain Splat")


CLASSES = (Export, CancelExport)
