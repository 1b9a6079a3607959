"""The folders of a batch: their names, and which of them hold an export."""

import contextlib
import re
import unicodedata
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from ...errors import TerrainError
from ..formats.manifest import (
    LEVEL_MANIFEST,
    MANIFEST,
    SHARED_FOLDER,
    SHARED_MANIFEST,
    DamagedManifestError,
    checksum,
    read_manifest,
)

_FORBIDDEN = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*]')
# Windows keeps these for devices, whatever follows the dot.
_DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", re.IGNORECASE)
# Unity imports nothing from these.
_HIDDEN_FROM_UNITY = re.compile(r"cvs|streamingassets|.*(~|\.tmp)", re.IGNORECASE)
_LONGEST = 120


class Export(NamedTuple):
    """An export is one manifest with the files that it lists. It is of a terrain, a level or shared layers."""

    folder: Path
    manifest: str = MANIFEST

    @property
    def path(self) -> Path:
        return self.folder / self.manifest


def folder_name(terrain: str) -> str:
    """Return the name of one folder that engines read, valid on Windows, macOS and Linux alike."""
    name = _FORBIDDEN.sub("_", unicodedata.normalize("NFC", terrain))
    name = name.encode()[:_LONGEST].decode(errors="ignore").strip(". ") or "terrain"
    if _HIDDEN_FROM_UNITY.fullmatch(name):
        name += "_"
    return f"_{name}" if _DEVICES.match(name) else name


def holds_export(folder: Path) -> bool:
    """Tell whether it holds a terrain's export, whole or torn. Another program's terrain.json does not count."""
    try:
        return (folder / MANIFEST).is_file() and bool(read_manifest(folder / MANIFEST))
    except DamagedManifestError:
        return (folder / "report.json").is_file()
    except (TerrainError, OSError):
        return False


def holds_level(folder: Path) -> bool:
    """Another program's level.json does not count."""
    try:
        return (folder / LEVEL_MANIFEST).is_file() and "terrains" in read_manifest(folder / LEVEL_MANIFEST)
    except (TerrainError, OSError):
        return False


def other_terrain_in(folder: Path, name: str) -> str:
    """Return the name of the terrain whose export the folder holds, unless that is `name`."""
    try:
        found = read_manifest(folder / MANIFEST).get("name", name)
    except TerrainError:
        return ""
    return "" if found == name else str(found)


def export_folders(out: Path) -> list[Path]:
    """Return the folders of terrains that lie directly in `out`."""
    return [folder for folder in sorted(out.glob("[!.]*")) if holds_export(folder)]


def exports_in(out: Path) -> list[Export]:
    """Return all that a batch may have written to `out`: terrains, levels and shared layers. Links are left out."""

    def inside(folder: Path) -> list[Path]:
        return [path for path in sorted(folder.glob("[!.]*")) if path.is_dir() and not path.is_symlink()]

    found = []
    for folder in out, *inside(out), *(path for level in inside(out) if holds_level(level) for path in inside(level)):
        if holds_level(folder):
            found.append(Export(folder, LEVEL_MANIFEST))
        if holds_export(folder):
            found.append(Export(folder, MANIFEST))
        if folder.name == SHARED_FOLDER and (folder / SHARED_MANIFEST).is_file():
            found.append(Export(folder, SHARED_MANIFEST))
    return found


def users_of_shared_layers(out: Path) -> dict[Path, dict[str, str]]:
    """Return the folder of each export that uses shared arrays, with the checksums that it expects."""
    users = {}
    for folder in export_folders(out):
        with contextlib.suppress(TerrainError):
            if expected := read_manifest(folder / MANIFEST).get("shared_files"):
                users[folder] = expected
    return users


def outdated_by(arrays: Mapping[str, bytes], out: Path) -> set[Path]:
    """Return the exports that these shared files would tear."""
    offered = {f"../{SHARED_FOLDER}/{name}": checksum(data) for name, data in arrays.items()}
    return {folder for folder, expected in users_of_shared_layers(out).items() if expected.items() - offered.items()}
