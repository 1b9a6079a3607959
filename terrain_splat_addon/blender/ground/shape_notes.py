"""Where the ground that ships differs from what Blender shows or renders."""

from collections.abc import Iterator

import bpy

from .mesh import has_instances
from .orientation import SIDEWAYS, is_sideways


def shape_notes(obj: bpy.types.Object) -> Iterator[str]:
    scene = bpy.context.scene
    if is_sideways(obj):
        yield f"the terrain {SIDEWAYS}; apply the rotation and press Refit"
    if has_instances(obj):
        yield "instances made by Geometry Nodes are left out; add a Realize Instances node to ship them"
    units, unit = scene.unit_settings, scene.unit_settings.scale_length
    if units.system != "NONE" and unit != 1:
        yield (
            f"the scene's unit scale of {unit:.6g} is not applied: what Blender shows as 1 m ships as "
            f"{1 / unit:.6g} m. Set the unit scale to 1, and scale the terrain by {unit:.6g}"
        )
    for modifier in obj.modifiers:
        if modifier.show_render and not modifier.show_viewport:
            yield f"modifier {modifier.name!r} is off in the viewport, so the ground ships without it"
        elif modifier.show_render and modifier.type in ("SUBSURF", "MULTIRES"):
            level = modifier.levels
            if scene.render.use_simplify:
                level = min(level, scene.render.simplify_subdivision)
            if level < modifier.render_levels:
                yield (
                    f"modifier {modifier.name!r} ships at the viewport's subdivision level {level}, "
                    f"not at its render level {modifier.render_levels}"
                )
