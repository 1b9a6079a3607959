"""The light that is baked into the ground."""

import math
from dataclasses import dataclass

from .layer import Color
from .schema import Checked, setting


@dataclass(frozen=True)
class Sun(Checked):
    """Colours are linear. A colour of 1 shows ground that faces the sun, or lies under open sky, in its own colour."""

    enabled: bool = setting(
        False, "Bake the shadow of a sun, and light the engine's scene with that sun", label="Bake Sun Shadow"
    )
    direction: float = setting(
        180.0, "Set where the sun stands, clockwise from north, which is +Y", low=-360, high=360, unit="degrees"
    )
    elevation: float = setting(45.0, "Set how high the sun stands above the horizon", low=0, high=90, unit="degrees")
    color: Color = setting((1.0, 1.0, 1.0), "Set the colour of the sunlight", low=0, high=1, unit="color")
    strength: float = setting(
        1.0, "Set the strength of the sunlight. At 1, ground that faces the sun shows its own colour", low=0, high=100
    )
    sky_color: Color = setting(
        (0.25, 0.25, 0.25), "Set the ambient light that comes from the open sky", low=0, high=100, unit="color"
    )

    @property
    def vector(self) -> tuple[float, float, float]:
        """The unit vector toward the sun, in the world."""
        direction = math.radians(self.direction)
        elevation = math.radians(self.elevation)
        level = math.cos(elevation)
        return level * math.sin(direction), level * math.cos(direction), math.sin(elevation)

    @property
    def light(self) -> Color:
        red, green, blue = (self.strength * channel for channel in self.color)
        return red, green, blue


@dataclass(frozen=True)
class Light(Checked):
    occlusion: bool = setting(
        True, "Darken gullies, caves and the feet of cliffs, which see less of the sky", label="Bake Ambient Occlusion"
    )
    sun: Sun = setting(Sun(), "The sun whose shadow is baked")

    @property
    def is_baked(self) -> bool:
        return self.occlusion or self.sun.enabled
