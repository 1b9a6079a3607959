"""The node group that does what `tsBlend` in shaders/blend.glsl does, and then runs the stages."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

from ... import __version__
from ...terrain.weights.channels import HOLE_LEVEL, HOLES, TINT, TINT_RANGE
from .borders import bent_normal
from .cave_nodes import read_caves
from .control_nodes import favour_stronger_layers, layers_of_slots, read_control
from .expressions import Function, Graph, Term
from .footprint_nodes import footprint, footprint_of, pixel_steps
from .layer_nodes import BlendOptions, SlotNodes
from .light_nodes import light_share
from .road_nodes import read_roads, share_with_roads
from .space_nodes import length_to_metres, terrain_axes, terrain_point
from .stage_nodes import Lookup, run_stages

OUTPUTS = {"Base Color": "NodeSocketColor", "Roughness": "NodeSocketFloat", "Normal": "NodeSocketVector"}
# A group gets this output with its first hole, since a material that uses it is slower to draw.
ALPHA = "Alpha"
# A group gets this output once its light is baked. It is the share of the surface's light that is to be shown.
BAKED_LIGHT = "Baked Light"
_STRUCTURE = "terrain_splat_structure"
_IMAGE_NODES = ("TEX_IMAGE", "TEX_ENVIRONMENT")
# Blender takes longer over each new node the more its tree has, so these get trees of their own, with their settings.
_SECTIONS = "Borders", "Pixel Size", "Control", "Light"


@dataclass(frozen=True)
class Structure:
    """The structure is all that the nodes and links depend on."""

    options: BlendOptions
    stages: tuple[Lookup | None, ...]
    vertex_colors: bool
    # These are the channels that hold paint.
    channels: tuple[str, ...]
    # This tells whether the terrain was joined to a level.
    joined: bool
    patch_side: int
    baked_light: bool


def new_group(name: str) -> bpy.types.NodeTree:
    group = bpy.data.node_groups.new(name, "ShaderNodeTree")
    for output, kind in OUTPUTS.items():
        group.interface.new_socket(output, in_out="OUTPUT", socket_type=kind)
    return group


def build(group: bpy.types.NodeTree, structure: Structure) -> None:
    """Fill the group, unless it has this structure already. Its sockets stay, and so do an artist's links to them."""
    stamp = f"{__version__} {structure}"
    if group.get(_STRUCTURE) == stamp:
        return
    parts = list(dict.fromkeys(_trees(group)))[1:]
    group.nodes.clear()
    for part in parts:
        if not part.users:
            bpy.data.node_groups.remove(part)
    for name, is_wanted in (ALPHA, HOLES.name in structure.channels), (BAKED_LIGHT, structure.baked_light):
        if is_wanted and name not in group.interface.items_tree:
            group.interface.new_socket(name, in_out="OUTPUT", socket_type="NodeSocketFloat")
    graph = Graph(group)
    outputs = _surface(graph, structure)
    # An artist may have added or renamed a socket.
    graph.finish([outputs.get(socket.name) or graph.math("ADD", 1, 0) for socket in group.interface.items_tree])
    group[_STRUCTURE] = stamp


def set_values(group: bpy.types.NodeTree, values: Mapping[str, Any]) -> None:
    """Set each named node to a number, a vector or a table of inputs. Values that are the same are not touched."""
    trees = [group, *(node.node_tree for node in map(group.nodes.get, _SECTIONS) if node and node.node_tree)]
    for node in filter(None, (tree.nodes.get(name) for tree in trees for name in values)):
        value = values[node.name]
        if isinstance(value, Mapping):
            sockets = [(node.inputs[key], item) for key, item in value.items()]
        else:
            sockets = list(zip(node.inputs, value, strict=False))
        for socket, item in sockets:
            if not np.array_equal(np.float32(socket.default_value), np.float32(item)):
                socket.default_value = item


def images_of(group: bpy.types.NodeTree) -> dict[str, bpy.types.Image]:
    return {node.label: node.image for node in _image_nodes(group) if node.image}


def set_images(group: bpy.types.NodeTree, images: Mapping[str, bpy.types.Image]) -> None:
    for node in _image_nodes(group):
        if node.label in images and node.image != images[node.label]:
            node.image = images[node.label]


def _trees(group: bpy.types.NodeTree) -> Iterator[bpy.types.NodeTree]:
    """Return the group and its parts, each after those that use it."""
    yield group
    for part in dict.fromkeys(node.node_tree for node in group.nodes if node.type == "GROUP" and node.node_tree):
        yield from _trees(part)


