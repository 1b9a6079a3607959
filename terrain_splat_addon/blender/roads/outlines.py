"""Read the curves, meshes and collections that rules follow."""

import zlib
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from typing import Any

import bpy
import numpy as np

from ...base.limits import MAX_SEGMENTS
from ...errors import TerrainError, naming
from ...terrain.model.rule import Near
from ...terrain.rules.fields import Ruled
from ...terrain.rules.outline import Outline, from_mesh, from_paths, joined
from ..data import storage
from ..data.contents import layers_of
from ..ground.mesh import array_of, evaluated_object, is_evaluated, read_shape, shape_fingerprint, world_matrix
from ..ground.space import blender_matrix, in_metres, metres_per_unit
from .splines import Matrix, Spline, read_splines, traced

_WITH_FACES = ("MESH", "FONT", "SURFACE")
_REMEDY = "choose a curve, a mesh or a collection, or switch Near off. The paint is kept"


class Guides:
    """An outline keeps its identity for as long as what it was made from stays the same."""

    def __init__(self) -> None:
        self._known: dict[object, Outline] = {}
        self._used: dict[object, Outline] = {}

    def outlines(self, terrain: bpy.types.Object, ruled: Sequence[Ruled]) -> dict[Near, Outline]:
        found, self._used = {}, {}
        items = {item.id: item for item in layers_of(terrain)}
        for layer, rules in ruled:
            for rule, stored in zip(layer.rules, items[layer.id].rules, strict=True):
                if rule.near.enabled and rule in rules:
                    with naming(f"layer {layer.name!r}"):
                        found[rule.near] = self._outline(stored.near)
        self._known = self._used
        return found

    def _outline(self, near: bpy.types.PropertyGroup) -> Outline:
        if not near.object and not near.collection:
            raise TerrainError(f"its rule has nothing to be near, or that was deleted; {_REMEDY}")
        parts: list[Outline] = []
        for target in filter(None, (near.object, near.collection)):
            # Deleting in the viewport only unlinks what a setting still points at.
            if target.is_missing or (target == near.object and not target.users_collection):
                raise TerrainError(f"its rule follows {target.name!r}, which was deleted; undo that, or {_REMEDY}")
            members = [target] if target == near.object else target.all_objects.values()
            own = [part for member in members for part in self._parts(member, np.eye(4), near.fill)]
            if not any(map(len, own)):
                raise TerrainError(f"its rule follows {target.name!r}, which has no curve or mesh to follow; {_REMEDY}")
            parts += own
        if (count := sum(map(len, parts))) > MAX_SEGMENTS:
            raise TerrainError(f"what its rule follows has {count} edges in outline; the limit is {MAX_SEGMENTS}")
        return self._remembered(tuple(parts), joined, parts)

    def _parts(self, obj: bpy.types.Object, placing: Matrix, fill: bool) -> Iterator[Outline]:
        """`placing` is that of the collection instance that holds the object."""
        if storage.is_terrain(obj) or not (obj.type in ("CURVE", *_WITH_FACES) or obj.instance_collection):
            return
        # Evaluating a disabled object takes a stand-in, which is slow.
        with nullcontext(obj) if _is_plain_and_disabled(obj) else evaluated_object(obj) as evaluated:
            matrix = placing @ _world(obj)
            if obj.type == "CURVE":
                splines = read_splines(evaluated)
                yield self._remembered((splines, matrix.tobytes(), fill), _of_curve, splines, matrix, fill)
            elif obj.type in _WITH_FACES:
                yield self._of_object(obj, evaluated, matrix, fill)
        if obj.instance_type == "COLLECTION" and obj.instance_collection:
            matrix[:3, 3] -= matrix[:3, :3] @ obj.instance_collection.instance_offset
            # The members' own matrices are in metres already.
            matrix[:3, :3] /= metres_per_unit()
            for member in obj.instance_collection.all_objects.values():
                yield from self._parts(member, matrix, fill)

    def _of_object(self, obj: bpy.types.Object, evaluated: bpy.types.Object, matrix: Matrix, fill: bool) -> Outline:
        mesh = evaluated.to_mesh()
        try:
            if not mesh or not mesh.vertices:
                return self._remembered(None, Outline)
            shape = shape_fingerprint(obj, mesh) if mesh.polygons else _positions_checksum(mesh)
            key = shape, len(mesh.edges), matrix.tobytes(), fill
            return self._remembered(key, _of_mesh, obj, mesh, matrix, fill)
        finally:
            evaluated.to_mesh_clear()

    def _remembered(self, key: object, make: Any, *arguments: object) -> Outline:
        if key not in self._used:
            self._used[key] = self._known[key] if key in self._known else make(*arguments)
        return self._used[key]


def _is_plain_and_disabled(obj: bpy.types.Object) -> bool:
    shaped = obj.modifiers or obj.constraints or getattr(obj.data, "shape_keys", None) or obj.parent_type != "OBJECT"
    return not shaped and obj.type in ("CURVE", "MESH", "EMPTY") and not is_evaluated(obj)


def _world(obj: bpy.types.Object) -> Matrix:
    if not _is_plain_and_disabled(obj):
        return world_matrix(obj)
    return in_metres(obj, blender_matrix(obj))


def _positions_checksum(mesh: bpy.types.Mesh) -> int:
    return zlib.crc32(array_of(mesh.vertices, "co", np.float32, 3).data)


def _of_curve(splines: Sequence[Spline], matrix: Matrix, fill: bool) -> Outline:
    paths = list(zip(splines, traced(splines, matrix), strict=True))
    return from_paths(
        [path for spline, path in paths if len(path) and not spline.cyclic],
        [path for spline, path in paths if len(path) and spline.cyclic],
        fill,
    )


def _of_mesh(obj: bpy.types.Object, mesh: bpy.types.Mesh, matrix: Matrix, fill: bool) -> Outline:
    positions = array_of(mesh.vertices, "co", np.float32, 3)
    points = np.ones(positions.shape, np.float32)
    points[:, :2] = positions @ matrix[:2, :3].T + matrix[:2, 3]
    triangles = read_shape(obj, mesh).triangles if mesh.polygons else np.empty((0, 3), np.int32)
    loose = array_of(mesh.edges, "vertices", np.int32, 2)[array_of(mesh.edges, "is_loose", bool)]
    return from_mesh(points, triangles, loose, fill)
