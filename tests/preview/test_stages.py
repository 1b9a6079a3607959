"""EEVEE's picture of the texture stages against GL's picture of the export."""

import re
from itertools import combinations

import numpy as np
import pytest

from terrain_splat_addon.terrain.model.stage import OPERATIONS, PRESETS
from tests.preview import scenes
from tests.support import gl, renders

SIZE = 512, 512


def _picture(seed, **options):
    return scenes.blotches(seed, 4, 64, 16, **options)


def _cascade(color_operation, alpha_operation):
    """The first stage makes the previous alpha vary, and the last shows the alpha that the middle one leaves."""
    return [
        {"texture": _picture(1), "color_operation": "select_second", "alpha_operation": "modulate"},
        {
            "texture": _picture(2),
            "color_operation": color_operation,
            "alpha_operation": alpha_operation,
            "constant": [0.2, 0.4, 0.6, 0.3],
        },
        {"first": "previous", "second": "vertex_color", "color_operation": "blend_previous_alpha"},
    ]


def _every_lookup():
    mixed = {"color_operation": "blend_constant_alpha", "constant": [1, 1, 1, 0.3]}
    lookups = [
        {"name": "first", "scale": [1.5, 2], "offset": [0.2, -0.3]},
        {"scale": [2, 2], "offset": [-0.5, -0.4], "wrap": "clamp", "color_space": "linear"},
        {"scale": [-2, 1.5], "wrap": "mirror"},
        {"coordinates": "world", "scale": [0.02, 0.01], "offset": [0.1, 0.3]},
        {"coordinates": "uv", "uv_map": "Sheared"},
        {"coordinates": "uv", "uv_map": "Lightmap", "wrap": "clamp"},
        {"coordinates": "stage", "source_stage": "first", "scale": [0.5, 0.25], "offset": [0.4, 0]},
        {"filter": "nearest", "texture": scenes.blotches(9, 3, 4, 1)},
    ]
    return [{"texture": _picture(10 + number, contrast=70)} | mixed | lookup for number, lookup in enumerate(lookups)]


# Each operation is once that of the colour and once that of the alpha.
CASES = {operation: _cascade(operation, OPERATIONS[number - 3]) for number, operation in enumerate(OPERATIONS)}
CASES["every lookup"] = _every_lookup()
CASES["presets"] = [{"preset": preset, "texture": scenes.blotches(20, 3, 64, 16, 20)} for preset in PRESETS]
CASES["presets"][1]["scale"] = [0.02, 0.02]
CASES["no vertex colours"] = [{"first": "constant", "second": "vertex_color", "constant": [0.8, 0.3, 0.1, 1]}]


@pytest.fixture(scope="module")
def frame(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stages")
    scenes.empty_file()
    made = {
        name: scenes.make(folder, f"case{number}", 2, stage=stages, heights=np.zeros((5, 5)), export={"slots": 2})
        for number, (name, stages) in enumerate(CASES.items())
    }
    width = scenes.arrange([terrain.object for terrain in made.values()])
    for name, terrain in made.items():
        if name != "no vertex colours":
            scenes.add_vertex_colors(terrain.object)
        while terrain.object.data.uv_layers:
            terrain.object.data.uv_layers.remove(terrain.object.data.uv_layers[0])
        if name == "every lookup":
            scenes.add_uv_map(terrain.object, "Sheared", [[1, 0.5], [0.2, 1]])
        scenes.add_uv_map(terrain.object, "Lightmap", [[0, 1], [1, 0]])
        renders.wire(terrain.object, "unlit")
    renders.set_camera((0, 0, 100), width=width)
    return made, scenes.render_sparingly(made, SIZE, ("presets", "no vertex colours"))


@pytest.mark.parametrize("name", CASES)
def test_stages_match_the_export(frame, tmp_path, name):
    made, ours = frame
    mean, p99 = renders.differences(ours, scenes.shipped(made[name], tmp_path, SIZE))
    print(f"{name}: {mean:.2f} {p99:.2f}")
    assert mean <= 2
    assert p99 <= 8


def test_the_operations_differ_by_more_than_the_tolerance(frame, tmp_path):
    pictures = []
    for operation in OPERATIONS:
        terrain = frame[0][operation]
        terrain.export(tmp_path)
        x, y, _ = terrain.object.location
        camera = gl.looking_down(x - 32, y - 32, x + 32, y + 32, 100)
        pictures.append(gl.render_export(tmp_path, camera, (32, 32), mesh=renders.gl_mesh(terrain.object)))
    assert min(renders.differences(*pair)[0] for pair in combinations(pictures, 2)) > 4


def test_eight_stages_stay_within_fourteen_images(frame):
    images = scenes.images_of(frame[0]["every lookup"].object)
    assert 8 < len(set(images.values())) <= 14


def test_stages_past_fourteen_images_are_left_out_by_name(bpy, tmp_path):
    from terrain_splat_addon.blender.preview import follow

    stages = [{"name": f"dirt{number}", "texture": _picture(number)} for number in range(8)]
    terrain = scenes.make(tmp_path, layers=2, stage=stages, shading={"macro_variation": True})
    terrain.cut_holes([(0, 0)], radius=5)
    terrain.set_light(occlusion=True)
    terrain.add_road("layer1", points=[(-20, -20), (20, -10)], width=6)
    follow.refresh(terrain.object)
    images = scenes.images_of(terrain.object)
    assert len(images) == 14
    left_out = [f"dirt{number}" for number in range(8) if f"stage {number}" not in images]
    assert left_out and re.findall(r"stage '(\w+)'", follow.problem(terrain.object)) == left_out
