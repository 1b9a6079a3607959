"""Join terrains as a level, and take them out of it."""

import itertools
import uuid
from collections.abc import Sequence

import bpy

from ...errors import TerrainError, naming
from ...terrain.level.fit import arranged
from ...terrain.level.membership import StoredPlacement
from ...terrain.level.place import HERE
from ..data import changes, storage
from ..ground import separated_floors
from ..library import linking
from ..library.references import library_of
from ..light.settings import agree_on_light
from ..roads import flattening, owners
from . import layout as layouts
from .cracks import cracks
from .layout import Layout, layout_of, transform_of
from .paint import mend_borders


def join(
    objects: Sequence[bpy.types.Object],
    name: str | None = None,
    options: linking.Options = linking.KEEP_GROUND,
    *,
    touching: bool = True,
) -> list[str]:
    """Make them one level with one library, and return notes. A member brings its whole level, and the first stays.

    Unless they must be `touching`, terrains may lie anywhere on the level's grid, as islands do.
    """
    terrains = _with_their_levels(objects)
    existing = next(filter(None, map(layout_of, terrains)), None)
    members = existing.members if existing else {HERE: terrains[0]}
    transforms = {obj: transform_of(obj) for obj in terrains}
    added = [obj for obj in terrains if obj not in members.values()]
    with naming("the terrains do not line up"):
        placed = {step: transforms[obj] for step, obj in members.items()}
        grid = arranged(placed, [transforms[obj] for obj in added], touching=touching)
        steps = {transform: step for step, transform in grid.items()}
        joined = {steps[transforms[obj]]: obj for obj in (*members.values(), *added)}
    name = _checked_name(name, existing, terrains)
    first = next(iter(members.values()))
    reference = existing.placements[first] if existing else StoredPlacement.first(transforms[first])

    with flattening.switched_off(terrains), naming("the terrains do not line up"):
        for fault in cracks(joined, added):
            raise TerrainError(fault)
    notes = linking.share(list(joined.values()), f"{name} Layers", options)
    notes += agree_on_light(list(joined.values()))
    identity = existing.identity if existing else uuid.uuid4().hex
    for step, obj in joined.items():
        lift = reference.lift + reference.transform.way_to(transforms[obj])[2]
        layouts.write_record(
            obj, identity, name, StoredPlacement(transforms[obj], step, reference.corner, lift, unmoved=True)
        )
    _settle(first)
    # The level's roads now shape the new members too.
    bpy.context.view_layer.update()
    separated_floors.put_back()
    return notes


def _with_their_levels(objects: Sequence[bpy.types.Object]) -> list[bpy.types.Object]:
    for obj in objects:
        storage.check_terrain(obj)
    if len(set(objects)) < 2:
        raise TerrainError("a level needs two or more different terrains")
    bpy.context.view_layer.update()
    members = [member for layout in map(layout_of, objects) if layout for member in layout.members.values()]
    terrains = list(dict.fromkeys([*objects, *members]))
    scenes = set(objects[0].users_scene)
    for obj in terrains:
        storage.check_editable(obj)
        scenes &= set(obj.users_scene)
        if not scenes:
            raise TerrainError(f"terrain {obj.name!r} is not in the same scene as the others")
        if not transform_of(obj).scale.all():
            raise TerrainError(f"terrain {obj.name!r} is scaled to nothing")
    return terrains


def _checked_name(name: str | None, existing: Layout | None, terrains: Sequence[bpy.types.Object]) -> str:
    others = [
        level for level in layouts.levels(layouts.scene_of(terrains[0])) if set(level.members.values()) - {*terrains}
    ]
    taken = {level.name for level in others}
    if name is None:
        numbered = (f"Level {number}" if number > 1 else "Level" for number in itertools.count(1))
        return existing.name if existing else next(name for name in numbered if name not in taken)
    if not name.strip():
        raise TerrainError("a level needs a name")
    if name.strip() in taken:
        raise TerrainError(f"there is a level named {name.strip()!r} already")
    return name.strip()


def _settle(obj: bpy.types.Object) -> None:
    if layout := layout_of(obj):
        mend_borders(layout)
        for member in layout.members.values():
            changes.announce(member)


def _joined_level(obj: bpy.types.Object) -> Layout:
    storage.check_editable(obj)
    if (layout := layouts.claimed_by(obj)) is None:
        raise TerrainError(f"terrain {obj.name!r} is not part of a level")
    return layout


def rename(obj: bpy.types.Object, name: str) -> None:
    layout = _joined_level(obj)
    name = _checked_name(name, layout, list(layout.placements))
    for member in layout.placements:
        layouts.record_of(member)["name"] = name
        member.update_tag(refresh={"OBJECT"})


def leave(obj: bpy.types.Object) -> None:
    """The terrain keeps its paint and its library."""
    layout = _joined_level(obj)
    affected = layout.around(obj).values()
    owners.hand_over(layout, obj)
    layouts.erase_record(obj)
    for other in {obj, *affected}:
        changes.announce(other)


def can_put_back(layout: Layout, obj: bpy.types.Object) -> bool:
    """Tell whether the terrain is astray, its place is free, and its transform is all that is wrong."""
    placement = layout.placements[obj]
    if placement.step in layout.members or not layout.members:
        return False
    own = placement.transform
    model = layout.placements[next(iter(layout.members.values()))].transform
    apart = abs(own.rect.width - model.rect.width), abs(own.rect.depth - model.rect.depth)
    return own.shape == model.shape and max(apart * model.scale[:2]) <= model.tolerance


def put_back(obj: bpy.types.Object) -> None:
    """Move, turn and scale a terrain that is astray to its place."""
    layout = _joined_level(obj)
    if not can_put_back(layout, obj):
        raise TerrainError(f"terrain {obj.name!r} has no free place in level {layout.name!r} that it fits")
    layouts.set_matrix(
        obj, layout.placements[obj].matrix_beside(layout.placements[next(iter(layout.members.values()))])
    )
    _settle(obj)


def library_notes(layout: Layout, obj: bpy.types.Object) -> list[str]:
    strangers = [other.name for other in layout.around(obj).values() if library_of(other) != library_of(obj)]
    return [f"{name!r} has another layer library; join the terrains again to share one" for name in strangers[:1]]
