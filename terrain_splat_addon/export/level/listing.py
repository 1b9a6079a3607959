"""level.json, which lists a level's exports, and the engine's files that place them."""

import re
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...base.digest import digest_of
from ...errors import TerrainError
from ...terrain.ground.edges import SIDES, SharedEdges
from ...terrain.level.place import GridPosition
from ..control.solution import Solution
from ..engines import ENGINES
from ..formats.manifest import LEVEL_MANIFEST, MANIFEST, SHARED_FOLDER, checksum_of, read_manifest, stays_inside
from ..output.folders import Export, folder_name, holds_level
from ..output.publish import Staging
from ..package import Files

# No terrain may go into these.
LEVEL_FOLDERS = {SHARED_FOLDER: "the shared layers", "three": "the level's loader"}


class LevelListing(NamedTuple):
    name: str
    identity: str
    # This has each terrain's name and its (row, column), row by row.
    members: tuple[tuple[str, GridPosition], ...]

    def entries(self) -> list[dict[str, Any]]:
        return [
            {"name": name, "folder": folder_name(name), "column": column, "row": row}
            for name, (row, column) in self.members
        ]

    def is_exported_in(self, folder: Path) -> bool:
        """An export of version 0.2 has no identity, so a terrain's name in common must do."""
        if not holds_level(folder):
            return False
        if identity := read_manifest(folder / LEVEL_MANIFEST).get("identity"):
            return identity == self.identity
        return any(entry["name"] in dict(self.members) for entry in listed_members(folder))


def border_digests(solution: Solution, edges: SharedEdges | None) -> dict[str, str]:
    """Digest the meshes and what the control maps show along each side. Neighbours that meet have the same."""
    digests = {}
    for side in SIDES:
        parts: list[object] = [edges and edges.digests.get(side.name)]
        for mip in solution.mips:
            cells, weights = side.line(mip.layers[:-1, :-1]), side.line(mip.weights)
            parts += [weights, np.where(weights[:-1] | weights[1:], cells, 0).astype("<u2")]
        digests[side.name] = digest_of(parts)
    return digests


def stage_level(staging: Staging, listing: LevelListing) -> None:
    """Stage the list and the engine's files, once every member's export is staged or in place."""
    entries = listing.entries()
    paths = [staging.manifest_of(Export(staging.root / entry["folder"])) for entry in entries]
    members = check_borders(staging.root, entries, paths)
    name = members[0]["engine"]
    files = Files(ENGINES[name].container)
    by_folder = {entry["folder"]: member for entry, member in zip(entries, members, strict=True)}
    ENGINES[name].add_level_files(files, listing.name, by_folder)
    for entry, member in zip(entries, members, strict=True):
        entry |= {"bounds": member["bounds"], "memory": member["memory"]}
    manifest = {"name": listing.name, "identity": listing.identity, "engine": name, "terrains": entries}
    manifest |= {key: members[0][key] for key in ("placement", "light") if key in members[0]}
    staging.add(Export(staging.root, LEVEL_MANIFEST), files, manifest)


def read_level(folder: Path) -> dict[str, Any]:
    path = folder / LEVEL_MANIFEST
    level = read_manifest(path)
    entries = level.get("terrains")
    if not isinstance(entries, list) or not entries or not all(map(_is_entry, entries)):
        raise TerrainError(f"{path}: its list of terrains is damaged; export again to mend it")
    return level


def listed_members(folder: Path) -> list[dict[str, Any]]:
    """Return the entries of the level in the folder. There are none if it has no list, or a damaged one."""
    try:
        return read_level(folder)["terrains"]
    except TerrainError:
        return []


def verify_level(folder: Path) -> dict[str, Any]:
    """Return the list of a level whose own files are whole and whose terrains meet."""
    level = read_level(folder)
    if faults := [name for name, listed in level["files"].items() if checksum_of(folder / name) != listed]:
        raise TerrainError(f"{folder}: the level's {', '.join(faults)} is missing or altered; export again to mend it")
    check_borders(folder, level["terrains"], [folder / entry["folder"] / MANIFEST for entry in level["terrains"]])
    for entry in level["terrains"]:
        _check_no_crack(folder / entry["folder"] / "report.json")
    return level


def _check_no_crack(report: Path) -> None:
    """Version 0.2 shipped a crack, and only noted it in the report."""
    if report.is_file() and (noted := re.search(rb'there is a step in height[^"]*', report.read_bytes())):
        raise TerrainError(f"{report.parent}: {noted[0].decode()}; press Stitch Borders, and export again")


def _is_entry(entry: object) -> bool:
    kinds = {"name": str, "folder": str, "column": int, "row": int}
    typed = isinstance(entry, dict) and all(isinstance(entry.get(key), kind) for key, kind in kinds.items())
    return typed and isinstance(entry, dict) and stays_inside(entry["folder"])


def check_borders(folder: Path, entries: list[dict[str, Any]], paths: list[Path]) -> list[dict[str, Any]]:
    """Return the members' manifests, which lie at `paths`, unless one is missing or does not meet its neighbour."""
    listed = list(zip(entries, paths, strict=True))
    if missing := [repr(entry["name"]) for entry, path in listed if not path.exists()]:
        raise TerrainError(f"{folder}: the level has no export of {', '.join(missing)}; export the whole level")
    found = {(entry["row"], entry["column"]): read_manifest(path) for entry, path in listed}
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
