"""Show the active terrain's export in a browser."""

# Blender declares properties as annotations.
# mypy: disable-error-code="valid-type"

from urllib.parse import urlsplit

import bpy
from bpy import props

from ....errors import TerrainError
from ....export.formats.manifest import LEVEL_MANIFEST, MANIFEST
from ....views.viewer.viewer_process import ViewerProcess
from ...handlers import stop_timers
from ..base import Context, Operator, TerrainOperator, full_path, hidden, redraw_sidebars
from .export_level import level_folder

_POLL_SECONDS = 0.1

# At most one.
running: list[ViewerProcess] = []


def stop() -> None:
    stop_timers(_await_address)
    while running:
        running.pop().cancel()


def _await_address() -> float | None:
    viewer = running[0]
    ended = viewer.poll()
    if not ended and not viewer.addresses:
        return _POLL_SECONDS
    if not ended and not viewer.public:
        bpy.ops.wm.url_open(url=viewer.addresses[0])
    redraw_sidebars()
    return None


class OpenViewer(TerrainOperator):
    """Walk on the last export in your browser, as a game draws it"""

    bl_idname = "terrain_splat.open_viewer"
    bl_label = "Open Viewer"
    bl_options: set[str] = set()
    edits = False

    for_phone: hidden(
        props.BoolProperty, "Show an address for a phone. Anyone on this network can then read the export"
    )

    whole_level: hidden(props.BoolProperty, "Show the last export of the terrain's level")

    @classmethod
    def description(cls, _context: Context, properties: bpy.types.OperatorProperties) -> str:
        return properties.bl_rna.properties["for_phone"].description if properties.for_phone else ""

    def run(self, context: Context) -> None:
        stored, manifest, button = context.object.terrain_splat.export_folder, MANIFEST, "Export Terrain"
        # A member that was only ever exported with its level shows that.
        if self.whole_level or (not stored and level_folder(context.object)):
            stored, manifest, button = level_folder(context.object), LEVEL_MANIFEST, "Export Level"
        if not stored or not ((folder := full_path(stored)) / manifest).exists():
            raise TerrainError(f"there is no export to show yet; press {button} first")
        port = 0
        if running and not running[0].poll() and running[0].folder == folder and running[0].addresses:
            address = running[0].addresses[0]
            if not self.for_phone:
                bpy.ops.wm.url_open(url=address)
                return
            # Pages that are open go on working.
            port = urlsplit(address).port or 0
        stop()
        running.append(ViewerProcess(folder, public=self.for_phone, port=port))
        bpy.app.timers.register(_await_address, persistent=True)


class StopViewer(Operator):
    """Stop serving the export. It also stops when Blender does"""

    bl_idname = "terrain_splat.stop_viewer"
    bl_label = "Stop Viewer"
    bl_options = {"INTERNAL"}

    def run(self, _context: Context) -> None:
        stop()


CLASSES = (OpenViewer, StopViewer)
