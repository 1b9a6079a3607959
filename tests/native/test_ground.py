"""Holes, lower-detail meshes and all layers' weights, in the Unity loader under Mono and in a real Godot."""

import json
import shutil

import numpy as np
import pytest

from tests.geometry.shapes import WEIGHT_CASES, export_holed, weight_probes
from tests.native.hlsl import nodes
from tests.native.test_godot_engine import GODOT, godot
from tests.support import REPO
from tests.support.exports import read_manifest

PROBE_GROUND = """extends SceneTree
func _initialize():
    var results = []
    for job in JSON.parse_string(FileAccess.get_file_as_string("res://jobs.json")):
        var terrain = load("res://%s/terrain.tscn" % job.name).instantiate()
        root.add_child(terrain)
        await physics_frame
        await physics_frame
        var space = terrain.get_world_3d().direct_space_state
        var is_solid = func(at):
            var ray = PhysicsRayQueryParameters3D.create(Vector3(at[0], 50, -at[1]), Vector3(at[0], -50, -at[1]))
            return not space.intersect_ray(ray).is_empty()
        var shown = terrain.find_children("Tile 0 0", "", true, false)[0].get_children().filter(
            func(node): return node is MeshInstance3D)
        var chunk = shown[0]
        var look_from = func(distance):
            chunk.show_for(chunk.global_transform * chunk.mesh.get_aabb().get_center() + Vector3.UP * distance)
            return [chunk.drawn_mesh().get_faces().size() / 3, "far" in chunk.material_override.shader.resource_path]
        results.append({
            "weights": job.points.map(func(at): return terrain.layer_weights_at(Vector3(at[0], 0, -at[1]))),
            "solid": job.rays.map(is_solid),
            "shown": range(0, 3000, 2).map(look_from),
        })
        terrain.free()
    print("RESULTS", JSON.stringify(results))
    quit()
"""


@pytest.mark.parametrize("case", WEIGHT_CASES, ids=str)
def test_unity_gives_every_layers_weight(case, tmp_path, run_unity):
    export_holed(tmp_path / "Assets" / "field", "unity", **case)
    points, expected = weight_probes(export_holed(tmp_path / "plain" / "field", "generic", **case))
    found = run_unity([(x, 0, y) for x, y in [*points, (40, 0)]], weights="yes")["terrains"][0]["weights"]
    assert list(map(dict, found)) == [*expected, {}]
    assert all(each == sorted(each, key=lambda pair: -pair[1]) for each in found)


def test_unity_makes_ground_with_holes_of_meshes_and_switches_their_detail(tmp_path, run_unity):
    folder = export_holed(tmp_path / "Assets" / "field", "unity", relief=0.02, color_map=8)
    built = run_unity(geometry="UnityTerrain")
    assert (built["errors"], ["holes or caves" in warning for warning in built["warnings"]]) == ([], [True])
    chunks = [node for node, _ in nodes(built["terrains"][0]["ground"]) if node["name"].startswith("Chunk")]
    assert [chunk["solid"] for chunk in chunks] == [True] * 3
    x, _, z = np.array(chunks[0]["mesh"]["vertices"]).T
    assert np.hypot(x + 16, z - 16).min() == pytest.approx(5, abs=0.1)
    mesh = read_manifest(folder)["tiles"][0]["mesh"]
    counts = [len(node["mesh"]["triangles"]) // 3 for node in (chunks[0], *chunks[0]["children"])]
    assert list(dict.fromkeys(counts)) == [each["triangles"] for each in (mesh, *mesh["lods"]["chunks"])]
    shares = np.ravel(chunks[0]["levels"])
    assert (len(shares), shares[0] < 1, (np.diff(shares) < 0).all(), shares[-1]) == (4, True, True, 0)
    assert "far" in chunks[0]["children"][-1]["shader"]


def test_unity_reads_a_released_mesh_that_lists_no_attributes(tmp_path, run_unity):
    folder = shutil.copytree(REPO / "tests/released/v2/unity", tmp_path / "Assets" / "field")
    built = run_unity()
    assert built["errors"] == []
    (mesh,) = (node["mesh"] for node, _ in nodes(built["terrains"][0]["ground"]) if node["name"].startswith("Chunk"))
    (chunk,) = read_manifest(folder)["tiles"][0]["mesh"]["chunks"]
    assert (len(mesh["triangles"]), max(mesh["triangles"])) == (3 * chunk["triangles"], chunk["vertices"] - 1)


@pytest.mark.skipif(not GODOT, reason="needs Godot 4 at $GODOT")
def test_godot_has_the_holes_in_its_colliders_the_lods_and_the_weights(tmp_path):
    project, jobs, expected = tmp_path / "project", [], []
    rays = [(-16, 16), (-11.2, 16.1), (16, -16), (-10.8, 16.1), (16.2, 16.1)]
    for number, case in enumerate(WEIGHT_CASES):
        export_holed(project / f"field{number}", "godot", relief=0.02, color_map=16, **case)
        points, weights = weight_probes(export_holed(tmp_path / "plain" / f"field{number}", "generic", **case))
        jobs.append({"name": f"field{number}", "points": [*points, (40, 0)], "rays": rays})
        expected.append([*weights, {}])
    for name, text in {
        "project.godot": "config_version=5\n",
        "jobs.json": json.dumps(jobs),
        "go.gd": PROBE_GROUND,
    }.items():
        (project / name).write_text(text)
    log = godot("--headless", "--path", project, "--quit-after", "600", "--script", "go.gd")
    results = json.loads(log.split("RESULTS")[1].splitlines()[0])
    for result, weights in zip(results, expected, strict=True):
        assert [{int(key): value for key, value in each.items()} for each in result["weights"]] == weights
        assert result["solid"] == [False, False, False, True, True]
    counts, far = zip(*results[0]["shown"], strict=True)
    mesh = read_manifest(project / "field0")["tiles"][0]["mesh"]
    assert (far[0], far[-1]) == (False, True)
    assert list(dict.fromkeys(counts)) == [each["triangles"] for each in (mesh, *mesh["lods"]["chunks"])]
