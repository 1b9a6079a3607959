"""Give each terrain a node group and a material of its own, and leave the artist's materials whole."""

import bpy

from .. import compat
from .group import ALPHA, BAKED_LIGHT, OUTPUTS, new_group

_HAS_LIGHT = "terrain_splat_light"
# The lean light's highlight is about this strong. At Blender's 0.5 the mirrored sky turns grass grey.
_SPECULAR = 0.2


def own_group(obj: bpy.types.Object) -> bpy.types.NodeTree:
    """Return the object's node group.

    The first call shows it; after that, which material the object wears is the artist's.
    """
    settings = obj.terrain_splat_preview
    inherited = settings.node_group
    if inherited is None or inherited.library or _has_older_user(obj, inherited):
        settings.node_group = new_group(f"{obj.name} Terrain")
        if inherited:
            _copy_materials(obj, inherited)
    if inherited is None or not obj.material_slots:
        show_material(obj)
    return settings.node_group


def is_shown(obj: bpy.types.Object) -> bool:
    """Tell whether some material of the object uses its node group."""
    group = obj.terrain_splat_preview.node_group
    return any(_nodes_using(slot.material, group) for slot in obj.material_slots)


def show_material(obj: bpy.types.Object) -> None:
    """Put the preview's material in every slot, linked to the object, so that the mesh keeps its own materials."""
    settings = obj.terrain_splat_preview
    if not _nodes_using(settings.material, settings.node_group):
        settings.material = _new_material(obj.name, settings.node_group)
    if not obj.material_slots and not obj.data.library:
        obj.data.materials.append(None)
    for slot in obj.material_slots:
        slot.link = "OBJECT"
        if slot.material not in (None, settings.material):
            # Blender drops a material with no user when it saves.
            slot.material.use_fake_user = True
        slot.material = settings.material


def show_holes(obj: bpy.types.Object) -> None:
    """Wire the group's alpha into each material that does not use it yet."""
    for slot in obj.material_slots:
        for node in _nodes_using(slot.material, obj.terrain_splat_preview.node_group):
            tree = slot.material.node_tree
            inputs = [other.inputs[ALPHA] for other in tree.nodes if other.type == "BSDF_PRINCIPLED"]
            if inputs and not inputs[0].is_linked and not node.outputs[ALPHA].is_linked:
                tree.links.new(node.outputs[ALPHA], inputs[0])
                slot.material.use_transparent_shadow = True


def show_light(obj: bpy.types.Object) -> None:
    """Dim the preview's own material by the baked light. That is done once, so an artist may undo it."""
    settings = obj.terrain_splat_preview
    for node in _nodes_using(settings.material, settings.node_group):
        tree = settings.material.node_tree
        output = tree.get_output_node("EEVEE")
        if output and output.inputs["Surface"].is_linked and not settings.material.get(_HAS_LIGHT):
            dimmer = tree.nodes.new("ShaderNodeMixShader")
            dimmer.label = BAKED_LIGHT
            dimmer.location = output.location
            output.location.x += 200
            tree.links.new(node.outputs[BAKED_LIGHT], dimmer.inputs[0])
            tree.links.new(output.inputs["Surface"].links[0].from_socket, dimmer.inputs[2])
            tree.links.new(dimmer.outputs[0], output.inputs["Surface"])
            settings.material[_HAS_LIGHT] = True


def _has_older_user(obj: bpy.types.Object, group: bpy.types.NodeTree) -> bool:
    """Tell whether an older terrain uses the same group, as the original of a duplicate does."""
    return group.users > 1 and any(
        other.session_uid < obj.session_uid and other.terrain_splat_preview.node_group == group
        for other in bpy.data.objects
    )


def _copy_materials(obj: bpy.types.Object, inherited: bpy.types.NodeTree) -> None:
    """Replace the materials that show another terrain with copies that show this one."""
    settings = obj.terrain_splat_preview
    copies = {}
    for original in {settings.material, *(slot.material for slot in obj.material_slots)}:
        if _nodes_using(original, inherited):
            copies[original] = original.copy()
            for node in _nodes_using(copies[original], inherited):
                node.node_tree = settings.node_group
    settings.material = copies.get(settings.material)
    for slot in obj.material_slots:
        if copy := copies.get(slot.material):
            slot.link = "OBJECT"
            slot.material = copy


def _nodes_using(material: bpy.types.Material | None, group: bpy.types.NodeTree) -> list[bpy.types.Node]:
    nodes = material.node_tree.nodes if material and material.node_tree else ()
    return [node for node in nodes if node.type == "GROUP" and node.node_tree == group]


def _new_material(name: str, group: bpy.types.NodeTree) -> bpy.types.Material:
    material = compat.node_material(f"{name} Terrain")
    tree = material.node_tree
    principled = next(node for node in tree.nodes if node.type == "BSDF_PRINCIPLED")
    principled.inputs["Specular IOR Level"].default_value = _SPECULAR
    node = tree.nodes.new("ShaderNodeGroup")
    node.node_tree = group
    node.location = (principled.location.x - 250, principled.location.y)
    for output in OUTPUTS:
        tree.links.new(node.outputs[output], principled.inputs[output])
    return material
