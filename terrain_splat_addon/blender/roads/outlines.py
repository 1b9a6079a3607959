"""Read the curves, meshes and collections that rules follow."""

import zlib
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from typing import Any, NamedTuple

import bpy
import numpy as np

from ...base.limits import MAX_SEGMENTS
from ...errors import TerrainError, naming
from ...terrain.model.layer import Layer
from ...terrain.model.road import Road
from ...terrain.model.rule import Near, Rule
from ...terrain.roads.line import CentreLine, centre_lines, outline_of
from ...terrain.rules.fields import Ruled
from ...terrain.rules.outline import Outline, from_mesh, joined
from ..data import storage
from ..data.arrays import array_of
from ..data.contents import layers_of
from ..ground.mesh import evaluated_object, is_evaluated, read_shape, shape_fingerprint, world_matrix
from ..ground.space import blender_matrix, in_metres, metres_per_unit
from .settings import half_width_of, is_road, read_road
from .splines import CURVE_TYPES, Matrix, Spline, lies_on_ground, read_splines, traced

_WITH_FACES = ("MESH", "FONT", "SURFACE")
_REMEDY = "choose a curve, a mesh or a collection, or switch Near off. The paint is kept"


class Curve(NamedTuple):
    """All that a curve object's centre lines are made from. It is equal for as long as they are."""

    splines: tuple[Spline, ...]
    matrix: bytes
    half_width: float
    road: Road
    fill: bool

    @classmethod
    def of(cls, obj: bpy.types.Object, half_width: float, fill: bool, placing: Matrix | None = None) -> "Curve":
        """`placing` is that of the collection instance that holds the object."""
        matrix = _world(obj) if placing is None else placing @ _world(obj)
        with _evaluated(obj) as evaluated:
            splines = read_splines(evaluated)
        road = read_road(obj, matrix) if is_road(obj) else Road()
        if lies_on_ground(obj):
            road = replace(road, follow_ground=True)
        return cls(splines, matrix.tobytes(), half_width, road, fill)

    def lines(self) -> list[CentreLine]:
        paths = traced(self.splines, np.frombuffer(self.matrix).reshape(4, 4))
        return centre_lines(paths, self.half_width, self.road, self.fill)


class Guides:
    """An outline keeps its identity for as long as what it was made from stays the same."""

    def __init__(self) -> None:
        self._known: dict[object, Outline] = {}
        self._used: dict[object, Outline] = {}

    def outlines(self, terrain: bpy.types.Object, ruled: Sequence[Ruled]) -> dict[Near, Outline]:
        found = {}
        self._used = {}
        for layer, rule, stored in _near_rules(terrain, ruled):
            with naming(f"layer {layer.name!r}"):
                found[rule.near] = self._outline(stored, rule.near)
        self._known = self._used
        return found

    def _outline(self, stored: bpy.types.PropertyGroup, near: Near) -> Outline:
        if not stored.object and not stored.collection:
            raise TerrainError(f"its rule has nothing to be near, or that was deleted; {_REMEDY}")
        parts: list[Outline] = []
        for target in filter(None, (stored.object, stored.collection)):
            if target.is_missing or (target == stored.object and is_deleted(target)):
                raise TerrainError(f"its rule follows {target.name!r}, which was deleted; undo that, or {_REMEDY}")
            own = [self._part(obj, placing, near) for obj, placing in _placed(target)]
            if not any(map(len, own)):
                raise TerrainError(f"its rule follows {target.name!r}, which has no curve or mesh to follow; {_REMEDY}")
            parts += own
        if (count := sum(map(len, parts))) > MAX_SEGMENTS:
            raise TerrainError(f"what its rule follows has {count} edges in outline; the limit is {MAX_SEGMENTS}")
        return self._remembered(tuple(parts), joined, parts)

    def _part(self, obj: bpy.types.Object, placing: Matrix, near: Near) -> Outline:
        if obj.type in CURVE_TYPES:
            curve = _followed_curve(obj, placing, near)
            return self._remembered((curve, near.distance), lambda: outline_of(curve.lines(), near.fill, near.distance))
        matrix = placing @ _world(obj)
        with _evaluated(obj) as evaluated:
            mesh = evaluated.to_mesh()
            try:
                if not mesh or not mesh.vertices:
                    return self._remembered(None, Outline)
                shape = shape_fingerprint(obj, mesh) if mesh.polygons else _positions_checksum(mesh)
                key = shape, len(mesh.edges), matrix.tobytes(), near.fill
                return self._remembered(key, _of_mesh, obj, mesh, matrix, near.fill)
            finally:
                evaluated.to_mesh_clear()

    def _remembered(self, key: object, make: Any, *arguments: object) -> Outline:
        if key not in self._used:
            self._used[key] = self._known[key] if key in self._known else make(*arguments)
        return self._used[key]


