"""Which roads a level has. They are the road curves that its rules follow, and they move with it as children."""

from collections.abc import Iterator, Sequence

import bpy
import numpy as np

from ..data.contents import layers_of
from ..ground.space import blender_matrix, in_units
from ..levels.layout import Layout
from .outlines import is_deleted
from .settings import is_road


def followed_by(near: bpy.types.PropertyGroup) -> Iterator[bpy.types.Object]:
    """Yield the roads that one rule follows."""
    if is_road(near.object) and not is_deleted(near.object):
        yield near.object
    if near.collection:
        yield from filter(is_road, near.collection.all_objects.values())


def roads_of(terrains: Sequence[bpy.types.Object]) -> dict[bpy.types.Object, bool]:
    """Return the terrains' roads, each with whether it is filled. A rule that is switched off keeps its road."""
    roads: dict[bpy.types.Object, bool] = {}
    seen = set()
    for layer in (layer for terrain in terrains for layer in layers_of(terrain)):
        for position, rule in enumerate(layer.rules):
            is_skipped = position in layer.rules_off
            if (rule, is_skipped) not in seen:
                seen.add((rule, is_skipped))
                for curve in followed_by(rule.near):
                    # Such a rule was either baked into the paint here, or is another level's.
                    if not is_skipped or curve.parent in terrains:
                        roads[curve] = roads.get(curve, False) or rule.near.fill
    return roads


def attach(curve: bpy.types.Object, terrain: bpy.types.Object) -> None:
    """Make a curve move with the terrain, unless it moves with something else or moves the terrain."""
    above = terrain
    while above and above != curve:
        above = above.parent
    if not (curve.parent or above):
        curve.parent = terrain
        curve.matrix_parent_inverse = blender_matrix(terrain).inverted_safe()


def hand_over(layout: Layout, leaver: bpy.types.Object) -> None:
    """Give the roads that are children of a terrain to another member. They go to their place in the level."""
    others = [member for member in layout.members.values() if member != leaver]
    if not others:
        return
    heir = others[0]
    at_its_place = in_units(leaver, layout.placements[leaver].matrix_beside(layout.placements[heir]))
    change = np.array(blender_matrix(heir).inverted_safe()) @ at_its_place
    for curve in roads_of(others):
        if curve.parent == leaver and not curve.library:
            inverse = change @ np.array(curve.matrix_parent_inverse)
            curve.parent = heir
            curve.matrix_parent_inverse = inverse.T.tolist()
