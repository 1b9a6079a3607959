"""The scene's sun lamp and world, in the terms of the baked light."""

import math
from typing import Any

import bpy
import numpy as np

from ...errors import TerrainError
from ...terrain.model.light import Sun

# The engines drop the baked shadow when their sun stands further than this from the baked one.
_SAME_SUN_DEGREES = 3


def sun_lamp(scene: bpy.types.Scene | None) -> bpy.types.Object | None:
    """Return the scene's strongest sun lamp that renders."""
    lamps = [obj for obj in (scene.objects if scene else ()) if is_sun_lamp(obj) and not obj.hide_render]
    return max(lamps, key=lambda lamp: max(lamp_light(lamp)), default=None)


def is_sun_lamp(obj: bpy.types.Object) -> bool:
    return bool(obj.type == "LIGHT" and obj.data.type == "SUN")


def toward(lamp: bpy.types.Object) -> np.ndarray:
    """Return the unit vector toward the lamp's sun."""
    return np.array(lamp.matrix_world.col[2].xyz.normalized())


def lamp_light(lamp: bpy.types.Object) -> np.ndarray:
    """Return the colour that the lamp gives white ground that faces it. Blender 4.5 added the last two settings."""
    data = lamp.data
    warmth = data.temperature_color if getattr(data, "use_temperature", False) else 1
    return np.multiply(data.color, warmth) * data.energy * 2 ** getattr(data, "exposure", 0) / math.pi


def stands_at(lamp: bpy.types.Object, sun: Sun) -> bool:
    return bool(toward(lamp) @ sun.vector > math.cos(math.radians(_SAME_SUN_DEGREES)))


def sky_light(world: bpy.types.World | None) -> tuple[float, ...] | None:
    """Return the colour of a world that is one plain colour."""
    output = world.node_tree.get_output_node("EEVEE") if world and world.node_tree else None
    links = output.inputs["Surface"].links if output else ()
    if not links or links[0].from_node.type != "BACKGROUND":
        return None
    color, strength = (links[0].from_node.inputs[name] for name in ("Color", "Strength"))
    if color.is_linked or strength.is_linked:
        return None
    return tuple(max(channel * strength.default_value, 0) for channel in color.default_value[:3])


def sun_settings(lamp: bpy.types.Object, world: bpy.types.World | None) -> dict[str, Any]:
    """Return the keys of a recipe's `sun` that match the lamp, and the world if that is plain."""
    x, y, z = toward(lamp).tolist()
    if z < -1e-6:
        raise TerrainError(f"lamp {lamp.name!r} shines from below the horizon; turn it to point at the ground")
    light = lamp_light(lamp).clip(0)
    settings = {
        "direction": math.degrees(math.atan2(x, y)) % 360,
        "elevation": math.degrees(math.asin(min(max(z, 0), 1))),
        "color": (light / (light.max() or 1)).tolist(),
        "strength": float(light.max()),
    }
    return settings | {"sky_color": sky} if (sky := sky_light(world)) else settings
