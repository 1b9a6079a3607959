"""Gather what shades a terrain. The export, the preview and the API all bake from this."""

from collections.abc import Iterable
from functools import cache
from weakref import WeakKeyDictionary

import bpy
import numpy as np

from ...pictures.images.resample import resample_texels
from ...terrain.ground.surface import Floats, Surface
from ...terrain.ground.transforms import scale_of
from ...terrain.level.place import GridPosition
from ...terrain.light.heights import LevelHeights, light_shape, overview_of, overview_shape
from ...terrain.light.occluders import Occluder
from ...terrain.light.scene import LightScene
from ...terrain.model.spec import Rect
from ...terrain.weights.grid import Shape
from ..data import storage
from ..ground.mesh import world_matrix
from ..ground.surfaces import heightmap_of, own_surface_of
from ..levels.layout import Layout, level_of
from ..plants.casting import plant_occluders
from .roofs import roof_over
from .settings import light_of

# This has each member's part of the overview, by the shapes of its heights and of that part. Every other member asks
# for it.
_small_heights: WeakKeyDictionary[Surface, dict[tuple[Shape, Shape], Floats]] = WeakKeyDictionary()


def occluders_of(obj: bpy.types.Object) -> tuple[Occluder, ...]:
    """Return what casts into the terrain's light beside its level's ground. An unchanged one is the same object."""
    roof = roof_over(obj)
    return (roof, *plant_occluders(obj)) if roof else plant_occluders(obj)


class LevelGround:
    """This reads a level's heights, in metres of the level's space."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.shape = light_shape([storage.heightmap_shape_of(member) for member in layout.members.values()])
        first = next(iter(layout.members.values()))
        self.matrix = world_matrix(first)
        self.matrix[:3, 3] -= self.matrix[:3, :3] @ layout.placements[first].offset
        self._scale = scale_of(self.matrix)

    def overview(self, members: Iterable[bpy.types.Object]) -> Floats:
        """`members` yields them all, and may free each one's memory afterwards."""
        shapes = self.shape, overview_shape(self.layout.members, self.shape)
        parts = {}
        for member in members:
            known = _small_heights.setdefault(own_surface_of(member), {})
            if shapes not in known:
                known[shapes] = resample_texels(heightmap_of(member, self.shape), shapes[1])
            parts[self.layout.placements[member].step] = self._in_metres(member, known[shapes])
        return overview_of(parts)

    def around(self, obj: bpy.types.Object, overview: Floats) -> LevelHeights:
        @cache
        def read(step: GridPosition) -> Floats:
            member = self.layout.members[step]
            return self._in_metres(member, heightmap_of(member, self.shape))

        step = self.layout.placements[obj].step
        return LevelHeights.around(step, self.rect_of(obj), self.layout.members, read, overview)

    @property
    def placement(self) -> np.ndarray:
        """This matrix leads from the level's space in metres to the world."""
        return self.matrix / [*self._scale, 1]

    def rect_of(self, obj: bpy.types.Object) -> Rect:
        corners = (np.reshape(storage.rect_of(obj), (2, 2)) + self.layout.placements[obj].offset[:2]) * self._scale[:2]
        return Rect(*corners.ravel().tolist())

    def _in_metres(self, member: bpy.types.Object, heights: Floats) -> Floats:
        return (heights + np.float32(self.layout.placements[member].offset[2])) * np.float32(self._scale[2])


def light_scene_of(obj: bpy.types.Object) -> LightScene:
    ground = LevelGround(level_of(obj))
    heights = ground.around(obj, ground.overview(ground.layout.members.values()))
    return LightScene.of(heights, light_of(obj), ground.matrix, occluders_of(obj))
