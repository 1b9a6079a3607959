"""Gather a member's surroundings. Each texel of the level must read the same, whichever member asks."""

from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

import numpy as np

from ... import solver
from ...pictures.images.resample import resample_texels
from ...solver import variants
from ...terrain.ground.surface import Floats
from ...terrain.level.mosaic import Mosaic, Read
from ...terrain.level.place import GridPosition
from ...terrain.level.surroundings import Vicinity
from ...terrain.model.export_settings import ExportSettings
from ...terrain.model.spec import TerrainSpec
from ...terrain.rules.evaluate import base_layer
from ...terrain.weights.channels import TINT
from ...terrain.weights.grid import BLOCK, FULL, Patch, Shape, WeightGrid, Window
from ..control.solution import control_mip_shapes
from ..control.variant_table import variant_settings_of
from ..tiles.cutting import Tiling

# Texels that the ground runs on into a gap in the level.
_INTO_GAPS = 16
# With this nudge, in texels, a place that lies halfway between two steps of the noise rounds up for every member.
_NUDGE = 1e-6


class Grid(NamedTuple):
    """A grid says how a level is laid out."""

    # These are the members' positions.
    steps: frozenset[GridPosition]
    # These are each member's depth and width in metres, and the shapes of its control mips.
    size: tuple[float, float]
    shapes: list[Shape]
    height_scale: float

    @property
    def first(self) -> GridPosition:
        """The north-west corner of its bounds, which may be a gap."""
        return min(row for row, _ in self.steps), min(column for _, column in self.steps)

    def mosaic(self, mip: int) -> Mosaic:
        """Its steps and its texels count from `first`."""
        top, left = self.first
        return Mosaic(self.shapes[mip], {(row - top, column - left) for row, column in self.steps})

    def window_of(self, step: GridPosition, mip: int) -> Window:
        top, left = self.first
        return Mosaic(self.shapes[mip], ()).window_of((step[0] - top, step[1] - left))

    def bounds(self, mip: int) -> Window:
        last = max(row for row, _ in self.steps), max(column for _, column in self.steps)
        return Window(0, 0, *self.window_of(last, mip)[2:])

    def in_metres(self, heights: Floats, lift: float, mip: int = 0) -> Floats:
        """Return a member's heights in the level's space, at the texels of a mip."""
        return resample_texels((heights + np.float32(lift)) * np.float32(self.height_scale), self.shapes[mip])

    def has_steep_face(self, heights: Floats) -> bool:
        """Tell whether a member has a face that is laid from the side. Its heights are as `in_metres` gives them."""
        return variants.has_steep_face(heights, self.texel_size)

    @property
    def texel_size(self) -> tuple[float, float]:
        rows, columns = self.shapes[0]
        return self.size[0] / (rows - 1), self.size[1] / (columns - 1)


class Member(NamedTuple):
    """A member's control maps depend on these values, besides the weights and the heights."""

    grid: Grid
    step: GridPosition
    slots: int
    # These are empty if there are no variants.
    variant_settings: tuple[variants.VariantSettings, ...]
    base_layer: int

    @property
    def bakes_cliffs(self) -> bool:
        return any(each.sides for each in self.variant_settings)

    @property
    def margin(self) -> int:
        """The texels that are solved around those that are wanted."""
        # Two slots mend their breaks with the cells across a border, and so read a little further.
        return 2 + (variants.reach(variants.Table(self.variant_settings), self.slots) if self.variant_settings else 0)

    @property
    def reach(self) -> int:
        """An edit anywhere in the level changes no byte more than this many texels away."""
        return solver.REACH + self.margin + self._into_gaps

    @property
    def _into_gaps(self) -> int:
        rows, columns = zip(*self.grid.steps, strict=True)
        has_gaps = len(self.grid.steps) < (max(rows) - min(rows) + 1) * (max(columns) - min(columns) + 1)
        return BLOCK + _INTO_GAPS if has_gaps else 0

    def window_read(self, wanted: Window) -> Window:
        """Return all that is read for a window of the level's largest mip."""
        bounds = self.grid.bounds(0)
        return solver.window_read_for(wanted.grown(self.margin).intersection(bounds), bounds).grown(self._into_gaps)

    def steps_read(self, wanted: Window) -> list[GridPosition]:
        """Return the places of the members that are read for such a window."""
        read = self.window_read(wanted)
        top, left = self.grid.first
        return [(top + row, left + column) for (row, column), *_ in self.grid.mosaic(0).parts(read)]


