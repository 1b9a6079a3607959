"""The C# under Mono, on real exports."""

import json
import re

import numpy as np
import pytest

from terrain_splat_addon.pictures.codecs.ktx2 import read_ktx2
from tests.native.cases import CASES, PLACEMENT, export_case, export_sharing, hills
from tests.native.conftest import STAND_INS, installer, module_defines
from tests.native.hlsl import SWAP, nodes, texture_of
from tests.support.exports import folder_bytes, read_manifest

EVERY_TARGET = ["android-etc2", "ios-pvrtc", "raw", "ios", "desktop", "android"]


def chunks(built, terrain=0):
    return [node for node, _ in nodes(built["terrains"][terrain]["ground"]) if node["name"].startswith("Chunk")]


def bound(built, name, terrain=0):
    return built["textures"][chunks(built, terrain)[0]["values"][name]]


@pytest.fixture
def field(tmp_path):
    return tmp_path / "Assets" / "field"


@pytest.mark.parametrize(
    ("options", "target"),
    [
        ({"platform": "Android"}, "android"),
        ({"platform": "Android", "astc": "no"}, "android-etc2"),
        ({"platform": "iOS"}, "ios"),
        ({"platform": "iOS", "astc": "no"}, "ios-pvrtc"),
        ({"platform": "StandaloneLinux64"}, "desktop"),
    ],
    ids=str,
)
def test_a_device_loads_its_own_target_and_a_build_holds_its_platforms(options, target, field, tmp_path, run_unity):
    export_case(CASES["plain"], field, "unity", targets=EVERY_TARGET, layer_size=8, albedo_block="6x6")
    built, manifest = run_unity(**options), read_manifest(field)
    for kind in "albedo", "normal":
        file = field / manifest["arrays_by_target"][target][kind]
        assert texture_of(bound(built, f"ts_{kind}")) == read_ktx2(file.read_bytes())
    streamed = target != "desktop"
    # Two arrays and the colour map.
    assert len(built["requested"]) == 3 * streamed
    assert len(list(tmp_path.glob("Built Game/*/*"))) == 6 * streamed


def test_streaming_uploads_each_array_once_in_its_own_frame_and_frees_it_afterwards(field, run_unity):
    export_case(CASES["plain"], field, "unity")
    built = run_unity(loading="Streamed")
    albedo_frame, normal_frame = built["upload_frames"]
    assert albedo_frame >= 4 and normal_frame > albedo_frame + 4
    assert not bound(built, "ts_albedo")["readable"] and built["warnings"] == []
    assert built["terrains"][0]["loaded"] and built["terrains"][0]["events"] == 1
    assert bound(built, "ts_albedo")["destroyed"]
    assert not any("albedo" in path for path in built["terrains"][0]["dependencies"])


@pytest.mark.parametrize("loading", ["WithScene", "Streamed"])
def test_terrains_that_share_layers_hold_one_copy(loading, tmp_path, run_unity):
    export_sharing(tmp_path / "Assets" / "world", "unity")
    built = run_unity(loading=loading)
    assert built["errors"] == []
    first, second = (chunks(built, number)[0]["values"] for number in (0, 1))
    assert first["ts_albedo"] == second["ts_albedo"] and first["ts_index_map"] != second["ts_index_map"]
    assert len(built["upload_frames"]) == (2 if loading == "Streamed" else 0)


def test_no_quality_setting_can_touch_the_control_maps(field, run_unity):
    export_case(CASES["tiles"], field, "unity")
    built = run_unity()
    for name, filtering in ("ts_index_map", "Point"), ("ts_weight_map", "Bilinear"):
        texture = bound(built, name)
        assert (texture["filter"], texture["anisolevel"], texture["full_size"]) == (filtering, 0, True)
        assert texture["linear"] and len(texture["levels"]) > 1
    assert bound(built, "ts_albedo")["anisolevel"] == 8


def test_every_chunk_has_a_collider_lightmap_uvs_and_a_far_level(field, run_unity):
    export_case(CASES["tiles"], field, "unity")
    made = chunks(run_unity())
    assert len(made) >= 4
    for chunk in made:
        assert chunk["solid"] and 0 <= np.min(chunk["mesh"]["uv2"]) < np.max(chunk["mesh"]["uv2"]) <= 1
        (near,), (far,) = chunk["levels"]
        assert 1 > near > far == 0


def test_tiles_from_a_heightmap_meet_exactly(field, run_unity):
    export_case(CASES["plain"], field, "unity", tiles=[2, 2])
    meshes = [chunk["mesh"] for chunk in chunks(run_unity())]
    vertices = np.unique(np.vstack([np.hstack([mesh["vertices"], mesh["normals"]]) for mesh in meshes]), axis=0)
    assert len(meshes) == 4 and len(vertices) == 33 * 33
    assert vertices[vertices[:, 1].argmax(), :3] == pytest.approx([-32, hills().max(), 32], abs=2.1)


def test_the_layer_under_a_point(field, run_unity):
    export_case(CASES["tiles"]._replace(matrix=PLACEMENT), field, "unity")
    expected = {(-16, -10): "layer3", (10, 20): "layer3", (10, 10): "layer0", (0, -30): "layer1", (30, 5): "layer2"}
    points = [(SWAP @ PLACEMENT @ [x, y, 0, 1])[:3] for x, y in [*expected, (40, 0)]]
    assert run_unity(points)["terrains"][0]["layers"] == [*expected.values(), None]


