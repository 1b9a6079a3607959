"""Solve parts of a terrain's control maps as the export does, with the ground around it in its level."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial, reduce
from typing import NamedTuple

import numpy as np

from ... import solver
from ...base.progress import Progress
from ...export.control.in_level import slots_alone, solve_vicinity
from ...export.level.gather import Member, vicinity_of
from ...export.tiles.cutting import Tiling
from ...pictures.images.color import Floats
from ...solver import variants
from ...terrain.level.place import GridPosition
from ...terrain.model.spec import TerrainSpec
from ...terrain.weights.grid import Patch, WeightGrid, Window
from ...terrain.weights.resample import resampled
from .clusters import clusters
from .stretch import stretched_window


class Neighbour(NamedTuple):
    """A member's maps depend on this terrain, which may be the member itself."""

    weights: WeightGrid
    # This gives the member's id for each of the neighbour's layers.
    layer_ids: dict[int, int]
    # Only baked cliffs have heights. They are in the neighbour's object space, which lies `lift` above the level's.
    heights: Floats | None = None
    lift: float = 0.0

    def changes_since(self, old: "Neighbour") -> Iterator[Window]:
        weights = self.weights
        yield from clusters(weights, weights.differing(old.weights, weights.blocks))
        if self._renumbered() != old._renumbered() or self.lift != old.lift:
            yield weights.window
        if self.heights is None or old.heights is None or self.heights is old.heights:
            return
        if self.heights.shape == old.heights.shape == weights.shape:
            yield weights.window.around(self.heights != old.heights)
        elif not np.array_equal(self.heights, old.heights):
            yield weights.window

    def _renumbered(self) -> set[tuple[int, int]]:
        return {(theirs, ours) for theirs, ours in self.layer_ids.items() if theirs != ours}


class Solved(NamedTuple):
    """This is one window of one control mip, without its variants and with them."""

    window: Window
    plain: solver.Control
    varied: variants.Varied | None


class ExactMaps(NamedTuple):
    # These are windows of the largest mip.
    parts: list[Solved]
    smaller_mips: list[Solved]


class Neighbourhood(NamedTuple):
    """A terrain's control maps are solved from this. Its methods take and give windows of that terrain's texels."""

    member: Member
    neighbours: Mapping[GridPosition, Neighbour]
    # With this spec, the solve chooses the slot count by trying each, and the member's is only an estimate.
    measured: TerrainSpec | None = None

    def changes_since(self, old: "Neighbourhood | None") -> Iterator[Window]:
        """Yield the changes that are near enough to matter."""
        member = self.member
        whole = Window(0, 0, *member.grid.shapes[0])
        if old is None or old._settings() != self._settings():
            yield whole
            return
        for step, neighbour in self.neighbours.items():
            for changed in neighbour.changes_since(old.neighbours[step]):
                window = stretched_window(changed, neighbour.weights.shape, whole.shape).moved(*self._corner_of(step))
                if not changed.empty and not window.intersection(whole.grown(member.reach)).empty:
                    yield window

    def prepare_solve(self, edits: list[Window], tiling: Tiling) -> Callable[..., ExactMaps]:
        """Return a function that solves all that the edits can reach. It holds only the ground that it reads."""
        member = self.member
        whole = Window(0, 0, *member.grid.shapes[0])
        targets = [edit.grown(member.reach).intersection(whole) for edit in edits]
        if self.measured or sum(np.prod(target.shape) for target in targets) > np.prod(whole.shape):
            targets = [whole]
        wanted = reduce(Window.union, targets)
        steps = member.steps_read(wanted.moved(*member.grid.window_of(member.step, 0)[:2]))
        cuts = {step: self._cut(step, wanted.grown(2 * member.reach)) for step in {member.step, *steps}}
        return partial(_solve, self._replace(neighbours={}), cuts, targets, tiling)

    def _settings(self) -> object:
        return self.member, self.measured and self.measured.export

    def _corner_of(self, step: GridPosition) -> tuple[int, int]:
        rows, columns = self.member.grid.shapes[0]
        return (step[0] - self.member.step[0]) * (rows - 1), (step[1] - self.member.step[1]) * (columns - 1)

    def _cut(self, step: GridPosition, read: Window) -> tuple[Neighbour, Window | None]:
        """Leave out what lies beyond `read`, and return the window that is left. Resampling needs all of a terrain."""
        neighbour = self.neighbours[step]
        weights, heights = neighbour.weights, neighbour.heights
        if self.member.grid.shapes != [weights.shape] or (heights is not None and heights.shape != weights.shape):
            return neighbour, None
        top, left = self._corner_of(step)
        kept = read.moved(-top, -left).intersection(weights.window)
        near = WeightGrid(weights.shape, {key: weights.blocks[key] for key, _ in weights.block_windows(kept)})
        return neighbour._replace(weights=near, heights=None if heights is None else heights[kept.slices]), kept


def _solve(
    neighbourhood: Neighbourhood,
    cuts: Mapping[GridPosition, tuple[Neighbour, Window | None]],
    targets: list[Window],
    tiling: Tiling,
    progress: Progress,
) -> ExactMaps:
    member = neighbourhood.member
    grid = member.grid
    table = variants.Table(member.variant_settings) if member.variant_settings else None

    @cache
    def weights_at(mip: int, step: GridPosition) -> WeightGrid:
        return resampled(weights_at(0, step) if mip else cuts[step][0].weights, grid.shapes[mip])

    @cache
    def heights_at(mip: int, step: GridPosition) -> Floats:
        (weights, _, heights, lift), kept = cuts[step]
        assert heights is not None
        if kept:
            heights, part = np.zeros(weights.shape, np.float32), heights
            heights[kept.slices] = part
        return grid.in_metres(heights, lift, mip)

    def read_weights(mip: int, step: GridPosition, window: Window) -> Patch:
        return weights_at(mip, step).read(window).renumbered(cuts[step][0].layer_ids)

    def read_heights(mip: int, step: GridPosition, window: Window) -> Floats:
        return heights_at(mip, step)[window.slices]

    def solve(member: Member, mip: int, window: Window) -> Solved:
        wanted = window.moved(*member.grid.window_of(member.step, mip)[:2])
        vicinity = vicinity_of(member, mip, partial(read_weights, mip), partial(read_heights, mip), wanted)
        tile = tiling.tile_shape(grid.shapes[mip])
        return Solved(window, *solve_vicinity(vicinity, member.slots, table, tile, progress))

    if spec := neighbourhood.measured:
        heights = heights_at(0, member.step) if member.bakes_cliffs else None
        member = member._replace(slots=slots_alone(spec, weights_at(0, member.step), grid, heights, None, progress)[0])
    # A small mip spans the level, so with its neighbours every stroke would have all previews solved again.
    alone = member._replace(grid=grid._replace(steps=frozenset([member.step])))
    return ExactMaps(
        [solve(member, 0, target) for target in targets],
        [solve(alone, mip, Window(0, 0, *shape)) for mip, shape in enumerate(grid.shapes) if mip],
    )
