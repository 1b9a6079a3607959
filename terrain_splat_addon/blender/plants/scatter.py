"""Strew instances where a layer lies. They go on an object of their own, so the ground and its export stay as is."""

import math
from typing import Any

import bpy
import numpy as np

from ...errors import TerrainError
from ..data import storage
from ..data.contents import Item
from ..ground.mesh import world_matrix
from ..ground.space import metres_per_unit
from ..preview import weight_nodes

# Unless told otherwise: points a square metre, and over the whole terrain, which a viewport still draws with ease.
_USUAL_DENSITY, _USUAL_POINTS = 1.0, 50_000
_USUAL_VARIATION = 0.35
_MAX_POINTS = 20_000_000


def add_scatter(
    obj: bpy.types.Object, layer: Item, instance: bpy.types.Object | None, density: float | None
) -> bpy.types.Object:
    """`density` is in instances a square metre at full weight. With no `instance`, a small cone stands in."""
    storage.check_editable(obj)
    rect = storage.rect_of(obj)
    scale = np.linalg.norm(world_matrix(obj)[:3, :2], axis=0)
    area = float(rect.width * rect.depth * scale.prod()) or 1.0
    if density is None:
        density = min(_USUAL_DENSITY, _USUAL_POINTS / area)
    if not 0 < density * area <= _MAX_POINTS:
        raise TerrainError(f"density must be above 0 and at most {_MAX_POINTS / area:.3g} here, not {density}")
    if instance is not None and (not isinstance(instance, bpy.types.Object) or instance == obj):
        raise TerrainError("the instance must be a Blender object other than the terrain")
    weight, name = weight_nodes.group_for(obj, layer), f"{obj.name} {layer.name} scatter"
    scatter = bpy.data.objects.new(name, bpy.data.meshes.new(name))
    scatter.modifiers.new("Scatter", "NODES").node_group = _tree(name, obj, weight, instance, density)
    for collection in obj.users_collection:
        collection.objects.link(scatter)
    return scatter


def _tree(
    name: str, obj: bpy.types.Object, weight: bpy.types.NodeTree, instance: bpy.types.Object | None, density: float
) -> bpy.types.NodeTree:
    tree = bpy.data.node_groups.new(name, "GeometryNodeTree")
    tree.is_modifier = True
    tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    socket = tree.interface.new_socket("Density", in_out="INPUT", socket_type="NodeSocketFloat")
    socket.description, socket.default_value, socket.min_value = "Instances a square metre at full weight", density, 0
    socket = tree.interface.new_socket("Size Variation", in_out="INPUT", socket_type="NodeSocketFloat")
    socket.description = "How much smaller or larger an instance may be"
    socket.default_value, socket.min_value, socket.max_value = _USUAL_VARIATION, 0, 1

    def node(kind: str, place: tuple[int, int], inputs: dict[Any, Any], **settings: Any) -> Any:
        made = tree.nodes.new(kind)
        made.location = 220 * place[0], -260 * place[1]
        for key, value in settings.items():
            setattr(made, key, value)
        for input_name, value in inputs.items():
            if isinstance(value, bpy.types.NodeSocket):
                tree.links.new(value, made.inputs[input_name])
            else:
                made.inputs[input_name].default_value = value
        return made.outputs

    given = node("NodeGroupInput", (0, -1), {})
    ground = node("GeometryNodeObjectInfo", (0, 0), {"Object": obj}, transform_space="RELATIVE")
    seed = weight[weight_nodes.LAYER]
    unit = metres_per_unit()
    per_unit = node("ShaderNodeMath", (1, -1), {0: given["Density"], 1: unit**2}, operation="MULTIPLY")[0]
    spread = {"Mesh": ground["Geometry"], "Density": per_unit, "Seed": seed}
    points = node("GeometryNodeDistributePointsOnFaces", (2, 0), spread)
    to_terrain = node("FunctionNodeInvertMatrix", (1, 1), {0: ground["Transform"]})
    position = node("GeometryNodeInputPosition", (1, 2), {})
    on_terrain = node("FunctionNodeTransformPoint", (2, 1), {0: position[0], 1: to_terrain[0]})
    share = node("GeometryNodeGroup", (3, 1), {0: on_terrain[0]}, node_tree=weight)[0]
    stored = node("GeometryNodeStoreNamedAttribute", (4, 0), {0: points[0], "Name": "weight", "Value": share})
    chosen = node("FunctionNodeRandomValue", (4, 1), {"Probability": share}, data_type="BOOLEAN")["Value"]
    turn = node("FunctionNodeRandomValue", (4, 3), {"Max": (0, 0, math.tau), "Seed": 1}, data_type="FLOAT_VECTOR")
    chance = node("FunctionNodeRandomValue", (3, 4), {"Min": -1.0, "Seed": 2}, data_type="FLOAT")["Value"]
    size = node("ShaderNodeMath", (4, 4), {0: chance, 1: given["Size Variation"], 2: 1.0}, operation="MULTIPLY_ADD")
    if instance:
        plant = node("GeometryNodeObjectInfo", (3, 2), {"Object": instance, "As Instance": True})
        # An imported model is often upright and of the right size only by its object's transform.
        posed = {name: plant[name] for name in ("Geometry", "Rotation", "Scale")}
        shape = node("GeometryNodeTransform", (4, 2), posed)["Geometry"]
    else:
        shape = node(
            "GeometryNodeMeshCone", (4, 2), {"Vertices": 5, "Radius Bottom": 0.15 / unit, "Depth": 0.6 / unit}
        )["Mesh"]
    placed = {"Points": stored[0], "Selection": chosen, "Instance": shape, "Rotation": turn["Value"], "Scale": size[0]}
    node("NodeGroupOutput", (6, 0), {0: node("GeometryNodeInstanceOnPoints", (5, 0), placed)[0]})
    return tree
