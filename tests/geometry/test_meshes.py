"""Cutting, chunking and simplifying, judged by the triangles alone."""

import dataclasses

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from terrain_splat_addon.errors import TerrainError
from terrain_splat_addon.export.geometry.budget import tile_pieces
from terrain_splat_addon.export.geometry.cut import cut_into_tiles
from terrain_splat_addon.export.geometry.normal_map import tile_normal_maps
from terrain_splat_addon.export.geometry.piece import CHUNK_TRIANGLES, Piece
from terrain_splat_addon.export.run import prepared
from terrain_splat_addon.export.tiles.cutting import Tiling
from terrain_splat_addon.terrain.ground.mesh import MeshAttribute
from terrain_splat_addon.terrain.ground.raster import rasterize
from terrain_splat_addon.terrain.model.layer import Layer
from terrain_splat_addon.terrain.model.spec import Rect, TerrainSpec
from terrain_splat_addon.terrain.snapshot import TerrainSnapshot
from terrain_splat_addon.terrain.weights.grid import WeightGrid
from tests.geometry.shapes import areas, corners_of
from tests.web.scenes import hills_recipe, modelled

RECT = Rect(-30.1, -20.3, 70.7, 41.9)
tilings = st.tuples(st.integers(1, 4), st.integers(1, 4))


def terrain(heights, rect=RECT, **settings):
    spec, weights = TerrainSpec("field", rect, (Layer(0),)), WeightGrid.from_dense(np.ones((13, 13, 1)))
    return prepared(TerrainSnapshot(spec, weights, heights.astype("f4")), settings)


def assert_one_sheet(pieces, tiling, rect):
    """Each tile is filled, face up, and every inner edge has a twin with the very same ends, so nothing cracks."""
    for tile, piece in zip(tiling.tiles(), pieces, strict=True):
        own, points = tile.rect(rect), piece.vertices[:, :2]
        assert [*points.min(axis=0), *points.max(axis=0)] == pytest.approx(list(own), abs=1e-3)
        assert areas(corners_of([piece])).min() > 0
        assert areas(corners_of([piece])).sum() == pytest.approx(own.width * own.depth, rel=1e-4)
    triangles = [list(map(tuple, triangle)) for triangle in corners_of(pieces)[..., :3].tolist()]
    edges = {(triangle[n - 1], triangle[n]) for triangle in triangles for n in range(3)}
    assert len(edges) == 3 * len(triangles)
    for a, b in edges:
        if (b, a) not in edges:
            assert any(abs(a[n % 2] - side) + abs(b[n % 2] - side) < 1e-3 for n, side in enumerate(rect))


@given(st.integers(2, 70), st.integers(2, 70), tilings, st.integers(32, 3000), st.floats(0.05, 20), st.booleans())
def test_a_budgeted_mesh_is_one_sheet_within_its_budget(rows, columns, tiles, budget, aspect, terraced):
    heights = np.random.default_rng(rows).normal(size=(rows, columns)).cumsum(0).cumsum(1)
    rect = Rect(-3.3, 1.7, 50 * aspect, 60)
    pieces = tile_pieces(terrain(np.sign(heights) if terraced else heights, rect, tiles=tiles, triangles=budget))
    assert sum(len(piece.triangles) for piece in pieces) <= budget
    assert_one_sheet(pieces, Tiling(*tiles), rect)


def test_triangles_go_where_the_relief_is():
    y, x = np.indices((129, 129))
    heights = 20 * np.exp(-((x - 30) ** 2 + (y - 100) ** 2) / 60) + 0.05 * x

    def worst_error(piece):
        raster = rasterize(piece.vertices[:, :3], piece.triangles, rect, heights.shape)
        return np.abs(raster.sample(piece.triangles, piece.vertices[:, 2]) - heights).max()

    rect = Rect(0, 0, 128, 128)
    (adaptive,), (even,) = (tile_pieces(terrain(each, rect, triangles=512)) for each in (heights, heights[::8, ::8]))
    assert len(adaptive.triangles) >= 511
    assert worst_error(adaptive) < worst_error(even) / 5
    assert len(tile_pieces(terrain(0.37 * x - 0.11 * y, rect, triangles=512))[0].triangles) == 2


def test_a_budget_too_small_for_the_tiles_says_what_is_needed():
    with pytest.raises(TerrainError, match="allow at least 12"):
        tile_pieces(terrain(np.zeros((9, 9)), tiles=(3, 2), triangles=11))


@given(st.integers(0, 1000), tilings)
def test_cutting_keeps_the_surface_and_what_it_carries(seed, tiles):
    (piece,) = tile_pieces(terrain(np.random.default_rng(seed).normal(size=(17, 17)), triangles=20 + seed % 200))
    carried = piece.vertices[:, :3] @ np.float32([0.3, -0.2, 2])
    pieces = cut_into_tiles(Piece(np.column_stack([piece.vertices, carried]), piece.triangles), Tiling(*tiles), RECT)
    assert_one_sheet(pieces, Tiling(*tiles), RECT)
    before, after = corners_of([piece]), corners_of(pieces)
    assert after[..., -1] == pytest.approx(after[..., :3] @ [0.3, -0.2, 2], abs=1e-3)
    assert areas(after) @ after[..., 2].mean(1) == pytest.approx(areas(before) @ before[..., 2].mean(1), abs=0.05)


def test_chunks_hold_every_triangle_once_and_lie_apart():
    (piece,) = tile_pieces(terrain(np.random.default_rng(0).normal(size=(129, 257)), triangles=50000))
    chunks = piece.chunks()
    assert [len(chunk.triangles) <= CHUNK_TRIANGLES for chunk in chunks] == [True] * 4
    assert sorted(map(bytes, corners_of(chunks))) == sorted(map(bytes, corners_of([piece])))
    assert sum(np.ptp(chunk.vertices[:, :2], axis=0).prod() for chunk in chunks) < 1.1 * RECT.width * RECT.depth


def test_normal_maps_agree_along_the_borders_of_tiles():
    heights = np.random.default_rng(0).normal(size=(41, 61))
    west, east = tile_normal_maps(terrain(heights, tiles=(2, 1), triangles=10))
    for level in range(4):
        left, right = (np.frombuffer(m.mips[level], "u1").reshape(41 >> level, 31 >> level, 2) for m in (west, east))
        assert (left[:, -1] == right[:, 0]).all()
        assert (left[:, 0] != right[:, 0]).any()


def test_a_modelled_mesh_is_simplified_only_when_over_budget_and_keeps_its_colours(tmp_path):
    snapshot = modelled(hills_recipe(tmp_path, 1))
    assert prepared(snapshot, {"triangles": 2048}).spec.export.triangles == 0
    assert prepared(snapshot, {"triangles": 2048, "tiles": (3, 1)}).spec.export.triangles == 2048

    colors = np.ones((33, 33, 4), "f4")
    colors[5:9, 20:24, 0] = 0
    mesh = dataclasses.replace(snapshot.mesh, colors=MeshAttribute(snapshot.mesh.triangles, colors.reshape(-1, 4)))
    flat = dataclasses.replace(snapshot, mesh=mesh, heightmap=np.zeros((33, 33), "f4"))
    (piece,) = tile_pieces(prepared(flat, {"triangles": 400}))
    raster = rasterize(piece.vertices[:, :3], piece.triangles, snapshot.rect_in_metres, (33, 33))
    assert raster.sample(piece.triangles, piece.vertices[:, 8]) == pytest.approx(colors[..., 0], abs=0.01)
