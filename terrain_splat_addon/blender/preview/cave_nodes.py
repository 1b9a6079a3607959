"""A cave's slots at a pixel, from the picture of views/preview/cave_pixels.py. A vertex carries them in an export."""

from typing import Any, NamedTuple

from ...terrain.caves.lattice import CORNERS
from ...terrain.caves.weights import FACING_RANGE, LEAST_FACING
from ...views.preview.cave_pixels import BRICK, FACINGS_PIXEL, FIRST_CORNER_PIXEL, LAYERS_PIXEL, CavePicture
from .address_nodes import as_bytes, pixel_reader
from .expressions import Function, Graph, Term

CAVES = "caves"


class CaveSlot(NamedTuple):
    layer: Term
    # It is 1 along the axis that the layer is laid along, and 0 along the others.
    axis: Term
    weight: Term


def cave_values(picture: CavePicture) -> dict[str, Any]:
    _, depth, height = picture.size
    return {
        "cave origin": picture.origin,
        "cave size": picture.size,
        "cave strides": (depth * height, height, 1),
        "cave scales": (1 / picture.cell, 1 / len(picture.pixels), 0),
    }


def read_caves(graph: Graph, position: Term, face_normal: Term) -> tuple[list[CaveSlot], Term]:
    """Return the slots, and how far they count rather than the ground's. Both arguments are in terrain space."""
    settings = {name: graph.vector_setting(f"cave {name}") for name in ("origin", "size", "strides", "scales")}
    # Blender takes longer over each new node the more its tree has, so these get trees of their own.
    share, *values = Function("Caves", _search)(graph, position=position, face_normal=face_normal, **settings)
    return [CaveSlot(*values[first : first + 3]) for first in range(0, len(values), 3)], share


def _search(
    graph: Graph, position: Term, face_normal: Term, origin: Term, size: Term, strides: Term, scales: Term
) -> list[Term]:
    per_metre, per_row = scales.split(2)
    read = pixel_reader(graph, CAVES, per_row)
    place = position * per_metre - origin
    cell = place.apply("FLOOR")
    small = (cell / BRICK).apply("FLOOR")
    large = (small / BRICK).apply("FLOOR")
    beyond = (large - large.clamped(0, size - 1)).apply("LENGTH")
    address = (large.dot(strides) + BRICK**3) * beyond.apply("LESS_THAN", 0.5)
    for inner, outer in (small, large), (cell, small), (None, None):
        address = as_bytes(read(address)[0]).dot((1, 256, 256**2))
        if inner and outer:
            address = address + outer.times_plus(-BRICK, inner).dot((BRICK**2, BRICK, 1))

    fraction = place - cell
    sides = list(zip((1 - fraction).split(), fraction.split(), strict=True))
    first_three, fourth = graph.vector(), graph.math("ADD", 0, 0)
    for number, (x, y, z) in enumerate(CORNERS.tolist()):
        color, alpha = read(address + (FIRST_CORNER_PIXEL + number))
        share = sides[0][x] * sides[1][y] * sides[2][z]
        first_three, fourth = color.times_plus(share, first_three), alpha.times_plus(share, fourth)
    weights = [*first_three.split(), fourth]
    layers, facings = (
        [*as_bytes(color).split(), as_bytes(alpha)]
        for color, alpha in (read(address + LAYERS_PIXEL), read(address + FACINGS_PIXEL))
    )

    low, high = FACING_RANGE
    slots = []
    for layer, facing, weight in zip(layers, facings, weights, strict=True):
        axis = graph.vector(*(facing.apply("COMPARE", 2 * number + 0.5, 0.75) for number in range(3)))
        looks = face_normal.dot(axis) * facing.apply("MODULO", 2).times_plus(-2, 1)
        slots.append(CaveSlot(layer, axis, (weight + 1e-6) * ((looks - low) / (high - low)).clamped(LEAST_FACING, 1)))
    total = slots[0].weight + slots[1].weight + slots[2].weight + slots[3].weight
    # Four rounded bytes may fall short of 1.
    share = ((first_three.dot((1, 1, 1)) + fourth) * (255 / 253)).clamped()
    return [share, *(value for slot in slots for value in (slot.layer, slot.axis, slot.weight / total))]
