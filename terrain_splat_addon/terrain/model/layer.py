"""One ground material of a terrain."""

from dataclasses import dataclass

from ...base.limits import MAX_RULES
from ...errors import TerrainError
from ...pictures.images.aspect import aspect_of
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
    name: str = setting("Layer", "Give the layer a name that no other layer of the terrain has")
    albedo: ImageSource | None = setting(None, "Choose the layer's base colour texture, in sRGB")
    color: Color = setting(
        (0.2, 0.2, 0.2),
        "Set the flat colour that the layer has while it has no albedo texture",
        low=0,
        high=1,
        unit="color",
    )
    normal: ImageSource | None = setting(None, "Choose the layer's normal map, in tangent space", label="Normal Map")
    normal_convention: str = setting(
        "auto",
        "Choose whether the normal map's green points up (OpenGL) or down (DirectX). Auto finds it out",
        choices=("opengl", "directx", "auto"),
        label="Normal Format",
    )
    height: ImageSource | None = setting(
        None,
        "Choose the layer's height map, which shapes its borders and stands in for a missing normal map",
        label="Height Map",
    )
    height_channel: str = setting("auto", "Choose the channel of the height map to read", choices=CHANNELS)
    roughness: ImageSource | None = setting(None, "Choose the layer's roughness map", label="Roughness Map")
    roughness_channel: str = setting("auto", "Choose the channel of the roughness map to read", choices=CHANNELS)
    invert_roughness: bool = setting(False, "Read the roughness map as gloss or smoothness, where white is smooth")
    tile_size: float = setting(
        4.0, "Set how many metres wide one repeat of the textures is on the ground", low=0.001, unit="metres"
    )
    tint: Color = setting((1.0, 1.0, 1.0), "Multiply the layer's colour by this one", low=0, high=1, unit="color")
    normal_strength: float = setting(1.0, "Deepen or flatten the bumps of the normal map", low=0, high=4)
    roughness_scale: float = setting(
        1.0, "Multiply the layer's roughness. Lower values are glossier", label="Roughness", low=0, high=4
    )
    height_offset: float = setting(0.0, "Raise or sink the layer where it meets another", low=-1, high=1)
    levelling: float = setting(
        1.0,
        "Stretch a faint height map toward the full range, so that it shapes the layer's borders",
        low=0,
        high=1,
        unit="factor",
        label="Height Contrast",
    )
    angle: float = setting(
        0.0, "Turn the textures anticlockwise, seen from above", low=-360, high=360, unit="degrees", label="Rotation"
    )
    offset: tuple[float, float] = setting((0.0, 0.0), "Move the textures right and up, in repeats", low=-1, high=1)
    brightness: float = setting(1.0, "Make the layer lighter or darker", low=0, high=4)
    saturation: float = setting(1.0, "Make the layer greyer or more colourful; 1 leaves it as it is", low=0, high=2)
    contrast: float = setting(
        1.0, "Make the layer's light and dark spots stronger or weaker; 1 leaves them as they are", low=0, high=2
    )
    anti_tiling: str = setting(
        "auto",
        "Choose how repeats are hidden: turn patches, only shift them (ripples), or not at all (paving)",
        choices=("turn", "shift", "off", "auto"),
        label="Anti-Tiling",
    )
    cliff: bool = setting(
        False, "Keep this layer where more layers overlap on a steep face than a pixel can show", label="Cliff Priority"
    )
    from_above: bool = setting(
        False,
        "Project the textures from above on steep faces too, as an aerial photograph needs",
        label="Always From Above",
    )
    locked: bool = setting(False, "Keep brushes from changing where this layer lies")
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
    def aspect(self) -> float:
        """A repeat's width over its depth, which are those of the layer's first picture."""
        first = self.albedo or self.normal or self.height or self.roughness
        return aspect_of(first) if first else 1.0

    @property
    def rules(self) -> tuple[Rule, ...]:
        return self.rule, *self.more_rules
