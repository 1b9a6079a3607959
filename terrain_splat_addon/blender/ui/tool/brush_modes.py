"""What each of the tool's brushes paints on."""

import bpy

from ....errors import TerrainError
from ....terrain.brushes import effects
from ....terrain.brushes.channel_canvas import color_goal, wetness_goal
from ....terrain.brushes.settings import Brush
from ....terrain.brushes.stroke import smoothing
from ....terrain.ground.surface import Surface
from ...data.contents import layers_of
from ...layers import edit
from ...paint.painting import CanvasOf, hole_canvas, layer_canvas, plant_canvas, tint_canvas
from ..base import Context, active_layer
from ..operators.scatter import chosen_scatter


def canvases_for(context: Context, mode: str, surface: Surface, brush: Brush, under: str | None) -> CanvasOf:
    """`mode` is the chosen brush, or what a modifier key makes of it. `under` is the layer where the stroke starts."""
    obj = context.object
    settings = context.workspace.terrain_splat_brush
    erases = mode == "ERASE"
    if settings.mode == "HOLE":
        return lambda terrain, ground: hole_canvas(terrain, ground, cut=mode == "HOLE")
    if settings.mode == "PLANTS":
        scatter = chosen_scatter(context)
        way = {"ERASE": "remove", "SMOOTH": "reset"}.get(mode, "add")
        return lambda terrain, ground: plant_canvas(terrain, ground, scatter, way)
    if settings.mode == "TINT":
        goal = color_goal((1, 1, 1) if erases else settings.color)
    elif settings.mode == "WET":
        goal = wetness_goal(0 if erases else settings.wetness)
    else:
        effect = _effect(obj, settings.replaced, mode, surface, brush, under)
        return lambda terrain, ground: layer_canvas(terrain, ground, effect)
    return lambda terrain, ground: tint_canvas(terrain, ground, goal, brush if mode == "SMOOTH" else None)


def _effect(
    obj: bpy.types.Object, replaced: str, mode: str, surface: Surface, brush: Brush, under: str | None
) -> effects.Effect:
    active = active_layer(obj).id
    if mode == "REPLACE":
        name = replaced or under
        old = None if name is None else layers_of(obj)[edit.position_of(obj, name)].id
        if old is None or (old == active and not replaced):
            raise TerrainError("start the stroke on the layer to replace, or choose that layer in the Paint panel")
        return effects.Replace(old, active)
    plain: dict[str, effects.Effect] = {
        "ERASE": effects.Erase(),
        "SMOOTH": smoothing(surface, brush),
        "SHARPEN": effects.Sharpen(),
    }
    return plain.get(mode, effects.Paint(active, brush.target))
