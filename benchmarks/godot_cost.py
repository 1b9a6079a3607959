"""What a Godot export's shader costs on phones, beside Godot's standard material. docs/phones.md quotes it.

    GODOT=$(tools/debian_godot.sh) python -m benchmarks.godot_cost EXPORT...

Mesa captures the programs of the Compatibility renderer. They hold every tone mapper and a loop over the lights, so
each is counted twice: as captured, and cut down to the path that a pixel takes under one sun with linear tone mapping.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.phone import phone_costs

DRAW = """extends SceneTree
func _initialize():
    var material: Material = StandardMaterial3D.new()
    if ResourceLoader.exists("res://ground.gdshader"):
        material = ShaderMaterial.new()
        material.shader = load("res://ground.gdshader")
    else:
        material.albedo_texture = ImageTexture.create_from_image(Image.create_empty(4, 4, false, Image.FORMAT_RGBA8))
        material.normal_enabled = true
        material.normal_texture = material.albedo_texture
    var ground := MeshInstance3D.new()
    ground.mesh = BoxMesh.new()
    ground.position.z = -2
    ground.material_override = material
    for node in [ground, Camera3D.new(), DirectionalLight3D.new()]:
        root.add_child(node)
    for frame in 2:
        await RenderingServer.frame_post_draw
    quit()
"""


def captured(shader):
    """The vertex and fragment source of the last program that drew with a sun, as GLSL ES."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "project.godot").write_text("config_version=5\n")
        (folder / "draw.gd").write_text(DRAW)
        if shader:
            (folder / "ground.gdshader").write_text(re.sub(r"#include .*", "", shader.read_text()))
        options = "--rendering-method", "gl_compatibility", "--audio-driver", "Dummy", "--resolution", "16x16"
        capture = {"MESA_SHADER_CAPTURE_PATH": name, "MESA_SHADER_CACHE_DISABLE": "true", "XDG_DATA_HOME": name}
        command = [os.environ["GODOT"], "--path", name, *options, "--script", "draw.gd"]
        subprocess.run(command, env=os.environ | capture, capture_output=True, check=True)
        programs = [path.read_text() for path in sorted(folder.glob("*.shader_test"), key=os.path.getmtime)]
    mark = "m_ts_albedo" if shader else "m_texture_normal"
    unlit = re.compile(r"(?m)^#define (MODE_RENDER_DEPTH|DISABLE_LIGHT_DIRECTIONAL)$")
    program = [each for each in programs if mark in each and not unlit.search(each)][-1]
    program = program.replace("#version 330", "#version 300 es").replace("#define USE_GLES_OVER_GL", "")
    parts = re.split(r"\[(vertex|fragment) shader\]", program)
    return [parts[parts.index(stage) + 1].strip() for stage in ("vertex", "fragment")]


def path_taken(fragment):
    for pattern, replacement in (r"\btonemapper ==", "0 =="), (r"< \S+\.directional_light_count", "< 1u"):
        fragment, count = re.subn(pattern, replacement, fragment)
        if not count:
            raise SystemExit(f"this Godot's program has no {pattern}")
    return fragment


def main(exports):
    shaders = {"Standard material": None} | {each: Path(each, "terrain_compatibility.gdshader") for each in exports}
    for name, shader in shaders.items():
        vertex, fragment = captured(shader)
        whole, taken = phone_costs(vertex, [fragment, path_taken(fragment)])
        *malis, adreno = taken.values()
        costs = " / ".join([*(f"{mali['cycles']:.1f}" for mali in malis), f"{adreno['instr']:.0f}"])
        print(f"{name}: {costs}; as captured, {whole['Adreno 630']['instr']:.0f} on the Adreno", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
