"""The shader of version 0.1, kept in shaders/, against today's: the same surface."""

import re
from pathlib import Path

import numpy as np
import pytest

from tests.support import pictures, terrains
from tests.support.exports import export_recipe, read_manifest, write_recipe
from tests.support.gl import looking_at, looking_down, render_export, showing
from tests.support.half import in_half_precision

OLD = Path(__file__).parent / "shaders"
OLD_DEFINES = "SLOTS LAYER_COUNT INDEX_BITS NORMALS HEIGHT_BLEND DISTANCE_LOD CONTROL_MIPS NORMAL_XY_ROUGHNESS"
MAIN = """
uniform highp vec4 ts_tile_rect, ts_control, ts_shading;
in highp vec4 v_position, v_normal, v_from_camera;
out mediump vec4 fragment;
void main() {
    TsSurface surface = tsBlend(v_position.xyz, normalize(v_normal.xyz), length(v_from_camera.xyz),
                                ts_tile_rect, ts_control, ts_shading);
    fragment = vec4(SHOWN, 1.0);
}
"""
# The albedo under a sun with no highlight, as sRGB would have it, and darker where it is smooth.
SHOWN = "sqrt(surface.albedo * max(dot(surface.normal, vec3(2, 1, 2) / 3.0), 0.0)) * (0.75 + 0.25 * surface.roughness)"
CAMERAS = {
    "above": looking_down(-32, -32, 32, 32),
    "eye level": looking_at((-20, -20, 5.7), (0, 0, 2), 60, 16 / 9),
    "grazing": looking_at((-31, 3, 4.4), (30, 0, 2), 30, 16 / 9),
}


def with_old_blend(folder):
    """An `edit` that draws SHOWN with the blend of version 0.1, whose table has two rows a layer."""
    rows = ", ".join(
        f"vec4{(*layer['tint'], 1 / layer['tile_size'])}, "
        f"vec4{(layer['normal_strength'], layer['roughness_scale'], layer['height_offset'], float(layer['cliff']))}"
        for layer in read_manifest(folder)["layers"]
    )
    bindings, blend = ((OLD / name).read_text("utf-8") for name in ("bindings.glsl", "blend.glsl"))
    bindings = re.sub(r"layout\(std140\)[^}]*\};", f"const highp vec4 ts_layers[] = vec4[]({rows});", bindings)

    def edit(exported):
        defines = re.findall(rf"(?m)^#define TS_(?:{OLD_DEFINES.replace(' ', '|')})\b.*$", exported)
        return "\n".join(
            ["#version 300 es", "#define TS_CLIFFS 0", *defines, bindings, blend, MAIN.replace("SHOWN", SHOWN)]
        )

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
    "four slots": (5, own_look, {}, {"slots": 4}),
    "distance": (5, own_look, {"lod": "distance", "lod_distance": 20}, {"normals": False, "tiles": (2, 2)}),
}


@pytest.mark.parametrize("case", CASES)
def test_the_picture_is_that_of_version_0_1(tmp_path, case):
    count, looks, shading, settings = CASES[case]
    folder = export(tmp_path, count, looks, shading, **settings)
    for name, camera in CAMERAS.items():
        old, new = (
            render_export(folder, camera, (480, 270), sun=(2, 1, 2), edit=edit)
            for edit in (with_old_blend(folder), showing(SHOWN))
        )
        assert psnr(old, new) > 40, name
    half = render_export(folder, camera, (480, 270), edit=lambda source: in_half_precision(showing(SHOWN)(source)))
    assert psnr(old, half) > 40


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
