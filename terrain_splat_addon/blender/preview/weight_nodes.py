"""A layer's weight as a group for Geometry Nodes, which reads a packed picture that follows the terrain.

An attribute on the terrain's mesh would be only as fine as its vertices, and writing one would have Blender evaluate
and upload the whole mesh again after every stroke.
"""

import zlib
from collections.abc import Mapping
from contextlib import suppress

import bpy
import numpy as np

from ...errors import TerrainError
from ...pictures.images.color import Bytes, to_bytes
from ...pictures.images.write import png_bytes
from ...terrain.model.spec import Rect
from ...terrain.weights.channels import HOLES, near_holes
from ...terrain.weights.resample import resampled
from .. import state
from ..data import changes
from ..data.contents import Item
from ..ground.space import Matrix, frame_of
from ..handlers import Listeners
from . import pictures

# These keys of a group say whose weight it gives, and hold a checksum of its picture.
_TERRAIN, LAYER, _SHOWN = "terrain_splat_terrain", "terrain_splat_layer", "terrain_splat_shown"
_PICTURE, _MAPPING = "Weights", "To Picture"
_FRAME = "Applied Transforms"


def group_for(obj: bpy.types.Object, layer: Item) -> bpy.types.NodeTree:
    """Return the layer's node group, after making it or bringing it up to date."""
    # This comes first, so that rules that cannot be worked out leave nothing behind.
    state.weights_of(obj, state.spec_of(obj))
    group = next((each for each in _groups_of(obj) if each[LAYER] == layer.id), None)
    if group is None:
        group = _new_group(f"{obj.name} {layer.name} weight")
        group[_TERRAIN] = obj
        group[LAYER] = layer.id
    follow(obj)
    return group


def follow(obj: bpy.types.Object) -> None:
    """A removed layer has no weight anywhere, and no layer has any in a hole."""
    if not (groups := _groups_of(obj)):
        return
    spec = state.spec_of(obj)
    weights = state.weights_of(obj, spec)
    cut = state.paint_of(obj, HOLES.name)
    ground = ~near_holes(HOLES.read(resampled(cut, weights.shape))[0]) if cut.blocks else True
    frame = frame_of(obj)
    for group in groups:
        plane = np.where(ground, to_bytes(weights.to_dense([group[LAYER]])[..., 0]), np.uint8(0))
        shown = f"{zlib.crc32(plane.data)} {plane.shape} {spec.rect}"
        shown += "" if frame is None else f" {frame.tolist()}"
        if group.get(_SHOWN) != shown:
            _show(group, plane, spec.rect)
            if frame is not None or _FRAME in group.nodes:
                _set_frame(group, np.eye(4) if frame is None else frame)
            group[_SHOWN] = shown


def _follow_script(obj: bpy.types.Object) -> None:
    """With no window there is no timer, so each edit is followed at once. An export tells of any fault."""
    if bpy.app.background:
        with suppress(TerrainError):
            follow(obj)


def _renumber(obj: bpy.types.Object, new_ids: Mapping[int, int]) -> None:
    for group in _groups_of(obj):
        # No layer has the id -1, so a removed one does not come back as another.
        group[LAYER] = new_ids.get(group[LAYER], -1)


def _groups_of(obj: bpy.types.Object) -> list[bpy.types.NodeTree]:
    own = (group for group in bpy.data.node_groups if group.get(_TERRAIN) == obj and not group.library)
    return [group for group in own if _PICTURE in group.nodes and _MAPPING in group.nodes]


def _new_group(name: str) -> bpy.types.NodeTree:
    group = bpy.data.node_groups.new(name, "GeometryNodeTree")
    group.use_fake_user = True
    position = group.interface.new_socket("Position", in_out="INPUT", socket_type="NodeSocketVector")
    position.description = "In the terrain's own space"
    position.default_input = "POSITION"
    group.interface.new_socket("Weight", in_out="OUTPUT", socket_type="NodeSocketFloat")
    kinds = "NodeGroupInput", "ShaderNodeVectorMath", "GeometryNodeImageTexture", "NodeGroupOutput"
    first, mapping, picture, last = nodes = [group.nodes.new(kind) for kind in kinds]
    for number, node in enumerate(nodes):
        node.location.x = 280 * number
    mapping.name = _MAPPING
    mapping.operation = "MULTIPLY_ADD"
    picture.name = _PICTURE
    picture.extension = "EXTEND"
    group.links.new(first.outputs[0], mapping.inputs[0])
    group.links.new(mapping.outputs[0], picture.inputs["Vector"])
    group.links.new(picture.outputs["Color"], last.inputs[0])
    return group


def _set_frame(group: bpy.types.NodeTree, frame: Matrix) -> None:
    """The group is given positions in the mesh's coordinates, which an applied transform has changed."""
    if _FRAME not in group.nodes:
        matrix = group.nodes.new("FunctionNodeCombineMatrix")
        matrix.name = _FRAME
        matrix.location.y = -200
        moved = group.nodes.new("FunctionNodeTransformPoint")
        moved.location = 280, -300
        position = group.nodes[_MAPPING].inputs[0]
        group.links.new(position.links[0].from_socket, moved.inputs[0])
        group.links.new(matrix.outputs[0], moved.inputs[1])
        group.links.new(moved.outputs[0], position)
    for socket, value in zip(group.nodes[_FRAME].inputs, frame.T.ravel().tolist(), strict=True):
        socket.default_value = value


def _show(group: bpy.types.NodeTree, plane: Bytes, rect: Rect) -> None:
    """Put the weights in a new, packed picture, so that undo, autosave and copies of the group keep what they had."""
    data = png_bytes(plane)
    image = pictures.create("weight", np.zeros((1, 1, 4), np.uint8), srgb=False)
    image.pack(data=data, data_len=len(data))
    image.source = "FILE"
    image.buffers_free()
    group.nodes[_PICTURE].inputs["Image"].default_value = image
    # The outermost texels' centres lie on the rectangle's edges.
    size = np.array(plane.shape[::-1])
    scale = (size - 1) / size / (rect.width, rect.depth)
    factor, offset = group.nodes[_MAPPING].inputs[1:3]
    factor.default_value = (*scale, 0)
    offset.default_value = (*(0.5 / size - scale * rect[:2]), 0)
    pictures.remove_unused()


_LISTENERS = Listeners((changes.listeners, _follow_script), (changes.renumbering_listeners, _renumber))
register = _LISTENERS.add
unregister = _LISTENERS.remove
