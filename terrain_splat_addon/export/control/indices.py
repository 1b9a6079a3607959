"""What each value of the index map names: a layer, or a variant of one."""

from typing import NamedTuple

from ...solver.variants import Variant
from ..formats.records import VariantEntry
from ..package import Package
from .fill_variants import VariedSolution
from .solution import Solution
from .variant_table import laying_of


class Index(NamedTuple):
    # What the solution calls it.
    key: int
    # A position in the arrays.
    layer: int
    variant: Variant


def indices_of(package: Package, solution: Solution) -> list[Index]:
    """All variants of the layers that ship, used or not, so that a stroke renumbers nothing."""
    if not isinstance(solution, VariedSolution):
        return [Index(layer.id, number, Variant(layer.id, 0, 0)) for number, layer in enumerate(package.layers)]
    positions = {layer.id: number for number, layer in enumerate(package.layers)}
    shipped = [(key, each) for key, each in enumerate(solution.table.variants) if each.layer in positions]
    return [Index(key, positions[each.layer], each) for key, each in shipped]


def variant_entries(package: Package, indices: list[Index]) -> list[VariantEntry]:
    return [
        VariantEntry(
            layer=layer,
            projection=variant.projection,
            pattern=variant.pattern,
            laying=laying_of(package.layers[layer], variant)._asdict(),
        )
        for _, layer, variant in indices
    ]