def member_of(grid: Grid, step: GridPosition, spec: TerrainSpec, slots: int) -> Member:
    variant_settings = variant_settings_of(spec, 1, joined=len(grid.steps) > 1) if spec.has_variants else ()
    return Member(grid, step, slots, variant_settings, base_layer(spec).id)


def mip_shapes(shape: Shape, settings: ExportSettings) -> list[Shape]:
    tiling = Tiling(*settings.tiles)
    return [tiling.joined(tile) for tile in control_mip_shapes(tiling.tile_shape(shape), settings.control_mips)]


def vicinity_of(
    member: Member,
    mip: int,
    read_weights: Read,
    read_heights: Callable[[GridPosition, Window], Floats],
    wanted: Window | None = None,
) -> Vicinity:
    """Gather the vicinity of the member, or of a `wanted` window. The readers give a window of a member's mip."""
    grid = member.grid
    first = grid.first
    mosaic = grid.mosaic(mip)
    bounds = grid.bounds(mip)
    own = wanted or grid.window_of(member.step, mip)
    solved = own.grown(member.margin).intersection(bounds)

    def placed(step: GridPosition) -> GridPosition:
        return step[0] + first[0], step[1] + first[1]

    read = solver.window_read_for(solved, bounds)
    weights = WeightGrid((read.bottom, read.right))
    filler = np.array([member.base_layer], np.uint16)
    for part, around in _by_block(mosaic, read):
        if around:
            ids, planes = mosaic.weights(around, lambda step, window: read_weights(placed(step), window))
            weights.write(part, Patch(ids, planes[(..., *part.within(around))]))
        else:
            weights.write(part, Patch(filler, np.full((1, *part.shape), FULL, np.uint16)))

    heights = None
    if member.bakes_cliffs:
        heights = np.zeros(solved.shape, np.float32)
        for part, around in _by_block(mosaic, solved):
            if around:
                found = mosaic.planes(around, lambda step, window: read_heights(placed(step), window), sloping=True)
                heights[part.within(solved)] = found[part.within(around)]

    cells = np.subtract(grid.shapes[mip], 1)
    spacing = np.subtract(grid.shapes[0], 1) / cells
    origin = (first * cells + solved[:2]) * spacing + (_NUDGE if len(grid.steps) > 1 else 0)
    return Vicinity(own, solved, weights, heights, _pair(origin), _pair(spacing), _pair(grid.size / cells))


def _pair(values: np.ndarray) -> tuple[float, float]:
    return float(values[0]), float(values[1])


def _by_block(mosaic: Mosaic, window: Window) -> Iterator[tuple[Window, Window | None]]:
    """Return the window's parts, each with what to read for it, if any ground is near.

    That follows from blocks that are fixed on the level, so a gap is filled alike for every member.
    """
    for top in range(window.top // BLOCK * BLOCK, window.bottom, BLOCK):
        for left in range(window.left // BLOCK * BLOCK, window.right, BLOCK):
            block = Window(top, left, top + BLOCK, left + BLOCK)
            part = block.intersection(window)
            around = part if mosaic.covered(part).all() else block.grown(_INTO_GAPS)
            yield part, around if any(mosaic.parts(around)) else None


def with_agreed_border(
    tint: WeightGrid, steps: Collection[GridPosition], read: Callable[[GridPosition], WeightGrid]
) -> WeightGrid:
    """Tint pixels end at a terrain's edges. So that no step shows there, those that touch take their mean."""
    mosaic = Mosaic(tint.shape, steps, shared=0)
    result = tint.copy()
    rows, columns = tint.shape
    for corner_rows in (-1, 1), (1, rows - 1), (rows - 1, rows + 1):
        for corner_columns in (-1, 1), (1, columns - 1), (columns - 1, columns + 1):
            window = Window(corner_rows[0], corner_columns[0], corner_rows[1], corner_columns[1])
            across = tuple(axis + 1 for axis, span in enumerate((corner_rows, corner_columns)) if span[0] != 1)
            if not across or window.empty:
                continue
            covered = mosaic.covered(window)[None]
            values = np.where(covered, mosaic.planes(window, lambda step, part: TINT.read(read(step), part)), 0)
            mean = values.sum(across, keepdims=True) / covered.sum(across, keepdims=True)
            TINT.write(result, window.intersection(tint.window), mean.astype(np.float32))
    return result
