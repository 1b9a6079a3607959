"""Where the ground that ships would differ from what Blender renders: what is refused, and what is only noted."""

from collections.abc import Iterator

import bpy

from ...errors import TerrainError
from .instances import instances_of
from .mesh import evaluated_object
from .orientation import SIDEWAYS, is_sideways


def check_shape(obj: bpy.types.Object) -> None:
    if is_sideways(obj):
        raise TerrainError(f"it {SIDEWAYS}; apply the rotation and press Refit")
    for modifier in obj.modifiers:
        if modifier.show_render and not modifier.show_viewport:
            raise TerrainError(
                f"modifier {modifier.name!r} is off in the viewport but on for renders, so the ground has two shapes; "
                "turn it on in the viewport to ship it, or off for renders to leave it out"
            )


def shape_notes(obj: bpy.types.Object) -> Iterator[str]:
    if any(modifier.type == "NODES" for modifier in obj.modifiers):
        with evaluated_object(obj) as evaluated:
            count = sum(not instance.is_ground for instance in instances_of(evaluated))
        if count:
            yield f"{count} instances of Geometry Nodes, such as plants or rocks, are not part of the ground"
    render = bpy.context.scene.render
    for modifier in obj.modifiers:
        if modifier.show_viewport and modifier.show_render and modifier.type in ("SUBSURF", "MULTIRES"):
            level = min(modifier.levels, render.simplify_subdivision) if render.use_simplify else modifier.levels
            if level < modifier.render_levels:
                yield (
                    f"modifier {modifier.name!r} ships at the viewport's subdivision level {level}, "
                    f"not at its render level {modifier.render_levels}"
                )
