"""Read an object's evaluated mesh, and build one from a heightmap."""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

from ...errors import TerrainError
from ...terrain.ground.mesh import Mesh, MeshAttribute
from ...terrain.ground.surface import Floats
from ...terrain.ground.transforms import transformed
from ...terrain.model.spec import Rect
from ...terrain.rules.masks import attribute_key, attribute_mask
from ..data.arrays import array_of
from .instances import with_instanced_ground
from .space import frame_of, in_metres

# So many triangles are enough to tell which way the ground faces.
_FACING_SAMPLE = 5000
# These are the stand-ins for disabled objects that are in the scene now.
_stand_ins: list[list[bpy.types.Object]] = []


def is_evaluated(obj: bpy.types.Object) -> bool:
    """Tell whether Blender keeps the object up to date, which it does now. It skips disabled and excluded objects."""
    depsgraph = bpy.context.evaluated_depsgraph_get()
    return obj.evaluated_get(depsgraph).is_evaluated and not obj.hide_viewport


def is_standing_in() -> bool:
    """Tell whether what the dependency graph reports now is only the coming and going of a stand-in, and no edit."""
    return bool(_stand_ins)


@contextmanager
def evaluated_object(obj: bpy.types.Object) -> Iterator[bpy.types.Object]:
    if is_evaluated(obj):
        yield obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
        return
    with standing_in([obj]) as (stand_in,):
        yield stand_in.evaluated_get(bpy.context.evaluated_depsgraph_get())


@contextmanager
def standing_in(objects: Sequence[bpy.types.Object]) -> Iterator[list[bpy.types.Object]]:
    """Put visible copies of the objects in the scene. Meanwhile, no change that Blender reports counts as an edit."""
    bpy.context.evaluated_depsgraph_get()
    copies = [obj.copy() for obj in objects]
    _stand_ins.append(copies)
    try:
        for copy in copies:
            copy.hide_viewport = False
            bpy.context.scene.collection.objects.link(copy)
        yield copies
    finally:
        try:
            for copy in copies:
                bpy.data.objects.remove(copy)
            bpy.context.evaluated_depsgraph_get()
        finally:
            _stand_ins.pop()


@contextmanager
def evaluated_mesh(obj: bpy.types.Object) -> Iterator[bpy.types.Mesh]:
    """Give the mesh with its modifiers, as the viewport shows it."""
    if is_sculpting_multires(obj):
        raise TerrainError(f"object {obj.name!r} is being sculpted with Multires; leave Sculpt Mode first")
    with evaluated_object(obj) as evaluated:
        mesh = evaluated.data
        editing = obj.mode == "EDIT"
        if editing:
            mesh = evaluated.to_mesh(preserve_all_data_layers=True, depsgraph=bpy.context.evaluated_depsgraph_get())
        elif obj.mode == "SCULPT" and not obj.data.shape_keys and not any(m.show_viewport for m in obj.modifiers):
            # Sculpting moves these vertices and leaves the evaluated ones behind.
            mesh = obj.data
        try:
            with with_instanced_ground(evaluated, mesh) as whole:
                if not whole.polygons:
                    raise TerrainError(f"object {obj.name!r} has no faces")
                yield whole
        finally:
            if editing:
                evaluated.to_mesh_clear()


def is_sculpting_multires(obj: bpy.types.Object) -> bool:
    """Blender then holds the shape where no script can read it."""
    return obj.mode == "SCULPT" and any(
        modifier.type == "MULTIRES" and modifier.show_viewport and modifier.sculpt_levels for modifier in obj.modifiers
    )


def world_matrix(obj: bpy.types.Object) -> NDArray[np.float64]:
    """Return the matrix from object space, which for a terrain is that of its paint, to the world in metres."""
    with evaluated_object(obj) as evaluated:
        return in_metres(obj, evaluated.matrix_world)


def _positions(obj: bpy.types.Object, mesh: bpy.types.Mesh) -> Floats:
    positions = array_of(mesh.attributes["position"].data, "vector", np.float32, 3)
    if not np.isfinite(positions).all():
        raise TerrainError(f"object {obj.name!r} has a vertex at no finite position")
    frame = frame_of(obj)
    return positions if frame is None else transformed(positions, frame).astype(np.float32)


def _corner_vertices(mesh: bpy.types.Mesh) -> NDArray[np.int32]:
    return array_of(mesh.attributes[".corner_vert"].data, "value", np.int32)


def shape_fingerprint(obj: bpy.types.Object, mesh: bpy.types.Mesh) -> tuple[int, ...]:
    """Equal for meshes of the same shape, and far quicker than reading one."""
    return len(mesh.polygons), zlib.crc32(_positions(obj, mesh).data), zlib.crc32(_corner_vertices(mesh).data)


def read_shape(obj: bpy.types.Object, mesh: bpy.types.Mesh) -> Mesh:
    return _read_upward(obj, mesh)[0]


def _read_upward(obj: bpy.types.Object, mesh: bpy.types.Mesh) -> tuple[Mesh, bool]:
    """Return the shape with its faces up, and whether they had to be turned over, as after a negative scale."""
    positions = _positions(obj, mesh)
    triangles = _corner_vertices(mesh)[_triangle_loops(mesh)]
    sample = triangles[:: 1 + len(triangles) // _FACING_SAMPLE]
    first, second, third = positions[sample.T, :2].astype(np.float64)
    areas = (second - first)[:, 0] * (third - first)[:, 1] - (second - first)[:, 1] * (third - first)[:, 0]
    turned = bool(areas.sum() < -0.5 * np.abs(areas).sum())
    normals = _normals(obj, mesh.vertex_normals, turned=turned)
    return Mesh(positions, normals, triangles[:, ::-1].copy() if turned else triangles), turned


def _normals(obj: bpy.types.Object, collection: Any, *, turned: bool) -> Floats:
    normals = array_of(collection, "vector", np.float32, 3)
    if (frame := frame_of(obj)) is not None:
        # As the faces' own normals do, these turn over with a mirroring frame.
        normals = (normals @ (np.linalg.inv(frame[:3, :3]) * np.sign(np.linalg.det(frame)))).astype(np.float32)
        normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), np.float32(1e-20))
    return -normals if turned else normals


