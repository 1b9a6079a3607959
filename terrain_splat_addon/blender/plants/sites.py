"""Read what the plants of a terrain depend on: its ground, paint, roads and props."""

import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import bpy
import numpy as np

from ...terrain.ground.mesh_index import MeshIndex
from ...terrain.ground.surface import Floats
from ...terrain.ground.transforms import transformed
from ...terrain.plants.clearings import Props, roads_of
from ...terrain.plants.placement import Site
from ...terrain.rules.evaluate import active_rules
from ...terrain.weights.channels import HOLES
from ...terrain.weights.resample import resampled
from .. import state
from ..data.arrays import array_of
from ..ground.mesh import evaluated_mesh, evaluated_object, read_shape, world_matrix
from ..ground.space import Matrix, metres_per_unit
from ..ground.surfaces import own_surface_of
from ..levels.layout import level_of
from ..roads.outlines import Guides
from .props import props_of
from .scatter_settings import is_scatter

_WITH_FACES = "MESH", "CURVE", "FONT", "SURFACE"


@dataclass
class SiteReader:
    """This reads one terrain's site. Each part of that keeps its identity for as long as it stays the same."""

    # These are the surface's heights, which are new whenever the mesh is, and the index that was made with them.
    _ground: tuple[Floats, MeshIndex] | None = None
    _guides: Guides = field(default_factory=Guides)
    _props: dict[object, MeshIndex] = field(default_factory=dict)

    def read(self, terrain: bpy.types.Object) -> Site:
        spec = state.spec_of(terrain)
        weights = state.weights_of(terrain, spec)
        surface = own_surface_of(terrain)
        if self._ground is None or self._ground[0] is not surface.heights:
            with evaluated_mesh(terrain) as mesh:
                shape = read_shape(terrain, mesh)
            self._ground = surface.heights, MeshIndex(shape.positions, shape.triangles)
        self._props = dict(self._prop_meshes(props_of(terrain), np.eye(4)))
        return Site(
            spec.rect,
            self._ground[1],
            weights,
            holes=resampled(state.paint_of(terrain, HOLES.name), weights.shape),
            matrix=surface.matrix,
            offset=level_of(terrain).place(terrain).offset[:2],
            roads=roads_of(spec, self._guides.outlines(terrain, active_rules(spec, over_paint=True))),
            props=Props(list(self._props.values())),
        )

    def _prop_meshes(self, objects: Iterable[bpy.types.Object], placing: Matrix) -> Iterator[tuple[object, MeshIndex]]:
        """Yield each in the world, after its key. `placing` is that of the collection instance that holds them."""
        for obj in objects:
            if obj.type in _WITH_FACES and not is_scatter(obj):
                positions, triangles = _triangles(obj)
                positions = transformed(positions, placing @ world_matrix(obj)).astype(np.float32)
                key = zlib.crc32(positions.tobytes()), zlib.crc32(triangles.tobytes())
                if len(triangles):
                    yield key, self._props.get(key) or MeshIndex(positions, triangles)
            elif obj.instance_type == "COLLECTION" and obj.instance_collection:
                matrix = placing @ world_matrix(obj)
                matrix[:3, 3] -= matrix[:3, :3] @ obj.instance_collection.instance_offset
                # The members' own matrices are in metres already.
                matrix[:3, :3] /= metres_per_unit()
                yield from self._prop_meshes(obj.instance_collection.all_objects.values(), matrix)


def _triangles(obj: bpy.types.Object) -> tuple[Floats, np.ndarray]:
    with evaluated_object(obj) as evaluated:
        try:
            if not (mesh := evaluated.to_mesh()):
                return np.empty((0, 3), np.float32), np.empty((0, 3), np.int32)
            return array_of(mesh.vertices, "co", np.float32, 3), array_of(mesh.loop_triangles, "vertices", np.int32, 3)
        finally:
            evaluated.to_mesh_clear()
