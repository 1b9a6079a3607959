"""Carry out many renames in a folder as one change, so that a kill leaves all of them done or none."""

import contextlib
import ctypes
import json
import os
import shutil
import sys
from collections.abc import Sequence
from functools import partial
from itertools import islice
from pathlib import Path

from ...base.lock import retried
from ...errors import TerrainError
from ..formats.manifest import JOURNAL, checksum, json_bytes, stays_inside

# A rename is a source and a target.
Rename = tuple[Path, Path]

# Engines pass over names that start with a dot.
STAGING = ".terrain-splat-staging-"
# A folder with more files than this takes too long to mirror.
_MOST_FILES = 50_000
_AT_FDCWD = -100
_EXCHANGE = 2


def rename_all(root: Path, staging: Path, renames: Sequence[Rename]) -> None:
    """The caller holds the lock on `root`. Where the system cannot exchange folders, a journal records the renames."""
    _check_possible(root, renames)
    relative = [(source.relative_to(root), target.relative_to(root)) for source, target in renames]
    if not _renamed_behind_mirror(root.resolve(), relative):
        write_durably(staging / JOURNAL, json_bytes([[path.as_posix() for path in pair] for pair in relative]))
        (staging / JOURNAL).replace(root / JOURNAL)
        recover(root)


def recover(root: Path) -> None:
    """Finish the renames of a run that was killed, and remove what it left. The caller holds the lock."""
    with contextlib.suppress(FileNotFoundError, ValueError, TypeError):
        listed = json.loads((root / JOURNAL).read_bytes())
        _rename(root, [(Path(old), Path(new)) for old, new in listed if stays_inside(old) and stays_inside(new)])
    (root / JOURNAL).unlink(missing_ok=True)
    for folder in leftovers(root):
        shutil.rmtree(folder, ignore_errors=True)


def leftovers(root: Path) -> list[Path]:
    """Return the working files and folders that an export to `root` has now, or left when it was killed."""
    return [path for path in (*root.glob(f"{STAGING}*"), root / JOURNAL, _mirror_of(root)) if path.exists()]


def write_durably(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.write(data)
        file.flush()
        # A full network disk, or a power cut, shows only now.
        os.fsync(file.fileno())


def _check_possible(root: Path, renames: Sequence[Rename]) -> None:
    """Windows replaces no file that is read-only or open. Find such faults before the first file has changed."""
    paths = [path for pair in renames for path in pair if not _is_staged(path.relative_to(root))]
    for path in paths:
        parent = next(parent for parent in path.parents if os.path.lexists(parent))
        if not parent.is_dir() or parent.stat().st_dev != root.stat().st_dev:
            raise TerrainError(f"{parent}: is not a folder on the same disk as {root}; move it or export elsewhere")
    paths = [path for path in dict.fromkeys(paths) if path.exists()]
    if read_only := [path for path in paths if not os.access(path if os.name == "nt" else path.parent, os.W_OK)]:
        more = f", as are {len(read_only) - 1} more" if len(read_only) > 1 else ""
        raise TerrainError(f"{read_only[0]}: is read-only{more}; check the export's files out, or make them writable")
    for path in paths:
        try:
            # This changes nothing, and fails where replacing would.
            retried(partial(path.rename, path))
        except PermissionError:
            raise TerrainError(f"{path}: is open in another program, or protected; close it there") from None


def _is_staged(relative: Path) -> bool:
    return relative.parts[0].startswith(STAGING)


def _rename(root: Path, renames: Sequence[Rename]) -> None:
    """This can be repeated: it skips the renames that are done."""
    for source, target in renames:
        if os.path.lexists(root / source) and (_is_staged(source) or not os.path.lexists(root / target)):
            (root / target).parent.mkdir(parents=True, exist_ok=True)
            retried(partial((root / source).replace, root / target))
    for parent in sorted({parent for source, _ in renames for parent in source.parents[:-1]}, reverse=True):
        with contextlib.suppress(OSError):
            (root / parent).rmdir()


def _mirror_of(root: Path) -> Path:
    root = root.resolve()
    return root.parent / f".terrain-splat-mirror-{checksum(os.fsencode(root.name))[:12]}"


def _renamed_behind_mirror(root: Path, renames: Sequence[Rename]) -> bool:
    """Show a mirror of hard links in the folder's place while the folder itself changes. Return whether that worked.

    The folder comes back afterwards, so programs that watch it or run in it keep their hold on it.
    """
    if sys.platform == "win32" or any(islice(root.rglob("*"), _MOST_FILES, None)):
        return False
    aside = _mirror_of(root)
    try:
        try:
            shutil.copytree(root, aside, symlinks=True, copy_function=os.link)
            mirrored = _files_in(aside)
            _exchange(root, aside)
        except (OSError, AttributeError):
            return False
        _rename(aside, renames)
        _exchange(root, aside)
        # Another program may have saved a file into the mirror meanwhile.
        for name, _ in _files_in(aside) - mirrored:
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (aside / name).replace(root / name)
        return True
    finally:
        shutil.rmtree(aside, ignore_errors=True)


def _files_in(folder: Path) -> set[tuple[Path, int]]:
    return {(path.relative_to(folder), path.lstat().st_ino) for path in folder.rglob("*") if path.is_file()}


def _exchange(one: Path, other: Path) -> None:
    """Swap two folders in one step. A C library that lacks the call raises AttributeError."""
    library = ctypes.CDLL(None, use_errno=True)
    if sys.platform == "darwin":
        failed = library.renamex_np(bytes(one), bytes(other), _EXCHANGE)
    else:
        failed = library.renameat2(_AT_FDCWD, bytes(one), _AT_FDCWD, bytes(other), _EXCHANGE)
    if failed:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
