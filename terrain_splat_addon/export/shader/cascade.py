"""The stages' arithmetic, written once for numpy arrays and for shader source."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from ...terrain.model.stage import Stage, uv_map_names
from .source import vector

_PLAIN: dict[str, Callable[[Any, Any], Any]] = {
    "select": lambda a, b: a,
    "select_second": lambda a, b: b,
    "modulate": lambda a, b: a * b,
    "modulate_2x": lambda a, b: a * b * 2.0,
    "modulate_4x": lambda a, b: a * b * 4.0,
    "add": lambda a, b: a + b,
    "add_signed": lambda a, b: a + b - 0.5,
    "add_smooth": lambda a, b: a + b - a * b,
    "subtract": lambda a, b: a - b,
}
_BLENDS = {
    "blend_texture_alpha": "texture",
    "blend_vertex_alpha": "vertex_color",
    "blend_constant_alpha": "constant",
    "blend_previous_alpha": "previous",
}


def combine(stage: Stage, colors: Mapping[str, Any], alphas: Mapping[str, Any]) -> tuple[Any, Any]:
    """Return the stage's colour and alpha before clamping, from those of each argument."""

    def apply(operation: str, values: Mapping[str, Any]) -> Any:
        first, second = values[stage.first], values[stage.second]
        if operation in _BLENDS:
            return second + (first - second) * alphas[_BLENDS[operation]]
        return _PLAIN[operation](first, second)

    return apply(stage.color_operation, colors), apply(stage.alpha_operation, alphas)


@dataclass(frozen=True)
class _Code:
    """This is shader source for an expression. Arithmetic on it gives longer source."""

    text: str

    def __str__(self) -> str:
        return self.text

    def __add__(self, other: object) -> "_Code":
        return _Code(f"({self} + {other})")

    def __sub__(self, other: object) -> "_Code":
        return _Code(f"({self} - {other})")

    def __mul__(self, other: object) -> "_Code":
        return _Code(f"{self} * {other}")


def stages_function(stages: tuple[Stage, ...]) -> str:
    """`tsStages`, which takes one more coordinate a UV map and reads stage N's texture by TS_READ_STAGE_N(uv)."""
    uv_maps = uv_map_names(stages)
    inputs = "".join(f", highp vec2 uv{number}" for number in range(len(uv_maps)))
    lines = [
        "// Coordinates come with v running up the picture, whose first row is its top.",
        "mediump vec3 tsStages(mediump vec3 albedo, highp vec2 terrain, highp vec2 world, "
        f"mediump vec4 vertexColor{inputs}) {{",
        "    mediump vec4 previous = vec4(albedo, 1.0);",
    ]
    for number, stage in enumerate(stages):
        names = {
            "texture": f"texel{number}",
            "previous": "previous",
            "vertex_color": "vertexColor",
            "constant": vector(stage.constant),
        }
        if stage.reads_texture:
            source = f"uv{uv_maps.index(stage.uv_map)}" if stage.coordinates == "uv" else stage.coordinates
            scale, offset = (stage.scale[0], -stage.scale[1]), (stage.offset[0], 1 - stage.offset[1])
            at = f"{source} * {vector(scale)} + {vector(offset)}"
            lines.append(f"    mediump vec4 texel{number} = TS_READ_STAGE_{number}({at});")
        colors, alphas = ({key: _Code(f"{name}.{part}") for key, name in names.items()} for part in ("rgb", "a"))
        color, alpha = combine(stage, colors, alphas)
        lines.append(f"    previous = clamp(vec4({color}, {alpha}), 0.0, 1.0);")
    return "\n".join([*lines, "    return previous.rgb;", "}", ""])
