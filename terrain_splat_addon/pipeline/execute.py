"""Carry out a plan. A group's terrains are read, its layers encoded, and its files staged and put in place."""

import contextlib
import json
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import replace
from functools import partial

from ..base.cache import Cache
from ..base.progress import Progress
from ..base.worker.process import Job
from ..base.worker.scratch import scratch_folder
from ..errors import TerrainError
from ..export.engines import ENGINES
from ..export.formats.manifest import LEVEL_MANIFEST, SHARED_FOLDER, SHARED_MANIFEST, read_manifest
from ..export.formats.records import Report
from ..export.level.listing import stage_level, verify_level
from ..export.output.folders import Export, holds_export, holds_level
from ..export.output.publish import Staging, reserved
from ..export.package import LayerSet
from ..export.run import add_warnings
from . import receipts, sharing, tasks
from .plan import Entry, Group, Plan, Request, results
from .runners import InlineRunner, Runner
from .sources import LevelReading, Stored


def execute(plan: Plan, runner: Runner) -> Generator[Entry, None, None]:
    """Fill in the plan's entries, and yield each as it ends."""
    yield from _each_group(_export, plan, runner)
    old = [export for export in plan.old if export not in plan.pruned]
    # After a failure, an old folder may hold the only export of a renamed terrain.
    if old and plan.request.prune and plan.request.out and not _errors(plan.entries):
        with reserved(plan.request.out) as staging:
            staging.commit([], old)
        plan.pruned += old


def execute_here(plan: Plan, progress: Progress) -> dict[str, Report]:
    """Execute it in this process. Return each terrain's report by its name, or raise the first error."""
    for entry in list(execute(plan, InlineRunner(progress))):
        if entry.error:
            raise TerrainError(entry.error)
    return {entry.terrain: entry.report for entry in plan.entries if entry.terrain and entry.report}


def compare(plan: Plan, runner: Runner) -> Generator[Entry, None, None]:
    """As `execute`, but only find out whether each export is current. One that is not has failed."""
    yield from _each_group(_compare, plan, runner)


def _each_group(work: Callable[[Plan, Group, Runner], Iterator[Entry]], plan: Plan, runner: Runner) -> Iterator[Entry]:
    """What stops one group is raised when the others have had their turn."""
    errors = []
    for group in plan.groups:
        try:
            yield from work(plan, group, runner) if group.entries else ()
        except TerrainError as error:
            errors.append(str(error))
    if errors:
        raise TerrainError("; ".join(errors))


def _errors(entries: Sequence[Entry]) -> list[str]:
    return list(dict.fromkeys(entry.error for entry in entries if entry.error))


def _export(plan: Plan, group: Group, runner: Runner) -> Iterator[Entry]:
    if not group.shares_layers:
        # Each stands alone, so its job puts it in place.
        yield from (entry for entry in group.entries if entry.error)
        yield from _build(plan.request, group.pending(), None, None, runner)
        return
    with contextlib.ExitStack() as stack:
        staging = stack.enter_context(reserved(group.folder)) if group.folder else None
        stack.enter_context(_level_read(plan.request, group, group.sharing_layers(), staging, runner))
        try:
            shared = None if _is_stopped(group) else sharing.shared_layers(plan.request, group, runner)
            if shared and not _is_stopped(group):
                sharing.refuse_tearing(plan, group, shared)
                list(_build(plan.request, group.pending(), shared, staging, runner))
            if shared and staging and group.pending() and not _is_stopped(group):
                _commit(plan, group, shared, staging)
        except BaseException:
            for entry in group.entries:
                entry.report = None
            raise
    yield from (entry for entry in group.entries if entry.error)
    for entry in group.pending():
        if _is_stopped(group):
            entry.report = None
            entry.error = f"{group.folder}: was left as it was, since a terrain of its level failed"
        yield entry


def _is_stopped(group: Group) -> bool:
    """A level is written whole or not at all, since its terrains must meet."""
    return bool(group.level and group.folder and _errors(group.entries))


