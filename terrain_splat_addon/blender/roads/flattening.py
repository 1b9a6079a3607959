"""A modifier that brings the ground to the height of a road's curve. It works without the add-on."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import bpy

from ...errors import TerrainError
from ..ground.space import metres_per_unit
from ..preview.expressions import Graph, Term

RESOLUTION = 32

# The curve is flattened to find its nearest point from above, and a value comes along as a height this much smaller.
_FLATTENING = 1e-4
_RADIUS = "terrain_splat_radius"
# On the node group: the curve that it levels under.
_CURVE = "terrain_splat_curve"


def check_levels(curve: bpy.types.Object) -> None:
    """Geometry Nodes see only the faces of a curve that has them."""
    data = curve.data
    if (
        curve.type != "CURVE"
        or data.bevel_depth
        or data.extrude
        or data.bevel_object
        or (data.dimensions == "2D" and data.fill_mode != "NONE")
    ):
        raise TerrainError(f"{curve.name!r} must be a curve with no bevel, extrusion or fill to level the ground")


def level_under(terrain: bpy.types.Object, curve: bpy.types.Object, distance: float, bank: float) -> None:
    name = f"Level {curve.name}"
    tree = bpy.data.node_groups.new(name, "GeometryNodeTree")
    tree[_CURVE] = curve
    for side in "INPUT", "OUTPUT":
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    for label, value, meaning in (
        ("Distance", distance, "How far from the curve the ground is level. The curve's radius multiplies it"),
        ("Bank", bank, "Width of the slope back to the natural ground"),
    ):
        socket = tree.interface.new_socket(label, description=meaning, socket_type="NodeSocketFloat")
        socket.subtype = "DISTANCE"
        socket = tree.interface.items_tree[label]
        socket.default_value = value / metres_per_unit()
        socket.min_value = 0
    graph = Graph(tree)
    graph.finish([_levelled(graph, curve, *graph.outputs(graph.add("NodeGroupInput")))])
    terrain.modifiers.new(name, "NODES").node_group = tree


@contextmanager
def shared_among(terrains: Sequence[bpy.types.Object]) -> Iterator[None]:
    """Level each terrain under the others' roads too, so that their borders meet. An error takes that back."""
    roads = {curve: modifier for obj in terrains for curve, modifier in _modifiers_by_curve(obj).items()}
    added = []
    try:
        for obj in terrains:
            own = _modifiers_by_curve(obj)
            for curve, modifier in roads.items():
                if curve not in own:
                    # Only Blender's operator copies a modifier's inputs in the same way in every version.
                    with bpy.context.temp_override(object=modifier.id_data, selected_objects=[obj]):
                        bpy.ops.object.modifier_copy_to_selected(modifier=modifier.name)
                    added.append(_modifiers_by_curve(obj)[curve])
        bpy.context.view_layer.update()
        yield
    except TerrainError:
        for modifier in added:
            modifier.id_data.modifiers.remove(modifier)
        bpy.context.view_layer.update()
        raise


def _modifiers_by_curve(obj: bpy.types.Object) -> dict[bpy.types.Object, bpy.types.Modifier]:
    with_nodes = (modifier for modifier in obj.modifiers if modifier.type == "NODES" and modifier.node_group)
    return {curve: modifier for modifier in with_nodes if (curve := modifier.node_group.get(_CURVE))}


def _node(graph: Graph, kind: str, inputs: dict[Any, Any], **properties: Any) -> dict[str, Term]:
    """By the sockets' names, since their positions differ between Blender's versions."""
    node = graph.add(f"GeometryNode{kind}", **properties)
    for name, value in inputs.items():
        graph.feed(node.inputs[name], value)
    return {socket.name: Term(graph, socket) for socket in node.outputs if socket.enabled}


def _levelled(graph: Graph, curve: bpy.types.Object, ground: Term, distance: Term, bank: Term) -> Term:
    own = _node(graph, "ObjectInfo", {"Object": _node(graph, "SelfObject", {})["Self Object"]})
    position = _node(graph, "InputPosition", {})["Position"]
    in_metres = position * own["Scale"] * (1, 1, 0)
    height = position.split()[2]

    line = _node(graph, "ObjectInfo", {"Object": curve}, transform_space="RELATIVE")["Geometry"]
    (line,) = _node(graph, "SetSplineResolution", {0: line, "Resolution": RESOLUTION}).values()
    radii = {"Geometry": line, "Name": _RADIUS, "Value": _node(graph, "InputRadius", {})["Radius"]}
    line = _node(graph, "CurveToMesh", {"Curve": _node(graph, "StoreNamedAttribute", radii)["Geometry"]})["Mesh"]
    radius = _node(graph, "InputNamedAttribute", {"Name": _RADIUS})["Attribute"]

    def nearest(value: Term) -> tuple[Term, Term, Term]:
        """The way to the line, the value there, and whether there is a line at all."""
        carried = in_metres + graph.vector(0, 0, value * _FLATTENING)
        flat = _node(graph, "SetPosition", {"Geometry": line, "Position": carried})["Geometry"]
        found = _node(graph, "Proximity", {0: flat, "Sample Position": in_metres}, target_element="EDGES")
        way = (found["Position"] * (1, 1, 0) - in_metres).apply("LENGTH")
        return way, found["Position"].split()[2] / _FLATTENING, found["Is Valid"]

    (way, level, valid), (_, widening, _) = nearest(height), nearest(radius)
    widest = _node(graph, "AttributeStatistic", {"Geometry": line, "Attribute": radius})["Max"]
    reached = graph.source(
        "ShaderNodeMath", "Value", way.apply("LESS_THAN", distance * widest + bank), valid, operation="MULTIPLY"
    )
    share = 1 - ((way - distance * widening) / bank.apply("MAXIMUM", 1e-6)).clamped()
    lift = (level - height) * share * share * (3 - share * 2)
    moved = {"Geometry": ground, "Selection": reached, "Offset": graph.vector(0, 0, lift)}
    return _node(graph, "SetPosition", moved)["Geometry"]
