"""What `slots = "auto"` takes: the fewest slots that leave no seam and lose little enough."""

import dataclasses
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ... import solver
from ...terrain.model.export_settings import ExportSettings
from ...terrain.model.schema import AUTO
from ...terrain.model.spec import TerrainSpec

# This percentage may be lost where no `max_lost` is stated.
_USUAL_ALLOWANCE = 1.0

# The solver loses up to about twice the floor on ground that is blended.
_LOSS_OVER_FLOOR = 2


class SlotNeeds(NamedTuple):
    """This is what the choice of slots needs to know of one terrain's weights."""

    # By slot count, the percentage of the weight that no solver can keep.
    floors: dict[int, float]
    layer_ids: set[int]
    allowed_loss: float
    # This tells whether it has a face on which cliffs are baked.
    steep: bool = False


def allowed_loss(settings: ExportSettings) -> float:
    """Return the percentage of the weight that may be lost."""
    return _USUAL_ALLOWANCE if settings.max_lost == ExportSettings.max_lost else settings.max_lost


def needs_steep_check(spec: TerrainSpec) -> bool:
    """Tell whether the slot count depends on the ground having a steep face."""
    return spec.export.slots == AUTO and spec.bakes_cliffs


def with_slots(spec: TerrainSpec, slots: int) -> TerrainSpec:
    return dataclasses.replace(spec, export=dataclasses.replace(spec.export, slots=slots))


def choose_slots(
    members: Sequence[SlotNeeds], measure: Callable[[int], solver.Quality] | None = None
) -> tuple[int, str]:
    """Return a level's slot count and the reason for it. If no count will do, that is the largest.

    `measure` solves the level, which is affordable for a level of one. Without it, the floors give a cautious estimate.
    """
    layer_ids = set().union(*(member.layer_ids for member in members))

    def fault_of(slots: int) -> str:
        for floors, _, allowed, _ in members:
            if floors[slots] > allowed and not (measure and slots == 4):
                return f"lose at least {floors[slots]:.3g}%"
            if not measure and floors[slots] * _LOSS_OVER_FLOOR > allowed:
                return f"lose up to {floors[slots] * _LOSS_OVER_FLOOR:.3g}%"
        if slots == 2 and any(member.steep for member in members):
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


def _fault(quality: solver.Quality, allowed: float) -> str:
    if quality.lost > allowed:
        return f"lose {quality.lost:.3g}%"
    return f"leave seams on {quality.seams:.3g}% of cell edges" if quality.seams else ""
