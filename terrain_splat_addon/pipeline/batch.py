"""Export each terrain of a plan. One that fails does not stop the others."""

import contextlib
from collections.abc import Callable, Generator, Iterator
from pathlib import Path

from ..errors import TerrainError
from ..export.formats.manifest import LEVEL_MANIFEST, MANIFEST, SHARED_FOLDER, SHARED_MANIFEST
from ..export.level.listing import LevelListing, holds_level, publish_level, verify_level
from ..export.output.folders import holds_export, users_of_shared_layers
from ..export.output.publish import reserved, withdraw
from ..export.package import LayerSet
from ..export.run import publish_shared
from . import sharing, tasks
from .plan import Entry, Plan, Request, results
from .reading import read_once
from .runners import Runner


def execute(plan: Plan, runner: Runner) -> Generator[Entry, None, None]:
    """Fill in the plan's entries, and yield each as it ends."""
    yield from _each_part(_execute, _list_level, plan, runner)


def compare(plan: Plan, runner: Runner) -> Generator[Entry, None, None]:
    """As `execute`, but only find out whether each export is current. One that is not has failed."""
    yield from _each_part(_compare, _compare_level, plan, runner)


def _each_part(
    work: Callable[[Request, Plan, Runner], Iterator[Entry]],
    finish_level: Callable[[Path, LevelListing, Plan], None],
    plan: Plan,
    runner: Runner,
) -> Iterator[Entry]:
    """What stops one part is raised when the others have had their turn."""
    errors = []
    for request, part, level in plan.parts:
        try:
            yield from work(request, part, runner)
            if level and request.out and not any(entry.error for entry in part.entries):
                finish_level(request.out, level, part)
        except TerrainError as error:
            errors.append(str(error))
    if errors:
        raise TerrainError("; ".join(errors))


def _list_level(out: Path, level: LevelListing, plan: Plan) -> None:
    """A level that is exported a few terrains at a time gets its list with the last."""
    if holds_level(out) or all(entry.folder and holds_export(entry.folder) for entry in plan.passed_over):
        publish_level(out, level)


def _compare_level(out: Path, level: LevelListing, _plan: Plan) -> None:
    listed = verify_level(out)
    if (listed.get("name"), listed["terrains"]) != (level.name, level.entries()):
        raise TerrainError(f"{out / LEVEL_MANIFEST}: is not current: the level's name or its terrains have changed")


def _execute(request: Request, plan: Plan, runner: Runner) -> Iterator[Entry]:
    with contextlib.ExitStack() as stack:
        shared = None
        if request.share_layers:
            folder = request.out and request.out / SHARED_FOLDER
            if folder:
                # Throughout, or another batch could change the arrays under the terrains that this one has written.
                stack.enter_context(reserved(folder))
            stack.enter_context(read_once(request, plan.sharing_layers(request.out), runner, folder))
            shared = sharing.shared_layers(request, plan, runner)
        yield from (entry for entry in plan.entries if entry.error)
        yield from _export(request, plan.pending(), shared, runner)


def _compare(request: Request, plan: Plan, runner: Runner) -> Iterator[Entry]:
    with read_once(request, plan.pending(), runner, None):
        yield from (entry for entry in plan.entries if entry.error)
        entries = plan.pending()
        arguments = request.overrides, request.share_layers
        jobs = [entry.job(tasks.compare_with_export, entry.folder, *arguments) for entry in entries]
        for entry, outcome in results(entries, jobs, runner):
            if outcome:
                changes, entry.inputs = outcome
                entry.current = not changes
                if changes:
                    entry.error = f"{entry.folder}: is not current with {entry.source.path}: {'; '.join(changes)}"
            yield entry


def prune(out: Path, plan: Plan) -> Iterator[Path]:
    """Remove the plan's old exports, and shared arrays that no export uses, and yield their folders."""
    for folder in plan.old_folders:
        withdraw(folder, MANIFEST)
        yield folder
    if (out / SHARED_FOLDER / SHARED_MANIFEST).exists() and not users_of_shared_layers(out):
        withdraw(out / SHARED_FOLDER, SHARED_MANIFEST)
        yield out / SHARED_FOLDER


def _export(request: Request, entries: list[Entry], shared: LayerSet | None, runner: Runner) -> Iterator[Entry]:
    jobs = [
        entry.job(tasks.export_terrain, entry.folder, request.overrides, request.use_cache, shared) for entry in entries
    ]
    for entry, outcome in results(entries, jobs, runner):
        if outcome:
            report, entry.inputs = outcome
            # Not before a terrain needs them: while all fail, the previous exports keep their arrays.
            if shared and request.out:
                publish_shared(request.out, shared)
                report["run"]["layers_encoded"], shared = shared.encoded, None
            entry.report = report
        yield entry
