"""Digest all that an export could read of a scene, far more quickly than reading its terrains.

It follows every property that Blender declares, from the scene down, so a new setting or a new kind of object is in it
without being listed. What is listed is the little that is left out.
"""

import contextlib
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import bpy
import numpy as np

from ...base.digest import digest_of
from ...errors import TerrainError
from ...pictures.images.source import file_stamp
from ...terrain.weights.channels import LAYERS, TINT
from ...terrain.weights.grid import BlockKey
from ..data import images, storage
from ..data.arrays import array_of
from ..ground.mesh import evaluated_object, is_evaluated

# These properties are the state of the interface, Blender's bookkeeping, and what the preview derives.
_IGNORED = frozenset(
    {"active_index", "active_layer", "active_layer_collection", "active_material_index", "active_stage", "cursor"}
    | {"export_folder", "is_active", "show_expanded", "tool_settings", "terrain_splat_preview", "terrain_splat_stamp"}
    | {"select", "select_control_point", "select_left_handle", "select_right_handle", "color_srgb"}
    | {"display", "image_settings"}
    | {"animation_data", "depsgraph", "original", "override_library", "preview", "rna_type", "tag"}
)
# Selection, and what follows from the faces.
_IGNORED_ATTRIBUTES = ".select", ".hide", ".uv_select", ".vs.", ".es.", ".corner_edge"
_NUMBERS = {"BOOLEAN": np.bool_, "INT": np.int32, "FLOAT": np.float32}


class SceneDigest(NamedTuple):
    # This digests all but the paint below. A change here may reach any terrain, as a shadow or a road does.
    shared: str
    # This has a digest of each block of layers and of tint, by member and channel. A change to one reaches only so far.
    paint: dict[bpy.types.Object, dict[str, dict[BlockKey, str]]]


def scene_digest(
    scene: bpy.types.Scene, members: Sequence[bpy.types.Object], left_out: Iterable[bpy.types.Object] = ()
) -> SceneDigest | None:
    """Return None while an object is being edited or sculpted, since Blender then holds its shape elsewhere.

    The caller must account for the objects that are `left_out`.
    """
    if any(obj.mode in ("EDIT", "SCULPT") for obj in scene.objects):
        return None
    bpy.context.evaluated_depsgraph_get()
    walk = _Walk(members, left_out)
    return SceneDigest(digest_of(walk.parts(scene)), walk.paint)


def mesh_digest(mesh: bpy.types.Mesh, materials: Iterable[bpy.types.Material | None]) -> str:
    """Digest a mesh's shape, and materials with all that they read."""
    return digest_of([*_mesh_parts(mesh), *_Walk([], ()).parts(*materials)])


