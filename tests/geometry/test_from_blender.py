"""Holes, caves and levels, from the API to the exported triangles."""

import numpy as np
import pytest

from terrain_splat_addon import api
from terrain_splat_addon.export.geometry.piece import Piece
from terrain_splat_addon.terrain.model.spec import Rect
from tests.geometry.shapes import heights_at, inner_open_edges
from tests.geometry.test_borders import along
from tests.paint.caves import cave_terrain
from tests.paint.ground import grid_object
from tests.support.exports import read_manifest
from tests.support.gl import shipped_mesh


def exported(terrain, folder, **settings):
    terrain.export(folder, targets="raw", layer_size=8, **settings)
    manifest = read_manifest(folder)
    meshes = [
        shipped_mesh(folder, manifest, tile, kind)
        for tile in manifest["tiles"]
        for kind in dict.fromkeys(chunk.get("kind") for chunk in tile["mesh"]["chunks"])
    ]
    return [Piece(np.hstack([mesh["a_position"], mesh["a_normal"]]), mesh["triangles"]) for mesh in meshes]


@pytest.mark.parametrize("smooth", [True, False])
def test_a_shelf_with_upright_walls_and_a_hole_survives_a_budget(bpy, tmp_path, smooth):
    terrain = cave_terrain()
    (terrain.object.data.shade_smooth if smooth else terrain.object.data.shade_flat)()
    terrain.cut_holes([(-10, -20)], radius=4)
    pieces = exported(terrain, tmp_path, triangles=200, tiles=(2, 2))
    assert sum(len(piece.triangles) for piece in pieces) <= 200
    assert heights_at(pieces, 5.01, 8.02) == pytest.approx([0, 8, 12], abs=0.01)
    rim = inner_open_edges(pieces)
    assert np.hypot(rim[..., 0] + 10, rim[..., 1] + 20) == pytest.approx(4, abs=0.1)


@pytest.mark.parametrize("triangles", [0, 700])
def test_joined_terrains_meet_in_vertices_and_normals_across_a_hole(bpy, tmp_path, triangles):
    terrains = []
    for name, (x0, z0) in {"west": (0, 0), "east": (64, 3)}.items():
        obj = grid_object(lambda x, y, x0=x0, z0=z0: 4 * np.sin((x + x0) / 5) * np.cos(y / 7) - z0, name=name)
        obj.location = x0, 0, z0
        obj.data.shade_smooth()
        bpy.context.view_layer.update()
        terrains.append(api.make_terrain(obj, 65, "grass"))
    api.join(terrains)
    terrains[0].cut_holes([(30, 5)], radius=6)
    west, east = (exported(each, tmp_path / each.object.name, triangles=triangles) for each in terrains)
    # Both lie in the level's space.
    assert len(along(west, 0, 32)) > 2
    assert np.array_equal(along(west, 0, 32)[:, :2], along(east, 0, 32)[:, :2])
    if not triangles:
        assert along(west, 0, 32) == pytest.approx(along(east, 0, 32), abs=2e-3)
    assert len(heights_at(east, 33.99, 5.02)) == 0 < len(heights_at(east, 40.01, 5.02))


@pytest.mark.parametrize("triangles", [0, 1200, 300_000])
def test_four_members_with_different_meshes_meet_exactly(bpy, tmp_path, triangles):
    terrains = []
    for number, (x0, y0) in enumerate([(0, 0), (64, 0), (0, -64), (64, -64)]):
        z0 = 0.7 * number

        def height(x, y, x0=x0, y0=y0, z0=z0):
            # Along a border it is nearly straight, so that meshes of any density line up.
            return 3 * np.cos(x * np.pi / 64) * np.cos(y * np.pi / 64) + (x + x0) / 9 - (y + y0) / 7 - z0

        side = [9, 24, 65, 40][number]
        bpy.ops.mesh.primitive_grid_add(x_subdivisions=side, y_subdivisions=side, size=64, location=(x0, y0, z0))
        for vertex in bpy.context.object.data.vertices:
            vertex.co.z = height(*vertex.co.xy)
        terrains.append(api.make_terrain(bpy.context.object, 33, "grass"))
    api.join(terrains)
    meshes = [exported(each, tmp_path / each.object.name, triangles=triangles) for each in terrains]
    assert all(len(piece.triangles) <= (triangles or np.inf) for (piece,) in meshes)
    assert len(inner_open_edges([piece for (piece,) in meshes], Rect(-32, -96, 96, 32))) == 0
