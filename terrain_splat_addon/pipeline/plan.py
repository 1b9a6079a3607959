"""Decide every folder that an export will write, replace or prune. A clash is refused here, and nothing is written."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from ..base.worker.process import Job
from ..errors import TerrainError
from ..export.formats.manifest import LEVEL_MANIFEST, MANIFEST, SHARED_FOLDER, SHARED_MANIFEST, read_manifest
from ..export.formats.records import Report
from ..export.level.listing import LEVEL_FOLDERS, LevelListing, listed_members
from ..export.output.folders import (
    Export,
    export_folders,
    exports_in,
    folder_name,
    holds_export,
    holds_level,
    users_of_shared_layers,
)
from ..terrain.model.schema import suggestion
from .runners import Runner
from .sources import Source, Stored


@dataclass(frozen=True)
class Request:
    # Without a folder, the run only checks.
    out: Path | None
    overrides: Mapping[str, Any] = field(default_factory=dict)
    use_cache: bool = True
    share_layers: bool = False
    # The terrains to take; empty for all.
    only: Sequence[str] = ()
    # This tells whether to remove the exports in `out` that no source makes.
    prune: bool = False
    # This tells whether `out` was chosen for one terrain or level, which then goes straight in and drops its former
    # members.
    owns_folder: bool = False


@dataclass(eq=False)
class Entry:
    """An entry is one terrain, or a source whose terrains could not be listed."""

    source: Source
    terrain: str | None = None
    level: LevelListing | None = None
    folder: Path | None = None
    report: Report | None = None
    error: str | None = None
    # These are the files that its job read, if it ended well.
    inputs: set[Path] = field(default_factory=set)
    # This tells whether its export is what the source makes now. None where that was not asked, or could not be told.
    current: bool | None = None

    @property
    def is_unchanged(self) -> bool:
        return isinstance(self.source, Stored) and not self.source.file

    def job(self, task: Callable[..., Any], *arguments: Any) -> Job:
        source, terrain = self.source, self.terrain
        name = str(source.path or terrain)
        if source.path and (source.needs_blender or self.level):
            name += f" ({terrain})"
        return Job(name, partial(task, source, terrain, *arguments), source.needs_blender, source.size)


@dataclass(eq=False)
class Group:
    """A group is one level, or all the terrains that are in no level."""

    level: LevelListing | None
    shares_layers: bool
    folder: Path | None = None
    entries: list[Entry] = field(default_factory=list)
    # These are its other terrains, when only some were asked for.
    passed_over: list[Entry] = field(default_factory=list)
    # These are the old exports that go when it is put in place.
    removed: list[Export] = field(default_factory=list)

    def pending(self) -> list[Entry]:
        return [entry for entry in self.entries if not entry.error]

    def sharing_layers(self) -> list[Entry]:
        """An export that this run leaves alone keeps its layers in the shared set."""
        users = users_of_shared_layers(self.folder) if self.folder else {}
        return self.pending() + [entry for entry in self.passed_over if entry.folder in users and not entry.error]


@dataclass
class Plan:
    request: Request
    entries: list[Entry] = field(default_factory=list)
    groups: list[Group] = field(default_factory=list)
    # These are the exports in the output folder that no source makes, and those of them that have been removed.
    old: list[Export] = field(default_factory=list)
    pruned: list[Export] = field(default_factory=list)


def results(entries: Sequence[Entry], jobs: Sequence[Job], runner: Runner) -> Iterator[tuple[Entry, Any]]:
    """Run a job for each entry, and yield both as it ends. One that fails gives its entry the error, and no result."""
    for position, outcome in runner.run(jobs):
        if isinstance(outcome, TerrainError):
            entries[position].error = str(outcome)
            outcome = None
        yield entries[position], outcome


def make_plan(request: Request, found: Sequence[Entry]) -> Plan:
    """`found` has all the sources' terrains, also those that the request passes over."""
    plan = Plan(request, _chosen(found, request.only))
    groups: dict[object, Group] = {}
    # Terrains on their own go first, since one that has left a level may still use its arrays.
    for entry in sorted(found, key=lambda entry: bool(entry.level)):
        group = Group(entry.level, request.share_layers or bool(entry.level))
        group = groups.setdefault(entry.level and (entry.source, entry.level), group)
        (group.entries if entry in plan.entries else group.passed_over).append(entry)
    plan.groups = list(groups.values())
    for group in plan.groups:
        if request.out:
            _place(plan, group, request.out)
    _refuse_clashes(plan.groups)
    # A source that cannot be read may own any folder.
    if request.out and all(entry.folder for entry in found):
        plan.old = _old_exports(plan.groups, request.out)
        for group in plan.groups:
            group.removed = _former_members(plan, group)
    return plan


