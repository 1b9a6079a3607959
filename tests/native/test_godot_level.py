"""Loading, streaming, collision and light in a real Godot. CI runs these."""

import json
import shutil
from itertools import product
from pathlib import Path

import numpy as np
import pytest

from tests.geometry.shapes import export_holed
from tests.levels.strip import HOLE, NAMES, OUTSIDE, POINTS, SAND, assert_answers, export_strip, ground
from tests.native.cases import CASES, export_case
from tests.native.test_godot_engine import GODOT, PROJECT, godot
from tests.plants import garden
from tests.support import REPO, require
from tests.support.exports import export_recipe, read_manifest, write_recipe

pytestmark = pytest.mark.godot
WINDOW = "--rendering-method", "gl_compatibility", "--audio-driver", "Dummy", "--resolution", "64x64"


@pytest.fixture
def project(tmp_path):
    require(GODOT, "Godot 4 at $GODOT")
    (tmp_path / "project").mkdir()
    (tmp_path / "project" / "project.godot").write_text("config_version=5\n")
    shutil.copy(Path(__file__).with_name("godot_level.gd"), tmp_path / "project")
    return tmp_path / "project"


@pytest.fixture(scope="module")
def exports(tmp_path_factory):
    return tmp_path_factory.mktemp("exports") / "made"


@pytest.fixture
def isle(bpy, exports, project):
    if not (exports / "isle").exists():
        export_strip(exports / "isle", "godot")
    return shutil.copytree(exports / "isle", project / "isle")


@pytest.fixture
def planted(exports, project):
    if not (exports / "garden").exists():
        garden.export_garden(exports / "garden", "godot")
    return shutil.copytree(exports / "garden", project / "garden")


def play(project, function, job=None, options=("--headless",), errors=0):
    limit = "--fixed-fps", "60", "--quit-after", "2000000"
    log = godot(*options, *limit, "--path", project, "--script", "godot_level.gd", "--", function, json.dumps(job))
    assert errors in (None, log.count("ERROR")) and "leaked" not in log, log
    return json.loads(log.split("RESULT")[1].splitlines()[0])


def test_a_level_answers_for_its_ground_and_a_character_walks_on_it(isle, project):
    offset = 500, -20, 3
    points = [(x + offset[0], y + offset[1], 0) for x, y in (*POINTS, HOLE, SAND, OUTSIDE)]
    answers = play(project, "ask", {"points": points, "offset": offset})
    for answer in answers:
        x, up, south = answer["normal"]
        answer["normal"] = x, -south, up
        assert answer["solid"] == pytest.approx(answer["height"], abs=0.002)
    assert_answers(answers, offset)
    walked = play(project, "walk")
    assert 2 < walked["moved"] < 5 and -0.01 < walked["above"] < 0.2


def test_all_terrains_load_in_the_background_and_a_missing_file_is_named(isle, project):
    assert play(project, "load_in_background") == [[False, NAMES, []]] * 4
    (isle / "r0c1" / "mesh.res").unlink()
    others = [name for name in NAMES if name != "r0c1"]
    assert play(project, "load_in_background", errors=4) == [[False, others, ["res://isle/r0c1/mesh.res"]]] * 4


def test_each_missing_or_cut_file_is_named(planted, project):
    plants = json.loads((planted / "plants.json").read_text())
    binary = ["height.res", "colliders.res", "albedo.splattex.res", "weights.splattex.res", plants["kinds"][-1]["file"]]
    binary += plants["models"][0]["file"], plants["models"][0]["materials"][0]["textures"][0]["file"]
    # Godot itself names a shader that does not compile.
    damages = [(name, 0) for name in ("terrain_compatibility.gdshader", "custom.gdshaderinc", "plants.gdshader")]
    damages += product([*binary, "loader.json", "plants.json"], (0, 0.6))
    damages = [(f"res://garden/{name}", share) for name, share in damages]
    assert play(project, "damage", damages, errors=None) == [file for file, _ in damages]


