"""A member's control maps: solved with the ground around it, as a part of the whole level, and then cut out."""

from dataclasses import replace

import numpy as np

from ... import solver
from ...base.cache import Cache, Contents, remembered
from ...base.progress import Progress
from ...solver import variants
from ...terrain.level.surroundings import Surroundings, Vicinity
from ...terrain.model.schema import AUTO
from ...terrain.snapshot import TerrainSnapshot
from ...terrain.weights.grid import Shape
from ..tiles.cutting import Tiling
from .fill_variants import VariedSolution
from .slot_choice import with_slots
from .solution import Solution, solution_from, solution_parts, without_breaks_on_lines
from .variant_table import variant_table


def solved_in_level(
    snapshot: TerrainSnapshot, surroundings: Surroundings, cache: Cache | None, progress: Progress
) -> tuple[TerrainSnapshot, Solution]:
    """The member with a number for its slots, and its control maps with their variants."""
    spec, mips, slots = snapshot.spec, surroundings.mips, surroundings.slots
    if spec.export.slots == AUTO:
        notes = *snapshot.notes, f"auto took {slots} slots for the whole level"
        snapshot = replace(snapshot, spec=with_slots(spec, slots), notes=notes)
    table = variant_table(spec, max(mips[0].texel_size)) if spec.has_variants else None
    tiling, controls, parts = Tiling(*spec.export.tiles), [], []
    ends = np.cumsum([0, *(np.prod(mip.solved.shape) for mip in mips)])
    for number, mip in enumerate(mips):

        def solve(mip: Vicinity = mip, number: int = number) -> Contents:
            step = progress.step(ends[number] / ends[-1], ends[number + 1] / ends[-1])
            control, crowded = _own_part(mip, slots, table, tiling, step)
            return {"layers": control.layers.tobytes(), "weights": control.weights.tobytes(), "crowded": crowded}

        # Each mip on its own, since a far stroke reaches only the small ones.
        parts.append(remembered(cache, ("member", mip, slots, table and table.wishes, tiling), solve))
        layers, weights = np.frombuffer(parts[-1]["layers"], np.uint16), np.frombuffer(parts[-1]["weights"], np.uint8)
        controls.append(solver.Control(layers.reshape(*mip.own.shape, slots), weights.reshape(*mip.own.shape, slots)))

    def measure() -> Contents:
        shown = solver.Control(table.layer_ids[controls[0].layers], controls[0].weights) if table else controls[0]
        return solution_parts(Solution([], solver.measure(snapshot.weights, shown)))

    inputs = "quality", snapshot.weights, controls[0], table and table.wishes
    quality = solution_from(remembered(cache, inputs, measure), [], slots).quality
    if not table:
        return snapshot, Solution(controls, quality)
    crowded = np.frombuffer(parts[0]["crowded"], np.bool_).reshape(mips[0].own.shape)
    return snapshot, VariedSolution(controls, quality, table, crowded)


def _own_part(
    mip: Vicinity, slots: int, table: variants.Table | None, tiling: Tiling, progress: Progress
) -> tuple[solver.Control, bytes]:
    plain, varied = solve_vicinity(mip, slots, table, tiling.tile_shape(mip.own.shape), progress)
    control = varied.control if varied else plain
    layers = np.pad(control.layers[:-1, :-1], ((0, 1), (0, 1), (0, 0)), "edge")
    return solver.Control(layers, control.weights), varied.crowded.tobytes() if varied else b""


def solve_vicinity(
    mip: Vicinity, slots: int, table: variants.Table | None, tile: Shape, progress: Progress
) -> tuple[solver.Control, variants.Varied | None]:
    """The maps of its own window, without variants and with them. The preview calls this too."""
    own, lines = mip.own.within(mip.solved), (tile, mip.solved[:2])
    control = without_breaks_on_lines(solver.solve_part(mip.weights, slots, mip.solved, progress), *lines)
    if not table:
        return control.cut(own), None
    heights = np.zeros(mip.solved.shape, np.float32) if mip.heights is None else mip.heights
    varied = variants.vary(control, table, variants.Site(mip.origin, mip.spacing, heights, mip.texel_size))
    return control.cut(own), replace(varied, control=without_breaks_on_lines(varied.control, *lines)).cut(own)
