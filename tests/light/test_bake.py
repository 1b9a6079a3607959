"""The bake itself, against shapes whose light is known."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from terrain_splat_addon.base.cache import Cache
from terrain_splat_addon.pictures.images.resample import resample_texels
from terrain_splat_addon.terrain.light import bake as baking
from terrain_splat_addon.terrain.light.heights import LevelHeights, overview_of, overview_shape
from terrain_splat_addon.terrain.light.occluders import Occluder
from terrain_splat_addon.terrain.light.points import light_at
from terrain_splat_addon.terrain.light.scene import LightScene
from terrain_splat_addon.terrain.model.light import Light, Sun
from terrain_splat_addon.terrain.model.spec import Rect
from tests.support import terrains

RECT = Rect(-32, -32, 32, 32)
X, Y = np.meshgrid(np.linspace(-32, 32, 129), np.linspace(32, -32, 129))
SQUARE = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)], np.float32)
TWO_TRIANGLES = np.array([(0, 1, 2), (0, 2, 3)], np.int32)


def scene(heights, direction=270, elevation=45, occluders=(), matrix=None):
    level = LevelHeights.alone(RECT, heights.astype(np.float32))
    light = Light(sun=Sun(True, direction, elevation))
    return LightScene.of(level, light, np.eye(4) if matrix is None else matrix, occluders)


def baked(*arguments, **options):
    return baking.bake(scene(*arguments, **options), None)


@given(st.floats(-2, 2), st.floats(-2, 2))
def test_an_open_plane_gets_the_whole_sky_at_any_slope(east, north):
    assert baked(east * X[::4, ::4] + north * Y[::4, ::4])[0].min() > 0.98


@pytest.mark.parametrize("slope", [0.3, 1, 2])
def test_the_bottom_of_a_cone_sees_the_sky_inside_its_rim(slope):
    assert baked(slope * np.hypot(X, Y))[0, 64, 64] == pytest.approx(1 / (1 + slope**2), abs=0.01)


@given(st.floats(0, 360), st.floats(15, 60))
def test_a_tower_casts_its_shadow_away_from_the_sun_and_as_long_as_it_should(direction, elevation):
    length = 6 / np.tan(np.radians(elevation))
    sun = baked(6.0 * (np.hypot(X, Y) < 4), direction, elevation)[1]
    east, north, _ = Sun(True, direction, 0).vector
    behind = -(X * east + Y * north)
    from_shadow = np.hypot(behind - behind.clip(0, length), X * north - Y * east)
    assert sun[(from_shadow < 2) & (np.hypot(X, Y) > 5)].max() < 0.1
    assert sun[from_shadow > 5.5].min() > 0.9


def test_the_sun_stays_in_the_world_when_the_terrain_turns():
    tower = 6.0 * (np.hypot(X, Y) < 4)
    quarter_turn = np.array([[0, -1, 0, 9], [1, 0, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1.0]])
    assert np.allclose(baked(tower, 270, matrix=quarter_turn), baked(tower, 0), atol=0.005)


@pytest.mark.parametrize("elevation", [0, 90])
def test_a_sun_on_the_horizon_or_overhead_is_baked(elevation):
    sun = baked(6.0 * (np.hypot(X, Y) < 4), elevation=elevation)[1]
    assert sun[64, 100] == (elevation == 90) and sun[64, 64] > 0.4


@pytest.mark.parametrize(("side", "columns", "direction"), [(33, 3, 250), (257, 5, 275)])
def test_the_terrains_of_a_level_agree_on_their_borders_and_with_the_whole(side, columns, direction):
    cells = side - 1
    ground = 2 * terrains.noise(np.random.default_rng(1), (2 * cells + 1, columns * cells + 1), side / 2)
    ground[:, : cells // 2] += 40
    light = Light(sun=Sun(True, direction, 12))
    steps = [(row, column) for row in (0, 1) for column in range(columns)]

    def read(step):
        return ground[step[0] * cells :, step[1] * cells :][:side, :side]

    small = overview_shape(steps, (side, side))
    overview = overview_of({step: resample_texels(read(step), small) for step in steps})
    joined = np.full((2, *ground.shape), np.nan, np.float32)
    for row, column in steps:
        rect = Rect(64 * column, -64 * row - 64, 64 * column + 64, -64 * row)
        heights = LevelHeights.around((row, column), rect, steps, read, overview)
        part = baking.bake(LightScene.of(heights, light, np.eye(4)), None)
        there = joined[:, row * cells :, column * cells :][:, :side, :side]
        assert np.array_equal(there[~np.isnan(there)], part[~np.isnan(there)])
        there[...] = part
    whole = LevelHeights.alone(Rect(0, -128, 64 * columns, 0), ground)
    assert np.abs(joined - baking.bake(LightScene.of(whole, light, np.eye(4)), None)).mean() < 0.01
    # The ridge shades ground that is no neighbour of its terrain.
    assert joined[1, cells // 2 : cells, 2 * cells : 2 * cells + cells // 4].mean() < 0.02


@pytest.mark.parametrize(("transmission", "passing"), [(0, 0), (0.5, np.exp(-0.5))])
def test_a_floating_roof_casts_a_shadow_beside_the_ground_beneath_it(transmission, passing):
    matrices = np.array([[[4, 0, 0, -10], [0, 4, 0, 0], [0, 0, 4, 12]]], np.float32)
    roof = Occluder(SQUARE, TWO_TRIANGLES, matrices, transmission)
    lit = scene(0 * X, occluders=[roof])
    sky, sun = baking.bake(lit, None)
    assert sun[(abs(X - 2) < 3) & (abs(Y) < 3)].mean() == pytest.approx(passing, abs=0.05)
    assert sun[(abs(X - 2) > 5.5) | (abs(Y) > 5.5)].min() == 1
    assert 0.8 < sky[(abs(X + 10) < 3) & (abs(Y) < 3)].mean() < 0.97 < sky[0, -1]
    points = np.array([(-4, 0, 6), (-10, 0, 14)], np.float32)
    assert light_at(lit, points, np.array([(0, 0, 1)] * 2, np.float32))[:, 1] == pytest.approx((passing, 1), abs=0.15)


def test_a_bake_comes_from_the_cache_until_the_sun_moves(tmp_path):
    cache = Cache(tmp_path)
    first = baking.bake(scene(np.sin(X)), cache)
    assert np.array_equal(baking.bake(scene(np.sin(X)), cache), first) and len(list(tmp_path.iterdir())) == 1
    assert not np.array_equal(baking.bake(scene(np.sin(X), elevation=10), cache), first)
