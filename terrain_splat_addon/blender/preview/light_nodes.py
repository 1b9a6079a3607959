"""The share of Blender's own lighting that the baked light leaves."""

from typing import Any

import bpy

from ...pictures.images.color import luminance
from ...terrain.caves.weights import BOUNCED_LIGHT
from ...terrain.model.light import Light, Sun
from ...views.preview.baked_pictures import LightPicture
from ..light import lamps
from .expressions import Graph, Term
from .values import texel_values

LIGHT = "light"
# As in shaders/light.glsl: a sun with no baked shadow still does not reach ground that sees next to no sky.
_SUN_PER_SKY = 8


def light_share(graph: Graph, t: Term, height: Term, normal: Term) -> Term:
    """Return the light that ships, over the light that EEVEE gives. `height` is in metres of the level's space.

    EEVEE cannot dim the sky's light apart from the sun's, so the whole surface is dimmed by as much.
    """
    at = t.times_plus(graph.vector_setting("light scale"), graph.vector_setting("light offset"))
    shares, ceiling = graph.picture(LIGHT, at, "Linear")
    sky, sun, cave_sky = shares.split()
    has_caves, cave_height = graph.vector_setting("light caves").split(2)
    inside = (ceiling + cave_height).apply("GREATER_THAN", height) * has_caves
    sun = sun * (1 - inside * (1 - (cave_sky * _SUN_PER_SKY).clamped()))
    sky = sky.toward(cave_sky, inside)

    from_sky, from_sun = graph.vector_setting("light amounts").split(2)
    is_baked, is_cast = graph.vector_setting("light shadows").split(2)
    sun = (sky * _SUN_PER_SKY).clamped().toward(sun, is_baked)
    direct = normal.dot(graph.vector_setting("light direction")).apply("MAXIMUM", 0) * from_sun
    sky = sky + (1 - sky) * inside * BOUNCED_LIGHT
    shipped = from_sky.times_plus(sky, direct * sun)
    # Where the lamp casts a shadow of its own, the baked one must not darken the ground again.
    drawn = direct.times_plus(1 - is_cast * (1 - sun), from_sky)
    share = shipped / drawn.apply("MAXIMUM", 1e-6)
    # Cycles traces all this light itself. Only it gives this output a value.
    is_cycles = graph.source("ShaderNodeNewGeometry", "Random Per Island").apply("GREATER_THAN", 0)
    return share.apply("MAXIMUM", is_cycles)


def light_values(light: Light, picture: LightPicture, scene: bpy.types.Scene | None) -> dict[str, Any]:
    sun = light.sun
    lamp = lamps.sun_lamp(scene)
    if scene and lamp:
        direction = lamps.toward(lamp).tolist()
        sunlight = lamps.lamp_light(lamp).tolist()
        skylight = lamps.sky_light(scene.world) or sun.sky_color
        shadows = sun.enabled and lamps.stands_at(lamp, sun), lamp.data.use_shadow and scene.eevee.use_shadows
    else:
        direction = sun.vector
        # With no sun at all, the studio's light is all sky.
        sunlight = sun.light if sun.enabled else (0, 0, 0)
        skylight = sun.sky_color if sun.enabled else Sun.sky_color
        shadows = sun.enabled, False
    return {
        **texel_values(LIGHT, picture.pixels.shape),
        "light caves": (picture.cave_height is not None, picture.cave_height or 0),
        "light amounts": (max(luminance(skylight), 1e-3), max(luminance(sunlight), 0)),
        "light shadows": shadows,
        "light direction": direction,
    }
