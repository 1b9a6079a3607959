"""Bake the colour and alpha of a material that glTF cannot hold, and give the object a plain one instead."""

import math
from collections.abc import Callable
from typing import Any

import bpy
import numpy as np

from ...base.arrays import ranges
from ...errors import TerrainError
from ...pictures.images.color import Floats, linear_to_srgb
from .. import compat
from ..data.arrays import array_of
from .material_nodes import Node, has_transparency, source_of, surface_of, upstream

# Takes a new datablock, which is removed when the model has been written.
Temporary = Callable[[Any], Any]

_BAKED = "Baked"
_SIDE = 512
_LARGEST_SIDE = 2048
# Pixels along each triangle's own square, where a pattern lies in space.
_TRIANGLE_SIDE = 16
_READ_THE_MESH = {"VERTEX_COLOR", "ATTRIBUTE", "NEW_GEOMETRY", "AMBIENT_OCCLUSION", "WIREFRAME", "TANGENT"}


def bake_material(obj: bpy.types.Object, temporary: Temporary) -> None:
    """The object has one material, and is alone in the context's scene."""
    material = obj.data.materials[0]
    scene = bpy.context.scene
    try:
        scene.render.engine = "CYCLES"
    except TypeError:
        raise TerrainError(f"its material {material.name!r} must be baked; enable the Cycles add-on") from None
    scene.cycles.samples = 1
    scene.cycles.use_denoising = False
    surface = surface_of(material)
    nodes = _coloring_nodes(material)
    plain = temporary(compat.node_material(material.name))
    plain.use_backface_culling = material.use_backface_culling
    shader = plain.node_tree.nodes["Principled BSDF"]
    shader.inputs["Roughness"].default_value = 1
    if surface and surface.type == "BSDF_PRINCIPLED":
        for name in "Roughness", "Metallic":
            shader.inputs[name].default_value = surface.inputs[name].default_value
    if any(node.type.startswith("TEX_") for node in nodes):
        source = _to_picture(obj, nodes, plain, temporary)
    else:
        source = _to_vertices(obj, plain, temporary)
    plain.node_tree.links.new(source.outputs["Color"], shader.inputs["Base Color"])
    if has_transparency(material):
        plain.node_tree.links.new(source.outputs["Alpha"], shader.inputs["Alpha"])
    obj.data.materials[0] = plain


def _is_shader(node: Node) -> bool:
    is_source = not any(socket.type == "SHADER" for socket in node.inputs) and node.type not in ("GROUP", "GROUP_INPUT")
    return is_source and any(socket.type == "SHADER" for socket in node.outputs)


def _color_input(shader: Node) -> bpy.types.NodeSocket | None:
    return None if shader.type == "BSDF_TRANSPARENT" else shader.inputs.get("Base Color") or shader.inputs.get("Color")


def _coloring_nodes(material: bpy.types.Material) -> set[Node]:
    """Return the nodes that the colour and alpha may depend on."""
    nodes = set(upstream(surface_of(material)))
    if any(node.type == "GROUP" for node in nodes):
        return nodes
    sockets = [
        socket for node in filter(_is_shader, nodes) for socket in (_color_input(node), node.inputs.get("Alpha"))
    ]
    sockets += [node.inputs[0] for node in nodes if node.type == "MIX_SHADER"]
    return {node for socket in sockets if socket and (source := source_of(socket)) for node in upstream(source.node)}


def _as_emission(tree: bpy.types.NodeTree, temporary: Temporary, *, with_color: bool) -> None:
    """Make each shader emit its colour times its alpha. The tree's own mixes then blend those, with no light."""
    for node in list(tree.nodes):
        if node.type == "GROUP" and node.node_tree:
            node.node_tree = temporary(node.node_tree.copy())
            _as_emission(node.node_tree, temporary, with_color=with_color)
        elif _is_shader(node):
            emission = tree.nodes.new("ShaderNodeEmission")
            emission.inputs["Color"].default_value = (1, 1, 1, 1) if _color_input(node) else (0, 0, 0, 1)
            given = {"Color": _color_input(node) if with_color else None, "Strength": node.inputs.get("Alpha")}
            for name, socket in given.items():
                if socket and (source := source_of(socket)):
                    tree.links.new(source, emission.inputs[name])
                elif socket:
                    emission.inputs[name].default_value = socket.default_value
            for target in [link.to_socket for link in node.outputs[0].links]:
                tree.links.new(emission.outputs[0], target)


