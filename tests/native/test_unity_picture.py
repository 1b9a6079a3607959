"""The importer's meshes, textures and materials, drawn with the HLSL, against the reference GLSL."""

import numpy as np
import pytest

from terrain_splat_addon.pictures.images.color import srgb_to_linear
from tests.native.cases import CAMERA, CASES, SIZE, assert_alike, export_case, reference
from tests.native.hlsl import Painter, compile_stage, passes
from tests.support import gl
from tests.support.light import SUN, quartered_light  # noqa: F401


@pytest.mark.parametrize("name", CASES)
def test_the_prefab_looks_as_the_reference_does(name, tmp_path, run_unity, generic):
    export_case(CASES[name], tmp_path / "Assets" / "field", "unity")
    built = run_unity()
    assert built["errors"] == []
    painter = Painter(tmp_path, built)
    for show in "albedo", "normal", "roughness":
        assert_alike(painter.draw(show), reference(generic(name), show))
    if CASES[name].settings.get("color_map"):
        painter = Painter(tmp_path, built, far=True)
        for show in "albedo", "normal":
            assert_alike(painter.draw(show), reference(generic(name), show, far=True))


@pytest.mark.usefixtures("quartered_light")
@pytest.mark.parametrize("name", ["stages", "tiles"])
def test_the_lean_light_is_the_references_under_the_baked_sun_and_a_moved_one(name, tmp_path, run_unity):
    export_case(CASES[name], tmp_path / "Assets" / "field", "unity")
    generic = export_case(CASES[name], tmp_path / "exports" / "generic", "generic")
    built = run_unity()
    assert built["sun"] == pytest.approx([-SUN[0], -SUN[2], -SUN[1]])
    for sun in SUN, (0, 0.6, 0.8):
        expected = gl.render_export(generic, CAMERA, SIZE, sun=sun, ambient=0.25, edit=gl.in_full_precision)
        expected = np.dstack([srgb_to_linear(expected[..., :3]), expected[..., 3]])
        assert_alike(Painter(tmp_path, built).draw("lit", sun), expected, 0.01)


def test_a_gamma_project_still_blends_in_linear_light(tmp_path, run_unity, generic):
    export_case(CASES["stages"], tmp_path / "Assets" / "field", "unity")
    drawn = Painter(tmp_path, run_unity(), gamma=True).draw("albedo").copy()
    drawn[..., :3] = srgb_to_linear(drawn[..., :3])
    # The GPU filters before the shader decodes.
    assert_alike(drawn, reference(generic("stages"), "albedo"), 0.02)


def test_a_unity_terrain_looks_as_the_mesh_does(tmp_path, run_unity, generic):
    export_case(CASES["plain"], tmp_path / "Assets" / "field", "unity")
    built = run_unity(geometry="UnityTerrain")
    (tile,) = built["terrains"][0]["ground"]["children"]
    assert tile["terrain"] and tile["solid"]
    for show in "albedo", "normal":
        assert_alike(Painter(tmp_path, built).draw(show), reference(generic("plain"), show))


@pytest.mark.parametrize("options", [{"astc": "no"}, {"mode": "editor"}, {}], ids=str)
def test_streamed_layers_come_with_their_targets_shader(options, tmp_path, run_unity, generic):
    export_case(CASES["tiles"], tmp_path / "Assets" / "field", "unity", targets=["android-etc2", "android"])
    painter = Painter(tmp_path, run_unity(**options))
    expected = generic("tiles", targets="android-etc2") if "astc" in options else generic("tiles")
    for show in "albedo", "normal":
        assert_alike(painter.draw(show), reference(expected, show))


@pytest.mark.parametrize(("name", "stem"), [("modelled", "terrain"), ("tiles", "far")])
def test_every_pass_compiles(name, stem, tmp_path):
    shader = export_case(CASES[name], tmp_path / "Assets" / "field", "unity") / f"{stem}.shader"
    assert list(passes(shader)) == ["ForwardLit", "ShadowCaster", "DepthOnly", "DepthNormals", "Meta"]
    for each in list(passes(shader))[1:]:
        for stage in "vertex", "fragment":
            compile_stage(shader, each, stage)