def _image_nodes(group: bpy.types.NodeTree) -> list[bpy.types.Node]:
    return [node for tree in _trees(group) for node in tree.nodes if node.type in _IMAGE_NODES]


def _section(graph: Graph, name: str, body: Callable[..., Sequence[Term]], **arguments: Term) -> list[Term]:
    node = Function(name, body).node(graph, arguments)
    node.name = name
    return graph.outputs(node)


def _surface(graph: Graph, structure: Structure) -> dict[str, Term]:
    options = structure.options
    # Taking the object's axes in the shader keeps a file right when it is moved or scaled without the add-on.
    axes = terrain_axes(graph)
    scale = graph.vector(*(axis.apply("LENGTH") for axis in axes))
    axes = [axis.apply("NORMALIZE") for axis in axes]
    local = graph.source("ShaderNodeTexCoord", "Object")
    normal = graph.source("ShaderNodeNewGeometry", "Normal")
    distance = length_to_metres(graph, graph.source("ShaderNodeCameraData", "View Distance"))
    # Mesa's software driver gives the helper pixels around a triangle no object matrix, which would have it read
    # the coarsest mip of a stage along every edge. There the mesh's own positions stand in.
    stored = graph.source("ShaderNodeAttribute", "Vector", attribute_name="position")
    local = terrain_point(graph, stored.toward(local, scale.dot((1, 1, 1)).apply("GREATER_THAN", 0)))
    position = local * scale
    t = ((local - graph.vector_setting("corner")) * graph.vector_setting("per metre")).clamped()
    if structure.joined:
        (normal,) = _section(graph, "Borders", _bent, normal=normal, t=t, scale=scale, x=axes[0], y=axes[1], z=axes[2])

    shared = _pixel_size(graph, options, scale)
    per_metre, coarsest, dropped = graph.vector_setting("distance lod").split()
    sharpness, by_gradient, transition = graph.vector_setting("shading").split()
    slots = _slots(graph, structure, t=t, footprint=shared["footprint"], distance=distance)
    layers = layers_of_slots(graph, slots) if options.crisp or options.roads else []
    if options.crisp:
        # It fades as a texel shrinks to a pixel, where a crisp edge would shimmer.
        metres = shared["across"].apply("ABSOLUTE").apply("MAXIMUM", shared["upward"].apply("ABSOLUTE"))
        columns, rows = (metres * graph.vector_setting("texels per metre")).split(2)
        transition = (1.5 - columns.apply("MAXIMUM", rows)).clamped() * transition
        slots = favour_stronger_layers(graph, slots, layers, transition)
        sharpness = sharpness.apply("MAXIMUM", transition)
    shading = graph.vector(sharpness, by_gradient, (distance * per_metre).apply("MINIMUM", coarsest) - dropped)
    ribbons = read_roads(graph, position.after(graph.vector(*slots[0]))) if options.roads else []
    position = position + graph.vector_setting("position offset")
    shared |= {"position": position, "pixel": graph.vector_setting("atlas pixel"), "shading": shading}

    nodes = SlotNodes(options)
    zero = graph.vector()
    color = tilt = totals = zero
    if ribbons:
        slots, road_weights = share_with_roads(slots, layers, ribbons)
        for ribbon, weight in zip(ribbons, road_weights, strict=True):
            index = ribbon.layer.after(color, tilt, totals)
            laid = {"at": ribbon.at, "u_slope": ribbon.u_slope, "v_slope": ribbon.v_slope}
            color, tilt, totals = nodes.add_road_slot(
                graph, index=index, weight=weight, color=color, tilt=tilt, totals=totals, **laid, **shared
            )
    for index, weight in slots:
        index = index.after(color, tilt, totals)
        color, tilt, totals = nodes.add_slot(
            graph, index=index, weight=weight, color=color, tilt=tilt, totals=totals, **shared
        )
    cave_tilt = None
    if options.caves:
        face = graph.source("ShaderNodeNewGeometry", "True Normal")
        waiting = position.after(color, tilt, totals)
        cave_slots, own = read_caves(graph, waiting, graph.vector(*(face.dot(axis) for axis in axes)))
        slots = [(slot.layer, slot.weight) for slot in cave_slots]
        if options.crisp:
            slots = favour_stronger_layers(graph, slots, [slot.layer for slot in cave_slots], transition)
        sums = dict.fromkeys(("color", "tilt", "totals"), zero)
        for (index, weight), slot in zip(slots, cave_slots, strict=True):
            index = index.after(*sums.values())
            added = nodes.add_cave_slot(graph, index=index, weight=weight, axis=slot.axis, **sums, **shared)
            sums = dict(zip(sums, added, strict=True))
        of_ground, of_cave = (1 - own) / totals[0], own / sums["totals"][0]
        color = color.times_plus(of_ground, sums["color"] * of_cave)
        totals = totals.times_plus(of_ground, sums["totals"] * of_cave)
        tilt, cave_tilt = tilt * of_ground, sums["tilt"] * of_cave
    total, roughness = totals.split(2)

    overlay_at = t.times_plus(graph.vector_setting("overlay scale"), graph.vector_setting("overlay offset"))
    overlay, cover = graph.picture("overlay", overlay_at, "Linear")
    if options.caves:
        # The overlay is seen from above.
        overlay, cover = overlay * (1 - own), cover * (1 - own)
    before, after = graph.vector_setting("overlay order").split(2)
    color = (color / total).times_plus(1 - cover * before, overlay * before)
    waited = t.after(color, tilt, totals)
    if TINT.name in structure.channels:
        tint, gloss = graph.picture(TINT.name, waited, "Linear")
        color = color * (tint * TINT_RANGE)
        roughness = roughness.apply("MINIMUM", total) * gloss
        tilt = tilt * gloss
        cave_tilt = cave_tilt and cave_tilt * gloss
    color = run_stages(graph, structure.stages, color, waited, vertex_colors=structure.vertex_colors)
    bare = 1 - cover * after
    color = color.times_plus(bare, overlay * after)
    roughness = 1 - (1 - (roughness / total).apply("MINIMUM", 1)) * bare

    if options.normals:
        tilt = _in_world(tilt * (bare / total), axes)
        if options.layings:
            # This is the shortest rotation from straight up to the ground's normal.
            tilt = tilt - (normal + axes[2]) * (normal.dot(tilt) / (normal.dot(axes[2]) + 1).apply("MAXIMUM", 1e-3))
        else:
            tilt = tilt - normal * normal.dot(tilt)
        if cave_tilt:
            cave_tilt = _in_world(cave_tilt * bare, axes)
            tilt = tilt + cave_tilt - normal * normal.dot(cave_tilt)
        normal = normal.times_plus((1 - tilt.dot(tilt)).apply("MAXIMUM", 0.01).apply("SQRT"), tilt).apply("NORMALIZE")
    outputs = dict(zip(OUTPUTS, (color, roughness, normal), strict=True))
    if structure.baked_light:
        (share,) = _section(graph, "Light", _light, t=t.after(color), height=position[2], normal=normal)
        outputs[BAKED_LIGHT] = share.times_plus(bare, 1 - bare)
    if HOLES.name in structure.channels:
        holes_at = t.times_plus(graph.vector_setting("holes scale"), graph.vector_setting("holes offset"))
        cut = graph.picture(HOLES.name, holes_at, "Linear")[0][0].apply("GREATER_THAN", HOLE_LEVEL)
        outputs[ALPHA] = 1 - cut
        if structure.baked_light:
            # Dimming a hole would dim what is seen through it.
            outputs[BAKED_LIGHT] = outputs[BAKED_LIGHT].apply("MAXIMUM", cut)
    return outputs


