"""The one modifier that shows a terrain's roads.

It computes nothing. It moves each vertex by a stored offset, and swaps some faces for stored finer ones. So it is
quick, leaves the artist's mesh as it is, and works without the add-on.
"""

from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

from ...terrain.roads.natural import Shaped
from ...terrain.roads.refining import Patch
from ..preview.expressions import Graph, Term
from .natural_mesh import NaturalMesh

_NAME = "Roads"
# On the node group: a digest of what the stored shape was made from, and one of what its nodes depend on.
_SHAPE = "terrain_splat_roads"
_NODES = "terrain_splat_road_nodes"
# The names of the nodes that hold the two stored meshes.
_OFFSETS = "Offsets"
_PATCH = "Patch"
# Attributes of those meshes: the faces to replace, the vertices that both have, and where a new corner's values lie.
_REPLACED = "terrain_splat_replaced"
_SHARED = "terrain_splat_shared"
_LOOPS = tuple(f"terrain_splat_loop_{corner}" for corner in range(3))
_SHARES = "terrain_splat_shares"
_IS_NEW = "terrain_splat_new"
_MATERIAL = "material_index"
# By an attribute's type, that of the socket which carries it, and that of a Mix node if it can be mixed.
_TYPES = {
    "FLOAT": ("FLOAT", "FLOAT"),
    "FLOAT2": ("FLOAT_VECTOR", "VECTOR"),
    "FLOAT_VECTOR": ("FLOAT_VECTOR", "VECTOR"),
    "FLOAT_COLOR": ("FLOAT_COLOR", "RGBA"),
    "BYTE_COLOR": ("FLOAT_COLOR", "RGBA"),
    "INT": ("INT", ""),
    "BOOLEAN": ("BOOLEAN", ""),
}


def modifier_of(obj: bpy.types.Object) -> bpy.types.Modifier | None:
    with_nodes = (modifier for modifier in obj.modifiers if modifier.type == "NODES" and modifier.node_group)
    return next((modifier for modifier in with_nodes if _SHAPE in modifier.node_group), None)


def stored_key(obj: bpy.types.Object) -> str:
    modifier = modifier_of(obj)
    return modifier.node_group[_SHAPE] if modifier else ""


def add_modifier(obj: bpy.types.Object) -> bpy.types.Modifier:
    """It passes the mesh on unchanged until a shape is stored."""
    modifier = obj.modifiers.new(_NAME, "NODES")
    graph = _new_graph()
    graph.finish(graph.outputs(graph.add("NodeGroupInput")))
    modifier.node_group = graph.tree
    return modifier


def remove_modifier(obj: bpy.types.Object) -> None:
    if modifier := modifier_of(obj):
        tree = modifier.node_group
        obj.modifiers.remove(modifier)
        _remove_if_unused(tree)


def store(obj: bpy.types.Object, natural: NaturalMesh, shaped: Shaped, key: str) -> None:
    modifier = modifier_of(obj) or add_modifier(obj)
    tree = modifier.node_group
    vertex_count = len(natural.positions)
    nodes_key = repr((vertex_count, natural.face_count, shaped.patch and natural.attributes))
    # A copy of the terrain shares its node group.
    if tree.users > 1 or tree.library or tree.get(_NODES) != nodes_key:
        modifier.node_group = _node_group(natural, has_patch=shaped.patch is not None)
        _remove_if_unused(tree)
        tree = modifier.node_group
        tree[_NODES] = nodes_key
    added = len(shaped.patch.parents) if shaped.patch else 0
    offsets = np.zeros((max(vertex_count + added, natural.face_count), 3), np.float32)
    offsets[shaped.moved] = shaped.lifts[:, None] * natural.up
    # A vertex of this mesh stands for the terrain's vertex, and its face, of the same number.
    table = _holder(tree, _OFFSETS).data
    if not table.vertices:
        table.vertices.add(max(vertex_count, natural.face_count))
    _set(table, "position", "FLOAT_VECTOR", "POINT", offsets[: len(table.vertices)])
    if shaped.patch:
        _store_patch(_holder(tree, _PATCH).data, table, natural, shaped.patch, offsets)
    table.update()
    tree[_SHAPE] = key


