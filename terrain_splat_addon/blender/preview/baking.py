"""What the preview's baked light and distant detail are made from, and the jobs that make them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Generic, TypeVar

import bpy
import numpy as np

from ...export.level.space import in_level_space
from ...terrain.distant_detail import DistantDetail
from ...terrain.ground.surface import Surface
from ...terrain.model.layer import Layer
from ...terrain.model.spec import Rect, TerrainSpec
from ...terrain.snapshot import TerrainSnapshot
from ...terrain.weights.channels import HOLES, checked_holes
from ...terrain.weights.grid import WeightGrid
from ...views.preview import background
from ...views.preview.baked_pictures import LightPicture, detail_job, light_job
from ...views.preview.layer_atlas import fingerprint
from .. import state
from ..data import storage
from ..ground.mesh import read_mesh
from ..ground.surfaces import heightmap_of, last_surface, own_surface_of
from ..levels.layout import level_of
from ..light.scene import LevelGround, occluders_of
from ..light.settings import light_of

Result = TypeVar("Result")


@dataclass
class Baked(Generic[Result]):
    """This holds the result of a background job, and the job that is to replace it."""

    name: str
    result: Result | None = None
    _key: object = None
    _wanted: tuple[object, background.Prepare[Result]] | None = None

    def want(self, key: object, prepare: background.Prepare[Result]) -> bool:
        """Tell whether the result is out of date."""
        self._wanted = None if key == self._key else (key, prepare)
        return self._wanted is not None

    def work(self, *, wait: bool) -> bool:
        """Start or continue the job, and tell whether the result is up to date."""
        if self._wanted:
            key, prepare = self._wanted
            if not (wait or background.run(key, self.name, prepare)):
                return False
            self.result = background.result(key, prepare)
            self._key = key
            self._wanted = None
        return True


def detail_inputs(obj: bpy.types.Object, spec: TerrainSpec) -> tuple[object, background.Prepare[DistantDetail]]:
    """Return the job's key, and what prepares it."""

    # Turning the terrain changes the last digits of its scale.
    rect = Rect(*np.round(LevelGround(level_of(obj)).rect_of(obj), 4).tolist())
    kept = "albedo", "normal", "height", "height_channel", "contrast", "anti_tiling"
    layers = [Layer(layer.id, **{name: getattr(layer, name) for name in kept}) for layer in spec.layers if layer.albedo]
    job: Callable[..., DistantDetail] = partial(detail_job, layers, spec.shading.distant_detail, rect)
    return fingerprint("detail", *layers, spec.shading.distant_detail, rect), lambda: job


def ground_of(obj: bpy.types.Object) -> Surface:
    """Return a terrain's surface, without asking Blender if the last one is known to hold."""
    surface, holds = last_surface(obj)
    return surface if surface and holds else own_surface_of(obj)


def light_inputs(obj: bpy.types.Object) -> tuple[object, background.Prepare[LightPicture]]:
    """Return the job's key, and what prepares it. Paint is no part of it, except holes that open a cave."""
    light = light_of(obj)
    own = own_surface_of(obj)
    members = level_of(obj).members
    grounds = tuple((step, ground_of(each), *each.terrain_splat.heightmap_size) for step, each in members.items())
    holes = storage.load(obj, HOLES.name).revision if own.overlaps else ""
    key = own, light.occlusion, light.sun.enabled and light.sun.vector, grounds, holes, occluders_of(obj)
    return key, lambda: partial(light_job, _light_snapshot(obj))


def _light_snapshot(obj: bpy.types.Object) -> TerrainSnapshot:
    """Return as much of the terrain's snapshot as its light depends on."""
    ground = LevelGround(level_of(obj))
    spec = TerrainSpec(obj.name, storage.rect_of(obj), (Layer(0),), light=light_of(obj))
    snapshot = TerrainSnapshot(
        spec,
        WeightGrid(storage.shape_of(obj)),
        heightmap_of(obj, ground.shape),
        level_heights=ground.around(obj, ground.overview(ground.layout.members.values())),
        occluders=occluders_of(obj),
    )
    if own_surface_of(obj).overlaps:
        snapshot = replace(snapshot, mesh=read_mesh(obj), holes=checked_holes(state.holes_of(obj)))
    return in_level_space(snapshot, ground.layout.placements[obj].offset, ground.matrix)
