"""Which terrains make up a level, and where each lies.

Each terrain stores its own place, and nothing else lists them. So deleting, copying, moving and undoing need no notice:
the layout is worked out from the objects as they are. That evaluates nothing, so drawing may ask for it.
"""

import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

import bpy
import mathutils
import numpy as np

from ...terrain.level.fit import TerrainTransform, Vector
from ...terrain.level.membership import StoredPlacement, faults
from ...terrain.level.place import AROUND, HERE, GridPosition, LevelPlace
from ..data import storage
from ..data.contents import layers_of
from ..ground.space import blender_matrix, in_metres, in_units

_KEY = "level"
# This has the terrains of one level, by the scenes that hold them.
_Scenes: TypeAlias = dict[bpy.types.Scene, set[bpy.types.Object]]


@dataclass(frozen=True, eq=False)
class Layout:
    """It refers to objects, so it must not be kept."""

    # The identity is empty for a terrain on its own.
    identity: str
    # The members are listed row by row, under their (row, column).
    members: dict[GridPosition, bpy.types.Object]
    # These terrains were joined but no longer fit, each for the given reason. Each acts as a terrain on its own.
    astray: list[tuple[bpy.types.Object, str]]
    placements: dict[bpy.types.Object, StoredPlacement]
    # This is the scene that holds the most of its terrains. A terrain on its own may be in none.
    scene: bpy.types.Scene | None

    @property
    def name(self) -> str:
        first = next(iter(self.members.values() or self.placements))
        return record_of(first)["name"] if self.identity else first.name

    def seen_from(self, obj: bpy.types.Object) -> dict[GridPosition, bpy.types.Object]:
        """Return every member, by the step that leads to it."""
        row, column = self.placements[obj].step
        return {(step[0] - row, step[1] - column): member for step, member in self.members.items()}

    def around(self, obj: bpy.types.Object) -> dict[GridPosition, bpy.types.Object]:
        """Return a member and its neighbours."""
        return {step: member for step, member in self.seen_from(obj).items() if step == HERE or step in AROUND}

    def shift(self, obj: bpy.types.Object, other: bpy.types.Object) -> Vector:
        """Return what to add to a point in the other's object space to have it in that of `obj`."""
        return self.placements[other].offset - self.placements[obj].offset

    def place(self, obj: bpy.types.Object) -> LevelPlace:
        placement = self.placements[obj]
        (row, column) = placement.step
        (rows, columns) = placement.transform.shape
        x, y, z = (placement.offset * placement.transform.scale).tolist()
        first_texel = (row * (rows - 1), column * (columns - 1))
        neighbours = frozenset(self.around(obj)) - {HERE}
        return LevelPlace(self.name, self.identity, column, row, first_texel, (x, y, z), neighbours)


def record_of(obj: bpy.types.Object) -> Any:
    """Return what the terrain stores of its level, or None."""
    return obj[storage.KEY].get(_KEY) if storage.is_terrain(obj) else None


def write_record(obj: bpy.types.Object, identity: str, name: str, placement: StoredPlacement) -> None:
    before = record_of(obj)
    # What else the level remembers, such as its export's folder, outlasts a new member.
    kept = before.to_dict() if before and before["identity"] == identity else {}
    obj[storage.KEY][_KEY] = kept | {
        "identity": identity,
        "name": name,
        "step": list(placement.step),
        "corner": list(map(float, placement.corner)),
        "lift": float(placement.lift),
        # These two tell the terrain from its copies.
        "placement": list(placement.transform.placement),
        "terrain": obj.name,
    }
    obj.update_tag(refresh={"OBJECT"})


def erase_record(obj: bpy.types.Object) -> None:
    obj[storage.KEY].pop(_KEY, None)
    obj.update_tag(refresh={"OBJECT"})


def transform_of(obj: bpy.types.Object) -> TerrainTransform:
    placement = tuple(in_metres(obj, blender_matrix(obj)).ravel().tolist())
    return TerrainTransform(obj.name, storage.rect_of(obj), storage.shape_of(obj), placement)


def set_matrix(obj: bpy.types.Object, matrix: Vector) -> None:
    above = blender_matrix(obj.parent) @ obj.matrix_parent_inverse if obj.parent else np.eye(4)
    obj.matrix_basis = mathutils.Matrix(np.linalg.pinv(np.array(above)) @ in_units(obj, matrix))


def _placement_of(obj: bpy.types.Object) -> StoredPlacement:
    record = record_of(obj)
    transform = transform_of(obj)
    unmoved = tuple(record["placement"]) == transform.placement
    return StoredPlacement(transform, tuple(record["step"]), tuple(record["corner"]), record["lift"], unmoved)


def _seniority(obj: bpy.types.Object) -> tuple[bool, int]:
    """Sorts a terrain before its copies, which have new names and are younger."""
    return record_of(obj)["terrain"] != obj.name, obj.session_uid


