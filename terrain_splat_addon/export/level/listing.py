"""level.json, which lists a level's exports, and the engine's files that place them."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...base.digest import digest_of
from ...errors import TerrainError
from ...terrain.ground.edges import SIDES
from ...terrain.level.place import GridPosition
from ..control.solution import Solution
from ..engines import ENGINES
from ..formats.manifest import LEVEL_MANIFEST, MANIFEST, SHARED_FOLDER, checksum_of, read_manifest, stays_inside
from ..formats.upgrade import current_format
from ..output.folders import folder_name
from ..output.publish import publish
from ..package import Files

# No terrain may go into these.
LEVEL_FOLDERS = {SHARED_FOLDER: "the shared layers", "three": "the level's loader"}


class LevelListing(NamedTuple):
    name: str
    # Each terrain's name and its (row, column), row by row.
    members: tuple[tuple[str, GridPosition], ...]

    def entries(self) -> list[dict[str, Any]]:
        return [
            {"name": name, "folder": folder_name(name), "column": column, "row": row}
            for name, (row, column) in self.members
        ]


def border_digests(solution: Solution) -> dict[str, str]:
    """Of what the control maps show along each side. Neighbours that meet have the same."""
    digests = {}
    for side in SIDES:
        parts: list[object] = []
        for mip in solution.mips:
            cells, weights = side.line(mip.layers[:-1, :-1]), side.line(mip.weights)
            parts += [weights, np.where(weights[:-1] | weights[1:], cells, 0).astype("<u2")]
        digests[side.name] = digest_of(parts)
    return digests


def publish_level(folder: Path, listing: LevelListing) -> list[str]:
    """Once every member's export is in `folder`. Returns the names written."""
    entries = listing.entries()
    name = _members(folder, entries)[0]["engine"]
    files = Files(ENGINES[name].container)
    ENGINES[name].add_level_files(files, listing.name, [entry["folder"] for entry in entries])
    manifest = {"format": current_format(LEVEL_MANIFEST), "name": listing.name, "engine": name, "terrains": entries}
    return publish(folder, files, LEVEL_MANIFEST, manifest)


def read_level(folder: Path) -> dict[str, Any]:
    path = folder / LEVEL_MANIFEST
    level = read_manifest(path)
    entries = level.get("terrains")
    if not isinstance(entries, list) or not entries or not all(map(_is_entry, entries)):
        raise TerrainError(f"{path}: its list of terrains is damaged; export again to mend it")
    return level


def holds_level(folder: Path) -> bool:
    """Another program's level.json does not count."""
    try:
        return "terrains" in read_manifest(folder / LEVEL_MANIFEST)
    except TerrainError:
        return False


def verify_level(folder: Path) -> dict[str, Any]:
    """The list of a level whose own files are whole and whose terrains meet. Each terrain's files are not read."""
    level = read_level(folder)
    if faults := [name for name, listed in level["files"].items() if checksum_of(folder / name) != listed]:
        raise TerrainError(f"{folder}: the level's {', '.join(faults)} is missing or altered; export again to mend it")
    _members(folder, level["terrains"])
    return level


def _is_entry(entry: object) -> bool:
    kinds = {"name": str, "folder": str, "column": int, "row": int}
    typed = isinstance(entry, dict) and all(isinstance(entry.get(key), kind) for key, kind in kinds.items())
    return typed and isinstance(entry, dict) and stays_inside(entry["folder"])


def _members(folder: Path, entries: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Their manifests, unless one is missing or does not meet its neighbour."""
    if missing := [repr(entry["name"]) for entry in entries if not (folder / entry["folder"] / MANIFEST).exists()]:
        raise TerrainError(f"{folder}: the level has no export of {', '.join(missing)}; export the whole level")
    found = {(each["row"], each["column"]): read_manifest(folder / each["folder"] / MANIFEST) for each in entries}
    for (row, column), one in found.items():
        for step, ours, theirs in ((row, column + 1), "east", "west"), ((row + 1, column), "south", "north"):
            if (other := found.get(step)) is None:
                continue
            border = one.get("borders", {}).get(ours)
            if not border or border != other.get("borders", {}).get(theirs) or one["engine"] != other["engine"]:
                raise TerrainError(
                    f"{folder}: the exports of {one['name']!r} and {other['name']!r} do not meet along their border; "
                    "export both again"
                )
    return list(found.values())
