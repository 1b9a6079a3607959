"""Light that runs on over the borders of a level. The meshes' own normals break there, and are left as they are."""

import bpy
import numpy as np
from numpy.typing import NDArray

from ...terrain.ground.rim import EAST, NORTH, SOUTH, WEST
from ...terrain.level.surfaces import MemberSurface
from ..ground.surfaces import surface_of
from ..levels.layout import layout_of
from .expressions import Graph, Term

BENDS = "bends"
# A row of the picture for each side. Filtering would bring mips, which mix the rows, so there are many samples instead.
_ROWS, _SAMPLES = (WEST, EAST, NORTH, SOUTH), 4096
NO_BENDS = np.zeros((len(_ROWS), 1, 4), np.float32)


def bend_pixels(obj: bpy.types.Object) -> NDArray[np.float32]:
    """What to add to the object-space normal along each side, and in alpha how fast that fades inward."""
    if layout_of(obj) is None:
        return NO_BENDS
    surface, mesh = surface_of(obj), obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    if not isinstance(surface, MemberSurface) or mesh.normals_domain == "FACE" or mesh.has_custom_normals:
        return NO_BENDS
    pixels, lines = np.empty((len(_ROWS), _SAMPLES, 4), np.float32), surface.bends.lines(_SAMPLES, _SAMPLES)
    down, across = surface.bends.depths
    for row, side in zip(pixels, _ROWS, strict=True):
        row[:, :3], row[:, 3] = lines[side].T, 1 / (down if side[0] else across)
    return pixels


def bent_normal(graph: Graph, normal: Term, t: Term, axes: list[Term], scale: Term) -> Term:
    """`Bends.applied` on a world normal, from the nearer side along each axis."""
    own = (graph.vector(*(normal.dot(axis) for axis in axes)) * scale).apply("NORMALIZE")
    across, down, _ = t.split()
    # Blender turns the normal of a face that is seen from behind.
    facing = graph.source("ShaderNodeNewGeometry", "Backfacing").times_plus(-2, 1)
    for first_row, inward, along in (0, across, down), (2, down, across):
        row = (inward.apply("GREATER_THAN", 0.5) + (first_row + 0.5)) / len(_ROWS)
        bend, steepness = graph.picture(BENDS, graph.vector(along, row))
        fade = (1 - inward.apply("MINIMUM", 1 - inward) * steepness).apply("MAXIMUM", 0)
        own = bend.times_plus(fade * facing, own)
    x, y, z = (own / scale).split()
    return axes[0].times_plus(x, axes[1].times_plus(y, axes[2] * z)).apply("NORMALIZE")
