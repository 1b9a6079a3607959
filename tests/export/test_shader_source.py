"""What a compiler makes of each variant."""

import re
import shutil
import subprocess

import numpy as np
import pytest

from tests.support import require
from tests.support.exports import export_recipe, read_manifest, write_recipe

PICTURE = np.full((8, 8, 3), 128, np.uint8)
STAGES = [
    {"preset": "macro", "texture": PICTURE},
    {"preset": "vertex_tint"},
    {"preset": "lightmap", "texture": PICTURE},
]


def compiled(path):
    """Valid as it is, and then as optimised SPIR-V, for which the compiler wants a desktop version line."""
    require(shutil.which("glslangValidator") and shutil.which("spirv-opt"), "glslang-tools and spirv-tools")

    def run(*command):
        done = subprocess.run(command, capture_output=True, text=True, check=False, cwd=path.parent)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    run("glslangValidator", path)
    path.with_name("desktop.frag").write_text(path.read_text().replace("#version 300 es", "#version 450"))
    run("glslangValidator", "-G", "--auto-map-locations", "--auto-map-bindings", "desktop.frag", "-o", "plain.spv")
    run("spirv-opt", "-O", "plain.spv", "-o", "optimised.spv")
    return run("spirv-dis", "optimised.spv")


def fetches(assembly):
    assert not re.search("OpBranchConditional|OpSwitch|OpFunctionCall|OpKill", assembly)
    return len(re.findall("OpImageSample|OpImageFetch", assembly))


@pytest.mark.parametrize("count", [8, 40])
@pytest.mark.parametrize(
    ("slots", "normals", "expected"),
    [(2, False, 4), (3, False, 5), (4, False, 6), (2, True, 6), (3, True, 8), (4, True, 10)],
)
def test_the_fetches_do_not_depend_on_the_layer_count(tmp_path, count, slots, normals, expected):
    recipe = write_recipe(tmp_path, ["#808080"] * count, control_size=2)
    report = export_recipe(recipe, tmp_path / "out", slots=slots, normals=normals, keep_unused=True, layer_size=8)
    assert fetches(compiled(tmp_path / "out" / "terrain.frag")) == report["fetches"]["indexed"] == expected
    assert report["fetches"]["classic"] == count // 4 + count * (1 + normals)


@pytest.mark.parametrize(
    ("keys", "cliff", "settings", "expected"),
    [
        ({"shading": {"height_blend": True}}, False, {}, 8),
        ({"shading": {"lod": "distance"}}, False, {"control_mips": True}, 8),
        ({}, False, {"control_mips": True, "targets": "android-etc2"}, 8),
        ({}, True, {}, 8),
        ({}, True, {"normals": False, "slots": 2}, 4),
        ({"stage": STAGES}, False, {}, 10),
        ({}, False, {"triangles": 100}, 9),
    ],
)
def test_the_report_counts_what_each_feature_adds(tmp_path, keys, cliff, settings, expected):
    heights = np.random.default_rng(0).random((17, 17))
    recipe = write_recipe(tmp_path, [{"color": "#808080", "cliff": cliff}], heights=heights, **keys)
    report = export_recipe(recipe, tmp_path / "out", **settings)
    assert fetches(compiled(tmp_path / "out" / "terrain.frag")) == report["fetches"]["indexed"] == expected


def test_the_far_shader_has_one_fetch(tmp_path):
    export_recipe(write_recipe(tmp_path, ["#808080"], control_size=9, stage=STAGES), tmp_path / "out", color_map=8)
    assert fetches(compiled(tmp_path / "out" / "far.frag")) == 1


def test_names_stay_out_of_the_shaders(tmp_path):
    def shaders(name):
        stage = {"name": name, "texture": PICTURE, "coordinates": "uv", "uv_map": name}
        recipe = write_recipe(tmp_path, [{"name": name}], name=name, control_size=2, stage=[stage])
        export_recipe(recipe, tmp_path / "out")
        assert read_manifest(tmp_path / "out")["layers"][0]["name"] == name
        return [(tmp_path / "out" / file).read_text() for file in ("terrain.vert", "terrain.frag")]

    assert shaders('a"b */ \\\n#error ../é') == shaders("plain")


@pytest.mark.parametrize("engine", ["generic", "three", "godot", "unity"])
def test_no_struct_holds_a_highp_value(tmp_path, engine):
    """Adreno's GL drivers keep every member in 16 bits. Unity's structs of stage inputs become plain variables."""
    recipe = write_recipe(tmp_path, [{"cliff": True}, {}], control_size=9, stage=STAGES)
    export_recipe(recipe, tmp_path / "out", engine=engine, keep_unused=True, classic=True, color_map=8)
    suffixes = ".vert", ".frag", ".glsl", ".gdshader", ".hlsl", ".shader", ".js"
    text = "\n".join(path.read_text() for path in (tmp_path / "out").rglob("*") if path.suffix in suffixes)
    # The structs of lights are three.js's own, and hold only directions and colours.
    bodies = re.findall(r"\bstruct (?!\w+Light )\w+ \{(.*?)\};", re.sub(r"//.*|(?m:^#.*)", "", text), re.S)
    members = [member.strip() for body in bodies if " : " not in body for member in body.split(";")[:-1]]
    assert len(members) >= 6
    assert [member for member in members if not member.startswith(("mediump ", "half"))] == []


def test_what_all_layers_share_reads_no_table(tmp_path):
    def loads(layers):
        export_recipe(write_recipe(tmp_path, layers, control_size=2), tmp_path / "out", keep_unused=True)
        return len(re.findall(r"OpAccessChain %_ptr_Uniform_", compiled(tmp_path / "out" / "terrain.frag")))

    assert loads([{"tile_size": 3, "tint": "#ff8040"}] * 5) == 0 < loads([{"tile_size": 3}, {"tile_size": 5}])
