"""Terrain-wide settings that the preview and the shipped shader both follow."""

from dataclasses import dataclass

from .schema import Checked, setting


@dataclass(frozen=True)
class Shading(Checked):
    height_blend: bool = setting(
        False, "Let each layer's height map shape its soft borders", label="Blend by Texture Height"
    )
    sharpness: float = setting(4.0, "Set how strongly the taller layer wins at a border", low=0, high=6)
    lod: str = setting(
        "gradient",
        "Choose the layers' mipmaps by their size on screen (gradient) or by the camera's distance",
        choices=("gradient", "distance"),
        label="Mipmap Choice",
    )
    lod_distance: float = setting(
        50.0,
        "Set the distance from the camera between one mipmap and the next",
        low=0.001,
        unit="metres",
        label="Mipmap Distance",
    )
    lod_max: float = setting(
        3.0, "Set the coarsest mipmap that distance may choose", low=0, high=12, label="Coarsest Mipmap"
    )
    transition: float = setting(
        8.0,
        "Set how crisply layers meet, with stones standing out of sand; 0 is a plain fade",
        low=0,
        high=12,
        label="Edge Sharpness",
    )
    anti_tiling: bool = setting(True, "Hide repeats by turning and shifting patches of each layer", label="Anti-Tiling")
    cliffs: str = setting(
        "baked",
        "Choose whether steep faces get their textures from the side (baked), so that they do not stretch",
        choices=("off", "baked"),
    )
    distant_detail: float = setting(
        0.5, "Mottle the ground, so that it keeps its character from afar", low=0, high=1, unit="factor"
    )
    macro_variation: bool = setting(
        False, "Darken and tint the ground in large, soft patches", label="Colour Variation"
    )
    macro_strength: float = setting(
        0.6, "Set how far the colour varies", low=0, high=1, unit="factor", label="Strength"
    )
    macro_size: float = setting(30.0, "Set the width of the largest patches", low=0.01, unit="metres", label="Size")
    macro_seed: int = setting(0, "Choose another number for other patches", low=0, high=1_000_000, label="Seed")

    @property
    def reads_heights(self) -> bool:
        """Whether the albedo array's alpha holds the layers' heights."""
        return self.height_blend or self.transition > 0
