"""Export from the interface, in the background, or from a script, at once."""

# Blender declares properties as annotations.
# mypy: disable-error-code="valid-type"

from pathlib import Path

import bpy
from bpy import props

from ....errors import TerrainError
from ....export.formats.records import Report
from ....export.output.folders import other_terrain_in
from ....export.run import warnings_in
from ...export.scene_export import SceneExport
from ...levels.layout import Layout
from ..base import Context, Operator, TerrainOperator, browse, full_path, hidden, redraw_sidebars, refuse

# At most one.
running: list[SceneExport] = []
# By the object's session id.
last_reports: dict[int, Report] = {}


def cancel_running() -> None:
    while running:
        running.pop().cancel()


def export_tooltip(properties: bpy.types.OperatorProperties, folder: str) -> str:
    """Return an empty text where the operator's own description will do."""
    if not folder:
        return ""
    return "Choose another folder, and export into that" if properties.ask else f"Export into {folder}"


class _InFolder:
    """Blender takes properties from a plain base class, but not from an operator."""

    directory: hidden(props.StringProperty, "The folder to write into", subtype="DIR_PATH")
    filename: hidden(props.StringProperty, "A folder within it, as typed in the file browser")
    filter_folder: hidden(props.BoolProperty, "List folders", default=True)


class Exporting(_InFolder, TerrainOperator):
    """Exports a terrain or a level: at once for a script, and in the background for a person."""

    bl_options: set[str] = set()
    edits = False

    @classmethod
    def poll(cls, context: Context) -> bool:
        if running:
            cls.poll_message_set("An export is running")
        return not running and super().poll(context)

    def chosen_folder(self) -> Path:
        if not self.directory:
            raise TerrainError("choose a folder to export into")
        if self.directory.startswith("//") and not bpy.data.filepath:
            raise TerrainError(f"the folder {self.directory} is relative to the .blend, so save the file first")
        if self.filename:
            self.directory = str(full_path(self.directory) / self.filename)
            self.filename = ""
        return full_path(self.directory)

    @property
    def is_scripted(self) -> bool:
        return not self.options.is_invoke or bpy.app.background

    def start(self, context: Context, subject: bpy.types.Object | Layout) -> set[str]:
        terrains = subject.members.values() if isinstance(subject, Layout) else [subject]
        self._exported = {obj.name: obj.session_uid for obj in terrains}
        self._job = SceneExport(subject, self.chosen_folder(), {})
        if self.is_scripted:
            return self._done(self._job.run())
        # A single terrain is read at once, so that the artist can paint on.
        if not isinstance(subject, Layout):
            self._job.poll()
        running.append(self._job)
        self._timer = context.window_manager.event_timer_add(0.1, window=context.window)
        self._shown = ""
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: bpy.types.Event) -> set[str]:
        if self._job not in running or (event.type == "ESC" and event.value == "PRESS"):
            self.cancel(context)
            self.report({"WARNING"}, "The export was cancelled, and the folder keeps what it held")
            return {"CANCELLED"}
        # An edit between the reading of two terrains would reach only one side of their border.
        waiting = {"RUNNING_MODAL"} if self._job.reading else {"PASS_THROUGH"}
        if event.type != "TIMER":
            return waiting
        try:
            if not self._job.poll():
                self._show(context, f"Exporting: {self._job.label}, {self._job.fraction:.0%}. Esc cancels")
                return waiting
            reports = self._job.result()
        except TerrainError as error:
            self.cancel(context)
            return refuse(self, error)
        running.clear()
        self._stop(context)
        return self._done(reports)

    def _done(self, reports: dict[str, Report]) -> set[str]:
        last_reports.update({self._exported[name]: report for name, report in reports.items()})
        changed = sum(bool(report["run"]["files_written"]) for report in reports.values())
        count = f"; {changed} of {len(reports)} terrains changed" if len(reports) > 1 else ""
        self.report({"INFO"}, f"Exported to {full_path(self.directory)}{count}")
        self.warn(warnings_in(reports.values()))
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
        redraw_sidebars()


class Export(Exporting):
    """Write the active terrain into a folder that is ready for your engine"""

    bl_idname = "terrain_splat.export"
    bl_label = "Export Terrain"

    ask: hidden(props.BoolProperty, "Choose a folder even if the terrain remembers one", default=True)
    replace: hidden(props.BoolProperty, "Replace another terrain's export without asking")

    @classmethod
    def description(cls, context: Context, properties: bpy.types.OperatorProperties) -> str:
        return export_tooltip(properties, context.object.terrain_splat.export_folder if context.object else "")

    def invoke(self, context: Context, _event: bpy.types.Event) -> set[str]:
        self.directory = self.directory or context.object.terrain_splat.export_folder
        if self.directory and not self.ask:
            return self.execute(context)
        if not self.directory:
            # A folder of its own, so that accepting at once spills no files beside the .blend.
            self.filename = bpy.path.clean_name(context.object.name)
        return browse(self, context)

    def execute(self, context: Context) -> set[str]:
        obj = context.object
        self.directory = self.directory or obj.terrain_splat.export_folder
        try:
            if not (self.is_scripted or self.replace) and (other := other_terrain_in(self.chosen_folder(), obj.name)):
                bpy.ops.terrain_splat.replace_export("INVOKE_DEFAULT", directory=self.directory, other=other)
                return {"CANCELLED"}
            state = self.start(context, obj)
        except TerrainError as error:
            return refuse(self, error)
        if not (self.is_scripted or obj.library) and obj.terrain_splat.export_folder != self.directory:
            obj.terrain_splat.export_folder = self.directory
        return state


class ReplaceExport(bpy.types.Operator):
    """Export into a folder that holds another terrain"""

    bl_idname = "terrain_splat.replace_export"
    bl_label = "Replace Export"
    bl_options = {"INTERNAL"}

    directory: hidden(props.StringProperty, "The folder to write into", subtype="DIR_PATH")
    other: hidden(props.StringProperty, "The terrain that the folder holds")

    def invoke(self, context: Context, event: bpy.types.Event) -> set[str]:
        return context.window_manager.invoke_confirm(
            self,
            event,
            title=f"Replace {self.other!r} with {context.object.name!r}?",
            message="The folder holds another terrain's export.",
            confirm_text="Replace",
            icon="WARNING",
            translate=False,
        )

    def execute(self, _context: Context) -> set[str]:
        bpy.ops.terrain_splat.export("INVOKE_DEFAULT", directory=self.directory, ask=False, replace=True)
        return {"FINISHED"}


class CancelExport(Operator):
    """Stop the export. The folder keeps what it held"""

    bl_idname = "terrain_splat.cancel_export"
    bl_label = "Cancel Export"
    bl_options = {"INTERNAL"}

    def run(self, _context: Context) -> None:
        cancel_running()


class ToggleTarget(TerrainOperator):
    """Compress the textures for this platform too, or no longer. Desktop is for an engine's editor"""

    bl_idname = "terrain_splat.toggle_target"
    bl_label = "Toggle Platform"
    bl_options = {"UNDO", "INTERNAL"}

    target: hidden(props.StringProperty, "The target's name in a recipe")

    def run(self, context: Context) -> None:
        settings = context.object.terrain_splat.export
        if settings.targets == {self.target}:
            raise TerrainError("an export needs a platform; tick another one first")
        settings.targets ^= {self.target}


def draw_export_menu(menu: bpy.types.Menu, _context: Context) -> None:
    menu.layout.operator(Export.bl_idname, text="Terrain Splat")


CLASSES = (Export, ReplaceExport, CancelExport, ToggleTarget)
