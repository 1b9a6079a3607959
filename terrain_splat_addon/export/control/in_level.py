"""Solve a terrain's control maps as a part of its level, and cut them out. A terrain on its own is a level of one."""

import json
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ... import solver
from ...base.cache import Cache, Contents, remembered
from ...base.progress import Progress
from ...pictures.images.color import Floats
from ...solver import variants
from ...terrain.level.place import HERE
from ...terrain.level.surroundings import Vicinity
from ...terrain.model.schema import AUTO
from ...terrain.model.spec import TerrainSpec
from ...terrain.snapshot import TerrainSnapshot
from ...terrain.weights.grid import Shape, WeightGrid, Window
from ...terrain.weights.resample import resampled
from ..level.gather import Grid, member_of, mip_shapes, vicinity_of
from ..tiles.cutting import Tiling
from .slot_choice import SlotNeeds, allowed_loss, choose_slots, needs_steep_check, with_slots
from .solution import Solution, VariedSolution, without_breaks_on_lines
from .variant_table import variant_settings_of, variant_table


def solved(snapshot: TerrainSnapshot, cache: Cache | None, progress: Progress) -> tuple[TerrainSnapshot, Solution]:
    """Return the terrain with a number for its slots, and its control maps with their variants."""
    spec = snapshot.spec
    if snapshot.surroundings:
        slots = snapshot.surroundings.slots
        note = f"auto took {slots} slots for the whole level"
    else:
        grid = _grid_of_one(snapshot)
        heights = grid.in_metres(snapshot.heightmap, 0, 0) if needs_steep_check(spec) else None
        slots, note = slots_alone(spec, snapshot.weights, grid, heights, cache, progress.step(0, 0))
    if spec.export.slots == AUTO:
        snapshot = replace(snapshot, spec=with_slots(spec, slots), notes=(*snapshot.notes, note))
    mips = snapshot.surroundings.mips if snapshot.surroundings else _level_of_one(snapshot)
    joined = bool(snapshot.surroundings)
    table = variant_table(spec, max(mips[0].texel_size), joined=joined) if spec.has_variants else None
    ends = np.cumsum([0, *(np.prod(mip.solved.shape) for mip in mips)])
    controls = []
    for number, mip in enumerate(mips):
        step = progress.step(ends[number] / ends[-1], ends[number + 1] / ends[-1])
        control, crowded_here = _solved_mip(mip, slots, table, Tiling(*spec.export.tiles), cache, step)
        controls.append(control)
        if number == 0:
            crowded = crowded_here
    if not table:
        return snapshot, Solution(controls, _quality(snapshot.weights, controls[0], cache))
    as_layers = solver.Control(table.layer_ids[controls[0].layers], controls[0].weights)
    folding = variants.fold(table, controls, joined=joined)
    controls = [solver.Control(folding.lookup.take(control.layers), control.weights) for control in controls]
    return snapshot, VariedSolution(controls, _quality(snapshot.weights, as_layers, cache), table, folding, crowded)


def slots_alone(
    spec: TerrainSpec, weights: WeightGrid, grid: Grid, heights: Floats | None, cache: Cache | None, progress: Progress
) -> tuple[int, str]:
    """Return the slot count of a level of one, and the reason for it. The preview calls this too.

    `heights` are given where cliffs are baked, since their projections cost weight too.
    """
    if spec.export.slots != AUTO:
        return spec.export.slots, ""
    steep = heights is not None and grid.has_steep_face(heights)
    whole = Vicinity(weights.window, weights.window, weights, heights, (0, 0), (1, 1), grid.texel_size)
    # Patterns cost no weight, so they are left out.
    settings = variant_settings_of(spec, 1, joined=False) if steep else ()
    table = variants.Table(each._replace(patterns=1) for each in settings) if steep else None

    def measure(slots: int) -> solver.Quality:
        control, _ = _solved_mip(whole, slots, table, Tiling(*spec.export.tiles), cache, progress)
        if table:
            control = solver.Control(table.layer_ids[control.layers], control.weights)
        return _quality(weights, control, cache)

    needs = SlotNeeds(solver.floors(weights), weights.layer_ids(), allowed_loss(spec.export), steep)
    return choose_slots([needs], measure)


