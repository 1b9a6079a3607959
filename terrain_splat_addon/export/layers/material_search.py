"""Finding the materials in files, folders and zips, with an account of every picture that makes no layer."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from ...errors import TerrainError
from ...pictures.images import archive
from ...pictures.images.read import SUFFIXES
from .map_names import parse_name
from .naming import MaterialFiles, recognise_with_strays

# A search that meets more files and folders than this was begun in the wrong place.
MAX_ENTRIES = 20_000
_PREVIEW_FOLDERS = {"preview", "previews", "thumbs", "thumbnails"}
_UNREADABLE_SUFFIXES = (
    *(".avif", ".heic", ".jxl", ".jp2", ".gif", ".hdr", ".ktx", ".ktx2", ".astc", ".pvr", ".tx"),
    *(".xcf", ".kra", ".sbsar", ".rar", ".7z", archive.SUFFIX),
)


class FoundMaterials(NamedTuple):
    # They are sorted by name.
    materials: list[MaterialFiles]
    # These pictures belong to no material, or cannot be read.
    strays: list[Path]
    # These belong to a material, but a layer has no use for them: previews, occlusion, a second normal map.
    spare: list[Path]


def materials_in(paths: Iterable[Path]) -> FoundMaterials:
    """A folder or a zip stands for all the pictures within it, at any depth."""
    paths = list(paths)
    files = sorted({file for path in paths for file in _files_of(path)})
    pictures = [file for file in files if file.suffix.lower() in SUFFIXES]
    previews = {file for file in pictures if file.parent.name.lower() in _PREVIEW_FOLDERS and file not in paths}
    recognised, strays = recognise_with_strays(file for file in pictures if file not in previews)
    materials = [each for each in recognised if not _is_loose(each, recognised, paths)]
    unreadable = [file for file in files if file.suffix.lower() in _UNREADABLE_SUFFIXES]
    if not materials:
        hint = f"; {unreadable[0].name} is in a format that cannot be read" if unreadable else ""
        raise TerrainError(f"{', '.join(map(str, paths))}: found no colour, normal, height or roughness picture{hint}")
    used = {file for each in materials for file in each.files}
    homes = {file.parent for file in used}
    unused = [file for file in pictures if file not in used]
    spare = {file for file in unused if file in previews or (file.parent in homes and file not in strays)}
    spare -= {file for each in recognised for file in each.files}
    return FoundMaterials(materials, sorted({*unused, *unreadable} - spare), sorted(spare))


def _is_loose(material: MaterialFiles, others: list[MaterialFiles], chosen: list[Path]) -> bool:
    """Whether it is only a picture beside the folders of real materials, such as a heightmap or a contact sheet."""
    first = material.files[0]
    if first in chosen or (material.albedo and (len(material.files) > 1 or parse_name(first.stem).words)):
        return False
    below = [other for other in others if other.albedo and first.parent in other.albedo.parent.parents]
    return any(not material.albedo or len(other.files) > 1 for other in below)


def _files_of(path: Path) -> Iterator[Path]:
    if not path.exists() and not archive.archive_of(path):
        raise TerrainError(f"{path}: there is no such file or folder")
    for file in _files_below(path) if path.is_dir() else [path]:
        if not archive.is_archive(file):
            yield file
        # A zip beside the folder that it was unpacked into would give every layer twice.
        elif file == path or not file.with_suffix("").is_dir():
            members = archive.member_paths(file)
            yield from (each for each in members if not any(map(_is_hidden, each.relative_to(file).parts)))


def _files_below(folder: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise TerrainError(f"{error.filename}: cannot list the folder: {error.strerror}")

    entries = 0
    visited = set()
    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        # Links may form a loop.
        if (real := os.path.realpath(parent)) in visited:
            folders.clear()
            continue
        visited.add(real)
        entries += len(folders) + len(names)
        if entries > MAX_ENTRIES:
            raise TerrainError(f"{folder}: it holds over {MAX_ENTRIES:,} files; choose the folder of the materials")
        folders[:] = sorted(name for name in folders if not _is_hidden(name))
        yield from (Path(parent, name) for name in names if not _is_hidden(name))


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or name == "__MACOSX"
