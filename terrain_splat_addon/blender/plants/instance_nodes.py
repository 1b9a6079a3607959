"""How a scatter object shows its plants: a vertex for each, and Geometry Nodes that put an instance on it.

Both are plain Blender data, so the plants show without the add-on, and the artist's own modifiers can follow.
"""

from collections import defaultdict
from typing import Any

import bpy
import numpy as np

from ...errors import TerrainError
from ...terrain.plants.placement import Plants
from ..ground.space import metres_per_unit
from .scatter_settings import can_be_plant, source_of

# On a mesh or a group, this tells what it was made from.
_SHOWN = "terrain_splat_shown"
_MODELS = "Plants"
# Each is one plant: an object, and then its descendants.
Models = list[list[bpy.types.Object]]


def has_shape(obj: bpy.types.Object) -> bool:
    return obj.type not in ("EMPTY", "ARMATURE", "LATTICE", "SPEAKER") or obj.instance_type == "COLLECTION"


def models_of(source: bpy.types.Object | bpy.types.Collection) -> Models:
    if isinstance(source, bpy.types.Object):
        members = [source, *source.children_recursive]
    else:
        members = sorted(source.all_objects, key=lambda obj: obj.name)
    known = set(members)
    families = defaultdict(list)
    for obj in filter(can_be_plant, members):
        if obj.is_missing:
            raise TerrainError(f"its plant {obj.name!r} is missing from {obj.library.filepath}")
        root = obj
        while root.parent in known:
            root = root.parent
        if has_shape(obj) and can_be_plant(root):
            families[root].append(obj)
    if not (models := [list(dict.fromkeys([root, *parts])) for root, parts in families.items()]):
        raise TerrainError(f"{source.name!r} has nothing to scatter")
    return models


def is_shown(scatter: bpy.types.Object, checksum: str) -> bool:
    return scatter.data.get(_SHOWN) == checksum


def show_points(scatter: bpy.types.Object, plants: Plants, checksum: str) -> None:
    """The vertices lie in the world, wherever the object is."""
    if scatter.data.users > 1:
        scatter.data = bpy.data.meshes.new(scatter.name)
    mesh = scatter.data
    mesh.clear_geometry()
    if len(plants.ids):
        mesh.vertices.add(len(plants.ids))
        mesh.attributes["position"].data.foreach_set("vector", (plants.positions / metres_per_unit()).ravel())
        for name, kind, values in (
            ("rotation", "QUATERNION", plants.rotations),
            ("size", "FLOAT", plants.sizes),
            ("weight", "FLOAT", plants.weights),
            ("variation", "INT", plants.variations()),
            ("id", "INT", plants.ids.view(np.int32)),
        ):
            mesh.attributes.new(name, kind, "POINT").data.foreach_set("value", values.ravel())
    mesh[_SHOWN] = checksum
    mesh.update()


def add_modifier(scatter: bpy.types.Object) -> None:
    tree = _new_tree(scatter.name)
    tree.is_modifier = True
    tree.interface.new_socket("Geometry", in_out="INPUT", socket_type="NodeSocketGeometry")
    models = _node(tree, "GeometryNodeGroup", (0, 1), {}, name=_MODELS, node_tree=_models_tree(scatter))
    placed = {"Points": _node(tree, "NodeGroupInput", (0, 0), {})[0], "Instance": models[0], "Pick Instance": True}
    read = ("Instance Index", "variation", "INT"), ("Rotation", "rotation", "QUATERNION"), ("Scale", "size", "FLOAT")
    for row, (socket, name, kind) in enumerate(read, 2):
        attribute = _node(tree, "GeometryNodeInputNamedAttribute", (0, row), {"Name": name}, data_type=kind)
        placed[socket] = attribute["Attribute"]
    instances = _node(tree, "GeometryNodeInstanceOnPoints", (1, 0), placed)[0]
    # Moving the scatter object, or its parent, must not take the plants off the ground.
    itself = _node(tree, "GeometryNodeSelfObject", (1, 3), {})[0]
    own = _node(tree, "GeometryNodeObjectInfo", (2, 2), {"Object": itself})["Transform"]
    undone = _node(tree, "FunctionNodeInvertMatrix", (3, 2), {0: own})[0]
    each = _node(tree, "GeometryNodeInstanceTransform", (3, 3), {})[0]
    in_object = _node(tree, "FunctionNodeMatrixMultiply", (4, 2), {0: undone, 1: each})[0]
    moved = _node(tree, "GeometryNodeSetInstanceTransform", (5, 0), {0: instances, "Transform": in_object})[0]
    _node(tree, "NodeGroupOutput", (6, 0), {0: moved})
    scatter.modifiers.new("Scatter", "NODES").node_group = tree


