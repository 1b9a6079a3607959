"""Terrain-wide settings that the preview and the shipped shader both follow."""

from dataclasses import dataclass

from .schema import Checked, setting


@dataclass(frozen=True)
class Shading(Checked):
    height_blend: bool = setting(
        False, "Let each layer's height texture shape its transitions. Costs no fetch", label="Blend by Texture Height"
    )
    sharpness: float = setting(4.0, "How strongly taller layers win a transition", low=0, high=6)
    lod: str = setting(
        "gradient",
        "Choose layer mips by screen gradients or by camera distance",
        choices=("gradient", "distance"),
        label="Layer LOD",
    )
    lod_distance: float = setting(
        50.0, "Camera distance per mip level under distance LOD", low=0.001, unit="metres", label="LOD Distance"
    )
    lod_max: float = setting(3.0, "Coarsest mip level under distance LOD", low=0, high=12, label="Coarsest Level")
    transition: float = setting(
        8.0, "How crisply layers meet, with stones standing out of sand. 0 is off. Costs no fetch", low=0, high=12
    )
    anti_tiling: bool = setting(
        True, "Hide repeats by turning and shifting patches of each layer. Costs no fetch", label="Anti-Tiling"
    )
    cliffs: str = setting(
        "baked",
        "Baked lays every layer from the side on steep faces, so that none smears. Costs no fetch",
        choices=("off", "baked"),
    )
    distant_detail: float = setting(
        0.5,
        "Mottle the ground, so that it keeps its character from afar. It lies in the map of painted colour",
        low=0,
        high=1,
        unit="factor",
    )
    macro_variation: bool = setting(
        False,
        "Darken and tint the ground in large, soft patches. It lies in the map of painted colour",
        label="Colour Variation",
    )
    macro_strength: float = setting(0.6, "How far the colour varies", low=0, high=1, unit="factor", label="Strength")
    macro_size: float = setting(30.0, "Width of the largest patches", low=0.01, unit="metres", label="Size")
    macro_seed: int = setting(0, "Each number gives other patches", low=0, high=1_000_000, label="Seed")

    @property
    def reads_heights(self) -> bool:
        """Whether the albedo array's alpha holds the layers' heights."""
        return self.height_blend or self.transition > 0
