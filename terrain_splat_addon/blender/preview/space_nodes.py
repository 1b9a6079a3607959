"""The terrain's frame and the scene's unit, as nodes. Each setting is zero while it changes nothing."""

from typing import Any

import bpy
import numpy as np

from ..ground.space import frame_or_identity, metres_per_unit
from .expressions import Graph, Term

_AXES = ("x", "y", "z")


def space_values(obj: bpy.types.Object) -> dict[str, Any]:
    frame = frame_or_identity(obj)
    rows = frame[:3, :3] - np.eye(3)
    axes = np.linalg.inv(frame)[:3, :3].T * metres_per_unit() - np.eye(3)
    values = {"frame origin": frame[:3, 3].tolist(), "unit": [metres_per_unit() - 1] * 3}
    for name, row, axis in zip(_AXES, rows.tolist(), axes.tolist(), strict=True):
        values |= {f"frame row {name}": row, f"frame axis {name}": axis}
    return values


def terrain_axes(graph: Graph) -> list[Term]:
    """Return the terrain's axes in the world, each as long as one of its units is in metres."""
    return [
        graph.transformed(_setting(graph, f"frame axis {name}") + axis, "OBJECT", "WORLD")
        for name, axis in zip(_AXES, ((1, 0, 0), (0, 1, 0), (0, 0, 1)), strict=True)
    ]


def terrain_step(graph: Graph, step: Term) -> Term:
    """Convert a direction from the mesh's coordinates to the terrain's."""
    return step + graph.vector(*(step.dot(_setting(graph, f"frame row {name}")) for name in _AXES))


def terrain_point(graph: Graph, point: Term) -> Term:
    """Convert a point from the mesh's coordinates to the terrain's."""
    return terrain_step(graph, point) + _setting(graph, "frame origin")


def to_metres(graph: Graph, vector: Term) -> Term:
    return vector.times_plus(_setting(graph, "unit"), vector)


def length_to_metres(graph: Graph, length: Term) -> Term:
    return length.times_plus(_setting(graph, "unit")[0], length)


def _setting(graph: Graph, name: str) -> Term:
    """A setting is found by its node's name, so there must be only one node for it."""
    node = graph.tree.nodes.get(name)
    return graph.outputs(node)[0] if node else graph.vector_setting(name)
