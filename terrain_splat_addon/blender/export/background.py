"""Export in another process, so that Blender stays responsive."""

from functools import partial
from pathlib import Path

import bpy

from ...base.worker.process import Job, Worker
from ...export.run import export_snapshot
from .reading import snapshot_to_export


class BackgroundExport(Worker):
    """Exports the terrain as it is now; later edits do not reach it. `result()` is the report."""

    def __init__(self, obj: bpy.types.Object, folder: Path) -> None:
        export = partial(export_snapshot, snapshot_to_export(obj, {}), folder.absolute(), {})
        super().__init__(Job(f"terrain {obj.name!r}", export))