def _baked(obj: bpy.types.Object, image: bpy.types.Image | None, temporary: Temporary) -> Floats:
    """Return linear RGBA for each of the image's pixels or, without one, for each corner of the mesh."""
    material = obj.data.materials[0]
    passes = []
    for with_color in True, False:
        obj.data.materials[0] = copy = temporary(material.copy())
        wanted = copy.node_tree.get_output_node("EEVEE")
        for node in [node for node in copy.node_tree.nodes if node.type == "OUTPUT_MATERIAL" and node != wanted]:
            copy.node_tree.nodes.remove(node)
        wanted.target = "ALL"
        _as_emission(copy.node_tree, temporary, with_color=with_color)
        if image:
            for node in copy.node_tree.nodes:
                node.select = False
            copy.node_tree.nodes.active = target = copy.node_tree.nodes.new("ShaderNodeTexImage")
            target.image = image
        try:
            with bpy.context.temp_override(active_object=obj, object=obj, selected_objects=[obj]):
                bpy.ops.object.bake(type="EMIT", target="IMAGE_TEXTURES" if image else "VERTEX_COLORS", margin=8)
        except RuntimeError as error:
            raise TerrainError(f"its material {material.name!r} cannot be baked: {str(error).strip()}") from None
        if image:
            passes.append(np.empty((len(image.pixels) // 4, 4), np.float32))
            image.pixels.foreach_get(passes[-1].ravel())
        else:
            passes.append(array_of(obj.data.color_attributes[_BAKED].data, "color", np.float32, 4))
    alpha = passes[1][:, :1]
    # Where nothing shows, or no face lies, the mean colour keeps black out of the mips.
    mean = passes[0][:, :3].sum(axis=0) / max(float(alpha.sum()), 1e-4)
    color = np.where(alpha > 1e-3, passes[0][:, :3] / np.maximum(alpha, 1e-3), mean)
    return np.hstack([color, alpha if has_transparency(material) else np.ones_like(alpha)]).clip(0, 1)


def _to_vertices(obj: bpy.types.Object, plain: bpy.types.Material, temporary: Temporary) -> Node:
    colors = obj.data.color_attributes
    colors.new(_BAKED, "FLOAT_COLOR", "CORNER")
    colors.active_color_name = _BAKED
    rgba = _baked(obj, None, temporary)
    colors[_BAKED].data.foreach_set("color", rgba.ravel())
    colors.default_color_name = _BAKED
    node = plain.node_tree.nodes.new("ShaderNodeVertexColor")
    node.layer_name = _BAKED
    return node


def _follows_uvs(node: Node) -> bool:
    if node.type == "TEX_COORD":
        return all(socket.name == "UV" for socket in node.outputs if socket.is_linked)
    if node.type.startswith("TEX_") and node.type != "TEX_IMAGE":
        return "Vector" in node.inputs and bool(source_of(node.inputs["Vector"]))
    return node.type not in _READ_THE_MESH and getattr(node, "projection", "FLAT") == "FLAT"


def _to_picture(obj: bpy.types.Object, nodes: set[Node], plain: bpy.types.Material, temporary: Temporary) -> Node:
    """What follows one UV map is baked on a square, so that leaves go on sharing their picture."""
    mesh = obj.data
    rendered = next((layer.name for layer in mesh.uv_layers if layer.active_render), "")
    named = {node.uv_map for node in nodes if node.type == "UVMAP"} - {"", rendered}
    if rendered and not named and all(map(_follows_uvs, nodes)):
        uvs = array_of(mesh.uv_layers[rendered].data, "uv", np.float32, 2)
        low = np.floor(uvs.min(axis=0) + 1e-3)
        span = np.maximum(np.ceil(uvs.max(axis=0) - 1e-3) - low, 1)
        sizes = [max(node.image.size) for node in nodes if node.type == "TEX_IMAGE" and node.image]
        side = int(max(sizes, default=_SIDE) * span.max())
        obj.data = _square(mesh, rendered, low, span, temporary)
        uvs = (uvs - low) / span
    else:
        uvs, side = _own_squares(mesh)
        _set_uvs(mesh, _BAKED, uvs)
    side = min(1 << math.ceil(math.log2(max(side, 8))), _LARGEST_SIDE)
    rgba = _baked(obj, temporary(bpy.data.images.new(_BAKED, side, side, float_buffer=True, is_data=True)), temporary)
    obj.data = mesh
    while mesh.uv_layers:
        mesh.uv_layers.remove(mesh.uv_layers[0])
    _set_uvs(mesh, _BAKED, uvs)
    node = plain.node_tree.nodes.new("ShaderNodeTexImage")
    node.image = temporary(bpy.data.images.new(_BAKED, side, side, alpha=True))
    node.image.pixels.foreach_set(np.hstack([linear_to_srgb(rgba[:, :3]), rgba[:, 3:]]).ravel())
    node.image.pack()
    return node


def _set_uvs(mesh: bpy.types.Mesh, name: str, uvs: np.ndarray) -> None:
    """Add a UV map, and make it the one that a bake writes to."""
    mesh.uv_layers.active = mesh.uv_layers.new(name=name, do_init=False)
    mesh.uv_layers[name].data.foreach_set("uv", uvs.astype(np.float32).ravel())


def _square(mesh: bpy.types.Mesh, uv_map: str, low: Floats, span: Floats, temporary: Temporary) -> bpy.types.Mesh:
    corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
    square = temporary(bpy.data.meshes.new(_BAKED))
    square.from_pydata(np.pad(corners, ((0, 0), (0, 1))).tolist(), [], [(0, 1, 2, 3)])
    square.materials.append(mesh.materials[0])
    _set_uvs(square, uv_map, low + corners * span)
    _set_uvs(square, _BAKED, corners)
    return square


def _own_squares(mesh: bpy.types.Mesh) -> tuple[np.ndarray, int]:
    """Give each face a square of its own, with its corners on a circle. Return the UVs and the picture's side."""
    counts = array_of(mesh.polygons, "loop_total", np.int32)
    columns = math.ceil(math.sqrt(len(counts)))
    faces, corners = ranges(counts)
    angles = 2 * np.pi * (corners + 0.5) / counts[faces]
    radii = np.where(counts[faces] == 4, 0.6, 0.45)
    uvs = np.column_stack([faces % columns + radii * np.cos(angles), faces // columns + radii * np.sin(angles)])
    return (uvs + 0.5) / columns, max(_SIDE, columns * _TRIANGLE_SIDE)
