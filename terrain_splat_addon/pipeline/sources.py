"""Find sources and finished exports in folders."""

import contextlib
import os
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..errors import TerrainError
from ..export.formats.manifest import JOURNAL, LEVEL_MANIFEST, MANIFEST, SHARED_FOLDER, read_manifest
from ..export.level.listing import holds_level
from ..export.level.run import Stored
from ..terrain.recipe.parse import LIBRARY_KEYS


@dataclass(frozen=True)
class Source:
    path: Path
    # A .blend that was only found in a folder need not hold a terrain.
    named: bool = True
    # One of its terrains, where a job has read that already, and the files that it took.
    stored: Stored | None = None
    inputs: frozenset[Path] = frozenset()

    @property
    def is_blend(self) -> bool:
        return self.path.suffix.lower() == ".blend"

    def check(self) -> None:
        if self.path.is_dir():
            raise TerrainError(f"{self.path}: holds no recipe or .blend")
        if not self.path.is_file():
            raise TerrainError(f"{self.path}: there is no such file or folder")
        if not self.is_blend and self.path.suffix.lower() != ".toml":
            raise TerrainError(f"{self.path}: is neither a recipe (.toml) nor a .blend")


def find_sources(paths: Sequence[Path]) -> list[Source]:
    """Each file once, in the order given, and a folder's in the order of their names. An empty folder stays in."""
    found: dict[str, Source] = {}
    for path in paths:
        files = (folder / name for folder, names in _walk(path) for name in names)
        exported = _exported_files(path)
        inside = [Source(file, named=False) for file in files if file not in exported and _is_source(file)]
        for source in inside or [Source(path)]:
            found.setdefault(os.path.realpath(source.path), source)
    return list(found.values())


def find_exports(path: Path) -> list[Path]:
    if path.name == MANIFEST:
        return [path.parent]
    if path.name == LEVEL_MANIFEST:
        return find_exports(path.parent)
    return [
        folder
        for folder, names in _walk(path)
        if MANIFEST in names or (JOURNAL in names and folder.name != SHARED_FOLDER)
    ]


def find_levels(path: Path) -> list[Path]:
    if path.name == LEVEL_MANIFEST:
        return [path.parent]
    # A damaged list counts, where the shared layers show that it is ours.
    found = (folder for folder, names in _walk(path) if LEVEL_MANIFEST in names)
    return [folder for folder in found if holds_level(folder) or (folder / SHARED_FOLDER).is_dir()]


def _exported_files(root: Path) -> set[Path]:
    """A classic export holds a recipe, which is not a source of the folder that the export lies in."""
    files: set[Path] = set()
    for folder in find_exports(root):
        with contextlib.suppress(TerrainError):
            files |= {folder / name for name in read_manifest(folder / MANIFEST)["files"]}
    return files


def _walk(root: Path) -> Iterator[tuple[Path, list[str]]]:
    """Each folder once. Links are followed, but not upwards, where they would take in the root's neighbours."""
    seen = {Path(os.path.realpath(root))}
    for folder, folders, names in os.walk(root, followlinks=True):
        above = {Path(os.path.realpath(parent)) for parent in Path(folder).parents}
        above.update(Path(os.path.realpath(folder)).parents)
        visible = sorted(name for name in folders if not name.startswith("."))
        folders.clear()
        for name in visible:
            if (real := Path(os.path.realpath(Path(folder, name)))) not in seen and real not in above:
                seen.add(real)
                folders.append(name)
        yield Path(folder), sorted(names)


def _is_source(path: Path) -> bool:
    if path.name.startswith(".") or path.suffix.lower() not in (".blend", ".toml"):
        return False
    if path.suffix.lower() == ".blend" or path.stem.lower() == "recipe":
        return True
    try:
        keys = tomllib.loads(path.read_text("utf-8-sig")).keys()
    except (OSError, ValueError, RecursionError):
        # It may be a broken recipe, which must be reported.
        return True
    return bool({"layer", "size", "heightmap"} & keys and keys - LIBRARY_KEYS)
