"""Terrains with holes and caves, and measures of a mesh that use its triangles alone."""

import dataclasses
from collections import Counter

import numpy as np
import pytest
from PIL import Image

from terrain_splat_addon.export.prepare import prepared
from terrain_splat_addon.terrain.caves.rules import Followed
from terrain_splat_addon.terrain.caves.sites import find_sites
from terrain_splat_addon.terrain.caves.weights import CaveLayers
from terrain_splat_addon.terrain.ground.mesh import Mesh
from terrain_splat_addon.terrain.ground.surface import Surface
from terrain_splat_addon.terrain.model.layer import Layer
from terrain_splat_addon.terrain.model.spec import Rect, TerrainSpec
from terrain_splat_addon.terrain.rules.evaluate import final_weights
from terrain_splat_addon.terrain.snapshot import TerrainSnapshot
from terrain_splat_addon.terrain.weights.grid import WeightGrid
from tests.support.exports import export_recipe, read_control, read_manifest, write_recipe
from tests.support.terrains import soft

SQUARE = Rect(-32, -32, 32, 32)


def snapshot(heights, rect=SQUARE, *, mesh=None, holes=None, edges=None, **settings):
    spec, weights = TerrainSpec("field", rect, (Layer(0),)), WeightGrid.from_dense(np.ones((13, 13, 1)))
    caves = mesh and cave_weights(spec, mesh)
    made = TerrainSnapshot(spec, weights, heights.astype("f4"), mesh=mesh, holes=holes, edges=edges, caves=caves)
    return prepared(made, settings)


def cave_weights(spec, mesh, texels=65):
    raster = mesh.raster(spec.rect, (texels, texels))
    planes = raster.sample(mesh.triangles, np.column_stack([mesh.positions[:, 2], mesh.normals]))
    surface = Surface(spec.rect, planes[0], planes[1:], overlaps=raster.overlaps)
    if sites := find_sites(surface, mesh, np.zeros(3), {}):
        layers = CaveLayers(
            spec, sites, surface, final_weights(spec, WeightGrid((texels, texels)), surface), Followed()
        )
        return layers.weights(np.zeros_like(layers.rules))
    return None


def hills(shape, seed=0):
    rows, columns = np.indices(shape)
    phase = np.random.default_rng(seed).uniform(0, 6, 3)
    return 3 * np.sin(columns / 7 + phase[0]) * np.cos(rows / 9 + phase[1]) + np.sin((rows + columns) / 3 + phase[2])


def round_hole(x, y, radius, side=65, rect=SQUARE):
    xs, ys = np.meshgrid(np.linspace(rect.x_min, rect.x_max, side), np.linspace(rect.y_max, rect.y_min, side))
    return np.clip(0.5 + (radius - np.hypot(xs - x, ys - y)) / (2 * rect.width / (side - 1)), 0, 1).astype("f4")


def cave_mesh(side=65, reach=12.0):
    """A cliff along X that faces -Y, 12 m high, with a pocket pushed `reach` metres into its foot around x = 8."""
    x, t = np.meshgrid(np.linspace(-32, 32, side), np.linspace(1, 0, side))
    y, z = np.interp(t, [0, 0.25, 0.75, 1], [-32, -2, 2, 32]), np.interp(t, [0, 0.25, 0.75, 1], [0, 0, 12, 12])
    y += reach * np.sqrt(np.clip(1 - ((x - 8) / 9) ** 2 - ((t - 0.42) / 0.17) ** 2, 0, 1))
    z += np.sin(x / 3) * np.cos(y / 4) * np.clip(np.abs(y) / 10 - 1.5, 0, 1)
    positions = np.stack([x, y, z], -1).reshape(-1, 3).astype("f4")
    corner = np.arange(side * side, dtype="i4").reshape(side, side)[:-1, :-1].reshape(-1, 1)
    triangles = (corner + np.int32([0, side, 1, 1, side, side + 1])).reshape(-1, 3)
    a, b, c = positions[triangles.T]
    normals = np.zeros_like(positions)
    np.add.at(normals, triangles, np.cross(b - a, c - a)[:, None])
    return Mesh(positions, normals / np.linalg.norm(normals, axis=1, keepdims=True), triangles)