def _store_patch(
    mesh: bpy.types.Mesh, table: bpy.types.Mesh, natural: NaturalMesh, patch: Patch, offsets: NDArray[np.float32]
) -> None:
    replaced, shared = np.zeros((2, len(table.vertices)), bool)
    replaced[natural.faces[patch.sources]] = True
    # A face goes whole, so its triangles that were not split come along.
    is_left = replaced[natural.faces]
    is_left[patch.sources] = False
    left = np.flatnonzero(is_left)
    sources = np.concatenate([patch.sources, left])
    shares = np.concatenate([patch.shares, np.broadcast_to(np.eye(3), (len(left), 3, 3))])
    used, corners = np.unique(np.concatenate([patch.triangles, natural.ground.triangles[left]]), return_inverse=True)
    old = used[used < len(natural.positions)]
    shared[old] = True
    added = (natural.positions[patch.parents] * patch.parent_shares[..., None]).sum(axis=1)
    positions = np.concatenate([natural.positions[old], added.astype(np.float32)]) + offsets[used]

    mesh.clear_geometry()
    mesh.vertices.add(len(used))
    mesh.loops.add(corners.size)
    mesh.polygons.add(len(sources))
    mesh.polygons.foreach_set("loop_start", np.arange(0, corners.size, 3, dtype=np.int32))
    _set(mesh, "position", "FLOAT_VECTOR", "POINT", positions)
    _set(mesh, ".corner_vert", "INT", "CORNER", corners.astype(np.int32))
    _set(mesh, _SHARED, "BOOLEAN", "POINT", used < len(natural.positions))
    _set(mesh, _SHARES, "FLOAT_VECTOR", "CORNER", shares.astype(np.float32))
    for name, loops in zip(_LOOPS, natural.loops[sources].T, strict=True):
        _set(mesh, name, "INT", "FACE", loops)
    mesh.update(calc_edges=True)
    _set(table, _REPLACED, "BOOLEAN", "POINT", replaced)
    _set(table, _SHARED, "BOOLEAN", "POINT", shared)


def _set(mesh: bpy.types.Mesh, name: str, kind: str, domain: str, values: NDArray) -> None:
    attribute = mesh.attributes.get(name) or mesh.attributes.new(name, kind, domain)
    attribute.data.foreach_set("vector" if kind == "FLOAT_VECTOR" else "value", values.ravel())


def _holder(tree: bpy.types.NodeTree, name: str) -> bpy.types.Object:
    return tree.nodes[name].inputs["Object"].default_value


def _remove_if_unused(tree: bpy.types.NodeTree) -> None:
    if not (tree.users or tree.library):
        holders = [_holder(tree, name) for name in (_OFFSETS, _PATCH) if name in tree.nodes]
        bpy.data.node_groups.remove(tree)
        for holder in holders:
            if holder and not holder.users:
                bpy.data.meshes.remove(holder.data)


def _new_graph() -> Graph:
    # The dot keeps it out of Blender's menus.
    tree = bpy.data.node_groups.new(".Terrain Splat Roads", "GeometryNodeTree")
    tree[_SHAPE] = "none"
    for side in "INPUT", "OUTPUT":
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    return Graph(tree)


def _node_group(natural: NaturalMesh, *, has_patch: bool) -> bpy.types.NodeTree:
    graph = _new_graph()
    parts = _node(graph, "SeparateComponents", {0: graph.outputs(graph.add("NodeGroupInput"))[0]})
    ground = parts.pop("Mesh")
    table = _stored_mesh(graph, _OFFSETS)
    index = _node(graph, "InputIndex", {})["Index"]
    position = _node(graph, "InputPosition", {})["Position"]
    shaped = _geometry(graph, "SetPosition", ground, Offset=_sampled(graph, table, position, index, "FLOAT_VECTOR"))
    if has_patch:
        shaped = _patched(graph, ground, shaped, table, natural)
    # A mesh that was remodelled without the add-on shows no roads, rather than the offsets of other vertices.
    sizes = _node(graph, "AttributeDomainSize", {0: ground}, component="MESH")
    same_vertices, same_faces = (
        graph.source("ShaderNodeMath", "Value", sizes[name], count, 0.5, operation="COMPARE")
        for name, count in (("Point Count", len(natural.positions)), ("Face Count", natural.face_count))
    )
    fits = same_vertices * same_faces
    (chosen,) = _node(
        graph, "Switch", {"Switch": fits, "False": ground, "True": shaped}, input_type="GEOMETRY"
    ).values()
    graph.finish([_joined(graph, chosen, *parts.values())])
    return graph.tree


