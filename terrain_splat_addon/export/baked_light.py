"""The baked light that an export ships. docs/export-format.md says where each part goes."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ..base.arrays import any_marked, summed_areas
from ..base.cache import Cache, remembered
from ..pictures.images.color import Floats
from ..terrain.ground.surface import texel_at
from ..terrain.light.bake import bake
from ..terrain.light.heights import LevelHeights
from ..terrain.light.points import Overhangs, light_at
from ..terrain.light.scene import LightScene
from ..terrain.model.layer import Color
from ..terrain.snapshot import TerrainSnapshot
from .geometry.caves import caves_of
from .geometry.topology import areas_from_above


@dataclass(frozen=True)
class Sun:
    # This is a unit vector toward the sun, in Blender's world.
    direction: tuple[float, float, float]
    # Both are linear. A colour of 1 shows ground that faces the sun, or lies under an open sky, in its own colour.
    color: Color = (1.0, 1.0, 1.0)
    sky_color: Color = (0.25, 0.25, 0.25)


@dataclass(frozen=True, eq=False)
class BakedLight:
    # These are the shares of the sky's and the sun's light that reach the ground that is seen from above, as [2, row,
    # column]. The outermost centres lie on the terrain's edges. The sun's share leaves out the angle at which its light
    # arrives.
    shares: Floats
    # This gives the same shares as [vertex, 2], from positions and unit normals as [vertex, 3] in terrain space. It is
    # asked only for the vertices in and around caves.
    at_vertices: Callable[[Floats, Floats], Floats]
    # With no sun, its share is 1 everywhere.
    sun: Sun | None = None
    # This is the sun's share alone at positions in the open, which is far quicker.
    sun_at: Callable[[Floats], Floats] = lambda positions: np.ones(len(positions), np.float32)


def baked_light(snapshot: TerrainSnapshot, cache: Cache | None) -> BakedLight | None:
    """Return None if the terrain has neither occlusion nor a sun."""
    light = snapshot.spec.light
    if not light.is_baked:
        return None
    heights = snapshot.level_heights
    heights = heights or LevelHeights.alone(snapshot.rect_in_metres, snapshot.heightmap * np.float32(snapshot.scale[2]))
    scene = LightScene.of(heights, light, snapshot.matrix, snapshot.occluders)

    def at_vertices(positions: Floats, normals: Floats) -> Floats:
        inputs = scene, positions, normals, overhangs_of(snapshot)
        stored = remembered(cache, ("light at points", inputs), lambda: {"shares": light_at(*inputs).tobytes()})
        return np.frombuffer(stored["shares"], np.float32).reshape(-1, 2)

    def sun_at(positions: Floats) -> Floats:
        if not scene.sun:
            return np.ones(len(positions), np.float32)
        return light_at(replace(scene, occlusion=False), positions, np.tile(scene.sun, (len(positions), 1)))[:, 1]

    sun = light.sun
    shipped_sun = Sun(_rounded(sun.vector), _rounded(sun.light), sun.sky_color) if sun.enabled else None
    return BakedLight(bake(scene, cache), at_vertices, shipped_sun, sun_at)


def overhangs_of(snapshot: TerrainSnapshot) -> Overhangs | None:
    """Return the mesh in and around the caves, with its faces wound to look out of the ground."""
    caves = caves_of(snapshot)
    if not (caves and snapshot.mesh):
        return None
    positions = (snapshot.mesh.positions * snapshot.scale).astype(np.float32)
    corners = positions[snapshot.mesh.triangles]
    if areas_from_above(positions, snapshot.mesh.triangles).sum() < 0:
        corners = corners[:, ::-1]
    texels = caves.surroundings()
    places = np.array(texel_at(caves.rect, texels.shape, corners[..., 0], corners[..., 1]))
    last = np.array(texels.shape)[:, None] - 1
    first = np.floor(places.min(axis=2)).clip(0, last).astype(np.intp)
    end = np.ceil(places.max(axis=2)).clip(0, last).astype(np.intp) + 1
    is_near = any_marked(summed_areas(texels), first, end)
    return Overhangs(corners[is_near], texels, snapshot.holes)


def _rounded(values: tuple[float, float, float]) -> tuple[float, float, float]:
    """Keep the last digits of a sine, which differ between machines, out of the manifest."""
    first, second, third = (round(value, 6) + 0.0 for value in values)
    return first, second, third
