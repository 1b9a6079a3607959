"""Put an export's files in place so that a failure leaves the previous export whole, and a kill can be told."""

import contextlib
import json
import os
import secrets
import shutil
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from ...base.lock import BusyError, locked, retried
from ...errors import TerrainError
from ..formats.manifest import (
    JOURNAL,
    DamagedManifestError,
    checksum,
    checksum_of,
    json_bytes,
    read_manifest,
    stays_inside,
)
from ..package import Files

# How long to wait for another export to the same folder.
PATIENCE_SECONDS = 30
# The lock, the journal and the staging folder.
_WORKING_FILES = ".terrain-splat-*"
# Engines pass over folders that start with a dot.
_STAGING = ".terrain-splat-staging-"
# Written only where missing, so that a team can add its own lines.
_GIT_ATTRIBUTES = {
    ".gitattributes": b"# The manifest holds checksums, so Git must not change line ends here.\n* -text\n"
}


def publish(folder: Path, files: Files, manifest_name: str, manifest: Mapping[str, object]) -> list[str]:
    """Write the files that differ, then the manifest with their checksums. Returns the names written."""
    wanted = _with_manifest(files, manifest_name, manifest)
    with _writing(folder):
        # An export that changes nothing needs no lock, so its folder is not touched and may be read-only.
        if _is_in_place(folder, files, wanted):
            return []
    with reserved(folder):
        return _update(folder, files, manifest_name, wanted)


@contextlib.contextmanager
def reserved(folder: Path) -> Iterator[None]:
    """Keep other exports out of `folder`."""
    with contextlib.ExitStack() as stack:
        try:
            with _writing(folder):
                stack.enter_context(locked(folder, PATIENCE_SECONDS))
        except BusyError:
            raise TerrainError(f"{folder}: another export is writing there; try again when it has ended") from None
        yield


def publish_locked(folder: Path, files: Files, manifest_name: str, manifest: Mapping[str, object]) -> list[str]:
    """As `publish`, for a caller that has reserved the folder."""
    return _update(folder, files, manifest_name, _with_manifest(files, manifest_name, manifest))


def _update(folder: Path, files: Files, manifest_name: str, wanted: dict[str, bytes]) -> list[str]:
    with _writing(folder):
        _remove_staging(folder)
        ours = _written_before(folder, manifest_name, wanted)
        changed = _missing_seeds(folder, files)
        changed |= {name: data for name, data in wanted.items() if not _holds(folder / name, data)}
        for name in changed:
            if os.path.lexists(folder / name) and (name not in ours or (folder / name).is_dir()):
                raise TerrainError(
                    f"{folder / name}: is in the way, and no export wrote it; move it or export elsewhere"
                )
        leftovers = _unaltered(folder, {name: listed for name, listed in ours.items() if name not in wanted})
        _check_replaceable(folder, [*changed, *leftovers])
        if changed:
            _swap_in(folder, changed, ours | json.loads(wanted[manifest_name])["files"] | {manifest_name: None})
        _remove(folder, leftovers)
        (folder / JOURNAL).unlink(missing_ok=True)
    return list(changed)


def withdraw(folder: Path, manifest_name: str) -> None:
    """Remove an export, but for files that someone has added or changed, and the folder if that empties it."""
    with reserved(folder), _writing(folder):
        _remove_staging(folder)
        if (folder / manifest_name).exists():
            # Only a manifest that can be read says which files are ours.
            read_manifest(folder / manifest_name)
        seeds = {name: checksum(data) for name, data in _GIT_ATTRIBUTES.items()}
        # The lists go last, so that a killed run can be repeated.
        names = [*_unaltered(folder, seeds | _written_before(folder, manifest_name, {})), manifest_name, JOURNAL]
        _check_replaceable(folder, names)
        _remove(folder, names)
    with contextlib.suppress(OSError):
        folder.rmdir()


@contextlib.contextmanager
def _writing(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise TerrainError(f"{folder}: cannot write the export: {error.strerror or error}") from None


def _with_manifest(files: Files, manifest_name: str, manifest: Mapping[str, object]) -> dict[str, bytes]:
    checksums = {name: checksum(data) for name, data in sorted(files.contents.items())}
    return files.contents | {manifest_name: json_bytes({**manifest, "files": checksums})}


def _missing_seeds(folder: Path, files: Files) -> dict[str, bytes]:
    return {name: data for name, data in (_GIT_ATTRIBUTES | files.seeds).items() if not (folder / name).exists()}


def _is_in_place(folder: Path, files: Files, wanted: dict[str, bytes]) -> bool:
    if any(folder.glob(_WORKING_FILES)) or _missing_seeds(folder, files):
        return False
    # The manifest first, as it differs whenever a file does.
    return all(_holds(folder / name, data) for name, data in reversed(wanted.items()))


def _written_before(folder: Path, manifest_name: str, wanted: dict[str, bytes]) -> dict[str, str | None]:
    """The files of earlier exports, finished or not, with their checksums where known."""
    ours: dict[str, str | None] = {}
    with contextlib.suppress(FileNotFoundError, ValueError, TypeError):
        ours |= json.loads((folder / JOURNAL).read_bytes())
    if (folder / manifest_name).exists():
        try:
            ours = read_manifest(folder / manifest_name)["files"] | ours | {manifest_name: None}
        except DamagedManifestError:
            ours = dict.fromkeys(wanted) | ours
    return {name: listed for name, listed in ours.items() if stays_inside(name)}


def _holds(path: Path, data: bytes) -> bool:
    return path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data


def _unaltered(folder: Path, checksums: dict[str, str | None]) -> list[str]:
    return [name for name, listed in checksums.items() if listed and checksum_of(folder / name) == listed]


def _check_replaceable(folder: Path, names: Sequence[str]) -> None:
    """Windows replaces no file that is read-only or open. Find that out before the first one has changed."""
    paths = [folder / name for name in names if (folder / name).exists()]
    if read_only := [path for path in paths if not os.access(path if os.name == "nt" else path.parent, os.W_OK)]:
        more = f", as are {len(read_only) - 1} more" if len(read_only) > 1 else ""
        raise TerrainError(f"{read_only[0]}: is read-only{more}; check the export's files out, or make them writable")
    for path in paths:
        try:
            # This changes nothing, and fails where replacing would.
            retried(partial(path.rename, path))
        except PermissionError:
            raise TerrainError(f"{path}: is open in another program, or protected; close it there") from None


def _swap_in(folder: Path, changed: dict[str, bytes], journal: dict[str, str | None]) -> None:
    ordered = {JOURNAL: json_bytes(journal), **changed}
    staging = folder / f"{_STAGING}{secrets.token_hex(4)}"
    try:
        staging.mkdir()
        for number, data in enumerate(ordered.values()):
            with (staging / str(number)).open("wb") as file:
                file.write(data)
                file.flush()
                # A full network disk, or a power cut, shows only now.
                os.fsync(file.fileno())
        for name in ordered:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
        for number, name in enumerate(ordered):
            retried(partial((staging / str(number)).replace, folder / name))
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def _remove_staging(folder: Path) -> None:
    """That of killed runs."""
    for stale in folder.glob(f"{_STAGING}*"):
        shutil.rmtree(stale, ignore_errors=True)


def _remove(folder: Path, names: Sequence[str]) -> None:
    for name in names:
        retried(partial((folder / name).unlink, missing_ok=True))
        for parent in Path(name).parents[:-1]:
            with contextlib.suppress(OSError):
                (folder / parent).rmdir()
