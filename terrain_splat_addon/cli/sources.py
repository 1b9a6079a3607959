"""The files that a command exports, and how it finds them and finished exports in folders."""

import contextlib
import importlib.util
import os
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any, ClassVar

from ..base.progress import Progress
from ..base.worker.process import Job
from ..errors import TerrainError
from ..export.formats.manifest import JOURNAL, LEVEL_MANIFEST, MANIFEST, SHARED_FOLDER, read_manifest
from ..export.level.listing import LevelListing
from ..export.output.folders import holds_level
from ..pipeline.plan import Entry
from ..pipeline.runners import Runner
from ..pipeline.sources import LevelReading, Source, Stored
from ..terrain.recipe.load import snapshot_recipe
from ..terrain.recipe.parse import LIBRARY_KEYS, parse_recipe
from ..terrain.recipe.tiled import TiledImport
from ..terrain.snapshot import TerrainSnapshot


@dataclass(frozen=True)
class Recipe(Source):
    path: Path

    @property
    def size(self) -> int:
        try:
            recipe = parse_recipe(self.path)
            maps = recipe.heightmap, recipe.id_map, *recipe.splatmaps, *recipe.masks.values()
            return sum(each.path.stat().st_size for each in maps if each)
        except (TerrainError, OSError):
            # Its job reports the fault.
            return 0

    def load(self, name: str, overrides: Mapping[str, Any]) -> TerrainSnapshot:
        return snapshot_recipe(parse_recipe(self.path))

    def terrains(self, progress: Progress) -> dict[str, LevelListing | None]:
        if self.path.is_dir():
            raise TerrainError(f"{self.path}: holds no recipe or .blend")
        if not self.path.is_file():
            raise TerrainError(f"{self.path}: there is no such file or folder")
        if self.path.suffix.lower() != ".toml":
            raise TerrainError(f"{self.path}: is neither a recipe (.toml) nor a .blend")
        return {parse_recipe(self.path).spec.name: None}


@dataclass(frozen=True)
class BlendFile(Source):
    needs_blender: ClassVar[bool] = True
    path: Path
    # A file that was only found in a folder need not hold a terrain.
    named: bool = True

    @property
    def size(self) -> int:
        return self.path.stat().st_size if self.path.exists() else 0

    def load(self, name: str, overrides: Mapping[str, Any]) -> TerrainSnapshot:
        return _blend_files(self.path).snapshot_blend(self.path, name, overrides)

    def read_level(self, reading: LevelReading, progress: Progress) -> dict[str, Stored | TerrainError]:
        return _blend_files(self.path).read_level(self.path, reading, progress)

    def terrains(self, progress: Progress) -> dict[str, LevelListing | None]:
        progress.step(0, 1, "Looking for terrains")
        names = _blend_files(self.path).terrain_names(self.path)
        if self.named and not names:
            raise TerrainError(f"{self.path}: has no terrain of its own in any scene")
        return names


def _blend_files(path: Path) -> ModuleType:
    """Blender is imported only for a .blend, so that recipes export without it."""
    if not importlib.util.find_spec("bpy"):
        raise TerrainError(f"{path}: a .blend needs Blender; install this package with its `blender` extra")
    from ..blender.export import blend_files

    return blend_files


def save_as_blend(source: Path | TiledImport, blend: Path, textures: str, progress: Progress) -> list[str]:
    progress.step(0, 1, "Importing")
    return _blend_files(blend).write_blend(source, blend, textures)


def find_terrains(sources: Sequence[Recipe | BlendFile], runner: Runner) -> list[Entry]:
    """Return an entry for each terrain, and one with its error for each source that cannot be listed."""
    jobs = {source: Job(str(source.path), source.terrains, source.needs_blender) for source in sources}
    found = {source: job.run(Progress().show) for source, job in jobs.items() if not job.needs_blender}
    blends = [source for source in sources if source.needs_blender]
    found |= {blends[position]: outcome for position, outcome in runner.run([jobs[source] for source in blends])}
    entries = []
    for source in sources:
        if isinstance(terrains := found[source], TerrainError):
            entries.append(Entry(source, error=str(terrains)))
        else:
            entries += [Entry(source, name, level) for name, level in terrains.items()]
    if not entries:
        raise TerrainError(f"no terrain is in {', '.join(str(source.path) for source in sources)}")
    return entries


def _source_at(path: Path, *, named: bool) -> Recipe | BlendFile:
    return BlendFile(path, named) if path.suffix.lower() == ".blend" and path.is_file() else Recipe(path)


def find_sources(paths: Sequence[Path]) -> list[Recipe | BlendFile]:
    """Return each file once, in the order given, and a folder's by name. An empty folder stays in."""
    found: dict[str, Recipe | BlendFile] = {}
    for path in paths:
        files = (folder / name for folder, names in _walk(path) for name in names)
        exported = _exported_files(path)
        inside = [_source_at(file, named=False) for file in files if file not in exported and _is_source(file)]
        for source in inside or [_source_at(path, named=True)]:
            found.setdefault(os.path.realpath(source.path), source)
    return list(found.values())


def find_exports(path: Path) -> list[Path]:
    if path.name == MANIFEST:
        return [path.parent]
    if path.name == LEVEL_MANIFEST:
        return find_exports(path.parent)
    return [folder for folder, names in _walk(path) if MANIFEST in names or JOURNAL in names]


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
    """Yield each folder once. Links are followed, but not upwards, where they would take in the root's neighbours."""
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
