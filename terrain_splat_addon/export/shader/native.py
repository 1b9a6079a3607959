"""The part of the shader that Unity and Godot share, in GLSL, and its translation to HLSL."""

import re

from ..maps.map import Sampler
from . import surface
from .features import Features
from .source import shader_file

_HLSL_NAMES = {
    "mix": "lerp",
    "dFdx": "ddx",
    "dFdy": "ddy",
    "inversesqrt": "rsqrt",
    "uintBitsToFloat": "asfloat",
    "floatBitsToUint": "asuint",
}


def read_macro(sampler: Sampler, fetch: str) -> str:
    return f"#define {sampler.macro}(uv) {f'tsToLinear({fetch})' if sampler.srgb else fetch}"


def defines(features: Features, far: bool, uv_input: str) -> str:
    """`uv_input` and a number name the vertex input that holds a pair of UV maps."""
    data = features.kind_data(lambda number: f"{uv_input}{number // 2}.{'zw' if number % 2 else 'xy'}")
    return f"{features.defines(far=far)}{data}\n{features.table.macros}"


def surface_functions(features: Features, far: bool) -> str:
    functions = surface.surface_functions(features, far=far, blend="".join(features.kind_code))
    return f"{shader_file('engine_color.glsl')}\n{functions}"


def to_hlsl(glsl: str) -> str:
    """Our GLSL keeps to what differs from HLSL only in its names."""

    def typed(match: re.Match[str]) -> str:
        precision, integer, size = match.groups("")
        return ("int" if integer else "half" if precision == "mediump" else "float") + size

    hlsl = re.sub(r"\b(?:(highp|mediump) )?(?:float|(i)?vec([234]))\b", typed, glsl)
    return re.sub(rf"\b({'|'.join(_HLSL_NAMES)})(?=\()", lambda match: _HLSL_NAMES[match[1]], hlsl)
