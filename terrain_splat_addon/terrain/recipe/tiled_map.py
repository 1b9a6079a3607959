"""One map of a tiled set, cut into tiles that share exactly their edges."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...errors import TerrainError
from ...pictures.images.color import Floats
from ...pictures.images.picture import UnreadableError
from ...pictures.images.raw import SAMPLE_TYPES, RawLayout, check_length, choose_reading
from ...pictures.images.raw_evidence import changing_bytes
from .tiled_borders import broken_seam, found_overlap, rim_of, runs_with_rows
from .tiled_names import TiledMap
from .tiled_namings import Numbers

# How many of a set's RAW files, those with the most relief, decide how all are read.
_TELLING_FILES = 4


def raw_layout_of(tiled: TiledMap, layout: RawLayout) -> RawLayout:
    """`layout` with the one reading for all of the map's RAW files, since a tile of flat sea fits any."""
    files = [file for file in tiled.files.values() if file.suffix.lower() in SAMPLE_TYPES]
    if not files:
        return layout
    first = files[0]
    try:
        length = first.stat().st_size
        for file in files:
            if file.stat().st_size != length:
                raise TerrainError(f"{file.name} has {file.stat().st_size} bytes, but {first.name} has {length}")
        check_length(length, first.suffix.lower(), layout)
        files.sort(key=lambda file: -len(changing_bytes(file.read_bytes())))
        telling = [file.read_bytes() for file in files[:_TELLING_FILES]]
        return replace(layout, reading=choose_reading(telling, first.suffix.lower(), layout))
    except (OSError, UnreadableError) as error:
        raise TerrainError(f"{files[0].name}: {error}") from error


class SurveyedMap:
    """Each file is read once for its borders and once more for its use, so that only one is held at a time."""

    def __init__(self, tiled: TiledMap, read: Callable[[Path], Floats], overlap: int | None) -> None:
        """`read` gives [channel, row, column]."""
        self.tiled = tiled
        self._read = read
        self._rims = {}
        first = next(iter(tiled.files.values()))
        lows = []
        highs = []
        self.is_grey = True
        for numbers, file in tiled.files.items():
            planes = read(file)
            if file == first:
                self.shape = planes.shape[1:]
            if planes.shape[1:] != self.shape:
                raise TerrainError(
                    f"{file.name} is {planes.shape[2]} x {planes.shape[1]} pixels, "
                    f"but {first.name} is {self.shape[1]} x {self.shape[0]}"
                )
            if min(self.shape) < max(2, (overlap or 0) + 1):
                raise TerrainError(f"{file.name} has too few pixels for a tile with an overlap of {overlap or 0}")
            self._rims[numbers] = rim_of(planes, overlap)
            lows.append(planes.min(axis=(1, 2)))
            highs.append(planes.max(axis=(1, 2)))
            self.is_grey &= bool((planes[:3] == planes[0]).all())
        # The lowest and the highest value of each channel.
        self.lows = np.min(lows, axis=0)
        self.highs = np.max(highs, axis=0)
        found = found_overlap(self._rims, self.shape[1]) if overlap is None else overlap
        # Sides of 2^n + 1 are made for a shared edge.
        self.overlap = self.shape[1] % 2 if found is None else found
        self.is_raw = first.suffix.lower() in SAMPLE_TYPES
        # Whether the files start with their southern row. It is decided for the whole set.
        self.is_upside_down = False

    @property
    def with_rows(self) -> bool | None:
        """Whether the Y numbers rise as the rows do, if the borders tell."""
        return runs_with_rows(self._rims, self.overlap, 0.002 * float((self.highs - self.lows).max()) + 1e-12)

    @property
    def cells(self) -> tuple[int, int]:
        """Rows and columns of them in each tile."""
        return self.shape[0] - self.overlap, self.shape[1] - self.overlap

    def check_borders(self, *, y_north: bool) -> None:
        with_rows = self.is_upside_down == y_north
        slack = 0.004 * float(self.highs[0] - self.lows[0])
        if seam := broken_seam(self._rims, self.overlap, slack, with_rows=with_rows):
            first, second = (self.tiled.files[numbers].name for numbers in seam.tiles)
            raise TerrainError(
                f"{first} and {second} do not meet along their border; write all tiles in one build, with one range "
                "of heights, and check the overlap, y_axis and, if Y comes first in the names, the pattern"
            )

    def tiles(
        self, places: Collection[Numbers], *, y_north: bool, read: Callable[[Path], Floats] | None = None
    ) -> Iterator[tuple[Numbers, Floats]]:
        """Yield a tile for each place, with its northern row first. It is zero where the map has no file.

        Each takes its north and east edges from the tiles there. `read` replaces the reader that the survey used.
        """
        northward = 1 if y_north else -1
        south_edges: dict[Numbers, Floats] = {}
        west_edges: dict[Numbers, Floats] = {}
        corners: dict[Numbers, Floats] = {}
        for x, y in sorted(places, key=lambda numbers: (-northward * numbers[1], -numbers[0])):
            file = self.tiled.files.get((x, y))
            planes = (read or self._read)(file) if file else np.zeros((len(self.lows), *self.shape), np.float32)
            planes = self._with_edges(planes[:, ::-1] if self.is_upside_down else planes)
            planes[:, 0] = south_edges.pop((x, y + northward), planes[:, 0])
            planes[..., -1] = west_edges.pop((x + 1, y), planes[..., -1])
            # Beside a gap, two tiles can share a corner and no edge.
            for row, column in (0, 0), (0, -1), (-1, 0), (-1, -1):
                corner = x - column, northward * y + row
                planes[:, row, column] = corners.setdefault(corner, planes[:, row, column].copy())
            south_edges[x, y] = planes[:, -1].copy()
            west_edges[x, y] = planes[..., 0].copy()
            yield (x, y), planes

    def _with_edges(self, planes: Floats) -> Floats:
        """Return a copy with one pixel more than the tile has cells, along each axis."""
        if not self.overlap:
            return np.pad(planes, ((0, 0), (1, 0), (0, 1)), "edge")
        rows, columns = self.cells
        start = (self.overlap - 1) // 2
        return planes[:, start : start + rows + 1, start : start + columns + 1].copy()