def laid_lines(terrain: bpy.types.Object, layers: Sequence[Layer]) -> tuple[CentreLine, ...]:
    """Return the centre line of each curve that a rule lays a layer along, in the order of the layers and rules."""
    ruled = [(layer, tuple(rule for rule in layer.rules if rule.active)) for layer in layers]
    return tuple(
        replace(line, layer=layer.id, rule=rule)
        for layer, rule, stored in _near_rules(terrain, ruled)
        for target in filter(None, (stored.object, stored.collection))
        for obj, placing in _placed(target)
        if obj.type in CURVE_TYPES
        for line in _followed_curve(obj, placing, rule.near).lines()
    )


def is_deleted(obj: bpy.types.Object) -> bool:
    """Deleting in the viewport only unlinks what a setting still points at."""
    return not obj.users_collection


def _near_rules(
    terrain: bpy.types.Object, ruled: Sequence[Ruled]
) -> Iterator[tuple[Layer, Rule, bpy.types.PropertyGroup]]:
    items = {item.id: item for item in layers_of(terrain)}
    for layer, rules in ruled:
        for rule, stored in zip(layer.rules, items[layer.id].rules, strict=True):
            if rule.near.enabled and rule in rules:
                yield layer, rule, stored.near


def _followed_curve(obj: bpy.types.Object, placing: Matrix, near: Near) -> Curve:
    half_width = half_width_of(obj) if near.road_width and is_road(obj) else near.distance
    return Curve.of(obj, half_width, near.fill, placing)


def _placed(target: bpy.types.ID, placing: Matrix | None = None) -> Iterator[tuple[bpy.types.Object, Matrix]]:
    """Yield the curves and meshes of an object or a collection, each with the matrix of the instance that holds it."""
    placing = np.eye(4) if placing is None else placing
    for obj in [target] if isinstance(target, bpy.types.Object) else target.all_objects.values():
        if storage.is_terrain(obj):
            continue
        if obj.type in (*CURVE_TYPES, *_WITH_FACES):
            yield obj, placing
        if obj.instance_type == "COLLECTION" and obj.instance_collection:
            matrix = placing @ _world(obj)
            matrix[:3, 3] -= matrix[:3, :3] @ obj.instance_collection.instance_offset
            # The members' own matrices are in metres already.
            matrix[:3, :3] /= metres_per_unit()
            yield from _placed(obj.instance_collection, matrix)


def _evaluated(obj: bpy.types.Object) -> AbstractContextManager[bpy.types.Object]:
    """Evaluating a disabled object takes a stand-in, which is slow."""
    return nullcontext(obj) if _is_plain_and_disabled(obj) else evaluated_object(obj)


def _is_plain_and_disabled(obj: bpy.types.Object) -> bool:
    shaped = obj.modifiers or obj.constraints or getattr(obj.data, "shape_keys", None) or obj.parent_type != "OBJECT"
    return not shaped and obj.type in (*CURVE_TYPES, "MESH", "EMPTY") and not is_evaluated(obj)


def _world(obj: bpy.types.Object) -> Matrix:
    if not _is_plain_and_disabled(obj):
        return world_matrix(obj)
    return in_metres(obj, blender_matrix(obj))


def _positions_checksum(mesh: bpy.types.Mesh) -> int:
    return zlib.crc32(array_of(mesh.vertices, "co", np.float32, 3).data)


def _of_mesh(obj: bpy.types.Object, mesh: bpy.types.Mesh, matrix: Matrix, fill: bool) -> Outline:
    positions = array_of(mesh.vertices, "co", np.float32, 3)
    points = np.ones(positions.shape, np.float32)
    points[:, :2] = positions @ matrix[:2, :3].T + matrix[:2, 3]
    triangles = read_shape(obj, mesh).triangles if mesh.polygons else np.empty((0, 3), np.int32)
    loose = array_of(mesh.edges, "vertices", np.int32, 2)[array_of(mesh.edges, "is_loose", bool)]
    return from_mesh(points, triangles, loose, fill)