def _patched(graph: Graph, ground: Term, shaped: Term, table: Term, natural: NaturalMesh) -> Term:
    index = _node(graph, "InputIndex", {})["Index"]
    replaced, shared = (
        _sampled(graph, table, _named(graph, name, "BOOLEAN"), index, "BOOLEAN") for name in (_REPLACED, _SHARED)
    )
    rest = _stored(graph, shaped, _SHARED, "BOOLEAN", "POINT", shared)
    rest = _geometry(graph, "DeleteGeometry", rest, {"domain": "FACE"}, Selection=replaced)
    patch = _stored(graph, _stored_mesh(graph, _PATCH), _IS_NEW, "BOOLEAN", "FACE", True)
    for name, kind, domain in natural.attributes:
        if kind in _TYPES and name != _MATERIAL:
            patch = _stored(graph, patch, name, kind, domain, _inherited(graph, ground, name, kind))
    whole = _joined(graph, rest, patch)
    # Joining gives the patch a material slot of its own.
    material = {"Selection": _named(graph, _IS_NEW, "BOOLEAN"), "Material Index": _inherited(graph, ground, _MATERIAL)}
    whole = _geometry(graph, "SetMaterialIndex", whole, {}, **material)
    # Blender misses even equal vertices if the distance is lost in the rounding of their coordinates.
    low, high = (_node(graph, "BoundBox", {0: shaped})[name].apply("LENGTH") for name in ("Min", "Max"))
    distance = (low + high) * 3e-7
    whole = _geometry(graph, "MergeByDistance", whole, Selection=_named(graph, _SHARED, "BOOLEAN"), Distance=distance)
    for name in _SHARED, _SHARES, _IS_NEW, *_LOOPS:
        whole = _geometry(graph, "RemoveAttribute", whole, Name=name)
    return whole


def _inherited(graph: Graph, ground: Term, name: str, kind: str = "INT") -> Term:
    """Return the value that the ground has at a corner of the patch. It is read live, so vertex paint shows at once."""
    socket_type, mix_type = _TYPES[kind]
    own = _named(graph, name, socket_type)
    corners = [_sampled(graph, ground, own, _named(graph, loop, "INT"), socket_type, "CORNER") for loop in _LOOPS]
    value = corners[0]
    if mix_type:
        first, second, third = _named(graph, _SHARES, "FLOAT_VECTOR").split()
        for other, share in (corners[1], second / (first + second)), (corners[2], third):
            mix = graph.add("ShaderNodeMix", data_type=mix_type)
            sockets = [socket for socket in mix.inputs if socket.enabled]
            for socket, given in zip(sockets, (share, value, other), strict=True):
                graph.feed(socket, given)
            (value,) = (Term(graph, socket) for socket in mix.outputs if socket.enabled)
    (value,) = _node(graph, "FieldOnDomain", {0: value}, data_type=socket_type, domain="CORNER").values()
    return value


def _node(graph: Graph, kind: str, inputs: dict[Any, Any], **properties: Any) -> dict[str, Term]:
    """Sockets go by their names, since their positions differ between Blender's versions."""
    node = graph.add(f"GeometryNode{kind}", **properties)
    for name, value in inputs.items():
        graph.feed(node.inputs[name], value)
    return {socket.name: Term(graph, socket) for socket in node.outputs if socket.enabled}


def _geometry(graph: Graph, kind: str, geometry: Term, properties: dict[str, str] | None = None, **inputs: Any) -> Term:
    (result,) = _node(graph, kind, {0: geometry, **inputs}, **properties or {}).values()
    return result


def _joined(graph: Graph, *parts: Term) -> Term:
    node = graph.add("GeometryNodeJoinGeometry")
    # The last link comes first, and gives the whole its settings.
    for part in reversed(parts):
        graph.feed(node.inputs[0], part)
    return graph.outputs(node)[0]


def _stored_mesh(graph: Graph, name: str) -> Term:
    holder = bpy.data.objects.new(f".Terrain Splat Road {name}", bpy.data.meshes.new(f".Terrain Splat Road {name}"))
    return _node(graph, "ObjectInfo", {"Object": holder}, name=name)["Geometry"]


def _named(graph: Graph, name: str, kind: str) -> Term:
    return _node(graph, "InputNamedAttribute", {"Name": name}, data_type=kind)["Attribute"]


def _stored(graph: Graph, geometry: Term, name: str, kind: str, domain: str, value: Term | bool) -> Term:
    return _geometry(
        graph, "StoreNamedAttribute", geometry, {"data_type": kind, "domain": domain}, Name=name, Value=value
    )


def _sampled(graph: Graph, geometry: Term, value: Term, index: Term, kind: str, domain: str = "POINT") -> Term:
    return _geometry(graph, "SampleIndex", geometry, {"data_type": kind, "domain": domain}, Value=value, Index=index)
