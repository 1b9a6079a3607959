"""Which terrains a batch has, and where each goes."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from ..base.progress import Progress
from ..base.worker.process import Job
from ..errors import TerrainError
from ..export.formats.manifest import SHARED_FOLDER
from ..export.formats.records import Report
from ..export.level.listing import LEVEL_FOLDERS, LevelListing, holds_level
from ..export.output.folders import (
    export_folders,
    folder_name,
    holds_export,
    other_exports,
    refuse_clashes,
    users_of_shared_layers,
)
from ..terrain.model.schema import suggestion
from ..terrain.recipe.parse import parse_recipe
from . import tasks
from .runners import Runner
from .sources import Source


@dataclass(frozen=True)
class Request:
    sources: Sequence[Source]
    # None only checks.
    out: Path | None
    overrides: Mapping[str, Any] = field(default_factory=dict)
    use_cache: bool = True
    share_layers: bool = False
    # The terrains to take; empty for all.
    only: Sequence[str] = ()
    # Remove the plan's old folders.
    prune: bool = False


@dataclass(eq=False)
class Entry:
    """One terrain of the batch, or a source whose terrains could not be listed."""

    source: Source
    terrain: str | None = None
    folder: Path | None = None
    report: Report | None = None
    error: str | None = None
    # The files that its job read, if it ended well.
    inputs: set[Path] = field(default_factory=set)
    # Whether its export is what the source makes now. None where that was not asked, or could not be told.
    current: bool | None = None
    level: LevelListing | None = None

    def job(self, task: Callable[..., Any], *arguments: Any) -> Job:
        name = f"{self.source.path} ({self.terrain})" if self.source.is_blend else str(self.source.path)
        function = partial(task, self.source, self.terrain, *arguments)
        return Job(name, function, self.source.is_blend and not self.source.stored, _rough_size(self.source))


@dataclass
class Plan:
    entries: list[Entry] = field(default_factory=list)
    # The sources' other terrains, when only some were asked for.
    passed_over: list[Entry] = field(default_factory=list)
    # Exports in the output folder that no terrain of the sources goes to.
    old_folders: list[Path] = field(default_factory=list)

    # What is run: the terrains on their own, and each level. Their entries are this plan's.
    parts: "list[Part]" = field(default_factory=list)

    def pending(self) -> list[Entry]:
        return [entry for entry in self.entries if not entry.error]

    def sharing_layers(self, out: Path | None) -> list[Entry]:
        """An export that this run leaves alone keeps its layers in the shared set."""
        users = users_of_shared_layers(out) if out else {}
        return self.pending() + [entry for entry in self.passed_over if entry.folder in users and not entry.error]


class Part(NamedTuple):
    request: Request
    plan: Plan
    level: LevelListing | None


def results(entries: Sequence[Entry], jobs: Sequence[Job], runner: Runner) -> Iterator[tuple[Entry, Any]]:
    """Run a job for each entry, and yield both as it ends. One that fails gives its entry the error, and no result."""
    for position, outcome in runner.run(jobs):
        if isinstance(outcome, TerrainError):
            entries[position].error, outcome = str(outcome), None
        yield entries[position], outcome


def make_plan(request: Request, runner: Runner) -> Plan:
    """Every terrain with its folder. Nothing is written."""
    found = []
    for source, names in zip(request.sources, _terrain_names(request.sources, runner), strict=True):
        failed = isinstance(names, TerrainError)
        found += (
            [Entry(source, error=str(names))] if failed else [Entry(source, name, level=names[name]) for name in names]
        )
    if not found:
        raise TerrainError(f"no terrain is in {', '.join(str(source.path) for source in request.sources)}")
    entries = _chosen(found, request.only) if request.only else found
    plan, groups = Plan(entries, [entry for entry in found if entry not in entries]), _groups(found)
    users = _users(entry for entry in entries if not entry.level)
    if len(groups) > 1:
        users += [(level.name, f"level {level.name!r} of {source.path}") for source, level in filter(None, groups)]
    refuse_clashes(users, {SHARED_FOLDER: "the shared layers"} if request.share_layers else {})
    for key, group in groups.items():
        if chosen := [entry for entry in group if entry in entries]:
            level, own = key and key[1], request
            if level:
                refuse_clashes(_users(group), LEVEL_FOLDERS)
                own = replace(request, out=_level_folder(request.out, level, len(groups) == 1), share_layers=True)
            plan.parts.append(Part(own, _placed(own, group, chosen, alone=len(groups) == 1), level))
            plan.old_folders += plan.parts[-1].plan.old_folders
    return plan


def _groups(found: Sequence[Entry]) -> dict[tuple[Source, LevelListing] | None, list[Entry]]:
    groups: dict[tuple[Source, LevelListing] | None, list[Entry]] = {}
    for entry in found:
        groups.setdefault((entry.source, entry.level) if entry.level else None, []).append(entry)
    return groups


def _level_folder(out: Path | None, level: LevelListing, alone: bool) -> Path | None:
    """A level that is the whole batch goes straight in, unless it has a folder there already."""
    if out is None:
        return None
    inner = out / folder_name(level.name)
    return out if alone and not holds_level(inner) else inner


def _placed(request: Request, found: list[Entry], entries: list[Entry], *, alone: bool) -> Plan:
    """The plan for some of `found`, each of which gets its folder."""
    plan = Plan(entries, [entry for entry in found if entry not in entries])
    if request.out:
        for entry in found:
            if entry.terrain is not None:
                entry.folder = request.out / folder_name(entry.terrain)
        if alone and _goes_straight_in(request, plan, request.out):
            entries[0].folder = request.out
        # A source that cannot be read may own any folder.
        if all(entry.folder for entry in found):
            plan.old_folders = other_exports(request.out, [entry.folder for entry in found if entry.folder])
    return plan


def _users(entries: Iterable[Entry]) -> list[tuple[str, str]]:
    named = ((entry.terrain, entry.source) for entry in entries)
    return [(name, f"terrain {name!r} of {source.path}") for name, source in named if name is not None]


def _goes_straight_in(request: Request, plan: Plan, out: Path) -> bool:
    """A lone terrain does, unless `out` holds a batch that it belongs to."""
    # A source that cannot be read counts too, or its fault would move another terrain's files.
    if len(plan.entries) != 1 or request.share_layers or not plan.entries[0].folder:
        return False
    exports = export_folders(out)
    if plan.entries[0].folder in exports:
        return holds_export(out) and not plan.passed_over
    return holds_export(out) or not any(entry.folder in exports for entry in plan.passed_over)


def _rough_size(source: Source) -> int:
    """The bytes of a .blend, or of a recipe's maps. Its job reports any fault."""
    try:
        if source.is_blend:
            return source.path.stat().st_size
        recipe = parse_recipe(source.path)
        maps = recipe.heightmap, recipe.id_map, *recipe.splatmaps, *recipe.masks.values()
        return sum(each.path.stat().st_size for each in maps if each)
    except (TerrainError, OSError):
        return 0


def _terrain_names(sources: Sequence[Source], runner: Runner) -> list[Any]:
    """For each source, its names or its TerrainError. Only a .blend needs a worker."""
    found: list[Any] = []
    for source in sources:
        try:
            source.check()
            found.append(None if source.is_blend else tasks.terrain_names(source, Progress()))
        except TerrainError as error:
            found.append(error)
    blends = [position for position, names in enumerate(found) if names is None]
    jobs = [Job(str(sources[at].path), partial(tasks.terrain_names, sources[at]), needs_blender=True) for at in blends]
    for position, outcome in runner.run(jobs):
        found[blends[position]] = outcome
    return found


def _chosen(entries: list[Entry], wanted: Sequence[str]) -> list[Entry]:
    known = [entry.terrain for entry in entries if entry.terrain is not None]
    for name in wanted:
        if name not in known and len(known) == len(entries):
            raise TerrainError(f"no source has a terrain {name!r}; {suggestion(name, known)}")
    return [entry for entry in entries if entry.error or entry.terrain in wanted]
