"""Stage the files of exports that differ from those on disk, and then put them all in place at once."""

import contextlib
import json
import os
import secrets
from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import NamedTuple

from ...base.lock import LOCK, BusyError, locked
from ...errors import TerrainError
from ..formats.manifest import (
    LEVEL_MANIFEST,
    MANIFEST,
    DamagedManifestError,
    checksum,
    checksum_of,
    json_bytes,
    read_manifest,
    stays_inside,
)
from ..formats.upgrade import current_format
from ..package import Files
from .folders import Export, other_terrain_in
from .renames import STAGING, Rename, leftovers, recover, rename_all, write_durably

# This is how long to wait for another export to the same folder.
PATIENCE_SECONDS = 30
# This is a seed, so that a team can add its own lines.
_GIT_ATTRIBUTES = {
    ".gitattributes": b"# The manifest holds checksums, so Git must not change line ends here.\n* -text\n"
}


class Staging(NamedTuple):
    """New files wait here. Any process that sees `root` may stage into it, and the one that reserved it commits."""

    root: Path
    folder: Path

    def folder_of(self, export: Export) -> Path:
        return self.folder / checksum(os.fsencode(export.path))[:16]

    def manifest_of(self, export: Export) -> Path:
        """Return the manifest that the export will have after the commit."""
        staged = self.folder_of(export) / export.manifest
        return staged if staged.exists() else export.path

    def add(self, export: Export, files: Files, manifest: Mapping[str, object]) -> list[str]:
        """Stage the files that differ, and return their names."""
        with _writing(export.folder):
            contents = _with_manifest(export, files, manifest)
            if changed := _changed(export, files, contents):
                for name, data in (changed | {export.manifest: contents[export.manifest]}).items():
                    write_durably(self.folder_of(export) / name, data)
        return list(changed)

    def commit(self, written: Sequence[Export], removed: Sequence[Export] = ()) -> dict[Export, list[str]]:
        """Put the staged exports in place, and remove others. Return what a user must be told of each."""
        renames: list[Rename] = []
        warnings: dict[Export, list[str]] = {}
        with _writing(self.root):
            for export in [*(each for each in written if self.folder_of(each).exists()), *removed]:
                change = _Change(export, self.folder_of(export), removed)
                renames += change.renames
                warnings[export] = change.warnings
            if renames:
                rename_all(self.root, self.folder, renames)
        return warnings


@contextlib.contextmanager
def reserved(root: Path, *, wait: bool = True) -> Iterator[Staging]:
    """Keep other exports out of `root`. What has not been committed by the end is thrown away."""
    with contextlib.ExitStack() as stack:
        try:
            with _writing(root):
                stack.enter_context(locked(root, PATIENCE_SECONDS if wait else 0))
                recover(root)
        except BusyError:
            raise TerrainError(f"{root}: another export is writing there; try again when it has ended") from None
        try:
            yield Staging(root, root / f"{STAGING}{secrets.token_hex(4)}")
        finally:
            with _writing(root):
                recover(root)


def publish(export: Export, files: Files, manifest: Mapping[str, object]) -> tuple[list[str], list[str]]:
    """Stage and commit an export that stands alone. Return the names written, and what a user must be told."""
    with _writing(export.folder):
        # An export that changes nothing needs no lock, so its folder is not touched and may be read-only.
        is_tidy = not leftovers(export.folder) and not (export.folder / LOCK).exists()
        if is_tidy and not _changed(export, files, _with_manifest(export, files, manifest)):
            return [], []
    with reserved(export.folder) as staging:
        written = staging.add(export, files, manifest)
        return written, staging.commit([export]).get(export, [])


