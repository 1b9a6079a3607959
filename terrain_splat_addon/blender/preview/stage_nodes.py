"""The texture stages. `stage_values` explains their one formula."""

from collections.abc import Sequence
from typing import NamedTuple

from ...terrain.model.stage import Stage
from ...views.preview.stage_values import stage_values
from .expressions import Function, Graph, Term
from .space_nodes import to_metres

_EXTENSIONS = {"repeat": "REPEAT", "clamp": "EXTEND", "mirror": "MIRROR"}


class Lookup(NamedTuple):
    """A lookup says how a stage reads its texture, which is all that changes its nodes."""

    coordinates: str
    uv_map: str
    filter: str
    wrap: str


def lookup_of(stage: Stage) -> Lookup | None:
    uv_map = stage.uv_map if stage.coordinates == "uv" else ""
    return Lookup(stage.coordinates, uv_map, stage.filter, stage.wrap) if stage.texture else None


def run_stages(graph: Graph, lookups: Sequence[Lookup | None], color: Term, t: Term, *, vertex_colors: bool) -> Term:
    combine = Function("Stage", _combine)
    previous: Sequence[object] = color, 1.0
    white = (1.0, 1.0, 1.0), 1.0
    for number, lookup in enumerate(lookups):
        texture = _read_texture(graph, f"stage {number}", lookup, t, color) if lookup else white
        vertex = graph.outputs(graph.add("ShaderNodeVertexColor")) if vertex_colors else white
        arguments: dict[str, object] = {}
        for name, (rgb, alpha) in ("texture", texture), ("vertex", vertex), ("previous", previous):
            arguments |= {name: rgb, f"{name} alpha": alpha}
        node = combine.node(graph, arguments | stage_values(Stage(), has_vertex_colors=True))
        node.name = node.label = f"stage {number}"
        previous = graph.outputs(node)
        color = graph.outputs(node)[0]
    return color


def _read_texture(graph: Graph, role: str, lookup: Lookup, t: Term, previous: Term) -> list[Term]:
    if lookup.coordinates == "uv":
        at = graph.source("ShaderNodeUVMap", "UV", uv_map=lookup.uv_map)
    elif lookup.coordinates == "world":
        at = to_metres(graph, graph.source("ShaderNodeNewGeometry", "Position"))
    else:
        at = t.times_plus((1, -1, 0), (0, 1, 0))
    at = at.after(previous).times_plus(graph.vector_setting(f"{role} scale"), graph.vector_setting(f"{role} offset"))
    return graph.picture(role, at, "Linear" if lookup.filter == "linear" else "Closest", _EXTENSIONS[lookup.wrap])


def _combine(graph: Graph, **inputs: Term) -> list[Term]:
    names = "texture", "vertex", "previous"
    alphas = graph.vector(*(inputs[f"{name} alpha"] for name in names))

    def argument(role: str) -> tuple[Term, Term]:
        color, picks = inputs[f"{role} color"], inputs[f"{role} picks"]
        for name, pick in zip(names, picks.split(), strict=True):
            color = inputs[name].times_plus(pick, color)
        return color, alphas.dot(picks) + inputs[f"{role} alpha"]

    def operate(part: str, first: Term, second: Term) -> Term:
        share = alphas.dot(inputs[f"{part} blend"]) + inputs[f"{part} blend constant"]
        result = (first - second).times_plus(share, inputs[f"{part} bias"])
        for term, factor in zip((first, second, first * second), inputs[f"{part} linear"].split(), strict=True):
            result = term.times_plus(factor, result)
        return result.clamped()

    return list(map(operate, ("color", "alpha"), argument("first"), argument("second")))
