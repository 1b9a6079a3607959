"""What a material's nodes need, and whether Blender's glTF exporter can write them as they are."""

from collections.abc import Iterator
from typing import TypeAlias

import bpy

from ...errors import TerrainError
from ..compat import has_nodes
from ..ground.modifier_inputs import fault_of

Node: TypeAlias = bpy.types.Node
Socket: TypeAlias = bpy.types.NodeSocket


def source_of(socket: Socket) -> Socket | None:
    """Return the output that feeds an input, past any reroutes."""
    links = [link for link in socket.links if not link.is_muted]
    if links and links[0].from_node.type == "REROUTE":
        return source_of(links[0].from_node.inputs[0])
    return links[0].from_socket if links else None


def surface_of(material: bpy.types.Material) -> Node | None:
    output = material.node_tree.get_output_node("EEVEE")
    source = output and source_of(output.inputs["Surface"])
    return source and source.node


def upstream(node: Node) -> Iterator[Node]:
    """Yield the node and all that it depends on, within groups too."""
    waiting = [node]
    reached = {node}
    while waiting:
        node = waiting.pop()
        yield node
        earlier = [source.node for socket in node.inputs if socket.enabled and (source := source_of(socket))]
        if node.type == "GROUP" and node.node_tree:
            earlier += [each for each in node.node_tree.nodes if each.type == "GROUP_OUTPUT"]
        waiting += [each for each in dict.fromkeys(earlier) if each not in reached]
        reached.update(earlier)


def has_transparency(material: bpy.types.Material | None) -> bool:
    surface = material and has_nodes(material) and surface_of(material)
    for node in upstream(surface) if surface else ():
        alpha = node.inputs["Alpha"] if node.type == "BSDF_PRINCIPLED" else None
        if node.type == "BSDF_TRANSPARENT" or (alpha and (alpha.is_linked or alpha.default_value < 1)):
            return True
    return False


def check_material(material: bpy.types.Material) -> None:
    if fault := fault_of(material):
        raise TerrainError(f"needs the material {fault}")
    if not has_nodes(material):
        return
    subject = f"its material {material.name!r}"
    if not (surface := surface_of(material)):
        raise TerrainError(f"{subject} has no surface shader; connect one to its output")
    for node in upstream(surface):
        if node.type == "SHADERTORGB":
            raise TerrainError(f"{subject} has a Shader to RGB node, which can be neither exported nor baked")
        if node.type == "TEX_IMAGE" and not node.mute and not node.image:
            raise TerrainError(f"{subject} has an Image Texture node without a picture")
        for needed in getattr(node, "image", None), getattr(node, "node_tree", None):
            if needed and (fault := fault_of(needed)):
                raise TerrainError(f"{subject} needs {fault}")


def is_plain(surface: Node) -> bool:
    """Tell whether glTF can hold the shader's colour, alpha and emission."""
    if surface.type != "BSDF_PRINCIPLED" or surface.mute:
        return False
    color, alpha, emission, strength = (
        source_of(surface.inputs[name]) for name in ("Base Color", "Alpha", "Emission Color", "Emission Strength")
    )
    is_cut_plainly = not alpha or is_picture(_before_clipping(alpha), "Alpha")
    return _is_plain_color(color) and is_cut_plainly and not strength and (not emission or is_picture(emission))


def _operation(source: Socket | None) -> str:
    return source.node.operation if source and source.node.type == "MATH" and not source.node.mute else ""


def _before_clipping(alpha: Socket) -> Socket | None:
    """The exporter writes a rounded alpha as cut out, and also 1 - (alpha < cutoff), which its importer builds."""
    if _operation(alpha) == "ROUND":
        return source_of(alpha.node.inputs[0])
    if _operation(alpha) == "SUBTRACT" and _is_one(alpha.node.inputs[0]):
        below = source_of(alpha.node.inputs[1])
        if below and _operation(below) == "LESS_THAN" and not source_of(below.node.inputs[1]):
            return source_of(below.node.inputs[0])
    return alpha


def _is_one(socket: Socket) -> bool:
    return not source_of(socket) and socket.default_value == 1


def _is_vertex_color(source: Socket | None) -> bool:
    return bool(source and source.node.type == "VERTEX_COLOR" and source.name == "Color")


def _is_plain_color(source: Socket | None) -> bool:
    """glTF holds a constant, a picture or the vertex colours, and a picture times either of the others."""
    if source and source.node.type == "MIX" and source.node.data_type == "RGBA" and not source.node.mute:
        factor, *colors = (socket for socket in source.node.inputs if socket.enabled)
        others = [each for each in map(source_of, colors) if not is_picture(each)]
        is_product = source.node.blend_type == "MULTIPLY" and _is_one(factor)
        return is_product and len(others) == 1 and (not others[0] or _is_vertex_color(others[0]))
    return not source or is_picture(source) or _is_vertex_color(source)


def is_picture(source: Socket | None, output: str = "Color") -> bool:
    """Tell whether it is that output of a picture that a UV map lays."""
    if not source or source.node.type != "TEX_IMAGE" or source.name != output or source.node.mute:
        return False
    vector = source_of(source.node.inputs["Vector"])
    if vector and vector.node.type == "MAPPING" and vector.node.vector_type == "POINT":
        is_driven = any(map(source_of, vector.node.inputs[1:]))
        vector = source_of(vector.node.inputs[0])
        if is_driven or not vector:
            return False
    return source.node.projection == "FLAT" and (not vector or vector.name == "UV")


def has_plain_relief(surface: Node) -> bool:
    """Tell whether the shader has no relief, or a normal map that glTF can hold."""
    source = source_of(surface.inputs["Normal"])
    if not source:
        return True
    is_map = source.node.type == "NORMAL_MAP" and source.node.space == "TANGENT"
    return is_map and is_picture(source_of(source.node.inputs["Color"]))


def unlink_unexportable(surface: Node) -> None:
    """The exporter would take a bump's heights for normals, and a computed roughness or metalness for 1."""
    unwanted = [] if has_plain_relief(surface) else ["Normal"]
    for name in "Roughness", "Metallic":
        source = source_of(surface.inputs[name])
        if source and source.node.type == "SEPARATE_COLOR":
            source = source_of(source.node.inputs["Color"])
        if not is_picture(source):
            unwanted.append(name)
    for link in [link for name in unwanted for link in surface.inputs[name].links]:
        surface.id_data.links.remove(link)
