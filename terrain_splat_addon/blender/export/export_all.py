"""Export a whole level, at once or in the background."""

import contextlib
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from ...base.worker.process import Job, Worker
from ...base.worker.scratch import scratch_folder
from ...errors import TerrainError
from ...export.formats.records import Report
from ...export.level.listing import LevelListing
from ...export.level.run import Stored, export_level
from ..levels.layout import Layout
from .reading import LevelReader


def listing_of(layout: Layout) -> LevelListing:
    return LevelListing(layout.name, tuple((member.name, step) for step, member in layout.members.items()))


def export_now(layout: Layout, folder: Path, overrides: Mapping[str, Any], *, use_cache: bool) -> dict[str, Report]:
    with scratch_folder() as scratch:
        members = list(_stored(layout, overrides, scratch))
        return export_level(listing_of(layout), members, folder, overrides, use_cache=use_cache)


def _stored(layout: Layout, overrides: Mapping[str, Any], scratch: Path) -> Iterator[Stored]:
    reader = LevelReader(layout, overrides)
    for number, member in enumerate(reader.one_at_a_time()):
        yield Stored.of(reader.snapshot_of(member), overrides, scratch / str(number))


class BackgroundLevelExport:
    """As a Worker. While it is `reading`, each poll reads one terrain, and nothing may change the scene."""

    def __init__(self, layout: Layout, folder: Path) -> None:
        self.fraction, self.label = 0.0, "Reading"
        self._roster, self._folder = listing_of(layout), folder.absolute()
        self._scratch = contextlib.ExitStack()
        self._unread = _stored(layout, {}, self._scratch.enter_context(scratch_folder()))
        self._members: list[Stored] = []
        self._worker: Worker | None = None
        self._error: TerrainError | None = None

    @property
    def reading(self) -> bool:
        return not self._worker

    def poll(self) -> bool:
        if self._worker:
            ended = self._worker.poll()
            self.fraction, self.label = self._worker.fraction, self._worker.label
            return ended
        try:
            self._members.append(next(self._unread))
        except TerrainError as error:
            self._error = error
            return True
        self.label = f"Read {len(self._members)} of {len(self._roster.members)}"
        if len(self._members) == len(self._roster.members):
            export = partial(export_level, self._roster, self._members, self._folder, {})
            self._worker = Worker(Job(f"level {self._roster.name!r}", export))
        return False

    def cancel(self) -> None:
        if self._worker:
            self._worker.cancel()
        self._scratch.close()

    def result(self) -> dict[str, Report]:
        with self._scratch:
            while self.reading and not self._error:
                self.poll()
            if self._error:
                raise self._error
            assert self._worker
            return self._worker.result()