def _corner_loops(mesh: bpy.types.Mesh, shape: Mesh) -> NDArray[np.int32]:
    """The loop at each corner of the shape's triangles, whichever way those are wound."""
    loops = _triangle_loops(mesh)
    turned = len(loops) and _corner_vertices(mesh)[loops[0, 0]] != shape.triangles[0, 0]
    return loops[:, ::-1].copy() if turned else loops


def _triangle_loops(mesh: bpy.types.Mesh) -> NDArray[np.int32]:
    # Only with the very type that Blender stores is this a plain copy, a hundred times as fast.
    return array_of(mesh.loop_triangles, "loops", np.uint32, 3).view(np.int32)


def read_masks(
    obj: bpy.types.Object, mesh: bpy.types.Mesh, shape: Mesh, wanted: Iterable[tuple[str, str]]
) -> dict[str, MeshAttribute]:
    """Vertex groups and colour attributes by name and channel. Those that the mesh lacks are left out."""
    masks = {}
    for name, channel in sorted(wanted):
        key = attribute_key(name, channel)
        if name in obj.vertex_groups:
            masks[key] = MeshAttribute(shape.triangles, _group_weights(mesh, obj.vertex_groups[name]))
        elif name in mesh.color_attributes:
            found = _colors(mesh, shape, mesh.color_attributes[name])
            masks[key] = MeshAttribute(found.corners, attribute_mask(found.values, channel))
    return masks


def _colors(mesh: bpy.types.Mesh, shape: Mesh, attribute: bpy.types.Attribute) -> MeshAttribute:
    corners = shape.triangles if attribute.domain == "POINT" else _corner_loops(mesh, shape)
    return MeshAttribute(corners, array_of(attribute.data, "color", np.float32, 4))


def _group_weights(mesh: bpy.types.Mesh, group: bpy.types.VertexGroup) -> Floats:
    # In Blender 4.2, joining meshes in Geometry Nodes makes a plain attribute of a vertex group.
    plain = mesh.attributes.get(group.name)
    if plain and (plain.data_type, plain.domain) == ("FLOAT", "POINT"):
        return array_of(plain.data, "value", np.float32)
    wanted = group.index
    weights = np.zeros(len(mesh.vertices), np.float32)
    for index, vertex in enumerate(mesh.vertices):
        for membership in vertex.groups:
            if membership.group == wanted:
                weights[index] = membership.weight
    return weights


def read_mesh(obj: bpy.types.Object, uv_maps: Iterable[str] = (), colors: bool = False) -> Mesh:
    """Read all that an export needs of the mesh. The empty name is the UV map that renders."""
    with evaluated_mesh(obj) as mesh:
        shape, turned = _read_upward(obj, mesh)
        loops = _corner_loops(mesh, shape)
        found_maps = {}
        default = next((layer for layer in mesh.uv_layers if layer.active_render), None)
        for name in uv_maps:
            if (layer := mesh.uv_layers.get(name) if name else default) is None:
                raise TerrainError(f"a stage uses the UV map {name!r}, which object {obj.name!r} does not have")
            found_maps[name] = MeshAttribute(loops, array_of(layer.uv, "vector", np.float32, 2))
        rendered = mesh.color_attributes.get(mesh.color_attributes.default_color_name) if colors else None
        split = None
        if mesh.normals_domain != "POINT" or mesh.has_custom_normals:
            split = MeshAttribute(loops, _normals(obj, mesh.corner_normals, turned=turned))
        found_colors = rendered and _colors(mesh, shape, rendered)
        return Mesh(shape.positions, shape.normals, shape.triangles, found_maps, found_colors, split)


def bounding_rect(obj: bpy.types.Object) -> Rect:
    """Return the faces' bounds in object space."""
    with evaluated_mesh(obj) as mesh:
        positions = _positions(obj, mesh)
        used = positions[np.bincount(_corner_vertices(mesh), minlength=len(positions)) > 0, :2]
    rect = Rect(*used.min(axis=0).tolist(), *used.max(axis=0).tolist())
    if min(rect.width, rect.depth) <= 1e-6 * max(rect.width, rect.depth):
        raise TerrainError(f"object {obj.name!r} has no area seen along its own Z axis; apply its rotation first")
    return rect


def grid_mesh(name: str, rect: Rect, heightmap: Floats, uv_maps: Iterable[str] = ()) -> bpy.types.Mesh:
    """Make a smooth-shaded grid with a vertex for each height. Each UV map runs from 0 to 1 over it."""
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
    for uv_map in uv_maps:
        uvs = np.stack([corners % columns / (columns - 1), 1 - corners // columns / (rows - 1)], axis=1)
        mesh.uv_layers.new(name=uv_map or "UVMap").uv.foreach_set("vector", uvs.astype(np.float32).ravel())
    return mesh


def last_triangle_count(obj: bpy.types.Object) -> int:
    """Count a mesh object's triangles as Blender last evaluated it, since drawing must not evaluate."""
    mesh = obj.evaluated_get(bpy.context.view_layer.depsgraph).data
    return len(mesh.loops) - 2 * len(mesh.polygons)