def _layout(identity: str, scenes: _Scenes) -> Layout:
    objects = sorted({obj for objects in scenes.values() for obj in objects}, key=_seniority)
    placements = {obj: _placement_of(obj) for obj in objects}
    found = list(zip(objects, faults(tuple(placements.values())), strict=True))
    members = {placements[obj].step: obj for obj, fault in found if not fault}
    astray = [(obj, fault) for obj, fault in found if fault]
    scene = max(scenes, key=lambda scene: (len(scenes[scene]), scene == bpy.context.scene))
    return Layout(identity, dict(sorted(members.items())), astray, placements, scene)


def _joined() -> Iterator[tuple[str, _Scenes]]:
    """Yield each level's identity and terrains. Scenes that share a terrain hold one level.

    Scene > Full Copy gives terrains that store their originals' identity, and so they get one that is derived from it.
    """
    stored: dict[str, _Scenes] = {}
    for scene in bpy.data.scenes:
        for obj in scene.objects:
            if storage.KEY in obj and (record := record_of(obj)):
                stored.setdefault(record["identity"], {}).setdefault(scene, set()).add(obj)
    for identity, scenes in stored.items():
        groups: list[_Scenes] = []
        for scene, objects in scenes.items():
            merged = {scene: objects}
            for group in [group for group in groups if any(objects & others for others in group.values())]:
                groups.remove(group)
                merged |= group
            groups.append(merged)
        if len(groups) > 1:
            groups.sort(key=lambda group: min(_seniority(obj) for objects in group.values() for obj in objects))
        yield identity, groups[0]
        for copy in groups[1:]:
            yield uuid.uuid5(uuid.NAMESPACE_OID, identity + min(scene.name_full for scene in copy)).hex, copy


def scene_of(obj: bpy.types.Object) -> bpy.types.Scene | None:
    """Return the current scene if the terrain is in that, or else its first."""
    scene = bpy.context.scene
    return scene if scene.objects.get(obj.name) == obj else next(iter(obj.users_scene), None)


def levels(scene: bpy.types.Scene | None = None) -> list[Layout]:
    """Return the levels that have a terrain in the scene, which is the current one by default."""
    return [_layout(identity, scenes) for identity, scenes in _joined() if (scene or bpy.context.scene) in scenes]


def claimed_by(obj: bpy.types.Object) -> Layout | None:
    """Return the level that the terrain was joined to, whether or not it still fits."""
    for identity, scenes in _joined() if record_of(obj) else ():
        if any(obj in objects for objects in scenes.values()):
            return _layout(identity, scenes)
    return None


def store_identities() -> None:
    """Call this before a save. In a reopened file, only what is stored tells a level or a member from its copy."""
    layouts = [_layout(*level) for level in _joined()]
    places = {layout.identity: {placement.step for placement in layout.placements.values()} for layout in layouts}
    for layout in layouts:
        for obj in (obj for obj in layout.placements if not obj.library):
            record = record_of(obj)
            record["terrain"] = obj.name if obj in layout.members.values() else ""
            # Terrains that were only moved to another scene have left their places free, and may come back.
            if places[layout.identity] & places[record["identity"]]:
                record["identity"] = layout.identity


def layout_of(obj: bpy.types.Object) -> Layout | None:
    """Return the level that the terrain is a member of."""
    layout = claimed_by(obj)
    return layout if layout and obj in layout.members.values() else None


def level_of(obj: bpy.types.Object) -> Layout:
    """Return the terrain's level. A terrain on its own is a level of one, whose space is its object space."""
    if layout := layout_of(obj):
        return layout
    return Layout("", {HERE: obj}, [], {obj: StoredPlacement.first(transform_of(obj))}, scene_of(obj))


def level_members_of(obj: bpy.types.Object) -> list[bpy.types.Object]:
    return list(level_of(obj).members.values())


def astray_notes(obj: bpy.types.Object) -> list[str]:
    """Return what a user should know of the terrains that have dropped out of this one's level, itself among them."""
    if not (layout := claimed_by(obj)):
        return []
    if fault := dict(layout.astray).get(obj):
        return [f"{fault}, so it acts as a terrain on its own and not as part of level {layout.name!r}"]
    missed = [fault for other, fault in layout.astray if layout.placements[other].step not in layout.members]
    return [f"level {layout.name!r} has a gap: {fault}" for fault in missed]


def layer_ids_for(obj: bpy.types.Object, other: bpy.types.Object) -> dict[int, int]:
    """Map the ids of the other's layers to those of the same names on `obj`. One library makes them the same."""
    ids = {layer.name: layer.id for layer in layers_of(obj)}
    return {layer.id: ids[layer.name] for layer in layers_of(other) if layer.name in ids}
