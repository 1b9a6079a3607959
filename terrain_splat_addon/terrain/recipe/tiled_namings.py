"""How each program names the tiles of a set, and what its names promise."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np

from ...errors import TerrainError
from ...pictures.images.read import SUFFIXES

# X and Y, as the name numbers them.
Numbers = tuple[int, int]
# A position in metres along Unity's X and Z.
Position = tuple[float, float]


@dataclass(frozen=True)
class Naming:
    # It has the groups x and y. What it matches is not part of the map's name.
    pattern: re.Pattern[str]
    # Whether the program's Y numbers rise toward the north, if the name tells the program.
    y_north: bool | None = None
    # Unity's Y always runs north, and its RAW files start with their southern row.
    is_unity: bool = False


_X = r"(?P<x>-?\d+)"
_Y = r"(?P<y>-?\d+)"
_GAP = r"[-_ .]?"
_END = r"(?=[-_ .][a-z]|$)"
_GUID = r"(?:_[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})?"
_UNITY_MAP = r"(?=_heightmap$|_splatmap_?\d+$)"
_UNPADDED = r"0|[1-9]\d*"
_METRES = r"-?\d+[.,]\d+"
# Terrain3D writes a region's numbers as "_07" or "-07", with nothing between them.
_REGION = r"_\d\d|-(?!00)\d\d"

UNITY_POSITIONS = Naming(
    re.compile(rf"_?\((?P<x>{_METRES}), {_METRES}, (?P<y>{_METRES})\)"), y_north=True, is_unity=True
)
TERRAIN_3D = Naming(re.compile(rf"(?P<x>{_REGION})(?P<y>{_REGION}){_END}", re.I), y_north=False)
_WORLD_MACHINE = Naming(re.compile(rf"x{_X}{_GAP}y{_Y}", re.I), y_north=True)
_GAEA = Naming(re.compile(rf"y{_Y}{_GAP}x{_X}", re.I), y_north=False)
_UNITY_GRID = Naming(
    re.compile(rf"_(?P<x>{_UNPADDED})_(?P<y>{_UNPADDED}){_GUID}{_UNITY_MAP}", re.I), y_north=True, is_unity=True
)
_PLAIN = Naming(re.compile(rf"(?:^|_){_X}_{_Y}{_GUID}{_END}", re.I))
# The first naming that matches a file's name is taken.
NAMINGS = (UNITY_POSITIONS, _WORLD_MACHINE, _GAEA, _UNITY_GRID, TERRAIN_3D, _PLAIN)


def naming_of_pattern(pattern: str) -> Naming:
    """Make a naming from text such as `section_{x}-{y}`, in which all but the two numbers stands for itself."""
    text = pattern.removesuffix(Path(pattern).suffix) if Path(pattern).suffix.lower() in SUFFIXES else pattern
    parts = re.split(r"\{([xy])(?::\d*d?)?\}", text, flags=re.I)
    if sorted(axis.lower() for axis in parts[1::2]) != ["x", "y"] or not parts[2]:
        raise TerrainError(f"pattern needs {{x}} and {{y}} once each, with text between them, not {pattern!r}")
    before, first, between, second, after = parts
    first, second = (_X if axis.lower() == "x" else _Y for axis in (first, second))
    numbers = f"{first}{re.escape(between)}{second}"
    return Naming(re.compile(rf"(?<={re.escape(before)}){numbers}(?!\d)(?={re.escape(after)})", re.I))


def position_in(match: re.Match[str]) -> Position:
    x, y = (float(match[axis].lstrip("_").replace(",", ".")) for axis in "xy")
    return x, y


def unity_grid(positions: Collection[Position], *, with_first: bool) -> tuple[dict[Position | None, Numbers], float]:
    """Return the numbers of the tiles that Unity named by position, and a tile's width over its depth.

    The first terrain has no position in its name. It goes by None, and lies at the origin or else in the only gap.
    """
    if with_first and (0, 0) not in positions and (found := _on_grid([*positions, (0.0, 0.0)])):
        numbers, aspect = found
        x, y = numbers[0, 0]
        if {(x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)} & set(numbers.values()):
            numbers[None] = numbers.pop((0, 0))
            return numbers, aspect
    if not (found := _on_grid(positions)):
        raise TerrainError("the positions in the tiles' names do not lie on one grid")
    if with_first:
        taken = set(found[0].values())
        gaps = set(product(*map(set, zip(*taken, strict=True)))) - taken
        if len(gaps) != 1:
            raise TerrainError(
                "the names do not tell where the first terrain lies; put its position in the names of its files, "
                "as in Terrain_(0.00, 0.00, 0.00)_heightmap.raw"
            )
        x, y = gaps.pop()
        found[0][None] = x, y
    return found


def _on_grid(positions: Collection[Position]) -> tuple[dict[Position | None, Numbers], float] | None:
    metres = np.array(list(positions))
    # Names are rounded, so that one coordinate can be written in two ways.
    gaps = [np.diff(np.unique(axis)) for axis in metres.T]
    steps = [float(gap[gap > 0.11].min()) if (gap > 0.11).any() else 0.0 for gap in gaps]
    width, depth = (step or max(*steps, 1.0) for step in steps)
    places = (metres - metres.min(axis=0)) / (width, depth)
    if np.abs(places - np.rint(places)).max() > 0.05:
        return None
    numbers = [(x, y) for x, y in np.rint(places).astype(int).tolist()]
    return dict(zip(positions, numbers, strict=True)), width / depth
