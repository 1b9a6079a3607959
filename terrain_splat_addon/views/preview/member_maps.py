"""The control maps of a level's member. Drafts are its own, and the exact maps are solved with the ground around it."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial
from typing import NamedTuple

from ... import solver
from ...base.progress import Progress
from ...export.control.in_level import solve_vicinity
from ...export.level.gather import Member, vicinity_of
from ...export.tiles.cutting import Tiling
from ...pictures.images.color import Floats
from ...pictures.images.resample import resample_texels
from ...solver import variants
from ...terrain.level.borders import translated
from ...terrain.level.place import GridPosition
from ...terrain.weights.grid import Patch, WeightGrid, Window
from ...terrain.weights.resample import resampled
from .background_task import BackgroundTask
from .clusters import clusters
from .control_maps import ControlMaps, Plan
from .stretch import stretched_window
from .varied_maps import VariantPlan, overwrite
from .views import View


class Neighbour(NamedTuple):
    """A terrain that a member's maps depend on, which may be the member itself."""

    weights: WeightGrid
    # The member's id for each of its layers.
    layer_ids: dict[int, int]
    # In its object space, and how far that lies above the level's.
    heights: Floats
    lift: float

    @property
    def renumbered(self) -> set[tuple[int, int]]:
        return {(theirs, ours) for theirs, ours in self.layer_ids.items() if theirs != ours}


# A mip's window, without variants and with them.
_Solved = tuple[solver.Control, variants.Varied | None]


class MemberMaps(ControlMaps):
    """`follow_level` must come between any other change and `settle`."""

    def __init__(self, plan: Plan, view: View) -> None:
        super().__init__(plan, view)
        self._member: Member | None = None
        self._fellows: Mapping[GridPosition, Neighbour] = {}
        # In the member's texels, and around all that has changed. It may lie outside them.
        self._edited: Window | None = None
        self._errand: BackgroundTask[list[_Solved]] = BackgroundTask("the preview's control maps")

    @property
    def settled(self) -> bool:
        return self._edited is None

    def stop(self) -> None:
        self._errand.cancel()

    def follow_level(self, member: Member, fellows: Mapping[GridPosition, Neighbour]) -> None:
        """`fellows` has all that `member` reads."""
        if member != self._member:
            self._unsettle(self._weights.window)
        else:
            own, near = member.grid.window_of(member.step, 0), self._weights.window.grown(member.reach)
            for step, fellow in fellows.items():
                theirs = member.grid.window_of(step, 0)
                for window in _changes(self._fellows[step], fellow, with_heights=member.bakes_cliffs):
                    window = stretched_window(window, fellow.weights.shape, self.shape)
                    window = window.moved(theirs.top - own.top, theirs.left - own.left)
                    if not window.intersection(near).empty:
                        self._unsettle(window)
        self._member, self._fellows = member, fellows

    def can_settle_at_once(self) -> bool:
        return self.settled or self._errand.is_ready(None, self._member_work)

    def _set_variant_plan(self, variant_plan: VariantPlan | None) -> bool:
        before = self.varied and self.varied.plan
        indices_moved = super()._set_variant_plan(variant_plan)
        if self.varied and self.varied.plan is not before:
            self._unsettle(self._weights.window)
        return indices_moved

    def _unsettle(self, window: Window) -> None:
        self._edited = window.union(self._edited or window)
        self.stop()

    def _take_solution(self) -> None:
        (plain, varied), *mips = self._errand.result(None, self._member_work)
        target, edited = self._target(), self._edited
        assert edited
        self._take_slot_count(plain.slots)
        # A view of the paint changes even where the maps do not.
        self._undrawn += [overwrite(self.control, target, plain), edited.intersection(target)]
        self._mips, self._edited = [control for control, _ in mips], None
        if self.varied and varied:
            self._undrawn += self.varied.take([(target, varied)], [mip.control for _, mip in mips if mip])

    def _target(self) -> Window:
        assert self._member and self._edited
        return self._edited.grown(self._member.reach).intersection(self._weights.window)

    def _member_work(self) -> Callable[..., list[_Solved]]:
        assert self._member
        member, own = self._member, self._member.grid.window_of(self._member.step, 0)
        wanted = self._target().moved(own.top, own.left)
        fellows = {step: self._fellows[step] for step in member.steps_read(wanted)}
        if not member.bakes_cliffs:
            fellows = {step: fellow._replace(heights=fellow.heights[:0]) for step, fellow in fellows.items()}
        return partial(_solve, member, fellows, wanted, self.plan.tiling)


def _changes(old: Neighbour, new: Neighbour, *, with_heights: bool) -> Iterator[Window]:
    weights, whole = new.weights, new.weights.window
    if old.renumbered != new.renumbered or (with_heights and old.lift != new.lift):
        yield whole
    yield from clusters(weights, weights.differing(old.weights, weights.blocks))
    if with_heights and old.heights is not new.heights and (moved := old.heights != new.heights).any():
        yield whole.around(moved)


def _solve(
    member: Member, fellows: Mapping[GridPosition, Neighbour], wanted: Window, tiling: Tiling, progress: Progress
) -> list[_Solved]:
    """A window of the largest mip, and all of the others."""
    grid, table = member.grid, variants.Table(member.wishes) if member.wishes else None

    @cache
    def weights_at(mip: int, step: GridPosition) -> WeightGrid:
        return resampled(weights_at(0, step) if mip else fellows[step].weights, grid.shapes[mip])

    @cache
    def heights_at(mip: int, step: GridPosition) -> Floats:
        return resample_texels(grid.in_metres(fellows[step].heights, fellows[step].lift), grid.shapes[mip])

    def read_weights(mip: int, step: GridPosition, window: Window) -> Patch:
        return translated(weights_at(mip, step).read(window), fellows[step].layer_ids)

    def read_heights(mip: int, step: GridPosition, window: Window) -> Floats:
        return heights_at(mip, step)[window.slices]

    # A small mip spans the level, so with its neighbours every stroke would have all previews solved again.
    alone, solved = member._replace(grid=grid._replace(steps=frozenset([member.step]))), []
    for mip, shape in enumerate(grid.shapes):
        readers = partial(read_weights, mip), partial(read_heights, mip)
        vicinity = vicinity_of(alone, mip, *readers) if mip else vicinity_of(member, mip, *readers, wanted)
        step = progress.step(mip / len(grid.shapes), (mip + 1) / len(grid.shapes))
        solved.append(solve_vicinity(vicinity, member.slots, table, tiling.tile_shape(shape), step))
    return solved
