"""Kinds of surface. Triangles that need more than the view from above are chunks with a shader of their own."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from .piece import Piece


@dataclass(frozen=True)
class Kind:
    name: str
    # The file in shaders/kinds/ that has its `tsPrepareKind` and, after a line "// TS_PIXEL", its `tsKindSurface`.
    source: str
    # How many pairs of numbers each vertex carries, up to four. They ship as further UV maps.
    uv_maps: int
    # How many vectors its vertices hand to their pixels, up to four.
    varyings: int
    # Whether it gives way to lower-detail meshes and to the far colour map, as plain ground does.
    far: bool


class Part(NamedTuple):
    """A kind's numbers are the last of each vertex. Plain ground has no kind."""

    piece: Piece
    kind: Kind | None = None


# It takes its kinds' triangles out of a tile's plain ground, and returns the rest and them. It also gets the parts
# that were taken before.
Splitter = Callable[[Piece, list[Part]], list[Part]]

# The far colour map is seen from above, so it has nothing for a cave.
CAVE = Kind("cave", "cave.glsl", uv_maps=3, varyings=4, far=False)
# Where a cave meets the open ground, whose blend it also runs.
MOUTH = Kind("mouth", "cave.glsl", uv_maps=3, varyings=4, far=False)
# These are a road whose texture follows its curve, and the place where two such roads overlap.
ROAD = Kind("road", "road.glsl", uv_maps=2, varyings=2, far=True)
JUNCTION = Kind("junction", "road.glsl", uv_maps=4, varyings=3, far=True)
KINDS = {kind.name: kind for kind in (CAVE, MOUTH, ROAD, JUNCTION)}
