"""Which files make up a tiled set, and where each tile lies, from their names."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ...base.limits import MAX_SET_TILES
from ...errors import TerrainError
from ...pictures.images.read import SUFFIXES
from ..model.schema import suggestion
from .tiled_namings import (
    NAMINGS,
    UNITY_POSITIONS,
    Naming,
    Numbers,
    Position,
    naming_of_pattern,
    position_in,
    unity_grid,
)

_HEIGHT_WORDS = re.compile("height|elev", re.I)
_PAINT_WORDS = re.compile("splat|weight|mask", re.I)
_COLOR_WORDS = re.compile("colou?r|albedo|diffuse|tint|satmap", re.I)
_OTHER_WORDS = re.compile("control|normal", re.I)
NO_COLORS = "none"


@dataclass(frozen=True)
class TiledMap:
    """The files whose names differ only in their tile's numbers."""

    name: str
    naming: Naming
    files: dict[Numbers, Path]

    @property
    def folder(self) -> Path:
        return next(iter(self.files.values())).parent


@dataclass(frozen=True)
class TiledSet:
    heights: TiledMap
    paint: list[TiledMap]
    colors: TiledMap | None
    # The names of the maps and of the other pictures that are not used.
    left_out: list[str]
    # A tile's width over its depth, if the names tell it.
    aspect: float | None


class _Tile(NamedTuple):
    file: Path
    map_name: str
    naming: Naming
    # None for the first terrain of a set that Unity named by position.
    position: Position | None


def find_set(
    paths: Sequence[Path], heights: str = "", maps: Sequence[str] | None = None, colors: str = "", pattern: str = ""
) -> TiledSet:
    """`heights`, `maps` and `colors` name the maps to take; by default their names tell."""
    pictures = list(dict.fromkeys(_pictures(paths)))
    tiles = _tiles(pictures, [naming_of_pattern(pattern)] if pattern else NAMINGS)
    if not tiles:
        raise TerrainError(
            f"holds no tiles that match the pattern {pattern!r}"
            if pattern
            else "holds no tiles with names like height_x0_y0, height_y0_x0, land_00_01 or Terrain_0_0_heightmap; "
            "for other names set a pattern, such as section_{x}-{y}"
        )
    numbers, aspect = _numbers(tiles)
    found = _maps(tiles, numbers)
    ground = _named(found, heights) if heights else _heights_among(found, [*(maps or ()), colors])
    if maps is None:
        paint = [tiled for tiled in found.values() if tiled is not ground and _PAINT_WORDS.search(tiled.name)]
        paint = [tiled for tiled in paint if tiled.name != colors]
    else:
        paint = [_named(found, name) for name in maps]
    color_map = _colors_among(found, colors, [ground, *paint])
    used = [ground, *paint, *([color_map] if color_map else [])]
    strays = sorted(set(pictures) - {tile.file for tile in tiles})
    _check_tiles(used, strays)
    left_out = [name for name, tiled in found.items() if tiled not in used] + [file.name for file in strays]
    return TiledSet(ground, paint, color_map, left_out, aspect)


def layer_name(tiled: TiledMap) -> str:
    return re.sub(r"(?i)(splat|weight|mask)(map)?s?|(?<![a-z])out$", "", tiled.name).strip("-_ .") or tiled.name


def level_name(tiled: TiledMap) -> str:
    return re.sub(r"(?i)(height|elev)[a-z]*|(?<![a-z])out$", "", tiled.name).strip("-_ .") or tiled.folder.name


def _pictures(paths: Sequence[Path]) -> Iterator[Path]:
    for path in paths:
        if not path.exists():
            raise TerrainError(f"there is no file or folder {path}")
        # Gaea can give each map a folder.
        for file in sorted([*path.glob("*"), *path.glob("[!.]*/*")]) if path.is_dir() else [path]:
            if file.suffix.lower() in SUFFIXES and not file.name.startswith("."):
                yield file


def _tiles(pictures: Sequence[Path], namings: Sequence[Naming]) -> list[_Tile]:
    tiles = {}
    for file in pictures:
        for naming in namings:
            if match := naming.pattern.search(file.stem):
                parts = (part.strip("-_ .") for part in (file.stem[: match.start()], file.stem[match.end() :]))
                name = "_".join(filter(None, parts)) or file.parent.name
                tiles[file] = _Tile(file, name, naming, position_in(match))
                break
    # Unity names a neighbour after its position, but leaves the first terrain's name as it is.
    by_position = {tile.map_name for tile in tiles.values() if tile.naming is UNITY_POSITIONS}
    for file in pictures:
        ending = re.search(r"_(heightmap|splatmap_?\d+)$", file.stem)
        if by_position and ending and file not in tiles:
            name = next((name for name in sorted(by_position) if name.endswith(ending[0])), f"Terrain{ending[0]}")
            tiles[file] = _Tile(file, name, UNITY_POSITIONS, None)
    return list(tiles.values())


