"""A level's answers and streaming, and exports of every version in one project, in Unity's loader under Mono."""

import json
import shutil

import pytest

from tests.geometry.shapes import export_holed
from tests.levels.strip import HOLE, OUTSIDE, POINTS, SAND, assert_answers, export_strip
from tests.native.cases import CASES, PLACEMENT, export_case
from tests.native.hlsl import compile_stage, nodes
from tests.support import REPO


def meshes_of(built):
    return [node["mesh"] for node, _ in nodes(built["terrains"][0]["ground"]) if node["mesh"]]


def test_a_level_answers_for_its_ground_and_streams_within_its_budget(bpy, tmp_path, run_unity):
    export_strip(tmp_path / "Assets" / "isle", "unity")
    built = run_unity([(x, 0, y) for x, y in (*POINTS, HOLE, SAND, OUTSIDE)])
    assert built["errors"] == []
    assert_answers(built["answers"])
    for budget, full in (128, [False, False, True, True]), (0.001, [False, False, False, True]):
        built = run_unity(follow=190, budget=budget, loading="Streamed")
        assert built["errors"] == []
        assert [(each["loaded"], each["distant"]) for each in built["terrains"]] == [(on, not on) for on in full]


def test_released_exports_load_beside_a_new_one(tmp_path, run_unity):
    export_case(CASES["plain"], tmp_path / "Assets" / "new", "unity")
    for name in "unity", "level-unity":
        shutil.copytree(REPO / "tests/released/v2" / name, tmp_path / "Assets" / name)
    # No Unity export of 0.1 is pinned. Its plan is that of 0.2 without the keys that came later.
    plan_file = shutil.copytree(tmp_path / "Assets" / "unity", tmp_path / "Assets" / "v1") / "terrain.splatterrain"
    plan = json.loads(plan_file.read_text())
    del plan["index_layers"]
    for tile in plan["tiles"]:
        tile.pop("needs_mesh", None)
    plan_file.write_text(json.dumps(plan))
    built = run_unity()
    assert (built["errors"], built["levels"]) == ([], [["west", "east"]])
    assert [terrain["loaded"] for terrain in built["terrains"]] == [True] * 5


def test_exporting_over_an_old_installer_replaces_it_and_keeps_its_name(tmp_path):
    folder = shutil.copytree(REPO / "tests/released/v2/unity", tmp_path / "Assets" / "field")
    installer = folder / "Installer.cs"
    released = installer.read_text()
    installer.write_text(released.replace("Found by its GUID", "An older comment"))
    export_case(CASES["plain"], folder, "unity", json.loads((folder / "terrain.json").read_text())["name"])
    (name,) = (word for word in released.split() if word.startswith("Installer"))
    assert name in installer.read_text() and "An older comment" not in installer.read_text()


def test_every_lod_is_unwrapped_and_only_a_mirrored_collider_keeps_its_mesh_readable(tmp_path, run_unity):
    export_holed(tmp_path / "Assets" / "field", "unity", relief=0.02)
    meshes = meshes_of(run_unity(unwrap="yes"))
    assert len(meshes) > 3 and all(mesh["unwrapped"] and mesh["lostitscopy"] for mesh in meshes)
    export_case(CASES["plain"]._replace(matrix=PLACEMENT), tmp_path / "Assets" / "a", "unity")
    assert not meshes_of(run_unity())[0]["lostitscopy"]


@pytest.mark.parametrize("stem", ["terrain", "far"])
def test_a_games_own_code_is_kept_and_compiled(stem, tmp_path):
    folder = export_case(CASES["plain"], tmp_path / "Assets" / "field", "unity")
    plain = compile_stage(folder / f"{stem}.shader", "ForwardLit", "fragment").read_bytes()
    (folder / "custom.hlsl").write_text((folder / "custom.hlsl").read_text().replace("// #define", "#define"))
    export_case(CASES["plain"], folder, "unity")
    assert len(compile_stage(folder / f"{stem}.shader", "ForwardLit", "fragment").read_bytes()) > len(plain)
