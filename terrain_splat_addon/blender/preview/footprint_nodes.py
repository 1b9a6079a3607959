"""How much ground a pixel covers, which the shipped shader gets from `dFdx` and `dFdy`.

Nodes have no derivatives, but the Bump node takes its height again one pixel to the right and one pixel up. It moves
the Texture Coordinate node there and leaves the Camera Data node behind, so their difference is the pixel's step.
"""

from collections.abc import Callable

from .. import compat
from .expressions import Graph, Operand, Term
from .space_nodes import terrain_step


def footprint(graph: Graph, metres_per_unit: Term) -> Term:
    """Return log2 of the longer of a pixel's two steps, measured along the object's axes by `metres_per_unit`."""
    slopes = _per_pixel(graph, lambda step: (step * metres_per_unit).apply("LENGTH"))
    x, y = (slopes * slopes).split(2)
    return _log_of_longer(x, y)


def pixel_steps(graph: Graph, metres_per_unit: Term) -> tuple[Term, Term]:
    """Return the two steps themselves, each up to its sign. They take three Bump nodes, where `footprint` takes one."""

    def along(axis: int) -> list[Term]:
        return _per_pixel(graph, lambda step: (step * metres_per_unit)[axis]).split(2)

    across, up = zip(*map(along, range(3)), strict=True)
    return graph.vector(*across), graph.vector(*up)


def footprint_of(across: Term, up: Term) -> Term:
    """Return what `footprint` would, from a pixel's two steps."""
    return _log_of_longer(across.dot(across), up.dot(up))


def _log_of_longer(first_squared: Term, second_squared: Term) -> Term:
    return first_squared.apply("MAXIMUM", second_squared).apply("MAXIMUM", 1e-16).apply("LOGARITHM", 4)


def _per_pixel(graph: Graph, measure: Callable[[Term], Term]) -> Term:
    """Return in X and Y what `measure` makes of the step along each of the screen's axes, in object space."""
    direction, _, distance = graph.outputs(graph.add("ShaderNodeCameraData"))
    step = graph.source("ShaderNodeTexCoord", "Camera") - direction * distance
    incoming = graph.source("ShaderNodeNewGeometry", "Incoming")
    ray = graph.transformed(incoming, "WORLD", "CAMERA")
    on_ground = measure(terrain_step(graph, graph.transformed(step, "CAMERA", "OBJECT")))
    across_ray = step.apply("CROSS_PRODUCT", ray).apply("LENGTH")

    # Bump divides each change of height by `across_ray`, so its slopes along the screen's axes are `on_ground`.
    inputs: dict[str, Operand] = {"Height": on_ground * across_ray, "Normal": incoming, **compat.BUMP_BY_ONE_PIXEL}
    bump = graph.add("ShaderNodeBump")
    for name, value in inputs.items():
        graph.feed(bump.inputs[name], value)
    leaning = graph.transformed(graph.outputs(bump)[0], "WORLD", "CAMERA")
    slopes = leaning / leaning.dot(ray) - ray
    # Away from the middle of the picture, the screen's axes are not square to the ray.
    x, y = (1 - ray * ray).apply("MAXIMUM", 0.5).split(2)
    return slopes / graph.vector(x.apply("SQRT"), y.apply("SQRT"), 1)
