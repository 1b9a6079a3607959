"""Read what the plants of a terrain depend on: its ground, paint, roads and props."""

from dataclasses import dataclass, field

import bpy

from ...terrain.ground.mesh_index import MeshIndex
from ...terrain.ground.surface import Floats
from ...terrain.plants.clearings import roads_of
from ...terrain.plants.placement import Site
from ...terrain.rules.evaluate import active_rules
from ...terrain.weights.channels import HOLES
from ...terrain.weights.resample import resampled
from .. import state
from ..ground.mesh import evaluated_mesh, read_shape
from ..ground.surfaces import own_surface_of
from ..levels.layout import level_of
from ..roads.outlines import Guides


@dataclass
class SiteReader:
    """One terrain's. Each part of its site keeps its identity for as long as it stays the same."""

    # The ground's index, after the surface's heights, which are new whenever the mesh is.
    _ground: tuple[Floats, MeshIndex] | None = None
    _guides: Guides = field(default_factory=Guides)

    def read(self, terrain: bpy.types.Object) -> Site:
        spec = state.spec_of(terrain)
        weights = state.weights_of(terrain, spec)
        surface = own_surface_of(terrain)
        if self._ground is None or self._ground[0] is not surface.heights:
            with evaluated_mesh(terrain) as mesh:
                shape = read_shape(terrain, mesh)
            self._ground = surface.heights, MeshIndex(shape.positions, shape.triangles)
        return Site(
            spec.rect,
            self._ground[1],
            weights,
            holes=resampled(state.paint_of(terrain, HOLES.name), weights.shape),
            matrix=surface.matrix,
            offset=level_of(terrain).place(terrain).offset[:2],
            roads=roads_of(spec, self._guides.outlines(terrain, active_rules(spec, over_paint=True))),
        )
