"""The shaders in GLSL ES 3.00."""

from dataclasses import replace

from ...solver.variants import Variant
from ...terrain.model.stage import uv_map_names
from ..control.variant_table import uv_transform_of
from ..maps.map import Sampler
from .features import Features
from .source import shader_file, vector
from .surface import ground_functions, surface_functions
from .table import laying_row, look_values

_HEADER = "#version 300 es\n// Written by Terrain Splat. SPDX-License-Identifier: MIT\n"
# terrain.json lists the values of these uniforms.
_COMMON = """precision highp float;
precision highp int;
uniform highp vec4 ts_tile_rect;
uniform highp vec4 ts_terrain_rect;
uniform highp vec4 ts_control;
uniform highp vec4 ts_shading;
"""


def vertex_functions(features: Features, *, locations: bool = True) -> str:
    """Return all of a vertex shader that comes before its own inputs and `main`."""
    lines = [features.defines(far=False), "#define TS_VERTEX_STAGE 1", _COMMON]
    for number in range(features.mesh_uv_maps):
        lines.append(f"layout(location = {3 + number}) " * locations + f"in vec2 a_uv{number};")
    numbers = range(len(uv_map_names(features.stages)))
    lines += [f"out vec2 v_uv{number};" for number in numbers]
    lines.append("#define TS_PASS_UV_MAPS" + "".join(f" v_uv{number} = a_uv{number};" for number in numbers))
    lines.append(features.kind_data(lambda number: f"a_uv{number}"))
    # Each stage declares both kinds of map, since ground.glsl has the functions of both.
    lines += _declarations(features, far=False, only_ground=True)
    return "\n".join([*lines, ground_functions(), features.kind_code[0], shader_file("varyings.glsl")])


def vertex_shader(features: Features) -> str:
    return f"{_HEADER}{vertex_functions(features)}\n{shader_file('terrain.vert')}"


def _declarations(features: Features, *, far: bool, only_ground: bool = False) -> list[str]:
    def declared(sampler: Sampler) -> str:
        read = f"texture({sampler.uniform}, uv)"
        return f"uniform mediump sampler2D {sampler.uniform};\n#define {sampler.macro}(uv) {read}"

    samplers = features.ground_maps if only_ground else features.samplers_of(far=far)
    vertex_light = "#define TS_READ_VERTEX_LIGHT(uv) textureLod(ts_light_map, uv, 0.0).rg"
    return [*(declared(each) for each in samplers if each.macro), vertex_light]


def fragment_functions(features: Features, *, far: bool = False, blend: str = "", table: str | None = None) -> str:
    """Return all of a fragment shader that comes before its light.

    `blend` is code that defines TS_BLEND as another function like `tsBlendAt`. `table` replaces the TS_LAYER_ macros.
    """
    count = len(uv_map_names(features.stages))
    maps = [f"v_uv{number}" for number in range(count)] + ["vec2(0.0)"] * (8 - count)
    pairs = ", ".join(f"vec4({first}, {second})" for first, second in zip(maps[::2], maps[1::2], strict=True))
    lines = [features.defines(far=far), "#define TS_VERTEX_STAGE 0", _COMMON]
    lines += [f"in highp vec2 {name};" for name in maps[:count]]
    lines += [f"#define TS_UV_MAP_VARYINGS {pairs}", *_declarations(features, far=far)]
    if not far:
        lines += [features.table.macros if table is None else table, shader_file("bindings.glsl")]
    blend += features.kind_code[1]
    return "\n".join([*lines, surface_functions(features, far=far, blend=blend), shader_file("varyings.glsl")])


def fragment_shader(features: Features, blend: str = "", table: str | None = None) -> str:
    return f"{_HEADER}{fragment_functions(features, blend=blend, table=table)}\n{shader_file('terrain.frag')}"


def far_fragment_shader(features: Features) -> str:
    """It reads the colour map in place of the layers, and goes with the same vertex shader."""
    return f"{_HEADER}{fragment_functions(features, far=True)}\n{shader_file('terrain.frag')}"


def classic_fragment_shader(features: Features) -> str:
    """It reads every layer at every pixel. Each layer's look is a constant, and only cliffs pay for three views."""
    # It has no variants, so each layer lies in its first way.
    plain = tuple(sorted(dict(reversed(features.layings)).items()))
    if features.shading.cliffs == "off":
        features = replace(features, layers=tuple(replace(layer, cliff=False) for layer in features.layers))
    if not plain and any(layer.cliff for layer in features.layers):
        # A tilt from the side needs the way in which layings turn tilts to the ground.
        plain = tuple((n, uv_transform_of(layer, Variant(layer.id, 0, 0))) for n, layer in enumerate(features.layers))
    features = replace(features, layings=plain)
    looks = ", ".join(vector(look_values(layer)[half : half + 4]) for layer in features.layers for half in (0, 4))
    table = (
        f"const highp vec4 tsLooks[2 * TS_LAYER_COUNT] = vec4[]({looks});\n"
        "#define TS_LAYER_TINT_REPEATS(layer) tsLooks[2 * layer]\n#define TS_LAYER_LOOK(layer) tsLooks[2 * layer + 1]\n"
    )
    if plain:
        laid = {layer: laying_row(layer, laying) for layer, laying in plain}
        rows = ", ".join(vector(laid.get(number, (0, 0, 0, 0))) for number in range(len(features.layers)))
        table += f"const highp vec4 tsLayings[TS_LAYER_COUNT] = vec4[]({rows});\n"
        table += "#define TS_LAYING(index) tsLayings[index]\n"
    steps = []
    for number, layer in enumerate(features.layers):
        if number % 4 == 0:
            steps.append(f"TS_READ_MAP({number // 4}.0)")
        if layer.id >= 0:
            read = "tsSampleThreeViews" if layer.cliff else "tsSampleFlat"
            steps.append(f"TS_ADD({read}, {number}.0, {'xyzw'[number % 4]})")
    return fragment_shader(features, f"#define TS_EVERY_LAYER {' '.join(steps)}\n{shader_file('classic.glsl')}", table)
