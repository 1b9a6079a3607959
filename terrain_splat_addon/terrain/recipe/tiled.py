"""Turn a tiled set of heightmaps and weight maps into the heights and paint of a level's terrains."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ...base.limits import MAX_CONTROL_SIZE, MAX_MESH_SIDE, MAX_SOURCE_SIZE, check_control_size
from ...errors import TerrainError
from ...pictures.images.color import Floats
from ...pictures.images.raw import GUESSED, RawLayout
from ...pictures.images.resample import resample_texels
from ...pictures.images.source import ImageSource
from ..model.schema import suggestion
from ..model.spec import Rect, TerrainSpec
from ..weights.grid import WeightGrid
from ..weights.resample import shape_for
from .heightmap import UNIT_FLOATS, read_heightmap
from .parse import LayerLibrary, parse_library
from .tiled_map import SurveyedMap, raw_layout_of
from .tiled_names import TiledSet, find_set, level_name
from .tiled_namings import Numbers
from .tiled_paint import layers_of, paint_of, survey_colors, survey_weights, tint_of

Y_AXES = ("auto", "north", "south")


@dataclass(frozen=True)
class TiledImport:
    """docs/levels.md describes these."""

    paths: tuple[Path, ...]
    size: float
    height: float = 100.0
    heights: str = ""
    maps: tuple[str, ...] | None = None
    layers: tuple[str, ...] | None = None
    library: Path | None = None
    y_axis: str = "auto"
    overlap: int | None = None
    control_size: int | None = None
    raw_layout: RawLayout = GUESSED
    name: str = ""
    pattern: str = ""
    colors: str = ""

    def __post_init__(self) -> None:
        if not self.paths:
            raise TerrainError("choose the folder of a tiled set, or its files")
        if not (0.001 <= self.size < 1e7 and 0 <= self.height < 1e7):
            raise TerrainError(f"size and height must be positive metres, not {self.size:g} and {self.height:g}")
        if self.y_axis not in Y_AXES:
            raise TerrainError(f"y_axis cannot be {self.y_axis!r}; {suggestion(self.y_axis, Y_AXES)}")
        if self.overlap is not None and self.overlap < 0:
            raise TerrainError(f"overlap must be at least 0, not {self.overlap}")
        if self.control_size is not None:
            check_control_size(self.control_size, self.control_size, "control_size")

    @property
    def origin(self) -> Path:
        """What messages name."""
        return self.paths[0] if len(self.paths) == 1 else self.paths[0].parent


@dataclass(frozen=True)
class LoadedTile:
    numbers: Numbers
    centre: tuple[float, float]
    heightmap: Floats
    paint: WeightGrid
    tint: WeightGrid | None


@dataclass(frozen=True)
class LoadedSet:
    # The settings that all terrains share, under the level's name.
    spec: TerrainSpec
    tiles: list[LoadedTile]
    notes: list[str]


def load_set(request: TiledImport) -> LoadedSet:
    found = find_set(request.paths, request.heights, request.maps, request.colors, request.pattern)
    # All tiles together hold no more cells than the largest picture has pixels.
    finest_allowed = min(MAX_SOURCE_SIZE // math.isqrt(len(found.heights.files)) + 1, MAX_CONTROL_SIZE)
    if request.control_size and request.control_size > finest_allowed:
        raise TerrainError(
            f"{len(found.heights.files)} tiles with a control_size of {request.control_size} are too large together; "
            f"the most is {finest_allowed}"
        )
    library = parse_library(request.library) if request.library else LayerLibrary()
    heights = _HeightReader(raw_layout_of(found.heights, request.raw_layout))
    ground = SurveyedMap(found.heights, heights.as_stored, request.overlap)
    how = request.raw_layout.byte_order, ground.shape[1] / ground.shape[0], request.overlap
    maps = [survey_weights(tiled, *how) for tiled in found.paint]
    colors = [survey_colors(found.colors, *how)] if found.colors else []
    y_north = _settle_layout(request.y_axis, ground, [*maps, *colors])
    notes = [*_layout_notes(found, [ground, *maps, *colors], y_north=y_north), *heights.notes.values()]

    places = found.heights.files.keys()
    across, along = (range(min(axis), max(axis) + 1) for axis in zip(*places, strict=True))
    rows, columns = ground.cells
    aspect = found.aspect if found.aspect and abs(found.aspect - 1) > 0.01 else columns / rows
    depth = request.size / max(len(along), aspect * len(across))
    width = aspect * depth
    finest = max(max(surveyed.cells) for surveyed in maps or [ground]) + 1
    shape = shape_for(request.control_size or min(finest, finest_allowed), width, depth)
    layers, layer_ids = layers_of(maps, request.layers, library)
    if colors and not library.layers:
        # The painted colour multiplies the layers', so made-up colours would spoil it.
        layers = tuple(replace(layer, color=(1.0, 1.0, 1.0)) for layer in layers)
    rect = Rect(-width / 2, -depth / 2, width / 2, depth / 2)
    name = request.name or level_name(found.heights)
    spec = TerrainSpec(name, rect, layers, layers[0].id, library.stages, library.shading)

    in_metres = ground.lows[0] < UNIT_FLOATS[0] or ground.highs[0] > UNIT_FLOATS[1]
    if in_metres:
        notes.append(f"the heights, {ground.lows[0]:.6g} to {ground.highs[0]:.6g}, are read as metres")
    vertices = shape_for(min(max(rows, columns) + 1, MAX_MESH_SIDE), columns, rows)
    if vertices != (rows + 1, columns + 1):
        notes.append(f"each tile's heights became {vertices[1]} x {vertices[0]} vertices")
    tiles = []
    others = [item.tiles(places, y_north=y_north) for item in (*maps, *colors)]
    for (x, y), planes in ground.tiles(places, y_north=y_north, read=heights.smoothed):
        east = x - (across[0] + across[-1]) / 2
        north = (y - (along[0] + along[-1]) / 2) * (1 if y_north else -1)
        heightmap = resample_texels(planes[0], vertices) * np.float32(1 if in_metres else request.height)
        painted = [next(tiles_of_map)[1] for tiles_of_map in others]
        paint = paint_of(maps, painted[: len(maps)], layer_ids, shape)
        tint = tint_of(colors[0], painted[-1]) if colors else None
        tiles.append(LoadedTile((x, y), (east * width, north * depth), heightmap, paint, tint))
    return LoadedSet(spec, sorted(tiles, key=lambda tile: (-tile.centre[1], tile.centre[0])), notes)


class _HeightReader:
    """Reads tiles as 0 to 1, or as metres. Which of the two is decided for all tiles together."""

    def __init__(self, layout: RawLayout) -> None:
        self._layout = layout
        # Each kind of note once, by its text without the file's name.
        self.notes: dict[str, str] = {}

    def as_stored(self, file: Path) -> Floats:
        values, notes = read_heightmap(ImageSource(file), (0, 1), self._layout, prefer_metres=True, smooth=False)
        for note in notes:
            if "read as metres" not in note:
                self.notes.setdefault(note.removeprefix(file.name), note)
        return values[None]

    def smoothed(self, file: Path) -> Floats:
        return read_heightmap(ImageSource(file), (0, 1), self._layout, prefer_metres=True)[0][None]


def _settle_layout(y_axis: str, ground: SurveyedMap, others: Sequence[SurveyedMap]) -> bool:
    """Give every map its overlap and its first row, and return whether the Y numbers rise toward the north."""
    is_unity = ground.tiled.naming.is_unity
    for surveyed in others:
        # One build writes all its maps alike, and heights tell more than paint does.
        if surveyed.shape == ground.shape and not is_unity:
            surveyed.overlap = ground.overlap
    y_north = _runs_north([ground, *others]) if y_axis == "auto" else y_axis == "north"
    for is_raw in True, False:
        alike = [surveyed for surveyed in (ground, *others) if surveyed.is_raw == is_raw]
        with_rows = next((way for surveyed in alike if (way := surveyed.with_rows) is not None), None)
        for surveyed in alike:
            surveyed.is_upside_down = is_raw and is_unity if with_rows is None else with_rows == y_north
    ground.check_borders(y_north=y_north)
    return y_north


def _runs_north(maps: Sequence[SurveyedMap]) -> bool:
    """Tell whether the tiles' Y numbers rise toward the north.

    They follow the program's convention, unless the borders show that its option to flip Y was on. The heights' borders
    decide first.
    """
    naming = maps[0].tiled.naming
    # A picture's first row is its northern one. A RAW file's is too, unless the set's pictures say otherwise.
    telling = sorted((item for item in maps if item.with_rows is not None), key=lambda item: item.is_raw)
    if naming.is_unity:
        if telling and not telling[0].is_raw and telling[0].with_rows:
            raise TerrainError(
                f"the names are like Unity's, whose Y rises toward the north, but the pictures of "
                f"{telling[0].tiled.name!r} join as if it rose toward the south; set y_axis to south, or to north if "
                "they were flipped on export"
            )
        return True
    if telling:
        return not telling[0].with_rows
    if naming.y_north is None and len({y for _, y in maps[0].tiled.files}) > 1:
        raise TerrainError(
            "neither the names nor the borders tell which way the Y numbers rise; set y_axis to north or south"
        )
    return naming.y_north is not False


def _layout_notes(found: TiledSet, maps: Sequence[SurveyedMap], *, y_north: bool) -> list[str]:
    notes = [f"the tiles' Y numbers are read as rising toward the {'north (+Y)' if y_north else 'south (-Y)'}"]
    places = found.heights.files
    for surveyed in maps:
        turned = ", and their southern row first" if surveyed.is_upside_down else ""
        notes.append(f"{surveyed.tiled.name}: the tiles are read with an overlap of {surveyed.overlap} px{turned}")
        if missing := len(places) - len(surveyed.tiled.files):
            notes.append(f"{surveyed.tiled.name}: {missing} of the tiles have no such file, and get no paint from it")
    if gaps := math.prod(max(axis) - min(axis) + 1 for axis in zip(*places, strict=True)) - len(places):
        notes.append(f"the level has gaps: {gaps} of its places have no tile")
    if found.colors:
        notes.append(f"{found.colors.name} is the painted colour")
    if found.left_out:
        notes.append(f"{', '.join(found.left_out)}: left out; name in maps those that are paint")
    return notes
