"""What each value of the index map names: a layer, or a variant of one."""

from typing import NamedTuple

from ...solver.variants import Variant
from ..formats.records import VariantEntry
from ..package import Package
from .solution import Solution, VariedSolution
from .variant_table import uv_transform_of


class Index(NamedTuple):
    # This is what the solution calls it, or -1 if it never shows.
    key: int
    # This is a position in the arrays.
    layer: int
    variant: Variant


def indices_of(package: Package, solution: Solution) -> list[Index]:
    """List the variants in use or, if all of those are plain, every layer in the arrays' order."""
    keys = {Variant(layer.id, 0, 0): layer.id for layer in package.layers}
    if isinstance(solution, VariedSolution):
        keys = {solution.table.variants[key]: key for key in solution.folding.kept}
    if any(variant.projection or variant.pattern for variant in keys):
        positions = {layer.id: number for number, layer in enumerate(package.layers)}
        return [Index(key, positions[variant.layer], variant) for variant, key in keys.items()]
    plain = [Variant(layer.id, 0, 0) for layer in package.layers]
    return [Index(keys.get(variant, -1), number, variant) for number, variant in enumerate(plain)]


def variant_entries(package: Package, indices: list[Index]) -> list[VariantEntry]:
    """Return the manifest's list. It is empty if every layer lies plainly, so that the shader needs none."""
    if not any(variant.projection or variant.pattern or package.layers[layer].angle for _, layer, variant in indices):
        return []
    return [
        VariantEntry(
            layer=layer,
            projection=variant.projection,
            pattern=variant.pattern,
            laying=uv_transform_of(package.layers[layer], variant)._asdict(),
        )
        for _, layer, variant in indices
    ]