def _chosen(entries: Sequence[Entry], wanted: Sequence[str]) -> list[Entry]:
    known = [entry.terrain for entry in entries if entry.terrain is not None]
    for name in wanted:
        if name not in known and len(known) == len(entries):
            raise TerrainError(f"no source has a terrain {name!r}; {suggestion(name, known)}")
    return [entry for entry in entries if not wanted or entry.error or entry.terrain in wanted]


def _place(plan: Plan, group: Group, out: Path) -> None:
    group.folder = folder = _level_folder(plan, group.level, out) if group.level else out
    if group.level and group.entries and holds_level(folder) and not group.level.is_exported_in(folder):
        other = read_manifest(folder / LEVEL_MANIFEST).get("name")
        raise TerrainError(
            f"{folder}: holds the export of another level, named {other!r}; remove it, or export elsewhere"
        )
    for entry in group.entries + group.passed_over:
        if entry.terrain is not None:
            entry.folder = folder / folder_name(entry.terrain)
    if not group.shares_layers and len(plan.groups) == 1 and (plan.request.owns_folder or _is_alone(group, out)):
        group.entries[0].folder = out


def _level_folder(plan: Plan, level: LevelListing, out: Path) -> Path:
    """A level stays in `out` once it is there. It goes there if it is the whole batch, and has no folder below."""
    there = [group.level for group in plan.groups if group.level and group.level.is_exported_in(out)]
    if len(there) > 1:
        # Copies of one file have one identity.
        there = [each for each in there if each.name == read_manifest(out / LEVEL_MANIFEST).get("name")]
    if plan.request.owns_folder or level in there:
        return out
    inner = out / folder_name(level.name)
    is_below = holds_level(inner) or any(map(level.is_exported_in, out.glob("[!.]*")))
    return inner if is_below or len(plan.groups) > 1 else out


def _is_alone(group: Group, out: Path) -> bool:
    """One terrain goes straight into `out`, unless that holds a batch that it belongs to."""
    # A source that cannot be read counts too, or its fault would move another terrain's files.
    if len(group.entries) != 1 or not group.entries[0].folder:
        return False
    exports = export_folders(out)
    if group.entries[0].folder in exports:
        return holds_export(out) and not group.passed_over
    return holds_export(out) or not any(entry.folder in exports for entry in group.passed_over)


def _refuse_clashes(groups: Sequence[Group]) -> None:
    taken: dict[tuple[object, str], str] = {}

    def claim(parent: object, name: str, user: str) -> None:
        place = parent, folder_name(name).casefold()
        if place in taken:
            raise TerrainError(
                f"{taken[place]} and {user} would both go into the folder {folder_name(name)!r}; rename one"
            )
        taken[place] = user

    for group in groups:
        # A check has no folders, and takes each level as in one of its own.
        parent = group.folder or (group if group.level else None)
        members = group.entries + group.passed_over if group.level else group.entries
        if group.level:
            user = f"level {group.level.name!r}{_origin(members[0])}"
            claim("levels", group.level.name, user)
            if group.folder and group.folder.name == folder_name(group.level.name):
                claim(group.folder.parent, group.level.name, user)
        for name, user in LEVEL_FOLDERS.items():
            if group.level or (group.shares_layers and name == SHARED_FOLDER):
                claim(parent, name, user)
        for entry in members:
            if entry.terrain is not None:
                claim(parent, entry.terrain, f"terrain {entry.terrain!r}{_origin(entry)}")


def _origin(entry: Entry) -> str:
    return f" of {entry.source.path}" if entry.source.path else ""


def _old_exports(groups: Sequence[Group], out: Path) -> list[Export]:
    wanted = []
    for group in groups:
        assert group.folder
        wanted += [Export(entry.folder) for entry in group.entries + group.passed_over if entry.folder]
        if group.level:
            wanted.append(Export(group.folder, LEVEL_MANIFEST))
        users = users_of_shared_layers(group.folder)
        if group.shares_layers or any(entry.folder in users for entry in group.passed_over):
            wanted.append(Export(group.folder / SHARED_FOLDER, SHARED_MANIFEST))
    # On Windows and macOS, a name that differs in case is the same folder.
    existing = [export.path for export in wanted if export.path.exists()]
    return [export for export in exports_in(out) if not any(map(export.path.samefile, existing))]


def _former_members(plan: Plan, group: Group) -> list[Export]:
    """Return the old exports that were listed in the level or use the group's arrays, where they are to go."""
    assert group.folder
    folders = set()
    if group.level and (plan.request.prune or plan.request.owns_folder):
        folders |= {group.folder / entry["folder"] for entry in listed_members(group.folder)}
    if group.shares_layers and plan.request.prune:
        folders |= users_of_shared_layers(group.folder).keys()
    return [export for export in plan.old if export.folder in folders and export.manifest == MANIFEST]
