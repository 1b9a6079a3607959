"""The folders of a batch: their names, and which of them hold an export."""

import contextlib
import os
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from ...errors import TerrainError
from ..formats.manifest import JOURNAL, MANIFEST, SHARED_FOLDER, DamagedManifestError, checksum, read_manifest

_FORBIDDEN = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*]')
# Windows keeps these for devices, whatever follows the dot.
_DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", re.IGNORECASE)
_LONGEST = 120


def folder_name(terrain: str) -> str:
    """One visible folder, valid on Windows, macOS and Linux alike."""
    name = _FORBIDDEN.sub("_", unicodedata.normalize("NFC", terrain))
    name = name.encode()[:_LONGEST].decode(errors="ignore").strip(". ") or "terrain"
    return f"_{name}" if _DEVICES.match(name) else name


def refuse_clashes(users: Iterable[tuple[str, str]], reserved: Mapping[str, str]) -> None:
    """`users` are names, each with what a message calls its owner. So are the `reserved` folders."""
    taken = dict(reserved)
    for name, user in users:
        if (other := taken.setdefault(folder_name(name).casefold(), user)) != user:
            raise TerrainError(f"{other} and {user} would both go into the folder {folder_name(name)!r}; rename one")


def holds_export(folder: Path) -> bool:
    """Whole or torn. Another program's terrain.json does not count."""
    if os.path.lexists(folder / JOURNAL) and folder.name != SHARED_FOLDER:
        return True
    try:
        return (folder / MANIFEST).is_file() and bool(read_manifest(folder / MANIFEST))
    except DamagedManifestError:
        return (folder / "report.json").is_file()
    except (TerrainError, OSError):
        return False


def export_folders(out: Path) -> list[Path]:
    """Those directly in `out`."""
    return [folder for folder in sorted(out.glob("[!.]*")) if holds_export(folder)]


def users_of_shared_layers(out: Path) -> dict[Path, dict[str, str]]:
    """The folder of each export that uses shared arrays, with the checksums that it expects."""
    users = {}
    for folder in export_folders(out):
        with contextlib.suppress(TerrainError):
            if expected := read_manifest(folder / MANIFEST).get("shared_files"):
                users[folder] = expected
    return users


def outdated_by(arrays: Mapping[str, bytes], out: Path) -> set[Path]:
    """The exports that these shared files would tear."""
    offered = {f"../{SHARED_FOLDER}/{name}": checksum(data) for name, data in arrays.items()}
    return {folder for folder, expected in users_of_shared_layers(out).items() if expected.items() - offered.items()}


def other_exports(out: Path, wanted: Sequence[Path]) -> list[Path]:
    """The exports in `out` or directly below it that are none of `wanted`, whose names may differ in case."""
    exports = [folder for folder in export_folders(out) if not folder.is_symlink()]
    if holds_export(out):
        exports.insert(0, out)
    existing = [folder for folder in wanted if folder.exists()]
    return [folder for folder in exports if not any(map(folder.samefile, existing))]
