"""The default budget, and the quality of the meshes that it gives."""

import dataclasses

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from terrain_splat_addon.errors import TerrainError
from terrain_splat_addon.export.geometry.budget import tile_pieces
from terrain_splat_addon.export.geometry.chunks import tile_meshes
from terrain_splat_addon.export.geometry.simplified import simplified_piece
from terrain_splat_addon.export.run import export_snapshot
from terrain_splat_addon.terrain.ground.edges import SharedEdges
from terrain_splat_addon.terrain.ground.raster import rasterize
from tests.geometry.shapes import SQUARE, areas, cave_mesh, corners_of, hills, inner_open_edges, snapshot
from tests.support.exports import read_manifest

RAW = {"targets": "raw", "layer_size": 8}
ROWS, COLUMNS = np.indices((129, 129))
SHAPES = {
    "hills": hills((129, 129)),
    "rough": np.random.default_rng(0).normal(size=(129, 129)).cumsum(0).cumsum(1) / 10,
    "mesa": 10 * np.tanh((35 - np.hypot(ROWS - 60, COLUMNS - 70)) / 2) + hills((129, 129)) / 3,
}
# The worst and the mean error of pydelatin 0.4 with 2,000 triangles.
PEER = {"hills": (0.298, 0.0963), "rough": (1.849, 0.5284), "mesa": (0.373, 0.0918)}


def errors(piece, heights):
    raster = rasterize(piece.vertices, piece.triangles, SQUARE, heights.shape)
    return np.abs(raster.sample(piece.triangles, piece.vertices[:, 2]) - heights)


@pytest.mark.parametrize("name", SHAPES)
def test_the_errors_are_near_pydelatins(name):
    off = errors(*tile_pieces(snapshot(SHAPES[name], triangles=2000)), SHAPES[name])
    assert off.max() <= 1.2 * PEER[name][0]
    assert off.mean() <= 1.1 * PEER[name][1]


def test_a_large_recipe_gets_the_default_budget_in_a_small_file(tmp_path):
    heights = np.random.default_rng(0).normal(size=(401, 401))
    export_snapshot(snapshot(heights, mesh_lods=0), tmp_path / "default", RAW)
    (tile,) = read_manifest(tmp_path / "default")["tiles"]
    assert 299_990 < tile["mesh"]["triangles"] <= 300_000
    assert (tmp_path / "default/mesh.glb").stat().st_size < 14 * tile["mesh"]["triangles"]
    export_snapshot(snapshot(heights, mesh_lods=0, triangles=0), tmp_path / "all", RAW)
    (tile,) = read_manifest(tmp_path / "all")["tiles"]
    assert ("mesh" in tile, "normal_map" in tile, tile["heightmap"]["width"]) == (False, False, 401)


def test_a_mesh_finer_than_its_heightmap_keeps_its_relief():
    mesh = cave_mesh(65, reach=0)
    (piece,) = tile_pieces(snapshot(mesh.heightmap(SQUARE, (5, 5)), mesh=mesh, triangles=3000))
    assert errors(piece, mesh.heightmap(SQUARE, (65, 65))).max() < 0.05


@settings(max_examples=15)
@given(st.integers(0, 1000), st.integers(2, 40), st.tuples(st.integers(1, 3), st.integers(1, 3)))
def test_kept_lines_are_edges_of_the_mesh_at_their_own_heights(seed, count, tiles):
    random = np.random.default_rng(seed)
    line = np.column_stack([np.linspace(-30, 30, count), random.uniform(-30, 30, count), random.normal(size=count)])
    piece = simplified_piece(snapshot(hills((37, 37)), triangles=900, tiles=tiles), [line])
    corners = corners_of([piece])[..., :3]
    assert (len(corners) <= 900, len(inner_open_edges([piece])), areas(corners).min() > 0) == (True, 0, True)
    middles = (corners + corners[:, [1, 2, 0]]) / 2
    ends = np.stack([corners, corners[:, [1, 2, 0]], middles])
    on_line = np.ones(middles.shape[:2], bool)
    for axis in 1, 2:
        on_line &= (np.abs(np.interp(ends[..., 0], line[:, 0], line[:, axis]) - ends[..., axis]) < 2e-3).all(axis=0)
    on_line &= (np.abs(ends[..., 0]) <= 30).all(axis=0)
    # Each edge is there twice.
    assert np.abs(ends[0] - ends[1])[on_line, 0].sum() == pytest.approx(120, abs=0.01)


def test_kept_lines_that_cross_are_refused():
    lines = [np.array([[-9.1, -7, 0], [9, 8.3, 0]]), np.array([[-9, 7.2, 0], [8.7, -8, 0]])]
    with pytest.raises(TerrainError, match="cross each other"):
        simplified_piece(snapshot(hills((9, 9)), triangles=100), lines)


def test_triangles_find_most_of_their_vertices_in_a_cache_of_sixteen():
    ((chunk,),) = (mesh.chunks for mesh in tile_meshes(snapshot(SHAPES["mesa"], triangles=8000), None))
    loaded = []
    for index in chunk["indices"].ravel().tolist():
        if index not in loaded[-16:]:
            loaded.append(index)
    assert len(loaded) < 0.75 * len(chunk["indices"])


def test_lods_ship_only_where_the_level_is_large_enough_to_show_them():
    alone = snapshot(SHAPES["hills"], triangles=4000)
    edges = SharedEdges.from_margin(alone.heightmap, SQUARE, {"west": alone.heightmap[:, 1]})
    found = []
    for terrains in 0, 12, 200:
        in_level = dataclasses.replace(alone, edges=dataclasses.replace(edges, beyond={"west": terrains}))
        (mesh,) = tile_meshes(in_level, None)
        assert all(switch["distance"] < 64 * terrains + 46 for switch in mesh.switches)
        found.append(len(mesh.lods))
    assert 0 == found[0] < found[1] < found[2]
