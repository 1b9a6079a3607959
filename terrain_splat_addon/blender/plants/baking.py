"""Bake a material that glTF cannot hold, and give the object a plain one instead."""

from collections.abc import Iterable

import bpy
import numpy as np

from ...errors import TerrainError
from ...pictures.images.color import Floats, linear_to_srgb
from .. import compat
from ..data.arrays import array_of
from .bake_layout import BAKED, Temporary, follow_uvs, layout_of, repeat_plainly, set_uvs
from .material_nodes import Node, Socket, has_plain_relief, has_transparency, is_plain, source_of, surface_of, upstream

_FLAT = 0.5, 0.5, 1.0


def needs_baking(material: bpy.types.Material, mesh: bpy.types.Mesh) -> bool:
    """A bump is a reason too, unless baking it would cost the colour's image its sharpness."""
    surface = surface_of(material)
    if not is_plain(surface):
        return True
    nodes = set(upstream(surface))
    is_lossless = not _has_image(_color_nodes(material)) or (follow_uvs(mesh, nodes) and repeat_plainly(nodes))
    return is_lossless and not has_plain_relief(surface)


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
    plain = temporary(compat.node_material(material.name))
    plain.use_backface_culling = material.use_backface_culling
    shader = plain.node_tree.nodes["Principled BSDF"]
    shader.inputs["Roughness"].default_value = 1
    if surface and surface.type == "BSDF_PRINCIPLED":
        for name in "Roughness", "Metallic":
            shader.inputs[name].default_value = surface.inputs[name].default_value

    nodes = _color_nodes(material)
    relief = _nodes_behind(material, [each.inputs.get("Normal") for each in _shaders(material)])
    if _has_image(nodes) and follow_uvs(obj.data, nodes) and not follow_uvs(obj.data, relief):
        # The faces share the image, so it has no room for a bump that differs from one to the next.
        relief = set()
    if any(node.type.startswith("TEX_") for node in nodes | relief):
        source = _to_images(obj, nodes | relief, plain, temporary, with_relief=bool(relief))
    else:
        source = _to_vertices(obj, plain, temporary)
    plain.node_tree.links.new(source.outputs["Color"], shader.inputs["Base Color"])
    if has_transparency(material):
        plain.node_tree.links.new(source.outputs["Alpha"], shader.inputs["Alpha"])
    obj.data.materials[0] = plain


def _is_shader(node: Node) -> bool:
    is_source = not any(socket.type == "SHADER" for socket in node.inputs) and node.type not in ("GROUP", "GROUP_INPUT")
    return is_source and any(socket.type == "SHADER" for socket in node.outputs)


def _shaders(material: bpy.types.Material) -> list[Node]:
    return list(filter(_is_shader, upstream(surface_of(material))))


def _has_image(nodes: Iterable[Node]) -> bool:
    return any(node.type == "TEX_IMAGE" for node in nodes)


def _color_input(shader: Node) -> Socket | None:
    return None if shader.type == "BSDF_TRANSPARENT" else shader.inputs.get("Base Color") or shader.inputs.get("Color")


def _glow_inputs(shader: Node) -> list[Socket]:
    """Return the colour and the strength of its emission, or nothing if it has none."""
    names = {"EMISSION": ("Color", "Strength"), "BSDF_PRINCIPLED": ("Emission Color", "Emission Strength")}
    sockets = [shader.inputs[name] for name in names.get(shader.type, ())]
    is_lit = all(socket.is_linked or np.ravel(socket.default_value)[:3].any() for socket in sockets)
    return sockets if is_lit else []


def _color_nodes(material: bpy.types.Material) -> set[Node]:
    """Return the nodes that the colour, the alpha and the emission may depend on."""
    sockets = [node.inputs[0] for node in upstream(surface_of(material)) if node.type == "MIX_SHADER"]
    for shader in _shaders(material):
        sockets += [_color_input(shader), shader.inputs.get("Alpha"), *_glow_inputs(shader)]
    return _nodes_behind(material, sockets)


def _nodes_behind(material: bpy.types.Material, sockets: Iterable[Socket | None]) -> set[Node]:
    nodes = {node for socket in sockets if socket and (source := source_of(socket)) for node in upstream(source.node)}
    # Anything may lie behind a group's input.
    return set(upstream(surface_of(material))) if any(node.type == "GROUP_INPUT" for node in nodes) else nodes


def _as_emission(tree: bpy.types.NodeTree, temporary: Temporary, *, with_color: bool) -> None:
    """Make each shader emit its colour times its alpha. The tree's own mixes then blend those, with no light."""
    for node in list(tree.nodes):
        if node.type == "GROUP" and node.node_tree:
            node.node_tree = temporary(node.node_tree.copy())
            _as_emission(node.node_tree, temporary, with_color=with_color)
        elif _is_shader(node):
            emission = tree.nodes.new("ShaderNodeEmission")
            # What only glows reflects nothing.
            is_black = not _color_input(node) or (with_color and node.type == "EMISSION")
            emission.inputs["Color"].default_value = (0, 0, 0, 1) if is_black else (1, 1, 1, 1)
            color = _color_input(node) if with_color and not is_black else None
            for name, socket in {"Color": color, "Strength": node.inputs.get("Alpha")}.items():
                if socket and (source := source_of(socket)):
                    tree.links.new(source, emission.inputs[name])
                elif socket:
                    emission.inputs[name].default_value = socket.default_value
            for target in [link.to_socket for link in node.outputs[0].links]:
                tree.links.new(emission.outputs[0], target)


