"""Put variants into the idle slots of the solved control maps."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ... import solver
from ...base.cache import Cache, Contents, remembered
from ...base.progress import Progress
from ...solver import variants
from ...terrain.snapshot import TerrainSnapshot
from ..tiles.cutting import Tiling
from .solution import Solution, solution_from, solution_parts, without_breaks_on_borders
from .variant_table import site_of, variant_table


@dataclass(frozen=True)
class VariedSolution(Solution):
    """Its mips name positions in `table.variants`, where a plain one names layer ids."""

    table: variants.Table
    # The texels whose strongest layer stays plain for want of an idle slot.
    crowded: NDArray[np.bool_]


def varied(solution: Solution, snapshot: TerrainSnapshot, cache: Cache | None) -> VariedSolution:
    rect, full, tiling = snapshot.rect_in_metres, snapshot.weights.shape, Tiling(*snapshot.spec.export.tiles)
    table = variant_table(snapshot.spec, max(rect.depth / (full[0] - 1), rect.width / (full[1] - 1)))
    cliffs = any(wish.cliff for wish in table.wishes)
    # Only cliffs read the heights.
    heights = snapshot.heightmap * np.float32(snapshot.scale[2]) if cliffs else np.zeros((2, 2), np.float32)

    def vary() -> Contents:
        results = varied_mips(solution.mips, table, heights, (rect.depth, rect.width), tiling, (0, 0), Progress())
        mips, quality = [each.control for each in results], solution.quality
        if cliffs:
            as_layers = solver.Control(table.layer_ids[mips[0].layers], mips[0].weights)
            quality = solver.measure(snapshot.weights, as_layers)
        return solution_parts(Solution(mips, quality)) | {"crowded": results[0].crowded.tobytes()}

    inputs = "variants", snapshot.weights, solution.mips, table.wishes, heights, rect, tiling
    contents = remembered(cache, inputs, vary)
    result = solution_from(contents, [mip.shape for mip in solution.mips], solution.mips[0].slots)
    crowded = np.frombuffer(contents["crowded"], np.bool_).reshape(full)
    return VariedSolution(result.mips, result.quality, table, crowded)


def varied_mips(
    mips: list[solver.Control],
    table: variants.Table,
    heights: np.ndarray,
    size: tuple[float, float],
    tiling: Tiling,
    origin: tuple[int, int],
    progress: Progress,
) -> list[variants.Varied]:
    """The preview calls this too. `heights`, `size` and `origin` are those of `site_of`."""
    done: list[variants.Varied] = []
    for mip in mips:
        progress(len(done) / len(mips))
        result = variants.vary(mip, table, site_of(heights, size, mips[0].shape, mip.shape, origin))
        done.append(replace(result, control=without_breaks_on_borders(result.control, tiling)))
    return done
