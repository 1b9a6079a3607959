"""Notice when an export is about to replace that of another terrain."""

from pathlib import Path

from ...errors import TerrainError
from ..formats.manifest import MANIFEST, read_manifest


def other_terrain_in(folder: Path, name: str) -> str:
    """The name of the terrain whose export the folder holds, unless that is `name`."""
    try:
        found = read_manifest(folder / MANIFEST).get("name", name)
    except TerrainError:
        return ""
    return "" if found == name else str(found)


def replacement_notes(folder: Path, name: str) -> list[str]:
    """Asked before exporting, and told after."""
    other = other_terrain_in(folder, name)
    return [f"terrain {name!r} replaced the export of terrain {other!r} in {folder}"] if other else []
