"""Compile a Unity shader's passes to SPIR-V, and draw with them in real OpenGL."""

import base64
import re
import shutil
import subprocess
from pathlib import Path

import moderngl
import numpy as np

from terrain_splat_addon.pictures.codecs.formats import Texture, format_named
from terrain_splat_addon.pictures.codecs.ktx2 import ktx2_bytes
from tests.native.cases import CAMERA, SIZE
from tests.support import gl, require

# Between Blender's axes and Unity's, either way.
SWAP = np.eye(4)[[0, 2, 1, 3]]
_FORMATS = {"R8": "r8", "RG16": "rg8", "RGBA32": "rgba8", "ETC2_RGBA8": "etc2_rgba", "33": "pvrtc_4bpp"}
_FILTERS = {"Point": "index", "Bilinear": "weights", "Trilinear": "linear"}


def passes(shader):
    """Each pass's program, by the pass's name."""
    return dict(re.findall(r'Name "(\w+)".*?HLSLPROGRAM(.*?)ENDHLSL', shader.read_text("utf-8"), re.S))


def compile_stage(shader, name, stage, *defines):
    """The path of the SPIR-V of a pass's "vertex" or "fragment" program, against the stand-in for URP."""
    require(shutil.which("glslangValidator"), "glslangValidator")
    program, urp = passes(shader)[name], Path(__file__).parent / "unity" / "Urp.hlsl"
    source = shader.with_suffix(f".{name}.{stage[:4]}")
    source.write_text(re.sub(r'#include "Packages/.*', lambda _: urp.read_text("utf-8"), program), "utf-8")
    entry, output = re.search(rf"#pragma {stage} (\w+)", program)[1], Path(f"{source}.spv")
    command = ["glslangValidator", "-D", "-V", "--amb", "-e", entry, "-DUNITY_VERSION=202230", "-o", output, source]
    result = subprocess.run([*command, *(f"-D{each}" for each in defines)], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout
    return output


def glsl_of(spirv):
    require(shutil.which("spirv-cross"), "spirv-cross")
    options = "--version", "410", "--no-es", "--no-420pack-extension"
    return subprocess.run(["spirv-cross", spirv, *options], capture_output=True, text=True, check=True).stdout


def texture_of(dumped, gamma=False):
    """In a gamma project Unity decodes no sRGB."""
    name = _FORMATS.get(dumped["format"], dumped["format"].lower())
    pixel_format = format_named(name, srgb=not (dumped["linear"] or gamma))
    levels = tuple(map(base64.b64decode, dumped["levels"]))
    return Texture(pixel_format, dumped["width"], dumped["height"], dumped["layers"], levels)


def nodes(node, parent=None):
    """Each node at or under `node`, with its matrix to Unity's world."""
    matrix = np.vstack([np.transpose(node["columns"]), [0, 0, 0, 1]])
    matrix = matrix if parent is None else parent @ matrix
    yield node, matrix
    for child in node["children"]:
        yield from nodes(child, matrix)


class Painter:
    """Draws what the importer built, with the lit pass of the shader that its materials have."""

    def __init__(self, project, built, *, far=False, gamma=False):
        self.project, self.textures, self.gamma = project, built["textures"], gamma
        self.drawn = [
            (node, matrix)
            for node, matrix in nodes(built["terrains"][0]["ground"])
            if node["shader"] and (node["name"] == "Far") == far
        ]
        defines = ["UNITY_COLORSPACE_GAMMA"] * gamma
        self.sources = {}
        for name in {node["shader"] for node, _ in self.drawn}:
            shader = project / name
            stages = (compile_stage(shader, "ForwardLit", each, *defines) for each in ("vertex", "fragment"))
            self.sources[name] = list(map(glsl_of, stages))
        self.vectors = re.findall(r"^    float4 (ts_\w+);", shader.with_suffix(".hlsl").read_text("utf-8"), re.M)

    def draw(self, show, sun=(0, 0, 1)):
        """As `cases.reference` does. "lit" shows the light of a white sun and a sky a quarter as bright."""
        with gl.context() as ctx:
            programs = {name: ctx.program(*sources) for name, sources in self.sources.items()}
            before = ctx.fbo
            frame = ctx.framebuffer(ctx.renderbuffer(SIZE, dtype="f4"), ctx.depth_renderbuffer(SIZE))
            frame.use()
            frame.clear(0, 0, 0, 0)
            ctx.enable(moderngl.DEPTH_TEST | moderngl.CULL_FACE)
            for node, matrix in self.drawn:
                program = programs[node["shader"]]
                # Unity's fronts run clockwise, and it turns that round for a mirrored object.
                ctx.front_face = "cw" if np.linalg.det(matrix) > 0 else "ccw"
                shown = [show == each for each in ("albedo", "normal", "roughness", "lit")]
                view = [*matrix[:3], *(CAMERA.view_projection @ SWAP), SWAP @ [*CAMERA.position, 1], shown]
                view.append(SWAP @ [*sun, 0])
                material = [node["values"].get(name, [0] * 4) for name in self.vectors]
                for binding, (block, rows) in enumerate({"Test": view, "UnityPerMaterial": material}.items()):
                    program[block].binding = binding
                    ctx.buffer(np.array(rows, "f4")).bind_to_uniform_block(binding)
                self._bind_textures(program, node["values"] | (node["block"] or {}))
                draw_mesh(ctx, program, node["mesh"] or _terrain_mesh(node["terrain"]))
            ctx.disable(moderngl.CULL_FACE)
            ctx.front_face = "ccw"
            picture = np.frombuffer(frame.read(components=4, dtype="f4"), "f4").reshape(*SIZE, 4)[::-1]
            if before:
                before.use()
        return picture @ SWAP if show == "normal" else picture

    def _bind_textures(self, program, values):
        samplers = [name for name in program if name.startswith("SPIRV_Cross_Combined")]
        for unit, sampler in enumerate(samplers):
            dumped = self.textures[values[re.search(r"Combined(\w+?)(sampler|SPIRV)", sampler)[1]]]
            path = self.project / "bound.ktx2"
            path.write_bytes(ktx2_bytes(texture_of(dumped, self.gamma)))
            gl.bind_ktx2(path, unit, _FILTERS[dumped["filter"]], dumped["wrap"].lower())
            program[sampler].value = unit


def _terrain_mesh(terrain):
    """What Unity makes of a TerrainData: its origin is the corner at -x, -z, where its first height lies."""
    side, (width, rise, depth) = round(len(terrain["heights"]) ** 0.5), terrain["size"]
    y = np.reshape(terrain["heights"], (side, side)) * rise
    x, z = np.meshgrid(np.linspace(0, width, side), np.linspace(0, depth, side))
    north, east = np.gradient(y, depth / (side - 1), width / (side - 1))
    normals = np.stack([-east, np.ones_like(y), -north], -1).reshape(-1, 3)
    vertex = np.arange(side * side).reshape(side, side)
    a, b, c, d = vertex[:-1, :-1], vertex[1:, :-1], vertex[1:, 1:], vertex[:-1, 1:]
    return {
        "vertices": np.stack([x, y, z], -1).reshape(-1, 3),
        "normals": normals / np.linalg.norm(normals, axis=-1, keepdims=True),
        "triangles": np.stack([a, b, c, a, c, d], -1),
        "colors": None,
        "channels": {},
    }


def draw_mesh(ctx, program, mesh):
    inputs = {"positionOS": mesh["vertices"], "normalOS": mesh["normals"], "color": mesh["colors"]}
    inputs |= {f"maps{number}": mesh["channels"].get(channel) for number, channel in enumerate("0345")}
    content = [
        (ctx.buffer(np.array(values, "f4")), f"{len(values[0])}f", f"input_{name}")
        for name, values in inputs.items()
        if f"input_{name}" in program
    ]
    ctx.vertex_array(program, content, ctx.buffer(np.array(mesh["triangles"], "u4"))).render()