def _in_world(vector: Term, axes: list[Term]) -> Term:
    x, y, z = vector.split()
    return axes[0].times_plus(x, axes[1].times_plus(y, axes[2] * z))


def _bent(graph: Graph, normal: Term, t: Term, scale: Term, **axes: Term) -> list[Term]:
    return [bent_normal(graph, normal, t, list(axes.values()), scale)]


def _light(graph: Graph, **arguments: Term) -> list[Term]:
    return [light_share(graph, **arguments)]


def _slots(graph: Graph, structure: Structure, **arguments: Term) -> list[tuple[Term, Term]]:
    """Return each slot's index and weight."""

    def read(graph: Graph, **arguments: Term) -> list[Term]:
        slots = read_control(graph, structure.options, structure.patch_side, **arguments)
        return [term for slot in slots for term in slot]

    terms = _section(graph, "Control", read, **arguments)
    return list(zip(terms[::2], terms[1::2], strict=True))


def _pixel_size(graph: Graph, options: BlendOptions, scale: Term) -> dict[str, Term]:
    """Return what the slots need to know of the ground under a pixel."""

    def measure(graph: Graph, scale: Term) -> list[Term]:
        if not options.needs_steps:
            return [footprint(graph, scale * (1, 1, 0))]
        across, upward = pixel_steps(graph, scale)
        return [footprint_of(across * (1, 1, 0), upward * (1, 1, 0)), across, upward]

    terms = _section(graph, "Pixel Size", measure, scale=scale)
    return dict(zip(("footprint", "across", "upward"), terms, strict=False))
