"""Read an object's evaluated mesh, and build one from a heightmap."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

from ..errors import TerrainError
from ..ground.mesh import Mesh, MeshAttribute
from ..model.spec import Rect

_LUMINANCE = np.array([0.2126, 0.7152, 0.0722], np.float32)


def _array(collection: Any, name: str, dtype: type, *item_shape: int) -> NDArray[Any]:
    values = np.empty((len(collection), *item_shape), dtype)
    collection.foreach_get(name, values.ravel())
    return values


@contextmanager
def _evaluated(obj: bpy.types.Object) -> Iterator[bpy.types.Mesh]:
    depsgraph = bpy.context.evaluated_depsgraph_get()
    evaluated = obj.evaluated_get(depsgraph)
    if obj.mode != "EDIT":
        yield evaluated.data
        return
    try:
        yield evaluated.to_mesh(preserve_all_data_layers=True, depsgraph=depsgraph)
    finally:
        evaluated.to_mesh_clear()


def world_matrix(obj: bpy.types.Object) -> NDArray[np.float64]:
    return np.array(obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).matrix_world, np.float64)


def read_mesh(
    obj: bpy.types.Object, masks: Iterable[str] = (), uv_maps: Iterable[str] = (), colors: bool = False
) -> Mesh:
    """The mesh with its modifiers. Masks that it lacks are left out; the empty name is the active UV map."""
    with _evaluated(obj) as mesh:
        positions = _array(mesh.attributes["position"].data, "vector", np.float32, 3) if mesh.polygons else None
        if positions is None or not np.isfinite(positions).all():
            raise TerrainError(f"object {obj.name!r} has no faces, or a vertex at no finite position")
        loops = _array(mesh.loop_triangles, "loops", np.int32, 3)
        triangles = _array(mesh.attributes[".corner_vert"].data, "value", np.int32)[loops]

        def color_attribute(attribute: bpy.types.Attribute) -> MeshAttribute:
            corners = triangles if attribute.domain == "POINT" else loops
            return MeshAttribute(corners, _array(attribute.data, "color", np.float32, 4))

        found_masks = {}
        for name in sorted(masks):
            if name in obj.vertex_groups:
                found_masks[name] = MeshAttribute(triangles, _group_weights(mesh, obj.vertex_groups[name].index))
            elif name in mesh.color_attributes:
                found = color_attribute(mesh.color_attributes[name])
                found_masks[name] = MeshAttribute(found.corners, found.values[:, :3] @ _LUMINANCE)
        found_maps = {}
        for name in uv_maps:
            default = next((layer for layer in mesh.uv_layers if layer.active_render), None)
            if (layer := mesh.uv_layers.get(name) if name else default) is None:
                raise TerrainError(f"a stage uses the UV map {name!r}, which object {obj.name!r} does not have")
            found_maps[name] = MeshAttribute(loops, _array(layer.uv, "vector", np.float32, 2))
        rendered = mesh.color_attributes.get(mesh.color_attributes.default_color_name) if colors else None
        normals = _array(mesh.vertex_normals, "vector", np.float32, 3)
        return Mesh(positions, normals, triangles, found_masks, found_maps, rendered and color_attribute(rendered))


def _group_weights(mesh: bpy.types.Mesh, group: int) -> NDArray[np.float32]:
    weights = np.zeros(len(mesh.vertices), np.float32)
    for index, vertex in enumerate(mesh.vertices):
        for membership in vertex.groups:
            if membership.group == group:
                weights[index] = membership.weight
    return weights


def bounding_rect(obj: bpy.types.Object) -> Rect:
    mesh = read_mesh(obj)
    used = mesh.positions[np.bincount(mesh.triangles.ravel(), minlength=len(mesh.positions)) > 0, :2]
    rect = Rect(*used.min(axis=0).tolist(), *used.max(axis=0).tolist())
    if min(rect.width, rect.depth) <= 1e-6 * max(rect.width, rect.depth):
        raise TerrainError(f"object {obj.name!r} has no area seen along its own Z axis; apply its rotation first")
    return rect


def grid_mesh(name: str, rect: Rect, heightmap: NDArray[np.float32]) -> bpy.types.Mesh:
    """A smooth-shaded grid with a vertex for each height."""
    rows, columns = heightmap.shape
    positions = np.empty((rows, columns, 3), np.float32)
    positions[..., 0] = np.linspace(rect.x_min, rect.x_max, columns)
    positions[..., 1] = np.linspace(rect.y_max, rect.y_min, rows)[:, None]
    positions[..., 2] = heightmap
    vertex = np.arange(rows * columns, dtype=np.int32).reshape(rows, columns)
    corners = np.stack([vertex[1:, :-1], vertex[1:, 1:], vertex[:-1, 1:], vertex[:-1, :-1]], axis=-1).ravel()
    mesh = bpy.data.meshes.new(name)
    mesh.vertices.add(rows * columns)
    mesh.attributes["position"].data.foreach_set("vector", positions.ravel())
    mesh.loops.add(len(corners))
    mesh.attributes[".corner_vert"].data.foreach_set("value", corners)
    mesh.polygons.add(len(corners) // 4)
    mesh.polygons.foreach_set("loop_start", np.arange(0, len(corners), 4, dtype=np.int32))
    mesh.update(calc_edges=True)
    mesh.shade_smooth()
    return mesh
