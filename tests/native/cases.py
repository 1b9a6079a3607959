"""Terrains that between them use all the shading, and what the reference shader shows of them."""

import dataclasses
from pathlib import Path
from typing import NamedTuple

import numpy as np

from terrain_splat_addon.cli import main
from terrain_splat_addon.export.run import export_snapshot
from terrain_splat_addon.terrain.ground.mesh import Mesh, MeshAttribute
from terrain_splat_addon.terrain.model.rule import Rule, SlopeRange
from terrain_splat_addon.terrain.recipe.load import snapshot_recipe
from terrain_splat_addon.terrain.recipe.parse import parse_recipe
from tests.geometry.shapes import cave_mesh, cave_weights
from tests.support import gl
from tests.support.exports import write_recipe

SIZE = 96, 96
CAMERA = gl.looking_at((14, -52, 58), (0, 0, 0))
# Turned, moved and mirrored.
PLACEMENT = np.array([[-0.8, -0.6, 0, 3], [-0.6, 0.8, 0, -2], [0, 0, 1, 1], [0, 0, 0, 1]])
_SHOWN = {
    "albedo": "surface.albedo",
    "normal": "mat3(ts_placement) * surface.normal",
    "roughness": "vec3(surface.roughness)",
    "light": "vec3(light, 0.0)",
}


class Case(NamedTuple):
    settings: dict
    recipe: dict
    layers: int = 4
    cliffs: bool = False
    matrix: np.ndarray = np.eye(4)
    modelled: bool = False
    cave: bool = False
    roads: bool = False


def picture(seed, channels=3):
    """Smooth, and alike under no flip or turn."""
    rows, columns = np.indices((32, 32)) * 2 * np.pi / 32
    phases = np.random.default_rng(seed).uniform(0, 7, (2, channels, 1, 1))
    waves = np.sin(columns + phases[0]) + np.sin(2 * rows + columns + phases[1])
    return np.moveaxis(140 + 45 * waves, 0, -1).astype(np.uint8).squeeze()


def _stage(number, **keys):
    return {"name": f"stage{number}", "texture": picture(50 + number), "color_operation": "modulate_2x"} | keys


_STAGES = [
    _stage(0, color_space="linear", wrap="mirror", scale=[2.5, 1.5]),
    _stage(1, coordinates="world", scale=[0.03, 0.05]),
    _stage(2, color_space="linear", filter="nearest", wrap="clamp", offset=[0.2, 0.1]),
]
_MESH_STAGES = [
    *(_stage(n, coordinates="uv", uv_map=f"map{n}", color_space="linear") for n in range(3)),
    {"name": "tint", "first": "vertex_color"},
]
_TINT = {"tint_map": picture(70), "wetness_map": picture(71, 1)}
# Under distance LOD, since drivers differ in the mip that they take beside a change of variant.
_NEW_LOOKS = {"anti_tiling": True, "cliffs": "baked", "transition": 8, "lod": "distance", "lod_distance": 40.0}
_ROADS = [[-30, -20], [-10, -12], [4, 6], [28, 10]], [[-4, -4], [12, -24]]
CASES = {
    "plain": Case({"id_map": True}, {}),
    "stages": Case({"slots": 2, "normals": False}, {"stage": _STAGES, "size": [64, 48], **_TINT}, matrix=PLACEMENT),
    "cliffs": Case(
        {"slots": 4, "targets": "android-etc2", "keep_unused": True}, {"shading": {"height_blend": True}}, 18, True
    ),
    "variants": Case({"id_map": True}, {"shading": _NEW_LOOKS}, 4, True),
    "tiles": Case(
        {
            "targets": "android",
            "tiles": [2, 2],
            "control_mips": True,
            "triangles": 600,
            "color_map": 32,
            "id_map": True,
        },
        {"shading": {"lod": "distance", "lod_distance": 40.0}},
    ),
    "modelled": Case({}, {"stage": _MESH_STAGES}, modelled=True),
    "cave": Case({"triangles": 3000}, {"shading": _NEW_LOOKS, "stage": _MESH_STAGES[-1:]}, cave=True),
    "roads": Case({}, {"shading": _NEW_LOOKS}, matrix=PLACEMENT, roads=True),
}


def letter_f(count):
    """An F of the last layer, a bar of layer 1 along the -Y edge and one of layer 2 along +X."""
    ids = np.zeros((33, 33), int)
    ids[4:26, 6:10] = ids[4:8, 6:24] = ids[13:17, 6:19] = count - 1
    ids[29:], ids[:29, 28:] = 1, 2
    return ids


def hills():
    """Metres, with the corner at -X, +Y raised."""
    rows, columns = np.indices((33, 33))
    return 20 * np.exp(-(rows**2 + columns**2) / 90) + 1.5 * np.sin(columns / 3) * np.cos(rows / 4)


