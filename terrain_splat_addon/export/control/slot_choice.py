"""What `slots = "auto"` takes: the fewest slots that leave no seam and lose little enough."""

import dataclasses
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ... import solver
from ...base.progress import Progress
from ...terrain.model.export_settings import ExportSettings
from ...terrain.model.spec import TerrainSpec
from ...terrain.weights.grid import WeightGrid
from .solution import Solution

# Percent, where no `max_lost` is stated.
_USUAL_ALLOWANCE = 1.0

# The solver loses up to about twice the floor on ground that is blended.
_LOSS_OVER_FLOOR = 2

Solve = Callable[[int, Progress], Solution]


class Choice(NamedTuple):
    slots: int
    solution: Solution
    note: str


class SlotNeeds(NamedTuple):
    """What the choice needs to know of one terrain's weights."""

    # By slot count, the percentage of the weight that no solver can keep.
    floors: dict[int, float]
    layer_ids: set[int]
    allowed_loss: float


def allowed_loss(settings: ExportSettings) -> float:
    """In percent."""
    return _USUAL_ALLOWANCE if settings.max_lost == ExportSettings.max_lost else settings.max_lost


def has_baked_cliffs(spec: TerrainSpec) -> bool:
    return spec.shading.cliffs == "baked" and any(layer.cliff for layer in spec.layers)


def with_slots(spec: TerrainSpec, slots: int) -> TerrainSpec:
    return dataclasses.replace(spec, export=dataclasses.replace(spec.export, slots=slots))


def choose_slots(
    spec: TerrainSpec, members: Sequence[SlotNeeds], measure: Callable[[int], solver.Quality] | None = None
) -> tuple[int, str]:
    """Return a level's slot count and the reason for it. If no count will do, that is the largest.

    `measure` solves the level, which is affordable for a level of one. Without it, the floors give a cautious estimate.
    """
    layer_ids = set().union(*(member.layer_ids for member in members))

    def fault_of(slots: int) -> str:
        for floors, _, allowed in members:
            if floors[slots] > allowed and not (measure and slots == 4):
                return f"lose at least {floors[slots]:.3g}%"
            if not measure and floors[slots] * _LOSS_OVER_FLOOR > allowed:
                return f"lose up to {floors[slots] * _LOSS_OVER_FLOOR:.3g}%"
        if slots == 2 and has_baked_cliffs(spec):
            # Their projections come after the solve, and break where three of them meet.
            return "leave seams on baked cliffs"
        if measure:
            return _fault(measure(slots), members[0].allowed_loss)
        return "leave seams where three layers meet" if slots == 2 and len(layer_ids) > 2 else ""

    reason = ""
    for slots in 2, 3, 4:
        if not (fault := fault_of(slots)):
            return slots, f"auto took {slots} slots{reason}"
        reason = f", since {slots} would {fault}"
    return slots, f"auto took {slots} slots, which still {fault}: no count leaves no seam and loses little enough"


def fewest_slots(
    weights: WeightGrid, allowed: float, solve: Solve, progress: Progress, *, baked_cliffs: bool = False
) -> Choice:
    """The most slots, if no count will do. A count whose floor is above `allowed` is never solved."""
    floors = solver.floors(weights)
    faults = {slots: f"lose at least {floor:.3g}%" for slots, floor in floors.items() if floor > allowed}
    if baked_cliffs:
        # Their projections come after the solve, and break where three of them meet.
        faults.setdefault(2, "leave seams on baked cliffs")
    tried = [slots for slots in floors if slots not in faults] or [max(floors)]
    for number, slots in enumerate(tried):
        solution = solve(slots, progress.step(number / len(tried), (number + 1) / len(tried)))
        if fault := _fault(solution.quality, allowed):
            faults[slots] = fault
        else:
            reason = f", since {slots - 1} would {faults[slots - 1]}" if faults else ""
            return Choice(slots, solution, f"auto took {slots} slots{reason}")
    aim = f"no count leaves no seam and loses {allowed:g}% or less"
    return Choice(slots, solution, f"auto took {slots} slots, which still {faults[slots]}: {aim}")


def _fault(quality: solver.Quality, allowed: float) -> str:
    if quality.lost > allowed:
        return f"lose {quality.lost:.3g}%"
    return f"leave seams on {quality.seams:.3g}% of cell edges" if quality.seams else ""
