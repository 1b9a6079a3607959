"""EEVEE's picture of the layer blend against GL's picture of the export."""

import numpy as np
import pytest

from tests.preview import scenes
from tests.support import renders, terrains

SIZE = 512, 512
HEIGHT_BLEND = {"height_blend": True, "sharpness": 5.0}


def _looks():
    looks = {"tint": [1.0, 0.5, 0.2]}, {"height_offset": 0.4}, {"height_offset": -0.5}, {"tint": [0.3, 0.6, 1.0]}, {}
    return [layer | look for layer, look in zip(scenes.textured_layers(5), looks, strict=True)]


def _cliffs():
    return [layer | {"cliff": number % 2 == 0} for number, layer in enumerate(scenes.textured_layers(5))]


CASES = {
    "2 slots": {"export": {"slots": 2}},
    "3 slots": {},
    "4 slots": {"export": {"slots": 4}},
    "8-bit indices": {"layers": 20, "export": {"slots": 4, "keep_unused": True}},
    "height blend, 2 slots": {"shading": HEIGHT_BLEND, "export": {"slots": 2}},
    "height blend and looks": {"shading": HEIGHT_BLEND, "layers": _looks()},
    "height blend, 4 slots, 8-bit": {"shading": HEIGHT_BLEND, "layers": 20, "export": {"slots": 4}},
    "cliffs": {"layers": _cliffs(), "heights": scenes.hills(7)},
    "flat and textured layers": {"layers": ["#c04020", *scenes.textured_layers(2), "#2060e0"]},
    "no layer mips": {"export": {"mips": False}},
    "coarsest level": {"shading": {"lod_distance": 20, "lod_max": 2.5}},
    "control mips": {
        "size": [64, 12],
        "weights": terrains.soft((65, 700), 5, feature=40),
        "export": {"control_mips": True},
    },
    "uneven tiles with mips": {
        "size": [64, 12],
        "weights": terrains.soft((66, 701), 5, feature=40),
        "export": {"control_mips": True, "tiles": [3, 2]},
    },
    "turned and scaled": {
        "heights": scenes.hills(2),
        "tint_map": scenes.blotches(7),
        "wetness_map": scenes.blotches(8, 1),
    },
    "codec": {"export": {"targets": ["android"], "albedo_block": "12x12", "effort": "fastest"}},
    "gradient": {"shading": {"lod": "gradient"}, "layers": scenes.textured_layers(5, tile_size=7)},
}


@pytest.fixture(scope="module")
def frame(tmp_path_factory):
    folder = tmp_path_factory.mktemp("blend")
    scenes.empty_file()
    made = {name: scenes.make(folder, f"case{number}", **case) for number, (name, case) in enumerate(CASES.items())}
    turned = made["turned and scaled"].object
    turned.rotation_euler, turned.scale = (0.1, 0, 0.5), (0.8, 0.5, 1.5)
    made["codec"].object.terrain_splat_preview.view = "codec"
    width = scenes.arrange([terrain.object for terrain in made.values()])
    for terrain in made.values():
        renders.wire(terrain.object, "unlit")
    renders.set_camera((10, -0.5 * width, 1.15 * width), (0, -15, 0))
    return made, renders.render(SIZE)


@pytest.mark.parametrize("name", CASES)
def test_unlit_albedo_matches_the_export(frame, tmp_path, name):
    made, ours = frame
    mean, p99 = renders.differences(ours, scenes.shipped(made[name], tmp_path, SIZE))
    print(f"{name}: {mean:.2f} {p99:.2f}")
    assert mean <= 2
    assert p99 <= 8


@pytest.mark.parametrize(
    ("name", "setter", "other"),
    [
        ("3 slots", "set_export", {"slots": 2}),
        ("height blend and looks", "set_shading", {"height_blend": False}),
        ("coarsest level", "set_shading", {"lod_max": 1.5}),
        ("control mips", "set_export", {"control_mips": False}),
        ("codec", "set_export", {"targets": "raw"}),
    ],
)
def test_the_comparison_tells_settings_apart(frame, tmp_path, name, setter, other):
    made, ours = frame
    twin = made[name].object.copy()
    made[name].object.users_collection[0].objects.link(twin)
    terrain = type(made[name])(twin)
    getattr(terrain, setter)(**other)
    assert renders.differences(ours, scenes.shipped(terrain, tmp_path, SIZE))[1] > 8


@pytest.mark.every_blender
def test_normals_lean_the_same_way(bpy, tmp_path):
    layers = [layer | {"albedo": np.full((8, 8, 3), 200, np.uint8)} for layer in _cliffs()]
    layers[1] |= {"normal_strength": 0.5, "normal_convention": "directx"}
    terrain = scenes.make(tmp_path, layers=layers, heights=scenes.hills(4))
    terrain.object.rotation_euler.z, terrain.object.scale.x = 0.6, 0.8
    ours = scenes.render_under_three_suns(terrain)
    mean, p99 = renders.differences(ours, scenes.shipped_under_three_suns(terrain, tmp_path / "out"))
    print(f"lit: {mean:.2f} {p99:.2f}")
    assert mean <= 2
    terrain.set_export(normals=False)
    assert renders.differences(ours, scenes.shipped_under_three_suns(terrain, tmp_path / "out"))[0] > 15
