"""The glTF files in other people's readers, and the normal map in the shader."""

import dataclasses
import json
import shutil
import subprocess

import numpy as np
import pytest

from terrain_splat_addon import api
from terrain_splat_addon.export.run import export_snapshot
from tests.support import REPO, require
from tests.support.exports import export_recipe, folder_bytes, read_manifest, write_recipe
from tests.support.gl import render_export, shipped_mesh
from tests.web.scenes import hills_recipe, modelled, waves

RAW = {"targets": "raw", "layer_size": 32}


def corners_in_blender(obj):
    """Rows of world position, normal, UV and colour, one for each corner of each triangle."""
    mesh, turn = obj.data, obj.matrix_world.to_3x3().inverted().transposed()
    colors = mesh.color_attributes[0]
    return [
        [
            *obj.matrix_world @ mesh.vertices[vertex].co,
            *(turn @ mesh.corner_normals[loop].vector).normalized(),
            *mesh.uv_layers[-1].uv[loop].vector,
            *colors.data[vertex if colors.domain == "POINT" else loop].color[:3],
        ]
        for triangle in mesh.loop_triangles
        for vertex, loop in zip(triangle.vertices, triangle.loops, strict=True)
    ]


def test_blenders_importer_reads_back_the_modelled_mesh(bpy, tmp_path):
    terrain = api.import_recipe(hills_recipe(tmp_path, 1, heights_size=5))
    obj, random = terrain.object, np.random.default_rng(0)
    obj.scale = 2, 1, 0.5
    obj.data.polygons[3].use_smooth = False
    # A vertex off the grid, and a seam at every corner. An overhang would be cut finer and split off as a cave.
    obj.data.vertices[12].co.x += 3
    for name in "Other", "Lightmap":
        if name in obj.data.uv_layers:
            obj.data.uv_layers.remove(obj.data.uv_layers[name])
        obj.data.uv_layers.new(name=name).uv.foreach_set("vector", random.random(2 * len(obj.data.loops)))
    colors = obj.data.color_attributes.new("Tint", "FLOAT_COLOR", "CORNER")
    colors.data.foreach_set("color", random.random(4 * len(obj.data.loops)))
    obj.data.color_attributes.default_color_name = "Tint"
    obj.data.update()
    terrain.export(tmp_path / "out", **RAW)
    expected = np.array(corners_in_blender(obj))

    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "out/mesh.glb"))
    found = np.array(corners_in_blender(bpy.data.objects["chunk_0_0_0"]))
    assert found.shape == expected.shape == (96, 11)
    # The importer keeps colours in 8 bits.
    assert np.abs(found[:, None] - expected).max(axis=-1).min(axis=0).max() < 0.01


def test_the_validator_and_threes_loader_agree_with_the_manifests_offsets(tmp_path):
    web = REPO / "tests/web"
    require(shutil.which("node") and (web / "node_modules").is_dir(), "node, and 'npm install' in tests/web")
    export_snapshot(modelled(hills_recipe(tmp_path / "a", 1)), tmp_path / "modelled", RAW | {"tiles": (3, 1)})
    rough = np.random.default_rng(0).random((129, 129))
    export_recipe(write_recipe(tmp_path / "b", ["#808080"], heights=rough), tmp_path / "budget", triangles=17001)
    for folder, chunk_count in (tmp_path / "modelled", 1), (tmp_path / "budget", 2):
        manifest = read_manifest(folder)
        tile = manifest["tiles"][-1]
        read = json.loads(subprocess.check_output(["node", web / "read_glb.mjs", folder / tile["mesh"]["file"]]))
        assert (read["issues"], len(read["meshes"])) == ([], chunk_count)
        ours = shipped_mesh(folder, manifest, tile)
        expected = {"position": ours["a_position"][:, [0, 2, 1]] * [1, 1, -1]}
        if manifest["uv_maps"]:
            expected |= {"uv": ours["a_uv0"] * [1, -1] + [0, 1], "color": ours["a_color"] * 255}
        for name, values in expected.items():
            found = np.concatenate([mesh[name] for mesh in read["meshes"]])
            assert np.allclose(found, values[ours["triangles"]].ravel(), atol=1e-6)


@pytest.mark.parametrize("far", [False, True])
def test_the_normal_map_lights_a_few_triangles_like_the_full_relief(tmp_path, far):
    recipe = write_recipe(tmp_path, ["#c0c0c0"], heights=np.tile(waves(32, 0)[..., 0], (3, 4)) * 2, size=[64, 40])
    full = export_recipe(recipe, tmp_path / "full", color_map=8)
    few = export_recipe(recipe, tmp_path / "few", color_map=8, triangles=16, tiles=(2, 1))
    lit, baked = (render_export(tmp_path / name, sun=(2, 1, 2), far=far)[..., 0] for name in ("full", "few"))
    assert np.abs(lit - baked).mean() < lit.std() / 10
    assert few["fetches"]["indexed"] == full["fetches"]["indexed"] + 1


def test_a_tile_that_the_mesh_does_not_reach_has_no_file(tmp_path):
    snapshot = modelled(hills_recipe(tmp_path, 1, []))
    west = snapshot.mesh.positions[snapshot.mesh.triangles, 0].max(axis=1) <= 0
    snapshot = dataclasses.replace(
        snapshot, mesh=dataclasses.replace(snapshot.mesh, triangles=snapshot.mesh.triangles[west])
    )
    export_snapshot(snapshot, tmp_path / "out", RAW | {"tiles": (2, 2)})
    meshes = [tile["mesh"] for tile in read_manifest(tmp_path / "out")["tiles"]]
    assert [(mesh["file"], mesh["triangles"]) for mesh in meshes[:2]] == [("tile_0_0/mesh.glb", 512), ("", 0)]


@pytest.mark.parametrize("triangles", [0, 200])
def test_the_cache_gives_the_same_bytes_and_follows_every_edit(tmp_path, triangles):
    snapshot = modelled(hills_recipe(tmp_path, 2))
    mesh, settings = snapshot.mesh, RAW | {"triangles": triangles, "classic": True, "id_map": True, "engine": "three"}
    darker = dataclasses.replace(mesh.colors, values=mesh.colors.values**2)
    seen = []
    for changes in (
        {},
        {"mesh": dataclasses.replace(mesh, colors=darker)},
        {
            "mesh": dataclasses.replace(mesh, positions=mesh.positions * np.float32(0.5)),
            "heightmap": snapshot.heightmap / 2,
        },
        {"matrix": np.eye(4)},
    ):
        edited = dataclasses.replace(snapshot, **changes)
        export_snapshot(edited, tmp_path / "fresh", settings, use_cache=False)
        for _ in "filling the cache", "from the cache":
            export_snapshot(edited, tmp_path / "cached", settings)
            assert folder_bytes(tmp_path / "cached") == folder_bytes(tmp_path / "fresh")
        seen.append((tmp_path / "cached/mesh.glb").read_bytes())
    assert len(set(seen)) == 4
