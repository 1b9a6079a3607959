"""The placement keeps its promises on random terrains, with no Blender."""

from dataclasses import replace

import numpy as np
import pytest

from terrain_splat_addon.errors import TerrainError
from terrain_splat_addon.terrain.ground.mesh_index import MeshIndex
from terrain_splat_addon.terrain.ground.surface import Surface
from terrain_splat_addon.terrain.model.scatter import Scatter
from terrain_splat_addon.terrain.model.spec import Rect
from terrain_splat_addon.terrain.plants.clearings import Props, Road
from terrain_splat_addon.terrain.plants.placement import Placement, Site, joined, place
from terrain_splat_addon.terrain.rules.outline import from_points
from terrain_splat_addon.terrain.weights.channels import HOLES, PLANT_PAINT
from terrain_splat_addon.terrain.weights.grid import WeightGrid, Window, quantize

SEEDS = pytest.mark.parametrize("seed", range(6))


def site_of(weight, side=100.0, slope=0.0, **rest):
    rows, columns = weight.shape
    rect = Rect(0, 0, side * (columns - 1) / (rows - 1), side)
    heights = np.tile(np.linspace(0, slope * rect.width, columns, dtype=np.float32), (rows, 1))
    weights = WeightGrid.from_dense(np.dstack([weight, 1 - weight]))
    return Site(rect, Surface.from_heightmap(rect, heights, weight.shape), weights, WeightGrid(weight.shape), **rest)


def random_kind(rng):
    spacing = rng.uniform(1, 3)
    return Scatter(rng.uniform(0.1, 2) / spacing**2, spacing, rng.choice([0, 0.8]), seed=int(rng.integers(1000)))


def nearest(points):
    apart = np.hypot(*(points[:, None, :2] - points[:, :2]).T)
    np.fill_diagonal(apart, np.inf)
    return apart.min(axis=1)


def by_id(plants):
    return dict(zip(plants.ids.tolist(), plants.matrices(), strict=True))


def quad(x_min, y_min, x_max, y_max, z):
    corners = [(x_min, y_min, z), (x_max, y_min, z), (x_max, y_max, z), (x_min, y_max, z)]
    return MeshIndex(np.float32(corners), np.array([[0, 1, 2], [0, 2, 3]]))


@SEEDS
def test_two_terrains_that_meet_have_the_plants_of_one_and_keep_the_spacing(seed):
    rng = np.random.default_rng(seed)
    kind, weight = random_kind(rng), rng.random((33, 65)) ** 0.3
    whole = place(kind, 0, site_of(weight, 40))
    moved = np.eye(4)
    moved[0, 3] = 40
    sites = site_of(weight[:, :33], 40), site_of(weight[:, 32:], 40, matrix=moved, offset=(40, 0))
    halves = joined([place(kind, 0, site) for site in sites])
    assert sorted(halves.ids) == sorted(whole.ids)
    assert np.allclose([by_id(halves)[key] for key in whole.ids], whole.matrices(), atol=1e-4)
    assert len(halves.ids) > 20
    assert nearest(halves.positions).min() >= kind.spacing


def test_the_spacing_holds_where_the_pattern_repeats():
    points = place(Scatter(density=100, spacing=1), 0, site_of(np.ones((2, 41)), 5)).positions
    assert nearest(points).min() >= 1
    assert len(points) > 0.58 * 5 * 200


@pytest.mark.parametrize(("density", "spacing"), [(0.003, 0), (0.003, 0.01), (0.05, 2), (0.14, 2), (0.3, 0)])
@pytest.mark.parametrize("weight", [1, 0.4])
def test_the_count_is_density_times_weight_times_area(density, spacing, weight):
    plants = place(Scatter(density, spacing), 0, site_of(np.full((9, 9), weight), 700))
    assert len(plants.ids) == pytest.approx(density * weight * 700**2, rel=0.08)


def test_clumping_gathers_the_same_number_of_plants():
    site = site_of(np.ones((9, 9)), 400)
    even, clumped = (place(Scatter(0.3, clumping=amount), 0, site).positions for amount in (0, 1))
    assert len(clumped) == pytest.approx(len(even), rel=0.08)
    bare = [(np.histogram2d(*points[:, :2].T, 80)[0] == 0).mean() for points in (even, clumped)]
    assert bare[0] < 0.01 < 0.25 < bare[1]


@SEEDS
def test_an_edit_changes_only_the_plants_that_it_reaches_and_places_little_again(seed):
    rng = np.random.default_rng(seed)
    kind, site = random_kind(rng), site_of(rng.random((600, 600)), 150)
    paint, placement = WeightGrid((600, 600)), Placement()
    chunks = len(list(placement.update(kind, 0, site, paint)))
    before = by_id(placement.plants)
    top, left = rng.integers(0, 500, 2).tolist()
    window, ones = Window(top, left, top + 100, left + 100), np.ones((1, 100, 100), np.float32)
    if seed % 3 == 0:
        site.weights.write(window, quantize(np.uint16([0]), ones))
    elif seed % 3 == 1:
        HOLES.write(site.holes, window, ones)
    else:
        PLANT_PAINT.write(paint, window, np.concatenate([0 * ones, ones]))
    assert len(list(placement.update(kind, 0, site, paint))) <= 4 < chunks
    after = by_id(placement.plants)
    assert all(np.array_equal(before[key], after[key]) for key in before.keys() & after.keys())
    x, y, _ = np.array([(before | after)[key][:, 3] for key in before.keys() ^ after.keys()]).T
    rows, columns = site.ground.texel_at(x, y)
    assert top - 1 < rows.min() <= rows.max() < top + 100
    assert left - 1 < columns.min() <= columns.max() < left + 100
    assert np.array_equal(placement.plants.positions, place(kind, 0, site, paint).positions)