class _Walk:
    def __init__(self, members: Sequence[bpy.types.Object], left_out: Iterable[bpy.types.Object]) -> None:
        self.paint: dict[bpy.types.Object, dict[str, dict[BlockKey, str]]] = {member: {} for member in members}
        terrains = filter(storage.is_terrain, bpy.data.objects)
        self._left_out = {*left_out, *(slot.material for obj in terrains for slot in obj.material_slots)}
        self._numbers: dict[object, int] = {}
        self._waiting: deque[Any] = deque()
        self._properties: dict[str, list[tuple[str, bpy.types.Property]]] = {}

    def parts(self, *starts: bpy.types.ID | None) -> Iterator[object]:
        yield bpy.app.version_string, [self._refer(start) for start in starts]
        while self._waiting:
            struct = self._waiting.popleft()
            if isinstance(struct, bpy.types.Mesh):
                yield from _mesh_parts(struct)
                yield self._plain([struct.shape_keys, *struct.materials])
            elif isinstance(struct, bpy.types.Image):
                yield from _image_parts(struct)
            else:
                yield from self._property_parts(struct)
            if isinstance(struct, bpy.types.ID | bpy.types.Modifier):
                yield self._custom_properties(struct)
            if isinstance(struct, bpy.types.Object):
                yield from _object_parts(struct)

    def _refer(self, struct: Any) -> int | None:
        """Return the number of a struct, which is walked once however often it is referred to."""
        if struct is None or (isinstance(struct, bpy.types.ID) and struct in self._left_out):
            return None
        key = struct.id_data, struct.bl_rna.identifier, struct.as_pointer()
        if key not in self._numbers:
            self._numbers[key] = len(self._numbers)
            self._waiting.append(struct)
        return self._numbers[key]

    def _properties_of(self, struct: Any) -> list[tuple[str, bpy.types.Property]]:
        """A read-only value follows from the others, unless it is a choice such as an attribute's domain."""
        kind = struct.bl_rna.identifier
        if kind not in self._properties:
            self._properties[kind] = [
                (name, prop)
                for name, prop in struct.bl_rna.properties.items()
                if name not in _IGNORED and not (prop.is_readonly and prop.type in _NUMBERS)
            ]
        return self._properties[kind]

    def _property_parts(self, struct: Any) -> Iterator[object]:
        values: list[object] = [struct.bl_rna.identifier]
        for name, prop in self._properties_of(struct):
            value = getattr(struct, name)
            if prop.type == "COLLECTION":
                yield from self._collection_parts(value)
            elif prop.type == "STRING" and prop.subtype == "FILE_PATH" and value:
                path = Path(bpy.path.abspath(value, library=struct.id_data.library))
                values.append((value, file_stamp(path)))
            else:
                values.append(value if isinstance(value, str | int | float) else self._plain(value))
        yield values

    def _collection_parts(self, items: Any) -> Iterator[object]:
        yield len(items)
        if len(items) > 100 and all(prop.type in _NUMBERS for _, prop in self._properties_of(items[0])):
            yield from _columns(items)
        else:
            yield [self._refer(item) for item in items]

    def _plain(self, value: Any) -> object:
        if value is None or isinstance(value, bpy.types.bpy_struct):
            return self._refer(value)
        if isinstance(value, str | bytes | int | float):
            return value
        if hasattr(value, "items"):
            return sorted((key, self._plain(item)) for key, item in value.items() if key not in _IGNORED)
        return [self._plain(item) for item in (sorted(value) if isinstance(value, set) else value)]

    def _custom_properties(self, struct: Any) -> object:
        found = {}
        # Only some kinds of modifier have them.
        with contextlib.suppress(TypeError):
            found = {key: value for key, value in struct.items() if key not in struct.bl_rna.properties}
        if struct in self.paint:
            found[storage.KEY] = data = found[storage.KEY].to_dict()
            for channel, group in (LAYERS, data), (TINT.name, data.get(TINT.name, {})):
                group.pop("revision", None)
                rows = group.pop("tiles", {})
                blocks = {(int(row), int(column)): rows[row][column] for row in rows for column in rows[row]}
                self.paint[struct][channel] = {key: digest_of([bytes(block)]) for key, block in blocks.items()}
        return self._plain(found)


def _columns(items: Any) -> Iterator[object]:
    """Yield each property of a collection of plain records as one array."""
    for name, prop in items[0].bl_rna.properties.items() if len(items) else ():
        if name in _IGNORED or prop.is_readonly:
            continue
        if prop.type in _NUMBERS:
            yield array_of(items, name, _NUMBERS[prop.type], prop.array_length or 1)
        else:
            yield [getattr(item, name) for item in items]


def _mesh_parts(mesh: bpy.types.Mesh) -> Iterator[object]:
    for attribute in sorted(mesh.attributes, key=lambda attribute: attribute.name):
        if not attribute.name.startswith(_IGNORED_ATTRIBUTES):
            yield attribute.name, attribute.domain, attribute.data_type, len(attribute.data)
            yield from _columns(attribute.data)
    yield array_of(mesh.polygons, "loop_start", np.int32)
    yield [(layer.name, layer.active_render) for layer in mesh.uv_layers], mesh.color_attributes.default_color_name
    if mesh.has_custom_normals:
        yield array_of(mesh.corner_normals, "vector", np.float32, 3)


def _object_parts(obj: bpy.types.Object) -> Iterator[object]:
    """Yield what Blender keeps out of its properties' reach, such as the shapes of Multires and of simulations."""
    yield obj.visible_get()
    if obj.type != "MESH":
        return
    if obj.vertex_groups:
        yield [[(member.group, member.weight) for member in vertex.groups] for vertex in obj.data.vertices]
    if obj.modifiers and (storage.is_terrain(obj) or is_evaluated(obj)):
        with evaluated_object(obj) as evaluated:
            yield from _mesh_parts(evaluated.data)


def _image_parts(image: bpy.types.Image) -> Iterator[object]:
    """Most of an image's properties would load its pixels."""
    yield image.name, image.filepath_raw, image.source, image.colorspace_settings.name, image.alpha_mode
    with contextlib.suppress(TerrainError):
        source = images.source_of(image)
        yield source.data or file_stamp(source.path)
