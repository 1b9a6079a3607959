"""What can be checked of a Godot export without Godot. test_godot_engine.py has the rest."""

import json
import re
import struct
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from terrain_splat_addon.export.shader.source import SHADERS
from terrain_splat_addon.pictures.codecs.godot_resource import resource_bytes
from terrain_splat_addon.pictures.codecs.ktx2 import read_ktx2
from terrain_splat_addon.pictures.images.color import srgb_to_linear
from tests.native.cases import CAMERA, CASES, SIZE, assert_alike, export_case, export_sharing, hills, reference
from tests.support import gl
from tests.support.exports import folder_bytes, read_manifest

# Godot's built-ins around vertex() and fragment(), fed by the reference's vertex shader. The view is not turned.
# The textures are the reference's too, so the weights are read as Compatibility reads them.
_MAIN = """
void main() {
    mat4 axes = mat4(1, 0, 0, 0,  0, 0, -1, 0,  0, 1, 0, 0,  0, 0, 0, 1);
    MODEL_MATRIX = axes * ts_placement * transpose(axes);
    VIEW_MATRIX = mat4(1);
    VERTEX = mat3(axes) * v_position.xyz;
    MODELVIEW_MATRIX = MODEL_MATRIX;
    NORMAL = mat3(axes) * v_normal.xyz;
#if TS_UV_MAPS
    CUSTOM0 = vec4(v_uv0, v_uv1), CUSTOM1 = v_uv2.xyxy, COLOR = v_color;
#endif
    vertex();
    VERTEX = mat3(axes) * v_from_camera.xyz;
    fragment();
    NORMAL = NORMAL * mat3(axes);
    shown = vec4(SHOWN, 1);
}
"""
_BUILT_INS = """#version 300 es
#define RENDERER_COMPATIBILITY 0
#define CURRENT_RENDERER RENDERER_COMPATIBILITY
precision highp float;
in vec4 v_position, v_normal, v_from_camera;
in vec2 v_uv0, v_uv1, v_uv2;
in vec4 v_color;
uniform mat4 ts_placement;
out vec4 shown;
mat4 MODEL_MATRIX, VIEW_MATRIX, MODELVIEW_MATRIX;
vec4 CUSTOM0, CUSTOM1, COLOR;
vec3 VERTEX, NORMAL, ALBEDO, VIEW, LIGHT, LIGHT_COLOR, DIFFUSE_LIGHT, SPECULAR_LIGHT;
float ROUGHNESS, AO, SPECULAR, ATTENUATION, SPECULAR_AMOUNT, PI;
bool LIGHT_IS_DIRECTIONAL;
"""


def as_glsl(path, show):
    """Godot's language is GLSL ES with hints, varyings and built-ins."""
    source = path.read_text("utf-8").replace("shader_type spatial;", "").replace("varying ", "")
    source = source.replace('#include "custom.gdshaderinc"', "")
    source = re.sub(r"\bv_", "godot_", re.sub(r"(uniform .*) : .*;", r"\1;", source))
    source = gl.in_full_precision(source)
    for name, values in json.loads((path.parent / "loader.json").read_text("utf-8"))["tables"].items():
        rows = ", ".join(f"vec4{tuple(row)}" for row in np.reshape(values, (-1, 4)).tolist())
        source = re.sub(rf"uniform (highp vec4 {name}\[\w+\]);", rf"const \1 = vec4[]({rows});", source)
    return _BUILT_INS + source + _MAIN.replace("SHOWN", "vec3(ROUGHNESS)" if show == "roughness" else show.upper())


def read_resource(data):
    """The value of a resource's one property, found as Godot finds it."""
    assert data[:4] == data[-4:] == b"RSRC"
    (at,) = struct.unpack_from("<Q", data, data.index(b"local://1\0") + 10)
    assert data[at : at + 21] == b"\x09\0\0\0Resource\0\x01\0\0\0\0\0\0\0"
    at += 21

    def variant():
        nonlocal at
        kind, count = struct.unpack_from("<2I", data, at)
        at += 4 if kind == 1 else 8
        if kind in (1, 30):
            return [variant() for _ in range(count)] if kind == 30 else None
        dtype = {31: "u1", 32: "<i4", 33: "<f4", 35: "3<f4", 36: "4<f4", 37: "2<f4"}[kind]
        values = np.frombuffer(data, np.dtype((dtype[1:], int(dtype[0]))) if kind > 33 else dtype, count, at)
        at += -(-values.nbytes // 4) * 4
        return values.tobytes() if kind == 31 else values

    value = variant()
    assert at == len(data) - 4
    return value


@pytest.fixture
def field(tmp_path):
    return tmp_path / "project" / "field"


@given(st.recursive(st.none() | st.binary(max_size=9), lambda items: st.lists(items, max_size=3), max_leaves=6))
def test_a_resource_holds_any_value(value):
    assert read_resource(resource_bytes(value)) == value


@pytest.mark.parametrize("tool", ["parser", "linter", "formatter"])
def test_the_scripts_pass_gdtoolkit(tool):
    command = [sys.executable, "-m", f"gdtoolkit.{tool}", *(["--check"] if tool == "formatter" else [])]
    scripts = sorted((SHADERS / "godot").glob("*.gd"))
    result = subprocess.run([*command, *scripts], capture_output=True, text=True)
    assert scripts and result.returncode == 0, result.stdout + result.stderr


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if not (case.cave or case.roads)])
def test_the_shader_as_glsl_looks_as_the_reference_does(name, field, generic):
    export_case(CASES[name], field, "godot")
    for stem in ["terrain", "far"] if name == "tiles" else ["terrain"]:
        for show in "albedo", "normal":
            source, far = as_glsl(field / f"{stem}.gdshader", show), stem == "far"
            drawn = gl.render_export(generic(name), CAMERA, SIZE, far=far, edit=lambda _, source=source: source)
            assert_alike(drawn, reference(generic(name), show, far=far))


