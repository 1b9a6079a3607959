"""One ground material of a terrain."""

from dataclasses import dataclass

from ...base.limits import MAX_RULES
from ...errors import TerrainError
from ...pictures.images.source import ImageSource
from .rule import Rule
from .schema import Checked, setting

Color = tuple[float, float, float]

# "auto" is the alpha when the picture is also the layer's albedo or normal map, and else its grey value.
CHANNELS = ("auto", "red", "green", "blue", "alpha")


@dataclass(frozen=True)
class Layer(Checked):
    """Colours are in linear light. `id` is permanent, and is what paint refers to."""

    id: int
    name: str = setting("Layer", "The layer's name, unique within the terrain")
    albedo: ImageSource | None = setting(None, "Colour texture, in sRGB")
    color: Color = setting((0.2, 0.2, 0.2), "Flat colour of a layer with no albedo", low=0, high=1, unit="color")
    normal: ImageSource | None = setting(None, "Tangent-space normal map")
    normal_convention: str = setting(
        "auto",
        "Whether the normal map's green points up (OpenGL) or down (DirectX). Auto tells from its name and its slopes",
        choices=("opengl", "directx", "auto"),
    )
    height: ImageSource | None = setting(
        None, "Height texture, which shapes transitions and stands in for a missing normal map"
    )
    height_channel: str = setting("auto", "Channel of the height texture to read", choices=CHANNELS)
    roughness: ImageSource | None = setting(None, "Roughness texture")
    roughness_channel: str = setting("auto", "Channel of the roughness texture to read", choices=CHANNELS)
    invert_roughness: bool = setting(False, "The roughness texture holds gloss or smoothness: white is smooth")
    tile_size: float = setting(4.0, "Ground covered by one repeat of the textures", low=0.001, unit="metres")
    tint: Color = setting((1.0, 1.0, 1.0), "Multiplies the layer's colour", low=0, high=1, unit="color")
    normal_strength: float = setting(1.0, "Scales the normal map's tilt", low=0, high=4)
    roughness_scale: float = setting(1.0, "Multiplies the layer's roughness", low=0, high=4)
    height_offset: float = setting(0.0, "Raises or lowers the layer under height blending", low=-1, high=1)
    levelling: float = setting(
        1.0, "Under crisp transitions, how far the heights are spread over the full range", low=0, high=1, unit="factor"
    )
    angle: float = setting(0.0, "Turns the textures anticlockwise, seen from above", low=-360, high=360, unit="degrees")
    offset: tuple[float, float] = setting((0.0, 0.0), "Moves the textures right and up, in repeats", low=-1, high=1)
    brightness: float = setting(1.0, "Multiplies the colour", low=0, high=4)
    saturation: float = setting(1.0, "0 is grey, and 1 the colour as it is", low=0, high=2)
    contrast: float = setting(1.0, "Scales the differences from the layer's mean colour", low=0, high=2)
    anti_tiling: str = setting(
        "auto",
        "Turn and shift, only shift (ripples, strata), or tile plainly (paving). Auto tells from the pictures",
        choices=("turn", "shift", "off", "auto"),
        label="Anti-Tiling",
    )
    cliff: bool = setting(False, "Keep this layer first where a steep face is short of slots")
    from_above: bool = setting(
        False,
        "Keep the pictures laid from above on steep faces too, as an aerial photograph needs",
        label="Always From Above",
    )
    locked: bool = setting(False, "Keep brushes from changing this layer's weight")
    rule: Rule = setting(Rule(), "Where the layer appears without being painted")
    more_rules: tuple[Rule, ...] = setting((), "Other places where it appears", items=Rule)

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.rules) > MAX_RULES:
            raise TerrainError(f"a layer has at most {MAX_RULES} rules")

    @property
    def has_pictures(self) -> bool:
        return bool(self.albedo or self.normal or self.height or self.roughness)

    @property
    def rules(self) -> tuple[Rule, ...]:
        return self.rule, *self.more_rules
