"""Light that runs on over the borders of a level. The meshes' own normals break there, and are left as they are."""

import bpy
import numpy as np
from numpy.typing import NDArray

from ...terrain.ground.rim import EAST, NORTH, SOUTH, WEST
from ...terrain.level.normals import Bends
from ..ground.surfaces import own_surface_of
from ..levels.layout import level_of
from .expressions import Graph, Term

BENDS = "bends"
# Each side has a row of the picture. Filtering would bring mips, which mix the rows, so there are many samples instead.
_ROWS = WEST, EAST, NORTH, SOUTH
_SAMPLES = 4096
NO_BENDS = np.zeros((len(_ROWS), 1, 4), np.float32)


def bend_pixels(obj: bpy.types.Object) -> NDArray[np.float32]:
    """Return what to add to the object-space normal along each side, with how fast that fades inward in alpha."""
    around = level_of(obj).around(obj)
    mesh = obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    if len(around) == 1 or mesh.normals_domain == "FACE" or mesh.has_custom_normals:
        return NO_BENDS
    bends = Bends.between({step: own_surface_of(member).rim for step, member in around.items()})
    pixels = np.empty((len(_ROWS), _SAMPLES, 4), np.float32)
    lines = bends.lines(_SAMPLES, _SAMPLES)
    down, across = bends.depths
    for row, side in zip(pixels, _ROWS, strict=True):
        row[:, :3] = lines[side].T
        row[:, 3] = 1 / (down if side[0] else across)
    return pixels


def bent_normal(graph: Graph, normal: Term, t: Term, axes: list[Term], scale: Term) -> Term:
    """Do what `Bends.applied` does to a world normal, from the nearer side along each axis."""
    own = (graph.vector(*(normal.dot(axis) for axis in axes)) * scale).apply("NORMALIZE")
    across, down = t.split(2)
    # Blender turns the normal of a face that is seen from behind.
    facing = graph.source("ShaderNodeNewGeometry", "Backfacing").times_plus(-2, 1)
    for first_row, inward, along in (0, across, down), (2, down, across):
        row = (inward.apply("GREATER_THAN", 0.5) + (first_row + 0.5)) / len(_ROWS)
        bend, steepness = graph.picture(BENDS, graph.vector(along, row))
        fade = (1 - inward.apply("MINIMUM", 1 - inward) * steepness).apply("MAXIMUM", 0)
        own = bend.times_plus(fade * facing, own)
    x, y, z = (own / scale).split()
    return axes[0].times_plus(x, axes[1].times_plus(y, axes[2] * z)).apply("NORMALIZE")
