"""Unity's plants: the C# under Mono, and its draws replayed with the shader in real OpenGL."""

import functools
import json
import re
import shutil
import subprocess

import moderngl
import numpy as np
import pytest

from terrain_splat_addon.pictures.codecs.ktx2 import ktx2_bytes
from terrain_splat_addon.pictures.images.color import linear_to_srgb, srgb_to_linear
from tests.native import hlsl
from tests.native.conftest import STAND_INS
from tests.plants import garden
from tests.support import gl

VECTORS = "ts_color", "ts_emission_color", "ts_look", "ts_eye", "ts_reach", "ts_baked_sun"


def view(eye, at, density=1, scale=1, shadows=0):
    return ",".join(map(str, [*np.take(eye, [0, 2, 1]), *np.take(at, [0, 2, 1]), density, scale, shadows]))


@pytest.fixture(scope="module")
def run(assemblies, mcs):
    sources = STAND_INS / "Driver.cs", STAND_INS / "PlantDriver.cs"
    references = "-r:UnityEngine,UnityEditor,TerrainSplat,Importing"
    driver = mcs(assemblies() / "PlantDriver.exe", *sources, "-main:PlantDriver", references)

    def run_in(project, *views):
        result = subprocess.run(["mono", driver, *views], cwd=project, capture_output=True)
        assert result.returncode == 0, result.stderr.decode()
        return json.loads(result.stdout)

    return run_in


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    @functools.cache
    def export(placement):
        folder = tmp_path_factory.mktemp("unity")
        garden.export_garden(folder / "Assets" / "garden", "unity", placement)
        return folder

    return export


@functools.cache
def sources(shader, keywords):
    return [hlsl.glsl_of(hlsl.compile_stage(shader, "ForwardLit", each, *keywords)) for each in ("vertex", "fragment")]


def replay(folder, draw, textures, ctx):
    """One instance at a time, since the stand-in for URP has no instancing."""
    values = draw["values"]
    program = ctx.program(*sources(folder / draw["shader"], tuple(draw["keywords"])))
    for unit, name in enumerate(name for name in program if name.startswith("SPIRV_Cross_Combined")):
        dumped = textures[values[re.search(r"Combined(\w+?)sampler", name)[1]]]
        (folder / "bound.ktx2").write_bytes(ktx2_bytes(hlsl.texture_of(dumped)))
        gl.bind_ktx2(folder / "bound.ktx2", unit, "linear", dumped["wrap"].lower())
        program[name].value = unit
    ctx.enable_only(
        moderngl.DEPTH_TEST
        | moderngl.CULL_FACE * (values["ts_cull"] > 0)
        | moderngl.BLEND * (values["ts_target_blend"] > 0)
    )
    ctx.cull_face = "front" if values["ts_cull"] == 1 else "back"
    clip = gl.looking_at(garden.EYE, garden.AT).view_projection @ hlsl.SWAP
    clip[0] /= garden.SIZE[0] / garden.SIZE[1]
    by_columns = np.reshape(values["ts_to_terrain"], (4, 4)).T
    material = [*(values[name] for name in VECTORS), *by_columns, [values["ts_facing"], values["ts_depth_write"], 0, 0]]
    for number, matrix in enumerate(draw["matrices"]):
        camera, sun = hlsl.SWAP @ [*garden.EYE, 1], hlsl.SWAP @ [*garden.SUN, 0]
        blocks = {
            "Test": [*np.reshape(matrix, (4, 4))[:3], *clip, camera, [0, 0, 0, 1], sun],
            "UnityPerMaterial": material,
            "TsInstances": [values["ts_ground"][number], values["ts_foot"][number]],
        }
        for binding, (block, rows) in enumerate(blocks.items()):
            program[block].binding = binding
            ctx.buffer(np.array(rows, "f4")).bind_to_uniform_block(binding)
        hlsl.draw_mesh(ctx, program, draw["mesh"])


