"""Work out how vertices must move to close a crack between two terrains. Points are those of `border_line`."""

import numpy as np

from ...base.arrays import smoothstep
from .border_line import BorderLine
from .fit import Vector

# A move fades out inland over this many times its own size, which steepens the ground by 21 degrees at most.
_FADE = 4


def stitched(kept: BorderLine, follower: BorderLine, length: float) -> tuple[Vector, Vector]:
    """Return where the vertices of each line must go, so that both run along the side at the heights of `kept`.

    If one line has fewer vertices, the other runs straight between them too.
    """
    ours, theirs = kept.vertices(), follower.vertices()
    coarse = ours if len(ours) <= len(theirs) else theirs
    knots = coarse[:, 0].copy()
    # A corner that was sculpted out of place is nearer to its end of the side than a vertex that ends a notch.
    spacing = np.median(np.diff(knots))
    for end, place in (0, 0.0), (-1, length):
        if abs(knots[end] - place) < 0.9 * spacing or not 0 <= knots[end] <= length:
            knots[end] = place
    heights = np.interp(coarse[:, 0], ours[:, 0], ours[:, 2])

    def goal_of(vertices: Vector, other: BorderLine) -> Vector:
        along = vertices[:, 0].copy()
        if len(vertices) == len(knots) and _is_whole(kept, ours) and _is_whole(follower, theirs):
            along = knots
        else:
            along[np.rint(np.interp(coarse[:, 0], along, np.arange(len(along)))).astype(np.intp)] = knots
        goal = np.column_stack([along, np.zeros_like(along), np.interp(along, knots, heights)])
        # Where faces of the other were deleted, there is nothing to meet.
        alone = np.isnan(other.top_at(along.clip(other.edges[..., 0].min(), other.edges[..., 0].max()))[:, 2])
        goal[alone, 2] = vertices[alone, 2]
        return goal

    return goal_of(ours, follower), goal_of(theirs, kept)


def _is_whole(line: BorderLine, vertices: Vector) -> bool:
    return not np.isnan(line.top_at((vertices[:-1, 0] + vertices[1:, 0]) / 2)).any()


def moves_toward(points: Vector, line: Vector, goal: Vector, depth: float, scale: Vector) -> Vector:
    """Return the move of each point of a mesh that takes its line's vertices to their goal, and fades out inland.

    `depth` is the terrain's extent across the side, and `scale` gives the metres in a unit of each axis.
    """
    moves = goal - line
    fade = min(max(_FADE * np.abs(moves * scale).max() / scale[1], np.median(np.diff(line[:, 0]))), depth / 2)
    inland = np.abs(points[:, 1] - np.interp(points[:, 0], line[:, 0], line[:, 1]))
    share = np.maximum(1 - inland / fade, 0)
    moves = np.column_stack([np.interp(points[:, 0], line[:, 0], axis) for axis in moves.T])
    return moves * smoothstep(share)[:, None]