def test_the_compatibility_shader_takes_and_gives_srgb(field, generic, monkeypatch):
    export_case(CASES["plain"], field, "godot")
    expected = reference(generic("plain"), "albedo")
    source = as_glsl(field / "terrain_compatibility.gdshader", "albedo")
    monkeypatch.setitem(gl.PLAIN, 43, gl.PLAIN[37])
    drawn = gl.render_export(generic("plain"), CAMERA, SIZE, edit=lambda _: source).copy()
    drawn[..., :3] = srgb_to_linear(drawn[..., :3])
    assert_alike(drawn, expected, 0.02)


def test_all_that_the_loader_reads_is_of_a_kind_that_godot_packs(tmp_path):
    export_sharing(tmp_path / "project" / "world", "godot")
    folders = [export_case(CASES[name], tmp_path / "project" / name, "godot") for name in ("tiles", "plain")]
    for folder in *folders, tmp_path / "project" / "world" / "east":
        plan = json.loads((folder / "loader.json").read_text("utf-8"))
        for part in plan, *plan["tiles"]:
            for binding in part["textures"]:
                assert binding["file"].endswith(".res")
                texture = read_ktx2(read_resource((folder / binding["file"]).read_bytes()))
                assert bool(texture.layer_count) == binding["array"]
        for tile in plan["tiles"]:
            for file in filter(None, (tile["mesh"] or tile["heights"]["file"], tile["colliders"]["file"])):
                assert file.endswith(".res") and len(read_resource((folder / file).read_bytes()))
    assert not list((tmp_path / "project" / "world" / "east").glob("albedo*"))


def test_a_mesh_keeps_its_attributes_and_turns_clockwise(field):
    export_case(CASES["modelled"], field, "godot")
    manifest = read_manifest(field)
    expected = gl.shipped_mesh(field, manifest, manifest["tiles"][0])
    (arrays,) = read_resource((field / "mesh.res").read_bytes())
    assert np.array_equal(arrays[0], expected["a_position"][:, [0, 2, 1]] * [1, 1, -1])
    assert np.allclose(arrays[3], expected["a_color"], atol=1e-7)
    maps = np.hstack([arrays[6].reshape(-1, 4), arrays[7].reshape(-1, 4)[:, :2]])
    assert np.allclose(maps, np.hstack([expected[f"a_uv{number}"] for number in range(3)]))
    a, b, c = arrays[0][arrays[12].cumsum().reshape(-1, 3).T]
    assert (np.cross(b - a, c - a)[:, 1] < 0).all()


def test_a_tiles_heights_reach_one_texel_into_its_neighbours(field):
    export_case(CASES["plain"], field, "godot", tiles=[2, 2])
    heights = read_resource((field / "tile_1_0" / "height.res").read_bytes()).reshape(19, 19)
    assert np.allclose(2 * heights[1:, :-1], hills()[:18, 15:], atol=1e-3)


def test_exporting_again_leaves_an_edited_scene(field):
    export_case(CASES["plain"], field, "godot")
    scene = field / "terrain.tscn"
    scene.write_text(scene.read_text() + "colliders = false\n")
    export_case(CASES["tiles"], field, "godot")
    assert scene.read_text().endswith("colliders = false\n") and not (field / "height.res").exists()


@pytest.mark.parametrize("engine", ["unity", "godot"])
def test_a_name_stays_text_and_an_export_is_the_same_each_time(engine, tmp_path):
    name = 'Vallée "x" \\ */ TS_STEM\n[node]'
    first, second = (folder_bytes(export_case(CASES["tiles"], tmp_path / n / "a" / "b", engine, name)) for n in "12")
    assert first == second
    for file, content in first.items():
        if file.endswith((".cs", ".hlsl", ".gd", ".gdshader")):
            assert b"Vall" not in content
        elif file.endswith(".shader"):
            assert re.search(rb'^Shader "Terrain Splat/Vall[\w ]+/\w+"$', content, re.M)
        elif file == "terrain.tscn":
            assert '\n[node name="Vallée _x_ _ *_ TS_STEM_[node]" type="Node3D"]\n' in content.decode()
