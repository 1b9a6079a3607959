"""The ground that roads make, with no Blender."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from terrain_splat_addon.export.geometry.budget import tile_pieces
from terrain_splat_addon.export.geometry.topology import areas_from_above
from terrain_splat_addon.terrain.model.road import Road, Stretch
from terrain_splat_addon.terrain.recipe.load import snapshot_recipe
from terrain_splat_addon.terrain.recipe.parse import parse_recipe
from terrain_splat_addon.terrain.roads.boxes import pairs_in_boxes
from terrain_splat_addon.terrain.roads.line import centre_lines
from terrain_splat_addon.terrain.roads.natural import NaturalGround
from terrain_splat_addon.terrain.roads.profile import graded
from terrain_splat_addon.terrain.roads.shaping import lifts
from tests.support.exports import write_recipe

SEEDS = st.integers(0, 2**32 - 1)


def line(points, half_width=3.0, closed=False, fill=False, **road):
    rows = np.array([(*(*point, 0)[:3], 1) for point in points], float)
    return centre_lines([(rows, closed)], half_width, Road(enabled=True, level=True, **road), fill)[0]


def shaped(lines, ground, x, y):
    x, y = np.broadcast_arrays(np.asarray(x, float), np.asarray(y, float))
    z = ground(x, y).flatten()
    moved, rises = lifts(graded(lines, ground), x.ravel(), y.ravel(), z)
    z[moved] += rises
    return z.reshape(x.shape)


def flat(x, _y):
    return np.zeros_like(x)


@pytest.mark.parametrize("in_one", [False, True])
def test_a_switchback_has_a_bank_and_two_whole_legs(in_one):
    legs = [(-40, -6, -3.6), (20, -6, -3.6)], [(20, 6, 3.6), (-40, 6, 3.6)]
    lines = [line([*legs[0], (26, 0, 0), *legs[1]])] if in_one else [line(leg) for leg in legs]
    x, y = np.mgrid[-30:10:81j, -20:20:161j]
    z = shaped(lines, lambda x, y: 0.6 * y, x, y)
    # An even slope from one shoulder to the other rises 0.36 m in each step.
    assert np.abs(np.diff(z, axis=1)).max() < 0.6
    assert z[np.abs(np.abs(y) - 6) <= 3] == pytest.approx(3.6 * np.sign(y[np.abs(np.abs(y) - 6) <= 3]), abs=1e-3)


@settings(max_examples=15, derandomize=True, deadline=None)
@given(SEEDS)
def test_no_bank_spoils_a_road_or_has_a_wall(seed):
    random = np.random.default_rng(seed)
    lines = []
    for middle in -12, 0, 12:
        points = np.column_stack(
            [np.linspace(-40, 40, 7), middle + random.uniform(-2, 2, 7), np.full(7, random.uniform(-3, 3))]
        )
        lines.append(line(points, 2.0, bank=random.uniform(4, 20)))
    for each in lines:
        on_road = each.at(np.linspace(0, each.distances[-1], 99))
        found = shaped(lines, flat, on_road[:, 0], on_road[:, 1] + random.uniform(-2, 2, 99))
        assert found == pytest.approx(on_road[:, 2], abs=1e-3)
    z = shaped(lines, flat, *np.mgrid[-50:50:41j, -30:30:601j])
    assert np.abs(np.diff(z, axis=1)).max() < 0.4


@settings(max_examples=15, derandomize=True, deadline=None)
@given(SEEDS, st.booleans())
def test_a_road_that_follows_the_ground_keeps_within_its_gradient(seed, closed):
    random = np.random.default_rng(seed)
    phase = random.uniform(0, 6)

    def ground(x, y):
        return 8 * np.sin(x / 15 + phase) + 5 * np.cos(y / 9)

    gradient = random.uniform(0.02, 0.3)
    drawn = line(random.uniform(-80, 80, (4, 2)), closed=closed, follow_ground=True, max_gradient=gradient)
    (road,) = graded([drawn], ground).lines
    assert (np.abs(np.diff(road.points[:, 2])) <= gradient * np.diff(road.distances) + 1e-9).all()
    assert abs(np.mean(road.points[:, 2] - ground(*road.points[:, :2].T))) < 4
    assert not closed or road.points[0, 2] == pytest.approx(road.points[-1, 2], abs=1e-6)


def test_a_side_road_meets_the_main_road_at_its_height():
    lines = [line([(0, 0), (0, 60)], follow_ground=True), line([(-50, 0, 2), (50, 0, 2)])]
    assert shaped(lines, flat, *np.mgrid[-9:9:19j, -3:3:7j]) == pytest.approx(2, abs=0.05)
    assert shaped(lines, flat, 0, [50]) == pytest.approx(0)


def test_junctions_win_over_the_gradient_and_a_pad_stays_flat():
    pad = line([(-20, 30, 9), (20, 30, 9), (20, 70, 9), (-20, 70, 9)], closed=True, fill=True)
    lines = [line([(0, -9), (0, 55)], follow_ground=True, max_gradient=0.05), line([(-50, 0), (50, 0)]), pad]
    assert shaped(lines, flat, *np.mgrid[-9:9:19j, -3:3:7j]) == pytest.approx(0, abs=0.01)
    assert shaped(lines, flat, *np.mgrid[-9:9:19j, 30:70:41j]) == pytest.approx(9, abs=0.01)


@pytest.mark.parametrize(
    ("road", "expected"),
    [
        ({"camber": 0.2}, [0, -0.05, -0.2]),
        ({"depth": 2}, [-2, -1.5, 0]),
        ({"depth": 2, "section": "v"}, [-2, -1, 0]),
        ({"depth": 2, "section": "flat"}, [-2, -2, 0]),
    ],
)
def test_cross_sections(road, expected):
    assert shaped([line([(-9, 0), (9, 0)], **road)], flat, 0, [0, 1.5, -3]) == pytest.approx(expected)


def test_a_road_passes_over_itself_on_a_bridge():
    loop = [(-30, 0, 0), (30, 0, 0), (30, 30, 3), (0, 30, 6), (0, -30, 6)]
    z = shaped([line(loop, stretches=(Stretch(start=(0, 8), end=(0, -8)),))], flat, *np.mgrid[-9:10, -7:8])
    assert z == pytest.approx(0, abs=1e-6)


def test_a_pad_on_a_slope_is_level_at_its_mean_height():
    pad = line([(0, 0, 0), (40, 0, 0), (40, 40, 8), (20, 20, 4), (0, 40, 8)], closed=True, fill=True)
    z = shaped([pad], lambda x, y: y / 5, [2, 20, 38, 20], [2, 10, 30, 39])
    assert z[:3] == pytest.approx(z[0]) and 3 < z[0] < 5 and z[3] == pytest.approx(7.8)


@settings(max_examples=20, derandomize=True, deadline=None)
@given(SEEDS)
def test_every_point_in_a_box_is_found_once(seed):
    random = np.random.default_rng(seed)
    points = random.uniform(-9, 9, (200, 2)).round(random.integers(0, 3)).astype(np.float32)
    low = random.uniform(-12, 9, (30, 2)).round()
    high = low + random.uniform(0, 6, (30, 2)).round()
    found = [pair for batch in pairs_in_boxes(*points.T, low, high) for pair in zip(*batch, strict=True)]
    inside = ((points[:, None] >= low) & (points[:, None] <= high)).all(axis=-1)
    assert len(set(found)) == len(found) and set(zip(*np.nonzero(inside), strict=True)) <= set(found)


def test_a_recipe_flattens_and_a_small_budget_keeps_its_roads_edges(tmp_path):
    x, y = np.meshgrid(np.linspace(-32, 32, 17), np.linspace(32, -32, 17))
    road = {"level": True, "follow_ground": True, "max_gradient": 0}
    nears = [{"points": points, "distance": 1, "road": road} for points in ([[-40, 3], [40, 3]], [[5, -20], [5, 20]])]
    layers = ["#000", {"rule": [{"near": near} for near in nears]}]
    heights = 20 + y / 4 + 2 * np.sin(x / 3) * np.sin(y / 2)
    recipe = write_recipe(tmp_path, layers, heights=heights, export={"triangles": 600})
    (piece,) = tile_pieces(snapshot_recipe(parse_recipe(recipe)))
    ground = NaturalGround(np.ascontiguousarray(piece.vertices[:, :3].T, float), piece.triangles)
    assert len(piece.triangles) <= 600
    assert np.ptp(ground.top_heights(*np.mgrid[-31:0:50j, 2:4:7j].reshape(2, -1))) < 0.03
    assert np.ptp(ground.top_heights(*np.mgrid[-31:31:50j, 2:4:7j].reshape(2, -1))) < 0.1


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("seed", [0, 7, 13, 39])
def test_roads_that_cross_overlap_and_turn_back_fit_a_budget(tmp_path, seed):
    random = np.random.default_rng(seed)
    routes = [random.uniform(-40, 40, (count, 2)).round(-1).tolist() for count in (1, 3, 5, 6)]
    road = {"level": True, "camber": 0.2, "refine": False}
    nears = [
        {"points": points, "distance": int(random.choice([0, 2, 5])), "road": road}
        for points in (*routes, [[-20, 5], [20, 5], [0, 5]])
    ]
    x, y = np.mgrid[-32:32:33j, -32:32:33j]
    layers = ["#000", {"rule": [{"near": near} for near in nears]}]
    recipe = write_recipe(tmp_path, layers, heights=y / 4 + np.sin(x), export={"triangles": 3000, "tiles": [2, 1]})
    pieces = tile_pieces(snapshot_recipe(parse_recipe(recipe)))
    areas = np.concatenate([areas_from_above(piece.vertices[:, :3], piece.triangles) for piece in pieces])
    # Rounding may turn a sliver between three points of a straight edge over.
    assert len(areas) <= 3000 and areas.min() > -1e-4
    assert all(np.abs(piece.vertices[:, 2]).max() < 10 for piece in pieces)
