"""Export a terrain or a level of the open scene: plan, read it here, and execute at once or in another process."""

import contextlib
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import bpy

from ...base.progress import Progress
from ...base.worker.process import Job, Worker
from ...base.worker.scratch import scratch_folder
from ...errors import TerrainError
from ...export.formats.records import Report
from ...export.level.listing import LevelListing
from ...export.output.publish import reserved
from ...pipeline.execute import execute_here
from ...pipeline.plan import Entry, Request, make_plan
from ...pipeline.sources import InMemory, LevelReading, Source
from ..levels.layout import Layout
from .changed_members import store_members
from .reading import snapshot_to_export


def listing_of(layout: Layout) -> LevelListing:
    members = tuple((member.name, step) for step, member in layout.members.items())
    return LevelListing(layout.name, layout.identity, members)


class SceneExport:
    """Call `run` to export at once, or follow it as a Worker. Both give each terrain's report by its name."""

    def __init__(
        self, subject: bpy.types.Object | Layout, folder: Path, overrides: Mapping[str, Any], *, use_cache: bool = True
    ) -> None:
        self.fraction = 0.0
        self.label = "Reading"
        self._folder = folder.absolute()
        self._scratch = contextlib.ExitStack()
        self._worker: Worker | None = None
        if isinstance(subject, Layout):
            listing = listing_of(subject)
            entries = [Entry(Source(None), name, listing) for name, _ in listing.members]
        else:
            entries = [Entry(Source(None), subject.name)]
        self._plan = make_plan(Request(self._folder, overrides, use_cache, owns_folder=True), entries)
        self._unread = self._read(subject)

    @property
    def reading(self) -> bool:
        """While this holds, each poll reads one terrain, and nothing may change the scene."""
        return not self._worker

    def run(self) -> dict[str, Report]:
        with self._scratch:
            list(self._unread)
            return execute_here(self._plan, Progress())

    def poll(self) -> bool:
        """Return whether it has ended. A terrain that cannot be read raises its error."""
        if self._worker:
            ended = self._worker.poll()
            self.fraction = self._worker.fraction
            self.label = self._worker.label
            return ended
        if name := next(self._unread, None):
            self.label = f"Read {name}"
        else:
            self._worker = Worker(Job(str(self._folder), partial(execute_here, self._plan)))
        return False

    def result(self) -> dict[str, Report]:
        with self._scratch:
            while not self._worker:
                self.poll()
            return self._worker.result()

    def cancel(self) -> None:
        with self._scratch:
            if self._worker:
                self._worker.cancel()
                # Reserving the folder clears away what the worker had staged.
                with contextlib.suppress(TerrainError), reserved(self._folder, wait=False):
                    pass

    def _read(self, subject: bpy.types.Object | Layout) -> Iterator[str]:
        """Give each entry a source that needs no Blender. Yield a terrain's name whenever more work may follow it."""
        request = self._plan.request
        entries = {entry.terrain or "": entry for entry in self._plan.entries}
        if not isinstance(subject, Layout):
            entries[subject.name].source = InMemory(None, snapshot_to_export(subject, request.overrides))
            return
        folders = {name: entry.folder for name, entry in entries.items()}
        scratch = self._scratch.enter_context(scratch_folder())
        for name, stored in store_members(
            subject, LevelReading(folders, request.overrides, request.use_cache, scratch)
        ):
            if isinstance(stored, TerrainError):
                raise stored
            entries[name].source = stored
            if not stored.receipt:
                yield name