def show_models(scatter: bpy.types.Object) -> None:
    """Follow the choice of plant, and the members of its collection. Any other nodes of the artist's stay."""
    names = _names(models_of(source_of(scatter)))
    for modifier in scatter.modifiers:
        tree: Any = getattr(modifier, "node_group", None)
        old = getattr(tree.nodes.get(_MODELS), "node_tree", None) if tree else None
        if old and old.get(_SHOWN, names) != names:
            # A duplicate of the object shares its nodes.
            if tree.users > 1:
                tree = modifier.node_group = tree.copy()
            tree.nodes[_MODELS].node_tree = _models_tree(scatter)
            if not old.users:
                bpy.data.node_groups.remove(old)


def _names(models: Models) -> str:
    return repr([[obj.name_full for obj in model] for model in models])


def _models_tree(scatter: bpy.types.Object) -> bpy.types.NodeTree:
    """Give an instance for each model. It keeps its rotation and scale, by which an imported one is often upright."""
    models = models_of(source_of(scatter))
    tree = _new_tree(f".{scatter.name} plants")
    tree[_SHOWN] = _names(models)
    joined = _node(tree, "GeometryNodeJoinGeometry", (4, 0), {})[0]
    row = 0
    # The link that is made last comes first.
    for model in reversed(models):
        parts = []
        for obj in model:
            row += 2
            info = _node(tree, "GeometryNodeObjectInfo", (0, row), {"Object": obj, "As Instance": True})
            if obj == model[0]:
                back = _node(tree, "ShaderNodeVectorMath", (1, row), {0: info["Location"]}, operation="SCALE")[0]
                back.node.inputs["Scale"].default_value = -1
            if has_shape(obj):
                posed = {0: info["Geometry"], "Transform": info["Transform"]}
                part = _node(tree, "GeometryNodeSetInstanceTransform", (2, row), posed)[0]
                parts.append(_node(tree, "GeometryNodeTransform", (3, row), {0: part, "Translation": back})[0])
        if len(parts) > 1:
            whole = _node(tree, "GeometryNodeGeometryToInstance", (4, row), {})[0]
            gathered = _node(tree, "GeometryNodeJoinGeometry", (4, row - 1), {})[0]
            for part in parts:
                tree.links.new(part, gathered.node.inputs[0])
            tree.links.new(gathered, whole.node.inputs[0])
            parts = [whole]
        tree.links.new(parts[0], joined.node.inputs[0])
    _node(tree, "NodeGroupOutput", (5, 0), {0: joined})
    return tree


def _new_tree(name: str) -> bpy.types.NodeTree:
    tree = bpy.data.node_groups.new(name, "GeometryNodeTree")
    tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    return tree


def _node(tree: bpy.types.NodeTree, kind: str, place: tuple[int, int], inputs: dict[Any, Any], **settings: Any) -> Any:
    """Add a node, and return its outputs. Each input is a socket to link or a value."""
    node = tree.nodes.new(kind)
    node.location = 220 * place[0], -180 * place[1]
    for key, value in settings.items():
        setattr(node, key, value)
    for name, value in inputs.items():
        if isinstance(value, bpy.types.NodeSocket):
            tree.links.new(value, node.inputs[name])
        else:
            node.inputs[name].default_value = value
    return node.outputs
