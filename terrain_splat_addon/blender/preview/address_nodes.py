"""Read a picture of bytes as a list, whose addresses count along its rows."""

from collections.abc import Callable

from ...views.preview.cave_pixels import WIDTH
from .expressions import Function, Graph, Term


def pixel_reader(graph: Graph, role: str, per_row: Term) -> Callable[[Term], list[Term]]:
    """Return a function from an address to its pixel's colour and alpha. `per_row` is 1 over the picture's height."""

    def read(graph: Graph, address: Term, per_row: Term) -> list[Term]:
        row = ((address + 0.5) / WIDTH).apply("FLOOR")
        return graph.picture(role, graph.vector((row.times_plus(-WIDTH, address) + 0.5) / WIDTH, (row + 0.5) * per_row))

    function = Function("Pixel", read)
    return lambda address: function(graph, address=address, per_row=per_row)


def as_bytes(values: Term) -> Term:
    return values.times_plus(255, 0.5).apply("FLOOR")
