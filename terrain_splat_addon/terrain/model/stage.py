"""A texture stage: one step of the cascade that runs after the layer blend."""

from dataclasses import dataclass

from ...errors import TerrainError
from ...pictures.images.source import ImageSource
from .schema import Checked, setting, suggestion

ARGUMENTS = ("texture", "previous", "vertex_color", "constant")
OPERATIONS = (
    "select",
    "select_second",
    "modulate",
    "modulate_2x",
    "modulate_4x",
    "add",
    "add_signed",
    "add_smooth",
    "subtract",
    "blend_texture_alpha",
    "blend_vertex_alpha",
    "blend_constant_alpha",
    "blend_previous_alpha",
)


@dataclass(frozen=True)
class Stage(Checked):
    """Operations work in linear light. Coordinates follow Blender's UVs: v runs up the picture."""

    name: str = setting("Stage", "Give the stage a name that no other stage of the terrain has")
    enabled: bool = setting(True, "Apply this stage to the ground")
    texture: ImageSource | None = setting(None, "Choose the texture that this stage lays over the ground")
    color_space: str = setting(
        "srgb",
        "Choose sRGB for colours, or linear for data such as a detail map, where 50% grey is 0.5",
        choices=("srgb", "linear"),
    )
    first: str = setting("texture", "Choose the first input of both operations", choices=ARGUMENTS, label="First Input")
    second: str = setting(
        "previous", "Choose the second input of both operations", choices=ARGUMENTS, label="Second Input"
    )
    color_operation: str = setting("modulate", "Choose how the colours of the two inputs are mixed", choices=OPERATIONS)
    alpha_operation: str = setting(
        "select_second", "Choose how the alphas of the two inputs are mixed", choices=OPERATIONS
    )
    constant: tuple[float, float, float, float] = setting(
        (1.0, 1.0, 1.0, 1.0), "Set the colour of an input that is Constant", low=0, high=1, unit="color"
    )
    coordinates: str = setting(
        "terrain",
        "Map the texture once over the terrain, by world X and Y in metres, by a UV map, or like an earlier stage",
        choices=("terrain", "world", "uv", "stage"),
    )
    uv_map: str = setting("", "Choose the UV map to use", label="UV Map")
    source_stage: str = setting(
        "", "Choose the earlier stage whose coordinates, with their scale and offset, this one starts from"
    )
    scale: tuple[float, float] = setting((1.0, 1.0), "Multiply the coordinates by this")
    offset: tuple[float, float] = setting((0.0, 0.0), "Add this to the coordinates after the scale")
    filter: str = setting(
        "linear", "Choose between smooth filtering with mipmaps and the nearest pixel", choices=("linear", "nearest")
    )
    wrap: str = setting(
        "repeat", "Choose what shows beyond the edges of the texture", choices=("repeat", "clamp", "mirror")
    )

    def _reads(self, argument: str, blend: str) -> bool:
        for operation in self.color_operation, self.alpha_operation:
            used = {"select": (self.first,), "select_second": (self.second,)}.get(operation, (self.first, self.second))
            if argument in used or operation == blend:
                return True
        return False

    @property
    def reads_texture(self) -> bool:
        """Whether the stage costs a fetch."""
        return self._reads("texture", "blend_texture_alpha")

    @property
    def reads_vertex_color(self) -> bool:
        return self._reads("vertex_color", "blend_vertex_alpha")


def uv_map_names(stages: tuple[Stage, ...]) -> list[str]:
    """Return the UV maps that the shader reads, in the order of its inputs."""
    return list(dict.fromkeys(stage.uv_map for stage in stages if stage.reads_texture and stage.coordinates == "uv"))


# The settings of each usual kind of stage. The user adds the texture.
PRESETS: dict[str, dict[str, object]] = {
    "macro": {"color_space": "linear", "color_operation": "modulate_2x", "wrap": "clamp"},
    "detail": {"color_space": "linear", "color_operation": "modulate_2x", "coordinates": "world", "scale": (2.0, 2.0)},
    "lightmap": {"coordinates": "uv", "uv_map": "Lightmap", "wrap": "clamp"},
    "vertex_tint": {"first": "vertex_color"},
    "second_scale": {
        "color_operation": "blend_constant_alpha",
        "constant": (1.0, 1.0, 1.0, 0.3),
        "coordinates": "world",
        "scale": (0.037, 0.037),
    },
}


def preset_table(preset: str | None) -> dict[str, object]:
    if preset is None:
        return {}
    if preset not in tuple(PRESETS):
        raise TerrainError(f"there is no preset {preset!r}; {suggestion(str(preset), PRESETS)}")
    return {"name": preset, **PRESETS[preset]}