@contextlib.contextmanager
def _writing(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise TerrainError(f"{folder}: cannot write the export: {error.strerror or error}") from None


def _with_manifest(export: Export, files: Files, manifest: Mapping[str, object]) -> dict[str, bytes]:
    listed = {"format": current_format(export.manifest), **manifest}
    for key, contents in ("seeds", _GIT_ATTRIBUTES | files.seeds), ("files", files.contents):
        listed[key] = {name: checksum(data) for name, data in sorted(contents.items())}
    return files.contents | {export.manifest: json_bytes(listed | {"checksum": checksum(json_bytes(listed))})}


def _changed(export: Export, files: Files, contents: dict[str, bytes]) -> dict[str, bytes]:
    seeds = {
        name: data for name, data in (_GIT_ATTRIBUTES | files.seeds).items() if not (export.folder / name).exists()
    }
    return seeds | {name: data for name, data in contents.items() if not _holds(export.folder / name, data)}


def _holds(path: Path, data: bytes) -> bool:
    return path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data


class _Change:
    """These renames replace one export with a staged one, or remove it. They lose no file that anyone edited."""

    def __init__(self, export: Export, staged: Path, removed: Sequence[Export]) -> None:
        self.renames: list[Rename] = []
        self.warnings: list[str] = []
        self._export = export
        self._staged = staged
        self._trash = staged.with_suffix(".old")
        new = {} if export in removed else read_manifest(staged / export.manifest)
        wanted = {**new["seeds"], **new["files"], export.manifest: None} if new else {}
        try:
            self._old = _written_by(export)
        except DamagedManifestError:
            if not new:
                raise
            self._old = dict.fromkeys(wanted, "")
        if new and export.manifest == MANIFEST and (other := other_terrain_in(export.folder, new["name"])):
            self.warnings.append(f"terrain {new['name']!r} replaced the export of terrain {other!r} in {export.folder}")
        for name, listed in wanted.items():
            if name not in new["seeds"] or not (export.folder / name).exists():
                self._replace(name, listed)
        # A level's list and a terrain's export may lie in one folder, and have files in common.
        for beside in Export(export.folder, MANIFEST), Export(export.folder, LEVEL_MANIFEST):
            with contextlib.suppress(TerrainError):
                wanted |= _written_by(beside) if beside != export and beside not in removed else {}
        for name in self._old:
            if name not in wanted and (export.folder / name).is_file():
                self._remove(name)

    def _replace(self, name: str, listed: str | None) -> None:
        source = self._staged / name
        target = self._export.folder / name
        if not source.exists():
            if checksum_of(target) != listed:
                raise TerrainError(f"{target}: changed while the export ran; export again")
            return
        if os.path.lexists(target):
            data = source.read_bytes()
            if _holds(target, data):
                return
            if name not in self._old or not target.is_file():
                raise TerrainError(f"{target}: is in the way, and no export wrote it; move it or export elsewhere")
            if self._was_edited(name) and not _is_cut_short(target.read_bytes(), data):
                self._set_aside(target)
        self.renames.append((source, target))

    def _remove(self, name: str) -> None:
        path = self._export.folder / name
        if not self._was_edited(name):
            self.renames.append((path, self._trash / name))
        elif name == self._export.manifest:
            self._set_aside(path)
        else:
            self.warnings.append(f"{path} is no longer part of the export, and was kept since it has been edited")

    def _was_edited(self, name: str) -> bool:
        """Line ends that Git has converted are no edit."""
        data = (self._export.folder / name).read_bytes()
        return self._old[name] != checksum(data) and self._old[name] != checksum(data.replace(b"\r\n", b"\n"))

    def _set_aside(self, path: Path) -> None:
        names = (path.with_name(f"{path.name}.edited{number if number > 1 else ''}") for number in count(1))
        aside = next(name for name in names if not os.path.lexists(name))
        self.renames.append((path, aside))
        self.warnings.append(f"{path} had been edited; the edited file is now {aside.name}")


def _is_cut_short(found: bytes, whole: bytes) -> bool:
    """Tell damage from an edit that removed the last lines."""
    return whole.startswith(found) and not found.endswith(b"\n")


def _written_by(export: Export) -> dict[str, str]:
    """Return the checksum that each of its files had when it was exported, with the manifest's own last."""
    if not export.path.exists():
        return {}
    manifest = read_manifest(export.path)
    data = export.path.read_bytes()
    content = json.loads(data)
    stated = content.pop("checksum", None)
    own = checksum(data) if stated in (None, checksum(json_bytes(content))) else ""
    listed = manifest.get("seeds", {}) | manifest["files"] | {export.manifest: own}
    return {name: each for name, each in listed.items() if stays_inside(name)}