def test_a_navigation_mesh_has_the_ground_and_the_props_but_no_plant_or_stand_in(isle, planted, project):
    job = {"scenes": ["res://garden/terrain.tscn", "res://isle/r0c0/terrain.tscn"], "eye": garden.WITHIN}
    with_plants, with_stand_in = play(project, "parse_for_navigation", job, WINDOW)
    assert 0 < with_plants - 2 * 32 * 32 <= garden.CARD_TRIANGLES
    assert with_stand_in == read_manifest(isle / "r0c0")["tiles"][0]["mesh"]["triangles"]


def test_the_editor_has_ground_to_snap_objects_to(isle, project):
    log = godot(
        "--headless", "--editor", "--path", project, "--script", "godot_level.gd", "--", "snap", json.dumps(POINTS)
    )
    is_editor, heights = json.loads(log.split("RESULT")[1].splitlines()[0])
    assert is_editor and heights == pytest.approx(
        [(ground(x - 1, y) + ground(x + 1, y)) / 2 for x, y in POINTS], abs=0.05
    )


def test_streaming_keeps_to_its_budget_and_frees_what_it_leaves(isle, project):
    west, east = (0, 0, 0), (190, 0, 0)
    stops = play(project, "stream", {"points": [west, east] * 3, "level": {"detail_distance": 50}})
    assert [(stop["full"], stop["distant"]) for stop in stops] == [(NAMES[:2], 2), (NAMES[2:], 2)] * 3
    assert stops[2]["objects"] == stops[4]["objects"] and stops[3]["objects"] == stops[5]["objects"]
    budget = stops[0]["mib"] * 0.99
    (stop,) = play(project, "stream", {"points": [west], "level": {"view_distance": 100, "memory_budget": budget / 2}})
    assert stop["full"] == NAMES[:1] and stop["mib"] < budget


def test_lods_cost_a_lamp_no_light_and_a_navigation_mesh_has_the_ground_once(project):
    folder = export_holed(project / "field", "godot", relief=0.02)
    found = play(project, "use_lods", options=WINDOW)
    triangles = sum(tile["mesh"]["triangles"] for tile in read_manifest(folder)["tiles"])
    assert found["parsed"] == triangles and 0 < found["drawn"] < triangles / 2
    plain, shadowed = found["light"]
    assert plain > 0.02 and shadowed > 0.95 * plain


def test_the_layers_take_the_projects_anisotropic_filtering(project):
    layer = {"albedo": np.random.default_rng(0).integers(0, 256, (64, 64, 3), np.uint8), "tile_size": 4}
    recipe = write_recipe(project.parent / "recipe", [layer], heights=np.zeros((5, 5)))
    export_recipe(recipe, project / "field", engine="godot", targets="raw", layer_size=64)
    contrasts = []
    for level in 0, 4:
        (project / "project.godot").write_text(PROJECT.format(anisotropy=level))
        contrasts.append(np.std(play(project, "look_along", options=WINDOW)))
    assert contrasts[1] > 1.5 * contrasts[0]


def test_a_games_own_code_is_drawn_and_released_exports_load_beside_it(project):
    custom = export_case(CASES["plain"], project / "field", "godot") / "custom.gdshaderinc"
    custom.write_text(custom.read_text().replace("// #define", "#define").replace("20.0", "-20.0"))
    export_case(CASES["plain"], project / "field", "godot")
    for name in "v1-engines/godot", "v2/godot", "v2/level-godot":
        shutil.copytree(REPO / "tests/released" / name, project / name)
    again = shutil.copytree(project / "v1-engines/godot", project / "again")
    export_case(CASES["plain"], again, "godot", read_manifest(again)["name"])
    scenes = "field", "v1-engines/godot", "v2/godot", "v2/level-godot/west", "again"
    snowy, *old = play(project, "show_from_above", [f"res://{scene}/terrain.tscn" for scene in scenes], WINDOW)
    assert min(snowy[1:]) > 0.85
    assert old and all(is_loaded and min(color) < 0.85 for is_loaded, *color in old)
