"""The baked light that an export ships. docs/export-format.md says where each part goes."""

from collections.abc import Callable
from dataclasses import dataclass

from ..base.cache import Cache
from ..pictures.images.color import Floats
from ..terrain.model.layer import Color
from ..terrain.snapshot import TerrainSnapshot


@dataclass(frozen=True)
class Sun:
    # A unit vector toward the sun, in Blender's world.
    direction: tuple[float, float, float]
    # Both are linear. A colour of 1 shows ground that faces the sun, or lies under an open sky, in its own colour.
    color: Color = (1.0, 1.0, 1.0)
    sky_color: Color = (0.25, 0.25, 0.25)


@dataclass(frozen=True, eq=False)
class BakedLight:
    # [2, row, column]: the shares of the sky's and the sun's light that reach the ground that is seen from above.
    # The outermost centres lie on the terrain's edges. The sun's share leaves out the angle at which its light arrives.
    shares: Floats
    # The same shares as [vertex, 2], from positions and unit normals as [vertex, 3] in terrain space. It is asked
    # only for the vertices in and around caves.
    at_vertices: Callable[[Floats, Floats], Floats]
    # With no sun, its share is 1 everywhere.
    sun: Sun | None = None


def baked_light(snapshot: TerrainSnapshot, cache: Cache | None) -> BakedLight | None:
    """Return None if the terrain has neither occlusion nor a sun."""
    return None