def _modelled_mesh():
    rows, columns = np.indices((33, 33))
    points = np.stack([2 * columns - 32, 32 - 2 * rows, hills()], -1).reshape(-1, 3).astype(np.float32)
    vertex = np.arange(33 * 33).reshape(33, 33)
    a, b, c, d = vertex[1:, :-1], vertex[1:, 1:], vertex[:-1, 1:], vertex[:-1, :-1]
    triangles = np.stack([a, b, c, a, c, d], -1).reshape(-1, 3).astype(np.int32)
    down, across = np.gradient(hills(), 2)
    normals = np.stack([-across, down, np.ones_like(down)], -1).reshape(-1, 3)
    normals /= np.linalg.norm(normals, axis=-1, keepdims=True)

    def attribute(values):
        return MeshAttribute(triangles, values.astype(np.float32))

    maps = {f"map{n}": attribute(points[:, :2] @ [[1, n + 1], [-n, 1]] / 90) for n in range(3)}
    colors = np.stack([rows / 64 + 0.5, columns / 64 + 0.5, 1 - rows / 64, np.ones_like(rows)], -1).reshape(-1, 4)
    return Mesh(points, normals.astype(np.float32), triangles, maps, attribute(colors))


def snapshot_of(case, folder, name="field"):
    layers = [
        {"albedo": picture(n), "normal": picture(20 + n), "height": picture(30 + n, 1), "roughness": picture(40 + n, 1)}
        | {"tile_size": 11.0 + 3 * n, "tint": np.roll([1.0, 0.6, 0.3], n).tolist(), "cliff": case.cliffs and n == 0}
        for n in range(case.layers)
    ]
    if case.cave:
        layers[0]["albedo"] = layers[0]["albedo"][::2].copy()
    if case.roads:
        layers[1]["rule"] = [{"over_paint": True, "near": {"points": line, "along": True}} for line in _ROADS]
    recipe = write_recipe(folder, layers, ids=letter_f(case.layers), heights=hills(), name=name, **case.recipe)
    snapshot = snapshot_recipe(parse_recipe(recipe))
    if case.cave:
        mesh = cave_mesh()
        steep = dataclasses.replace(snapshot.spec.layers[2], rule=Rule(slope=SlopeRange(True, min=50)))
        spec = dataclasses.replace(snapshot.spec, layers=(*snapshot.spec.layers[:2], steep))
        heights = mesh.heightmap(spec.rect, (65, 65))
        return dataclasses.replace(snapshot, mesh=mesh, heightmap=heights, caves=cave_weights(spec, mesh))
    if case.roads:
        # A road's points are in the world.
        roads = [dataclasses.replace(line, points=line.points @ case.matrix.T) for line in snapshot.roads]
        return dataclasses.replace(snapshot, matrix=case.matrix, roads=tuple(roads))
    return dataclasses.replace(snapshot, matrix=case.matrix, mesh=_modelled_mesh() if case.modelled else None)


def export_case(case, folder: Path, engine, name="field", **settings):
    """The recipe is written beside the folder's parent, where no engine sees it."""
    snapshot = snapshot_of(case, folder.parents[1] / "recipe", name)
    export_snapshot(snapshot, folder, {"targets": "raw", "layer_size": 32, "engine": engine} | case.settings | settings)
    return folder


def reference(folder, show, **options):
    """A generic export's linear albedo, world normal, roughness or shares of light, with alpha 0 off the terrain."""

    def edit(source):
        # Mesa really rounds mediump to half precision, and desktop GL, which draws the others, does not.
        return gl.in_full_precision(gl.showing(_SHOWN[show])(source))

    return gl.render_export(folder, CAMERA, SIZE, edit=edit, **options)


def assert_alike(drawn, expected, tolerance=0.004):
    """All but a few pixels, which lie on an edge that rounding may move."""
    assert 0.3 < expected[..., 3].mean() < 1
    differences = np.abs(drawn - expected).max(-1)
    assert np.percentile(differences, 99.5) < tolerance, (differences.mean(), differences.max())


def export_sharing(folder, engine):
    """Two terrains side by side in `folder`, with one set of layers."""
    recipes = [
        write_recipe(
            folder.parents[1] / name,
            [{"albedo": picture(n)} for n in range(4)],
            ids=np.rot90(letter_f(4), turns),
            name=name,
        )
        for turns, name in enumerate(["east", "west"])
    ]
    options = "--share-layers", "--engine", engine, "--target", "raw", "--layer-size", "32", "--jobs", "1"
    assert main(["export", *map(str, recipes), "--out", str(folder), *options]) == 0