def _numbers(tiles: Sequence[_Tile]) -> tuple[dict[Path, Numbers], float | None]:
    """Return each file's numbers, and a tile's width over its depth if the names are positions in metres."""
    numbers = {tile.file: (int(tile.position[0]), int(tile.position[1])) for tile in tiles if tile.position}
    if not (placed := [tile for tile in tiles if tile.naming is UNITY_POSITIONS]):
        return numbers, None
    positions = {tile.position for tile in placed if tile.position}
    grid, aspect = unity_grid(positions, with_first=any(tile.position is None for tile in placed))
    return numbers | {tile.file: grid[tile.position] for tile in placed}, aspect


def _maps(tiles: Sequence[_Tile], numbers: dict[Path, Numbers]) -> dict[str, TiledMap]:
    by_name = defaultdict(list)
    for tile in tiles:
        by_name[tile.map_name].append(tile)
    found: dict[str, TiledMap] = {}
    for common in sorted(by_name, key=natural_order):
        listed = by_name[common]
        has_repeats = len({numbers[tile.file] for tile in listed}) < len(listed)
        folders = {tile.file.parent for tile in listed}
        suffixes = {tile.file.suffix for tile in listed}
        # Some names of a set, such as _10_11, can look like another program's by chance. The loosest naming holds.
        naming = max((tile.naming for tile in listed), key=lambda item: NAMINGS.index(item) if item in NAMINGS else 0)
        for file, *_ in listed:
            name = f"{file.parent.name}/{common}" if has_repeats and len(folders) > 1 else common
            name += file.suffix if has_repeats and len(suffixes) > 1 else ""
            files = found.setdefault(name, TiledMap(name, naming, {})).files
            if files.setdefault(numbers[file], file) != file:
                raise TerrainError(f"{files[numbers[file]].name} and {file.name} are the same tile; keep one")
    return found


def natural_order(name: str) -> str:
    """Return a sort key by which splatmap_10 follows splatmap_9."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(9), name.lower())


def _named(found: dict[str, TiledMap], name: str) -> TiledMap:
    if name not in found:
        raise TerrainError(f"has no map {name!r}; {suggestion(str(name), found)}")
    return found[name]


def _heights_among(found: dict[str, TiledMap], taken: Sequence[str]) -> TiledMap:
    others = [name for name in found if name not in taken and not _PAINT_WORDS.search(name)]
    plain = [name for name in others if not _COLOR_WORDS.search(name) and not _OTHER_WORDS.search(name)]
    likely = [name for name in others if _HEIGHT_WORDS.search(name)] or plain or others
    if len(likely) != 1:
        raise TerrainError(f"the names do not tell which map holds the heights; set heights to one of {list(found)}")
    return found[likely[0]]


def _colors_among(found: dict[str, TiledMap], colors: str, taken: Sequence[TiledMap]) -> TiledMap | None:
    if colors:
        return None if colors == NO_COLORS and colors not in found else _named(found, colors)
    # The level's own name, such as Colorado, says nothing of what a map holds.
    level = level_name(taken[0])
    likely = [
        name for name, tiled in found.items() if tiled not in taken and _COLOR_WORDS.search(name.removeprefix(level))
    ]
    if len(likely) > 1:
        raise TerrainError(f"there are several colour maps; set colors to one of {[*likely, NO_COLORS]}")
    return found[likely[0]] if likely else None


def _check_tiles(maps: list[TiledMap], strays: Sequence[Path]) -> None:
    """Refuse a set in which a tile is passed over or lacks its heights, which are the first map.

    Other maps may have gaps.
    """
    ground = maps[0]
    spellings = {_letters(file): file for tiled in maps for file in tiled.files.values()}
    for file in strays:
        if (sibling := spellings.get(_letters(file))) and len(re.findall(r"\d+", file.stem)) > 1:
            raise TerrainError(
                f"{file.name} looks like a tile beside {sibling.name}, but is numbered in another way; "
                "set a pattern, such as section_{x}-{y}, or move it away"
            )
    columns, rows = (max(axis) - min(axis) + 1 for axis in zip(*ground.files, strict=True))
    if not 2 <= len(ground.files) <= MAX_SET_TILES or max(columns, rows) > MAX_SET_TILES:
        raise TerrainError(
            f"the names give {len(ground.files)} tiles that span {columns} x {rows}; a set has 2 to {MAX_SET_TILES}"
        )
    for tiled in maps:
        for numbers, file in tiled.files.items():
            if numbers not in ground.files:
                raise TerrainError(
                    f"{ground.name!r} lacks the tile x{numbers[0]} y{numbers[1]}, which {file.name} paints"
                )


def _letters(file: Path) -> str:
    return re.sub(r"[\W\d_]", "", file.name.lower())
