"""The level's two meshes, and the cave that is pushed into the cliff of one."""

from itertools import pairwise

import bpy
import numpy as np

from ..fields import Field, ramp
from .landscape import CAVE_FLOOR, CAVE_X, METRES, cliff_y

_CAVE_WIDTH, _CAVE_HEIGHT, _CAVE_DEPTH = 5.4, 5.0, 11.0
_RELAXATIONS = 60
# In metres behind the foot of the cliff.
_PILLAR_DEPTH = 6.8


def mesh_object(name: str, points: Field, faces: Field, colors: Field | None = None) -> bpy.types.Object:
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(np.asarray(points).tolist(), [], np.asarray(faces).tolist())
    if colors is not None:
        _set_colors(mesh, colors)
    return bpy.data.objects.new(name, mesh)


def half(name: str, heights: Field, centre_x: float) -> bpy.types.Object:
    return ground_mesh(name, heights, (centre_x, 0), (METRES / 2, METRES))


def ground_mesh(name: str, heights: Field, centre: tuple[float, float], size: tuple[float, float]) -> bpy.types.Object:
    rows, columns = heights.shape
    x, y = np.meshgrid(np.linspace(-0.5, 0.5, columns) * size[0], np.linspace(0.5, -0.5, rows) * size[1])
    vertex = np.arange(rows * columns).reshape(rows, columns)
    quads = np.stack([vertex[1:, :-1], vertex[1:, 1:], vertex[:-1, 1:], vertex[:-1, :-1]], -1)
    points = np.stack([x, y, heights], -1).reshape(-1, 3)
    obj = mesh_object(name, points, quads.reshape(-1, 4))
    obj.location.xy = centre
    obj.data.shade_smooth()
    bpy.context.scene.collection.objects.link(obj)
    return obj


def dig_cave(obj: bpy.types.Object) -> None:
    import bmesh  # It exists only once bpy is loaded.

    mesh, editable = obj.data, bmesh.new()
    x, y, z = (_points(mesh) + obj.location).T
    near = np.flatnonzero((np.abs(x - CAVE_X) < _CAVE_WIDTH + 2) & (np.abs(y - cliff_y(x) - 1) < 4))
    editable.from_mesh(mesh)
    editable.verts.ensure_lookup_table()
    edges = dict.fromkeys(edge for index in near for edge in editable.verts[index].link_edges)
    bmesh.ops.subdivide_edges(editable, edges=list(edges), cuts=9, use_grid_fill=True)
    editable.to_mesh(mesh)
    editable.free()

    points = _points(mesh)
    x, y, z = (points + obj.location).T
    up = z - CAVE_FLOOR
    arch = np.hypot((x - CAVE_X + 0.15 * up) / _CAVE_WIDTH, up / _CAVE_HEIGHT) + 0.04 * np.sin(2.3 * up + 1.7 * x)
    depth = ramp(arch, 1, 0.6) * ramp(up, 0, 0.7) * (np.abs(y - cliff_y(x)) < 6)
    points[:, 1] += _CAVE_DEPTH * depth
    _relax(mesh, points, ramp(arch, 1.25, 1) * (up > -0.5) * (np.abs(y - cliff_y(x)) < 6))
    mesh.vertices.foreach_set("co", points.ravel())
    _add_pillar(obj)
    mesh.shade_smooth()
    mesh.update()


def _relax(mesh: bpy.types.Mesh, points: Field, amounts: Field) -> None:
    """Even out the long, thin faces that the push has left, by moving each point toward its neighbours."""
    edges = np.empty((len(mesh.edges), 2), np.int32)
    mesh.edges.foreach_get("vertices", edges.ravel())
    own, other = np.concatenate([edges, edges[:, ::-1]]).T
    own, other = own[amounts[own] > 0], other[amounts[own] > 0]
    moved, own = np.unique(own, return_inverse=True)
    for _ in range(_RELAXATIONS):
        means = np.column_stack([np.bincount(own, axis) for axis in points[other].T]) / np.bincount(own)[:, None]
        points[moved] += (means - points[moved]) * (0.8 * amounts[moved, None])


def _add_pillar(obj: bpy.types.Object) -> None:
    """It parts the mouth in two, so that one walks in on one side and out on the other."""
    import bmesh

    editable = bmesh.new()
    editable.from_mesh(obj.data)
    up, angle = np.meshgrid(np.linspace(-0.3, 4.9, 18), np.linspace(0, 2 * np.pi, 24, endpoint=False), indexing="ij")
    radius = 0.8 + 0.15 * (up - 2.2) ** 2 + 0.1 * np.sin(3 * angle + 1.3 * up) + 0.06 * np.sin(4.1 * up - 2 * angle)
    x = CAVE_X - 0.15 * up + radius * np.cos(angle) - obj.location.x
    y = cliff_y(CAVE_X) + _PILLAR_DEPTH + 1.3 * radius * np.sin(angle)
    rings = [[editable.verts.new(point) for point in ring] for ring in np.dstack([x, y, CAVE_FLOOR + up]).tolist()]
    for lower, upper in pairwise(rings):
        for side in range(len(lower)):
            editable.faces.new((lower[side - 1], lower[side], upper[side], upper[side - 1]))
    editable.to_mesh(obj.data)
    editable.free()


def _points(mesh: bpy.types.Mesh) -> Field:
    points = np.empty((len(mesh.vertices), 3), np.float32)
    mesh.vertices.foreach_get("co", points.ravel())
    return points


def _set_colors(mesh: bpy.types.Mesh, colors: Field) -> None:
    attribute = mesh.color_attributes.new("Color", "FLOAT_COLOR", "POINT")
    attribute.data.foreach_set("color", np.pad(colors, ((0, 0), (0, 1)), constant_values=1).astype(np.float32).ravel())
    mesh.color_attributes.render_color_index = 0