def test_a_higher_density_only_adds_plants():
    site = site_of(np.ones((9, 9)))
    few, many = (set(place(Scatter(density, spacing=2), 0, site).ids) for density in (0.02, 0.12))
    assert few < many


@pytest.mark.parametrize("lean", [0, 0.5, 1])
def test_size_turn_and_lean(lean):
    site = site_of(np.ones((9, 9)), slope=1)
    matrices = place(Scatter(0.1, size=(2, 3), turn=(10, 40), lean=lean), 0, site).matrices()
    sizes = np.linalg.norm(matrices[:, :, 2], axis=1)
    assert (sizes.min(), sizes.max()) == pytest.approx((2, 3), abs=0.02)
    cosine, sine = np.cos(lean * np.pi / 4), np.sin(lean * np.pi / 4)
    upright = np.array([[cosine, 0, sine], [0, 1, 0], [-sine, 0, cosine]]) @ matrices[:, :, :3] / sizes[:, None, None]
    assert np.allclose(upright[:, :, 2], [0, 0, 1], atol=1e-4)
    turns = np.degrees(np.arctan2(upright[:, 1, 0], upright[:, 0, 0]))
    assert (turns.min(), turns.max()) == pytest.approx((10, 40), abs=0.5)
    assert np.allclose(matrices[:, 2, 3], matrices[:, 0, 3], atol=1e-3)


def test_tilt_and_the_steepest_slope():
    site = site_of(np.ones((9, 9)), slope=1)
    upward = place(Scatter(0.1, size=(1, 1), tilt=20, max_slope=46), 0, site).matrices()[:, 2, 2]
    assert np.degrees(np.arccos(upward.min())) == pytest.approx(20, abs=0.2)
    assert not len(place(Scatter(0.1, max_slope=44), 0, site).ids)


@pytest.mark.parametrize("fill", [False, True])
def test_plants_keep_off_roads_but_not_off_their_own_layers(fill):
    road = Road(1, from_points([(20, 20, 1), (80, 20, 1), (80, 80, 1), (20, 80, 1), (20, 20, 1)], fill), 2, 1)
    site, kind = site_of(np.ones((5, 5)), roads=(road,)), Scatter(3, clearance=1)
    ring = np.abs(place(kind, 0, site).positions[:, :2] - 50)
    ring = ring[ring.min(axis=1) < 25].max(axis=1) - 30
    assert np.abs(ring).min() == pytest.approx(3.5, abs=0.02)
    assert (ring < 0).any() != fill
    assert len(place(kind, 0, replace(site, roads=(road._replace(layer=0),))).ids) == pytest.approx(30_000, rel=0.02)


def test_a_prop_clears_only_ground_below_its_top():
    lake, roof, cave = quad(-9, -9, 109, 109, 2), quad(50, 50, 60, 60, 12), quad(70, 10, 90, 30, 1)
    site = site_of(np.ones((9, 9)), slope=0.1, props=Props([lake, roof, cave]))
    x, y, _ = place(Scatter(3, clearance=1), 0, site).positions.T
    assert x.min() == pytest.approx(20.2, abs=0.05)
    assert np.hypot(*np.maximum(np.abs([x - 55, y - 55]) - 5, 0)).min() == pytest.approx(1, abs=0.25)
    assert ((np.abs(x - 80) < 10) & (np.abs(y - 20) < 10)).sum() == pytest.approx(1200, rel=0.1)


def test_too_many_plants_are_refused():
    with pytest.raises(TerrainError, match=r"density must be at most 0\.2 here"):
        place(Scatter(1), 0, site_of(np.ones((9, 9)), 10_000))


@SEEDS
def test_the_index_finds_the_highest_of_random_triangles(seed):
    rng = np.random.default_rng(seed)
    corners = (rng.random((300, 1, 3)) * 20 + rng.normal(0, 0.3 + seed, (300, 3, 3))).astype(np.float32)
    points = rng.uniform(-5, 25, (400, 2))
    heights, normals = MeshIndex(corners.reshape(-1, 3), np.arange(900).reshape(-1, 3)).top_at(*points.T)
    plans = np.concatenate([corners[..., :2], np.ones((300, 3, 1))], axis=2)
    shares = np.column_stack([points, np.ones(400)]) @ np.linalg.inv(plans)
    expected = np.where(shares.min(axis=2) >= 0, (shares * corners[:, None, :, 2]).sum(axis=2), -np.inf)
    clear = (np.abs(shares.min(axis=2)) > 0.003).all(axis=0)
    assert np.allclose(np.nan_to_num(heights, nan=-np.inf)[clear], expected.max(axis=0)[clear], atol=1e-3)
    met = clear & np.isfinite(heights)
    edges = np.diff(corners[expected.argmax(axis=0)[met]], axis=1)
    assert met.any()
    assert np.allclose((edges * normals[met, None]).sum(axis=2), 0, atol=1e-2)
