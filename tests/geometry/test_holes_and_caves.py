"""Holes are cut along their outline, and caves survive a budget, with no other gap in the mesh."""

import dataclasses

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from terrain_splat_addon.errors import TerrainError
from terrain_splat_addon.export.geometry.budget import tile_pieces
from terrain_splat_addon.export.geometry.chunks import tile_meshes
from terrain_splat_addon.export.geometry.piece import Piece
from terrain_splat_addon.terrain.ground.mesh import MeshAttribute
from terrain_splat_addon.terrain.model.layer import Layer
from terrain_splat_addon.terrain.model.spec import Rect, TerrainSpec
from tests.geometry.shapes import (
    areas,
    cave,
    cave_mesh,
    cave_weights,
    corners_of,
    heights_at,
    hills,
    inner_open_edges,
    round_hole,
    snapshot,
    with_deleted_faces,
)
from tests.web.scenes import hills_recipe, modelled

tilings = st.tuples(st.integers(1, 3), st.integers(1, 3))
places = st.floats(-20, 20)


@settings(max_examples=15)
@given(places, places, st.floats(3, 10), tilings, st.sampled_from([2, 9, 50, 65]), st.sampled_from([0, 600, 3000]))
def test_a_hole_is_round_and_the_only_gap(x, y, radius, tiles, side, budget):
    pieces = tile_pieces(snapshot(hills((side, side)), holes=round_hole(x, y, radius), tiles=tiles, triangles=budget))
    corners, rim = corners_of(pieces), inner_open_edges(pieces)
    assert len(corners) <= (budget or np.inf)
    assert areas(corners).min() > 0
    assert np.abs(np.hypot(rim[..., 0] - x, rim[..., 1] - y) - radius).max() < 0.15
    slack = 0.5 if budget else 0.1
    assert np.abs(np.hypot(*(rim.mean(axis=1)[:, :2] - [x, y]).T) - radius).max() < 0.05 + slack
    assert 64 * 64 - areas(corners).sum() == pytest.approx(np.pi * radius**2, abs=2 * np.pi * radius * slack)


def test_a_hole_of_one_texel_is_found_inside_a_large_triangle():
    holes = np.zeros((257, 257), "f4")
    holes[71, 101] = 1
    pieces = tile_pieces(snapshot(np.zeros((2, 2)), holes=holes))
    assert [len(heights_at(pieces, -32 + 101 / 4 + away, 32 - 71 / 4 + 0.003)) for away in (0.001, 0.301)] == [0, 1]
    assert len(pieces[0].triangles) < 600


def test_a_hole_goes_through_a_cave_and_leaves_seams_closed():
    mesh = cave_mesh(33)
    flat = np.random.default_rng(0).normal(size=(mesh.triangles.size, 3)).astype("f4")
    faceted = dataclasses.replace(mesh, corner_normals=MeshAttribute(np.arange(len(flat)).reshape(-1, 3), flat))
    pieces = tile_pieces(cave(faceted, holes=round_hole(8, 6, 3)))
    rim = inner_open_edges(pieces)
    assert np.abs(np.hypot(rim[..., 0] - 8, rim[..., 1] - 6) - 3).max() < 0.15
    assert [len(heights_at(pieces, 8.01, y)) for y in (2.51, 6.01)] == [3, 0]


def test_holes_that_a_budget_cannot_hold_are_refused_with_a_budget_that_can():
    holes = np.max([round_hole(x, y, 3) for x in (-20, 0, 20) for y in (-20, 0, 20)], axis=0)
    with pytest.raises(TerrainError, match=r"holes need more; allow about \d+") as refusal:
        tile_pieces(snapshot(hills((33, 33)), holes=holes, triangles=10))
    enough = int(str(refusal.value).split()[-1])
    assert len(tile_pieces(snapshot(hills((33, 33)), holes=holes, triangles=enough))[0].triangles) <= enough


