"""The files that an object's shape is made from. Blender passes over a missing one, and the ground comes out flat."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import bpy

from ...errors import TerrainError


def check_modifier_inputs(obj: bpy.types.Object, harm: str = "the ground would ship in the wrong shape") -> None:
    """Refuse an object whose modifiers need a picture, cache or library that is missing."""
    seen = {obj}
    starts = {"its mesh": obj.data, "its instance": obj.instance_collection}
    if obj.parent and obj.parent.is_missing:
        starts["its parent"] = obj.parent
    starts |= {f"its modifier {modifier.name!r}": modifier for modifier in _running(obj)}
    if fault := fault_of(obj):
        raise TerrainError(f"is {fault}; restore it, or {harm}")
    for subject, start in starts.items():
        for item in _reached([start], seen, into_objects=True):
            if fault := fault_of(item):
                raise TerrainError(f"{subject} needs {fault}; restore it, or {harm}")


def read_by(obj: bpy.types.Object) -> Iterator[Any]:
    """Yield the nodes, objects and other data that the object's own Geometry Nodes read."""
    return _reached([each for each in obj.modifiers if each.type == "NODES"], set(), into_objects=False)


def _reached(waiting: list[Any], seen: set[Any], *, into_objects: bool) -> Iterator[Any]:
    while waiting:
        item = waiting.pop()
        if item is None or item in seen:
            continue
        seen.add(item)
        yield item
        if into_objects or not isinstance(item, bpy.types.Object):
            waiting.extend(_inputs(item))


def _running(obj: bpy.types.Object) -> list[bpy.types.Modifier]:
    return [modifier for modifier in obj.modifiers if modifier.show_viewport]


def fault_of(item: Any) -> str:
    """Say what is missing of the item, or nothing."""
    if isinstance(item, bpy.types.ID) and item.is_missing:
        return f"{item.name!r} from the library {bpy.path.abspath(item.library.filepath)}, which is missing"
    if not (filepath := _filepath(item)):
        return ""
    path = Path(bpy.path.abspath(filepath, library=item.id_data.library))
    is_picture = isinstance(item, bpy.types.Image)
    # The path of a sequence or of UDIM pictures names no one file.
    if not path.exists() and (not is_picture or item.source == "FILE"):
        return f"{path}, which is missing"
    return f"{path}, which Blender cannot read" if is_picture and not item.size[0] else ""


def _filepath(item: Any) -> str:
    """Return the path of the file that Blender reads for the item, if there is one."""
    if isinstance(item, bpy.types.Image):
        return "" if item.packed_file or item.is_dirty or item.source == "GENERATED" else item.filepath
    if isinstance(item, bpy.types.MultiresModifier):
        return item.filepath if item.is_external else ""
    if isinstance(item, bpy.types.MeshCacheModifier | bpy.types.CacheFile):
        return item.filepath
    if isinstance(item, bpy.types.NodeSocket) and item.bl_idname == "NodeSocketStringFilePath":
        return item.default_value
    return ""


def _inputs(item: Any) -> Iterator[Any]:
    if isinstance(item, bpy.types.Object):
        yield item.data
        yield item.instance_collection
        yield from _running(item)
    elif isinstance(item, bpy.types.Collection):
        yield from item.objects
        yield from item.children
    elif isinstance(item, bpy.types.ImageTexture):
        yield item.image
    elif isinstance(item, bpy.types.NodeTree):
        yield from _leading_to_output(item)
    elif not isinstance(item, bpy.types.ID):
        yield from _pointers(item)


def _pointers(struct: Any) -> Iterator[Any]:
    """Yield what a modifier, node or socket points at. Materials do not shape the ground."""
    names = [prop.identifier for prop in struct.bl_rna.properties if prop.type == "POINTER"]
    found = [getattr(struct, name) for name in names if name not in ("rna_type", "node", "parent")]
    if isinstance(struct, bpy.types.NodesModifier):
        # Before Blender 5.2 the inputs are custom properties.
        with suppress(TypeError):
            found += [value for value in struct.values() if isinstance(value, bpy.types.ID)]
    return (value for value in found if not isinstance(value, bpy.types.Material))


def _leading_to_output(tree: bpy.types.NodeTree) -> Iterator[Any]:
    """Yield the nodes that the tree's result depends on, and their inputs that no link feeds."""
    sources = defaultdict(list)
    for link in tree.links:
        if not link.is_muted:
            sources[link.to_socket].append(link.from_node)
    waiting = [node for node in tree.nodes if node.type == "GROUP_OUTPUT" and node.is_active_output]
    reached = set(waiting)
    while waiting:
        node = waiting.pop()
        if not node.mute:
            yield node
            yield from (socket for socket in node.inputs if socket not in sources)
        earlier = {source for socket in node.inputs for source in sources.get(socket, ())} - reached
        reached |= earlier
        waiting += earlier
