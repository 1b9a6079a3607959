"""EEVEE's picture of variants, crisp transitions and colour variation against GL's picture of the export."""

import re

import numpy as np
import pytest

from terrain_splat_addon.pictures.images.color import srgb_to_linear
from tests.preview import scenes
from tests.support import renders, terrains

SIZE = 384, 384
ALL_ON = {"anti_tiling": True, "cliffs": "baked", "transition": 10.0}
GRADIENT = ALL_ON | {"lod": "gradient"}
LOOKS = (
    {"cliff": True, "tint": [1.0, 0.5, 0.2], "angle": 25},
    {"height_offset": 0.3, "anti_tiling": "shift", "angle": -70, "offset": [0.3, 0.1], "normal_strength": 2.5},
    {"cliff": True, "brightness": 1.4, "saturation": 0.4, "contrast": 1.6, "levelling": 0.4},
    {"anti_tiling": "off", "normal_strength": 0.5},
)


def _layers(**shared):
    layers = [layer | look for layer, look in zip(scenes.textured_layers(4, **shared), LOOKS, strict=True)]
    del layers[3]["height"]
    return layers


def _oblong_layers():
    layers = _layers()
    for layer, part in zip(layers, (np.s_[:16], np.s_[:, :20], np.s_[:21]), strict=False):
        layer.update({role: layer[role][part].copy() for role in ("albedo", "normal", "height", "roughness")})
    return layers


# They share one shader, which takes long to compile. What needs another is rendered by Cycles.
CASES = {
    "all on": {"shading": ALL_ON, "layers": _layers(), "heights": scenes.hills(7)},
    "gradient": {"shading": GRADIENT, "layers": _layers(tile_size=9), "heights": scenes.hills(5)},
    "flat colours": {"shading": ALL_ON, "layers": [{"color": "#c04020", "saturation": 0.3}, *_layers()]},
    "sharper than crisp": {"shading": ALL_ON | {"transition": 2.0, "height_blend": True, "sharpness": 6.0}},
    "fading with distance": {"shading": ALL_ON, "weights": terrains.soft((97, 97), 5, feature=30, softness=3)},
    "tiles with mips": {
        "shading": ALL_ON,
        "size": [64, 24],
        "layers": _layers(),
        "heights": scenes.hills(5),
        "weights": terrains.soft((66, 401), 4, feature=60),
        "export": {"control_mips": True, "tiles": [2, 2]},
    },
    "codec": {"shading": ALL_ON, "layers": _layers(), "export": {"targets": ["android"], "effort": "fastest"}},
    "oblong": {"shading": ALL_ON, "layers": _oblong_layers(), "heights": scenes.hills(5)},
    "turned and scaled": {"shading": ALL_ON, "layers": _layers(), "heights": scenes.hills(4)},
}


@pytest.fixture(scope="module")
def frame(tmp_path_factory):
    folder = tmp_path_factory.mktemp("looks")
    scenes.empty_file()
    made = {name: scenes.make(folder, f"case{number}", **case) for number, (name, case) in enumerate(CASES.items())}
    turned = made["turned and scaled"].object
    turned.rotation_euler, turned.scale = (0.1, 0, 0.5), (0.7, 0.55, 1.2)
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
    # In the pixels beside a slot's change of variant, a GPU takes too coarse a mip, which the preview does not copy.
    assert p99 <= (20 if name == "gradient" else 8)


@pytest.mark.parametrize(
    ("name", "other"),
    [
        ("all on", {"anti_tiling": False}),
        ("all on", {"cliffs": "off"}),
        ("all on", {"transition": 4.0}),
    ],
)
def test_the_comparison_tells_settings_apart(frame, tmp_path, name, other):
    made, ours = frame
    twin = made[name].object.copy()
    made[name].object.users_collection[0].objects.link(twin)
    terrain = type(made[name])(twin)
    terrain.set_shading(**other)
    assert renders.differences(ours, scenes.shipped(terrain, tmp_path, SIZE))[1] > 8


def test_colour_variation(bpy, tmp_path):
    shading = {"anti_tiling": True, "macro_variation": True, "macro_strength": 1.0}
    terrain = scenes.make(tmp_path, layers=_layers(), heights=scenes.hills(7), shading=shading)
    terrain.object.location.x = 9
    renders.wire(terrain.object, "unlit")
    renders.set_camera((9, -40, 80), (9, 0, 0))
    ours = renders.render((192, 192), cycles=True)
    mean, p99 = renders.differences(ours, scenes.shipped(terrain, tmp_path / "out", (192, 192)))
    assert mean <= 2
    assert p99 <= 8
    terrain.set_shading(macro_seed=1)
    assert renders.differences(ours, scenes.shipped(terrain, tmp_path / "out", (192, 192)))[0] > 8


def _previewed_normals(terrain):
    """In object space, as colours."""
    from terrain_splat_addon.blender.preview.expressions import Graph, Term

    graph = Graph(renders.wire(terrain.object, "unlit").node_tree)
    group, emission = (next(node for node in graph.tree.nodes if node.type == kind) for kind in ("GROUP", "EMISSION"))
    normal = graph.transformed(Term(graph, group.outputs["Normal"]), "WORLD", "OBJECT")
    graph.feed(emission.inputs["Color"], normal.times_plus(0.5, 0.5))
    renders.set_camera((0, -40, 90), (0, 0, 0))
    return srgb_to_linear(renders.render(SIZE, cycles=True))


def _shipped_normals(terrain, folder):
    def showing_normals(source):
        return re.sub(r"fragment = tsLit.*", "fragment = vec4(normalize(surface.normal) * 0.5 + 0.5, 1.0);", source)

    return scenes.shipped(terrain, folder, SIZE, edit=showing_normals)


@pytest.mark.every_blender
@pytest.mark.parametrize("cliffs", ["baked", "off"])
def test_normals_turn_with_their_pictures(bpy, tmp_path, cliffs):
    terrain = scenes.make(tmp_path, layers=_layers(), heights=scenes.hills(5), shading=ALL_ON | {"cliffs": cliffs})
    terrain.object.rotation_euler.z = 0.6
    ours = _previewed_normals(terrain)
    mean, p99 = renders.differences(ours, _shipped_normals(terrain, tmp_path / "out"))
    print(f"normals: {mean:.2f} {p99:.2f}")
    assert mean <= 2
    terrain.set_layer("layer1", normal_strength=1)
    assert renders.differences(ours, _shipped_normals(terrain, tmp_path / "out"))[0] > 4