@pytest.mark.parametrize("placement", garden.PLACEMENTS)
def test_the_picture(project, run, placement):
    built = run(project(placement), view(garden.EYE, garden.AT))
    assert built["errors"] == [] and built["afterwards"] == 0
    soil = srgb_to_linear(np.float32(list(bytes.fromhex(garden.GROUND[1:]))) / 255) * (garden.SKY + garden.SUN[2])
    with gl.context() as ctx:
        before = ctx.fbo
        frame = ctx.framebuffer(ctx.renderbuffer(garden.SIZE, dtype="f4"), ctx.depth_renderbuffer(garden.SIZE))
        frame.use()
        # The ground is not drawn, so its colour stands in below the horizon.
        frame.clear(0, 0, 1, 1)
        frame.clear(*soil, 1, viewport=(0, 0, garden.SIZE[0], garden.SIZE[1] // 2))
        ctx.front_face = "cw"
        for draw in sorted(built["frames"][0]["draws"], key=lambda each: each["queue"]):
            # The thicket is behind the camera.
            if len(draw["mesh"]["triangles"]) <= 6:
                replay(project(placement), draw, built["textures"], ctx)
        picture = np.frombuffer(frame.read(dtype="f4"), "f4").reshape(*garden.SIZE[::-1], 3)[::-1]
        ctx.enable_only(0)
        ctx.front_face = "ccw"
        ctx.cull_face = "back"
        if before:
            before.use()
    garden.assert_shows_cards(linear_to_srgb(picture))


@pytest.mark.parametrize("name", ["ForwardLit", "ShadowCaster", "DepthOnly", "DepthNormals"])
def test_each_pass_compiles_with_all_its_features(project, name):
    shader = project("upright") / "Assets" / "garden" / "plants.shader"
    features = re.findall(r"shader_feature_local (\w+)", hlsl.passes(shader)[name])
    for stage in "vertex", "fragment":
        assert hlsl.compile_stage(shader, name, stage, *features, "UNITY_COLORSPACE_GAMMA").stat().st_size


def test_it_draws_what_the_format_says_and_the_game_scales_that(project, run):
    folder = project("mirrored") / "Assets" / "garden"
    at = 0, -30, 1
    views = [view(garden.WITHIN, at, *settings) for settings in ((1, 1, 1), (1, 1, 0), (0.5, 1, 1), (1, 0.2, 1))]
    whole, culled, half, near = run(project("mirrored"), *views)["frames"]
    expected = garden.triangles_around(folder, garden.in_terrain(garden.WITHIN, "mirrored"))
    assert whole["triangles"] == pytest.approx(expected, abs=garden.CARD_TRIANGLES)
    assert whole["triangles"] == sum(
        len(each["matrices"]) * len(each["mesh"]["triangles"]) // 3 for each in whole["draws"]
    )
    report = json.loads((folder / "report.json").read_text())
    assert whole["calls"] == len(whole["draws"]) <= report["plants"]["draw_calls"] + report["props"]["draw_calls"]
    assert culled["triangles"] < whole["triangles"] and near["triangles"] < whole["triangles"] / 2
    assert half["triangles"] == pytest.approx(whole["triangles"] / 2, rel=0.1)


def test_terrains_in_one_space_share_their_draws(project, run, tmp_path):
    for name in "east", "west":
        shutil.copytree(project("upright") / "Assets" / "garden", tmp_path / "Assets" / name)
    sparse = view(garden.EYE, garden.AT, density=0.01)
    one, two = (run(folder, sparse)["frames"][0] for folder in (project("upright"), tmp_path))
    assert (two["calls"], two["triangles"]) == (one["calls"], 2 * one["triangles"])


def test_props_always_collide_and_plants_near_the_camera(project, run):
    near, far = run(project("mirrored"), view(garden.WITHIN, garden.AT), view((0, 300, 2), garden.AT))["frames"]
    assert list(far["colliders"]) == ["flag 0"]
    for name, box in ("flag 0", [[-1.5, 9], [1.5, 11]]), ("rock 0", [[5, 1], [7, 3]]):
        corners = np.array(near["colliders"][name])[:, :2]
        assert np.allclose([corners.min(0), corners.max(0)], box, atol=0.04)
