"""No crack opens between the terrains of a level, or between any two lower-detail meshes."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from terrain_splat_addon.export.geometry.budget import tile_pieces
from terrain_splat_addon.export.geometry.lods import chunk_lods
from terrain_splat_addon.export.geometry.normal_map import tile_normal_maps
from terrain_splat_addon.terrain.ground.edges import SharedEdges
from terrain_splat_addon.terrain.ground.raster import rasterize
from tests.geometry.shapes import (
    SQUARE,
    areas,
    cave,
    cave_mesh,
    corners_of,
    hills,
    inner_open_edges,
    open_edges,
    round_hole,
    snapshot,
)

FAR = SQUARE._replace(x_max=1e5)


def quarter(whole, row, column, **options):
    cells = len(whole) // 2
    rows, columns = (slice(number * cells, (number + 1) * cells + 1) for number in (row, column))
    margin = {"north": whole[cells - 1, columns]} if row else {"south": whole[cells + 1, columns]}
    margin |= {"west": whole[rows, cells - 1]} if column else {"east": whole[rows, cells + 1]}
    return snapshot(
        whole[rows, columns], edges=SharedEdges.from_margin(whole[rows, columns], SQUARE, margin), **options
    )


def along(pieces, axis, at):
    """The ends of the open edges on a side, each as its other two coordinates and its unit normal."""
    edges, vertices = open_edges(pieces), np.concatenate([piece.vertices for piece in pieces])
    ends = edges[(np.abs(edges[..., axis] - at) < 1e-4).all(axis=1)].reshape(-1, 3)
    normals = {tuple(vertex[:3]): vertex[3:6] / np.linalg.norm(vertex[3:6]) for vertex in vertices.astype(float)}
    return np.array(sorted([end[1 - axis], end[2], *normals[tuple(end)]] for end in ends))


@settings(max_examples=10)
@given(st.integers(3, 40), st.integers(1, 3), st.just(0) | st.integers(40, 3000))
def test_four_terrains_share_their_borders_vertices_and_normals(cells, tiles, budget):
    whole = np.random.default_rng(cells).normal(size=(2 * cells + 1,) * 2).cumsum(0).cumsum(1) / cells
    level = [
        [quarter(whole, row, column, triangles=budget, tiles=(tiles, tiles)) for column in (0, 1)] for row in (0, 1)
    ]
    meshes = [[tile_pieces(each) for each in row] for row in level]
    for number in 0, 1:
        assert along(meshes[number][0], 0, 32) == pytest.approx(along(meshes[number][1], 0, -32), abs=1e-4)
        assert along(meshes[0][number], 1, -32) == pytest.approx(along(meshes[1][number], 1, 32), abs=1e-4)
    for pieces in itertools.chain(*meshes):
        assert len(corners_of(pieces)) <= (budget or np.inf)
        assert (len(inner_open_edges(pieces)), areas(corners_of(pieces)).min() > 0) == (0, True)


def test_a_levels_normal_maps_are_those_of_the_ground_in_one_piece():
    whole = hills((65, 65))
    (one,) = tile_normal_maps(snapshot(whole, SQUARE._replace(x_max=96, y_max=96), triangles=8))
    expected = np.frombuffer(one.mips[0], "u1").reshape(65, 65, 2).astype(int)
    for row, column in itertools.product((0, 1), repeat=2):
        (part,) = tile_normal_maps(quarter(whole, row, column, triangles=8))
        found = np.frombuffer(part.mips[0], "u1").reshape(33, 33, 2)
        assert np.abs(found - expected[32 * row : 32 * row + 33, 32 * column : 32 * column + 33]).max() <= 1


@pytest.mark.parametrize("side", [17, 65])
def test_a_terrain_with_a_cave_meets_one_without_even_across_a_hole(side):
    mesh = cave_mesh(side)
    own = mesh.heightmap(SQUARE, (65, 65))
    other = own[:, :1] + hills((65, 65)) * np.linspace(1, 0, 65)
    edges = SharedEdges.from_margin(own, SQUARE, {"west": other[:, -2]})
    east = cave(mesh, triangles=1500, edges=edges, holes=np.maximum(round_hole(-31, 20, 4), round_hole(-27, -20, 4)))
    edges = SharedEdges.from_margin(other, SQUARE, {"east": own[:, 1]})
    west = snapshot(other, triangles=1500, edges=edges, holes=round_hole(33, 20, 4))
    found = along(tile_pieces(east), 0, -32)
    # The coarse mesh fits the budget, and keeps the normals that it was modelled with.
    compared = np.s_[:, : 2 if side == 17 else None]
    assert found[compared] == pytest.approx(along(tile_pieces(west), 0, 32)[compared], abs=1e-4)
    assert np.abs(found[:, 0] - 20).min() == pytest.approx(15**0.5, abs=0.05)


def test_chunks_meet_whatever_detail_each_one_shows():
    heights = hills((65, 129))
    chunks = tile_pieces(snapshot(heights, holes=round_hole(3, 5, 6), tiles=(2, 1)))
    lods = chunk_lods(chunks, 2, FAR)
    rim = sorted(open_edges(chunks).tolist())
    for pair in itertools.product(
        *([chunk, *(lod.piece for lod in own)] for chunk, own in zip(chunks, lods, strict=True))
    ):
        assert sorted(open_edges(pair).tolist()) == rim
        assert areas(corners_of(pair)).min() > 0
    for chunk, (first, second) in zip(chunks, lods, strict=True):
        assert len(second.piece.triangles) * 9 <= len(first.piece.triangles) * 3 <= len(chunk.triangles)
        assert first.distance < second.distance


def test_a_lower_detail_mesh_is_about_a_pixel_off_where_it_takes_over():
    heights = hills((65, 65))
    for piece, distance in chunk_lods(tile_pieces(snapshot(heights)), 2, FAR)[0]:
        raster = rasterize(piece.vertices[:, :3], piece.triangles, SQUARE, heights.shape)
        pixels = np.abs(raster.sample(piece.triangles, piece.vertices[:, 2]) - heights) / distance * 935
        assert 0.3 < np.percentile(pixels, 99) < 2
