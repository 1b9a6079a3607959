"""How much ground a pixel covers, which the shipped shader gets from `dFdx` and `dFdy`.

Nodes have no derivatives, but the Bump node takes its height again one pixel to the right and one pixel up. It moves
the Texture Coordinate node there and leaves the Camera Data node behind, so their difference is the pixel's step.
"""

from .. import compat
from .expressions import Graph, Operand, Term


def footprint(graph: Graph, metres_per_unit: Term) -> Term:
    """Log2 of the longer of a pixel's two steps, measured along the object's axes by `metres_per_unit`."""
    direction, _, distance = graph.outputs(graph.add("ShaderNodeCameraData"))
    step = graph.source("ShaderNodeTexCoord", "Camera") - direction * distance
    incoming = graph.source("ShaderNodeNewGeometry", "Incoming")
    ray = graph.transformed(incoming, "WORLD", "CAMERA")
    on_ground = (graph.transformed(step, "CAMERA", "OBJECT") * metres_per_unit).apply("LENGTH")
    across_ray = step.apply("CROSS_PRODUCT", ray).apply("LENGTH")

    # Bump divides each change of height by `across_ray`, so its slopes along the screen's axes are `on_ground`.
    inputs: dict[str, Operand] = {"Height": on_ground * across_ray, "Normal": incoming, **compat.BUMP_BY_ONE_PIXEL}
    bump = graph.add("ShaderNodeBump")
    for name, value in inputs.items():
        graph.feed(bump.inputs[name], value)
    leaning = graph.transformed(graph.outputs(bump)[0], "WORLD", "CAMERA")
    slopes = leaning / leaning.dot(ray) - ray
    # Away from the middle of the picture, the screen's axes are not square to the ray.
    x, y, _ = (slopes * slopes / (1 - ray * ray).apply("MAXIMUM", 0.5)).split()
    return x.apply("MAXIMUM", y).apply("MAXIMUM", 1e-16).apply("LOGARITHM", 4)
