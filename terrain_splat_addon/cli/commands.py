"""What each command does. Each returns the exit status."""

import contextlib
from argparse import Namespace
from collections.abc import Callable, Generator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from ..base.worker.process import Job
from ..base.worker.scratch import clear_abandoned
from ..errors import TerrainError
from ..export.level.listing import verify_level
from ..export.report.summary import report_text
from ..export.run import warnings_in
from ..pipeline.checks import verified
from ..pipeline.execute import compare, execute
from ..pipeline.farm import FarmRunner
from ..pipeline.plan import Entry, Plan, Request, make_plan
from ..pipeline.runners import LocalRunner, Runner
from ..pipeline.sources import Source
from ..terrain.model.overrides import checked_overrides
from ..terrain.recipe.parse import parse_recipe
from .console import Console
from .sources import BlendFile, Recipe, find_exports, find_levels, find_sources, find_terrains, save_as_blend
from .summary import Summary

Work = Callable[[Plan, Runner], Generator[Entry, None, None]]


def import_recipe(options: Namespace) -> int:
    console = Console()
    source = options.source
    origin = source if isinstance(source, Path) else source.origin
    name = parse_recipe(source).spec.name if isinstance(source, Path) else origin.name
    if options.out.exists() and not options.force:
        raise TerrainError(f"{options.out}: exists and may hold paint; choose another name, or pass --force")
    task = partial(save_as_blend, source, options.out, options.textures)
    [(_, notes)] = LocalRunner(1, console.progress, options.blender).run([Job(str(origin), task, needs_blender=True)])
    if isinstance(notes, TerrainError):
        console.error(str(notes))
        return 1
    console.result("\n".join([f"{name}: saved as {options.out}", *(f"  Note: {note}" for note in notes)]))
    return 0


def export(options: Namespace) -> int:
    console = _begin(options)
    summary = Summary()
    _run_batch(execute, options, find_sources(options.paths), summary, console)
    for folder in summary.pruned:
        kept = folder.exists() and folder != options.out
        console.result(f"{folder}: pruned{', but for files that are not as exported' if kept else ''}")
    return _end(options, summary, console, "exported")


def check(options: Namespace) -> int:
    console = _begin(options)
    summary = Summary()
    if options.out:
        _run_batch(compare, options, find_sources(options.paths), summary, console)
        return _end(options, summary, console, "current")
    exports = {path: find_exports(path) for path in options.paths}
    for folder in dict.fromkeys(folder for found in exports.values() for folder in found):
        budgets = checked_overrides(options.overrides)
        summary.entries.append(_checked(folder, partial(verified, budgets=budgets), "the export is whole", console))
    for folder in dict.fromkeys(folder for path in options.paths for folder in find_levels(path)):
        summary.entries.append(_checked(folder, verify_level, "the level's terrains meet", console))
    if sources := [source for source in find_sources(options.paths) if not exports.get(source.path)]:
        _run_batch(execute, options, sources, summary, console)
    return _end(options, summary, console, "passed")


def view(options: Namespace) -> int:
    from ..views.viewer import serve

    serve(options.folder, options.host, options.port)
    return 0


def _begin(options: Namespace) -> Console:
    if options.summary and options.summary.is_file():
        # If this run is killed, the last one's success must not stand.
        Summary(error="the run has not ended, or was killed").write(options.summary)
    clear_abandoned()
    return Console(options.quiet, results=not options.json)


def _runner(options: Namespace, console: Console) -> Runner:
    if options.scheduler:
        return FarmRunner(options.scheduler, console.progress, options.timeout, options.worker_wait)
    return LocalRunner(options.jobs, console.progress, options.blender, options.timeout)


def _run_batch(
    work: Work, options: Namespace, sources: Sequence[Recipe | BlendFile], summary: Summary, console: Console
) -> None:
    prune = options.command == "export" and options.prune
    request = Request(
        options.out, options.overrides, not options.no_cache, options.share_layers, options.terrain, prune
    )
    runner = _runner(options, console)
    plan = Plan(request)
    try:
        plan = make_plan(request, find_terrains(sources, runner))
        # Closing ends the jobs, wherever Ctrl+C strikes.
        with contextlib.closing(work(plan, runner)) as ended:
            for entry in ended:
                console.error(entry.error) if entry.error else console.result(_entry_text(entry))
                for warning in warnings_in([entry.report] if entry.report else []):
                    console.warning(warning)
    except TerrainError as error:
        summary.error = str(error)
        console.error(summary.error)
        for entry in plan.entries:
            entry.error = entry.error or (None if entry.report or entry.current else summary.error)
    summary.entries += plan.entries
    summary.old_folders = list(dict.fromkeys(export.folder for export in plan.old))
    summary.pruned = list(dict.fromkeys(export.folder for export in plan.pruned))


def _end(options: Namespace, summary: Summary, console: Console, verb: str) -> int:
    for folder in summary.old_folders:
        if folder not in summary.pruned:
            console.result(
                f"Note: {folder} holds an export that none of these sources makes; export --prune removes it"
            )
    if len(entries := summary.entries) > 1:
        errors = [entry.error for entry in entries if entry.error]
        console.result(f"{len(entries) - len(errors)} of {len(entries)} {verb}")
        for error in dict.fromkeys(errors):
            console.result(f"  Failed: {error}")
    if options.json:
        print(summary.as_json().decode(), end="")
    if options.summary:
        summary.write(options.summary)
    return 0 if summary.ok else 1


def _checked(folder: Path, verify: Callable[[Path], dict[str, Any]], verdict: str, console: Console) -> Entry:
    entry = Entry(Source(folder), folder=folder)
    try:
        entry.terrain = verify(folder).get("name")
        console.result(f"{folder}: {verdict}")
    except TerrainError as error:
        entry.error = str(error)
        console.error(entry.error)
    return entry


def _entry_text(entry: Entry) -> str:
    if not entry.report:
        return f"{entry.folder}: is current with {entry.source.path}"
    run = entry.report["run"]
    done = f"{len(run['files_written'])} files written to {entry.folder}" if entry.folder else "It would export"
    return f"{report_text(entry.report)}\n  {done}; {run['layers_encoded']} layers had to be encoded"


COMMANDS = {"import": import_recipe, "export": export, "check": check, "view": view}
