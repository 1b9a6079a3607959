"""The layers' looks as the blend reads them. What all layers share is a constant, and the rest is one vec4 a layer.

A Mali spends a whole cycle on each load from a table, so a slot loads once, or not at all.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...terrain.model.layer import Layer
from ..control.variant_table import UvTransform, packed_pair

# Positions in `look_values`.
_TINTS, _REPEATS, _SCALES = (0, 1, 2), 3, (4, 5, 6)


@dataclass(frozen=True)
class Table:
    # TS_LAYER_TINT_REPEATS, TS_LAYER_LOOK and TS_LAYING, which read `ts_rows`.
    macros: str
    # A row has four numbers. There are no rows if the layers differ in nothing.
    rows: list[float]

    @property
    def block(self) -> list[float]:
        """The values of the uniform block, which cannot be empty."""
        return self.rows or [0.0] * 4


def look_values(layer: Layer) -> tuple[float, ...]:
    """TS_LAYER_TINT_REPEATS, and then TS_LAYER_LOOK."""
    values = *layer.tint, 1 / layer.tile_size, layer.normal_strength, layer.roughness_scale, layer.height_offset
    return *map(float, values), 0.0


def packed_table(layers: Sequence[Layer], layings: Sequence[tuple[int, UvTransform]] = ()) -> Table:
    """The layings' rows come first. They hold the tile sizes, and the arrays then hold most of the looks."""
    if not layings:
        return _looks_table(layers, "layer")
    layers = [replace(layer, tile_size=1) for layer in layers]
    looks = _looks_table(layers, f"{len(layings)} + (layer)")
    rows = [value for layer, laying in layings for value in laying_row(layer, laying)]
    return Table(f"#define TS_LAYING(index) ts_rows[index]\n{looks.macros}", rows + looks.rows)


def laying_row(layer: int, laying: UvTransform) -> tuple[float, ...]:
    """The sine and the rise already have the tile size and the lean in their low bits."""
    axes = np.multiply([laying.cos, laying.sin, laying.rise], laying.repeats).astype(np.float32).tolist()
    return *axes, layer + laying.shift


def _looks_table(layers: Sequence[Layer], row: str) -> Table:
    """A layer with the id -1 never shows, so its look does not count."""
    shown = [look_values(layer) for layer in layers if layer.id >= 0]
    columns = list(zip(*map(look_values, layers), strict=True))
    differing = {number for number in range(len(columns)) if len({look[number] for look in shown}) > 1}
    code = [repr(value) for value in shown[0]]
    words: list[Sequence[float]] = []

    def stored(values: Sequence[float]) -> str:
        words.append(values)
        return f"ts_rows[{row}].{'xyzw'[len(words) - 1]}"

    if _REPEATS in differing:
        code[_REPEATS] = stored(columns[_REPEATS])
    tints, scales = ([number for number in kind if number in differing] for kind in (_TINTS, _SCALES))
    while len(words) + len(tints) + len(scales) > 4:
        tint, scale = tints.pop(), scales.pop(0)
        word = stored([packed_pair(*pair)[0] for pair in zip(columns[tint], columns[scale], strict=True)])
        code[tint], code[scale] = word, f"uintBitsToFloat(floatBitsToUint({word}) << 16u)"
    for number in tints + scales:
        code[number] = stored(columns[number])
    macros = (
        f"#define TS_LAYER_TINT_REPEATS(layer) vec4({', '.join(code[:4])})\n"
        f"#define TS_LAYER_LOOK(layer) vec4({', '.join(code[4:])})\n"
    )
    rows = [value for row in zip(*words, strict=True) for value in (*row, 0.0, 0.0, 0.0)[:4]]
    return Table(macros, rows)