@contextlib.contextmanager
def _level_read(
    request: Request, group: Group, entries: Sequence[Entry], staging: Staging | None, runner: Runner
) -> Iterator[None]:
    """Read a level's terrains in one job, after which their own jobs need no Blender."""
    entries = [entry for entry in entries if not isinstance(entry.source, Stored)]
    # Without a folder that all a farm's workers see, each job opens the level.
    if not group.level or not entries or not (runner.is_local or staging):
        yield
        return
    with scratch_folder() as local:
        scratch = staging.folder / "terrains" if staging and not runner.is_local else local
        # A check takes no export on trust, and reads every terrain.
        folders = {entry.terrain or "": entry.folder if staging else None for entry in entries}
        source = entries[0].source
        read = partial(tasks.read_level, source, LevelReading(folders, request.overrides, request.use_cache, scratch))
        [(_, outcome)] = runner.run([Job(str(source.path), read, needs_blender=True)])
        found, inputs = (dict.fromkeys(folders, outcome), ()) if isinstance(outcome, TerrainError) else outcome
        for entry in entries:
            if isinstance(stored := found[entry.terrain or ""], TerrainError):
                entry.error = str(stored)
            else:
                entry.source = replace(stored, path=source.path, inputs=frozenset(inputs))
        yield


def _build(
    request: Request, entries: list[Entry], shared: LayerSet | None, staging: Staging | None, runner: Runner
) -> Iterator[Entry]:
    for entry in entries:
        if entry.is_unchanged and entry.folder and isinstance(entry.source, Stored):
            report = json.loads((entry.folder / "report.json").read_bytes())
            entry.report = report | {"run": {"layers_encoded": 0, "files_written": []}}
            entry.inputs = set(entry.source.inputs)
    entries = [entry for entry in entries if not entry.is_unchanged]
    arguments = request.overrides, request.use_cache, shared, staging
    jobs = [entry.job(tasks.export_terrain, entry.folder, *arguments) for entry in entries]
    for entry, outcome in results(entries, jobs, runner):
        if outcome:
            entry.report, entry.inputs = outcome
        yield entry


def _commit(plan: Plan, group: Group, shared: LayerSet, staging: Staging) -> None:
    """Put the group's terrains, its arrays and its level's list in place, all at once."""
    sharing.refuse_tearing(plan, group, shared)
    arrays = Export(staging.root / SHARED_FOLDER, SHARED_MANIFEST)
    reports = {Export(entry.folder): entry.report for entry in group.pending() if entry.folder and entry.report}
    for engine in sorted({read_manifest(staging.manifest_of(export))["engine"] for export in reports}):
        ENGINES[engine].add_common_files(shared.files)
    staging.add(arrays, shared.files, {"layers": [{"name": layer.name} for layer in shared.layers]})
    # A level that is exported a few terrains at a time gets its list with the last.
    is_complete = all(entry.folder and holds_export(entry.folder) for entry in group.passed_over)
    if group.level and (is_complete or holds_level(staging.root)):
        stage_level(staging, group.level)
    removed = [] if _errors(plan.entries) else group.removed
    warnings = staging.commit([arrays, *reports, Export(staging.root, LEVEL_MANIFEST)], removed)
    plan.pruned += removed
    # What concerns the whole group is told with its first terrain.
    first = next(iter(reports.values()))
    first["run"]["layers_encoded"] = shared.encoded
    for export, told in warnings.items():
        add_warnings(reports.get(export, first), told)
    for entry in group.pending():
        if isinstance(entry.source, Stored) and entry.source.file and entry.source.receipt and entry.folder:
            receipts.keep(Cache(), entry.source.receipt, entry.folder)


def _compare(plan: Plan, group: Group, runner: Runner) -> Iterator[Entry]:
    with _level_read(plan.request, group, group.pending(), None, runner):
        yield from (entry for entry in group.entries if entry.error)
        entries = group.pending()
        arguments = plan.request.overrides, group.shares_layers
        jobs = [entry.job(tasks.compare_with_export, entry.folder, *arguments) for entry in entries]
        for entry, outcome in results(entries, jobs, runner):
            if outcome:
                changes, entry.inputs = outcome
                entry.current = not changes
                if changes:
                    entry.error = f"{entry.folder}: is not current with {entry.source.path}: {'; '.join(changes)}"
            yield entry
    if group.level and group.folder and not _errors(group.entries):
        listed = verify_level(group.folder)
        wanted = group.level.entries()
        # The list also has each terrain's bounds and memory, which follow from its export.
        found = [{key: entry[key] for key in wanted[0]} for entry in listed["terrains"]]
        if (listed.get("name"), found) != (group.level.name, wanted):
            path = group.folder / LEVEL_MANIFEST
            raise TerrainError(f"{path}: is not current: the level's name or its terrains have changed")