def _baked(obj: bpy.types.Object, image: bpy.types.Image | None, what: str, temporary: Temporary) -> Floats:
    """Return the "color", "alpha", "emission" or "normal" as linear RGB, for each pixel or else for each corner."""
    material = obj.data.materials[0]
    obj.data.materials[0] = copy = temporary(material.copy())
    tree = copy.node_tree
    wanted = tree.get_output_node("EEVEE")
    for node in [node for node in tree.nodes if node.type == "OUTPUT_MATERIAL" and node != wanted]:
        tree.nodes.remove(node)
    wanted.target = "ALL"
    for link in wanted.inputs["Displacement"].links:
        tree.links.remove(link)
    if what in ("color", "alpha"):
        _as_emission(tree, temporary, with_color=what == "color")
    if image:
        for node in tree.nodes:
            node.select = False
        tree.nodes.active = target = tree.nodes.new("ShaderNodeTexImage")
        target.image = image
    try:
        with bpy.context.temp_override(active_object=obj, object=obj, selected_objects=[obj]):
            kind = "NORMAL" if what == "normal" else "EMIT"
            bpy.ops.object.bake(type=kind, target="IMAGE_TEXTURES" if image else "VERTEX_COLORS", margin=8)
    except RuntimeError as error:
        raise TerrainError(f"its material {material.name!r} cannot be baked: {str(error).strip()}") from None
    obj.data.materials[0] = material
    if not image:
        return array_of(obj.data.color_attributes[BAKED].data, "color", np.float32, 4)[:, :3]
    pixels = np.empty((len(image.pixels) // 4, 4), np.float32)
    image.pixels.foreach_get(pixels.ravel())
    return pixels[:, :3]


def _baked_rgba(obj: bpy.types.Object, image: bpy.types.Image | None, temporary: Temporary) -> Floats:
    weighted = _baked(obj, image, "color", temporary)
    alpha = _baked(obj, image, "alpha", temporary)[:, :1]
    # Where nothing shows, or no face lies, the mean colour keeps black out of the mips.
    mean = weighted.sum(axis=0) / max(float(alpha.sum()), 1e-4)
    color = np.where(alpha > 1e-3, weighted / np.maximum(alpha, 1e-3), mean)
    return np.hstack([color, alpha if has_transparency(obj.data.materials[0]) else np.ones_like(alpha)]).clip(0, 1)


def _glows(obj: bpy.types.Object) -> bool:
    return any(map(_glow_inputs, _shaders(obj.data.materials[0])))


def _to_vertices(obj: bpy.types.Object, plain: bpy.types.Material, temporary: Temporary) -> Node:
    """Return the node of the colour. glTF has no emission for each vertex, so that becomes its mean."""
    colors = obj.data.color_attributes
    colors.new(BAKED, "FLOAT_COLOR", "CORNER")
    colors.active_color_name = BAKED
    if _glows(obj):
        glow = _baked(obj, None, "emission", temporary).mean(axis=0)
        inputs = plain.node_tree.nodes["Principled BSDF"].inputs
        inputs["Emission Strength"].default_value = strength = max(float(glow.max()), 1)
        inputs["Emission Color"].default_value = *(glow / strength), 1
    rgba = _baked_rgba(obj, None, temporary)
    colors[BAKED].data.foreach_set("color", rgba.ravel())
    colors.default_color_name = BAKED
    node = plain.node_tree.nodes.new("ShaderNodeVertexColor")
    node.layer_name = BAKED
    return node


def _to_images(
    obj: bpy.types.Object, nodes: set[Node], plain: bpy.types.Material, temporary: Temporary, *, with_relief: bool
) -> Node:
    """Return the node of the colour."""
    mesh = obj.data
    tree = plain.node_tree
    inputs = tree.nodes["Principled BSDF"].inputs
    obj.data, uvs, side = layout_of(mesh, nodes, temporary)
    target = temporary(bpy.data.images.new(BAKED, side, side, float_buffer=True, is_data=True))

    def image_node(name: str, rgb: Floats, alpha: Floats | None = None) -> Node:
        node = tree.nodes.new("ShaderNodeTexImage")
        node.image = temporary(bpy.data.images.new(name, side, side, alpha=True, is_data=name == "normal"))
        node.image.pixels.foreach_set(np.hstack([rgb, np.ones_like(rgb[:, :1]) if alpha is None else alpha]).ravel())
        node.image.pack()
        return node

    rgba = _baked_rgba(obj, target, temporary)
    normals = _baked(obj, target, "normal", temporary) if with_relief else np.array([_FLAT])
    normals = np.where((normals[:, 2:] > 0.5) & (rgba[:, 3:] > 0.5), normals, _FLAT).astype(np.float32)
    # A flat map would cost a fetch for nothing.
    if np.abs(normals - _FLAT).max() > 0.02:
        picture = image_node("normal", normals)
        normal_map = tree.nodes.new("ShaderNodeNormalMap")
        tree.links.new(picture.outputs["Color"], normal_map.inputs["Color"])
        tree.links.new(normal_map.outputs["Normal"], inputs["Normal"])
    if _glows(obj):
        glow = _baked(obj, target, "emission", temporary).clip(0)
        inputs["Emission Strength"].default_value = strength = max(float(glow.max()), 1)
        tree.links.new(image_node("emission", linear_to_srgb(glow / strength)).outputs[0], inputs["Emission Color"])
    obj.data = mesh
    while mesh.uv_layers:
        mesh.uv_layers.remove(mesh.uv_layers[0])
    set_uvs(mesh, BAKED, uvs)
    return image_node(BAKED, linear_to_srgb(rgba[:, :3]), rgba[:, 3:])
