"""What the shipped shader makes of baked light. A pattern that is easy to tell stands in for the bake."""

import numpy as np
import pytest

from terrain_splat_addon.errors import TerrainError
from terrain_splat_addon.export.run import export_snapshot
from terrain_splat_addon.pictures.images.color import srgb_to_linear
from tests.geometry.shapes import cave
from tests.support import gl
from tests.support.exports import export_recipe, read_manifest, write_recipe
from tests.support.light import CAVE_SHARES, SUN, quartered_light  # noqa: F401

HEIGHTS = np.random.default_rng(0).random((33, 33)) / 100


def white_ground(folder, **settings):
    recipe = write_recipe(folder, [{"color": "#ffffff", "roughness_scale": 1.25}], heights=HEIGHTS, control_size=33)
    return export_recipe(recipe, folder / "out", **settings)


def quarters(picture):
    return srgb_to_linear(picture[8::16, 8::16, 0]).ravel()


@pytest.mark.usefixtures("quartered_light")
@pytest.mark.parametrize("far", [False, True])
@pytest.mark.parametrize("settings", [{}, {"triangles": 50}, {"tiles": (2, 2)}], ids=str)
def test_the_sky_and_the_sun_count_by_their_shares_and_a_moved_sun_keeps_only_the_occlusion(tmp_path, settings, far):
    white_ground(tmp_path, **settings)
    sky, sun = np.array([1, 0.4, 1, 0.4]), np.array([1, 1, 0, 0])
    for direction, shadow in (SUN, sun), ((-0.8, 0, 0.6), 1):
        picture = gl.render_export(tmp_path / "out", size=(32, 32), sun=direction, ambient=0.25, far=far)
        assert quarters(picture) == pytest.approx(0.25 * sky + 0.6 * shadow, abs=0.015)


@pytest.mark.parametrize("settings", [{}, {"triangles": 50}], ids=str)
def test_baked_light_costs_no_fetch(tmp_path, request, settings):
    before = white_ground(tmp_path, **settings)["fetches"]
    request.getfixturevalue("quartered_light")
    assert white_ground(tmp_path, **settings)["fetches"] == before
    assert "sun" in read_manifest(tmp_path / "out")["light"]


@pytest.mark.usefixtures("quartered_light")
@pytest.mark.parametrize("triangles", [0, 1500])
def test_a_cave_has_its_own_light_and_the_open_ground_has_the_maps(tmp_path, triangles):
    export_snapshot(cave(triangles=triangles), tmp_path, {"targets": "raw", "layer_size": 8})
    shown = gl.showing("vec3(light, 0.0)")
    inside = gl.render_export(tmp_path, gl.looking_at((8, 0, 4), (8, 10, 4), 20), (16, 16), sun=SUN, edit=shown)
    sky, sun = CAVE_SHARES
    assert np.abs(inside[..., :2] - (sky + 0.2 * (1 - sky), sun)).max() < 0.01
    assert gl.render_export(tmp_path, sun=SUN, edit=shown)[20, 20, :2] == pytest.approx((1, 1), abs=0.01)


def test_rough_ground_does_not_glare_toward_a_low_sun(tmp_path):
    export_recipe(write_recipe(tmp_path, [{"color": "#406020", "roughness_scale": 0.85}]), tmp_path / "out")
    camera = gl.looking_at((-30, 0, 1.7), (0, 0, 0), 10)
    toward, away = (
        srgb_to_linear(gl.render_export(tmp_path / "out", camera, (16, 16), sun=(x, 0, 0.15))[9:, :, 1]).max()
        for x in (1, -1)
    )
    assert away < toward < 1.25 * away


def test_wet_bumps_do_not_glitter(tmp_path):
    bumps = np.dstack([np.random.default_rng(0).integers(88, 168, (32, 32, 2)), np.full((32, 32), 240)])
    layer = {"color": "#404040", "normal": bumps.astype(np.uint8), "tile_size": 1}
    recipe = write_recipe(tmp_path, [layer], wetness_map=np.full((8, 8), 255, np.uint8))
    export_recipe(recipe, tmp_path / "out", layer_size=32)
    picture = gl.render_export(tmp_path / "out", gl.looking_at((-2, 0, 1.7), (0, 0, 0), 20), (64, 64), sun=(2, 0, 1.7))
    lit = srgb_to_linear(picture[..., 1])
    assert 0.1 < np.median(lit) < lit.max() < 2.5 * np.median(lit)


@pytest.mark.parametrize("engine", ["unity", "godot"])
def test_more_textures_than_a_phone_has_room_for_are_refused_by_name(tmp_path, engine):
    def export(count):
        stages = [{"name": f"dirt{n}", "texture": np.full((8, 8, 3), 99, np.uint8)} for n in range(count)]
        export_recipe(write_recipe(tmp_path, ["#808080"], stage=stages), tmp_path / "out", engine=engine)

    with pytest.raises(TerrainError, match=r"has room for 10 on a phone; remove \d of the stages 'dirt0'"):
        export(7)
    export(4)


def test_three_draws_on_a_desktop_and_has_far_ground_by_default(tmp_path):
    export_recipe(write_recipe(tmp_path, ["#808080"]), tmp_path / "out", engine="three", targets="android")
    manifest = read_manifest(tmp_path / "out")
    assert manifest["targets"] == ["android", "desktop"]
    assert manifest["far_distance"] > 0 and "far_fragment" in manifest["arrays"]["shader"]
