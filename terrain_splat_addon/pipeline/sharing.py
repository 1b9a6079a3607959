"""One set of arrays for a batch, changed only where that tears no export that uses it."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ..base.worker.process import Job
from ..errors import TerrainError, naming
from ..export.output.folders import outdated_by
from ..export.package import LayerSet
from ..export.report.budgets import check_estimate
from ..terrain.model.layer import Layer
from ..terrain.model.spec import TerrainSpec
from ..terrain.weights.grid import Shape
from . import tasks
from .plan import Entry, Plan, Request, results
from .runners import Runner


class _Member(NamedTuple):
    entry: Entry
    spec: TerrainSpec
    control_shape: Shape


def shared_layers(request: Request, plan: Plan, runner: Runner) -> LayerSet | None:
    """None when no terrain is left to export. A terrain that cannot go on gets its error."""
    entries = plan.sharing_layers(request.out)
    members = [_Member(entry, read.spec, read.control_shape) for entry in entries if (read := entry.source.stored)]
    unread = [entry for entry in entries if not entry.source.stored]
    jobs = [entry.job(tasks.spec_to_share, request.overrides) for entry in unread]
    members += [_Member(entry, *outcome) for entry, outcome in results(unread, jobs, runner) if outcome]
    # By name, so that the arrays do not depend on the order of the arguments.
    members.sort(key=lambda member: member.spec.name)
    _check_estimates(members)
    layer_set = _build(request, members, runner) if plan.pending() else None
    if layer_set:
        outdated = outdated_by(layer_set.files.contents, request.out) if request.out else set()
        _keep_whole(outdated - set(plan.old_folders if request.prune else ()), layer_set, request, plan, runner)
    return layer_set


def _check_estimates(members: Sequence[_Member]) -> None:
    names = {layer.name for member in members for layer in member.spec.layers}
    for entry, spec, control_shape in members:
        own = {layer.name: layer for layer in spec.layers}
        # Another terrain's cliff layer costs this one no fetch.
        layers = [own.get(name) or Layer(-1, name=name) for name in names]
        try:
            with naming(entry.source.path):
                check_estimate(spec, control_shape, layers)
        except TerrainError as error:
            entry.error = str(error)


def _build(request: Request, members: Sequence[_Member], runner: Runner) -> LayerSet | None:
    specs = [member.spec for member in members]
    build = partial(tasks.shared_layer_set, specs, request.use_cache, request.out is not None)
    [(_, outcome)] = runner.run([Job("the shared layers", build)])
    if not isinstance(outcome, TerrainError):
        return outcome
    # Find the terrains whose own layers are at fault, and go on without them.
    jobs = [member.entry.job(tasks.try_layers, member.spec) for member in members]
    sound = [entry for entry, passed in results([member.entry for member in members], jobs, runner) if passed]
    if len(sound) == len(members):
        raise outcome
    return _build(request, [member for member in members if member.entry in sound], runner) if sound else None


def _keep_whole(outdated: set[Path], layer_set: LayerSet, request: Request, plan: Plan, runner: Runner) -> None:
    """Refuse new arrays unless each of the `outdated` exports will be written again, which a rehearsal shows."""
    if outdated <= {entry.folder for entry in plan.pending()}:
        entries = [entry for entry in plan.pending() if entry.folder in outdated]
        arguments = None, request.overrides, request.use_cache, layer_set
        list(results(entries, [entry.job(tasks.export_terrain, *arguments) for entry in entries], runner))
    if torn := sorted(outdated - {entry.folder for entry in plan.pending()}):
        everyone = plan.entries + plan.passed_over
        causes = [entry.error for entry in everyone if entry.error and entry.folder in (None, *torn)]
        advice = "; ".join(causes) or "export them in the same batch, or pass --prune if their terrains are gone"
        raise TerrainError(
            f"nothing was written, since the shared layers would change and tear {', '.join(map(str, torn))}: {advice}"
        )