def _grid_of_one(snapshot: TerrainSnapshot) -> Grid:
    rect = snapshot.rect_in_metres
    shapes = mip_shapes(snapshot.weights.shape, snapshot.spec.export)
    return Grid(frozenset([HERE]), (rect.depth, rect.width), shapes, float(snapshot.scale[2]))


def _level_of_one(snapshot: TerrainSnapshot) -> tuple[Vicinity, ...]:
    """Gather the mips of a terrain that has no neighbours, as those of any member are gathered."""
    spec = snapshot.spec
    grid = _grid_of_one(snapshot)
    shapes = grid.shapes
    member = member_of(grid, HERE, spec, spec.export.slots)

    def gather(mip: int) -> Vicinity:
        weights = resampled(snapshot.weights, shapes[mip])
        heights = grid.in_metres(snapshot.heightmap, 0, mip)
        return vicinity_of(member, mip, lambda _, part: weights.read(part), lambda _, part: heights[part.slices])

    return tuple(map(gather, range(len(shapes))))


def _solved_mip(
    mip: Vicinity, slots: int, table: variants.Table | None, tiling: Tiling, cache: Cache | None, progress: Progress
) -> tuple[solver.Control, NDArray[np.bool_]]:
    """Return the terrain's own part, and where no slot is idle. Mips are cached apart, as a far stroke reaches few."""

    def solve() -> Contents:
        plain, varied = solve_vicinity(mip, slots, table, tiling.tile_shape(mip.own.shape), progress)
        control = varied.control if varied else plain
        layers = np.pad(control.layers[:-1, :-1], ((0, 1), (0, 1), (0, 0)), "edge")
        crowded = varied.crowded.tobytes() if varied else b""
        return {"layers": layers.tobytes(), "weights": control.weights.tobytes(), "crowded": crowded}

    # Without variants, the place on the ground plays no part.
    inputs = (mip, table.settings) if table else (mip.own, mip.solved, mip.weights)
    parts = remembered(cache, ("control", inputs, slots, tiling), solve)
    layers = np.frombuffer(parts["layers"], np.uint16).reshape(*mip.own.shape, slots)
    weights = np.frombuffer(parts["weights"], np.uint8).reshape(*mip.own.shape, slots)
    return solver.Control(layers, weights), np.frombuffer(parts["crowded"], np.bool_).reshape(-1, mip.own.shape[1])


def _quality(weights: WeightGrid, control: solver.Control, cache: Cache | None) -> solver.Quality:
    def measure() -> Contents:
        return {"quality": json.dumps(vars(solver.measure(weights, control))).encode()}

    figures = json.loads(remembered(cache, ("quality", weights, control), measure)["quality"])
    for name in "floor_by_slots", "lost_by_layer":
        figures[name] = {int(key): value for key, value in figures[name].items()}
    figures["worst"] = [(Window(*window), share) for window, share in figures["worst"]]
    return solver.Quality(**figures)


def solve_vicinity(
    mip: Vicinity, slots: int, table: variants.Table | None, tile: Shape, progress: Progress
) -> tuple[solver.Control, variants.Varied | None]:
    """Return the maps of its own window, without variants and with them. The preview calls this too."""
    own = mip.own.within(mip.solved)
    lines = (tile, mip.solved[:2])
    control = without_breaks_on_lines(solver.solve_part(mip.weights, slots, mip.solved, progress), *lines)
    if not table:
        return control.cut(own), None
    heights = np.zeros(mip.solved.shape, np.float32) if mip.heights is None else mip.heights
    varied = variants.vary(control, table, variants.MapPlacement(mip.origin, mip.spacing, heights, mip.texel_size))
    return control.cut(own), replace(varied, control=without_breaks_on_lines(varied.control, *lines)).cut(own)
