"""One set of arrays for a batch, changed only where that tears no export that uses it."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from ..base.worker.process import Job
from ..errors import TerrainError
from ..export.output.folders import outdated_by
from ..export.package import LayerSet
from ..export.report.budgets import check_estimate
from ..terrain.model.layer import Layer
from ..terrain.model.spec import TerrainSpec
from ..terrain.plants.kinds import Model
from ..terrain.weights.grid import Shape
from . import tasks
from .plan import Entry, Group, Plan, Request, results
from .runners import Runner
from .sources import Stored


class _Member(NamedTuple):
    entry: Entry
    spec: TerrainSpec
    control_shape: Shape
    models: tuple[Model, ...]


def shared_layers(request: Request, group: Group, runner: Runner) -> LayerSet | None:
    """Return None when no terrain is left to export. A terrain that cannot go on gets its error."""
    members, unread = [], []
    for entry in group.sharing_layers():
        if isinstance(entry.source, Stored):
            members.append(_Member(entry, entry.source.spec, entry.source.control_shape, entry.source.models))
        else:
            unread.append(entry)
    jobs = [entry.job(tasks.spec_to_share, request.overrides) for entry in unread]
    members += [_Member(entry, *outcome) for entry, outcome in results(unread, jobs, runner) if outcome]
    # They are sorted by name, so that the arrays do not depend on the order of the arguments.
    members.sort(key=lambda member: member.spec.name)
    _check_estimates(members)
    return _build(request, members, runner) if group.pending() else None


def _check_estimates(members: Sequence[_Member]) -> None:
    names = {layer.name for member in members for layer in member.spec.layers}
    for entry, spec, control_shape, _ in members:
        own = {layer.name: layer for layer in spec.layers}
        # Another terrain's cliff layer costs this one no fetch.
        layers = [own.get(name) or Layer(-1, name=name) for name in names]
        try:
            with entry.source.naming():
                check_estimate(spec, control_shape, layers)
        except TerrainError as error:
            entry.error = str(error)


def _build(request: Request, members: Sequence[_Member], runner: Runner) -> LayerSet | None:
    specs = [member.spec for member in members]
    models = list({model.key: model for member in members for model in member.models}.values())
    build = partial(tasks.shared_layer_set, specs, models, request.use_cache, request.out is not None)
    [(_, outcome)] = runner.run([Job("the shared layers", build)])
    if not isinstance(outcome, TerrainError):
        return outcome
    # Find the terrains whose own layers are at fault, and go on without them.
    jobs = [member.entry.job(tasks.try_layers, member.spec) for member in members]
    sound = [entry for entry, passed in results([member.entry for member in members], jobs, runner) if passed]
    if len(sound) == len(members):
        raise outcome
    return _build(request, [member for member in members if member.entry in sound], runner) if sound else None


def refuse_tearing(plan: Plan, group: Group, layer_set: LayerSet) -> None:
    """Refuse new arrays unless every export that has the old ones is written again, or removed."""
    outdated = outdated_by(layer_set.files.contents, group.folder) if group.folder else set()
    outdated -= {entry.folder for entry in group.pending() if not entry.is_unchanged}
    if not any(entry.error for entry in plan.entries):
        outdated -= {export.folder for export in group.removed}
    if torn := sorted(outdated):
        causes = [entry.error for entry in plan.entries + group.passed_over if entry.error]
        advice = "export them in the same batch, or pass --prune if their terrains are gone"
        if plan.request.owns_folder:
            advice = "export the level into a folder of its own"
        raise TerrainError(
            f"nothing was written, since the shared layers would change and tear {', '.join(map(str, torn))}: "
            f"{'; '.join(causes) or advice}"
        )
