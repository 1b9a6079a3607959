"""The shaders of plants and props. They are the same in every export, and a loader defines what a material needs."""

from .native import to_hlsl
from .source import shader_file

_HEADER = "#version 300 es\n// TS_DEFINES\nprecision highp float;\n"
_UNIFORMS = """uniform highp vec4 ts_eye;
uniform highp vec4 ts_reach;
uniform mediump vec4 ts_look;
uniform mediump vec4 ts_baked_sun;
uniform mediump vec4 ts_color;
"""


def glsl_functions() -> str:
    """Return what both stages call, with its uniforms."""
    return _UNIFORMS + _functions()


def generic_shaders() -> dict[str, str]:
    return {name: f"{_HEADER}{glsl_functions()}\n{shader_file(name)}" for name in ("plants.vert", "plants.frag")}


def godot_shader() -> str:
    functions = f"{_UNIFORMS}{shader_file('engine_color.glsl')}\n{_functions()}"
    return shader_file("godot/plants.gdshader").replace("// TS_PLANT_FUNCTIONS", functions)


def unity_passes() -> str:
    functions = to_hlsl(f"{shader_file('engine_color.glsl')}\n{_functions()}")
    return shader_file("unity/plants.hlsl").replace("// TS_PLANT_FUNCTIONS", functions)


def _functions() -> str:
    return f"{shader_file('light.glsl')}\n{shader_file('plants.glsl')}"