def test_exporting_again_keeps_what_scenes_refer_to(field, run_unity):
    export_case(CASES["plain"], field, "unity")
    before, identifiers = folder_bytes(field), run_unity()["terrains"][0]["identifiers"]
    meta = field / "terrain.splatterrain.meta"
    meta.write_text(meta.read_text() + "ScriptedImporter:\n  loading: 2\n")
    export_case(CASES["plain"]._replace(layers=5), field, "unity", slots=4)
    assert run_unity()["terrains"][0]["identifiers"] == identifiers
    assert meta.read_bytes().startswith(before[meta.name]) and "loading: 2" in meta.read_text()
    after = folder_bytes(field)
    assert all(after[name] == before[name] for name in before if name.endswith(".cs"))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("weights.splattex", b"version https://git-lfs" * 5, "weights.splattex is not a KTX2 file"),
        ("albedo.splattex", 400, "albedo.splattex is cut short"),
        ("height.raw", 100, "height.raw has the wrong size"),
    ],
    ids=["pointer", "array", "heights"],
)
def test_a_damaged_file_is_named(name, content, message, field, run_unity):
    export_case(CASES["plain"], field, "unity")
    (field / name).write_bytes(content if isinstance(content, bytes) else (field / name).read_bytes()[:content])
    assert any(message in error for error in run_unity()["errors"])


def test_a_file_missing_from_the_game_is_reported_once(field, run_unity):
    export_case(CASES["plain"], field, "unity")
    built = run_unity(loading="Streamed", lose="yes")
    (error,) = built["errors"]
    assert "albedo.splattex did not load" in error and not built["terrains"][0]["loaded"]
    assert built["terrains"][0]["failures"] == [error]


def test_several_exports_install_one_loader(tmp_path, assemblies, mcs):
    """Two of these have the same name."""
    folders = [
        export_case(CASES[case], tmp_path / "Assets" / folder, "unity", name)
        for folder, case, name in [("a", "plain", "Terrain"), ("b", "stages", "Terrain"), ("c", "plain", "Other")]
    ]
    install = installer(tmp_path, folders, assemblies, mcs)
    assert install() == "imported Assets/TerrainSplatLoader\n"
    moved = (tmp_path / "Assets" / "TerrainSplatLoader").rename(tmp_path / "Assets" / "Moved")
    assert folder_bytes(moved) == folder_bytes(folders[0] / "Loader~")
    assert install() == ""
    (folders[1] / "Loader~" / "version.txt").write_text("10.0.0\n")
    assert install().endswith("imported Assets/Moved\n")
    guids = [path.read_text() for folder in (folders[0], folders[2]) for path in folder.glob("*.meta")]
    guids += [path.read_text() for path in moved.rglob("*.meta")]
    assert len(guids) == len(set(guids)) > 10
    assert len({re.search(r'Shader "(.*)"', (each / "terrain.shader").read_text())[1] for each in folders[::2]}) == 2


def test_a_projects_own_global_classes_may_have_any_name_that_the_loader_uses(field, tmp_path, assemblies, mcs):
    loader = export_case(CASES["plain"], field, "unity") / "Loader~"
    for files, namespace in (
        ([field / "Installer.cs"], "TerrainSplatInstallers"),
        (list(loader.rglob("*.cs")), "TerrainSplat"),
    ):
        words = set(re.findall(r"\b[A-Z]\w+", "".join(file.read_text() for file in files))) | {"TerrainSplat"}
        names = words - {"System", "UnityEngine", "UnityEditor", namespace}
        assert {"Path", "File"} < names
        (tmp_path / "Own.cs").write_text("".join(f"class {name} {{}}\n" for name in names))
        options = f"-lib:{assemblies()}", "-r:UnityEngine,UnityEditor", "-d:UNITY_EDITOR"
        mcs(tmp_path / "Game.dll", tmp_path / "Own.cs", *files, *options, *module_defines(loader / "Editor"))


def test_the_runtime_compiles_without_the_modules_that_a_project_may_turn_off(field, tmp_path, mcs):
    runtime = export_case(CASES["plain"], field, "unity") / "Loader~" / "Runtime"
    # Under other names, the loader cannot find them.
    optional = r"\b(Terrain\w*|\w+Collider|Networking|JsonUtility)\b"
    for path in STAND_INS.glob("UnityEngine*.cs"):
        (tmp_path / path.name).write_text(re.sub(optional, r"No\1", path.read_text()))
    mcs(tmp_path / "Core.dll", *tmp_path.glob("UnityEngine*.cs"), "-r:System.Runtime.Serialization")
    mcs(tmp_path / "Runtime.dll", *runtime.glob("*.cs"), "-r:Core")


def test_an_import_says_once_what_each_missing_module_costs(field, run_unity):
    export_case(CASES["tiles"], field, "unity")
    built = run_unity(without=["terrain", "physics", "unitywebrequest"], loading="Streamed", geometry="UnityTerrain")
    named = [re.search("the (.*) module is off", warning)[1] for warning in built["warnings"]]
    assert named == ["Unity Web Request", "Terrain", "Physics"]
    assert built["errors"] == built["requested"] == [] and bound(built, "ts_albedo")["layers"] == 4
    assert len(chunks(built)) >= 4 and not any(chunk["solid"] for chunk in chunks(built))


def test_the_assemblies_are_split_as_unity_needs(field):
    loader = export_case(CASES["plain"], field, "unity") / "Loader~"
    runtime, editor = (json.loads(next(loader.glob(f"{each}/*.asmdef")).read_text()) for each in ("Runtime", "Editor"))
    assert editor["references"] == [runtime["name"]] and editor["includePlatforms"] == ["Editor"]
