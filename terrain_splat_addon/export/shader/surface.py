"""The shader code that every engine shares, in GLSL."""

from .cascade import stages_function
from .features import Features
from .source import shader_file


def ground_functions() -> str:
    """Return what both vertices and pixels call."""
    return f"{shader_file('light.glsl')}\n{shader_file('ground.glsl')}"


def surface_functions(features: Features, *, far: bool, blend: str = "") -> str:
    """Return `tsShade` and all that it calls. `blend` is code that defines TS_BLEND."""
    layers = [] if far else [shader_file("blend.glsl"), blend, stages_function(features.stages)]
    return "\n".join([ground_functions(), *layers, shader_file("surface.glsl")])