def with_deleted_faces(mesh, x, y, radius):
    """The mesh without its faces around a point, and the area from above that they had."""
    corners = mesh.positions[mesh.triangles]
    gone = np.hypot(*(corners.mean(axis=1)[:, :2] - [x, y]).T) < radius
    return dataclasses.replace(mesh, triangles=mesh.triangles[~gone]), areas(corners[gone]).sum()


def cave(mesh=None, **settings):
    mesh = mesh or cave_mesh()
    return snapshot(mesh.heightmap(SQUARE, (65, 65)), mesh=mesh, **settings)


def corners_of(pieces):
    return np.concatenate([piece.vertices[piece.triangles] for piece in pieces]).astype(float)


def areas(corners):
    (ax, ay), (bx, by) = ((corners[:, n, :2] - corners[:, 0, :2]).T for n in (1, 2))
    return (ax * by - ay * bx) / 2


def open_edges(pieces):
    """[edge, end, axis] of those that no edge with the very same ends runs against."""
    triangles = [list(map(tuple, triangle)) for triangle in corners_of(pieces)[..., :3].tolist()]
    edges = Counter((triangle[n - 1], triangle[n]) for triangle in triangles for n in range(3))
    return np.array([(a, b) for (a, b), count in edges.items() if count != edges[b, a]]).reshape(-1, 2, 3)


def inner_open_edges(pieces, rect=SQUARE):
    edges = open_edges(pieces)
    outer = [(np.abs(edges[..., n % 2] - side) < 1e-3).all(axis=1) for n, side in enumerate(rect)]
    return edges[~np.any(outer, axis=0)]


def heights_at(pieces, x, y):
    """Of every triangle that an upright line meets, ascending."""
    corners = corners_of(pieces)[..., :3] - [x, y, 0]
    a, b = corners[:, [1, 2, 0]], corners[:, [2, 0, 1]]
    shares = a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]
    met = (shares > 0).all(axis=1) | (shares < 0).all(axis=1)
    return np.sort((shares[met] * corners[met, :, 2]).sum(axis=1) / shares[met].sum(axis=1))


def export_holed(folder, engine, layers=5, shading=None, relief=1, **settings):
    """A recipe in four tiles: a round hole of 5 m at (-16, 16), and nothing left of the south-east tile.

    It is small, so only a low `relief` gives it LODs that can be seen.
    """
    holes = round_hole(-16, 16, 5)
    holes[31:, 31:] = 1
    recipe = write_recipe(
        folder.parents[1] / "sources" / folder.name,
        [{"albedo": np.full((4, 4, 3), 10 * number, np.uint8), "id": 100 - number} for number in range(layers)],
        weights=soft((65, 65), layers, feature=12),
        heights=hills((65, 65)) * relief,
        holes="holes.png",
        shading=shading or {},
    )
    Image.fromarray(np.rint(holes * 255).astype(np.uint8)).save(recipe.with_name("holes.png"))
    export_recipe(
        recipe, folder, **{"engine": engine, "tiles": (2, 2), "layer_size": 8, "keep_unused": True} | settings
    )
    return folder


def weight_probes(generic):
    """Points in the north-west tile's cells, and what the control maps give there as {layer id: weight}."""
    manifest = read_manifest(generic)
    indices, weights = read_control(generic)
    positions = [each["layer"] for each in manifest.get("variants", [])] or range(len(manifest["layers"]))
    points, expected = [], []
    for row, column in np.random.default_rng(0).integers(0, 32, (40, 2)).tolist():
        points.append((-32 + column + 0.25, 32 - row - 0.625))
        mixed = np.einsum("r,c,rcs->s", [0.375, 0.625], [0.75, 0.25], weights[row : row + 2, column : column + 2]) / 255
        by_id = Counter()
        for index, weight in zip(indices[row, column], mixed, strict=True):
            by_id[manifest["layers"][positions[index]]["id"]] += weight
        expected.append(pytest.approx({key: weight for key, weight in by_id.items() if weight > 1e-9}, abs=1e-4))
    return points, expected


# Indices of 4 and of 8 bits, every slot count, and variants.
WEIGHT_CASES = [{"slots": 2}, {"layers": 18, "slots": 4}, {"shading": {"anti_tiling": True}}]
