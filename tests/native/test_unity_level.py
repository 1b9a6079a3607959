"""A level's answers and streaming, and exports of every version in one project, in Unity's loader under Mono."""

import json
import re
import shutil

import pytest

from tests.geometry.shapes import export_holed
from tests.levels.strip import HOLE, OUTSIDE, POINTS, SAND, assert_answers, export_strip
from tests.native.cases import CASES, PLACEMENT, export_case
from tests.native.conftest import installer
from tests.native.hlsl import compile_stage, nodes
from tests.support import REPO
from tests.support.exports import folder_bytes

RELEASED = "v1-engines/unity", "v2/unity"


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


@pytest.mark.parametrize("loading", ["WithScene", "Streamed"])
def test_released_exports_load_beside_a_new_one(loading, tmp_path, run_unity):
    export_case(CASES["plain"], tmp_path / "Assets" / "new", "unity")
    for number, name in enumerate([*RELEASED, "v2/level-unity"]):
        shutil.copytree(REPO / "tests/released" / name, tmp_path / "Assets" / f"{number}")
    built = run_unity([(1, 0, 1)], loading=loading)
    assert (built["errors"], built["levels"]) == ([], [["west", "east"]])
    assert [terrain["loaded"] for terrain in built["terrains"]] == [True] * 5
    assert built["terrains"][0]["layers"][0] in ("grass", "rock", "snow", "moss")


@pytest.mark.parametrize("released", RELEASED)
def test_a_project_with_a_released_loader_upgrades_by_itself(released, tmp_path, assemblies, mcs):
    old, again = (shutil.copytree(REPO / "tests/released" / released, tmp_path / "Assets" / name) for name in "ab")
    installed = shutil.copytree(old / "Loader~", tmp_path / "Assets" / "TerrainSplatLoader")
    export_case(CASES["plain"], again, "unity", json.loads((old / "terrain.json").read_text())["name"])
    new = export_case(CASES["plain"], tmp_path / "Assets" / "new", "unity")
    before, after, fresh = ((folder / "Installer.cs").read_text() for folder in (old, again, new))
    name = re.compile("Installer[0-9a-f]{16}")
    assert name.findall(before) == name.findall(after) and name.sub("", after) == name.sub("", fresh)

    (installed / "Runtime" / "Plan.cs").write_text("// An edit.")
    log = installer(tmp_path, [old, new], assemblies, mcs)()
    assert log.endswith("imported Assets/TerrainSplatLoader\n")
    assert (tmp_path / re.search("is in (.*~),", log)[1] / "Runtime" / "Plan.cs").read_text() == "// An edit."
    # No file of the old loader is left to clash, and each keeps the GUID by which scenes know it.
    assert folder_bytes(installed) == folder_bytes(new / "Loader~")
    assert all(
        path.read_bytes() == (installed / path.relative_to(old / "Loader~")).read_bytes()
        for path in (old / "Loader~").rglob("*.meta")
    )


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