@pytest.mark.parametrize(("budget", "tiles"), [(2000, (1, 1)), (500, (3, 2))])
def test_a_budget_keeps_a_cave_joined_to_the_ground(budget, tiles):
    pieces = tile_pieces(cave(triangles=budget, tiles=tiles))
    corners = corners_of(pieces)
    assert budget - 4 <= len(corners) <= budget
    assert len(inner_open_edges(pieces)) == 0
    for x, y in (8.01, 5.01), (4.01, 4.01), (-20.01, 25.01):
        assert heights_at(pieces, x, y) == pytest.approx(heights_at(tile_pieces(cave()), x, y), abs=0.5)
    assert len(heights_at(pieces, 8.01, 5.01)) == 3
    faces = np.cross(corners[:, 1, :3] - corners[:, 0, :3], corners[:, 2, :3] - corners[:, 0, :3])
    assert ((faces * corners[..., 3:6].sum(axis=1)).sum(axis=1) > 0).all()


def test_a_budget_that_cannot_keep_a_cave_is_refused_with_its_place():
    with pytest.raises(TerrainError, match=r"cannot keep the overhangs or caves at X, Y = \([78]\.\d, [4-7]\.\d\)"):
        tile_pieces(cave(triangles=10))


def with_uv_maps(tmp_path, mesh, shifts, **settings):
    """Each triangle's UVs are its X and Y over 64, plus its shift."""
    recipe = modelled(hills_recipe(tmp_path, 1))
    uvs = mesh.positions[mesh.triangles, :2] / 64 + shifts[:, None, None].astype("f4")
    by_corner = MeshAttribute(np.arange(uvs.size // 2).reshape(-1, 3), uvs.reshape(-1, 2))
    shaped = cave(dataclasses.replace(mesh, uv_maps=dict.fromkeys(recipe.mesh.uv_maps, by_corner)), **settings)
    return dataclasses.replace(shaped, spec=dataclasses.replace(shaped.spec, stages=recipe.spec.stages))


@pytest.mark.parametrize("reach", [0, 12])
def test_a_budget_keeps_uv_seams_closed(tmp_path, reach):
    mesh = cave_mesh(33, reach)
    pieces = tile_pieces(with_uv_maps(tmp_path, mesh, mesh.positions[mesh.triangles, 0].mean(1) < 0, triangles=600))
    corners = corners_of(pieces)
    assert (len(corners) <= 600, len(inner_open_edges(pieces))) == (True, 0)
    shift = (corners[..., 0].mean(axis=1) < 0)[:, None, None]
    assert corners[..., 6:8] == pytest.approx(corners[..., :2] / 64 + shift, abs=1e-5)


def test_more_seams_than_a_budget_can_keep_are_refused(tmp_path):
    mesh = cave_mesh(33)
    with pytest.raises(TerrainError, match="UV seams need more"):
        tile_pieces(with_uv_maps(tmp_path, mesh, np.arange(len(mesh.triangles)), triangles=600))


@settings(max_examples=8)
@given(places, places, st.floats(1, 8), tilings)
def test_deleted_faces_stay_a_hole_under_a_budget(x, y, radius, tiles):
    mesh, deleted = with_deleted_faces(cave_mesh(reach=0), x, y, radius)
    pieces = tile_pieces(cave(mesh, triangles=1500, tiles=tiles))
    assert len(corners_of(pieces)) <= 1500
    assert 64 * 64 - areas(corners_of(pieces)).sum() == pytest.approx(deleted, rel=0.02)


def test_a_cave_that_stops_short_of_an_edge_leaves_that_to_the_ground():
    mesh = cave_mesh()
    mesh = dataclasses.replace(mesh, triangles=mesh.triangles[(mesh.positions[mesh.triangles, 0] <= 18).all(axis=1)])
    caves = cave_weights(TerrainSpec("field", Rect(-32, -32, 18, 32), (Layer(0),)), mesh)
    on_edge, beside = (caves.at(mesh.positions[mesh.positions[:, 0] == x], caves.sites.shares) for x in (18, 17))
    assert on_edge.max() < 0.001 and beside.max() > 0.5


@pytest.mark.parametrize("triangles", [0, 900])
def test_a_caves_chunks_meet_the_grounds_with_no_crack(triangles):
    (tile,) = tile_meshes(cave(triangles=triangles), None)
    assert set(tile.kinds) == {"", "cave", "mouth"}
    pieces = [Piece(chunk["POSITION"][:, [0, 2, 1]], chunk["indices"]) for chunk in tile.chunks]
    assert not len(inner_open_edges(pieces))
