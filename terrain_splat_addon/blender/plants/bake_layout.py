"""Where the pixels of a baked material lie on its mesh."""

import math
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import bpy
import numpy as np

from ...base.arrays import ranges
from ..data.arrays import array_of
from .material_nodes import Node, source_of

# It takes a new datablock, which is removed when the model has been written.
Temporary = Callable[[Any], Any]

BAKED = "Baked"
_SIDE = 512
_LARGEST_SIDE = 2048
# Where a pattern lies in space, each face has a square of so many pixels, and fills this share of its side.
_FACE_SIDE = 16
_FACE_SHARE = 0.85
_READ_THE_MESH = {"VERTEX_COLOR", "ATTRIBUTE", "NEW_GEOMETRY", "AMBIENT_OCCLUSION", "WIREFRAME", "TANGENT"}


class Layout(NamedTuple):
    # This is the mesh to bake on, whose active UV map fills the image.
    canvas: bpy.types.Mesh
    # These place the image on the model's own mesh.
    uvs: np.ndarray
    side: int


def layout_of(mesh: bpy.types.Mesh, nodes: set[Node], temporary: Temporary) -> Layout:
    """What follows one UV map is baked on a square, so that leaves go on sharing their image."""
    if follow_uvs(mesh, nodes):
        uvs = array_of(mesh.uv_layers[_rendered_uv_map(mesh)].data, "uv", np.float32, 2)
        low = np.floor(uvs.min(axis=0) + 1e-3)
        span = np.maximum(np.ceil(uvs.max(axis=0) - 1e-3) - low, 1)
        if repeat_plainly(nodes):
            low = np.zeros(2)
            span = np.ones(2)
        sizes = [max(node.image.size) for node in nodes if node.type == "TEX_IMAGE" and node.image]
        side = max(sizes, default=_SIDE) * span.max()
        canvas = _square(mesh, low, span, _metres_a_repeat(mesh, uvs), temporary)
        uvs = (uvs - low) / span
    else:
        uvs, side = _own_squares(mesh)
        canvas = mesh
        set_uvs(mesh, BAKED, uvs)
    return Layout(canvas, uvs, min(1 << math.ceil(math.log2(max(side, 8))), _LARGEST_SIDE))


def follow_uvs(mesh: bpy.types.Mesh, nodes: set[Node]) -> bool:
    """Tell whether the nodes read nothing of the mesh but the UV map that it renders with."""
    rendered = _rendered_uv_map(mesh)
    named = {node.uv_map for node in nodes if node.type in ("UVMAP", "NORMAL_MAP")} - {"", rendered}
    return bool(rendered) and not named and all(map(_follows_uvs, nodes))


def repeat_plainly(nodes: Iterable[Node]) -> bool:
    """Tell whether the only patterns are images that repeat once in each unit of the UVs."""
    return all(
        node.type == "TEX_IMAGE" and node.extension == "REPEAT" and not source_of(node.inputs["Vector"])
        for node in nodes
        if node.type.startswith("TEX_") or node.type == "UVMAP"
    )


def set_uvs(mesh: bpy.types.Mesh, name: str, uvs: np.ndarray) -> None:
    """Add a UV map, and make it the one that a bake writes to."""
    mesh.uv_layers.active = mesh.uv_layers.new(name=name, do_init=False)
    mesh.uv_layers[name].data.foreach_set("uv", uvs.astype(np.float32).ravel())


def _rendered_uv_map(mesh: bpy.types.Mesh) -> str:
    return next((layer.name for layer in mesh.uv_layers if layer.active_render), "")


def _follows_uvs(node: Node) -> bool:
    if node.type == "TEX_COORD":
        return all(socket.name == "UV" for socket in node.outputs if socket.is_linked)
    if node.type.startswith("TEX_") and node.type != "TEX_IMAGE":
        return "Vector" in node.inputs and bool(source_of(node.inputs["Vector"]))
    if node.type == "NORMAL_MAP":
        return bool(node.space == "TANGENT")
    return node.type not in _READ_THE_MESH and getattr(node, "projection", "FLAT") == "FLAT"


def _metres_a_repeat(mesh: bpy.types.Mesh, uvs: np.ndarray) -> float:
    """A bump is steeper on a smaller surface, so the square must be as large as the image is on the model."""
    first, second, third = uvs[array_of(mesh.loop_triangles, "loops", np.int32, 3).T]
    uv_area = np.abs(np.linalg.det(np.stack([second - first, third - first], axis=1))).sum() / 2
    area = array_of(mesh.polygons, "area", np.float32).sum()
    return math.sqrt(area / uv_area) if area and uv_area else 1.0


def _square(
    mesh: bpy.types.Mesh, low: np.ndarray, span: np.ndarray, metres: float, temporary: Temporary
) -> bpy.types.Mesh:
    corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
    square = temporary(bpy.data.meshes.new(BAKED))
    square.from_pydata(np.pad(corners * span * metres, ((0, 0), (0, 1))).tolist(), [], [(0, 1, 2, 3)])
    square.materials.append(mesh.materials[0])
    set_uvs(square, _rendered_uv_map(mesh), low + corners * span)
    set_uvs(square, BAKED, corners)
    return square


def _own_squares(mesh: bpy.types.Mesh) -> tuple[np.ndarray, int]:
    """Stretch each face over a square of its own, and return the UVs and the image's side.

    U runs along the face's longest edge, and V at right angles to it, as a normal map needs.
    """
    counts = array_of(mesh.polygons, "loop_total", np.int32)
    starts = np.cumsum(counts) - counts
    faces, corners = ranges(counts)
    points = array_of(mesh.vertices, "co", np.float32, 3)[array_of(mesh.loops, "vertex_index", np.int32)]
    edges = points[starts[faces] + (corners + 1) % counts[faces]] - points
    along = edges[np.lexsort((-np.linalg.norm(edges, axis=1), faces))[starts]]
    across = np.cross(array_of(mesh.polygons, "normal", np.float32, 3), along)
    flat = np.column_stack([((points - points[starts][faces]) * axis[faces]).sum(axis=1) for axis in (along, across)])
    low = np.minimum.reduceat(flat, starts)
    extent = np.maximum(np.maximum.reduceat(flat, starts) - low, 1e-20)
    columns = math.ceil(math.sqrt(len(counts)))
    uvs = np.column_stack([faces % columns, faces // columns]) + _FACE_SHARE * (
        (flat - low[faces]) / extent[faces] - 0.5
    )
    return (uvs + 0.5) / columns, max(_SIDE, columns * _FACE_SIDE)
