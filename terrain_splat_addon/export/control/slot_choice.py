"""What `slots = "auto"` takes: the fewest slots that leave no seam and lose little enough."""

import dataclasses
from collections.abc import Callable
from typing import NamedTuple

from ... import solver
from ...base.cache import Cache
from ...base.progress import Progress
from ...terrain.model.export_settings import ExportSettings
from ...terrain.model.schema import AUTO
from ...terrain.model.spec import TerrainSpec
from ...terrain.snapshot import TerrainSnapshot
from ...terrain.weights.grid import WeightGrid
from ..tiles.cutting import Tiling
from .solution import Solution, solve_mips

# Percent, where no `max_lost` is stated.
_USUAL_ALLOWANCE = 1.0

Solve = Callable[[int, Progress], Solution]


class Choice(NamedTuple):
    slots: int
    solution: Solution
    note: str


def allowed_loss(settings: ExportSettings) -> float:
    """In percent."""
    return _USUAL_ALLOWANCE if settings.max_lost == ExportSettings.max_lost else settings.max_lost


def has_baked_cliffs(spec: TerrainSpec) -> bool:
    return spec.shading.cliffs == "baked" and any(layer.cliff for layer in spec.layers)


def with_slots(spec: TerrainSpec, slots: int) -> TerrainSpec:
    return dataclasses.replace(spec, export=dataclasses.replace(spec.export, slots=slots))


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


def solved(snapshot: TerrainSnapshot, cache: Cache | None, progress: Progress) -> tuple[TerrainSnapshot, Solution]:
    """The terrain with a number for its slots, and its control maps."""
    settings = snapshot.spec.export

    def solve(slots: int, step: Progress) -> Solution:
        return solve_mips(snapshot.weights, slots, Tiling(*settings.tiles), settings.control_mips, cache, step)

    if settings.slots != AUTO:
        return snapshot, solve(settings.slots, progress)
    baked = has_baked_cliffs(snapshot.spec)
    slots, solution, note = fewest_slots(snapshot.weights, allowed_loss(settings), solve, progress, baked_cliffs=baked)
    return dataclasses.replace(snapshot, spec=with_slots(snapshot.spec, slots), notes=(*snapshot.notes, note)), solution


def _fault(quality: solver.Quality, allowed: float) -> str:
    if quality.lost > allowed:
        return f"lose {quality.lost:.3g}%"
    return f"leave seams on {quality.seams:.3g}% of cell edges" if quality.seams else ""
