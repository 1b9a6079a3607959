"""The shader of version 0.1, kept in shaders/, against today's: the same picture, and each reads the other's inputs."""

import re
from pathlib import Path

import numpy as np
import pytest

from tests.support import REPO, pictures, terrains
from tests.support.exports import export_recipe, write_recipe
from tests.support.gl import looking_at, looking_down, render_export
from tests.support.half import in_half_precision

OLD = Path(__file__).parent / "shaders"
OLD_DEFINES = "SLOTS LAYER_COUNT INDEX_BITS NORMALS HEIGHT_BLEND CLIFFS DISTANCE_LOD CONTROL_MIPS NORMAL_XY_ROUGHNESS"
MAIN = """
uniform highp mat4 ts_placement;
uniform highp vec4 ts_tile_rect, ts_control, ts_shading;
in highp vec3 v_position, v_normal, v_world;
out mediump vec4 fragment;
void main() {
    TsSurface surface = tsBlend(v_position, normalize(v_normal), distance(ts_camera, v_world),
                                ts_tile_rect, ts_control, ts_shading);
    fragment = tsLight(surface.albedo, mat3(ts_placement) * surface.normal, surface.roughness, v_world);
}
"""
CAMERAS = {
    "above": looking_down(-32, -32, 32, 32),
    "eye level": looking_at((-20, -20, 5.7), (0, 0, 2), 60, 16 / 9),
    "grazing": looking_at((-31, 3, 4.4), (30, 0, 2), 30, 16 / 9),
}


def calling_the_blend_in(folder):
    """A game's own shader: it sets the defines that version 0.1 had, includes the blend, and calls tsBlend."""

    def edit(exported):
        defines = re.findall(rf"(?m)^#define TS_(?:{OLD_DEFINES.replace(' ', '|')})\b.*$", exported)
        files = [(folder / name).read_text("utf-8") for name in ("bindings.glsl", "blend.glsl", "light.glsl")]
        return "\n".join(["#version 300 es", *defines, *files, MAIN])

    return edit


def psnr(first, second):
    ground = first[..., 3] > 0
    assert ground.mean() > 0.3
    return -10 * np.log10(np.mean((np.clip(first, 0, 1) - np.clip(second, 0, 1))[ground][:, :3] ** 2) + 1e-12)


def export(folder, count, looks, shading, **settings):
    random = np.random.default_rng(1)
    layers = []
    for number in range(count):
        picture = pictures.ground(64, number)
        tilt = (pictures.ground(64, 50 + number)[..., :2] // 2 + 64).astype(np.uint8)
        layer = {"albedo": np.roll(picture[..., :3], number, -1), "height": picture[..., 3].copy()}
        layer |= {"normal": np.dstack([tilt, np.full((64, 64), 230, np.uint8)]), "roughness": picture[..., 0].copy()}
        layers.append(layer | looks(number, random))
    heights = 2 + np.sin(np.linspace(0, 9, 65))[:, None] * 2 * np.cos(np.linspace(0, 14, 65))
    weights = terrains.soft((65, 65), count, feature=14)
    recipe = write_recipe(folder, layers, weights=weights, heights=heights, shading=shading)
    export_recipe(recipe, folder / "out", layer_size=64, **settings)
    return folder / "out"


def own_look(number, random):
    values = random.uniform(0.3, 1, 6).tolist()
    look = {"tint": values[:3], "normal_strength": 2 * values[3], "roughness_scale": 2 * values[4]}
    return look | {"height_offset": values[5] - 0.6, "tile_size": 2 + number % 7}


CASES = {
    "two slots": (4, lambda *_: {"tint": [1, 0.8, 0.6], "normal_strength": 0.5}, {}, {"slots": 2}),
    "1 m beside 20 m": (6, lambda number, _: {"tile_size": [1, 20][number % 2]}, {"height_blend": True}, {}),
    "own looks": (20, own_look, {"height_blend": True}, {"control_mips": True}),
    "cliffs": (5, lambda number, random: own_look(number, random) | {"cliff": number < 2}, {}, {"slots": 4}),
    "distance": (5, own_look, {"lod": "distance", "lod_distance": 20}, {"normals": False, "tiles": (2, 2)}),
}


@pytest.mark.parametrize("case", CASES)
def test_the_picture_is_that_of_version_0_1(tmp_path, case):
    count, looks, shading, settings = CASES[case]
    folder = export(tmp_path, count, looks, shading, **settings)
    for name, camera in CAMERAS.items():
        old, new = (
            render_export(folder, camera, (480, 270), sun=(2, 1, 2), edit=edit)
            for edit in (calling_the_blend_in(OLD), None)
        )
        assert psnr(old, new) > 40, name
    for edit in calling_the_blend_in(REPO / "shaders"), in_half_precision:
        assert psnr(old, render_export(folder, camera, (480, 270), sun=(2, 1, 2), edit=edit)) > 40


def test_the_shader_asks_for_nothing_that_a_loader_of_version_0_1_lacks(tmp_path):
    folder = export(tmp_path, *CASES["own looks"][:3])
    source = (folder / "terrain.vert").read_text() + (folder / "terrain.frag").read_text()
    documented = (
        "terrain_rect shading tile_rect control placement view_projection camera sun_direction sun_color ambient"
    )
    documented += " index_map weight_map albedo normal"
    assert set(re.findall(r"(?m)^uniform [\w ]+ ts_(\w+);", source)) == set(documented.split())
    assert re.findall(r"uniform (\w+) \{", source) == ["TsLayers"]


def test_ground_2_km_out_stays_sharp_and_lit_in_half_precision(tmp_path):
    layers = [
        {"albedo": pictures.ground(64, n)[..., :3].copy(), "tile_size": 1 + n, "roughness_scale": 0.3} for n in (0, 1)
    ]
    recipe = write_recipe(tmp_path, layers, weights=terrains.soft((65, 65), 2), size=[4100, 4100])
    export_recipe(recipe, tmp_path / "out", layer_size=64)
    for camera in looking_at((2000, 2000, 1.7), (1997, 1999, 0)), looking_at((2000, 2000, 3000), (0, 0, 0), 20):
        full, half = (
            render_export(tmp_path / "out", camera, sun=(-3, -1, 1.7), edit=edit) for edit in (None, in_half_precision)
        )
        assert full[..., :3].std() > 0.03
        assert psnr(full, half) > 45
