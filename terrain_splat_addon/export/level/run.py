"""Export a whole level in this process: a folder for each terrain, one set of arrays, and the files that place them."""

import pickle
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from ...base.progress import Progress
from ...errors import TerrainError, naming
from ...terrain.model.spec import TerrainSpec
from ...terrain.snapshot import TerrainSnapshot
from ...terrain.weights.grid import Shape
from ..formats.manifest import MANIFEST, SHARED_FOLDER
from ..formats.records import Report
from ..layers.layer_set import build_layer_set, shipped_spec
from ..output.folders import folder_name, outdated_by, refuse_clashes
from ..output.publish import reserved, withdraw
from ..package import LayerSet
from ..prepare import prepared
from ..run import cache_for, export_snapshot, publish_shared
from .listing import LEVEL_FOLDERS, LevelListing, holds_level, publish_level, read_level


class Stored(NamedTuple):
    """A member's snapshot on disk, so that only one is in memory at a time."""

    path: Path
    # With the layers that ship.
    spec: TerrainSpec
    control_shape: Shape

    @classmethod
    def of(cls, snapshot: TerrainSnapshot, overrides: Mapping[str, Any], path: Path) -> "Stored":
        fitted = prepared(snapshot, overrides)
        spec = shipped_spec(fitted)
        try:
            path.parent.mkdir(exist_ok=True)
            with path.open("wb") as file:
                pickle.dump(snapshot, file, pickle.HIGHEST_PROTOCOL)
        except OSError as error:
            raise TerrainError(f"{path}: cannot hold terrain {spec.name!r} for the export: {error.strerror}") from None
        return cls(path, spec, fitted.weights.shape)

    def load(self) -> TerrainSnapshot:
        try:
            with self.path.open("rb") as file:
                return pickle.load(file)
        except OSError as error:
            raise TerrainError(f"{self.path}: terrain {self.spec.name!r} was held here: {error.strerror}") from None


def export_level(
    listing: LevelListing,
    members: Sequence[Stored],
    folder: Path,
    overrides: Mapping[str, Any],
    *,
    use_cache: bool = True,
    progress: Progress | None = None,
) -> dict[str, Report]:
    """Each terrain's report, by its name."""
    progress, folders, former = progress or Progress(), _folders(listing, folder), _former_members(listing, folder)
    # By name, as a batch has them.
    specs = sorted((member.spec for member in members), key=lambda spec: spec.name)
    with naming(f"level {listing.name!r}"):
        shared = build_layer_set(specs, cache_for(use_cache, writing=True), progress.step(0, 0.2, "Encoding layers"))

    def export(member: Stored, to: Path | None, step: Progress) -> Report:
        return export_snapshot(member.load(), to, overrides, use_cache=use_cache, shared=shared, progress=step)

    reports: dict[str, Report] = {}
    with reserved(folder / SHARED_FOLDER):
        outdated = _outdated(folder, shared, {*folders.values(), *former})
        # New arrays tear every export that has the old ones, so none of those may fail afterwards.
        for member in members:
            if folders[member.spec.name] in outdated:
                progress.step(0.2, 0.2, f"Checking {member.spec.name}")
                export(member, None, Progress())
        for number, member in enumerate(members):
            name, share = member.spec.name, 0.8 / len(members)
            step = progress.step(0.2 + number * share, 0.2 + (number + 1) * share, name)
            reports[name] = export(member, folders[name], Progress(partial(_under_label, step)))
            if number == 0:
                publish_shared(folder, shared)
                reports[name]["run"]["layers_encoded"] = shared.encoded
        publish_level(folder, listing)
        for old in former:
            withdraw(old, MANIFEST)
    return reports


def _under_label(step: Progress, done: float, _label: str) -> None:
    step(done)


def _folders(listing: LevelListing, folder: Path) -> dict[str, Path]:
    refuse_clashes(((name, f"terrain {name!r}") for name, _ in listing.members), LEVEL_FOLDERS)
    return {name: folder / folder_name(name) for name, _ in listing.members}


def _former_members(listing: LevelListing, folder: Path) -> list[Path]:
    """The folders of terrains that have been renamed or have left since the last export."""
    if not holds_level(folder):
        return []
    level, kept = read_level(folder), [folder / entry["folder"] for entry in listing.entries()]
    listed = [folder / entry["folder"] for entry in level["terrains"]]
    if level["name"] != listing.name and not set(listed) & set(kept):
        raise TerrainError(f"{folder}: holds the export of level {level['name']!r}; remove it, or export elsewhere")
    kept = [each for each in kept if each.exists()]
    return [each for each in listed if (each / MANIFEST).exists() and not any(map(each.samefile, kept))]


def _outdated(folder: Path, shared: LayerSet, ours: set[Path]) -> set[Path]:
    outdated = outdated_by(shared.files.contents, folder)
    if torn := sorted(outdated - ours):
        raise TerrainError(
            f"nothing was written, since the shared layers would change and tear {', '.join(map(str, torn))}: "
            "export the level into a folder of its own"
        )
    return outdated
