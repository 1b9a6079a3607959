"""Read a terrain's mesh as it is before its roads shape it."""

import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import bpy
import numpy as np
from numpy.typing import NDArray

from ...errors import TerrainError
from ...terrain.ground.transforms import transformed
from ...terrain.roads.boxes import pairs_in_boxes
from ...terrain.roads.line import Doubles
from ...terrain.roads.natural import NaturalGround
from ...terrain.roads.refining import SAME_PLACE
from ..data import storage
from ..data.arrays import array_of
from ..ground.mesh import evaluated_object, world_matrix
from ..ground.space import frame_or_identity
from .splines import Matrix

_DOMAINS = ("POINT", "CORNER", "FACE")


@dataclass(frozen=True, eq=False)
class NaturalMesh:
    # It is equal for meshes of the same shape, place and kinds of attribute.
    key: tuple[object, ...]
    ground: NaturalGround
    # In the mesh's own coordinates: its vertices, and the way to go a metre up in the world.
    positions: NDArray[np.float32]
    up: NDArray[np.float64]
    # For each triangle, its corners and its face.
    loops: NDArray[np.int32]
    faces: NDArray[np.int32]
    face_count: int
    # The vertices on the sides of the terrain's rectangle, in the world.
    rim: Doubles
    # The name, type and domain of each that added faces must have too.
    attributes: tuple[tuple[str, str, str], ...]


def read_natural(
    obj: bpy.types.Object, own: bpy.types.Modifier | None, matrix: Matrix, known: NaturalMesh | None
) -> NaturalMesh:
    """Read what comes into the `own` modifier, or return `known` if that holds. `matrix` leads to the world."""
    with _mesh_before(obj, own) as mesh:
        if not mesh.polygons:
            raise TerrainError("it has no faces of its own for its roads to shape")
        positions = array_of(mesh.attributes["position"].data, "vector", np.float32, 3)
        corners = array_of(mesh.attributes[".corner_vert"].data, "value", np.int32)
        kinds = {group.name: ("FLOAT", "POINT") for group in obj.vertex_groups}
        kinds |= {each.name: (each.data_type, each.domain) for each in mesh.attributes if each.domain in _DOMAINS}
        attributes = tuple((name, *kind) for name, kind in kinds.items() if name != "position" and name[0] != ".")
        key = zlib.crc32(positions.data), zlib.crc32(corners.data), len(mesh.polygons), matrix.tobytes(), attributes
        if known and known.key == key:
            return known
        if not np.isfinite(positions).all():
            raise TerrainError("it has a vertex at no finite position")
        loops = array_of(mesh.loop_triangles, "loops", np.uint32, 3).view(np.int32)
        faces = array_of(mesh.loop_triangle_polygons, "value", np.int32)
        ground = NaturalGround(np.ascontiguousarray(transformed(positions, matrix).T), corners[loops])
        rim = ground.points.T[_is_on_rim(obj, positions)]
        up = np.linalg.pinv(matrix[:3, :3])[:, 2]
        return NaturalMesh(key, ground, positions, up, loops, faces, len(mesh.polygons), rim, attributes)


def lacked_vertices(obj: bpy.types.Object, own: NaturalMesh, others: Iterable[NaturalMesh]) -> Doubles:
    """Return the X and Y of the others' vertices that lie on the terrain's border, where it has none."""
    theirs = np.concatenate([np.zeros((0, 3)), *(other.rim for other in others if other is not own)])
    local = transformed(theirs, np.linalg.pinv(world_matrix(obj) @ frame_or_identity(obj)))
    places = theirs[_is_on_rim(obj, local), :2]
    is_lacked = np.ones(len(places), bool)
    mine = own.rim[:, :2]
    for points, found in pairs_in_boxes(places[:, 0], places[:, 1], mine - SAME_PLACE, mine + SAME_PLACE):
        is_lacked[points[np.abs(places[points] - mine[found]).max(axis=1) <= SAME_PLACE]] = False
    return places[is_lacked]


def _is_on_rim(obj: bpy.types.Object, positions: NDArray) -> NDArray[np.bool_]:
    rect = storage.rect_of(obj)
    x, y = frame_or_identity(obj)[:2, :3] @ positions.T + frame_or_identity(obj)[:2, 3:]
    within = np.minimum(np.minimum(x - rect.x_min, rect.x_max - x), np.minimum(y - rect.y_min, rect.y_max - y))
    return np.abs(within) < 1e-5 * max(rect.width, rect.depth)


@contextmanager
def _mesh_before(obj: bpy.types.Object, own: bpy.types.Modifier | None) -> Iterator[bpy.types.Mesh]:
    modifiers = obj.modifiers.values()
    count = modifiers.index(own) if own else len(modifiers)
    if not (obj.data.shape_keys or any(modifier.show_viewport for modifier in modifiers[:count])):
        if obj.mode == "EDIT":
            obj.update_from_editmode()
        yield obj.data
        return
    copy = obj.copy()
    try:
        for modifier in copy.modifiers.values()[count:]:
            copy.modifiers.remove(modifier)
        with evaluated_object(copy) as evaluated:
            yield evaluated.to_mesh(preserve_all_data_layers=True, depsgraph=bpy.context.evaluated_depsgraph_get())
    finally:
        bpy.data.objects.remove(copy)
